"""Which cells and tasks of a rebuilt notebook depend on a given cell, by static analysis."""

from collections.abc import Iterable, Sequence

from coursework.assignment.source import SourceNotebook
from coursework.submission.parts import Part
from coursework.submission.source_names import binds, find_used_names


def find_dependent_parts(
    notebook: SourceNotebook, parts: Sequence[Part], origins: Iterable[Part]
) -> set[Part]:
    """Return `origins` and the code `parts` that use their names, directly or transitively."""
    parsed = {part: notebook.parse(part.source) for part in parts if part.kind == "code"}
    used_names = {part: set(find_used_names(code)) for part, code in parsed.items()}
    imported_names = binds(s for code in parsed.values() for s in code if s.is_import)
    dependents = set(origins)
    pending = list(dependents)
    while pending:
        code = parsed.get(pending.pop(), ())
        names = binds(code).union(*(statement.changes for statement in code)) - imported_names
        readers = [part for part in parsed if part not in dependents and used_names[part] & names]
        dependents.update(readers)
        pending += readers
    return dependents


def map_reasons_to_tasks(
    notebook: SourceNotebook, parts: Sequence[Part], reasons: Iterable[tuple[Part, str]]
) -> dict[str, str]:
    """Return the first of `reasons` for each task that depends on its part.

    A blank task gets only a reason whose part is its own.
    """
    answers = [
        (cell.task, part) for part in parts if (cell := part.source_cell) and cell.role == "answer"
    ]
    attempted_tasks = {task for task, part in answers if not part.is_unattempted}
    blank_tasks = {task for task, _ in answers} - attempted_tasks
    task_reasons: dict[str, str] = {}
    for origin, reason in dict.fromkeys(reasons):
        for part in find_dependent_parts(notebook, parts, [origin]):
            cell = part.source_cell
            is_in_task = cell and cell.role in ("answer", "test")
            if cell and is_in_task and (part is origin or cell.task not in blank_tasks):
                task_reasons.setdefault(cell.task, reason)
    return task_reasons
