"""Text as people save it, turned into UTF-8 with plain line ends, and cut into lines or columns."""

import codecs
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from gi_eval.errors import InputError

_UNICODE = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
WESTERN = "cp1252"
Block = list[tuple[int, bytes]]


@dataclass(frozen=True)
class Document:
    name: str
    data: bytes
    # What the file was read as, unless that is UTF-8 or a byte-order mark settled it.
    encoding: str | None = None

    @classmethod
    def of(cls, name: str, data: bytes, encoding: str | None = None) -> "Document":
        """From UTF-8 with any line ends."""
        if b"\0" in data:
            raise InputError(f"{name} is not a text file: it holds NUL bytes")
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        # Files that were joined carry a byte-order mark at each seam.
        if not data.isascii():
            data = data.removeprefix(codecs.BOM_UTF8).replace(b"\n" + codecs.BOM_UTF8, b"\n")
        return cls(name, data.removesuffix(b"\x1a"), encoding)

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
    """Decode a file's bytes into a document.

    `encoding` is that of the files that are not Unicode.
    """
    from charset_normalizer import from_bytes

    try:
        legacy = codecs.lookup(encoding or WESTERN).name
    except (LookupError, ValueError):
        raise InputError(f"{name}: unknown text encoding {encoding!r}") from None
    # Trees look like noise to the library, so it is lenient with an encoding that the user names.
    noise = 0.6 if encoding else 0.2
    found = from_bytes(raw, cp_isolation=[*_UNICODE, legacy], threshold=noise).best()
    if found is None:
        raise InputError(
            f"{name} is not valid utf-8, utf-16 or {encoding or 'latin-1'}: it is damaged, "
            "not a text file, or in another encoding, which --encoding can name"
        )
    if found.encoding in ("ascii", "utf_8"):
        return Document.of(name, raw)
    return Document.of(name, str(found).encode(), None if found.bom else found.encoding)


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
