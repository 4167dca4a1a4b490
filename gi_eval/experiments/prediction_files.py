"""One file or folder of predictions, which can be read while the gold trees still load."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path
from threading import Thread
from typing import Any

from gi_eval.data.corpus import Corpus
from gi_eval.errors import InputError
from gi_eval.formats.base import Reading
from gi_eval.loading.pairing.predictions import Predictions, pair_best_reading, readings_of
from gi_eval.loading.pairing.sentences import OtherWords
from gi_eval.loading.sources import Sources
from gi_eval.options.declaration import as_list
from gi_eval.options.scoring import Evaluating

# Smaller files are read before a thread could start.
_WORTH_A_THREAD_BYTES = 2**21


class PredictionFile(os.PathLike[str]):
    def __init__(self, path: str, options: Evaluating) -> None:
        self._path, self._options = path, options
        self._opened: tuple[Sources, str, Iterator[Reading]] | None = None

    def __fspath__(self) -> str:
        return self._path

    def read_ahead(self) -> None:
        """Any error comes again in `paired_with`, after those of the gold trees."""
        with suppress(Exception):
            sources, name, ways = self._open()
            likeliest = cache(next(ways))
            likeliest()
            self._opened = sources, name, chain([likeliest], ways)

    def paired_with(self, corpus: Corpus) -> Predictions:
        (sources, name, ways), self._opened = self._opened or self._open(), None
        pairing = (self._options["allow_missing"], self._options["pair_by"])
        try:
            found = pair_best_reading(corpus, ways, name, *pairing)
        except InputError as error:
            # The fault may lie in how either side was read: its encoding, or a file passed over.
            hints = [*corpus.source.notes, *sources.notes]
            if isinstance(error, OtherWords):
                hints.append("If the system only respells words, use --pair-by position.")
            raise InputError("\n".join([str(error), *hints])) from None
        return replace(found, notes=[*sources.notes, *found.notes], file=self._path)

    def _open(self) -> tuple[Sources, str, Iterator[Reading]]:
        sources, options = Sources(self._options["encoding"]), self._options
        documents = sources.read(self._path)
        ways = readings_of(documents, options["pred_format"], options["skip_bad"])
        return sources, documents[0].name, ways


@contextmanager
def reading_ahead(predictions: object, options: Evaluating) -> Iterator[object]:
    """Yields what stands for `predictions`; after the block, a large first file has been read."""
    items: list[Any] = as_list(predictions)
    first = items[0] if items else None
    if not isinstance(first, str | Path) or not _is_large(Path(first)):
        yield predictions
        return
    file = PredictionFile(os.fspath(first), options)
    thread = Thread(target=file.read_ahead, daemon=True)
    thread.start()
    yield [file, *items[1:]]
    thread.join()


def _is_large(path: Path) -> bool:
    with suppress(OSError, ValueError):
        return path.is_file() and path.stat().st_size >= _WORTH_A_THREAD_BYTES
    return False
