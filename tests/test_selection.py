"""Which of a student's files is graded."""

import json

from courses import RIGHT, code, notebook


def test_scratch_notebook_does_not_change_selection(course):
    for student, scratch_name in (("first", "a.ipynb"), ("last", "scratch.ipynb")):
        course.submit(f"solved_{student}")
        course.submit(f"solved_{student}", notebook([code("")]), scratch_name)
        course.submit(f"truncated_{student}", course.work({}))
        course.submit(f"truncated_{student}", json.dumps(course.work(RIGHT))[:300], "ps1 (1).ipynb")
        course.submit(f"truncated_{student}", notebook([code("print(1)")]), scratch_name)
    totals = {student: record["total"] for student, record in course.grade().items()}
    assert totals == {
        "solved_first": 8,
        "solved_last": 8,
        "truncated_first": None,
        "truncated_last": None,
    }
