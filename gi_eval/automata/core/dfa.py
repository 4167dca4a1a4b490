"""A DFA as a table of transitions: running it, minimising it, and comparing it with another."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from gi_eval.automata.core.weights import MOST_WEIGHTS, Weights, alphabet_of, require_room
from gi_eval.data.arrays import Bools, Ints
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError

Arcs = Mapping[tuple[Hashable, str], Hashable]


class DFA(NamedTuple):
    """`table[q, a]` is the state after symbol a in state q. A missing arc is -1, and rejects.

    >>> even = DFA.of_arcs("even", {("even", "a"): "odd", ("odd", "a"): "even"}, ["even"])
    >>> even.accepts(Strings.from_lists(["", "a", "aa", "b"])).tolist()
    [True, False, True, False]
    >>> even.counterexample(DFA.of_arcs(0, {}, [0]))
    ['a', 'a']
    """

    alphabet: tuple[str, ...]
    table: Ints
    accepting: Bools
    start: int = 0

    @classmethod
    def of_arcs(cls, start: Hashable, arcs: Arcs, accepting: Collection[Hashable]) -> "DFA":
        if not isinstance(arcs, Mapping) or not all(
            isinstance(key, tuple) and len(key) == 2 for key in arcs
        ):
            raise InputError("a DFA's transitions must map (state, symbol) to a state")
        named = [start, *(state for state, _ in arcs), *arcs.values()]
        states = {state: number for number, state in enumerate(dict.fromkeys(named))}
        symbols = {a: number for number, a in enumerate(dict.fromkeys(a for _, a in arcs))}
        if len(states) * len(symbols) > MOST_WEIGHTS:
            raise InputError(f"a DFA's states times symbols are past the limit of {MOST_WEIGHTS:,}")
        table = np.full((len(states), len(symbols)), -1)
        for (state, symbol), target in arcs.items():
            table[states[state], symbols[symbol]] = states[target]
        is_accepting = np.zeros(len(states), bool)
        for state in accepting:
            if state not in states:
                raise InputError(f"the accepting state {state!r} is not a state of the DFA")
            is_accepting[states[state]] = True
        return cls(alphabet_of("transitions", symbols), table, is_accepting)

    @classmethod
    def of_weights(cls, alphabet: tuple[str, ...], weights: Weights) -> "DFA | None":
        """The DFA that these weights spell, if all are 0 or 1 and no string has two paths."""
        initial, matrices, final = weights
        if not all(((part == 0) | (part == 1)).all() for part in weights) or initial.sum() != 1:
            return None
        if ((arcs := matrices.sum(axis=2)) > 1).any():
            return None
        table = np.where(arcs, matrices.argmax(axis=2), -1).T
        return cls(alphabet, table, final > 0, int(initial.argmax()))

    @property
    def states(self) -> int:
        return len(self.table)

    def weights(self) -> Weights:
        require_room(n := self.states, len(self.alphabet))
        matrices = self.table.T[:, :, None] == np.arange(n)
        parts = np.arange(n) == self.start, matrices, self.accepting
        return Weights(*(part.astype(float) for part in parts)).read_only()

    def accepts(self, strings: Strings) -> Bools:
        # The index -1, of a missing arc or an unknown symbol, finds the added row or column.
        table = np.pad(self.table, (0, 1), constant_values=-1)
        ids, lengths = strings.ids_in(self.alphabet), strings.lengths
        rows, state = np.arange(len(strings)), np.full(len(strings), self.start)
        for position in range(lengths.max(initial=0)):
            rows = rows[lengths[rows] > position]
            state[rows] = table[state[rows], ids[strings.offsets[rows] + position]]
        return np.asarray(np.append(self.accepting, False)[state])

    def completed(self, symbols: Iterable[str] = ()) -> "DFA":
        """The same language with every arc present, over `symbols` too, and no unreachable state.

        Missing arcs lead to a rejecting sink. The start is state 0.
        """
        alphabet = tuple(dict.fromkeys([*self.alphabet, *symbols]))
        added = (0, 1), (0, len(alphabet) - len(self.alphabet))
        table = np.pad(self.table, added, constant_values=-1)
        reached, numbers = [self.start], {self.start: 0}
        for state in reached:
            for target in table[state].tolist():
                if numbers.setdefault(target, len(reached)) == len(reached):
                    reached.append(target)
        renumbered = np.zeros(len(table), np.int64)
        renumbered[reached] = np.arange(len(reached))
        return DFA(alphabet, renumbered[table[reached]], np.append(self.accepting, False)[reached])

    def minimal(self, symbols: Iterable[str] = ()) -> "DFA":
        """The complete DFA with the fewest states, by Moore's refinement of a partition."""
        alphabet, table, accepting, _ = self.completed(symbols)
        _, members, block = np.unique(accepting, return_index=True, return_inverse=True)
        blocks = 0
        while len(members) > blocks:
            blocks = len(members)
            for targets in table.T:
                keys = block * len(table) + block[targets]
                _, members, block = np.unique(keys, return_index=True, return_inverse=True)
        return DFA(alphabet, block[table[members]], accepting[members], int(block[0]))

    def counterexample(self, other: "DFA") -> list[str] | None:
        """A shortest string that only one of the two accepts, or None if they are equivalent."""
        left, right = self.minimal(other.alphabet), other.minimal(self.alphabet)
        columns = [right.alphabet.index(symbol) for symbol in left.alphabet]
        left_rows, right_rows = left.table.tolist(), right.table[:, columns].tolist()
        # A breadth-first search of the product. Each pair keeps the step that first reached it.
        pairs = [(left.start, right.start)]
        steps: dict[tuple[int, int], tuple[tuple[int, int], str] | None] = {pairs[0]: None}
        for pair in pairs:
            if left.accepting[pair[0]] != right.accepting[pair[1]]:
                string = []
                while step := steps[pair]:
                    pair, symbol = step
                    string.append(symbol)
                return string[::-1]
            targets = zip(left_rows[pair[0]], right_rows[pair[1]], strict=True)
            for symbol, target in zip(left.alphabet, targets, strict=True):
                if target not in steps:
                    steps[target] = pair, symbol
                    pairs.append(target)
        return None
