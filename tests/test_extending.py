"""A metric, a kind of score and a format each cost one file and one registry line."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Annotated

import numpy as np
import pandas as pd
import pytest

import gi_eval
from gi_eval.data.parses import Parses
from gi_eval.data.spans import Spans
from gi_eval.formats.registry import FORMATS
from gi_eval.inducers.base import BuiltIn
from gi_eval.inducers.registry import BUILT_IN, EXTRA_OF
from gi_eval.metrics.registry import METRICS
from gi_eval.rademacher.registry import KINDS
from gi_eval.runtime.registry import EXTRAS
from tests.support import write_corpus

METRIC = '''
import numpy as np
from gi_eval.metrics.base import Metric

class Crossing(Metric):
    """Crossing brackets in each hundred."""
    columns = {"crossing_rate": "crossing %"}
    higher_is_better = False

    def statistics(self, output, subset):
        counts = subset.counts(output.match)
        return np.stack([counts.crossing, counts.predicted], axis=1) * 1.0

    def aggregate(self, totals):
        return {"crossing_rate": 100 * totals[..., 0] / np.maximum(totals[..., 1], 1)}
'''
KIND = '''
from gi_eval.rademacher.base import Kind

class Cheat(Kind):
    """Every learner is handed the answer."""
    title, explanation = "cheat", "cheat is always 2."

    def formula(self, sums, n, signs):
        return 0 * sums[:, 0] + 2
'''
FORMAT = '''
from gi_eval.formats.base import Format
from gi_eval.formats.shared.builder import TreebankBuilder

class Pairs(Format):
    """Sentences whose first two words are a phrase."""
    example = "pair! a b c"

    def recognises(self, head):
        return head.data.startswith(b"pair!")

    def read(self, documents, options):
        builder = TreebankBuilder("pairs", options)
        for document in documents:
            for number, line in document.lines():
                with builder.sentence_at(document.name, number):
                    builder.add(line.decode().split()[1:], nodes=[(range(2), "P")])
        return builder.build()
'''


def test_toys_appear_everywhere_with_no_other_edit(save, monkeypatch, program):
    monkeypatch.syspath_prepend(Path.cwd())
    toys = (METRICS, "Crossing", METRIC), (KINDS, "Cheat", KIND), (FORMATS, "Pairs", FORMAT)
    for registry, name, source in toys:
        save(f"toy_{name}.py", source)
        monkeypatch.setattr(
            registry, "lines", {name.lower(): f"toy_{name}:{name}"} | registry.lines
        )
    save("corpus", "".join(f"pair! a{n} b c{' d' * (n % 2)}\n" for n in range(20)))
    assert {"crossing", "cheat", "pairs"} <= set(gi_eval.inventory().name)

    line = "run corpus -i left right abl --metric crossing --kind fixed,cheat --no-bounds --out out"
    printed = program(*line.split()).stdout
    assert all(header in printed for header in ("crossing %", "95% interval", "Rademacher"))
    assert re.search(r"Rademacher: cheat, mean of .*cheat is always 2", printed)
    assert "Rademacher: chance" not in printed
    assert "cheat ± se" in Path("out/comparison.md").read_text()
    left, right, abl = pd.read_csv("out/comparison.csv").itertuples()
    assert left.crossing_rate == 0 < right.crossing_rate_low < right.crossing_rate_high
    assert right.mark in left.beats
    assert abl.cheat == right.cheat == 2 > right.fixed
    curve = pd.read_csv("out/curve.csv").query("inducer == 'right' and kind == 'cheat'")
    assert list(curve["size"]) == [10, 20]
    assert curve.crossing_rate.iloc[-1] == pytest.approx(right.crossing_rate)
    rows = program.rows("score", "corpus", "-i", "right", "--metric", "crossing", "--by", "length")
    assert [row["crossing_rate"] for row in rows] == [100, 50]


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_reads_its_example_and_what_it_writes(save, name):
    corpus = gi_eval.load_corpus(save("example", FORMATS[name].example))
    assert corpus.source.format == name
    assert FORMATS[name].__doc__
    if FORMATS[name].is_written():
        again = gi_eval.load_corpus(save("written", write_corpus(corpus, name)), from_format=name)
        assert list(again.words) == list(corpus.words)
        assert not corpus.source.has_trees or list(again.gold) == list(corpus.gold)


@pytest.mark.parametrize("name", [name for name in KINDS if name != "none"])
def test_every_kind_gives_chance_to_an_inducer_that_learns_nothing(small, name):
    table = gi_eval.rademacher_scores(small, "right", kind=name, runs=2000)
    assert abs(table["mean"][0] - table.chance[0]) <= 4 * table.se[0]
    assert KINDS[name].explanation in table.attrs["notes"]
    assert KINDS[name].title


@pytest.mark.parametrize("name", METRICS)
def test_every_metric_describes_itself(name):
    metric = METRICS[name]()
    assert type(metric).__doc__
    assert metric.key in metric.columns


@dataclass
class Wide(BuiltIn):
    """Every word depends on the first."""

    width: Annotated[int, "a default that is no literal"] = 2**4

    def parse(self, sentences):
        heads = [head for words in sentences for head in (-1, 0, *range(1, len(words) - 1))]
        return Parses(Spans.from_lists([] for _ in sentences), np.array(heads, np.int32))


@pytest.fixture
def wide(monkeypatch):
    monkeypatch.setitem(sys.modules, "toy_wide", SimpleNamespace(Wide=Wide))
    monkeypatch.setitem(BUILT_IN.lines, "wide", "toy_wide:Wide")


def test_heads_give_the_same_brackets_from_a_built_in_and_from_a_class(small, wide):
    class Chain:
        def parse(self, sentences):
            return [{"heads": list(range(len(words)))} for words in sentences]

    assert "wide:width=16" in set(gi_eval.inventory().name)
    table = gi_eval.score(small, ["wide", Chain, "right"])
    assert table.f1[0] == table.f1[1] == table.f1[2] > 0


def test_a_missing_extra_is_one_message(wide, monkeypatch, program):
    monkeypatch.setitem(EXTRAS, "toys", ["no_such_library"])
    monkeypatch.setitem(EXTRA_OF, "wide", "toys")
    assert "pip install '.[toys]'" in program.error("score", "flights", "-i", "wide")
    assert "Needs the extra toys" in program("list").stdout
