"""Time the inside pass and its gradient against TN-PCFG's Faster_PCFG, on one thread.

The peer needs PyTorch, so it runs this same file in a Python of its own. Both sides get the same
grammar and sentences, and their likelihoods and expected rule counts must agree.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

# There are twice as many preterminals.
NONTERMINALS, WORDS = 30, 1_000
# 18 words on average. Each side is timed with every batch size, and its best time counts.
LENGTHS, SENTENCES, BATCHES = (6, 12, 18, 24, 30), 32, (4, 8, 16, 32)

# From batches of sentences to their summed ln P and the expected counts of the binary rules.
Pass = Callable[[list[Any]], tuple[float, Any]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=Path, help="a checkout of github.com/sustcsonglin/TN-PCFG")
    parser.add_argument("--python", default=sys.executable, help="a Python with PyTorch and NumPy")
    parser.add_argument("--repeats", type=int, default=2, help="timings to take the least of")
    parser.add_argument("--as-peer", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not (options.peer / "parser/pcfgs/pcfg.py").is_file():
        parser.error(f"{options.peer} is no checkout of TN-PCFG")
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    # BLAS reads these as NumPy is imported.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    import numpy as np

    if options.as_peer:
        problem = dict(np.load(options.as_peer))
        found = _timed(_theirs(options.peer, problem), problem, options.repeats)
        np.savez(options.as_peer, **found)
        return
    problem = _problem()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "problem.npz")
        np.savez(file, **problem)
        arguments = [options.peer, "--as-peer", file, f"--repeats={options.repeats}"]
        subprocess.run([options.python, "-W", "ignore", __file__, *arguments], check=True)
        theirs = dict(np.load(file))
    ours = _timed(_ours(problem), problem, options.repeats)
    np.testing.assert_allclose(ours["log_prob"], theirs["log_prob"], rtol=1e-5)
    np.testing.assert_allclose(ours["counts"], theirs["counts"], rtol=1e-3)
    print(f"processor ms a sentence, in batches of {', '.join(map(str, BATCHES))}")
    for name, found in (("Faster_PCFG", theirs), ("gi-eval", ours)):
        print(f"{name:12}", *(f"{ms:7.2f}" for ms in found["ms"]))
    print(f"{theirs['ms'].min() / ours['ms'].min():.1f} times as fast, with the same results")


def _problem() -> dict[str, Any]:
    import numpy as np

    from gi_eval.inducers.dense.inside_outside import random_weights

    random = np.random.default_rng(0)
    weights = random_weights(NONTERMINALS, WORDS, random).as_type(np.float32)
    text = {str(n): random.integers(WORDS, size=(SENTENCES, n)) for n in LENGTHS}
    return weights._asdict() | text


def _timed(run: Pass, problem: dict[str, Any], repeats: int) -> dict[str, Any]:
    run([problem[str(LENGTHS[0])]])
    least = []
    for size in BATCHES:
        starts, seconds = range(0, SENTENCES, size), []
        batches = [problem[str(n)][first : first + size] for n in LENGTHS for first in starts]
        for _ in range(repeats):
            start = time.process_time()
            log_prob, counts = run(batches)
            seconds.append(time.process_time() - start)
        least.append(1_000 * min(seconds) / (SENTENCES * len(LENGTHS)))
    return {"ms": import_module("numpy").array(least), "log_prob": log_prob, "counts": counts}


def _ours(problem: dict[str, Any]) -> Pass:
    from gi_eval.inducers.dense.grammar import DenseGrammar, Gradient, Weights
    from gi_eval.inducers.dense.kernel import Inside, Outside

    weights = Weights(*(problem[name] for name in Weights._fields))

    def run(batches: list[Any]) -> tuple[float, Any]:
        log_prob, counts = 0.0, 0 * weights.rules
        for sentences in batches:
            # As in training, where each batch meets new weights.
            grammar = DenseGrammar(weights)
            gradient, inside = Gradient(grammar), Inside(grammar, sentences)
            Outside(inside, gradient)
            log_prob += float(inside.log_probs.sum())
            counts += weights.rules * gradient.total().rules
        return log_prob, counts

    return run


def _theirs(checkout: Path, problem: dict[str, Any]) -> Pass:
    torch = import_module("torch")
    torch.set_num_threads(1)
    # Its packages' own __init__ files import GPU code, so bare packages stand in for them.
    for name in ("parser", "parser.pcfgs"):
        sys.modules[name] = ModuleType(name)
        sys.modules[name].__path__ = [str(checkout.joinpath(*name.split(".")))]
    pcfg = import_module("parser.pcfgs.pcfg").Faster_PCFG()

    def run(batches: list[Any]) -> tuple[float, Any]:
        logs = (torch.tensor(problem[name]).log() for name in ("root", "rules", "words"))
        (root, rules, words), log_prob = (each.requires_grad_() for each in logs), 0.0
        for sentences in batches:
            size, length = sentences.shape
            given = {
                "root": root[:NONTERMINALS].expand(size, -1),
                "rule": rules.expand(size, -1, -1, -1).contiguous(),
                "unary": words.T[torch.tensor(sentences)],
            }
            total = pcfg.inside(given, torch.full((size,), length))["partition"].sum()
            total.backward()
            log_prob += total.item()
        return log_prob, rules.grad.numpy()

    return run


if __name__ == "__main__":
    main()
