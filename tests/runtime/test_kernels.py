"""Kernels give the same figures uncompiled, and a damaged cache is explained."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import write_corpus

PROGRAM = """
from gi_eval.runtime.kernels import kernel

@kernel
def add(number):
    return number + 1

print(add(40))
"""


def python(*arguments, **environment):
    return subprocess.run(
        [sys.executable, *arguments], env=os.environ | environment, capture_output=True, text=True
    )


def test_the_figures_are_the_same_without_the_compiler(save, small, program):
    line = ["score", save("trees", write_corpus(small, "ptb")), "--max-length", "6", "--folds", "2"]
    line += ["-i", "abl", "pcfg", "random", "ccm", "chunker", "--format", "json"]
    done = python("-m", "gi_eval", *line, NUMBA_DISABLE_JIT="1")
    assert done.stdout, done.stderr
    assert json.loads(done.stdout)["rows"] == json.loads(program(*line).stdout)["rows"]


def test_a_grammar_with_no_wide_symbol_is_parsed_without_the_compiler(save):
    line = ["score", save("trees", "(S (A a) (X (B b) (C c)))\n" * 2), "-i", "pcfg"]
    assert "100.00" in python("-m", "gi_eval", *line, NUMBA_DISABLE_JIT="1").stdout


@pytest.mark.parametrize(("suffix", "kept"), [("nbi", 0), ("nbi", 40), ("nbc", 0), ("nbc", 900)])
def test_a_damaged_cache_is_named(save, tmp_path, suffix, kept):
    cache = str(tmp_path / "cache")
    assert python(save("program.py", PROGRAM), NUMBA_CACHE_DIR=cache).stdout == "41\n"
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[:kept])
    message = python("program.py", NUMBA_CACHE_DIR=cache).stderr
    assert f"GiEvalError: cannot use the compiled code in {file.parent}" in message
