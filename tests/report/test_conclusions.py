"""The conclusions of a run are true of every row of its table."""

import re

import numpy as np

from gi_eval.data.table import Table
from gi_eval.report.overview import conclusions

KINDS = {
    "file": {"gold_trees": None, "gold_tags": None, "scored_on": "file"},
    "text": {"gold_trees": False, "gold_tags": False, "scored_on": "fitted text"},
    "supervised": {"gold_trees": True, "gold_tags": False, "scored_on": "5 folds"},
    "oracle": {"gold_trees": True, "gold_tags": False, "scored_on": "no fit"},
}


def said(rows):
    return " ".join(conclusions(Table("comparison", rows, "")))


def random_rows(random):
    rows = []
    for number, kind in enumerate(random.choice(list(KINDS), random.integers(2, 5))):
        row = KINDS[kind] | {"inducer": f"{kind}{number}", "mark": str(number)}
        rows.append(row | {"f1": float(random.integers(6))})
        if kind != "file":
            gap = float(random.integers(-1, 4))
            rows[-1] |= {"gap": gap, "gap_low": gap - 1, "gap_high": gap + 1, "gap_runs": 8}
    for row in rows:
        row["beats"] = " ".join(other["mark"] for other in rows if other["f1"] < row["f1"] - 1)
    return rows


def test_each_claim_holds_for_every_row():
    random, claims = np.random.default_rng(0), 0
    for _ in range(500):
        rows = {row["inducer"]: row for row in random_rows(random)}
        text = said(list(rows.values()))
        for sentence in re.split(r"\. ", text):
            if not (claim := re.fullmatch(r"(.*?)(\w+) (?:has the best F1|leads)(.*)", sentence)):
                continue
            claims += 1
            opening, best, ending = claim[1], rows[claim[2]], claim[3]
            rivals = [r for name, r in rows.items() if r is not best and name not in opening]
            if "gold trees" in opening:
                rivals = [row for row in rivals if not row["gold_trees"]]
                assert best["gold_trees"] is (False if "Without" in opening else None)
            assert all(row["f1"] <= best["f1"] for row in rivals)
            beats_all = all(row["mark"] in best["beats"].split() for row in rivals)
            assert ("ahead of the rest" in ending) == beats_all
            assert ("tied" in ending) == any(row["f1"] == best["f1"] for row in rivals)
        named = re.findall(r"[a-z]+\d", text.partition("is clearly above 0 for")[2])
        assert set(named) == {name for name, row in rows.items() if row.get("gap_low", 0) > 0}
    assert claims > 400


def test_a_baseline_is_not_called_best_under_files_that_score_higher():
    rows = [KINDS["file"] | {"inducer": f"parser{n}", "f1": 50 + n} for n in range(7)]
    rows.append(KINDS["text"] | {"inducer": "right", "f1": 40})
    assert said(rows) == "parser6 has the best F1."
    rows.append(KINDS["supervised"] | {"inducer": "pcfg", "f1": 70})
    rows.append({"inducer": "theirs (published)", "f1": 80, "published": True})
    assert said(rows) == (
        "Apart from published figures, pcfg has the best F1. "
        "Of those not known to use gold trees, parser6 leads."
    )
