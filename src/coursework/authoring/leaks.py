"""Finding what a release would give away, or would hand out by mistake."""

from collections.abc import Iterator
from itertools import combinations

from coursework.assignment.assignment import Assignment
from coursework.assignment.faults import correct_spelling
from coursework.assignment.regions import Regions, delimiter_like
from coursework.assignment.secrets import Secret
from coursework.assignment.source import SourceCell, SourceNotebook

HAND_OUT_TAG = "hand-out"  # The tag of a cell that students are meant to get as it is.
_NEARLY_ALL = 0.8  # of a notebook's answers and tests


def leaks(assignment: Assignment) -> Iterator[str]:
    """A sentence for each leak, which says where it is and what to do."""
    regions = Regions.of(assignment.config)
    for notebook in assignment.source_notebooks:
        solutions = [Secret.of(s) for s in notebook.answers if _is_telling(notebook, s)]
        for source_cell in notebook.source_cells:
            if HAND_OUT_TAG in source_cell.cell.metadata.get("tags", []):
                continue
            for leak in _in_cell(source_cell, solutions, regions):
                yield f"{notebook.place_of(source_cell)} {leak}."
    for name, secret in assignment.needed_secrets.items():
        yield (
            f"{name} {secret}, and the notebook's code uses it: take that out of the file, or list "
            "it in c.Autograde.exclude_overwriting if students complete it and hand it in, or in "
            "c.Coursework.hand_out if they should have it as it is."
        )
    for first, second in combinations(assignment.source_notebooks, 2):
        if _is_copy(first, second):
            yield (
                f"{first.path.name} and {second.path.name} have the same answers and tests, so "
                "students would be marked on both: move the spare one out of the folder."
            )


def _in_cell(source_cell: SourceCell, solutions: list[Secret], regions: Regions) -> Iterator[str]:
    released = source_cell.released
    if line := next(delimiter_like(released), ""):
        yield f"still has `{line}`, so it hides nothing: {correct_spelling(regions)}"
    elif fault := _end_without_begin(source_cell, regions):
        yield fault
    for solution in solutions:
        if solution.is_repeated_in(released):
            yield (
                f"repeats {solution}: remove it, or tag the cell `{HAND_OUT_TAG}` if it is an "
                "example"
            )


def _end_without_begin(source_cell: SourceCell, regions: Regions) -> str:
    """nbgrader drops a lone closing delimiter, and hands out what stands above it."""
    if source_cell.role == "answer" and not regions.solution.is_in(source_cell.model):
        return ""  # It is replaced whole.
    for region in regions:
        if source_cell.model.count(region.end) > source_cell.model.count(region.begin):
            return f"has `{region.end}` with no `{region.begin}` above it: add that line"
    return ""


def _is_telling(notebook: SourceNotebook, answer: SourceCell) -> bool:
    """Code that an example happens to share is no leak, unless it is a function's body."""
    return answer.kind != "code" or any(s.is_definition for s in notebook.parse(answer.model))


def _is_copy(first: SourceNotebook, second: SourceNotebook) -> bool:
    one, other = (
        {(s.grade_id, s.model) for s in notebook.source_cells if s.role in ("answer", "test")}
        for notebook in (first, second)
    )
    return bool(one and other) and len(one & other) >= _NEARLY_ALL * min(len(one), len(other))
