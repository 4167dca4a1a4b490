"""What every registered inducer promises."""

import shlex
import sys

import numpy as np
import pytest

import gi_eval
from gi_eval.data.splits import Split
from gi_eval.data.strings import Strings
from gi_eval.engine.training import Train, TrainJob
from gi_eval.inducers.config import InducerConfig
from gi_eval.inducers.inputs import Text
from gi_eval.inducers.registry import BUILT_IN, EXTRA_OF
from gi_eval.inducers.strings import StringLearner
from gi_eval.runtime.registry import has_extra
from gi_eval.runtime.threads import thread_limit
from tests.support import ROOT

PROGRAM = shlex.join([sys.executable, str(ROOT / "examples/chunk_program.py")])
# pretrained takes a minute over these, and has tests of its own.
SPECS = {
    name: name
    for name in BUILT_IN
    if not issubclass(BUILT_IN[name], StringLearner) and name != "pretrained"
} | {
    "command": f"command:run={PROGRAM} {{train}} {{input}}",
    "python": f"{ROOT / 'examples/bigram_inducer.py'}:BigramInducer",
    "pcfg over words": "pcfg:tokens=words,horizontal=1,parent=true",
}


@pytest.fixture(params=SPECS.values(), ids=SPECS.keys())
def config(request):
    if request.param in EXTRA_OF and not has_extra(EXTRA_OF[request.param]):
        pytest.skip(f"it needs the extra {EXTRA_OF[request.param]}")
    return InducerConfig.of(request.param)


def parse(config, training, text, seed=0):
    with TrainJob(config, Train(config, seed, training).training()).model() as model:
        return model.parse(text).spans


def test_seen_and_unseen_sentences_get_spans_in_range(config, flights):
    whole = Split.whole(flights)
    parsed = whole.within(np.arange(20, 90), "b")
    training = parsed if config.name == "oracle" else whole.within(np.arange(40), "a")
    text = Text.of(parsed, config.traits)
    spans = parse(config, training, text)
    assert len(spans) == 70
    assert ((spans.begin >= 0) & (spans.begin <= spans.end)).all()
    assert (spans.end <= text.tokens.lengths[spans.sentence]).all()
    assert (spans.widths[spans.sentence >= 20] > 1).sum() > 20


def test_unknown_tokens_and_one_word_sentences(config, small):
    if config.name == "oracle":
        pytest.skip("it parses only what it has the trees of")
    odd = Strings.from_lists([["zz"], ["zz", "y-1", "zz", "q"]])
    spans = parse(config, Split.whole(small), Text(odd))
    assert len(spans) == 2
    assert (spans.end <= odd.lengths[spans.sentence]).all()


def test_a_seed_gives_one_output_on_any_number_of_threads(config, flights):
    whole = Split.whole(flights)
    with thread_limit(1):
        alone = parse(config, whole, Text.of(whole, config.traits), seed=7)
    with thread_limit(3):
        assert parse(config, whole, Text.of(whole, config.traits), seed=7).digest == alone.digest


def test_the_input_is_left_unchanged(config, small):
    training = Train(config, 0, Split.whole(small)).training()

    def state():
        return list(training.text.tokens), list(training.brackets or ()), list(small.gold)

    before = state()
    with TrainJob(config, training).model() as model:
        model.parse(training.text)
    assert state() == before


def test_gold_reaches_only_those_that_are_marked_as_seeing_it(config, small, monkeypatch):
    given, model = [], TrainJob.model
    monkeypatch.setattr(TrainJob, "model", lambda job: given.append(job.training) or model(job))
    row = gi_eval.score(small, [config], folds=2).iloc[0]
    assert row.gold_trees == (config.traits.supervision in ("required", "oracle"))
    assert {training.brackets is not None for training in given} == {row.gold_trees}
    for training in given:
        reads_tags = set(training.text.tokens.vocabulary) <= set(small.tags.vocabulary)
        assert (reads_tags or bool(training.text.tags)) == row.gold_tags


@pytest.mark.parametrize("name", sorted(SPECS.keys() - {"oracle", "command", "python"}))
def test_a_saved_model_gives_the_same_trees(name, flights, small):
    trained = gi_eval.train(small, SPECS[name], "model", seed=3)
    # A test sentence would leave `train`, and so make it another fit.
    test = [tree for tree in flights.to_nltk()[40:130] if tree.leaves() not in list(small.words)]
    direct = gi_eval.induce(test, SPECS[name], train=small, seed=3)
    assert gi_eval.induce(test, "model:path=model").equals(direct)
    assert trained.sentences[0] == len(small)


def test_a_built_in_object_or_class_is_an_inducer_like_any_other(small):
    made = BUILT_IN["abl"](select="first")
    assert isinstance(made, gi_eval.Inducer)
    table = gi_eval.score(small, [made, "abl:select=first", BUILT_IN["ccm"], "ccm"])
    assert table.f1[0] == table.f1[1] != table.f1[2] == table.f1[3]
