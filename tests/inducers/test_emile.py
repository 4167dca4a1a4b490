import random
from collections import defaultdict
from itertools import product

import numpy as np
import pytest

import gi_eval
from gi_eval.data.strings import Strings
from gi_eval.inducers.emile import Emile, find_types
from tests.inducers.naive_abl import first

NOUNS, VERBS = ["owl", "fox", "hen", "elk"], ["sees", "hears", "likes"]
PHRASES = ["ann", "bob", *(f"{article} {noun}" for article in ("a", "the") for noun in NOUNS)]
LANGUAGE = [" ".join(parts).split() for parts in product(PHRASES, VERBS, PHRASES)]


def fitted(sentences, **options):
    emile = Emile(**options)
    emile.fit(Strings.from_lists(sentences))
    return emile


def plain_types(pairs, total, member):
    def supported(contexts, expressions):
        rows = [[(c, e) in pairs for e in expressions] for c in contexts]
        least = min(np.mean(rows, axis=0).min(), np.mean(rows, axis=1).min())
        return np.mean(rows) >= total and least >= member

    def covered(sides):
        return pairs & set(product(*sides))

    found = []
    for pair in sorted(pairs, key=lambda pair: (-sum(c == pair[0] for c, _ in pairs), pair)):
        if any(pair in covered(sides) for sides in found):
            continue
        sides, before = [{pair[0]}, {pair[1]}], None
        while sides != before:
            before = list(sides)
            for side in (0, 1):
                met = [p[side] for p in sorted(pairs) if p[1 - side] in sides[1 - side]]
                best = max(sorted(set(met) - sides[side]), key=met.count, default=None)
                grown = [own | {best} if at == side else own for at, own in enumerate(sides)]
                sides = grown if best is not None and supported(*grown) else sides
        found.append(sides)
    found.sort(key=lambda sides: -len(covered(sides)))
    for sides in found[::-1]:
        if covered(sides) <= set().union(*(covered(s) for s in found if s is not sides)):
            found.remove(sides)
    return found


@pytest.mark.parametrize(("total", "member"), [(0.7, 0.5), (0.5, 0.25), (0.6, 0.6), (1, 1)])
@pytest.mark.parametrize("seed", range(3))
def test_types_are_those_of_a_plain_search(seed, total, member):
    matrix = np.random.default_rng(seed).random((9, 11)) < 0.3 + 0.1 * seed
    context, expression = np.nonzero(matrix)
    found = find_types(context, expression, total, member)
    pairs = set(zip(context.tolist(), expression.tolist(), strict=True))
    expected = plain_types(pairs, total, member)
    assert [[set(each.contexts), set(each.expressions)] for each in found] == expected


@pytest.mark.parametrize("share", [1, 0.8])
def test_it_recovers_the_types_of_a_small_grammar(share):
    sample = random.Random(0).sample(LANGUAGE, int(share * len(LANGUAGE)))
    state = fitted(sample).state()
    yields = list(dict.fromkeys(" ".join(s[b:e]) for s in sample for b, e in cells(s)))
    types = defaultdict(set)
    for expression, kind in state["expressions"].T:
        types[kind].add(yields[expression])
    predicates = {f"{verb} {phrase}" for verb in VERBS for phrase in PHRASES}
    for known in (NOUNS, VERBS, PHRASES, ["a", "the"], predicates):
        assert set(known) in types.values()


def cells(sentence):
    return [(begin, end) for end in range(len(sentence) + 1) for begin in range(end + 1)]


def test_an_unseen_combination_is_bracketed_with_its_type():
    unseen, seen = ["the", "owl", "sees", "a", "fox"], ["a", "hen", "sees", "a", "fox"]
    emile = fitted([sentence for sentence in LANGUAGE if sentence != unseen])
    parsed = emile.parse(Strings.from_lists([unseen, seen]))
    assert {(0, 2), (3, 5)} <= set(parsed[0])
    assert parsed.labelled(0) == parsed.labelled(1)


@pytest.mark.parametrize("seed", range(3))
def test_brackets_are_those_of_a_plain_search(seed):
    source = random.Random(seed)
    sentences = [source.choices("abcd", k=source.randint(1, 5)) for _ in range(60)]
    emile = fitted(sentences[:45])
    yields = list(dict.fromkeys(tuple(s[b:e]) for s in sentences[:45] for b, e in cells(s)))
    of_context, of_expression = defaultdict(set), defaultdict(set)
    for key, kind in emile.state()["contexts"].T:
        of_context[yields[key >> 32], yields[key % 2**32]].add(kind)
    for key, kind in emile.state()["expressions"].T:
        of_expression[yields[key]].add(kind)
    parsed = emile.parse(Strings.from_lists(sentences))
    for row, words in enumerate(map(tuple, sentences)):
        ranks = {}
        for begin, end in cells(words):
            own = of_expression[words[begin:end]]
            shared = own & of_context[words[:begin], words[end:]]
            if (shared or len(own) == 1) and end - begin < len(words):
                ranks[begin, end] = (not shared, min(shared or own))
        kept = first(sorted(ranks, key=ranks.get))
        assert set(parsed.labelled(row)) == {(*span, f"T{ranks[span][1]}") for span in kept}
    assert parsed.total > 60


@pytest.mark.parametrize("training", [[], [["a"]], [["a", "b"]] * 2])
def test_text_with_no_types_gets_no_brackets(training):
    assert list(fitted(training).parse(Strings.from_lists([["a"], ["a", "z"]]))) == [[], []]


def test_support_must_be_a_share():
    with pytest.raises(gi_eval.InputError, match="at most 1"):
        Emile(total_support=70)
