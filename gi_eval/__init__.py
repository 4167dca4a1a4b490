"""An evaluation harness for grammar induction.

The names in `__all__` are the public API. Each is imported at first use, so that a command
loads only the libraries that it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from gi_eval.version import __version__

if TYPE_CHECKING:
    from gi_eval.api.functions import (
        agree,
        bounds,
        compare,
        curve,
        describe,
        induce,
        inventory,
        language,
        load_corpus,
        overfit,
        plot,
        rademacher_scores,
        redraw,
        run,
        score,
        show,
        spectral,
        train,
    )
    from gi_eval.automata.core.wfa import WFA
    from gi_eval.data.corpus import Corpus
    from gi_eval.errors import GiEvalError, InducerError, InputError
    from gi_eval.inducers.contract import Inducer

__all__ = [
    "WFA",
    "Corpus",
    "GiEvalError",
    "Inducer",
    "InducerError",
    "InputError",
    "__version__",
    "agree",
    "bounds",
    "compare",
    "curve",
    "describe",
    "induce",
    "inventory",
    "language",
    "load_corpus",
    "overfit",
    "plot",
    "rademacher_scores",
    "redraw",
    "run",
    "score",
    "show",
    "spectral",
    "train",
]

# The functions are in `api.functions`.
_HOMES = {
    "WFA": "automata.core.wfa",
    "Corpus": "data.corpus",
    "Inducer": "inducers.contract",
    **dict.fromkeys(("GiEvalError", "InducerError", "InputError"), "errors"),
}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'gi_eval' has no attribute {name!r}")
    return getattr(import_module(f"gi_eval.{_HOMES.get(name, 'api.functions')}"), name)


def __dir__() -> list[str]:
    return __all__
