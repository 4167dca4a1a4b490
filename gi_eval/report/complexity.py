"""Rademacher scores and the bounds for classes of automata, on one scale."""

from collections import defaultdict

from gi_eval.data.table import Row
from gi_eval.runtime.feedback import plural


def classes_of(rows: list[Row]) -> list[Row]:
    """A row for each class and size, with its best `lower` estimate and its least `bound`.

    Both are doubled, as the scores are. A class whose bounds are all vacuous has none.
    """
    results = defaultdict(list)
    for row in (row for row in rows if not row.get("error") and row["class"] != "risk"):
        states = f", {plural(row['states'], 'state')}" if row["states"] else ""
        radius = ", r fitted" if row["fitted"] else f", r = {row['radius']:.3g}"
        name = row["class"] + states + radius.removesuffix(", r = 1")
        results[name, row.get("size")].append(row)
    classes = []
    for (name, size), own in results.items():
        vacuous = [row for row in own if row["kind"] == "upper" and row.get("vacuous")]
        known = [row for row in own if row.get("doubled") and row not in vacuous]
        bound = min((row["doubled"] for row in known if row["kind"] != "lower"), default=None)
        lower = max((row["doubled"] for row in known if row["kind"] == "lower"), default=None)
        needed = min((row["m_needed"] for row in vacuous if row.get("m_needed")), default=None)
        summary = {key: own[0][key] for key in ("class", "states", "radius", "fitted")}
        summary |= {"name": name, "size": size, "lower": lower, "bound": bound}
        classes.append(summary | {"m_needed": None if bound else needed})
    return classes


def leading_scores(rows: list[Row]) -> list[Row]:
    """The rows of the paper's score: `refit`, which is `fixed` for what takes no trees."""
    kinds = ([r for r in rows if r["kind"] == k and not r.get("error")] for k in ("refit", "fixed"))
    return next(filter(None, kinds), [])


def scale_of(rademacher: list[Row], bounds: list[Row]) -> str:
    """One line that sets the scores between chance and the bounds on this sample."""
    if not (scores := leading_scores(rademacher)):
        return ""
    limits = _of_learners(scores) if "ceiling" in scores[0] else _of_classes(classes_of(bounds))
    line = f"Rademacher: chance {_range(scores, 'chance')}, here {_range(scores, 'mean')}"
    return f"{line}; bounds on automata: {', '.join(limits)}" if limits else line


def _range(rows: list[Row], key: str) -> str:
    values = [row[key] for row in rows]
    return " to ".join(dict.fromkeys(f"{value:.3f}" for value in (min(values), max(values))))


def _of_classes(classes: list[Row]) -> list[str]:
    """Automata of few states and of any number. At radius 1, the other classes hold no inducer."""
    small = [row for row in classes if row["states"]]
    limits = [
        f"{row['states']}-state {row['class']} {row['bound']:.3f}" for row in small if row["bound"]
    ]
    if vacuous := [row for row in small if not row["bound"]]:
        names = (f"{row['states']}-state {row['class']}" for row in vacuous)
        sizes = (plural(row["states"], "state") for row in vacuous)
        limits.append(f"{' and '.join(dict.fromkeys(names if limits else sizes))} vacuous")
    ceilings = (r["bound"] for r in classes if r["class"] == "R_inf" and r["radius"] == 1)
    return limits + [f"any size {bound:.3f}" for bound in dict.fromkeys(ceilings) if bound]


def _of_learners(scores: list[Row]) -> list[str]:
    """On strings, each learner has the bound for the class of its own automata."""
    bounded = [r for r in scores if r.get("bound_of") == "decisions" and not r["vacuous"]]
    limits = [f"{row['inducer']} {row['class_bound']:.3f}" for row in bounded]
    if any(row.get("vacuous") for row in scores):
        limits.append("others vacuous" if limits else "theirs vacuous")
    is_passed = any(row["mean"] > row["ceiling"] for row in scores)
    is_passed = is_passed or any(row["mean"] > row["class_bound"] for row in bounded)
    caveat = " (sampling error may pass a bound)" if is_passed else ""
    return [*limits, f"any size {_range(scores, 'ceiling')}{caveat}"]
