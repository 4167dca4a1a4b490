"""Tables that need no editing: --published, --mean and --notes."""

import pytest

import gi_eval
from tests.support import OWLS


@pytest.fixture
def owls(save):
    return save("owls.mrg", OWLS)


@pytest.mark.parametrize(
    "text",
    [
        "inducer,f1,f1_sd,source\nC-PCFG,99.5,1.5,Kim 2019\n",
        '\ufeffSystem;Corpus;F1;Paper;Year\r\n\r\nC-PCFG;owls;"99,5 ± 1,5";Kim;2019\nX;wsj;3',
        "model\tf1\tsentence F1\tsource\nC-PCFG\t99.5 +- 1.5\t-\tKim 2019",
    ],
)
def test_published_rows_are_marked_and_not_tested(program, owls, save, text):
    command = ("score", owls, "-i", "left", "right")
    *own, row = program.rows(*command, "--published", save("p.csv", text))
    assert (row["f1"], row["f1_sd"], row["source"], row["published"]) == (
        99.5,
        1.5,
        "Kim 2019",
        True,
    )
    assert row["mark"] is row["p_vs_first"] is None
    assert all(a.items() <= b.items() for a, b in zip(program.rows(*command), own, strict=True))
    table = program(*command, "--published", "p.csv", "--format", "markdown").stdout
    assert "C-PCFG (published)" in table
    assert "**99.50**" not in table


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "must begin with headings"),
        ("A,55.2\n", "must begin with headings"),
        ("inducer,f2\nA,55\n", "line 2: unknown column"),
        ("inducer,f1\nA,0.552\n", "percentage"),
        ("inducer,f1\nA,nan\n", "must be a number"),
        ("inducer,f1\nA,55,2\n", "more cells than headings"),
        ("inducer,f1\nA,55\nA,56\n", "line 3: A .published. has an earlier row"),
        ("inducer,corpus,f1\nA,wsj,55\n", "no row for owls.mrg under standard, only for wsj"),
    ],
)
def test_a_bad_file_is_refused(owls, save, text, message):
    with pytest.raises(gi_eval.InputError, match=message):
        gi_eval.score(owls, "right", published=save("p.csv", text))


def test_the_mean_over_corpora_and_whose_notes_are_whose(program, owls, save):
    other = save("other.mrg", OWLS.split("\n")[0])
    save("p.csv", "inducer,corpus,f1\nA,owls,50\nA,other,60\nB,owls,70\n")
    run = ("run", owls, other, "-i", "right", "--scores-only", "--published", "p.csv", "--mean")
    rows = program.rows(*run)
    right = (rows[0]["owls.mrg"] + rows[0]["other.mrg"]) / 2
    assert [row["mean"] for row in rows] == [pytest.approx(right), 55, None]
    assert "- owls.mrg: Left out 1 sentence" in program(*run).stdout
    assert "cannot go with" in program.error(*run, "--pivot", "inducer")


def test_fewer_notes(program, owls, save):
    save("crossing.jsonl", '{"tokens": ["the", "owl", "saw", "2", "mice"], "spans": [[0,2],[1,3]]}')
    command = ("score", owls, "crossing.jsonl", "--allow-missing", "-i", "random", "--seeds", 2)
    full, short, none = (program(*command, "--notes", n).stdout for n in ("full", "short", "none"))
    assert full.count("\n- ") > short.count("\n- ") > none.count("\n- ") == 0
    assert "cross each other" in short and "missing predictions" in short
    latex = program(*command, "--notes", "none", "--format", "latex").stdout
    assert all(line.startswith("%") for line in latex.split("\n") if "protocol:" in line)
    assert "Bold" not in latex
