"""The table of `gi-eval language`: a row of scores for each model."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from gi_eval.automata.files.probabilities import Probabilities
from gi_eval.automata.languages import scores
from gi_eval.automata.languages.automaton import MASS_TOLERANCE
from gi_eval.automata.languages.scores import LOWER_IS_BETTER, Measure
from gi_eval.automata.string_counts import StringCounts
from gi_eval.data.arrays import Floats
from gi_eval.data.table import Row, Table
from gi_eval.engine.fits import LogProb
from gi_eval.engine.tasks import Results, Task
from gi_eval.errors import InducerError
from gi_eval.experiments.languages.tasks import Answers, StringTask, StringTest
from gi_eval.experiments.string_samples import labels_of, members
from gi_eval.metrics.significance import bootstrap_interval, holm, randomisation_tests

# The first of these that a table has gets the paired tests.
_LEADING = ("pautomac", "ndcg5", "language_f1", "accuracy", "log_loss")
_OWN_VALUES = "log_loss is from its own log_prob, which flatters it if it pools rare words"
_NO_LOG_LOSS = "no log_loss, since its values do not sum to 1 or less"
_STAND_IN = (
    "nonpositive counts values of 0 or less. Each is replaced by a thousandth of the string's "
    "chance under guessing: 0.001 / (k + 1)^(length + 1), for the k symbols of the test."
)


@dataclass(frozen=True, eq=False)
class ModelRow:
    """One row. `log_prob` gives an inducer's own probabilities, in place of its grammar's."""

    label: str
    source: StringTask | Probabilities
    size: int | None = None
    log_prob: LogProb | None = None

    def answers(self, results: Results) -> Answers:
        if isinstance(self.source, Probabilities):
            logs = self.source.logs
            return Answers({"logs": logs, "accepts": logs > -np.inf}, [])
        found, remarks = results[self.source]
        if self.log_prob:
            return Answers(found | {"logs": results[self.log_prob][0]}, [*remarks, _OWN_VALUES])
        return Answers(found, remarks)


@dataclass(frozen=True, eq=False)
class LanguageEvaluation:
    test: StringTest
    entries: list[ModelRow]
    # ln of the target's value for each test string, if it is a distribution.
    target_logs: Floats | None
    signature: str
    notes: list[str]

    def tasks(self) -> Iterator[Task[Any]]:
        for entry in self.entries:
            yield from (task for task in (entry.source, entry.log_prob) if isinstance(task, Task))

    def finish(self, results: Results) -> Table:
        rows, measured, notes = [], [], []
        has_sizes = any(entry.size for entry in self.entries)
        for entry in self.entries:
            row: Row = {"inducer": entry.label} | ({"size": entry.size} if has_sizes else {})
            row["strings"] = len(self.test.split)
            try:
                answers = entry.answers(results)
            except InducerError as error:
                row["error"], answers = str(error), Answers({}, [])
            measures, counts, remarks = self._measures(answers)
            for key, measure in measures.items():
                low, high = bootstrap_interval([measure.statistics], measure.of_totals, self._seed)
                row |= {key: measure.value, f"{key}_low": low, f"{key}_high": high}
            rows.append(row | counts)
            measured.append(measures)
            notes += [f"{entry.label}: {remark}." for remark in answers.remarks + remarks]
        leading = next((k for k in _LEADING if any(k in each for each in measured)), "log_loss")
        self._add_tests(rows, measured, leading)
        if any(row.get("nonpositive") for row in rows):
            notes.append(_STAND_IN)
        notes = list(dict.fromkeys([*notes, *self.notes]))
        return Table("language", rows, self.signature, notes, {"leading": leading})

    @property
    def _seed(self) -> int:
        return self.test.questions.seed

    def _measures(self, answers: Answers) -> tuple[dict[str, Measure], Row, list[str]]:
        found, labels = answers.found, labels_of(self.test.split)
        measures = {}
        if "gains" in found:
            measures["ndcg5"] = scores.mean(found["gains"])
        if "precise" in found:
            measures["language_precision"] = scores.mean(found["precise"], 100)
            measures["language_recall"] = scores.mean(found["recalled"], 100)
            measures["language_f1"] = scores.language_f1(found["precise"], found["recalled"])
        if "accepts" in found and labels is not None and self.test.questions.membership:
            is_right, known = found["accepts"] == (labels > 0), labels != 0
            measures["accuracy"] = scores.mean(is_right[known], 100)
            measures["balanced_accuracy"] = scores.balanced_accuracy(
                is_right[known], labels[known] > 0
            )
        if "logs" not in found:
            return measures, {}, []
        of_values, counts, remarks = self._of_values(
            found["logs"], found.get("is_distribution", True)
        )
        return measures | of_values, counts, remarks

    def _of_values(
        self, logs: Floats, is_distribution: Any
    ) -> tuple[dict[str, Measure], Row, list[str]]:
        strings, is_labelled = self.test.questions.test, self.test.questions.membership
        is_scored = members(self.test.split)
        filled, measures, counts = scores.with_stand_ins(logs, strings), {}, {}
        if self.target_logs is not None:
            measures["pautomac"] = scores.pautomac(filled, self.target_logs)
            measures["pautomac_excess"] = scores.pautomac_excess(filled, self.target_logs)
            counts["pautomac_minimum"] = scores.pautomac(self.target_logs, self.target_logs).value
        _, distinct = np.unique(StringCounts.of(strings).kind, return_index=True)
        total, remarks = np.logaddexp.reduce(logs[distinct]), []
        if not is_distribution or total > np.log1p(MASS_TOLERANCE):
            remarks = [] if is_labelled else [_NO_LOG_LOSS]
        elif is_scored.any():
            measures["log_loss"] = scores.log_loss(filled[is_scored], strings.lengths[is_scored])
            if abs(total) < 1e-4 and len(distinct) > 20:
                remarks = ["its values sum to 1 over the test alone, which flatters its log_loss"]
        if measures:
            counts["nonpositive"] = int(np.count_nonzero(logs[is_scored] == -np.inf))
        if measures and not (logs > -np.inf).any():
            remarks.append("it gives no test string a value above 0")
        return measures, counts, remarks

    def _add_tests(self, rows: list[Row], measured: list[dict[str, Measure]], key: str) -> None:
        """Each model against the best; on a learning curve, at the largest size."""
        largest = max(entry.size or 0 for entry in self.entries)
        places = [
            place
            for place, entry in enumerate(self.entries)
            if key in measured[place] and entry.size in (None, largest)
        ]
        if len(places) < 2:
            return
        best = (min if key in LOWER_IS_BETTER else max)(places, key=lambda at: rows[at][key])
        places.remove(best)
        systems = [[measured[place][key].statistics] for place in (best, *places)]
        p_values = randomisation_tests(systems, measured[best][key].of_totals, self._seed)[0, 1:]
        for place, p in zip(places, holm(p_values).tolist(), strict=True):
            rows[place] |= {"versus": rows[best]["inducer"], "p": p}
