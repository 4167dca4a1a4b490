"""The compiled check of a predicted sentence against a gold one."""

from typing import NamedTuple

from gi_eval.data.arrays import Bools, Ints
from gi_eval.loading.pairing.numbers import NO_KEY
from gi_eval.runtime.kernels import inlined, kernel


class Pairs(NamedTuple):
    gold: Ints
    predicted: Ints
    agree: Bools


class Side(NamedTuple):
    ids: Ints
    offsets: Ints
    optional: Bools


class Spelling(NamedTuple):
    """A gold and a predicted word agree if their rows share a key, or the second is `wild`."""

    gold: Ints
    predicted: Ints
    wild: Bools


@inlined
def _agree(gold: int, predicted: int, keys: Spelling) -> bool:
    agrees = keys.wild[predicted]
    for column in range(keys.gold.shape[1]):
        key = keys.gold[gold, column]
        agrees |= (key != NO_KEY) & (key == keys.predicted[predicted, column])
    return bool(agrees)


@inlined
def _required(optional: Bools) -> int:
    """How many words cannot be passed over."""
    count = 0
    for index in range(len(optional)):
        count += not optional[index]
    return count


@kernel
def match_pairs(
    pairs: Pairs,
    stop: int,
    gold: Side,
    predicted: Side,
    dropped: Bools,
    keys: Spelling,
    links: Ints,
    possible: Bools,
) -> int:
    """Check the pairs in turn; return how many came before one whose agreement equals `stop`."""
    gold_rows, predicted_rows = pairs.gold, pairs.predicted
    gold_ids, predicted_ids = gold.ids, predicted.ids
    for pair in range(len(gold_rows)):
        g, g_stop = gold.offsets[gold_rows[pair]], gold.offsets[gold_rows[pair] + 1]
        p = predicted.offsets[predicted_rows[pair]]
        p_stop = predicted.offsets[predicted_rows[pair] + 1]
        same = 0
        while g_stop - g == p_stop - p and p + same < p_stop:
            if not _agree(gold_ids[g + same], predicted_ids[p + same], keys):
                break
            links[p + same] = g + same
            same += 1
        agrees = p + same == p_stop or _align(
            g, g_stop, p, p_stop, gold, predicted, dropped, keys, links, possible
        )
        pairs.agree[pair] = agrees
        if int(agrees) == stop:
            return pair
    return len(gold_rows)


@kernel
def _align(
    g: int,
    g_stop: int,
    p: int,
    p_stop: int,
    gold: Side,
    predicted: Side,
    dropped: Bools,
    keys: Spelling,
    links: Ints,
    possible: Bools,
) -> bool:
    """Match the words, passing over optional ones on either side."""
    n, m = g_stop - g, p_stop - p
    gold_ids, predicted_ids = gold.ids[g:g_stop], predicted.ids[p:p_stop]
    gold_optional, predicted_optional = gold.optional[g:g_stop], predicted.optional[p:p_stop]
    if _required(gold_optional) > m or _required(predicted_optional) > n:
        return False
    if n + 2 > possible.shape[0] or m + 2 > possible.shape[1]:
        return False
    # possible[i, j]: the rest of gold from i agrees with the rest of the prediction from j.
    possible[n + 1, : m + 2] = possible[: n + 2, m + 1] = False
    for i in range(n, -1, -1):
        for j in range(m, -1, -1):
            possible[i, j] = (
                (i == n and j == m)
                or (possible[i + 1, j] and gold_optional[i])
                or (possible[i, j + 1] and predicted_optional[j])
                or (possible[i + 1, j + 1] and _agree(gold_ids[i], predicted_ids[j], keys))
            )
    i = j = 0
    while possible[0, 0] and j < m:
        can_skip = possible[i + 1, j] and gold_optional[i]
        can_match = possible[i + 1, j + 1] and _agree(gold_ids[i], predicted_ids[j], keys)
        # An unknown-word mark stands for a word that counts, if it can.
        if can_match and not (can_skip and dropped[g + i] and keys.wild[predicted_ids[j]]):
            links[p + j] = g + i
            i, j = i + 1, j + 1
        elif can_skip:
            i += 1
        else:
            links[p + j] = -1
            j += 1
    return bool(possible[0, 0])
