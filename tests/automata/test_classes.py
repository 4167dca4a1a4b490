import json
import math
from collections import defaultdict

import pytest
from threadpoolctl import threadpool_limits

from gi_eval.automata.bounds import theorems
from gi_eval.automata.bounds.classes import BoundOptions, automaton_rows, bound_rows
from gi_eval.automata.core.wfa import WFA
from gi_eval.data.strings import Strings
from gi_eval.errors import InputError
from gi_eval.runtime.threads import thread_limit

FEW = {"runs": 10}


def by_name(rows):
    named = {(row["class"], row["result"]): row for row in rows}
    assert len(named) == len(rows)
    return named


def require_plain(rows):
    json.dumps(rows, allow_nan=False)
    assert {type(value) for row in rows for value in row.values()} <= {
        type(None),
        bool,
        int,
        float,
        str,
    }
    assert len({tuple(row) for row in rows}) == 1


def test_lower_exact_and_upper_are_in_order(tiny):
    options = BoundOptions((1, 3), (0.5, 1, 2, "fit"), (1, 1.5, 2, 4, math.inf), runs=30)
    rows = bound_rows(tiny, options, 0)
    require_plain(rows)
    classes = defaultdict(lambda: defaultdict(list))
    for row in rows:
        assert row["doubled"] == 2 * row["value"]
        assert row["log10_value"] == pytest.approx(math.log10(row["value"]))
        classes[row["class"], row["states"], row["radius"]][row["kind"]].append(row["value"])
    assert len({name for name, _, _ in classes}) == 12
    for kinds in classes.values():
        truth = kinds["exact"] + kinds["estimate"]
        assert max(kinds["lower"]) <= min(truth + kinds["upper"])
        assert all(value <= bound for value in truth for bound in kinds["upper"])


def test_radius_below_one_gets_a_true_bound():
    sample = Strings.from_lists(["a"] * 999 + ["a" * 40])
    rows = by_name(bound_rows(sample, BoundOptions((1,), (0.5,), (1,)), 0))
    # The one-state automata with every weight ±0.5 reach this on the copies of "a".
    attained = 0.5**3 * 999 * math.comb(998, 499) / 4**499 / 1000
    assert rows["A", "theorem-1"]["value"] == pytest.approx(theorems.theorem_1(1000, 1, 1, 40))
    assert rows["A", "theorem-1"]["value"] > attained > 0.003
    assert "r = 1" in rows["A", "theorem-1"]["note"]
    lower = rows["A", "lower-estimate"]
    assert lower["value"] == pytest.approx(attained, abs=4 * lower["se"])


def test_overflow_leaves_the_logarithm():
    sample = Strings.from_lists(["a" * 400, "b"])
    rows = bound_rows(sample, BoundOptions(radii=(10, 1e308, 1e-308), **FEW), 0)
    require_plain(rows)
    assert (rows[0]["value"], rows[0]["vacuous"]) == (None, True)
    assert 402 < rows[0]["log10_value"] < 404


def test_m_needed_is_where_a_bound_stops_being_vacuous(random_strings):
    rows = by_name(bound_rows(random_strings(50, 4, 1, 6), BoundOptions(**FEW), 0))
    for result in ("theorem-1", "corollary-1"):
        bound, row = getattr(theorems, result.replace("-", "_")), rows["A", result]
        assert row["vacuous"]
        assert bound(row["m_needed"], 5, 4, 6) < 1 <= bound(row["m_needed"] - 1, 5, 4, 6)
    assert (rows["R_2", "corollary-2"]["vacuous"], rows["R_2", "corollary-2"]["m_needed"]) == (
        False,
        None,
    )


def test_fit_radius_holds_a_labelling():
    sample = Strings.from_lists(["a", "b", "ab", "ba"])
    rows = by_name(bound_rows(sample, BoundOptions(radii=("fit",), **FEW), 0))
    for name, radius in {"R_1": 4, "R_2": 2, "R_inf": 1}.items():
        row = rows[name, "theorem-2"]
        assert (row["radius"], row["value"], row["fitted"]) == (radius, pytest.approx(1), True)
    assert rows["H_2", "lower-estimate"]["value"] >= 1


def test_options_choose_the_rows(tiny):
    rows = bound_rows(tiny, BoundOptions((2, 3), norms=(1,), lower=False, constant=2, **FEW), 0)
    assert [row["result"] for row in rows] == [
        *["theorem-1", "corollary-1", "counting", "enumeration"] * 2,
        *["theorem-2", "corollary-3", "theorem-3", "corollary-5", "corollary-5-paper"],
    ]
    W = rows[0]["W"]
    assert rows[-1]["value"] == pytest.approx(2 * (math.log(8) + math.sqrt(W * math.log(8))) / 7)


@pytest.mark.parametrize("strings", [[""], ["", ""], ["a"], ["a", "a"]])
@pytest.mark.parametrize("runs", [1, 5])
def test_degenerate_samples(strings, runs):
    rows = bound_rows(Strings.from_lists(strings), BoundOptions(runs=runs, radii=(1, "fit")), 0)
    require_plain(rows)
    assert by_name([r for r in rows if r["class"] == "R_inf"])["R_inf", "theorem-2"][
        "value"
    ] == 1 / len(strings)


def test_rows_depend_on_the_seed_and_not_on_threads(random_strings):
    sample, options = random_strings(1500, 6, 3, 6), BoundOptions(quick=True, norms=(1, 1.5, 3))
    with thread_limit(1), threadpool_limits(1):
        alone = bound_rows(sample, options, 3)
    with thread_limit(3), threadpool_limits(2):
        assert bound_rows(sample, options, 3) == alone
    assert any("wide blocks" in (row["note"] or "") for row in alone)
    assert bound_rows(sample, options, 4) != alone


def test_an_automaton_gets_the_classes_of_its_own_norms(pfa):
    sample = Strings.from_lists(["ab", "a", "a", ""])
    rows = by_name(automaton_rows(pfa, sample, BoundOptions(**FEW), 0))
    require_plain(list(rows.values()))
    assert rows["A", "theorem-1"]["states"] == 2
    assert rows["A", "theorem-1"]["radius"] <= pfa.weight_norm(1)
    assert rows["R_1", "theorem-2"]["radius"] == pytest.approx(1)
    assert rows["R_2", "corollary-2"]["value"] == pytest.approx(pfa.function_norm(2) / 2)
    assert rows["H_2", "corollary-4"]["value"] == pytest.approx(pfa.schatten_norm(2) / 2)


def test_a_diverging_norm_costs_only_its_own_rows():
    everything = WFA.from_dfa(0, {(0, "a"): 0}, [0])
    rows = by_name(automaton_rows(everything, Strings.from_lists(["a"]), BoundOptions(**FEW), 0))
    require_plain(list(rows.values()))
    assert rows["A", "corollary-1"]["radius"] == rows["R_inf", "theorem-2"]["radius"] == 1
    for key in (("R_1", "theorem-2"), ("R_2", "theorem-2"), ("H_1", "theorem-3")):
        assert rows[key]["value"] is None
        assert "diverges" in rows[key]["note"]


def test_the_zero_automaton_lies_in_classes_of_radius_zero():
    rows = automaton_rows(WFA([0], {}, [0]), Strings.from_lists(["a"]), BoundOptions(**FEW), 0)
    require_plain(rows)
    assert {row["radius"] for row in rows} == {0}


@pytest.mark.parametrize(
    ("field", "flag", "values"),
    [
        ("states", "--states", [(), (0,), (2.5,), (10**9,), 5]),
        ("radii", "--radius", [(0,), (-1,), (math.nan,), (math.inf,), ("big",), (10**400,), "fit"]),
        ("norms", "--norm", [(0.5,), (math.nan,), ("two",), ()]),
        ("runs", "--runs", [0, 10**9, 1.5]),
        ("constant", "--constant", [0, math.nan, math.inf, "C"]),
    ],
)
def test_bad_options_name_their_flag(field, flag, values):
    for value in values:
        with pytest.raises(InputError, match=flag):
            BoundOptions(**{field: value})


def test_an_empty_sample_is_refused():
    with pytest.raises(InputError, match="no strings"):
        bound_rows(Strings.from_lists([]), BoundOptions(), 0)
