"""Which Rademacher scores to take, on which sample, and which row each system gets."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace

import numpy as np

from gi_eval.data.splits import Split
from gi_eval.errors import InputError, require_choice, require_count, require_fraction
from gi_eval.experiments.evaluation import Evaluation
from gi_eval.experiments.systems import System
from gi_eval.metrics.subsets import BY, BY_WORD
from gi_eval.options.capacity import Signing
from gi_eval.options.declaration import as_list, declared
from gi_eval.rademacher.base import UNITS, Kind
from gi_eval.rademacher.memorised import Memorised
from gi_eval.rademacher.registry import KINDS
from gi_eval.runtime import limits

# A refit's spread is small, so a study or a curve, which has many rows, gives each few runs.
_FEW_REFITS = 6
# The most sentences and words that a study halves, and that its curves are scored on.
_STUDY_SAMPLE = 600, 11_000
# Each run on strings is a fit, and their spread is small.
_STRING_RUNS = 20
# Asked for alone, these kinds refit nothing, and so leave out the fits of the gap too.
_WITHOUT_FITS = frozenset({"fixed", "family", "none"})


@dataclass(frozen=True)
class ScoreRow:
    """One row: a system, or several taken as a family, under one kind of score."""

    name: str
    kind: Kind
    members: tuple[System, ...]
    evaluation: Evaluation
    is_family: bool = False
    # For a kind that signs sentences: those that it halves, if not all of the sample.
    halved: Split | None = None

    @property
    def label(self) -> str:
        label = " + ".join(member.label for member in self.members)
        return f"family of {label}" if self.is_family and self.kind.family_of != "all" else label

    @property
    def refits(self) -> bool:
        if self.evaluation.strings:
            return self.members[0].learns
        return not self.is_family and _is_refitted(self.kind, self.members[0])

    @property
    def note(self) -> str | None:
        system = self.members[0]
        if self.refits or self.is_family or not (why := self.kind.why_not_refitted(system.traits)):
            return None
        if system.config and system.config.saved:
            return "a saved model is not refitted: its fixed score; name its inducer instead"
        return "an average is not refitted: its fixed score" if system.averaged else why


@dataclass(frozen=True)
class Settings:
    """The kinds of Rademacher score to take, and how to draw their signs."""

    kinds: dict[str, Kind]
    runs: int
    unit: str
    resamples: int
    delta: float | None
    by: str | None
    # In place of `runs`, where every run costs a fit.
    refit_runs: int | None = None
    # In `run`, a costly kind gets fewer runs and sentences, and its rows say how many.
    is_study: bool = False
    has_usual_runs: bool = False
    # Whether `run` and `curve` also fit on halves, for the gap.
    has_halves: bool = False

    @classmethod
    def of(cls, options: Signing) -> "Settings":
        kinds, runs = _kinds(as_list(options["kind"]), options), options["runs"]
        drawing = options["unit"], options["resamples"], options["delta"], options["by"]
        return cls(kinds, runs, *drawing, has_usual_runs="runs" not in options)

    def __post_init__(self) -> None:
        require_choice("--unit", self.unit, UNITS)
        require_count("--runs", self.runs, 1, limits.RUNS)
        require_count("--resamples", self.resamples, 0, limits.FITS)
        if self.by in BY_WORD:
            raise InputError(f"--by {self.by} is for `gi-eval score --metric attachment`")
        if self.by is not None:
            require_choice("--by", self.by, BY)
        if self.by == "label" and (unlabelled := self._kinds_on_sentences):
            raise InputError(f"--kind {unlabelled[0]} sees no labels; use --by length or width")
        if self.delta is not None:
            require_fraction("--delta", self.delta)
            if not any(kind.on_usual_scale for kind in self.kinds.values()):
                bounded = ", ".join(name for name in KINDS if KINDS[name].on_usual_scale)
                raise InputError(f"--delta bounds the kinds {bounded}; not {', '.join(self.kinds)}")
        if self.resamples and all(kind.family_of == "none" for kind in self.kinds.values()):
            raise InputError("--resamples adds members to a family, so it needs --kind family")

    @property
    def _kinds_on_sentences(self) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind.signs_sentences]

    @property
    def signs_gold(self) -> bool:
        """Whether any kind has the gold constituents for its points."""
        return bool(self.kinds.keys() - {"none", *self._kinds_on_sentences})

    def suited_to(self, evaluation: Evaluation, is_usual: bool) -> "Settings":
        """The settings for this corpus. Of the usual kinds, it keeps those that it allows."""
        if evaluation.strings:
            kinds = {"refit": KINDS["refit"]()} if is_usual else self.kinds
            if kinds.keys() - {"refit", "none"}:
                raise InputError(
                    "a learner of strings is fitted to random labels; give --kind refit"
                )
            if self.unit != "constituent" or self.resamples:
                raise InputError("--unit and --resamples are for learners of trees, not of strings")
            return replace(self, kinds=kinds, has_halves="refit" in kinds)
        own = replace(self, has_halves=is_usual or bool(self.kinds.keys() - _WITHOUT_FITS))
        if evaluation.has_gold:
            return own
        if self.delta is not None or self.by == "label":
            evaluation.corpus.require_trees(
                "--delta" if self.delta else "--by label", "leave it out"
            )
        own = replace(own, kinds={"memorised": KINDS["memorised"]()}) if is_usual else own
        for name in own.kinds.keys() - {"none", *own._kinds_on_sentences}:
            instead = (
                "--kind memorised, `gi-eval overfit`, `induce` and `bounds` work on plain text"
            )
            evaluation.corpus.require_trees(f"--kind {name}", instead)
        return own

    def runs_of(self, entry: ScoreRow, on_curve: bool = False) -> int:
        if entry.name == "none":
            return 0
        if entry.kind.signs_sentences:
            return self.halvings
        if not (entry.refits or entry.evaluation.strings):
            return self.runs
        runs = _STRING_RUNS if entry.evaluation.strings and self.has_usual_runs else self.runs
        if self.is_study or (on_curve and self.has_usual_runs):
            runs = self.refit_runs or min(_FEW_REFITS, runs)
        require_count("--runs, where each is a fit,", runs, 1, limits.FITS)
        return runs

    @property
    def halvings(self) -> int:
        """The number of runs on halves, each of which is two fits."""
        runs = Memorised.usual_runs if self.has_usual_runs else self.runs
        if self.is_study:
            runs = self.refit_runs or min(Memorised.usual_runs, runs)
        require_count("--runs, where each is a fit,", runs, 1, limits.FITS)
        return runs

    def without_memorised(self) -> "Settings":
        """For a study, whose table of the gap has `memorised` too."""
        kinds = {name: kind for name, kind in self.kinds.items() if not kind.signs_sentences}
        return replace(self, kinds=kinds or {"none": KINDS["none"]()})

    def affordable(self, evaluation: Evaluation, split: Split) -> Split:
        """As many random sentences of `split` as may be parsed again after each of many fits."""
        if not self.is_study or evaluation.strings:
            return split
        sentences, words = _STUDY_SAMPLE
        order = split.shuffled(evaluation.seed, "limited")[:sentences]
        count = max(int(np.searchsorted(np.cumsum(split.lengths[order]), words, "right")), 1)
        is_all = count == len(split)
        return split if is_all else split.within(order[:count], f"{count} random sentences")

    def entries(self, evaluation: Evaluation, systems: list[System]) -> list[ScoreRow]:
        entries = []
        for name, kind in self.kinds.items():
            if kind.family_of == "all":
                if systems:
                    entries.append(ScoreRow(name, kind, tuple(systems), evaluation, is_family=True))
                continue
            entries += [ScoreRow(name, kind, (each,), evaluation) for each in systems]
            # What cannot be refitted has a supremum only as a family.
            unfitted = tuple(system for system in systems if not _is_refitted(kind, system))
            outputs = sum(len(system.predictions) or len(evaluation.seeds) for system in unfitted)
            if kind.family_of == "unfitted" and unfitted and (outputs > 1 or self.resamples > 1):
                entries.append(ScoreRow(name, kind, unfitted, evaluation, is_family=True))
        return entries


def _kinds(names: list[str], options: Mapping[str, object]) -> dict[str, Kind]:
    if not names:
        raise InputError(f"--kind needs at least one of {', '.join(KINDS)}")
    if "none" in names and len(set(names)) > 1:
        raise InputError("--kind none asks for no Rademacher score, so it stands alone")
    taken = {name: {field.name for field in fields(KINDS[name])} & options.keys() for name in KINDS}
    kinds = {name: KINDS[name](**{key: options[key] for key in taken[name]}) for name in names}
    for name, keys in taken.items():
        for key in keys.difference(*(taken[each] for each in kinds)):
            flag = declared(Signing)[key].flag
            raise InputError(f"{flag} belongs to --kind {name}, which was not asked for")
    return kinds


def _is_refitted(kind: Kind, system: System) -> bool:
    return bool(system.traits and kind.refits(system.traits))
