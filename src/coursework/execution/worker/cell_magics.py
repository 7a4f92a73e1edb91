"""Runs the body of a `%%time` or `%%capture` cell as an ordinary cell, statement by statement."""

import re
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from IPython.utils.capture import capture_output

_WRAPPERS = re.compile(r"(?:\s*%%(?:time|capture)\b.*\n)+(?!\s*%%)")


@contextmanager
def unwrap_cell_magics(source: str, namespace: dict[str, Any]) -> Iterator[str]:
    """Yield `source` with those magics commented out, and time or capture the block instead."""
    header = match[0] if (match := _WRAPPERS.match(source)) else ""
    with ExitStack() as stack:
        for magic, *arguments in filter(None, map(str.split, header.splitlines())):
            if magic == "%%time":
                stack.callback(_print_times, time.process_time(), time.perf_counter())
                continue
            streams = (f"--no-{name}" not in arguments for name in ("stdout", "stderr", "display"))
            captured = stack.enter_context(capture_output(*streams))
            namespace.update((name, captured) for name in arguments if name.isidentifier())
        yield header.replace("%%", "#%") + source[len(header) :]


def _print_times(cpu_start: float, wall_start: float) -> None:
    print(f"CPU times: total: {time.process_time() - cpu_start:.3g} s")
    print(f"Wall time: {time.perf_counter() - wall_start:.3g} s")
