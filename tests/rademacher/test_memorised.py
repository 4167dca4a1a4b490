"""`memorised`, against enumeration and against inducers whose answer is known."""

import itertools
import random
import zlib

import numpy as np
import pytest

import gi_eval
from gi_eval.data.parses import Parses
from gi_eval.data.spans import Spans
from gi_eval.rademacher.memorised import Memorised, Run, Share
from gi_eval.rademacher.structures import Bracketings


def random_tree(draw, begin, end):
    if end - begin < 2:
        return []
    middle = draw.randrange(begin + 1, end)
    return [(begin, end), *random_tree(draw, begin, middle), *random_tree(draw, middle, end)]


def left(words):
    return [(0, end) for end in range(2, len(words) + 1)]


def right(words):
    return [(begin, len(words)) for begin in range(len(words) - 1)]


class Hashed:
    """Other trees after every fit, and none owed to having seen the sentence."""

    def fit(self, sentences):
        self.text = zlib.crc32(repr(list(sentences)).encode())

    def parse(self, sentences):
        return [random_tree(random.Random(f"{self.text}{s}"), 0, len(s)) for s in sentences]


class Remembering:
    def fit(self, sentences):
        self.seen = set(map(tuple, sentences))

    def parse(self, sentences):
        return [left(s) if tuple(s) in self.seen else right(s) for s in sentences]


def distinct(sentences, longest=8):
    lengths = itertools.cycle(range(3, longest + 1))
    return gi_eval.load_corpus([[f"w{i}", *"a" * (next(lengths) - 1)] for i in range(sentences)])


def memorised(corpus, inducers=(), **options):
    return gi_eval.rademacher_scores(corpus, inducers, kind="memorised", **options)


def all_trees(length):
    """Every set of inner spans of which no two cross."""
    spans = [(b, e) for b in range(length) for e in range(b + 2, length + 1) if e - b < length]
    sets = (s for size in range(length - 1) for s in itertools.combinations(spans, size))
    return [s for s in sets if not any(a < c < b < d for a, b in s for c, d in s)]


def test_each_run_is_scored_on_a_tree_that_enumeration_finds_best_for_the_others():
    draw, lengths = random.Random(0), [2, 3, 4, 5, 6, 6]
    fits = [[[random_tree(draw, 0, n) for n in lengths] for _ in "+-"] for _ in range(5)]
    signs = [Memorised().plus_half(0, "all", len(lengths), run) for run in range(5)]
    runs = [
        Run(plus, *(Parses(Spans.from_lists(trees)) for trees in pair))
        for plus, pair in zip(signs, fits, strict=True)
    ]
    scored = Memorised().of_runs(runs, Bracketings(np.array(lengths)), 0)

    def gain(run, sentence, tree):
        seen, unseen = (fit[sentence] for fit in fits[run][:: 1 if signs[run][sentence] else -1])
        return sum((span in seen) - (span in unseen) for span in tree)

    for run, (spans, gains) in enumerate(scored):
        for sentence, length in enumerate(lengths):
            others = {
                tree: sum(gain(other, sentence, tree) for other in range(5) if other != run)
                for tree in all_trees(length)
            }
            best = [t for t in others if others[t] == max(others.values())]
            ours = [t for t in best if set(t) <= set(spans[sentence])]
            assert len(spans[sentence]) == length - 2
            assert ours
            assert gains[spans.sentence == sentence].sum() == gain(run, sentence, ours[0])


def test_the_two_ends_of_the_scale_by_length_and_width():
    corpus = distinct(31)
    table = memorised(corpus, ["right", Remembering], runs=3)
    assert list(table["mean"]) == [0, 2]
    assert list(table.memorised_percent_low) == list(table.memorised_percent_high) == [0, 100]
    for by in ("length", "width"):
        parts = memorised(corpus, Remembering, runs=3, by=by)
        assert set(parts.memorised_percent) == {100}
        assert parts.n.sum() == table.n[0] == sum(len(s) - 2 for s in corpus.words)


def unstable(draw, lengths, seen):
    return [random_tree(draw, 0, n) for n in lengths]


def flipping(draw, lengths, seen):
    """All the trees of a fit branch one way, so its sentences are far from independent."""
    return list(map(draw.choice([left, right]), map(range, lengths)))


def sometimes_remembering(draw, lengths, seen):
    seen = seen & draw.choice([True, False])
    return [(left if saw else right)(range(n)) for n, saw in zip(lengths, seen, strict=True)]


@pytest.mark.parametrize(
    ("fit", "runs", "truth"), [(unstable, 4, 0), (flipping, 4, 0), (sometimes_remembering, 12, 0.5)]
)
def test_the_interval_holds_the_truth_in_about_95_of_100_trials(fit, runs, truth):
    lengths, kind, held = [3, 4, 5, 6] * 12, Memorised(), 0
    for seed in range(200):
        draw, made = random.Random(seed), []
        for plus in (kind.plus_half(seed, "all", len(lengths), run) for run in range(runs)):
            trees = (Spans.from_lists(fit(draw, lengths, seen)) for seen in (plus, ~plus))
            made.append(Run(plus, *map(Parses, trees)))
        share = Share.of(kind.of_runs(made, Bracketings(np.array(lengths)), seed))
        held += abs(share.of_runs.value - truth) <= share.margin
    assert 182 <= held <= 197


def test_trees_that_are_a_hash_of_the_training_text_score_nothing():
    row = memorised(distinct(200), Hashed, runs=4).iloc[0]
    assert -5 < row.memorised_percent_low < 0 < row.memorised_percent_high < 5


def test_gold_trees_and_workers_change_nothing(small, save):
    text = save("text.txt", "".join(" ".join(words) + "\n" for words in small.words))
    inducers = ["ccm:tokens=words", "emile"]
    with_gold, bare = memorised(small, inducers, runs=3), memorised(text, inducers, runs=3, jobs=2)
    assert with_gold["mean"].all()
    assert with_gold[["mean", "se"]].equals(bare[["mean", "se"]])
    assert bare.gap.isna().all()


def test_the_gap_of_a_table_of_trees(save):
    trees = "".join(f"(S (X (A w{i}) (B b)) (X (C c) (D d)))\n" for i in range(8))
    row = memorised(save("gold.mrg", trees), Remembering, runs=2).iloc[0]
    assert (row.train_f1, row.heldout_f1, row.gap) == (50, 50, 0)
    row = memorised("gold.mrg", "lookup:tokens=words", runs=2).iloc[0]
    assert (row.train_f1, row.memorised_percent, row.gap) == pytest.approx((100, 50, 100 / 3))


def test_what_cannot_be_measured_gets_a_reason_and_no_figure(small, program, save):
    program("train", "flights", "-i", "abl", "--max-length", 4, "-o", "saved")
    program("induce", "flights", "-i", "right", "--max-length", 4, "-o", "trees.txt")
    line = "rademacher flights trees.txt --max-length 4 --kind memorised -i model:path=saved"
    rows = program.rows(*line.split(), "-i", "command:run=cat {input}")
    few = save("few.txt", "a b c\nd e f\ng h\n")
    rows += program.rows("rademacher", few, "-i", "abl", "right", "--kind", "memorised")
    rows += program.rows("rademacher", "flights", "-i", "abl", "--kind", "memorised", "--runs", 1)
    reasons = ["a file", "a saved model", "what it parses", "to halve", "to halve", "few runs"]
    for row, reason in zip(rows, reasons, strict=True):
        assert reason in row["note"]
        assert row["mean"] is row["memorised_percent"] is None


def test_the_built_in_inducers_on_the_penn_treebank(ptb10):
    expected = {"abl": 1.1, "chunker": 4.5, "emile": 14.7, "lookup": 33.5}
    table = memorised(ptb10, list(expected))
    assert list(table.memorised_percent) == pytest.approx(list(expected.values()), abs=1)


def test_show_draws_the_spans_that_only_a_fit_on_their_sentence_finds(program, save):
    shared, own = "(X (A the) (B owl))", "(X (C ate) (D w{}))"
    trees = [f"(S {shared} (C left))"] * 8 + [f"(S {shared} {own.format(i)})" for i in range(2)]
    line = ["show", save("owls.mrg", "\n".join(trees)), "--memorised", 2, "-i"]
    rows = program.rows(*line, "lookup:tokens=words")
    found = [(row["sentence"], row["memorised_percent"], row["spans"]) for row in rows]
    assert found == [(9, 50, [[2, 4, 100]]), (10, 50, [[2, 4, 100]])]
    assert "100%" in program(*line, "lookup:tokens=words").stdout
    assert "does not learn" in program.error(*line, "right")


def test_what_is_memorised_in_a_way_that_the_seed_decides_counts_in_full():
    class Seeded(Remembering):
        def fit(self, sentences, seed):
            super().fit(sentences)
            self.seed = seed

        def parse(self, sentences):
            def side(words):
                return random.Random(f"{self.seed}{words}").choice([True, False])

            return [(left if side(s) == (tuple(s) in self.seen) else right)(s) for s in sentences]

    assert memorised(distinct(31), Seeded, runs=3).memorised_percent[0] == 100
    assert memorised(distinct(31), Seeded, seeds=4).memorised_percent[0] == 100


def test_what_may_have_learnt_elsewhere_gets_no_bare_zero():
    class Loaded:
        def parse(self, sentences):
            return [right(words) for words in sentences]

    class Frozen(Loaded, Remembering):
        pass

    table = memorised(distinct(31), [Loaded, Frozen, "right"], fit=False)
    assert list(table.memorised_percent.fillna(-1)) == [0, -1, 0]
    assert "earlier training" in table.note[0] and "cannot be refitted" in table.note[1]


def test_every_command_gives_one_standard_error(small):
    """The 95% interval reaches about two of them each way; a percentage is 50 times the score."""
    row = gi_eval.rademacher_scores(small, "lookup:tokens=words", kind="memorised").iloc[0]
    beside = gi_eval.overfit(small, "lookup:tokens=words").iloc[0]
    assert beside.memorised_percent == pytest.approx(50 * row["mean"])
    margin = beside.memorised_percent_high - beside.memorised_percent
    assert 1.96 < margin / (50 * row.se) < 2.4
