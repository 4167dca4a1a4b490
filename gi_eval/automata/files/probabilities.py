"""Files of numbers: a probability for each string, or SPiCe's next symbols."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gi_eval.data.arrays import Floats
from gi_eval.errors import InputError
from gi_eval.formats.shared.documents import Document, split_words

END = "-1"


class Line(NamedTuple):
    place: str
    fields: list[str]

    def error(self, message: str) -> InputError:
        return InputError(f"{self.place}: {message}")

    def number(self, text: str) -> float:
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.error(f"expected a finite number such as 0.25, not {text[:40]!r}")
        return value


def lines_of(document: Document) -> list[Line]:
    """The lines of a file, cut into fields. Without blank lines, and those that start with #."""
    return [
        Line(f"{document.name}, line {number}", split_words(line))
        for number, line in document.lines()
        if line and not line.startswith(b"#")
    ]


@dataclass(frozen=True, eq=False)
class Probabilities:
    values: Floats

    @classmethod
    def read(cls, name: str, lines: list[Line], strings: int) -> "Probabilities":
        """Read a number from each line. PAutomaC's first line, their count, is passed over."""
        for line in lines:
            if len(line.fields) > 1:
                raise line.error("expected one number on each line")
        values = np.array([line.number(line.fields[0]) for line in lines])
        # A count that is left in a file one line short must not pass for a value.
        is_count = lines[0].fields[0].isdigit() and values[0] in (strings, len(values) - 1)
        has_count = is_count and (values[0] > 1 or len(values) > strings)
        return cls.checked(name, values[1:] if has_count else values, strings)

    @classmethod
    def checked(cls, name: str, values: Floats, strings: int) -> "Probabilities":
        if values.shape != (strings,):
            raise InputError(f"{name} has {values.size:,} values for {strings:,} test strings")
        if not (values > 0).any():
            raise InputError(f"{name} has no value above 0; give probabilities, not logarithms")
        return cls(values)

    @property
    def logs(self) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(np.maximum(self.values, 0))


@dataclass(frozen=True, eq=False)
class NextSymbols:
    """For each prefix: the best gain of five guesses, and the probability of each next symbol."""

    best: Floats
    probabilities: list[dict[str, float]]
    has_spare_line: bool = False

    @classmethod
    def read(cls, name: str, lines: list[Line], strings: int) -> "NextSymbols":
        """The contest's public targets for problem 4 end with a line that has no prefix."""
        if len(lines) not in (strings, strings + 1):
            raise InputError(f"{name} has {len(lines):,} lines for {strings:,} test prefixes")
        best, probabilities = [], []
        for line in lines[:strings]:
            first, *rest = line.fields
            if not rest or len(rest) % 2:
                raise line.error(
                    "expected the best gain, then pairs of a symbol and its probability"
                )
            best.append(line.number(first))
            probabilities.append(dict(zip(rest[::2], map(line.number, rest[1::2]), strict=True)))
            if best[-1] <= 0 or min(probabilities[-1].values()) < 0:
                raise line.error("the first number must be above 0, and no probability below 0")
        return cls(np.array(best), probabilities, len(lines) > strings)
