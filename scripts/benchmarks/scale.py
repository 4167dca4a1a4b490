"""Each command on one core, at its usual size and at ten times that."""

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
    "show -i chunker --categories 5",
    "score -i inside-outside:epochs=2 --metric classes",
    "score -i inside-outside",
    "score -i neural-pcfg",
    "score -i ensemble",
)
# {times} is 1 or 10, and the files of that size are in {x}.
OTHERS = {
    "CHAT, 3,901 utterances": "corpus {x}/talk.cha",
    "A CSV column, 3,901 rows": "corpus {x}/sheet.csv --column text",
    "Raw prose, 3,901 sentences": "corpus {x}/prose.txt --tokenise words",
    "3,901 trees with gaps": "score {x}/gaps.discbracket -i right --metric discontinuous",
    "Span scores of 3,901 sentences": "score {x}/gaps.discbracket {x}/scores.jsonl",
    "Four checkpoints of distances for those": "curve {x}/gaps.discbracket run={x}/epoch*",
    "1,000 minimal pairs, with `ngram`": "language {x}/pairs.jsonl -i ngram --train {x}/short.txt",
    "A `.dot` file of 100 states": "language tomita4 {x}/dfa.dot",
    "`rpni`, 1,000 strings": "language tomita4 -i rpni --sample-size {times}000",
    "`edsm`, 100 strings": "language tomita4 -i edsm --sample-size {times}00",
    "`alergia`, 1,000 strings": "language tomita4 -i alergia --sample-size {times}000",
    "`rpni`, two fits to noise on 100 strings": (
        "rademacher tomita4 -i rpni --kind refit --runs 2 --sample-size {times}00"
    ),
    "`pretrained` with DistilBERT, 390 sentences": (
        "induce {x}/short.txt -i pretrained:model=distilbert/distilbert-base-uncased"
    ),
}
_ONE_CORE = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


def rows(folder: Path, icepahc: Path | None, only: str) -> Iterator[tuple[str, ...]]:
    for line in filter(re.compile(only).search, COMMANDS):
        # So that no size pays for compiling.
        _timed(f"{line} --max-length 4", folder / "sample.mrg", folder)
        small, large = (_timed(line, folder / name, folder) for name in ("sample.mrg", "large.mrg"))
        whole = _cell(_timed(f"{line} --skip-bad", icepahc, folder)) if icepahc else ""
        shown = re.sub(r" -o \S+", "", line).replace("{corpus}", "CORPUS")
        yield f"`{shown}`", *_compared(small, large), whole


def other_rows(folder: Path, only: str) -> Iterator[tuple[str, ...]]:
    for work in filter(re.compile(only).search, OTHERS):
        words = OTHERS[work].split()
        # The first run compiles.
        _, small, large = (
            _on_one_core(*(word.format(times=times, x=folder / f"x{times}") for word in words))
            for times in (1, 1, 10)
        )
        yield work, *_compared(small, large)


def _compared(small: Timing, large: Timing) -> tuple[str, ...]:
    return _cell(small), _cell(large), figure(large.processor_seconds / small.processor_seconds)


def _timed(line: str, corpus: Path, folder: Path) -> Timing:
    out = folder / f"output-{len(list(folder.iterdir()))}"
    command, *options = (word.format(corpus=corpus, out=out) for word in line.split())
    return _on_one_core(command, corpus, *options)


def _on_one_core(command: str, *arguments: object) -> Timing:
    one_job = () if command in ("corpus", "spectral") else ("--jobs", 1)
    return once((*GI_EVAL, command, *arguments, *one_job), **_ONE_CORE)


def _cell(timing: Timing) -> str:
    return f"{figure(timing.processor_seconds)} s, {timing.megabytes:,.0f} MB"
