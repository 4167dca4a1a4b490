"""A PCFG in Chomsky normal form that has every possible rule, and its vocabulary."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gi_eval.data.arrays import Floats, Ints
from gi_eval.data.strings import Strings
from gi_eval.inducers.base import Rules, State

# The rules grow with its cube: this many have 2.4 million.
MOST_NONTERMINALS = 64
_LONGEST_ENDING = 3
# A class needs this many different rare words.
_CLASS_SIZE = 20


class Weights(NamedTuple):
    """A number for each rule. The symbols are the nonterminals, and then the preterminals.

    The start symbol may be a preterminal, so that one word is a sentence too.
    """

    # [symbol]
    root: Floats
    # [nonterminal, left symbol, right symbol]
    rules: Floats
    # [preterminal, word]
    words: Floats

    def as_type(self, kind: type[np.floating]) -> "Weights":
        return Weights(*(part.astype(kind) for part in self))

    def normalised(self) -> "Weights":
        """The rules of each symbol sum to 1."""
        return Weights(
            self.root / self.root.sum(),
            self.rules / self.rules.sum((1, 2), keepdims=True),
            self.words / self.words.sum(1, keepdims=True),
        )


@dataclass(frozen=True, eq=False)
class DenseGrammar:
    """The weights, with the binary rules cut into the three matrices that the kernel uses."""

    weights: Weights

    @property
    def nonterminals(self) -> int:
        return len(self.weights.rules)

    @cached_property
    def inner(self) -> Floats:
        """[parent, left nonterminal × right nonterminal]"""
        count = self.nonterminals
        return self.weights.rules[:, :count, :count].reshape(count, -1)

    @cached_property
    def word_first(self) -> Floats:
        """[right symbol × parent, left preterminal]"""
        block = self.weights.rules[:, self.nonterminals :]
        return block.transpose(2, 0, 1).reshape(-1, len(self.weights.words))

    @cached_property
    def word_last(self) -> Floats:
        """[left nonterminal × parent, right preterminal]"""
        block = self.weights.rules[:, : self.nonterminals, self.nonterminals :]
        return block.transpose(1, 0, 2).reshape(-1, len(self.weights.words))

    def likeliest_rules(self, vocabulary: "Vocabulary", count: int) -> Rules:
        """Under the names that its trees have. A class of rare words is written as `<rare-ing>`."""
        names = [f"NT-{symbol}" for symbol in range(self.nonterminals)]
        names += [f"T-{symbol}" for symbol in range(len(self.weights.words))]
        pairs = [f"{left} {right}" for left in names for right in names]
        words = [*vocabulary.words, *(f"<rare-{e}>" if e else "<rare>" for e in vocabulary.endings)]
        sides = [(pairs, each.ravel()) for each in self.weights.rules]
        sides += [(words, each) for each in self.weights.words]
        return {
            name: [[side[at], float(row[at])] for at in np.argsort(-row, kind="stable")[:count]]
            for name, (side, row) in zip(names, sides, strict=True)
        }


class Gradient:
    """The gradient of ln P, summed over batches. Times the weights, it is the expected counts."""

    def __init__(self, grammar: DenseGrammar) -> None:
        self.root = np.zeros_like(grammar.weights.root)
        self.words = np.zeros_like(grammar.weights.words)
        self.inner = np.zeros_like(grammar.inner)
        self.word_first = np.zeros_like(grammar.word_first)
        self.word_last = np.zeros_like(grammar.word_last)

    def total(self) -> Weights:
        count, symbols = len(self.inner), len(self.root)
        rules = np.empty((count, symbols, symbols), self.root.dtype)
        rules[:, :count, :count] = self.inner.reshape(count, count, count)
        rules[:, count:] = self.word_first.reshape(symbols, count, -1).transpose(1, 2, 0)
        rules[:, :count, count:] = self.word_last.reshape(count, count, -1).transpose(1, 0, 2)
        return Weights(self.root, rules, self.words)


@dataclass(frozen=True)
class Vocabulary:
    """A word that was rare in training, or absent, stands for its longest ending that has a class.

    >>> text = Strings.from_lists([["the", f"{letter}ing"] for letter in "abcdefghijklmnopqrst"])
    >>> vocabulary = Vocabulary.of(text, min_count=3)
    >>> vocabulary
    Vocabulary(words=('the',), endings=('', 'ing'))
    >>> vocabulary.ids(Strings.from_lists([["the", "sing", "flying", "owl"]])).tolist()
    [0, 2, 2, 1]
    """

    words: tuple[str, ...]
    # The empty ending is always among them, so every word has a class.
    endings: tuple[str, ...]

    @classmethod
    def of(cls, sentences: Strings, min_count: int) -> "Vocabulary":
        counted = list(zip(sentences.vocabulary, np.bincount(sentences.ids).tolist(), strict=True))
        rare = [_masked(word) for word, count in counted if count < min_count]
        endings = {""}
        for size in range(_LONGEST_ENDING, 0, -1):
            sizes = Counter(word[-size:] for word in rare)
            endings.update(ending for ending, count in sizes.items() if count >= _CLASS_SIZE)
            rare = [word for word in rare if word[-size:] not in endings]
        frequent = tuple(word for word, count in counted if count >= min_count)
        return cls(frequent, tuple(sorted(endings)))

    @classmethod
    def restored(cls, state: State) -> "Vocabulary":
        return cls(tuple(state["vocabulary"]), tuple(state["endings"]))

    def state(self) -> State:
        return {"vocabulary": self.words, "endings": self.endings}

    def __len__(self) -> int:
        return len(self.words) + len(self.endings)

    def ids(self, sentences: Strings) -> Ints:
        """The number of each token."""
        words = {word: index for index, word in enumerate(self.words)}
        classes = {ending: index for index, ending in enumerate(self.endings, len(words))}

        def class_of(word: str) -> int:
            endings = (word[-size:] for size in range(_LONGEST_ENDING, 0, -1))
            return classes[next(filter(classes.__contains__, endings), "")]

        table = [words[w] if w in words else class_of(_masked(w)) for w in sentences.vocabulary]
        return np.array(table, np.int32)[sentences.ids]

    def merged_words(self, sentences: Strings) -> dict[str, str]:
        """A class's ending is its words' own from its last 0 on, since 0 stands for any number."""
        words = Strings.from_lists([sentences.vocabulary])
        classes = (self.ids(words) - len(self.words)).tolist()
        found = zip(sentences.vocabulary, classes, strict=True)
        return {word: self.endings[at].rpartition("0")[2] for word, at in found if at >= 0}


def _masked(word: str) -> str:
    return re.sub(r"\d+", "0", word)
