"""`curve` on the files of a training run, and `plot` on rows from a training loop."""

import json
from pathlib import Path

import pandas as pd
import pytest

import gi_eval
from gi_eval.experiments.scoring.checkpoints import steps_of

# For each step: how many of the 60 sentences get their gold brackets, and the bits a word.
STEPS = {1: (10, 9.0), 2: (60, 8.0), 9: (20, 5.0), 10: (30, 6.0)}
# By rank, F1 is 1 4 2 3 and the likelihood 1 2 4 3: 1 - 6 · 8 / (4 · 15).
CORRELATION = 0.2


@pytest.fixture
def epochs(small):
    epochs = {
        step: [
            {"tokens": words, "spans": spans * (row < right), "log_prob": -bits * len(words)}
            for row, (words, spans) in enumerate(zip(small.words, small.gold, strict=True))
        ]
        for step, (right, bits) in STEPS.items()
    }
    Path("seed7").mkdir()
    for step, records in epochs.items():
        Path(f"seed7/v2-e{step}.jsonl").write_text("\n".join(map(json.dumps, records)))
    return epochs


def test_each_file_is_a_step(small, epochs):
    table = gi_eval.curve(small, "right", "mine=seed7/*")
    run = table[table.inducer == "mine"]
    assert list(run.step) == [1, 2, 9, 10]
    assert list(run.f1) == list(gi_eval.score(small, (), "mine=seed7/*", per_seed=True).f1)
    assert list(run.chosen_as.fillna("")) == ["", "best by gold", "likeliest", "last"]
    (scored,) = gi_eval.score(small, (), "mine=seed7/*").itertuples()
    best = run[run.chosen_as == "best by gold"].iloc[0]
    assert (best.f1, best.f1_best_expected, best.f1_best_low) == pytest.approx(
        (scored.f1_best, scored.f1_best_expected, scored.f1_best_low)
    )
    assert list(run.rank_correlation) == pytest.approx([CORRELATION] * 4)
    legend = [text.get_text() for text in gi_eval.plot(table).legends[0].texts]
    assert legend == ["mine: rank correlation of F1 and likelihood +0.20", "right"]


def test_the_best_by_gold_is_not_scored_on_the_trees_that_chose_it(small):
    # Each checkpoint is right on one sentence alone, so whichever is chosen has nothing left.
    trees = [tree for tree, spans in zip(small.to_nltk(), small.gold, strict=True) if spans][:8]
    corpus = gi_eval.load_corpus(trees)
    words, gold = list(corpus.words), list(corpus.gold)
    run = [[spans * (row == step) for row, spans in enumerate(gold)] for step in range(len(words))]
    table = gi_eval.curve(corpus, predictions={"run": run}, select_on=3)
    (best,) = table[table.chosen_as.str.contains("gold", na=False)].itertuples()
    assert (best.f1 > 0, best.rest_f1) == (True, 0)


def test_the_command_line(small, epochs, program, save):
    gold = save("gold.mrg", "\n".join(map(str, small.to_nltk())))
    files = sorted(map(str, Path("seed7").iterdir()))
    assert [row["step"] for row in program.rows("curve", gold, *files)] == [1, 2, 9, 10]
    text = save("text.txt", "\n".join(map(" ".join, small.words)))
    assert "likeliest" in program("curve", text, "a=seed7/*", "--image", "a.png").stdout
    assert "both step 1" in program.error("curve", gold, f"a={files[0]},{files[0]}")
    assert "--sizes" in program.error("curve", gold, "a=seed7/*", "--sizes", 10)
    assert "leaves none" in program.error("curve", gold, "a=seed7/*", "--select-on", 60)
    assert "no number" in program.error("curve", gold, gold)
    assert files[0] in program("score", gold, "a=seed7/*", "--per-seed").stdout
    assert files[0] in program("show", gold, "a=seed7/*").stdout


def test_plot_takes_rows_from_a_loop(small, epochs):
    frames = [
        gi_eval.score(small, predictions=records, metric=["f1", "likelihood"]).assign(step=step)
        for step, records in epochs.items()
    ]
    dicts = [{"epoch": f.step[0], "f1": f.f1[0], "log_loss": f.log_loss[0]} for f in frames]
    for rows in (frames, pd.concat(frames), dicts, pd.DataFrame(dicts)):
        figure = gi_eval.plot(rows)
        assert list(figure.axes[0].lines[0].get_xdata()) == list(STEPS)
        assert list(figure.axes[2].lines[0].get_xdata()) == [frames[n].f1[0] for n in (3, 2, 1)]
        assert figure.legends[0].texts[0].get_text().endswith("+0.20")


@pytest.mark.parametrize(
    ("names", "steps"),
    [
        ("epoch1_loss9.12.jsonl epoch2_loss4.57.jsonl epoch10_loss0.31.jsonl", [1, 2, 10]),
        ("Epoch=0-Step=50 Epoch=0-Step=100 Epoch=1-Step=150", [50, 100, 150]),
        ("checkpoint-500/dev2.txt checkpoint-1000/dev2.txt", [500, 1000]),
        ("e1_seed7.txt.bz2 e2_seed7.txt", [1, 2]),
        ("lr3_epochs20/pred_1 lr3_epochs20/pred_2", [1, 2]),
        ("500steps 1000steps", [500, 1000]),
        ("500steps_71 1000steps_68", None),
        ("e1_loss9.12.txt e2_loss4.57.txt", None),
        ("loss0.57.txt loss0.31.txt", None),
        ("epoch1_step9 epoch2_step3", None),
        ("step500 step2k", None),
        ("seed1/epoch1 seed1/best", None),
    ],
)
def test_the_step_is_never_a_guess(names, steps):
    if steps:
        assert steps_of(names.split()) == steps
    else:
        with pytest.raises(gi_eval.InputError, match="not clear"):
            steps_of(names.split())


def write_seeds(save, right):
    """Gold has 40 sentences of one bracket. A file has that many right, and no other bracket."""
    gold = save("gold.mrg", "(S (NP (D a) (N b)) (V c))\n" * 40)
    for name, count in right.items():
        records = [{"tokens": list("abc"), "spans": [[0, 2]] * (n < count)} for n in range(40)]
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("\n".join(map(json.dumps, records)))
    return gold


def test_several_seeds_are_a_mean_with_a_band(save):
    # F1 is 2k / (40 + k): 0, 40, 75 and 100 for k = 0, 10, 24 and 40.
    right = {"s1/epoch1": 0, "s2/epoch1": 10, "s1/epoch2": 40, "s2/epoch2": 24}
    right |= {"s1/epoch3": 10, "s2/epoch3": 40, "s2/epoch4": 40}
    table = gi_eval.curve(write_seeds(save, right), (), "m=s*/epoch*")
    assert (list(table.step), list(table.seeds)) == ([1, 2, 3], [2, 2, 2])
    assert list(table.f1) == pytest.approx([20, 87.5, 70])
    assert list(table.f1_sd) == pytest.approx([gap / 2**0.5 for gap in (40, 25, 60)])
    assert list(table.chosen_as.fillna("")) == ["", "best by gold", "last"]
    assert list(table.f1_best.dropna()) == pytest.approx([87.5])
    assert any("m: 1 step left out" in note for note in table.attrs["notes"])
    axes = gi_eval.plot(table).axes[0]
    assert list(axes.lines[0].get_ydata()) == list(table.f1)
    assert set(axes.collections[0].get_paths()[0].vertices[:, 1]) == {*table.f1_low, *table.f1_high}


@pytest.mark.parametrize(
    "names", ["seed1/step10 seed1/step20 seed2/step11", "a/step1 b/step1 b/step2 c/step2"]
)
def test_seeds_without_a_common_step_are_refused(save, names):
    gold = write_seeds(save, dict.fromkeys(names.split(), 5))
    with pytest.raises(gi_eval.InputError, match="no step of m has a file from each"):
        gi_eval.curve(gold, (), "m=*/step*")
