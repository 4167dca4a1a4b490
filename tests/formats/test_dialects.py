"""Dialects that no list names: the file says what is a word, and no sentence is lost.

All trees are synthetic.
"""

import random
import re
import string
from collections import Counter

import pytest

import gi_eval
from tests.formats.samples import EXPORT, FIRST, GOLD, NOTATIONS, PENN, SECOND, WORDS, WORSE
from tests.support import ROOT, one_line, random_tree, tree_spans

SAMPLES = ROOT / "tests/reference/notations"
LEAVES = {
    "NN": ["owl", "moth", "barn", "%"],
    "DT": ["the", "a"],
    "VBD": ["saw", "ate"],
    "CD": ["0", "7"],
    "POS": ["'s", "'"],
    "-NONE-": ["*", "*-1", "*T*-2", "0", "*U*", "*?*"],
    "-DFL-": ["E_S", "\\[", "\\+"],
    ",": [","],
    ".": [".", "?"],
    ":": ["--", ";", "..."],
    "``": ["``", "`"],
    "-LRB-": ["-LRB-", "-LCB-"],
    "$": ["$", "US$"],
}
WORD_TAGS, OTHER_TAGS = list(LEAVES)[:5], list(LEAVES)[5:]


def synthetic_treebank(source, count):
    """The trees, and the words and brackets that should count in each."""
    trees, expected = [], []
    for _ in range(count):
        tags = source.choices(WORD_TAGS, [6, 3, 3, 1, 1], k=source.randint(3, 8))
        tags += source.choices(OTHER_TAGS, k=source.randint(0, 3))
        source.shuffle(tags)
        tree = random_tree(source, [source.choice(LEAVES[tag]) for tag in tags], ["S", "NP", "VP"])
        for tag, leaf in zip(tags, tree.subtrees(lambda node: node.height() == 2), strict=True):
            leaf.set_label(tag)
        before = [sum(tag in WORD_TAGS for tag in tags[:n]) for n in range(len(tags) + 1)]
        spans = {(before[begin], before[end]) for begin, end, _ in tree_spans(tree)}
        words = [word for word, tag in tree.pos() if tag in WORD_TAGS]
        trees.append(tree)
        expected.append((words, {(b, e) for b, e in spans if 1 < e - b < len(words)}))
    return trees, expected


@pytest.mark.parametrize("seed", range(40))
def test_renamed_trace_and_punctuation_tags_give_the_same_score(save, seed):
    source = random.Random(seed)
    trees, expected = synthetic_treebank(source, source.choice((4, 15, 60)))
    names = ["Z" + "".join(source.choices(string.ascii_letters, k=3)) for _ in OTHER_TAGS]
    # Half of the time, one tag serves for all punctuation.
    renamed = dict(zip(OTHER_TAGS, names if seed % 2 else names[:2] + names[2:3] * 6, strict=True))
    for leaf in (leaf for tree in trees for leaf in tree.subtrees()):
        leaf.set_label(renamed.get(leaf.label(), leaf.label()))
    path = save("renamed", "\n".join(map(one_line, trees)))

    corpus = gi_eval.load_corpus(path)
    assert list(zip(corpus.words, map(set, corpus.gold), strict=True)) == expected
    right = sum(end == len(words) for words, spans in expected for _, end in spans)
    table = gi_eval.score(corpus, "right", predictions=path, significance=False)
    assert sorted(table.matched) == [right, sum(len(spans) for _, spans in expected)]


def bare(tree, space):
    if isinstance(tree, str):
        return tree
    inside = [bare(child, space) for child in tree]
    return f"({space}{' '.join(inside)}{space})" if len(inside) > 1 else inside[0]


COLUMNS = {
    "class": lambda source, n: f"{source.randrange(2)}\t",
    "sorted class": lambda source, n: f"{n // 10} ",
    "one class": lambda source, n: "1\t",
    "named class": lambda source, n: source.choice(("yes\t", "no\t")),
    "id": lambda source, n: f"doc{n // 7}.{n}\t",
    "document": lambda source, n: f"wsj_{n // 7}\t",
    "hash id": lambda source, n: f"#{n}\t",
    "score": lambda source, n: f"-{source.randrange(3)}.5\t",
    "class and score": lambda source, n: f"{source.randrange(2)}\t0.{source.randrange(9)}\t",
}


@pytest.mark.parametrize("column", COLUMNS)
@pytest.mark.parametrize("style", ["labelled", "bare", "spaced"])
def test_columns_before_the_trees_lose_no_sentence(save, column, style):
    for seed in range(4):
        source, trees = random.Random(seed), []
        while len(trees) < 30:
            words = source.choices(["ab", "cd", "ef"], k=source.randint(3, 7))
            # A sentence may come again at once, with the same tree or another.
            again = [random_tree(source, words) for _ in range(source.choice((1, 1, 2)))]
            trees += again * source.choice((1, 1, 2))
        space = " " * (style == "spaced")
        texts = [one_line(tree) if style == "labelled" else bare(tree, space) for tree in trees]
        gap = "\n\n" if seed == 3 else "\n"
        rows = [COLUMNS[column](source, n) + text for n, text in enumerate(texts)]
        corpus = gi_eval.load_corpus(save("rows", gap.join(rows)))
        assert list(corpus.words) == [tree.leaves() for tree in trees], seed


def test_what_is_left_out_is_counted(save):
    ranked = gi_eval.load_corpus(save("ranked", f"0\t{FIRST}\n0\t{WORSE}\n1\t{SECOND}\n"))
    assert list(ranked.gold) == GOLD
    assert any("1 tree of an n-best list left out" in note for note in ranked.notes)
    commented = gi_eval.load_corpus(save("commented", f"{FIRST}\n% {SECOND}\n"))
    assert commented.notes == ["1 tree on comment lines left out. The first: commented, line 2."]
    unparsed = gi_eval.load_corpus(save("unparsed", PENN + "(TOP (XX oh) (XX well))\n"))
    assert (len(unparsed), sum(unparsed.left_out.values())) == (2, 1)
    bare_s = save("bare.xml", NOTATIONS["tiger"].replace("<s>", "<s/><s>", 1))
    assert len(gi_eval.load_corpus(bare_s, skip_bad=True).source.broken) == 1


def test_a_table_of_trees_may_have_a_header_and_rows_of_one_word(save):
    rows = "Value\tTree\n3\t( ( ( [MAX 1 ) 3 ) ] )\n7\t7\n2\t( ( ( [MIN 2 ) 5 ) ] )\n"
    source = gi_eval.load_corpus(save("table", rows)).source
    assert list(map(" ".join, source.words)) == ["[MAX 1 3 ]", "7", "[MIN 2 5 ]"]
    with pytest.raises(gi_eval.InputError, match="line 1: the row has several columns of trees"):
        gi_eval.load_corpus(save("pairs", "1\t( ( a b ) c )\t( a ( b c ) )\n"))


SPEECH = (
    "(S (NP (PRP we) (WP *NULL*)) (EDITED (VBD were)) (VBD saw) (NN *grin*) (FILL uh))\n"
    "(S (PAUSE <sil>) (NP (NNS bats)) (VBP fly) (SYM +) (STOP .))\n"
)


@pytest.mark.parametrize(
    ("named", "first", "second"),
    [
        ((), "we were saw *grin* uh", "bats fly +"),
        ("FILL EDITED *grin*", "we saw", "bats fly +"),
        ("none", "we *null* were saw *grin* uh", "<sil> bats fly +"),
    ],
)
def test_empty_tags_settle_the_rest_on_both_sides(save, named, first, second):
    corpus = gi_eval.load_corpus(save("speech", SPEECH), empty_tags=named)
    assert list(corpus.words) == [first.split(), second.split()]
    for prediction in (SPEECH, f"(({first}))\n(({second}))", re.sub(r"\([A-Z]+", "(X", SPEECH)):
        table = gi_eval.score(corpus, predictions=save("pred", prediction), significance=False)
        assert table.sentences[0] == 2
    assert ("empty=" in corpus.signature(0)) == bool(named)


def test_what_went_is_shown_by_tag_and_doubts_stand_under_the_score(save, program):
    shown = " ".join(program("corpus", save("speech", SPEECH)).stdout.split())
    assert "removed: WP ×1 [*NULL*] PAUSE ×1 [<sil>]" in shown
    assert "punctuation: STOP ×1 [.]" in shown
    assert "no words: NN ×1 [*grin*] SYM ×1 [+]" in shown
    scored = " ".join(program("score", "speech", "-i", "right").stdout.split())
    assert "Scored as words, though they look like traces or markup: NN ×1 [*grin*]" in scored


def test_a_tag_that_is_half_markup_is_refused(save, program):
    path = save("half", PENN + "(S (NN owls) (EV <cough>) (EV <door>) (EV <hum>) (EV oh) (EV ah))")
    assert re.search(r"half, line 3: 3 of the 5 .*--empty-tags EV", program.error("corpus", path))
    assert program.rows("corpus", path, "--empty-tags", "EV")[0]["traces"] == 5


def test_a_gold_word_with_a_space(save):
    gold = save("gold", "1\tice cream\tNOUN\t2\n2\tmelts\tVERB\t0\n3\tfast\tADV\t2\n")
    for leaf in ("ice cream", "ice_cream"):
        path = save("pred", f"(S (N {leaf}) (VP (V melts) (R fast)))")
        table = gi_eval.score(gold, predictions=path, protocol="katrenko2010", significance=False)
        assert table.predicted[0] == 1
    doubted = gi_eval.load_corpus(save("leaf", "(S (N ice cream) (V melts) (P on) (N toast))"))
    assert "1 tag over several words" in doubted.notes[0]


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("dfa.dot", "Graphviz"),
        ("zero-costs.att", "AT&T"),
        ("links.ull", "link parses"),
        ("rnng.oracle", "RNNG oracle"),
    ],
)
def test_a_notation_that_is_not_read_is_named(program, file, name):
    assert re.search(rf"{file}, line \d+: .*{name}", program.error("corpus", SAMPLES / file))


def test_a_grammar_with_the_weight_first(save):
    corpus = gi_eval.load_corpus(SAMPLES / "weights-first.lt")
    counts = Counter(map(" ".join, corpus.words))
    assert sorted(counts) == (SAMPLES / "weights-first.txt").read_text().splitlines()
    assert counts["cats see"] == pytest.approx(700, abs=45)
    # Counts for weights, a prior after one, a missing one, and a tag with the name of its word.
    counted = save("counted", "3 0.1 S --> a ,\nS --> b ,\n1e-2 , --> ,\n")
    words = gi_eval.load_corpus(counted, punctuation="keep").words
    assert Counter(map(" ".join, words))["a ,"] == pytest.approx(750, abs=45)
    with pytest.raises(gi_eval.InputError, match="prolog, line 1: expected one rule"):
        gi_eval.load_corpus(save("prolog", "s --> np, vp.\nnp --> [owls].\n"))


LONG = 400_000
ORDINARY = {
    "long XML header": NOTATIONS["tiger"].replace("<s>", "<head/>\n" * (LONG // 8) + "<s>", 1),
    "long comment": "# a licence\n" * (LONG // 12) + PENN,
    "export, comment at a number": EXPORT.replace("500 %% unsure", "500%% unsure"),
    "export, tabs and spaces": EXPORT.replace("NK\t500\tSB", "NK 500\tSB").replace(
        "Bats bat NN -- SB 502", "Bats bat\tNN\t--\tSB\t502"
    ),
    "discbracket, comment in brackets": NOTATIONS["discbracket"].replace("\n", "\t(sic) a\n"),
}


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_files_are_read(save, name):
    corpus = gi_eval.load_corpus(save("sample", ORDINARY[name]))
    assert (list(corpus.words), list(corpus.gold)) == (WORDS, GOLD)


def test_an_external_subcorpus_is_read_or_asked_for(save):
    save("tiger/part.xml", NOTATIONS["tiger"])
    main = NOTATIONS["tiger"].replace("<s>", '<subcorpus external="file:part.xml"/><s>', 1)
    with pytest.raises(gi_eval.InputError, match=r"main.xml, line \d+: .*'part.xml'.*folder"):
        gi_eval.load_corpus(save("tiger/main.xml", main))
    assert len(gi_eval.load_corpus("tiger")) == 4


@pytest.mark.parametrize(
    ("leaves", "kept"),
    [
        ("(DET 4) (NC %) (V monte) (Z .)", "4 % monte"),
        ("(N a) (Z ,) (Z .) (Z +) (V b)", "a b"),
        ("(N a) (Punc COMMA) (V b)", "a b"),
        ("(EMPTY e) (-None- 0) (V go) (N home)", "go home"),
        ("(AUX *NULL*) (VB go) (NN home)", "go home"),
        ("(NONE go) (NONE home)", "go home"),
        ("(ID x) (EQ is) (NULL null)", "x is null"),
        ("(V go) (NV ++breath++) (NV &=laughs) (E Ø) (E ε) (N home)", "go home"),
        ("(V go) (yyCM yyCM) (N home)", "go home"),
        ("(NUM 1) (OP +) (NUM 2) (OP *) (NUM 3) (OP -) (NUM 4)", "1 + 2 3 4"),
        ("(U <unk>) (V go) (CARD 0) (EC *pro*)", "<unk> go 0"),
    ],
)
def test_what_a_tag_is_taken_for(save, leaves, kept):
    assert gi_eval.load_corpus(save("tree", f"(S {leaves})")).words[0] == kept.split()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("yes ((a b) c)\nno ((d e) f)\n" * 3, "a class stands before its trees"),
        ("1\t((a b) c)\n\t((d e) f)\n0\t(g (h i))\n", "a class stands before its trees"),
        ("4 S NP VP\n3 NP DT NN\n4 VP V NP\n2 VP V\n", "without their arrows"),
        ("S NP VP 0.9\nNP owls 0.5\nVP sleep 1.0\n", "without their arrows"),
        ("1.0 S → NP VP\n1.0 NP → owls\n", "other arrows"),
        ("<s> ::= <np> <vp>\n<np> ::= owls | bats\n", "other arrows"),
        ("[S] ||| [NP,1] [VP,2] ||| 0.5\n", "other arrows"),
        ("  +--Ds--+--Ss--+\n  |      |      |\nthe   owl.n slept.v\n", "link parses"),
        ("1\t((\tNP\n1.1\towl\tNN\n\t))\n", "Shakti"),
        ("S --> NP VP 0.7\nNP --> owls 1.0\n", "expected one rule"),
        ("owls hunt mice\n1 owls 2 hunt\n2 hunt 3 mice\n", "link parses"),
        ("(S (NN owls/x) (VB eat/y) (NN mice/x))\n(S (NN (\n", "words joined to tags"),
    ],
)
def test_other_notations_are_refused_for_their_cause(save, text, cause):
    with pytest.raises(gi_eval.InputError, match=f"odd, line 1: .*{cause}"):
        gi_eval.load_corpus(save("odd", text))


def test_a_formal_language_keeps_its_operators(save):
    sums = gi_eval.load_corpus(save("sums", "((1 * 2) + (3 - 4))\n"), from_format="bare")
    assert (sums.words[0], sums.notes) == (list("1*2+3-4"), [])
    binary = gi_eval.load_corpus(save("binary", "(S (A 0) (S (A 0) (B 1)) (B 1))"))
    assert (binary.words[0], binary.notes) == (list("0011"), [])


def test_a_flat_tree_stays_where_every_tag_is_a_dummy(save):
    flat = "(TOP (XX oh) (XX well))\n"
    assert len(gi_eval.load_corpus(save("parsed", flat + "(TOP (S (XX go) (XX on)))"))) == 2
    with pytest.raises(gi_eval.InputError, match="without a parse"):
        gi_eval.load_corpus(save("unparsed", flat))


@pytest.mark.parametrize("text", ["[ [ ] ]\n{ < > }\n", "[[]]\n{<>}\n", "- . . -\n. . - .\n"])
def test_marks_alone_are_strings(save, text):
    words = gi_eval.load_corpus(save("marks", text)).words
    assert list(words) == [list(line.replace(" ", "")) for line in text.splitlines()]


def test_a_trace_that_looks_like_a_word_is_asked_for(save, program):
    files = save("gold", "(S (EC e) (VP (V go) (N home)) (R now))"), save("pred", "((go home) now)")
    assert "name them with --empty-tags" in program.error("score", *files)
    assert program.rows("score", *files, "--empty-tags", "EC")[0]["f1"] == 100


def test_copies_of_a_row_are_no_n_best_list(save):
    assert len(gi_eval.load_corpus(save("rows", f"1\t{FIRST}\n" * 3 + f"0\t{SECOND}\n"))) == 4
