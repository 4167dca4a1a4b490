"""The metrics of `gi-eval language`. Each is measured where the output has the answers it needs."""

import math
from typing import Any, ClassVar

import numpy as np

from gi_eval.data.arrays import Floats
from gi_eval.data.strings import Strings
from gi_eval.metrics.base import Metric, Output, ratio
from gi_eval.metrics.likelihood import bits
from gi_eval.metrics.subsets import Subset

# The share of its mass that a model is taken to keep for guessing, where it gives a string nothing.
_RESERVE = 1e-3


def with_stand_ins(logs: Floats, strings: Strings) -> Floats:
    """A value of 0 or less becomes 0.001 × (k + 1)^-(length + 1), for the strings' k symbols."""
    guess = -(strings.lengths + 1) * math.log(len(strings.vocabulary) + 1)
    return np.where(logs > -np.inf, logs, math.log(_RESERVE) + guess)


class StringMetric(Metric):
    """A metric of one column. By default it is the mean of its first answer, in per cent."""

    needs_trees = False
    style = ".1f"
    answers: ClassVar[tuple[str, ...]]

    def statistics(self, output: Output, subset: Subset) -> Floats:
        columns = self.of_answers(*(output.answers[name] for name in self.answers))
        return subset.of_sentences(np.column_stack(columns).astype(float))

    def aggregate(self, totals: Floats) -> dict[str, Floats]:
        return {self.key: self.of_totals(*np.moveaxis(totals, -1, 0))}

    def of_answers(self, *answers: Any) -> list[Any]:
        return [100 * answers[0], np.ones(len(answers[0]))]

    def of_totals(self, *totals: Floats) -> Floats:
        return ratio(*totals)


class Ndcg(StringMetric):
    """SPiCe's score of five guesses at the next symbol."""

    columns: ClassVar = {"ndcg5": "NDCG@5"}
    answers, style = ("gains",), ".3f"

    def of_answers(self, *answers: Any) -> list[Any]:
        return [answers[0], np.ones(len(answers[0]))]


class Precision(StringMetric):
    """The share of a model's draws that the target accepts. Recall pays for it, so none is best."""

    columns: ClassVar = {"language_precision": "precision"}
    answers, higher_is_better = ("precise",), None


class Recall(StringMetric):
    """The share of the target's draws that a model accepts."""

    columns: ClassVar = {"language_recall": "recall"}
    answers, higher_is_better = ("recalled",), None


class LanguageF1(StringMetric):
    """The harmonic mean of precision and recall, each over the same number of strings."""

    columns: ClassVar = {"language_f1": "language F1"}
    answers = ("precise", "recalled")

    def of_answers(self, *answers: Any) -> list[Any]:
        return [*answers, np.ones(len(answers[0]))]

    def of_totals(self, *totals: Floats) -> Floats:
        precise, recalled, strings = totals
        return ratio(200 * precise * recalled, (precise + recalled) * strings)


class Accuracy(StringMetric):
    """The share of the labelled strings that a model accepts or rejects rightly."""

    columns: ClassVar = {"accuracy": "accuracy"}
    answers = ("is_right",)


class PairAccuracy(StringMetric):
    """The share of minimal pairs whose good sentence is the likelier. A tie counts a half."""

    columns: ClassVar = {"pair_accuracy": "pair accuracy"}
    answers = ("wins",)


class BalancedAccuracy(StringMetric):
    """The mean of the accuracies on each label that occurs."""

    columns: ClassVar = {"balanced_accuracy": "balanced"}
    answers = ("is_right", "is_member")

    def of_answers(self, *answers: Any) -> list[Any]:
        is_right, is_member = answers
        return [is_right & is_member, is_member, is_right & ~is_member, ~is_member]

    def of_totals(self, *totals: Floats) -> Floats:
        labels = (totals[1] > 0.5) * 1.0 + (totals[3] > 0.5)
        return 100 * ratio(ratio(*totals[:2]) + ratio(*totals[2:]), labels)


class PautomacScore(StringMetric):
    """2^(-Σ p log2 q), with the target p and the model q each made to sum to 1 over the strings."""

    columns: ClassVar = {"pautomac": "PAutomaC"}
    answers, higher_is_better, style = ("filled_logs", "target_logs"), False, ".3f"

    def of_answers(self, *answers: Any) -> list[Any]:
        log_q, log_p = (logs - np.logaddexp.reduce(logs) for logs in answers)
        p = np.exp(log_p)
        return [-p * np.where(p > 0, log_q, 0), p, np.exp(log_q)]

    def of_totals(self, *totals: Floats) -> Floats:
        return np.exp(np.minimum(ratio(*totals[:2]), 700)) * totals[2]


class PautomacExcess(PautomacScore):
    """Per cent above the least score. Resampling moves both alike, so its interval is narrow."""

    columns: ClassVar = {"pautomac_excess": "excess %"}
    style = ".2f"

    def of_answers(self, *answers: Any) -> list[Any]:
        return [*super().of_answers(*answers), *super().of_answers(answers[1], answers[1])]

    def of_totals(self, *totals: Floats) -> Floats:
        return 100 * (ratio(super().of_totals(*totals[:3]), super().of_totals(*totals[3:])) - 1)


class LogLoss(StringMetric):
    """Bits a symbol of the accepted strings, with each string's end counted as one."""

    columns: ClassVar = {"log_loss": "log loss"}
    answers, higher_is_better, style = ("member_logs", "member_lengths"), False, ".3f"

    def of_answers(self, *answers: Any) -> list[Any]:
        return [bits(answers[0]), answers[1] + 1]


STRING_METRICS = {
    each().key: each()
    for each in (
        PautomacScore,
        PautomacExcess,
        Ndcg,
        Precision,
        Recall,
        LanguageF1,
        Accuracy,
        PairAccuracy,
        BalancedAccuracy,
        LogLoss,
    )
}
