"""The command `spectral`: learning one automaton from a sample."""

import os

import numpy as np

from gi_eval.automata.core.wfa import automaton_of
from gi_eval.automata.languages.automaton import MASS_TOLERANCE
from gi_eval.automata.learning.spectral import MOST_BASIS, MOST_STATES, coverage
from gi_eval.automata.string_counts import StringCounts
from gi_eval.data.corpus import Corpus
from gi_eval.data.notes import Note
from gi_eval.data.splits import Split
from gi_eval.data.table import Row, Table
from gi_eval.errors import InputError, require_count
from gi_eval.experiments.strings.bounds import Sample
from gi_eval.inducers.strings import Spectral
from gi_eval.loading.load import Source
from gi_eval.options.automata import SpectralOptions
from gi_eval.runtime.feedback import plural

_LEAST_COVERAGE = 0.5


def spectral(corpus: Corpus | Source, options: SpectralOptions) -> Table:
    states, basis, output = options["states"], options["basis"], options["output"]
    require_count("--basis", basis, 1, MOST_BASIS)
    if states != "auto":
        require_count("--states", states, 1, MOST_STATES)
    sample = Sample.open(corpus, options, options["sample"] or "sentences", options["tokens"])
    loaded, strings, notes = sample.corpus, sample.strings(), []
    if (labels := Split.whole(loaded).labels) is not None:
        if not (labels > 0).any():
            raise InputError(f"{loaded.name} has no accepted string to learn from")
        if unlabelled := int(np.count_nonzero(labels == 0)):
            notes.append(f"Left out {plural(unlabelled, 'string')} with no label.")
        strings = strings.take(np.flatnonzero(labels))
    is_accepted = None if labels is None else labels[labels != 0] > 0
    learnt, chosen, _ = Spectral(states, basis).unmixed(strings, options["seed"], is_accepted)
    automaton = automaton_of(learnt.alphabet, learnt.weights)
    row: Row = {"sample": sample.unit, "tokens": sample.tokens, "m": len(strings)}
    row |= {"alphabet": len(strings.vocabulary), "states": automaton.states}
    row |= {"weight_norm": automaton.weight_norm(), **chosen}
    if "heldout_accuracy" in row:
        notes.append("It learnt the labels: a string is accepted where its value is above 0.")
    else:
        if "coverage" not in row:
            row["coverage"] = coverage(StringCounts.of(strings), basis)
        row["mass"] = learnt.weights.mass()
        notes += _warnings(row["mass"], row["coverage"])
    if states != "auto" and automaton.states < states:
        notes.append(f"The Hankel block has rank {automaton.states}, so there are no more states.")
    if output:
        automaton.save(output)
    row["file"] = output and os.fspath(output)
    said, signature = [*map(Note, notes), *loaded.notes_on_use()], loaded.signature(options["seed"])
    return Table("automaton", [row], signature, said, {}, {"automaton": automaton})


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
