"""A run's folder: claiming it, filling it, and reading its rows back."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from gi_eval.data.notes import Level
from gi_eval.data.table import Table
from gi_eval.errors import GiEvalError, InputError
from gi_eval.report.upgrading import upgraded_tables
from gi_eval.runtime.files import PARTIAL_SUFFIX, RUN_MARKER, write_together
from gi_eval.version import __version__

FORMAT = 2
CELLS, MANIFEST, ROWS, STUDY = "cells", "manifest.json", "rows.json", "study.toml"
_READABLE = range(1, FORMAT + 1)
_STORED = ("name", "signature", "notes", "rows", "about")

_LOCK = ".gi-eval.lock"


def is_run_folder(folder: Path) -> bool:
    return (folder / RUN_MARKER).is_file() or read_manifest(folder).get("tool") == "gi-eval"


def require_free(folder: Path) -> None:
    try:
        taken = folder.exists() and (not folder.is_dir() or any(folder.iterdir()))
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from None
    if taken and not is_run_folder(folder):
        raise InputError(f"{folder} exists and gi-eval did not make it; choose another --out")
    if read_manifest(folder).get("format", FORMAT) not in _READABLE:
        raise InputError(f"{folder} was made by a later gi-eval; upgrade, or choose another --out")


@contextmanager
def claim(folder: Path) -> Iterator[None]:
    """Hold the folder against other runs. The system frees the lock if the process dies."""
    require_free(folder)
    lock = FileLock(folder / _LOCK, timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / RUN_MARKER).touch()
        lock.acquire()
    except Timeout:
        raise InputError(f"another run is using {folder}; wait, or choose another --out") from None
    except OSError as error:
        raise GiEvalError(f"cannot write to {folder}: {error.strerror}") from None
    try:
        for place in (folder, folder / CELLS):
            for leftover in place.glob(f".*{PARTIAL_SUFFIX}"):
                leftover.unlink()
        yield
    finally:
        lock.release()


def publish(
    folder: Path, tables: Sequence[Table], facts: dict[str, Any], inputs: dict[str, str]
) -> None:
    """Write the rows and all that is drawn from them, and remove what an earlier run drew."""
    from gi_eval.report.outputs import draw_outputs

    drawn = draw_outputs(tables)
    stored = [{key: getattr(table, key) for key in _STORED} for table in tables]
    rows = json.dumps({"format": FORMAT, "tables": stored}, allow_nan=False, default=asdict)
    signatures = list(dict.fromkeys(table.signature for table in tables))
    manifest = {"format": FORMAT, "tool": "gi-eval", "version": __version__, **facts}
    manifest |= {"signature": "; ".join(signatures), "signatures": signatures, "files": list(drawn)}
    on_record = (note for table in tables for note in table.notes if note.level == Level.RECORD)
    manifest["notes"] = list(dict.fromkeys(map(str, on_record)))
    earlier = read_manifest(folder).get("files")
    contents = {ROWS: rows, **inputs, **drawn}
    contents[MANIFEST] = json.dumps(manifest, indent=1) + "\n"
    write_together({folder / name: content for name, content in contents.items()})
    for path in folder.iterdir():
        if isinstance(earlier, list) and path.name in earlier and path.name not in contents:
            path.unlink()


def read_manifest(folder: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if isinstance(manifest, dict):
            return manifest
    return {}


def read_tables(folder: Path) -> list[Table]:
    path = folder / ROWS
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] not in _READABLE:
            raise InputError(f"{path} has format {stored['format']}, not {FORMAT}; upgrade gi-eval")
        found = stored["tables"]
        found = found if stored["format"] == FORMAT else upgraded_tables(found)
        tables = msgspec.convert([each | {"about": {}} for each in found], list[Table])
        return [replace(t, about=each["about"]) for t, each in zip(tables, found, strict=True)]
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{folder} holds no finished run: {ROWS}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, msgspec.ValidationError) as error:
        raise InputError(f"{path} is damaged ({error}); run the study again") from None
