import importlib
import shlex
import sys
import time
from pathlib import Path

import pytest
from nltk import Tree

import gi_eval
from gi_eval.inducers.config import InducerConfig
from gi_eval.inducers.outside.classes import dependencies_of_object
from gi_eval.inducers.spec import Spec
from tests.support import OWLS, ROOT, is_running

RIGHT_BRANCHING = """
import sys
for line in open(sys.argv[1], encoding="utf-8"):
    words = line.split()
    print("".join(f"({word} " for word in words) + ")" * len(words))
"""
MEMORISER = """
import json, sys
known = {}
for record in map(json.loads, open(sys.argv[2])):
    known[tuple(record["tokens"])] = [span[:2] for span in record["spans"] if span[3] > 0]
with open(sys.argv[3], "w") as output:
    for words in map(str.split, open(sys.argv[1])):
        print(json.dumps({"tokens": words, "spans": known.get(tuple(words), [])}), file=output)
"""


class Right:
    def parse(self, sentences):
        return [[(start, len(words)) for start in range(len(words))] for words in sentences]


class Memoriser:
    supervision = "required"

    def fit(self, sentences, brackets):
        pairs = zip(sentences, brackets, strict=True)
        self.known = {tuple(w): [s[:2] for s in spans if s.sign > 0] for w, spans in pairs}

    def parse(self, sentences):
        return [self.known.get(tuple(words), []) for words in sentences]


@pytest.fixture
def command(save):
    def command(source, arguments="{input}", options=""):
        script = save("my program.py", source)
        return f"command:run={shlex.join([sys.executable, script])} {arguments}{options}"

    return command


def test_a_class_by_file_module_and_entry_point(small, save, monkeypatch):
    source = (ROOT / "examples/bigram_inducer.py").read_text()
    save("site/bigrams_of_mine.py", source)
    save("site/mine-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: mine\nVersion: 1\n")
    save(
        "site/mine-1.dist-info/entry_points.txt",
        "[gi_eval.inducers]\nmine = bigrams_of_mine:BigramInducer\n",
    )
    monkeypatch.syspath_prepend("site")
    names = [
        "site/bigrams_of_mine.py:BigramInducer",
        "bigrams_of_mine:BigramInducer",
        "bigrams_of_mine.BigramInducer",
        "mine",
    ]
    table = gi_eval.score(small, [*names, "mine:smoothing=50", "left"])
    assert table.f1[:4].nunique() == 1
    assert table.f1[4] != table.f1[0] > table.f1[5]
    assert "mine" in set(gi_eval.inventory().name)


def test_objects_and_programs_score_as_the_built_in_does(small, command):
    table = gi_eval.score(small, ["right", Right(), Right, command(RIGHT_BRANCHING)])
    assert table.matched.nunique() == table.predicted.nunique() == 1
    assert list(table.inducer[1:3]) == ["Right", "Right (2)"]


def test_outside_inducers_get_curves_gap_and_stability(small, command):
    inducers = ["right", Right(), command(RIGHT_BRANCHING)]
    assert (
        gi_eval.curve(small, inducers, sizes=[10, 30], repeats=1).groupby("size").f1.nunique().max()
        == 1
    )
    table = gi_eval.overfit(small, inducers, splits=2)
    assert table.stability.isna().tolist() == [False, False, True]
    assert set(table.stability[:2]) == {100}
    assert "no unseen sentence" in table.note[2]


def test_outside_learners_are_refitted(command):
    trees = [f"(S (P (A a{n}) (B b)) (Q (C c) (D d)))" for n in range(9)]
    inducers = [Memoriser, command(MEMORISER, "{input} {brackets} {output}")]
    table = gi_eval.rademacher_scores(
        map(Tree.fromstring, trees), inducers, kind="refit", runs=3, folds=2
    )
    assert list(table["mean"]) == [2, 2]
    assert list(table.f1) == [0, 0]


def test_an_object_is_never_changed_and_its_prints_stay_out_of_results(small, capsys):
    class Noisy(Right):
        def fit(self, sentences):
            print("epoch 1")
            self.fitted = True
            sentences[0].clear()

    inducer = Noisy()
    assert gi_eval.score(small, [inducer, "right"]).f1.nunique() == 1
    assert not hasattr(inducer, "fitted")
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("parse", "message"),
    [
        (lambda s: 1 / 0, "ZeroDivisionError.*test_adapters.py, line"),
        (lambda s: sys.exit(3), "SystemExit"),
        (lambda s: None, "0 parses for 60"),
        (lambda s: [[(0, 99)]] * len(s), r"span \(0, 99\) does not fit"),
        (lambda s: [[(0.5, 2)]] * len(s), "pairs or an nltk.Tree"),
        (lambda s: ["(a b)"] * len(s), "returned a string; with --lenient"),
        (lambda s: [Tree("S", ["x", "y"])] * len(s), "other words"),
    ],
)
def test_a_faulty_class_is_named_with_its_fault(small, parse, message):
    faulty = type("Faulty", (), {"parse": staticmethod(parse)})
    with pytest.raises(gi_eval.InducerError, match=f"Faulty: .*{message}"):
        gi_eval.score(small, faulty)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("sys.exit(3)", "status 3"),
        ("os.kill(os.getpid(), 9)", "signal 9"),
        ("time.sleep(60)", "time limit of 2 s"),
        ("print('(X (X other) (X words))')", "other words"),
        ("print('((the owl) (saw (2 mice)))')", "no prediction for sentence 2"),
        ("pass", "no trees"),
    ],
)
def test_a_faulty_program_gives_its_stderr_and_leaves_no_child(
    program, save, command, body, message
):
    source = f"""
import os, subprocess, sys, time
children = [subprocess.Popen(["sleep", "60"], start_new_session=own) for own in (False, True)]
open("children", "w").write(" ".join(str(child.pid) for child in children))
print("last words", file=sys.stderr, flush=True)
{body}
"""
    error = program.error("score", save("gold", OWLS), "-i", command(source, options=",timeout=2"))
    assert message in error
    assert "last words" in error
    children = list(map(int, Path("children").read_text().split()))
    for _ in range(100):
        if not (alive := [pid for pid in children if is_running(pid)]):
            break
        time.sleep(0.05)
    assert not alive


def test_no_shell_reads_the_template(small, command):
    spec = command(RIGHT_BRANCHING, "{input} ; touch pwned $(touch pwned) > pwned")
    assert gi_eval.score(small, [spec, "right"]).f1.nunique() == 1
    assert not Path("pwned").exists()


def identity_of(spec):
    config = InducerConfig.of(spec)
    return config.identity + config.dependencies.digest


def test_identity_ignores_spelling_and_follows_the_users_code(save, command):
    same = ["pcfg:horizontal=1,parent=true", "pcfg:parent=yes, horizontal=1,label=mine"]
    assert len({identity_of(spec) for spec in same}) == 1
    assert identity_of("abl") == identity_of("abl:select=leaf")
    assert identity_of(command("pass")) != identity_of(command("pass  # edited"))
    source = "class A:\n    def parse(self, sentences): ..."
    before = identity_of(save("a.py", source) + ":A")
    assert identity_of(save("a.py", source + "  # edited") + ":A") != before


@pytest.mark.parametrize("value", ["a b,c", "x,y=z", 'say "a",b=c', "'quoted' {input}"])
def test_any_value_survives_a_spec(value):
    spec = Spec("command", {"run": value, "timeout": "5"})
    assert Spec.parse(str(spec)) == spec


def test_identity_follows_a_named_file_and_the_loaded_code(save, command, monkeypatch):
    spec, _ = command("pass", "--config=settings"), save("settings", "one")
    before = identity_of(spec)
    save("settings", "two")
    assert identity_of(spec) != before

    # As in a notebook, where the loaded code is not what any file says.
    monkeypatch.syspath_prepend(Path.cwd())
    save("edited_in_memory.py", "class A:\n    def parse(self, sentences): return 1")
    kind = importlib.import_module("edited_in_memory").A
    before = dependencies_of_object(kind()).digest
    assert dependencies_of_object(kind()).digest == before
    kind.parse = lambda self, sentences: 2
    assert dependencies_of_object(kind()).digest != before


def test_a_program_may_write_bracket_words_as_it_got_them(save, command):
    gold = save("gold", "(S (NN owls) (P (-LRB- -LRB-) (NN birds) (-RRB- -RRB-)) (VB eat))")
    table = gi_eval.score(gold, ["right", command(RIGHT_BRANCHING)], punctuation="keep")
    assert list(table.predicted) == [3, 3]
