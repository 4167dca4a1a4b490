"""The commands `score`, `compare` and `agree`: systems side by side, with intervals and tests."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations, combinations_with_replacement, permutations
from string import ascii_lowercase
from typing import Any, Self, Unpack

from gi_eval.data.corpus import Corpus
from gi_eval.data.notes import Note
from gi_eval.data.table import About, Row, Table
from gi_eval.engine.runner import execute
from gi_eval.engine.tasks import Results, Task
from gi_eval.errors import InducerError, InputError, require_choice
from gi_eval.experiments.evaluation import Evaluation
from gi_eval.experiments.opening import open_experiment, with_seeds
from gi_eval.experiments.outputs import tasks_of
from gi_eval.experiments.scoring import score_notes
from gi_eval.experiments.scoring.published import read_published
from gi_eval.experiments.scoring.rows import Scored, add_diagnostics
from gi_eval.experiments.strings import guarantees
from gi_eval.experiments.systems import System, notes_of
from gi_eval.loading.load import Source
from gi_eval.metrics.agreement import agreements
from gi_eval.metrics.attachment import NO_HEADS, as_pairs
from gi_eval.metrics.base import Metric, Output
from gi_eval.metrics.labels import Labels, label_counts
from gi_eval.metrics.selection import notes_on_best
from gi_eval.metrics.significance import Pair, PairedTest, paired_tests
from gi_eval.metrics.subsets import BY_WORD, WHOLE, Subset
from gi_eval.options.scoring import AgreeOptions, CompareOptions, ScoreOptions
from gi_eval.runtime.threads import thread_map

Outputs = dict[System, list[Output]]
_SEEDS_TO_COMPARE = 5
_TESTED_OVER = ("sentences", "sentences and one system's seeds", "sentences and seeds")
_NOTE = Note.on_column(
    "Unlabelled F1 between two systems' brackets, as the mean over all pairs of their seeds. "
    "A system is paired with itself only across different seeds. Gold trees are not used."
)


def score(
    corpus: Corpus | Source, inducers: object, predictions: object, options: ScoreOptions
) -> Table:
    evaluation, systems = open_experiment(corpus, inducers, predictions, options, as_strings=None)
    by, tests, per_seed = options["by"], options["significance"], options["per_seed"]
    if (path := options["published"]) and by:
        raise InputError("--published has figures of whole corpora, so it cannot go with --by")
    rows, notes = read_published(path, [evaluation])[0] if path else ([], [])
    table = execute(Scores(evaluation, systems, by, tests, per_seed, strict=True), options)
    return replace(table, rows=table.rows + rows, notes=table.notes + notes)


def compare(
    corpus: Corpus | Source, inducers: object, predictions: object, options: CompareOptions
) -> Table:
    evaluation, systems = open_experiment(corpus, inducers, predictions, options, as_strings=None)
    if len(systems) < 2:
        raise InputError("a comparison needs at least two systems")
    if (versus := options["versus"]) is not None:
        require_choice("system in --versus", versus, (system.label for system in systems))
    systems = with_seeds(systems, options, _SEEDS_TO_COMPARE)
    return execute(Pairs(evaluation, systems, versus), options)


def agree(
    corpus: Corpus | Source, inducers: object, predictions: object, options: AgreeOptions
) -> Table:
    evaluation, systems = open_experiment(corpus, inducers, predictions, options, needs_trees=False)
    if sum(len(evaluation.outputs(system)) for system in systems) < 2:
        raise InputError("agreement needs two systems, or one with several seeds (--seeds 5)")
    table = execute(Agreement(evaluation, systems), options)
    if evaluation.is_of_heads and not any("directed" in row for row in table.rows):
        raise InputError(f"--metric attachment has no two sets of heads to compare: {NO_HEADS}")
    return table


@dataclass(frozen=True)
class OfSystems:
    evaluation: Evaluation
    systems: list[System]

    def tasks(self) -> Iterable[Task[Any]]:
        return tasks_of(p for system in self.systems for p in self.evaluation.outputs(system))

    def outputs(self, results: Results) -> tuple[Outputs, dict[System, str]]:
        """Each system's outputs, and why any other has none."""
        outputs, failures = {}, {}
        for system in self.systems:
            try:
                outputs[system] = [each.get(results) for each in self.evaluation.outputs(system)]
            except InducerError as error:
                failures[system] = str(error)
        return outputs, failures

    def named_outputs(self, results: Results) -> Iterator[tuple[Row, Output]]:
        """Each seed or file, with the keys that name it."""
        for system, outputs in self.outputs(results)[0].items():
            name: Row = {"inducer": system.label} | ({"size": system.size} if system.size else {})
            for place, output in enumerate(outputs):
                own = system.name_of(place, self.evaluation.seeds) if outputs[1:] else {}
                yield name | own, output

    def measurable(self, outputs: Outputs) -> Self:
        """Itself, with the usual metrics that suit these outputs, if none was asked for."""
        evaluation = self.evaluation
        if not (evaluation.strings and evaluation.strings.has_usual_metrics):
            have_heads = [seeds[0].parses.heads is not None for seeds in outputs.values()]
            return replace(self, evaluation=evaluation.with_heads(have_heads))
        lacking = [Scored(evaluation, *item, WHOLE).lacking for item in outputs.items()]
        names = [
            name for name in evaluation.metric_names if any(name not in own for own in lacking)
        ]
        metric_names = tuple(names) or evaluation.metric_names[:1]
        return replace(self, evaluation=replace(evaluation, metric_names=metric_names))

    def table(self, name: str, rows: list[Row], notes: list[Note], **about: Unpack[About]) -> Table:
        notes = [*notes, *notes_of(self.systems), *self.evaluation.notes]
        about["metrics"] = list(self.evaluation.metric_names)
        return Table(name, rows, self.evaluation.signature, notes, about)


@dataclass(frozen=True)
class Scores(OfSystems):
    """A row for each system and subset.

    A metric that cannot be had leaves its cells empty, with a note. If `strict`, it is an error
    where that is known before the work, or where no figure that was asked for is left.
    """

    by: str | None = None
    tests: bool = True
    per_seed: bool = False
    strict: bool = False
    name: str = "scores"

    def __post_init__(self) -> None:
        if self.strict:
            score_notes.require_measurable(self.evaluation, self.systems)
        for system in () if self.per_seed else self.systems:
            system.require_seeds()
        if self.by in BY_WORD and not any(self.by in each.by for each in self.evaluation.metrics):
            raise InputError(f"--by {self.by} divides the scores of heads; add --metric attachment")
        # Before any fit, refuse a corpus that lacks what the subsets need.
        self.evaluation.subsets(self.by)

    def finish(self, results: Results) -> Table:
        outputs, failures = self.outputs(results)
        return self.measurable(outputs)._table(outputs, failures)

    def _table(self, outputs: Outputs, failures: dict[System, str]) -> Table:
        evaluation, lead = self.evaluation, self.evaluation.metrics[0]
        largest = max(system.size or 0 for system in self.systems)
        rows, scored, tested = [], [], []
        for subset in evaluation.subsets(self.by):
            own = self._scored(outputs, subset)
            if test := evaluation.strings:
                for each in own:
                    each.row.update(guarantees.guarantee(each.outputs, test.tokens, bool(self.by)))
                    each.row.update(guarantees.equivalence(each.outputs, test.target_dfa))
            thread_map(Scored.add_intervals, own if self.tests else (), "intervals")
            # Seeds of one system are not rivals, and nor are its smaller training samples.
            rivals = [each for each in own if each.leading and each.system.size in (None, largest)]
            if self.tests and not self.per_seed and (tests := _paired_tests(evaluation, rivals)):
                _mark(rivals, lead, tests)
                if evaluation.strings:
                    _against_the_best(rivals, lead, tests)
                tested += rivals
            rows += self._in_order(own, failures, subset)
            scored += own
        if self.strict:
            score_notes.require_a_figure(scored)
        if evaluation.strings:
            # A learner's scores by length or by file are read together.
            places = {(each.label, each.size): at for at, each in enumerate(self.systems)}
            rows.sort(key=lambda row: places[row["inducer"], row.get("size")])
        notes = score_notes.on_marks(lead, tested) + score_notes.on_rows(evaluation, scored)
        notes += score_notes.on_scores(evaluation, scored) + notes_on_best(lead, rows)
        if not self.per_seed:
            guarantees.mark_chosen(rows)
        notes += guarantees.notes_on(rows)
        about: About = {"diagnostics": []}
        if self.by is None:
            about["diagnostics"] = add_diagnostics(
                [each.row for each in scored], [each.outputs for each in scored]
            )
            about["seed_scores"] = {e.system.label: e.seed_scores for e in scored if e.seed_scores}
            if isinstance(lead, Labels):
                firsts = [each for each in reversed(scored) if each.leading]
                about["label_counts"] = {e.system.label: label_counts(e.outputs[0]) for e in firsts}
        return self.table(self.name, rows, notes, **about)

    def _scored(self, outputs: Outputs, subset: Subset) -> list[Scored]:
        scored = [
            Scored(self.evaluation, system, seeds, subset, only)
            for system, seeds in outputs.items()
            for only in (range(len(seeds)) if self.per_seed else [None])
        ]
        return [each for each in scored if not each.is_empty]

    def _in_order(
        self, scored: list[Scored], failures: dict[System, str], subset: Subset
    ) -> list[Row]:
        rows: dict[System, list[Row]] = {system: [] for system in self.systems}
        for each in scored:
            rows[each.system].append(each.row)
        for system, error in failures.items():
            size = {"size": system.size} if system.size else {}
            rows[system].append({"inducer": system.label, **size, **subset.columns, "error": error})
        return [row for own in rows.values() for row in own]


@dataclass(frozen=True)
class Pairs(OfSystems):
    """A row for each pair of systems that have the leading metric, or for each with `versus`."""

    versus: str | None = None

    def __post_init__(self) -> None:
        score_notes.require_measurable(self.evaluation, self.systems)
        for system in self.systems:
            system.require_seeds()

    def finish(self, results: Results) -> Table:
        outputs, _ = self.outputs(results)
        return self.measurable(outputs)._table(outputs)

    def _table(self, outputs: Outputs) -> Table:
        evaluation, lead = self.evaluation, self.evaluation.metrics[0]
        scored = [Scored(evaluation, system, seeds, WHOLE) for system, seeds in outputs.items()]
        leading = [each for each in scored if each.leading]
        tests = _paired_tests(evaluation, leading, self.versus)
        if not tests:
            raise score_notes.nothing_to_compare(scored)
        means = [each.means() for each in leading]
        rows = []
        for (i, j), test in tests.items():
            row: Row = {"inducer": leading[i].system.label, "versus": leading[j].system.label}
            for key in means[i]:
                row |= {key: means[i][key], f"versus_{key}": means[j][key]}
            row["difference"] = means[i][lead.key] - means[j][lead.key]
            row |= {"p": test.p, "p_holm": test.p_holm, "significant": test.significant}
            seeded = sum(len(leading[n].outputs) > 1 for n in (i, j))
            row |= {"p_sentences": test.p_sentences, "tested_over": _TESTED_OVER[seeded]}
            rows.append(row)
        notes = score_notes.on_tests(lead, leading, self.versus)
        notes += score_notes.on_scores(evaluation, scored)
        return self.table("pairs", rows, notes)


def _paired_tests(
    evaluation: Evaluation, scored: list[Scored], versus: str | None = None
) -> dict[Pair, PairedTest]:
    lead, places = evaluation.metrics[0], range(len(scored))
    pairs = list(combinations(places, 2))
    if versus is not None:
        pairs = [(i, j) for i, j in permutations(places, 2) if scored[j].system.label == versus]
    if lead.needs_log_prob:
        pairs = [(i, j) for i, j in pairs if scored[i].reads == scored[j].reads]
    once = {place for place, each in enumerate(scored) if each.is_fitted_once}
    return paired_tests(lead, [each.leading for each in scored], pairs, evaluation.seed, once)


def _mark(scored: list[Scored], metric: Metric, tests: dict[Pair, PairedTest]) -> None:
    rows = [each.row for each in scored]
    scores = [row[metric.key] * (-1 if metric.higher_is_better is False else 1) for row in rows]
    different = {frozenset(pair) for pair, test in tests.items() if test.significant}
    for index, row in enumerate(rows):
        row["mark"] = ascii_lowercase[index % 26] + str(index // 26 or "")
    for index, row in enumerate(rows):
        if metric.higher_is_better is not None:
            beaten = " ".join(
                other["mark"]
                for place, other in enumerate(rows)
                if scores[index] > scores[place] and frozenset((index, place)) in different
            )
            row["beats"] = None if scored[index].is_fitted_once else beaten
        first = tests.get((0, index), [None] * len(PairedTest._fields))
        row |= {f"{key}_vs_first": p for key, p in zip(PairedTest._fields, first, strict=True)}


def _against_the_best(scored: list[Scored], metric: Metric, tests: dict[Pair, PairedTest]) -> None:
    """Give each row its p against the best. The data chose that one, so all pairs are corrected."""
    choose, rows = max if metric.higher_is_better else min, [each.row for each in scored]
    for place, row in enumerate(rows):
        rivals = [other for pair in tests if place in pair for other in pair]
        best = choose(sorted(rivals), key=lambda other: rows[other][metric.key], default=place)
        if test := tests.get((min(place, best), max(place, best))):
            row |= {"versus": rows[best]["inducer"], "p": test.p_holm}
            row["p_sentences"] = test.p_sentences


@dataclass(frozen=True)
class Agreement(OfSystems):
    """A row for each pair of systems, and one for each system that has several seeds."""

    def finish(self, results: Results) -> Table:
        outputs, failures = self.outputs(results)
        rows: list[Row] = []
        if systems := list(outputs):
            found = agreements([[output.spans for output in seeds] for seeds in outputs.values()])
            rows = [
                {
                    "inducer": systems[i].label,
                    "versus": systems[j].label,
                    "f1": float(found.f1[i, j]),
                    "sentence_f1": float(found.sentence_f1[i, j]),
                    "pairs": int(found.pairs[i, j]),
                }
                for i, j in combinations_with_replacement(range(len(systems)), 2)
                if found.pairs[i, j]
            ]
        notes = [Note("failed, and left out.").about(system.label) for system in failures]
        if of_heads := _agreement_of_heads(outputs):
            rows = [row | of_heads.get((row["inducer"], row["versus"]), {}) for row in rows]
            text = "directed, undirected: the share of words whose arc both systems have."
            notes.append(Note.on_column(text, "directed", "undirected"))
        return self.table("agreement", rows, [_NOTE, *notes])


def _agreement_of_heads(outputs: Outputs) -> dict[tuple[str, str], Row]:
    """For the pairs of systems that both give heads."""
    own = {s.label: v for s, v in outputs.items() if all(o.parses.heads is not None for o in v)}
    found: dict[tuple[str, str], Row] = {}
    for key in ("directed", "undirected") if own else ():
        arcs = [
            [as_pairs(each.parses.heads, each.split.lengths, key == "directed") for each in seeds]
            for seeds in own.values()
        ]
        means, labels = agreements(arcs), list(own)
        for i, j in zip(*means.pairs.nonzero(), strict=True):
            found.setdefault((labels[i], labels[j]), {})[key] = float(means.f1[i, j])
    return found
