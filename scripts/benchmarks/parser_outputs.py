"""Gold files and synthetic outputs of a parser for them. Run as a program, with a folder."""

import re
import sys
from collections.abc import Iterator
from itertools import chain, cycle, islice
from pathlib import Path

import numpy as np

import gi_eval
from scripts.benchmarks.inputs import penn_files, write_collins

FILES, TREES, SENTENCES = 100, 2_400, 10_000
_TRACE_OR_EMPTY = re.compile(r" \(-NONE- [^\s()]+\)| \([^\s()]+\)")


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write_collins(folder)
    text = " ".join(penn_files().decode().split()).replace(" )", ")")
    trees = [f"(TOP ({tree.strip()}\n" for tree in re.split(r"\( ?\(", text)[1:]]
    (folder / "gold.mrg").write_text("".join(trees[:TREES]))
    for seed, output in enumerate(islice(_outputs(trees[:TREES]), FILES)):
        (folder / f"seed{seed:03}.mrg").write_text(output)
    outputs = list(islice(_outputs(trees), 40))
    for copies in (3, 10, 40):
        (folder / f"gold-x{copies}.mrg").write_text("".join(trees) * copies)
        (folder / f"test-x{copies}.mrg").write_text("".join(outputs[:copies]))
    _write_dependencies(folder)


def _outputs(trees: list[str]) -> Iterator[str]:
    """The trees without traces, each time with another tenth of their phrases left out."""
    text, removed = "".join(trees), 1
    while removed:
        text, removed = _TRACE_OR_EMPTY.subn("", text)
    pieces = re.split(r"(\(TOP|\([^\s()]+ [^\s()]+\)|\([^\s()]+ |\))", text)
    opened, phrases = list[int](), []
    for place, piece in enumerate(pieces):
        if piece == ")":
            phrases.append((opened.pop(), place))
        elif piece.startswith("(") and not piece.endswith(")"):
            opened.append(place)
    brackets = np.array([pair for pair in phrases if pieces[pair[0]] != "(TOP"])
    random, whole = np.random.default_rng(0), np.array(pieces, object)
    while True:
        output = whole.copy()
        output[brackets[random.random(len(brackets)) < 0.1]] = ""
        yield "".join(output.tolist())


def _write_dependencies(folder: Path) -> None:
    """The parser cuts one word in fifty in two, and attaches one in ten too high."""
    source = gi_eval.load_corpus("nltk:dependency_treebank").source
    assert source.heads is not None
    heads = [own.tolist() for own in np.split(source.heads, source.words.offsets[1:-1])]
    sentences = list(islice(cycle(zip(source.words, heads, strict=True)), SENTENCES))
    random = np.random.default_rng(0)
    for name, cut, wrong in (("gold", 0, 0), ("test", 0.02, 0.1)):
        lines = []
        for words, own in sentences:
            parts = [[w[0], w[1:]] if w[1:] and random.random() < cut else [w] for w in words]
            numbers = [*np.cumsum([1, *map(len, parts)]).tolist()[:-1], 0]
            for word, (first, *rest) in enumerate(parts):
                head = own[word]
                if head >= 0 and own[head] >= 0 and random.random() < wrong:
                    head = own[head]
                arcs = chain([(first, numbers[head])], ((part, numbers[word]) for part in rest))
                for number, (form, target) in enumerate(arcs, numbers[word]):
                    relation = "dep" if target else "root"
                    lines.append(f"{number}\t{form}\t_\tX\t_\t_\t{target}\t{relation}\t_\t_\n")
            lines.append("\n")
        (folder / f"{name}.conllu").write_text("".join(lines))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
