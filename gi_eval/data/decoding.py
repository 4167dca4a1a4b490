"""From what neural parsers give, span scores or distances between words, to a binary tree."""

import math
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gi_eval.data.arrays import Bools, Floats, Ints
from gi_eval.errors import InputError
from gi_eval.runtime.kernels import brief_kernel
from gi_eval.runtime.seeds import stream

DECODED = ("scores", "distances")
# Room for rounding in the logarithm of a certain sentence.
MOST_LOG_PROB = 1e-6
_NO_CHART, _NO_DISTANCES, _NO_CHOICES = np.zeros((0, 0)), np.zeros(0), np.zeros(0, np.int64)


@dataclass(frozen=True)
class Decoder:
    """Makes trees of scores or distances. `seed` breaks ties: a fixed rule would favour one side.

    >>> Decoder().spans({"distances": [1, 5, 2]}, words=4, sentence=0).tolist()
    [[0, 4], [2, 4], [0, 2]]
    """

    seed: int = 0
    bias: float = 0.0
    # Whether text may stand for a parse, as with --lenient.
    lenient: bool = False

    def spans(self, record: Mapping[str, Any], words: int, sentence: int) -> Ints:
        """The tree of a record, as rows of (begin, end). `sentence` names its ties."""
        if record.get("scores") is not None and record.get("distances") is not None:
            raise InputError("there are both scores and distances; give one of them")
        spans, choices = np.empty((max(words - 1, 0), 2), np.int32), _NO_CHOICES
        if decoded_from(record) == "scores":
            sums, ties = _best_sums(_checked_scores(record["scores"], words)), None
            while (equals := _split(sums, _NO_DISTANCES, choices, spans)) > 1:
                ties = ties or stream(self.seed, "ties", sentence)
                choices = np.append(choices, ties.integers(equals))
            if not equals:
                raise InputError("every binary tree has a span whose score is -inf")
            return spans
        distances = _numbers(record["distances"], "distances", (max(words - 1, 0),), words)
        if np.count_nonzero(np.isfinite(distances)) < len(distances):
            place = int(np.argmin(np.isfinite(distances)))
            raise InputError(f"distances[{place}] is {_spelt(distances[place])}")
        distances = biased(distances, self.bias) if self.bias else distances
        if _split(_NO_CHART, distances, choices, spans) > 1:
            order = stream(self.seed, "ties", sentence).permutation(len(distances))
            _split(_NO_CHART, np.lexsort((order, distances)).argsort() * 1.0, choices, spans)
        return spans


def decoded_from(record: Mapping[str, Any]) -> str | None:
    """The key whose numbers give the record's tree, if no spans do. A null gives way to others."""
    if record.get("spans") is not None or record.keys().isdisjoint(DECODED):
        return None
    is_null = record.get("scores") is None and record.get("distances") is not None
    return "scores" if "scores" in record and not is_null else "distances"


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


@brief_kernel
def _best_sums(scores: Floats) -> Floats:
    """The greatest sum of `scores` over a binary tree on each span; both are [begin, end].

    Every tree has the single words and the whole sentence, so their scores are not added.
    """
    words = len(scores) - 1
    sums = np.zeros((words + 1, words + 1))
    for width in range(2, words):
        for begin in range(words - width + 1):
            end, most = begin + width, -np.inf
            for middle in range(begin + 1, end):
                most = max(most, sums[begin, middle] + sums[end, middle])
            # The mirror image lets the loop above read both halves along rows.
            sums[begin, end] = sums[end, begin] = most + scores[begin, end]
    return sums


@brief_kernel
def _split(sums: Floats, distances: Floats, choices: Ints, spans: Ints) -> int:
    """Fill `spans` [node, 2] top down, by `distances` [word - 1] or else by `sums` [begin, end].

    `choices` [tie] says which of the best places to take at each tie. It returns 1 when it is
    done, and else how many places are best where it stopped: none, or a tie past `choices`.
    """
    waiting, ties = [(0, len(spans) + 1)], 0
    for node in range(len(spans)):
        begin, end = waiting.pop()
        spans[node, 0], spans[node, 1] = begin, end
        choice, most, equals, best = choices[ties] if ties < len(choices) else -1, -np.inf, 0, 0
        for at in range(begin + 1, end):
            score = distances[at - 1] if len(distances) else sums[begin, at] + sums[end, at]
            if score > most:
                most, equals, best = score, 1, at
            elif score == most and equals:
                best, equals = at if equals == choice else best, equals + 1
        if equals == 0 or (equals > 1 and choice < 0):
            return equals
        ties += equals > 1
        for part in ((begin, best), (best, end)):
            if part[1] - part[0] > 1:
                waiting.append(part)
    return 1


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
        array = _as_array(value)
    except ValueError:
        raise InputError(f"the rows of the {what} differ in length") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"the {what} must be numbers")
    if array.shape != shape:
        meaning = "[i][j] scores the span (i, j)" if shape[1:] else "one between each two words"
        raise InputError(
            f"the {what} have the shape {array.shape}, and {words} words need {shape}: {meaning}"
        )
    return np.ascontiguousarray(array, float)


def _as_array(value: Any) -> NDArray[Any]:
    # Tensors with gradients, or on a GPU, raise these.
    with suppress(RuntimeError, TypeError):
        if (array := np.asarray(value)).dtype != object:
            return array
    return np.asarray(_without_tensors(value))


def _without_tensors(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [item if type(item) is float else _without_tensors(item) for item in value]
    if value is None:
        # Most writers of JSON spell NaN and the infinities as null.
        return math.nan
    return value if isinstance(value, np.ndarray) else plain(value)


def _checked_scores(value: Any, words: int) -> Floats:
    scores = _numbers(value, "scores", (words + 1, words + 1), words)
    is_span = _is_span(words)
    above = scores[is_span]
    if not (most := above.max(initial=-np.inf)) < np.inf:
        begin, end = np.argwhere(is_span & ~(scores < np.inf))[0]
        raise InputError(f"scores[{begin}][{end}] is {_spelt(scores[begin, end])}")
    if words > 2 and above.min() == most and (scores.T[is_span].min() < scores.T[is_span].max()):
        raise InputError("the scores are all below the diagonal; [i][j] scores the span (i, j)")
    return scores


@lru_cache
def _is_span(words: int) -> Bools:
    return ~np.tri(words + 1, dtype=bool)


def _spelt(number: float) -> str:
    return "NaN or null" if math.isnan(number) else "infinite"
