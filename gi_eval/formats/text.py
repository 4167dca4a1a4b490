"""Plain text, a sentence a line."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from gi_eval.data.treebank import Treebank
from gi_eval.formats.base import Format, Head, Parsed, Reading
from gi_eval.formats.shared.builder import ReadOptions, TreebankBuilder
from gi_eval.formats.shared.documents import Document, split_words
from gi_eval.formats.shared.language_check import require_text

_JOINED_STOP = re.compile(rb"[a-z\x80-\xff]{2}[.!?]\"?$")
_UNTOKENISED = (
    "Punctuation is joined to the words of {}, and only spaces separate words here. "
    "Tokenise the text first."
)


class Text(Format):
    """A sentence a line"""

    example = "the owl slept\n"

    def recognises(self, head: Head) -> bool:
        return bool(head.lines)

    def read(self, documents: list[Document], options: ReadOptions) -> Treebank:
        builder = TreebankBuilder("text", options)
        for document in documents:
            for number, line in document.lines():
                if line:
                    with builder.sentence_at(document.name, number):
                        builder.add(split_words(line))
        return builder.build(has_trees=False)

    def readings(self, documents: list[Document], options: ReadOptions) -> Iterator[Reading]:
        yield partial(self._checked, documents, options)
        # This is for predictions, where the gold words prove a reading right.
        yield partial(self.read, documents, options)

    def _checked(self, documents: list[Document], options: ReadOptions) -> Treebank:
        for document in documents:
            require_text(document)
        found = self.read(documents, options)
        if Head.of(documents[0]).share(_JOINED_STOP.search) > 0.5:
            return replace(found, notes=(*found.notes, _UNTOKENISED.format(documents[0].name)))
        return found

    def write(self, parsed: Parsed) -> Iterator[str]:
        return parsed.lines()
