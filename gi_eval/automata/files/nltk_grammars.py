"""Grammars in NLTK's syntax, and NLTK's grammar objects."""

import re
from collections import defaultdict
from typing import Any

import numpy as np

from gi_eval.automata.languages.grammar import Grammar, Rule
from gi_eval.errors import InputError

# The syntax has no escapes of its own, so it cannot hold a line break, or both kinds of quote.
_ESCAPES = {'"': "&#34;", "\n": "&#10;", "\r": "&#13;"}


def from_nltk(grammar: Any) -> Grammar:
    """An NLTK grammar as a model of strings.

    Without probabilities, the rules of a nonterminal are equally likely.
    """
    numbers = {grammar.start(): 0}
    weights: dict[Rule, float] = defaultdict(float)

    def symbol(item: Any) -> int | str:
        return _unescaped(item) if isinstance(item, str) else numbers.setdefault(item, len(numbers))

    for rule in grammar.productions():
        left = numbers.setdefault(rule.lhs(), len(numbers))
        right = tuple(symbol(item) for item in rule.rhs() if item != "")
        weights[Rule(left, right)] += rule.prob() if hasattr(rule, "prob") else 1.0
    defined = {rule.left for rule in weights}
    if undefined := [name for name, number in numbers.items() if number not in defined]:
        raise InputError(f"the grammar has no rule for {undefined[0]}; a word needs quotes")
    return Grammar(list(map(str, numbers)), weights)


def grammar_text(grammar: Grammar) -> str:
    """A rule a line, the start's first, and the likeliest first for each nonterminal.

    >>> print(grammar_text(Grammar(["S", "PRP$"], {Rule(0, (1, "o'")): 1, Rule(1, ()): 1})), end="")
    S -> PRP_24 "o'" [1.0]
    PRP_24 -> [1.0]
    """
    names = _distinct_names(grammar.names)
    lines = []
    for rule, weight in sorted(grammar.rules.items(), key=lambda item: (item[0].left, -item[1])):
        right = [_quoted(item) if isinstance(item, str) else names[item] for item in rule.right]
        # NLTK reads no exponent.
        probability = f"[{np.format_float_positional(weight, trim='0')}]"
        lines.append(" ".join([names[rule.left], "->", *right, probability]) + "\n")
    return "".join(lines)


def _distinct_names(labels: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for label in labels:
        name = re.sub(r"^-|[^\w-]", lambda found: f"_{ord(found[0]):X}", label) or "_"
        while name in names:
            name += "_"
        names[name] = None
    return list(names)


def _quoted(word: str) -> str:
    quote = '"' if "'" in word else "'"
    for mark, escape in _ESCAPES.items():
        if mark in (quote, "\n", "\r"):
            word = word.replace(mark, escape)
    return quote + word + quote


def _unescaped(word: str) -> str:
    for mark, escape in _ESCAPES.items():
        word = word.replace(escape, mark)
    return word
