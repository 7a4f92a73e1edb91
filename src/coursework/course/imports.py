"""Keeping a slow and needless import out of nbformat's."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

_CHECKER = "rfc3987_syntax"


@contextmanager
def without_iri_checker() -> Iterator[None]:
    """jsonschema spends over a second importing this optional checker, which no notebook needs."""
    hidden = _CHECKER not in sys.modules
    if hidden:
        sys.modules[_CHECKER] = None  # type: ignore[assignment]  # This makes it look absent.
    try:
        yield
    finally:
        if hidden:
            sys.modules.pop(_CHECKER, None)
