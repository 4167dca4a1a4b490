"""The first screen of a run: its systems, grouped by what they saw, and what the figures show."""

from collections.abc import Iterable

from gi_eval.automata.bounds.counting import VACUOUS_ERROR
from gi_eval.data.notes import Note
from gi_eval.data.table import Row, Table
from gi_eval.metrics.registry import score_name
from gi_eval.rademacher.registry import KINDS, notes_on
from gi_eval.report.columns import events_of, is_ceiling
from gi_eval.report.layouts import lead_column, metrics_of, overfitting_key
from gi_eval.runtime.feedback import plural

_MOST_NAMED = 3
# From the least help to the most.
_SAW = (
    "not known",
    "words",
    "punctuation",
    "pretraining",
    "gold tags",
    "gold trees",
    "the answers",
    "",
)


def what_it_saw(row: Row) -> str:
    """The most that a system was given. One that failed, or learns strings, has no group."""
    if "gold_trees" not in row:
        return "not known" if row.get("published") else ""
    if row["gold_trees"] is None:
        return "not known"
    if row["gold_trees"]:
        return "the answers" if is_ceiling(row) else "gold trees"
    if row["gold_tags"] or row.get("pretrained"):
        return "gold tags" if row["gold_tags"] else "pretraining"
    if "strings" in row:
        return ""
    return "punctuation" if row.get("punctuation") else "words"


def overview_of(comparison: Table) -> Table:
    """The comparison with each group's best first, and one Rademacher score."""
    lead, about = lead_column(comparison), comparison.about
    sign = {True: -1, False: 1, None: 0}[lead.higher_is_better]

    def place(row: Row) -> tuple[int, bool, str, float]:
        score = row.get(lead.key)
        events = str(events_of(row, lead.key))
        return _SAW.index(row["saw"]), score is None, events, sign * (score or 0)

    # `fixed` is there by default, so any other kind that was asked for says more.
    kinds = ("refit", *(name for name in KINDS if name not in ("memorised", "fixed")))
    kind = next((name for name in kinds if name in comparison.columns), "fixed")
    # The line of scale sums up the paper's score alone.
    about = about if kind in ("refit", "fixed") else about | {"scale": ""}
    rows = [
        row
        | {"saw": what_it_saw(row), "remark": _remark(row, lead.key), "rademacher": row.get(kind)}
        | ({"rademacher_sd": row.get("fixed_sd")} if kind == "fixed" else {})
        for row in comparison.rows
    ]
    # A screen that is short of room drops the last.
    notes = [*_on_rademacher(comparison, kind), *comparison.notes]
    notes.sort(key=lambda note: not {"gap", "rademacher", "error_at_most"} & set(note.keys))
    return Table("overview", sorted(rows, key=place), comparison.signature, notes, about)


def _on_rademacher(comparison: Table, kind: str) -> list[Note]:
    if not (runs := max(row.get(f"{kind}_runs") or 0 for row in comparison.rows)):
        return []
    text = "how well it fits random labels (refit). What cannot be trained on them is at chance."
    if kind != "refit":
        explained = notes_on([{"kind": kind, "unit": comparison.about.get("unit", "")}])[:1]
        figure = "mean ± sd" if kind == "fixed" else f"{kind}, mean"
        text = " ".join([f"{figure} of {plural(runs, 'run')}.", *map(str, explained)])
    return [Note.on_column(f"Rademacher: {text}", "rademacher")]


def conclusions(comparison: Table) -> list[str]:
    return list(filter(None, [*on_the_best(comparison), on_overfitting(comparison.rows)]))


def ranking(comparison: Table) -> list[Row]:
    """The rows whose scores compare, the best first."""
    lead = lead_column(comparison)
    rows = [row for row in comparison.rows if row.get(lead.key) is not None]
    rows = [row for row in rows if not is_ceiling(row) and not row.get("published")]
    if len({events_of(row, lead.key) for row in rows}) != 1 or lead.higher_is_better is None:
        return []
    return sorted(rows, key=lambda row: row[lead.key], reverse=lead.higher_is_better)


def on_the_best(comparison: Table) -> list[str]:
    """A sentence on the best system, and if that saw gold trees, one on the best of the rest."""
    key, rows = lead_column(comparison).key, ranking(comparison)
    if not rows[1:]:
        return []
    unranked = [r for r in comparison.rows if r.get(key) is not None and r not in rows]
    aside = ("published figures" if r.get("published") else r["inducer"] for r in unranked)
    opening = f"Apart from {listed(aside)}, " if unranked else ""
    score = score_name(metrics_of(comparison)[0])
    sentences = [opening + _on_first(rows, key, f"has the best {score}")]
    # What a file saw is not known, so it competes in both groups.
    rest = [row for row in rows if not row.get("gold_trees")]
    if rows[0].get("gold_trees") and rest[1:]:
        is_known = rest[0].get("gold_trees") is False
        group = "Without gold trees" if is_known else "Of those not known to use gold trees"
        sentences.append(f"{group}, {_on_first(rest, key, 'leads')}")
    return sentences


def _on_first(rows: list[Row], key: str, claim: str) -> str:
    best, *others = rows
    name = best["inducer"] + (" (on gold tags)" if what_it_saw(best) == "gold tags" else "")
    name += " (with pretraining)" if best.get("pretrained") else ""
    if tied := [row["inducer"] for row in others if row[key] == best[key]]:
        return f"{name} {claim}, tied with {listed(tied)}."
    if "beats" not in best:
        return f"{name} {claim}."
    close = [row for row in others if row.get("mark") not in (best["beats"] or "").split()]
    if not close:
        return f"{name} {claim}, significantly ahead of the rest."
    if None in (best["beats"], close[0].get("beats")):
        rival = close[0]["inducer"]
        return f"{name} {claim} in these fits; a test against {rival} needs more seeds."
    return f"{name} {claim}, not significantly ahead of {listed(r['inducer'] for r in close)}."


def listed(names: Iterable[str]) -> str:
    """
    >>> listed("a"), listed("abc"), listed("abcdef")
    ('a', 'a, b and c', 'a, b, c and 3 more')
    """
    *first, last = dict.fromkeys(names)
    if len(first) > _MOST_NAMED:
        first, last = first[:_MOST_NAMED], f"{len(first) + 1 - _MOST_NAMED} more"
    return f"{', '.join(first)} and {last}" if first else last


def on_guarantee(row: Row) -> str:
    if row["error_at_most"] >= VACUOUS_ERROR:
        return "Every guarantee is vacuous."
    return f"{row['inducer']} has the least guaranteed error."


def with_a_gap(rows: list[Row], *keys: str) -> list[Row]:
    """The rows that were refitted. One that learns nothing has exactly 0, and a note on that."""

    def is_measured(row: Row, key: str) -> bool:
        ends = row.get(f"{key}_low"), row.get(f"{key}_high")
        return None not in ends and (any(ends) or not row.get("gap_note", row.get("note")))

    return [row for row in rows if any(is_measured(row, key) for key in keys)]


def on_overfitting(rows: list[Row]) -> str:
    """A sentence that names those whose gap, or else `memorised`, is clearly above 0."""
    keys = ("gap",) if overfitting_key(rows) == "gap" else ("gap", "memorised_percent")
    sentences = []
    for key in keys:
        measured, name = with_a_gap(rows, key), "The gap" if key == "gap" else "Memorised %"
        clear = sorted((r for r in measured if r[f"{key}_low"] > 0), key=lambda r: -r[key])
        if clear:
            names = listed(row["inducer"] for row in clear)
            opening = "Overfitting: the gap" if key == "gap" else name
            sentences.append(f"{opening} is clearly above 0 for {names}.")
        elif measured:
            sentences.append(f"{name} is not clearly above 0 for any learner that was refitted.")
    return " ".join(sentences)


def conclusions_on_overfit(table: Table) -> list[str]:
    """A sentence on the gaps, and one on each best output."""
    rows = [row for row in table.rows if not row.get("subset")]
    systems = list({row["inducer"]: row for row in rows}.values())
    lead = lead_column(table)
    key, sentences = f"{lead.key}_best", [on_overfitting(systems)]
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


def _remark(row: Row, lead: str) -> str:
    # The rest of a reason, after its colon, is in the table of the gap.
    needs_reason = row.get(lead) is not None and not with_a_gap([row], "gap")
    remarks = [(row.get("gap_note") or "").partition(":")[0]] if needs_reason else []
    for key, what in (("fallbacks", "no parse"), ("missing", "missing")):
        remarks += [f"{what}: {row[key]:,.0f}"] if row.get(key) else []
    remarks += [f"bias {row['bias']:g}"] if row.get("bias") else []
    return ", ".join(filter(None, remarks))
