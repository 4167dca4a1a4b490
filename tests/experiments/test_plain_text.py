"""Studies without trees, and what was learnt."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

import gi_eval
from gi_eval.report.columns import ranked

ROOT = Path(__file__).parents[2]
TRANSCRIPT = ROOT / "examples/synthetic.cha"


def test_the_page_goes_from_a_transcript_to_a_report(program):
    (commands,) = re.findall(r"(?ms)^```sh\n(.*?)^```", (ROOT / "docs/text.md").read_text())
    lines = commands.replace("examples/", f"{ROOT}/examples/").replace("\\\n", "").splitlines()
    assert len(lines) == 3
    printed = [program(*shlex.split(line)[1:]).stdout for line in lines]
    assert "T-0" in printed[1]
    assert re.search("bits a word.*gap.*memorised.*agreement", printed[2])
    page = Path("runs/talk/report.html").read_text()
    for part in ("not whose trees are right", 'class="diagram"', "Induced categories"):
        assert part in page


def test_a_study_of_text_gives_the_figures_of_the_single_commands(small):
    text, inducers = list(small.words), ["chunker", "abl"]
    rows = gi_eval.run(text, inducers, sizes=[20], repeats=1, out="run", jobs=1)
    rows = rows.set_index("inducer")
    assert list(rows.index) == ["ngram", *inducers]
    alone = gi_eval.score(text, "chunker", metric="compression", jobs=1)
    assert rows["bits_per_word"]["chunker"] == alone["bits_per_word"][0]
    assert rows["agreement"]["abl"] == gi_eval.agree(text, inducers, seeds=3, jobs=1)["f1"][1]
    overfit = gi_eval.overfit(text, "abl", splits=int(rows["gap_runs"]["abl"]), jobs=1)
    for key in ("stability", "memorised_percent"):
        assert rows[key]["abl"] == overfit[key][0]
    tables = {t["name"]: t["rows"] for t in json.loads(Path("run/rows.json").read_text())["tables"]}
    trees = gi_eval.induce(text, "chunker", jobs=1)
    examples = [row for row in tables["examples"] if row["inducer"] == "chunker"]
    assert len(examples) == 2
    for row in examples:
        assert row["tokens"] == text[row["sentence"] - 1]
        own = trees.spans.iloc[row["sentence"] - 1]
        assert {(s[0], s[1]) for s in row["spans"]} == {(s[0], s[1]) for s in own}
    again = gi_eval.run("run/study.toml", jobs=1)
    assert again["bits_per_word"][0] == rows["bits_per_word"]["ngram"]


def test_stability_on_a_sample_of_a_long_text_compares_the_same_sentences():
    class Rightmost:
        def fit(self, sentences):
            pass

        def parse(self, sentences):
            return [[(len(words) - 2, len(words))] for words in sentences]

    text = [["a"] * (3 + number % 7) for number in range(700)]
    rows = gi_eval.run(text, Rightmost, sizes=[20], repeats=1, out="run", jobs=1)
    assert set(rows["gap_sentences"]) == {600}
    assert list(rows["stability"].dropna()) == [100]
    assert not list(Path("run").glob("categories.*"))


def test_a_curve_prices_no_sentence_with_a_fit_that_saw_it():
    """Every word occurs once, so only a fit that saw a sentence could find it cheap."""
    random = np.random.default_rng(0)
    text = [["".join(random.choice(list("abcdefgh"), 9)) for _ in range(3)] for _ in range(40)]
    options = {"metric": "compression", "kind": "none", "sizes": [30], "jobs": 1}
    assert gi_eval.curve(text, "ngram", **options)["test_bits_per_word"][0] > 9 * 3


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("the owl slept all day\n", {}, "is all one sentence"),
        ("a b c\n" * 9, {"metric": "labels"}, "--metric labels needs gold trees"),
        ("a b c\n" * 9, {"inducers": "pcfg:tokens=words"}, "needs gold trees"),
    ],
)
def test_a_study_of_text_refuses_what_it_cannot_do(save, text, options, message):
    with pytest.raises(gi_eval.InputError, match=message):
        gi_eval.run(save("text.txt", text), **options)


def test_a_likelihood_curve_is_of_compression_and_keeps_its_labels_inside(small):
    options = {"metric": "likelihood", "kind": "none", "sizes": [20, 60], "seeds": 2, "jobs": 1}
    rows = gi_eval.curve(small, "chunker", **options)
    assert rows.test_bits_per_word[1] < rows.test_bits_per_word[0] and "log_loss" not in rows
    figure = gi_eval.plot(rows)
    figure.draw_without_rendering()
    label = figure.axes[0].yaxis.label.get_window_extent()
    assert figure.bbox.contains(*label.min) and figure.bbox.contains(*label.max)


def test_categories_are_read_off_trees(save):
    trees = "(S (NP (D the) (N owl)) (V slept))\n(S (NP (D the) (N bat)) (V slept))\n"
    text = save("text.txt", "the owl slept\nthe bat slept\n")
    rows = gi_eval.show(text, predictions=save("trees.mrg", trees), categories=1)
    rows = rows.set_index("category")
    assert rows["rules"]["S"] == [["NP V", 2]] and rows["rules"]["NP"] == [["D N", 2]]
    assert rows["yields"]["NP"] == [["the owl", 1]]
    assert rows["words"]["D"] == [["the", 2]]
    with pytest.raises(gi_eval.InputError, match="right labels no phrase"):
        gi_eval.show(text, "right", categories=1)


def test_categories_come_from_a_models_own_rules(small):
    gi_eval.train(small, "inside-outside:nonterminals=2,epochs=5", output="saved")
    rows = gi_eval.show(small, "model:path=saved", categories=100).set_index("category")
    assert set(rows["rules_from"]) == {"model"}
    rules = np.load("saved/state/arrays.npz")["rules"]
    assert dict(rows["rules"]["NT-1"])["NT-0 T-1"] == rules[1, 0, 3]
    assert sum(dict(rows["words"]["T-0"]).values()) == pytest.approx(1, abs=1e-4)


def test_a_grammar_says_that_it_kept_punctuation_and_still_knows_its_sentences(program, save):
    save("text.txt", "The owl slept .\nThe bat , too , slept\nA bat woke !\n")
    program("train", "text.txt", "-i", "chunker", "-o", "saved")
    notes = program("induce", "text.txt", "-i", "model:path=saved", "--to", "grammar").stderr
    assert "trained on 3 of these 3" in notes
    assert "--protocol standard cleans" in notes


def test_a_category_is_printed_without_filler():
    show = ranked("words").show
    assert show({"words": [["the", 0.99], ["apple", 1e-6]]}) == "the (0.99)"
    assert show({"words": [["owl", 0.02], ["bat", 0.003]]}) == "owl (0.02) | bat (0.003)"
    assert show({"words": [["the", 1000], ["a", 1]]}) == "the (1,000) | a (1)"
