"""Predictions with gold's characters, in other words and sentences."""

import random
import time
from itertools import pairwise

import pytest
from udtools import udeval

import gi_eval
from tests.support import one_line, random_trees

HERON = (
    "(S (NP (DT The) (NN heron)) (VP (VBD did) (RB n't) (VP (VB eat) (NP (DT a) (NN frog)))) (. .))"
)
JOINED = HERON.replace("(VBD did) (RB n't)", "(VBD didn't)")
GOOSE = "(S (NP (DT A) (JJ grey) (NN goose)) (VP (VBD left) (NP (DT the) (NN pond))) (. .))"
CAT = "(S (NP (PRP$ Our) (NN cat)) (VP (VBD slept) (RB badly)) (. .))"
GOLD = [HERON, GOOSE, CAT]


@pytest.fixture
def score(save):
    def score(lines, gold=GOLD, **options):
        files = save("gold", "\n".join(gold)), (), save("pred", "\n".join(lines))
        return gi_eval.score(*files, significance=False, **options).iloc[0]

    return score


def counts(row):
    return row.matched, row.gold, row.predicted


def read_words(path):
    """Each sentence as a list of words, each with its form, its head and its relation."""
    sentences = []
    for block in path.read_text("utf-8").strip().split("\n\n"):
        rows = [line.split("\t") for line in block.split("\n") if not line.startswith("#")]
        words = [{"form": row[1], "relation": row[7]} for row in rows]
        for word, row in zip(words, rows, strict=True):
            word["head"] = words[int(row[6]) - 1] if int(row[6]) else None
        sentences.append(words)
    return sentences


def retokenised(source, sentences, rate):
    """The same characters as lists of (token, its words), cut and joined at random."""
    tokens = []
    for words in sentences:
        for word in words:
            form, draw = word["form"], source.random() / rate
            if draw < 1 and tokens and word is not words[0]:
                text, parts = tokens.pop()
                is_multiword = len(parts) > 1 or source.random() < 0.5
                joined = [*parts, word] if is_multiword else [word | {"form": text + form}]
                tokens.append((text + form, joined))
            elif draw < 2 and len(form) > 1:
                cut = source.randrange(1, len(form))
                parts = [word | {"form": part} for part in (form[:cut], form[cut:])]
                is_multiword = source.random() < 0.3
                tokens += [(form, parts)] if is_multiword else [(p["form"], [p]) for p in parts]
            elif draw < 2.5:
                tokens.append((form, source.sample([word, word | {"form": "to"}], 2)))
            else:
                tokens.append((form, [word]))
        tokens.append(None)
    cut = [[]]
    for token in tokens:
        cut[-1] += [token] if token else []
        if cut[-1] and source.random() < (rate / 5 if token else 1 - rate):
            cut.append([])
    return [sentence for sentence in cut if sentence]


def conllu(source, sentences, noise):
    """Each word keeps its head where the sentence has it, and the first without is the root."""
    lines = []
    for tokens in sentences:
        words = [word for _, parts in tokens for word in parts]
        number = {id(word): place for place, word in enumerate(words, 1)}
        heads = [number.get(id(word["head"]), 0) * (source.random() > noise) for word in words]
        root, place = heads.index(0) + 1, 0
        for text, parts in tokens:
            if len(parts) > 1:
                lines.append(f"{place + 1}-{place + len(parts)}\t{text}" + "\t_" * 8)
            for word in parts:
                place += 1
                head = 0 if place == root else heads[place - 1] or root
                other = source.choice(["dep", word["relation"].split(":")[0] + ":sub"])
                relation = other if source.random() < noise else word["relation"]
                lines.append(f"{place}\t{word['form']}\t_\tNOUN\t_\t_\t{head}\t{relation}\t_\t_")
        lines.append("")
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("seed", range(12))
def test_conll18_equals_the_scorer_of_ud(data, tmp_path, seed):
    source = random.Random(seed)
    sentences = source.sample(read_words(data / "ud-atis/en_atis-ud-dev.conllu"), 80)
    files = tmp_path / "gold.conllu", tmp_path / "pred.conllu"
    rates = source.choice([1e-9, 0.05, 0.25]), source.choice([0.02, 0.1, 0.3])
    for file, rate, noise in zip(files, rates, (0, 0.2), strict=True):
        file.write_text(conllu(source, retokenised(source, sentences, rate), noise), "utf-8")
    loaded = []
    for file in files:
        with file.open(encoding="utf-8") as lines:
            loaded.append(udeval.load_conllu(lines, file.name, {}))
    theirs = udeval.evaluate(*loaded)
    row = gi_eval.score(files[0], (), files[1], protocol="conll18", significance=False).iloc[0]
    expected = [100 * theirs["UAS"].f1, 100 * theirs["LAS"].f1, 100 * theirs["Words"].recall]
    assert [row.directed, row.las, row.aligned_percent] == pytest.approx(expected, abs=1e-9)
    assert 0 < row.las < row.directed < 100


def recut_inside_phrases(source, tree):
    """Each run of words under one phrase is joined, and cut anew."""
    parts, text = [], ""
    for child in [*tree, None]:
        if child is not None and isinstance(child[0], str):
            text += child[0]
            continue
        cuts = [0, *(at for at in range(1, len(text)) if source.random() < 0.3), len(text)]
        parts += [f"(NN {text[a:b]})" for a, b in pairwise(cuts) if text]
        parts += [] if child is None else [recut_inside_phrases(source, child)]
        text = ""
    return f"({tree.label()} {' '.join(parts)})"


@pytest.mark.parametrize("protocol", ["standard", "katrenko2010", "klein2004", "kim2019", "evalb"])
@pytest.mark.parametrize("seed", range(4))
def test_retokenising_inside_phrases_leaves_a_perfect_score(score, seed, protocol):
    source = random.Random(seed)
    trees = random_trees(source, 30, ["owl", "n't", "ice-cream", "3.50", "a", "naïve"], (1, 9))
    gold = list(map(one_line, trees))
    row = score([recut_inside_phrases(source, tree) for tree in trees], gold, protocol=protocol)
    assert counts(row) == counts(score(gold, gold, protocol=protocol))
    assert row.f1 == 100 > row.aligned_percent


def test_a_bracket_that_ends_inside_a_word_is_predicted_and_wrong(score):
    # Of the five, only "The heron" and "a frog" do not start or end inside "didn't".
    parse = "(S (X (NP The heron) did) (VP n't eat (NP a frog) .))"
    assert counts(score([parse], [JOINED])) == (2, 4, 4)


def test_other_sentences(score):
    halves = ["(NP (DT A) (JJ grey) (NN goose))", "(VP (VBD left) (NP the pond) (. .))"]
    assert counts(score([HERON, *(f"(ROOT {half})" for half in halves), CAT])) == (9, 9, 9)
    # The bracket over two sentences is wrong, and belongs to the first.
    table = [HERON, f"(ROOT (S {GOOSE} {CAT}))"]
    assert counts(score(table)) == (9, 9, 10)
    assert counts(score(table, with_word="goose")) == (3, 3, 4)
    assert counts(score(table, with_word="cat")) == (2, 2, 2)


@pytest.mark.parametrize(
    ("lines", "options", "expected"),
    [
        ([JOINED, "(())", CAT], {}, (6, 1, 0)),
        ([JOINED, GOOSE[:-1], CAT], {"skip_bad": True}, (6, 1, 0)),
        ([JOINED, CAT], {"allow_missing": True}, (6, 0, 1)),
        ([JOINED, GOOSE.replace("grey", "<unk>"), CAT], {}, (9, 0, 0)),
        ([JOINED.replace("'", "’"), GOOSE.lower().replace("(np", "(NP"), CAT], {}, (9, 0, 0)),
        ([line.replace(" (. .)", "") for line in (JOINED, GOOSE, CAT)], {}, (9, 0, 0)),
        ([JOINED, GOOSE, CAT], {"pair_by": "position"}, (9, 0, 0)),
        (
            [JOINED, GOOSE.replace("grey", "red"), CAT],
            {"skip_bad": True, "allow_missing": True},
            (6, 1, 0),
        ),
    ],
)
def test_alignment_beside_what_else_is_tolerated(score, lines, options, expected):
    row = score(lines, **options)
    assert (row.matched, row.fallbacks, row.missing) == expected
    assert (row.gold, row.precision) == (9, 100)


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        ([JOINED, CAT], {}, "no prediction for sentence 2"),
        ([JOINED, GOOSE, CAT.replace("cat", "cow")], {}, "line 3: .*'cow' where .* 3 .*'cat'"),
        ([JOINED.replace("frog", "toad"), GOOSE, CAT], {}, "line 1: .*'toad' where .*'frog'"),
        ([JOINED, GOOSE, "(NP (PRP$ Our) (NN cat))"], {}, "line 3: .*no more words .*'slept'"),
        (["(S (A x) (B y))"] * 3, {"skip_bad": True, "allow_missing": True}, "has 'x' where"),
        ([JOINED, GOOSE.replace("left", "leave"), CAT], {"pair_by": "position"}, "has 7 words"),
        (
            [JOINED.replace("(NN frog)", "(A big) (NN toad)"), GOOSE, CAT],
            {"pair_by": "position"},
            "shifted",
        ),
    ],
)
def test_another_text_is_refused_where_the_two_part(score, lines, options, message):
    with pytest.raises(gi_eval.InputError, match=message):
        score(lines, **options)


def rows(*words):
    lines = (f"{n}\t{w}\t_\tNOUN\t_\t_\t{h}\t{r}\t_\t_" for n, (w, h, r) in enumerate(words, 1))
    return "\n".join(lines) + "\n"


def test_las_keeps_subtypes_outside_conll18(score):
    gold = [rows(("my", 2, "nmod:poss"), ("owl", 3, "nsubj"), ("slept", 0, "root"), (".", 3, "p"))]
    parse = [rows(("my", 2, "nmod"), ("owl", 3, "obj"), ("slept", 0, "root"), (".", 1, "p"))]
    row = score(parse, gold, metric="las", punctuation="keep")
    assert (row.directed, row.las) == (75, 25)
    assert score(parse, gold, protocol="conll18").las == 50
    with pytest.raises(gi_eval.InputError, match="LAS needs relations"):
        score([rows(("my", 2, "_"), ("owl", 3, "_"), ("slept", 0, "_"))], gold, metric="las")


def test_a_shuffled_and_retokenised_file_gets_advice_that_works(score):
    for options in ({}, {"pair_by": "position"}):
        with pytest.raises(gi_eval.InputError, match="not in gold's order") as refusal:
            score([CAT, GOOSE, JOINED], **options)
        assert "use --pair-by" not in str(refusal.value)
    assert score([JOINED, GOOSE, CAT]).f1 == score([CAT, GOOSE, JOINED], lenient=True).f1 > 80


def test_placeholders_are_no_relations_outside_conll18(score):
    gold = [rows(("my", 2, "nmod"), ("owl", 3, "nsubj"), ("slept", 0, "root"))]
    parse = [rows(("my", 2, "dep"), ("owl", 3, "dep"), ("slept", 0, "ROOT"))]
    for sides in ((parse, gold), (gold, parse)):
        row = score(*sides, metric="attachment")
        assert row.directed == 100 and row.isna().get("las", True)
    with pytest.raises(gi_eval.InputError, match="besides dep and root"):
        score(parse, gold, metric="las")
    assert score([parse[0].replace("ROOT", "root")], gold, protocol="conll18").las == 100 / 3


@pytest.mark.parametrize(
    ("parse", "gap_f1"),
    [
        ("(S (VP (V 0=wa) (V 1=ke) (P 3=up)) (N 2=him))", 100),
        ("(S (V 0=wa) (VP (V 1=ke) (P 3=up)) (N 2=him))", 0),
    ],
)
def test_a_phrase_with_a_gap_is_aligned_too(score, parse, gap_f1):
    gold = ["(S (VP (V 0=wake) (P 2=up)) (N 1=him))"]
    assert score([parse], gold, metric="discontinuous").gap_f1 == gap_f1


def test_an_endless_chain_of_multiword_tokens_is_refused_quickly(save):
    def chain(sizes):
        word = {"form": "a", "head": None, "relation": "dep"}
        return [[("a" * size, [dict(word), word | {"form": "b"}])] for size in sizes]

    source = random.Random(0)
    gold, parse = (conllu(source, chain(s), 0) for s in ([2] * 3001, [1, *[2] * 3000, 1]))
    start = time.process_time()
    with pytest.raises(gi_eval.InputError, match="too long a stretch"):
        gi_eval.score(save("gold", gold), (), save("pred", parse), protocol="conll18")
    assert time.process_time() - start < 10


@pytest.mark.parametrize("parts", [["-", "LRB-"], ["-", "LRB", "-"]])
def test_the_name_of_a_bracket_may_be_cut(save, parts):
    def sentence(words):
        rows = (f"{n}\t{word}\t_\tX\t_\t_\t{n - 1}\tdep\t_\t_\n" for n, word in enumerate(words, 1))
        return "".join(rows)

    gold, pred = (sentence(["owls", "hoot", *end]) for end in (["-LRB-"], parts))
    row = gi_eval.score(save("gold", gold), (), save("pred", pred), protocol="conll18").iloc[0]
    assert row.directed == pytest.approx(100 * 2 * 2 / (3 + 2 + len(parts)))
