"""The command `bounds`: Balle and Mohri's classes on a sample, and as that sample grows."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np

from gi_eval.automata.bounds.classes import BoundOptions, automaton_rows, bound_rows
from gi_eval.automata.bounds.counting import VACUOUS_ERROR
from gi_eval.automata.bounds.risk import error_rate, risk_bound
from gi_eval.automata.bounds.splits import best_split
from gi_eval.automata.core.wfa import WFA, dfa_of
from gi_eval.data.arrays import Ints
from gi_eval.data.corpus import Corpus
from gi_eval.data.notes import Note
from gi_eval.data.protocol import make_protocol
from gi_eval.data.splits import Split, nested_samples
from gi_eval.data.strings import Strings
from gi_eval.data.table import Row, Table
from gi_eval.engine.runner import execute
from gi_eval.engine.store import Arrays, as_json, from_json
from gi_eval.engine.tasks import Job, Results, Task
from gi_eval.errors import InducerError, InputError, require_choice, require_fraction
from gi_eval.experiments.strings.guarantees import error_at_most, how_unlike
from gi_eval.experiments.strings.samples import symbol_notes
from gi_eval.loading.load import Source, open_corpus
from gi_eval.options.automata import BoundsOptions, Classes
from gi_eval.options.declaration import as_list, narrowed
from gi_eval.options.reading import Loading
from gi_eval.runtime.feedback import plural
from gi_eval.runtime.files import write_atomically
from gi_eval.runtime.seeds import derive

_AVERAGED = ("value", "doubled", "radius", "m", "alphabet", "L", "M", "W", "W_lower")
_MOST_MARGIN_STATES = 500
_NOTE = Note.on_column(
    "value is on Balle and Mohri's scale (1/m); doubled is on the inducers'. A vacuous bound is no "
    "better than the largest value in the class, and becomes informative at `m needed` strings."
)
_RADIUS = Note.on_column(
    "Radius 1 is not the inducers' radius, so a small R or H says nothing against one: see "
    "--radius fit."
)


def bounds(corpus: Corpus | Source, options: BoundsOptions) -> Table:
    wanted = bound_options(options, options["runs"], options["constant"])
    automaton, seed = options["automaton"], options["seed"]
    wants_risk = "test" in options or "delta" in options
    if automaton is not None and not isinstance(automaton, WFA):
        automaton = WFA.load(automaton, options["semiring"])
    if automaton is None and wants_risk:
        raise InputError("--test and --delta are for the risk bound of --automaton FILE")
    sample = Sample.open(corpus, options, options["sample"], options["tokens"])
    loaded = sample.corpus
    if automaton is None:
        table = execute(Bounds(sample, wanted, seed, loaded.signature(seed)), options)
    else:
        # A named language must not give the sample again.
        testing = narrowed(BoundsOptions, options, seed=derive(seed, "test"))
        test = None if options["test"] is None else open_corpus(options["test"], testing, True)
        rows, notes = _holding_classes(automaton, sample, wanted, seed)
        if loaded.source.labels is not None or wants_risk:
            risks, note = _risk_rows(automaton, loaded, test, options["delta"])
            rows, notes = rows + risks, [note, *notes]
        else:
            notes.append(Note.on_column("There is no guarantee, since the sample has no labels."))
        table = sample.table("bounds", rows, loaded.signature(seed), *notes)
    if options["split"]:
        write_atomically(Path(options["split"]).expanduser(), _split_lines(sample.strings()))
    return table


@dataclass(frozen=True)
class Sample:
    """The strings that the bounds are of: the yields of the gold constituents, or the sentences."""

    corpus: Corpus
    unit: str
    tokens: str

    @classmethod
    def open(
        cls, source: Corpus | Source, options: Loading, unit: str | None, tokens: str
    ) -> "Sample":
        """Strings are taken as they are written, but constituents come from cleaned trees."""
        corpus = open_corpus(source, options, as_strings=True)
        is_raw = "all-strings" in corpus.protocol.changes and not isinstance(source, Corpus)
        if is_raw and corpus.source.has_trees and unit != "sentences":
            protocol = make_protocol(keep_case=options["keep_case"])
            corpus = Corpus.clean(corpus.name, corpus.source, protocol, corpus.selection)
        return cls.of(corpus, unit, tokens)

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

    def table(self, name: str, rows: list[Row], signature: str, *notes: Note) -> Table:
        described = [row | {"sample": self.unit, "tokens": self.tokens} for row in rows]
        return Table(name, described, signature, [*notes, _NOTE, *self.corpus.notes_on_use()])


def bound_options(classes: Classes, runs: int = 100, constant: float | None = None) -> BoundOptions:
    states, radii = tuple(as_list(classes["states"])), tuple(as_list(classes["radius"]))
    norms = tuple(as_list(classes["norm"]))
    return BoundOptions(states, radii, norms, runs, classes["lower"], constant)


class BoundsTask(Task[list[Row]]):
    def __init__(self, sample: Sample, split: Split, options: BoundOptions, seed: int) -> None:
        self.sample, self.split, self.options, self.seed = sample, split, options, seed
        self.corpus, self.name = sample.corpus.name, f"class bounds on {split.name}"

    @property
    def weight(self) -> float:
        return len(self.sample.strings(self.split).ids) * (10 if self.options.lower else 1)

    def inputs(self) -> Iterable[str]:
        return self.sample.strings(self.split).digest, repr((self.options, self.seed))

    def job(self) -> Job:
        return partial(_stored_rows, self.sample.strings(self.split), self.options, self.seed)

    def decode(self, stored: Arrays) -> list[Row]:
        return list(from_json(stored["rows"]))


def _stored_rows(strings: Strings, options: BoundOptions, seed: int, _: None) -> Arrays:
    return {"rows": as_json(bound_rows(strings, options, seed))}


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
        return self.sample.table("bounds", rows, self.signature, _RADIUS)


class Growth:
    """The bounds at each size. L, M and W are expectations, so a size averages over its repeats."""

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
        note = Note.on_column(
            "Means over the repeats at each size. Below the full size, W is that of a good split."
        )
        return self.bounds.sample.table("growth", rows, self.bounds.signature, note, _RADIUS)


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


def _holding_classes(
    automaton: WFA, sample: Sample, options: BoundOptions, seed: int
) -> tuple[list[Row], list[Note]]:
    strings = sample.strings()
    notes = symbol_notes("The automaton", automaton.alphabet, strings)
    if unused := {*automaton.alphabet} - {*strings.vocabulary}:
        notes.append(
            Note(
                f"The sample lacks {plural(len(unused), 'symbol')} of the automaton, such as "
                f"{min(unused)!r}. The bounds are for the sample's alphabet."
            )
        )
    notes.append(Note.on_column("Each class has the least radius at which it holds the automaton."))
    return automaton_rows(automaton, strings, options, seed), notes


def _risk_rows(
    automaton: WFA, sample: Corpus, test: Corpus | None, delta: float
) -> tuple[list[Row], Note]:
    """The bound on the true error: by counting for a DFA, and by margins for any other."""
    require_fraction("--delta", delta)
    strings, labels = _with_labels(sample)
    error = error_rate(automaton, strings, labels)
    heldout = error_rate(automaton, *_with_labels(test)) if test else None
    shared: Row = {"class": "risk", "kind": "upper", "m": len(strings), "delta": delta}
    shared |= {"sample_error": error, "heldout_error": heldout}
    rows, said = [], ["The automaton is no DFA, so there is no guarantee from counting DFAs."]
    # The margin bound takes a DFA's matrices, which a large one has no room for.
    if not (dfa := dfa_of(automaton)) or dfa.states <= _MOST_MARGIN_STATES:
        bound = risk_bound(automaton, strings, labels, delta)
        row: Row = {"result": "margin-bound", "value": bound.value, "vacuous": bound.value >= 1}
        row |= {"radius": bound.radius, "margin": bound.margin, "margin_error": bound.margin_error}
        rows.append(shared | row | {"note": f"through class {bound.class_name}"})
    if dfa:
        most, said = error_at_most(dfa, Split.whole(sample), "words", delta), []
        row = {"result": "counting", "value": most / 100, "vacuous": most >= VACUOUS_ERROR}
        rows.append(shared | row | {"error_at_most": most})
    said.append(
        "The risk bound is vacuous."
        if rows[-1]["vacuous"]
        else f"If the strings were drawn independently, then with probability {1 - delta:g} the "
        f"true error is at most {rows[-1]['value']:.3g}."
    )
    beside = f" and {heldout:.3g} on --test" if test else "; --test FILE adds the held-out error"
    said.append(f"The error is {error:.3g} on this sample{beside}.")
    if test and (unlike := how_unlike(Split.whole(sample), Split.whole(test), "words")):
        said.append(f"The bound does not cover --test, whose strings have {unlike}.")
    return rows, Note(" ".join(said))


def _with_labels(corpus: Corpus) -> tuple[Strings, Ints]:
    labels = Split.whole(corpus).labels
    if labels is None:
        raise InputError(
            f"the risk bound needs labelled strings, and {corpus.name} has no labels; "
            "--from stamina reads lines that start with + or -"
        )
    return corpus.words.take(np.flatnonzero(labels)), labels[labels != 0]


def _split_lines(strings: Strings) -> str:
    cut_strings = zip(strings, best_split(strings).cuts.tolist(), strict=True)
    records = ({"prefix": string[:cut], "suffix": string[cut:]} for string, cut in cut_strings)
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
