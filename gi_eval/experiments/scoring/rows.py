"""One row of scores: a system's means over its seeds, and the numbers that its `fit` returned."""

import re
from functools import cached_property
from math import isnan
from statistics import fmean, stdev

import numpy as np

from gi_eval.data import arrays
from gi_eval.data.arrays import Floats
from gi_eval.data.parses import mean_diagnostics
from gi_eval.data.table import Row
from gi_eval.experiments.evaluation import Evaluation
from gi_eval.experiments.systems import System
from gi_eval.metrics.agreement import agreements
from gi_eval.metrics.attachment import as_pairs
from gi_eval.metrics.base import Metric, NotMeasurable, Output
from gi_eval.metrics.brackets import F1, SentenceF1
from gi_eval.metrics.matching import Counts
from gi_eval.metrics.registry import METRICS
from gi_eval.metrics.selection import best_columns
from gi_eval.metrics.significance import interval
from gi_eval.metrics.subsets import WHOLE, Subset, has_recall_only
from gi_eval.rademacher.registry import KINDS

BRACKET_SCORES = ("precision", "recall", "f1", "sentence_f1", "exact_match")
_NEED_PREDICTED_LABELS = {"predicted", "crossing", "precision", "f1", "f1_sd"}
# Keys that a row of scores has under some option, or that a report reads from any row.
_OWN_KEYS = re.compile(
    r"corpus|protocol|signature|error|note|by|subset|seeds?|missing|mark|beats|versus|punctuation"
    r"|n|chance|kind|size|unit|class|sentence|result|states|radius|sample|tokens|unknown_words"
    r"|gap|stability|bias|case|pretrained|published|file|words"
    r"|(aligned|well_formed|faithful|memorised)_percent"
    r"|matched|gold|predicted|crossing|precision|recall|exact_match"
    r"|(self|gold|p|f1|sentences|gap)_.*|.*_(sd|se|low|high|best|expected|optimism|runs|n|chance)"
)


class Scored:
    """One row of scores. With `only`, it is of that one of the system's outputs."""

    def __init__(
        self,
        evaluation: Evaluation,
        system: System,
        outputs: list[Output],
        subset: Subset,
        only: int | None = None,
    ) -> None:
        self.evaluation, self.system, self.subset, self._only = evaluation, system, subset, only
        self._places = range(len(outputs)) if only is None else range(only, only + 1)
        self.outputs = [outputs[place] for place in self._places]
        self._recall_only = has_recall_only(evaluation.scored, subset.by)
        # For each metric, its statistics for each seed; and by name, why any other has none.
        self.statistics: dict[Metric, list[Floats]] = {}
        self.lacking: dict[str, str] = {}
        for name, metric in zip(evaluation.metric_names, evaluation.metrics, strict=True):
            try:
                if not system.gives_trees and metric.needs_parses:
                    raise NotMeasurable("it learns strings, and gives no trees")
                if system.size and metric.needs_log_prob and "merged_words" in outputs[0].facts:
                    raise NotMeasurable("it merges other words at each size; use `gi-eval curve`")
                self.statistics[metric] = [metric.measure(each, subset) for each in self.outputs]
            except NotMeasurable as error:
                self.lacking[name] = str(error)

    @property
    def leading(self) -> list[Floats]:
        """The statistics that intervals and tests are made of, if there are any."""
        lead = self.evaluation.metrics[0]
        is_undefined = self._recall_only and lead.key in _NEED_PREDICTED_LABELS
        return [] if is_undefined else self.statistics.get(lead, [])

    @property
    def is_fitted_once(self) -> bool:
        """Whether another seed could give another figure, and none was tried."""
        return self.system.uses_seed and len(self.outputs) == 1

    @property
    def is_empty(self) -> bool:
        has_sentences = self.subset.has_whole_sentences and self._sentences
        return not has_sentences and not any(each.brackets.any() for each in self._counts)

    @property
    def reads(self) -> tuple[object, ...]:
        """What the system read; of a file, its length. Likelihoods compare where it is equal."""
        if self.evaluation.strings:
            return tuple(map(self.outputs[0].facts.get, ("unknown_words", "merged_words")))
        if traits := self.system.traits:
            saved = self.system.config and self.system.config.saved
            # Which words are rare depends on the training text.
            text = saved.trained_on if saved and traits.unknown_words else None
            return traits.tokens, traits.punctuation, traits.case, traits.unknown_words, text
        counts = self.outputs[0].token_counts
        return (None if counts is None else counts.sum(),)

    @cached_property
    def row(self) -> Row:
        evaluation, seeds = self.evaluation, len(self.outputs)
        row: Row = {"inducer": self.system.label}
        row |= {} if self._only is None else self.system.name_of(self._only, evaluation.seeds)
        row |= {"size": self.system.size} if self.system.size else {}
        row |= self.subset.columns
        row |= self._of_strings() if evaluation.strings else {"sentences": self._sentences}
        if self.subset.words is not None:
            row["words"] = int(self.subset.words.sum())
        if self._counts:
            row |= self._bracket_scores()
        for metric in evaluation.metrics:
            row |= {key: self._mean(key) for key in metric.columns}
            row |= {key: round(row[key]) for key in metric.counts if row[key] is not None}
        if seeds > 1:
            row |= {"seeds": seeds} | self._spreads()
        row |= evaluation.provenance(self.system)
        has_likelihood = any(metric.needs_log_prob for metric in self.statistics)
        if self.system.traits and has_likelihood and not evaluation.strings:
            row["unknown_words"] = self.system.traits.unknown_words
        if row.get("scored_on") == "fitted text" and self._has_only_text_bits:
            row["scored_on"] = "held out"
        if self._recall_only:
            row |= dict.fromkeys(_NEED_PREDICTED_LABELS & row.keys())
        return (
            row | self._of_whole_corpus()
            if self.subset is WHOLE and not evaluation.strings
            else row
        )

    def add_intervals(self) -> None:
        """Give the leading score its interval. On strings, every score gets one."""
        lead = self.evaluation.metrics[0]
        wanted = [(lead, lead.key)] if self.leading else []
        if self.evaluation.strings:
            wanted = [(m, k) for m in self.statistics for k in m.columns if k not in m.descriptive]
        for metric, key in (each for each in wanted if each[1] in self._values):
            ends = interval(metric, self.statistics[metric], self.evaluation.seed, key)
            self.row[f"{key}_low"], self.row[f"{key}_high"] = ends

    def means(self) -> Row:
        """The leading score, and F1 where there are gold trees."""
        keys = [self.evaluation.metrics[0].key, *(["f1"] if self._counts else [])]
        return {key: self._mean(key) for key in keys}

    @property
    def seed_scores(self) -> list[float]:
        """The leading score of each seed, where there are several."""
        return self._values.get(self.evaluation.metrics[0].key, []) if self.outputs[1:] else []

    @property
    def _has_only_text_bits(self) -> bool:
        are_losses = {each.needs_text_bits or each.needs_log_prob for each in self.statistics}
        is_transductive = self.system.traits and self.system.traits.transductive
        return are_losses == {True} and not (self._counts or is_transductive)

    @cached_property
    def _sentences(self) -> int:
        chosen = self.subset.sentences
        return len(self.evaluation.scored) if chosen is None else int(chosen.sum())

    @cached_property
    def _counts(self) -> list[Counts]:
        has_trees = self.evaluation.has_gold and self.system.gives_trees
        has_brackets = has_trees and self.subset.words is None
        return [self.subset.counts(output.match) for output in self.outputs if has_brackets]

    @cached_property
    def _values(self) -> dict[str, list[float]]:
        """Each score that is defined here, for each seed."""
        names = BRACKET_SCORES if self.subset.has_whole_sentences else ("precision", "recall", "f1")
        values = {n: [getattr(counts, n) for counts in self._counts] for n in names if self._counts}
        for metric, seeds in self.statistics.items():
            scores = [metric.aggregate(rows.sum(axis=0)) for rows in seeds]
            values |= {key: [float(each[key]) for each in scores] for key in metric.columns}
        return {key: seeds for key, seeds in values.items() if not isnan(seeds[0])}

    def _mean(self, key: str) -> float | None:
        return fmean(self._values[key]) if key in self._values else None

    def _bracket_scores(self) -> Row:
        row: Row = {}
        for name in ("matched", "gold", "predicted", "crossing"):
            total = fmean(int(getattr(counts, name).sum()) for counts in self._counts)
            row[name] = int(total) if total.is_integer() else total
        return row | {name: self._mean(name) for name in BRACKET_SCORES}

    def _spreads(self) -> Row:
        """The sample deviation over seeds, and for the main scores the best seed."""
        metrics = self.evaluation.metrics
        ranked: list[Metric] = [F1(), SentenceF1()] if self._counts else []
        ranked += [metrics[0]] if metrics[0].higher_is_better is not None else []
        best_of = {metric.key: metric for metric in ranked}
        keys = [*best_of, *(key for metric in metrics for key in metric.columns)]
        unscored = {key for metric in metrics for key in (*metric.counts, *metric.descriptive)}
        keys = [key for key in keys if not key.startswith("gold_") and key not in unscored]
        row: Row = {}
        for key in dict.fromkeys([*keys, "recall"] if self._recall_only else keys):
            values = self._values.get(key)
            row[f"{key}_sd"] = stdev(values) if values else None
            if key in best_of:
                row |= self._best(best_of[key])
        return row

    def _best(self, metric: Metric) -> Row:
        is_undefined = self._recall_only and metric.key in _NEED_PREDICTED_LABELS
        if is_undefined or metric.key not in self._values:
            return {f"{metric.key}_best": None}
        outputs = [metric.measure(each, self.subset) for each in self.outputs]
        row = best_columns(metric, outputs, self.evaluation.seed)
        if metric is not self.evaluation.metrics[0]:
            del row["selection_optimism"]
        return row

    def _of_strings(self) -> Row:
        """How many strings or pairs there are, and where the model's answers came from."""
        test, facts = self.evaluation.strings, [output.facts for output in self.outputs]
        assert test is not None
        row: Row = (
            {"pairs": self._sentences // 2} if test.of_pairs else {"strings": self._sentences}
        )
        row |= facts[0]
        if "states" in row:
            row["states"] = max(each.get("states", 0) for each in facts)
        marked = [
            output.answers["nonpositive"]
            for output in self.outputs
            if "nonpositive" in output.answers
        ]
        if marked:
            row["nonpositive"] = max(int(self.subset.of_sentences(each).sum()) for each in marked)
        return row

    def _of_whole_corpus(self) -> Row:
        corpus, outputs, files = self.evaluation.corpus, self.outputs, self.system.predictions
        row: Row = {"fallbacks": max(output.parses.fallbacks for output in outputs)}
        if files:
            row["missing"] = max(files[place].missing for place in self._places)
            scored = self.evaluation.scored
            aligned = fmean(files[place].aligned[scored.rows].sum() for place in self._places)
            row["aligned_percent"] = 100 * aligned / int(scored.lengths.sum())
        if generated := [o.parses.fidelity for o in outputs if o.parses.fidelity is not None]:
            flags = np.concatenate(generated)
            shares = (100 * flags.sum(axis=0) / len(flags)).tolist()
            row["well_formed_percent"], row["faithful_percent"] = shares
        if len(outputs) > 1 and self.system.gives_trees:
            own = agreements([[output.spans for output in outputs]])
            row |= {"self_f1": own.f1.item(), "self_sentence_f1": own.sentence_f1.item()}
            if self.evaluation.is_of_heads and self.leading:
                arcs = [as_pairs(each.parses.heads, each.split.lengths) for each in outputs]
                row["self_directed"] = agreements([arcs]).f1.item()
        if (parameters := corpus.protocol.evalb) and self._counts:
            counted = ~corpus.source.tags.where(parameters.deleted_for_length.__contains__)
            lengths = arrays.row_sums(counted, corpus.source.words.offsets)[corpus.rows]
            short = lengths[self.evaluation.scored.rows] <= parameters.cutoff
            scores = [counts.take(short).f1 for counts in self._counts]
            row[f"sentences_up_to_{parameters.cutoff}"] = int(short.sum())
            row[f"f1_up_to_{parameters.cutoff}"] = fmean(scores) if short.any() else None
        return row


def add_diagnostics(rows: list[Row], outputs: list[list[Output]]) -> list[str]:
    """Add to each row the means over its outputs, and return the new keys."""
    means = [mean_diagnostics([output.parses for output in seeds]) for seeds in outputs]
    if not any(means):
        return []
    taken = {key for row in rows for key in row} | set(KINDS)
    taken |= {key for name in METRICS for key in METRICS[name].columns}
    added = {}
    for row, found in zip(rows, means, strict=True):
        for name, value in found.items():
            key = f"fit_{name}" if name in taken or _OWN_KEYS.fullmatch(name) else name
            row[key] = added[key] = value
    return list(added)
