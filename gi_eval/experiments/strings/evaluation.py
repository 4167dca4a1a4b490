"""The table of `gi-eval language`: a row of scores for each model, and the tasks behind it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from gi_eval.automata.files.probabilities import Probabilities
from gi_eval.automata.languages.automaton import MASS_TOLERANCE
from gi_eval.automata.languages.base import Language
from gi_eval.automata.languages.grammar import read_off
from gi_eval.automata.languages.questions import Questions
from gi_eval.automata.string_counts import StringCounts
from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.parses import Parses
from gi_eval.data.protocol import with_root
from gi_eval.data.spans import Spans
from gi_eval.data.splits import Split
from gi_eval.data.table import Row, Table
from gi_eval.engine.store import Arrays, as_json, from_json
from gi_eval.engine.tasks import Job, LogProb, Parse, Results, Task
from gi_eval.engine.training import Train
from gi_eval.errors import InducerError
from gi_eval.experiments.strings.samples import members
from gi_eval.formats.base import Parsed
from gi_eval.inducers.contract import Traits
from gi_eval.inducers.inputs import Text
from gi_eval.inducers.model import Model
from gi_eval.inducers.outside.languages import Origins, language_of
from gi_eval.metrics.base import Output
from gi_eval.metrics.significance import bootstrap_interval, paired_tests
from gi_eval.metrics.strings import STRING_METRICS, PautomacScore, with_stand_ins
from gi_eval.metrics.subsets import WHOLE

# The first of these that a table has gets the paired tests.
_LEADING = ("pautomac", "ndcg5", "language_f1", "accuracy", "log_loss")
_OWN_VALUES = "log_loss is from its own log_prob, which flatters it if it pools rare words"
_NO_LOG_LOSS = "no log_loss, since its values do not sum to 1 or less"
_STAND_IN = (
    "nonpositive counts values of 0 or less. Each is replaced by a thousandth of the string's "
    "chance under guessing: 0.001 / (k + 1)^(length + 1), for the k symbols of the test."
)


class Answers(NamedTuple):
    found: Arrays
    remarks: list[str]


@dataclass(frozen=True, eq=False)
class StringTest:
    """The test strings and what is asked about them. `digest` is a hash of all that."""

    split: Split
    questions: Questions
    digest: str

    def without_values(self) -> "StringTest":
        return StringTest(
            self.split, replace(self.questions, values=False), f"{self.digest}, no values"
        )


class StringTask(Task[Answers]):
    def __init__(self, test: StringTest, label: str, name: str) -> None:
        self.test, self.label = test, label
        self.corpus, self.name = test.split.corpus.name, name

    @property
    def inducer(self) -> str:
        return self.label

    def decode(self, stored: Arrays) -> Answers:
        return Answers(stored, from_json(stored["remarks"]))


class ScoreModel(StringTask):
    def __init__(self, test: StringTest, label: str, model: Language, digest: str) -> None:
        super().__init__(test, label, "score the strings")
        self.model, self.digest = model, digest

    def inputs(self) -> Iterable[str]:
        return self.test.digest, self.digest

    def job(self) -> Job:
        return partial(_answers, self.model, self.test.questions)


class ScoreLearner(StringTask):
    def __init__(self, test: StringTest, train: Train) -> None:
        fit = f"fit on {train.split.name} of {train.split.corpus.name}; "
        super().__init__(test, train.config.label, fit * train.config.traits.learns + "score")
        self.train, self.config, self._fit = train, train.config, train

    def inputs(self) -> Iterable[str]:
        return self.test.digest, self._fit.key

    def job(self) -> Job:
        return partial(_learners_answers, self._fit.config.traits, self.test.questions)


class ParsersLogProb(LogProb):
    """No tree has an empty string, so that gets probability 0 from a parser that cannot take it."""

    is_inducers_own = False

    def job(self) -> Job:
        text = Text.of(self.split, self.config.traits)
        return partial(_parsers_log_probs, text, self.config.is_built_in)


def _parsers_log_probs(text: Text, is_built_in: bool, model: Model) -> Arrays:
    lengths = text.tokens.lengths
    logs = np.full(len(lengths), -np.inf)

    def ask(rows: Ints) -> None:
        if len(rows):
            logs[rows] = model.log_prob(
                Text(text.tokens.take(rows), text.tags and text.tags.take(rows))
            )

    ask(np.flatnonzero(lengths))
    if not is_built_in:
        with suppress(InducerError):
            ask(np.flatnonzero(lengths == 0))
    return {"log_probs": logs, "tokens": lengths}


class ScoreInducedGrammar(StringTask):
    """Scores the grammar that is read off an inducer's trees for its own training strings."""

    def __init__(self, test: StringTest, label: str, train: Train, tokens: str, empty: int) -> None:
        super().__init__(test, label, f"read a grammar off {train.split.name}; score")
        # With the config, a change to the inducer's files makes the stored result stale.
        self.config, self.needs = train.config, (Parse(train, train.split),)
        self._split, self._tokens, self._empty = train.split, tokens, empty

    def inputs(self) -> Iterable[str]:
        words = self._split.tokens(self._tokens)
        return self.test.digest, self.needs[0].key, words.digest, str(self._empty)

    def job(self, *needed: Parses) -> Job:
        (parses,), split = needed, self._split
        spans = with_root(parses.spans, split.lengths)
        parsed = Parsed(split.rows.tolist(), split.tokens(self._tokens), spans, parses.classes)
        return partial(_answers, partial(read_off, parsed, self._empty), self.test.questions)


def _learners_answers(traits: Traits, questions: Questions, model: Model) -> Arrays:
    return _answers(language_of(model, traits), questions, None)


def _answers(made: Language | Callable[[], Language], questions: Questions, _: None) -> Arrays:
    found, remarks = questions.answers(made if isinstance(made, Language) else made())
    stored = {name: np.asarray(array) for name, array in found.items()}
    return stored | {"remarks": as_json(remarks)}


@dataclass(frozen=True, eq=False)
class ModelRow:
    """One row. `log_prob` gives a parser's own probabilities, in place of its grammar's."""

    label: str
    source: StringTask | Probabilities
    origins: Origins
    size: int | None = None
    log_prob: LogProb | None = None

    def answers(self, results: Results) -> tuple[Answers, Origins]:
        if isinstance(self.source, Probabilities):
            logs = self.source.logs
            return Answers({"logs": logs, "accepts": logs > -np.inf}, []), self.origins
        (found, remarks), origins = results[self.source], self.origins
        if self.log_prob:
            logs, lengths = results[self.log_prob]
            found, remarks = found | {"logs": logs}, [*remarks, _OWN_VALUES]
            if (logs[lengths == 0] == -np.inf).any():
                remarks.append("its log_prob gives the empty string no probability")
            # A log_prob that rules out no string says nothing about membership.
            if not self.log_prob.config.is_built_in and (logs[lengths > 0] == -np.inf).any():
                found["accepts"], origins = logs > -np.inf, origins._replace(membership="log_prob")
        return Answers(found, remarks), origins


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
                answers, origins = entry.answers(results)
            except InducerError as error:
                row["error"], answers = str(error), Answers({}, [])
                origins = entry.origins
            found, counts, remarks = self._beside_the_truth(answers.found)
            nothing = Spans.from_lists([])
            output = Output(self.test.split, nothing, Parses(nothing), answers=found)
            measures = {}
            for key, metric in STRING_METRICS.items():
                if found.keys() >= set(metric.answers):
                    measures[key] = metric.statistics(output, WHOLE)
                    row[key] = float(metric.score(measures[key].sum(axis=0)))
                    ends = bootstrap_interval([measures[key]], metric.score, self._seed)
                    row[f"{key}_low"], row[f"{key}_high"] = ends
            rows.append(row | counts | _about_the_model(found, origins))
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

    def _beside_the_truth(self, answers: Arrays) -> tuple[Arrays, Row, list[str]]:
        """A model's answers with what the metrics compare them to; further columns; and remarks."""
        found, labels = dict(answers), self.test.split.labels
        strings, is_labelled = self.test.questions.test, self.test.questions.membership
        if "accepts" in found and labels is not None and is_labelled:
            found["is_right"] = (found["accepts"] == (labels > 0))[labels != 0]
            found["is_member"] = labels[labels != 0] > 0
        if (logs := found.get("logs")) is None:
            return found, {}, []
        is_scored, filled = members(self.test.split), with_stand_ins(logs, strings)
        counts: Row = {}
        if self.target_logs is not None:
            found |= {"filled_logs": filled, "target_logs": self.target_logs}
            best = PautomacScore().of_answers(self.target_logs, self.target_logs)
            counts["pautomac_minimum"] = float(PautomacScore().score(np.sum(best, axis=1)))
        _, distinct = np.unique(StringCounts.of(strings).kind, return_index=True)
        total, remarks = np.logaddexp.reduce(logs[distinct]), []
        if not found.get("is_distribution", True) or total > np.log1p(MASS_TOLERANCE):
            remarks = [] if is_labelled else [_NO_LOG_LOSS]
        elif is_scored.any():
            found |= {
                "member_logs": filled[is_scored],
                "member_lengths": strings.lengths[is_scored],
            }
            if abs(total) < 1e-4 and len(distinct) > 20:
                remarks = ["its values sum to 1 over the test alone, which flatters its log_loss"]
        if found.keys() & {"filled_logs", "member_logs"}:
            counts["nonpositive"] = int(np.count_nonzero(logs[is_scored] == -np.inf))
            if not (logs > -np.inf).any():
                remarks.append("it gives no test string a value above 0")
        return found, counts, remarks

    def _add_tests(self, rows: list[Row], measured: list[dict[str, Floats]], key: str) -> None:
        """Test each model against the best; on a learning curve, at the largest size."""
        largest = max(entry.size or 0 for entry in self.entries)
        places = [
            place
            for place, entry in enumerate(self.entries)
            if key in measured[place] and entry.size in (None, largest)
        ]
        if len(places) < 2:
            return
        best = (max if STRING_METRICS[key].higher_is_better else min)(
            places, key=lambda at: rows[at][key]
        )
        places.remove(best)
        systems = [[measured[place][key]] for place in (best, *places)]
        pairs = [(0, other) for other in range(1, len(systems))]
        tests = paired_tests(STRING_METRICS[key], systems, pairs, self._seed)
        for place, test in zip(places, tests.values(), strict=True):
            rows[place] |= {"versus": rows[best]["inducer"], "p": test.p_holm}


def _about_the_model(found: Arrays, origins: Origins) -> Row:
    """Its size, and where the answers came from that the row has scores of."""
    row: Row = {"states": int(found["states"])} if "states" in found else {}
    if "is_right" in found:
        row["membership_from"] = origins.membership
    if found.keys() & {"filled_logs", "member_logs"}:
        row["probabilities_from"] = origins.probabilities
    return row
