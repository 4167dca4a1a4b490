"""How probable a model finds the sentences."""

import math
from typing import ClassVar

import numpy as np

from gi_eval.data.arrays import Floats
from gi_eval.data.table import Row
from gi_eval.metrics.base import Metric, NotMeasurable, Output, ratio
from gi_eval.metrics.subsets import Subset
from gi_eval.runtime.feedback import plural

NO_LOG_PROB = (
    "it takes an inducer with a method log_prob, such as inside-outside, or a log_prob with "
    "every parse"
)
_NO_DISTRIBUTION = "it gives no probabilities, or its values do not sum to 1 or less"
# Bits a token past which the perplexity is too large for a float. Only a stand-in for the
# logarithm of 0, such as -1e30, comes near it.
_MOST_BITS = 1_000


class Likelihood(Metric):
    """Log loss in bits a token, and perplexity, of an inducer with log_prob. Needs no trees."""

    columns: ClassVar = {"log_loss": "log loss", "perplexity": "perplexity"}
    higher_is_better = False
    limits = (0, None)
    style = ".3f"
    needs_trees = False
    needs_log_prob = True
    by = ("length",)
    note = (
        "log loss: bits for each token that the model read, the end counted as one; lower is "
        "better. Without --train, each of --folds parts is scored by a fit on the others. It "
        "compares only over the same tokens and the same treatment of unknown ones; --metric "
        "compression compares any two."
    )

    def statistics(self, output: Output, subset: Subset) -> Floats:
        if output.log_probs is None or output.token_counts is None:
            raise NotMeasurable(_NO_DISTRIBUTION if output.answers else NO_LOG_PROB)
        columns = np.stack([bits(output.log_probs), output.token_counts + 1], 1)
        # A model of a language is not asked to predict the strings outside it.
        rows = subset.of_sentences(np.where(output.split.members[:, None], columns, 0.0))
        if not rows[:, 1].any():
            raise NotMeasurable("there is no accepted string")
        if impossible := int(np.count_nonzero(rows[:, 0] > _MOST_BITS * rows[:, 1])):
            raise NotMeasurable(
                f"the model gives probability 0 to {plural(impossible, 'sentence')}, "
                "so its log loss is infinite"
            )
        return rows

    def aggregate(self, totals: Floats) -> dict[str, Floats]:
        log_loss = ratio(totals[..., 0], totals[..., 1])
        return {"log_loss": log_loss, "perplexity": 2**log_loss}


def rank_correlation(rows: list[Row], key: str, loss: str) -> float | None:
    """Spearman's correlation of a score with the likelihood, which falls as `loss` rises.

    None for fewer than three rows with both, or where either never changes.
    """
    pairs = [(r[key], -r[loss]) for r in rows if None not in (r.get(key), r.get(loss))]
    if len(pairs) < 3 or not np.ptp(pairs, axis=0).all():
        return None
    from scipy.stats import spearmanr

    return float(spearmanr(np.array(pairs)).statistic)


def bits(log_probs: Floats) -> Floats:
    return -log_probs / math.log(2)
