"""Stand-ins for objects that stay in the other worker.

Each class over there gets a class here, with the same name and just the same special methods. So
`callable`, `len`, `iter` and `isinstance(x, Iterable)` behave as they would on the object itself,
and Python's own error messages name the student's class.
"""

import builtins
import numbers
import types
from collections import abc, deque
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn, Protocol

import numpy as np

from coursework.execution.bridge.operations import DATA_TYPES, OPERATORS, QUERIES, Operation

_FORWARDED = {
    f"__{name}__"
    for name in """name qualname doc module dict init code defaults kwdefaults annotations wrapped
    self func closure slots version file dataclass_fields sklearn_clone sklearn_tags
    sklearn_is_fitted""".split()  # noqa: SIM905
}
_FORWARDED_BY_CLASSES = {f"__{n}__" for n in ("doc", "init", "annotations", "bases", "base")}
_FORWARDED_BY_CLASSES |= {"__dataclass_fields__", "__abstractmethods__"}
_ABSTRACT = (
    *(abc.Mapping, abc.MutableMapping, abc.Sequence, abc.MutableSequence, abc.Set, abc.Generator),
    *(numbers.Number, numbers.Real, numbers.Integral),
)
# `inspect` knows these by `isinstance`. None can be made from a student's data.
_INSPECTED = {
    kind.__name__: kind
    for kind in (
        *(types.FunctionType, types.MethodType, types.BuiltinFunctionType),
        *(types.GeneratorType, types.CodeType),
    )
}
_ONE_AT_A_TIME = 64  # items of an iterator, after which it is asked for growing batches


class Remote(Protocol):
    """The link to the worker that holds the objects."""

    def request(self, operation: str, *operands: Any) -> Any: ...

    def attribute(self, owner: Any, name: str) -> Any: ...

    def operate(self, operator: str, value: Any, other: Any) -> Any: ...

    def refuse(self, reason: str) -> NoReturn: ...

    def own_class(self, module: str, name: str) -> type | None: ...

    def require_confirmation(self, reason: str) -> None: ...

    def release_proxy(self, proxy_address: "Address") -> None: ...


@dataclass
class Address:
    """Where a reference's object is, and what is known of it."""

    remote: Remote
    number: int
    ancestors: frozenset[int | str] = frozenset()
    """For a class: it and its bases, by their numbers and by their full names."""
    seems: type | None = None
    """For a class: the type on this side that `isinstance` is to see in its objects."""
    lineage: tuple[type, ...] = ()
    """For a class: empty classes that have the names of its bases, and so compare equal to them."""
    ahead: deque[Any] = field(default_factory=deque)
    """For an iterator: the items that have arrived, and have not been asked for."""
    items_taken: int = 0
    import_count: int = 0
    """For an object: how many times the other worker has exported it to this proxy."""


def address(reference: Any) -> Address:
    base: Any = type if isinstance(reference, ClassReference) else object
    found: Address = base.__getattribute__(reference, "__address__")
    return found


def is_reference(value: object) -> bool:
    return isinstance(type(value), ClassReference) or type(value) is ClassReference


def full_name(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"


def _is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


class _KnownByName(type):
    """A class that equals any other of the same full name."""

    def __eq__(cls, other: object) -> bool:
        return isinstance(other, type) and full_name(cls) == full_name(other)

    def __hash__(cls) -> int:
        return hash(full_name(cls))


class ClassReference(_KnownByName):
    """A class in the other worker, which is also the type of the references to its objects."""

    def __call__(cls, /, *arguments: Any, **keywords: Any) -> Any:
        return _call(cls, *arguments, **keywords)

    def __getattribute__(cls, name: str) -> Any:
        if name in ("__mro__", "mro") and (lineage := address(cls).lineage):
            return (cls, *lineage) if name == "__mro__" else lambda: [cls, *lineage]
        if name in _FORWARDED_BY_CLASSES or not _is_special(name):
            return address(cls).remote.attribute(cls, name)
        return type.__getattribute__(cls, name)

    def __setattr__(cls, name: str, value: Any) -> None:
        address(cls).remote.request("setattr", cls, name, value)

    def __instancecheck__(cls, value: Any) -> bool:
        return cls.__subclasscheck__(type(value))

    def __subclasscheck__(cls, kind: type) -> bool:
        if isinstance(kind, ClassReference):
            return address(cls).number in address(kind).ancestors
        # A named tuple crosses by value, under its class's name.
        return issubclass(kind, tuple) and kind.__name__ == cls.__name__

    def __dir__(cls) -> list[str]:
        return list(address(cls).remote.request("dir", cls))


def describe_class(kind: type, numbered: Operation) -> tuple[Any, ...]:
    """What `build_class` needs. `numbered` gives the number by which a class is known."""
    bases = tuple((str(base.__module__), base.__qualname__) for base in kind.__mro__[1:-1])
    names = [full_name(base) for base in (*kind.__mro__, *_ABSTRACT) if _derives(kind, base)]
    defined: dict[str, Any] = {}
    for base in kind.__mro__[::-1]:
        defined.update(vars(base))
    if defined["__eq__"] is object.__eq__:
        defined["__eq__"] = defined["__ne__"] = None
    defined.setdefault("__array__", defined.get("__array_interface__"))  # as an image has
    methods = tuple(name for name in _METHODS if defined.get(f"__{name}__") is not None)
    ancestors = (*map(numbered, kind.__mro__), *names)
    return kind.__name__, kind.__qualname__, str(kind.__module__), methods, ancestors, bases


def _derives(kind: type, base: type) -> bool:
    return base in kind.__mro__ or issubclass(kind, base)


def build_class(remote: Remote, number: int, description: tuple[Any, ...]) -> ClassReference:
    name, qualified_name, module, methods, ancestors, bases = description
    lineage = [_KnownByName(base, (), {"__module__": place}) for place, base in bases]
    seems: type | None = _INSPECTED.get(name) if module == "builtins" else None
    for base_name, base in DATA_TYPES.items():
        if f"builtins.{base_name}" in ancestors:
            seems = type(name, (base,), {})
    seems = remote.own_class(module, qualified_name) or seems
    namespace: dict[str, Any] = {f"__{method}__": _METHODS[method] for method in methods}
    if {"len", "getitem"} <= set(methods) and "collections.abc.Mapping" not in ancestors:
        namespace["__array__"] = _array  # NumPy would otherwise ask for each item by itself.
    namespace |= {
        "__qualname__": qualified_name,
        "__module__": module,
        "__address__": Address(remote, number, frozenset(ancestors), seems, (*lineage, object)),
    }
    return ClassReference(name, (_Reference,), namespace)


def build_reference(kind: ClassReference, number: int) -> Any:
    reference: Any = object.__new__(kind)  # type: ignore[arg-type]
    object.__setattr__(reference, "__address__", Address(address(kind).remote, number))
    return reference


def convert_to_proxy(value: Any, proxy: Any) -> bool:
    """Make `value` take over from `proxy`, in place. Return False if its class has a C layout."""
    try:
        object.__setattr__(value, "__class__", type(proxy))
    except TypeError:
        return False
    object.__setattr__(value, "__dict__", {"__address__": replace(address(proxy))})
    address(proxy).import_count = 0
    return True


def is_instance(value: Any, kinds: Any) -> bool:
    """`isinstance` for tests: an object in the other worker belongs to classes of the same name."""
    return builtins.isinstance(value, kinds) or _descends(type(value), kinds)


def is_subclass(kind: Any, kinds: Any) -> bool:
    """`issubclass` for tests: a class in the other worker descends from those of the same name."""
    return builtins.issubclass(kind, kinds) or _descends(kind, kinds)


def _descends(kind: type, kinds: Any) -> bool:
    if not isinstance(kind, ClassReference) or isinstance(kinds, ClassReference):
        return False
    if isinstance(kinds, type):
        return full_name(kinds) in address(kind).ancestors
    return any(_descends(kind, one) for one in getattr(kinds, "__args__", kinds) if one)


class _Reference:
    """An object in the other worker. Its class adds the special methods that the object has."""

    def __getattribute__(self, name: str) -> Any:
        if name == "__class__":
            return address(type(self)).seems or type(self)
        if name.startswith(("_repr_", "_ipython_")):  # IPython looks for these to display it.
            raise AttributeError(name)
        if name in _FORWARDED or not _is_special(name):
            return address(self).remote.attribute(self, name)
        return object.__getattribute__(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        address(self).remote.request("setattr", self, name, value)

    def __delattr__(self, name: str) -> None:
        address(self).remote.request("delattr", self, name)

    def __eq__(self, other: object) -> bool:
        address(self).remote.require_confirmation("a proxy was compared by identity")
        return NotImplemented

    def __del__(self) -> None:
        address(self).remote.release_proxy(address(self))

    def __copy__(self) -> Any:
        return address(self).remote.request("copy", self)

    def __deepcopy__(self, memo: object) -> Any:
        return address(self).remote.request("deepcopy", self)

    def __reduce_ex__(self, protocol: Any) -> NoReturn:
        address(self).remote.refuse(f"cannot pickle {type(self).__name__!r} object")


def _query(name: str) -> Operation:
    return lambda self, *others: address(self).remote.request(name, self, *others)


def _operator(name: str) -> Operation:
    return lambda self, other: address(self).remote.operate(name, self, other)


def _call(self: Any, /, *arguments: Any, **keywords: Any) -> Any:
    return address(self).remote.request("call", self, tuple(keywords.items()), *arguments)


def _next(self: Any) -> Any:
    place = address(self)
    if not place.ahead:
        most = place.items_taken // 4 if place.items_taken >= _ONE_AT_A_TIME else 1
        place.ahead.extend(place.remote.request("next", self, most))
    if not place.ahead:
        raise StopIteration
    place.items_taken += 1
    return place.ahead.popleft()


def _array(self: Any, dtype: Any = None, copy: bool | None = None) -> Any:
    return np.array(address(self).remote.request("array", self), dtype)


def _exit(self: Any, kind: Any, error: BaseException | None, trace: Any) -> Any:
    """A student's `__exit__` is told of a failed assertion, but cannot swallow it."""
    swallowed = address(self).remote.request("exit", self, error)
    return swallowed is True and not isinstance(error, AssertionError)


_METHODS: dict[str, Operation] = {
    **{name: _query(name) for name in QUERIES},
    **{name: _operator(name) for name in OPERATORS},
    **{"call": _call, "next": _next, "array": _array, "exit": _exit},
}
