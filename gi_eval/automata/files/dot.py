"""Graphviz files: drawing any automaton, and reading the DFAs of AALpy and LearnLib."""

import io
import re
from collections.abc import Hashable
from contextlib import redirect_stdout

import numpy as np

from gi_eval.automata.core.weights import Weights
from gi_eval.errors import InputError
from gi_eval.formats.shared.documents import Document
from gi_eval.runtime import limits

# A learnt automaton has every arc. Those below this share of a state's heaviest are left out.
FAINTEST = 1e-3
_START = "__start"


def is_dot(document: Document) -> bool:
    return bool(re.search(rb"^\s*(strict\s+)?digraph\b[^\n>]*\s*\{", document.data[:4096], re.M))


def read_dfa(document: Document) -> tuple[str, dict[tuple[Hashable, str], Hashable], set[str]]:
    """The start, arcs and accepting states. A node __start0 points to the start."""
    import pydot

    name = document.name
    document.require_size(limits.DOT_BYTES, "a Graphviz file", "save it as .json or .att")
    # It reports a syntax error by printing it.
    with redirect_stdout(io.StringIO()) as printed:
        graphs = pydot.graph_from_dot_data(document.text)
    if not graphs:
        raise InputError(
            f"{name}: not a Graphviz file: {printed.getvalue().strip().splitlines()[-1]}"
        )
    graph = graphs[0]
    arcs: dict[tuple[Hashable, str], Hashable] = {}
    edges = [
        (_plain(e.get_source()), _plain(e.get("label")), _plain(e.get_destination()))
        for e in graph.get_edges()
    ]
    starts = [target for source, _, target in edges if source.startswith(_START)]
    shapes = {
        _plain(node.get_name()): _plain(node.get("shape"))
        for node in graph.get_nodes()
        if node.get("shape")
    }
    sets_default = any(
        _plain(node.get("shape")) == "doublecircle" for node in graph.get_node("node")
    )
    if len(starts) != 1 or sets_default or graph.get_subgraphs():
        raise InputError(
            f"{name} is a drawing, and no DFA as AALpy and LearnLib write them, with one arc from "
            "__start0 and a shape for each state; save the automaton as .json or .att"
        )
    for source, symbol, target in edges:
        if source.startswith(_START):
            continue
        if not symbol or re.search(r"\s|.[/,].|\\n", symbol):
            raise InputError(
                f"{name}: the arc from {source} to {target} has the label {symbol!r}; in a DFA, "
                "each arc has one symbol and no output"
            )
        if arcs.setdefault((source, symbol), target) != target:
            raise InputError(f"{name} is no DFA: {source} has two arcs for {symbol!r}")
    if not (accepting := {state for state, shape in shapes.items() if shape == "doublecircle"}):
        raise InputError(f"{name} has no accepting state, which is one with shape=doublecircle")
    return starts[0], arcs, accepting & {starts[0], *arcs.values()}


def _plain(value: object) -> str:
    text = "" if value is None else str(value)
    return text[1:-1].replace('\\"', '"') if text.startswith('"') else text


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
