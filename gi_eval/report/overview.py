"""The first screen of a run: its systems, grouped by what they saw, and what the figures show."""

from gi_eval.data.notes import Note
from gi_eval.data.table import Row, Table
from gi_eval.metrics.registry import score_name
from gi_eval.report.columns import events_of, is_ceiling
from gi_eval.report.layouts import lead_column, metrics_of
from gi_eval.runtime.feedback import plural

# From the least help to the most.
_SAW = (
    "not known",
    "strings",
    "words",
    "punctuation",
    "pretraining",
    "gold tags",
    "gold trees",
    "the answers",
    "",
)


def what_it_saw(row: Row) -> str:
    """The most that a system was given. One that failed has no group."""
    if "gold_trees" not in row:
        return "not known" if row.get("published") else ""
    if row["gold_trees"] is None:
        return "not known"
    if row["gold_trees"]:
        return "the answers" if is_ceiling(row) else "gold trees"
    if row["gold_tags"] or row.get("pretrained"):
        return "gold tags" if row["gold_tags"] else "pretraining"
    if "strings" in row:
        return "strings"
    return "punctuation" if row.get("punctuation") else "words"


def overview_of(comparison: Table) -> Table:
    """The comparison with each group's best first, and only the notes that its columns need."""
    lead, about = lead_column(comparison), comparison.about
    sign = {True: -1, False: 1, None: 0}[lead.higher_is_better]

    def place(row: Row) -> tuple[int, bool, str, float]:
        score = row.get(lead.key)
        events = str(events_of(row, lead.key))
        return _SAW.index(row["saw"]), score is None, events, sign * (score or 0)

    rows = [row | {"saw": what_it_saw(row), "remark": _remark(row)} for row in comparison.rows]
    measured = [row for row in rows if row.get("memorised_percent") is not None]
    notes = [_on_memorised(measured)] if measured else []
    notes += [note for note in comparison.notes if "memorised" not in note.keys]
    return Table("overview", sorted(rows, key=place), comparison.signature, notes, about)


def conclusions(comparison: Table) -> list[str]:
    """A sentence on the best of each kind of system, and one on which memorises most."""
    rows = [row for row in comparison.rows if "gold_trees" in row and not is_ceiling(row)]
    groups = {
        "Among the prediction files": [row for row in rows if row["scored_on"] == "file"],
        "Among the learners" if "strings" in comparison.columns else "Without gold trees": [
            row for row in rows if row["gold_trees"] is False
        ],
        "Trained on gold trees and scored on others": [row for row in rows if row["gold_trees"]],
    }
    sentences = [_on_best(comparison, opening, group) for opening, group in groups.items()]
    return list(filter(None, [*sentences, _on_most_memorised(rows)]))


def _on_best(comparison: Table, opening: str, rows: list[Row]) -> str:
    lead, score = lead_column(comparison), score_name(metrics_of(comparison)[0])
    rows = [row for row in rows if row.get(lead.key) is not None]
    if len({events_of(row, lead.key) for row in rows}) != 1 or lead.higher_is_better is None:
        return ""
    best, *others = sorted(rows, key=lambda row: row[lead.key], reverse=lead.higher_is_better)
    name = best["inducer"] + " (on gold tags)" * (what_it_saw(best) == "gold tags")
    name += " (with pretraining)" * bool(best.get("pretrained"))
    if not others:
        return f"{opening}, {name} has {score} {lead.show(best)}."
    sentence = f"{opening}, {name} has the best {score}"
    if "beats" not in best:
        return f"{sentence}."
    if None in (best["beats"], others[0].get("beats", "")):
        return f"{sentence} in these fits; a test against {others[0]['inducer']} needs more seeds."
    verdict = "" if others[0]["mark"] in best["beats"].split() else "but is not "
    return f"{sentence}, {verdict}significantly ahead of {others[0]['inducer']}."


def _on_most_memorised(rows: list[Row]) -> str:
    learners = [row for row in rows if row.get("memorised_of")]
    clear = [row for row in learners if row["memorised_percent_low"] > 0]
    if not clear:
        return "No learner memorises clearly more than 0% of its trees." * bool(learners)
    most, *others = sorted(clear, key=lambda row: -row["memorised_percent"])
    share = most["memorised_percent"]
    sentence = f"{most['inducer']} memorises {share:.1f}% of its {most['memorised_of']}"
    sentence += ", the most here" * (len(learners) > 1)
    if most["gold_trees"] and (rest := [row for row in others if not row["gold_trees"]]):
        share = rest[0]["memorised_percent"]
        sentence += f"; without gold trees, the most is {share:.1f}% ({rest[0]['inducer']})"
    return f"{sentence}."


def _remark(row: Row) -> str:
    # The rest of a reason, after its colon, is in the table of Rademacher scores.
    remarks = [(row.get("memorised_note") or "").partition(":")[0]]
    for key, what in (("fallbacks", "no parse"), ("missing", "missing")):
        remarks += [f"{what}: {row[key]:,.0f}"] if row.get(key) else []
    remarks += [f"bias {row['bias']:g}"] if row.get("bias") else []
    return ", ".join(filter(None, remarks))


def what_is_memorised(rows: list[Row]) -> str:
    items = {row["memorised_of"] for row in rows if row.get("memorised_of")}
    return " or ".join(sorted(items)) or "brackets"


def _on_memorised(rows: list[Row]) -> Note:
    row, count = rows[0], rows[0]["memorised_sentences"]
    sample = f"{count:,} random" if count < row["sentences"] else "the"
    return Note.on_column(
        f"memorised %: the share of its {what_is_memorised(rows)} that an inducer gives "
        "only because it was trained on that sentence. A lower estimate, from "
        f"{plural(row['memorised_runs'], 'run')} with one seed on halves of {sample} sentences."
    )
