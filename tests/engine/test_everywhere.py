"""Every kind of work gives the same table in this process, on two processes, and on Dask."""

import pandas as pd
import pytest

import gi_eval

LEARNERS = [
    "punct",
    "chunker",
    "emile",
    "inside-outside:nonterminals=2,epochs=2",
    "neural-pcfg:nonterminals=2,epochs=1",
    "ensemble:nonterminals=2,epochs=1,grammars=2",
]
SMALL = "pretrained:model=sentence-transformers/all-MiniLM-L6-v2"
COMMANDS = {
    "score": lambda c, **on: gi_eval.score(c, LEARNERS, seeds=2, average=True, **on),
    "agree": lambda c, **on: gi_eval.agree(c, ["abl", "random"], seeds=2, **on),
    "overfit": lambda c, **on: gi_eval.overfit(c, "chunker", splits=2, seeds=2, **on),
    "seeds of strings": lambda _, **on: gi_eval.language(
        "tomita4", (), "ngram", sizes=30, seeds=3, **on
    ),
    "language": lambda c, **on: gi_eval.language(c, inducers=["ngram", "abl"], train=c, **on),
    "heads": lambda c, **on: gi_eval.score(
        "ud-atis:test", ["dmv", "head-random"], metric=["attachment", "discontinuous"], **on
    ),
    "text": lambda c, **on: gi_eval.score(
        c, ["ngram", LEARNERS[3]], metric=["compression", "classes"], folds=2, **on
    ),
    "memorised": lambda c, **on: gi_eval.curve(
        c, ["chunker", "dmv"], kind="memorised", runs=2, sizes=[20, 40], repeats=1, **on
    ),
    "strings": lambda c, **on: gi_eval.rademacher_scores(
        "tomita4", ["rpni", "edsm", "alergia", "spectral:states=2"], runs=2, sample_size=40, **on
    ),
    "pairs": lambda c, **on: gi_eval.language(
        "pairs.txt", inducers=["ngram", "chunker"], train=c, from_format="zorro", **on
    ),
    "pretrained": lambda c, **on: gi_eval.score(c, [SMALL, f"{SMALL},bias=1"], **on),
}
EXTRA_OF = {"strings": "aalpy", "pretrained": "transformers"}


@pytest.fixture(scope="module")
def scheduler():
    distributed = pytest.importorskip("distributed")
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster:
        yield cluster.scheduler_address


@pytest.mark.parametrize("name", COMMANDS)
def test_the_table_does_not_depend_on_where_it_is_computed(name, scheduler, save, request):
    pytest.importorskip(EXTRA_OF.get(name, "gi_eval"))
    if name == "heads":
        request.getfixturevalue("data")
    save("pairs.txt", "flights me show\nshow me flights\nfares the list\nlist the fares\n")
    corpus = gi_eval.load_corpus("flights", max_length=5)
    here = COMMANDS[name](corpus, jobs=1)
    for place in ({"jobs": 2}, {"scheduler": scheduler}):
        pd.testing.assert_frame_equal(COMMANDS[name](corpus, **place), here, check_exact=True)
