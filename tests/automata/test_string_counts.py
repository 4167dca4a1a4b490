import random
from collections import Counter

import pytest

from gi_eval.automata.string_counts import StringCounts
from gi_eval.data.strings import Strings


def numbered(items):
    index = {}
    return [index.setdefault(item, len(index)) for item in items]


# With 39 of two symbols, each string's number fits 63 bits but their sum does not.
@pytest.mark.parametrize("longest", [0, 3, 39, 40])
def test_strings_and_their_affixes_are_numbered_as_a_dict_would(longest):
    source = random.Random(longest)
    pool = ["".join(source.choices("ab", k=source.randint(0, longest))) for _ in range(200)]
    sample = ["b" * longest, *source.choices(pool, k=500)]
    tally, counts = StringCounts.of(Strings.from_lists(sample)), Counter(sample)
    assert tally.kind.tolist() == numbered(sample)
    assert list(zip(map("".join, tally.strings), tally.counts, strict=True)) == [*counts.items()]
    cuts = [(string[:cut], string[cut:]) for string in counts for cut in range(len(string) + 1)]
    assert tally.cuts.prefix.tolist() == numbered(prefix for prefix, _ in cuts)
    assert tally.cuts.suffix.tolist()[::-1] == numbered(suffix for _, suffix in cuts[::-1])
