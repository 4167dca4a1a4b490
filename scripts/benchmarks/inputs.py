"""The files that the benchmarks read, made from ptb-sample. Run as a program, with a folder."""

import json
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
_CHAT_HEAD = ("@UTF8", "@Begin", "@Participants:\tMOT Mother")


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    corpus = gi_eval.load_corpus("ptb-sample")
    (folder / "sample.txt").write_text(write(Parsed.of_corpus(corpus, "text"), "text"))
    (folder / "large.txt").write_text("".join(_spliced(list(corpus.words))))
    (folder / "sample.mrg").write_text(write(Parsed.of_corpus(corpus, "ptb"), "ptb"))
    (folder / "large.mrg").write_text(
        "".join(_varied(write(Parsed.of_corpus(corpus, "ptb"), "ptb")))
    )
    (folder / "indented.mrg").write_bytes(penn_files() * 10)
    for times in (1, 10):
        _write_others(folder, list(corpus.words), times)
    write_collins(folder)


def write_collins(folder: Path) -> None:
    settings = [f"DELETE_LABEL {label}" for label in sorted(COLLINS.deleted)]
    settings += [f"DELETE_LABEL_FOR_LENGTH {label}" for label in COLLINS.deleted_for_length]
    settings += [f"EQ_LABEL {' '.join(pair)}" for pair in COLLINS.equal_labels]
    (folder / "collins.prm").write_text("".join(f"{line}\n" for line in settings))


def _write_others(folder: Path, sentences: list[list[str]], times: int) -> None:
    """Synthetic files of the other kinds, at `times` their usual size, in the folder x`times`."""
    source, folder = random.Random(0), folder / f"x{times}"
    spoken = [["so", "then", *filter(str.isalpha, words), "too"] for words in sentences]
    rows = spoken * times
    lines, states = [" ".join(words) for words in rows], range(100 * times)
    arcs = [(state, source.choice(states), symbol) for state in states for symbol in "01"]

    def numbers(count: int) -> list[float]:
        return [round(source.random(), 4) for _ in range(count)]

    def records(**columns: list[object]) -> list[str]:
        values = zip(*columns.values(), strict=True)
        return [json.dumps(dict(zip(columns, each, strict=True))) for each in values]

    files = {
        "text.txt": lines,
        "short.txt": lines[: 390 * times],
        "talk.cha": [*_CHAT_HEAD, *(f"*MOT:\t{line} ." for line in lines), "@End"],
        "sheet.csv": ["id,text", *(f"{number},{line}" for number, line in enumerate(lines))],
        "prose.txt": [f"{line.capitalize()}." for line in lines],
        "gaps.discbracket": [
            f"(S (VP (W 0=so) (W {len(words) - 1}=too)) "
            f"(NP {' '.join(f'(W {at}={word})' for at, word in enumerate(words[1:-1], 1))}))"
            for words in rows
        ],
        "pairs.jsonl": records(
            sentence_good=[*lines[: 1000 * times]],
            sentence_bad=[" ".join(words[::-1]) for words in rows[: 1000 * times]],
        ),
        "scores.jsonl": records(
            tokens=[*rows], scores=[[numbers(len(w) + 1) for _ in range(len(w) + 1)] for w in rows]
        ),
        "dfa.dot": [
            "digraph g {",
            *(f"q{state} [shape={'double' * (state % 2)}circle];" for state in states),
            *(f"q{start} -> q{end} [label={symbol}];" for start, end, symbol in arcs),
            "__start0 -> q0;\n}",
        ],
    }
    for epoch in range(4):
        distances = [numbers(len(words) - 1) for words in rows]
        files[f"epoch{epoch}.jsonl"] = records(tokens=[*rows], distances=[*distances])
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_text("".join(f"{line}\n" for line in content))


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


def penn_files() -> bytes:
    path = catalogue.locate("ptb-sample", catalogue.entries()["ptb-sample"].parts["all"])
    if path.is_dir():
        return b"".join(file.read_bytes() for file in sorted(path.glob("combined/*.mrg")))
    with zipfile.ZipFile(path) as archive:
        return b"".join(archive.read(n) for n in sorted(archive.namelist()) if n.endswith(".mrg"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
