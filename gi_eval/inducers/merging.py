"""AALpy's state-merging learners: RPNI and EDSM for labelled strings, ALERGIA for a sample."""

import warnings
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np

from gi_eval.automata.core.dfa import DFA
from gi_eval.automata.core.weights import Weights, require_room
from gi_eval.automata.languages.automaton import Automaton, Deterministic
from gi_eval.automata.string_counts import StringCounts
from gi_eval.data.arrays import Bools, Floats
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError, require_fraction
from gi_eval.inducers.strings import AutomatonLearner

# The marks around each string for ALERGIA, whose symbols are numbered from 0.
_START, _END = -2, -1
# AALpy's ALERGIA follows a string by recursion.
_LONGEST = 400


@dataclass
class Rpni(AutomatonLearner):
    """Labelled strings: a DFA, by merging each state into the first that agrees with it."""

    # On random labels the time grows as the square of this, and is then about half an hour.
    most_symbols: ClassVar[int] = 1_000_000

    weight = 10

    def fit(self, strings: Strings, labels: Bools) -> None:
        """A DFA gives a string one label, so copies that disagree vote, and a tie rejects."""
        tally = StringCounts.of(strings)
        if (symbols := len(tally.strings.ids)) > self.most_symbols:
            raise InputError(
                f"it learns from up to {self.most_symbols:,} symbols, and the distinct strings "
                f"have {symbols:,}; give fewer with --sizes, or shorter ones with --max-length"
            )
        votes = (tally.sums(np.where(labels, 1.0, -1.0)) > 0).tolist()
        # The order of merges follows that of the strings, so sorting makes it the textbook's.
        data = sorted(zip(map(tuple, tally.strings), votes, strict=True))
        with warnings.catch_warnings(action="ignore"):
            dfa = self._learnt(data)
        arcs = {(q, symbol): r for q in dfa.states for symbol, r in q.transitions.items()}
        accepting = [q for q in dfa.states if q.is_accepting]
        self.language = Deterministic(DFA.of_arcs(dfa.initial_state, arcs, accepting))

    def _learnt(self, data: list[tuple[tuple[str, ...], bool]]) -> Any:
        from aalpy.learning_algs import run_RPNI

        return run_RPNI(data, "dfa", print_info=False)


@dataclass
class Edsm(Rpni):
    """Labelled strings: a DFA, by making first the merge that the most labels support."""

    most_symbols = 100_000

    weight = 100

    def _learnt(self, data: list[tuple[tuple[str, ...], bool]]) -> Any:
        from aalpy.learning_algs import run_EDSM

        return run_EDSM(data, "dfa", print_info=False)


@dataclass
class Alergia(AutomatonLearner):
    """Strings: a probabilistic DFA, by merging states whose futures pass Hoeffding's test."""

    alpha: Annotated[float, "the level of that test; a lower one merges more"] = 0.05

    weight = 10

    def __post_init__(self) -> None:
        require_fraction("alpha", self.alpha)

    def fit(self, strings: Strings) -> None:
        """AALpy learns a Markov chain, in which each state stands for the symbol that enters it."""
        from aalpy.learning_algs import run_Alergia

        if strings.lengths.max() > _LONGEST:
            raise InputError(
                f"alergia learns from up to {_LONGEST} symbols; use --max-length {_LONGEST}"
            )
        rows = np.split(strings.ids, strings.offsets[1:-1])
        chain = run_Alergia([[_START, *row.tolist(), _END] for row in rows], "mc", self.alpha)
        states = dict.fromkeys(q for q in (chain.initial_state, *chain.states) if q.output != _END)
        number, n = {q: place for place, q in enumerate(states)}, len(states)
        require_room(n, len(strings.vocabulary))
        matrices, final = np.zeros((len(strings.vocabulary), n, n)), np.zeros(n)
        for q in states:
            for r, probability in q.transitions:
                if r.output == _END:
                    final[number[q]] += probability
                else:
                    matrices[r.output, number[q], number[r]] += probability
        self.language = Automaton(strings.vocabulary, Weights(np.eye(1, n)[0], matrices, final))

    def log_prob(self, strings: Strings) -> Floats:
        return self.language.log_values(strings)
