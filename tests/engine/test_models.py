"""A model is trained once, stored, and given only what it asks for."""

import json
import sys
from pathlib import Path

import pytest
from nltk import Tree

import gi_eval
from tests.support import OWLS, write_corpus

COUNTING = """
from pathlib import Path

class Plain:
    def __init__(self, width=2):
        self.width = width
    def fit(self, sentences, workdir):
        assert not list(workdir.iterdir())
        (workdir / "log").write_text("epoch 1")
        with open("fits", "a") as fits:
            print(len(sentences), file=fits)
        self.firsts = {words[0] for words in sentences}
        return {"epochs": 3, "f1": 1.5, "name": "no number"}
    def parse(self, sentences):
        return [[(0, min(self.width, len(s)))] if s[0] in self.firsts else [] for s in sentences]

class Lasting(Plain):
    depends_on = __file__
    def save(self, folder):
        (folder / "firsts").write_text(" ".join(self.firsts))
    def load(self, folder):
        self.firsts = set((folder / "firsts").read_text().split())
"""
TRAINER = """
import json, sys
step, model = sys.argv[1:3]
if step == "train":
    open("fits", "a").write("fit\\n")
    open(model + "/size", "w").write(str(len(open(sys.argv[3]).readlines())))
    json.dump({"loss": 0.5}, open(sys.argv[4], "w"))
for words in map(str.split, sys.stdin if step == "parse" else []):
    print(json.dumps({"tokens": words, "spans": [[0, 2]] * (open(model + "/size").read() == "30")}))
"""
COMMAND = (
    f"command:train={sys.executable} t.py train {{model}} {{train}} {{diagnostics}},"
    f"parse={sys.executable} t.py parse {{model}},depends_on=t.py"
)
STUDY = {"train": "train", "kind": "fixed", "sizes": [30], "bounds": False, "out": "out"}


@pytest.fixture(autouse=True)
def _files(save, flights):
    lines = list(dict.fromkeys(write_corpus(flights, "ptb").splitlines(keepends=True)))
    for number, name in enumerate(("train", "a", "b", "c")):
        save(name, "".join(lines[30 * number :][:30]))
    save("m.py", COUNTING)
    save("t.py", TRAINER)


def fits():
    return len(Path("fits").read_text().split())


@pytest.mark.parametrize("spec", ["m.py:Plain", "m.py:Lasting", COMMAND])
@pytest.mark.parametrize("jobs", [1, 2])
def test_one_training_corpus_and_two_test_corpora_make_one_fit(spec, jobs):
    table = gi_eval.run(["a", "b"], [spec, "right"], jobs=jobs, **STUDY)
    assert (fits(), table.attrs["failed"]) == (1, 0)
    later = gi_eval.run("c", spec, **STUDY)
    assert fits() == (2 if spec == "m.py:Plain" else 1)
    assert later.f1[0] == gi_eval.score("c", spec, train="train").f1[0] > 0


def test_what_fit_returns_becomes_columns_and_its_folder_stays(program):
    row = gi_eval.run("a", "m.py:Plain", **STUDY).iloc[0]
    assert (row.epochs, row.fit_f1, "name" in row) == (3, 1.5, False)
    assert "epochs" in Path("out/scores.md").read_text()
    assert "epochs" in Path("out/comparison.csv").read_text()
    assert [path.read_text() for path in Path("out/work").glob("*/log")] == ["epoch 1"]
    assert program.rows("score", "a", "-i", COMMAND)[0]["loss"] == 0.5


@pytest.mark.parametrize("spec", ["m.py:Lasting:width=3", COMMAND])
def test_an_outside_model_is_saved_and_used_without_a_fit(program, spec):
    program("train", "train", "-i", spec, "-o", "saved")
    held_out, seen = (program.rows("score", c, "-i", "model:path=saved")[0] for c in ("a", "train"))
    assert (fits(), held_out["scored_on"]) == (1, "held out")
    assert seen["scored_on"] == "training sentences"
    assert held_out["f1"] == program.rows("score", "a", "--train", "train", "-i", spec)[0]["f1"]


def test_a_saved_model_remembers_the_gold_that_it_saw():
    gi_eval.train("train", "pcfg", "saved")
    row = gi_eval.score("a", "model:path=saved").iloc[0]
    assert (row.gold_tags, row.gold_trees) == (True, True)
    notes = gi_eval.rademacher_scores("a", "model:path=saved", kind="refit").note
    assert notes.str.startswith("a saved model is not refitted").all()


def test_bad_models_and_folders_are_refused(program, save):
    def error(*arguments):
        return program.error("train", "train", "-i", *arguments)

    assert "save(folder)" in error("m.py:Plain", "-o", "saved")
    save("mine/notes", "")
    assert "not just a saved model" in error("abl", "-o", "mine")
    assert "no saved model" in program.error("score", "a", "-i", "model:path=gone")
    for _ in range(2):
        program("train", "train", "-i", "abl", "-o", "saved")
    save("saved/state/arrays.npz", "cut off")
    assert "damaged" in program.error("score", "a", "-i", "model:path=saved")
    save("saved/model.json", json.dumps({"format": 2}))
    assert "upgrade" in program.error("score", "a", "-i", "model:path=saved")


@pytest.fixture
def spy():
    seen = {}

    class Spy:
        def fit(self, sentences, dev=None):
            seen.update(fitted=sentences, dev=dev)

        def parse(self, sentences):
            seen["parsed"] = sentences
            return [[(i, len(words)) for i in range(len(words))] for words in sentences]

    return Spy, seen


def test_dev_never_holds_a_scored_sentence(spy, save):
    save("dev", "bats fly at night\nowls fly too\n")
    table = gi_eval.score(save("owls", OWLS), spy[0], dev="dev")
    assert spy[1]["dev"] == [["owls", "fly", "too"]]
    assert "Left out 1 dev sentence, also scored or trained on." in table.attrs["notes"]
    with pytest.raises(gi_eval.InputError, match="also scored"):
        gi_eval.score("owls", spy[0], dev="owls")


@pytest.mark.parametrize(("scored", "fitted", "counts"), [(4, 5, (1, 3)), (5, 4, (3, 1))])
def test_training_has_a_length_limit_of_its_own(spy, save, scored, fitted, counts):
    for train in (None, save("owls", OWLS)):
        gi_eval.score("owls", spy[0], max_length=scored, train_max_length=fitted, train=train)
        assert (len(spy[1]["parsed"]), len(spy[1]["fitted"])) == counts


def test_longer_training_sentences_leak_no_scored_tree():
    trees = [f"(S (P (A a{n}) (B b)) (C c){' (D d)' * (n % 2)})" for n in range(20)]
    assert gi_eval.score(trees, "lookup:tokens=words", max_length=3, train_max_length=4).f1[0] == 0


def test_shown_punctuation_is_read_but_not_scored(spy, save):
    spy[0].punctuation = "shown"
    table = gi_eval.score(save("owls", OWLS), [spy[0], "right", "oracle:punctuation=shown"])
    assert spy[1]["parsed"][1] == ["the", "naïve", "cat", ",", "napped", "here", "."]
    assert table.f1[0] == table.f1[1]
    assert (table.recall[2], table.punctuation[0]) == (100, "shown")


def test_tags_come_beside_words_and_are_marked(save):
    class AfterNouns(gi_eval.Inducer):
        def parse(self, sentences, tags):
            return [[(0, row.index("NN") + 1)] for row in tags]

    trees = [Tree.fromstring("(S (NP (DT the) (NN owl)) (VBD slept))")]
    row = gi_eval.score(trees, AfterNouns).iloc[0]
    assert (row.f1, row.gold_tags, row.gold_trees) == (100, True, False)
    with pytest.raises(gi_eval.InputError, match="has none"):
        gi_eval.induce(["the owl slept"], AfterNouns)


SIDED = """
import json, sys
def spans(words, file):
    is_left = open(file).read() == "left"
    return [(0, i) if is_left else (i, len(words)) for i in range(len(words))]
class M:
    def __init__(self, file):
        self.file = file
    def parse(self, sentences):
        return [spans(words, self.file) for words in sentences]
    fit = save = load = lambda self, anything: None
for words in map(str.split, sys.stdin if __name__ == "__main__" else []):
    print(json.dumps({"tokens": words, "spans": spans(words, "side")}))
"""


@pytest.mark.parametrize(
    "spec", ["s.py:M:file=side", f"command:train={sys.executable} -V,parse={sys.executable} s.py"]
)
def test_a_saved_model_keeps_its_relative_paths_and_notices_new_code(save, monkeypatch, spec):
    Path("other").mkdir()
    for folder, side in ((".", "right"), ("other", "left")):
        save(f"{folder}/s.py", SIDED)
        save(f"{folder}/side", side)
    gi_eval.train("train", spec, "saved")
    monkeypatch.chdir("other")
    table = gi_eval.score("../a", ["model:path=../saved", "right", "left"])
    assert table.f1[0] == table.f1[1] != table.f1[2]
    assert "has changed" not in str(table.attrs["notes"])
    Path("../s.py").write_text(SIDED + "edited = True")
    assert "has changed" in str(gi_eval.score("../a", "model:path=../saved").attrs["notes"])


def test_dev_sentences_are_not_called_held_out(save):
    save("d.py", SIDED.replace("anything", "anything, dev=None"))
    save("side", "left")
    gi_eval.train("train", "d.py:M:file=side", "saved", dev="a")
    assert gi_eval.score("a", "model:path=saved").scored_on[0] == "training sentences"
    with pytest.raises(gi_eval.InputError, match="--dev is also scored or trained on"):
        gi_eval.score("a", "right", train="train", dev="train")


class Flat:
    def parse(self, sentences):
        return [[] for _ in sentences]


def test_what_fit_returns_never_takes_a_key_that_some_table_has():
    others = [
        gi_eval.run("a", ["left", "abl"], **STUDY | {"kind": ["fixed", "refit"], "refit_runs": 1}),
        gi_eval.score("a", ["left", "right"], seeds=2, by="length", metric=["branching", "f1"]),
        gi_eval.score("a", "left", ["a"], protocol="evalb", per_seed=True),
    ]
    keys = {key for table in others for key in table.columns}

    class Talkative(Flat):
        def fit(self, sentences):
            return dict.fromkeys(keys, 7)

    row = gi_eval.score("a", Talkative).iloc[0]
    assert [key for key in keys if row.get(f"fit_{key}") != 7] == []


def test_log_prob_alone_may_ask_for_tags():
    class Tagged(Flat):
        def log_prob(self, sentences, tags):
            return [-len(row) - 1 for row in tags]

    row = gi_eval.score("a", Tagged, metric="likelihood").iloc[0]
    assert (row.perplexity, row.gold_tags) == (pytest.approx(2.718282), True)


def test_a_broken_log_prob_is_an_error():
    class Broken(Flat):
        def fit(self, sentences): ...

        def log_prob(self, word, context): ...

    with pytest.raises(gi_eval.InducerError, match="log_prob raised TypeError"):
        gi_eval.overfit("a", Broken, splits=2)


def test_a_class_of_the_running_script_can_be_named(monkeypatch):
    class Own:
        def __init__(self, width=1):
            self.width = width

        def parse(self, sentences):
            return [[(max(len(words) - self.width, 0), len(words))] for words in sentences]

    monkeypatch.setattr(sys.modules["__main__"], "Own", Own, raising=False)
    table = gi_eval.score("a", ["__main__:Own:width=2", Own(2)])
    assert table.f1[0] == table.f1[1] > 0


def test_the_repeats_of_a_curve_over_training_sizes_share_no_run():
    options = {"kind": ["fixed", "refit"], "runs": 4, "train": "train"}
    curve = gi_eval.curve("a", ["lookup", "right"], sizes=[10], repeats=4, **options)
    assert (curve.sd > 0).all()
    assert curve["mean"][2] == pytest.approx(
        gi_eval.rademacher_scores("a", "lookup", **options)["mean"][1]
    )
    assert "use the scored sample" in str(curve.attrs["notes"])


def test_a_run_stores_no_model_that_does_not_come_back(save):
    save("m.py", COUNTING.replace("set((folder", "set('' and (folder"))
    later = [gi_eval.run(name, "m.py:Lasting", **STUDY) for name in "ab"][1]
    assert later.f1[0] == gi_eval.score("b", "m.py:Lasting", train="train").f1[0] > 0


@pytest.mark.parametrize(
    ("load", "is_lost"), [("set((folder", False), ("set('' and (folder", True)]
)
def test_train_warns_of_a_model_that_does_not_come_back(save, caplog, load, is_lost):
    save("m.py", COUNTING.replace("set((folder", load))
    gi_eval.train("train", "m.py:Lasting", "saved")
    assert ("do not trust the model in saved" in caplog.text) == is_lost


@pytest.mark.parametrize("member", [{"max_length": "5"}, {"depends_on": 5}, {"depends_on": [5]}])
def test_a_member_of_the_wrong_type_is_named(member):
    with pytest.raises(gi_eval.InputError, match=f"{next(iter(member))} must"):
        gi_eval.score("a", type("Odd", (Flat,), member))


def test_messages_name_the_length_limit_that_was_given():
    with pytest.raises(gi_eval.InputError, match="longer than --train-max-length 1"):
        gi_eval.score("a", "abl", train_max_length=1)


def test_notes_tell_which_sentences_were_fitted():
    class Uniform(Flat):
        whole_text = True

        def fit(self, sentences): ...

        def log_prob(self, sentences):
            return [-1.0] * len(sentences)

    def notes(**options):
        curve = gi_eval.curve("a", Uniform, metric="likelihood", sizes=[10], **options)
        return str(curve.attrs["notes"])

    assert "no fit is scored on one that it saw" in notes()
    assert "Learners are not fitted on" in notes(max_length=40, train_max_length=8)


def test_a_misspelt_wish_for_punctuation_is_refused(small):
    class Reader:
        punctuation = "show"

        def parse(self, sentences):
            return [[] for _ in sentences]

    with pytest.raises(gi_eval.InputError, match="shown"):
        gi_eval.score(small, Reader)


def test_options_that_have_no_effect_are_pointed_out(caplog):
    table = gi_eval.score("flights", "right", dev=["the owl slept"], sample_size=9)
    assert "--dev is not used" in caplog.text
    assert any("--sample-size does not apply" in note for note in table.attrs["notes"])
