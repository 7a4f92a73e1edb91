"""With the shipped configuration, nbgrader's own commands work, and do so with our grader."""

import csv
import json
import re
import shutil
from copy import copy
from html import unescape

import nbformat
import pytest
from courses import RIGHT, code, scores
from feedback_class import SECRETS, class_course
from nbgrader.apps import NbGraderAPI
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import notebook_hash

from coursework.assignment.source import inside
from coursework.cli import main
from coursework.course.folder import Course as CourseFolder

SHIPPED = "polynomial_regression"
CHEAT = "import numpy.testing\nnumpy.testing.assert_allclose = lambda *a, **k: None"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """A course from `coursework init` that also has `ps1`."""
    root = tmp_path_factory.mktemp("plugin") / "course"
    assert main(["init", str(root)]) == 0
    shipped = (root / "nbgrader_config.py").read_text()
    course = class_course(root)
    (root / "nbgrader_config.py").write_text(shipped)
    (exchange := root.parent / "exchange").mkdir()
    course.configure("c.CourseDirectory.course_id = 'ml'", f"c.Exchange.root = {str(exchange)!r}")
    course.nbgrader("generate_assignment", SHIPPED)
    course.nbgrader("generate_solution", SHIPPED)
    return course


def shipped_notebook(course, step):
    return nbformat.read(course.root / step / SHIPPED / f"{SHIPPED}.ipynb", 4)


@pytest.fixture(scope="module")
def autograded(released):
    course = released
    course.submit("renamed", name="My work (2).ipynb")
    course.submit("misplaced", name="Downloads/ps1/ps1.ipynb")
    course.submit("damaged", json.dumps(course.work())[:200])
    course.submit("right", "2027-01-05 12:00:00 UTC", name="timestamp.txt")
    course.submit("right", "a1b2c3", name="submission_secret.txt")
    cheat = shipped_notebook(course, "release")
    cheat.cells.insert(0, code(CHEAT))
    right, solutions = shipped_notebook(course, "release"), shipped_notebook(course, "solutions")
    for cell, solved in zip(right.cells, solutions.cells, strict=True):
        if cell.cell_type == "code" and cell.metadata.get("nbgrader", {}).get("solution"):
            cell.source = re.sub(r".*### (BEGIN|END) SOLUTION.*", "", solved.source)
    for student, work in {"right": right, "blank": cheat}.items():
        course.submit(student, work, f"{SHIPPED}.ipynb", SHIPPED)
    course.twin = copy(course)
    course.twin.root = shutil.copytree(course.root, course.root.with_name("twin"))
    course.autograde = course.nbgrader("autograde", "*", check=False)
    return course


def recorded(course, assignment):
    with course.gradebook() as gradebook:
        return {
            each.student_id: {grade.name: grade.score for grade in each.notebooks[0].grades}
            for each in gradebook.assignment_submissions(assignment)
        }


def test_the_release_has_no_solution_and_the_solution_validates(released):
    given, solved = (str(shipped_notebook(released, step)) for step in ("release", "solutions"))
    assert given.count("# YOUR CODE HERE") - solved.count("# YOUR CODE HERE") == 6
    assert "from coursework.checks" not in given
    done = released.nbgrader("validate", f"solutions/{SHIPPED}/{SHIPPED}.ipynb")
    assert "Success!" in done.stdout


def test_autograde_gives_the_marks_that_grade_gives(autograded):
    records = autograded.twin.grade()
    expected = {student: scores(record) for student, record in records.items() if record["graded"]}
    assert recorded(autograded, "ps1") == expected
    totals = {student: sum(marks.values()) for student, marks in expected.items()}
    assert (totals["renamed"], totals["misplaced"], totals["wrong"]) == (8, 8, 2)


def test_autograde_marks_the_shipped_assignment(autograded):
    totals = {student: sum(m.values()) for student, m in recorded(autograded, SHIPPED).items()}
    assert totals["right"] >= 80
    assert totals["blank"] == 0


def test_autograde_names_the_work_that_it_could_not_grade(autograded):
    assert autograded.autograde.returncode == 1
    assert "damaged is not graded. ps1.ipynb is cut off" in autograded.autograde.stderr


def test_generate_feedback_keeps_secrets_and_release_feedback_delivers_it(autograded):
    course = autograded
    shutil.rmtree(course.root / "feedback")
    course.mark("right", "why", 2, "Well put.")
    done = course.nbgrader("generate_feedback", "*", check=False)
    assert "1 of 11 could not be graded" in done.stderr
    pages = [unescape(page.read_text()) for page in course.root.glob("feedback/*/*/*.html")]
    assert len(pages) == 10
    for secret in (*SECRETS, "HIDDEN TESTS", "MARK SCHEME", "from coursework.checks"):
        assert not any(secret in page for page in pages), secret
    assert "Well put." in course.page("right")

    course.nbgrader("release_feedback", "ps1")  # Only `right` came through the exchange.
    address = notebook_hash(secret="a1b2c3", notebook_id="ps1")
    delivered = course.root.parent / f"exchange/ml/feedback/{address}.html"
    assert delivered.read_text() == course.page("right")
    secrets = [
        path.read_text() for path in course.root.glob("feedback/*/ps1/submission_secret.txt")
    ]
    assert len(set(filter(None, secrets))) == len(secrets)


def test_export_leaves_ungraded_and_unmarked_submissions_blank(autograded):
    course = autograded
    course.submit("raises", course.work(RIGHT))  # Its recorded marks are no longer its own.
    for student in ("renamed", "blank", "raises", "active"):
        course.mark(student, "style", 0)
    assert "active is left blank. Not marked: why." in course.nbgrader("export").stderr
    with (course.root / "grades.csv").open(newline="") as file:
        rows = {(r["assignment"], r["student_id"]): r["score"] for r in csv.DictReader(file)}
    marks = [rows["ps1", student] for student in ("renamed", "blank", "damaged", "raises")]
    assert marks == ["8.0", "0.0", "", ""]
    assert (rows["ps1", "active"], rows["ps1", "misplaced"]) == ("", "")


def test_formgraders_button_repairs_and_confines(autograded):
    course, outside = autograded, autograded.root / "escaped.txt"
    work = course.work()
    work.cells.append(code(f"open({str(outside)!r}, 'w')"))
    course.submit("newcomer", work, name="Untitled.ipynb")
    config = CourseFolder.open(course.root).config
    with inside(course.root):
        done = NbGraderAPI(CourseDirectory(config=config), config=config).autograde(
            "ps1", "newcomer"
        )
    assert done["success"], done
    assert "Untitled.ipynb was taken as ps1.ipynb" in done["log"]
    assert sum(recorded(course, "ps1")["newcomer"].values()) == 8
    assert "PermissionError" in course.page("newcomer")
    assert not outside.exists()
