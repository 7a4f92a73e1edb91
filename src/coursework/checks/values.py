"""Comparing any value as numbers, and writing it for a message or as code to paste."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coursework.checks.numeric import ATOL, RTOL, as_exact_numbers, fill_masked, match_numbers
from coursework.checks.optional import is_instance, is_table

_SHOWN = 300  # characters of a value in a message


def close(value: Any, expected: Any, rtol: float = RTOL, atol: float = ATOL) -> bool:
    """Whether both are numbers of the same shape that agree. Nothing is broadcast."""
    ours, theirs = as_exact_numbers(expected), as_exact_numbers(value)
    if ours is None or theirs is None or ours.shape != theirs.shape:
        return False
    matches = match_numbers(theirs, ours, rtol, atol, equal_nan=False)
    if all(is_instance(each, "numpy.ma", "MaskedArray") for each in (value, expected)):
        matches |= np.ma.getmaskarray(value) & np.ma.getmaskarray(expected)
    return bool(matches.all())


def returns(mistaken: Callable[..., object]) -> Callable[..., bool]:
    """Recognise a mistake by writing it: true when the student returned what `mistaken` does."""

    def shows(value: object, *arguments: object) -> bool:
        result = np.asarray(fill_masked(mistaken(*arguments)))
        # Tiny numbers must not all look alike.
        return close(value, result, 1e-6, 1e-9 * min(1, np.abs(result).max(initial=0)))

    return shows


def show(value: Any) -> str:
    """The value on one short line, the same under every version of NumPy."""
    if isinstance(value, np.ndarray):
        text = f"array({_rows(np.asarray(fill_masked(value)), shorten=value.size > 24)})"
    elif isinstance(value, float | np.floating):
        is_whole = abs(float(value)) < 1e16 and value % 1 == 0  # Its last digit may differ.
        text = repr(float(value if is_whole else f"{value:.8g}"))
    elif isinstance(value, np.generic):
        text = repr(value.item())
    elif isinstance(value, np.random.Generator):
        text = "rng"
    elif isinstance(value, list | tuple):
        items = ", ".join([*map(show, value[:12]), *["..."] * (len(value) > 12)])
        text = f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"
    elif isinstance(value, dict):
        text = f"{{{', '.join(f'{show(k)}: {show(v)}' for k, v in list(value.items())[:50])}}}"
    elif is_table(value):
        text = literal(value.iloc[:50])
    elif callable(value):
        text = getattr(value, "__name__", "a function").strip("_")
    else:
        text = " ".join(repr(value).split())
    return text if len(text) <= _SHOWN else f"{text[:_SHOWN]}..."


def _rows(array: NDArray[Any], shorten: bool) -> str:
    """The entries in nested brackets. With `shorten`, only the first and last two of each axis."""
    if not array.ndim:
        return show(array[()])
    ends = [*array[:2], ..., *array[-2:]] if shorten and len(array) > 4 else array
    write = partial(_rows, shorten=shorten) if array.ndim > 1 else show
    return f"[{', '.join('...' if item is ... else write(item) for item in ends)}]"


def literal(value: Any) -> str:
    """Python code that gives the value exactly, where `np` is NumPy and `pd` is pandas."""
    if isinstance(value, np.ndarray):
        return _array_literal(value)
    if isinstance(value, np.generic):
        return literal(value.item())
    if isinstance(value, float) and not np.isfinite(value):
        return repr(value).replace("inf", "np.inf").replace("nan", "np.nan")
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{literal(k)}: {literal(v)}' for k, v in value.items())}}}"
    if isinstance(value, np.random.Generator):
        seed = getattr(value.bit_generator.seed_seq, "entropy", None)
        return f"np.random.default_rng({seed})"
    if is_table(value):
        return _table_literal(value)
    if is_instance(value, "pandas", "Timestamp", "Timedelta"):
        return f"pd.{value!r}"
    if callable(value):
        return show(value)
    return {"<NA>": "pd.NA", "NaT": "pd.NaT"}.get(repr(value), repr(value))


def _array_literal(array: NDArray[Any]) -> str:
    if not array.size:
        return f"np.empty({array.shape}, dtype='{array.dtype}')"
    items = (array.astype(str) if array.dtype.kind == "M" else array).tolist()
    inferred = array.dtype.kind == "U" or array.dtype in (float, int, bool, complex)
    return f"np.array({literal(items)}{'' if inferred else f', dtype={str(array.dtype)!r}'})"


def _table_literal(table: Any) -> str:
    def column(series: Any) -> str:
        items = literal(series.tolist())
        return f"pd.Categorical({items})" if series.dtype == "category" else items

    index, labels = table.index, table.index.tolist()
    if index.nlevels > 1:
        options = f", index=pd.MultiIndex.from_tuples({literal(labels)}, names={list(index.names)})"
    elif index.name is not None:
        options = f", index=pd.Index({literal(labels)}, name={index.name!r})"
    else:
        options = "" if labels == list(range(len(labels))) else f", index={literal(labels)}"
    if table.ndim == 1:
        named = "" if table.name is None else f", name={literal(table.name)}"
        return f"pd.Series({column(table)}{options}{named})"
    columns = ", ".join(f"{literal(name)}: {column(series)}" for name, series in table.items())
    return f"pd.DataFrame({{{columns}}}{options})"
