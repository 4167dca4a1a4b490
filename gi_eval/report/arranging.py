"""--columns, --pivot and --top: which rows and keys are shown, and where."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from gi_eval.data.table import Row, Table
from gi_eval.errors import InputError, require_choice, unknown
from gi_eval.options.declaration import as_list, declared
from gi_eval.options.fitting import Arranging
from gi_eval.report.measures import has_values, leading_keys
from gi_eval.report.places import joined, with_places

Display = Mapping[str, Any]

# The keys that tell one row from another.
_NAMES = {
    "pairs": ("inducer", "versus"),
    "agreement": ("inducer", "versus"),
    "rademacher": ("inducer", "kind", "subset"),
    "curve": ("inducer", "kind", "size"),
    "language": ("inducer", "size"),
    "examples": ("inducer", "sentence"),
    "bounds": ("class", "result", "states", "radius"),
}
_USUAL_NAMES = ("inducer", "seed", "subset")
_SAME_AS = {"label": "subset", "length": "subset", "width": "subset", "protocol": "corpus"}


def display_of(options: Mapping[str, Any]) -> dict[str, Any]:
    display = {name: options[name] for name in declared(Arranging) if options.get(name)}
    if "columns" in display:
        display["columns"] = list(dict.fromkeys(as_list(display["columns"])))
    if "pivot" in display:
        display["pivot"] = _SAME_AS.get(display["pivot"], display["pivot"])
    return display


def check_arranging(options: Mapping[str, Any]) -> None:
    """All that can be told before there are rows."""
    display, pivot = display_of(options), options.get("pivot")
    if pivot:
        names = [*_USUAL_NAMES, *(name for names in _NAMES.values() for name in names)]
        require_choice("--pivot", pivot, dict.fromkeys(["corpus", *names, *_SAME_AS]))
    if not options.get("by") and ("top" in display or display.get("pivot") == "subset"):
        flag = "--top" if "top" in display else f"--pivot {pivot}"
        raise InputError(f"{flag} needs subsets: add --by length, width or label")
    if pivot in ("label", "length", "width") and pivot != options["by"]:
        raise InputError(f"--pivot {pivot} needs --by {pivot}, not --by {options['by']}")


def require_keys(tables: Sequence[Table], display: Display) -> None:
    """A row that failed may be the one that would have had the key."""
    known = list(dict.fromkeys(key for table in tables for key in table.columns))
    for key in display.get("columns", ()):
        if key not in known and "error" not in known:
            raise unknown("key in --columns", key, known)


def arranged(tables: Sequence[Table], display: Display) -> list[Table]:
    """A pivot on the corpus makes one table of all."""
    require_keys(tables, display)
    tables = [_commonest(table, display.get("top")) for table in tables]
    if not display.keys() & {"columns", "pivot"}:
        return tables
    if display.get("pivot") == "corpus":
        tables = [with_places(joined(tables))]
    return [_reshaped(replace(t, about=t.about | {"display": dict(display)})) for t in tables]


@dataclass(frozen=True)
class Arrangement:
    """A row is told by its `names`, and shows its `keys` for each value of `pivot`."""

    names: list[str]
    keys: list[str]
    pivot: str | None

    @classmethod
    def of(cls, table: Table, display: Display) -> "Arrangement":
        names, pivot = names_in(table), display.get("pivot")
        has_scores = any(not row.get("error") for row in table.rows)
        if has_scores and pivot not in (None, "corpus", *names):
            choices = ", ".join(["corpus", *names])
            raise InputError(f"this table has no {pivot} to pivot on; choose from: {choices}")
        asked = [key for key in display.get("columns", ()) if key in table.columns]
        if pivot:
            asked = [k for k in asked if k not in (*names, pivot) and has_values(table.rows, k)]
        names = [name for name in names if name != pivot and name not in asked]
        return cls(names, asked or leading_keys(table), pivot)

    def lines(self, rows: list[Row]) -> list[dict[object, Row]]:
        """The rows that share their names, each under its value of `pivot`."""
        lines: dict[tuple[object, ...], dict[object, Row]] = {}
        for row in rows:
            name = tuple(row.get(key) for key in self.names)
            lines.setdefault(name, {})[row.get(self.pivot or "")] = row
        return list(lines.values())

    def values(self, rows: list[Row]) -> list[object]:
        values = list(dict.fromkeys(row.get(self.pivot or "") for row in rows))
        if self.pivot != "versus":
            return values
        # The columns of a matrix come in the order of its rows.
        return [
            name
            for name in dict.fromkeys([*(r["inducer"] for r in rows), *values])
            if name in values
        ]


def names_in(table: Table) -> list[str]:
    return [key for key in _NAMES.get(table.name, _USUAL_NAMES) if has_values(table.rows, key)]


def mirrored(table: Table) -> Table:
    """Agreement holds both ways, so its matrix is full."""
    if table.name != "agreement":
        return table
    pairs = {(row["inducer"], row["versus"]): row for row in table.rows if row.get("versus")}
    systems = dict.fromkeys(name for pair in pairs for name in pair)
    rows = [
        pairs.get((one, other), pairs.get((other, one), {})) | {"inducer": one, "versus": other}
        for one in systems
        for other in systems
    ]
    return replace(table, rows=rows)


def _commonest(table: Table, top: int | None) -> Table:
    """The subsets that stay keep their order."""
    sizes: dict[str, float] = {}
    for row in table.rows:
        if "subset" in row:
            keys = ("sentences", "n") if row["by"] == "length" else ("gold", "n", "sentences")
            size = next((row[key] for key in keys if row.get(key) is not None), 0)
            sizes[row["subset"]] = max(size, sizes.get(row["subset"], 0))
    if not top or top >= len(sizes):
        return table
    kept = sorted(sizes, key=lambda subset: -sizes[subset])[:top]
    rows = [row for row in table.rows if "subset" not in row or row["subset"] in kept]
    note = f"Shown: the {top} commonest of {len(sizes)} subsets."
    return replace(table, rows=rows, notes=[note, *table.notes])


def _reshaped(table: Table) -> Table:
    plan = Arrangement.of(table, table.about["display"])
    # In a study, rows of several corpora may end up in one file.
    is_of_study = "corpus" in table.columns and "corpus" not in (plan.pivot, *plan.keys)
    names = ["corpus"] * is_of_study + plan.names
    if not plan.pivot:
        keys = [*names, *plan.keys, "error"]
        rows = [{key: row[key] for key in keys if key in row} for row in table.rows]
        return replace(table, rows=rows, source=table)
    table = mirrored(table)
    spreads = [f"{key}_sd" for key in plan.keys if has_values(table.rows, f"{key}_sd")]
    suffixes = {key: f"_{key}" for key in (*plan.keys, *spreads)}
    if len(plan.keys) == 1:
        suffixes = {plan.keys[0]: ""} | dict.fromkeys(spreads, "_sd")
    rows, values = [], plan.values(table.rows)
    for line in plan.lines(table.rows):
        row = {name: next(iter(line.values())).get(name) for name in names}
        for value in values:
            found = line.get(value, {})
            row |= {f"{value}{suffix}": found.get(key) for key, suffix in suffixes.items()}
            row |= {"error": found["error"]} if found.get("error") else {}
        rows.append(row)
    return replace(table, rows=rows, source=table)
