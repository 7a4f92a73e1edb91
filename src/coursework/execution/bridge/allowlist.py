"""The values that behave after a round trip as the original does, as `tests/test_codec.py` shows.

Any other value may still cross, but the test's result is then confirmed in the student's process.
"""

import random
import sys
from collections import deque
from collections.abc import Iterator
from types import FunctionType, NoneType
from typing import Any

import numpy as np

from coursework.execution.bridge.references import is_reference

GENERATOR_TYPES = (np.random.Generator, np.random.RandomState, random.Random)

_ATOM_TYPES = frozenset({NoneType, bool, int, str, bytes, range})
_NUMPY_TYPES = frozenset(
    np.dtype(code).type for code in ("?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8")
) | {np.float16, np.float32, np.float64, np.complex64, np.complex128, np.str_}
_CONTAINER_TYPES = (list, tuple, dict, set, frozenset, deque)
_EXCEPTION_TYPES = frozenset(
    {Exception, AssertionError, NotImplementedError, RuntimeError, TypeError, ValueError}
    | {AttributeError, IndexError, KeyError, OverflowError, UnboundLocalError, ZeroDivisionError}
)
_NUMBER_TYPES = _NUMPY_TYPES | {float, complex}
_ALWAYS_ALLOWED = _EXCEPTION_TYPES | {list, tuple, dict, FunctionType, *GENERATOR_TYPES}


def iter_objects(value: Any) -> Iterator[Any]:
    """Yield `value` and all that its containers hold, parents first, less scalars but NaN."""
    pending, seen_ids = [value], set[int]()
    while pending:
        item = pending.pop()
        item_type = type(item)
        if item_type in _ATOM_TYPES or (item_type in _NUMBER_TYPES and item == item):
            continue
        if (item_id := id(item)) not in seen_ids:
            seen_ids.add(item_id)
            yield item
            if issubclass(item_type, _CONTAINER_TYPES):
                pending += item
                pending += item.values() if issubclass(item_type, dict) else ()
            elif item_type is np.ndarray and item.dtype.kind == "O":
                pending += item.flat
            elif item_type in _EXCEPTION_TYPES:
                pending += item.args


def is_allowlisted(item: Any) -> bool:
    """Return True if `item`, from `iter_objects`, has an exact round trip. Its items are ignored.

    A float NaN has not, since containers compare it by identity.
    """
    item_type = type(item)
    if is_reference(item):
        return item.__class__ is FunctionType
    if item_type in _ALWAYS_ALLOWED:
        return True
    if item_type is np.ndarray:
        return item.dtype.type in _NUMPY_TYPES and item.dtype.isnative and item.flags.forc
    if item_type is set or item_type is frozenset:  # The order depends on the set's history.
        return list(map(id, item_type(iter(item)))) == list(map(id, item))
    if "pandas" in sys.modules:
        from coursework.execution.bridge.pandas_forms import is_ordinary_table

        return is_ordinary_table(item)
    return False
