"""A study's main table: each system's scores, with its Rademacher scores beside them."""

from collections import defaultdict
from collections.abc import Sequence

from gi_eval.data.table import Row, Table
from gi_eval.rademacher.registry import KINDS, notes_on
from gi_eval.report.arranging import arranged
from gi_eval.report.measures import CAPACITY_KINDS
from gi_eval.runtime.feedback import plural

# It is taken on a part of the corpus, so it has an n and a chance of its own.
_ON_ITS_OWN_SAMPLE = "taught"


def comparison_of(scores: Table, rademacher: Sequence[Row]) -> Table:
    beside = [
        score
        for score in rademacher
        if KINDS[score["kind"]].on_usual_scale and KINDS[score["kind"]].family_of == "none"
    ]
    rows = [
        _with_scores(row, [score for score in beside if score["inducer"] == row["inducer"]])
        for row in scores.rows
    ]
    done = [score for score in beside if not score.get("error")]
    own = _notes(done)
    notes = [*scores.notes, *own]
    if any(row.get("scored_on", "").endswith("folds") for row in scores.rows):
        notes.insert(0, "A learner that needs gold trees is scored by cross-validation.")
    about = scores.about | {"capacity_notes": own, "capacity_keys": [*KINDS, "capacity", "chance"]}
    about |= {"unit": done[0]["unit"]} if done else {}
    return Table("comparison", rows, scores.signature, notes, about)


def summary_of(tables: Sequence[Table]) -> list[Table]:
    """Systems by corpora, if these are the comparisons of several."""
    comparisons = [table.source or table for table in tables if table.name == "comparison"]
    if len(comparisons) < 2:
        return []
    asked = comparisons[0].about.get("display", {}).get("columns", ())
    columns = [key for key in asked if any(key in table.columns for table in comparisons)]
    return arranged(comparisons, {"pivot": "corpus", "columns": columns})


def _with_scores(row: Row, scores: list[Row]) -> Row:
    row = dict(row)
    for score in scores:
        kind = score["kind"]
        if score.get("error"):
            row["error"] = score["error"]
            continue
        prefix = f"{kind}_" if kind == _ON_ITS_OWN_SAMPLE else ""
        row |= {kind: score["mean"], f"{prefix}n": score["n"], f"{prefix}chance": score["chance"]}
        row |= {f"{kind}_{key}": score[key] for key in ("sd", "se", "runs")}
    candidates = {score["kind"]: score for score in scores if score["kind"] in CAPACITY_KINDS}
    return row | _capacity(row, candidates) if candidates else row


def _capacity(row: Row, scores: dict[str, Row]) -> Row:
    """The score that goes with how the row was trained: on trees, or on text alone."""
    kinds = CAPACITY_KINDS[::-1] if row.get("gold_trees") else CAPACITY_KINDS
    tried = [scores[kind] for kind in kinds if kind in scores]
    best = next((score for score in tried if score.get("refitted") or score.get("error")), {})
    has_score = bool(best.get("refitted"))
    why_none = "failed" if best else _why_none(row, kinds[0], scores)
    return {
        "capacity": best.get("mean"),
        "capacity_se": best.get("se"),
        "capacity_kind": best["kind"] if has_score else None,
        "capacity_note": None if has_score else why_none,
    }


def _why_none(row: Row, fitting_kind: str, scores: dict[str, Row]) -> str:
    if row.get("scored_on") == "file":
        return "a file cannot be refitted"
    if row.get("scored_on") == "no fit":
        return "does not learn"
    if fitting_kind not in scores:
        return f"needs --kind {fitting_kind}"
    # The rest of the note speaks of the figure in its own table.
    return str(scores[fitting_kind]["note"] or "cannot be refitted").partition(":")[0]


def _notes(scores: list[Row]) -> list[str]:
    notes, facts = notes_on(scores), defaultdict(list)
    kinds = dict.fromkeys(score["kind"] for score in scores)
    for kind in kinds:
        own = [score for score in scores if score["kind"] == kind]
        shown = next((score for score in own if score["refitted"]), own[0])
        chance = f"Chance is {shown['chance']:.3f} on the {shown['n']:,} points of"
        facts[chance].append(f"{kind} ({plural(shown['runs'], 'run')})")
        if any(score["note"] for score in own) and kind not in CAPACITY_KINDS:
            notes.append(f"A system that {kind} cannot fit anew shows its fixed score there.")
    if kinds.keys() >= set(CAPACITY_KINDS):
        notes.append(
            "capacity is refit for a learner that saw gold trees, and taught for one that saw "
            "text alone. Compare it only between rows of one kind."
        )
    return notes + [f"{chance} {', '.join(own)}." for chance, own in facts.items()]
