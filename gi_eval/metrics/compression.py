"""Bits a word for held-out text, with a shared code for whatever a model leaves unsaid.

Models merge different words into classes, and some read no punctuation, so their likelihoods are
of different events. `SharedCode` completes each to a probability of the text itself.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice
from typing import ClassVar

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Floats
from gi_eval.data.splits import Split
from gi_eval.data.strings import Strings
from gi_eval.metrics.base import Metric, NotMeasurable, Output, ratio
from gi_eval.metrics.subsets import Subset
from gi_eval.runtime.feedback import plural

NO_WHOLE_TEXT = (
    "it takes an inducer that reads words and has a log_prob of the whole text, such as ngram or "
    "inside-outside; your own declares that with whole_text"
)
_ORDER = 5
# Stands for every character that the training text lacks. Each then has an equal share of it.
_UNSEEN, _CHARACTERS = "", 0x110000
_START, _INSIDE, _END = range(3)


class Compression(Metric):
    """Bits a word for held-out text, with spelling, punctuation and ends. Needs no trees."""

    columns: ClassVar = {"bits_per_word": "bits a word"}
    higher_is_better = False
    limits = (0, None)
    style = ".3f"
    needs_trees = False
    needs_text_bits = True
    by = ("length",)
    note = (
        "bits a word: the cost of held-out text, with its spelling, punctuation and sentence ends; "
        "lower is better. Without --train, each of --folds parts is scored by a fit on the others. "
        "A model that predicts text well need not have the right trees."
    )

    def statistics(self, output: Output, subset: Subset) -> Floats:
        if output.text_bits is None:
            raise NotMeasurable(NO_WHOLE_TEXT)
        rows = subset.of_sentences(np.stack([output.text_bits, output.split.lengths], 1))
        if impossible := int(np.isinf(rows[:, 0]).sum()):
            raise NotMeasurable(
                f"the model gives probability 0 to {plural(impossible, 'sentence')}"
            )
        return rows

    def aggregate(self, totals: Floats) -> dict[str, Floats]:
        return {"bits_per_word": ratio(totals[..., 0], totals[..., 1])}


@dataclass(frozen=True)
class SharedCode:
    """What a training text says of spelling and punctuation. A saved model stores its fields."""

    # Its different tokens. The character model counts each once, as it serves the rare ones.
    tokens: tuple[str, ...]
    # How often each run of marks, joined by newlines, stood before, between and after the words.
    runs: tuple[dict[str, int], ...]

    @classmethod
    def of(cls, training: Split) -> "SharedCode":
        runs: tuple[Counter[str], ...] = (Counter(), Counter(), Counter())
        for _, place, run in _runs_of_marks(training):
            runs[place][run] += 1
        return cls(training.with_punctuation().tokens("words").vocabulary, tuple(map(dict, runs)))

    def log_spellings(self, endings: Mapping[str, str]) -> dict[str, float]:
        """ln P of each word, given that it has this ending.

        Words are spelt backwards, so that an ending which a class gave away is not paid twice.
        """
        if not endings:
            return {}
        known = set(self._characters.vocabulary)
        spelt = Strings.from_lists(word[::-1] for word in endings)
        spelt = spelt.map(lambda character: character if character in known else _UNSEEN)
        from gi_eval.automata.languages.ngram import NGram

        model = NGram(self._characters, np.ones(len(self._characters), int), _ORDER)
        logs, ends = np.log(model.probabilities(spelt)), spelt.offsets[1:]
        logs -= np.insert(spelt.where(_UNSEEN.__eq__), ends, False) * math.log(_CHARACTERS)
        totals, bounds = np.append(0, np.cumsum(logs)), arrays.offsets_of(spelt.lengths + 1)
        given = bounds[:-1] + np.fromiter(map(len, endings.values()), np.int64)
        return dict(zip(endings, (totals[bounds[1:]] - totals[given]).tolist(), strict=True))

    def log_merged(self, sentences: Strings, endings: Mapping[str, str]) -> Floats:
        """For each sentence, ln P of the spellings of its words that are among `endings`."""
        spellings = self.log_spellings(endings)
        each = np.array([spellings.get(word, 0.0) for word in sentences.vocabulary])[sentences.ids]
        return np.bincount(arrays.owners(sentences.offsets), each, len(sentences)).astype(float)

    def log_marks(self, split: Split) -> Floats:
        """For each sentence, ln P of the tokens that its protocol drops, given the number of words.

        A run has its count, smoothed as by Witten and Bell towards marks that are spelt one by
        one. Where neither text has any, there is nothing to pay for.
        """
        found = np.zeros(len(split))
        if split.corpus.is_scored.all() and not any(any(counts) for counts in self.runs):
            return found
        gaps = list(_runs_of_marks(split))
        marks = {run: run.split("\n") if run else [] for _, _, run in gaps}
        spellings = self.log_spellings({mark: "" for run in marks.values() for mark in run})

        @cache
        def log_chance(place: int, run: str) -> float:
            # Before each mark and after the last, a fair coin says whether the run goes on.
            counts, coins = self.runs[place], (len(marks[run]) + 1) * math.log(2)
            spelt = sum(spellings[mark] for mark in marks[run]) - coins
            kinds, seen = max(len(counts), 1), math.log(counts[run]) if run in counts else -math.inf
            total = sum(counts.values()) + kinds
            return float(np.logaddexp(seen, math.log(kinds) + spelt)) - math.log(total)

        for sentence, place, run in gaps:
            found[sentence] += log_chance(place, run)
        return found

    @cached_property
    def _characters(self) -> Strings:
        spelt = Strings.from_lists(token[::-1] for token in self.tokens)
        return Strings(spelt.ids + 1, spelt.offsets, (_UNSEEN, *spelt.vocabulary))


def _runs_of_marks(split: Split) -> Iterator[tuple[int, int, str]]:
    """For each gap beside a word: its sentence, its place, and the marks that stand in it."""
    is_word = iter(split.punctuation.is_word.tolist())
    for sentence, tokens in enumerate(split.with_punctuation().tokens("words")):
        run: list[str] = []
        place = _START
        for token, ends_run in zip(tokens, islice(is_word, len(tokens)), strict=True):
            if ends_run:
                yield sentence, place, "\n".join(run)
                place, run = _INSIDE, []
            else:
                run.append(token)
        yield sentence, _END, "\n".join(run)
