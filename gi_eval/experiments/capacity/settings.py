"""Which Rademacher scores to take, on which sample, and which row each system gets."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace

import numpy as np

from gi_eval.data.corpus import Corpus
from gi_eval.data.splits import Split
from gi_eval.errors import InputError, require_choice, require_count, require_fraction
from gi_eval.experiments.evaluation import Evaluation
from gi_eval.experiments.systems import System
from gi_eval.inducers.baselines import Random
from gi_eval.metrics.subsets import BY, BY_WORD
from gi_eval.options.capacity import Signing
from gi_eval.options.declaration import as_list, declared
from gi_eval.rademacher.base import UNITS, Kind
from gi_eval.rademacher.registry import KINDS
from gi_eval.runtime import limits
from gi_eval.runtime.seeds import derive

# A refit's spread shrinks as its cost grows, so a study gives a larger sample fewer runs.
_STUDY_POINTS, _STUDY_RUNS = 50_000, (6, 20)
# The most sentences and words that a study halves, and that its curves are scored on.
_STUDY_SAMPLE = 600, 11_000
RANDOM_POINTS = (
    "There are no gold trees, so the points are the spans of a random binary tree of each "
    "sentence, and there is no F1."
)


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

    def require_no_gold(self, corpus: Corpus) -> None:
        """Refuse whatever needs the gold trees that this corpus lacks."""
        instead = "--kind memorised, `gi-eval overfit`, `induce` and `bounds` work on plain text"
        for name, kind in self.kinds.items():
            if kind.gives_brackets:
                corpus.require_trees(f"--kind {name}", instead)
        if self.delta is not None or self.by == "label":
            corpus.require_trees("--delta" if self.delta else "--by label", "leave it out")

    def runs_of(self, entry: ScoreRow) -> int:
        if entry.name == "none":
            return 0
        if not (entry.refits or entry.kind.signs_sentences):
            return self.runs
        runs = self.refit_runs or (self.has_usual_runs and entry.kind.usual_runs) or self.runs
        if self.is_study and not self.refit_runs:
            least, most = _STUDY_RUNS
            points = max(entry.evaluation.corpus.gold.total, 1)
            affordable = max(min(_STUDY_POINTS // points, most), least)
            runs = min(entry.kind.runs_in_study or affordable, runs)
        require_count("--runs, where each is a fit,", runs, 1, limits.FITS)
        return runs

    def affordable(self, split: Split, seed: int) -> Split:
        """As much of `split` as may be parsed again after each of many fits."""
        return within_limits(split, seed, *_STUDY_SAMPLE) if self.is_study else split

    def entries(self, evaluation: Evaluation, systems: list[System]) -> list[ScoreRow]:
        entries = []
        for name, kind in self.kinds.items():
            if kind.family_of == "all":
                if systems:
                    entries.append(ScoreRow(name, kind, tuple(systems), evaluation, is_family=True))
                continue
            limits_of_kind = kind.sample_in_study if self.is_study else None
            if kind.signs_sentences:
                halved = self.affordable(evaluation.sample, evaluation.seed)
                entries += [ScoreRow(name, kind, (s,), evaluation, halved=halved) for s in systems]
                continue
            sample = evaluation.sample
            part = (
                within_limits(sample, evaluation.seed, *limits_of_kind)
                if limits_of_kind
                else sample
            )
            refitted_on = evaluation if part is sample else replace(evaluation, sample=part)
            entries += [
                ScoreRow(
                    name, kind, (each,), refitted_on if _is_refitted(kind, each) else evaluation
                )
                for each in systems
            ]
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
    taken = {name: {field.name for field in fields(KINDS[name])} for name in KINDS}
    kinds = {
        name: KINDS[name](**{key: options[key] for key in taken[name] & options.keys()})
        for name in names
        if KINDS.path(name)
    }
    for name, keys in taken.items():
        for key in keys & options.keys() - set().union(*(taken[each] for each in kinds)):
            flag = declared(Signing)[key].flag
            raise InputError(f"{flag} belongs to --kind {name}, which was not asked for")
    return kinds


def _is_refitted(kind: Kind, system: System) -> bool:
    return bool(system.traits and kind.refits(system.traits))


def with_random_points(evaluation: Evaluation, systems: list[System]) -> Evaluation:
    """Plain text, with a seeded random tree standing in for each gold one."""
    corpus, trees = evaluation.corpus, Random()
    for system in systems:
        system.require_its_gold(corpus)
    trees.fit(corpus.words, derive(evaluation.seed, "points"))
    source = replace(corpus.source, has_trees=True)
    random = replace(corpus, source=source, phrases=trees.parse(corpus.words))
    if not random.gold.total:
        raise InputError(f"the sentences of {corpus.name} are too short to have spans inside them")
    return replace(evaluation, sample=Split.whole(random), has_gold=False)


def within_limits(sample: Split, seed: int, sentences: int, words: int) -> Split:
    """As many random sentences as both limits allow, and at least one."""
    order = sample.shuffled(seed, "limited")[:sentences]
    count = max(int(np.searchsorted(np.cumsum(sample.lengths[order]), words, "right")), 1)
    return (
        sample
        if count == len(sample)
        else sample.within(order[:count], f"{count} random sentences")
    )
