"""Automata in other programs' formats: AT&T text, PAutomaC's models and Graphviz drawings."""

import math
import re

import numpy as np

from gi_eval.automata.core.weights import Weights, require_room
from gi_eval.automata.files.probabilities import Line, lines_of
from gi_eval.data.arrays import Floats
from gi_eval.errors import InputError, require_choice
from gi_eval.formats.shared.documents import Document
from gi_eval.runtime.feedback import log

_EMPTY = ("<eps>", "<epsilon>", "@0@", "@_EPSILON_SYMBOL_@")
_SEMIRING = re.compile(r"^\s*#\s*semiring\s*:\s*(\w+)", re.MULTILINE | re.IGNORECASE)
# How many numbers are in the brackets of each section's lines.
_SECTIONS = {"I:": 1, "F:": 1, "S:": 2, "T:": 3}
_ENTRY = re.compile(r"\(([\d, ]+)\) ?(\S+)", re.ASCII)
_SUM_TOLERANCE = 1e-3
# A learnt automaton has every arc. Those below this share of a state's heaviest are left out.
FAINTEST = 1e-3


def att_text(alphabet: tuple[str, ...], weights: Weights) -> str:
    """The format has one start state, so any other start is reached by arcs with no symbol."""
    for symbol in alphabet:
        if symbol in _EMPTY or symbol.encode().split() != [symbol.encode()]:
            raise InputError(f"AT&T text cannot hold the symbol {symbol!r}; write .json")
    initial, matrices, final = weights
    lines = ["# semiring: real"]
    shift = 0 if initial[0] == 1 and not initial[1:].any() and matrices[:, 0].any() else 1
    if shift:
        lines += [f"0\t{q + 1}\t<eps>\t<eps>\t{w!r}" for q, w in enumerate(initial.tolist())]
    for q, a, r in np.argwhere(matrices.transpose(1, 0, 2)).tolist():
        symbol, weight = alphabet[a], float(matrices[a, q, r])
        lines.append(f"{q + shift}\t{r + shift}\t{symbol}\t{symbol}\t{weight!r}")
    # A file with no final state would look cut short.
    finals = np.flatnonzero(final).tolist() or [0]
    lines += [f"{q + shift}\t{float(final[q])!r}" for q in finals]
    return "\n".join(lines) + "\n"


def read_att(document: Document) -> tuple[tuple[str, ...], Weights]:
    if not (lines := lines_of(document)):
        raise InputError(f"{document.name} is empty")
    for line in lines:
        names = line.fields[: 2 if len(line.fields) > 2 else 1]
        if len(line.fields) > 5 or not all(re.fullmatch(r"[0-9]{1,9}", name) for name in names):
            raise line.error(
                "expected an automaton in JSON, in PAutomaC's format or in AT&T text, whose "
                "lines are as in `0 1 a 0.5`"
            )
    arcs = [line for line in lines if len(line.fields) > 2]
    finals = [line for line in lines if len(line.fields) <= 2]
    if not finals:
        raise InputError(f"{document.name}: the automaton has no final state")
    # An acceptor's arcs name their symbol once, and a transducer's twice.
    is_twice = all(arc.fields[2:3] == arc.fields[3:4] for arc in arcs)
    width = 4 if is_twice or any(map(_has_output, arcs)) else 3
    weighted = any(arc.fields[width:] for arc in arcs) or any(line.fields[1:] for line in finals)
    semiring, start = _semiring(document, weighted), int(lines[0].fields[0])
    named = {int(line.fields[0]) for line in lines} | {int(arc.fields[1]) for arc in arcs}
    states = {q: i for i, q in enumerate([start, *sorted(named - {start})])}
    symbols = {a: i for i, a in enumerate(sorted({arc.fields[2] for arc in arcs} - {*_EMPTY}))}
    require_room(len(states), len(symbols))
    matrices, final = np.zeros((len(symbols) + 1, len(states), len(states))), np.zeros(len(states))
    for arc in arcs:
        if width == 4 and arc.fields[2:3] != arc.fields[3:4]:
            raise arc.error("the input and output symbols differ; a transducer cannot be read")
        q, r = (states[int(name)] for name in arc.fields[:2])
        matrices[symbols.get(arc.fields[2], -1), q, r] += _weight(arc, width, semiring)
    for line in finals:
        final[states[int(line.fields[0])]] = _weight(line, 1, semiring)
    return tuple(symbols), _without_empty_arcs(document.name, matrices, final)


def _has_output(arc: Line) -> bool:
    fourth = "".join(arc.fields[3:4]).lower()
    return len(arc.fields) == 5 or (fourth[:1].isalpha() and not fourth.startswith(("inf", "nan")))


def _semiring(document: Document, weighted: bool) -> str:
    if stated := _SEMIRING.search(document.text):
        require_choice(f"semiring in {document.name}", stated[1].lower(), ("real", "log"))
        return stated[1].lower()
    if weighted:
        log.warning(
            f"{document.name} states no semiring, so its weights are multiplied as they stand. If "
            "they are -ln p, as OpenFst's are, add the line `# semiring: log`."
        )
    return "real"


def _weight(line: Line, field: int, semiring: str) -> float:
    if len(line.fields) <= field:
        return 1.0
    text = line.fields[field]
    if semiring == "real":
        return line.number(text)
    try:
        return 0.0 if text.lower() in ("inf", "infinity") else math.exp(-line.number(text))
    except OverflowError:
        raise line.error(f"the weight exp(-({text})) is too large for a float") from None


def _without_empty_arcs(name: str, matrices: Floats, final: Floats) -> Weights:
    empty, matrices, identity = matrices[-1], matrices[:-1], np.eye(len(final))
    leads_on = matrices[:, 0].any() or matrices[:, :, 0].any() or empty[:, 0].any() or final[0]
    if len(final) > 1 and not leads_on:
        # The start state only holds the initial weights.
        weights, empty = Weights(empty[0, 1:], matrices[:, 1:, 1:], final[1:]), empty[1:, 1:]
    else:
        weights = Weights(identity[0], matrices, final)
    if not empty.any():
        return weights
    if np.abs(np.linalg.eigvals(empty)).max() >= 1 - 1e-12:
        raise InputError(f"{name}: arcs with no symbol form a cycle of weight 1 or more")
    # Doubling keeps zeros exact, which inverting I - E would not.
    closure = np.eye(len(empty))
    for _ in range(64):
        closure, empty = closure + closure @ empty, empty @ empty
        if not empty.any():
            break
    return Weights(weights.initial, closure @ weights.matrices, closure @ weights.final)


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
    for (q, a, r), chance in moved.items():
        going_on = 1 - final[states[q]]
        matrices[symbols[a], states[q], states[r]] = going_on * emitted.get((q, a), 0) * chance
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


def dot_text(alphabet: tuple[str, ...], weights: Weights) -> str:
    initial, matrices, final = weights
    sizes = np.abs(matrices)
    least = FAINTEST * np.maximum(sizes.max(axis=(0, 2), initial=0), np.abs(final))
    is_drawn = sizes > least[:, None]
    lines = ["digraph automaton {", "  rankdir=LR;", "  node [shape=circle];"]
    if faint := np.count_nonzero(sizes) - np.count_nonzero(is_drawn):
        lines.append(f'  label="Faint arcs left out: {faint:,}";')
    for q in range(len(initial)):
        stops = f' [shape=doublecircle, label="{q}\\n{final[q]:.3g}"]'
        lines.append(f"  {q}{stops if abs(final[q]) > least[q] else ''};")
        if abs(initial[q]) > FAINTEST * np.abs(initial).max():
            lines.append(f"  start{q} [shape=point];")
            lines.append(f'  start{q} -> {q} [label="{initial[q]:.3g}"];')
    for q, r in np.argwhere(is_drawn.any(axis=0)).tolist():
        symbols = np.flatnonzero(is_drawn[:, q, r])
        label = "\\n".join(f"{_escaped(alphabet[a])} / {matrices[a, q, r]:.3g}" for a in symbols)
        lines.append(f'  {q} -> {r} [label="{label}"];')
    return "\n".join([*lines, "}"]) + "\n"


def _escaped(symbol: str) -> str:
    return symbol.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
