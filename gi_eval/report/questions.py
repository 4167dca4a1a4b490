"""The questions of the report. Each has a short answer, one figure and one table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from matplotlib.figure import Figure

from gi_eval.data.notes import Level, Note
from gi_eval.data.table import Row, Table
from gi_eval.report import overview
from gi_eval.report.arranging import arranged
from gi_eval.report.complexity import classes_of
from gi_eval.report.layouts import has_values, lead_column, overfitting_key
from gi_eval.report.overview import listed
from gi_eval.report.plots.capacity import overfit_figure
from gi_eval.report.plots.curve import curve_figure, noise_figure
from gi_eval.report.plots.drawing import picture_of
from gi_eval.report.sections import Section, comparison_of
from gi_eval.report.sheets import Sheet, sheets_of
from gi_eval.report.tables import with_columns

_BEST = "Which is best?"
_FIRST_CATEGORIES = 5
# What results/text found.
_ON_TEXT = (
    "That says which predicts new text best, and not whose trees are right. On five treebanks, "
    "agreement was the better guide to that, though related inducers can agree on a mistake."
)
_ON_CLASSES = Note.on_column(
    "A: weighted automata. R_p and H_p: automata whose function, or Hankel matrix, has a p-norm "
    "of at most r. Where r is 1, only R_inf can hold an inducer. Bounds are doubled to the scores' "
    "scale; a vacuous one becomes informative at the sample size m needed.",
    "name",
)


@dataclass(frozen=True)
class Question:
    title: str
    answer: Sequence[str]
    sheets: Sequence[Sheet]
    # The stem of its figure's files, and the function that draws it.
    figure: tuple[str, Callable[[], Figure]] | None = None
    # The system whose trees stand under it.
    example: str | None = None


def questions_of(section: Section) -> list[Question]:
    """The questions that the section has the data to answer."""
    asked = (_best, _best_model, _overfitting, _more_text, _noise, _learnt)
    return [question for ask in asked if (question := ask(section))]


def _sheets(table: Table, *keys: str) -> list[Sheet]:
    """The table with only these columns, if any of them has a value."""
    sheet = with_columns(sheets_of(table)[0], lambda key: key in ("inducer", *keys))
    return [sheet] if sheet.columns[1:] else []


def _best(section: Section) -> Question | None:
    if not section.has("scores"):
        return None
    scores, shown = section.tables["scores"], section.shown("comparison")
    answer = overview.on_the_best(scores)
    if answer and lead_column(scores).key == "bits_per_word":
        answer.append(_ON_TEXT)
    if chosen := section.rows("scores", chosen=True):
        answer.append(overview.on_guarantee(chosen[0]))
    answer = answer or ["These scores give no ranking."]
    # A study may name its own columns.
    table = shown if shown.source else overview.overview_of(comparison_of(scores, []))
    ranked = replace(shown.source or shown, rows=overview.overview_of(scores).rows)
    return Question(_BEST, answer, sheets_of(table), ("scores", picture_of(ranked)))


def _best_model(section: Section) -> Question | None:
    if not section.has("language"):
        return None
    table = section.tables["language"]
    largest = max(row.get("size") or 0 for row in table.rows)
    rows = [row for row in table.rows if row.get("size") in (None, largest)]
    is_one_each = len({row["inducer"] for row in rows}) == len(rows)
    answer = overview.on_the_best(replace(table, rows=rows)) if is_one_each else []
    figure = ("language", picture_of(table)) if section.rows("language") else None
    return Question(_BEST, answer, sheets_of(table), figure)


def _overfitting(section: Section) -> Question | None:
    if not section.has("scores"):
        return None
    table = replace(section.comparison(), name="overfit")
    key, measure = lead_column(table).key, overfitting_key(table.rows) or "gap"
    refitted = overview.with_a_gap(table.rows, "gap", measure)
    # A file cannot be refitted, but the choice among its seeds can overfit.
    files = [
        row for row in section.rows("scores", scored_on="file") if row.get("selection_optimism")
    ]
    if not (refitted or files):
        return None
    answer = [overview.on_overfitting(table.rows)]
    keys = ["gap", "gap_low", f"train_{key}", f"heldout_{key}"]
    measures = ["gap"] if measure == "gap" else ["gap", measure, "stability"]
    keys += [*measures, f"{measure}_low"]
    if files:
        most = max(files, key=lambda row: row["selection_optimism"])["inducer"]
        answer.append(f"A file has no gap, but choosing the best seed flatters {most} most.")
        keys += [f"{key}_best", f"{key}_best_expected", f"{key}_best_low"]
    refitted.sort(key=lambda row: -(row.get(measure) or 0))
    draw = partial(overfit_figure, replace(table, rows=refitted), measures)
    figure = (measure.removesuffix("_percent"), draw) if refitted else None
    sheets = _sheets(replace(table, rows=refitted + files), *keys)
    return Question("Does it overfit?", answer, sheets, figure)


def _more_text(section: Section) -> Question | None:
    if not section.has("curve"):
        return None
    table = section.tables["curve"]
    lead = lead_column(table)
    key = f"test_{lead.key}" if has_values(table.rows, f"test_{lead.key}") else lead.key
    # Every kind's row has the same score.
    points: dict[tuple[str, int], Row] = {
        (row["inducer"], row["size"]): row | {"kind": None}
        for row in section.rows("curve")
        if row.get(key) is not None and row.get("learns", True)
    }
    sizes = sorted({size for _, size in points})
    if len(sizes) < 2:
        return None
    sign, (before, last) = -1 if lead.higher_is_better is False else 1, sizes[-2:]
    gains = {
        name: sign * (row[key] - points[name, before][key])
        for (name, size), row in points.items()
        if size == last and (name, before) in points
    }
    better = sorted((name for name in gains if gains[name] > 0), key=lambda name: -gains[name])
    items = "strings" if section.rows("curve", unit="string") else "sentences"
    step = f"From {before:,} to {last:,} training {items}, {lead.header}"
    answer = [f"{step} improved for no learner."]
    if better:
        most = f"{better[0]}, by {gains[better[0]]:{lead.style}}"
        answer = [
            f"{step} improved for {len(better)} of {len(gains)} learners, and most for {most}."
        ]
        if rest := [name for name in gains if name not in better]:
            answer.append(f"It did not improve for {listed(rest)}.")
    by_size = arranged(
        [replace(table, rows=[*points.values()])], {"pivot": "size", "columns": [key]}
    )
    figure = "curve", partial(curve_figure, section, [])
    return Question("Would more text help?", answer, _sheets(by_size[0], key), figure)


def _noise(section: Section) -> Question | None:
    scores = [row for row in section.rows("rademacher") if row["kind"] != "memorised"]
    classes = classes_of(section.rows("bounds"))
    if not (scores or classes):
        return None
    # The rest have their fixed score, which tells nothing of them.
    shown = [row for row in scores if row.get("refitted") or row.get("members")] or scores
    rows = sorted(shown, key=lambda row: (row["kind"], -row["mean"]))
    keys = ("name", "lower", "bound", "m_needed")
    rows += [{"inducer": row["name"]} | {key: row[key] for key in keys} for row in classes]
    notes = [*section.tables["rademacher"].notes, _ON_CLASSES] if scores else [_ON_CLASSES]
    notes += section.tables["bounds"].notes if classes else []
    notes = [note for note in notes if note.keys or note.level == Level.FIGURE]
    (sheet,) = sheets_of(Table("noise", rows, section.signature, notes))
    if len({row["kind"] for row in shown}) == 1:
        sheet = with_columns(sheet, lambda key: key != "kind")
    title = "Could it fit noise, and what do the automata's bounds say?"
    figure = ("rademacher", partial(noise_figure, section)) if scores else None
    return Question(title, [_on_noise(scores), _on_bounds(scores, classes)], [sheet], figure)


def _on_noise(scores: list[Row]) -> str:
    refits = [row for row in scores if row["kind"] == "refit" and row["refitted"]]
    if not refits:
        is_fixed = scores and not any(row.get("refitted") or row.get("members") for row in scores)
        return (
            "No system was trained on random labels, so these scores rank none." if is_fixed else ""
        )
    clear = [row for row in refits if row["mean"] - 2 * (row["se"] or row["mean"]) > row["chance"]]
    if not clear:
        return "No learner fits random labels clearly better than chance."
    names = listed(row["inducer"] for row in sorted(clear, key=lambda row: -row["mean"]))
    others = (
        " Those not in the table cannot be trained on them." if len(refits) < len(scores) else ""
    )
    return f"The fit to random labels is clearly above chance for {names}.{others}"


def _on_bounds(scores: list[Row], classes: list[Row]) -> str:
    if vacuous := [row["inducer"] for row in scores if row.get("vacuous")]:
        return f"The bound for its class of automata is vacuous for {listed(vacuous)}."
    if vacuous := [row["class"] for row in classes if not row["bound"]]:
        return f"On a sample of this size, the bounds for {listed(vacuous)} are vacuous."
    return "Every class has a bound that is not vacuous." if classes else ""


def _learnt(section: Section) -> Question | None:
    if not section.has("scores"):
        return None
    title, scores = "What did it learn, and where does it err?", section.tables["scores"]
    drawn = {row["inducer"] for row in section.rows("examples")}
    ranked = [row for row in overview.ranking(scores) + scores.rows if row["inducer"] in drawn]
    best = ranked[0] if ranked else {}
    answer = [_on_errors(best)] if best else []
    if exact := [row["inducer"] for row in section.rows("scores", equivalent=True)]:
        answer.append(f"Every fit of {listed(exact)} is equivalent to the target automaton.")
    if inexact := [row["inducer"] for row in section.rows("scores", equivalent=False)]:
        answer.append(f"The table has a shortest string on which a fit of {listed(inexact)} errs.")
    if section.has("subsets"):
        subsets = section.shown("subsets")
        figure = ("subsets", picture_of(subsets)) if section.rows("subsets") else None
        return Question(title, answer, sheets_of(subsets), figure, best.get("inducer"))
    keys = ("precision", "recall", "states", "equivalent", "counterexample")
    sheets = _sheets(scores, *keys)
    if not sheets and (own := section.rows("categories", inducer=best.get("inducer"))):
        sheets = sheets_of(replace(section.tables["categories"], rows=own[:_FIRST_CATEGORIES]))
    return Question(title, answer, sheets, None, best.get("inducer")) if answer or sheets else None


def _on_errors(row: Row) -> str:
    if row.get("crossing") is None or row["predicted"] == row["matched"]:
        return f"These trees are from {row['inducer']}."
    wrong, missed = (row[key] - row["matched"] for key in ("predicted", "gold"))
    habit = "more" if wrong > missed else "no more"
    return (
        f"{row['inducer']} adds {habit} wrong brackets than it misses gold ones. Of its wrong "
        f"brackets, {100 * row['crossing'] / wrong:.0f}% cross a gold one."
    )
