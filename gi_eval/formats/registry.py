"""The formats. A new one costs a file and a line here."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NoReturn

from gi_eval.errors import InputError, unknown
from gi_eval.formats.base import Format, Head, Parsed, Reading
from gi_eval.formats.shared.builder import ReadOptions
from gi_eval.formats.shared.documents import Document
from gi_eval.formats.shared.unread import known_but_unread
from gi_eval.runtime.registry import Registry

# A file has the first format that recognises it, so the loosest come last.
FORMATS: Registry[Format] = Registry(
    "format",
    "gi_eval.formats",
    {
        "dyck": ".contests:Dyck",
        "chat": ".speech:Chat",
        "alpino": ".xml_trees:Alpino",
        "tiger": ".xml_trees:Tiger",
        "export": ".export:Export",
        "lists": ".lists:NestedLists",
        "jsonl": ".jsonl:JsonLines",
        "abl": ".abl:Abl",
        "sinica": ".sinica:Sinica",
        "abbadingo": ".contests:Abbadingo",
        "stamina": ".contests:Stamina",
        "mlregtest": ".contests:MlRegTest",
        "conll2012": ".conll2012:Conll2012",
        "floresta": ".floresta:Floresta",
        "discbracket": ".discbracket:Discbracket",
        "numbered": ".numbered:Numbered",
        "conll": ".conll:Conll",
        "grammar": ".grammar:SampledGrammar",
        "pautomac": ".contests:Pautomac",
        "ptb": ".ptb:Penn",
        "ptb-lemma": ".ptb:PennWithLemmas",
        "corpussearch": ".corpussearch:CorpusSearch",
        "bare": ".ptb:Bare",
        "text": ".text:Text",
    },
)


def detect(documents: list[Document]) -> str:
    """The one format of all `documents`. The styles of brackets are told apart later."""
    found: dict[str, str] = {}
    name = None
    for document in documents:
        if name := _format_of(Head.of(document), name):
            found[name] = document.name
    if len(found) > 1:
        listing = " but ".join(f"{file} as {name}" for name, file in found.items())
        raise InputError(f"the files are not all in one format: read {listing}; see --from")
    return next(iter(found), "text")


def readings(
    documents: list[Document], format_name: str | None, options: ReadOptions, found: str = ""
) -> Iterator[Reading]:
    """The ways to read `documents`, the likeliest first. A named format has only one.

    `found` is what `detect` says of them, if the caller has asked it.
    """
    if format_name:
        yield lambda: FORMATS[format_name]().read(documents, options)
    else:
        if known := known_but_unread(documents[0]):
            # The other readings remain for predictions, where the gold words may prove one right.
            yield partial(_refuse, known)
        found = found or detect(documents)
        may_be_strings = options.as_strings and found in ("ptb", "numbered")
        if may_be_strings and not any(map(closes_trees, documents)):
            found = "text"
        yield from FORMATS[found]().readings(documents, options)


def closes_trees(document: Document) -> bool:
    """Whether brackets touch words as in trees, and are no symbols as in `( a + b )` or `(0 )0`."""
    data = Head.of(document).data
    return bool(re.search(rb"\S\)", data) or (re.search(rb"\(\w", data) and b" ) " in data))


def _refuse(cause: str) -> NoReturn:
    raise InputError(cause)


def write(parsed: Parsed, format_name: str) -> str:
    if format_name not in FORMATS or not FORMATS[format_name].is_written():
        written = [name for name in FORMATS if FORMATS[name].is_written()]
        raise unknown("output format", format_name, written)
    return "".join(f"{line}\n" for line in FORMATS[format_name]().write(parsed))


def _format_of(head: Head, previous: str | None) -> str | None:
    # A corpus may have thousands of files, so the format of the one before is tried first.
    if previous and previous != "text" and FORMATS[previous]().recognises(head):
        return previous
    return next((name for name in FORMATS if FORMATS[name]().recognises(head)), None)
