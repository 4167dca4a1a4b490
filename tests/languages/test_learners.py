"""Learners of strings, as classes, programs and saved models."""

import math
import shlex
import sys

import pytest

import gi_eval
from gi_eval import WFA
from gi_eval.runtime.registry import has_extra
from gi_eval.runtime.seeds import derive

EMPTY_TOO = {"lengths": "0-8", "sample_size": 200, "jobs": 1}


def is_tomita4(string):
    return "000" not in "".join(string)


class Recogniser(gi_eval.Inducer):
    def accepts(self, strings):
        return map(is_tomita4, strings)


class WithDummyParse:
    def parse(self, sentences):
        return [[] for _ in sentences]

    def log_prob(self, strings):
        return [-2.0 * (len(s) + 1) if is_tomita4(s) else -math.inf for s in strings]


class AsAutomaton:
    def automaton(self):
        arcs = {(0, "0"): 1, (1, "0"): 2} | {(state, "1"): 0 for state in range(3)}
        return WFA.from_dfa(0, arcs, range(3))


def test_a_perfect_recogniser_scores_100_and_its_row_says_how():
    assert 0 in gi_eval.load_corpus("tomita4", lengths="0-8", sample_size=200).lengths
    found = gi_eval.language("tomita4", (), [Recogniser, WithDummyParse, AsAutomaton], **EMPTY_TOO)
    assert found.accuracy.tolist() == [100] * 3
    assert found.membership_from.tolist() == ["accepts", "log_prob", "automaton"]
    assert found.log_loss[1] == pytest.approx(2 / math.log(2))
    assert found.log_loss.isna().tolist() == [True, False, True]


class Uniform:
    def fit(self, strings):
        self.choices = len({symbol for string in strings for symbol in string}) + 1

    def log_prob(self, strings):
        return [-(len(string) + 1) * math.log(self.choices) for string in strings]


class UniformParser(Uniform):
    parse = WithDummyParse.parse


@pytest.mark.parametrize("learner", [Uniform, UniformParser])
def test_a_uniform_model_has_its_closed_form_with_the_empty_string(learner):
    strings = [[], ["a"], ["a", "b", "b"]]
    found = gi_eval.language(strings, (), learner, train=strings, jobs=1)
    assert found.log_loss[0] == pytest.approx(math.log2(3))
    assert found.probabilities_from[0] == "log_prob"


def test_rejected_strings_reach_only_a_fit_that_takes_labels(save):
    class Labelled(Recogniser):
        def fit(self, strings, labels):
            assert (strings, labels) == ([[], ["0"], ["1", "1"]], [True, False, True])

    class Plain(Recogniser):
        def fit(self, strings):
            assert strings == [[], ["1", "1"]]

    sample = save("sample", "+\n- 0\n? 1\n+ 1 1\n")
    found = gi_eval.language(sample, (), [Labelled, Plain], train=sample, jobs=1)
    assert found.accuracy.tolist() == pytest.approx([200 / 3] * 2)


PROGRAM = """
import sys
from pathlib import Path
step, model, *files = sys.argv[1:]
lines = [Path(file).read_text().splitlines() for file in files]
kept = Path(model, "kept")
if step == "train":
    kept.write_text("".join(s + "\\n" for s, label in zip(*lines, strict=True) if label == "1"))
elif step == "accepts":
    print(*(int(string in kept.read_text().splitlines()) for string in lines[0]), sep="\\n")
else:
    print("0 1 (\\n1 0 )\\n0")
"""


def test_a_program_learns_labels_and_is_saved(save):
    call = shlex.join([sys.executable, str(save("learner.py", PROGRAM))])
    spec = f"command:train={call} train {{model}} {{train}} {{labels}}"
    stores = f"{spec},accepts={call} accepts {{model}} {{input}}"
    gi_eval.train("dyck1", stores, "saved", lengths="0-4", sample_size=200)
    specs = [stores, "model:path=saved", f"{spec},automaton={call} automaton {{model}}"]
    found = gi_eval.language("dyck1", (), specs, lengths="0-4", sample_size=200, jobs=1)
    words = gi_eval.load_corpus(
        "dyck1", lengths="0-4", sample_size=200, seed=derive(0, "test")
    ).words
    nested = list(words).count(list("(())"))
    assert found.accuracy.tolist() == [100, 100, 100 - nested / 2]
    assert found.states[2] == 2


@pytest.mark.parametrize("is_labelled", [True, False])
@pytest.mark.parametrize(
    "spec", ["spectral", "spectral:states=3", "ngram", "rpni", "edsm", "alergia"]
)
def test_a_saved_learner_gives_the_same_scores(spec, is_labelled):
    if spec in ("rpni", "edsm", "alergia") and not has_extra("aalpy"):
        pytest.skip("it needs the extra aalpy")
    train, test = (gi_eval.load_corpus("tomita7", sample_size=60, seed=seed) for seed in (1, 2))
    train = train if is_labelled else [[], *train.words]
    if not is_labelled and spec in ("rpni", "edsm"):
        with pytest.raises(gi_eval.InputError, match=f"{spec} needs labels"):
            gi_eval.language(test, (), spec, train=train)
        return
    gi_eval.train(train, spec, "saved")
    direct = gi_eval.language(test, (), spec, train=train, jobs=1)
    saved = gi_eval.language(test, (), "model:path=saved", jobs=1)
    # A guarantee needs the training strings, which a saved model does not come with.
    direct = direct.drop(
        columns=direct.filter(["error_at_most", "delta", "chosen", "no_guarantee"])
    )
    assert saved.drop(columns="inducer").equals(direct.drop(columns="inducer"))


def test_alergia_finds_the_chances_of_a_simple_source():
    pytest.importorskip("aalpy")
    sample = [["a"] * length for length in range(9) for _ in range(2 ** (8 - length))]
    found = gi_eval.language(
        [[], ["a"] * 12], (), "alergia", train=sample, per_sentence=True, jobs=1
    )
    assert found.log_prob.tolist() == pytest.approx([-math.log(2), -13 * math.log(2)], rel=0.02)


@pytest.mark.parametrize(
    ("method", "returned", "message"),
    [
        ("accepts", [True], "1 answers for 4 strings"),
        ("accepts", [1, -1, 1, 1], "True or False"),
        ("accepts", [0.3] * 4, "True or False"),
        ("log_prob", [-1.0], "1 values for 4"),
        ("automaton", {}, "WFA"),
    ],
)
def test_a_wrong_answer_is_named(method, returned, message):
    learner = type("Wrong", (), {method: lambda self, strings=None: returned})
    with pytest.raises(gi_eval.InducerError, match=message):
        gi_eval.language("tomita4", (), learner, sample_size=4, jobs=1)


def test_a_learner_of_strings_gives_no_trees():
    with pytest.raises(gi_eval.InputError, match="no trees"):
        gi_eval.score("flights", "ngram")
