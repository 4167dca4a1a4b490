"""The weighted finite automaton, and DFAs, PFAs and HMMs as such automata."""

import math
import os
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from gi_eval.automata.core import norms, storage
from gi_eval.automata.core.dfa import DFA, Arcs
from gi_eval.automata.core.evaluation import as_strings, evaluate
from gi_eval.automata.core.gramians import Minimal
from gi_eval.automata.core.weights import (
    Transitions,
    Weights,
    alphabet_of,
    finite_array,
    require_room,
)
from gi_eval.automata.files.att import att_files
from gi_eval.automata.files.dot import dfa_text, dot_text, is_dot, read_dfa
from gi_eval.automata.linear import one_blas_thread, p_norm, require_norm
from gi_eval.data.arrays import Floats
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError, errors_in
from gi_eval.formats.shared.documents import Document
from gi_eval.runtime.feedback import plural
from gi_eval.runtime.files import write_atomically

_SUM_TOLERANCE = 1e-6


class WFA:
    """The function f(x) = α^T A_x1 ... A_xt β, from α, a matrix A for each symbol, and β.

    A string with a symbol that has no matrix gets 0.

    >>> halves = WFA([1], {"a": [[0.5]]}, [0.5])
    >>> halves.evaluate([[], ["a", "a"], ["b"]]).tolist()
    [0.5, 0.125, 0.0]
    >>> round(halves.function_norm(1), 9)
    1.0
    """

    def __init__(self, initial: ArrayLike, transitions: Transitions, final: ArrayLike) -> None:
        self._alphabet = alphabet_of("transitions", transitions)
        self._weights = Weights.checked(initial, transitions, final)

    @classmethod
    def from_dfa(cls, start: Hashable, transitions: Arcs, accepting: Collection[Hashable]) -> "WFA":
        """1 on accepted strings and 0 on others. `transitions` maps (state, symbol) to a state."""
        return automaton_of_dfa(DFA.of_arcs(start, transitions, accepting))

    @classmethod
    def from_pfa(cls, initial: ArrayLike, transitions: Transitions, final: ArrayLike) -> "WFA":
        """The probability of each string. A state's moves and `final` must sum to 1."""
        automaton = cls(initial, transitions, final)
        _require_distributions("initial probabilities", automaton.initial[None])
        choices = np.hstack([*automaton._weights.matrices, automaton.final[:, None]])
        _require_distributions("transition and stopping probabilities", choices)
        return automaton

    @classmethod
    def from_hmm(
        cls, initial: ArrayLike, transitions: ArrayLike, emissions: Mapping[str, ArrayLike]
    ) -> "WFA":
        """The probability that the output starts with each string.

        State i emits a with probability `emissions[a][i]`, then moves by row i of `transitions`.
        """
        start = finite_array("the initial probabilities", initial)
        n = start.size
        moves = finite_array("the transition probabilities", transitions, (n, n))
        require_room(n, len(alphabet_of("emissions", emissions)))
        emitted = {
            a: finite_array(f"the emissions of {a!r}", row, (n,)) for a, row in emissions.items()
        }
        _require_distributions("initial probabilities", start.reshape(1, n))
        _require_distributions("transition probabilities", moves)
        _require_distributions("emissions", np.reshape([*emitted.values()], (len(emitted), n)).T)
        return cls(start, {a: row[:, None] * moves for a, row in emitted.items()}, np.ones(n))

    @classmethod
    def load(cls, path: str | os.PathLike[str], semiring: str | None = None) -> "WFA":
        """Read an automaton from a file.

        From `save`'s JSON, a PAutomaC model, AT&T text, or a DFA in a .dot file.

        `semiring` is "real", "log" or "tropical", for AT&T text that states none.
        """
        return automaton_in(storage.read_document(Path(path)), semiring)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the automaton to a file.

        As AT&T text if the name ends in .att, for Graphviz if in .dot or .gv, else as JSON.
        """
        for ending, text in texts_of(self, Path(path).suffix).items():
            write_atomically(Path(f"{os.fspath(path)}{ending}"), text)

    def __repr__(self) -> str:
        return f"<WFA: {plural(self.states, 'state')}, {plural(len(self._alphabet), 'symbol')}>"

    @property
    def states(self) -> int:
        return self._dfa.states if self._dfa else len(self.initial)

    @property
    def alphabet(self) -> tuple[str, ...]:
        return self._alphabet

    @property
    def initial(self) -> Floats:
        return self._weights.initial

    @property
    def transitions(self) -> dict[str, Floats]:
        return dict(zip(self._alphabet, self._weights.matrices, strict=True))

    @property
    def final(self) -> Floats:
        return self._weights.final

    def evaluate(self, strings: Strings | Iterable[Sequence[str]]) -> Floats:
        """f of each string, a string being a list of symbols."""
        if self._dfa:
            return self._dfa.accepts(as_strings(strings)).astype(float)
        return evaluate(self._alphabet, self._weights, as_strings(strings))

    def weight_norm(self, p: float = 1) -> float:
        """max(‖α‖_p, ‖β‖_q, max_a ‖A_a‖_q) with 1/p + 1/q = 1, for p = 1, 2 or ∞."""
        require_norm(p)
        with one_blas_thread():
            return norms.weight_norm(self._weights, p)

    def function_norm(self, p: float = 2) -> float:
        """‖f‖_p over all strings. It is an error if only an interval is known."""
        lower, upper = self.function_norm_bounds(p)
        if not math.isclose(lower, upper, rel_tol=1e-9):
            raise InputError(
                f"the {p:g}-norm is known only to lie between {lower:.10g} and {upper:.10g}; "
                "function_norm_bounds gives that interval"
            )
        return upper

    def function_norm_bounds(self, p: float) -> tuple[float, float]:
        """An interval that holds ‖f‖_p. Its upper end is inf where none can be proved."""
        require_norm(p)
        with one_blas_thread():
            return norms.function_norm_bounds(self._minimal, p)

    def hankel_singular_values(self) -> Floats:
        """The singular values of the matrix H(u, v) = f(uv), as many as its rank, falling."""
        with one_blas_thread():
            return self._minimal.hankel_singular_values()

    def schatten_norm(self, p: float) -> float:
        """The p-norm of the Hankel singular values."""
        require_norm(p)
        return p_norm(self.hankel_singular_values(), p)

    # An automaton is made with one of the next two, and derives the other when it is needed.
    @cached_property
    def _dfa(self) -> DFA | None:
        return DFA.of_weights(self._alphabet, self._weights)

    @cached_property
    def _weights(self) -> Weights:
        assert self._dfa is not None
        return self._dfa.weights()

    @cached_property
    def _minimal(self) -> Minimal:
        return Minimal(self._weights)


def automaton_in(document: Document, semiring: str | None = None) -> WFA:
    """The automaton that a file holds, in whichever format."""
    if is_dot(document):
        return automaton_of_dfa(read_dfa(document))
    fields = storage.fields_of(document, semiring)
    with errors_in(document.name):
        return WFA(*fields)


def texts_of(automaton: WFA, suffix: str) -> dict[str, str]:
    """The files of the format that a suffix names, by what each adds to the file's name."""
    alphabet, suffix = automaton.alphabet, suffix.lower()
    if suffix in (".dot", ".gv"):
        dfa = dfa_of(automaton)
        return {"": dfa_text(dfa) if dfa else dot_text(alphabet, weights_of(automaton))}
    if suffix == ".att":
        return att_files(alphabet, weights_of(automaton))
    return {"": storage.json_text(alphabet, weights_of(automaton))}


def automaton_of_dfa(dfa: DFA) -> WFA:
    automaton = WFA.__new__(WFA)
    automaton._alphabet, automaton._dfa = dfa.alphabet, dfa
    return automaton


def dfa_of(automaton: WFA) -> DFA | None:
    return automaton._dfa


def automaton_of(alphabet: Sequence[str], weights: Weights) -> WFA:
    return WFA(weights.initial, dict(zip(alphabet, weights.matrices, strict=True)), weights.final)


def weights_of(automaton: WFA) -> Weights:
    return automaton._weights


def _require_distributions(what: str, rows: Floats) -> None:
    if (rows < 0).any():
        raise InputError(f"the {what} hold a negative value")
    for state, total in enumerate(rows.sum(axis=1)):
        if abs(total - 1) > _SUM_TOLERANCE:
            where = f" of state {state}" if len(rows) > 1 else ""
            raise InputError(f"the {what}{where} sum to {total:.7g}, not 1")
