"""Which rows and keys are shown, and where: --columns, --pivot, --top, --labels and --mean."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from gi_eval.data.notes import Note
from gi_eval.data.table import About, Row, Table
from gi_eval.errors import InputError, require_choice, unknown
from gi_eval.options.declaration import as_list
from gi_eval.options.fitting import Arranging
from gi_eval.report.layouts import LAYOUTS, has_values, layout_of, leading_keys

_SAME_AS = {"label": "subset", "length": "subset", "width": "subset", "protocol": "corpus"}
# The keys that may tell how common a subset is.
_SIZES = ("words", "gold", "n", "sentences")
# The keys that decide whether, and among whom, a row is ranked.
_UNRANKED = ("gold_trees", "gold_tags", "scored_on", "published", "punctuation", "unknown_words")


def corpus_of(signature: str) -> str:
    """The corpus, with any limit on length, since the field takes that for part of its name.

    >>> corpus_of("corpus:wsj #0a1b | protocol:standard | max-length:10 | seed:0")
    'wsj, up to 10 words'
    """
    name = re.match(r"\w+:(.*?) #[0-9a-f]+(?: \||$)", signature, re.DOTALL)
    limit = re.search(r" \| max-length:(\d+)", signature)
    return (name[1] if name else "") + (f", up to {limit[1]} words" if limit else "")


def protocol_of(signature: str) -> str:
    found = re.search(r" \| protocol:(.*?) \| ", signature)
    return found[1] if found else ""


def place_names(signatures: Iterable[str]) -> dict[str, str]:
    """A different name for each signature: its corpus, and as much more as that takes."""
    names = {signature: corpus_of(signature) for signature in signatures}
    if len(set(map(protocol_of, names))) > 1:
        names = {
            signature: f"{name}, {protocol_of(signature)}" for signature, name in names.items()
        }
    counts, distinct = Counter(names.values()), dict(names)
    for signature, name in names.items():
        if counts[name] > 1:
            alike = [other.split(" | ") for other in names if names[other] == name]
            own = [part for part in signature.split(" | ") if not all(part in a for a in alike)]
            distinct[signature] = ", ".join([name, *own])
    return distinct


def parts_of(table: Table) -> dict[str, About]:
    """Each signature of a table, with its `about`. Only a joined table has several."""
    return table.about.get("parts", {table.signature: table.about})


def joined(tables: Sequence[Table]) -> Table:
    """One table of all the rows, each with its own signature where there are several."""
    first = tables[0]
    if len(tables) == 1:
        return first
    rows = [row | {"signature": t.signature} for t in tables for row in t.rows]
    names, notes = place_names(table.signature for table in tables), []
    for note in dict.fromkeys(note for table in tables for note in table.notes):
        places = dict.fromkeys(names[table.signature] for table in tables if note in table.notes)
        is_own = len(places) < len(names) and any(places)
        own = Note(f"{'; '.join(places)}: {note}", note.level, note.keys)
        notes.append(own if is_own else note)
    about = first.about | {"parts": {table.signature: table.about for table in tables}}
    is_reshaped = any(table.source for table in tables)
    source = joined([table.source or table for table in tables]) if is_reshaped else None
    signatures = "; ".join(table.signature for table in tables)
    return Table(first.name, rows, signatures, notes, about, source=source)


def _with_places(table: Table) -> Table:
    """The table with a `corpus` in each row that tells its signature from the others."""
    names = place_names(parts_of(table))
    rows = [row | {"corpus": names[row.get("signature", table.signature)]} for row in table.rows]
    return replace(table, rows=rows)


def display_of(options: Arranging) -> Arranging:
    """The options that were given, each in the one form that tables store."""
    display: Arranging = {}
    if columns := options.get("columns"):
        display["columns"] = list(dict.fromkeys(as_list(columns)))
    if pivot := options.get("pivot"):
        display["pivot"] = _SAME_AS.get(pivot, pivot)
    if top := options.get("top"):
        display["top"] = top
    if labels := options.get("labels"):
        display["labels"] = list(dict.fromkeys(as_list(labels)))
    if options.get("mean"):
        display |= {"mean": True, "pivot": display.get("pivot", "corpus")}
    if notes := options.get("notes"):
        display["notes"] = notes
    return display


def check_arranging(options: Arranging, by: str | None) -> None:
    """Refuse what is known to be wrong before there are rows."""
    display, pivot = display_of(options), options.get("pivot")
    if pivot:
        names = [name for layout in LAYOUTS.values() for name in layout.names]
        require_choice("--pivot", pivot, dict.fromkeys(["corpus", *names, *_SAME_AS]))
    require_choice("--notes", display.get("notes", "full"), ("full", "short", "none"))
    if "mean" in display and display["pivot"] != "corpus":
        raise InputError(f"--mean is over corpora, so it cannot go with --pivot {pivot}")
    if not by and ("top" in display or display.get("pivot") == "subset"):
        flag = "--top" if "top" in display else f"--pivot {pivot}"
        raise InputError(f"{flag} needs subsets: add --by length, width or label")
    if "labels" in display and by not in ("label", "relation", "tag"):
        raise InputError("--labels needs scores by gold label, relation or tag; see --by")
    if pivot in ("label", "length", "width") and pivot != by:
        raise InputError(f"--pivot {pivot} needs --by {pivot}, not --by {by}")


def require_keys(tables: Sequence[Table], display: Arranging) -> None:
    """Refuse a key of --columns that no row has, unless a row that failed might have had it."""
    known = list(dict.fromkeys(key for table in tables for key in table.columns))
    for key in display.get("columns", ()):
        if key not in known and "error" not in known:
            raise unknown("key in --columns", key, known)


def require_labels(table: Table, labels: Sequence[str]) -> None:
    known = dict.fromkeys(row["subset"] for row in table.rows if "subset" in row)
    for label in labels:
        require_choice("gold label in --labels", label, known)


def arranged(tables: Sequence[Table], display: Arranging) -> list[Table]:
    """The tables as the options ask for them. A pivot on the corpus makes one table of all."""
    require_keys(tables, display)
    tables = [_with_labels(table, display.get("labels", ())) for table in tables]
    tables = [_commonest(table, display.get("top")) for table in tables]
    if "notes" in display:
        tables = [replace(t, about=t.about | {"note_level": display["notes"]}) for t in tables]
    if not display.keys() & {"columns", "pivot"}:
        return tables
    if display.get("pivot") == "corpus":
        tables = [_with_places(joined(tables))]
        tables = [_with_means(tables[0], display)] if display.get("mean") else tables
    return [_reshaped(replace(t, about=t.about | {"display": display})) for t in tables]


@dataclass(frozen=True)
class Arrangement:
    """The plan of a table: a row is told by its `names`, and shows its `keys` for each `pivot`."""

    names: list[str]
    keys: list[str]
    pivot: str | None

    @classmethod
    def of(cls, table: Table, display: Arranging) -> "Arrangement":
        names = [key for key in layout_of(table).names if has_values(table.rows, key)]
        pivot = display.get("pivot")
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
        names = dict.fromkeys([*(row["inducer"] for row in rows), *values])
        return [name for name in names if name in values]


def mirrored(table: Table) -> Table:
    """A symmetric table with each pair in both orders, so that its matrix is full."""
    if not layout_of(table).is_symmetric:
        return table
    pairs = {(row["inducer"], row["versus"]): row for row in table.rows if row.get("versus")}
    systems = dict.fromkeys(name for pair in pairs for name in pair)
    rows = [
        pairs.get((one, other), pairs.get((other, one), {})) | {"inducer": one, "versus": other}
        for one in systems
        for other in systems
    ]
    return replace(table, rows=rows)


def _with_labels(table: Table, labels: Sequence[str]) -> Table:
    """The rows of these subsets, in this order. One corpus of a study may lack some, or all."""
    if not labels or "subset" not in table.columns:
        return table
    rows = [row for label in labels for row in table.rows if row["subset"] == label]
    absent = [label for label in labels if all(row["subset"] != label for row in rows)]
    notes = [Note(f"Not among the gold labels: {', '.join(absent)}.")] if absent else []
    return replace(table, rows=rows or table.rows, notes=notes + table.notes)


def _commonest(table: Table, top: int | None) -> Table:
    """The table with only its `top` commonest subsets, in their order."""
    sizes: dict[str, float] = {}
    for row in table.rows:
        if "subset" in row:
            keys = ("sentences", "n") if row["by"] == "length" else _SIZES
            size = next((row[key] for key in keys if row.get(key) is not None), 0)
            sizes[row["subset"]] = max(size, sizes.get(row["subset"], 0))
    if not top or top >= len(sizes):
        return table
    kept = sorted(sizes, key=lambda subset: -sizes[subset])[:top]
    rows = [row for row in table.rows if "subset" not in row or row["subset"] in kept]
    note = Note(f"Shown: the {top} commonest of {len(sizes)} subsets.")
    return replace(table, rows=rows, notes=[note, *table.notes])


def _with_means(table: Table, display: Arranging) -> Table:
    """The table with "mean" as one more corpus, for each protocol. Each corpus weighs the same."""
    plan, means = Arrangement.of(table, display), []
    protocols = {signature: protocol_of(signature) for signature in parts_of(table)}
    for protocol, corpora in Counter(protocols.values()).items():
        name = "mean" if corpora == len(protocols) else f"mean, {protocol}"
        own = [r for r in table.rows if protocols[r.get("signature", table.signature)] == protocol]
        for line in plan.lines(own):
            rows = list(line.values())
            mean = {key: rows[0][key] for key in (*plan.names, *_UNRANKED) if key in rows[0]}
            for key in plan.keys:
                values = [row[key] for row in rows if type(row.get(key)) in (int, float)]
                # A mean over fewer corpora would not compare with the others.
                mean[key] = fmean(values) if len(values) == corpora else None
            means.append(mean | {"corpus": name, "signature": name, "is_mean": True})
    return replace(table, rows=table.rows + means)


def _reshaped(table: Table) -> Table:
    plan = Arrangement.of(table, table.about["display"])
    # In a study, rows of several corpora may end up in one file.
    is_of_study = "corpus" in table.columns and "corpus" not in (plan.pivot, *plan.keys)
    names = ["corpus", *plan.names] if is_of_study else plan.names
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
