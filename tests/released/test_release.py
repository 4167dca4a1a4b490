"""What each release accepted and printed. The files beside this one never change."""

import hashlib
import inspect
import json
from pathlib import Path

import pytest

import gi_eval
from gi_eval.cli.main import cli

HERE = Path(__file__).parent
INTERFACE, SECOND = (json.loads((HERE / f"interface{v}.json").read_text()) for v in ("", "-0.2.0"))
TABLES = [
    json.loads(line) | {"run_files": interface["run_files"]}
    for name, interface in (("figures.jsonl", INTERFACE), ("figures-0.2.0.jsonl", SECOND))
    for line in (HERE / name).read_text().splitlines()
]
# Sentences for people, which may be reworded.
PROSE = {"note", "bound_status"}
# Two parses of one sentence are equally likely, and the last bit of a logarithm picks one. That bit
# depends on the processor, so the releases themselves print either these figures or the stored.
OTHER_TIE = {
    "matched": 2276,
    "crossing": 55,
    "precision": 97.05756929637526,
    "recall": 94.51827242524917,
    "f1": 95.77109194193142,
    "sentence_f1": 97.45206061342358,
    "exact_match": 85.98615916955016,
    "f1_low": 94.39673627018631,
    "f1_high": 97.01009074230178,
}


def of_both(part):
    return [*INTERFACE[part].items(), *SECOND[part].items()]


@pytest.mark.parametrize(("name", "flags"), of_both("flags"))
def test_every_flag_is_still_there(name, flags):
    params = cli.get_command(None, name).params
    assert set(flags) <= {o for p in params for o in p.opts + p.secondary_opts}


@pytest.mark.parametrize(("name", "released"), of_both("functions"))
def test_every_python_argument_is_still_taken(name, released):
    signature = inspect.signature(getattr(gi_eval, name))
    assert list(signature.parameters)[: len(released["positional"])] == released["positional"]
    signature.bind(*released["positional"], **dict.fromkeys(released["keywords"]))


def test_every_member_is_still_there(flights):
    assert all(hasattr(gi_eval.WFA, name) for name in INTERFACE["members"]["WFA"])
    assert all(hasattr(flights, name) for name in INTERFACE["members"]["Corpus"])
    for owner, names in SECOND["names"].items():
        assert all(hasattr(getattr(gi_eval, owner, gi_eval), name) for name in names)


def test_everything_that_was_listed_still_is():
    listed = gi_eval.inventory()
    for kind, names in SECOND["listed"].items():
        assert set(names) <= set(listed.name[listed.kind == kind])


@pytest.mark.parametrize("table", TABLES, ids=lambda table: table["command"])
def test_every_key_has_its_released_value(program, table):
    rows = program.rows(*table["command"].split())
    assert len(rows) == len(table["rows"])
    for row, released in zip(rows, table["rows"], strict=True):
        assert row.keys() >= released.keys()
        if released is TABLES[0]["rows"][8] and row["matched"] == OTHER_TIE["matched"]:
            released = released | OTHER_TIE
        # Lanczos steps magnify rounding: the release itself differs by 4e-7 between processors.
        slack = 2e-6 if (row.get("class"), row.get("result")) == ("H_inf", "theorem-3") else 1e-9
        # EM in single precision rounds differently on each processor.
        share = 1e-3 if "inside-outside" in table["command"] else 1e-6
        for key in released.keys() - PROSE:
            value = released[key]
            close = (
                pytest.approx(value, rel=share, abs=slack) if isinstance(value, float) else value
            )
            assert row[key] == close, key
    if table["command"].startswith("run"):
        assert set(table["run_files"]) <= {path.name for path in Path("out").iterdir()}


@pytest.mark.parametrize(("line", "digest"), of_both("texts"))
def test_written_trees_are_the_released_ones(program, line, digest):
    written = program(*line.split()).stdout
    assert hashlib.sha256(written.encode()).hexdigest() == digest


def test_python_calls_give_the_commands_figures(flights):
    released = {row["inducer"]: row["f1"] for row in TABLES[3]["rows"]}
    frame = gi_eval.score(flights, ["ccm", "lookup"], labelled=0.3, seed=4)
    assert dict(zip(frame.inducer, frame.f1, strict=True)) == pytest.approx(released)
    assert {"signature", "notes"} <= frame.attrs.keys()
    induced = gi_eval.induce(flights, "abl")
    assert list(induced.columns[:3]) == ["id", "tokens", "spans"]
    assert gi_eval.score(flights, predictions=induced).f1[0] == TABLES[0]["rows"][5]["f1"]
    assert gi_eval.spectral(flights, states=4).attrs["automaton"].states == 4
