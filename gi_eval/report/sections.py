"""The tables of one corpus under one protocol, and the comparison that leads them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from gi_eval.data.notes import Note
from gi_eval.data.table import Row, Table
from gi_eval.options.fitting import Arranging
from gi_eval.rademacher.registry import kind_of, notes_on
from gi_eval.report.arranging import arranged, corpus_of, display_of, protocol_of, require_keys
from gi_eval.report.complexity import scale_of
from gi_eval.report.layouts import lead_column
from gi_eval.runtime.feedback import plural

CROSS_VALIDATED = Note.on_column(
    "A learner that needs gold trees or labels is scored by cross-validation.", "gold_trees"
)


@dataclass(frozen=True)
class Section:
    signature: str
    tables: dict[str, Table]

    def rows(self, name: str, **wanted: object) -> list[Row]:
        """The rows of a table that did not fail and have the wanted values."""
        rows = self.tables[name].rows if name in self.tables else []
        return [
            r for r in rows if not r.get("error") and all(r.get(k) == v for k, v in wanted.items())
        ]

    def has(self, name: str) -> bool:
        return name in self.tables and bool(self.tables[name].rows)

    @property
    def title(self) -> str:
        protocol = protocol_of(self.signature)
        protocol = "as strings" if "all-strings" in protocol else protocol
        return f"{corpus_of(self.signature)}, {protocol}"

    @property
    def slug(self) -> str:
        row = (self.tables["scores"] if self.has("scores") else self.comparison()).rows[0]
        name = f"{row['corpus'].rstrip('/').rpartition('/')[2]} {row.get('protocol', '')}"
        return re.sub("[^a-z0-9]+", "-", name.lower()).strip("-")[:80]

    def comparison(self) -> Table:
        """The section's main table. Without scores, that is its first."""
        if "scores" not in self.tables:
            return next(iter(self.tables.values()))
        rademacher = self.tables["rademacher"].rows if self.has("rademacher") else []
        table = comparison_of(self.tables["scores"], rademacher, self.tables.get("overfit"))
        table.about["scale"] = scale_of(rademacher, self.rows("bounds"))
        return table

    def shown(self, name: str) -> Table:
        """A table as people see it. Subsets always get a column each, as papers print them."""
        display = study_display(list(self.tables.values()))
        if name == "subsets":
            return as_asked([self.tables[name]], display | {"pivot": "subset"})[0]
        if name == "comparison":
            return as_asked([self.comparison()], {"columns": display.get("columns", ())})[0]
        return self.tables[name]


def sections_of(tables: Sequence[Table]) -> list[Section]:
    sections: dict[str, Section] = {}
    for table in tables:
        section = sections.setdefault(table.signature, Section(table.signature, {}))
        section.tables[table.name] = table
    return list(sections.values())


def headline(tables: Sequence[Table]) -> list[Table]:
    """What `run` prints and returns: the comparisons, as the study asks to see them."""
    sections, display = sections_of(tables), study_display(tables)
    comparisons = [section.comparison() for section in sections]
    subsets = [table for table in tables if table.name == "subsets"]
    require_keys([*comparisons, *subsets], display)
    of_trees = [table for table in comparisons if table.name == "comparison"]
    shown = subsets if display.get("pivot") == "subset" else of_trees
    others = [table for table in comparisons if table.name not in ("comparison", "language")]
    return [*as_asked(shown, display), *others, *(t for t in tables if t.name == "language")]


def study_display(tables: Sequence[Table]) -> Arranging:
    given = (table.about["display"] for table in tables if "display" in table.about)
    return display_of(next(given, Arranging()))


def as_asked(tables: Sequence[Table], display: Arranging) -> list[Table]:
    """A study's tables under its one list of columns: each takes the keys that it has."""
    known = {key for table in tables for key in table.columns}
    columns = [key for key in display.get("columns", ()) if key in known]
    return arranged(tables, display_of(display | {"columns": columns})) if tables else []


def comparison_of(scores: Table, rademacher: Sequence[Row], overfit: Table | None = None) -> Table:
    """A study's main table: each system's scores, with its gap and Rademacher scores."""
    beside = [
        score
        for score in rademacher
        if kind_of(score).on_usual_scale and kind_of(score).family_of == "none"
    ]
    rows = [
        _with_scores(row, [score for score in beside if score["inducer"] == row["inducer"]])
        for row in scores.rows
    ]
    done = [score for score in beside if not score.get("error")]
    own = _notes(done)
    if overfit:
        halved = {row["inducer"]: _of_halves(row) for row in overfit.rows}
        rows = [row | halved.get(row["inducer"], {}) for row in rows]
        own = [note for note in overfit.notes if note.keys and note not in scores.notes] + own
    notes = [*scores.notes, *own]
    if any(row.get("scored_on", "").endswith("folds") for row in scores.rows):
        notes.insert(0, CROSS_VALIDATED)
    about = scores.about | {"kinds": list(dict.fromkeys(score["kind"] for score in beside))}
    about |= {"unit": done[0]["unit"]} if done else {}
    return Table("comparison", rows, scores.signature, notes, about)


def summary_of(tables: Sequence[Table]) -> list[Table]:
    """Systems by corpora, if these are the comparisons of several."""
    comparisons = [table.source or table for table in tables if table.name == "comparison"]
    if len(comparisons) < 2:
        return []
    asked = comparisons[0].about.get("display", {}).get("columns", ())
    columns = [key for key in asked if any(key in table.columns for table in comparisons)]
    if not columns and comparisons[0].about.get("kinds") == ["fixed"]:
        # Katrenko and van Zaanen's table.
        columns = [lead_column(comparisons[0]).key, "fixed"]
    has_mean = comparisons[0].about.get("mean", False)
    return arranged(comparisons, {"pivot": "corpus", "columns": columns, "mean": has_mean})


def _of_halves(row: Row) -> Row:
    if row.get("error"):
        return {"error": row["error"]}
    own = {key: value for key, value in row.items() if key not in ("sentences", "strings", "note")}
    return own | {"gap_note": row["note"]}


def _with_scores(row: Row, scores: list[Row]) -> Row:
    row = dict(row)
    for score in scores:
        kind = score["kind"]
        if score.get("error"):
            row["error"] = score["error"]
            continue
        # A score that was taken on a part of the corpus has an n and a chance of its own.
        prefix = f"{kind}_" if row.get("n", score["n"]) != score["n"] else ""
        row |= {kind: score["mean"], f"{prefix}n": score["n"], f"{prefix}chance": score["chance"]}
        row |= {f"{kind}_{key}": score[key] for key in ("sd", "se", "runs")}
        # A bound on an automaton's values is no bound on this score, which is of its decisions.
        is_of_values = score.get("bound_of") == "values" and not score.get("vacuous")
        of_class = ("ceiling",) if is_of_values else ("ceiling", "class", "class_bound", "vacuous")
        row |= {key: score[key] for key in of_class if key in score}
    return row


def _notes(scores: list[Row]) -> list[Note]:
    notes, facts = notes_on(scores), defaultdict(list)
    kinds = dict.fromkeys(score["kind"] for score in scores)
    for kind in kinds:
        own = [score for score in scores if score["kind"] == kind]
        shown = next((score for score in own if score["refitted"]), own[0])
        chance = f"Chance is {shown['chance']:.3f} on the {shown['n']:,} points of"
        facts[chance].append(f"{kind} ({plural(shown['runs'], 'run')})")
        if any(score["note"] for score in own):
            text = f"A system that {kind} cannot fit anew shows its fixed score there."
            notes.append(Note.on_column(text, kind))
    return notes + [Note.on_column(f"{c} {', '.join(own)}.", *kinds) for c, own in facts.items()]
