"""Text as people save it, turned into UTF-8 with plain line ends, and cut into lines or columns."""

import codecs
import io
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from gi_eval.errors import InputError

Block = list[tuple[int, bytes]]


@dataclass(frozen=True)
class Document:
    name: str
    data: bytes

    @classmethod
    def of(cls, name: str, data: bytes) -> "Document":
        """From UTF-8 with any line ends."""
        if b"\0" in data:
            raise InputError(f"{name} is not a text file: it holds NUL bytes; save it as UTF-8")
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        # Files that were joined carry a byte-order mark at each seam.
        if not data.isascii():
            data = data.removeprefix(codecs.BOM_UTF8).replace(b"\n" + codecs.BOM_UTF8, b"\n")
        return cls(name, data.removesuffix(b"\x1a"))

    @property
    def text(self) -> str:
        return self.data.decode()

    def require_size(self, most: int, kind: str, cure: str = "cut it into several files") -> None:
        if len(self.data) > most:
            raise InputError(
                f"{self.name} is past the limit of {most >> 20} MiB for {kind}; {cure}"
            )

    def lines(self) -> Iterator[tuple[int, bytes]]:
        """The lines, numbered and stripped of ASCII white space."""
        return enumerate(map(bytes.strip, io.BytesIO(self.data)), 1)


def filled_lines(documents: list[Document], *comments: bytes) -> Iterator[tuple[str, int, bytes]]:
    """Each line with its file and number, unless it is blank or starts with one of `comments`."""
    for document in documents:
        for number, line in document.lines():
            if line and not line.startswith(comments):
                yield document.name, number, line


def split_words(line: bytes) -> list[str]:
    """The words of a line. Only ASCII white space separates words."""
    return [word.decode() for word in line.split()]


def decode(name: str, raw: bytes, encoding: str | None = None) -> Document:
    """Decode a file by its byte-order mark, or as UTF-8, or else as `encoding`.

    Without `encoding`, XML may declare its own. No encoding is guessed.
    """
    with suppress(UnicodeDecodeError):
        # The usual file is spared two copies and a slow import.
        if not encoding and (raw.isascii() or raw.decode()):
            return Document.of(name, raw)
    from bs4.dammit import EncodingDetector, UnicodeDammit

    other = encoding or EncodingDetector.find_declared_encoding(raw) or "utf-8"
    try:
        other = codecs.lookup(other).name
    except (LookupError, ValueError):
        raise InputError(f"{name}: unknown text encoding {other!r}") from None
    found = UnicodeDammit(raw, user_encodings=["utf-8", other])
    allowed = ("utf-8", other, found.detector.sniffed_encoding)
    is_read = found.original_encoding in allowed and not found.contains_replacement_characters
    if found.unicode_markup is None or (raw and not is_read):
        raise InputError(
            f"{name} is not valid UTF-8{f' or {encoding}' if encoding else ''}: it is damaged, not "
            "a text file, or in another encoding; name that, as in --encoding windows-1252"
        )
    return Document.of(name, found.unicode_markup.encode())


def blocks(document: Document, is_row: Callable[[bytes], object]) -> Iterator[Block]:
    """The numbered lines of each sentence. `is_row` tells the word `#` from a comment."""
    block: Block = []
    for number, line in document.lines():
        if block and not line:
            yield block
            block = []
        elif line and (not line.startswith(b"#") or is_row(line)):
            block.append((number, line))
    if block:
        yield block
