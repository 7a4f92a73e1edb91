"""One call grades a notebook, with no course folder or database."""

from pathlib import Path

import pytest
from courses import RIGHT, answer, check, ps1_cells

import coursework
from coursework.course.student_ids import infer_student_ids


def test_one_call_grades_one_notebook(course):
    (course.root / "source/ps1/number.txt").write_text("3")
    source = course.write_source([*ps1_cells(), check("data", 1, "open('number.txt').close()")])
    path = course.submit("ann", course.work(RIGHT | {"square": "def square(x): return 2 * x"}))
    before = set(course.root.rglob("*"))
    result = coursework.grade_notebook(path, source)
    assert (result.total, result.maximum) == (6, 11)
    assert [(task.name, task.score) for task in result.tasks] == [
        ("square", 2),
        ("mean", 4),
        ("why", 0),
    ]
    assert set(course.root.rglob("*")) == before


def test_many_notebooks_keep_their_order_and_one_never_stops_the_rest(course):
    source = course.root / "source/ps1/ps1.ipynb"
    paths = [course.submit("ann", b"%PDF", "ann.ipynb"), course.submit("bob").parent]
    broken, right = coursework.grade_notebooks(paths, source)
    assert (broken.student, broken.total, right.total) == ("ann", None, 8)
    assert "is a PDF" in broken.problem


def test_student_ids_and_random_numbers_equal_those_of_grade(course):
    cells = [answer("f", "f()", "return 1"), check("test_f", 1, "assert f() == 1")]
    source = course.write_source(cells, name="problem", assignment="week2")
    random_answer = "import random\ndef f():\n    raise ValueError(random.random())"
    work = course.work({"f": random_answer}, "problem", "week2")
    paths = [course.submit(student, work, "problem.ipynb", "week2") for student in ("ann", "b.li")]
    records = course.grade(assignment="week2")
    expected = {student: record["marks"][0]["reason"] for student, record in records.items()}
    results = coursework.grade_notebooks(paths, source)
    assert {result.student: result.marks[0].reason for result in results} == expected
    assert expected["ann"] != expected["b.li"]


@pytest.mark.parametrize(
    "template",
    [
        "submitted/{}/ps1/ps1.ipynb",
        "submitted/{}/ps1/Downloads/My work.ipynb",
        "submitted/{}/week1/ps1.ipynb",
        "submitted/ps1/{}.ipynb",
        "{}/ps1.ipynb",
        "{}/ps1/PS1 (1).ipynb",
        "ps1/{}.ipynb",
    ],
)
def test_student_id_is_inferred_from_one_path(template):
    assert infer_student_ids([Path(template.format("ann.li"))], ["ps1"]) == ["ann.li"]


def test_file_name_shared_by_all_paths_is_not_a_student_id():
    paths = [Path("ann/week1/work.ipynb"), Path("bob/week1/work.ipynb")]
    assert infer_student_ids(paths, ["ps1"]) == ["ann", "bob"]
    assert infer_student_ids([Path("ann.ipynb")] * 2, ["ps1"]) == ["ann", "ann"]


def test_a_fault_of_the_caller_raises(course):
    with pytest.raises(coursework.CourseworkError, match="does not exist"):
        coursework.grade_notebook("absent.ipynb", course.root / "source/ps1/ps1.ipynb")
