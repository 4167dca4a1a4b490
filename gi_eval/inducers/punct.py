"""The baseline that reads punctuation."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from gi_eval.data.spans import Spans
from gi_eval.data.strings import Strings
from gi_eval.inducers.base import BuiltIn, State
from gi_eval.inducers.baselines import Left, Right
from gi_eval.inducers.shared.stretches import Stretches


@dataclass
class Punct(BuiltIn):
    """Right branching between punctuation marks, and from one such stretch to the next."""

    direction: Annotated[
        Literal["right", "left", "auto"],
        "the side to branch to; auto is left if stretches end in commoner words than they start",
    ] = "right"

    punctuation = "shown"
    learns = False

    def __post_init__(self) -> None:
        self.learns = self.direction == "auto"
        self._left = self.direction == "left"

    def fit(self, sentences: Strings, seed: int = 0) -> dict[str, float]:
        if not self.learns:
            return {}
        self._left = ends_in_common_words(Stretches.of(sentences).words)
        return {"branches_left": self._left}

    def state(self) -> State:
        return {"left": self._left}

    def restore(self, state: State) -> None:
        self._left = state["left"]

    def parse(self, sentences: Strings) -> Spans:
        stretches = Stretches.of(sentences)
        within = (Left() if self._left else Right()).parse(stretches.words)
        each = stretches.spans
        first, last = each.offsets[each.sentence], each.offsets[each.sentence + 1] - 1
        if self._left:
            across = Spans.unlabelled(each.begin[first], each.end, each.offsets)
        else:
            across = Spans.unlabelled(each.begin, each.end[last], each.offsets)
        found = across.keep(across.widths > 1).union(stretches.in_sentences(within))
        return found.distinct()


def ends_in_common_words(stretches: Strings) -> bool:
    """Function words are common, and stand on the side of a phrase that it branches away from."""
    rarity = -np.log(np.bincount(stretches.ids))[stretches.ids]
    return bool(rarity[stretches.offsets[1:] - 1].sum() < rarity[stretches.offsets[:-1]].sum())
