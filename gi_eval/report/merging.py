"""The tables of several runs as those of one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from gi_eval.data.notes import Note
from gi_eval.data.table import About, Row, Table
from gi_eval.errors import InputError
from gi_eval.report.layouts import layout_of

# Beside the names in its layout, these tell a row from those of another run.
_SETTINGS = ("size", "class", "result", "states", "radius", "sample", "tokens")
_NO_TESTS = Note("Merged from several runs; paired tests need the systems in one run.")


def merge(runs: Mapping[str, Sequence[Table]]) -> list[Table]:
    """The tables of several runs as those of one. Rows with one signature join one table."""
    protocols = {
        name: sorted({row["protocol"] for t in tables if t.name == "scores" for row in t.rows})
        for name, tables in runs.items()
    }
    if len({tuple(used) for used in protocols.values() if used}) > 1:
        listing = "; ".join(f"{name} has {', '.join(used)}" for name, used in protocols.items())
        raise InputError(f"scores under different protocols cannot share a column: {listing}")
    merged: dict[tuple[str, str], Table] = {}
    for table in (table for tables in runs.values() for table in tables):
        place = (table.signature, table.name)
        merged[place] = _join(merged[place], table) if place in merged else table
    return list(merged.values())


def _join(first: Table, second: Table) -> Table:
    if len(units := {row["unit"] for row in (*first.rows, *second.rows) if "unit" in row}) > 1:
        raise InputError(f"scores by {' and by '.join(sorted(units))} cannot share a column")
    layout = layout_of(first)

    def identity(row: Row) -> tuple[object, ...]:
        return tuple(str(row.get(key)) for key in (*layout.names, "kind", *_SETTINGS))

    def untested(row: Row) -> Row:
        return {key: value for key, value in row.items() if key not in layout.test_keys}

    rows = {identity(row): row for row in first.rows}
    one, other = (table.about.get("metrics", ["f1"])[0] for table in (first, second))
    if one != other:
        raise InputError(f"runs led by {one} and by {other} cannot share a table")
    notes = [*first.notes, *second.notes]
    changed = False
    for row in second.rows:
        earlier = rows.get(identity(row))
        if earlier is None or (earlier.get("error") and not row.get("error")):
            rows[identity(row)], changed = row, True
        elif untested(earlier) != untested(row) and not row.get("error"):
            name = row.get("inducer") or row["class"]
            notes.append(Note(f"The runs differ on {name}; the first run's figures are shown."))
    joined = list(rows.values())
    if changed and layout.is_symmetric:
        notes.append(
            Note("Merged from several runs; only systems of one run were set side by side.")
        )
    if changed and any(row != untested(row) for row in joined):
        joined = [untested(row) for row in joined]
        notes = [note for note in notes if not set(note.keys) & set(layout.test_keys)]
        notes.append(_NO_TESTS)
    return replace(first, rows=joined, notes=notes, about=_about(first, second))


def _about(first: Table, second: Table) -> About:
    about = first.about.copy()
    if more := second.about.get("metrics"):
        about["metrics"] = list(dict.fromkeys([*about.get("metrics", ()), *more]))
    if more := second.about.get("diagnostics"):
        about["diagnostics"] = list(dict.fromkeys([*about.get("diagnostics", ()), *more]))
    if seeds := second.about.get("seed_scores"):
        own = {row["inducer"] for row in first.rows if not row.get("error")}
        new = {name: scores for name, scores in seeds.items() if name not in own}
        about["seed_scores"] = about.get("seed_scores", {}) | new
    return about
