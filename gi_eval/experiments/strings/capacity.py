"""`rademacher`, `curve` and `run` for learners of strings: score, bound and measured gap."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gi_eval.automata.languages.questions import Questions
from gi_eval.data.arrays import Floats
from gi_eval.data.corpus import Corpus
from gi_eval.data.languages import is_named
from gi_eval.data.splits import Split, nested_samples
from gi_eval.data.table import Row, Table
from gi_eval.engine.tasks import Results, Task
from gi_eval.engine.training import Train
from gi_eval.errors import InducerError, InputError, require_count, require_fraction
from gi_eval.experiments.strings.evaluation import ScoreLearner, StringTest
from gi_eval.experiments.strings.noise import Draws, FitToLabels, score_columns
from gi_eval.experiments.strings.samples import (
    LengthBin,
    has_labels,
    label_warnings_first,
    length_bins,
    members,
    open_strings,
    open_training,
    reading,
)
from gi_eval.inducers.config import InducerConfig
from gi_eval.loading.load import Source
from gi_eval.metrics.registry import METRICS
from gi_eval.options.capacity import CurveOptions, RademacherOptions
from gi_eval.options.declaration import as_list, declared, narrowed
from gi_eval.options.reading import Loading
from gi_eval.options.scoring import Metrics
from gi_eval.rademacher.formulas import generalisation_bound
from gi_eval.runtime import limits
from gi_eval.runtime.registry import has_extra
from gi_eval.runtime.seeds import derive

# Each run is a fit, and its spread is small.
USUAL_RUNS = 20
_FOR_TREES = (
    *("unit", "resamples", "rounds", "transductive_fraction", "metric", "seeds", "average"),
    *("dev", "train_sections", "train_max_length"),
)
_SCORE = (
    "score: how well the learner's decisions fit random labels, from chance up to the ceiling, "
    "which is twice R_inf and is reached by storing the labels. Sampling error may pass it."
)
_BOUND = (
    "class bound: the least of Balle and Mohri's bounds, doubled, for a class that holds the "
    "automaton of every run. A DFA is first completed, with final weights ±1."
)
_UNLABELLED = (
    "Warning: accuracy needs labels, and these strings have none. Each learner was fitted to "
    "random labels alone."
)
_VALUES = (
    "Where a row has a score of values, the class bound is a bound on that, and not on the score "
    "of the decisions, which are only the values' signs."
)


def is_about_strings(
    source: Corpus | Source, configs: list[InducerConfig], options: Mapping[str, Any]
) -> bool:
    """Whether these learners are to be fitted to labels, and not to brackets or to text."""
    learners = [config.traits for config in configs if config.traits.learns_strings]
    if not learners or any(METRICS[m].needs_log_prob for m in narrowed(Metrics, options)["metric"]):
        return False
    # On plain text, a model with probabilities is more likely meant as a model of that text.
    only_labels = any(not traits.has_parse and not traits.has_log_prob for traits in learners)
    all_parse = all(traits.has_parse for traits in learners)
    asks_refit = as_list(options.get("kind")) == ["refit"] and not all_parse
    return only_labels or asks_refit or has_labels(source, options)


def plan_command(
    source: Corpus | Source,
    configs: list[InducerConfig],
    predictions: object,
    options: RademacherOptions | CurveOptions,
    sizes: Sequence[int] | None = None,
) -> "StringCapacity":
    """The experiment of `rademacher` on learners of strings, or with `sizes` that of `curve`."""
    given: Mapping[str, Any] = options
    known = declared(RademacherOptions) | declared(CurveOptions)
    for name in (name for name in _FOR_TREES if name in given):
        if given[name] != known[name].default:
            raise InputError(f"{known[name].flag} is for learners of trees, not of strings")
    if as_list(predictions):
        raise InputError("a file cannot be refitted to random labels; name learners with -i")
    kinds = set(given.get("kind", ["refit"]))
    if kinds not in ({"refit"}, {"none"}) or (kinds == {"none"} and sizes is None):
        raise InputError("a learner of strings is fitted to random labels; give --kind refit")
    runs = given.get("runs", USUAL_RUNS) if "refit" in kinds else 0
    repeats = 1 if sizes is None else given["repeats"]
    return StringCapacity(source, configs, given, runs, sizes, repeats)


def usual_learners() -> list[str]:
    """The learners of a study that names none."""
    spectral = [f"spectral:states={states}" for states in (2, 8, 32)]
    return [*["rpni"] * has_extra("aalpy"), *spectral, "ngram"]


@dataclass(frozen=True)
class _Subsample:
    """One learner on one sample: its runs, and for each ordinary fit its two tests."""

    sample: Split
    runs: list[FitToLabels]
    fitted: list[ScoreLearner]
    held_out: list[ScoreLearner]


class StringCapacity:
    """A row for each learner, size and length. The points are the strings that it learns from."""

    def __init__(
        self,
        source: Corpus | Source,
        configs: list[InducerConfig],
        options: Mapping[str, Any],
        runs: int,
        sizes: Sequence[int] | None,
        repeats: int,
    ) -> None:
        self.seed, self.folds, self.is_curve = options["seed"], options["folds"], sizes is not None
        self.by, self.delta = options.get("by"), options.get("delta")
        require_count("--runs, where each is a fit,", runs, 0, limits.FITS)
        require_count("--folds", self.folds, 2, limits.FITS)
        if self.by not in (None, "length"):
            raise InputError(f"strings have no {self.by}; give --by length")
        if self.delta is not None:
            require_fraction("--delta", self.delta)
        self.corpus, test = _open(source, options)
        self.whole, self.test = Split.whole(self.corpus), test and Split.whole(test)
        self.signature = self.corpus.signature(self.seed)
        self.signature += f" | test:{test.name} #{test.source.digest[:10]}" if test else ""
        if not runs and not self._training_and_test(self.whole):
            raise InputError(
                "without a Rademacher score there is only accuracy, which needs labels, and these "
                "strings have none; give a named language such as tomita4, or a labelled file"
            )
        samples = {len(self.whole): [self.whole]}
        if sizes is not None:
            samples = nested_samples(self.whole, sizes, repeats, self.seed)
        self.points: list[tuple[InducerConfig, int, list[_Subsample]]] = []
        for config in configs:
            if not config.traits.learns_strings:
                raise InputError(
                    f"{config.label} learns trees, and has no method accepts(strings); "
                    "`gi-eval language` scores it beside learners of strings"
                )
            config = reading(config, config.traits.tokens, *filter(None, (self.corpus, test)))
            for size, splits in samples.items():
                shares = [len(range(runs)[at :: len(splits)]) for at in range(len(splits))]
                own = [self._subsample(config, *each) for each in zip(splits, shares, strict=True)]
                self.points.append((config, size, own))

    def tasks(self) -> Iterator[Task[Any]]:
        for _, _, repeats in self.points:
            for each in repeats:
                yield from (*each.runs, *each.fitted, *each.held_out)

    def finish(self, results: Results) -> Table:
        rows, lengths = [], [split.lengths for split in (self.whole, self.test) if split]
        bins = length_bins(np.concatenate(lengths), self.by)
        for config, size, repeats in self.points:
            head: Row = {"inducer": config.label, "kind": "refit" if repeats[0].runs else "none"}
            head |= {"size": size} if self.is_curve else {}
            try:
                found = [(part, self._row(config, repeats, part, results)) for part in bins]
                rows += [head | part.columns | row for part, row in found if row]
            except InducerError as error:
                rows.append(head | {"error": str(error)})
        notes = label_warnings_first(self._notes(rows) + self.corpus.notes)
        return Table("refit", rows, self.signature, notes)

    def _subsample(self, config: InducerConfig, sample: Split, runs: int) -> _Subsample:
        def scored(training: Split, split: Split) -> ScoreLearner:
            strings = split.tokens(config.traits.tokens)
            test = StringTest(split, Questions(strings, self.seed, False, True), strings.digest)
            return ScoreLearner(test, Train(config, self.seed, training))

        pairs = self._training_and_test(sample)
        if not all(members(training).any() for training, _ in pairs):
            pairs = []
        return _Subsample(
            sample,
            [FitToLabels(config, sample, self.seed, run) for run in range(runs)],
            [scored(training, training) for training, _ in pairs],
            [scored(training, test) for training, test in pairs],
        )

    def _training_and_test(self, sample: Split) -> list[tuple[Split, Split]]:
        """The strings to fit on and to test on.

        Without a test, the folds of the whole sample serve at every size.
        """
        whole = self.whole
        if whole.labels is None or (self.test or whole).labels is None:
            return []
        if self.test:
            return [(sample, self.test)]
        fold = whole.shuffled(self.seed, "folds") % self.folds
        return [
            (
                sample.within(np.flatnonzero(fold[sample.rows] != at), f"all but fold {at + 1}"),
                whole.within(np.flatnonzero(fold == at), f"fold {at + 1}"),
            )
            for at in range(min(self.folds, len(whole)))
        ]

    def _row(
        self, config: InducerConfig, repeats: list[_Subsample], part: LengthBin, results: Results
    ) -> Row:
        drawn = [
            Draws(
                [results[run] for run in each.runs], each.sample.tokens(config.traits.tokens), rows
            )
            for each in repeats
            if each.runs and len(rows := np.flatnonzero(part.holds(each.sample.lengths)))
        ]
        row = score_columns(drawn) | {"refitted": config.traits.learns} if drawn else {}
        fitted = _mistakes([task for each in repeats for task in each.fitted], part, results)
        held_out = _mistakes([task for each in repeats for task in each.held_out], part, results)
        if len(fitted):
            row["sample_error"] = float(fitted.mean())
        if len(held_out):
            row["heldout_error"] = float(held_out.mean())
            row["test_accuracy"] = 100 * (1 - row["heldout_error"])
        if len(fitted) and len(held_out):
            row["gap"] = row["heldout_error"] - row["sample_error"]
        if self.delta and drawn and len(fitted):
            row["bound"] = generalisation_bound(
                row["sample_error"], row["mean"], row["n"], self.delta
            )
            row["bound_status"] = "indication"
        return row

    def _notes(self, rows: list[Row]) -> list[str]:
        keys = {key for row in rows for key in row}
        notes = [_SCORE] * ("mean" in keys) + [_BOUND] * ("class" in keys)
        notes += [_VALUES] * ("values_mean" in keys)
        fixed = dict.fromkeys(
            config.label for config, _, _ in self.points if not config.traits.learns
        )
        notes += [f"{label} is not refitted, so its score is that of chance." for label in fixed]
        if not (pairs := self._training_and_test(self.whole)):
            return [*notes, _UNLABELLED]
        seen = sum(int(test.also_in(training).sum()) for training, test in pairs)
        test = f"by {len(pairs)}-fold cross-validation"
        if self.test:
            test = f"on another sample, {self.test.corpus.name}"
        count = f"{seen:,} of the {len(self.test or self.whole):,} test strings"
        accuracy = (
            f"Accuracy is of a fit to the true labels, {test}, and gap is its test error less its "
            f"training error. {count} were also trained on{' at the full size' * self.is_curve}."
        )
        return [*notes, accuracy]


def _open(source: Corpus | Source, options: Mapping[str, Any]) -> tuple[Corpus, Corpus | None]:
    """The strings to learn from, and the held-out ones if there are any."""
    if options["train"] is not None:
        return open_training(source, options), open_strings(source, narrowed(Loading, options))
    # The sample is the one that `bounds` draws from this seed.
    own = narrowed(RademacherOptions, options, train=source)
    sample = open_training(source, own, options["seed"])
    another = narrowed(Loading, options, seed=derive(options["seed"], "test"))
    return sample, open_strings(source, another) if is_named(source) else None


def _mistakes(tasks: list[ScoreLearner], part: LengthBin, results: Results) -> Floats:
    """For each labelled string of each test, whether the answer was wrong."""
    wrong = [np.zeros(0)]
    for task in tasks:
        split = task.test.split
        labels = split.labels
        assert labels is not None
        is_wrong = results[task].found["accepts"] != (labels > 0)
        wrong.append(is_wrong[(labels != 0) & part.holds(split.lengths)])
    return np.concatenate(wrong)
