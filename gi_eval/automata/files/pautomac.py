"""The target automata of the PAutomaC contest."""

import re

import numpy as np

from gi_eval.automata.core.weights import Weights, require_room
from gi_eval.automata.files.probabilities import lines_of
from gi_eval.errors import InputError
from gi_eval.formats.shared.documents import Document

# How many numbers are in the brackets of each section's lines.
_SECTIONS = {"I:": 1, "F:": 1, "S:": 2, "T:": 3}
_ENTRY = re.compile(r"\(([\d, ]+)\) ?(\S+)", re.ASCII)
_SUM_TOLERANCE = 1e-3


def is_pautomac_model(document: Document) -> bool:
    return bool(re.search(rb"^\s*[IFST]: *(\(|$)", document.data[:4096], re.MULTILINE))


def read_pautomac_model(document: Document) -> tuple[tuple[str, ...], Weights]:
    """The weight of (q, a, r) is (1 - F(q)) S(q, a) T(q, a, r)."""
    first, last, emitted, moved = _sections(document)
    named = [*(key[0] for part in (first, last, emitted, moved) for key in part)]
    states = {q: i for i, q in enumerate(sorted({*named, *(key[2] for key in moved)}))}
    symbols = {a: i for i, a in enumerate(sorted({key[1] for key in moved}))}
    require_room(len(states), len(symbols))
    initial, final = (np.array([part.get((q,), 0.0) for q in states]) for part in (first, last))
    matrices = np.zeros((len(symbols), len(states), len(states)))
    for (q, a, r), probability in moved.items():
        going_on = 1 - final[states[q]]
        matrices[symbols[a], states[q], states[r]] = going_on * emitted.get((q, a), 0) * probability
    weights = Weights(initial, matrices, final)
    totals = np.append(matrices.sum(axis=(0, 2)) + final, initial.sum())
    for state in np.flatnonzero(
        np.append(weights.reachable(), True) & (abs(totals - 1) > _SUM_TOLERANCE)
    ):
        where = f"of state {list(states)[state]}" if state < len(states) else "in I:"
        raise InputError(
            f"{document.name}: the probabilities {where} sum to {totals[state]:.4g}, not 1; "
            "is the file complete?"
        )
    return tuple(map(str, symbols)), weights


def _sections(document: Document) -> list[dict[tuple[int, ...], float]]:
    found: dict[str, dict[tuple[int, ...], float]] = {name: {} for name in _SECTIONS}
    section = None
    for line in lines_of(document):
        if line.fields[0][:2] in _SECTIONS:
            section = line.fields[0][:2]
            continue
        entry = _ENTRY.fullmatch(" ".join(line.fields))
        key = tuple(map(int, re.findall(r"\d{1,9}", entry[1]))) if entry else ()
        if not entry or not section or len(key) != _SECTIONS[section]:
            raise line.error("expected a section I:, F:, S: or T:, or its entry, as in (0,1) 0.5")
        if key in found[section]:
            raise line.error("this entry is given twice")
        found[section][key] = line.number(entry[2])
        if not 0 <= found[section][key] <= 1 + _SUM_TOLERANCE:
            raise line.error(f"{entry[2]} is not a probability")
    return list(found.values())
