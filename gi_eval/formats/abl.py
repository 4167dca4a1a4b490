"""The format of the ABL programs: `the owl slept @@@ (0,3,[0])(0,2,[3,8])`."""

import re
from collections.abc import Iterator
from itertools import count

from gi_eval.data.treebank import Treebank
from gi_eval.formats.base import Format, Head, Parsed
from gi_eval.formats.shared.builder import BrokenTreeError, Node, ReadOptions, TreebankBuilder
from gi_eval.formats.shared.documents import Document, filled_lines, split_words

_SPAN = re.compile(rb"\s*\(\s*(\d{1,9})\s*,\s*(\d{1,9})\s*,\s*\[\s*(\d*)[\d,\s]*\]\s*\)")
_SEEN_FIRST = 20
_ABL_TYPE = re.compile("NT-[0-9]+")
_SEPARATOR = re.compile(rb"(.*)(?:^|\s)@@@(?![^\s(])(.*)", re.DOTALL)


class Abl(Format):
    """ABL output: the owl slept @@@ (0,2,[1])"""

    example = "the owl slept @@@ (0,3,[0])(0,2,[1])\n"

    def recognises(self, head: Head) -> bool:
        if b"@@@" not in head.data:
            return bool(head.lines) and (b"\n# abl_" in b"\n" + head.data)
        return bool(re.search(rb"(^|\s)@@@\s*(\(\s*\d+\s*,|$)|^# abl_", head.data, re.M))

    def read(self, documents: list[Document], options: ReadOptions) -> Treebank:
        builder = TreebankBuilder("abl", options)
        for name, number, line in filled_lines(documents):
            if (found := _SEPARATOR.fullmatch(line)) or not line.startswith(b"#"):
                with builder.sentence_at(name, number):
                    text, spans = found.groups() if found else (line, b"")
                    builder.add(split_words(text), nodes=_nodes(spans))
        return builder.build()

    def write(self, parsed: Parsed) -> Iterator[str]:
        fresh = count()
        if parsed.spans is None or not parsed.spans.counts[:_SEEN_FIRST].any():
            # With no separator near its start, the file would read back as plain text.
            yield "# abl_format: sentences without spans"

        def number_of(label: str) -> str:
            return label[3:] if _ABL_TYPE.fullmatch(label) else str(next(fresh))

        for text, spans in zip(parsed.lines(), parsed.span_lists(number_of), strict=True):
            listed = "".join([f"({begin},{end},[{kind}])" for begin, end, kind in spans])
            # After a separator with no span, the original program reads on into the next line.
            # A line that would pass for something else gets an empty span, which never counts.
            if not listed and (not text or text.startswith("#") or "@@@" in text):
                listed = f"(0,0,[{next(fresh)}])"
            yield f"{text} @@@ {listed}" if listed else text


def _nodes(text: bytes) -> list[Node]:
    if rest := _SPAN.sub(b"", text).strip():
        raise BrokenTreeError(f"expected spans such as (0,2,[1]), found {rest.decode()[:40]!r}")
    return [
        (range(int(begin), int(end)), f"NT-{kind.decode() or 0}")
        for begin, end, kind in _SPAN.findall(text)
    ]
