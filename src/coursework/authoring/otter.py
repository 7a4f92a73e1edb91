"""Detecting Otter Assign's markers. nbgrader ignores them, and would release what they mark."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from nbformat import NotebookNode
from nbgrader import utils

from coursework.assignment.draft import Draft
from coursework.assignment.regions import Regions
from coursework.assignment.source import SourceError, SourceNotebook
from coursework.authoring.leaks import HAND_OUT_TAG
from coursework.errors import CourseworkError

_SOLUTION_STEP = "put the solution between nbgrader's solution delimiters"
_TEST_STEP = "put the test between nbgrader's hidden-test delimiters, below a line like `# 2 marks`"
_BLOCK_STEP = "remove the marker, and use nbgrader's delimiters for the solutions and hidden tests"
_CODE_BELOW = r"(?=(?:\n[ \t]*(?:#.*)?)*\n[ \t]*[^#\s])"

# Each rule is (cell types, pattern whose first group is the marker, next step). Markers that
# resemble ordinary comments match only in upper case, and only at the end of a line.
_RULES = [
    ("code", r"^[ \t]*[^#\s].*?(# ?SOLUTION(?: NO PROMPT)?)[ \t]*$", _SOLUTION_STEP),
    ("code", r"(# ?(?:(?:BEGIN|END) PROMPT|SOLUTION NO PROMPT))[ \t]*$", _SOLUTION_STEP),
    ("code", r"(# ?(?:BEGIN|END) TEST CONFIG)[ \t]*$", _TEST_STEP),
    ("code", rf"^[ \t]*(#+ ?HIDDEN(?: TESTS?)?(?: ?#+)?)[ \t]*{_CODE_BELOW}", _TEST_STEP),
    ("code", rf"(?i:\A\s*(## ?hidden test ?##))[ \t]*{_CODE_BELOW}", _TEST_STEP),
    ("code markdown", r"\A\s*(# ?IGNORE|(?i:## ?ignore ?##))[ \t]*$", "delete the cell"),
    ("raw", r"(?i:\A\s*(# +(?:begin|end) +(?:question|prompt|solution|tests)))\s*$", _BLOCK_STEP),
    ("raw markdown", r"^((?:# +)?BEGIN (?:QUESTION|ASSIGNMENT)|```otter)[ \t]*$", _BLOCK_STEP),
    ("raw markdown", r"^(# +(?:ASSIGNMENT CONFIG|BEGIN TESTS))[ \t]*$", _BLOCK_STEP),
]
# In an answer cell, these only head the stub that replaced the solution.
_HEADING_RULES = [
    ("code", rf"^[ \t]*(# ?SOLUTION|(?i:## ?solution ?##))[ \t]*{_CODE_BELOW}", _SOLUTION_STEP),
    (
        "markdown",
        r"^((?:\*\*|<strong>)SOLUTION:?(?:\*\*|</strong>))(?=:?\s*[^:\s])",
        _SOLUTION_STEP,
    ),
]


def reject_released_markers(notebooks: Iterable[SourceNotebook]) -> None:
    """Raise `SourceError` if the released text of one of `notebooks` has a marker."""
    _raise_faults(
        f"{notebook.place_of(cell)} {fault}."
        for notebook in notebooks
        for cell in notebook.source_cells
        for fault in _find_marker(cell.cell, cell.released)
    )


def reject_draft_markers(paths: Iterable[Path], regions: Regions) -> None:
    """Raise `SourceError` if a notebook at `paths`, which nbgrader cannot release, has a marker."""
    faults = []
    for path in paths:
        with suppress(CourseworkError):  # The caller reports an unreadable notebook.
            for number, cell in enumerate(Draft(path, regions).written_cells, 1):
                text = cell.source if cell.cell_type == "raw" else regions.outside(cell.source)
                faults += [f"Cell {number} of {path.name} {f}." for f in _find_marker(cell, text)]
    _raise_faults(faults)


def _raise_faults(faults: Iterable[str]) -> None:
    if fault_list := list(faults):
        advice = f"If students should see such a cell as it is, tag it `{HAND_OUT_TAG}`."
        raise SourceError(fault_list, f"{advice} --force does not override this.")


def _find_marker(cell: NotebookNode, released_text: str) -> Iterator[str]:
    """Yield at most one fault for a marker in `released_text`, to follow the name of `cell`."""
    if HAND_OUT_TAG in cell.metadata.get("tags", []):
        return
    rules = _RULES if utils.is_solution(cell) else _RULES + _HEADING_RULES
    for cell_types, pattern, next_step in rules:
        match = re.search(pattern, released_text.replace("\r\n", "\n"), re.MULTILINE)
        if match and cell.cell_type in cell_types.split() and not _is_region_title(match, cell):
            yield (
                f"has Otter's marker `{match[1]}`, which nbgrader ignores, so students would get "
                f"what it marks: {next_step}"
            )
            return


def _is_region_title(match: re.Match[str], cell: NotebookNode) -> bool:
    """Return whether the marker is a comment line directly above one of nbgrader's regions."""
    title_pattern = rf"(?m)^[ \t]*{re.escape(match[1])}\s*\n\W*BEGIN HIDDEN TESTS"
    return bool(re.search(title_pattern, cell.source))
