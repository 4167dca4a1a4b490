"""The table of `gi-eval language`: a row of scores for each model, and the tasks behind it."""

from collections import Counter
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
from gi_eval.data.arrays import Bools, Floats, Ints
from gi_eval.data.parses import Parses
from gi_eval.data.protocol import with_root
from gi_eval.data.spans import Spans
from gi_eval.data.splits import Split
from gi_eval.data.table import Row, Table
from gi_eval.engine.store import Arrays, as_json, from_json
from gi_eval.engine.tasks import Job, Parse, Results, Task
from gi_eval.engine.training import Train
from gi_eval.errors import InducerError, InputError
from gi_eval.experiments.strings.samples import label_warnings_first, length_bins, members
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
_LEADING = ("pair_accuracy", "pautomac", "ndcg5", "language_f1", "accuracy", "log_loss")
_OWN_VALUES = "log_loss is from its own log_prob, which flatters it if it pools rare words"
_NO_LOG_LOSS = "no log_loss, since its values do not sum to 1 or less"
_NO_VALUE = "ln P is empty where the probability is 0."
_STAND_IN = (
    "not positive: the number of values of 0 or less. Each is replaced by a thousandth of the "
    "string's chance under guessing: 0.001 / (k + 1)^(length + 1), for the k symbols of the test."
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
        questions = replace(self.questions, values=False)
        return StringTest(self.split, questions, f"{self.digest}, no values")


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
    train: Train

    def __init__(self, test: StringTest, train: Train) -> None:
        fit = f"fit on {train.split.name} of {train.split.corpus.name}; "
        super().__init__(test, train.config.label, fit * train.config.traits.learns + "score")
        self.train, self.config = train, train.config

    def inputs(self) -> Iterable[str]:
        return self.test.digest, self.train.key

    def job(self) -> Job:
        return partial(_learners_answers, self.train.config.traits, self.test.questions)


class ScoreLogProb(ScoreLearner):
    """Asks a model for the probability of each test string.

    No tree has an empty string, so that gets probability 0 from a parser that cannot take it.
    """

    def inputs(self) -> Iterable[str]:
        return Text.of(self.test.split, self.train.config.traits).digest, self.train.key

    def job(self) -> Job:
        config = self.train.config
        text = Text.of(self.test.split, config.traits)
        return partial(_log_probs, text, config.traits.has_parse, config.is_built_in)


def _log_probs(text: Text, is_parser: bool, is_built_in: bool, model: Model) -> Arrays:
    is_apart = is_parser & (text.tokens.lengths == 0)
    logs = np.full(len(is_apart), -np.inf)

    def ask(rows: Ints) -> None:
        if len(rows):
            logs[rows] = model.log_prob(text.take(rows))

    ask(np.flatnonzero(~is_apart))
    if not is_built_in:
        with suppress(InducerError):
            ask(np.flatnonzero(is_apart))
    remarks = ["its log_prob gives the empty string no probability"]
    return {"logs": logs, "remarks": as_json(remarks * bool((logs[is_apart] == -np.inf).any()))}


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
    """A model to score. With `log_prob`, a parser's own probabilities replace its grammar's."""

    label: str
    source: StringTask | Probabilities
    origins: Origins
    size: int | None = None
    log_prob: ScoreLogProb | None = None

    def answers(self, results: Results) -> tuple[Answers, Origins]:
        if isinstance(self.source, Probabilities):
            logs = self.source.logs
            return Answers({"logs": logs, "accepts": logs > -np.inf}, []), self.origins
        (found, remarks), origins = results[self.source], self.origins
        if origins.membership == "log_prob" and "logs" in found:
            found = found | {"accepts": found["logs"] > -np.inf}
        if self.log_prob:
            own = results[self.log_prob]
            logs, lengths = own.found["logs"], self.log_prob.test.split.lengths
            found, remarks = found | {"logs": logs}, [*remarks, *own.remarks, _OWN_VALUES]
            # A log_prob that rules out no string says nothing about membership.
            if not self.log_prob.train.config.is_built_in and (logs[lengths > 0] == -np.inf).any():
                found["accepts"], origins = logs > -np.inf, origins._replace(membership="log_prob")
        return Answers(found, remarks), origins


def numbered(entries: list[ModelRow]) -> list[ModelRow]:
    """The rows, with (2), (3) and so on after a label that is repeated."""
    seen: Counter[tuple[str, int | None]] = Counter()
    rows = []
    for entry in entries:
        seen[key := (entry.label, entry.size)] += 1
        rows.append(replace(entry, label=f"{key[0]} ({seen[key]})") if seen[key] > 1 else entry)
    return rows


class Part(NamedTuple):
    """The test strings of one row of each model."""

    columns: Row
    holds: Bools


@dataclass(frozen=True, eq=False)
class LanguageEvaluation:
    """The experiment of `language`: each of `entries`, scored on each part of `test`."""

    test: StringTest
    entries: list[ModelRow]
    # ln of the target's value for each test string, if it is a distribution.
    target_logs: Floats | None
    signature: str
    notes: list[str]
    by: str | None = None
    per_sentence: bool = False

    def tasks(self) -> Iterator[Task[Any]]:
        for entry in self.entries:
            yield from (task for task in (entry.source, entry.log_prob) if isinstance(task, Task))

    def parts(self) -> list[Part]:
        lengths = self.test.split.lengths
        return [Part(each.columns, each.holds(lengths)) for each in length_bins(lengths, self.by)]

    def about_string(self, row: int) -> Row:
        return {}

    def finish(self, results: Results) -> Table:
        if self.per_sentence:
            return self._log_probs(results)
        parts, notes = self.parts(), []
        # For each part, each model's row and the statistics of each metric.
        scored: list[list[tuple[Row, dict[str, Floats]]]] = [[] for _ in parts]
        for entry in self.entries:
            head = self._head(entry)
            try:
                answers, origins = entry.answers(results)
            except InducerError as error:
                head["error"], answers, origins = str(error), Answers({}, []), entry.origins
            for part, own in zip(parts, scored, strict=True):
                found, counts, remarks = self.beside_the_truth(answers.found, part)
                scores, measures = self._scores(found)
                row = head | part.columns | {"strings": int(part.holds.sum())} | scores | counts
                if "pairs" in row:
                    del row["strings"]
                own.append((row | _about_the_model(found, origins), measures))
                notes += [f"{entry.label}: {remark}." for remark in answers.remarks + remarks]
        keys = {key for own in scored for _, measures in own for key in measures}
        leading = next((key for key in _LEADING if key in keys), "log_loss")
        for own in scored:
            self._add_tests([row for row, _ in own], [measures for _, measures in own], leading)
        rows = [row for of_model in zip(*scored, strict=True) for row, _ in of_model]
        if any(row.get("nonpositive") for row in rows):
            notes.append(_STAND_IN)
        notes = label_warnings_first(dict.fromkeys([*notes, *self.notes]))
        return Table("language", rows, self.signature, notes, {"leading": leading})

    def _head(self, entry: ModelRow) -> Row:
        has_sizes = any(each.size for each in self.entries)
        return {"inducer": entry.label} | ({"size": entry.size} if has_sizes else {})

    def _scores(self, found: Arrays) -> tuple[Row, dict[str, Floats]]:
        nothing = Spans.from_lists([])
        output = Output(self.test.split, nothing, Parses(nothing), answers=found)
        row, measures = {}, {}
        for key, metric in STRING_METRICS.items():
            if found.keys() >= set(metric.answers):
                measures[key] = metric.statistics(output, WHOLE)
                row[key] = float(metric.score(measures[key].sum(axis=0)))
                ends = bootstrap_interval([measures[key]], metric.score, self.test.questions.seed)
                row[f"{key}_low"], row[f"{key}_high"] = ends
        return row, measures

    def _log_probs(self, results: Results) -> Table:
        rows, strings = [], list(self.test.questions.test)
        for entry in self.entries:
            found = entry.answers(results)[0].found
            if "logs" not in found or not found.get("is_distribution", True):
                raise InputError(f"--per-sentence gives probabilities, and {entry.label} has none")
            for at, (tokens, value) in enumerate(zip(strings, found["logs"].tolist(), strict=True)):
                own = {"sentence": at + 1, "log_prob": value if value > -np.inf else None}
                rows.append(self._head(entry) | self.about_string(at) | own | {"tokens": tokens})
        return Table(
            "log_probs", rows, self.signature, label_warnings_first([*self.notes, _NO_VALUE])
        )

    def beside_the_truth(self, answers: Arrays, part: Part) -> tuple[Arrays, Row, list[str]]:
        """A model's answers with what the metrics compare them to; further columns; and remarks."""
        found, labels, holds = dict(answers), self.test.split.labels, part.holds
        strings, is_labelled = self.test.questions.test, self.test.questions.membership
        if "gains" in found:
            found["gains"] = found["gains"][holds]
        if "accepts" in found and labels is not None and labels[holds].any() and is_labelled:
            found["is_right"] = (found["accepts"] == (labels > 0))[holds & (labels != 0)]
            found["is_member"] = labels[holds & (labels != 0)] > 0
        if (logs := found.get("logs")) is None:
            return found, {}, []
        is_scored, filled = members(self.test.split) & holds, with_stand_ins(logs, strings)
        counts: Row = {}
        if self.target_logs is not None and (self.target_logs[holds] > -np.inf).any():
            found |= {"filled_logs": filled[holds], "target_logs": self.target_logs[holds]}
            best = PautomacScore().of_answers(found["target_logs"], found["target_logs"])
            counts["pautomac_minimum"] = float(PautomacScore().score(np.sum(best, axis=1)))
        _, distinct = np.unique(StringCounts.of(strings).kind, return_index=True)
        total, remarks = np.logaddexp.reduce(logs[distinct]), []
        if not found.get("is_distribution", True) or total > np.log1p(MASS_TOLERANCE):
            remarks = [] if is_labelled else [_NO_LOG_LOSS]
        elif is_scored.any():
            found["member_logs"] = filled[is_scored]
            found["member_lengths"] = strings.lengths[is_scored]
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
        metric = STRING_METRICS[key]
        best = (max if metric.higher_is_better else min)(places, key=lambda at: rows[at][key])
        places.remove(best)
        systems = [[measured[place][key]] for place in (best, *places)]
        pairs = [(0, other) for other in range(1, len(systems))]
        tests = paired_tests(metric, systems, pairs, self.test.questions.seed)
        for place, test in zip(places, tests.values(), strict=True):
            rows[place] |= {"versus": rows[best]["inducer"], "p": test.p_holm}


def _about_the_model(found: Arrays, origins: Origins) -> Row:
    """A model's size, and where the answers came from that the row has scores of."""
    row: Row = {"states": int(found["states"])} if "states" in found else {}
    if "is_right" in found:
        row["membership_from"] = origins.membership
    if found.keys() & {"filled_logs", "member_logs"}:
        row["probabilities_from"] = origins.probabilities
    return row
