"""What a model is asked, and its answer for each string."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gi_eval.automata.core.dfa import DFA
from gi_eval.automata.files.probabilities import END, NextSymbols
from gi_eval.automata.languages.base import LONGEST_SAMPLE, Language
from gi_eval.data.arrays import Floats
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError

_GUESSES = 5


@dataclass(frozen=True, eq=False)
class Questions:
    """What each model is asked about the test strings: their `values`, their `membership`.

    A model is asked for `draws` strings, which `target` judges, and about `target_sample`.
    """

    values: bool = True
    membership: bool = True
    next_symbols: NextSymbols | None = None
    target: Language | None = None
    target_sample: Strings | None = None
    draws: int = 0

    def answers(
        self, model: Language, test: Strings, seed: int
    ) -> tuple[dict[str, Any], list[str]]:
        """Arrays by name, and remarks. A question that the model cannot take gets a remark."""
        found: dict[str, Any] = {}
        remarks = list(model.remarks)
        if model.states:
            found["states"] = model.states
        if self.values:
            found["logs"] = model.log_values(test)
            found["is_distribution"] = np.array(model.is_distribution)
        if self.membership:
            found["accepts"] = model.accepts(test)
        if dfa := model.dfa:
            accepts = found["accepts"] if self.membership else model.accepts(test)
            if np.array_equal(dfa.accepts(test), accepts):
                found |= {f"dfa_{name}": part for name, part in dfa._asdict().items()}
            else:
                remarks.append("its automaton disagrees with accepts, so it is not taken as a DFA")
        if self.next_symbols:
            try:
                found["gains"] = gains(self.next_symbols, *model.next_symbols(test))
            except InputError as error:
                remarks.append(f"no ndcg5: {error}")
        if self.target:
            try:
                drawn = model.sample(self.draws, seed)
            except InputError as error:
                return found, [*remarks, f"no precision or recall: {error}"]
            found["precise"] = self.target.accepts(drawn.strings)
            if self.target_sample:
                found["recalled"] = model.accepts(self.target_sample)
            remarks += redrawn(drawn.abandoned)
        return found, remarks


def pop_dfa(answers: dict[str, Any]) -> DFA | None:
    """Take the arrays of a DFA out of a model's answers."""
    if "dfa_table" not in answers:
        return None
    alphabet, table, accepting, start = (answers.pop(f"dfa_{name}") for name in DFA._fields)
    return DFA(tuple(alphabet.tolist()), table, accepting, int(start))


def redrawn(abandoned: int) -> list[str]:
    remark = f"{abandoned:,} of its draws passed {LONGEST_SAMPLE} symbols, and were made again"
    return [remark] if abandoned else []


def gains(target: NextSymbols, alphabet: tuple[str, ...], probabilities: Floats) -> Floats:
    """Σ p(k-th guess) / log2(k + 1) over five guesses, as a share of the best that can be had."""
    symbols = (*alphabet, END)
    guesses = np.argsort(-probabilities, axis=1, kind="stable")[:, :_GUESSES]
    true = [
        [known.get(symbols[guess], 0.0) for guess in row]
        for known, row in zip(target.probabilities, guesses.tolist(), strict=True)
    ]
    return np.asarray(true @ (1 / np.log2(np.arange(guesses.shape[1]) + 2)) / target.best)
