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
        "discontinuous": ".discontinuous:Discontinuous",
        "branching": ".brackets:Branching",
        "likelihood": ".likelihood:Likelihood",
        "compression": ".compression:Compression",
    },
)
