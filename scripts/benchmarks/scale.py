"""Each command on one core, on corpora of three sizes."""

import re
from collections.abc import Iterator
from pathlib import Path

from scripts.benchmarks.timing import GI_EVAL, Timing, figure, once

# CORPUS goes after the first word, and wherever {corpus} stands.
COMMANDS = (
    "corpus",
    "score -i right -i random",
    "score -i right -i random --seeds 5 --average",
    "score -i oracle -i right --metric sentence-f1,labels,branching",
    "score -i punct",
    "score -i chunker",
    "score -i abl",
    "score -i emile",
    "score -i ccm:smoothing=width",
    "score -i pcfg:horizontal=0",
    "compare -i left -i right",
    "agree -i right -i random --seeds 5",
    "show -i right",
    "rademacher -i right --runs 10000",
    "rademacher -i lookup --kind refit --runs 5",
    "rademacher -i chunker --kind taught --runs 1",
    "curve -i lookup",
    "overfit -i chunker --splits 3",
    "bounds",
    "spectral --states 10 -o {out}",
    "language -i ngram --train {corpus} --tokens tags",
    "language -i spectral --train {corpus} --tokens tags",
    "induce -i chunker --to grammar",
    "train -i chunker -o {out}",
    "score -i dmv --max-length 20 --train-max-length 10",
    "score -i head-random",
    "score -i right --metric discontinuous",
    "score -i ngram -i chunker --metric compression",
    "rademacher -i chunker --kind memorised --runs 4",
    "show -i right --errors 10",
    "score -i inside-outside",
    "score -i neural-pcfg",
    "score -i ensemble",
)
_ONE_CORE = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


def rows(folder: Path, icepahc: Path | None, only: str) -> Iterator[tuple[str, ...]]:
    for line in filter(re.compile(only).search, COMMANDS):
        # So that no size pays for compiling.
        _timed(f"{line} --max-length 4", folder / "sample.mrg", folder)
        small, large = (_timed(line, folder / name, folder) for name in ("sample.mrg", "large.mrg"))
        whole = _cell(_timed(f"{line} --skip-bad", icepahc, folder)) if icepahc else ""
        slower = figure(large.processor_seconds / small.processor_seconds)
        shown = re.sub(r" -o \S+", "", line).replace("{corpus}", "CORPUS")
        yield f"`{shown}`", _cell(small), _cell(large), slower, whole


def _timed(line: str, corpus: Path, folder: Path) -> Timing:
    out = folder / f"output-{len(list(folder.iterdir()))}"
    command, *options = (word.format(corpus=corpus, out=out) for word in line.split())
    one_job = () if command in ("corpus", "spectral") else ("--jobs", 1)
    return once((*GI_EVAL, command, corpus, *options, *one_job), **_ONE_CORE)


def _cell(timing: Timing) -> str:
    return f"{figure(timing.processor_seconds)} s, {timing.megabytes:,.0f} MB"
