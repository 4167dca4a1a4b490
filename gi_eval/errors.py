"""The errors that gi-eval raises on purpose."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Self


class GiEvalError(Exception):
    """A failure whose message is all that the user needs: it names the cause."""

    # The traceback of the user's own code, as text so that it can leave its process.
    trace = ""

    def with_trace_of(self, cause: BaseException) -> Self:
        self.trace = getattr(cause, "trace", "")
        return self


class InputError(GiEvalError, ValueError):
    """A file, name or option that cannot be used as given."""


class DoubtfulTextError(InputError):
    """Lines that seem not to be tokenised sentences. `--from text` reads them all the same."""


class InducerError(GiEvalError):
    """An inducer crashed, hung or returned something other than spans of its sentences."""


@contextmanager
def errors_in(place: object, kind: type[GiEvalError] = InputError) -> Iterator[None]:
    """Put the file, key or inducer that caused an error in front of its message."""
    try:
        yield
    except kind as error:
        raise kind(f"{place}: {error}").with_trace_of(error) from error


def unknown(what: str, name: object, valid: Iterable[str]) -> InputError:
    """The error for a name that is not among `valid`, with the nearest ones.

    >>> print(unknown("inducer", "rihgt", ["left", "right"]))
    unknown inducer 'rihgt'; did you mean right? Choose from: left, right
    """
    names = list(valid)
    nearest = get_close_matches(str(name), names, n=3)
    hint = f"; did you mean {' or '.join(nearest)}?" if nearest else "."
    choices = f"Choose from: {', '.join(names)}" if names else "There is none to choose from."
    return InputError(f"unknown {what} {name!r}{hint} {choices}")


def require_choice(what: str, name: object, valid: Iterable[str]) -> None:
    names = list(valid)
    if name not in names:
        raise unknown(what, name, names)


def require_count(option: str, value: object, least: int, most: int | None = None) -> None:
    """Refuse anything but a whole number from `least` to `most`."""
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise InputError(f"{option} must be a whole number, not {value!r}")
    number = value.__index__()
    if number < least:
        raise InputError(f"{option} must be at least {least}, not {number}")
    if most is not None and number > most:
        raise InputError(f"{option} is {number:,}, past the limit of {most:,}")


def require_fraction(option: str, value: float) -> None:
    if not 0 < value < 1:
        raise InputError(f"{option} must lie strictly between 0 and 1, not {value}")
