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
    needs = "labelled strings"

    def statistics(self, output: Output, subset: Subset) -> Floats:
        accepts, labels = self.answer("accepts", output, subset), output.split.labels
        if labels is None or not (labels := subset.of_sentences(labels)).any():
            raise NotMeasurable(f"it takes {self.needs}")
        accepted, rejected = labels > 0, labels < 0
        return np.stack([accepts & accepted, accepted, ~accepts & rejected, rejected], 1) * 1.0

    def aggregate(self, totals: Floats) -> dict[str, Floats]:
        true_positives, positives, true_negatives, negatives = np.moveaxis(totals, -1, 0)
        recalls = ratio(true_positives, positives) + ratio(true_negatives, negatives)
        return {
            "accuracy": ratio(100 * (true_positives + true_negatives), positives + negatives),
            "balanced_accuracy": 100 * ratio(recalls, (positives > 0.5) * 1.0 + (negatives > 0.5)),
        }


class LanguageF1(StringMetric):
    """Strings: the share of a model's draws that the target accepts, the reverse, and their F1."""

    columns: ClassVar = {
        "language_f1": "language F1",
        "language_precision": "precision",
        "language_recall": "recall",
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


class PairAccuracy(StringMetric):
    """Minimal pairs: the share whose good sentence is the likelier. A tie counts a half."""

    columns: ClassVar = {
        "pair_accuracy": "pair accuracy",
        "ties": "ties %",
        "same_classes": "same classes %",
    }
    descriptive = ("ties", "same_classes")
    needs = "minimal pairs, and a model with probabilities"
    note = (
        "pair accuracy: how often the good sentence is the likelier. A tie counts a half, so "
        "chance is 50. same classes: pairs that a built-in model cannot tell apart, since it "
        "merged the words that differ."
    )

    def statistics(self, output: Output, subset: Subset) -> Floats:
        """A row for each pair, whose good sentence stands before its bad one."""
        good, bad = self.answer("pair_logs", output, subset).reshape(-1, 2).T
        # The same terms, added in another order, differ in their last digits.
        is_tie = np.isclose(good, bad, rtol=1e-12, atol=0)
        knows_classes = "same_classes" in output.answers
        is_same = self.answer("same_classes", output, subset)[::2] if knows_classes else 0 * is_tie
        ones = np.ones(len(good))
        wins = np.where(is_tie, 0.5, good > bad)
        return np.stack([wins, is_tie, is_same, ones * knows_classes, ones], 1)

    def aggregate(self, totals: Floats) -> dict[str, Floats]:
        wins, ties, same, with_classes, pairs = np.moveaxis(totals, -1, 0)
        return {
            "pair_accuracy": ratio(100 * wins, pairs),
            "ties": ratio(100 * ties, pairs),
            "same_classes": np.where(with_classes > 0, ratio(100 * same, pairs), np.nan),
        }


class Pautomac(StringMetric):
    """Strings: 2^(-Σ p log2 q), with the target p and the model q each normalised over the test."""

    columns: ClassVar = {
        "pautomac": "PAutomaC",
        "pautomac_minimum": "minimum",
        "pautomac_excess": "excess %",
    }
    descriptive = ("pautomac_minimum",)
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
