"""One automaton on one sample: learning it, and the classes and risk bound that it has."""

from typing import Literal, NamedTuple

import numpy as np

from gi_eval.automata.bounds.classes import automaton_rows
from gi_eval.automata.bounds.options import BoundOptions
from gi_eval.automata.bounds.risk import error_rate, risk_bound
from gi_eval.automata.core.wfa import WFA, automaton_of, weights_of
from gi_eval.automata.languages.automaton import MASS_TOLERANCE
from gi_eval.automata.learning import spectral
from gi_eval.automata.learning.automatic import learn_distribution
from gi_eval.automata.learning.held_out import HeldOut
from gi_eval.automata.learning.labels import learn_labels
from gi_eval.automata.learning.spectral import coverage
from gi_eval.automata.string_counts import StringCounts
from gi_eval.data.arrays import Ints
from gi_eval.data.corpus import Corpus
from gi_eval.data.splits import Split
from gi_eval.data.strings import Strings
from gi_eval.data.table import Row
from gi_eval.errors import InputError, require_count, require_fraction
from gi_eval.experiments.class_bounds import Sample
from gi_eval.experiments.string_samples import labelled_strings, labels_of, symbol_notes
from gi_eval.runtime.feedback import plural

_LEAST_COVERAGE = 0.5


class Fit(NamedTuple):
    automaton: WFA
    row: Row
    notes: list[str]


def fit_automaton(sample: Sample, states: int | Literal["auto"], basis: int, seed: int) -> Fit:
    rank = None if states == "auto" else states
    require_count("--basis", basis, 1, spectral.MOST_BASIS)
    if rank is not None:
        require_count("--states", rank, 1, spectral.MOST_STATES)
    strings, labels, notes = sample.strings(), None, []
    if sample.unit == "sentences":
        strings, labels = labelled_strings(Split.whole(sample.corpus), sample.tokens)
        if unlabelled := len(sample.corpus) - len(strings):
            notes.append(f"Left out {plural(unlabelled, 'string')} with no label.")
    if labels is not None:
        automaton, found = _of_labels(strings, labels, rank, basis, seed)
        notes.append("It learnt the labels: a string is accepted where its value is above 0.")
    else:
        automaton, found = _of_strings(strings, rank, basis, seed)
        notes += _warnings(found["mass"], found["coverage"])
    if rank and automaton.states < rank:
        notes.append(f"The Hankel block has rank {automaton.states}, so there are no more states.")
    row: Row = {"m": len(strings), "alphabet": len(strings.vocabulary), "states": automaton.states}
    return Fit(automaton, row | {"weight_norm": automaton.weight_norm()} | found, notes)


def holding_classes(
    automaton: WFA, sample: Sample, options: BoundOptions, seed: int
) -> tuple[list[Row], list[str]]:
    strings = sample.strings()
    notes = symbol_notes("Warning: the automaton", automaton.alphabet, strings)
    if unused := {*automaton.alphabet} - {*strings.vocabulary}:
        notes.append(
            f"Warning: the sample lacks {plural(len(unused), 'symbol')} of the automaton, such as "
            f"{min(unused)!r}. The bounds are for the sample's alphabet."
        )
    notes.append("Each class has the least radius at which it holds the automaton.")
    return automaton_rows(automaton, strings, options, seed), notes


def risk_row(automaton: WFA, sample: Corpus, test: Corpus | None, delta: float) -> tuple[Row, str]:
    require_fraction("--delta", delta)
    strings, labels = _with_labels(sample)
    bound, error = (
        risk_bound(automaton, strings, labels, delta),
        error_rate(automaton, strings, labels),
    )
    heldout = error_rate(automaton, *_with_labels(test)) if test else None
    row: Row = {"class": "risk", "result": "margin-bound", "kind": "upper", "value": bound.value}
    row |= {"vacuous": bound.value >= 1, "radius": bound.radius, "m": len(strings)}
    row |= {"note": f"through class {bound.class_name}", "delta": delta, "margin": bound.margin}
    row |= {"margin_error": bound.margin_error, "sample_error": error, "heldout_error": heldout}
    claim = (
        f"The risk bound is {bound.value:.3g}, which is vacuous: no error is above 1."
        if row["vacuous"]
        else f"If the strings were drawn independently, then with probability {1 - delta:g} the "
        f"true error is at most {bound.value:.3g}."
    )
    beside = (
        "; --test FILE adds the held-out error"
        if heldout is None
        else f" and {heldout:.3g} on --test"
    )
    return row, f"{claim} The error is {error:.3g} on this sample{beside}."


def _with_labels(corpus: Corpus) -> tuple[Strings, Ints]:
    labels = labels_of(Split.whole(corpus))
    if labels is None or not labels.any():
        raise InputError(
            f"the risk bound needs labelled strings, and {corpus.name} has no labels; "
            "--from stamina reads lines that start with + or -"
        )
    return corpus.words.take(np.flatnonzero(labels)), labels[labels != 0]


def _of_labels(
    strings: Strings, labels: Ints, rank: int | None, basis: int, seed: int
) -> tuple[WFA, Row]:
    learnt = learn_labels(strings, labels, seed, basis, rank)
    row: Row = {"basis": learnt.basis, "coverage": learnt.coverage}
    row["heldout_accuracy"] = learnt.heldout_accuracy
    return automaton_of(strings.vocabulary, learnt.weights), row


def _of_strings(strings: Strings, rank: int | None, basis: int, seed: int) -> tuple[WFA, Row]:
    row: Row
    if rank:
        automaton = spectral.learn(strings, rank, seed, basis)
        row = {"basis": basis, "coverage": coverage(StringCounts.of(strings), basis)}
    else:
        sample = HeldOut.of(strings, seed)
        learnt = learn_distribution(sample, seed, basis)
        automaton = automaton_of(strings.vocabulary, learnt.weights)
        row = {"rank": learnt.rank, "basis": learnt.basis, "coverage": learnt.coverage}
        row["heldout_log_loss"] = learnt.log_loss if sample.is_split else None
    return automaton, row | {"mass": weights_of(automaton).mass()}


def _warnings(mass: float | None, coverage: float) -> list[str]:
    warnings = []
    if mass is None or abs(mass - 1) > MASS_TOLERANCE:
        total = "have no finite sum" if mass is None else f"sum to {mass:.3g}"
        warnings.append(
            f"Warning: this fit is not a distribution: its values {total} over all strings, where "
            "they should sum to 1. --states auto always gives one."
        )
    if coverage < _LEAST_COVERAGE:
        warnings.append(f"Warning: the basis covers only {coverage:.0%} of the sample.")
    return warnings
