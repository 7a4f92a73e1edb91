"""`coursework release`: check a source, save its labels, and write what students get."""

from contextlib import closing
from dataclasses import dataclass

from coursework.assignment.assignment import Assignment, read_assignment, students_modules
from coursework.assignment.draft import Draft
from coursework.assignment.handouts import IN_MODEL_ANSWER, has_name
from coursework.assignment.history import save_history
from coursework.assignment.regions import Regions
from coursework.assignment.source import SourceError, inside
from coursework.authoring.answer_cells import find_missing_answer_cells, find_reading_material
from coursework.authoring.changes import describe_changes
from coursework.authoring.leaks import leaks
from coursework.authoring.otter import reject_draft_markers, reject_released_markers
from coursework.authoring.solutions import solved_notebook
from coursework.authoring.trial import Trial, try_solutions
from coursework.authoring.writing import converter_for, starter_modules, write_folder
from coursework.course.files import Files
from coursework.course.folder import Course
from coursework.execution.local import LocalExecutor
from coursework.grading.private_files import find_named_private_files
from coursework.records.gradebook import Gradebook
from coursework.records.outline import check_outline, update_outline


@dataclass(frozen=True)
class Release:
    """What was released, and what the instructor should know of it."""

    assignment: Assignment
    trial: Trial
    overridden: list[str]
    """The refusals that `force` set aside."""
    labelled: list[Draft]
    """The source notebooks that were saved with new labels, or from their paired files."""
    unstubbed: list[str]
    """The modules that students complete, and that are handed out as the source has them."""
    changes: list[str]
    """A phrase for each difference from the previous release."""
    reading_material: list[str]
    """The file names of the notebooks that have neither answers nor marks."""

    @property
    def is_ready(self) -> bool:
        """Whether no check was overridden and no cell failed."""
        return not self.overridden and not self.trial.warnings


def release(course: Course, name: str, executor: LocalExecutor, force: bool = False) -> Release:
    """Release one assignment. A refusal raises, and leaves every file as it was.

    With `force`, a suspected leak, a missing answer cell or a model solution that loses marks does
    not stop it. Otter's markers always do.
    """
    with inside(course.root):
        converter_for(course, name, "release").run_pre_convert_hook()
    regions = Regions.of(course.config)
    try:
        assignment = read_assignment(course, name)
    except SourceError:  # Otter's `# BEGIN SOLUTION` cells are reported as unpaired delimiters.
        reject_draft_markers(course.notebooks(name), regions)
        raise
    reject_released_markers(assignment.source_notebooks)
    starters = starter_modules(assignment)
    trial = try_solutions(assignment, executor)
    private_files = trial.private_files
    assignment = assignment.with_private_files(
        find_named_private_files(assignment) if private_files is None else private_files
    )
    refusals = [*find_missing_answer_cells(assignment), *leaks(assignment), *trial.failures]
    if refusals and not force:
        advice = (
            f"Correct that or, to release it as it is, run `coursework release {name} --force`."
        )
        raise SourceError(refusals, "\n".join([advice, *trial.warnings]))

    notebooks = assignment.source_notebooks
    released = {notebook.path.name: notebook.released for notebook in notebooks}
    solved = {n.path.name: solved_notebook(n, trial.run_of(n), regions) for n in notebooks}
    with course.locked(), closing(Gradebook(course, name)) as gradebook, inside(course.root):
        check_outline(gradebook, notebooks)
        drafts = [Draft(notebook.path, regions) for notebook in notebooks]
        labelled = [draft for draft in drafts if draft.save(backups=course.state(name) / "source")]
        update_outline(gradebook, notebooks)
        changes = list(describe_changes(course, assignment))
        save_history(course, name, notebooks)
        write_folder(course, name, "release", released, assignment.public_data, starters)
        write_folder(course, name, "solution", solved, _with_pictures(course, assignment))
    modules = students_modules(course.config, name)
    unstubbed = [file for file in modules if file in assignment.data and file not in starters]
    reading_material = [notebook.path.name for notebook in find_reading_material(assignment)]
    return Release(assignment, trial, refusals, labelled, unstubbed, changes, reading_material)


def _with_pictures(course: Course, assignment: Assignment) -> Files:
    """The data, and the files that only the model's written answers link to."""
    answers = "\n".join(text for n in assignment.source_notebooks for text in n.answers.values())
    linked = {
        name: course.folder("source", assignment.name) / name
        for name, reason in assignment.withheld.items()
        if reason == IN_MODEL_ANSWER and has_name(answers, name)
    }
    return {**assignment.public_data, **linked}
