"""What the figures hold, read back from matplotlib."""

import math
from functools import partial

import numpy as np
import pytest
from matplotlib import font_manager
from nltk import Tree

import gi_eval
from gi_eval.data.table import Table
from gi_eval.report.plots import drawing
from gi_eval.report.plots.curve import curve_figure, noise_figure
from gi_eval.report.sections import Section

CHINESE = [Tree.fromstring("(S (NP (N 猫) (N 頭鷹)) (V 飛))")]
TWO = ["right", "random"]


def drawn(axes, marker):
    return [x for line in axes.lines if line.get_marker() == marker for x in line.get_xdata()]


def legend(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def test_seeds_are_points_beside_their_mean(small):
    frame = gi_eval.score(small, TWO, seeds=3, metric="sentence-f1")
    each = gi_eval.score(small, "random", seeds=3, metric="sentence-f1", per_seed=True)
    figure = gi_eval.plot(frame[frame.inducer == "random"])
    assert drawn(figure.axes[0], "o") == [frame.sentence_f1[1]]
    assert drawn(figure.axes[0], ".") == pytest.approx(list(each.sentence_f1))
    assert figure.get_figwidth() < 3.1


def test_a_pivoted_frame_is_drawn_from_its_rows(small):
    long = gi_eval.score(small, "right", by="label", top=3)
    figure = gi_eval.plot(gi_eval.score(small, "right", by="label", top=3, pivot="subset"))
    assert drawn(figure.axes[0], "o") == list(long.recall)


def test_the_heat_map_is_symmetric(small):
    frame = gi_eval.agree(small, ["left", *TWO]).set_index(["inducer", "versus"], drop=False)
    shades = gi_eval.plot(frame).axes[0].collections[0].get_array()
    assert shades[1, 2] == shades[2, 1] == frame.f1["right", "random"]
    assert np.ma.is_masked(shades[0, 0])


@pytest.mark.parametrize(
    ("result", "keys"),
    [
        (partial(gi_eval.compare, inducers=TWO), ["difference"]),
        (partial(gi_eval.rademacher_scores, inducers=TWO, by="width"), ["mean", "chance"]),
        (partial(gi_eval.rademacher_scores, inducers=TWO, kind=["fixed", "family"]), ["mean"]),
        (partial(gi_eval.overfit, inducers=TWO, splits=2), ["gap", "stability"]),
        (partial(gi_eval.bounds, norm=math.inf, lower=False), []),
    ],
)
def test_a_figure_shows_the_figures_of_its_table(small, result, keys):
    frame = result(small)
    figure = gi_eval.plot(frame)
    lines = [line for axes in figure.axes for line in axes.lines]
    shown = {value for line in lines for value in (*line.get_xdata(), *line.get_ydata())}
    wanted = [v for key in keys for v in frame[key]]
    if not keys:
        vacuous = frame.vacuous & (frame.kind == "upper")
        wanted = frame[~vacuous].groupby("class").doubled.min()
        assert not shown & set(frame[vacuous].doubled)
    assert shown >= set(wanted)
    assert_all_is_inside(figure)


def test_trees_and_listings_show_their_text(small):
    trees = gi_eval.plot(gi_eval.induce(small, "right"))
    assert [text.get_text() for text in trees.axes[0].texts[1:3]] == small.words[0][:2]
    assert len(trees.axes[0].lines) == sum(small.lengths[:5] - 1)
    listing = gi_eval.plot(gi_eval.describe(small))
    assert ["sentences", "60"] in [text.get_text().split() for text in listing.texts]
    assert_all_is_inside(trees)
    assert_all_is_inside(listing)


def assert_all_is_inside(figure):
    box = figure.get_tightbbox()
    assert min(box.x0, box.y0, *(figure.get_size_inches() - box.p1)) > -0.02


def test_a_frame_that_cannot_be_drawn_is_refused(small):
    frame = gi_eval.score(small, "right")
    with pytest.raises(gi_eval.InputError, match="lacks"):
        gi_eval.plot(frame[["f1"]])
    frame.attrs.clear()
    with pytest.raises(gi_eval.InputError, match="attrs"):
        gi_eval.plot(frame)


def test_a_curve_has_files_as_levels():
    point = {"inducer": "abl", "kind": "fixed", "mean": 0.1, "se": 0.01, "chance": 0.1}
    point |= {
        "unit": "constituent",
        "f1": 30,
        "f1_min": 29,
        "f1_max": 31,
        "f1_low": 9,
        "f1_high": 50,
    }
    rows = {
        "curve": [point | {"size": size} for size in (10, 20)],
        "scores": [{"inducer": "mine", "scored_on": "file", "f1": 70}],
    }
    figure = curve_figure(Section("", {n: Table(n, rows[n], "") for n in rows}), [point["kind"]])
    assert legend(figure) == ["abl", "chance", "not trained here"]
    assert [text.get_text() for text in figure.axes[0].texts] == ["mine (file)"]
    assert list(figure.axes[0].lines[-1].get_ydata()) == [70, 70]
    assert set(figure.axes[0].collections[0].get_paths()[0].vertices[:, 1]) == {9, 50}


def test_scores_and_classes_share_a_scale_and_no_vacuous_bound_is_drawn():
    point = {"inducer": "pcfg", "kind": "refit", "mean": 0.4, "se": 0.01, "chance": 0.1}
    point |= {"unit": "constituent", "refitted": True, "size": 10}
    common = {"size": 10, "states": None, "radius": 1, "fitted": False, "tokens": "words"}
    results = [
        ("A", "upper", 9, True),
        ("A", "lower", 1.5, False),
        ("DFA", "upper", 8, True),
        ("H_1", "upper", 0.3, False),
        ("H_1", "upper", 0.02, False),
    ]
    keys = ("class", "kind", "doubled", "vacuous")
    rows = {"curve": [point], "growth": [common | dict(zip(keys, r, strict=True)) for r in results]}
    scores, classes = noise_figure(Section("", {n: Table(n, rows[n], "") for n in rows})).axes
    assert {text.get_text(): text.xy[1] for text in classes.texts} == {"A": 1.5, "H_1": 0.02}
    assert {y for line in classes.lines for y in line.get_ydata()} == {1.5, 0.02}
    assert scores.get_ylim() == classes.get_ylim()


def test_characters_that_no_font_has_get_a_warning(monkeypatch, caplog):
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    gi_eval.show(CHINESE, "right", image="tree.png")
    assert "猫" in caplog.text


@pytest.mark.filterwarnings("error")
def test_an_installed_font_draws_chinese(caplog):
    if drawing.fonts_for("猫頭鷹飛")[1]:
        pytest.skip("no Chinese font is installed")
    # Outside gi-eval, matplotlib warns of each glyph that it lacks.
    gi_eval.plot(gi_eval.show(CHINESE, "right")).savefig("tree.png")
    assert "font" not in caplog.text
