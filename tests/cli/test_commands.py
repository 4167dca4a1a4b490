import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import gi_eval
from tests.support import OWLS

SCORE = "inducer sentences matched gold predicted precision recall f1 sentence_f1"
RADEMACHER = "inducer kind n runs mean sd se chance"
BOUNDS = "class result kind value doubled vacuous m alphabet L M W W_lower"
TABLES = {
    "score owls -i left right": SCORE,
    "compare owls -i left -i right": "inducer versus difference p p_holm",
    "show owls -i left": "inducer sentence tokens matched missed crossing extra",
    "rademacher owls -i left --delta 0.1": RADEMACHER,
    "rademacher owls -i lookup --kind refit,family,transductive --runs 1 --by width": RADEMACHER,
    "curve owls -i abl --sizes 1 3": f"{RADEMACHER} size f1",
    "overfit owls -i abl --splits 2": "inducer gap stability",
    "bounds owls --states 1,2 --radius 0.5,1e30,fit": BOUNDS,
    "spectral owls --states 2 -o wfa.json": "states m alphabet",
    "corpus owls": "sentences words constituents",
    "list": "kind name summary",
}


@pytest.fixture(autouse=True)
def _files(save):
    save("owls", OWLS)
    save("text", "a b c\na d c\nb c d\n")


@pytest.mark.parametrize("line", TABLES)
def test_every_table_in_every_format(program, line):
    def refuse(constant):
        raise AssertionError(constant)

    result = json.loads(program(*line.split(), "--format", "json").stdout, parse_constant=refuse)
    assert result["format"] == 1
    assert all(row.keys() >= set(TABLES[line].split()) for row in result["rows"])
    rows = list(csv.DictReader(io.StringIO(program(*line.split(), "--format", "csv").stdout)))
    assert [row["signature"] for row in rows] == [result["signature"]] * len(result["rows"])
    for name in ("text", "markdown", "latex"):
        assert f"gi-eval:{gi_eval.__version__}" in program(*line.split(), "--format", name).stdout


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("score gone.mrg -i left", "no such file"),
        ("score ptb-sampel -i left", "did you mean ptb-sample"),
        ("score ud-atis:tset -i left", "did you mean test"),
        ("score owls gone.mrg", "no such file"),
        ("score owls", "nothing to measure"),
        ("score owls -i rihgt", "did you mean right"),
        ("score owls -i abl:first", "key=value"),
        ("score owls -i abl:select=frist", "did you mean first"),
        ("score owls -i abl:select=first,select=leaf", "twice"),
        ("score owls -i pcfg:horizontal=x", "whole number"),
        ("score owls -i ccm:constituent=nan", "finite"),
        ("score owls -i gone.py:A", "no such file"),
        ("score owls -i gone.A", "No module named"),
        ("score owls -i command:run=./gone", "not found"),
        ("score owls -i left --protocol klien2004", "did you mean klein2004"),
        ("score owls -i left --max-length 0", "--max-length"),
        ("score owls -i left --max-length 2", "--max-length 2"),
        ("score owls -i left --seed -1", "--seed"),
        ("score owls -i left --jobs 0", "--jobs"),
        ("score owls -i left --from xml", "unknown format"),
        ("score owls -i left --encoding klingon", "unknown text encoding"),
        ("score owls -i ccm --supervised-fraction 0", "between 0 and 1"),
        ("score owls -i pcfg --train text", "tokens=words"),
        ("rademacher text -i lookup --kind refit", "overfit"),
        ("rademacher owls -i lookup --kind transductive --transductive-fraction 0", "--kind refit"),
        ("rademacher owls -i left --kind transductive --delta 0.1", "fixed, family, refit"),
        ("rademacher owls -i left --runs 0", "--runs"),
        ("rademacher owls -i left --runs 1000000000", "limit"),
        ("rademacher owls -i lookup --kind refit --runs 1000000", "limit"),
        ("rademacher owls -i left --delta 1", "--delta"),
        ("curve owls -i left --sizes 9", "more than the 3 sentences"),
        ("curve owls -i left --sizes x", "--sizes"),
        ("bounds owls --radius 0", "--radius"),
        ("bounds owls --norm 0.5", "--norm"),
        ("bounds text --sample constituents", "--sample sentences"),
        ("bounds text --tokens tags", "no tags"),
        ("bounds owls --automaton owls", "JSON"),
        ("induce text -i pcfg:tokens=words", "--train"),
        ("induce text -i oracle", "gold trees"),
        ("induce flights -i abl:select=none", "abl and jsonl"),
        ("induce text -i left -o gone/file", "cannot write"),
        ("show owls -i left --sentence 2", "not scored"),
        ("show owls -i left --image x.bmp", ".png"),
        ("report .", "no finished run"),
    ],
)
def test_bad_input_exits_2_with_its_cause(program, line, message):
    assert message in program.error(*line.split())


@pytest.mark.parametrize("to", ["ptb", "abl", "jsonl"])
@pytest.mark.parametrize("inducer", ["abl", "pcfg"])
def test_induced_files_score_as_their_inducer(program, to, inducer):
    program("induce", "flights", "-i", inducer, "--to", to, "-o", "out")
    from_file, direct = program.rows("score", "flights", "out", "-i", inducer)
    assert [from_file[key] for key in SCORE.split()[1:]] == [
        direct[key] for key in SCORE.split()[1:]
    ]


def test_standard_input_and_the_cleaned_corpus(program):
    result = program("corpus", "-", "--to", "text", stdin=OWLS)
    assert result.stdout == "the owl saw 2 mice\nthe naïve cat napped here\nbats fly at night\n"
    assert "Left out 1 sentence" in result.stderr
    assert program("corpus", "owls", "--to", "text", "--quiet").stderr == ""


def test_show_tells_the_fates_apart(program):
    result = program("show", "owls", "-i", "right", "--sentence", 1, "--image", "tree.png")
    assert result.stdout.split("\n")[:9] == [
        "right, sentence 1: F1 66.7",
        "",
        "        [====VP====]",
        "[..NP.]     [==NP==]",
        "the owl saw 2   mice",
        "            [======]",
        "        [==========]",
        "    [xxxxxxxxxxxxxx]",
        "",
    ]
    assert Path("tree.png").read_bytes().startswith(b"\x89PNG")
    assert program.rows("show", "owls", "-i", "right", "--worst", 1)[0]["sentence"] == 3


def test_a_learnt_automaton_gets_its_classes_and_the_split_attains_w(program, save):
    save("strings", "6 2\n0\n1 0\n1 0\n2 0 1\n2 0 1\n1 1\n")
    program("spectral", "strings", "--states", 3, "-o", "wfa.json")
    assert gi_eval.WFA.load("wfa.json").evaluate([[], ["0"]]) == pytest.approx([1 / 6, 1 / 3])
    rows = program.rows("bounds", "strings", "--automaton", "wfa.json", "--split", "split")
    assert next(row for row in rows if row["class"] == "R_1")["radius"] == pytest.approx(1)
    cuts = [json.loads(line) for line in Path("split").read_text().splitlines()]
    sides = [[cut[side] for cut in cuts] for side in ("prefix", "suffix")]
    assert max(side.count(affix) for side in sides for affix in side) == rows[0]["W"]


def python(code, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, env=os.environ | environment
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_command_imports_only_what_it_uses():
    def loaded(*arguments):
        code = (
            f"import sys; from gi_eval.cli.main import cli; cli({arguments}, standalone_mode=False)"
        )
        return set(python(f"{code}; print(*sys.modules)").decode().split())

    assert not loaded("--help") & {"numpy", "numba", "pandas"}
    assert not loaded("score", "owls", "owls") & {"pandas", "nltk", "matplotlib", "scipy.optimize"}


def test_output_is_utf8_under_any_locale():
    code = "from gi_eval.cli.main import cli; cli('corpus owls --to text'.split())"
    assert "naïve".encode() in python(code, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
