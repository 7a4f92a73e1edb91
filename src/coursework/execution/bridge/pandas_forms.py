"""pandas' types that cross by value. This is imported only when one of them does."""

import re
from collections.abc import Iterable
from datetime import timezone
from types import NoneType
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray, ExtensionDtype

from coursework.execution.bridge.forms import Form, NotData

_NULLABLE = re.compile(r"U?Int(8|16|32|64)|Float(32|64)|boolean|str|string")
_EXTENSION_DTYPES = (
    *(pd.CategoricalDtype, pd.DatetimeTZDtype, pd.IntervalDtype, pd.PeriodDtype, pd.SparseDtype),
)


def _values(column: Any) -> Any:
    """The contents of a Series or an Index: a NumPy array, or one of pandas' own."""
    if isinstance(column.dtype, np.dtype):
        return np.asarray(column)
    if not isinstance(column.dtype, _EXTENSION_DTYPES):
        _dtype_name(column.dtype)  # Without a form for the column, its whole table is a proxy.
    return column.array


def is_ordinary_table(value: Any) -> bool:
    """Return True if `value` is an exact DataFrame, Series or Index of the usual column types."""
    value_type = type(value)
    if value_type is pd.MultiIndex:
        return all(map(is_ordinary_table, value.levels)) and _are_plain(value.names)
    if value_type in (pd.Index, pd.RangeIndex, pd.DatetimeIndex):
        is_unspaced = getattr(value, "freq", None) is None
        return is_unspaced and _has_ordinary_dtype(value) and _are_plain([value.name])
    if value_type not in (pd.DataFrame, pd.Series) or value.attrs:
        return False
    if not (value.flags.allows_duplicate_labels and all(map(is_ordinary_table, value.axes))):
        return False
    if value_type is pd.Series:
        return _has_ordinary_dtype(value) and _are_plain([value.name])
    return all(
        _is_numeric(dtype) or _has_ordinary_dtype(value.iloc[:, position])
        for position, dtype in enumerate(value.dtypes)
    )


def _is_numeric(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biufM" and dtype.isnative


def _has_ordinary_dtype(column: Any) -> bool:
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return is_ordinary_table(dtype.categories)
    if isinstance(dtype, np.dtype):
        return _is_numeric(dtype) or (dtype.kind == "O" and _are_plain(np.asarray(column)))
    return bool(_NULLABLE.fullmatch(dtype.name) and dtype == _dtype(dtype.name))


def _are_plain(items: Iterable[Any]) -> bool:
    return set(map(type, items)) <= {NoneType, bool, int, float, str}


def _frame_parts(frame: pd.DataFrame) -> list[Any]:
    """Columns that are all of one type of number cross as one array, with a row for each."""
    dtypes = set(frame.dtypes)
    if len(dtypes) == 1 and isinstance(dtype := dtypes.pop(), np.dtype) and dtype.kind in "biuf":
        columns = [frame.to_numpy().T]
    else:
        columns = [_values(column) for _, column in frame.items()]
    return [frame.index, frame.columns, frame.attrs, *columns]


def _frame(index: pd.Index, labels: pd.Index, attrs: dict[Any, Any], *columns: Any) -> pd.DataFrame:
    rows = pd.RangeIndex(len(index))
    if columns and type(columns[0]) is np.ndarray and columns[0].ndim == 2:
        frame = pd.DataFrame(columns[0].T, rows, copy=True)
    else:
        series = (pd.Series(values, rows, values.dtype) for values in columns)
        frame = pd.DataFrame(dict(enumerate(series)), rows, copy=True)
    frame.index, frame.columns, frame.attrs = index, labels, attrs
    return frame


def _series(values: Any, index: pd.Index, name: Any) -> pd.Series:
    return pd.Series(values, index, values.dtype, name, copy=True)


def _replace_contents(old: Any, new: Any) -> None:
    """pandas has no public way to replace all of a table in place, but its constructor does so."""
    (pd.DataFrame if isinstance(old, pd.DataFrame) else pd.Series).__init__(old, new)


def _index(values: Any, name: Any, frequency: str | None) -> pd.Index:
    index = pd.Index(values, values.dtype, copy=True, name=name, tupleize_cols=False)
    return type(index)(index, freq=frequency) if frequency else index


def _index_parts(index: pd.Index) -> list[Any]:
    spaced = isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex)
    return [_values(index), index.name, index.freqstr if spaced else None]


def _zone(zone: Any) -> Any:
    """Older versions of pandas use pytz, whose zones are known here by their names."""
    if zone is None or isinstance(zone, timezone | ZoneInfo):
        return zone
    if not getattr(zone, "zone", None):
        raise NotData
    return timezone.utc if zone.zone == "UTC" else ZoneInfo(zone.zone)


def _in_zone(moments: Any, zone: Any) -> Any:
    if not isinstance(zone, timezone | ZoneInfo | None):  # pandas would take text for a file name.
        raise TypeError("not a time zone")
    return moments if zone is None else moments.tz_localize("UTC").tz_convert(zone)


def _dtype_name(dtype: ExtensionDtype) -> str:
    if not _NULLABLE.fullmatch(dtype.name):
        raise NotData
    return str(dtype.name)


def _dtype(name: str) -> ExtensionDtype:
    if not _NULLABLE.fullmatch(name):
        raise ValueError("not a type of column")
    return pd.api.types.pandas_dtype(name)


def _nullable_parts(values: ExtensionArray) -> list[Any]:
    """A column of text or of numbers that may be missing: its type, its gaps and its values."""
    name, missing = _dtype_name(values.dtype), np.asarray(values.isna())
    present = values[~missing].to_numpy(getattr(values.dtype, "numpy_dtype", object))
    return [name, missing, present]


def _nullable(name: str, missing: Any, present: Any) -> ExtensionArray:
    positions = np.where(missing, -1, np.cumsum(~missing) - 1)
    return pd.array(present, _dtype(name)).take(positions, allow_fill=True)


def _update_entries(old: Any, new: Any) -> None:
    old[:] = new


_INDEXES = (pd.CategoricalIndex, pd.DatetimeIndex, pd.IntervalIndex, pd.PeriodIndex)
FORMS = [
    Form(
        "pandas.DataFrame", pd.DataFrame, _frame_parts, _frame, _replace_contents, subclasses=True
    ),
    Form(
        "pandas.Series",
        pd.Series,
        lambda v: [_values(v), v.index, v.name],
        _series,
        _replace_contents,
        subclasses=True,
    ),
    *(
        Form("pandas.Index", kind, _index_parts, _index)
        for kind in (pd.Index, pd.TimedeltaIndex, *_INDEXES)
    ),
    Form(
        "pandas.RangeIndex",
        pd.RangeIndex,
        lambda v: [v.start, v.stop, v.step, v.name],
        lambda start, stop, step, name: pd.RangeIndex(start, stop, step, name=name),
    ),
    Form(
        "pandas.MultiIndex",
        pd.MultiIndex,
        lambda v: [tuple(v.levels), tuple(map(np.asarray, v.codes)), tuple(v.names)],
        lambda levels, codes, names: pd.MultiIndex(levels, codes, names=names, copy=True),
    ),
    Form(
        "pandas.Categorical",
        pd.Categorical,
        lambda v: [v.codes, v.dtype],
        lambda codes, dtype: pd.Categorical.from_codes(np.array(codes), dtype=dtype),
        _update_entries,
    ),
    Form(
        "pandas.SparseArray",
        pd.arrays.SparseArray,
        lambda v: [v.to_dense(), v.fill_value, v.kind],
        lambda dense, fill, kind: pd.arrays.SparseArray(dense, fill_value=fill, kind=kind),
    ),
    Form(
        "pandas.SparseDtype",
        pd.SparseDtype,
        lambda v: [v.subtype, v.fill_value],
        lambda subtype, fill_value: pd.SparseDtype(np.dtype(subtype), fill_value),
    ),
    Form(
        "pandas.CategoricalDtype",
        pd.CategoricalDtype,
        lambda v: [v.categories, v.ordered],
        pd.CategoricalDtype,
    ),
    Form(
        "pandas.DatetimeArray",
        pd.arrays.DatetimeArray,
        lambda v: [np.asarray(v.tz_convert(None) if v.tz else v), _zone(v.tz)],
        lambda moments, zone: _in_zone(pd.DatetimeIndex(moments), zone).array,
    ),
    Form("pandas.TimedeltaArray", pd.arrays.TimedeltaArray, lambda v: [np.asarray(v)], pd.array),
    Form(
        "pandas.PeriodArray",
        pd.arrays.PeriodArray,
        lambda v: [v.asi8, v.freqstr],
        lambda ordinals, span: pd.PeriodIndex.from_ordinals(ordinals, freq=span).array,
    ),
    Form(
        "pandas.IntervalArray",
        pd.arrays.IntervalArray,
        lambda v: [v.left, v.right, v.closed],
        lambda left, right, closed: pd.arrays.IntervalArray.from_arrays(left, right, closed),
    ),
    Form(
        "pandas.nullable",
        ExtensionArray,
        _nullable_parts,
        _nullable,
        _update_entries,
        subclasses=True,
    ),
    Form("pandas.dtype", ExtensionDtype, lambda v: [_dtype_name(v)], _dtype, subclasses=True),
    Form(
        "pandas.Timestamp",
        pd.Timestamp,
        lambda v: [v.to_datetime64(), _zone(v.tz)],
        lambda moment, zone: _in_zone(pd.Timestamp(np.datetime64(moment)), zone),
    ),
    Form("pandas.Timedelta", pd.Timedelta, lambda v: [v.to_timedelta64()], pd.Timedelta),
    Form(
        "pandas.Period",
        pd.Period,
        lambda v: [v.ordinal, v.freqstr],
        lambda ordinal, span: pd.Period(ordinal=ordinal, freq=span),
    ),
    Form("pandas.Interval", pd.Interval, lambda v: [v.left, v.right, v.closed], pd.Interval),
    Form("pandas.NaT", type(pd.NaT), lambda _: [], lambda: pd.NaT),
    Form("pandas.NA", type(pd.NA), lambda _: [], lambda: pd.NA),
]
