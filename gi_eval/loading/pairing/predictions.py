"""A file of predicted trees, as spans over the words of a corpus."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from gi_eval.data.arrays import Bools, Floats, Ints
from gi_eval.data.corpus import Corpus, counted_wrappers, root_copies
from gi_eval.data.empties import mark_empty, untagged_leaves, with_empty
from gi_eval.data.gaps import Phrases, gapped_nodes
from gi_eval.data.notes import Note
from gi_eval.data.parses import without_scores
from gi_eval.data.spans import Spans
from gi_eval.data.strings import Strings, lower_cased
from gi_eval.data.treebank import Treebank
from gi_eval.errors import InputError
from gi_eval.formats.base import Reading
from gi_eval.formats.registry import detect, readings
from gi_eval.formats.shared.builder import ReadOptions
from gi_eval.formats.shared.documents import Document
from gi_eval.loading.pairing.projection import Projection, Requoted, requote
from gi_eval.loading.pairing.sentences import UNPAIRED, pair, pair_by_position, stray_error
from gi_eval.loading.pairing.words import WordMatcher


@dataclass(frozen=True)
class Predictions:
    """One tree for each sentence of the corpus. `empty` marks failed and missing ones."""

    phrases: Spans
    empty: Bools
    missing: int
    notes: list[Note]
    # For each word of the corpus, its predicted head, where the file has heads.
    heads: Ints | None = None
    # Likewise its predicted tag.
    classes: Strings | None = None
    requoted: Requoted | None = None
    # The file as the user named it; None for objects.
    file: str | None = None
    # As in `Parses`, and the bias with which its distances were decoded.
    likelihood: Floats | None = None
    bias: float = 0.0
    gapped: Phrases | None = None

    def brackets(self, corpus: Corpus) -> Spans:
        spans = corpus.protocol.brackets(self.phrases, corpus.lengths)
        return spans.keep(~self.empty[spans.sentence]) if self.empty.any() else spans


def read_predictions(
    corpus: Corpus, documents: list[Document], format_name: str | None, options: ReadOptions
) -> Predictions:
    ways = readings_of(documents, format_name, options)
    return pair_best_reading(corpus, ways, documents[0].name)


def pair_best_reading(
    corpus: Corpus,
    ways: Iterator[Reading],
    name: str,
    allow_missing: bool = False,
    pair_by: str = "words",
) -> Predictions:
    """Pair a file's predictions with the gold sentences.

    Where the text can be read in several ways, the gold words settle which.
    """
    errors = []
    for read in ways:
        try:
            predicted = read()
            found = pair_predictions(corpus, predicted, name, allow_missing, pair_by)
        except InputError as error:
            errors.append(error)
        else:
            return replace(found, notes=[*predicted.notes, *found.notes])
    raise _most_telling(errors)


def _most_telling(errors: list[InputError]) -> InputError:
    return next((error for error in errors if isinstance(error, MissingPrediction)), errors[0])


def readings_of(
    documents: list[Document], format_name: str | None, options: ReadOptions
) -> Iterator[Reading]:
    """The ways to read predictions. What looks like text may be a chunker's sparse brackets."""
    if not format_name and detect(documents) == "text" and any(b"(" in d.data for d in documents):
        yield from readings(documents, "bare", options)
    yield from readings(documents, format_name, options)


class MissingPrediction(InputError):
    """The error for a gold sentence that has no prediction.

    Every prediction found its sentence, so this reading of the file was the right one.
    """

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.cause}; --allow-missing scores these as empty"


def pair_predictions(
    corpus: Corpus,
    predicted: Treebank,
    name: str,
    allow_missing: bool = False,
    pair_by: str = "words",
) -> Predictions:
    if not len(predicted) and not predicted.broken:
        raise InputError(f"no trees in {name}")
    errors = []
    for trees in _tokenisations(corpus, predicted):
        try:
            return _paired(corpus, trees, name, allow_missing, pair_by)
        except InputError as error:
            errors.append(error)
    raise _most_telling(errors)


def _tokenisations(corpus: Corpus, predicted: Treebank) -> Iterator[Treebank]:
    """The ways to count the prediction's words, the likeliest first. Gold settles which."""
    gold, marked = corpus.source, predicted
    if gold.empty is None:
        yield predicted
    with suppress(InputError):
        marked = mark_empty(predicted, corpus.protocol.empty_tags)
    if marked.empty is not predicted.empty:
        yield marked
    if gold.empty is not None:
        yield predicted
    # A system that was shown the markup repeats it under tags of its own.
    spoken = gold.words.keep_tokens(gold.is_not_trace).map(lower_cased).vocabulary
    never_words = set(map(lower_cased, gold.words.vocabulary)).difference(spoken)
    if (repeated := marked.words.where(lambda word: lower_cased(word) in never_words)).any():
        yield with_empty(marked, repeated)
    if spaced := {word for word in spoken if " " in word}:
        yield _joined(marked, spaced)


def _joined(trees: Treebank, spaced: set[str]) -> Treebank:
    """With `(N ice cream)` and `ice_cream` as one word, where gold has that word."""
    words, nodes = trees.words, trees.nodes
    ids = words.ids.copy()
    names = [
        word.replace("_", " ") if lower_cased(word).replace("_", " ") in spaced else word
        for word in words.vocabulary
    ]
    rest, is_tag = np.zeros(len(ids), bool), np.zeros(nodes.total, bool)
    begin, end = (words.offsets[nodes.sentence] + at for at in (nodes.begin, nodes.end))
    for node in np.flatnonzero(untagged_leaves(trees)).tolist():
        word = " ".join(names[part] for part in ids[begin[node] : end[node]].tolist())
        if lower_cased(word) in spaced:
            ids[begin[node]] = len(names)
            names.append(word)
            rest[begin[node] + 1 : end[node]] = is_tag[node] = True
    return replace(
        with_empty(trees, rest),
        words=Strings.from_ids(ids, words.offsets, names),
        nodes=nodes.keep(~is_tag),
        continues=trees.continues[~is_tag],
    )


def _paired(
    corpus: Corpus, predicted: Treebank, name: str, allow_missing: bool, pair_by: str
) -> Predictions:
    predicted = replace(predicted, nodes=without_scores(predicted.nodes))
    matcher = WordMatcher(corpus, predicted)
    if pair_by == "position":
        rows, notes = pair_by_position(corpus, predicted, matcher, name)
    else:
        rows, notes = pair(corpus, predicted, matcher)
    has_words = matcher.written.lengths > 0
    strays = np.flatnonzero((rows == UNPAIRED) & has_words)
    if len(strays) > len(corpus.source.broken):
        raise stray_error(corpus, predicted, matcher, rows, int(strays[0]))
    paired = np.flatnonzero(rows != UNPAIRED)

    owner = np.full(len(corpus.source), len(predicted))
    owner[rows[paired]] = paired
    owner = owner[corpus.rows]
    absent = np.flatnonzero(owner == len(predicted))
    missing = max(len(absent) - len(predicted.broken), 0)
    if missing and not allow_missing:
        row = corpus.rows[absent[0]]
        others = f" and {len(absent) - 1:,} more" if len(absent) > 1 else ""
        raise MissingPrediction(
            f"{name} has no prediction for sentence {row + 1} ({corpus.source.origin(row)}: "
            f"{corpus.source.excerpt(row)}){others}"
        )
    empty = ~np.append(has_words, False)[owner]
    projection = Projection(corpus, predicted, _links(corpus, predicted, matcher, rows), owner)
    if len(forests := projection.extra_roots()):
        raise InputError(
            f"{predicted.origin(forests[0])}: {predicted.excerpt(forests[0])} has more than one "
            "root; for a word without a head, write _ (in JSON, null)"
        )
    nodes, shortened = projection.nodes()
    requoted = requote(projection)
    phrases = requoted.phrases if requoted else corpus.protocol.phrases(nodes, corpus.lengths)

    counted = (
        (missing, "missing prediction", "scored as empty"),
        (int(empty.sum()) - missing, "failed or broken parse", "scored as empty"),
        (len(strays), "prediction", "left out, taken to be for broken gold trees"),
        (int((shortened & ~empty).sum()), "prediction", "without punctuation that counts here"),
        (matcher.masked_words(), "word", "masked as unknown, so not checked"),
        (requoted.quotes if requoted else 0, "quote", "kept on both sides, as QUOTE_LABEL asks"),
        (
            _doubled_roots(corpus, phrases),
            "prediction",
            f"with a doubled root, which {corpus.protocol.name} counts as an extra bracket",
        ),
    )
    notes += [Note.counting(count, noun, f"{fate}.") for count, noun, fate in counted if count]
    if not predicted.has_trees:
        keys = ', under "spans", "scores" or "distances"' * (predicted.format == "jsonl")
        notes.append(Note(f"it holds no brackets{keys}."))
    if corpus.protocol.evalb and (wrappers := counted_wrappers(phrases, corpus.lengths)):
        notes.append(wrappers)
    if (likelihood := predicted.likelihood) is not None:
        likelihood = np.vstack([likelihood, [np.nan, 0]])[owner]
    return Predictions(
        phrases,
        empty,
        missing,
        notes,
        projection.heads(),
        projection.classes(),
        requoted,
        likelihood=likelihood,
        bias=predicted.bias,
        gapped=gapped_nodes(predicted, projection.position, owner),
    )


def _links(corpus: Corpus, predicted: Treebank, matcher: WordMatcher, rows: Ints) -> Ints:
    """For each predicted token, its token of the corpus's source, or -1."""
    links = np.full(len(predicted.words.ids), -1, np.int64)
    tokens = np.append(np.flatnonzero(corpus.source.is_not_trace), -1)
    links[predicted.is_not_trace] = tokens[matcher.links]
    if (rows == UNPAIRED).any():
        links[np.repeat(rows == UNPAIRED, predicted.words.lengths)] = -1
    return links


def _doubled_roots(corpus: Corpus, phrases: Spans) -> int:
    """How many predictions have a second whole-sentence bracket that counts, and gold lacks."""
    if not corpus.protocol.counts_second_root or not corpus.source.has_trees:
        return 0
    allowed = np.maximum(root_copies(corpus.phrases, corpus.lengths), 1)
    return int((root_copies(phrases, corpus.lengths) > allowed).sum())
