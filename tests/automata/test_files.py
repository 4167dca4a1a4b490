"""Automata written and read back, and read from other programs' files."""

import math
import shutil
import subprocess
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import gi_eval
from gi_eval import WFA, InputError

STRINGS = [list(string) for n in range(5) for string in product(["a", "#", "1"], repeat=n)]
PAUTOMAC = (
    "I: (state)\n(0) 1\nF: (state)\n(0) 0.25\nS: (state,symbol)\n(0,1) 1\nT: (s,a,s)\n(0,1,0) 1\n"
)
LEARNLIB = """digraph g {

\ts0 [shape="doublecircle" label="s0"];
\ts1 [shape="circle" label="s1"];
\ts0 -> s1 [label="1"];
\ts1 -> s0 [label="1"];

__start0 [label="" shape="none" width="0" height="0"];
__start0 -> s0;

}
"""
needs_openfst = pytest.mark.skipif(not shutil.which("fstcompile"), reason="it needs OpenFst")


@pytest.mark.parametrize("suffix", ["json", "att"])
@pytest.mark.parametrize("seed", range(30))
def test_an_automaton_survives_writing_and_reading(suffix, seed):
    random = np.random.default_rng(seed)
    n = random.integers(1, 4)

    def weights(*shape):
        return random.normal(size=shape) * (random.random(shape) < 0.6)

    initial = weights(n) if seed % 2 else np.eye(n)[0]
    automaton = WFA(initial, {a: weights(n, n) for a in ("a", "#", "1")}, weights(n))
    automaton.save(f"saved.{suffix}")
    again = WFA.load(f"saved.{suffix}")
    assert again.evaluate(STRINGS) == pytest.approx(automaton.evaluate(STRINGS), rel=1e-12)


@pytest.mark.parametrize("weight", [5e-324, 1e-310, 1.7e308])
def test_any_float_survives_as_a_cost(weight):
    WFA([1], {"a": [[weight]]}, [1]).save("saved.att")
    assert WFA.load("saved.att").transitions["a"][0, 0] == pytest.approx(weight, rel=1e-12, abs=0)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("3 7 1\n7 7 1\n7\n", [0, 1, 1]),
        ("0 0 1 1\n0\n", [1, 1, 1]),
        ("# semiring: real\n0 0 1 0.5\n0 0.25\n", [0.25, 0.125, 0.0625]),
        (f"# semiring: log\n0 0 1 1 {math.log(2)}\n0 0\n", [1, 0.5, 0.25]),
        ("# semiring: real\n0 0 <eps> 0.5\n0 1 1 0.5\n1\n", [0, 1, 0]),
        ("\ufeff0\t0\t1\r\n0\r\n", [1, 1, 1]),
        ("0 1 1 1 0.000000\n1 0.000000\n", [0, 1, 0]),
        ("0 1 1 0.5\n1 2 1 0.5\n1\n2 Infinity\n", [0, math.exp(-0.5), 0]),
        ("# semiring: tropical\n0 1 0 1.0\n1 2 1 1.0\n1 3 1 1.0\n2\n", [0, math.exp(-2), 0]),
        ("# epsilon: <eps>\n0 1 0\n0 0 1\n0\n", [1, 1, 1]),
        (LEARNLIB, [1, 0, 1]),
        (PAUTOMAC, [0.25, 0.25 * 0.75, 0.25 * 0.75**2]),
    ],
)
def test_other_programs_files(save, text, values):
    assert WFA.load(save("file", text)).evaluate([[], ["1"], ["1", "1"]]) == pytest.approx(values)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0 1 a b 0.5\n1\n", "transducer"),
        ("0 1 a b\n1\n", "transducer"),
        ("0 1 a\n", "no final state"),
        ("# semiring: max\n0 1 a\n1\n", "semiring"),
        ("0 0 a a 0.5\n0\n", "--semiring"),
        ("0 1 1 2\n1\n", "transducer"),
        ("0 1 1 2 0.5\n1\n", "transducer"),
        ("0 1 0\n1 1 1\n1\n", "epsilon"),
        ("# semiring: tropical\n0 1 a 1\n0 2 a 2\n1\n2\n", "several paths"),
        ("# semiring: tropical\n0 1 a 1\n0 1 a 2\n1\n", "several paths"),
        ("digraph g { a -> ", "Graphviz"),
        ('digraph g { __start0 -> a; a -> a [label="x/1"] }', "Mealy"),
        ("digraph g { __start0 -> a; a -> a [label=x]; a -> b [label=x] }", "two arcs"),
        ("digraph g { __start0 -> a; a -> a [label=x] }", "no accepting"),
        ("0 0 <eps>\n0 1 a\n1\n", "cycle"),
        ("0 1 a a nan\n1\n", "line 1"),
        ("some prose\n", "line 1"),
        (PAUTOMAC.rpartition("(0,1,0)")[0], "is the file complete"),
        (PAUTOMAC + "(0,1,0) 1\n", "twice"),
    ],
)
def test_a_bad_file(save, text, message):
    with pytest.raises(InputError, match=message):
        WFA.load(save("file", text))


def shell(command, text=""):
    done = subprocess.run(command, shell=True, input=text, capture_output=True, text=True)
    assert done.returncode == 0 and not done.stderr, done.stderr
    return done.stdout


def by_openfst(compiled, labels, kind):
    """The value of one string: the weight of all paths of its product with the automaton."""
    path = "".join(f"{i} {i + 1} {a} {a}\n" for i, a in enumerate(labels)) + f"{len(labels)}\n"
    printed = shell(
        f"fstcompile --arc_type={kind} | fstcompose - {compiled} | "
        "fstshortestdistance --reverse --delta=1e-12",
        path,
    )
    return math.exp(-float(printed.split()[1])) if printed else 0.0


@needs_openfst
@pytest.mark.parametrize("alphabet", [("1", "2"), ("0", "1"), ("a", "(")])
def test_openfst_gives_the_values_of_what_we_write(alphabet):
    random = np.random.default_rng(ord(alphabet[0]))
    matrices = {a: random.random((3, 3)) * (random.random((3, 3)) < 0.7) for a in alphabet}
    automaton = WFA([0.2, 0, 1.5], matrices, [0.3, 0.1, 0])
    automaton.save("a.att")
    tables = "--isymbols=a.att.syms --osymbols=a.att.syms" * Path("a.att.syms").exists()
    shell(f"fstcompile --arc_type=log64 {tables} a.att | fstarcsort > a.fst")
    numbers = [random.integers(1, 3, length).tolist() for length in range(5)]
    strings = [[alphabet[number - 1] for number in each] for each in numbers]
    theirs = [by_openfst("a.fst", each, "log64") for each in numbers]
    assert automaton.evaluate(strings) == pytest.approx(theirs, rel=1e-6)
    Path("b.att").write_text(shell(f"fstprint {tables} a.fst"))
    assert WFA.load("b.att").evaluate(strings) == pytest.approx(theirs, rel=1e-6)


@needs_openfst
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("kind", "semiring"), [("log", "log"), ("standard", "tropical")])
def test_we_give_the_values_of_what_openfst_writes(seed, kind, semiring):
    random = np.random.default_rng(seed)
    # Arcs lead forward, so that the automaton can be made deterministic. Label 0 is epsilon.
    arcs = [(q, r, random.integers(3)) for q in range(5) for r in range(q + 1, 6) for _ in "12"]
    text = "".join(f"{q} {r} {a} {a} {random.random():.3f}\n" for q, r, a in arcs) + "5 0.5\n"
    shell(f"fstcompile --arc_type={kind} | fstarcsort > a.fst", text)
    simplify = (
        "fstrmepsilon a.fst | fstdeterminize --delta=1e-7" if kind == "standard" else "cat a.fst"
    )
    Path("a.att").write_text(shell(f"{simplify} | fstprint {'--acceptor' * (seed % 2)}"))
    numbers = [random.integers(1, 3, length).tolist() for length in range(4)]
    ours = WFA.load("a.att", semiring).evaluate([list(map(str, each)) for each in numbers])
    assert ours == pytest.approx([by_openfst("a.fst", each, kind) for each in numbers], rel=1e-4)
    assert ours.any()


@pytest.mark.parametrize(
    "text",
    [
        "0\t1\ta\ta\t0.000000\n1\t2\tb\tb\t0.000000\n1\t0.000000\n2\t0.000000\n",
        "digraph g {\nq0 [label=q0]\nq1 [label=q1, shape=doublecircle]\n"
        "q2 [label=q2, shape=doublecircle]\nq0 -> q1 [label=a]\nq1 -> q2 [label=b]\n"
        '__start0 [label="", shape=none]\n__start0 -> q0 [label=""]\n}\n',
    ],
)
def test_an_acceptor_labels_its_strings(save, text):
    test = save("strings.tsv", "ab\tTRUE\na\tTRUE\nba\tFALSE\nb\tFALSE\n")
    assert gi_eval.language(test, save("automaton", text), jobs=1).accuracy[0] == 100


def test_a_dfa_that_aalpy_saved():
    learners = pytest.importorskip("aalpy.learning_algs")
    data = [(tuple(s), s.count("a") % 3 == 1) for s in STRINGS]
    learners.run_RPNI(data, "dfa", print_info=False).save("learnt")
    assert WFA.load("learnt.dot").evaluate(STRINGS).tolist() == [label for _, label in data]


@pytest.mark.parametrize("unlikely", [1e-3, 1e-200])
def test_a_far_less_likely_path_is_not_lost(unlikely):
    automaton = WFA(
        [0.5, 0.5], {"a": [[0.9, 0], [0, unlikely]], "b": [[0, 0], [0, 0.5]]}, [0.1, 0.4]
    )
    exact = -(200 * math.log2(unlikely) + math.log2(0.5 * 0.5 * 0.4)) / 202
    found = gi_eval.language([["a"] * 200 + ["b"]], automaton, jobs=1)
    assert found.log_loss[0] == pytest.approx(exact)


def test_a_drawing():
    WFA([1, 0], {'"': [[0, 0.5], [0, 0]]}, [0, 0.25]).save("a.dot")
    text = Path("a.dot").read_text()
    assert '0 -> 1 [label="\\" / 0.5"];' in text
    assert text.count("doublecircle") == 1
    with pytest.raises(InputError, match="drawing"):
        WFA.load("a.dot")
    if shutil.which("dot"):
        subprocess.run(["dot", "-Tsvg", "-O", "a.dot"], check=True)
