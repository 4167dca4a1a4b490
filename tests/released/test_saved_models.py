"""A model that a release saved gives what it gave then. The samples never change."""

import json
import math
from pathlib import Path

import pytest

import gi_eval
from gi_eval.runtime.registry import has_extra

OF_STRINGS = Path(__file__).parent / "models-1-0.3.0"
SAVED = [
    pytest.param(folder, name, spans, id=f"{folder.name}/{name}")
    for folder in sorted(Path(__file__).parent.glob("models-*"))
    for name, spans in json.loads((folder / "expected-spans.json").read_text()).items()
]


@pytest.mark.parametrize(("folder", "name", "spans"), SAVED)
def test_it_parses_new_sentences_as_it_did(monkeypatch, folder, name, spans):
    if name == "pretrained" and not has_extra("pretrained"):
        pytest.skip("it needs the extra pretrained")
    monkeypatch.chdir(folder)
    monkeypatch.syspath_prepend(folder)
    found = gi_eval.induce("synthetic-test.mrg", f"model:path={name}").spans
    assert [[list(span[:2]) for span in sentence] for sentence in found] == spans


@pytest.mark.parametrize(
    ("name", "expected"), json.loads((OF_STRINGS / "expected-scores.json").read_text()).items()
)
def test_it_scores_strings_as_it_did(monkeypatch, name, expected):
    if name in ("rpni", "edsm", "alergia"):
        pytest.importorskip("aalpy")
    monkeypatch.chdir(OF_STRINGS)
    monkeypatch.syspath_prepend(OF_STRINGS)
    options = {"from_format": "stamina"} if "labelled" in expected["test"] else {}
    found = gi_eval.language(expected["test"], (), f"model:path={name}", **options)
    # On text, 0.3.0 gave `ngram` two losses. That of `score` is the one that stays.
    value = math.log2(14.95548819444846) if name == "ngram" else expected["value"]
    assert found[expected["key"]][0] == pytest.approx(value)
