"""Taking submissions from their files to the gradebook, in two steps.

`_stage` grades one and leaves its files in a staging folder. Many threads do so at once. `_record`
then moves the files in, commits the marks and writes the receipt, for one submission at a time.
If that is cut off anywhere, the next run does it again from the start.
"""

import errno
from collections.abc import Callable, Sequence
from concurrent.futures import as_completed
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from uuid import uuid4

from coursework.assignment.assignment import without_notebooks
from coursework.course.files import Files, copy_files, digest, list_files
from coursework.course.identity import TIMESTAMP_FILE
from coursework.course.settings import inherited
from coursework.errors import NotGradable, explain
from coursework.execution.scratch import remove_folder
from coursework.grading.grader import Grader
from coursework.pages.autograded import notebook_json
from coursework.pages.prerendering import page_files
from coursework.pages.publish import publish
from coursework.records.answers import Answer
from coursework.records.basis import find_answers
from coursework.records.cache import Receipt
from coursework.records.class_records import ClassRecords
from coursework.records.fingerprints import Inputs, package_version, submitted_files
from coursework.records.graded import GradedSubmission
from coursework.records.marker_files import file_fingerprint, update_autograded
from coursework.records.result import Key, Result


@dataclass
class StagedSubmission:
    """A submission that has been run, and is ready to be recorded."""

    receipt: Receipt
    folder: Path | None = None
    """Holds `autograded/` and `rendered/`. None for work that is not graded."""
    answers: dict[Key, Answer] = field(default_factory=dict)
    blank: set[Key] = field(default_factory=set)


def grade_and_record(
    records: ClassRecords,
    grader: Grader,
    students: Sequence[str],
    jobs: int | None,
    progress: Callable[[int, int], None],
    turn: Callable[[], AbstractContextManager[None]] = nullcontext,
) -> list[Path]:
    """Each submission is graded in a `turn`. Returns where markers' edited files were kept."""
    staging, kept = records.course.state(records.assignment) / "staging", []
    remove_folder(staging)

    def stage(student: str) -> StagedSubmission:
        with turn():
            return _stage(records, grader, student, staging)

    try:
        with grader.pool(jobs) as pool:
            runs = as_completed(pool.submit(stage, student) for student in students)
            for done, run in enumerate(runs, 1):
                staged = run.result()
                if folder := _record(records, staged):
                    kept.append(folder)
                publish(records, [staged.receipt.result.student])
                progress(done, len(students))
    finally:
        remove_folder(staging)
    return kept


def _stage(records: ClassRecords, grader: Grader, student: str, staging: Path) -> StagedSubmission:
    """Grade one student. Only a full disk raises: any other failure is this work's `problem`."""
    course, assignment = records.course, records.assignment
    receipt = Receipt(
        Inputs(records.cache.source, "", ""),
        Result(student),
        version=package_version(),
        plan=grader.plan.fingerprint,
        limits=records.cache.limits,
    )
    try:
        receipt.inputs = records.cache.inputs(student)
        if student.encode(errors="replace").decode() != student:
            raise NotGradable("The name of its folder is not UTF-8: rename it")
        files = submitted_files(course, assignment, student)
        submitted = course.timestamp(assignment, files.get(TIMESTAMP_FILE))
        graded = grader.grade(files, student)

        answers = find_answers(graded)
        marks = [replace(mark, basis=answers[mark.key].basis) for mark in graded.result.marks]
        receipt.result = replace(graded.result, marks=marks, submitted=submitted)
        folder = staging / uuid4().hex
        _write_files(graded, folder, receipt, course.folder("source", assignment))
        return StagedSubmission(receipt, folder, answers, _blank_cells(graded))
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        result = Result(student, problem=explain(error))
        return StagedSubmission(
            replace(receipt, result=result, retry=not isinstance(error, NotGradable))
        )


def _record(records: ClassRecords, staged: StagedSubmission) -> Path | None:
    """Returns the folder in which a marker's edited files were kept, if there were any."""
    course, receipt, student = records.course, staged.receipt, staged.receipt.result.student
    may_add = inherited(course.config, "Autograde", "create_student", True)
    if not (may_add or student in records.known_students):
        problem = "The gradebook has no such student: add them with `nbgrader db student add`."
        receipt = replace(receipt, result=Result(student, problem=problem), retry=True)
    if receipt.result.problem or staged.folder is None:
        records.cache.keep_refusal(receipt)
        return None

    records.upgrade(receipt, staged.answers)
    target = course.folder("autograded", records.assignment, student)
    old = records.cache.receipt(student)
    kept = update_autograded(staged.folder / "autograded", receipt.files, target, old)
    records.cache.folder(student).mkdir(parents=True, exist_ok=True)
    for name in receipt.rendered:
        (staged.folder / "rendered" / name).replace(records.cache.folder(student) / name)
    records.record(receipt, staged.answers, staged.blank)
    remove_folder(staged.folder)
    return kept


def _write_files(graded: GradedSubmission, folder: Path, receipt: Receipt, source: Path) -> None:
    """Fill the staging folder, and note in the receipt what it holds."""
    autograded, rendered = folder / "autograded", folder / "rendered"
    for each in (autograded, rendered):
        each.mkdir(parents=True)
    pages = page_files(graded)
    for name, content in pages.items():
        (rendered / name).write_bytes(content)
    receipt.rendered, receipt.body = list(pages), digest(list_files(rendered))
    copy_files(_without_linked_folders(without_notebooks(graded.files), source), autograded)
    for executed in graded.notebooks:
        name = executed.notebook.source_notebook.path.name
        content = notebook_json(executed, graded.files)
        receipt.written[name] = (autograded / name).write_bytes(content)
    receipt.files = {name: file_fingerprint(path) for name, path in list_files(autograded).items()}


def _without_linked_folders(files: Files, source: Path) -> Files:
    """A data set that the source only links to is not copied for every student."""
    real = source.resolve()
    return {
        name: path
        for name, path in files.items()
        if not path.is_relative_to(source) or path.parent.resolve().is_relative_to(real)
    }


def _blank_cells(graded: GradedSubmission) -> set[Key]:
    return {
        (executed.notebook.source_notebook.name, part.source_cell.grade_id)
        for executed in graded.notebooks
        for part in executed.notebook.parts
        if part.source_cell and part.by_student and part.blank
    }
