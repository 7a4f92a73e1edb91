"""Reading and comparing numbers without rounding an integer or dropping a mask."""

import math
import sys
from collections import deque
from fractions import Fraction
from numbers import Rational, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coursework.checks.optional import is_instance, is_table

RTOL, ATOL = 1e-7, 1e-9
_MAX_ROUNDING_RTOL = 1e-3  # An rtol up to this is for rounding errors, which integers do not have.
_MAX_SAFE_INTEGER = 2**50  # Up to this, float64 resolves differences of a quarter.


def fill_masked(value: Any) -> Any:
    """Return `value` with NaN for each masked entry, where `np.asarray` would expose its data."""
    if is_instance(value, "numpy.ma", "MaskedArray") and not value.dtype.names:
        if not np.ma.is_masked(value):
            return np.asarray(value)
        data = np.asarray(value)
        data = data if data.dtype.kind in "fc" else data.astype(object)
        return np.where(np.ma.getmaskarray(value), np.nan, data)
    if isinstance(value, list | tuple | deque) and not set(map(type, value)) <= {int, float}:
        return [fill_masked(item) for item in value]
    return value


def as_exact_numbers(value: Any) -> NDArray[Any] | None:
    """Return `value` as an array of real numbers in which integers stay integers, or None.

    Where no NumPy type holds them all, the array has Python's `int` and `float` objects.
    """
    try:
        array = np.asarray(value := fill_masked(value))
        if array.dtype.kind == "f" and (isinstance(value, list) or is_table(value)):
            items = np.array(value.astype(object) if is_table(value) else value, dtype=object)
            items[np.isnan(array)] = np.nan  # pandas has other missing values.
            if any(issubclass(each, int | np.integer) for each in set(map(type, items.flat))):
                return _convert_items(items)
        if array.dtype == object and all(map(_is_number, array.flat)):
            return _convert_items(array)
    except (ValueError, TypeError, OverflowError, RecursionError):
        return None
    return array if array.dtype.kind in "iuf" else None


def as_numbers(value: object) -> NDArray[np.float64] | None:
    """The value as real numbers, or None. An object that claims to equal anything is None."""
    numbers = as_exact_numbers(value)
    try:
        return None if numbers is None else numbers.astype(float)
    except OverflowError:
        return None


def cast_if_lossless(numbers: NDArray[Any], dtype: type) -> NDArray[Any]:
    """Return `numbers` as `dtype`, unless they include an integer that this could change."""
    if numbers.dtype.kind != "f":
        large = numbers[np.abs(_to_floats(numbers)) >= (2.0**53 if dtype is float else 2.0**63)]
        if any(isinstance(item, int) for item in large.tolist()):
            return numbers
    return numbers.astype(dtype)


def match_numbers(
    actual: NDArray[Any], expected: NDArray[Any], rtol: float, atol: float, equal_nan: bool = True
) -> NDArray[np.bool_]:
    """Return which entries agree: by `match_integer` for an expected integer, else `isclose`."""
    actual_floats, expected_floats = _to_floats(actual), _to_floats(expected)
    matches = np.array(actual_floats == expected_floats)
    if not matches.all():  # `isclose` takes ten times as long.
        matches = np.array(np.isclose(actual_floats, expected_floats, rtol, atol, equal_nan))
    if expected.dtype.kind in "iuO" and actual.dtype.kind != "c":
        with np.errstate(all="ignore"):
            is_unsafe = np.abs(expected_floats) > _MAX_SAFE_INTEGER
            needs_check = is_unsafe | (matches & (np.abs(actual_floats - expected_floats) > 0.25))
        for index in np.flatnonzero(needs_check).tolist():
            if isinstance(integer := expected.item(index), int):
                matches.flat[index] = match_integer(actual.item(index), integer, rtol, atol)
    return matches


def match_integer(actual: float, expected: int, rtol: float, atol: float) -> bool:
    """Return whether `actual` passes for the integer `expected`, in exact arithmetic.

    It must be within the tolerance. It must also round to `expected`, unless `atol` alone covers
    the difference or `rtol` is too large to be meant for rounding errors.
    """
    if actual == expected:
        return True
    if not isinstance(actual, int) and not math.isfinite(actual):
        return False
    difference = abs(Fraction(*actual.as_integer_ratio()) - expected)
    if difference <= float(atol):
        return True
    rtol_applies = difference < 0.5 or rtol > (
        _MAX_ROUNDING_RTOL if isinstance(actual, int) else RTOL
    )
    tolerance = Fraction(float(atol)) + Fraction(float(rtol)) * abs(expected)
    return rtol_applies and difference <= tolerance


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _convert_items(items: NDArray[Any]) -> NDArray[Any]:
    """Return the object array `items` with each item as Python's `int` or `float`."""
    numbers = [
        int(item.numerator) if isinstance(item, Rational) and item.denominator == 1 else float(item)
        for item in items.flat
    ]
    return np.array(numbers, dtype=object).reshape(items.shape)


def _to_floats(numbers: NDArray[Any]) -> NDArray[Any]:
    """Return `numbers` in a floating-point type. An integer beyond its range is clipped."""
    if numbers.dtype != object:
        return numbers if numbers.dtype.kind in "fc" else numbers.astype(float)
    limit = sys.float_info.max
    items = [min(max(n, -limit), limit) if isinstance(n, int) else n for n in numbers.flat]
    return np.array(items, dtype=float).reshape(numbers.shape)
