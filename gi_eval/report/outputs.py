"""Every file that is drawn from the rows of a run."""

from collections.abc import Callable, Sequence

from matplotlib.figure import Figure

from gi_eval.data.table import Table
from gi_eval.report.arranging import joined
from gi_eval.report.page import page
from gi_eval.report.plots.drawing import draw, picture_of
from gi_eval.report.questions import questions_of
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
        scores = joined([table.source or table for table in comparisons])
        pngs["", "scores"] = add("scores", picture_of(scores), [scores])
    questions = {section.signature: questions_of(section) for section in sections}
    for number, section in enumerate(progress(sections, "drawing", len(sections)), 1):
        figures = [each.figure for each in questions[section.signature] if each.figure]
        # A study of scores alone is for a paper, which may print this one.
        if section.rows("agreement") and "curve" not in section.tables:
            figures.append(("agreement", picture_of(section.tables["agreement"])))
        for name, make in figures:
            # The summary's figure has the scores of every section.
            if ("", name) not in pngs:
                stem = f"{name}-{number}-{section.slug}" if f"{name}.png" in files else name
                pngs[section.signature, name] = add(stem, make, list(section.tables.values()))
    return files | {"report.html": page(sections, questions, summaries, pngs)}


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
