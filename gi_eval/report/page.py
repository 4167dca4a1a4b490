"""report.html: one page that needs no other file. It answers questions, and folds the rest."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import replace

import jinja2

from gi_eval.data.table import Table
from gi_eval.report.arranging import place_names
from gi_eval.report.diagram import Diagram, diagrams_of, fates_of
from gi_eval.report.escaping import printable
from gi_eval.report.questions import Question
from gi_eval.report.sections import Section
from gi_eval.report.sheets import sheets_of

_FOLDED = ("scores", "seeds", "overfit", "curve", "rademacher", "bounds", "agreement", "categories")


def page(
    sections: Sequence[Section],
    questions: Mapping[str, Sequence[Question]],
    summaries: Sequence[Table],
    pngs: Mapping[tuple[str, str], bytes],
) -> str:
    """The page. Questions are found by signature, and `pngs` by signature and name.

    The figure of the whole study has no signature.
    """
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("gi_eval.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        extensions=["jinja2.ext.do"],
    )
    environment.filters["printable"] = printable
    names = place_names(section.signature for section in sections)
    titles = [section.title for section in sections]
    parts = [
        {
            "signature": section.signature,
            "title": title if titles.count(title) == 1 else names[section.signature],
            "warnings": _warnings(section),
            "questions": questions[section.signature],
            "trees": _trees(section),
            "folded": [s for n in _FOLDED if section.has(n) for s in sheets_of(section.tables[n])],
        }
        for section, title in zip(sections, titles, strict=True)
    ]
    # A PNG has its width at byte 16. At two thirds of it, the type is as large as the page's.
    images = {
        place: {
            "data": base64.b64encode(png).decode(),
            "width": int.from_bytes(png[16:20]) * 2 // 3,
        }
        for place, png in pngs.items()
    }
    summary = [sheet for table in summaries for sheet in sheets_of(table)]
    template = environment.get_template("report.html")
    return template.render(parts=parts, summary=summary, images=images, fates_of=fates_of)


def _warnings(section: Section) -> list[str]:
    warnings = []
    if failed := [row for t in section.tables.values() for row in t.rows if row.get("error")]:
        names = ", ".join(dict.fromkeys(row.get("inducer", "automata") for row in failed))
        warnings.append(f"Some tasks failed, and are marked in the tables: {names}.")
    if "(synthetic)" in section.title:
        warnings.append("The corpus is synthetic: these figures say nothing about real language.")
    return warnings


def _trees(section: Section) -> dict[str, list[Diagram]]:
    names = dict.fromkeys(row["inducer"] for row in section.rows("examples"))
    rows = {name: section.rows("examples", inducer=name) for name in names}
    return {
        name: diagrams_of(replace(section.tables["examples"], rows=rows[name])) for name in rows
    }
