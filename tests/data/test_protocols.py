import random
import re
import shutil
import subprocess

import pytest

import gi_eval
from gi_eval.data.spans import Spans
from gi_eval.metrics.matching import Match
from tests.support import OWLS, crosses, one_line, random_tree, tree_spans

TREE = (
    "(TOP (S (S (NP-SBJ (NNS Owls)) (VP (VP (VBP cost) (NP ($ $) (CD 5))))) (NP (-NONE- *)) (. .)))"
)
COLLINS = "".join(
    f"DELETE_LABEL {label}\n" for label in ("TOP", "-NONE-", ",", ":", "``", "''", ".")
)
COLLINS += "LABELED 1\nDELETE_LABEL_FOR_LENGTH -NONE-\nEQ_LABEL ADVP PRT\n"


@pytest.mark.parametrize(
    ("protocol", "words", "gold"),
    [
        ("standard", "owls cost 5", [(1, 3)]),
        ("klein2004", "owls cost 5", [(0, 3), (1, 3)]),
        ("kim2019", "owls cost 5", [(0, 3), (1, 3)]),
        ("katrenko2010", "owls cost $ 5 .", [(0, 4), (0, 1), (1, 4), (2, 4)]),
        ("evalb", "owls cost $ 5", [(0, 4), (0, 4), (0, 1), (1, 4), (1, 4), (2, 4)]),
    ],
)
def test_what_counts(save, protocol, words, gold):
    corpus = gi_eval.load_corpus(save("tree", TREE), protocol=protocol)
    assert (corpus.words[0], corpus.gold[0]) == (words.split(), gold)


@pytest.mark.parametrize(
    ("leaves", "kept"),
    [
        ("(NN a) (HYPH -) (NN %) (NFP ...)", "a %"),
        ("(NOUN a) (PUNCT x) (SYM %)", "a %"),
        ("(NN a) (PU 。) (VV b)", "a b"),
        ("(ART a) ($, ,) (NE b) ($. .) ($-LRB- -LRB-)", "a b"),
        ("(foo a) (foo ¿) (bar $) (bar ...)", "a $"),
    ],
)
def test_punctuation_of_each_tag_set(save, leaves, kept):
    assert gi_eval.load_corpus(save("tree", f"(S {leaves})")).words[0] == kept.split()


def test_every_change_shows_in_the_signature(save):
    path = save("trees", OWLS)
    changes = [
        {},
        {"keep_case": True},
        {"punctuation": "keep"},
        {"punctuation_list": ["DT", "."]},
        {"max_length": 4},
        {"with_tag": ["CD"]},
        {"with_word": ["bats"]},
        {"protocol": "evalb"},
        {"protocol": "evalb", "unlabelled": True},
        {"protocol": "evalb", "prm": save("other.prm", COLLINS + "CUTOFF_LEN 4")},
    ]
    signatures = [gi_eval.load_corpus(path, **change).signature(0) for change in changes]
    assert len(set(signatures)) == len(changes)
    collins = gi_eval.load_corpus(path, protocol="evalb", prm=save("same.prm", COLLINS))
    assert collins.signature(0) == signatures[7]
    edited = gi_eval.load_corpus(save("trees", OWLS.replace("owl", "fox")))
    assert edited.signature(0) != signatures[0]


def test_the_classic_tags_refuse_to_gut_another_tag_set(save):
    with pytest.raises(gi_eval.InputError, match="would remove 2 of the 2 words"):
        gi_eval.load_corpus(save("tree", "(S (NOUN a) (VERB b))"), protocol="klein2004")


def test_a_counted_wrapper_gets_a_warning(program, save):
    path = save("tree", "( (S (NN a) (NN b)) )")
    result = program("score", path, path, "--protocol", "evalb", "--format", "json")
    assert '"gold": 2' in result.stdout
    assert "wrapper" in result.stderr


@pytest.mark.parametrize("line", ["LABELLED 1", "EQ_LABEL A", "CUTOFF_LEN many"])
def test_a_mistake_in_a_parameter_file_names_its_line(save, line):
    with pytest.raises(gi_eval.InputError, match=r"bad\.prm, line 2"):
        gi_eval.load_corpus("flights", protocol="evalb", prm=save("bad.prm", f"# x\n{line}"))


def tree_pairs(seed):
    source = random.Random(seed)
    labels = ("NP", "NP-SBJ", "VP=1", "ADVP", "PRT", "TOP")
    for _ in range(60):
        words = ["a", *source.choices("abc", k=source.randint(1, 9))]
        yield [random_tree(source, words, labels, ["NN"]) for _ in "12"]


@pytest.mark.parametrize("seed", range(3))
def test_evalb_counts_against_plain_lists(seed):
    def brackets(tree):
        spans = [(b, e, re.split("[-=]", label)[0]) for b, e, label in tree_spans(tree)]
        return [(b, e, label.replace("PRT", "ADVP")) for b, e, label in spans if label != "TOP"]

    gold, test = zip(*tree_pairs(seed), strict=True)
    pairs = list(zip(map(brackets, gold), map(brackets, test), strict=True))
    row = gi_eval.score(gold, predictions=test, protocol="evalb").iloc[0]
    assert row.matched == sum(min(g.count(s), t.count(s)) for g, t in pairs for s in set(g))
    assert row.crossing == sum(any(crosses(s, o) for o in g) for g, t in pairs for s in t)


@pytest.mark.skipif(not shutil.which("evalb"), reason="EVALB is not on PATH")
@pytest.mark.parametrize(
    "extra", ["", "LABELED 0", "EQ_LABEL NP ADVP\nCUTOFF_LEN 5", "DELETE_LABEL PRT"]
)
def test_evalb_counts_against_the_original_program(save, extra):
    for name, trees in zip(("gold", "test"), zip(*tree_pairs(extra), strict=True), strict=True):
        lines = [one_line(tree).replace("(NN c)", "(, c)") + "\n" for tree in trees]
        save(name, "".join(lines))
    prm = save("prm", COLLINS + extra + "\n")
    printed = subprocess.run(
        ["evalb", "-p", prm, "gold", "test"], capture_output=True, text=True
    ).stdout
    totals = printed.split("=== Summary")[0].split()[-7:-3]
    row = gi_eval.score("gold", predictions="test", protocol="evalb", prm=prm).iloc[0]
    assert [row.matched, row.gold, row.predicted, row.crossing] == list(map(int, totals))
    short = next(key for key in row.index if key.startswith("f1_up_to"))
    assert re.findall(r"FMeasure\s*=\s*(\S+)", printed) == [f"{row.f1:.2f}", f"{row[short]:.2f}"]
    assert re.search(r"Complete match\s*=\s*(\S+)", printed)[1] == f"{row.exact_match:.2f}"


QUOTE_LABELS = "QUOTE_LABEL ''\nQUOTE_LABEL POS\n"


def test_a_quote_that_only_the_prediction_keeps_counts_on_both_sides(save):
    gold = save("gold", "(S (NP (NN a) (NN b)) ('' ') (VP (VB c) (NN d)))")
    test = save("test", "(S (NP (NN a) (NN b) (POS ')) (VP (VB c) (NN d)))")
    for extra, matched in (("", 3), (QUOTE_LABELS, 2)):
        prm = save("prm", COLLINS + extra)
        assert (
            gi_eval.score(gold, predictions=test, protocol="evalb", prm=prm).matched[0] == matched
        )


@pytest.mark.skipif(not shutil.which("evalb"), reason="EVALB is not on PATH")
def test_quote_labels_against_the_original_program(save):
    source = random.Random(0)
    for name, trees in zip(("gold", "test"), zip(*tree_pairs(0), strict=True), strict=True):
        # One quote a sentence, and in gold never alone in a phrase.
        tags = [source.choice(("''", "POS")) for _ in trees]
        quoted = (
            re.sub(r"\(\w+ c\)", rf"\g<0> ({tag} ')", one_line(tree), count=1) + "\n"
            for tag, tree in zip(tags, trees, strict=True)
        )
        lines = list(quoted)
        if name == "test":
            lines = [re.sub(r"(\(\S+ '\))(\)) ", r"\2 \1 ", line) for line in lines]
        save(name, "".join(lines))
    prm = save("prm", COLLINS + QUOTE_LABELS)
    printed = subprocess.run(
        ["evalb", "-p", prm, "gold", "test"], capture_output=True, text=True
    ).stdout
    table = gi_eval.score("gold", predictions="test", protocol="evalb", prm=prm)
    row, totals = table.iloc[0], printed.split("=== Summary")[0].split()[-7:-3]
    assert [row.matched, row.gold, row.predicted, row.crossing] == list(map(int, totals))
    assert "QUOTE_LABEL" in " ".join(table.attrs["notes"])


@pytest.mark.parametrize(
    ("tags", "words"),
    [
        ("DET NOUN VERB ADP NUM SYM . .", "the tide turned at 5 % `` ."),
        ("D N VB P NUM SYM PUL PU", "the tide turned at 5 % \u300c \u3002"),
    ],
)
def test_every_punctuation_tag_of_a_known_tag_set_goes(tags, words):
    leaves = " ".join(f"({t} {w})" for t, w in zip(tags.split(), words.split(), strict=True))
    corpus = gi_eval.load_corpus([f"(S {leaves} (NOUN a) (NOUN b) (NOUN c) (NOUN d))"])
    assert corpus.words[0] == ["the", "tide", "turned", "at", "5", "%", *"abcd"]


def test_the_twelve_universal_tags_are_known_in_text_full_of_marks(save):
    tree = "(S (. ``) (NOUN %) (CONJ and) (VERB gave) (PRT up) (. '') (. .))"
    assert gi_eval.load_corpus(save("trees", tree)).words[0] == ["%", "and", "gave", "up"]


@pytest.mark.parametrize("seed", range(3))
def test_crossing_of_any_spans_against_all_pairs(seed):
    source = random.Random(seed)

    def some_spans():
        ends = range(source.randint(2, 12))
        return [tuple(sorted(source.sample(ends, 2))) for _ in range(source.randint(0, 5))]

    own, others = ([some_spans() for _ in range(200)] for _ in "12")
    found = Match.of(Spans.from_lists(others), Spans.from_lists(own)).crossing
    pairs = zip(own, others, strict=True)
    assert found.tolist() == [any(crosses(s, o) for o in rest) for row, rest in pairs for s in row]
