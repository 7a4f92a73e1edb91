"""Standing in for some of a notebook's names."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any


@contextmanager
def replaced(namespace: dict[str, Any], names: Mapping[str, Any]) -> Iterator[None]:
    """Give these names other values for a while. Changes to any other name stay."""
    before = {name: namespace[name] for name in names if name in namespace}
    namespace.update(names)
    try:
        yield
    finally:
        for name in names:
            namespace.pop(name, None)
        namespace.update(before)
