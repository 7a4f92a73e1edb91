"""A raised limit invalidates only the results that reached it, and a lowered one all results."""

import json
import shutil
from copy import copy
from zipfile import ZipFile

import pytest
from courses import ROOT, Course, answer, check

ANSWERS = {
    "correct": "def f():\n    return 1",
    "wrong": "def f():\n    return 2",
    "slow": "import time\ndef f():\n    time.sleep(1)\n    return 1",
    "memory": "def f():\n    return len(bytes(600 << 20)) and 1",
    "disk": "def f():\n    open('large', 'wb').truncate(3 << 20)\n    return 1",
}
LIMITS = {
    "Execute.timeout": 0.6,
    "Coursework.memory_mb": 512,
    "Coursework.disk_mb": 2,
    "Coursework.processes": 8,
    "Coursework.notebook_seconds": 100,
}


@pytest.fixture(scope="module")
def graded_course(tmp_path_factory):
    cells = [answer("f", "f()", "return 1"), check("test_f", 1, hidden="assert f() == 1")]
    course = Course(tmp_path_factory.mktemp("limits"), cells)
    course.configure(*(f"c.{name} = {value}" for name, value in LIMITS.items()))
    for student, source in ANSWERS.items():
        course.submit(student, course.work({"f": source}))
    course.submit("oversized", course.work({"f": ANSWERS["correct"]}))
    course.submit("oversized", bytes(3 << 20), "data.bin")
    assert [student for student, record in course.grade().items() if record["total"]] == ["correct"]
    return course


@pytest.fixture
def course(graded_course):
    """The shared course, for a test that changes only its settings."""
    config_path = graded_course.root / "nbgrader_config.py"
    config_text = config_path.read_text()
    yield graded_course
    config_path.write_text(config_text)


@pytest.fixture
def course_copy(graded_course, tmp_path):
    course = copy(graded_course)
    course.root = shutil.copytree(course.root, tmp_path / "course")
    return course


def list_outdated_students(course):
    """Return the students whom `export` lists as needing another `grade`."""
    process = course.run("export", "ps1", "--automatic-only", "--out", "upload")
    lines = (process.stdout + process.stderr).splitlines()
    outdated_lines = [line for line in lines if "since it was graded" in line]
    students = sorted(path.name for path in (course.root / "submitted").iterdir())
    return [student for student in students if any(student in line for line in outdated_lines)]


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("Execute.timeout = 20", ["slow"]),
        ("Execute.timeout = None", ["slow"]),
        ("Coursework.memory_mb = 1500", ["memory"]),
        ("Coursework.disk_mb = 9", ["disk", "oversized"]),
        ("Coursework.processes = 9", []),
        ("Coursework.notebook_seconds = 101", []),
    ],
)
def test_raised_limit_invalidates_only_results_that_reached_it(course, setting, expected):
    course.configure(f"c.{setting}")
    assert list_outdated_students(course) == expected


@pytest.mark.parametrize("name", LIMITS)
def test_lowered_limit_invalidates_results(course, name):
    course.configure(f"c.{name} = {type(LIMITS[name])(LIMITS[name] / 2)}")
    assert {"correct", "wrong"} <= set(list_outdated_students(course))


def test_grade_reruns_only_results_that_reached_a_raised_limit(course_copy):
    course = course_copy
    course.configure("c.Execute.timeout = 20", "c.Coursework.disk_mb = 9")
    totals = {s: record["total"] for s, record in course.grade().items() if record["ran"]}
    assert totals == {"slow": 1, "disk": 1, "oversized": 1}
    course.configure("c.Execute.timeout = 0.6")
    assert list_outdated_students(course) == ["disk", "oversized", "slow"]


def test_source_change_with_raised_limit_invalidates_results(course_copy):
    course = course_copy
    course.configure("c.Execute.timeout = 20")
    (course.root / "source/ps1/data.csv").write_text("1")
    assert "correct" in list_outdated_students(course)


def test_receipt_without_limits_survives_a_raised_limit_only(tmp_path):
    course = Course(tmp_path)
    with ZipFile(ROOT / "tests/stored/course-0.1.zip") as archive:
        archive.extractall(tmp_path)
    receipt = tmp_path / "autograded/.coursework/ps1/students/late/receipt.json"
    assert "limits" not in json.loads(receipt.read_text())
    course.configure("c.Execute.timeout = 77", "c.Coursework.memory_mb = 5000")
    assert list_outdated_students(course) == ["unreadable"]
    course.configure("c.Execute.timeout = 29")
    assert "late" in list_outdated_students(course)
