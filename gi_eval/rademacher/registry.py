"""The kinds of Rademacher score. A new one costs a class and a line here."""

from gi_eval.data.notes import Note
from gi_eval.data.table import Row
from gi_eval.rademacher.base import Kind
from gi_eval.runtime.registry import Registry

KINDS: Registry[Kind] = Registry(
    "--kind",
    "gi_eval.rademacher",
    {
        "memorised": ".memorised:Memorised",
        "fixed": ".kinds:Fixed",
        "family": ".kinds:Family",
        "refit": ".kinds:Refit",
        "transductive": ".kinds:Transductive",
        "none": ".kinds:NoScore",
    },
)
_BY_SENTENCE = Note(
    "Each sentence gets one sign, with h = 2 recall - 1, so chance is only an upper reference. "
    "Sentences with no gold constituent are not among the n. Errors and bounds are then means of "
    "each sentence's 1 - recall, not one less the pooled recall."
)


def kind_of(row: Row) -> type[Kind]:
    """The kind of a row. A stored run may have one that is no longer computed."""
    is_known = row["kind"] in KINDS
    return KINDS[row["kind"]] if is_known else Kind


def notes_on(rows: list[Row]) -> list[Note]:
    """What the kinds of these rows measure. A comparison has each in a column of its name."""
    texts = {
        row["kind"]: kind.explanation_by.get(row.get("unit", ""), kind.explanation)
        for row in rows
        if not row.get("error") and (kind := kind_of(row)).explanation
    }
    notes = [Note.on_column(text, name, "mean") for name, text in texts.items()]
    return [*notes, _BY_SENTENCE] if any(row.get("unit") == "sentence" for row in rows) else notes
