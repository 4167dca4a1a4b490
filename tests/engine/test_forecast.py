"""What the estimate of time counts. `scripts.benchmark estimates` holds it against the clock."""

import re
from collections import Counter

import pytest

from gi_eval.engine import forecast


def seconds_in(text):
    return int(re.search(r"roughly (\d+) seconds", text)[1])


@pytest.mark.parametrize("cores", [1, 2])
def test_the_estimate_adds_start_compiling_tasks_and_report(monkeypatch, cores):
    work = forecast.Forecast(4, Counter(abl=12.0, ccm=4.0), Counter(mine=3), ())
    warm = work.describe(cores, around=7)
    monkeypatch.setattr(forecast, "count_uncompiled", lambda packages: 8)
    cold = work.describe(cores, around=7)
    assert seconds_in(warm) == 2 + 7 + 16 / cores
    assert seconds_in(cold) == seconds_in(warm) + 12 / cores
    assert "compiling" in cold and "compiling" not in warm
    assert "75% of the fitting is for abl" in warm and "3 fits of mine is not known" in warm
