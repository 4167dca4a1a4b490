"""Schatten norms of a sparse matrix whose cells stay put while their signs are drawn anew."""

import math
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from gi_eval.automata.linear import gram_operator, leading_eigenpairs, p_norm
from gi_eval.data import arrays
from gi_eval.data.arrays import Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array

DENSE_SIDE = 128
_LEADING_VALUES = 16
_LANCZOS_STEPS = 100


class SignMatrix:
    """Σ_i signs[i] e_rows[i] e_columns[i]^T, taken apart into connected blocks.

    Blocks whose shorter side is at most `DENSE_SIDE` give all their singular values. The wide
    ones stay sparse: exact for q = 2 and q = ∞, and otherwise estimated from above.
    """

    def __init__(self, rows: Ints, columns: Ints) -> None:
        rows, columns, side, block = _blocks(rows, columns)
        # Ordered by size, blocks of one size lie together, and the wide ones come last.
        order = np.lexsort((block, side))
        self._side = side[order]
        rows = np.argsort(order)[rows]
        width = int(columns.max()) + 1
        cells, self._cell = np.unique(rows * width + columns, return_inverse=True)
        self._row, self._column = np.divmod(cells, width)
        self._narrow_rows = int(np.searchsorted(self._side, DENSE_SIDE, side="right"))
        self._narrow_cells = int(np.searchsorted(self._row, self._narrow_rows))

    @property
    def has_wide_blocks(self) -> bool:
        return self._narrow_rows < len(self._side)

    def schatten_norm(self, signs: Floats, q: float, random: np.random.Generator) -> float:
        values = np.asarray(np.bincount(self._cell, signs), np.float64)
        if q == 2:
            return p_norm(values, 2)
        narrow, wide = np.split(values, [self._narrow_cells])
        norms = [
            p_norm(self._singular_values(narrow), q) if narrow.any() else 0.0,
            _sparse_norm(_filled(self._wide, wide), q, random) if wide.any() else 0.0,
        ]
        return p_norm(np.array(norms), q)

    @cached_property
    def _narrow(self) -> "csr_array[Any]":
        return _pattern(self._row[: self._narrow_cells], self._column[: self._narrow_cells])

    @cached_property
    def _wide(self) -> "csr_array[Any]":
        return _pattern(self._row[self._narrow_cells :], self._column[self._narrow_cells :])

    def _singular_values(self, values: Floats) -> Floats:
        """The singular values of the matrix with these signs.

        From the Gram matrix of each narrow block, all blocks of one size at a time.
        """
        matrix = _filled(self._narrow, values)
        gram = (matrix @ matrix.T).tocoo()
        side = self._side[: self._narrow_rows]
        sides, firsts = np.unique(side, return_index=True)
        starts = arrays.offsets_of(side)
        place = (np.arange(len(side)) - firsts[np.searchsorted(sides, side)]) % side
        packed = np.zeros(starts[-1])
        packed[starts[gram.row] + place[gram.col]] = gram.data
        squares = [
            np.linalg.eigvalsh(stack.reshape(-1, size, size)).ravel()
            for size, stack in zip(sides, np.split(packed, starts[firsts[1:]]), strict=True)
        ]
        singular: Floats = np.sqrt(np.maximum(np.concatenate(squares), 0))
        return singular


def _blocks(rows: Ints, columns: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """Turn each block so that its rows are its shorter side, which keeps its singular values.

    Returns the new rows and columns and, for each row, its block's number of rows and its block.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    rows = _renumbered(rows)
    height = int(rows.max()) + 1
    columns = _renumbered(columns) + height
    nodes = int(columns.max()) + 1
    graph = coo_array((np.ones(len(rows)), (rows, columns)), shape=(nodes, nodes))
    _, block = connected_components(graph.tocsr(), directed=False)
    heights, widths = np.bincount(block[:height]), np.bincount(block[height:])
    turned = (heights > widths)[block[rows]]
    rows, columns = np.where(turned, columns, rows), np.where(turned, rows, columns)
    used, rows = np.unique(rows, return_inverse=True)
    return rows, columns, np.minimum(heights, widths)[block[used]], block[used]


def _renumbered(ids: Ints) -> Ints:
    return np.unique(ids, return_inverse=True)[1]


def _pattern(rows: Ints, columns: Ints) -> "csr_array[Any]":
    """Cells must come sorted by row and column, which is the order that values come in."""
    from scipy.sparse import csr_array

    return csr_array((np.ones(len(rows)), (_renumbered(rows), _renumbered(columns))))


def _filled(pattern: "csr_array[Any]", values: Floats) -> "csr_array[Any]":
    from scipy.sparse import csr_array

    return csr_array((values, pattern.indices, pattern.indptr), shape=pattern.shape)


def _sparse_norm(matrix: "csr_array[Any]", q: float, random: np.random.Generator) -> float:
    gram = gram_operator(matrix)
    if q < 2:
        return math.pow(_trace_of_power(gram, q / 2, random), 1 / q)
    squares, _ = leading_eigenpairs(gram, 1 if q == math.inf else _LEADING_VALUES, random)
    top = float(squares.max())
    if q == math.inf:
        return math.sqrt(top)
    # The other squares have a known sum, and none exceeds the least of those found.
    rest = max(float(np.sum(matrix.data**2) - squares.sum()), 0) / top
    total = np.sum((squares / top) ** (q / 2)) + rest * (squares.min() / top) ** (q / 2 - 1)
    return math.sqrt(top) * math.pow(total, 1 / q)


def _trace_of_power(gram: Any, power: float, random: np.random.Generator) -> float:
    """Stochastic Lanczos quadrature: E v^T G^power v = tr G^power for a vector v of fair signs.

    For a power between 0 and 1 the error of Gauss quadrature is upward, so a bound stays one.
    """
    from scipy.linalg import eigh_tridiagonal

    size = gram.shape[0]
    vector, previous = random.choice([-1.0, 1.0], size) / math.sqrt(size), np.zeros(size)
    diagonal, beside = [], [0.0]
    for _ in range(_LANCZOS_STEPS):
        step = gram.matvec(vector) - beside[-1] * previous
        diagonal.append(float(step @ vector))
        step -= diagonal[-1] * vector
        beside.append(math.sqrt(step @ step))
        if beside[-1] < 1e-8:
            break
        vector, previous = step / beside[-1], vector
    nodes, vectors = eigh_tridiagonal(diagonal, beside[1:-1], lapack_driver="stev")
    return float(size * np.sum(vectors[0] ** 2 * np.maximum(nodes, 0) ** power))
