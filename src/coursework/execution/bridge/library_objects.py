"""Sends a test's library objects, such as estimators and axes, to the student's worker as pickles.

There the library can use them natively. Running their methods in the test worker instead would be
unsafe: `str.format` in a Matplotlib formatter reads the test's globals. A pickle only ever goes
from the test worker to the student's, and the notebook's own objects stay behind as proxies.
"""

import inspect
import os
import pickle
import sys
import types
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import Any

from coursework.execution.bridge.codec import crosses_by_value
from coursework.execution.bridge.references import is_reference

Export = Callable[[Any], list[Any]]

_NAMED_TYPES = (type, types.FunctionType, types.BuiltinFunctionType, types.ModuleType)
_CONTAINER_MODULES = {"collections", "collections.abc", "queue", "random", "tempfile"}


class _Pickler(pickle.Pickler):
    def __init__(self, file: BytesIO, export: Export, subclasses: list[Any]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._export, self._subclass_ids = export, set(map(id, subclasses))
        self.instances: dict[int, Any] = {}
        """The library instances that have been pickled, by `id`."""

    def persistent_id(self, item: Any) -> list[Any] | None:
        if type(item).__module__ == "builtins" and not issubclass(type(item), _NAMED_TYPES):
            return None
        if id(item) in self._subclass_ids:
            return None
        is_subclass_instance = id(type(item)) in self._subclass_ids
        if is_reference(item) or (is_notebook_object(item) and not is_subclass_instance):
            return self._export(item)
        if isinstance(item, types.ModuleType):
            return ["module", item.__name__]
        if is_subclass_instance or is_library_instance(item):
            self.instances[id(item)] = item
        return None


class _Unpickler(pickle.Unpickler):
    resolve: Callable[[list[Any]], Any]

    def persistent_load(self, descriptor: list[Any]) -> Any:
        is_module = descriptor[0] == "module"
        return import_module(descriptor[1]) if is_module else self.resolve(descriptor)


def dump_object(
    value: Any, export: Export, provided_classes: list[Any]
) -> tuple[bytes, list[Any]] | None:
    """Return a pickle of `value` and the instances in it that test code holds, or None.

    None means that `value` is no library's, or cannot be pickled. `export` describes a proxy. Those
    of `provided_classes` that extend a library's class count as the library's, and go by name.
    """
    owner = value.__self__ if isinstance(value, types.MethodType) else value
    subclasses = list(filter(_extends_library_class, provided_classes))
    if not any(each is type(owner) or each is owner for each in subclasses):
        if is_reference(owner) or is_notebook_object(value) or is_notebook_object(owner):
            return None
        if not (is_library_instance(owner) or _is_importable(owner)):
            return None
    pickler = _Pickler(file := BytesIO(), export, subclasses)
    with suppress(Exception):  # Each library raises its own error for what it cannot pickle.
        pickler.dump(value)
        held_ids = {id(owner), *map(id, _iter_test_values())} if pickler.instances else set()
        instances = [item for key, item in pickler.instances.items() if key in held_ids]
        pickler.dump(instances)
        return file.getvalue(), instances
    return None


def load_object(content: bytes, resolve: Callable[[list[Any]], Any]) -> tuple[Any, list[Any]]:
    """Return the value and the instances in `content`. Only the student's worker may call this."""
    unpickler = _Unpickler(BytesIO(content))
    unpickler.resolve = resolve
    return unpickler.load(), unpickler.load()


def is_notebook_object(value: Any) -> bool:
    """Return True if the notebook or a module beside it defines `value`, or else its class."""
    module_name = _get_module_name(value)
    if module_name == "__main__" or module_name.startswith("coursework."):
        return True
    path = getattr(sys.modules.get(module_name), "__file__", None)
    if not path or _is_standard(module_name):
        return False
    return os.path.abspath(str(path)).startswith(f"{Path.home()}/")  # noqa: PTH100


def is_library_instance(value: Any) -> bool:
    """Return True if `value` is an instance of a third-party class that the codec cannot copy."""
    if isinstance(value, (*_NAMED_TYPES, BaseException)) or crosses_by_value(value):
        return False
    return not _is_standard(_get_module_name(value)) and not is_notebook_object(value)


def get_library_method_name(function: Any) -> str | None:
    """Return the qualified name of the library code that calling `function` would run, if any.

    The notebook's own code, and the methods of the standard containers and files, give None.
    """
    if isinstance(function, (type, types.FunctionType)):
        return None
    if isinstance(function, types.BuiltinFunctionType):
        owner = function.__self__
        is_safe = crosses_by_value(owner) or not is_library_instance(owner)
        return None if is_safe else function.__qualname__
    is_method = isinstance(function, types.MethodType)
    code = function.__func__ if is_method else type(function).__call__
    module_name = _get_module_name(code if inspect.isfunction(code) else function)
    is_safe = module_name in _CONTAINER_MODULES if is_method else _is_standard(module_name)
    return None if is_safe or is_notebook_object(code) else getattr(code, "__qualname__", "call")


def _extends_library_class(value: Any) -> bool:
    bases = value.__mro__ if isinstance(value, type) and not is_reference(value) else ()
    return any(not (_is_standard(base.__module__) or is_notebook_object(base)) for base in bases)


def _get_module_name(value: Any) -> str:
    if isinstance(value, types.ModuleType):
        return value.__name__
    definition = value.__func__ if isinstance(value, types.MethodType) else value
    owner = definition if isinstance(definition, _NAMED_TYPES) else type(definition)
    return str(owner.__module__)


def _is_standard(module_name: str) -> bool:
    return module_name.partition(".")[0] in sys.stdlib_module_names


def _is_importable(value: Any) -> bool:
    """Return True if `value` is a module, or a class or function that pickles as its name."""
    if isinstance(value, types.BuiltinFunctionType):  # A bound method would copy its object.
        return isinstance(value.__self__, types.ModuleType | types.NoneType)
    return isinstance(value, _NAMED_TYPES)


def _iter_test_values() -> Iterator[Any]:
    """Yield the variables of the test code that is running, and the items of its containers."""
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        if frame.f_globals.get("__name__") == "__main__":
            for value in [*frame.f_globals.values(), *frame.f_locals.values()]:
                yield value
                if type(value) is dict:
                    yield from value.values()
                elif type(value) in (list, tuple):
                    yield from value
                elif type(value).__name__ == "ndarray" and value.dtype.kind == "O":
                    yield from value.flat
