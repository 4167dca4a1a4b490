import json
import random
import re
from collections import Counter

import pytest

import gi_eval
from gi_eval.formats.shared.builder import ReadOptions
from gi_eval.loading.pairing.predictions import read_predictions
from gi_eval.loading.sources import Sources
from tests.support import OWLS, one_line, random_trees

LINES = OWLS.splitlines()


@pytest.fixture
def score(save):
    def score(lines, gold=OWLS, **options):
        table = gi_eval.score(save("gold", gold), (), save("pred", "\n".join(lines)), **options)
        return table.iloc[0], " ".join(table.attrs["notes"])

    return score


def without_punctuation(line):
    return re.sub(r" \([.,] [.,]\)", "", line)


@pytest.mark.parametrize("seed", range(40))
def test_any_mix_of_what_inducers_do_changes_no_score(score, seed):
    source, lines = random.Random(seed), LINES
    changes = [
        lambda lines: [re.sub(r"[^ ()]+\)", lambda word: word[0].lower(), line) for line in lines],
        lambda lines: [line.replace(" 2)", " N)") for line in lines],
        lambda lines: [re.sub(r" (owl|cat|,)\)", " <unk>)", line) for line in lines],
        lambda lines: list(map(without_punctuation, lines)),
        lambda lines: [line for line in lines if "UH" not in line],
        lambda lines: [re.sub(r"\([A-Z.,]+ ", "(X ", line) for line in lines],
        lambda lines: source.sample(lines, len(lines)),
    ]
    for change in changes:
        lines = change(lines) if source.random() < 0.5 else lines
    row, _ = score(lines)
    assert (row.sentences, row.matched, row.predicted, row.gold) == (3, 7, 7, 7)


def test_a_shuffled_corpus_with_rare_words_masked(score):
    source = random.Random(0)
    words = [a + b for a in "abcdefghij" for b in "klmnopqrst"]
    trees = random_trees(source, 80, words, (6, 9))
    counts = Counter(word for tree in trees for word in tree.leaves())
    gold = list(map(one_line, trees))
    masked = [
        re.sub(r"[a-z]+", lambda m: m[0] if counts[m[0]] > 4 else "<unk>", line) for line in gold
    ]
    row, notes = score(source.sample(masked, 80), "\n".join(gold))
    assert row.f1 == 100
    assert "paired by words" in notes
    assert "masked as unknown" in notes


@pytest.mark.parametrize("first", [0, 1])
def test_ids_decide_between_equal_sentences(score, first):
    gold = "(S (P (A a) (B b)) (C c))\n(S (A a) (P (B b) (C c)))"
    records = [(first + 1, [[1, 3]]), (first, [[0, 2]])]
    lines = [json.dumps({"id": n, "tokens": list("abc"), "spans": s}) for n, s in records]
    assert score(lines, gold)[0].f1 == 100


def test_wrong_ids_are_not_believed(score):
    records = [(0, "bats fly at night", [[1, 4]]), (1, "the owl saw 2 mice", [[0, 2]])]
    lines = [json.dumps({"id": n, "tokens": text.split(), "spans": s}) for n, text, s in records]
    row, notes = score(lines, allow_missing=True)
    assert (row.matched, row.predicted, row.missing) == (2, 2, 1)
    assert "its ids do not point" in notes


def test_brackets_may_be_spelt_either_way(score):
    gold = "(S (P (NN a) (-LRB- -LRB-) (NN b\\/c)) (-RRB- -RCB-) (NN d))"
    line = json.dumps({"tokens": ["a", "(", "b/c", "}", "d"], "spans": [[0, 3]]})
    assert score([line], gold, protocol="katrenko2010")[0].f1 == 100


def test_a_system_that_never_saw_the_punctuation_still_has_a_root(score):
    row, notes = score(map(without_punctuation, LINES), protocol="katrenko2010")
    assert row.precision == 100
    assert "4 predictions without punctuation" in notes


@pytest.mark.parametrize("protocol", ["standard", "klein2004", "evalb"])
def test_failures_are_never_free(score, protocol):
    row, notes = score(["(())"] * 4, protocol=protocol)
    assert (row.matched, row.predicted, row.f1) == (0, 0, 0)
    assert row.fallbacks == row.sentences
    assert "scored as empty" in notes


def test_a_broken_prediction_is_an_error_or_an_empty_parse(score):
    lines = [LINES[0][:-1], *LINES[1:]]
    with pytest.raises(gi_eval.InputError, match="pred, line 1"):
        score(lines)
    row, _ = score(lines, skip_bad=True)
    assert (row.sentences, row.gold, row.matched, row.fallbacks) == (3, 7, 4, 1)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (LINES[:3], r"no prediction for sentence 4 \(gold, line 4"),
        ([*LINES, LINES[0]], "pred, line 5: .* other words"),
        ([*LINES[:2], LINES[2].replace("cat", "dog"), LINES[3]], "line 3: .*dog.*sentence 3"),
        ([LINES[0].replace(" (CD 2)", ""), *LINES[1:]], "line 1: .*sentence 1"),
    ],
)
def test_a_mismatch_names_both_sides(score, lines, message):
    with pytest.raises(gi_eval.InputError, match=message):
        score(lines)


def test_predictions_for_filtered_sentences_are_passed_over(score):
    assert (
        score(LINES, max_length=4)[0].sentences == score(LINES[3:], max_length=4)[0].sentences == 1
    )


def test_the_files_of_one_system_form_one_row_and_a_family(program, save):
    save("gold", OWLS)
    for seed, inducer in enumerate(("left", "right", "oracle")):
        program("induce", "gold", "-i", inducer, "-o", f"seed{seed}.mrg")
    alone = [
        row["f1"] for row in program.rows("score", "gold", "seed0.mrg", "seed1.mrg", "seed2.mrg")
    ]
    rows = program.rows("score", "gold", "seed*.mrg", "mine=seed1.mrg,seed1.mrg")
    assert [row["inducer"] for row in rows] == ["seed*.mrg", "mine"]
    assert (rows[0]["f1"], rows[0]["f1_best"]) == pytest.approx((sum(alone) / 3, max(alone)))
    assert (rows[1]["self_f1"], rows[1]["f1_sd"]) == (100, 0)
    assert program.rows("rademacher", "gold", "seed*.mrg", "--kind", "family")[0]["members"] == 3


def test_a_failed_parse_stands_only_for_the_sentence_in_its_place(score):
    gold = "\n".join(f"(S (P (A a) (B b)) (C {word}))" for word in "cdef")
    first, _, third, _ = gold.split("\n")
    row, _ = score([first, "(())", third], gold, allow_missing=True)
    assert (row.fallbacks, row.missing) == (1, 1)
    with pytest.raises(gi_eval.InputError, match="no prediction for sentence 2"):
        score([first, third, "(())"], gold)


def test_predictions_as_python_objects(small):
    trees, direct = small.to_nltk(), gi_eval.score(small, "abl").f1[0]
    assert gi_eval.score(small, predictions=gi_eval.induce(small, "abl")).f1[0] == direct
    assert gi_eval.score(list(map(str, trees)), predictions=small).f1[0] == 100
    row = gi_eval.score(small, predictions=[None, *trees[1:]]).iloc[0]
    assert (row.fallbacks, row.precision, row.matched) == (1, 100, sum(map(len, small.gold[1:])))


NUMBERS = "(S (P (A on) (CD 20,000)) (P (CD 99.8) (B 3.5-year) (C 1980s)) (CD 1\\/2) (D bonds))"


def respelt(change):
    return [re.sub(r"[^ ()]+(?=\))", lambda word: change(word[0]), NUMBERS)]


@pytest.mark.parametrize("mask", ["N", "0", "9", "#", "D", "Z", "§", "<num>", "DG", "__NUMBER__"])
@pytest.mark.parametrize("unit", [r"\d", r"\d+", r"\d[\d,.]*", r"^.*\d.*$"])
def test_any_masking_of_digits(score, mask, unit):
    assert score(respelt(lambda word: re.sub(unit, mask, word)), NUMBERS)[0].f1 == 100


@pytest.mark.parametrize(
    "table",
    [{",": ""}, {",": ".", ".": ","}, {",": "\u00a0"}, {",": "'"}, {"2": "\uff12", "9": "\u0669"}],
)
def test_any_regrouping_of_digits(score, table):
    assert score(respelt(lambda word: word.translate(str.maketrans(table))), NUMBERS)[0].f1 == 100


@pytest.mark.parametrize(
    ("old", "new"),
    [("99.8", "99.7"), ("20,000", "2,000"), ("3.5-year", "N-day"), ("bonds", "N"), ("99.8", "and")],
)
def test_another_number_or_word_is_no_mask(score, old, new):
    with pytest.raises(gi_eval.InputError, match=f"has '{new}' where gold .* has '{old}'"):
        score([NUMBERS.replace(old, new)], NUMBERS)


def test_a_mismatch_in_a_shuffled_file_shows_the_sentence_meant(score):
    lines = [LINES[3], LINES[2].replace("here", "there"), LINES[1], LINES[0].replace("owl", "elk")]
    with pytest.raises(gi_eval.InputError, match=r"line 2: .*'there' where .*line 3\) has 'here'"):
        score(lines)


def test_gold_without_trees_takes_the_blame(score):
    with pytest.raises(gi_eval.InputError, match="gold has none"):
        score(LINES[:1], "one owl saw two mice")


@pytest.mark.parametrize("protocol", ["standard", "katrenko2010", "evalb"])
@pytest.mark.parametrize("strip", [str, without_punctuation])
def test_pairing_by_position_scores_as_the_right_words_would(score, protocol, strip):
    lines = [strip(line.replace("(NP (CD 2) (NNS mice))", "(CD 2) (NNS mice)")) for line in LINES]
    expected, _ = score(lines, protocol=protocol)
    stemmed = [line.replace("saw", "see").replace("napped", "nap") for line in lines]
    row, notes = score(stemmed, protocol=protocol, pair_by="position")
    assert (row.matched, row.predicted) == (expected.matched, expected.predicted)
    assert row.matched < row.gold
    assert "2 words unlike gold's, paired by position. The first is 'see' for 'saw'" in notes


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (LINES[:2], "2 trees for the 4 sentences"),
        ([*LINES[:3], "(S (A a) (B b))"], "line 4: the prediction has 2 words, .* has 5, or 4"),
    ],
)
def test_pairing_by_position_still_checks_the_counts(score, lines, message):
    with pytest.raises(gi_eval.InputError, match=message):
        score(lines, pair_by="position")


@pytest.mark.parametrize("protocol", ["standard", "klein2004", "kim2019", "evalb"])
def test_a_doubled_root_gets_a_note_just_where_it_changes_the_score(score, protocol):
    plain, notes = score(LINES, protocol=protocol)
    assert "doubled root" not in notes
    doubled, notes = score([f"(S1 {line})" for line in LINES], protocol=protocol)
    assert ("doubled root" in notes) == (doubled.f1 != plain.f1)
    assert (doubled.f1 != plain.f1) == (protocol in ("kim2019", "evalb"))


def test_predicted_tags_follow_their_words(save):
    corpus = gi_eval.load_corpus(save("gold", OWLS))
    shuffled = save("pred", "\n".join(map(without_punctuation, reversed(LINES))))
    found = read_predictions(corpus, Sources().read(shuffled), None, ReadOptions())
    assert list(found.parses.classes) == list(corpus.tags)


def test_files_read_together_score_as_each_does_alone(save):
    variants = {
        "plain": LINES,
        "again": LINES,
        "reversed": LINES[::-1],
        "no-marks": list(map(without_punctuation, LINES)),
        "flat": [
            re.sub(r"\(NP (\(\S+ \S+\) \(\S+ [^\s)]+\))\)", r"\1", without_punctuation(line))
            for line in LINES
        ],
        "missing": LINES[1:],
    }
    gold = save("gold", OWLS)
    files = [save(name, "\n".join(lines)) for name, lines in variants.items()]
    options = {"allow_missing": True, "significance": False}
    alone = [gi_eval.score(gold, (), file, **options).f1.item() for file in files]
    assert len(set(alone)) == 3
    for jobs in (1, 3):
        assert gi_eval.score(gold, (), files, jobs=jobs, **options).f1.tolist() == alone


def test_no_output_replaces_one_of_several_files(program, save):
    gold, *files = (save(name, OWLS) for name in ("gold", "one", "other.png"))
    assert "would replace" in program.error("score", gold, *files, "--image", files[1], "--jobs", 2)
