"""Every file that is drawn from the rows of a run."""

from collections.abc import Callable, Sequence
from functools import partial

from matplotlib.figure import Figure

from gi_eval.data.table import Table
from gi_eval.report.arranging import joined
from gi_eval.report.layouts import overfitting_key
from gi_eval.report.page import page
from gi_eval.report.plots.capacity import against_figure
from gi_eval.report.plots.curve import curve_figure
from gi_eval.report.plots.drawing import draw, picture_of
from gi_eval.report.sections import Section, sections_of, summary_of
from gi_eval.report.tables import render
from gi_eval.runtime.feedback import progress

_SUFFIXES = {"markdown": "md", "latex": "tex"}


def draw_outputs(tables: Sequence[Table]) -> dict[str, bytes | str]:
    """Each file's name and content. A figure after the first of its kind has its section's name."""
    sections = sections_of(tables)
    comparisons = [section.shown("comparison") for section in sections if section.has("scores")]
    files = _table_files(sections)
    pngs: dict[tuple[str, str], bytes] = {}

    def add(stem: str, make: Callable[[], Figure], drawn: Sequence[Table]) -> bytes:
        images = draw(make, drawn, ("png", "pdf"))
        files.update({f"{stem}.{suffix}": image for suffix, image in images.items()})
        return images["png"]

    summaries = summary_of(comparisons)
    for summary in summaries:
        files["summary.csv"] = render([summary], "csv")
        files |= {f"summary.{end}": render([summary], name) for name, end in _SUFFIXES.items()}
    if comparisons:
        scores = joined([table.source or table for table in comparisons])
        place = "" if summaries else scores.signature
        pngs[place, "scores"] = add("scores", picture_of(scores), [scores])
    for number, section in enumerate(progress(sections, "drawing", len(sections)), 1):
        for name, make in _figures(section).items():
            stem = f"{name}-{number}-{section.slug}" if f"{name}.png" in files else name
            pngs[section.signature, name] = add(stem, make, list(section.tables.values()))
    return files | {"report.html": page(sections, summaries, pngs)}


def _table_files(sections: Sequence[Section]) -> dict[str, bytes | str]:
    """The tables as files. A CSV file keeps every row and key, whatever the study shows."""
    files: dict[str, bytes | str] = {}
    for name in ("comparison", *dict.fromkeys(name for s in sections for name in s.tables)):
        having = [s for s in sections if ("scores" if name == "comparison" else name) in s.tables]
        whole = [s.comparison() if name == "comparison" else s.tables[name] for s in having]
        # The examples are for the page alone.
        may_be_empty = name in ("agreement", "categories")
        is_wanted = any(t.rows for t in whole) if may_be_empty else name != "examples"
        if whole and is_wanted:
            files[f"{name}.csv"] = render(whole, "csv")
            shown = [section.shown(name) for section in having]
            for format_name, suffix in _SUFFIXES.items():
                files[f"{name}.{suffix}"] = render(shown, format_name, summarised=False)
    return files


def _figures(section: Section) -> dict[str, Callable[[], Figure]]:
    figures = {
        name: picture_of(section.shown(name))
        for name in ("subsets", "agreement", "language")
        if section.rows(name)
    }
    measure = overfitting_key(section.rows("overfit"))
    if measure and section.has("scores"):
        name = measure.removesuffix("_percent")
        figures[name] = partial(against_figure, section.comparison(), measure)
    if section.rows("curve", unit="string"):
        figures["curve"] = picture_of(section.tables["curve"])
    elif "curve" in section.tables:
        kinds = list(dict.fromkeys(row["kind"] for row in section.rows("curve")))
        leading = [] if overfitting_key(section.rows("curve")) else kinds
        figures["curve"] = partial(curve_figure, section, leading)
        if others := [kind for kind in kinds if kind not in (*leading, "memorised", "none")]:
            figures["curve-kinds"] = partial(curve_figure, section, others, with_accuracy=False)
    if section.rows("growth"):
        figures["bounds"] = picture_of(section.tables["growth"])
    return figures
