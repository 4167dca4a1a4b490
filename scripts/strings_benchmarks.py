"""Tomita, FLaRe, PAutomaC, SPiCe and the grammar of `flights`. Writes results/strings."""

import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import click
import pandas as pd

import gi_eval
from scripts.strings_tables import write_tables

FOLDER = Path(__file__).resolve().parents[1] / "results/strings"
# The peers are slow, so they get every fifth problem.
PEER_PROBLEMS = range(4, 49, 5)
SPLEARN_BLOCKS = ("classic,7", "prefix,4", "factor,3")
INDUCERS = (
    *("left", "right", "balanced", "random", "oracle", "punct", "abl", "emile", "ccm", "chunker"),
    *("inside-outside", "neural-pcfg", "ensemble", "wfa", "pcfg", "lookup", "spectral", "ngram"),
)
FLARE_REGULAR = (
    *("even-pairs", "repeat-01", "parity", "first", "dyck-2-3", "cycle-navigation"),
    "modular-arithmetic-simple",
)
GUARANTEE_KEYS = ("states", "accuracy", "error_at_most", "equivalent")
Rows = Iterator[tuple[str, str, Callable[[], pd.DataFrame]]]
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


class Problem(NamedTuple):
    train: Path
    test: Path
    target: Path

    def of_model(self, model: Path) -> pd.DataFrame:
        return gi_eval.language(self.test, model, target=self.target, jobs=1)

    def of_learner(self, spec: str) -> pd.DataFrame:
        return gi_eval.language(self.test, (), spec, train=self.train, target=self.target, jobs=1)

    def of_peer(self, python: str, setting: str, as_automaton: bool = False) -> pd.DataFrame:
        with TemporaryDirectory() as folder:
            model, script = Path(folder, "model"), Path(__file__).with_name("strings_peers.py")
            test = [] if as_automaton else [self.test]
            subprocess.run([python, script, setting, self.train, model, *test], check=True)
            return self.of_model(model)


@click.command()
@click.option("--pautomac", type=_FOLDER, help="Folder of N.pautomac.train and its companions.")
@click.option("--spice", type=_FOLDER, help="Folder of N.spice.train and the public test files.")
@click.option("--peers", metavar="PYTHON", help="A Python that has scikit-splearn and AALpy.")
@click.option("--flights", is_flag=True, help="Rebuild the grammar of flights.")
@click.option("--tomita", is_flag=True, help="Learn the seven Tomita languages.")
@click.option("--flare", type=_FOLDER, help="Folder of the FLaRe benchmark.")
def main(
    pautomac: Path | None,
    spice: Path | None,
    peers: str | None,
    flights: bool,
    tomita: bool,
    flare: Path | None,
) -> None:
    """Add the rows that the tables lack. Delete a table to measure it again."""
    if tomita:
        _fill("guarantees", _tomita(), *GUARANTEE_KEYS)
    if flare:
        _fill("guarantees", _flare(flare), *GUARANTEE_KEYS)
    if pautomac:
        _fill("pautomac", _pautomac(pautomac, peers), "pautomac", "pautomac_minimum", "nonpositive")
    if spice:
        _fill("spice", _spice(spice, peers), "ndcg5", "ndcg5_low", "ndcg5_high")
    if flights:
        _fill("flights", _flights(), "language_precision", "language_recall", "language_f1")
    write_tables(FOLDER)


def _tomita() -> Rows:
    for number, spec in product(range(1, 8), ("rpni", "edsm", "spectral:states=4", "ngram")):
        name = f"tomita{number}"
        yield name, spec, partial(gi_eval.language, name, (), spec, sample_size=1000, jobs=1)


def _flare(folder: Path) -> Rows:
    """Its short validation set is drawn as the training set is, so the guarantee is about it."""
    for (spec, size), name in product(
        (("rpni", 200), ("rpni", 2000), ("edsm", 200)), FLARE_REGULAR
    ):
        test = folder / name / "datasets/validation-short"
        measure = partial(gi_eval.language, test, (), spec, train=folder / name, sizes=size, jobs=1)
        yield name, f"{spec}, {size:,} strings", measure


def _pautomac(folder: Path, peers: str | None) -> Rows:
    for number in range(1, 49):
        ends = (".train", ".test", "_solution.txt", "_model.txt")
        *files, model = (folder / f"{number}.pautomac{end}" for end in ends)
        if not all(file.exists() for file in (*files, model)):
            click.echo(f"problem {number} lacks a file", err=True)
            continue
        problem, name = Problem(*files), str(number)
        yield name, "target", partial(problem.of_model, model)
        yield from ((name, s, partial(problem.of_learner, s)) for s in ("spectral", "ngram"))
        if peers and number in PEER_PROBLEMS:
            # Unlike gi-eval, scikit-splearn is told the target's number of states.
            states = gi_eval.WFA.load(model).states
            for block, rank in product(SPLEARN_BLOCKS, (states, states // 2)):
                setting = f"{block},{rank}"
                yield name, f"splearn:{setting}", partial(problem.of_peer, peers, setting)
            yield name, "alergia", partial(problem.of_peer, peers, "alergia")


def _spice(folder: Path, peers: str | None) -> Rows:
    for train in sorted(folder.glob("*.spice.train")):
        name = train.name.partition(".")[0]
        problem = Problem(train, *map(train.with_suffix, (".prefix.public", ".target.public")))
        for spec in ("spectral", "ngram", "ngram:order=3"):
            yield name, spec, partial(problem.of_learner, spec)
        if peers:
            for rank in (10, 50, 100, 200):
                setting = f"factor,3,{rank}"
                yield name, f"splearn:{setting}", partial(problem.of_peer, peers, setting, True)
            yield name, "alergia", partial(problem.of_peer, peers, "alergia", True)


def _flights() -> Rows:
    def rebuilt(spec: str) -> pd.DataFrame:
        return gi_eval.language("flights", (), spec, train="flights", target="flights", jobs=1)

    return (("flights", spec, partial(rebuilt, spec)) for spec in INDUCERS)


def _fill(name: str, rows: Rows, *keys: str) -> None:
    file = FOLDER / f"{name}.csv"
    done: list[Any] = pd.read_csv(file, dtype=str).to_dict("records") if file.exists() else []
    for problem, system, measure in rows:
        if any((row["problem"], row["system"]) == (problem, system) for row in done):
            continue
        start, row = sum(os.times()[:4]), {"problem": problem, "system": system}
        # A peer that fails, as on a rank above its block's, gets a row with no score.
        with suppress(subprocess.CalledProcessError):
            found = measure().iloc[0]
            row |= {key: f"{found[key]:.7g}" for key in keys if key in found}
        done.append(row | {"cpu_seconds": f"{sum(os.times()[:4]) - start:.1f}"})
        pd.DataFrame(done).to_csv(file, index=False)


if __name__ == "__main__":
    main()
