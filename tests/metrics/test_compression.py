import itertools
import math

import numpy as np
import pytest

import gi_eval
from gi_eval.data.splits import Split
from gi_eval.data.strings import Strings
from gi_eval.inducers.contract import has_method
from gi_eval.inducers.registry import BUILT_IN, EXTRA_OF
from gi_eval.metrics.compression import SharedCode

QUICK = {
    "inside-outside": ":nonterminals=2,epochs=5",
    "neural-pcfg": ":nonterminals=2,preterminals=2,epochs=1",
    "ensemble": ":nonterminals=2,grammars=2,epochs=1",
    "dmv": ":tokens=words,iterations=3",
}
MODELS = [
    name + QUICK.get(name, "")
    for name in BUILT_IN
    if has_method(BUILT_IN[name], "log_prob") and name not in EXTRA_OF
]


def strings_over(symbols, lengths):
    return [list(each) for n in lengths for each in itertools.product(symbols, repeat=n)]


def words_over(letters, lengths):
    return ["".join(each) for each in strings_over(letters, lengths)]


def bits(test, inducer, **options):
    rows = gi_eval.score(test, inducer, metric="compression", significance=False, jobs=1, **options)
    return rows["bits_per_word"].tolist()


@pytest.fixture
def sentence_bits(monkeypatch):
    """The bits of each sentence of the last table."""
    from gi_eval.metrics.compression import Compression

    found, statistics = [], Compression.statistics

    def recording(self, output, subset):
        found[:] = output.text_bits
        return statistics(self, output, subset)

    monkeypatch.setattr(Compression, "statistics", recording)
    return found


@pytest.mark.parametrize("model", MODELS)
def test_the_probabilities_of_all_short_texts_sum_to_at_most_1(model, sentence_bits):
    """Most of the training words are rare, so a model that is not charged for them sums to more."""
    rare = words_over("ab", [3, 4])
    train = [["a", word, "."] for word in rare] + [[word, "b"] for word in rare[:4]]
    train += [["a", "b", "."], ["b", "a"]] * 4
    pairs = strings_over([*words_over("ab", [1, 2, 3, 4]), "c"], [2])
    texts = [[*pair, *end] for pair in pairs for end in ([], ["."], ["!"], ["?"])]
    texts += [[first, ",", second] for first, second in pairs] + strings_over("ab", [3, 4])
    try:
        bits(texts, model, train=train)
    except gi_eval.InputError:
        assert model == "spectral", "only a closed vocabulary gives a text probability 0"
    assert len(sentence_bits) == len(texts)
    assert 0.01 < np.exp2(-np.array(sentence_bits)).sum() <= 1


def test_the_spellings_with_one_ending_sum_to_nearly_1():
    code = SharedCode(("ab", "b", "aab", "ba"), ({}, {}, {}))
    for ending in ("", "b", "ab"):
        words = [word + ending for word in words_over("ab", range(11))]
        total = sum(map(math.exp, code.log_spellings(dict.fromkeys(words, ending)).values()))
        assert 0.85 < total <= 1


def test_a_class_tells_only_the_ending_that_all_its_words_have():
    from gi_eval.inducers.dense.grammar import Vocabulary

    words = Strings.from_lists([["the", "sing", "1990s", "owl"]])
    merged = Vocabulary(("the",), ("", "0s", "ing")).merged_words(words)
    assert merged == {"sing": "ing", "1990s": "s", "owl": ""}


def test_marks_cost_what_their_counts_say():
    split = Split.whole(gi_eval.load_corpus([["a", "b", "."]] * 99))
    assert np.exp(SharedCode.of(split).log_marks(split)) == pytest.approx(0.99**3, abs=0.011)


class Coin:
    whole_text = True

    def log_prob(self, sentences):
        return [-(len(words) + 1) * math.log(2) for words in sentences]


class Undeclared(Coin):
    whole_text = False


def test_an_outside_model_takes_part_only_if_it_declares_the_whole_text():
    text = [["a", "a"], ["a", "a", "a"]]
    assert bits(text, Coin()) == [pytest.approx(7 / 5)]
    with pytest.raises(gi_eval.InputError, match="whole_text"):
        bits(text, Undeclared())


def test_a_model_of_tags_takes_no_part(small):
    with pytest.raises(gi_eval.InputError, match="reads words"):
        bits(small, "dmv")


def test_merging_every_word_does_not_win(flights):
    usual, merged = bits(flights, ["chunker", "chunker:min_count=1000"], folds=2)
    assert usual + 3 < merged


def test_without_a_training_corpus_the_text_is_still_held_out(small):
    assert bits(small, "ngram")[0] > bits(small, "ngram", train=small)[0] + 1


def test_a_saved_model_costs_what_it_did_before_it_was_saved(flights, small):
    train = [[*words, "."] for words in list(flights.words)[60:160]]
    test = [[*words, "zebra", "!"] for words in small.words]
    gi_eval.train(train, "inside-outside:epochs=3", output="saved")
    assert bits(test, "model:path=saved") == bits(test, "inside-outside:epochs=3", train=train)


def test_more_text_costs_fewer_bits(data):
    options = {"train": "ud-atis:train", "sizes": [50, 200, 800], "repeats": 1, "jobs": 1}
    rows = gi_eval.curve(
        "ud-atis:test", ["ngram", "chunker"], metric="compression", kind="none", **options
    )
    for _, own in rows.groupby("inducer"):
        assert (np.diff(own["bits_per_word"]) < 0).all()


def test_the_characters_that_training_lacks_share_one_probability():
    """Each of them stands where "b" could, so together they cannot have more than all there is."""
    code = SharedCode(("ab", "ba", "aa"), ({}, {}, {}))
    known, unseen, other = code.log_spellings({"ab": "", "aж": "", "a猫": ""}).values()
    assert unseen == pytest.approx(other)
    assert math.exp(known) + 0x110000 * math.exp(unseen) < 1
