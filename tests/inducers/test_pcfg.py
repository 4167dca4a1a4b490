import random
from functools import cache
from math import inf, log

import numpy as np
import pytest

import gi_eval
from gi_eval.data.spans import Spans
from gi_eval.data.splits import Split
from gi_eval.data.strings import Strings
from gi_eval.inducers.inputs import Brackets
from gi_eval.inducers.pcfg.model import Pcfg
from scripts.benchmarks.nltk_grammar import nltk_parser
from tests.inducers.plain_pcfg import PlainPcfg
from tests.support import random_trees, tree_spans

SETTINGS = [(None, False), (0, False), (1, False), (1, True)]


def fitted(corpus, tokens="words", signs=None, **options):
    model = Pcfg(**options)
    model.fit(
        corpus.tokens(tokens),
        0,
        Brackets.of(Split.whole(corpus), signs=signs),
        corpus.tags,
    )
    return model


def log_probabilities(grammar):
    rules = dict(zip(map(tuple, grammar.rules.tolist()), grammar.rule_scores, strict=True))
    for (symbol, terminal), score in zip(grammar.emissions, grammar.emission_scores, strict=True):
        rules[symbol, grammar.terminals[terminal]] = score
    return rules


def derivations(model, tokens):
    """The log probability of every derivation, by brute force."""
    rules = log_probabilities(model.grammar)

    @cache
    def of(symbol, begin, end):
        if end - begin == 1:
            return [rules[symbol, tokens[begin]]] if (symbol, tokens[begin]) in rules else []
        return [
            rules[parent, left, right] + one + other
            for parent, left, right in model.grammar.rules.tolist()
            if parent == symbol
            for middle in range(begin + 1, end)
            for one in of(left, begin, middle)
            for other in of(right, middle, end)
        ]

    starts = enumerate(model.grammar.start_scores)
    return [start + p for s, start in starts if start > -inf for p in of(s, 0, len(tokens))]


@pytest.mark.parametrize(("horizontal", "parent"), SETTINGS)
@pytest.mark.parametrize("protocol", ["standard", "katrenko2010", "evalb"])
def test_the_best_parse_is_the_best_of_all_derivations(protocol, horizontal, parent):
    corpus = gi_eval.load_corpus(random_trees(random.Random(1), 14, "abcdefg"), protocol=protocol)
    model = fitted(corpus, horizontal=horizontal, parent=parent)
    source = random.Random(2)
    sentences = Strings.from_lists([source.choices("abcdefg", k=n) for n in (1, 2, 3, 3, 4, 4, 4)])
    scores, rows = model.best_parses(sentences)
    best = [max(derivations(model, tokens), default=-inf) for tokens in model.terminals(sentences)]
    assert scores.tolist() == pytest.approx(best)
    assert np.isfinite(scores).any()
    for index in np.flatnonzero(np.isfinite(scores)):
        nodes = iter(rows[2 * sentences.offsets[index] :].tolist())
        assert log_probability(model, nodes, sentences[index]) == pytest.approx(scores[index])


def log_probability(model, nodes, tokens):
    """Of the derivation that the parser wrote out."""
    rules = log_probabilities(model.grammar)

    def read():
        symbol, begin, end = next(nodes)
        if end - begin == 1:
            return symbol, rules[symbol, tokens[begin]]
        (left, one), (right, other) = read(), read()
        return symbol, rules[symbol, left, right] + one + other

    root, score = read()
    return score + model.grammar.start_scores[root]


def random_spans(source, length, labels):
    """Some cross or repeat, and a few are over one word or over all."""
    ends = (
        sorted(source.sample(range(length + 1), 2)) for _ in range(source.randrange(length + 1))
    )
    return sorted(((*pair, source.choice(labels)) for pair in ends), key=lambda s: (s[0], -s[1]))


@pytest.mark.parametrize("seed", range(60))
def test_trees_are_those_of_the_plain_parser_even_where_they_tie(seed):
    """So few trees over so few symbols give many derivations the same probability."""
    source = random.Random(seed)
    horizontal, parent = [*SETTINGS, (2, False)][seed % 5]
    words, labels = "abcdef"[: source.randint(1, 6)], "PQR"[: source.randint(1, 3)]
    training = [source.choices(words, k=source.randrange(7)) for _ in range(source.randint(1, 6))]
    tags = [[source.choice("XY") for _ in row] for row in training] if seed % 3 == 0 else None
    trees = [random_spans(source, len(row), labels) for row in training]
    spans = Spans.from_lists(trees)
    model = Pcfg(horizontal, parent)
    brackets = Brackets(spans, np.ones(spans.total), np.ones(len(spans), bool))
    model.fit(Strings.from_lists(training), 0, brackets, tags and Strings.from_lists(tags))
    plain = PlainPcfg(training, trees, tags, horizontal, parent)

    lengths = [*range(9), *range(2, 9), (16, 17, 33)[seed % 3] if seed < 15 else 12]
    sentences = Strings.from_lists(training + [source.choices(words + "z", k=n) for n in lengths])
    scores, parsed = model.best_parses(sentences)[0], model.parse(sentences)
    for index, tokens in enumerate(model.terminals(sentences)):
        score, tree = plain.parse(tokens)
        assert scores[index] == score
        assert score == -inf or parsed.labelled(index) == tree


def test_a_sentence_whose_parses_all_tie_gets_one_of_them():
    spans = Spans.from_lists([[(0, 1, "P"), (0, 2, "P"), (1, 2, "P")]] * 2)
    model = Pcfg()
    model.fit(Strings.from_lists(["aa"] * 2), 0, Brackets(spans, np.ones(6), np.ones(2, bool)))
    sentences = Strings.from_lists(["aaa", "a" * 60, "aa"])
    expected = [(n - 1) * log(1 / 3) + n * log(2 / 3) for n in (3, 60, 2)]
    assert model.best_parses(sentences)[0].tolist() == pytest.approx(expected)
    assert model.parse(sentences).counts.tolist() == [5, 119, 3]


@pytest.mark.parametrize(("horizontal", "parent"), SETTINGS)
def test_probabilities_are_those_of_nltk(flights, horizontal, parent):
    model = fitted(
        gi_eval.load_corpus(flights.to_nltk()[:200]), "tags", horizontal=horizontal, parent=parent
    )
    sentences = flights.tags.take(np.flatnonzero(flights.lengths <= 7)[-12:])
    parser = nltk_parser(model.grammar)
    theirs = [next(parser.parse(tokens), None) for tokens in model.terminals(sentences)]
    expected = [log(tree.prob()) if tree else -inf for tree in theirs]
    assert model.best_parses(sentences)[0].tolist() == pytest.approx(expected)
    assert sum(tree is not None for tree in theirs) > 6


def test_probabilities_are_relative_frequencies(save):
    lines = ["(S (P (A a) (B b)) (C c))"] * 3 + ["(S (A a) (Q (B b) (C c)))"]
    corpus = gi_eval.load_corpus(save("trees", "\n".join(lines)))
    model = fitted(corpus, "tags")
    assert np.exp(model.best_parses(corpus.tags)[0]).tolist() == pytest.approx([0.75] * 4)
    assert model.parse(corpus.tags).labelled(3) == [(0, 2, "P")]


def test_the_children_of_a_negative_span_are_spliced_in(save):
    corpus = gi_eval.load_corpus(save("tree", "(S (P (Q (A a) (B b)) (C c)) (D d))"))
    assert fitted(corpus, signs=np.array([-1, 1])).parse(corpus.words)[0] == [(0, 2)]


def test_unary_chains_come_back_whole():
    (tree,) = random_trees(random.Random(3), 1, [f"w{n}" for n in range(999)], (9, 9))
    corpus = gi_eval.load_corpus([tree], protocol="evalb")
    assert fitted(corpus, parent=True).parse(corpus.words).labelled(0) == tree_spans(tree)


def test_unseen_words_are_parsed_and_failures_are_counted(save):
    lines = [f"(S (NP (D the) (N {noun})) (V slept))" for noun in ("owl", "cat", "bat")]
    test = "(S (NP (D the) (N yak)) (V slept))\n(S (V slept) (NP (V slept) (V slept)))"
    row = gi_eval.score(
        save("test", test), "pcfg:tokens=words", train=save("train", "\n".join(lines))
    ).iloc[0]
    assert (row.matched, row.fallbacks) == (2, 1)


@pytest.mark.parametrize("inducer", ["pcfg", "wfa"])
def test_an_overlong_sentence_is_right_branched_and_counted(save, inducer):
    short = "(S (P (N w) (N w)) (N w))\n" * 3
    overlong = f"{'(S (N w) ' * 300}(N w){')' * 300}\n"
    train = save("train", (short + overlong).replace("w", "v"))
    alone = gi_eval.score(save("short", short), inducer, train=train).iloc[0]
    row = gi_eval.score(save("test", short + overlong), inducer, train=train).iloc[0]
    assert (row.sentences, row.fallbacks, row.matched - alone.matched) == (4, 1, 299)
