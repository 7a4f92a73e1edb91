"""What the commands print. Progress appears only on a terminal, and users' text stays text."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path


def plain(text: object) -> str:
    """The text without the control characters that could steer a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else "?" for c in str(text))


def say(text: str = "") -> None:
    print(plain(text))


def warn(text: str) -> None:
    print(plain(text), file=sys.stderr)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def near(path: Path) -> str:
    """The path as it would be typed from the current folder."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def listing(heading: str, lines: Sequence[str]) -> None:
    """Print a heading and its indented lines, if there are any."""
    if lines:
        say(f"\n{heading}")
        for line in lines:
            say(f"  {line}")


def table(header: Sequence[str], rows: Iterable[Sequence[object]], align: str) -> None:
    """Print columns, each aligned by its character of `align`: `<` or `>`."""
    cells = [list(header), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (f"{c:{side}{w}}" for c, side, w in zip(row, align, widths, strict=True))
        say("  ".join(padded).rstrip())


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """A progress bar, moved by calling the yielded function with (done, total)."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(escape(label), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
