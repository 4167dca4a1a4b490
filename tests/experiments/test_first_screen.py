"""What a run shows first, what its curves are scored on, and what it costs an outside inducer."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest

import gi_eval

COUNTED = """
class Counted:
    def fit(self, sentences, seed):
        with open("fits.log", "a") as log:
            log.write("fit\\n")

    def parse(self, sentences):
        return [[(0, 2)] for _ in sentences]
"""


def test_the_default_screen_and_page_are_small_and_draw_conclusions(program):
    line = "run flights --max-length 5 --sizes 10,20 --repeats 1 --no-lower --out out"
    lines = program(*line.split()).stdout.splitlines()
    assert len(lines) <= 30
    assert max(map(len, lines)) <= 100
    rows = pd.read_csv("out/comparison.csv").set_index("inducer")
    groups = {}
    for text in lines[4 : 4 + len(rows)]:
        saw, name = re.split(" {2,}", text)[:2]
        groups.setdefault(saw or list(groups)[-1], []).append(rows.f1[name])
    assert list(groups) == ["words", "punctuation", "gold tags", "gold trees", "the answers"]
    assert all(scores == sorted(scores, reverse=True) for scores in groups.values())
    assert f"clearly above 0 for {rows.gap.idxmax()}" in " ".join(lines)
    (lookup,) = (text for text in lines[4 : 4 + len(rows)] if " lookup " in text)
    assert {f"{rows.gap['lookup']:+.1f}", f"{rows.refit['lookup']:.3f}"} < set(lookup.split())
    ceiling = pd.read_csv("out/bounds.csv").set_index("class").doubled["R_inf"]
    scores = (
        f"chance {rows.chance.max():.3f}, here {rows.refit.min():.3f} to {rows.refit.max():.3f}"
    )
    bounds = f"5 states vacuous, any size {ceiling:.3f}"
    assert f"Rademacher: {scores}; bounds on automata: {bounds}" in lines

    page = Path("out/report.html").read_text()
    questions = re.findall("<h3>(.*?)</h3>", page)
    assert len(questions) == 5
    assert re.findall(r'<a href="#part-1-\d">(.*?)</a>', page) == questions
    notes = re.findall("<li>([^<]*)</li>", page)
    assert len(notes) == len(set(notes)) > 10
    unfolded = re.sub(r"(?s)<(head|script|details)\b.*?</\1>", "", page)
    assert unfolded.count("<table") == 5
    assert unfolded.count("<img") == len(list(Path("out").glob("*.png"))) == 4
    assert len(re.sub(r"(?s)<table.*?</table>|<.*?>", " ", unfolded).split()) < 700


def test_the_paper_s_study_prints_its_table(program):
    study = Path(__file__).parents[2] / "scripts/studies/katrenko.toml"
    keys = re.sub("corpora = .*", 'corpora = ["flights"]', study.read_text())
    Path("study.toml").write_text(keys)
    printed = program("run", "study.toml", "--sizes", 20, "--no-bounds", "--max-length", 5).stdout
    assert "mean ± sd of 100 runs" in printed
    rows = pd.read_csv("runs/study/rademacher.csv")
    assert list(rows.inducer) == ["abl", "left", "right"]
    for row in rows.itertuples():
        assert re.search(f" {row.inducer} .* {row.mean:.4f} ± {row.sd:.4f}", printed)
    # With no gap and no curve, two questions have no data.
    assert len(re.findall("<h3>", Path("runs/study/report.html").read_text())) == 3


def test_the_screen_stays_small_with_long_names_seeds_files_and_many_rows(program, save):
    save("my_own_grammar_induction_models.py", COUNTED.replace("Counted", "CountedTransformer"))
    files = [f"predictions-of-the-compound-pcfg-with-learning-rate-{n}.txt" for n in (1, 2, 3)]
    for file in files:
        program("induce", "flights", "-i", "left", "--max-length", 4, "-o", file)
    line = "run flights --max-length 4 --seeds 2 --kind memorised --refit-runs 2 --sizes 20"
    line += " --no-bounds --out out -i my_own_grammar_induction_models.py:CountedTransformer"
    line += " left right random balanced punct abl chunker ccm lookup pcfg oracle"
    printed = program(*line.split(), *(f"--pred={file}" for file in files)).stdout
    assert len(printed.splitlines()) <= 30
    assert max(map(len, printed.splitlines())) <= 100
    assert all(re.search(rf"…\S*{n}\.txt .* \[1\]", printed) for n in (1, 2, 3))
    assert "[1] cannot be refitted" in printed
    assert "gap: how much better" in " ".join(printed.split())
    assert program("report", "out").stdout == printed


def test_what_learns_nothing_has_a_flat_curve_that_ends_at_its_score(small):
    inducers = ["right", "random", "oracle", "abl", "lookup"]
    curve = gi_eval.curve(small, inducers, sizes=[10, 30, 60], repeats=2, runs=2, kind="memorised")
    assert list(curve.groupby("inducer", sort=False).test_f1.nunique()) == [1, 1, 1, 3, 3]
    seen = curve.dropna(subset="test_seen_percent")
    assert list(seen.inducer) == ["abl"] * 3
    assert list(seen.test_seen_percent) == pytest.approx([100 / 6, 50, 100])
    last = curve[curve["size"] == 60]
    assert list(last.test_f1) == pytest.approx(list(gi_eval.score(small, inducers).f1))
    halved = gi_eval.rademacher_scores(small, inducers, kind="memorised", runs=2)
    assert list(last["mean"]) == list(halved["mean"])
    percents = gi_eval.overfit(small, inducers, splits=2).memorised_percent
    assert list(percents) == pytest.approx(list(50 * halved["mean"]))


def test_no_size_is_tested_on_trees_that_it_saw(save):
    save("own.mrg", "".join(f"(S (X (A a{i}) (B b{i})) (C c{i}))\n" for i in range(40)))
    curve = gi_eval.curve("own.mrg", "lookup:tokens=words", kind="none", sizes=[10, 30])
    assert list(curve.test_f1) == [0, 0]
    assert curve["mean"].isna().all()


def test_with_a_training_corpus_memorised_halves_that(small, flights):
    curve = gi_eval.curve(small, "abl", train=flights, kind="memorised", sizes=[20, 90], runs=2)
    assert list(curve.gap_sentences) == [20, 90]
    assert list(curve.test_f1) == list(curve.f1)
    assert "test_seen_percent" not in curve


def test_a_run_says_how_often_it_fits_and_scores_only_fits_once_a_seed(program, save):
    save("mine.py", COUNTED)
    line = "run flights --max-length 4 -i mine.py:Counted --seeds 3 --sizes 20 --no-bounds"
    said = program(*line.split(), "--kind", "memorised", "--refit-runs", 2, "--out", "all").stderr
    fits = len(Path("fits.log").read_text().split())
    assert f"fits mine.py:Counted {fits} times; --scores-only makes that 3." in said
    program(*line.split(), "--scores-only", "--out", "few")
    assert len(Path("fits.log").read_text().split()) == fits + 3
    names = {table["name"] for table in json.loads(Path("few/rows.json").read_text())["tables"]}
    assert names == {"scores", "agreement", "examples", "categories"}
    assert "stands alone" in program.error(*line.split(), "--kind", "none,fixed")


def test_a_run_halves_a_part_of_a_large_corpus_and_says_so(program, save):
    save("many.mrg", "".join(f"(S (X (A a{i}) (B b)) (C c))\n" for i in range(700)))
    line = "run many.mrg -i lookup:tokens=words --kind memorised --sizes 100 700 --no-bounds"
    printed = " ".join(program(*line.split(), "--out", "out").stdout.split())
    assert "halves of 600 random sentences" in printed
    curve = pd.read_csv("out/curve.csv")
    assert list(curve["size"]) == [100, 700]
    assert list(curve.test_f1.notna()) == [True, True]
    assert list(curve.memorised_percent.notna()) == [True, False]
