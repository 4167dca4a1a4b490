"""The kinds of Rademacher score. A new one costs a class and a line here."""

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
        "taught": ".taught:Taught",
        "transductive": ".kinds:Transductive",
        "none": ".kinds:NoScore",
    },
)
_BY_SENTENCE = (
    "Each sentence gets one sign, with h = 2 recall - 1, so chance is only an upper reference. "
    "Sentences with no gold constituent are not among the n. Errors and bounds are then means of "
    "each sentence's 1 - recall, not one less the pooled recall."
)


def notes_on(rows: list[Row]) -> list[str]:
    kinds = [KINDS[name] for name in dict.fromkeys(row["kind"] for row in rows) if name != "none"]
    if any(row.get("unit") == "sentence" for row in rows):
        return [*(kind.explanation_by_sentence or kind.explanation for kind in kinds), _BY_SENTENCE]
    return [kind.explanation for kind in kinds]


def capacity_kinds() -> list[str]:
    """The kinds that can be a learner's capacity: for one that is given text, and then trees."""
    return [n for given in ("text", "trees") for n in KINDS if KINDS[n].capacity_of == given]
