from collections import Counter
from itertools import product

import pytest

from gi_eval.automata.bounds import splits
from gi_eval.automata.bounds.splits import best_split
from gi_eval.automata.string_counts import Cuts
from gi_eval.data.strings import Strings


def load(strings, cuts):
    uses = Counter()
    for string, cut in zip(strings, cuts, strict=True):
        assert 0 <= cut <= len(string)
        uses.update([("prefix", *string[:cut]), ("suffix", *string[cut:])])
    return max(uses.values())


def test_w_equals_brute_force(tiny):
    strings = list(tiny)
    best = min(load(strings, cuts) for cuts in product(*(range(len(x) + 1) for x in strings)))
    split, quick = best_split(tiny), best_split(tiny, quick=True)
    assert split.W_lower == split.W == load(strings, split.cuts) == best
    assert quick.W_lower <= best <= quick.W == load(strings, quick.cuts)


def test_the_solver_closes_the_gap_and_its_split_attains_w(random_strings):
    gaps = 0
    for seed in range(12):
        sample = random_strings(60, 2, 2, 6, seed)
        quick, split = best_split(sample, quick=True), best_split(sample)
        gaps += quick.W_lower < quick.W
        assert quick.W_lower <= split.W_lower == split.W <= quick.W
        assert load(sample, split.cuts) == split.W
    assert gaps


def test_peeling_does_not_change_the_optimum(random_strings, monkeypatch):
    samples = [random_strings(80, 3, 1, 5, seed) for seed in range(8)]
    peeled = [best_split(sample).W for sample in samples]
    monkeypatch.setattr(splits, "_PEELING_ROUNDS", 0)
    assert [best_split(sample).W for sample in samples] == peeled


def test_past_the_work_limit_w_is_an_interval(random_strings, monkeypatch):
    sample = random_strings(300, 2, 6, 8)
    best = best_split(sample).W
    monkeypatch.setattr(splits, "_MOST_VARIABLES", 0)
    split = best_split(sample)
    assert split.W_lower < split.W == load(sample, split.cuts)
    assert split.W_lower <= best <= split.W


@pytest.mark.parametrize(("strings", "w"), [([""] * 5, 5), (["abc"] * 8, 2), (["ab", "cd"], 1)])
def test_known_values(strings, w):
    assert w == best_split(Strings.from_lists(strings)).W


def test_affixes_share_an_id_exactly_when_equal(random_strings):
    strings = random_strings(40, 2, 0, 6)
    cuts = Cuts.of(strings)
    pieces = [(tuple(x[:c]), tuple(x[c:])) for x in strings for c in range(len(x) + 1)]
    for ids, affixes in zip((cuts.prefix, cuts.suffix), zip(*pieces, strict=True), strict=True):
        pairs = set(zip(ids.tolist(), affixes, strict=True))
        assert len(pairs) == len(set(affixes)) == len(set(ids.tolist()))
        assert (0, ()) in pairs
