"""report.html: one page that needs no other file, with what its figures show in plain words."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import replace

import jinja2

from gi_eval.data.table import Table
from gi_eval.report.arranging import place_names
from gi_eval.report.diagram import diagrams_of, fates_of
from gi_eval.report.escaping import printable
from gi_eval.report.overview import conclusions, overview_of
from gi_eval.report.sections import Section
from gi_eval.report.sheets import sheets_of

_CAPTIONS = {
    "scores": "Each system's score",
    "subsets": "Each system's score on each subset",
    "agreement": "Agreement between the systems' trees",
    "language": "Each model's score",
    "gap": "Each system's score against its gap",
    "memorised": "Each system's score against how much it memorises",
    "curve": "Learning curves, with every size scored on the same test set",
    "curve-kinds": "The Rademacher scores as the sample grows",
    "bounds": "The classes of automata as the sample grows. At radius 1, only R_inf can hold an "
    "inducer, so none is drawn here",
}
# What results/text found.
_ON_TRUST = (
    "Trust bits a word for one thing: which model predicts new text best. On samples of five "
    "treebanks, it did not rank the inducers' trees clearly better than chance.",
    "Trust memorised as a warning: a high figure means that the trees depend on having seen the "
    "sentence. It ranked those inducers weakly.",
    "Agreement ranked them best, in four of the five languages. But related inducers can agree on "
    "a mistake, so it depends on which ones are compared.",
    "Do not choose by stability: an inducer that finds nothing is perfectly stable.",
)


def page(
    sections: Sequence[Section], summaries: Sequence[Table], pngs: Mapping[tuple[str, str], bytes]
) -> str:
    """The page. `pngs` are found by signature and name; one of the whole study has no signature."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("gi_eval.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["printable"] = printable
    names = place_names(section.signature for section in sections)
    titles = [section.title for section in sections]
    parts = [
        {
            "section": section,
            "title": title if titles.count(title) == 1 else names[section.signature],
            "findings": _findings(section),
            "overview": _overview(section),
            "on_trust": _ON_TRUST if _is_plain_text(section) else (),
            "categories": _categories(section),
            "on_signs": _on_signs(section),
            "caveats": _caveats(section),
            "on_classes": _on_classes(section),
            "diagrams": diagrams_of(section.tables["examples"]) if section.has("examples") else [],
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
    return environment.get_template("report.html").render(
        parts=parts,
        summaries=summaries,
        images=images,
        captions=_CAPTIONS,
        sheets_of=sheets_of,
        fates_of=fates_of,
    )


def _overview(section: Section) -> Table:
    """The table that leads a section: the columns that the study asks for, or else a few."""
    shown = section.shown("comparison") if section.has("scores") else section.comparison()
    return overview_of(shown) if shown.name == "comparison" and not shown.source else shown


def _is_plain_text(section: Section) -> bool:
    return section.has("scores") and "agreement" in section.tables["scores"].columns


def _categories(section: Section) -> dict[str, Table]:
    """A table for each inducer. The page gives their notes once."""
    names = dict.fromkeys(row["inducer"] for row in section.rows("categories"))
    rows = {name: section.rows("categories", inducer=name) for name in names}
    return {name: replace(section.tables["categories"], rows=rows[name], notes=[]) for name in rows}


def _findings(section: Section) -> list[str]:
    found = conclusions(section.comparison()) if section.has("scores") else []
    failed = [row for table in section.tables.values() for row in table.rows if row.get("error")]
    if failed:
        names = ", ".join(dict.fromkeys(row.get("inducer", "automata") for row in failed))
        found.insert(0, f"Some tasks failed, and are marked in the tables: {names}.")
    return found


def _caveats(section: Section) -> list[str]:
    found = [
        "A score holds for one corpus under one protocol. It cannot be set beside a figure with "
        "another signature.",
        "Overfitting little does not make an inducer good: one that learns nothing has 0.",
    ][: 2 if section.rows("overfit") else 1]
    if _is_plain_text(section):
        found.insert(0, "None of these figures shows a grammar to be right. That takes gold trees.")
    if "(synthetic)" in section.title:
        found.insert(0, "The corpus is synthetic: these figures say nothing about real language.")
    return found


def _on_signs(section: Section) -> list[str]:
    sentences = []
    if fixed := section.rows("rademacher", kind="fixed"):
        means = [row["mean"] for row in fixed]
        sentences.append(
            f"The fixed Rademacher scores run from {min(means):.4f} to {max(means):.4f}; chance "
            f"for {fixed[0]['n']:,} points is {fixed[0]['chance']:.4f}. On average this score does "
            "not depend on what an inducer found, so it cannot tell inducers apart."
        )
    rows = sorted(section.rows("rademacher", kind="refit", refitted=True), key=lambda r: r["mean"])
    if ends := dict.fromkeys(
        f"{r['mean']:.2f} for {r['inducer']}" for r in (*rows[:1], *rows[-1:])
    ):
        sentences.append(
            "Refitted to random signs, on a scale where 2 is fitting them all, the score is "
            f"{', up to '.join(ends)}. The higher it is, the less a learner's fit to its own "
            "training data tells."
        )
    if section.rows("rademacher", unit="string"):
        return sentences
    caveat = (
        "These scores see gold constituents only, so they are blind to precision, and a low one "
        "does not make an inducer good."
    )
    return [*sentences, caveat] if sentences else []


def _on_classes(section: Section) -> list[str]:
    uppers = section.rows("bounds", kind="upper")
    if not uppers:
        return []
    vacuous = dict.fromkeys(row["class"] for row in uppers if row["vacuous"])
    if not vacuous:
        return ["None of the automaton bounds is vacuous on this sample."]
    needed = [row["m_needed"] for row in uppers if row["m_needed"]]
    remedy = f" The first becomes informative at {min(needed):,} strings." if needed else ""
    return [
        f"On these {uppers[0]['m']:,} strings, some bounds for {', '.join(vacuous)} are vacuous: "
        f"no better than the largest value in the class.{remedy}"
    ]
