"""The first screen of a run: its systems, grouped by what they saw, and what the figures show."""

from gi_eval.data.table import Row, Table
from gi_eval.metrics.registry import score_name
from gi_eval.report.columns import events_of, is_ceiling
from gi_eval.report.layouts import lead_column, metrics_of, overfitting_key
from gi_eval.runtime.feedback import plural

_MOST_NAMED = 3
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

    rows = [
        row | {"saw": what_it_saw(row), "remark": _remark(row, lead.key)} for row in comparison.rows
    ]
    return Table("overview", sorted(rows, key=place), comparison.signature, comparison.notes, about)


def conclusions(comparison: Table) -> list[str]:
    """A sentence on the best of each kind of system, and one on which overfits most."""
    rows = [row for row in comparison.rows if "gold_trees" in row and not is_ceiling(row)]
    groups = {
        "Among the prediction files": [row for row in rows if row["scored_on"] == "file"],
        "Among the learners" if "strings" in comparison.columns else "Without gold trees": [
            row for row in rows if row["gold_trees"] is False
        ],
        "Trained on gold trees and scored on others": [row for row in rows if row["gold_trees"]],
    }
    sentences = [_on_best(comparison, opening, group) for opening, group in groups.items()]
    return list(filter(None, [*sentences, _on_overfitting(comparison, rows)]))


def conclusions_on_overfit(table: Table) -> list[str]:
    """A sentence on the gaps, and one on each best output."""
    rows = [row for row in table.rows if not row.get("subset")]
    systems = list({row["inducer"]: row for row in rows}.values())
    lead = lead_column(table)
    key, sentences = f"{lead.key}_best", [_on_overfitting(table, systems)]
    for row in (row for row in rows if row.get(f"{key}_expected") is not None):
        best, expected = (_brief(table, row[each]) for each in (key, f"{key}_expected"))
        whose = "your" if len(systems) == 1 else f"{row['inducer']}'s"
        outputs = f"{whose} {row['seeds']:,} outputs"
        if row.get("select_on", row["sentences"]) < row["sentences"]:
            sentences.append(
                f"Chosen on {plural(row['select_on'], 'sentence')}, the best of {outputs} can "
                f"expect {expected} on new text; their mean is {_brief(table, row[lead.key])}."
            )
            continue
        limit, side = row[f"{key}_low"], "least" if lead.higher_is_better else "most"
        bound = "" if limit is None else f", and at {side} {_brief(table, limit)}"
        sentences.append(
            f"The best of {outputs} scores {best} on these {row['sentences']:,} sentences. "
            f"Expect {expected} on new text{bound}."
        )
    return list(filter(None, sentences))


def _brief(table: Table, value: float) -> str:
    style = lead_column(table).style
    return format(value, ".1f" if style == ".2f" else style)


def _on_overfitting(table: Table, rows: list[Row]) -> str:
    if overfitting_key(rows) != "gap":
        return _on_most_memorised(rows)
    measured, score = [r for r in rows if r.get("gap_low") is not None], metrics_of(table)[0]
    clear = sorted((row for row in measured if row["gap_low"] > 0), key=lambda row: -row["gap"])
    if not clear:
        return "No system is clearly better on what it saw." if measured else ""
    gaps = [f"{row['inducer']} by {_brief(table, row['gap'])}" for row in clear[:_MOST_NAMED]]
    gaps += [f"and {len(clear) - _MOST_NAMED} more"] if clear[_MOST_NAMED:] else []
    return f"Better in {score_name(score)} on what they saw: {', '.join(gaps)}."


def _on_best(comparison: Table, opening: str, rows: list[Row]) -> str:
    lead, score = lead_column(comparison), score_name(metrics_of(comparison)[0])
    rows = [row for row in rows if row.get(lead.key) is not None]
    if len({events_of(row, lead.key) for row in rows}) != 1 or lead.higher_is_better is None:
        return ""
    best, *others = sorted(rows, key=lambda row: row[lead.key], reverse=lead.higher_is_better)
    name = best["inducer"] + (" (on gold tags)" if what_it_saw(best) == "gold tags" else "")
    name += " (with pretraining)" if best.get("pretrained") else ""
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
        return "No learner memorises clearly more than 0% of its trees." if learners else ""
    most = max(clear, key=lambda row: row["memorised_percent"])
    share = f"{most['memorised_percent']:.1f}% of its {most['memorised_of']}"
    return f"{most['inducer']} memorises {share}{', the most here' if learners[1:] else ''}."


def _remark(row: Row, lead: str) -> str:
    # The rest of a reason, after its colon, is in the table of the gap.
    remarks = [(row.get("gap_note") or "").partition(":")[0]] if row.get(lead) is not None else []
    for key, what in (("fallbacks", "no parse"), ("missing", "missing")):
        remarks += [f"{what}: {row[key]:,.0f}"] if row.get(key) else []
    remarks += [f"bias {row['bias']:g}"] if row.get("bias") else []
    return ", ".join(filter(None, remarks))


def what_is_memorised(rows: list[Row]) -> str:
    items = {row["memorised_of"] for row in rows if row.get("memorised_of")}
    return " or ".join(sorted(items)) or "brackets"
