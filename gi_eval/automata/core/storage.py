"""An automaton as a file: our JSON, or another program's format."""

import json
import re
from pathlib import Path
from typing import Any

from gi_eval.automata.core.weights import Weights
from gi_eval.automata.files.att import read_att
from gi_eval.automata.files.pautomac import is_pautomac_model, read_pautomac_model
from gi_eval.errors import InputError
from gi_eval.formats.shared.documents import Document, decode
from gi_eval.formats.shared.unread import known_but_unread
from gi_eval.runtime.files import note_input

FORMAT = 1

_FIELDS = ("initial", "transitions", "final")
# Room for the largest automaton that can be saved.
_MOST_BYTES = 1400 * 2**20


def read_document(path: Path, encoding: str | None = None) -> Document:
    note_input(path)
    try:
        data = bytearray()
        with path.expanduser().open("rb") as file:
            while len(data) <= _MOST_BYTES and (chunk := file.read(2**20)):
                data += chunk
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    if len(data) > _MOST_BYTES:
        raise InputError(f"cannot read {path}: it is larger than {_MOST_BYTES:,} bytes")
    return decode(str(path), bytes(data), encoding)


def is_json(document: Document) -> bool:
    return bool(re.match(rb"\s*[{[]", document.data))


def fields_of(document: Document, semiring: str | None) -> list[Any]:
    """The initial weights, transitions and final weights, not yet checked."""
    is_json_by_name = document.name.lower().endswith(".json") and not document.data[:1].isdigit()
    if is_pautomac_model(document):
        alphabet, weights = read_pautomac_model(document)
    elif is_json(document) or is_json_by_name:
        return _json_fields(document)
    elif refusal := known_but_unread(document, as_model=True):
        raise InputError(refusal)
    else:
        alphabet, weights = read_att(document, semiring)
    return [weights.initial, dict(zip(alphabet, weights.matrices, strict=True)), weights.final]


def json_text(alphabet: tuple[str, ...], weights: Weights) -> str:
    """One symbol a line. Floats are written in full, so loading gives the same bits."""
    transitions = ",\n".join(
        f"    {json.dumps(symbol)}: {json.dumps(matrix.tolist())}"
        for symbol, matrix in zip(alphabet, weights.matrices, strict=True)
    )
    return (
        f'{{\n  "format": {FORMAT},\n'
        f'  "initial": {json.dumps(weights.initial.tolist())},\n'
        f'  "final": {json.dumps(weights.final.tolist())},\n'
        f'  "transitions": {{\n{transitions}\n  }}\n}}\n'
    )


def _json_fields(document: Document) -> list[Any]:
    path = document.name
    try:
        content = json.loads(document.data, parse_int=_number, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not JSON: {error.msg}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not an automaton in JSON: {error}") from error
    if not isinstance(content, dict):
        raise InputError(f"{path}: an automaton is a JSON object with {', '.join(_FIELDS)}")
    if content.get("format", FORMAT) != FORMAT:
        raise InputError(
            f"{path}: the file has format {content['format']!r}; this version reads {FORMAT}"
        )
    missing = [field for field in ("format", *_FIELDS) if field not in content]
    if missing:
        raise InputError(f"{path}: the automaton lacks {', '.join(missing)}")
    return [content[field] for field in _FIELDS]


def _number(digits: str) -> float:
    """A whole number of a JSON file; as a float, if it is too long for numpy's integers."""
    return int(digits) if len(digits) < 18 else float(digits)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"{key!r} is given twice")
        table[key] = value
    return table
