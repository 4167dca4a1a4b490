"""Array types, and the arithmetic of ragged rows stored as one flat array and its offsets."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]


def offsets_of(lengths: ArrayLike, kind: DTypeLike = np.int64) -> Ints:
    """Where each row starts, and where the last one ends.

    >>> offsets_of([2, 0, 3]).tolist()
    [0, 2, 2, 5]
    """
    offsets = np.zeros(np.size(lengths) + 1, kind)
    offsets[1:] = lengths
    np.cumsum(offsets, dtype=kind, out=offsets)
    return offsets


def owners(offsets: Ints) -> Ints:
    """The row of each item.

    >>> owners(np.array([0, 2, 2, 5])).tolist()
    [0, 0, 2, 2, 2]
    """
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The ranges start, ..., start + length - 1, one after another.

    >>> ranges(np.array([7, 0]), np.array([2, 3])).tolist()
    [7, 8, 0, 1, 2]
    """
    offsets = offsets_of(lengths)
    items: Ints = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
    return items


def take_rows(offsets: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """The items of `rows`, and the offsets that they have once taken."""
    lengths = offsets[rows + 1] - offsets[rows]
    return ranges(offsets[rows], lengths), offsets_of(lengths)


def row_sums(values: Ints | Bools, offsets: Ints) -> Ints:
    sums, is_filled = np.zeros(len(offsets) - 1, np.int64), offsets[:-1] < offsets[1:]
    kind = np.int32 if values.dtype == bool else np.int64
    sums[is_filled] = np.add.reduceat(values[: offsets[-1]], offsets[:-1][is_filled], dtype=kind)
    return sums


def number_pairs(one: Ints, other: Ints) -> tuple[Ints, Ints]:
    """Number the distinct pairs of natural numbers in rising order; also give each one's first.

    >>> [each.tolist() for each in number_pairs(np.array([5, 0, 5]), np.array([1, 9, 1]))]
    [[1, 0, 1], [1, 0]]
    """
    keys = one.astype(np.int64) * (int(other.max(initial=0)) + 1) + other
    if keys.max(initial=0) < 4 * len(keys):
        numbers = offsets_of(np.bincount(keys) > 0)[keys]
    else:
        numbers = np.unique(keys, return_inverse=True)[1]
    first = np.full(int(numbers.max(initial=-1)) + 1, len(keys))
    np.minimum.at(first, numbers, np.arange(len(keys)))
    return numbers, first


def recode(ids: Ints, names: Sequence[str]) -> tuple[Ints, tuple[str, ...]]:
    """Renumber by the sorted names in use, so that equal content has equal arrays.

    >>> ids, names = recode(np.array([0, 2, 3]), ["b", "unused", "a", "b"])
    >>> ids.tolist(), names
    ([1, 0, 1], ('a', 'b'))
    """
    seen = np.zeros(len(names), bool)
    seen[ids] = True
    table = np.zeros(len(names), np.int32)
    table[seen], vocabulary = _ranks(tuple(compress(names, seen.tolist())))
    return table[ids], vocabulary


@lru_cache(maxsize=16)
def _ranks(names: tuple[str, ...]) -> tuple[Ints, tuple[str, ...]]:
    """Kept, since the outputs of a parser have the same words, file after file."""
    # Unlike a set, a dict keeps names that were nearly sorted so, and they sort quickly.
    rank = {name: index for index, name in enumerate(sorted(dict.fromkeys(names)))}
    return np.array([rank[name] for name in names], np.int32), tuple(rank)


def intern(items: Iterable[str]) -> tuple[Ints, tuple[str, ...]]:
    """Number the distinct items, in sorted order."""
    index: dict[str, int] = {}
    ids = [index.setdefault(item, len(index)) for item in items]
    return recode(np.array(ids, np.int32), list(index))


def join_coded(parts: Sequence[tuple[Ints, Sequence[str]]]) -> tuple[Ints, tuple[str, ...]]:
    """Concatenate arrays of ids that each have their own names."""
    shifts = offsets_of([len(names) for _, names in parts]).tolist()
    ids = [ids + shift for (ids, _), shift in zip(parts, shifts, strict=False)]
    return recode(np.concatenate(ids), [name for _, names in parts for name in names])


def digest(*parts: NDArray[Any] | str) -> str:
    """A hash of content. Callers fix the arrays' types."""
    state = hashlib.sha256()
    for part in parts:
        if isinstance(part, str):
            data = memoryview(part.encode(errors="surrogatepass"))
        else:
            data = np.ascontiguousarray(part).data
        state.update(data.nbytes.to_bytes(8, "little"))
        state.update(data)
    return state.hexdigest()
