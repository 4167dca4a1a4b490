"""What a format is, and what it is given to read and to write."""

import io
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import filterfalse, islice, pairwise, takewhile

from gi_eval.data.arrays import Ints
from gi_eval.data.corpus import Corpus
from gi_eval.data.gaps import Phrases
from gi_eval.data.spans import NO_LABEL, LabelledSpan, Spans
from gi_eval.data.strings import Strings
from gi_eval.data.treebank import NO_HEAD, Treebank
from gi_eval.formats.shared.builder import ReadOptions
from gi_eval.formats.shared.documents import Document

Reading = Callable[[], Treebank]
# The formats that write phrases with gaps.
WITH_GAPS = ("discbracket", "jsonl")
_HEAD_BYTES = 2**18
_HEAD_LINES = 200
# The Stanford parser writes these after each tree, as in `det(owl-2, the-1)`.
TYPED_DEPENDENCY = re.compile(rb"(?m:^[a-z][^\s(]*\(\S+-\d+'*, \S+-\d+'*\) *$)")
_COMMENT = re.compile(rb"#|%%|;;|//|\*x\*|<[^<>]*>(.*>)?$|[=*-]{3,}|" + TYPED_DEPENDENCY.pattern)


@dataclass(frozen=True)
class Parsed:
    """Sentences with their ids, and their spans and tags where there are any."""

    ids: Sequence[int]
    words: Strings
    spans: Spans | None = None
    tags: Strings | None = None
    # For each token, the position of its head in the sentence; -1 for the root, NO_HEAD for none.
    heads: Ints | None = None
    gapped: Phrases | None = None
    # For each string: +1 if it is accepted, -1 if it is rejected, and 0 if that is unknown.
    labels: Ints | None = None
    relations: Strings | None = None

    @classmethod
    def of_corpus(cls, corpus: Corpus, format_name: str) -> "Parsed":
        """A cleaned corpus, ready to be written.

        As trees it keeps every phrase; as spans, those that the protocol counts.
        """
        spans = None
        if corpus.source.has_trees:
            spans = corpus.phrases if format_name in ("ptb", "discbracket") else corpus.gold
        gapped = corpus.gapped if format_name in WITH_GAPS else None
        labels = None if corpus.source.labels is None else corpus.source.labels[corpus.rows]
        ids, words = corpus.rows.tolist(), corpus.words
        return cls(ids, words, spans, corpus.tags, corpus.heads, gapped, labels, corpus.relations)

    def lines(self) -> Iterator[str]:
        # A space inside a word would split it; a no-break space does not.
        return map(" ".join, self.words.map(lambda word: word.replace(" ", "\u00a0")))

    def span_lists(self, spell: Callable[[str], str] = str) -> Iterator[list[LabelledSpan]]:
        spans = self.spans or Spans.empty(len(self.words))
        names = [spell(label) for label in spans.labels]
        labels = [names[label] for label in spans.label.tolist()]
        flat = list(zip(spans.begin.tolist(), spans.end.tolist(), labels, strict=True))
        return (flat[start:stop] for start, stop in pairwise(spans.offsets.tolist()))

    def head_lists(self) -> Iterator[list[int | None]]:
        """The heads of each sentence.

        As files number them: from 1, with 0 for the root. None is no head.
        """
        heads = [NO_HEAD] * len(self.words.ids) if self.heads is None else self.heads.tolist()
        numbers = [None if head == NO_HEAD else head + 1 for head in heads]
        return (numbers[start:stop] for start, stop in pairwise(self.words.offsets.tolist()))

    def records(self) -> Iterator[dict[str, object]]:
        """Empty spans are left out: only ABL's own format has a use for them."""
        labelled = self.spans is not None and not {NO_LABEL}.issuperset(self.spans.labels)
        tags, heads = iter(self.tags or ()), self.head_lists()
        gapped = iter(self.gapped or ())
        marks = iter(() if self.labels is None else self.labels.tolist())
        for number, words, spans in zip(self.ids, self.words, self.span_lists(), strict=True):
            spans = [span for span in spans if span[0] < span[1]]
            record: dict[str, object] = {"id": number, "tokens": words}
            if self.spans is not None:
                record["spans"] = [[begin, end] for begin, end, _ in spans]
            if labelled:
                record["labels"] = [label for _, _, label in spans]
            if self.gapped:
                record["phrases"] = [
                    [*own] if label == NO_LABEL else [*own, label] for own, label in next(gapped)
                ]
            if self.tags:
                record["tags"] = next(tags)
            if self.heads is not None:
                record["heads"] = next(heads)
            if self.labels is not None:
                record["accepted"] = {1: True, -1: False, 0: None}[next(marks)]
            yield record


@dataclass(frozen=True)
class Head:
    """The start of a file: its bytes, and its lines without blank ones and comments."""

    data: bytes
    lines: list[bytes]

    @classmethod
    def of(cls, document: Document) -> "Head":
        """The start of a document, by which formats are told apart.

        A header may have any length: in XML it is all searched, and comments are skipped.
        """
        is_xml = document.data[:100].lstrip().startswith(b"<")
        header = [] if is_xml else takewhile(_is_comment, io.BytesIO(document.data))
        start = sum(map(len, header))
        data = document.data if is_xml else document.data[: start + _HEAD_BYTES]
        first = io.BytesIO(data[start : start + _HEAD_BYTES])
        stripped = map(bytes.strip, islice(first, 20 * _HEAD_LINES))
        lines = filterfalse(_COMMENT.match, filter(None, stripped))
        return cls(data, list(islice(lines, _HEAD_LINES)))

    def starts_with(self, start: bytes | tuple[bytes, ...]) -> bool:
        return bool(self.lines) and self.lines[0].startswith(start)

    def share(self, test: Callable[[bytes], object]) -> float:
        """The fraction of the lines that pass `test`."""
        return sum(map(bool, map(test, self.lines))) / max(len(self.lines), 1)


def _is_comment(line: bytes) -> bool:
    return line.isspace() or bool(_COMMENT.match(line.strip()))


class Format(ABC):
    """A notation for sentences or trees. The first line of its docstring appears in `list`."""

    # A few synthetic sentences in this notation, for the contract test.
    example: str

    def recognises(self, head: Head) -> bool:
        """Whether a file that starts so is in this format."""
        return False

    @abstractmethod
    def read(self, documents: list[Document], options: ReadOptions) -> Treebank: ...

    def readings(self, documents: list[Document], options: ReadOptions) -> Iterator[Reading]:
        """The ways to read files that this format recognised, the likeliest first."""
        yield partial(self.read, documents, options)

    def write(self, parsed: Parsed) -> Iterator[str]:
        """The lines of a file that `read` takes back. Most formats are only read."""
        raise NotImplementedError

    @classmethod
    def is_written(cls) -> bool:
        return cls.write is not Format.write
