"""Automata in AT&T text, as OpenFst's `fstprint` writes it and `fstcompile` reads it."""

import math
import re
import sys
from collections.abc import Callable

import numpy as np

from gi_eval.automata.core.weights import Weights, require_room
from gi_eval.automata.files.probabilities import Line, lines_of
from gi_eval.data.arrays import Floats
from gi_eval.errors import InputError, require_choice
from gi_eval.formats.shared.documents import Document
from gi_eval.runtime.feedback import log

SEMIRINGS = ("real", "log", "tropical")
_EMPTY = ("<eps>", "<epsilon>", "@0@", "@_EPSILON_SYMBOL_@")
_SEMIRING = re.compile(r"^\s*#\s*semiring\s*:\s*(\w+)", re.MULTILINE | re.IGNORECASE)
# OpenFst takes no comment. So our files say "log" by their first arc, a loop that no path can take.
_LOG_MARK = "0\t0\t{0}\t{0}\tInfinity"
_WHOLE = re.compile(r"[0-9]+")
_STATE_IT = "give --semiring {0}, or add the line `# semiring: {0}`"


def att_files(alphabet: tuple[str, ...], weights: Weights) -> dict[str, str]:
    """The text, and the table of symbols if OpenFst needs one, by what each adds to the name.

    The format has one start state, so any other start is reached by arcs with no symbol.
    """
    for symbol in alphabet:
        if symbol in _EMPTY or symbol.encode().split() != [symbol.encode()]:
            raise InputError(f"AT&T text cannot hold the symbol {symbol!r}; write .json")
    initial, matrices, final = weights
    is_real = any((part < 0).any() for part in weights)
    has_names = not all(re.fullmatch(r"[1-9][0-9]{0,8}", symbol) for symbol in alphabet)
    empty = "<eps>" if is_real or has_names else "0"

    def spelt(weight: float) -> str:
        if is_real:
            return repr(float(weight))
        return repr(0.0 - math.log(weight)) if weight else "Infinity"

    lines = ["# semiring: real" if is_real else _LOG_MARK.format(empty)]
    shift = 0 if initial[0] == 1 and not initial[1:].any() and matrices[:, 0].any() else 1
    if shift:
        lines += [f"0\t{q + 1}\t{empty}\t{empty}\t{spelt(w)}" for q, w in enumerate(initial)]
    for q, a, r in np.argwhere(matrices.transpose(1, 0, 2)).tolist():
        symbol, weight = alphabet[a], spelt(matrices[a, q, r])
        lines.append(f"{q + shift}\t{r + shift}\t{symbol}\t{symbol}\t{weight}")
    # A file with no final state would look cut short.
    lines += [f"{q + shift}\t{spelt(final[q])}" for q in np.flatnonzero(final).tolist() or [0]]
    files = {"": "\n".join(lines) + "\n"}
    if is_real:
        log.warning("OpenFst has no negative weights, so it cannot compile this automaton's text.")
    elif has_names:
        files[".syms"] = "".join(f"{a}\t{number}\n" for number, a in enumerate((empty, *alphabet)))
    return files


def read_att(document: Document, asked: str | None = None) -> tuple[tuple[str, ...], Weights]:
    """Read an automaton from AT&T text. `asked` is the semiring for a file that states none."""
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
        raise InputError(
            f"{document.name}: the automaton has no final state, as if it were cut short; if it "
            "accepts nothing, end it with the line `0 Infinity`, or `0 0` in the real semiring"
        )
    is_ours = "\t".join(lines[0].fields) in map(_LOG_MARK.format, ("0", "<eps>"))
    header = _SEMIRING.search(document.text)
    stated = header[1].lower() if header else "log" if is_ours else asked
    if stated:
        require_choice(f"semiring of {document.name}", stated, SEMIRINGS)
    width = _width(arcs, stated)
    semiring = stated or _evident_semiring(document.name, lines, width)
    labels = {arc.fields[2] for arc in arcs}
    empty = {*_EMPTY, *(["0"] if _zero_is_empty(document, labels, stated, is_ours) else [])}
    start = int(lines[0].fields[0])
    named = {int(line.fields[0]) for line in lines} | {int(arc.fields[1]) for arc in arcs}
    states = {q: i for i, q in enumerate([start, *sorted(named - {start})])}
    symbols = {a: i for i, a in enumerate(sorted(labels - empty))}
    require_room(n := len(states), len(symbols))

    def built(change: Callable[[float], float]) -> Weights:
        matrices, final = np.zeros((len(symbols) + 1, n, n)), np.zeros(n)
        for arc in arcs:
            q, r = (states[int(name)] for name in arc.fields[:2])
            matrices[symbols.get(arc.fields[2], -1), q, r] += change(_weight(arc, width, semiring))
        for line in finals:
            final[states[int(line.fields[0])]] = change(_weight(line, 1, semiring))
        return _without_empty_arcs(document.name, matrices, final)

    if semiring == "tropical" and _is_ambiguous(built(bool)):
        raise InputError(
            f"{document.name}: a string has several paths, and a weighted automaton adds them "
            "where the tropical semiring takes the cheapest. Pass it through fstrmepsilon and "
            f"fstdeterminize; or, to add the paths, {_STATE_IT.format('log')}"
        )
    return tuple(symbols), built(float)


def _width(arcs: list[Line], stated: str | None) -> int:
    """The fields before an arc's weight. An acceptor names its symbol once, a transducer twice."""
    if not (differing := [arc for arc in arcs if arc.fields[2:3] != arc.fields[3:4]]):
        return 4
    if any(map(_has_output, arcs)):
        raise differing[0].error("the input and output symbols differ; a transducer cannot be read")
    is_numeric = all(len(a.fields) == 4 and all(map(_WHOLE.fullmatch, a.fields)) for a in arcs)
    if is_numeric and stated != "real":
        raise differing[0].error(
            "the last number may be a transducer's output, which cannot be read. If it is a "
            f"weight, write it as {differing[0].fields[3]}.0"
        )
    return 3


def _has_output(arc: Line) -> bool:
    fourth = "".join(arc.fields[3:4]).lower()
    return len(arc.fields) == 5 or (fourth[:1].isalpha() and not fourth.startswith(("inf", "nan")))


def _evident_semiring(name: str, lines: list[Line], width: int) -> str:
    """Infinity is a cost. So are weights that are all 0, which would otherwise accept nothing."""
    costs = [_cost(line, width if len(line.fields) > 2 else 1) for line in lines]
    if set(costs) <= {0, math.inf}:
        return "log"
    if math.inf in costs:
        # It is read so only where log gives the same values.
        return "tropical"
    raise InputError(
        f"{name} states no semiring, and its values depend on that; {_STATE_IT.format('NAME')}. "
        "NAME is real for weights to multiply, log for -ln p, or tropical for OpenFst's usual costs"
    )


def _zero_is_empty(document: Document, labels: set[str], stated: str | None, is_ours: bool) -> bool:
    """Without a table of symbols, OpenFst's labels are numbers, and 0 is no symbol."""
    is_numeric = "0" in labels and all(map(_WHOLE.fullmatch, labels))
    if not is_numeric or stated == "real" or "<eps>" in document.text:
        return False
    if not stated:
        raise InputError(
            f"{document.name}: the label 0 may be a symbol, or OpenFst's epsilon. For a symbol, "
            "add the line `# epsilon: <eps>`; for epsilon, give --semiring log or tropical"
        )
    if not is_ours:
        log.warning(
            f"{document.name}: the label 0 is read as epsilon, as in OpenFst. If it is a symbol, "
            "add the line `# epsilon: <eps>`."
        )
    return True


def _cost(line: Line, field: int) -> float:
    text = line.fields[field] if len(line.fields) > field else "0"
    return math.inf if text.lower() in ("inf", "infinity") else line.number(text)


def _weight(line: Line, field: int, semiring: str) -> float:
    if semiring == "real":
        return line.number(line.fields[field]) if len(line.fields) > field else 1.0
    cost = _cost(line, field)
    # A float's range, down to the smallest subnormal, since we write any weight that one holds.
    if cost < -math.log(sys.float_info.max) or 745 < cost < math.inf:
        raise line.error(f"the weight exp({-cost:g}) is past the range of a float")
    return math.exp(-cost)


def _is_ambiguous(paths: Weights) -> bool:
    """Whether a string has two paths, from weights that count them. It follows pairs of states."""
    from scipy.sparse import csr_array

    paths = paths.trimmed()
    useful = paths.useful()
    if any(
        (part > 1).any() for part in (paths.initial[useful], paths.matrices, paths.final[useful])
    ):
        return True

    def pairs(weights: Weights) -> csr_array:
        steps = [csr_array(matrix > 0) for matrix in weights.matrices]
        reached = csr_array(np.outer(weights.initial, weights.initial) > 0)
        while (more := sum((a.T @ reached @ a for a in steps), reached)).nnz > reached.nnz:
            reached = more
        return reached

    both = pairs(paths).multiply(pairs(paths.reversed())).tocoo()
    return bool((both.row != both.col).any())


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
