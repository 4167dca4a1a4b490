"""No figure moves unnoticed. `python -m scripts.figures` takes them again where one should."""

import json

import pytest

from scripts.figures import FILE, figures_of


@pytest.mark.parametrize(
    "table", map(json.loads, FILE.read_text().splitlines()), ids=lambda table: table["command"]
)
def test_every_figure_is_the_recorded_one(table):
    # EM in single precision, and Lanczos steps, round differently on each processor.
    share = 1e-3 if "inside-outside" in table["command"] else 1e-6
    slack = 2e-6 if table["command"].startswith("bounds") else 1e-9
    expected = [pytest.approx(row, rel=share, abs=slack) for row in table["rows"]]
    assert figures_of(table["command"]) == expected
