"""Parts of a corpus, each under a name that seeds its random streams; the subsets of a curve."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Ints
from gi_eval.data.corpus import Corpus
from gi_eval.data.parses import Punctuation
from gi_eval.data.spans import Spans
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError, require_count
from gi_eval.runtime.seeds import stream

_USUAL_SIZES = 6
_SMALLEST_USUAL = 10
_MOST_REPEATS = 1_000


@dataclass(frozen=True, eq=False)
class Split:
    corpus: Corpus
    rows: Ints
    name: str

    @classmethod
    def whole(cls, corpus: Corpus) -> "Split":
        return cls(corpus, np.arange(len(corpus)), "all")

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def lengths(self) -> Ints:
        return self.corpus.lengths[self.rows]

    @cached_property
    def gold(self) -> Spans:
        return self.fresh_gold()

    def tokens(self, kind: str) -> Strings:
        tokens = self.corpus.tokens(kind)
        return tokens if self.is_whole else tokens.take(self.rows)

    def within(self, places: Ints, name: str) -> "Split":
        """The sentences at `places` of this part, in corpus order."""
        name = name if self.is_whole else f"{self.name}, {name}"
        return Split(self.corpus, self.rows[np.sort(places)], name)

    def also_in(self, other: "Split") -> Bools:
        """For each sentence, whether `other` has it too, word for word."""
        keys = Strings.concat([self.tokens("words"), other.tokens("words")]).keys()
        theirs = set(keys[len(self) :])
        return np.array([key in theirs for key in keys[: len(self)]], bool)

    def shuffled(self, seed: int, *purpose: object) -> Ints:
        return stream(seed, self.name, *purpose).permutation(len(self))

    def with_punctuation(self) -> "Split":
        return Split(self.corpus.with_punctuation, self.rows, self.name)

    def with_case(self) -> "Split":
        return Split(self.corpus.with_case, self.rows, self.name)

    @property
    def punctuation(self) -> Punctuation:
        offsets = arrays.offsets_of(self.corpus.with_punctuation.lengths)
        tokens, own_offsets = arrays.take_rows(offsets, self.rows)
        return Punctuation(self.corpus.is_scored[tokens], own_offsets)

    @property
    def heads(self) -> Ints | None:
        if (heads := self.corpus.heads) is None:
            return None
        return heads[arrays.take_rows(arrays.offsets_of(self.corpus.lengths), self.rows)[0]]

    @property
    def labels(self) -> Ints | None:
        """+1 for an accepted string, -1 for a rejected one, 0 if unknown; None if all are."""
        labels = self.corpus.source.labels
        if labels is None or not labels.any():
            return None
        return labels[self.corpus.rows[self.rows]]

    @property
    def members(self) -> Bools:
        """For each string, whether it is accepted. In a sample without labels, all are."""
        return np.ones(len(self), bool) if self.labels is None else self.labels > 0

    def fresh_gold(self) -> Spans:
        """The gold brackets, not cached: a study has too many training sets to keep them all."""
        return self.corpus.gold if self.is_whole else self.corpus.gold.take(self.rows)

    @property
    def is_whole(self) -> bool:
        return len(self.rows) == len(self.corpus)


def usual_sizes(sentences: int) -> list[int]:
    """The sizes of a learning curve, if none are given: each is half the next.

    >>> usual_sizes(578)
    [18, 36, 72, 144, 289, 578]
    """
    halved = [sentences >> step for step in range(_USUAL_SIZES - 1, 0, -1)]
    return [*(size for size in halved if size >= _SMALLEST_USUAL), sentences]


def nested_samples(
    whole: Split, sizes: Sequence[int], repeats: int, seed: int
) -> dict[int, list[Split]]:
    """For each size, a subset from each repeat. Within a repeat, each holds the smaller ones."""
    require_count("--repeats", repeats, 1, _MOST_REPEATS)
    for size in sizes:
        require_count("--sizes", size, 1)
        if size > len(whole):
            raise InputError(
                f"--sizes {size} is more than the {len(whole):,} sentences of {whole.corpus.name}"
            )
    orders = [whole.shuffled(seed, "curve", repeat) for repeat in range(repeats)]

    def of_size(size: int) -> list[Split]:
        if size == len(whole):
            return [whole]
        return [
            whole.within(o[:size], f"subset {r} of size {size}") for r, o in enumerate(orders, 1)
        ]

    return {size: of_size(size) for size in sorted(set(sizes)) or usual_sizes(len(whole))}
