"""One inducer object, called as its contract says, with what it returns checked."""

import math
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from gi_eval.automata.core.wfa import WFA
from gi_eval.data.arrays import Bools, Floats
from gi_eval.data.decoding import MOST_LOG_PROB
from gi_eval.data.parses import Parses
from gi_eval.data.spans import Spans
from gi_eval.data.strings import Strings
from gi_eval.errors import InducerError, InputError, require_choice
from gi_eval.inducers.base import BuiltIn
from gi_eval.inducers.contract import Traits, has_method, is_inducer, is_required, parameters
from gi_eval.inducers.inputs import Brackets, Text, Training
from gi_eval.inducers.outside.python import (
    NO_DISTANCES,
    checked_parses,
    has_distances,
    listed,
    users_code,
)


class Model:
    """An inducer, called as the contract says. Only a built-in one is given flat arrays."""

    def __init__(self, inducer: Any) -> None:
        self.inducer, self._is_built_in = inducer, isinstance(inducer, BuiltIn)
        self.diagnostics: dict[str, float] = {}

    def traits(self) -> Traits:
        if isinstance(self.inducer, BuiltIn):
            return self.inducer.traits()
        traits = Traits.of(self.inducer)
        require_choice("supervision", traits.supervision, ("none", "optional", "required"))
        return traits

    def fit(self, training: Training, workdir: Path | None = None) -> None:
        if not has_method(self.inducer, "fit"):
            return
        brackets = training.brackets
        offered: dict[str, Any] = {"seed": training.seed, "workdir": workdir, "dev": training.dev}
        if getattr(self.inducer, "supervision", "none") != "none":
            offered |= {"brackets": brackets, "complete": brackets and brackets.complete.tolist()}
        if (labels := training.labels) is not None:
            offered["labels"] = labels if self._is_built_in else labels.tolist()
        try:
            returned = self._call("fit", training.text, offered)
        except InducerError as error:
            for name, parameter in parameters(self.inducer, "fit").items():
                is_unfilled = is_required(parameter) and name not in {*offered, "tags", "labels"}
                is_named = parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
                if is_unfilled and is_named and isinstance(error.__cause__, TypeError):
                    raise InducerError(
                        f"{error}; gi-eval fills parameters by name, so give {name} a default, or "
                        "name it `labels` to be told whether each string is accepted"
                    ) from error
            raise
        if isinstance(returned, Mapping):
            self.diagnostics = numbers_in(returned)

    def parse(self, text: Text) -> Parses:
        if not has_method(self.inducer, "parse"):
            return Parses(Spans.empty(len(text.tokens)), diagnostics=self.diagnostics)
        returned = self._call("parse", text, {"decoder": text.decoder} if self._is_built_in else {})
        if isinstance(returned, Spans):
            returned = Parses(returned, fallbacks=getattr(self.inducer, "fallbacks", 0))
        parses = checked_parses(returned, text.tokens, text.decoder)
        is_parsed = isinstance(returned, list) and parses.fallbacks < len(returned)
        if text.decoder.bias and is_parsed and not has_distances(returned):
            raise InducerError(f"{NO_DISTANCES} in what parse returned")
        return replace(parses, diagnostics=self.diagnostics | parses.diagnostics)

    def log_prob(self, text: Text) -> Floats:
        returned = self._call("log_prob", text, {"raw": text.raw} if self._is_built_in else {})
        try:
            values = np.array([float(value) for value in returned])
        except (TypeError, ValueError):
            raise InducerError(f"log_prob must return numbers, not {returned!r:.80}") from None
        if len(values) != len(text.tokens):
            raise InducerError(
                f"log_prob returned {len(values)} values for {len(text.tokens)} sentences"
            )
        if len(wrong := np.flatnonzero(~(values <= MOST_LOG_PROB))):
            raise InducerError(
                f"log_prob returned {values[wrong[0]]} for sentence {wrong[0] + 1}; "
                "the logarithm of a probability is 0 or less"
            )
        return values

    def accepts(self, text: Text) -> Bools:
        returned, count = self._call("accepts", text, {}), len(text.tokens)
        if len(returned) != count:
            raise InducerError(f"accepts returned {len(returned)} answers for {count} strings")
        for place, answer in enumerate(() if self._is_built_in else returned, 1):
            # A score, or -1 for "no", would pass for "yes".
            if np.ndim(answer) or answer not in (0, 1):
                raise InducerError(
                    f"accepts returned {answer!r:.80} for string {place}; it must be True or False"
                )
        return np.array(returned, bool)

    def automaton(self) -> WFA | None:
        with self._guard("automaton"):
            found = self.inducer.automaton()
        if not isinstance(found, WFA) and not (found is None and self._is_built_in):
            raise InducerError(f"automaton must return a gi_eval.WFA, not {found!r:.80}")
        return found

    def save(self, folder: Path) -> dict[str, float]:
        """Save into a folder, and return the diagnostics, which `load` takes back."""
        with self._guard("save"):
            self.inducer.save(folder)
        return self.diagnostics

    def load(self, folder: Path, diagnostics: dict[str, float]) -> None:
        with users_code("load"):
            loaded = self.inducer.load(folder)
        # `load` may be a class method that makes a new object.
        self.inducer = loaded if is_inducer(loaded) else self.inducer
        self.diagnostics = diagnostics

    def _call(self, method: str, text: Text, offered: dict[str, Any]) -> Any:
        wanted = parameters(self.inducer, method)
        if text.tags is None and is_required(wanted.get("tags")):
            raise InputError(f"{method} asks for gold tags, and the corpus has none")
        given = {
            name: self._plain(value)
            for name, value in (offered | {"tags": text.tags}).items()
            if name in wanted
            if value is not None or is_required(wanted[name]) or name == "brackets"
        }
        with self._guard(method):
            returned = getattr(self.inducer, method)(self._plain(text.tokens), **given)
            # A generator runs the user's code only as it is read.
            return returned if self._is_built_in or method == "fit" else listed(returned)

    def _plain(self, value: Any) -> Any:
        is_flat = isinstance(value, Strings | Brackets)
        return list(value) if is_flat and not self._is_built_in else value

    def _guard(self, doing: str) -> AbstractContextManager[None]:
        return nullcontext() if self._is_built_in else users_code(doing)


def numbers_in(mapping: Mapping[Any, Any]) -> dict[str, float]:
    """The finite numbers of a mapping, which is all that a table can hold."""
    values = {
        str(k): v.item() if getattr(v, "shape", None) == () else v for k, v in mapping.items()
    }
    return {k: float(v) for k, v in values.items() if isinstance(v, Real) and math.isfinite(v)}
