"""Two spectral automata, one of constituents and one of other spans, score each span.

A span scores ln(|f+(x)| + floor(x)) - ln(|f-(x)| + floor(x)), where x is its yield. The floor is
a small share of x's unigram probability, so a yield that neither automaton knows scores 0.
"""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from gi_eval.automata.core.weights import Weights
from gi_eval.automata.learning.spectral import MOST_BASIS, HankelBlock, block_weights
from gi_eval.automata.string_counts import StringCounts
from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.spans import Spans
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError, require_count
from gi_eval.inducers.base import BuiltIn, State
from gi_eval.inducers.inputs import Brackets
from gi_eval.inducers.shared.charts import (
    Chart,
    best_trees,
    cubic_batches,
    right_branch,
    without_overlong,
)
from gi_eval.runtime import limits
from gi_eval.runtime.kernels import kernel
from gi_eval.runtime.threads import thread_map

_MOST_STATES = 200
_MOST_WEIGHTS = 10_000_000
_FLOOR = 0.01
# No token is empty, so this name is free for all the rare and unseen ones.
_RARE = ""


@dataclass
class Wfa(BuiltIn):
    """Spectral automata of the yields of + and - spans; the tree with the best log ratio."""

    states: Annotated[int, "states of each automaton"] = 5
    basis: Annotated[int, "prefixes, and suffixes, in each Hankel block"] = 500
    width: Annotated[int, "the widest span to learn from"] = 10

    supervision = "required"
    tokens = "tags"

    weight = 10

    def __post_init__(self) -> None:
        require_count("states", self.states, 1, _MOST_STATES)
        require_count("basis", self.basis, 2, MOST_BASIS)
        require_count("width", self.width, 2, limits.CUBIC_WORDS)

    def fit(self, sentences: Strings, seed: int, brackets: Brackets | None = None) -> None:
        if brackets is None:
            raise InputError("wfa learns from brackets, and was given none")
        self.seed = seed
        self._known = _common_symbols(sentences, _MOST_WEIGHTS // self.states**2)
        coded = self._coded(sentences)
        shares = np.bincount(coded.ids) / len(coded.ids)
        unigram = dict(zip(coded.vocabulary, shares.tolist(), strict=True))
        self._automata = [
            self._learn(coded.substrings(spans.sentence, spans.begin, spans.end), unigram)
            for spans in _signed_spans(sentences.lengths, brackets, self.width)
        ]

    def state(self) -> State:
        state: State = {"known": sorted(self._known)}
        for side, (alphabet, weights) in zip("+-", self._automata, strict=True):
            state[f"alphabet{side}"] = alphabet
            state |= {f"{name}{side}": array for name, array in weights._asdict().items()}
        return state

    def restore(self, state: State) -> None:
        self._known = frozenset(state["known"])
        self._automata = [
            (tuple(state[f"alphabet{s}"]), Weights(*(state[f"{n}{s}"] for n in Weights._fields)))
            for s in "+-"
        ]

    def parse(self, sentences: Strings) -> Spans:
        coded = self._coded(without_overlong(sentences))
        chart = Chart(coded.lengths)
        sides = [(coded.ids_in(alphabet), weights) for alphabet, weights in self._automata]
        scores = np.zeros(chart.size)

        def score(batch: tuple[int, int]) -> None:
            for sign, (ids, weights) in zip((1.0, -1.0), sides, strict=True):
                _add_scores(batch, ids, coded.offsets, chart.offsets, weights, sign, scores)

        thread_map(score, cubic_batches(chart.lengths, self.states), "scoring spans")
        overlong = coded.lengths < sentences.lengths
        self.fallbacks = int(overlong.sum())
        return right_branch(best_trees(chart, scores, self.seed), sentences, overlong)

    def _coded(self, sentences: Strings) -> Strings:
        return sentences.map(lambda symbol: symbol if symbol in self._known else _RARE)

    def _learn(self, yields: Strings, unigram: dict[str, float]) -> tuple[tuple[str, ...], Weights]:
        """An alphabet, and the automaton of f(x) over x's unigram probability."""
        if not len(yields):
            return (), Weights.zero(0)
        block = HankelBlock.of_sample(StringCounts.of(yields), self.basis)
        weights = block_weights(block, self.states, self.seed)
        shares = np.array([unigram[symbol] for symbol in block.alphabet])
        return block.alphabet, weights._replace(matrices=weights.matrices / shares[:, None, None])


def _common_symbols(sentences: Strings, most: int) -> frozenset[str]:
    """Symbols seen once are left out: they teach the automata what to do with unseen ones."""
    counts = np.bincount(sentences.ids)
    commonest = np.argsort(-counts, kind="stable")[:most]
    return frozenset(sentences.vocabulary[symbol] for symbol in commonest if counts[symbol] > 1)


def _signed_spans(lengths: Ints, brackets: Brackets, width: int) -> tuple[Spans, Spans]:
    """The + and the - spans of 2 to `width` tokens."""
    chart = Chart(lengths)
    spans = chart.all_spans()
    # Every tree has its whole sentence, so being left off the list does not make that span -.
    implied = brackets.complete[spans.sentence] & ~spans.covers(lengths)
    signs = -implied.astype(np.int8)
    signs[chart.cells_of(brackets.spans)] = brackets.signs
    signs[(spans.widths < 2) | (spans.widths > width)] = 0
    return spans.keep(signs > 0), spans.keep(signs < 0)


@kernel
def _add_scores(
    batch: tuple[int, int],
    ids: Ints,
    offsets: Ints,
    cells: Ints,
    weights: Weights,
    sign: float,
    scores: Floats,
) -> None:
    """Add sign × ln(1 + |f(x)| / floor) to every span. A negative id makes f zero.

    `ids` [token] and `offsets` [sentence + 1] are the text, and `cells` the offsets of the chart
    `scores` [cell]. The automaton is `initial`, `final` [state] and `matrices` [symbol, from, to].
    """
    initial, matrices, final = weights
    states = len(initial)
    state, after = np.empty(states), np.empty(states)
    for sentence in range(batch[0], batch[1]):
        start, length = offsets[sentence], offsets[sentence + 1] - offsets[sentence]
        for begin in range(length):
            log_scale = 0.0
            for i in range(states):
                state[i] = initial[i] / _FLOOR
            for end in range(begin + 1, length + 1):
                symbol = ids[start + end - 1]
                if symbol < 0:
                    break
                for j in range(states):
                    after[j] = 0.0
                for i in range(states):
                    weight = state[i]
                    for j in range(states):
                        after[j] += weight * matrices[symbol, i, j]
                norm, value = 0.0, 0.0
                for j in range(states):
                    norm += abs(after[j])
                    value += after[j] * final[j]
                if norm == 0:
                    break
                if log_scale == 0:
                    score = math.log(1 + abs(value))
                else:
                    log_value = math.log(abs(value)) + log_scale if value else -math.inf
                    score = max(log_value, 0.0) + math.log1p(math.exp(-abs(log_value)))
                scores[cells[sentence] + end * (end + 1) // 2 + begin] += sign * score
                # A long span would overflow, so a state far from norm 1 is brought back to it.
                if 1e-100 < norm < 1e100:
                    norm = 1.0
                else:
                    log_scale += math.log(norm)
                for j in range(states):
                    state[j] = after[j] * (1 / norm)
