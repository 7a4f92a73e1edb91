"""NumPy's types that cross by value: arrays as raw bytes, and the state of random generators."""

from typing import Any

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr
from numpy.typing import NDArray

from coursework.execution.bridge.forms import Form, NotData

_BIT_GENERATORS = ("PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64")


def describe_dtype(dtype: np.dtype[Any]) -> Any:
    if dtype.hasobject and dtype.kind != "O":
        raise NotData
    return dtype.str if dtype.names is None else dtype_to_descr(dtype)


def raw_dtype(description: Any) -> np.dtype[Any]:
    """A type for raw bytes. One that holds objects would take them for addresses in memory."""
    dtype: np.dtype[Any] = descr_to_dtype(description)
    if dtype.hasobject:
        raise ValueError("objects cannot be made from bytes")
    return dtype


def _array_parts(value: Any) -> list[Any]:
    array = np.asarray(value)
    order: Any = "F" if array.flags.fnc else "C"
    contents = array.flat if array.dtype.kind == "O" else [array.tobytes(order), order]
    return [describe_dtype(array.dtype), array.shape, array.flags.writeable, *contents]


def _array(dtype: Any, shape: tuple[int, ...], writeable: bool, *contents: Any) -> NDArray[Any]:
    array: NDArray[Any]
    if dtype == "|O":
        array = np.fromiter(contents, object, len(contents)).reshape(shape)
    else:
        order: Any = "F" if contents[-1] == "F" else "C"
        array = np.ndarray(shape, raw_dtype(dtype), memoryview(contents[0]), order=order).copy(
            order
        )
    array.flags.writeable = writeable
    return array


def _update_array(old: NDArray[Any], new: NDArray[Any]) -> None:
    if old.shape != new.shape:
        old.resize(new.shape, refcheck=old.size != new.size)
    old[...] = new


def _bits(state: dict[str, Any], seed: dict[str, Any] | None = None) -> Any:
    # NumPy uses these positions as indices without checking them.
    positions = (state["state"].get("pos", 0), 624), (state.get("buffer_pos", 0), 4)
    if type(state) is not dict or type(state["state"]) is not dict:
        raise TypeError("a reference could pass the checks and then change")
    if state["bit_generator"] not in _BIT_GENERATORS or not all(
        type(position) is int and 0 <= position <= most for position, most in positions
    ):
        raise ValueError("not the state of a generator")
    if seed and seed["pool_size"] > 64:
        raise ValueError("not a seed")
    return getattr(np.random, state["bit_generator"])(np.random.SeedSequence(**seed) if seed else 0)


def _generator(state: dict[str, Any], seed: dict[str, Any] | None) -> np.random.Generator:
    """`seed` is what it would `spawn` more generators from."""
    bits = _bits(state, seed)
    bits.state = state
    return np.random.Generator(bits)


def _random_state(state: dict[str, Any]) -> np.random.RandomState:
    source = np.random.RandomState(_bits(state))
    source.set_state(state)
    return source


def _dtype(description: Any) -> np.dtype[Any]:
    return np.dtype(object) if description == "|O" else raw_dtype(description)


SCALARS = sorted(set(np.sctypeDict.values()) - {np.object_}, key=lambda kind: kind.__name__)
FORMS = [
    Form("array", np.ndarray, _array_parts, _array, _update_array, subclasses=True),
    Form("matrix", np.matrix, _array_parts, lambda *p: _array(*p).view(np.matrix), _update_array),
    Form(
        "records", np.recarray, _array_parts, lambda *p: _array(*p).view(np.recarray), _update_array
    ),
    Form(
        "masked",
        np.ma.MaskedArray,
        lambda v: [np.asarray(v), np.ma.getmaskarray(v)],
        lambda data, mask: np.ma.MaskedArray(data, mask, copy=True),
        _update_array,
    ),
    *(
        Form("scalar", kind, _array_parts, lambda *p: _array(*p)[()], subclasses=True)
        for kind in SCALARS
    ),
    Form("dtype", np.dtype, lambda v: [describe_dtype(v)], _dtype, subclasses=True),
    Form(
        "Generator",
        np.random.Generator,
        lambda v: [v.bit_generator.state, getattr(v.bit_generator.seed_seq, "state", None)],
        _generator,
        lambda old, new: setattr(old.bit_generator, "state", new.bit_generator.state),
    ),
    Form(
        "RandomState",
        np.random.RandomState,
        lambda v: [v.get_state(legacy=False)],
        _random_state,
        lambda old, new: old.set_state(new.get_state(legacy=False)),
    ),
]
