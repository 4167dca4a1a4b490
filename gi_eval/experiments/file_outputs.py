"""A system's predictions, in the form that metrics are computed from."""

from dataclasses import dataclass, replace
from functools import cached_property

from gi_eval.data.parses import Parses
from gi_eval.data.splits import Split
from gi_eval.loading.pairing.predictions import Predictions
from gi_eval.loading.pairing.projection import Requoted
from gi_eval.metrics.base import Output
from gi_eval.metrics.matching import Match


def output_of(file: Predictions, scored: Split) -> Output:
    corpus, failed = scored.corpus, int(file.empty.sum()) - file.missing
    parses, spans = Parses(file.phrases, file.heads, file.classes, failed), file.brackets(corpus)
    if not scored.is_whole:
        parses, spans = parses.take(scored.rows, corpus.lengths), spans.take(scored.rows)
    if file.requoted:
        return _RequotedOutput(scored, spans, parses, requoted=file.requoted)
    return Output(scored, spans, parses)


@dataclass(frozen=True, eq=False, kw_only=True)
class _RequotedOutput(Output):
    requoted: Requoted

    @cached_property
    def match(self) -> Match:
        """Brackets are compared with the quotes in place, and reported over the corpus's words."""
        split, both = self.split, (self.requoted.gold, self.requoted.predicted)
        match = Match.under(split.corpus.protocol, *(spans.take(split.rows) for spans in both))
        return replace(match, gold=split.gold, predicted=self.spans)
