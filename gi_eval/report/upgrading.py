"""What earlier releases stored, in today's form. No other module knows of an earlier format."""

from pathlib import Path
from typing import Any

from gi_eval.data.notes import Level, Note
from gi_eval.errors import DoubtfulTextError, InputError
from gi_eval.formats.registry import detect, readings
from gi_eval.formats.shared.builder import ReadOptions
from gi_eval.loading.sources import Sources
from gi_eval.options.declaration import as_list
from gi_eval.rademacher.memorised import Memorised
from gi_eval.runtime.feedback import log

# The metrics of a table of strings in format 1, by the key that shows each.
_METRICS_OF_KEYS = {
    "pair_accuracy": "pair-accuracy",
    "pautomac": "pautomac",
    "ndcg5": "ndcg5",
    "language_f1": "language-f1",
    "accuracy": "accuracy",
    "log_loss": "likelihood",
}
_RENAMED = {
    "perplexity_with_end": "perplexity",
    "memorised": "memorised_percent",
    "memorised_runs": "gap_runs",
    "memorised_sentences": "gap_sentences",
    "memorised_note": "gap_note",
    "recall_gap": "gap",
}
_NO_LONGER_COMPUTED = ("capacity", "taught", "memorised_se", "seen_recall", "unseen_recall")
_REMARKS = {
    "taught": "taught is shown as it was stored; it predicts nothing, and is no longer computed.",
    "gap": "gap is as stored: held-out error less training error, as a fraction.",
    "perplexity_with_end": "log loss and perplexity are as stored: they leave the ends uncounted.",
}


def upgraded_settings(keys: dict[str, Any], path: Path) -> dict[str, Any]:
    """The keys of an experiment file. One that names no format may be of any release."""
    keys = dict(keys)
    stored_format = keys.pop("format", None)
    if stored_format not in (None, 1):
        return keys
    if stored_format == 1:
        if keys.get("inducers") == []:
            # In format 1, that asked for the default suite.
            del keys["inducers"]
        # Format 1 read in this encoding whatever was not Unicode.
        for table in (
            keys,
            *filter(lambda each: isinstance(each, dict), as_list(keys.get("languages"))),
        ):
            table.setdefault("encoding", "windows-1252")
        keys["corpora"] = [_as_read_then(each, keys, path) for each in as_list(keys.get("corpora"))]
    if "labelled" in keys:
        keys["transductive_fraction"] = keys.pop("labelled")
    keys.pop("rounds", None)
    if "taught" in (kinds := as_list(keys.get("kind"))):
        keys["kind"] = [kind for kind in kinds if kind != "taught"] or ["memorised"]
        log.warning(f"{path}: the kind taught is no longer computed; the rest runs as before")
    if "columns" in keys:
        keys["columns"] = _renamed(as_list(keys["columns"]), is_stored=False)
    return keys


def _as_read_then(entry: Any, keys: dict[str, Any], path: Path) -> Any:
    """A corpus of format 1, which took raw text, tables and labelled lines for sentences."""
    table = entry if isinstance(entry, dict) else {"source": entry}
    own = {key: str(value) for key, value in (keys | table).items()}
    if own.keys() & {"from_format", "column", "tokenise"}:
        return entry
    folder, sources = path.parent / own.get("directory", ""), Sources(own["encoding"])
    try:
        for key in filter(own.__contains__, ("source", "train", "dev")):
            if detect(documents := sources.read(folder / own[key])) != "text":
                break
            next(readings(documents, None, ReadOptions()))()
    except DoubtfulTextError as error:
        log.warning(f"{path}: read with --from text, as before, although {error}")
        return table | {"from_format": "text"}
    except InputError:
        # It is a named corpus, or loading will say what is wrong with it.
        pass
    return entry


def upgraded_tables(stored: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The tables of a run folder of format 1, which had `memorised` among its kinds of score."""
    tables = list(map(_upgraded_table, stored))
    for table in [each for each in tables if each["name"] == "rademacher"]:
        if rows := [_as_overfit(row) for row in table["rows"] if row["kind"] == "memorised"]:
            notes = [Note.on_column(Memorised.explanation, "memorised")]
            tables.append(table | {"name": "overfit", "rows": rows, "notes": notes})
    return tables


def _as_overfit(row: dict[str, Any]) -> dict[str, Any]:
    kept = ("corpus", "protocol", "inducer", "error", "note", "memorised_")
    own = {key: v for key, v in row.items() if key.startswith(kept) or "_recall" in key}
    renamed = {"mean": "memorised", "se": "memorised_se", "runs": "memorised_runs"}
    return own | {renamed.get(key, key): row.get(key) for key in (*renamed, "recall_gap")}


def _upgraded_table(stored: dict[str, Any]) -> dict[str, Any]:
    """Its rows stay as they are."""
    name, rows, about = stored["name"], stored["rows"], dict(stored.get("about") or {})
    keys = {key for row in rows for key in row} | {row.get("kind") for row in rows}
    if name == "refit":
        name, about["metrics"] = "curve", ["accuracy"]
        rows = [{"unit": "string", "note": None} | row for row in rows]
    elif name == "language":
        leading = about.pop("leading")
        shown = [leading, *(key for key in _METRICS_OF_KEYS if key in keys and key != leading)]
        about["metrics"] = [_METRICS_OF_KEYS[key] for key in shown]
    if columns := about.get("display", {}).get("columns"):
        about["display"] = about["display"] | {
            "columns": _renamed(as_list(columns), is_stored=True)
        }
    explained = dict.fromkeys(about.pop("reading_notes", ()), ()) | about.pop("metric_notes", {})
    explained |= dict.fromkeys(about.pop("interval_notes", ()), ("low",))
    tests = about.pop("test_notes", [note for note in stored["notes"] if note.startswith("beats:")])
    explained |= dict.fromkeys(tests, ("mark", "beats", "p"))
    notes = [
        Note(text, Level.COLUMN, tuple(explained[text])) if text in explained else Note(text)
        for text in stored["notes"]
    ]
    notes += [Note(text) for key, text in _REMARKS.items() if key in keys]
    return stored | {"name": name, "rows": rows, "about": about, "notes": notes}


def _renamed(columns: list[Any], is_stored: bool) -> list[Any]:
    """Keys of --columns. `capacity` was refit or taught, and only a stored run has the latter."""
    gone = ("capacity",) if is_stored else _NO_LONGER_COMPUTED
    renamed = {"capacity": "refit"} | ({} if is_stored else _RENAMED)
    return [key for old in columns if not str(key := renamed.get(old, old)).startswith(gone)]
