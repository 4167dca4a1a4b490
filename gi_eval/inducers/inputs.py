"""What an inducer is given. Nothing here holds more of the gold data than it may see."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Ints
from gi_eval.data.decoding import Decoder
from gi_eval.data.spans import Spans
from gi_eval.data.splits import Split
from gi_eval.data.strings import Strings
from gi_eval.inducers.contract import SignedSpan, Traits


@dataclass(frozen=True, eq=False)
class Brackets:
    """Signed spans of the training sentences: + is a constituent, - is not.

    In a sentence that is `complete`, every span that is not listed is -. Elsewhere it is unmarked.
    """

    spans: Spans
    signs: Ints
    complete: Bools

    @classmethod
    def of(
        cls, split: Split, *, signs: Ints | None = None, labelled: Bools | None = None
    ) -> "Brackets":
        """The gold trees, or those of the `labelled` sentences, or the gold spans with `signs`."""
        gold = split.fresh_gold()
        complete = np.full(len(split), signs is None) if labelled is None else labelled
        given = np.ones(gold.total, bool) if labelled is None else labelled[gold.sentence]
        if not split.corpus.protocol.evalb:
            # It teaches nothing, and leaving it out lets protocols share their fits.
            given &= ~gold.covers(split.lengths)
        signs = np.ones(gold.total, np.int8) if signs is None else signs
        return cls(gold.keep(given), signs[given], complete)

    def __iter__(self) -> Iterator[list[SignedSpan]]:
        """For each sentence, the spans that are marked + or -."""
        marked = self.spans.keep(self.signs != 0)
        signs = iter(self.signs[self.signs != 0].tolist())
        for index in range(len(marked)):
            yield [SignedSpan(*span, next(signs)) for span in marked.labelled(index)]

    @property
    def positive(self) -> Spans:
        return self.spans.keep(self.signs > 0)

    @property
    def negative(self) -> Spans:
        """The spans listed as -, without those that `complete` implies."""
        return self.spans.keep(self.signs < 0)

    @property
    def digest(self) -> str:
        return arrays.digest(self.spans.digest, self.signs.astype(np.int8), self.complete)


@dataclass(frozen=True, eq=False)
class Text:
    """Sentences as one inducer reads them, with their gold tags if it asks for those."""

    tokens: Strings
    tags: Strings | None = None
    # For any scores or distances. It is no part of `digest`, so that two biases share one fit.
    decoder: Decoder = field(default_factory=Decoder)
    # `Treebank.raw`, for an inducer that reads case and punctuation.
    raw: Strings | None = None

    @classmethod
    def of(cls, split: Split, traits: Traits, seed: int = 0) -> "Text":
        shown = split.with_punctuation() if traits.punctuation == "shown" else split
        shown = shown.with_case() if traits.case == "kept" else shown
        has_tags = traits.takes_tags and split.corpus.source.has_tags
        tags = shown.tokens("tags") if has_tags else None
        reads_all = (traits.punctuation, traits.case) == ("shown", "kept")
        raw = split.corpus.source.raw if reads_all else None
        raw = raw and raw.take(split.corpus.rows[split.rows])
        return cls(
            shown.tokens(traits.tokens), tags, Decoder(seed, traits.bias, traits.lenient), raw
        )

    def take(self, rows: Ints) -> "Text":
        tags, raw = (each and each.take(rows) for each in (self.tags, self.raw))
        return Text(self.tokens.take(rows), tags, self.decoder, raw)

    @property
    def digest(self) -> str:
        raw = [self.raw.digest] if self.raw else []
        return arrays.digest(self.tokens.digest, self.tags.digest if self.tags else "", *raw)


@dataclass(frozen=True, eq=False)
class Training:
    """All that one call of `fit` is given."""

    text: Text
    seed: int
    brackets: Brackets | None = None
    dev: Strings | None = None
    # For a learner of strings that asks: whether each one is accepted.
    labels: Bools | None = None

    @classmethod
    def of(
        cls,
        split: Split,
        traits: Traits,
        seed: int,
        brackets: Brackets | None = None,
        dev: Split | None = None,
    ) -> "Training":
        if brackets and traits.punctuation == "shown":
            spans = split.punctuation.put_back(brackets.spans)
            brackets = Brackets(spans, brackets.signs, brackets.complete)
        held_out = Text.of(dev, traits).tokens if dev and "dev" in traits.fit_takes else None
        labels = split.labels if traits.learns_strings and traits.learns else None
        if labels is None:
            return cls(Text.of(split, traits, seed), seed, brackets, held_out)
        takes_labels = "labels" in traits.fit_takes
        rows = np.flatnonzero(labels if takes_labels else labels > 0)
        text = Text.of(split.within(rows, "labelled strings"), traits)
        return cls(text, seed, brackets, held_out, labels[rows] > 0 if takes_labels else None)

    @property
    def digest(self) -> str:
        optional = (part.digest if part else "" for part in (self.brackets, self.dev))
        labels = [] if self.labels is None else [self.labels]
        return arrays.digest(self.text.digest, str(self.seed), *optional, *labels)
