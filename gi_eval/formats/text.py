"""Plain text, a sentence a line."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from gi_eval.data.notes import Note
from gi_eval.data.treebank import Treebank
from gi_eval.errors import DoubtfulTextError, InputError
from gi_eval.formats.base import Format, Head, Parsed, Reading
from gi_eval.formats.prose import characters, columns_of, is_raw, require_no_table, untokenised
from gi_eval.formats.shared.builder import ReadOptions, TreebankBuilder
from gi_eval.formats.shared.documents import Document, split_words
from gi_eval.formats.shared.language_check import require_meant_blanks, require_text

# Not after a capitalised word, which may be a title such as Prof.
_INNER_STOP = re.compile(rb"(?<!\S)[a-z\x80-\xff]{3,}[.!?]\"? +\"?[A-Z\xc3-\xd4]")
_AS_SYMBOLS = "Punctuation that touches a word is part of that symbol; --tokenise words parts them."


class Text(Format):
    """A sentence or a string a line"""

    example = "the owl slept\n"

    def recognises(self, head: Head) -> bool:
        return bool(head.lines)

    def read(self, documents: list[Document], options: ReadOptions) -> Treebank:
        builder = TreebankBuilder("text", options)
        by_letter = options.tokenise == "characters"
        for document in documents:
            for number, line in document.lines():
                if line or options.as_strings:
                    with builder.sentence_at(document.name, number):
                        builder.add(characters(line.decode()) if by_letter else split_words(line))
        return builder.build(has_trees=False)

    def readings(self, documents: list[Document], options: ReadOptions) -> Iterator[Reading]:
        yield partial(self._checked, documents, options)
        # This is for predictions, where the gold words prove a reading right.
        yield partial(self.read, documents, options)

    def _checked(self, documents: list[Document], options: ReadOptions) -> Treebank:
        notes = []
        for document in documents:
            require_no_table(document)
            if options.as_strings:
                require_meant_blanks(document, "text")
            try:
                require_text(document, options.as_strings)
            except InputError as error:
                hint = "; --column NAME reads one column" if len(columns_of(document)) > 1 else ""
                raise DoubtfulTextError(f"{error}{hint}") from None
            head = Head.of(document)
            if is_raw([line.decode(errors="replace") for line in head.lines]):
                # A string may be a raw sentence, as a pretrained model reads it, but not several.
                if not options.as_strings or head.share(_INNER_STOP.search) > 0.2:
                    raise untokenised(document.name)
                notes = [Note(_AS_SYMBOLS)]
        return replace(self.read(documents, options), notes=tuple(notes))

    def write(self, parsed: Parsed) -> Iterator[str]:
        return parsed.lines()
