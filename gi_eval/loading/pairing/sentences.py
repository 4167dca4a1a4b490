"""Which gold sentence each prediction belongs to: by id, order, words or position."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Ints
from gi_eval.data.corpus import Corpus
from gi_eval.data.notes import Level, Note
from gi_eval.data.punctuation import CLASSIC_WORD_TAGS
from gi_eval.data.strings import Strings
from gi_eval.data.treebank import Treebank
from gi_eval.errors import InputError
from gi_eval.loading.pairing.words import WordMatcher
from gi_eval.runtime.feedback import plural

UNPAIRED = -1
_CONTEXT_WORDS = 3
_LONGEST_WORD = 40


def copied_rows(corpus: Corpus, predicted: Treebank, matcher: WordMatcher) -> Ints | None:
    """The row of `corpus.source` for each prediction, if they are the same letter for letter."""
    return next(filter(matcher.is_copy, _countings(corpus, predicted)), None)


def pair(
    corpus: Corpus, predicted: Treebank, matcher: WordMatcher, most_strays: int
) -> tuple[Ints, list[Note]]:
    """The row of `corpus.source` for each prediction, or UNPAIRED; and notes on how."""
    everyone = np.arange(len(predicted))
    for rows in _countings(corpus, predicted):
        if matcher.all_agree(rows, everyone):
            return rows, []
    rows, ambiguous = _by_words(matcher, give_up_after=most_strays)
    paired = rows[rows != UNPAIRED]
    # The search leaves the links of the last sentence that it tried, not of the one it chose.
    matcher.all_agree(paired, everyone[rows != UNPAIRED])
    notes = []
    in_order = not (np.diff(paired) < 0).any()
    if any(number is not None for number in predicted.ids):
        notes.append(
            Note("paired by words, since its ids do not point at these sentences.", Level.RECORD)
        )
    elif not in_order:
        notes.append(Note("paired by words, since its order is not the gold order.", Level.RECORD))
    if ambiguous:
        notes.append(
            Note.counting(ambiguous, "prediction", "fit several sentences; order decided.")
        )
    return _with_failures_placed(rows, corpus, matcher, in_order), notes


def _with_failures_placed(rows: Ints, corpus: Corpus, matcher: WordMatcher, in_order: bool) -> Ints:
    """Give a gold sentence to each failed parse: where order holds, one between its neighbours."""
    absent = np.setdiff1d(corpus.rows, rows).tolist()
    paired_or_past_end = np.where(rows == UNPAIRED, len(corpus.source), rows)
    following = np.minimum.accumulate(paired_or_past_end[::-1])[::-1]
    previous = np.maximum.accumulate(rows)
    for index in np.flatnonzero(matcher.predicted.lengths == 0).tolist():
        place = bisect(absent, previous[index]) if in_order else 0
        if place < len(absent) and (absent[place] < following[index] or not in_order):
            rows[index] = absent.pop(place)
    return rows


def _countings(corpus: Corpus, predicted: Treebank) -> Iterator[Ints]:
    """The gold rows that ids or order may mean: they count all sentences, or only some."""
    lengths = arrays.row_sums(corpus.kept, corpus.source.words.offsets)
    counted = [*(np.flatnonzero(lengths >= least) for least in (0, 1, 2)), corpus.rows]
    if predicted.ids and None not in predicted.ids and len(set(predicted.ids)) == len(predicted):
        ids = np.array(predicted.ids)
        for first in (0, 1):
            for rows in counted:
                if first <= ids.min() and ids.max() - first < len(rows):
                    yield rows[ids - first]
    if before := predicted.broken_before:
        # A broken prediction keeps its place.
        places, total = np.arange(len(before)) + before, len(predicted) + len(before)
        yield from (np.delete(rows, places) for rows in counted if len(rows) == total)
    yield from (rows for rows in counted if len(rows) == len(predicted))


def _by_words(matcher: WordMatcher, give_up_after: int) -> tuple[Ints, int]:
    gold, predicted = matcher.gold, matcher.predicted
    both = Strings.concat([gold, predicted])
    keys = both.keep_tokens(both.where(lambda word: any(map(str.isalnum, word)))).keys()
    same_key = defaultdict(list)
    for row, key in enumerate(keys[: len(gold)]):
        same_key[key].append(row)
    spoken = np.flatnonzero(predicted.lengths).tolist()
    rows = _proposed(spoken, keys[len(gold) :], same_key)
    proposed = np.flatnonzero(rows != UNPAIRED)
    rows[proposed[~matcher.agreeing(rows[proposed], proposed)]] = UNPAIRED
    free = np.isin(np.arange(len(gold)), rows, invert=True)

    def take(index: int, candidates: Ints) -> Ints:
        """Pair with the first that agrees, looking on from the previous pair; return the rest."""
        candidates = candidates[free[candidates]]
        after = np.searchsorted(candidates, rows[index - 1] if index else 0)
        candidates = np.roll(candidates, -after)
        found = matcher.first_agreeing(candidates, index)
        if found < len(candidates):
            rows[index], free[candidates[found]] = candidates[found], False
        return candidates[found + 1 :]

    for index in spoken:
        if rows[index] == UNPAIRED and (same := same_key.get(keys[len(gold) + index])):
            take(index, np.array(same))
    ambiguous = unpaired = 0
    holders = _Holders(matcher)
    for index in spoken:
        if rows[index] == UNPAIRED and unpaired <= give_up_after:
            others = take(index, holders.of_rarest_word(index))
            others = np.array([row for row in others.tolist() if keys[row] != keys[rows[index]]])
            ambiguous += matcher.first_agreeing(others, index) < len(others)
            unpaired += rows[index] == UNPAIRED
    return rows, ambiguous


def _proposed(spoken: list[int], keys: list[bytes], same_key: dict[bytes, list[int]]) -> Ints:
    """For each prediction the next free sentence with its key, so that all are checked at once."""
    free = {key: list(rows) for key, rows in same_key.items()}
    rows, previous = np.full(len(keys), UNPAIRED), UNPAIRED
    for index in spoken:
        if candidates := free.get(keys[index]):
            rows[index] = previous = candidates.pop(bisect(candidates, previous) % len(candidates))
    return rows


class _Holders:
    """The gold sentences that could be a prediction whose words are partly masked."""

    def __init__(self, matcher: WordMatcher) -> None:
        gold, self._predicted = matcher.gold, matcher.predicted
        self._everyone = np.arange(len(gold))
        self._literal = matcher.literal_symbols()[self._predicted.ids]
        self._as_gold = self._predicted.ids_in(gold.vocabulary)
        self._sentences = arrays.owners(gold.offsets)[np.argsort(gold.ids, kind="stable")]
        self._counts = np.bincount(gold.ids, minlength=len(gold.vocabulary) + 1)
        self._starts = arrays.offsets_of(self._counts)

    def of_rarest_word(self, index: int) -> Ints:
        tokens = slice(*self._predicted.offsets[index : index + 2])
        words = self._as_gold[tokens][self._literal[tokens]]
        if not len(words):
            return self._everyone
        rarest = words[np.argmin(self._counts[words])]
        return np.unique(self._sentences[self._starts[rarest] :][: self._counts[rarest]])


def pair_by_position(
    corpus: Corpus, predicted: Treebank, matcher: WordMatcher, name: str
) -> tuple[Ints, list[Note]]:
    """The row of `corpus.source` for each prediction, and a note of the words that differ."""
    failures = []
    for rows in _countings(corpus, predicted):
        unfit = _link(corpus, matcher, rows)
        if not len(unfit):
            _require_unshifted(corpus, predicted, matcher, rows)
            return rows, [_differing(matcher)]
        failures.append((int(unfit[0]), int(rows[unfit[0]])))
    if not failures:
        raise InputError(
            f"{name} has {plural(len(predicted), 'tree')} for the "
            f"{plural(len(corpus.source), 'sentence')} of {corpus.name}; "
            "--pair-by position needs one for each, or ids"
        )
    index, row = max(failures)
    tokens = slice(*matcher.gold.offsets[row : row + 2])
    total, marks = len(matcher.dropped[tokens]), int(matcher.gold_punctuation[tokens].sum())
    without = f", or {total - marks} without punctuation" if marks else ""
    raise InputError(
        f"{predicted.origin(index)}: the prediction has "
        f"{plural(int(matcher.predicted.lengths[index]), 'word')}, but gold sentence {row + 1} "
        f"({corpus.source.origin(row)}) has {total}{without}"
    )


def _link(corpus: Corpus, matcher: WordMatcher, rows: Ints) -> Ints:
    """Link the words of each pair in order; return the predictions of a length that cannot be."""
    gold, predicted, source = matcher.gold, matcher.predicted, corpus.source
    # Where the words agree, they tell which punctuation the system left out.
    unsettled = ~matcher.agreeing(rows, np.arange(len(rows)))
    classic = source.tags.where(CLASSIC_WORD_TAGS.__contains__)[source.is_not_trace]
    everything = np.ones(len(gold.ids), bool)
    marks = arrays.row_sums(matcher.sides[1].optional, predicted.offsets)
    for shown in (everything, ~matcher.dropped, ~matcher.gold_punctuation, classic):
        offsets = arrays.offsets_of(shown)[gold.offsets]
        fits = unsettled & (np.diff(offsets)[rows] == predicted.lengths)
        if shown is not everything:
            # One that has kept its punctuation is short of a word, and not of a mark.
            fits &= marks <= arrays.row_sums(shown & matcher.sides[0].optional, gold.offsets)[rows]
        fitting = np.flatnonzero(fits)
        tokens = np.flatnonzero(shown)[arrays.take_rows(offsets, rows[fitting])[0]]
        matcher.links[arrays.take_rows(predicted.offsets, fitting)[0]] = tokens
        unsettled[fitting] = False
    return np.flatnonzero(unsettled)


def _require_unshifted(
    corpus: Corpus, predicted: Treebank, matcher: WordMatcher, rows: Ints
) -> None:
    """Refuse a prediction that has gold's words in other places, for which fewer edits will do."""
    from rapidfuzz.distance import Levenshtein

    ours, theirs = (
        matcher.gold.ids[matcher.links],
        matcher.predicted.ids_in(matcher.gold.vocabulary),
    )
    offsets = matcher.predicted.offsets
    differing = arrays.row_sums((ours != theirs) & (matcher.links >= 0), offsets)
    for index in np.flatnonzero(differing > 2).tolist():
        own = (
            np.flatnonzero(matcher.links[offsets[index] : offsets[index + 1]] >= 0) + offsets[index]
        )
        if Levenshtein.distance(ours[own].tolist(), theirs[own].tolist()) < differing[index]:
            raise InputError(
                f"{predicted.origin(index)}: the words of {predicted.excerpt(index)} are shifted "
                f"against those of gold ({corpus.source.origin(rows[index])}), so position cannot "
                "pair them; --lenient pairs words by edit distance"
            )


def _differing(matcher: WordMatcher) -> Note:
    linked = np.flatnonzero(matcher.links >= 0)
    differing = linked[~matcher.agree(matcher.links[linked], linked)]
    if not len(differing):
        return Note("paired by position; no word differs from gold.", Level.RECORD)
    gold, predicted, first = matcher.written_gold, matcher.written, differing[0]
    ours = gold.vocabulary[gold.ids[matcher.links[first]]]
    example = f"The first is {predicted.vocabulary[predicted.ids[first]]!r} for {ours!r}."
    return Note.counting(
        len(differing), "word", "unlike gold's, paired by position.", detail=example
    )


class OtherWords(InputError):
    """A prediction differs from its gold sentence."""

    # The prediction, and the word in it, at which the two part.
    place = (0, 0)


def stray_error(
    corpus: Corpus, predicted: Treebank, matcher: WordMatcher, rows: Ints, stray: int
) -> InputError:
    """The error for a prediction that matches no gold sentence.

    `rows` has the gold sentence of each prediction, and none for `stray`.
    """
    source, origin = corpus.source, predicted.origin(stray)
    unclaimed = np.setdiff1d(np.arange(len(source)), rows)
    if not np.isin(unclaimed, corpus.rows).any() and len(predicted) > len(source):
        return InputError(
            f"{origin}: the prediction {predicted.excerpt(stray)} has other words than any gold "
            f"sentence still unpaired; there are {len(predicted):,} predictions, and "
            f"{corpus.name} ends after {plural(len(source), 'sentence')}"
        )
    row = _nearest(matcher, unclaimed if len(unclaimed) else corpus.rows, rows, stray)
    at_gold, at_predicted = _first_difference(matcher, row, stray)
    return other_words(corpus, predicted, matcher, (row, at_gold), (stray, at_predicted))


def other_words(
    corpus: Corpus,
    predicted: Treebank,
    matcher: WordMatcher,
    in_gold: tuple[int, int],
    in_predicted: tuple[int, int],
) -> OtherWords:
    """The error that shows where the two part, given a sentence and a word of each."""
    (row, at_gold), (stray, at) = in_gold, in_predicted
    ours, theirs = matcher.written_gold[row], matcher.written[stray]
    error = OtherWords(
        f"{predicted.origin(stray)}: the prediction has {_word(theirs, at)} where gold sentence "
        f"{row + 1} ({corpus.source.origin(row)}) has {_word(ours, at_gold)}:\n"
        f"  predicted: {_around(theirs, at)}\n  gold:      {_around(ours, at_gold)}"
    )
    error.place = in_predicted
    return error


def _nearest(matcher: WordMatcher, candidates: Ints, rows: Ints, stray: int) -> int:
    """The sentence in its place, unless another has clearly more of its words."""
    gold, words = matcher.gold, set(matcher.predicted[stray])
    previous = rows[:stray][rows[:stray] != UNPAIRED]
    in_place = np.searchsorted(candidates, previous[-1] if len(previous) else 0) % len(candidates)
    shared = arrays.row_sums(gold.where(words.__contains__), gold.offsets)[candidates]
    likeness = shared / np.maximum(gold.lengths[candidates], matcher.predicted.lengths[stray])
    best = int(np.argmax(likeness))
    is_clearer = likeness[best] > max(likeness[in_place] + 0.25, 0.5)
    return int(candidates[best if is_clearer else in_place])


def _first_difference(matcher: WordMatcher, row: int, stray: int) -> tuple[int, int]:
    """The place in each of two sentences where they first differ, other than in punctuation."""
    gold, predicted = matcher.sides
    g, g_stop = gold.offsets[row : row + 2].tolist()
    p, p_stop = predicted.offsets[stray : stray + 2].tolist()
    while True:
        if g < g_stop and p < p_stop and matcher.agree(np.array(g), np.array(p)):
            g, p = g + 1, p + 1
        elif g < g_stop and gold.optional[g]:
            g += 1
        elif p < p_stop and predicted.optional[p]:
            p += 1
        else:
            return g - int(gold.offsets[row]), p - int(predicted.offsets[stray])


def _word(words: list[str], place: int) -> str:
    return repr(words[place][:_LONGEST_WORD]) if place < len(words) else "no more words"


def _around(words: list[str], place: int) -> str:
    begin, end = max(place - _CONTEXT_WORDS, 0), place + _CONTEXT_WORDS + 1
    shown = [word[:_LONGEST_WORD] for word in words[begin:end]]
    before, after = "... " if begin > 0 else "", " ..." if end < len(words) else ""
    return repr(before + " ".join(shown) + after)
