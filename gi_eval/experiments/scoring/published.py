"""Figures from papers: a CSV file whose rows stand beside the measured ones, marked."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gi_eval.data.notes import Note
from gi_eval.data.table import Row
from gi_eval.errors import InputError, errors_in, unknown
from gi_eval.experiments.evaluation import Evaluation
from gi_eval.experiments.scoring.rows import BRACKET_SCORES
from gi_eval.loading.sources import Sources
from gi_eval.metrics.registry import METRICS
from gi_eval.options.declaration import PathLike

_NAMES = ("inducer", "system", "model", "method", "name")
_SOURCES = ("source", "paper", "citation", "reference", "year", "note", "notes", "remarks")
_NUMBER = r"([-+]?(?:\d+[.,]?\d*|\.\d+)(?:[eE][-+]?\d\d?)?)"
_FIGURE = re.compile(rf"{_NUMBER} *%?(?: *(?:±|\+/?-) *{_NUMBER})?")
_EMPTY = ("", "-", "--", "–", "—", "n/a", "na")
_NOTE = (
    "published: copied from {}, not measured here, and in no test or ranking. A paper's sentences "
    "and conventions may differ."
)


class Published(NamedTuple):
    """The rows for one table, and its notes."""

    rows: list[Row]
    notes: list[Note]


def read_published(path: PathLike, evaluations: Sequence[Evaluation]) -> list[Published]:
    """The file's rows for each evaluation. Its `corpus` and `protocol` columns say which."""
    document = Sources().read(Path(path))[0]
    found: list[list[Row]] = [[] for _ in evaluations]
    others = []
    for line, cells in _records(document.text, document.name):
        corpus, protocol = cells.pop("corpus", ""), cells.pop("protocol", "")
        with errors_in(f"{document.name}, line {line}"):
            row = _row(cells)
            if not corpus and len({each.corpus.name for each in evaluations}) > 1:
                raise InputError("there are several corpora; name one in the column corpus")
            own = [
                r for r, e in zip(found, evaluations, strict=True) if _is_of(e, corpus, protocol)
            ]
            if any(row["inducer"] == other["inducer"] for rows in own for other in rows):
                raise InputError(f"{row['inducer']} has an earlier row for this corpus")
        for rows in own:
            rows.append(row)
        others += [] if own else [" under ".join(filter(None, (corpus or "this", protocol)))]
    places = ", ".join(dict.fromkeys(others))
    if not any(found):
        here = ", ".join(f"{e.corpus.name} under {e.corpus.protocol.name}" for e in evaluations)
        only = f", only for {places}" if others else ""
        raise InputError(f"{document.name} has no row for {here}{only}")
    notes = [Note(f"{document.name}: left out the rows for {places}.")] if others else []
    source = Note(_NOTE.format(document.name))
    return [Published(rows, [source, *notes] if rows else notes) for rows in found]


def _is_of(evaluation: Evaluation, corpus: str, protocol: str) -> bool:
    name, rules = evaluation.corpus.name, evaluation.corpus.protocol
    names = ("", name, name.removesuffix(" (synthetic)"), name.partition(" (sections")[0])
    is_named = corpus in (*names, Path(name).name, Path(name).stem)
    return is_named and protocol in ("", rules.name, str(rules))


def _records(text: str, name: str) -> list[tuple[int, dict[str, str]]]:
    """Each line's number and cells, by headings in the spelling of keys."""
    delimiter = max(",;\t", key=text.lstrip().partition("\n")[0].count)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        lines = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise InputError(f"{name}, line {reader.line_num}: {error}") from None
    lines = [(line, cells) for line, cells in lines if any(cells) and not cells[0].startswith("#")]
    keys = [re.sub(r"[\s-]+", "_", cell.lower()) for cell in lines[0][1]] if lines else []
    if not set(keys) & set(_NAMES) or len(set(filter(None, keys))) < len(list(filter(None, keys))):
        raise InputError(f"{name} must begin with headings, each once, such as inducer,corpus,f1")
    for line, cells in lines[1:]:
        if any(cells[len(keys) :]):
            raise InputError(f"{name}, line {line}: more cells than headings; quote any comma")
    return [(line, dict(zip(keys, cells, strict=False))) for line, cells in lines[1:]]


def _row(cells: dict[str, str]) -> Row:
    if not (name := next((cells[key] for key in _NAMES if cells.get(key)), "")):
        raise InputError("the row has no name")
    scores = [*BRACKET_SCORES, *(key for metric in METRICS for key in METRICS[metric].columns)]
    known = [*scores, *(f"{key}_sd" for key in scores)]
    figures: dict[str, float] = {}
    for key, cell in cells.items():
        if key in (*_NAMES, *_SOURCES) or cell.lower() in _EMPTY:
            continue
        if key not in known:
            raise unknown("column", key, ["corpus", "protocol", "source", *dict.fromkeys(scores)])
        if not (figure := _FIGURE.fullmatch(cell)) or re.search(r",\d{3}", cell):
            raise InputError(f"{key} must be a number such as 55.2, or 55.2 ± 1.3, not {cell!r}")
        numbers = (float(text.replace(",", ".")) for text in figure.groups() if text)
        figures |= dict(zip((key, f"{key}_sd"), numbers, strict=False))
        if key in BRACKET_SCORES[:4] and not (figures[key] == 0 or 1 < figures[key] <= 100):
            raise InputError(f"{key} is {cell}, and must be a percentage, such as 55.2")
    source = " ".join(cells[key] for key in _SOURCES if cells.get(key))
    marks = {"scored_on": "published", "published": True, "source": source or None}
    # The name differs from any measured row's, so that no table or figure joins the two.
    return {"inducer": f"{name} (published)", **figures, **marks}
