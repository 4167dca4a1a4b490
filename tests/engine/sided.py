"""A user's inducer that branches left or right, and quick ways to run it."""

import subprocess
import sys

import gi_eval

QUICK = {"kind": "fixed", "sizes": [60], "bounds": False, "out": "out"}
QUICK_FLAGS = ["--kind", "fixed", "--sizes", "60", "--no-bounds", "--out", "out"]
GI_EVAL = [sys.executable, "-m", "gi_eval"]
SPANS = "[[(0, i) if {} == 'left' else (i, len(s)) for i in range(len(s))] for s in sentences]"


def inducer(side="'right'", top="", fit="pass", init=""):
    return f"""
import os, sys, time
{top}
class M:
    def __init__(self, {init or "unused=0"}):
        self.options = locals()
    def fit(self, sentences, seed):
        {fit}
    def parse(self, sentences):
        return {SPANS.format(side)}
"""


def run(spec, **options):
    return gi_eval.run("trees", spec, **QUICK | options)


def shell(*arguments):
    return subprocess.run([*GI_EVAL, *arguments], capture_output=True, text=True, timeout=170)
