"""Automata that 0.2.0 saved, each as AT&T text and as JSON. The samples never change."""

from itertools import product
from pathlib import Path

import pytest

from gi_eval import WFA

SAVED = Path(__file__).parent / "automata-0.2.0"


@pytest.mark.parametrize("name", ["dfa", "negative", "numeric", "spectral"])
def test_att_text_opens_with_the_same_values(name):
    text, exact = (WFA.load(SAVED / f"{name}.{suffix}") for suffix in ("att", "json"))
    strings = [list(s) for n in range(5) for s in product(exact.alphabet, repeat=n)]
    assert exact.evaluate(strings).any()
    assert text.evaluate(strings).tolist() == exact.evaluate(strings).tolist()
