"""Comparing a result with the right one: first its type, then its shape, then its values."""

import cmath
import math
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coursework.checks.failure import CheckFailed
from coursework.checks.numeric import (
    ATOL,
    RTOL,
    as_exact_numbers,
    cast_if_lossless,
    fill_masked,
    match_integer,
    match_numbers,
)
from coursework.checks.optional import is_table
from coursework.checks.plots import Plot, same_points
from coursework.checks.values import show

IGNORABLE = frozenset({"index", "row order", "column order", "labels", "arguments"})


class Mismatch(CheckFailed):
    """How a result differs from what was expected. The caller adds the call and any hint."""

    def __init__(self, expected: str, got: str = "", mistake: str = "") -> None:
        super().__init__(f"Expected: {expected}" + (f"\nGot: {got}" if got else ""), mistake)
        self.expected, self.got = expected, got


class WrongValue(Mismatch):
    """A mismatch whose `expected` gives the right value away."""

    nearly = False
    """Whether the numbers agree to five digits."""


def require(holds: object, expected: str, got: str = "", mistake: str = "") -> None:
    """In a judge, fail unless a property holds. `mistake` is the name of a known mistake."""
    if not holds:
        raise Mismatch(expected, got, mistake)


def conform(value: Any, like: Any, squeeze: bool = False) -> Any:
    """The value in the form of the right result `like`, whatever its lengths and contents.

    Any sequence of numbers becomes an array, and any iterable a list. With `squeeze`, axes of
    length one may be missing or extra. Raises `Mismatch` for a value that has no such form.
    """
    if isinstance(like, Plot):
        _require_form(isinstance(value, Plot), "Matplotlib axes", value)
    elif is_table(like):
        kind = "a DataFrame" if like.ndim == 2 else "a Series"
        if like.ndim == 1 and not is_table(value) and _is_numbered(like.index):
            return type(like)(_items(value, kind))
        _require_form(is_table(value) and value.ndim == like.ndim, kind, value)
    elif isinstance(like, np.ndarray | Number) and like is not True and like is not False:
        return _conform_array(value, like, squeeze)
    elif isinstance(like, tuple):
        wanted = f"{len(like)} values"
        items = _items(value, wanted)
        _require_form(len(items) == len(like), wanted, value)
        return tuple(_conform_items(items, like, squeeze))
    elif isinstance(like, list):
        items = _items(value, "a list")
        if len(items) == len(like):
            return list(_conform_items(items, like, squeeze))
        return items
    elif isinstance(like, dict):
        _require_form(isinstance(value, Mapping), "a dictionary", value)
        return {k: conform(v, like[k], squeeze) if k in like else v for k, v in value.items()}
    return value


def _conform_items(items: list[Any], likes: Iterable[Any], squeeze: bool) -> Iterator[Any]:
    for position, (item, like) in enumerate(zip(items, likes, strict=True)):
        with _inside(f"item [{position}]"):
            yield conform(item, like, squeeze)


def _conform_array(value: Any, like: Any, squeeze: bool) -> Any:
    if isinstance(like, int) and isinstance(value, int) and not isinstance(value, bool):
        return value  # It may be too large for NumPy.
    like = np.asarray(like)
    wanted = f"an array of shape {like.shape}" if like.ndim else "one number"
    if (array := as_exact_numbers(value)) is not None:
        whole = like.dtype.kind in "iu" and (array.dtype.kind in "iu" or not array.size)
        array = cast_if_lossless(array, np.int64 if whole else float)
    else:
        _require_form(as_exact_numbers(like) is None, wanted, value)
        filled = fill_masked(value)
        array = np.asarray(_items(filled, wanted) if like.ndim else filled)
    if squeeze and array.squeeze().shape == like.squeeze().shape:
        array = array.reshape(like.shape)
    if array.ndim != like.ndim:
        raise Mismatch(wanted, f"shape {array.shape}, {show(value)}")
    return array[()]


def _require_form(holds: object, wanted: str, value: Any) -> None:
    if not holds:  # Only then is the value written out, which takes longer than comparing it.
        raise Mismatch(wanted, show(value))


def _items(value: Any, wanted: str) -> list[Any]:
    """The items of anything that holds them in an order."""
    if not isinstance(value, str | bytes | Mapping | Set):
        try:
            return list(value)
        except TypeError:
            pass
    raise Mismatch(wanted, show(value))


@contextmanager
def _inside(place: str) -> Iterator[None]:
    """Say in which part of the result a mismatch is."""
    try:
        yield
    except Mismatch as mismatch:
        mismatch.expected = f"{place}: {mismatch.expected}"
        raise


def _is_numbered(index: Any) -> bool:
    return bool(index.tolist() == list(range(len(index))))


@dataclass(frozen=True)
class Comparison:
    """How alike two results must be. Each method raises `Mismatch` for the first difference."""

    rtol: float = RTOL
    atol: float = ATOL
    ignore: frozenset[str] = frozenset()

    def compare(self, value: Any, expected: Any) -> None:
        """Compare a value that `conform` has given the expected form."""
        if isinstance(expected, Plot):
            self._plots(value, expected)
        elif is_table(expected):
            self._tables(value, expected)
        elif isinstance(expected, int) and isinstance(value, int):
            self._equal(self._agree(value, expected), value, expected)
        elif isinstance(expected, bool | np.bool_):
            self._equal(isinstance(value, np.bool_ | bool) and value == expected, value, expected)
        elif isinstance(expected, np.ndarray | Number):
            self.arrays(np.asarray(fill_masked(value)), expected)
        elif isinstance(expected, list | tuple):
            self._sequences(value, expected)
        elif isinstance(expected, dict):
            keys = f"the keys {show(list(expected))}"
            require(value.keys() == expected.keys(), keys, f"the keys {show(list(value))}")
            for key in expected:
                with _inside(f"item [{show(key)}]"):
                    self.compare(value[key], expected[key])
        else:
            kind = Set if isinstance(expected, Set) else str if isinstance(expected, str) else None
            is_equal = isinstance(value, kind or type(expected)) and (
                value is expected or value == expected  # `pd.NA == pd.NA` has no truth value.
            )
            self._equal(is_equal, value, expected)

    def arrays(self, array: NDArray[Any], expected: Any) -> None:
        numbers, expected_numbers = _read_numbers(array), _read_numbers(expected)
        right = np.asarray(fill_masked(expected)) if expected_numbers is None else expected_numbers
        if array.shape != right.shape:
            got = f"shape {array.shape}, {show(array[()])}"
            raise Mismatch(f"an array of shape {right.shape}", got)
        nearly = False
        if numbers is not None and expected_numbers is not None:
            agree = match_numbers(numbers, right, self.rtol, self.atol)
            if not agree.all() and not {numbers.dtype.kind, right.dtype.kind} <= {"i", "u"}:
                nearly = bool(match_numbers(numbers, right, 1e-5, self.atol, False).all())
        else:
            pairs = zip(array.ravel().tolist(), right.ravel().tolist(), strict=True)
            agree = np.reshape([self._agree(*pair) for pair in pairs], right.shape)
        if agree.all():
            return
        got = show(array[()])
        if array.size > 6 or (array.ndim and got == show(right)):
            wrong = tuple(np.argwhere(~agree)[0].tolist())
            got += f"; entry {list(wrong)} is {show(array[wrong])}"
            place = f"; entry {list(wrong)} is {show(right[wrong])}"
        else:
            place = ""
        failure = WrongValue(show(expected) + place, got)
        failure.nearly = nearly
        raise failure

    def _agree(self, value: Any, expected: Any) -> bool:
        """Whether two entries of an array or a table are the same. Here True is 1."""
        if isinstance(value, int) and isinstance(expected, bool):
            return value == expected
        if isinstance(value, int | float) and isinstance(expected, int):
            return match_integer(value, expected, self.rtol, self.atol)
        if isinstance(value, int | float | complex) and isinstance(expected, float | complex):
            return cmath.isclose(value, expected, rel_tol=self.rtol, abs_tol=self.atol)
        if isinstance(expected, complex) and not isinstance(value, np.number):
            return False
        try:
            self.compare(conform(value, expected), expected)
        except Mismatch:
            return False
        return True

    def _equal(self, holds: object, value: Any, expected: Any) -> None:
        if not holds:
            raise WrongValue(show(expected), show(value))

    def _sequences(self, items: Any, expected: Any) -> None:
        self._equal(len(items) == len(expected), items, expected)
        for position, pair in enumerate(zip(items, expected, strict=True)):
            with _inside(f"item [{position}]"):
                self.compare(*pair)

    def _tables(self, table: Any, expected: Any) -> None:
        if expected.ndim == 1:
            table, expected = table.to_frame("values"), expected.to_frame("values")
        names, found = expected.columns.tolist(), table.columns.tolist()
        if "column order" in self.ignore and sorted(map(repr, found)) == sorted(map(repr, names)):
            table, found = table[names], names
        require(found == names, f"the columns {show(names)}", f"the columns {show(found)}")
        require(len(table) == len(expected), f"{len(expected)} rows", f"{len(table)} rows")
        places = [f"column {name!r}" for name in names] + ["the index"]
        columns = zip(places, self._columns(table), self._columns(expected), strict=False)
        for place, values, right in columns:
            with _inside(place):
                for row, (item, wanted) in enumerate(zip(values, right, strict=True)):
                    if not self._agree(item, wanted):
                        raise WrongValue(
                            f"{show(wanted)} in row {row} of {show(right)}",
                            f"{show(item)} in row {row} of {show(values)}",
                        )

    def _columns(self, table: Any) -> list[list[Any]]:
        """Each column's values with None for a missing one, and last the index's labels."""
        parts = [series for _, series in table.items()]
        if "index" not in self.ignore:
            parts.append(table.index.to_flat_index().to_series())
        columns = [
            [None if missing else item for item, missing in zip(part, part.isna(), strict=True)]
            for part in parts
        ]
        if "row order" not in self.ignore:
            return columns
        rows = sorted(zip(*columns, strict=True), key=_get_row_key)
        return [list(column) for column in zip(*rows, strict=True)]

    def _plots(self, plot: Plot, expected: Plot) -> None:
        """The plot must show all that the right one does. It may show more."""
        for axis in "xy":
            scale, right = (getattr(each, f"{axis}scale") for each in (plot, expected))
            require(right in (scale, "linear"), f"a {right} scale on the {axis} axis", scale)
        words = {
            "xlabel": "a label on the x axis",
            "ylabel": "a label on the y axis",
            "title": "a title",
            "legend": "a legend",
        }
        for name, wanted in ({} if "labels" in self.ignore else words).items():
            require(getattr(plot, name) or not getattr(expected, name), wanted, "none")
        for kind, rights, drawn in [
            ("a line through", expected.lines, plot.lines),
            ("markers at", expected.markers, plot.markers + plot.lines),
        ]:
            for points in rights:
                if not any(same_points(each, points, self.rtol, self.atol) for each in drawn):
                    got = f"{kind} {show(drawn[0].tolist())}" if drawn else show(plot)
                    raise WrongValue(f"{kind} {show(points.tolist())}", got)
        if expected.bars:
            with _inside("the bars' lengths"):
                self.arrays(np.array(plot.bars), np.array(expected.bars))


def _read_numbers(value: Any) -> NDArray[Any] | None:
    """Return `as_exact_numbers(value)`, or else `value` as a complex array, or else None."""
    if (numbers := as_exact_numbers(value)) is not None:
        return numbers
    array = np.asarray(fill_masked(value))
    return array if array.dtype.kind == "c" else None


def _get_row_key(row: tuple[Any, ...]) -> tuple[list[tuple[float, str]], list[int]]:
    """Order rows by `_sort_key`, and then by the digits of large integers that it rounds away."""
    items = [item.item() if isinstance(item, np.integer) else item for item in row]
    numbers = [item for item in items if isinstance(item, int | float) and math.isfinite(item)]
    return list(map(_sort_key, items)), list(map(round, numbers))


def _sort_key(item: Any) -> tuple[float, str]:
    """Orders values of any type, and numbers that differ by rounding alike."""
    return (float(f"{item:.6g}"), "") if isinstance(item, int | float) else (0, repr(item))
