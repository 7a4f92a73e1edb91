"""Reading the cells of a submitted notebook.

nbformat's reader refuses notebooks that Jupyter opens, such as those with broken labels or repeated
ids. So the few fields that grading needs are taken from the JSON without validating the rest.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.utils import compute_checksum, is_locked

from coursework.errors import NotGradable

MAX_MEGABYTES = 100
MAX_CELLS = 2000
_OTHER_FORMATS = {b"%PDF": "a PDF", b"PK\x03\x04": "a zip or Word file", b"<": "a web page"}


@dataclass(frozen=True, eq=False)
class Cell:
    """A submitted cell without its outputs, on which no automatic mark may depend."""

    kind: str
    text: str
    grade_id: str = ""
    id: str = ""
    attachments: dict[str, dict[str, str]] = field(default_factory=dict)
    sealed: bool = False
    """It is read-only and matches its nbgrader checksum, so it is as some release had it."""
    position: int = 0
    """Its index among the cells of the submitted file."""
    checksum: str = ""
    """The nbgrader checksum in its metadata, which identifies the cell as it was released."""
    has_release_checksum: bool = False
    """Its text still matches `checksum`."""


def read_cells(path: Path, name: str) -> list[Cell]:
    """Read the cells of a submitted file, which messages call `name`.

    Raises `NotGradable`, with the cause, if the file is not a whole notebook or is too large.
    """
    return read_cells_and_json(path, name)[0]


def read_cells_and_json(path: Path, name: str) -> tuple[list[Cell], list[dict[str, Any]]]:
    """Like `read_cells`, but also return the unchecked JSON of each cell, with its outputs."""
    if path.stat().st_size > MAX_MEGABYTES << 20:
        raise NotGradable(f"{name} is over {MAX_MEGABYTES} MB: clear its outputs, and save it")
    content = path.read_bytes()
    try:
        notebook = json.loads(content, strict=False)
        if "worksheets" in notebook:
            notebook = nbformat.convert(nbformat.reader.reads(json.dumps(notebook)), 4)
        cells = notebook["cells"]
        if len(cells) > MAX_CELLS:
            raise NotGradable(f"{name} has over {MAX_CELLS} cells: delete those that are not work")
        return cells_from_json(cells), cells
    except NotGradable:
        raise
    except Exception as error:
        raise NotGradable(f"{name} {_diagnose(content, error)}: ask for it again") from error


def cells_from_json(cells: Iterable[dict[str, Any]]) -> list[Cell]:
    """Read cells that are in nbformat 4's shape."""
    return [_read_cell(cell, position) for position, cell in enumerate(cells)]


def _diagnose(content: bytes, error: Exception) -> str:
    """Why a file could not be read, as words to follow its name."""
    start = content[:100].lstrip()
    if not start:
        return "is empty"
    for signature, kind in _OTHER_FORMATS.items():
        if start.startswith(signature):
            return f"is {kind}, not a notebook"
    if isinstance(error, UnicodeDecodeError):
        return "is not UTF-8 text, as a notebook must be"
    if isinstance(error, json.JSONDecodeError) and b"{" in start[:4]:
        return f"is cut off or damaged at line {error.lineno} of its JSON"
    return "is not a notebook"


def _read_cell(cell: dict[str, Any], position: int) -> Cell:
    text = joined_text(cell.get("source") or "")
    labels = _section(_section(cell, "metadata"), "nbgrader")
    kind = cell.get("cell_type")
    sealed = has_release_checksum = False
    with suppress(Exception):  # Labels in any other state seal nothing.
        node = nbformat.from_dict({"cell_type": kind, "metadata": {"nbgrader": labels}})
        node.source = text
        has_release_checksum = labels["checksum"] == compute_checksum(node)
        sealed = is_locked(node) and has_release_checksum
    attachments = {
        joined_text(name): {
            kind: joined_text(data)
            for kind, data in _section(cell["attachments"], name).items()
            if kind.startswith("image/") and kind.isascii()
        }
        for name in _section(cell, "attachments")
    }
    return Cell(
        kind if kind in ("code", "markdown") else "raw",
        text,
        str(labels.get("grade_id") or ""),
        str(cell.get("id") or ""),
        attachments,
        bool(sealed),
        position=position,
        checksum=str(labels.get("checksum") or ""),
        has_release_checksum=has_release_checksum,
    )


def _section(parent: dict[str, Any], key: str) -> dict[str, Any]:
    value = parent.get(key)
    return value if isinstance(value, dict) else {}


def joined_text(lines: str | list[str]) -> str:
    """nbformat's multi-line string as one string, which can always be encoded as UTF-8."""
    text = lines if isinstance(lines, str) else "".join(lines)
    return text.replace("\r\n", "\n").encode(errors="replace").decode()
