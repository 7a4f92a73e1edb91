"""Grading notebooks against a source notebook, with no course folder and no database."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from traitlets.config import Config

from coursework.course.files import list_files
from coursework.course.imports import without_iri_checker
from coursework.course.shipped import SHIPPED
from coursework.course.student_ids import infer_student_ids
from coursework.errors import UsageError
from coursework.execution.local import LocalExecutor
from coursework.records.result import Result

StrPath = str | PathLike[str]


def grade_notebook(
    submission: StrPath,
    source: StrPath,
    *,
    data: StrPath | None = None,
    timeout: float = 30,
    sandbox: bool = True,
) -> Result:
    """Grade one notebook, or a folder of one student's files, against a source notebook.

    Work that cannot be graded has a `problem` and no `total`. A fault of the source or the system
    raises `CourseworkError`. `data` is a folder whose files the notebook may read: by default the
    source's own, if that is `source/<assignment>/`. `timeout` is in seconds, for each cell.
    """
    return grade_notebooks([submission], source, data=data, timeout=timeout, sandbox=sandbox)[0]


def grade_notebooks(
    submissions: Iterable[StrPath],
    source: StrPath,
    *,
    data: StrPath | None = None,
    timeout: float = 30,
    sandbox: bool = True,
) -> list[Result]:
    """`grade_notebook` for many: it starts up once, and uses every core."""
    paths, master = [Path(path) for path in submissions], Path(source).resolve()
    in_course = master.parent.parent.name == "source"
    root = master.parents[2] if in_course else master.parent
    folder = Path(data) if data else master.parent if in_course else None
    for path in (master, *paths, folder):
        if path and not path.exists():
            raise UsageError(f"{path} does not exist: check its name.")
    # The assignment's name and the student's id seed the random numbers, as in `grade`.
    name = master.parent.name if in_course else master.stem
    student_ids = infer_student_ids(paths, {name, master.stem})
    config = Config({"Execute": {"timeout": timeout}})
    secrets = [root, SHIPPED, *(path.resolve() for path in paths)]
    with (
        LocalExecutor("landlock" if sandbox else "none", secrets) as executor,
        without_iri_checker(),
    ):
        # These load nbgrader, which takes a second: meanwhile the executor warms up.
        from coursework.assignment.assignment import Assignment
        from coursework.assignment.handouts import sort_files
        from coursework.assignment.source import read_source
        from coursework.grading.unrecorded import grade_unrecorded

        notebooks = [read_source(master, config, root)]
        files = sort_files(list_files(folder, links=True), notebooks).data if folder else {}
        assignment = Assignment(name, notebooks, files, config)
        work = [
            (student_id, list_files(path) if path.is_dir() else {path.name: path})
            for student_id, path in zip(student_ids, paths, strict=True)
        ]
        return grade_unrecorded(assignment, executor, work)
