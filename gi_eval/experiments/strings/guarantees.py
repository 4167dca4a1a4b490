"""What can be proved of a DFA: a bound on its error, and whether it equals the target."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gi_eval.automata.bounds.counting import error_bound
from gi_eval.automata.core.dfa import DFA
from gi_eval.data.arrays import Bools, Ints, row_sums
from gi_eval.data.notes import Level, Note
from gi_eval.data.splits import Split
from gi_eval.data.table import Row
from gi_eval.metrics.base import Output

DELTA = 0.05
# Two samples of one source are taken for samples of different ranges at most this often.
_FALSE_ALARM = 1e-6
NO_DFA = "its automaton is no DFA"


class Fit(NamedTuple):
    """A model's DFA, if it is one; and for a learner, the strings that bound its error.

    These are its training strings, or under cross-validation all the folds. The bound holds for
    all DFAs at once, so it does not matter which of the strings a learner saw.
    """

    dfa: DFA | None
    sample: Split | None


def error_at_most(dfa: DFA, sample: Split, tokens: str, delta: float) -> float:
    """The bound in per cent, from the labelled strings of a sample, over its corpus's alphabet."""
    labels, strings = sample.labels, sample.tokens(tokens)
    assert labels is not None
    minimal = dfa.minimal(sample.corpus.tokens(tokens).vocabulary)
    wrong = np.count_nonzero((minimal.accepts(strings) != (labels > 0)) & (labels != 0))
    m, k = int(np.count_nonzero(labels)), len(minimal.alphabet)
    return 100 * error_bound(int(wrong), m, minimal.states, k, delta)


def guarantee(outputs: Sequence[Output], tokens: str, by_length: bool, delta: float = DELTA) -> Row:
    """`error_at_most` for the worst fit of a row, or else why there is none.

    The samples of its seeds and repeats share δ, so that the bound holds for all its fits at once.
    """
    fits: list[Fit] = [fit for output in outputs for fit in output.answers.get("fits", ())]
    samples, dfas = [fit.sample for fit in fits if fit.sample], [fit.dfa for fit in fits if fit.dfa]
    if not samples or not all("states" in output.facts for output in outputs):
        return {}
    test = outputs[0].split
    if len(dfas) < len(fits):
        return {} if test.labels is None else {"no_guarantee": NO_DFA}
    if any(sample.labels is None or not sample.labels.any() for sample in samples):
        return {"no_guarantee": "its training strings have no labels"}
    for unlike in filter(None, (how_unlike(sample, test, tokens) for sample in samples)):
        return {"no_guarantee": f"the bound does not cover a test with {unlike} than in training"}
    if by_length:
        return {"no_guarantee": "the bound is on all lengths together; leave out --by length"}
    share = delta / len({sample.tokens(tokens).digest for sample in samples})
    bounds = (error_at_most(*each, tokens, share) for each in zip(dfas, samples, strict=True))
    most = max(bounds)
    if any(_refutes(output, most) for output in outputs):
        return {"no_guarantee": "the test has far more errors than one drawn as in training would"}
    return {"error_at_most": most, "delta": delta}


def _refutes(output: Output, bound: float) -> bool:
    """Whether so many mistakes on the test are all but impossible at this true error."""
    from scipy.special import bdtrc

    if (labels := output.split.labels) is None or "accepts" not in output.answers:
        return False
    wrong = np.count_nonzero((output.answers["accepts"] != (labels > 0)) & (labels != 0))
    return bool(bdtrc(wrong - 1, np.count_nonzero(labels), bound / 100) < _FALSE_ALARM)


def how_unlike(sample: Split, test: Split, tokens: str) -> str | None:
    """What shows that the test strings were not drawn as the training strings were, if anything."""
    strings, known = test.tokens(tokens), sample.corpus.tokens(tokens).vocabulary
    has_new_symbol = row_sums(strings.ids_in(known) < 0, strings.offsets) > 0
    if differ_in_range(sample.lengths, test.lengths):
        return "other lengths"
    if differ_in_range(np.zeros(len(sample), bool), has_new_symbol):
        return "other symbols"
    has_other_labels = test.labels is not None and differ_in_range(sample.members, test.members)
    return "other labels" if has_other_labels else None


def differ_in_range(one: Ints | Bools, other: Ints | Bools) -> bool:
    """Whether either sample has more values outside the other's range than sampling explains.

    If both have one source, the j greatest values are all of one sample with probability at most
    its share of the values, to the power j; and likewise the j least.
    """
    return any(
        max(np.sum(own > rest.max()), np.sum(own < rest.min())) * math.log1p(len(rest) / len(own))
        > -math.log(_FALSE_ALARM)
        for own, rest in ((one, other), (other, one))
    )


def equivalence(outputs: Sequence[Output], target: DFA | None) -> Row:
    """Whether every fit has the target's language, and if not, a shortest counterexample."""
    dfas = [fit.dfa for output in outputs for fit in output.answers.get("fits", ())]
    if not (target and dfas and all(dfas)):
        return {}
    found = [string for dfa in dfas if (string := dfa.counterexample(target)) is not None]
    shortest = " ".join(min(found, key=len)) if found else None
    return {"equivalent": not found, "counterexample": shortest}


def mark_chosen(rows: list[Row]) -> None:
    """Mark the least bound among the rows of the largest sample.

    Those share their strings, on which the bound holds for all DFAs at once. A choice among
    different samples could pick the one on which it fails.
    """
    bounded = [row for row in rows if "error_at_most" in row]
    largest = max((row.get("size", 0) for row in bounded), default=0)
    rivals = [row for row in bounded if row.get("size", 0) == largest]
    least = min(rivals, key=lambda row: row["error_at_most"], default=None)
    for row in bounded:
        row["chosen"] = row is least


def notes_on(rows: list[Row]) -> list[Note]:
    notes = []
    for name, why in dict.fromkeys((row["inducer"], row.get("no_guarantee")) for row in rows):
        if why:
            level = Level.COLUMN if why == NO_DFA else Level.FIGURE
            notes.append(Note(f"no guarantee, since {why}.", level).about(name))
    if delta := next((row["delta"] for row in rows if "error_at_most" in row), None):
        text = (
            f"error at most: with probability {1 - delta:g}, the DFA's true error in per cent, on "
            "strings drawn as the training strings were. It needs no test, and stays true for the "
            "row that is chosen for the least. From 50 it is vacuous."
        )
        notes.append(Note.on_column(text, "error_at_most"))
    return notes
