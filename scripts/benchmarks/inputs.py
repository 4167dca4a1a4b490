"""The files that the benchmarks read, made from ptb-sample. Run as a program, with a folder."""

import random
import sys
import zipfile
from pathlib import Path

import gi_eval
from gi_eval.data.protocol import COLLINS
from gi_eval.formats.base import Parsed
from gi_eval.formats.registry import write
from gi_eval.loading import catalogue

LARGE = 40_000


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    corpus = gi_eval.load_corpus("ptb-sample")
    (folder / "sample.txt").write_text(write(Parsed.of_corpus(corpus, "text"), "text"))
    (folder / "large.txt").write_text("".join(_spliced(list(corpus.words))))
    (folder / "sample.mrg").write_text(write(Parsed.of_corpus(corpus, "ptb"), "ptb"))
    (folder / "large.mrg").write_text(
        "".join(_varied(write(Parsed.of_corpus(corpus, "ptb"), "ptb")))
    )
    (folder / "indented.mrg").write_bytes(_penn_files() * 10)
    settings = [f"DELETE_LABEL {label}" for label in sorted(COLLINS.deleted)]
    settings += [f"DELETE_LABEL_FOR_LENGTH {label}" for label in COLLINS.deleted_for_length]
    settings += [f"EQ_LABEL {' '.join(pair)}" for pair in COLLINS.equal_labels]
    (folder / "collins.prm").write_text("".join(f"{line}\n" for line in settings))


def _spliced(sentences: list[list[str]]) -> dict[str, None]:
    """Synthetic and distinct: the first half of one sentence, and the second of one as long."""
    source, lines = random.Random(0), dict[str, None]()
    by_length = sorted(sentences, key=len)
    while len(lines) < LARGE:
        place = source.randrange(len(by_length))
        near = min(max(place + source.randint(-100, 100), 0), len(by_length) - 1)
        one, other = by_length[place], by_length[near]
        lines[" ".join(one[: len(one) // 2] + other[len(other) // 2 :]) + "\n"] = None
    return lines


def _varied(trees: str) -> list[str]:
    """Synthetic: ten copies, each with proper nouns of its own."""
    return [trees.replace("(NNP ", f"(NNP {copy}") for copy in "abcdefghij"]


def _penn_files() -> bytes:
    path = catalogue.locate("ptb-sample", catalogue.entries()["ptb-sample"].parts["all"])
    if path.is_dir():
        return b"".join(file.read_bytes() for file in sorted(path.glob("combined/*.mrg")))
    with zipfile.ZipFile(path) as archive:
        return b"".join(archive.read(n) for n in sorted(archive.namelist()) if n.endswith(".mrg"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
