"""Small programs for the pairs that no command covers: `python -m ... NAME [ARGUMENT]`."""

import re
import sys
import time
from pathlib import Path

RUNS, POINTS = 10_000, 54_692
LONGEST = 10


def load_with_nltk(path: str) -> None:
    from nltk import Tree

    texts = re.split(r"\n(?=\()", Path(path).read_text())
    print(len([Tree.fromstring(text) for text in texts if text.strip()]))


def load_with_gi_eval(path: str) -> None:
    import gi_eval

    print(len(gi_eval.load_corpus(path).source))


def write_random_trees(folder: str, count: str) -> None:
    from gi_eval.cli.main import cli

    for seed in range(int(count)):
        options = ["-i", "random", "--seed", str(seed), "-o", f"{folder}/{seed:03}.mrg", "--quiet"]
        cli.main(["induce", "ptb-sample", *options], standalone_mode=False)


def signs_with_numpy() -> None:
    import numpy as np

    random = np.random.default_rng(0)
    hypothesis = random.choice((-1.0, 1.0), POINTS)
    # In blocks, as all the signs at once would take 4 GB.
    blocks = (random.choice((-1.0, 1.0), (100, POINTS)) @ hypothesis for _ in range(RUNS // 100))
    print(2 / POINTS * np.abs(np.concatenate(list(blocks))).mean())


def signs_with_gi_eval(runs: str = str(RUNS)) -> None:
    import numpy as np

    from gi_eval.montecarlo.signs import Signs
    from gi_eval.rademacher.kinds import Fixed

    hypothesis = np.random.default_rng(0).choice((-1.0, 1.0), POINTS)
    print(
        Fixed()
        .of_outputs(hypothesis[None], POINTS, Signs(0, ("signs", "all"), POINTS), int(runs))
        .value
    )


def parse(parser: str) -> None:
    """Prints the seconds spent parsing, and the total log probability."""
    import numpy as np

    import gi_eval
    from gi_eval.data.splits import Split
    from gi_eval.inducers.inputs import Brackets
    from gi_eval.inducers.pcfg.model import Pcfg

    corpus, model = gi_eval.load_corpus("ptb-sample"), Pcfg(horizontal=1)
    model.fit(corpus.tokens("tags"), 0, Brackets.of(Split.whole(corpus)))
    sentences = corpus.tokens("tags").take(np.flatnonzero(corpus.lengths <= LONGEST))
    if parser == "nltk":
        from scripts.benchmarks.nltk_grammar import nltk_parser

        theirs = nltk_parser(model.grammar)
        start = time.perf_counter()
        total = sum(np.log(next(theirs.parse(tags)).prob()) for tags in sentences)
    else:
        model.parse(sentences.take(np.arange(1)))
        start = time.perf_counter()
        total = model.best_parses(sentences)[0].sum()
    print(time.perf_counter() - start, round(total, 6))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
