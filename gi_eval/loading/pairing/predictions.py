"""A file of predicted trees, as spans over the words of a corpus."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from gi_eval.data.arrays import Bools, Ints
from gi_eval.data.corpus import Corpus, counted_wrappers, root_copies
from gi_eval.data.empties import mark_empty, untagged_leaves, with_empty
from gi_eval.data.notes import Note
from gi_eval.data.parses import Parses, chosen_spans, without_scores
from gi_eval.data.spans import Spans
from gi_eval.data.strings import Strings, lower_cased
from gi_eval.data.treebank import Treebank
from gi_eval.errors import InputError
from gi_eval.formats.base import Reading
from gi_eval.formats.registry import detect, readings
from gi_eval.formats.shared.builder import ReadOptions
from gi_eval.formats.shared.documents import Document
from gi_eval.loading.pairing.characters import Aligner
from gi_eval.loading.pairing.generated import mended
from gi_eval.loading.pairing.projection import Alignment, Projection, Requoted, WordForWord, requote
from gi_eval.loading.pairing.sentences import (
    UNPAIRED,
    OtherWords,
    copied_rows,
    pair,
    pair_by_position,
    stray_error,
)
from gi_eval.loading.pairing.words import WordMatcher

_BRACKETS = re.compile(rb"[(\[][A-Z]+(?:\s|\\n)+[(\[][A-Z]+ |\(\(\w+ ")
_PROSE = re.compile(rb"(?m)^[^\d\s#][^\t\n]*$")
_BY_CHARACTERS = Note("aligned by characters, as the words or sentences are not gold's.")
_SHUFFLED = (
    "Its sentences are not in gold's order, so each needs gold's words. If the system only cuts "
    "words otherwise, put them in gold's order; for brackets, --lenient also sorts them."
)
# For each corpus, the last words that were paired with it, and the result. The outputs of one
# system have the same words, so only the first needs them respelt and compared.
_Pairing = tuple[Ints, int, Ints, list[Note]]
_last_paired: WeakKeyDictionary[Corpus, tuple[object, _Pairing | None]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Predictions:
    """One tree for each sentence of the corpus. `empty` marks failed and missing ones."""

    parses: Parses
    empty: Bools
    missing: int
    notes: list[Note]
    # For each sentence, how many of its words the prediction has as words.
    aligned: Ints
    # The bias with which its distances were decoded.
    bias: float = 0.0
    # The file as the user named it; None for objects.
    file: str | None = None
    requoted: Requoted | None = None
    # Where it has other words or sentences than gold, as in `Alignment`.
    unfit: Spans | None = None
    predicted_words: Ints | None = None

    def brackets(self, corpus: Corpus) -> Spans:
        spans = corpus.protocol.brackets(self.parses.spans, corpus.lengths)
        return spans.keep(~self.empty[spans.sentence]) if self.empty.any() else spans


@dataclass(frozen=True)
class Tolerance:
    """What is accepted besides gold's text."""

    allow_missing: bool = False
    skip_bad: bool = False
    by_position: bool = False
    lenient: bool = False

    def most_strays(self, corpus: Corpus, predicted: Treebank) -> int:
        """How many predictions may be of no gold sentence. More than half are of another text."""
        skipped = len(predicted) // 2 if self.skip_bad and self.allow_missing else 0
        return len(corpus.source.broken) + skipped


STRICT = Tolerance()


def read_predictions(
    corpus: Corpus,
    documents: list[Document],
    format_name: str | None,
    options: ReadOptions,
    tolerance: Tolerance = STRICT,
) -> Predictions:
    name = documents[0].name
    if not tolerance.lenient:
        options = replace(options, skip_bad=tolerance.skip_bad)
        return _best_reading(corpus, _readings(documents, format_name, options), name, tolerance)
    # Only brackets can be mended. In these formats, a sentence that is at fault scores as empty.
    skips = (kind := format_name or detect(documents)) in ("conll", "jsonl")
    rows = [_without_chatter(document) for document in documents] if kind == "conll" else documents
    plain = replace(tolerance, allow_missing=skips, skip_bad=skips, lenient=False)
    try:
        found = read_predictions(corpus, rows, format_name, options, plain)
        if skips and found.empty.all():
            raise InputError(
                f"{name} has no parse that can be read; leave out --lenient to see why"
            )
    except InputError:
        if skips and not any(_BRACKETS.search(document.data) for document in documents):
            raise
        trees, counts = mended(corpus, documents)
        found, counts = pair_predictions(corpus, trees, name), counts[corpus.rows]
        found = replace(found, notes=[*trees.notes, *found.notes], aligned=counts[:, 2])
        fidelity = counts[:, :2] > 0
    else:
        is_parsed = ~found.empty & (found.parses.spans.total > 0 or found.parses.heads is not None)
        fidelity = np.stack([is_parsed, found.aligned == corpus.lengths], axis=1)
    return replace(found, parses=replace(found.parses, fidelity=fidelity))


def _without_chatter(document: Document) -> Document:
    """CoNLL with a blank line for each line of prose, where rows can be told by their number."""
    is_numbered = b"\n1\t" in b"\n" + document.data
    return replace(document, data=_PROSE.sub(b"", document.data)) if is_numbered else document


def _best_reading(
    corpus: Corpus, ways: Iterator[Reading], name: str, tolerance: Tolerance
) -> Predictions:
    """Where the text can be read in several ways, the gold words settle which."""
    errors = []
    for read in ways:
        try:
            predicted = read()
            found = pair_predictions(corpus, predicted, name, tolerance)
        except InputError as error:
            errors.append(error)
        else:
            return replace(found, notes=[*predicted.notes, *found.notes])
    raise next((error for error in errors if isinstance(error, MissingPrediction)), errors[0])


def _readings(
    documents: list[Document], format_name: str | None, options: ReadOptions
) -> Iterator[Reading]:
    """The ways to read predictions. What looks like text may be a chunker's sparse brackets."""
    found = format_name or detect(documents)
    if not format_name and found == "text" and any(b"(" in d.data for d in documents):
        yield from readings(documents, "bare", options)
    yield from readings(documents, format_name, options, found)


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
    corpus: Corpus, predicted: Treebank, name: str, tolerance: Tolerance = STRICT
) -> Predictions:
    if not len(predicted) and not predicted.broken:
        raise InputError(f"no trees in {name}")
    chosen = chosen_spans(predicted.nodes)
    nodes = without_scores(predicted.nodes.keep(chosen))
    predicted = replace(predicted, nodes=nodes, continues=predicted.continues[chosen])
    projection, notes = _projection(corpus, predicted, name, tolerance)
    if predicted.heads is not None and (forests := projection.extra_roots()).any():
        if not tolerance.skip_bad:
            first = int(forests.argmax())
            raise InputError(
                f"{predicted.origin(first)}: {predicted.excerpt(first)} has more than one root; "
                "for a word without a head, write _ (in JSON, null). --skip-bad scores it as empty"
            )
        failed = with_empty(predicted, np.repeat(forests, predicted.words.lengths))
        return pair_predictions(corpus, failed, name, tolerance)
    empty, missing = projection.coverage()
    if len(missing) and not tolerance.allow_missing:
        row, source = corpus.rows[missing[0]], corpus.source
        others = f" and {len(missing) - 1:,} more" if len(missing) > 1 else ""
        raise MissingPrediction(
            f"{name} has no prediction for sentence {row + 1} ({source.origin(row)}: "
            f"{source.excerpt(row)}){others}"
        )
    return _projected(projection, empty, len(missing), notes)


def _projection(
    corpus: Corpus, predicted: Treebank, name: str, tolerance: Tolerance
) -> tuple[Projection, list[Note]]:
    """Word for word if that can be done, and else by characters."""
    errors, aligners, most_strays = [], [], tolerance.most_strays(corpus, predicted)
    # The ways that leave out a prediction or a sentence, of which the best is taken.
    partial: list[tuple[Projection, list[Note]]] = []
    for trees in _tokenisations(corpus, predicted):
        aligner = Aligner(corpus, trees, WordMatcher(corpus, trees))
        try:
            found = _by_words(aligner, name, tolerance.by_position, most_strays)
        except InputError as error:
            found = None
            errors.append(error)
        if found and _left_out(found[0]) == (0, 0):
            return found
        partial += [found] if found else []
        aligners += [] if found and not found[0].strays else [aligner]
    for aligner in aligners:
        try:
            alignment = aligner.align(most_strays)
        except OtherWords as error:
            # The reading that got further shows the real difference.
            if not errors or error.place > getattr(errors[0], "place", error.place):
                errors.insert(0, error)
        else:
            if not (tolerance.by_position and any(_left_out(alignment))):
                partial.append((alignment, [_BY_CHARACTERS]))
                break
    if not partial:
        is_shuffled = any(aligner.is_shuffled for aligner in aligners)
        raise InputError(f"{errors[0]}\n{_SHUFFLED}") if is_shuffled else errors[0]
    return min(partial, key=lambda each: _left_out(each[0]))


def _left_out(projection: Projection) -> tuple[int, int]:
    return projection.strays, len(projection.coverage()[1])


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
    spoken = gold.without_traces.map(lower_cased).vocabulary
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


def _by_words(
    aligner: Aligner, name: str, by_position: bool, most_strays: int
) -> tuple[Projection, list[Note]] | None:
    """Each prediction with its gold sentence; None if gold's characters are only cut otherwise."""
    corpus, trees = aligner.corpus, aligner.predicted
    surface = trees.surface and trees.surface.digest
    text = trees.words.digest, trees.is_not_trace.tobytes(), surface
    key = text, trees.ids, trees.broken_before, by_position, most_strays
    last, found = _last_paired.get(corpus, (None, None))
    if key != last:
        found = _pairing(aligner, name, by_position, most_strays)
        _last_paired[corpus] = key, found
    return found and (WordForWord(corpus, trees, *found[:3]), found[3].copy())


def _pairing(aligner: Aligner, name: str, by_position: bool, most_strays: int) -> _Pairing | None:
    corpus, predicted, matcher = aligner.corpus, aligner.predicted, aligner.matcher
    notes: list[Note] = []
    if (rows := copied_rows(corpus, predicted, matcher)) is None:
        if aligner.is_recut:
            return None
        rows, notes = (
            pair_by_position(corpus, predicted, matcher, name)
            if by_position
            else pair(corpus, predicted, matcher, most_strays)
        )
    strays = np.flatnonzero((rows == UNPAIRED) & (matcher.written.lengths > 0))
    if len(strays) > most_strays:
        raise stray_error(corpus, predicted, matcher, rows, int(strays[0]))
    paired = np.flatnonzero(rows != UNPAIRED)
    owner = np.full(len(corpus.source), len(predicted))
    owner[rows[paired]] = paired
    links = matcher.as_source_tokens(matcher.links)
    if len(strays):
        links[np.repeat(rows == UNPAIRED, predicted.words.lengths)] = -1
    if masked := matcher.masked_words():
        notes.append(Note.counting(masked, "word", "masked as unknown, so not checked."))
    return links, len(strays), owner[corpus.rows], notes


def _projected(
    projection: Projection, empty: Bools, missing: int, notes: list[Note]
) -> Predictions:
    corpus, predicted = projection.corpus, projection.predicted
    requoted, shortened, unfit, words = None, 0, None, None
    if isinstance(projection, Alignment):
        unfit, words = projection.unfit, projection.predicted_words()
    elif isinstance(projection, WordForWord):
        requoted = requote(projection)
        shortened = int(((projection.aligned < corpus.lengths) & ~empty).sum())
    phrases = corpus.protocol.phrases(projection.nodes(), corpus.lengths)
    phrases = requoted.phrases if requoted else phrases
    counted = (
        (missing, "missing prediction", "scored as empty"),
        (int(empty.sum()) - missing, "failed or broken parse", "scored as empty"),
        (projection.strays, "prediction", "left out, with the words of no gold tree that was read"),
        (shortened, "prediction", "without punctuation that counts here"),
        (requoted.quotes if requoted else 0, "quote", "kept on both sides, as QUOTE_LABEL asks"),
        (
            _doubled_roots(corpus, phrases),
            "prediction",
            f"with a doubled root, which {corpus.protocol.name} counts as an extra bracket",
        ),
    )
    notes += [Note.counting(count, noun, f"{fate}.") for count, noun, fate in counted if count]
    if not predicted.has_trees:
        keys = ', under "spans", "scores" or "distances"' if predicted.format == "jsonl" else ""
        notes.append(Note(f"it holds no brackets{keys}."))
    if corpus.protocol.evalb and (wrappers := counted_wrappers(phrases, corpus.lengths)):
        notes.append(wrappers)
    likelihood = predicted.likelihood
    parses = Parses(
        phrases,
        projection.heads(),
        projection.classes(),
        fallbacks=int(empty.sum()) - missing,
        likelihood=None if likelihood is None else projection.likelihood(likelihood),
        gapped=projection.gapped(),
        relations=predicted.relations and projection.symbols(predicted.relations),
    )
    found = Predictions(parses, empty, missing, notes, projection.aligned, predicted.bias)
    return replace(found, requoted=requoted, unfit=unfit, predicted_words=words)


def _doubled_roots(corpus: Corpus, phrases: Spans) -> int:
    """How many predictions have a second whole-sentence bracket that counts, and gold lacks."""
    if not corpus.protocol.counts_second_root or not corpus.source.has_trees:
        return 0
    allowed = np.maximum(root_copies(corpus.phrases, corpus.lengths), 1)
    return int((root_copies(phrases, corpus.lengths) > allowed).sum())
