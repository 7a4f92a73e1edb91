"""Inferring student ids from the paths of submissions, where there is no course to list them."""

import os
import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path


def infer_student_ids(paths: Sequence[Path], assignment_names: Collection[str]) -> list[str]:
    """Return a student id for each of `paths`, which are notebooks or directories.

    `assignment_names` are the names of the assignment and its notebook, which identify nobody.
    Nor does a name that all of several paths have in common, as in `*/homework.ipynb`.
    """
    names = "|".join(map(re.escape, assignment_names))
    pattern = re.compile(rf"({names})( ?\(\d+\)|-Copy\d+)?", re.IGNORECASE)
    candidates = [_list_candidates(path, pattern.fullmatch) for path in paths]
    columns = enumerate(zip(*candidates, strict=False))
    index = next((index for index, column in columns if len(set(column)) > 1), 0)
    return [ids[index] for ids in candidates]


def _list_candidates(path: Path, is_assignment_name: Callable[[str], object]) -> list[str]:
    """Return the parts of `path` that could be the student id, the most likely first."""
    path = Path(os.path.abspath(path))  # noqa: PTH100  # `resolve` would follow a student's link.
    parts = [*path.parent.parts[1:], path.name if path.is_dir() else path.stem]
    for index in reversed(range(len(parts) - 2)):
        step, student_id, assignment = parts[index : index + 3]
        has_course_layout = step == "submitted" and not is_assignment_name(student_id)
        if has_course_layout and (is_assignment_name(assignment) or is_assignment_name(parts[-1])):
            return [student_id]
    return [part for part in reversed(parts) if not is_assignment_name(part)] or parts[-1:]
