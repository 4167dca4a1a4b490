"""The figure of training runs: score and likelihood by step, and the checkpoints one might keep."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gi_eval.data.table import Row, Table
from gi_eval.metrics.likelihood import rank_correlation
from gi_eval.report.layouts import has_values, metrics_of
from gi_eval.report.names import shortened
from gi_eval.report.plots import chart
from gi_eval.report.plots.chart import Point, Styles, grouped

_LOSSES = {"log_loss": "log loss, bits a token", "perplexity": "perplexity", "loss": "loss"}
_MOST_MARKERS = 12


def checkpoints_figure(table: Table) -> Figure:
    """The metric and the likelihood by step of training.

    The rows may also come from a training loop, with no more than a step and a score.
    """
    lead = metrics_of(table)[0]
    key, header = lead.key, lead.columns[lead.key]
    loss = next((each for each in _LOSSES if has_values(table.rows, each)), key)
    runs = grouped(table.rows, "inducer", "step")
    runs = {name: sorted(rows, key=lambda row: row["step"]) for name, rows in runs.items()}
    style, panels = chart.styles(row["inducer"] for row in table.rows), {key: header}
    panels[loss] = f"{_LOSSES[loss]}\n(lower is likelier)" if loss in _LOSSES else header
    is_compared = key not in _LOSSES and lead.higher_is_better is not None
    figure, every = chart.new_panels(len(panels) + is_compared, 2.3, sharey=False)
    for axes, (drawn, label) in zip(every, panels.items(), strict=False):
        for name, rows in grouped(table.rows, "inducer", drawn).items():
            if name not in runs:
                style[name] = chart.level(axes, rows[0][drawn], style[name])
                continue
            points = [Point.of(r["step"], r, drawn) for r in runs[name] if r.get(drawn) is not None]
            chart.line(axes, points, style[name] | {"markevery": len(points) // _MOST_MARKERS + 1})
        has_band = has_values(table.rows, f"{drawn}_low")
        axes.set(xlabel="step", ylabel=label + (" (95% interval)" if has_band else ""))
        axes.locator_params(axis="x", integer=True, nbins=4)
        axes.grid(axis="y")
    if is_compared:
        _choices(every[-1], table, runs, loss, style)
    legend = {}
    for name, label in shortened(style, 40).items():
        rho = rank_correlation(runs[name], key, loss) if name in runs and key != loss else None
        said = "" if rho is None else f": rank correlation of {header} and likelihood {rho:+.2f}"
        legend[label + said] = style[name]
    return chart.lay_out(figure, legend)


def _choices(
    axes: Axes, table: Table, runs: dict[str, list[Row]], loss: str, style: Styles
) -> None:
    """Draw the score of the checkpoint that each rule chooses."""
    lead = metrics_of(table)[0]
    key, is_split = lead.key, has_values(table.rows, f"rest_{lead.key}")
    drawn, series = f"rest_{key}" if is_split else key, {}
    for name, rows in runs.items():
        rows = [row for row in rows if row.get(drawn) is not None]
        if is_split:
            chosen = {rule: row for row in rows for rule in row["chosen_as"].split(", ")}
        else:
            chosen = {"last": rows[-1]} if rows else {}
            if likely := [row for row in rows if loss != key and row.get(loss) is not None]:
                chosen["likeliest"] = min(likely, key=lambda row: row[loss])
            ranked = sorted(rows, key=lambda row: row[key], reverse=bool(lead.higher_is_better))
            chosen |= dict(zip(["best (optimistic)"], ranked, strict=False))
        series[name] = [Point(rule, r[drawn]) for rule, r in chosen.items()]
        expected = (row.get(f"{key}_best_expected") for row in rows if not is_split)
        series[name] += [Point("best, on new text", each) for each in expected if each is not None]
    rules = sorted({point.place for points in series.values() for point in points}, key=len)
    where = " on the other sentences" if is_split else " of the chosen step"
    chart.dots(axes, rules, series, lead.columns[key] + where, style)
    axes.locator_params(axis="x", nbins=3)
    axes.margins(x=0.15)
