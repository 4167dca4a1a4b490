"""Error analysis for `show`: the commonest wrong and missed brackets; each sentence's counts."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gi_eval.data.arrays import Bools
from gi_eval.data.notes import Note
from gi_eval.data.spans import NO_LABEL, Spans
from gi_eval.data.table import Row, Table
from gi_eval.engine.tasks import Results
from gi_eval.experiments.scoring.tables import OfSystems
from gi_eval.metrics.base import Output
from gi_eval.metrics.matching import f1

_CONTEXT = 2
_NOTE = (
    "wrong: predicted and not in gold; crossing counts those that also cut a gold bracket. "
    "missed: in gold and not predicted. %: of all the system's brackets of that kind."
)


@dataclass(frozen=True)
class Mistakes(OfSystems):
    """For each seed or file, the `count` tag sequences most often wrong, and most often missed."""

    count: int

    def finish(self, results: Results) -> Table:
        rows = []
        for name, output in _named(self, results):
            match = output.match
            wrong = self._commonest(output, match.predicted, ~match.correct, match.crossing)
            rows += [name | {"kind": "wrong"} | row for row in wrong]
            missed = self._commonest(output, match.gold, ~match.found)
            rows += [name | {"kind": "missed"} | row for row in missed]
        notes = [_NOTE if rows else "No bracket is wrong, and none is missed."]
        if not self.evaluation.corpus.tags:
            notes.append("The corpus has no tags, so its words stand in for them.")
        return self.table("errors", rows, list(map(Note.on_column, notes)))

    def _commonest(
        self, output: Output, spans: Spans, is_mistake: Bools, crossing: Bools | None = None
    ) -> Iterator[Row]:
        split, spans = output.split, spans.keep(is_mistake)
        words, tags = split.tokens("words"), split.tokens("tags" if split.corpus.tags else "words")
        yields = tags.substrings(spans.sentence, spans.begin, spans.end)
        keys = np.array(yields.keys(), object)
        for key, count in Counter(keys).most_common(self.count):
            places = np.flatnonzero([each == key for each in keys])
            # The example is from the shortest sentence.
            shown = int(places[np.argmin(split.lengths[spans.sentence[places]])])
            sentence = int(spans.sentence[shown])
            label = spans.labels[np.bincount(spans.label[places]).argmax()]
            yield {
                "tags": " ".join(yields[shown]),
                "label": None if label == NO_LABEL else label,
                "count": count,
                "percent": 100 * count / spans.total,
                "crossing": None if crossing is None else int(crossing[is_mistake][places].sum()),
                "sentence": int(split.corpus.rows[split.rows[sentence]]) + 1,
                "example": _in_context(words[sentence], spans.begin[shown], spans.end[shown]),
            }


@dataclass(frozen=True)
class Sentences(OfSystems):
    """A row for each seed or file and each sentence."""

    def finish(self, results: Results) -> Table:
        rows = []
        for name, output in _named(self, results):
            split, counts = output.split, output.match.counts()
            columns: Row = {"sentence": split.corpus.rows[split.rows] + 1, "length": split.lengths}
            columns |= counts._asdict() | {"f1": f1(counts.matched, counts.brackets)}
            lists = {key: values.tolist() for key, values in columns.items()}
            if output.log_probs is not None:
                lists["log_prob"] = [p if p > -np.inf else None for p in output.log_probs.tolist()]
            lists["tokens"] = list(split.tokens("words"))
            for values in zip(*lists.values(), strict=True):
                rows.append(name | dict(zip(lists, values, strict=True)))
        return self.table("sentences", rows, [])


def _named(experiment: OfSystems, results: Results) -> Iterator[tuple[Row, Output]]:
    """Each output, with the keys that name it."""
    for system, outputs in experiment.outputs(results)[0].items():
        for place, output in enumerate(outputs):
            own = system.name_of(place, experiment.evaluation.seeds) if outputs[1:] else {}
            yield {"inducer": system.label} | own, output


def _in_context(words: list[str], begin: int, end: int) -> str:
    """A span in brackets, with a few words on each side.

    >>> _in_context("we saw the big old owl".split(), 3, 5)
    '… saw the [big old] owl'
    """
    before = ["…", *words[begin - _CONTEXT : begin]] if begin > _CONTEXT else words[:begin]
    after = [*words[end : end + _CONTEXT], "…"] if end + _CONTEXT < len(words) else words[end:]
    return " ".join([*before, f"[{' '.join(words[begin:end])}]", *after])
