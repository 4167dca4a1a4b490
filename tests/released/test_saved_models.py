"""A model that a release saved gives the trees that it gave then. The samples never change."""

import json
from pathlib import Path

import pytest

import gi_eval

SAVED = [
    pytest.param(folder, name, spans, id=f"{folder.name}/{name}")
    for folder in sorted(Path(__file__).parent.glob("models-*"))
    for name, spans in json.loads((folder / "expected-spans.json").read_text()).items()
]


@pytest.mark.parametrize(("folder", "name", "spans"), SAVED)
def test_it_parses_new_sentences_as_it_did(monkeypatch, folder, name, spans):
    monkeypatch.chdir(folder)
    monkeypatch.syspath_prepend(folder)
    found = gi_eval.induce("synthetic-test.mrg", f"model:path={name}").spans
    assert [[list(span[:2]) for span in sentence] for sentence in found] == spans
