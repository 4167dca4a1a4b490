"""What a reader must know about a table. Notes of one kind merge across files and systems."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum

from gi_eval.runtime.feedback import plural


class Level(IntEnum):
    # It changes a figure, so every form of a table shows it.
    FIGURE = 1
    # It explains a column, and is shown with that column unless the notes are to be short.
    COLUMN = 2
    # It is for the record, and goes to JSON and the manifest.
    RECORD = 3


@dataclass(frozen=True)
class Note:
    """One note. Its `text` is the same for all notes of its kind; the other fields hold the rest.

    >>> failed = Note.counting(3, "parse", "scored as empty.")
    >>> print(failed.about("a"))
    a: 3 parses scored as empty.
    >>> print(*merged([failed.about("a"), failed.about("a"), failed.about("b")]))
    a (6 in 2 files), b (3): parses scored as empty.
    """

    text: str
    level: Level = Level.FIGURE
    # The keys of the columns that it explains; without any, it explains the whole table.
    keys: tuple[str, ...] = ()
    # The systems that it is about, each with the count of `noun` in one of its files.
    systems: tuple[tuple[str, int], ...] = ()
    noun: str = ""
    # A further sentence, such as an example, which is dropped where several notes merge.
    detail: str = ""

    @classmethod
    def counting(
        cls, count: int, noun: str, text: str, level: Level = Level.FIGURE, detail: str = ""
    ) -> "Note":
        return cls(text, level, (), (("", count),), noun, detail)

    @classmethod
    def on_column(cls, text: str, *keys: str) -> "Note":
        return cls(text, Level.COLUMN, keys)

    def about(self, system: str) -> "Note":
        counts = [count for _, count in self.systems] or [0]
        return replace(self, systems=tuple((system, count) for count in counts))

    def explains(self, key: str) -> bool:
        """Whether a column is its own, or derived from one, as `test_f1` and `f1_low` are."""
        derived = (key.startswith(f"{own}_") or key.endswith(f"_{own}") for own in self.keys)
        return not self.keys or key in self.keys or any(derived)

    def __str__(self) -> str:
        counts = defaultdict(list)
        for system, count in self.systems:
            counts[system].append(count)
        names, text = ", ".join(filter(None, counts)), self.text
        if self.noun and len(counts) == 1:
            (own,) = counts.values()
            text = f"{plural(sum(own), self.noun)}{_in_files(own)} {text}"
        elif self.noun:
            names = ", ".join(f"{name} ({sum(n):,}{_in_files(n)})" for name, n in counts.items())
            text = f"{self.noun}s {text}"
        return " ".join(filter(None, (names and f"{names}:", text, self.detail)))


def merged(notes: Iterable[Note]) -> list[Note]:
    """One note of each kind, with those that change a figure first."""
    kinds: dict[tuple[str, str], Note] = {}
    for note in notes:
        if earlier := kinds.get(kind := (note.text, note.noun)):
            note = replace(earlier, systems=earlier.systems + note.systems, detail="")
        kinds[kind] = note
    return sorted(kinds.values(), key=lambda note: note.level)


def _in_files(counts: list[int]) -> str:
    return f" in {len(counts)} files" if len(counts) > 1 else ""
