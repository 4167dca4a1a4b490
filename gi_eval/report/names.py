"""Long names, cut to fit a table or a figure."""

import re
from collections.abc import Iterable

from gi_eval.report.escaping import printable

_PART = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+|.")


def shortened(labels: Iterable[str], width: int = 28) -> dict[str, str]:
    """Long labels lose what they share with others, then their middle; any twins get a number.

    >>> names = [f"runs/wsj/neural-pcfg/lr-{rate}/hidden-256/test.jsonl" for rate in (0.1, 0.01)]
    >>> list(shortened(names, 20).values())
    ['runs/wsj/…0.1….jsonl', 'runs/wsj…0.01….jsonl']
    """
    full = {label: printable(label) for label in labels}
    cut = {label: _cut(text, full.values(), width) for label, text in full.items()}
    texts = list(cut.values())
    return {
        label: f"{text} ({number})" if texts.count(text) > 1 else text
        for number, (label, text) in enumerate(cut.items(), 1)
    }


def _cut(text: str, others: Iterable[str], width: int) -> str:
    if len(text) <= width:
        return text
    parts = _PART.findall(text)
    # The parts in which it differs from its nearest neighbours, from either end, stay first.
    rivals = [_PART.findall(other) for other in others if other != text]
    starts = {_shared(parts, rival) for rival in rivals}
    ends = {len(parts) - 1 - _shared(parts[::-1], rival[::-1]) for rival in rivals}
    outside_in = sorted(range(len(parts)), key=lambda place: min(place, len(parts) - 1 - place))
    kept: set[int] = set()

    def spelt(places: set[int]) -> str:
        return re.sub("…+", "…", "".join(p if n in places else "…" for n, p in enumerate(parts)))

    for place in (*sorted(starts, reverse=True), *sorted(ends)):
        kept |= {place} if len(spelt(kept | {place})) <= width else set()
    for place in outside_in:
        grows = place in (0, len(parts) - 1) or kept & {place - 1, place + 1}
        kept |= {place} if grows and len(spelt(kept | {place})) <= width else set()
    if len(spelt(kept)) > width // 3:
        return spelt(kept)
    return f"{text[: width // 2]}…{text[1 - width // 2 :]}"


def _shared(one: list[str], other: list[str]) -> int:
    """The length of their common beginning."""
    return [*map(str.__eq__, one, other), False].index(False)
