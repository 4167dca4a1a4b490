import pytest

import gi_eval
from tests.support import write_corpus


@pytest.fixture(autouse=True)
def _trees(save, small):
    save("trees", write_corpus(small, "ptb"))


@pytest.fixture(scope="module")
def f1(small):
    table = gi_eval.score(small, ["left", "right"])
    assert table.f1[0] != table.f1[1]
    return dict(zip(table.inducer, table.f1, strict=True))
