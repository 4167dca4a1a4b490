"""Plain text, a sentence a line."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from gi_eval.data.notes import Note
from gi_eval.data.treebank import Treebank
from gi_eval.errors import InputError
from gi_eval.formats.base import Format, Head, Parsed, Reading
from gi_eval.formats.prose import columns_of, is_named_table, needs_column
from gi_eval.formats.shared.builder import ReadOptions, TreebankBuilder
from gi_eval.formats.shared.documents import Document, split_words
from gi_eval.formats.shared.language_check import require_meant_blanks, require_text

_JOINED_STOP = re.compile(rb"[a-z\x80-\xff]{2}[.!?]\"?$")
_UNTOKENISED = (
    "Punctuation is joined to the words of {}, and only spaces separate words here. "
    "Tokenise the text first, or add --tokenise words."
)
# Not after a capitalised word, which may be a title such as Prof.
_INNER_STOP = re.compile(rb"(?<!\S)[a-z\x80-\xff]{3,}[.!?]\"? +\"?[A-Z\xc3-\xd4]")
# A comma between spaces is a token.
_SEPARATOR = re.compile(rb"\t|\S[,;|]|[,;|]\S")


class Text(Format):
    """A sentence or a string a line"""

    example = "the owl slept\n"

    def recognises(self, head: Head) -> bool:
        return bool(head.lines)

    def read(self, documents: list[Document], options: ReadOptions) -> Treebank:
        builder = TreebankBuilder("text", options)
        for document in documents:
            for number, line in document.lines():
                if line or options.as_strings:
                    with builder.sentence_at(document.name, number):
                        builder.add(split_words(line))
        return builder.build(has_trees=False)

    def readings(self, documents: list[Document], options: ReadOptions) -> Iterator[Reading]:
        yield partial(self._checked, documents, options)
        # This is for predictions, where the gold words prove a reading right.
        yield partial(self.read, documents, options)

    def _checked(self, documents: list[Document], options: ReadOptions) -> Treebank:
        notes = []
        for document in documents:
            if is_named_table(document) and len(columns_of(document)) > 1:
                if Head.of(document).share(_SEPARATOR.search) > 0.5:
                    raise InputError(f"{needs_column(document)}; --from text reads whole lines")
                notes.append(
                    Note(f"Read whole lines of {document.name}; --column reads one column.")
                )
            elif is_named_table(document):
                notes.append(
                    Note(f"Read {document.name} from its first line; --column skips a header.")
                )
            if options.as_strings:
                require_meant_blanks(document, "text")
            try:
                require_text(document, options.as_strings)
            except InputError as error:
                hint = "; --column NAME reads one column" * (len(columns_of(document)) > 1)
                raise InputError(f"{error}{hint}") from None
        found, head = self.read(documents, options), Head.of(documents[0])
        if len(found) == 1 and len(_INNER_STOP.findall(head.data)) > 1:
            raise InputError(
                f"{documents[0].name} is one line, so it would be all one sentence; "
                "--tokenise words cuts it at its stops, and --from text reads it as it stands"
            )
        if head.share(_JOINED_STOP.search) > 0.5 or head.share(_INNER_STOP.search) > 0.3:
            notes.append(Note(_UNTOKENISED.format(documents[0].name)))
        return replace(found, notes=(*found.notes, *notes))

    def write(self, parsed: Parsed) -> Iterator[str]:
        return parsed.lines()
