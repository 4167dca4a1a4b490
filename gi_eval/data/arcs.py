"""The arcs that a dependency tree of each sentence can have."""

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Ints
from gi_eval.errors import InputError
from gi_eval.runtime import limits


class Arcs:
    """A square of cells [head, dependent] for each sentence, in one flat array.

    The diagonal stands for the arcs from the root.

    >>> [tokens.tolist() for tokens in Arcs(np.array([1, 2])).ends()]
    [[0, 1, 1, 2, 2], [0, 1, 2, 1, 2]]
    """

    def __init__(self, lengths: Ints) -> None:
        self.lengths = lengths.astype(np.int64)
        self.tokens = arrays.offsets_of(self.lengths)
        self.offsets = arrays.offsets_of(self.lengths**2)
        self.size = int(self.offsets[-1])
        if self.size > limits.CHART_CELLS // 4:
            raise InputError(
                f"these sentences have {self.size:,} possible arcs, past the limit of "
                f"{limits.CHART_CELLS // 4:,}; use fewer of them, or --max-length"
            )

    def ends(self) -> tuple[Ints, Ints]:
        """For each cell its head and its dependent, numbered over the tokens of all sentences."""
        start, length = (np.repeat(each, self.lengths) for each in (self.tokens[:-1], self.lengths))
        return np.repeat(np.arange(len(start)), length), arrays.ranges(start, length)
