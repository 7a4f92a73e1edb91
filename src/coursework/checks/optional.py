"""Type tests for optional libraries."""

import sys


def is_instance(value: object, module: str, *classes: str) -> bool:
    """`isinstance` for an optional library, which is not imported just to ask."""
    loaded = sys.modules.get(module)
    return bool(loaded) and isinstance(value, tuple(getattr(loaded, name) for name in classes))


def is_table(value: object) -> bool:
    return is_instance(value, "pandas", "DataFrame", "Series")
