"""Finds results without values. NumPy's and pandas' comparisons skip such entries, and so pass."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from coursework.checks.optional import is_instance, is_table
from coursework.execution.bridge.allowlist import iter_objects
from coursework.execution.bridge.references import is_reference


class MissingValueCheck:
    """Compares the missing values in one test's results with those of the reference solution."""

    def __init__(self, permits: Callable[[str], bool], is_reference_run: bool) -> None:
        """`permits(token)` tells whether the reference solution's run recorded `token`."""
        self._permits, self._is_reference_run = permits, is_reference_run
        self._all_missing_count = 0
        self.has_unexpected = False

    def inspect_result(self, value: Any) -> None:
        """Update `has_unexpected` for `value`, which the student's code has produced."""
        for item in (item for item in iter_objects(value) if not is_reference(item)):
            if _is_all_missing(item) or (item is value and _is_nan(item)):
                self._all_missing_count += 1
                self.has_unexpected |= not self._permits(f"missing {self._all_missing_count}")
            if _has_masked_entry(item) or (self._is_reference_run and _has_missing_entry(item)):
                self.has_unexpected |= not self._permits("missing entries")


def _is_all_missing(item: Any) -> bool:
    """Return True if every entry of `item`, or of one of its columns, is masked or missing."""
    if type(item) in (list, tuple):
        return bool(item) and all(map(_is_nan, item))
    if type(item) is np.ndarray and not (item.size and _is_nan(item.flat[0])):
        return False  # Most arrays need no scan.
    mask = _get_missing_mask(item)
    return bool(mask.size and mask.all(axis=0 if is_table(item) else None).any())


def _has_missing_entry(item: Any) -> bool:
    """Return True if `item` is NaN, or an array or table with a masked or missing entry."""
    return _is_nan(item) or bool(_get_missing_mask(item).any())


def _has_masked_entry(item: Any) -> bool:
    """Return True if `item` is a masked array that masks at least one entry."""
    return type(item) is np.ma.MaskedArray and not item.dtype.names and np.ma.is_masked(item)


def _is_nan(item: Any) -> bool:
    """Return True if `item` is a Python or NumPy float that is NaN."""
    return issubclass(type(item), float | np.floating) and math.isnan(item)


def _get_missing_mask(item: Any) -> Any:
    """Return a boolean array of the missing entries of `item`, which is empty for a non-array."""
    if issubclass(type(item), np.ndarray):
        if item.dtype.names:
            return np.empty(0, bool)
        is_nan_entry = np.isnan(np.asarray(item)) if item.dtype.kind in "fc" else False
        return np.ma.getmaskarray(item) | is_nan_entry
    has_isna = is_table(item) or is_instance(item, "pandas.api.extensions", "ExtensionArray")
    return np.asarray(item.isna()) if has_isna else np.empty(0, bool)
