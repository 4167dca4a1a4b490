"""Balle and Mohri's classes on the sample of a corpus, and as that sample grows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import mean
from typing import Any

from gi_eval.automata.bounds.options import BoundOptions
from gi_eval.data.corpus import Corpus
from gi_eval.data.splits import Split, nested_samples
from gi_eval.data.strings import Strings
from gi_eval.data.table import Row, Table
from gi_eval.engine.tasks import Arrays, Results, Task, as_json, from_json
from gi_eval.errors import InducerError, InputError, require_choice
from gi_eval.options.automata import Classes
from gi_eval.options.declaration import as_list

_AVERAGED = ("value", "doubled", "radius", "m", "alphabet", "L", "M", "W", "W_lower")
_NOTE = (
    "value is on Balle and Mohri's scale (1/m); doubled is on the inducers'. Radius 1 is not the "
    "inducers' radius, so a small R or H says nothing against one: see --radius fit. A vacuous "
    "bound is no better than the largest value in the class, and becomes informative at "
    "`m needed` strings."
)


@dataclass(frozen=True)
class Sample:
    """The yields of the gold constituents, or the sentences."""

    corpus: Corpus
    unit: str
    tokens: str

    @classmethod
    def of(cls, corpus: Corpus, unit: str | None, tokens: str) -> "Sample":
        unit = unit or ("constituents" if corpus.source.has_trees else "sentences")
        require_choice("--sample", unit, ("constituents", "sentences"))
        corpus.tokens(tokens)
        if unit == "constituents":
            corpus.require_trees("a sample of constituents", "use --sample sentences")
            if not corpus.gold.total:
                raise InputError(f"{corpus.name} has no gold constituent; use --sample sentences")
        return cls(corpus, unit, tokens)

    def strings(self, split: Split | None = None) -> Strings:
        split = split or Split.whole(self.corpus)
        tokens = split.tokens(self.tokens)
        if self.unit == "sentences":
            return tokens
        return tokens.substrings(split.gold.sentence, split.gold.begin, split.gold.end)

    def table(self, name: str, rows: list[Row], signature: str, *notes: str) -> Table:
        described = [row | {"sample": self.unit, "tokens": self.tokens} for row in rows]
        return Table(name, described, signature, [*notes, _NOTE, *self.corpus.notes])


def bound_options(classes: Classes, runs: int = 100, constant: float | None = None) -> BoundOptions:
    lists = (
        tuple(as_list(each)) for each in (classes["states"], classes["radius"], classes["norm"])
    )
    return BoundOptions(next(lists), next(lists), next(lists), runs, classes["lower"], constant)


class BoundsTask(Task[list[Row]]):
    def __init__(self, sample: Sample, split: Split, options: BoundOptions, seed: int) -> None:
        self.sample, self.split, self.options, self.seed = sample, split, options, seed
        self.corpus, self.name = sample.corpus.name, f"class bounds on {split.name}"

    @property
    def seconds(self) -> float:
        options, tokens = self.options, len(self.sample.strings(self.split).ids)
        ascents = sum(states**2 for states in options.states) * options.lower * 6e-7
        return 0.05 + tokens * (5e-6 + ascents / (5 if options.quick else 1))

    def inputs(self) -> Iterable[str]:
        return self.sample.strings(self.split).digest, repr((self.options, self.seed))

    def job(self) -> "_BoundsJob":
        return _BoundsJob(self.sample.strings(self.split), self.options, self.seed)

    def decode(self, stored: Arrays) -> list[Row]:
        rows: list[Row] = from_json(stored["rows"])
        return rows


@dataclass(frozen=True)
class _BoundsJob:
    strings: Strings
    options: BoundOptions
    seed: int

    def run(self, model: None) -> Arrays:
        from gi_eval.automata.bounds.classes import bound_rows

        return {"rows": as_json(bound_rows(self.strings, self.options, self.seed))}


class Bounds:
    """A row for each result that applies to each class."""

    def __init__(self, sample: Sample, options: BoundOptions, seed: int, signature: str) -> None:
        self.sample, self.signature = sample, signature
        self.task = BoundsTask(sample, Split.whole(sample.corpus), options, seed)

    def tasks(self) -> Iterable[Task[Any]]:
        return [self.task]

    def finish(self, results: Results) -> Table:
        try:
            rows = results[self.task]
        except InducerError as error:
            rows = _failed(str(error))
        return self.sample.table("bounds", rows, self.signature)


class Growth:
    """L, M and W are expectations in the paper, so each size averages over its repeats."""

    def __init__(self, bounds: Bounds, sizes: Sequence[int], repeats: int) -> None:
        self.bounds, whole, sample = bounds, bounds.task, bounds.sample
        quick = replace(whole.options, quick=True)
        self.sizes = {
            size: [
                whole if split.is_whole else BoundsTask(sample, split, quick, whole.seed)
                for split in splits
                if sample.unit == "sentences" or split.gold.total
            ]
            for size, splits in nested_samples(whole.split, sizes, repeats, whole.seed).items()
        }

    def tasks(self) -> Iterable[Task[Any]]:
        return [task for repeats in self.sizes.values() for task in repeats]

    def finish(self, results: Results) -> Table:
        rows = []
        for size, repeats in self.sizes.items():
            try:
                found = _averaged([results[task] for task in repeats])
            except InducerError as error:
                found = _failed(str(error))
            rows += [{"size": size} | row for row in found]
        note = (
            "Means over the repeats at each size. Below the full size, W is that of a good split."
        )
        return self.bounds.sample.table("growth", rows, self.bounds.signature, note)


def _failed(error: str) -> list[Row]:
    return [{"class": "automata", "error": error}]


def _averaged(repeats: list[list[Row]]) -> list[Row]:
    groups = defaultdict(list)
    for row in (row for rows in repeats for row in rows):
        radius = "fit" if row["fitted"] else row["radius"]
        groups[row["class"], row["result"], row["states"], radius].append(row)
    averaged = []
    for rows in groups.values():
        summary = {key: rows[0][key] for key in ("class", "result", "kind", "states", "fitted")}
        for key in _AVERAGED:
            values = [row[key] for row in rows]
            summary[key] = None if None in values else mean(values)
        averaged.append(
            summary | {"vacuous": any(row["vacuous"] for row in rows), "repeats": len(rows)}
        )
    return averaged
