"""Graphviz files: drawing any automaton, and writing and reading DFAs as AALpy and LearnLib do."""

import html
import re
from collections.abc import Hashable
from itertools import pairwise

import numpy as np

from gi_eval.automata.core.dfa import DFA
from gi_eval.automata.core.weights import Weights
from gi_eval.errors import InputError
from gi_eval.formats.shared.builder import composed
from gi_eval.formats.shared.documents import Document
from gi_eval.runtime import limits

# A learnt automaton has every arc. Those below this share of a state's heaviest are left out.
FAINTEST = 1e-3
_START = "__start"
# The name of the graphs that `dfa_text` writes, whose labels are known to be single symbols.
_OWN_GRAPH = "gi_eval_dfa"
_ACCEPTING = ("doublecircle", "doubleoctagon")
_REJECTING = ("circle", "octagon", "ellipse", "oval")
_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_ID = rf"(?:{_QUOTED}|-?(?:[\w.]++|[^\0-\x7f])++)"
_COMMENT = re.compile(rf"({_QUOTED})|//[^\n]*|/\*.*?(?:\*/|\Z)|^#[^\n]*", re.S | re.M)
_GRAPH = re.compile(rf"\s*(?:strict\s+)?digraph\s*({_ID})?\s*\{{\s*")
_ATTRIBUTE = re.compile(rf"({_ID})\s*=\s*({_ID}|<[^\n]*>)[\s,;]*", re.S)
_STATEMENT = re.compile(
    rf"(?:{_ID}\s*=\s*{_ID}|(?P<nodes>{_ID}(?:\s*->\s*{_ID})*)"
    rf"(?P<attributes>(?:\s*\[\s*(?:{_ATTRIBUTE.pattern})*+\])*))[\s;]*",
    re.S,
)
# White space, a line break, or a comma outside brackets may separate several symbols.
_SEVERAL = re.compile(r"\s|\\n|^[^([{]+,.")
Attributes = dict[str, str]


def is_dot(document: Document) -> bool:
    return bool(re.search(rb"^\s*(strict\s+)?digraph\b[^\n>]*\s*\{", document.data[:4096], re.M))


def read_dfa(document: Document) -> DFA:
    """The DFA whose start a node __start0 points to, and whose accepting states are doubled."""
    name = document.name
    document.require_size(limits.DOT_BYTES, "a Graphviz file", "save it as .json or .att")
    graph, nodes, edges = _parse(document)
    starts = [target for source, target, _ in edges if source.startswith(_START)]
    if len(starts) != 1:
        raise InputError(
            f"{name} is a drawing, and no DFA as AALpy and LearnLib write them, with one arc from "
            "__start0 and a shape for each state; save the automaton as .json or .att"
        )
    arcs: dict[tuple[Hashable, str], Hashable] = {}
    for source, target, symbol in edges:
        if source.startswith(_START):
            continue
        if graph == _OWN_GRAPH:
            symbol = html.unescape(symbol.replace("\\\\", "\\"))
        elif not symbol or _SEVERAL.search(symbol) or re.fullmatch("<.*<.*>", symbol):
            raise InputError(
                f"{name}: the arc from {source} to {target} has the label {symbol!r}; in a DFA, "
                "each arc has one symbol and no output"
            )
        if arcs.setdefault((source, composed(symbol)), target) != target:
            raise InputError(f"{name} is no DFA: {source} has two arcs for {symbol!r}")
    states = dict.fromkeys([starts[0], *map(str, arcs.values())])
    accepting = [state for state in states if _is_accepting(name, state, nodes[state])]
    if not accepting and graph != _OWN_GRAPH:
        raise InputError(
            f"{name} has no accepting state, which is one with shape=doublecircle; a Mealy "
            "machine, whose arcs have outputs, cannot be read"
        )
    return DFA.of_arcs(starts[0], arcs, accepting)


def _is_accepting(name: str, state: str, attributes: Attributes) -> bool:
    if (shape := attributes.get("shape", "ellipse")) not in (*_ACCEPTING, *_REJECTING):
        raise InputError(
            f"{name}: the state {state} has the shape {shape!r}, which may or may not accept; "
            "use doublecircle for an accepting state, and circle for any other"
        )
    return shape in _ACCEPTING or attributes.get("peripheries") == "2"


def _parse(document: Document) -> tuple[str, dict[str, Attributes], list[tuple[str, str, str]]]:
    """The graph's name, each node's attributes, and each edge's source, target and label."""
    text = _COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), document.text)
    nodes: dict[str, Attributes] = {}
    defaults: dict[str, Attributes] = {"node": {}, "edge": {}, "graph": {}}
    edges, header = [], _GRAPH.match(text)
    position = header.end() if header else 0
    while header and (found := _STATEMENT.match(text, position)):
        position, names = found.end(), re.findall(_ID, found["nodes"] or "", re.S)
        pairs = _ATTRIBUTE.findall(found["attributes"] or "")
        attributes = {_unquoted(key): _unquoted(value) for key, value in pairs}
        if len(names) == 1 and names[0].lower() in defaults:
            defaults[names[0].lower()] |= attributes
            continue
        names = list(map(_unquoted, names))
        for node in names:
            nodes.setdefault(node, dict(defaults["node"]))
        if len(names) == 1:
            nodes[names[0]] |= attributes
        label = (defaults["edge"] | attributes).get("label", "")
        edges += [(source, target, label) for source, target in pairwise(names)]
    if not header or text[position:].strip() != "}":
        line = text.count("\n", 0, position) + 1
        raise InputError(
            f"{document.name}, line {line}: expected a node, an edge or the graph's closing brace; "
            "a DFA in Graphviz must be one whole graph, with no subgraphs or ports"
        )
    return _unquoted(header[1] or ""), nodes, edges


def _unquoted(text: str) -> str:
    return text[1:-1].replace('\\"', '"') if text.startswith('"') else text


def dfa_text(dfa: DFA) -> str:
    lines = [f"digraph {_OWN_GRAPH} {{", "rankdir=LR;"]
    for state, accepts in enumerate(dfa.accepting):
        lines.append(
            f's{state} [label="s{state}", shape={"doublecircle" if accepts else "circle"}];'
        )
    for state, symbol in np.argwhere(dfa.table >= 0).tolist():
        label = _escaped(dfa.alphabet[symbol])
        lines.append(f's{state} -> s{dfa.table[state, symbol]} [label="{label}"];')
    lines += [f'{_START}0 [label="", shape=none];', f'{_START}0 -> s{dfa.start} [label=""];', "}"]
    return "\n".join(lines) + "\n"


def dot_text(alphabet: tuple[str, ...], weights: Weights) -> str:
    initial, matrices, final = weights
    magnitudes = np.abs(matrices)
    least = FAINTEST * np.maximum(magnitudes.max(axis=(0, 2), initial=0), np.abs(final))
    is_drawn = magnitudes > least[:, None]
    lines = ["digraph automaton {", "  rankdir=LR;", "  node [shape=circle];"]
    if faint := np.count_nonzero(magnitudes) - np.count_nonzero(is_drawn):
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
