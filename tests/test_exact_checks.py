"""`coursework.checks` compares integers exactly, and a missing value equals no real value."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

from coursework import checks

LARGE = 479001600
CONTAINERS = {
    "scalar": lambda n: n,
    "NumPy scalar": lambda n: np.array(n)[()],
    "array": lambda n: np.array([n, n]),
    "nested list": lambda n: [[1, n], [2, 3]],
    "list with a float": lambda n: [0.5, n],
    "Series": lambda n: pd.Series([n, n]),
    "DataFrame with floats": lambda n: pd.DataFrame({"count": [n], "mean": [0.5]}),
}


def passes(check):
    with suppress(checks.CheckFailed):
        check()
        return True
    return False


def passes_function(actual, expected, **options):
    task = checks.Function("f", lambda: expected, namespace={"f": lambda: actual}, **options)
    return passes(lambda: task.test(()))


def collect_verdicts(actual, expected, **tolerances):
    """Return the set of the verdicts of `Function`, `Variable`, `Task.expect` and `close`."""
    variable = checks.Variable("x", expected, namespace={"x": actual}, **tolerances)
    task = checks.Task("f", {"f": lambda: actual})
    return {
        passes_function(actual, expected, **tolerances),
        passes(variable.test),
        passes(lambda: task.expect(expected, **tolerances)),
        checks.close(actual, expected, **tolerances),
    }


@pytest.mark.parametrize("integer", [LARGE, -(2**53), 2**63 - 1, 2**64 - 2, 10**30])
@pytest.mark.parametrize("container", CONTAINERS)
def test_integers_are_compared_exactly(container, integer):
    wrap = CONTAINERS[container]
    assert collect_verdicts(wrap(integer), wrap(integer)) == {True}
    for actual in (integer - 1, integer + 1):
        assert collect_verdicts(wrap(actual), wrap(integer)) == {False}


@pytest.mark.parametrize(
    ("actual", "expected", "tolerances", "is_equal"),
    [
        (np.int64(LARGE + 1), LARGE, {}, False),
        (LARGE + 1, np.int32(LARGE), {}, False),
        (np.uint64(2**64 - 1), -1, {}, False),
        (np.uint64(2**60 + 1), np.int64(2**60 + 1), {}, True),
        (10**400, 10**400, {}, True),
        (10**400 + 1, 10**400, {}, False),
        (LARGE + 1.0, LARGE, {}, False),
        (LARGE + 1e-7, LARGE, {}, True),
        (2.9999999999999996, 3, {}, True),
        (3.001, 3, {}, False),
        (float(2**53), 2**53 + 1, {}, False),
        (np.inf, 3, {}, False),
        (LARGE + 1, float(LARGE), {}, True),
        (LARGE + 1, LARGE, {"rtol": 1e-3}, False),
        (LARGE + 1.0, LARGE, {"rtol": 1e-6}, True),
        (1005, 1000, {"rtol": 0.01}, True),
        (1011, 1000, {"rtol": 0.01}, False),
        (LARGE + 2, LARGE, {"atol": 2}, True),
        (LARGE + 3, LARGE, {"atol": 2}, False),
    ],
    ids=lambda value: str(value)[:24],
)
def test_tolerance_rules_for_integers(actual, expected, tolerances, is_equal):
    assert collect_verdicts(actual, expected, **tolerances) == {is_equal}
    assert collect_verdicts(np.array([actual]), np.array([expected]), **tolerances) == {is_equal}


def test_integers_in_dicts_and_nullable_columns_are_exact():
    assert not passes_function({"n": (np.int64(LARGE + 1),)}, {"n": (LARGE,)})
    actual, expected = (pd.Series([2**53 + n, None], dtype="Int64") for n in (1, 0))
    assert not passes_function(actual, expected)
    assert passes_function(expected.copy(), expected)


def test_row_order_is_ignored_for_integers_that_differ_in_the_last_digit():
    expected = pd.DataFrame({"id": [LARGE, LARGE + 1, LARGE + 2]})
    assert passes_function(expected[::-1], expected, ignore=["index", "row order"])


def test_reshaped_call_keeps_large_integers():
    call = checks.Task("f", {"f": lambda: [[2**53 + 1]]}).call().reshaped(1)
    assert passes(lambda: call.equals([2**53 + 1]))
    assert not passes(lambda: call.equals([2**53]))


def test_message_shows_the_digit_that_differs():
    with pytest.raises(checks.CheckFailed, match=r"Expected: 479001600\nGot: 479001601\.0"):
        checks.Task("f", {"f": lambda: LARGE + 1.0}).expect(LARGE)


@pytest.mark.parametrize("dtype", [int, float])
@pytest.mark.parametrize(
    "hide",
    [
        lambda values: np.ma.array(values, mask=True),
        lambda values: np.ma.array(values, mask=[True, False]),
        lambda values: [np.ma.masked, values[1]],
        lambda values: [pd.NA, values[1]],
        lambda values: pd.Series([np.nan, values[1]]),
        lambda values: pd.Series([None, values[1]], dtype="Int64"),
    ],
)
def test_missing_entry_equals_no_number(hide, dtype):
    values = np.array([0, 3], dtype)
    for expected in (values, values.tolist(), pd.Series(values)):
        assert collect_verdicts(hide(values), expected) == {False}
    assert collect_verdicts([hide(values)], values[None]) == {False}


@pytest.mark.parametrize("expected", [0, 0.0, False, "", 0j])
def test_missing_value_equals_no_value_of_any_type(expected):
    for missing in (np.ma.masked, np.ma.array(expected, mask=True), pd.NA, pd.NaT):
        assert not passes_function(missing, expected)
    assert not passes_function(np.ma.array([expected], mask=True), np.array([expected]))
    assert not passes_function(pd.Series([pd.NA]), pd.Series([expected]))


def test_masked_array_passes_where_its_mask_is_expected():
    assert collect_verdicts(np.ma.array([1, 2], mask=False), np.array([1, 2])) == {True}
    actual, expected = (np.ma.array([n, 2], mask=[True, False]) for n in (7, 1))
    assert collect_verdicts(actual, expected) == {True}
    assert passes_function((pd.NA, 1), (pd.NA, 1))
