"""Python values as MessagePack's plain types, for the socket between two workers. Never a pickle.

A number or a text stays as it is. Other data becomes `[tag, *parts]`, by its `Form`, and anything
else is left to `References`. One `Codec` on each side serves one call, and both number the objects
that cross in the same order. That is how an argument that is returned keeps its identity, and how
changes to arguments are carried back.
"""

import operator
from collections.abc import Callable
from enum import Enum
from types import FunctionType, NoneType
from typing import Any, Protocol

import msgspec
import numpy as np
from isal.isal_zlib import crc32

from coursework.execution.bridge import forms, numpy_forms
from coursework.execution.bridge.forms import NAMED_TUPLE, Form, NotData

MAX_DEPTH = 60
Node = Any

_AS_THEY_ARE = {NoneType, bool, float, bytes}
_BUILT_IN = (NoneType, bool, int, float, complex, str, bytes, list, tuple, dict, set, frozenset)
_PLAIN: list[type] = [*_BUILT_IN, range, object, *numpy_forms.SCALARS]
_HARMLESS_TYPES = {f"{kind.__module__}.{kind.__name__}": kind for kind in _PLAIN}
_TYPE_NAMES = {id(kind): name for name, kind in _HARMLESS_TYPES.items()}
_BY_TYPE = {form.kind: form for form in (*forms.FORMS, *numpy_forms.FORMS)}
_BY_TAG = {form.tag: form for form in (*_BY_TYPE.values(), NAMED_TUPLE)}
_found: dict[int, tuple[type, Form | None]] = {}
_libraries: set[str] = set()


class CodecError(Exception):
    """The other worker sent something that is not a value."""


class References(Protocol):
    """Stands in for the objects that cannot be copied."""

    def export(self, value: object) -> list[Any]: ...

    def resolve(self, description: list[Any]) -> object: ...


class Codec:
    """Encodes and decodes the values of one call."""

    def __init__(self, references: References) -> None:
        self._references = references
        self._objects: list[Any] = []
        self._numbers: dict[int, int] = {}
        self._unfinished: set[int] = set()
        self._arrived: dict[int, Snapshot] = {}

    def encode(self, value: Any, depth: int = 0) -> Node:
        kind = type(value)
        if (
            kind in _AS_THEY_ARE
            or (kind is int and -(1 << 63) <= value < 1 << 63)
            or (kind is str and value.isascii())
        ):
            return value
        if id(value) in self._numbers:
            return ["same", self._numbers[id(value)]]
        node = self._as_view(value) or self._by_value(value, depth + 1)
        node = node or ["reference", *self._references.export(value)]
        self._remember(value)
        return node

    def decode(self, node: Node) -> Any:
        """The value that `node` describes. Whatever is wrong with it is a `CodecError`."""
        try:
            return self._decode(node, 0)
        except Exception as error:
            raise CodecError(f"not a value: {type(error).__name__}") from error

    def changes(self) -> list[Node]:
        """The present state of each object that arrived and has changed since, for `apply`."""
        return [
            [number, node]
            for number, snapshot in self._arrived.items()
            if snapshot.is_outdated() and (node := self._by_value(snapshot.value, 1))
        ]

    def apply(self, changes: Node, apply_change: Callable[[Any, Any], None] | None = None) -> None:
        """Make the other worker's `changes` to the objects that were sent, by `apply_change`."""
        try:
            for number, node in changes:
                (apply_change or update)(self._objects[number], self._build(node, 1))
        except Exception as error:
            raise CodecError(f"not a change: {type(error).__name__}") from error

    def _remember(self, value: object) -> None:
        self._numbers[id(value)] = len(self._objects)
        self._objects.append(value)

    def _by_value(self, value: Any, depth: int) -> list[Any] | None:
        if id(value) in _TYPE_NAMES:
            return ["type", _TYPE_NAMES[id(value)]]
        form = _form_of(type(value))
        if form is None or depth > MAX_DEPTH or id(value) in self._unfinished:
            return None
        try:
            parts = list(form.parts(value))
        except NotData:
            return None
        self._unfinished.add(id(value))
        node = [form.tag, *[self.encode(part, depth) for part in parts]]
        self._unfinished.remove(id(value))
        return node

    def _as_view(self, value: Any) -> list[Any] | None:
        """Part of an array that arrived, so that a test can tell a view from a copy."""
        if type(value) is not np.ndarray or value.dtype.hasobject or not value.size:
            return None
        number = self._numbers.get(id(base := value.base))
        if number not in self._arrived or value.dtype.names or not isinstance(base, np.ndarray):
            return None
        offset = value.__array_interface__["data"][0] - base.__array_interface__["data"][0]
        return ["view", number, value.dtype.str, value.shape, offset, value.strides]

    def _decode(self, node: Node, depth: int) -> Any:
        kind = type(node)
        if kind in _AS_THEY_ARE or kind is int or kind is str:
            return node
        if kind is list and node[0] == "same":
            return self._objects[node[1]]
        value = self._build(node, depth + 1)
        if node[0] not in ("reference", "view") and is_changeable(value):
            self._arrived[len(self._objects)] = Snapshot(value)
        self._remember(value)
        return value

    def _build(self, node: Node, depth: int) -> Any:
        match node:
            case ["reference", *description]:
                return self._references.resolve(description)
            case ["type", str(name)]:
                return _HARMLESS_TYPES[name]
            case ["view", int(number), str(dtype), list(shape), int(offset), list(strides)]:
                base = self._objects[number]
                if not issubclass(type(base), np.ndarray) or base.dtype.hasobject:
                    raise TypeError("not an array of numbers")
                # NumPy checks that the view lies within this.
                memory = np.ascontiguousarray(base.T if base.flags.f_contiguous else base)
                return np.ndarray(shape, numpy_forms.raw_dtype(dtype), memory, offset, strides)
            case [str(tag), *parts] if depth <= MAX_DEPTH:
                if tag not in _BY_TAG:
                    _add_library(tag)
                return _BY_TAG[tag].build(*[self._decode(part, depth) for part in parts])
        raise ValueError("unknown kind of value")


class Snapshot:
    """An object's own contents at one moment, leaving aside changes within its items."""

    def __init__(self, value: Any) -> None:
        self.value, self._before = value, self._contents(value)

    def is_outdated(self) -> bool:
        now, before = self._contents(self.value), self._before
        if isinstance(now, list):
            return len(now) != len(before) or not all(map(operator.is_, now, before))
        return bool(now != before)

    @staticmethod
    def _contents(value: Any) -> Any:
        if type(value) is np.ndarray:
            return value.shape, value.dtype, value.flags.writeable, crc32(value.tobytes())
        if isinstance(value, dict):
            return [*value.keys(), *value.values()]
        return list(value) if isinstance(value, list | set) else digest(value)


def crosses_by_value(value: object) -> bool:
    """Return True if the type of `value` has a `Form`."""
    return _form_of(type(value)) is not None


def is_changeable(value: object) -> bool:
    """Whether it crosses by value, and can change in place."""
    form = _form_of(type(value))
    return bool(form and form.update)


def update(old: Any, new: Any) -> None:
    """Give `old` the contents of `new`, in place."""
    form = _form_of(type(old))
    if not form or not form.update or form is not _form_of(type(new)):
        raise TypeError("an object cannot change its type")
    form.update(old, new)


def digest(value: object) -> int:
    """A checksum that is the same in two workers for equal data, or for the same function."""
    return crc32(msgspec.msgpack.encode(_Digest(_NoReferences()).encode(value)))


class _Digest(Codec):
    def _by_value(self, value: Any, depth: int) -> list[Any] | None:
        if type(value) is np.ndarray and not value.dtype.hasobject:  # read-only or not
            return [str(value.dtype), value.shape, crc32(value.tobytes())]
        if _is_notebooks_object(value) and depth <= MAX_DEPTH and id(value) not in self._unfinished:
            self._unfinished.add(id(value))  # For good, since it may be reached in many ways.
            return [type(value).__name__, self.encode(vars(value), depth)]
        return super()._by_value(value, depth)

    def _remember(self, value: object) -> None:
        """Equal data has one digest, whichever of its small parts are the same object."""
        if isinstance(value, list | dict) or (isinstance(value, tuple) and len(value) > 1):
            super()._remember(value)


def _is_notebooks_object(value: object) -> bool:
    """Whether it is of a class that the notebook defines, so that its attributes are its data."""
    kind = type(value)
    return type(kind) is type and kind.__module__ == "__main__" and hasattr(value, "__dict__")


class _NoReferences:
    def export(self, value: object) -> list[Any]:
        if type(value) is FunctionType:
            code = value.__code__
            constants = [repr(c) for c in code.co_consts if type(c) in (int, float, str)]
            return [code.co_code, code.co_names, constants]
        return []

    def resolve(self, description: list[Any]) -> object:
        raise NotImplementedError


def _form_of(kind: type) -> Form | None:
    if id(kind) not in _found:
        _found[id(kind)] = kind, _BY_TYPE.get(kind) or _inherited_form(kind)
    return _found[id(kind)][1]


def _inherited_form(kind: type) -> Form | None:
    bases = type.__getattribute__(kind, "__mro__")  # A reference would ask the other worker.
    if tuple in bases and hasattr(kind, "_fields"):
        return NAMED_TUPLE
    if Enum in bases:
        return None
    for base in bases:
        if base not in _BY_TYPE:
            _add_library(str(base.__module__))
        if (form := _BY_TYPE.get(base)) and (base is kind or form.subclasses):
            return form
    return None


def _add_library(name: str) -> None:
    """Learn the forms of pandas or SciPy, if `name` is one of their modules or tags."""
    library = name.partition(".")[0]
    if library in _libraries:
        return
    if library == "pandas":
        from coursework.execution.bridge.pandas_forms import FORMS
    elif name.startswith("scipy.sparse"):
        from coursework.execution.bridge.scipy_forms import FORMS
    else:
        return
    _BY_TYPE.update({form.kind: form for form in FORMS})
    _BY_TAG.update({form.tag: form for form in FORMS})
    _libraries.add(library)
