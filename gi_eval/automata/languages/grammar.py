"""A probabilistic context-free grammar as a model of strings, and reading one off trees."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from gi_eval.automata.languages.base import LONGEST_SAMPLE, Drawn, Language, require_stopping
from gi_eval.automata.languages.inside import Parser
from gi_eval.data.arrays import Bools, Floats
from gi_eval.data.spans import LabelledSpan
from gi_eval.data.strings import Strings
from gi_eval.formats.base import Parsed
from gi_eval.runtime import limits
from gi_eval.runtime.seeds import derive

_START = "START"


class Rule(NamedTuple):
    """A rule of a context-free grammar. A number is a nonterminal, and text is a word."""

    left: int
    right: tuple[int | str, ...]


class Grammar(Language):
    """A PCFG.

    Nonterminal 0 is the start. The weights of each nonterminal's rules are made to sum to 1.

    >>> halves = Grammar(["S"], {Rule(0, ("a", 0)): 1, Rule(0, ("a",)): 1})
    >>> np.exp(halves.log_values(Strings.from_lists(["aa", "b"]))).round(9).tolist()
    [0.25, 0.0]
    """

    def __init__(self, names: list[str], weights: Mapping[Rule, float]) -> None:
        totals: dict[int, float] = defaultdict(float)
        for rule, weight in weights.items():
            totals[rule.left] += weight
        self.names = names
        self.rules = {rule: w / totals[rule.left] for rule, w in weights.items() if w > 0}

    def log_values(self, strings: Strings) -> Floats:
        return self._parser.inside(strings)

    def accepts(self, strings: Strings) -> Bools:
        return self._parser.inside(strings, sums=False) > -np.inf

    def sample(self, count: int, seed: int) -> Drawn:
        # Python promises the same random() in every version.
        source, abandoned = random.Random(derive(seed, "strings")), 0
        found: list[list[str]] = []
        while len(found) < count:
            if (string := self._derive(source)) is None:
                abandoned += 1
                require_stopping(abandoned, len(found))
            else:
                found.append(string)
        return Drawn(Strings.from_lists(found), abandoned)

    def _derive(self, source: random.Random) -> list[str] | None:
        waiting: list[int | str] = [0]
        words = []
        for _ in range(limits.GRAMMAR_STEPS):
            symbol = waiting.pop()
            if isinstance(symbol, str):
                words.append(symbol)
            elif symbol in self._choices:
                sides, weights = self._choices[symbol]
                waiting += source.choices(sides, cum_weights=weights)[0][::-1]
            else:
                break
            if len(words) > LONGEST_SAMPLE:
                break
            if not waiting:
                return words
        return None

    @cached_property
    def _choices(self) -> dict[int, tuple[list[tuple[int | str, ...]], list[float]]]:
        """For each nonterminal, its right-hand sides and the running total of their weights."""
        groups: dict[int, dict[tuple[int | str, ...], float]] = defaultdict(dict)
        for rule, weight in self.rules.items():
            groups[rule.left][rule.right] = weight
        return {left: (list(own), list(accumulate(own.values()))) for left, own in groups.items()}

    @cached_property
    def _parser(self) -> Parser:
        return Parser(len(self.names), [(*rule, weight) for rule, weight in self.rules.items()])


def read_off(parsed: Parsed, empty_strings: int = 0) -> Grammar:
    """The grammar of the rules in these trees, weighted by their counts.

    Induced word classes are nonterminals too. Of two spans that cross, the first is kept.
    """
    numbers: dict[tuple[str, str], int] = {("start", _START): 0}
    counts: Counter[Rule] = Counter({Rule(0, ()): empty_strings})

    def number(kind: str, label: str) -> int:
        return numbers.setdefault((kind, label), len(numbers))

    classes = iter(parsed.tags or ())
    for words, spans in zip(parsed.words, parsed.span_lists(), strict=True):
        leaves: list[int | str] = [*words]
        if parsed.tags:
            tags = [number("class", tag) for tag in next(classes)]
            counts.update(Rule(tag, (word,)) for tag, word in zip(tags, words, strict=True))
            leaves = [*tags]
        # For each node that is open: its nonterminal, its end, and its children so far.
        inside: list[tuple[int, int, list[int | str]]] = [(0, len(words) + 1, [])]
        waiting = _last_first(spans)
        for position, leaf in enumerate(leaves):
            while waiting and waiting[-1][0] == position:
                _, end, label = waiting.pop()
                if end <= inside[-1][1]:
                    inside[-1][2].append(symbol := number("phrase", label))
                    inside.append((symbol, end, []))
            inside[-1][2].append(leaf)
            while inside[-1][1] == position + 1:
                symbol, _, children = inside.pop()
                counts[Rule(symbol, tuple(children))] += 1
        counts[Rule(0, tuple(inside[0][2]))] += 1
    return Grammar([label for _, label in numbers], counts)


def _last_first(spans: list[LabelledSpan]) -> list[LabelledSpan]:
    return sorted((s for s in spans if s[0] < s[1]), key=lambda s: (s[0], -s[1]))[::-1]
