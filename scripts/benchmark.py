"""Time gi-eval beside its peers, or on large corpora; see --help."""

import shlex
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import click

from scripts.benchmarks import scale as at_scale
from scripts.benchmarks.timing import (
    GI_EVAL,
    Command,
    Timing,
    cold,
    figure,
    median,
    once,
    ratio,
    warm,
)

CONTENDER = (sys.executable, "-m", "scripts.benchmarks.contenders")
EXISTING = click.Path(exists=True, resolve_path=True, path_type=Path)

Row = tuple[object, ...]


@click.group()
def main() -> None:
    """Each command prints a Markdown table. Run nothing else meanwhile."""


@main.command()
@click.option("--abl", type=EXISTING, help="Folder of abl_align and abl_select.")
def peers(abl: Path | None) -> None:
    """Each pair, side by side. A peer that is not given is left out."""
    _print(("Work", "Peer", "gi-eval", "Times faster", "gi-eval, cold"), _pairs(abl))


@main.command()
@click.option("--evalb", type=EXISTING, required=True, help="The EVALB program.")
def scoring(evalb: Path) -> None:
    """Scoring synthetic outputs of a parser, beside EVALB and beside the scorer of UD."""
    with tempfile.TemporaryDirectory() as folder:
        once((sys.executable, "-m", "scripts.benchmarks.parser_outputs", folder))
        header = ("Work", "Peer", "gi-eval", "Times faster")
        _print(header, _beside_scorers(evalb, Path(folder)))


@main.command()
@click.option("--icepahc", type=EXISTING, help="Folder of all of IcePaHC, for a further column.")
@click.option("--only", default="", help="A pattern that picks the commands.")
def scale(icepahc: Path | None, only: str) -> None:
    """Processor time on ptb-sample, and on a synthetic treebank ten times as large."""
    header = ("Command", "3,901 trees", "39,010 trees", "Times slower", "IcePaHC")
    with _inputs() as folder:
        _print(header, at_scale.rows(Path(folder), icepahc, only))


@main.command()
@click.option("--only", default="", help="A pattern that picks the rows.")
def others(only: str) -> None:
    """The same for other kinds of file, learners of strings and a pretrained model."""
    with _inputs() as folder:
        header = ("Work", "At that size", "At ten times that", "Times slower")
        _print(header, at_scale.other_rows(Path(folder), only))


@main.command()
def seeds() -> None:
    """How the time of `score` grows with the number of seeds or files."""
    with tempfile.TemporaryDirectory() as folder:
        _print(("Work", "50", "200", "Times slower"), _by_seeds(Path(folder)))


@main.command()
def decoding() -> None:
    """Processor time of `score` in a training loop, on 1,700 sentences of ptb-sample."""
    import numpy as np

    import gi_eval

    corpus = gi_eval.load_corpus(gi_eval.load_corpus("ptb-sample").to_nltk()[:1700])
    draw, lengths = np.random.default_rng(0).random, corpus.lengths

    def seconds(parses: object) -> float:
        start = time.process_time()
        gi_eval.score(corpus, predictions=parses)
        return time.process_time() - start

    given = {
        "distances": [{"distances": draw(n - 1)} for n in lengths],
        "scores": [{"scores": draw((n + 1, n + 1))} for n in lengths],
    }
    times = {key: [seconds(parses) for _ in range(6)][1:] for key, parses in given.items()}
    _print(("Given", "Once warm"), ((key, f"{np.median(t):.2f} s") for key, t in times.items()))


def _by_seeds(folder: Path) -> Iterator[Row]:
    score = (*GI_EVAL, "score", "ptb-sample")
    few, many = (warm((*score, "-i", "random", "--seeds", count)) for count in (50, 200))
    yield "`score ptb-sample -i random --seeds N`", few, many, ratio(many, few)
    once((*CONTENDER, "write_random_trees", folder, 200))
    few, many = (warm((*score, f"seeds={folder}/{files}")) for files in ("0[0-4]?.mrg", "*.mrg"))
    yield "`score ptb-sample`, N files of one system", few, many, ratio(many, few)


def _pairs(abl: Path | None) -> Iterator[Row]:
    with _inputs() as name:
        folder = Path(name)
        if abl:
            stages = (
                [abl / "abl_align", "-a", "wm", "-p", "u", "-i", folder / "sample.txt"],
                [abl / "abl_select", "-s", "l"],
            )
            pipeline = " | ".join(shlex.join(map(str, stage)) for stage in stages)
            original = warm(["bash", "-o", "pipefail", "-c", pipeline])
            induce = (*GI_EVAL, "induce", "-i", "abl", "--to", "abl", "--punctuation", "keep")
            yield _pair("ABL, 3,901 sentences", original, (*induce, folder / "sample.txt"))
            large = warm((*induce, folder / "large.txt"))
            yield (
                "ABL, 40,000 sentences (peer: 3,901)",
                original,
                large,
                ratio(original, large),
                "",
            )
        theirs = warm((*CONTENDER, "load_with_nltk", folder / "indented.mrg"))
        ours = (*CONTENDER, "load_with_gi_eval", folder / "indented.mrg")
        yield _pair("Loading 39,140 Penn trees", theirs, ours)
    yield from _parsing()
    theirs = warm((*CONTENDER, "signs_with_numpy"))
    for runs in (10_000, 1_000_000):
        signs = warm((*CONTENDER, "signs_with_gi_eval", runs))
        beside = (theirs, signs, ratio(theirs, signs)) if runs == 10_000 else ("", signs, "")
        yield f"{runs:,} runs of 54,692 signs", *beside, ""
    numpy, usage = warm((sys.executable, "-c", "import numpy")), warm((*GI_EVAL, "--help"))
    yield "`gi-eval --help` (peer: `import numpy`)", numpy, usage, ratio(numpy, usage), ""


def _beside_scorers(evalb: Path, folder: Path) -> Iterator[Row]:
    def thrice(*command: object) -> Timing:
        return median([once(command) for _ in range(3)])

    score, peer = (*GI_EVAL, "score"), (evalb, "-p", folder / "collins.prm")
    gold, files = folder / "gold.mrg", sorted(folder.glob("seed*.mrg"))
    seeds, as_evalb = f"parser={folder}/seed*.mrg", ("--protocol", "evalb")
    # This compiles.
    once((*score, gold, f"two={files[0]},{files[1]}", files[2]))
    loop = f'for file; do {shlex.join(map(str, (*peer, gold)))} "$file"; done'
    theirs = thrice("sh", "-c", loop, "sh", *files)
    for work, arguments in {
        "100 files of 2,400 trees, `--no-significance`": (*files, *as_evalb, "--no-significance"),
        "The same with intervals, and tests of all 4,950 pairs": (*files, *as_evalb),
        "The same as seeds of one system": (seeds, *as_evalb),
        "The same seeds under the default protocol": (seeds,),
    }.items():
        ours = thrice(*score, gold, *arguments)
        yield work, theirs, ours, ratio(theirs, ours)
    seconds = []
    for copies in (10, 40):
        pair = folder / f"gold-x{copies}.mrg", folder / f"test-x{copies}.mrg"
        theirs, ours = thrice(*peer, *pair), thrice(*score, *pair, *as_evalb)
        seconds.append((theirs.seconds, ours.seconds))
        yield f"One file of {3_914 * copies:,} trees", theirs, ours, ratio(theirs, ours)
    slow, fast = (many - few for few, many in zip(*seconds, strict=True))
    yield "The further trees", f"{figure(slow)} s", f"{figure(fast)} s", figure(slow / fast)
    pair = folder / "gold.conllu", folder / "test.conllu"
    theirs = once((Path(sys.executable).with_name("udeval"), *pair))
    ours = thrice(*score, *pair, "--protocol", "conll18")
    yield "10,000 sentences with other tokens, beside `udeval`", theirs, ours, ratio(theirs, ours)


def _parsing() -> Iterator[Row]:
    theirs = warm((*CONTENDER, "parse", "nltk"))
    yield _pair("PCFG parsing, 542 sentences", theirs, (*CONTENDER, "parse", "gi-eval"))
    ours = once((*CONTENDER, "parse", "gi-eval"))
    (slow, their_total), (fast, our_total) = (map(float, t.output.split()) for t in (theirs, ours))
    if abs(their_total - our_total) > 1e-5:
        sys.exit(f"the parsers disagree: {their_total} against {our_total}")
    yield "The same, parsing alone", f"{slow:.3g} s", f"{fast:.3g} s", f"{slow / fast:,.0f}", ""


def _inputs() -> tempfile.TemporaryDirectory[str]:
    folder = tempfile.TemporaryDirectory()
    once((sys.executable, "-m", "scripts.benchmarks.inputs", folder.name))
    return folder


def _pair(work: str, theirs: Timing, command: Command) -> Row:
    once(command)
    ours = warm(command)
    return work, theirs, ours, ratio(theirs, ours), f"{figure(cold(command).seconds)} s"


def _print(header: Row, rows: Iterator[Row]) -> None:
    print(f"| {' | '.join(map(str, header))} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


if __name__ == "__main__":
    main()
