"""The languages that have names: Tomita's seven, and five that no finite automaton recognises."""

import random
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeGuard, TypeVar

from gi_eval.errors import InputError

T = TypeVar("T")
LONGEST = 1_000
# How often to try for a rejected string, before taking it that there is none.
_TRIES = 2_000


@dataclass(frozen=True)
class NamedLanguage(ABC):
    """A formal language that has a name. Each symbol is one character."""

    summary: str
    alphabet: str

    @abstractmethod
    def holds(self, string: str) -> bool:
        """Whether a string over its alphabet is one of its own."""

    @abstractmethod
    def has_length(self, length: int) -> bool: ...

    @abstractmethod
    def member(self, length: int, source: random.Random) -> str:
        """One of its strings of that length, each as likely as any other."""

    def accepts(self, symbols: Sequence[str]) -> bool:
        return set(symbols) <= set(self.alphabet) and self.holds("".join(symbols))

    def members(self, count: int, lengths: range, source: random.Random) -> list[str]:
        """Draw accepted strings. Each length that it has is equally likely."""
        if not (possible := [length for length in lengths if self.has_length(length)]):
            raise InputError(f"it accepts no string of {spelt(lengths)} symbols")
        return [self.member(_choice(possible, source), source) for _ in range(count)]

    def labelled(self, count: int, lengths: range, source: random.Random) -> list[tuple[str, bool]]:
        """Accepted and rejected strings in turn. Every other rejected one is a near miss."""
        return [
            (self._rejected(member, place % 4 == 1, lengths, source), False)
            if place % 2
            else (member, True)
            for place, member in enumerate(self.members(count, lengths, source))
        ]

    def _rejected(self, member: str, is_near: bool, lengths: range, source: random.Random) -> str:
        for attempt in range(1, _TRIES):
            if is_near:
                at, symbol = _choice(range(len(member) + 1), source), _choice(self.alphabet, source)
                put, cut = _choice([(symbol, 1), (symbol, 0), ("", 1)], source)
                string = member[:at] + put + member[at + cut :]
            else:
                string = "".join(source.choices(self.alphabet, k=_choice(lengths, source)))
            if len(string) in lengths and not self.holds(string):
                return string
            if attempt % 20 == 0:
                (member,) = self.members(1, lengths, source)
        raise InputError(f"it rejects too few strings of {spelt(lengths)} symbols")


@dataclass(frozen=True)
class Tomita(NamedLanguage):
    """A DFA that starts in state 0. For each state, `arcs` has the next state on 0 and on 1."""

    arcs: tuple[tuple[int, int], ...]
    accepting: tuple[int, ...]

    def holds(self, string: str) -> bool:
        state = 0
        for symbol in string:
            state = self.arcs[state][int(symbol)]
        return state in self.accepting

    def has_length(self, length: int) -> bool:
        return self._counts[length][0] > 0

    def member(self, length: int, source: random.Random) -> str:
        state, string = 0, ""
        for left in reversed(range(length)):
            on_one = self._counts[left][self.arcs[state][1]] / self._counts[left + 1][state]
            symbol = int(source.random() < on_one)
            state, string = self.arcs[state][symbol], f"{string}{symbol}"
        return string

    @cached_property
    def _counts(self) -> list[list[int]]:
        """For each length and state, how many strings lead from there to acceptance."""
        counts = [[int(state in self.accepting) for state in range(len(self.arcs))]]
        for _ in range(LONGEST):
            counts.append([counts[-1][zero] + counts[-1][one] for zero, one in self.arcs])
        return counts


class Dyck(NamedLanguage):
    """Balanced brackets. In the alphabet, each opening bracket stands before its closing one."""

    def holds(self, string: str) -> bool:
        waiting = []
        for place in map(self.alphabet.index, string):
            if place % 2 == 0:
                waiting.append(place + 1)
            elif not waiting or waiting.pop() != place:
                return False
        return not waiting

    def has_length(self, length: int) -> bool:
        return length % 2 == 0

    def member(self, length: int, source: random.Random) -> str:
        waiting: list[str] = []
        string = ""
        for left in range(length, 0, -1):
            # The share of the ways to finish that close a bracket here, by the ballot theorem.
            depth = len(waiting)
            if source.random() < depth * (left + depth + 2) / (2 * left * (depth + 1)):
                string += waiting.pop()
            else:
                place = _choice(range(0, len(self.alphabet), 2), source)
                string += self.alphabet[place]
                waiting.append(self.alphabet[place + 1])
        return string


class EqualRuns(NamedLanguage):
    def holds(self, string: str) -> bool:
        return string == self._of_length(len(string))

    def has_length(self, length: int) -> bool:
        return length % len(self.alphabet) == 0

    def member(self, length: int, source: random.Random) -> str:
        return self._of_length(length)

    def _of_length(self, length: int) -> str:
        return "".join(symbol * (length // len(self.alphabet)) for symbol in self.alphabet)


class Palindromes(NamedLanguage):
    def holds(self, string: str) -> bool:
        return string == string[::-1]

    def has_length(self, length: int) -> bool:
        return True

    def member(self, length: int, source: random.Random) -> str:
        half = "".join(source.choices(self.alphabet, k=(length + 1) // 2))
        return half + half[: length // 2][::-1]


LANGUAGES: dict[str, NamedLanguage] = {
    "tomita1": Tomita("1*", "01", ((1, 0), (1, 1)), (0,)),
    "tomita2": Tomita("(10)*", "01", ((2, 1), (0, 2), (2, 2)), (0,)),
    "tomita3": Tomita(
        "No odd run of 0s anywhere after an odd run of 1s",
        "01",
        ((0, 1), (2, 0), (3, 4), (2, 3), (4, 4)),
        (0, 1, 3),
    ),
    "tomita4": Tomita("No 000", "01", ((1, 0), (2, 0), (3, 0), (3, 3)), (0, 1, 2)),
    "tomita5": Tomita("Even numbers of 0s and of 1s", "01", ((1, 2), (0, 3), (3, 0), (2, 1)), (0,)),
    "tomita6": Tomita("As many 0s as 1s, modulo 3", "01", ((1, 2), (2, 0), (0, 1)), (0,)),
    "tomita7": Tomita("0*1*0*1*", "01", ((0, 1), (2, 1), (2, 3), (4, 3), (4, 4)), (0, 1, 2, 3)),
    "dyck1": Dyck("Balanced brackets", "()"),
    "dyck2": Dyck("Balanced brackets of two kinds", "()[]"),
    "anbn": EqualRuns("n times a, then n times b", "ab"),
    "anbncn": EqualRuns("n times each of a, b and c, in that order", "abc"),
    "palindromes": Palindromes("Palindromes over a and b", "ab"),
}


def is_named(source: object) -> TypeGuard[str]:
    """Whether it names one of `LANGUAGES`. A file of the same name wins."""
    return isinstance(source, str) and source in LANGUAGES and not Path(source).is_file()


def parse_lengths(text: str | int, flag: str = "--lengths") -> range:
    """The lengths that an option such as 1-20 names.

    >>> parse_lengths("0-3"), parse_lengths(7)
    (range(0, 4), range(7, 8))
    """
    found = re.fullmatch(r"\s*([0-9]{1,9})\s*(?:[-–]\s*([0-9]{1,9})\s*)?", str(text))
    if not found or not int(found[1]) <= int(found[2] or found[1]) <= LONGEST:
        raise InputError(f"{flag} must be as in 1-20, rising and at most {LONGEST}, not {text!r}")
    return range(int(found[1]), int(found[2] or found[1]) + 1)


def spelt(lengths: range) -> str:
    return f"{lengths[0]}-{lengths[-1]}" if len(lengths) > 1 else str(lengths[0])


def _choice(items: Sequence[T], source: random.Random) -> T:
    """Python promises the same random() in every version, but not the same choice()."""
    return items[int(source.random() * len(items))]
