"""The numbers that a `fit` returned, as columns that cannot be taken for gi-eval's own."""

import re

from gi_eval.data.parses import mean_diagnostics
from gi_eval.data.table import Row
from gi_eval.metrics.base import Output
from gi_eval.metrics.registry import METRICS
from gi_eval.rademacher.registry import KINDS

# Keys that a row of scores has under some option, or that a report reads from any row.
_OWN_KEYS = re.compile(
    r"corpus|protocol|signature|error|note|by|subset|seeds?|missing|mark|beats|versus|punctuation"
    r"|n|chance|kind|size|unit|class|sentence|result|states|radius|sample|tokens|unknown_words"
    r"|matched|gold|predicted|crossing|precision|recall|exact_match"
    r"|capacity(_.*)?|(self|gold|p|p_holm|f1|sentences)_.*|.*_(sd|se|low|high|best|runs|n|chance)"
)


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
