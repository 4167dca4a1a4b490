"""The Rademacher score of what text can make an inducer say. The construction is our own.

Definition 1 takes a supremum over all that an algorithm can return. For an unsupervised inducer
that is its output after any text, so we search for a text that makes it agree with the signs.
"""

from dataclasses import dataclass, replace

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Bools, Ints
from gi_eval.data.spans import Spans
from gi_eval.data.strings import Strings
from gi_eval.errors import require_count
from gi_eval.inducers.contract import Traits
from gi_eval.inducers.inputs import Text
from gi_eval.rademacher.base import Kind, Trial
from gi_eval.runtime.seeds import stream

_MOST_ROUNDS = 100


@dataclass(frozen=True)
class Taught(Kind):
    """An unsupervised inducer is refitted on text that argues for the random signs."""

    rounds: int = 2

    title = "taught: fitting signs argued in text"
    explanation = (
        "taught refits the inducer on the sample plus made-up sentences that argue for each run's "
        "random signs: chance means that they changed nothing, 2 that it obeyed them all. It is a "
        "lower estimate: a low score shows only that this teacher failed."
    )
    capacity_of = "text"
    finding = (
        "Taught random signs by text alone, on a scale where 2 is learning them all, the score is "
        "{}. The higher it is, the more a few sentences can bend a learner's trees; a low one "
        "shows only that this teacher failed."
    )
    starts_from_fit = True
    needs_gold = False
    # The lessons make the text more than ten times longer.
    sample_in_study = (600, 4_500)
    runs_in_study = 6

    def __post_init__(self) -> None:
        require_count("--rounds", self.rounds, 1, _MOST_ROUNDS)

    @property
    def fits_a_run(self) -> int:
        return self.rounds

    def text_lengths(self, lengths: Ints, points: Spans) -> list[Ints]:
        """About half of the points need lessons in each round."""
        widths = points.widths[::2]
        added = np.append(widths, lengths[points.sentence[::2]] - widths + 1)
        return [np.append(lengths, np.tile(added, done + 1)) for done in range(self.rounds)]

    def refits(self, traits: Traits) -> bool:
        return traits.learns and traits.supervision != "required"

    def fit_to_signs(self, trial: Trial) -> Bools:
        assert trial.first_found is not None
        found, text = trial.first_found, trial.training.text
        random = stream(trial.seed, "teacher")
        for _ in range(self.rounds):
            if not (spans := spans_to_teach(trial, found, random)).total:
                break
            spans = trial.punctuation.put_back(spans) if trial.punctuation else spans
            text = with_lessons(text, trial.training.text, spans)
            found = trial.found_after(replace(trial.training, text=text))
        return found

    def why_not_refitted(self, traits: Traits | None) -> str:
        if traits is None:
            return "a file cannot be refitted: its fixed score; --kind family takes several"
        if traits.learns:
            return "learns from trees: its fixed score; --kind refit measures it"
        return "it does not learn: its fixed score"


def spans_to_teach(trial: Trial, found: Bools, random: np.random.Generator) -> Spans:
    """The teacher: a span to argue for, at each point where inducer and sign disagree.

    For a + point that is the point itself. For a - point it is the same span moved by one word,
    which crosses it.
    """
    points = trial.points
    can_go_left, can_go_right = points.begin > 0, points.end < trial.lengths[points.sentence]
    goes_left = can_go_left & (~can_go_right | (random.random(points.total) < 0.5))
    shift = np.where(trial.signs > 0, 0, np.where(goes_left, -1, 1))
    wrong = np.where(trial.signs > 0, ~found, found & (can_go_left | can_go_right))
    return Spans.unlabelled(points.begin + shift, points.end + shift, points.offsets).keep(wrong)


def with_lessons(text: Text, sample: Text, spans: Spans) -> Text:
    """`text`, followed by the lessons for these spans of `sample`."""
    placeholder = "xphrase"
    while placeholder in (*sample.tokens.vocabulary, *(sample.tags or sample.tokens).vocabulary):
        placeholder += "x"
    tokens = Strings.concat([text.tokens, lessons(sample.tokens, spans, placeholder)])
    if text.tags is None or sample.tags is None:
        return Text(tokens)
    return Text(tokens, Strings.concat([text.tags, lessons(sample.tags, spans, placeholder)]))


def lessons(sentences: Strings, spans: Spans, placeholder: str) -> Strings:
    """For each span: its words alone, and its sentence with one placeholder in their place.

    A lesson of one token teaches nothing, and is left out.

    >>> owl = Strings.from_lists([["the", "owl", "slept"]])
    >>> list(lessons(owl, Spans.from_lists([[(0, 2)]]), "X"))
    [['the', 'owl'], ['X', 'slept']]
    """
    start, stop = sentences.offsets[spans.sentence], sentences.offsets[spans.sentence + 1]
    begin, end = start + spans.begin, start + spans.end
    ids = np.append(sentences.ids, len(sentences.vocabulary))
    mark = np.full(spans.total, len(sentences.ids))
    # Four runs of tokens for each span: the first is one lesson, and the rest are the other.
    firsts = np.stack([begin, start, mark, end], axis=1)
    sizes = np.stack([end - begin, begin - start, np.ones_like(mark), stop - end], axis=1)
    lengths = np.stack([sizes[:, 0], sizes[:, 1:].sum(axis=1)], axis=1).ravel()
    tokens = ids[arrays.ranges(firsts.ravel(), sizes.ravel())]
    names = [*sentences.vocabulary, placeholder]
    made = Strings.from_ids(tokens, arrays.offsets_of(lengths), names)
    return made.take(np.flatnonzero(lengths > 1))
