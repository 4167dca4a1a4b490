"""The result of every command: flat rows, and what a reader must know about them."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict

from gi_eval.data.notes import Note, merged
from gi_eval.options.fitting import Arranging

if TYPE_CHECKING:
    import pandas as pd

Row = dict[str, Any]


class About(TypedDict, total=False):
    """What the report must know to lay a table out. It is stored with the rows."""

    # The names of its metrics, the first leading.
    metrics: list[str]
    # What a Rademacher sign was drawn for.
    unit: str
    # In a comparison: the kinds of Rademacher score that stand beside the scores.
    kinds: list[str]
    # In a comparison: the line that sets those between chance and the bounds.
    scale: str
    # The keys that a `fit` returned, and each system's leading score for each seed.
    diagnostics: list[str]
    seed_scores: dict[str, list[float]]
    # For each system's first seed or file: matched brackets by induced, then gold label.
    label_counts: dict[str, dict[str, dict[str, int]]]
    display: Arranging
    # The values of --notes and --mean, which outlast any other `display`.
    note_level: str
    mean: bool
    # Of a joined table: the `About` of each signature.
    parts: dict[str, Any]


@dataclass(frozen=True)
class Table:
    """Rows with their signature and notes. Rows hold only what JSON can: no NaN, no numpy types."""

    name: str
    rows: list[Row]
    signature: str
    notes: list[Note] = field(default_factory=list)
    about: About = field(default_factory=About)
    # More for the `attrs` of its DataFrame; never printed or stored.
    attached: dict[str, Any] = field(default_factory=dict)
    # The table before --columns or --pivot reshaped its rows; never stored.
    source: "Table | None" = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "notes", merged(dict.fromkeys(self.notes)))

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(key for row in self.rows for key in row))

    def full_rows(self) -> list[Row]:
        """The rows, each with every column."""
        columns = self.columns
        return [{key: row.get(key) for key in columns} for row in self.rows]

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        frame = pd.DataFrame(self.full_rows())
        frame.attrs.update(signature=self.signature, notes=[*map(str, self.notes)], **self.attached)
        # What `plot` needs to know.
        frame.attrs["table"] = {"name": self.name, "about": self.about}
        if self.source:
            frame.attrs["table"]["rows"] = self.source.rows
        return frame


class Written(NamedTuple):
    """The result of a command that writes trees or a grammar in place of a table."""

    text: str
    signature: str
    notes: list[Note]
