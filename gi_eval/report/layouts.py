"""The declaration of each table: its title, columns and figure. JSON and CSV carry every key."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from gi_eval.automata.bounds.counting import VACUOUS_ERROR
from gi_eval.data.table import Row, Table
from gi_eval.metrics.base import Metric
from gi_eval.metrics.registry import METRICS
from gi_eval.rademacher.registry import KINDS
from gi_eval.report.columns import (
    Column,
    beaten,
    count,
    flag,
    gold_seen,
    if_any,
    if_drawn,
    interval,
    magnitude,
    number,
    plain,
    ranked,
    score,
    spans,
    text,
    unless_vacuous,
)

_BRACKETS = {
    "precision": score("precision", "precision", True),
    "recall": score("recall", "recall", True),
    "f1": score("f1", "F1", True),
    "sentence_f1": score("sentence_f1", "sentence F1", True),
    "exact_match": score("exact_match", "exact", True),
}
_SAW = Column("gold_trees", "saw gold", gold_seen, numeric=False)
# What a system was given, which stands beside each of its scores.
GIVEN = [_SAW, text("punctuation"), text("case"), flag("pretrained"), number("bias", style="g")]
ERROR = Column("error", "error", lambda row: "FAILED: " + row["error"].split("\n")[0][:200], False)
MARK = Column("mark", "", lambda row: row["mark"], numeric=False)
_WHO = [MARK, *map(text, ("inducer", "seed", "file", "subset"))]
_TESTED = [
    Column("beats", "beats", beaten, numeric=False),
    if_any("fallbacks", "no parse"),
    if_any("missing", "missing"),
    Column(
        "aligned_percent",
        "aligned %",
        lambda row: f"{row['aligned_percent']:.2f}" if row["aligned_percent"] < 100 else "",
    ),
    number("well_formed_percent", "well formed %", ".1f"),
    number("faithful_percent", "faithful %", ".1f"),
]
_MEMORISED = [
    number("memorised_percent", "memorised %", "z.1f"),
    interval("memorised_percent", "z.1f"),
]
_WITHOUT_GOLD = [number("stability", style=".1f"), number("agreement", style=".1f")]
CATEGORY_LISTS = [ranked(key) for key in ("words", "yields", "rules")]
# Only a stored run has it.
_RECALL_GAP = number("recall_gap", "recall gap", "+z.1f")
_DRAWS = [if_drawn("n"), if_drawn("runs")]
_SCORE = [
    *_DRAWS,
    score("mean", "mean", style=".4f", by="sd"),
    number("se", style=".4f"),
    number("chance", style=".4f"),
    count("members"),
    number("massart", "Massart", ".4f"),
]
# On strings: the most that any learner can score, and the bound for the automata of this one.
_OF_CLASS = [
    number("ceiling", style=".3f"),
    count("states"),
    Column(
        "values_mean",
        "score of values",
        lambda row: "" if row.get("vacuous") else f"{row['values_mean']:.3g}",
    ),
    Column("class", "class", lambda row: "" if row.get("vacuous") else row["class"], False),
    unless_vacuous(number("class_bound", "class bound", ".4g"), lambda row: row.get("vacuous")),
]
_ERROR_AT_MOST = unless_vacuous(
    number("error_at_most", "error at most"), lambda row: row["error_at_most"] >= VACUOUS_ERROR
)
_EQUIVALENCE = [
    Column("equivalent", "equivalent", lambda row: "yes" if row["equivalent"] else "no", False),
    Column("counterexample", "counterexample", lambda row: row["counterexample"] or "ε", False),
]
_WORDS = Column("tokens", "words", lambda row: " ".join(row["tokens"]), numeric=False)
_CLASS = [text("class"), text("result"), text("kind"), count("states")]


def metrics_of(table: Table) -> list[Metric]:
    return [METRICS[name]() for name in table.about.get("metrics", ["f1"])]


def columns_of(metric: Metric) -> list[Column]:
    return [
        count(*item)
        if item[0] in metric.counts
        else score(
            *item, None if item[0] in metric.descriptive else metric.higher_is_better, metric.style
        )
        for item in metric.columns.items()
    ]


def lead_column(table: Table) -> Column:
    """The column of the score that is tested and drawn."""
    return columns_of(metrics_of(table)[0])[0]


def has_values(rows: list[Row], key: str) -> bool:
    return any(row.get(key) is not None for row in rows)


def overfitting_key(rows: list[Row]) -> str | None:
    """The measure of overfitting that leads: the gap where there is gold, else `memorised`."""
    keys = ["gap"] if has_values(rows, "gap_runs") else []
    keys.insert(0 if has_values(rows, "train_bits_per_word") else 1, "memorised_percent")
    return next((key for key in keys if has_values(rows, key)), None)


def _gap(table: Table) -> list[Column]:
    """In points of the leading score. A stored run may have a fraction, with no runs."""
    style = lead_column(table).style if "gap_runs" in table.columns else ".3f"
    style = "+z.1f" if style == ".2f" else f"+z{style}"
    return [number("gap", style=style), interval("gap", style[1:])]


def _seen_and_unseen(table: Table) -> list[Column]:
    lead = lead_column(table)
    sides = {"train": "seen", "heldout": "unseen"}
    return [number(f"{k}_{lead.key}", f"{v} {lead.header}", lead.style) for k, v in sides.items()]


def _best(table: Table) -> list[Column]:
    lead = lead_column(table)
    limit = "at most" if lead.higher_is_better is False else "at least"
    headers = {"best": "best", "best_expected": "expected", "best_low": limit}
    return [number(f"{lead.key}_{key}", header, lead.style) for key, header in headers.items()]


def _lead_with_interval(table: Table) -> list[Column]:
    lead = lead_column(table)
    return [lead, interval(lead.key, ".1f" if lead.style == ".2f" else lead.style), count("seeds")]


def _other_metrics(table: Table) -> list[Column]:
    lead, *others = (column for metric in metrics_of(table) for column in columns_of(metric))
    if key := metrics_of(table)[0].interval_of:
        others.insert([column.key for column in others].index(key) + 1, interval(key))
    return list({column.key: column for column in others if column.key != lead.key}.values())


def _all_scores(table: Table) -> list[Column]:
    """The scores of the full table. What tells of seeds stands beside the leading score."""
    lead, *beside = _lead_with_interval(table)
    is_plain = table.about.get("metrics", ["f1"]) == ["f1"]
    beside += _best(table)
    beside += [number(f"self_{lead.key}", f"self-{lead.header}"), *_other_metrics(table)]
    if "strings" in table.columns:
        # The table is wide, so it leaves out what repeats another column.
        repeats = all(row.get("balanced_accuracy") == row.get("accuracy") for row in table.rows)
        hidden = ("perplexity", "balanced_accuracy" if repeats else "")
        beside = [column for column in beside if column.key not in hidden]
    beside += [_BRACKETS["sentence_f1"]] if is_plain else []
    if not has_values(table.rows, lead.key) and lead.key != "f1":
        # The metric is not defined on these subsets.
        lead = _BRACKETS["f1"]
    parts = [replace(_BRACKETS[key], header=key[0].upper()) for key in ("precision", "recall")]
    if has_values(table.rows, "f1"):
        parts = [replace(part, spread="") for part in parts] if lead.key == "f1" else []
    return [*parts, lead, *(column for column in beside if column.key != lead.key)]


def _origin(key: str, header: str) -> Column:
    """Where a model's answers came from, unless that is the model itself."""
    return Column(key, header, lambda row: "" if row[key] == "own model" else row[key], False)


def _bracket_counts(table: Table) -> list[Column]:
    """Beside any other score than F1, they would read as its counts."""
    key = lead_column(table).key
    is_f1 = key in _BRACKETS or not has_values(table.rows, key)
    return [count(name) for name in ("matched", "gold", "predicted") if is_f1]


def _unranked_lead(table: Table) -> list[Column]:
    lead = lead_column(table)
    return [number(lead.key, lead.header, lead.style)]


def _both_of_pair(table: Table) -> list[Column]:
    lead = lead_column(table)
    other = number(f"versus_{lead.key}", f"versus {lead.header}", lead.style)
    return [*_unranked_lead(table), other]


def _guarantee(table: Table) -> list[Column]:
    has_rivals = any(row.get("chosen") is False for row in table.rows)
    return [_ERROR_AT_MOST, flag("chosen")] if has_rivals else [_ERROR_AT_MOST]


def _class_bound(key: str, shift: float) -> Column:
    return unless_vacuous(magnitude(key, shift), _is_vacuous_bound)


def _is_vacuous_bound(row: Row) -> bool:
    return row["kind"] == "upper" and bool(row.get("vacuous"))


def _kind_column(kind: str) -> Column:
    """`fixed` is written as in its paper."""
    style, spread = (".4f", "sd") if kind == "fixed" else (".3f", "se")
    return score(kind, kind, None, style, f"{kind}_{spread}")


def _kinds(table: Table) -> list[Column]:
    """A column for each kind of Rademacher score, with what bounds it on strings."""
    return [*map(_kind_column, table.about.get("kinds", ())), _OF_CLASS[0], _OF_CLASS[-1]]


def _overfitting(table: Table) -> list[Column]:
    """The gap and the paper's Rademacher score; without gold, `memorised` stands for the latter."""
    if overfitting_key(table.rows) == "memorised_percent":
        gap = _gap(table) if "gap_runs" in table.columns else []
        return [*gap, *_MEMORISED, *_WITHOUT_GOLD]
    style = ".4f" if "rademacher_sd" in table.columns else ".3f"
    return [*_gap(table), score("rademacher", "Rademacher", None, style), _WITHOUT_GOLD[1]]


def _tested_lead(table: Table) -> list[Column]:
    """A curve's score on its test set. A run that was stored without one has its subsets'."""
    lead = lead_column(table)
    if not has_values(table.rows, key := f"test_{lead.key}"):
        return _unranked_lead(table)
    tested = number(key, f"test {lead.header}", lead.style)
    return [tested, number("test_seen_percent", "% seen", ".0f")]


def _is_memorised_unasked(table: Table) -> bool:
    has_kind = any(row["kind"] == "memorised" for row in table.rows)
    return overfitting_key(table.rows) == "gap" and not has_kind


def _choice_of_checkpoint(table: Table) -> list[Column]:
    lead = lead_column(table)

    def once_a_run(row: Row) -> str:
        return f"{row['rank_correlation']:+.2f}" if "last" in (row["chosen_as"] or "") else ""

    return [
        text("chosen_as", "chosen as"),
        number(f"rest_{lead.key}", f"{lead.header} on the rest", lead.style),
        *_best(table)[1:],
        Column("rank_correlation", "rank correlation", once_a_run),
    ]


def _language_lead(table: Table) -> list[str]:
    key = metrics_of(table)[0].key
    return ["language_precision", "language_recall"] if key == "language_f1" else [key]


def _first_with_values(*keys: str) -> Callable[[Table], list[str]]:
    """A function that picks the first of some keys for which a table has values.

    Without keys, these are the leading metric's, F1 and recall.
    """

    def choose(table: Table) -> list[str]:
        own = keys or (metrics_of(table)[0].key, "f1", "recall")
        return [next((key for key in own if has_values(table.rows, key)), own[0])]

    return choose


def _bounds_sample(table: Table, row: Row) -> str:
    w = row["W"] if row["W"] == row["W_lower"] else f"{row['W_lower']} to {row['W']}"
    return (
        f": {row['m']:,} {row['sample']} over {row['alphabet']:,} {row['tokens']}, "
        f"L = {row['L']}, M = {row['M']}, W = {w}"
    )


def _comparison_sample(table: Table, row: Row) -> str:
    if "strings" in row:
        return f": {row['strings']:,} test strings"
    by_sentence = table.about.get("unit") == "sentence"
    points = "with a gold constituent" if by_sentence else "gold constituents"
    return f": {row['sentences']:,} sentences, {row['n']:,} {points}" if row.get("n") else ""


@dataclass(frozen=True)
class Layout:
    """All that the report knows of one kind of table."""

    title: str
    # A function stands for the columns that the table's metrics, kinds or inducers declare. A
    # table without columns has one row, and is set as a list.
    columns: Sequence[Column | Callable[[Table], list[Column]]] = ()
    # The keys that tell one row from another, and those to show where there is room for few.
    names: tuple[str, ...] = ("inducer", "seed", "subset")
    leading: Callable[[Table], list[str]] = field(default=_first_with_values())
    # The function in `plots` that draws it.
    figure: str = "trees:listing_figure"
    # What its caption says of the sample, from its first row.
    sample: Callable[[Table, Row], str] | None = None
    # Whether its rows are systems' scores, and whether it is a matrix that holds both ways.
    is_scores: bool = False
    is_symmetric: bool = False
    # The keys of paired tests, which do not survive a merge with another run's rows.
    test_keys: tuple[str, ...] = ()


def _diagnostics(table: Table) -> list[Column]:
    return [number(key, style=".4g") for key in table.about.get("diagnostics", ())]


def _evalb_columns(table: Table) -> list[Column]:
    cutoffs = [key for key in table.columns if key.startswith("f1_up_to_")]
    if not cutoffs:
        return []
    short = score(cutoffs[0], f"F1 ≤ {cutoffs[0].rpartition('_')[2]}", True)
    return [short, count("crossing"), _BRACKETS["exact_match"]]


def _over_sentences(table: Table) -> list[Column]:
    differs = any(row.get("p_sentences") != row.get("p") for row in table.rows)
    return [number("p_sentences", "p over sentences alone", ".4f")] if differs else []


_SCORES = Layout(
    "Scores",
    [
        *_WHO,
        *GIVEN,
        text("scored_on", "scored on"),
        *map(count, ("size", "states", "sentences", "strings", "pairs", "words")),
        _bracket_counts,
        _all_scores,
        _guarantee,
        *_EQUIVALENCE,
        *_TESTED,
        number("p", "p against best", ".4f"),
        if_any("nonpositive", "not positive"),
        _origin("membership_from", "accepts by"),
        _origin("probabilities_from", "P from"),
        _diagnostics,
        _evalb_columns,
        text("source"),
    ],
    figure="scores:scores_figure",
    is_scores=True,
    test_keys=(
        "mark",
        "beats",
        "p_vs_first",
        "p_holm_vs_first",
        "versus",
        "chosen",
        "p",
        "p_sentences",
        "p_sentences_vs_first",
    ),
)
LAYOUTS = {
    "comparison": replace(
        _SCORES,
        title="Comparison",
        columns=[
            *_WHO,
            *GIVEN,
            _lead_with_interval,
            _guarantee,
            _other_metrics,
            _gap,
            *_MEMORISED,
            *_WITHOUT_GOLD,
            _RECALL_GAP,
            *_TESTED,
            _kinds,
        ],
        sample=_comparison_sample,
    ),
    "overview": Layout(
        "Overview",
        [
            text("saw", "it saw"),
            text("inducer"),
            _lead_with_interval,
            _guarantee,
            _other_metrics,
            _overfitting,
            text("remark", "note"),
        ],
        sample=_comparison_sample,
    ),
    "scores": _SCORES,
    "subsets": _SCORES,
    "seeds": replace(_SCORES, title="Scores of each seed"),
    "pairs": Layout(
        "Paired tests",
        [
            *map(text, ("inducer", "versus")),
            _both_of_pair,
            number("difference", style="+.2f"),
            number("p", style=".4f"),
            number("p_holm", "Holm p", ".4f"),
            flag("significant"),
            _over_sentences,
        ],
        names=("inducer", "versus"),
        leading=_first_with_values("difference"),
        figure="scores:pairs_figure",
    ),
    "agreement": Layout(
        "Agreement",
        [
            *map(text, ("inducer", "versus")),
            score("f1", "F1"),
            score("sentence_f1", "sentence F1"),
            *(score(key, key) for key in ("directed", "undirected")),
        ],
        names=("inducer", "versus"),
        figure="scores:agreement_figure",
        is_symmetric=True,
    ),
    "rademacher": Layout(
        "Rademacher scores",
        [
            *_WHO,
            text("kind"),
            *GIVEN,
            *_MEMORISED,
            _gap,
            _RECALL_GAP,
            *_SCORE,
            *_OF_CLASS,
            _unranked_lead,
            _guarantee,
            number("sample_error", "error", ".3f"),
            unless_vacuous(number("bound", style=".3f"), lambda row: row["bound"] >= 1),
            number("heldout_error", "held-out error", ".3f"),
            text("bound_status", "the bound is"),
            text("note"),
        ],
        names=("inducer", "kind", "subset"),
        leading=_first_with_values("mean"),
        figure="capacity:rademacher_figure",
    ),
    "curve": Layout(
        "Learning curve",
        [
            *_WHO,
            text("kind"),
            *GIVEN,
            count("size"),
            _tested_lead,
            _guarantee,
            _gap,
            lambda table: [] if _is_memorised_unasked(table) else _MEMORISED,
            *_SCORE,
            *_OF_CLASS,
        ],
        names=("inducer", "kind", "size"),
        leading=_first_with_values("mean", "test_accuracy"),
        figure="curve:curve_picture",
    ),
    "checkpoints": Layout(
        "Checkpoints",
        [
            text("inducer"),
            count("step"),
            *GIVEN,
            _lead_with_interval,
            lambda table: [c for c in _other_metrics(table) if not c.key.startswith("perplexity")],
            *_TESTED,
            _choice_of_checkpoint,
        ],
        names=("inducer", "step"),
        figure="checkpoints:checkpoints_figure",
    ),
    "overfit": Layout(
        "Overfitting",
        [
            *_WHO,
            *GIVEN,
            _gap,
            _seen_and_unseen,
            *_MEMORISED,
            _RECALL_GAP,
            _WITHOUT_GOLD[0],
            number("log_loss_gap", "log loss gap", "+z.3f"),
            interval("log_loss_gap", "z.3f"),
            count("seeds", "outputs"),
            count("select_on", "chosen on"),
            _unranked_lead,
            _best,
            text("note"),
        ],
        names=("inducer", "subset", "select_on"),
        leading=_first_with_values("gap", "stability"),
        figure="capacity:overfit_figure",
    ),
    "language": replace(
        _SCORES,
        title="Scores of models",
        names=("inducer", "size", "file", "subset"),
        leading=_language_lead,
        figure="scores:language_figure",
    ),
    "log_probs": Layout(
        "Probabilities",
        [
            *map(text, ("inducer", "file")),
            *map(count, ("size", "sentence")),
            text("label"),
            number("log_prob", "ln P", ".4f"),
            _WORDS,
        ],
    ),
    "bounds": Layout(
        "Classes of weighted automata",
        [
            *_CLASS,
            number("radius", style=".4g"),
            _class_bound("value", 0.0),
            number("se", style=".1e"),
            _class_bound("doubled", 0.30103),
            _ERROR_AT_MOST,
            count("m_needed", "m needed"),
            number("sample_error", "error", ".3f"),
            number("heldout_error", "held-out error", ".3f"),
            text("note"),
        ],
        names=("class", "result", "states", "radius"),
        leading=_first_with_values("value"),
        figure="classes:bounds_figure",
        sample=_bounds_sample,
    ),
    "growth": Layout(
        "Classes of weighted automata, by sample size",
        [
            count("size"),
            *_CLASS,
            number("radius", style=".4g"),
            unless_vacuous(number("doubled", style="#.4g"), _is_vacuous_bound),
            *(number(key, style=",.1f") for key in ("m", "L", "M", "W")),
        ],
    ),
    "noise": Layout(
        "Rademacher scores and bounds",
        [
            text("inducer", "system or class"),
            text("kind"),
            score("mean", "Rademacher", style=".4f", by="sd"),
            number("chance", style=".4f"),
            *_OF_CLASS,
            number("lower", "lower estimate", ".4f"),
            Column("name", "bound", lambda r: f"{r['bound']:.4f}" if r["bound"] else "vacuous"),
            count("m_needed", "m needed"),
        ],
    ),
    "cells": Layout(
        "Tasks",
        [*map(text, ("corpus", "inducer", "task")), flag("done")],
    ),
    "examples": Layout(
        "Brackets",
        [
            *map(text, ("inducer", "file")),
            count("sentence"),
            number("f1", "F1"),
            number("directed", "UAS"),
            _WORDS,
            *map(spans, ("matched", "missed", "crossing", "extra")),
        ],
        names=("inducer", "sentence"),
        figure="trees:trees_figure",
    ),
    "memorised": Layout(
        "Most memorised sentences",
        [text("inducer"), count("sentence"), _MEMORISED[0], _WORDS, spans("spans")],
        names=("inducer", "sentence"),
        leading=_first_with_values("memorised_percent"),
    ),
    "errors": Layout(
        "Commonest errors",
        [
            *_WHO,
            *map(text, ("kind", "tags", "label")),
            *map(count, ("count", "seeds")),
            number("percent", "%", ".1f"),
            *map(count, ("crossing", "sentence")),
            text("example"),
        ],
        names=("inducer", "seed", "kind", "tags"),
        leading=_first_with_values("count"),
    ),
    "sentences": Layout(
        "Scores of each sentence",
        [
            *_WHO,
            *map(count, ("sentence", "length", "matched", "gold", "predicted", "crossing")),
            number("f1", "F1"),
            number("log_prob", "ln P"),
            _WORDS,
        ],
        names=("inducer", "seed", "sentence"),
    ),
    "categories": Layout(
        "Induced categories",
        [text("inducer"), text("category"), count("count"), *CATEGORY_LISTS],
        names=("inducer", "category"),
        leading=_first_with_values("count"),
    ),
    "files": Layout("Files", [text("file"), number("read", style=","), text("reason")]),
    "list": Layout("What gi-eval offers", [*map(text, ("kind", "name", "summary"))]),
    "induced": Layout("Induced", figure="trees:induced_figure"),
}


def layout_of(table: Table) -> Layout:
    return LAYOUTS.get(table.name) or Layout(table.name.capitalize())


def leading_keys(table: Table) -> list[str]:
    return layout_of(table).leading(table)


def columns_in(table: Table) -> list[Column]:
    layout = layout_of(table).columns
    return [c for part in layout for c in ([part] if isinstance(part, Column) else part(table))]


def column_for(table: Table, key: str) -> Column:
    """How a key that was asked for by name is shown."""
    known = columns_in(table)
    if layout_of(table).is_scores:
        kinds = [_kind_column(kind) for kind in KINDS]
        known = [*_BRACKETS.values(), *known, *kinds]
    # These show more than the key that they hang on.
    composite = key in ("inducer", "class", "gold_trees") or key.endswith("_low")
    found = (column for column in known if column.key == key and not composite)
    return next(found, plain(key, table.rows))
