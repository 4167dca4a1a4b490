"""The metrics. A new one costs a file and a line here."""

from gi_eval.metrics.base import Metric
from gi_eval.runtime.registry import Registry

METRICS: Registry[Metric] = Registry(
    "metric",
    "gi_eval.metrics",
    {
        "f1": ".brackets:F1",
        "sentence-f1": ".brackets:SentenceF1",
        "labels": ".labels:Labels",
        "classes": ".labels:Classes",
        "attachment": ".attachment:Attachment",
        "uas": ".attachment:Uas",
        "las": ".attachment:Las",
        "discontinuous": ".discontinuous:Discontinuous",
        "branching": ".brackets:Branching",
        "likelihood": ".likelihood:Likelihood",
        "compression": ".compression:Compression",
        "accuracy": ".strings:Accuracy",
        "language-f1": ".strings:LanguageF1",
        "language-precision": ".strings:LanguagePrecision",
        "pair-accuracy": ".strings:PairAccuracy",
        "pautomac": ".strings:Pautomac",
        "ndcg5": ".strings:Ndcg",
    },
)


def score_name(metric: Metric) -> str:
    """What a sentence calls the metric's first score."""
    return metric.columns[metric.key]
