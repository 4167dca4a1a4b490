"""The metrics of strings. Each is measured where the output has the answers that it needs."""

import math
from typing import Any, ClassVar

import numpy as np

from gi_eval.data.arrays import Floats
from gi_eval.data.strings import Strings
from gi_eval.metrics.base import Metric, NotMeasurable, Output, ratio
from gi_eval.metrics.subsets import Subset

# The share of its mass that a model is taken to keep for guessing, where it gives a string nothing.
_RESERVE = 1e-3


def with_stand_ins(logs: Floats, strings: Strings) -> Floats:
    """A value of 0 or less becomes 0.001 × (k + 1)^-(length + 1), for the strings' k symbols."""
    guess = -(strings.lengths + 1) * math.log(len(strings.vocabulary) + 1)
    return np.where(logs > -np.inf, logs, math.log(_RESERVE) + guess)


class StringMetric(Metric):
    """A metric of a model's answers, each an array with a value for every string or draw."""

    needs_trees, needs_answers = False, True
    style = ".1f"
    by: ClassVar[tuple[str, ...]] = ("length",)
    # What it takes to be measured.
    needs: ClassVar[str]

    def answer(self, name: str, output: Output, subset: Subset) -> Any:
        if name not in output.answers:
            raise NotMeasurable(f"it takes {self.needs}")
        return subset.of_sentences(output.answers[name])


class Accuracy(StringMetric):
    """Strings: the share that a model accepts or rejects rightly, and its mean over the labels."""

    columns: ClassVar = {"accuracy": "accuracy", "balanced_accuracy": "balanced"}
    proportions: ClassVar = {"accuracy": [(4, 5)], "balanced_accuracy": [(0, 1), (2, 3)]}
    needs = "labelled strings"

    def statistics(self, output: Output, subset: Subset) -> Floats:
        accepts, labels = self.answer("accepts", output, subset), output.split.labels
        if labels is None or not (labels := subset.of_sentences(labels)).any():
            raise NotMeasurable(f"it takes {self.needs}")
        accepted, rejected = labels > 0, labels < 0
        by_label = np.stack([accepts & accepted, accepted, ~accepts & rejected, rejected], 1) * 1.0
        return np.hstack([by_label, by_label[:, :2] + by_label[:, 2:]])

    def aggregate(self, totals: Floats) -> dict[str, Floats]:
        true_positives, positives, true_negatives, negatives, right, count = np.moveaxis(
            totals, -1, 0
        )
        recalls = ratio(true_positives, positives) + ratio(true_negatives, negatives)
        return {
            "accuracy": ratio(100 * right, count),
            "balanced_accuracy": 100 * ratio(recalls, (positives > 0.5) * 1.0 + (negatives > 0.5)),
        }


class LanguageF1(StringMetric):
    """Strings: the share of a model's draws that the target accepts, the reverse, and their F1."""

    columns: ClassVar = {
        "language_f1": "language F1",
        "language_precision": "precision",
        "language_recall": "recall",
    }
    proportions: ClassVar = {
        "language_f1": [(0, 2), (1, 2)],
        "language_precision": [(0, 2)],
        "language_recall": [(1, 2)],
    }
    # Its rows are draws, and not the test strings.
    by = ()
    needs = "a target and a model that can both be sampled"

    def statistics(self, output: Output, subset: Subset) -> Floats:
        precise, recalled = (self.answer(name, output, subset) for name in ("precise", "recalled"))
        return np.stack([precise, recalled, np.ones(len(precise))], 1)

    def aggregate(self, totals: Floats) -> dict[str, Floats]:
        precise, recalled, draws = np.moveaxis(totals, -1, 0)
        return {
            "language_f1": ratio(200 * precise * recalled, (precise + recalled) * draws),
            "language_precision": ratio(100 * precise, draws),
            "language_recall": ratio(100 * recalled, draws),
        }


class LanguagePrecision(StringMetric):
    """Strings: the share of a model's draws that the target accepts."""

    columns: ClassVar = {"language_precision": "precision"}
    by = ()
    needs = "a target, and a model that can be sampled"

    def statistics(self, output: Output, subset: Subset) -> Floats:
        precise = self.answer("precise", output, subset)
        return np.stack([precise, np.ones(len(precise))], 1)

    def aggregate(self, totals: Floats) -> dict[str, Floats]:
        return {"language_precision": ratio(100 * totals[..., 0], totals[..., 1])}


class PairAccuracy(StringMetric):
    """Minimal pairs: the share whose good sentence is the likelier. A tie counts a half."""

    columns: ClassVar = {
        "pair_accuracy": "pair accuracy",
        "ties": "ties %",
        "same_classes": "same classes %",
        "in_vocabulary": "in vocabulary %",
        "in_vocabulary_accuracy": "accuracy on those",
    }
    descriptive = ("ties", "same_classes", "in_vocabulary")
    proportions: ClassVar = {"pair_accuracy": [(0, -1)], "in_vocabulary_accuracy": [(4, 5)]}
    needs = "minimal pairs, and a model with probabilities"
    note = (
        "pair accuracy: how often the good sentence is the likelier. A tie counts a half, so "
        "chance is 50. same classes: pairs that only spelling tells apart, since the model merged "
        "the words that differ. in vocabulary: pairs whose words are all in the training text."
    )

    def statistics(self, output: Output, subset: Subset) -> Floats:
        """A row for each pair, whose good sentence stands before its bad one."""
        good, bad = self.answer("pair_logs", output, subset).reshape(-1, 2).T
        # The same terms, added in another order, differ in their last digits.
        is_tie = np.isclose(good, bad, rtol=1e-12, atol=0)
        wins = np.where(is_tie, 0.5, good > bad)

        def both(name: str) -> tuple[Floats, Floats]:
            """For each pair, whether this holds of both its sentences, and whether it is known."""
            if name not in output.answers:
                return 0 * wins, 0 * wins
            return self.answer(name, output, subset).reshape(-1, 2).all(axis=1), np.ones_like(wins)

        known = both("in_vocabulary")
        columns = wins, is_tie, *both("same_classes"), wins * known[0], *known, np.ones_like(wins)
        return np.stack(columns, 1)

    def aggregate(self, totals: Floats) -> dict[str, Floats]:
        wins, ties, same, classed, known_wins, known, checked, pairs = np.moveaxis(totals, -1, 0)
        shares = zip(
            (wins, ties, same, known, known_wins),
            (pairs, pairs, classed, checked, known),
            strict=True,
        )
        return {
            key: np.where(whole > 0, ratio(100 * part, whole), np.nan)
            for key, (part, whole) in zip(self.columns, shares, strict=True)
        }


class Pautomac(StringMetric):
    """Strings: 2^(-Σ p log2 q), with the target p and the model q each normalised over the test."""

    columns: ClassVar = {
        "pautomac": "PAutomaC",
        "pautomac_minimum": "minimum",
        "pautomac_excess": "excess %",
    }
    descriptive = ("pautomac_minimum",)
    # Most of the score's spread is the minimum's, which is the same for every model.
    interval_of = "pautomac_excess"
    higher_is_better, limits, style = False, (0, None), ".3f"
    needs = "a target that is a distribution over these strings, and a model with values"

    def statistics(self, output: Output, subset: Subset) -> Floats:
        logs = [self.answer(name, output, subset) for name in ("filled_logs", "target_logs")]
        if not (logs[1] > -np.inf).any():
            raise NotMeasurable(f"it takes {self.needs}")
        log_q, log_p = (each - np.logaddexp.reduce(each) for each in logs)
        p = np.exp(log_p)
        cross_entropy, entropy = (-p * np.where(p > 0, each, 0) for each in (log_q, log_p))
        return np.stack([cross_entropy, entropy, p, np.exp(log_q)], 1)

    def aggregate(self, totals: Floats) -> dict[str, Floats]:
        """A resample has other sums of p and q than 1, so each is normalised again."""
        cross_entropy, entropy, p, q = np.moveaxis(totals, -1, 0)
        score = np.exp(np.minimum(ratio(cross_entropy, p), 700)) * q
        minimum = np.exp(np.minimum(ratio(entropy, p), 700)) * p
        excess = 100 * (ratio(score, minimum) - 1)
        return {"pautomac": score, "pautomac_minimum": minimum, "pautomac_excess": excess}


class Ndcg(StringMetric):
    """Prefixes: SPiCe's score of five guesses at the next symbol."""

    columns: ClassVar = {"ndcg5": "NDCG@5"}
    limits, style = (0, 1), ".3f"
    needs = "SPiCe's next symbols as the target, and an automaton or an n-gram"

    def statistics(self, output: Output, subset: Subset) -> Floats:
        gains = self.answer("gains", output, subset)
        return np.stack([gains, np.ones(len(gains))], 1)

    def aggregate(self, totals: Floats) -> dict[str, Floats]:
        return {"ndcg5": ratio(totals[..., 0], totals[..., 1])}
