"""From what neural parsers give, span scores or distances between words, to a binary tree."""

import math
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from gi_eval.data.arrays import Floats
from gi_eval.errors import InputError
from gi_eval.runtime.seeds import stream

DECODED = ("scores", "distances")
# Room for rounding in the logarithm of a certain sentence.
MOST_LOG_PROB = 1e-6


@dataclass(frozen=True)
class Decoder:
    """Makes trees of scores or distances. `seed` breaks ties: a fixed rule would favour one side.

    >>> Decoder().spans({"distances": [1, 5, 2]}, words=4, sentence=0)
    [(0, 4), (2, 4), (0, 2)]
    """

    seed: int = 0
    bias: float = 0.0
    # Whether text may stand for a parse, as with --lenient.
    lenient: bool = False

    def spans(self, record: Mapping[str, Any], words: int, sentence: int) -> list[tuple[int, int]]:
        """The tree of a record with `scores` or `distances`. `sentence` names its ties."""
        if all(record.get(key) is not None for key in DECODED):
            raise InputError("there are both scores and distances; give one of them")
        if decoded_from(record) == "scores":
            scores = _checked_scores(record["scores"], words)
            return best_tree(scores, stream(self.seed, "ties", sentence))
        distances = _numbers(record["distances"], "distances", (max(words - 1, 0),), words)
        if not np.isfinite(distances).all():
            place = int(np.argmin(np.isfinite(distances)))
            raise InputError(f"distances[{place}] is {_spelt(distances[place])}")
        values = (biased(distances, self.bias) if self.bias else distances).tolist()
        if len(set(values)) < len(values):
            order = stream(self.seed, "ties", sentence).permutation(len(values))
            values = list(zip(values, order.tolist(), strict=True))
        return top_down(values)


def decoded_from(record: Mapping[str, Any]) -> str | None:
    """The key whose numbers give the record's tree, if no spans do. A null gives way to others."""
    keys = [key for key in DECODED if key in record and record.get("spans") is None]
    return min(keys, key=lambda key: record[key] is None, default=None)


def biased(distances: Floats, bias: float) -> Floats:
    """d_i + bias · mean(d) · (1 - (i - 1) / (m - 1)), of Kim, Choi, Edmiston and Lee (2020).

    The mean is of absolute values, or negative distances would turn the bias to the left.

    >>> biased(np.array([1.0, 2.0, 3.0]), 0.5).tolist()
    [2.0, 2.5, 3.0]
    """
    if len(distances) < 2:
        return distances
    slope = np.arange(len(distances) - 1, -1, -1) / (len(distances) - 1)
    shifted: Floats = distances + bias * np.abs(distances).mean() * slope
    return shifted


def top_down(distances: list[Any]) -> list[tuple[int, int]]:
    """The spans that come of splitting at the greatest distance, and so on in each part."""
    spans, waiting = [], [(0, len(distances) + 1)]
    while waiting:
        begin, end = waiting.pop()
        if end - begin > 1:
            spans.append((begin, end))
            middle = distances.index(max(distances[begin : end - 1]), begin) + 1
            waiting += [(begin, middle), (middle, end)]
    return spans


def best_tree(scores: Floats, ties: np.random.Generator) -> list[tuple[int, int]]:
    """The binary tree whose spans have the greatest sum, for scores of any scale.

    Every tree has the single words and the whole sentence, so their scores are not added.
    """
    words = len(scores) - 1
    # The greatest sum within a span, by its width and by where it begins, or where it ends.
    by_begin, by_end = np.zeros((2, words + 1, words + 1))
    for width in range(2, words):
        count = words - width + 1
        halves = by_begin[1:width, :count] + by_end[width - 1 : 0 : -1, width:]
        by_begin[width, :count] = by_end[width, width:] = halves.max(0) + scores.diagonal(width)
    spans, waiting = [], [(0, words)]
    while waiting:
        begin, end = waiting.pop()
        if (width := end - begin) > 1:
            spans.append((begin, end))
            sums = (by_begin[1:width, begin] + by_end[width - 1 : 0 : -1, end]).tolist()
            if (most := max(sums)) == -math.inf:
                raise InputError("every binary tree has a span whose score is -inf")
            best = [middle for middle, total in enumerate(sums, begin + 1) if total == most]
            middle = best[ties.integers(len(best))] if best[1:] else best[0]
            waiting += [(begin, middle), (middle, end)]
    return spans


def log_prob_of(record: Mapping[str, Any]) -> float:
    """A record's `log_prob`, or NaN if it has none."""
    if (value := plain(record.get("log_prob"))) is None:
        return math.nan
    if isinstance(value, bool) or not isinstance(value, int | float) or not value <= MOST_LOG_PROB:
        raise InputError(f"log_prob must be one number, 0 or less, not {value!r:.40}")
    return -math.inf if value < -sys.float_info.max else float(value)


def plain(value: Any) -> Any:
    """An array as lists and numbers. Unlike numpy, this takes tensors with gradients, on a GPU."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return np.asarray(value).tolist() if hasattr(value, "__array__") else value


def _numbers(value: Any, what: str, shape: tuple[int, ...], words: int) -> Floats:
    try:
        array = np.asarray(_without_tensors(value))
    except ValueError:
        raise InputError(f"the rows of the {what} differ in length") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"the {what} must be numbers")
    if array.shape != shape:
        meaning = "[i][j] scores the span (i, j)" if shape[1:] else "one between each two words"
        raise InputError(
            f"the {what} have the shape {array.shape}, and {words} words need {shape}: {meaning}"
        )
    return array.astype(float)


def _without_tensors(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [item if type(item) is float else _without_tensors(item) for item in value]
    if value is None:
        # Most writers of JSON spell NaN and the infinities as null.
        return math.nan
    return value if isinstance(value, np.ndarray) else plain(value)


def _checked_scores(value: Any, words: int) -> Floats:
    scores = _numbers(value, "scores", (words + 1, words + 1), words)
    is_span = ~np.tri(words + 1, dtype=bool)
    if len(wrong := np.argwhere(is_span & ~(scores < np.inf))):
        begin, end = wrong[0]
        raise InputError(f"scores[{begin}][{end}] is {_spelt(scores[begin, end])}")
    above, below = scores[is_span], scores.T[is_span]
    if words > 2 and above.min() == above.max() and below.min() < below.max():
        raise InputError("the scores are all below the diagonal; [i][j] scores the span (i, j)")
    return scores


def _spelt(number: float) -> str:
    return "NaN or null" if math.isnan(number) else "infinite"
