"""Stretches: the runs of words between phrasal punctuation, found from the text alone."""

from dataclasses import dataclass

import numpy as np
import regex

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Ints
from gi_eval.data.spans import Spans
from gi_eval.data.strings import Strings

# One hyphen joins words. Two of them, or any longer dash, part phrases.
_PHRASAL = regex.compile(
    r"(?V1)(?:[\p{Terminal_Punctuation}¿¡…⋯]|[\p{Pd}--[\p{Hyphen}]]|\p{Hyphen}{2,})++"
)
_ENCLOSING = regex.compile(r"(?i)[\p{Quotation_Mark}\p{Ps}\p{Pe}`]+|-[lr][rcs]b-")


def is_phrasal(token: str) -> bool:
    """Whether it is one of . , ; : ? ! -- or what another script writes for them.

    >>> [is_phrasal(token) for token in ("?!", "--", "。", "،", "।", "-", "%", "U.S.")]
    [True, True, True, True, True, False, False, False]
    """
    return not token.isalnum() and _PHRASAL.fullmatch(token) is not None


def is_enclosing(token: str) -> bool:
    """Whether it is a quotation mark or a bracket.

    >>> [is_enclosing(token) for token in ("``", "«", "「", "-LRB-", "'s")]
    [True, True, True, True, False]
    """
    return not token.isalnum() and _ENCLOSING.fullmatch(token) is not None


@dataclass(frozen=True, eq=False)
class Stretches:
    """The stretches of some sentences.

    Quotation marks and brackets are passed over: they are no words, and end no stretch.

    >>> found = Stretches.of(Strings.from_lists(["yes , the ' owl ' .".split(), ["!"]]))
    >>> list(found.words), list(found.spans)
    ([['yes'], ['the', 'owl']], [[(0, 1), (2, 5)], []])
    """

    # One string for each stretch; none is empty.
    words: Strings
    # For each token of the sentences, whether it is among `words`.
    is_word: Bools
    # For each of `words`, its position in its sentence.
    places: Ints
    # The stretches of sentence i are `offsets[i]` to `offsets[i + 1]`.
    offsets: Ints

    @classmethod
    def of(cls, sentences: Strings) -> "Stretches":
        phrasal = sentences.where(is_phrasal)
        is_word = ~phrasal & ~sentences.where(is_enclosing)
        tokens = np.flatnonzero(is_word)
        sentence = arrays.owners(sentences.offsets)[tokens]
        starts = np.flatnonzero(np.diff(np.cumsum(phrasal)[tokens] + sentence, prepend=-1))
        bounds = np.append(starts, len(tokens))
        return cls(
            Strings.from_ids(sentences.ids[tokens], bounds, sentences.vocabulary),
            is_word,
            tokens - sentences.offsets[sentence],
            arrays.offsets_of(np.bincount(sentence[starts], minlength=len(sentences))),
        )

    @property
    def spans(self) -> Spans:
        """For each sentence, its stretches from left to right."""
        return self.in_sentences(Spans.whole(self.words.lengths))

    def in_sentences(self, spans: Spans) -> Spans:
        """Spans within each of `words`, none empty, as spans of the sentences."""
        first = self.words.offsets[spans.sentence]
        begin, end = self.places[first + spans.begin], self.places[first + spans.end - 1] + 1
        return Spans(begin, end, spans.label, spans.offsets[self.offsets], spans.labels)
