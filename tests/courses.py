"""Small nbgrader courses for tests, and the real commands run in them."""

import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from textwrap import dedent

import nbformat
from nbformat import v4
from nbgrader.api import Gradebook

from coursework.assignment.source import inside, read_source
from coursework.cli import main
from coursework.course.folder import Course as CourseFolder

ROOT = Path(__file__).parents[1]
PROGRAMS = Path(sys.executable).parent
PLUG_IN = "import coursework; coursework.plug_in(c)"


def code(text):
    return v4.new_code_cell(dedent(text).strip("\n"))


def labelled(cell, grade_id, **labels):
    flags = {"grade": False, "solution": False, "locked": False, "task": False}
    cell.metadata.nbgrader = {**flags, "schema_version": 3, "grade_id": grade_id, **labels}
    return cell


def given(grade_id, text):
    return labelled(code(text), grade_id, locked=True)


def answer(grade_id, signature, body):
    text = f"def {signature}:\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION"
    return labelled(code(text), grade_id, solution=True)


def check(grade_id, points, visible="", hidden=""):
    region = f"\n### BEGIN HIDDEN TESTS\n{dedent(hidden)}\n### END HIDDEN TESTS" if hidden else ""
    text = (dedent(visible) or f"# {grade_id}") + region
    return labelled(code(text), grade_id, grade=True, locked=True, points=points)


def written(grade_id, points):
    cell = v4.new_markdown_cell("The model answer is about PARABOLAS.")
    return labelled(cell, grade_id, grade=True, solution=True, points=points)


def ps1_cells():
    """Eight automatic marks and two written."""
    return [
        v4.new_markdown_cell("# Powers\n\nWrite $x^2$, and then a mean."),
        given("imports", "import numpy as np"),
        answer("square", "square(x)", "return x * x + 0 * len('MODEL')"),
        check("test_square", 2, "assert square(2) == 4"),
        check("test_square_negative", 3, hidden="assert square(-731) == 534361  # CANARY"),
        answer("mean", "mean(values)", "return np.sum(values) / len(values)"),
        check("test_mean", 3, hidden="np.testing.assert_allclose(mean(np.array([1, 2, 6])), 3)"),
        v4.new_markdown_cell("Why is a square never negative?"),
        written("why", 2),
    ]


def not_isolated(cells):
    """The cells, with a line in each test that passes only in the student's own process."""
    for cell in cells:
        if cell.cell_type == "code" and cell.metadata.get("nbgrader", {}).get("grade"):
            cell.source = f"assert type(square) is type(lambda: 0)\n{cell.source}"
    return cells


RIGHT = {
    "square": "def square(x):\n    return x**2",
    "mean": "def mean(values):\n    return np.mean(values)",
}


def notebook(cells):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})


def cell_of(work, grade_id):
    return next(c for c in work.cells if c.metadata.get("nbgrader", {}).get("grade_id") == grade_id)


class Course:
    def __init__(self, root, cells=None):
        self.root = root
        self.write_source(cells or ps1_cells())
        self.configure("c = get_config()")

    def write_source(self, cells, name="ps1", assignment="ps1"):
        path = self.root / "source" / assignment / f"{name}.ipynb"
        path.parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(notebook(cells), path)
        return path

    def configure(self, *lines):
        with (self.root / "nbgrader_config.py").open("a") as config:
            config.write("\n".join(lines) + "\n")

    def work(self, answers=RIGHT, name="ps1", assignment="ps1"):
        """The released notebook, with these answers typed in."""
        path = self.root / "source" / assignment / f"{name}.ipynb"
        work = read_source(path, CourseFolder.open(self.root).config, self.root).released
        for grade_id, text in answers.items():
            cell_of(work, grade_id).source = dedent(text).strip("\n")
        return work

    def submit(self, student, content=None, name="ps1.ipynb", assignment="ps1"):
        """Hand in a notebook, text or bytes. By default, right answers."""
        content = self.work() if content is None else content
        content = json.dumps(content) if isinstance(content, dict) else content
        path = self.root / "submitted" / student / assignment / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run(self, *words):
        """Run `coursework` in this process, which saves importing nbgrader each time."""
        out, err = io.StringIO(), io.StringIO()
        with inside(self.root), redirect_stdout(out), redirect_stderr(err):
            status = main(list(map(str, words)))
        return subprocess.CompletedProcess(words, status, out.getvalue(), err.getvalue())

    def grade(self, *options, assignment="ps1"):
        """Each student's record from `grade --json`."""
        done = self.run("grade", assignment, "--json", *options)
        assert done.stdout, done.stderr
        return {record["student"]: record for record in json.loads(done.stdout)["students"]}

    def nbgrader(self, *words, check=True):
        environment = os.environ | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}
        environment.pop("PYTEST_CURRENT_TEST", None)  # ipykernel behaves differently with it.
        command = [PROGRAMS / "nbgrader", *words]
        done = subprocess.run(
            command, cwd=self.root, env=environment, capture_output=True, text=True
        )
        assert not (check and done.returncode), done.stderr
        return done

    def gradebook(self):
        return Gradebook(f"sqlite:///{self.root / 'gradebook.db'}")

    def mark(self, student, cell, score, comment=None, name="ps1", assignment="ps1"):
        """Give a manual mark, as formgrader does."""
        with self.gradebook() as gradebook:
            grade = gradebook.find_grade(cell, name, assignment, student)
            grade.manual_score, grade.needs_manual_grade = score, False
            if comment:
                gradebook.find_comment(cell, name, assignment, student).manual_comment = comment
            gradebook.db.commit()

    def page(self, student, name="ps1", assignment="ps1"):
        return (self.root / "feedback" / student / assignment / f"{name}.html").read_text()


def scores(record):
    return {mark["cell"]: mark["score"] for mark in record["marks"]}
