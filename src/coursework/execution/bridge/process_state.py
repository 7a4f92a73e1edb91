"""Settings of the interpreter that a test and an answer share when they run in one process."""

import decimal
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from msgspec import Struct


class Overrides(Struct, array_like=True):
    """The settings that a test has changed, which apply to each call of the student's code."""

    error_modes: dict[str, Any]
    decimal_context: dict[str, Any]
    has_warning_filters: bool


class SettingsSnapshot:
    """The test worker's settings at the start of a test."""

    def __init__(self) -> None:
        self._error_modes, self._decimal_context = np.geterr(), _get_decimal_context()
        self._warning_filters = list(warnings.filters)

    def get_overrides(self) -> Overrides | None:
        """Return the settings that have changed since the snapshot, or None if none has."""
        overrides = Overrides(
            dict(np.geterr().items() - self._error_modes.items()),
            dict(_get_decimal_context().items() - self._decimal_context.items()),
            warnings.filters != self._warning_filters,
        )
        return None if overrides == Overrides({}, {}, False) else overrides


@contextmanager
def apply_overrides(overrides: Overrides) -> Iterator[None]:
    """Put `overrides` in force in the student's worker, inside `warnings.catch_warnings`."""
    if overrides.has_warning_filters:  # The test worker issues each again, under its own filters.
        warnings.simplefilter("always")
    with np.errstate(**overrides.error_modes), decimal.localcontext() as context:
        for name, value in overrides.decimal_context.items():
            setattr(context, name, value)
        yield


def describe_settings() -> str:
    """Return the settings that can change what allowlisted test code does, for comparison."""
    return repr((np.geterr(), np.get_printoptions(), get_error_filters(), sys.getrecursionlimit()))


def get_error_filters() -> list[object]:
    """Return the warning filters that turn a warning into an exception."""
    return [entry for entry in warnings.filters if entry[0] == "error"]


def _get_decimal_context() -> dict[str, Any]:
    context = decimal.getcontext()
    return {"prec": context.prec, "rounding": context.rounding}
