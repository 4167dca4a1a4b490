"""What the built-in inducers share: the contract with flat arrays, and their saved state."""

import json
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gi_eval.data.strings import Strings
from gi_eval.inducers.contract import Inducer, Traits
from gi_eval.inducers.outside.dependencies import Dependencies

# Each value is an array, a `Strings`, or anything that JSON can hold.
State = dict[str, Any]
# For each category, pairs of a rule's right side and its probability.
Rules = dict[str, list[list[object]]]


class BuiltIn(Inducer):
    """A built-in inducer. It is given `Strings` and `Brackets`, and returns `Spans` or `Parses`.

    Its options are dataclass fields, each `Annotated` with its help. `gi-eval list` shows them,
    and the first line of its docstring.
    """

    # False where `fit` takes only a seed.
    learns: bool = True
    # How many sentences of the last `parse` got a stand-in for a parse.
    fallbacks: int = 0
    seed: int = 0
    # Whether another seed gives another result, beyond the rare tie between two parses.
    uses_seed = False
    # Microseconds for each token, to the nearest power of ten. It only schedules the work.
    weight = 1

    def traits(self) -> Traits:
        found = replace(Traits.of(self), uses_seed=self.uses_seed)
        learns = found.learns and self.learns
        return replace(found, learns=learns, unknown_words=self.unknown_words(), weight=self.weight)

    def unknown_words(self) -> str | None:
        """How `log_prob` merges rare words. Merging more of them makes any text likelier."""
        return None

    def merged_words(self, sentences: Strings) -> dict[str, str]:
        """The tokens that `log_prob` merges into a class, each with the ending that it tells."""
        return {}

    def likeliest_rules(self, count: int) -> Rules:
        """The `count` likeliest rules of each category, for a model that has rules of its own."""
        return {}

    def dependencies(self) -> Dependencies:
        return Dependencies()

    def close(self) -> None:
        """Give back whatever it holds outside this process."""

    def state(self) -> State:
        """All that `fit` learnt. Its names are a stored format, which later releases must read."""
        return {}

    def restore(self, state: State) -> None:
        """Become the inducer that gave this `state`."""

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the seed and `state`: arrays into one file, and all else into another."""
        numbers: dict[str, Any] = {}
        values, vocabularies = {}, {}
        for name, value in {"seed": self.seed, **self.state()}.items():
            if isinstance(value, Strings):
                numbers |= {f"{name}.ids": value.ids, f"{name}.offsets": value.offsets}
                vocabularies[name] = value.vocabulary
            elif isinstance(value, np.ndarray):
                numbers[name] = value
            else:
                values[name] = value
        np.savez(Path(folder, "arrays.npz"), **numbers)
        content = json.dumps({"values": values, "vocabularies": vocabularies})
        Path(folder, "values.json").write_text(content, encoding="ascii")

    def load(self, folder: str | os.PathLike[str]) -> None:
        content = json.loads(Path(folder, "values.json").read_bytes())
        with np.load(Path(folder, "arrays.npz"), allow_pickle=False) as archive:
            state: State = dict(archive) | content["values"]
        for name, vocabulary in content["vocabularies"].items():
            ids, offsets = state.pop(f"{name}.ids"), state.pop(f"{name}.offsets")
            state[name] = Strings(ids, offsets, tuple(vocabulary))
        self.seed = state["seed"]
        self.restore(state)
