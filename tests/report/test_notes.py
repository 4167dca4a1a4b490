"""Notes of one kind merge, and one that changes a figure is under every form of a table."""

import json
from pathlib import Path

import pytest

import gi_eval
from tests.support import one_line


@pytest.fixture
def systems(save, small):
    """Seven systems of five files, all out of order. Only the last doubles its roots."""
    trees = list(dict.fromkeys(map(one_line, small.to_nltk())))
    save("gold", "\n".join(trees))
    for system in range(7):
        for seed in range(5):
            lines = trees[seed + 1 :] + trees[: seed + 1]
            save(f"s{system}/{seed}", "\n".join(f"(X {t})" if system == 6 else t for t in lines))
    return [f"s{system}=s{system}/*" for system in range(7)], len(trees)


def test_seven_systems_of_five_files_have_few_notes(program, systems):
    line, sentences = ("score", "gold", *systems[0], "--protocol", "kim2019"), systems[1]
    notes = json.loads(program(*line, "--format", "json").stdout)["notes"]
    assert len(notes) <= 12
    assert sum("paired by words" in note for note in notes) == 1
    assert notes[0].startswith(f"s6: {5 * sentences} predictions in 5 files with a doubled root")
    for form in ("text", "markdown", "latex"):
        for shown in (["--notes", "short"], ["--columns", "recall"], ["--pivot", "corpus"]):
            printed = " ".join(program(*line, "--format", form, *shown).stdout.split())
            assert "doubled root" in printed and "paired by words" not in printed
    assert "beats:" not in program(*line, "--notes", "short").stdout


def test_the_first_screen_keeps_it_and_the_manifest_has_the_record(program, systems):
    given = [word for system in systems[0] for word in ("--pred", system)]
    inducers = [word for n in range(14) for word in ("-i", f"right:label=r{n}")]
    line = (
        "run",
        "gold",
        *given,
        *inducers,
        "--protocol",
        "kim2019",
        "--scores-only",
        "--out",
        "o",
    )
    assert "doubled root" in " ".join(program(*line).stdout.split())
    (note,) = json.loads(Path("o/manifest.json").read_text())["notes"]
    assert note.startswith("s0, s1, s2, s3, s4, s5, s6: paired by words")
    assert note in gi_eval.redraw("o").attrs["notes"]
