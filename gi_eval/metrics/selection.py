"""How much choosing the best of several outputs on gold flatters it. This takes no fit.

Random signs halve the sentences. With F the metric, Z(h) is half of F(h) on the + sentences less
F(h) on the - ones, and the mean of max_h Z(h) is the centred Rademacher complexity of the outputs.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np

from gi_eval.data.arrays import Bools, Floats
from gi_eval.data.notes import Note
from gi_eval.data.table import Row
from gi_eval.metrics.base import Metric
from gi_eval.metrics.significance import interval
from gi_eval.runtime.seeds import stream

DRAWS = 1_000
# The limit is a large-sample one. On 20 sentences it held in only about 91% of trials.
LEAST_FOR_LIMIT = 30
_BLOCK_CELLS = 2**20
_TIE = 1e-9
_NOTE = (
    "expected: what the best output should score on new text, from choosing on a random half and "
    "scoring on the other. at least: a one-sided 95% limit that allows for the choice (for a "
    "loss, at most)."
)
_TOO_FEW = f"The best output has no limit on under {LEAST_FOR_LIMIT} sentences, or with no mistake."


class Best(NamedTuple):
    """The best output's score, what to expect of it on new text, and its 95% limit."""

    score: float
    expected: float
    limit: float

    @classmethod
    def of(
        cls, metric: Metric, outputs: Sequence[Floats], seed: int, select_on: int | None = None
    ) -> "Best":
        """From each output's statistics by sentence, or as [sentence, seed, statistic].

        Seeds are averaged, and so are outputs that tie. `expected` is of the output that is best
        on `select_on` sentences, or on half of them.
        """
        statistics, sign = np.stack(outputs, axis=1), 1 if metric.higher_is_better else -1
        statistics = statistics.reshape(*statistics.shape[:2], -1, statistics.shape[-1])
        sentences, totals = len(statistics), statistics.sum(axis=0)

        def drawn(size: int) -> Floats:
            """The totals of `size` random sentences, as [draw, output, seed, statistic]."""
            columns = statistics.reshape(sentences, -1)
            parts = np.concatenate([part @ columns for part in _parts(sentences, size, seed)])
            return parts.reshape(-1, *totals.shape)

        def score(sums: Floats) -> Floats:
            return np.asarray(sign * metric.score(sums).mean(axis=-1))

        best, plus = (scores := score(totals)).max(), drawn(size := sentences // 2)
        limit = best - np.quantile((score(plus) - score(totals - plus)).max(axis=1) / 2, 0.95)
        if select_on and select_on < sentences:
            plus = drawn(size := select_on)
        on_plus = score(plus)
        is_chosen = on_plus >= on_plus.max(axis=1, keepdims=True) - _TIE
        expected = score(totals - plus).mean(axis=1, where=is_chosen).mean()
        if 2 * size > sentences:
            # The mean of a ratio over a few sentences is another metric, so the draws are pooled.
            shares = is_chosen / is_chosen.sum(axis=1, keepdims=True)
            expected = score(np.tensordot(shares, totals - plus) / len(shares))
        if metric.key in metric.proportions:
            # Halves show too little spread where mistakes are few, and this interval is exact.
            seeds = list(statistics[:, scores.argmax()].swapaxes(0, 1))
            limit = min(limit, interval(metric, seeds, seed)[0] or 0)
        limit = np.clip(sign * limit, *metric.limits)
        return cls(float(sign * best), float(sign * expected), float(limit))


def best_columns(
    metric: Metric, outputs: Sequence[Floats], seed: int, select_on: int | None = None
) -> Row:
    """`KEY_best`, `KEY_best_expected`, `KEY_best_low` and `selection_optimism`."""
    key, sentences = f"{metric.key}_best", len(outputs[0])
    if sentences < 2:
        choose = max if metric.higher_is_better else min
        row: Row = {key: choose(float(np.mean(metric.score(e.sum(axis=0)))) for e in outputs)}
        return row | dict.fromkeys((f"{key}_expected", f"{key}_low", "selection_optimism"))
    best = Best.of(metric, outputs, seed, select_on)
    excess = best.score - best.expected
    has_limit = sentences >= LEAST_FOR_LIMIT and abs(best.score - best.limit) > _TIE
    return {
        key: best.score,
        f"{key}_expected": best.expected,
        f"{key}_low": best.limit if has_limit else None,
        "selection_optimism": excess if metric.higher_is_better else -excess,
    }


def notes_on_best(metric: Metric, rows: list[Row]) -> list[Note]:
    key = f"{metric.key}_best"
    limits = [row[f"{key}_low"] for row in rows if row.get(key) is not None]
    texts = [_NOTE, _TOO_FEW] if None in limits else [_NOTE] if limits else []
    return [Note.on_column(text, key) for text in texts]


def _parts(sentences: int, size: int, seed: int) -> Iterator[Bools]:
    """Blocks of subsets of `size` sentences: all of them if they are few, else random ones."""
    if comb(sentences, min(size, sentences - size, DRAWS)) <= DRAWS:
        places = np.arange(sentences)
        yield np.array([np.isin(places, part) for part in combinations(range(sentences), size)])
        return
    random, step = stream(seed, "selection"), max(_BLOCK_CELLS // sentences, 1)
    for start in range(0, DRAWS // 2, step):
        count = min(step, DRAWS // 2 - start)
        ranks = random.permuted(np.tile(np.arange(sentences), (count, 1)), axis=1)
        # Both ends of each order serve, so that the luck of one half cancels that of the other.
        yield np.concatenate([ranks < size, ranks >= sentences - size])
