"""The command `spectral`: learning one automaton from a sample."""

import os

from gi_eval.automata.core.wfa import WFA, automaton_of, weights_of
from gi_eval.automata.languages.automaton import MASS_TOLERANCE
from gi_eval.automata.learning.automatic import HeldOut, learn_distribution
from gi_eval.automata.learning.labels import learn_labels
from gi_eval.automata.learning.spectral import MOST_BASIS, MOST_STATES, coverage, learn
from gi_eval.automata.string_counts import StringCounts
from gi_eval.data.arrays import Ints
from gi_eval.data.corpus import Corpus
from gi_eval.data.splits import Split
from gi_eval.data.strings import Strings
from gi_eval.data.table import Row, Table
from gi_eval.errors import require_count
from gi_eval.experiments.strings.bounds import Sample
from gi_eval.experiments.strings.samples import label_warnings_first, labelled_strings, open_strings
from gi_eval.loading.load import Source
from gi_eval.options.automata import SpectralOptions
from gi_eval.runtime.feedback import plural

_LEAST_COVERAGE = 0.5


def spectral(corpus: Corpus | Source, options: SpectralOptions) -> Table:
    basis, output, seed = options["basis"], options["output"], options["seed"]
    rank = None if options["states"] == "auto" else options["states"]
    require_count("--basis", basis, 1, MOST_BASIS)
    if rank is not None:
        require_count("--states", rank, 1, MOST_STATES)
    unit = options["sample"] or "sentences"
    loaded = open_strings(corpus, options, unit != "sentences")
    sample = Sample.of(loaded, unit, options["tokens"])
    strings, labels, notes = sample.strings(), None, []
    if unit == "sentences":
        strings, labels = labelled_strings(Split.whole(loaded), sample.tokens)
        if unlabelled := len(loaded) - len(strings):
            notes.append(f"Left out {plural(unlabelled, 'string')} with no label.")
    if labels is not None:
        automaton, found = _of_labels(strings, labels, rank, basis, seed)
        notes.append("It learnt the labels: a string is accepted where its value is above 0.")
    else:
        automaton, found = _of_strings(strings, rank, basis, seed)
        notes += _warnings(found["mass"], found["coverage"])
    if rank and automaton.states < rank:
        notes.append(f"The Hankel block has rank {automaton.states}, so there are no more states.")
    if output:
        automaton.save(output)
    row: Row = {"sample": unit, "tokens": sample.tokens, "m": len(strings)}
    row |= {"alphabet": len(strings.vocabulary), "states": automaton.states}
    row |= {"weight_norm": automaton.weight_norm(), **found, "file": output and os.fspath(output)}
    attached = {"automaton": automaton}
    notes = label_warnings_first(notes + loaded.notes)
    return Table("automaton", [row], loaded.signature(seed), notes, {}, attached)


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
        automaton = learn(strings, rank, seed, basis)
        row = {"basis": basis, "coverage": coverage(StringCounts.of(strings), basis)}
    else:
        learnt = learn_distribution(HeldOut.of(strings, seed), seed, basis)
        automaton = automaton_of(strings.vocabulary, learnt.weights)
        row = {"rank": learnt.rank, "basis": learnt.basis, "coverage": learnt.coverage}
        row["heldout_log_loss"] = learnt.log_loss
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
