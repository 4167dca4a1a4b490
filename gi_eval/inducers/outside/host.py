"""The program in which a user's class lives: it takes pickled calls and pickles their answers."""

import os
import pickle
import sys
from typing import Any

from gi_eval.errors import GiEvalError, InducerError
from gi_eval.inducers.contract import Traits
from gi_eval.inducers.model import Model
from gi_eval.inducers.outside.classes import dependencies_of_class, find_class
from gi_eval.inducers.outside.dependencies import Dependencies
from gi_eval.inducers.outside.process import follow_parent
from gi_eval.inducers.outside.python import users_code
from gi_eval.inducers.spec import construct, options_of, parse_options


class HostedModel(Model):
    def __init__(self, path: str, search_path: list[str]) -> None:
        sys.path[:] = search_path
        self._class = find_class(path)

    def describe(self, texts: dict[str, str]) -> tuple[dict[str, Any], Traits, Dependencies]:
        options = parse_options(self._class, texts)
        self.renew(options)
        return options, self.traits(), dependencies_of_class(self.inducer, options)

    def declares(self, option: str) -> bool:
        return option in options_of(self._class)

    def renew(self, options: dict[str, Any]) -> None:
        self.inducer = None
        with users_code("the constructor"):
            super().__init__(construct(self._class, options))


def main() -> None:
    # The user's code, its C libraries and its children get no input, and print to stderr.
    calls, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    follow_parent(os.getppid())
    model = None
    while calls.peek(1):
        method, arguments = pickle.load(calls)
        answer: Any = None
        try:
            if model is None:
                model = HostedModel(*arguments)
            else:
                answer = getattr(model, method)(*arguments)
        except GiEvalError as error:
            answer = error
        except Exception as error:
            answer = InducerError(f"{type(error).__name__}: {error}")
        sys.stdout.flush()
        sys.stderr.flush()
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    main()
