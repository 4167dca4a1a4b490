"""Minimal pairs."""

import json
import os
import zlib
from pathlib import Path

import pytest

import gi_eval

TEXT = "the owl sleeps .\nthe owls sleep .\nan owl hunts .\n" * 3
PAIRS = [
    ("The owl sleeps.", "The owl sleep."),
    ("The owl sleep.", "The owls sleep."),
    ("An owl dreams.", "An owl dream."),
    ("An owl hunts.", "An owls hunts."),
]


def score_of(text):
    return -(zlib.crc32("".join(filter(str.isalpha, text.lower())).encode()) % 7)


class Hashed:
    def log_prob(self, sentences):
        return [score_of("".join(words)) for words in sentences]


class Deaf:
    def log_prob(self, sentences):
        return [-9.0] * len(sentences)


@pytest.fixture
def blimp(save):
    save("text", TEXT)
    lines = [json.dumps({"sentence_good": good, "sentence_bad": bad}) for good, bad in PAIRS]
    return save("pairs.jsonl", "\n".join(lines))


def test_it_equals_a_plain_script_on_the_real_files(data):
    folder = Path(os.environ["GI_EVAL_DATA"], "minimal-pairs")
    files, wins = [*sorted(folder.glob("*.jsonl")), *sorted(folder.glob("agreement*.txt"))], []
    assert len(files) == 4
    for file in files:
        lines = file.read_text().splitlines()
        pairs = zip(lines[1::2], lines[::2], strict=True)
        if file.suffix == ".jsonl":
            pairs = [(p["sentence_good"], p["sentence_bad"]) for p in map(json.loads, lines)]
        wins.append(
            [
                100 * (score_of(g) > score_of(b)) + 50 * (score_of(g) == score_of(b))
                for g, b in pairs
            ]
        )
    wins.append([win for own in wins for win in own])
    found = gi_eval.language(files[0], files[1:], [Hashed, Deaf], from_format="zorro", jobs=1)
    assert found.pair_accuracy[:5].tolist() == pytest.approx([sum(w) / len(w) for w in wins])
    assert found.pair_accuracy[5:].tolist() == [50] * 5
    assert found.pairs[:5].tolist() == list(map(len, wins))


def test_both_formats_by_hand(blimp, save):
    zorro = save("pairs.txt", "".join(f"{b[:-1]} .\r\n{g[:-1]} .\r\n" for g, b in PAIRS))
    found = gi_eval.language(
        [blimp, zorro], (), "ngram:order=2", train="text", from_format="zorro", jobs=1
    )
    assert found.file.tolist() == ["pairs.jsonl", "pairs.txt", "all"]
    assert found.pair_accuracy.tolist() == [75] * 3
    # Only their spelling tells "dreams" from "dream".
    assert found.same_classes.tolist() == [25] * 3
    assert found.ties.tolist() == [0] * 3
    assert found.in_vocabulary.tolist() == [75] * 3
    assert found.in_vocabulary_accuracy.tolist() == pytest.approx([200 / 3] * 3)


def test_a_note_counts_the_pairs_that_were_trained_on(blimp):
    found = gi_eval.language(blimp, (), "ngram", train="text", jobs=1)
    assert any("good sentence of 2 pairs" in note for note in found.attrs["notes"])


def test_a_saved_model_gives_each_sentence_s_probability(blimp):
    gi_eval.train("text", "chunker", "saved")
    specs = ["chunker", "model:path=saved"]
    found = gi_eval.language(blimp, (), specs, train="text", per_sentence=True, jobs=1)
    assert found.log_prob[:8].tolist() == found.log_prob[8:].tolist()
    assert found.label[:2].tolist() == ["good", "bad"]
    alone = gi_eval.language([found.tokens[0]], (), specs[1], per_sentence=True, jobs=1)
    assert alone.log_prob[0] < 0


def test_a_curve_is_tested_at_its_largest_size(blimp):
    found = gi_eval.language(
        blimp, (), ["ngram:order=2", Deaf], train="text", sizes=[1, 9], image="a.png", jobs=1
    )
    assert found["size"][:2].tolist() == [1, 9]
    assert found.p.notna().tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a b\na c\na d\n", ["--from", "zorro", "-i", "ngram"], "odd number of lines (3)"),
        ('{"sentence_good": "a", "sentence_bad": "b"}\n{"sentence_good": "a"}', [], "line 2"),
        ("a b\na c\n", ["--from", "zorro", "-i", "right"], "no method log_prob"),
        ("a b\na c\n", ["--from", "zorro", "-i", "ngram"], "--train"),
        ("a b\na c\n", ["--from", "zorro", "--tokenise", "characters"], "--tokenise does not"),
    ],
)
def test_bad_input(program, save, text, options, message):
    assert message in program.error("language", save("pairs", text), *options)
