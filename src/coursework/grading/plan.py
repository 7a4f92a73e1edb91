"""How each test of an assignment is run, and why. `preflight` makes the plan."""

from dataclasses import dataclass, field, replace
from typing import Literal

from coursework.assignment.source import SourceCell, SourceNotebook
from coursework.course.files import digest

Mode = Literal["isolated", "shared", "kernel"]
"""In the examiner; in the student's worker, as nbgrader runs it; or there, in a real kernel."""


@dataclass(frozen=True)
class TestPlan:
    """How one test is run."""

    mode: Mode = "isolated"
    why: str = ""
    """For a test that is not isolated: why not, and how to mend that."""
    stateful: bool = False
    """It needs more of the student's state than their answers: their files, their figures, their
    imports, and the given data that the model solution uses."""
    files: bool = False
    """It runs in the student's folder, as a stateful test does too."""
    moves_objects: bool = False
    """As in `Access`: it inspects a library's object after passing it to the student's code."""
    also_taken: frozenset[str] = frozenset()
    """More given names that the model solution turned out to change."""
    permitted: tuple[str, ...] | None = None
    """As in `Access`. None until the model solution has shown what it needs."""
    unchecked: bool = False
    """The source holds no solution that passes it, so nothing is known of what it needs."""
    fault: str = ""
    """How the source's own solution fails it. A student's failure then proves nothing."""
    too_slow: bool = False
    """It passes a limit when it is isolated, so the examiner leaves it out."""
    needs_hidden_context: bool = False
    """It is not isolated, and needs the hidden tests above it or a private file. Its mark then
    comes from the in-process run, of which the student sees no text."""


@dataclass(frozen=True, eq=False)
class NotebookPlan:
    """How one notebook's tests are run."""

    notebook: SourceNotebook
    tests: dict[SourceCell, TestPlan]
    kernel: str | None = None
    """The real kernel for the tests that are not isolated, if our quicker shell will not do."""

    @property
    def permitted(self) -> tuple[str, ...] | None:
        """What the given cells that the examiner runs may do: whatever any of the tests may."""
        each = [test.permitted for test in self.tests.values()]
        return None if None in each else tuple(sorted(set().union(*filter(None, each))))

    @property
    def needs_other_kernel(self) -> bool:
        """Whether the notebook is for another language or environment, and so runs only once."""
        return bool(self.kernel)

    @property
    def uses_examiner(self) -> bool:
        return any(test.mode == "isolated" for test in self.tests.values())


@dataclass(frozen=True)
class Plan:
    notebooks: dict[SourceNotebook, NotebookPlan] = field(default_factory=dict)

    @property
    def fingerprint(self) -> str:
        """Changes when the same work could get other marks."""
        described = [
            (cell.grade_id, replace(t, why="", fault="", also_taken=frozenset()), bool(t.fault))
            for notebook in self.notebooks.values()
            for cell, t in notebook.tests.items()
        ]
        return digest({}, described)[:16]

    @property
    def exposes_private_files(self) -> bool:
        """Whether a mark may come from a run whose student's worker holds the private files."""
        return any(
            notebook.needs_other_kernel or test.needs_hidden_context
            for notebook in self.notebooks.values()
            for test in notebook.tests.values()
        )

    def summary(self) -> list[str]:
        """A line that counts the isolated tests, and one for each other test that carries marks."""
        marked = {
            cell: test
            for notebook in self.notebooks.values()
            for cell, test in notebook.tests.items()
            if cell.points
        }
        others = {cell: test.why for cell, test in marked.items() if test.mode != "isolated"}
        lines = [f"{len(marked) - len(others)} of {len(marked)} tests are isolated."]
        for why in dict.fromkeys(others.values()):
            names = [cell.grade_id for cell in others if others[cell] == why]
            verb = "is" if len(names) == 1 else "are"
            lines.append(f"{', '.join(names)} {verb} not isolated, because {why}")
        return lines if marked else []
