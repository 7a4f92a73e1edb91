"""The system under test: `coursework grade --json` on a generated assignment."""

import json
from copy import deepcopy

from courses import cell_of, check, code, given, labelled

from differential.assignment import STUDENT_COUNT, list_cells

DIAGNOSTIC_FIELDS = ["isolated_result", "shared_result"]


def make_source_cell(cell):
    if cell.role == "provided":
        return given(cell.grade_id, cell.source)
    if cell.role == "test":
        return check(cell.grade_id, 1, hidden=cell.source)
    solution = f"### BEGIN SOLUTION\n{cell.source}\n### END SOLUTION"
    return labelled(code(solution), cell.grade_id, solution=True)


def write_assignment(course, name, problems):
    """Write the source notebook of assignment `name`, and a submission for each student."""
    course.write_source([make_source_cell(cell) for cell in list_cells(problems)], assignment=name)
    released = course.work({}, assignment=name)
    for student_index in range(STUDENT_COUNT):
        submission = deepcopy(released)
        for cell in list_cells(problems, student_index):
            if cell.role == "answer":
                cell_of(submission, cell.grade_id).source = cell.source
        course.submit(format_student_id(student_index), submission, assignment=name)


def format_student_id(student_index):
    return f"student{student_index}"


def read_diagnostics(course, name, student_id):
    """Return the `DIAGNOSTIC_FIELDS` of each stored mark by grade id, for reports only."""
    path = course.root / "autograded/.coursework" / name / "students" / student_id / "receipt.json"
    marks = json.loads(path.read_text()).get("marks", []) if path.exists() else []
    return {mark["cell"]: {field: mark.get(field) for field in DIAGNOSTIC_FIELDS} for mark in marks}


def grade_assignment(course, name, problems):
    """Return the mark of each test by (student index, grade id). An ungraded test is held."""
    write_assignment(course, name, problems)
    process = course.run("grade", name, "--json")
    students = json.loads(process.stdout)["students"] if process.stdout else []
    records = {record["student"]: record for record in students}
    test_ids = [cell.grade_id for cell in list_cells(problems) if cell.role == "test"]
    marks = {}
    for student_index in range(STUDENT_COUNT):
        student_id = format_student_id(student_index)
        record = records.get(student_id, {"graded": False, "problem": process.stderr})
        if record["graded"]:
            diagnostics = read_diagnostics(course, name, student_id)
            by_id = {m["cell"]: diagnostics.get(m["cell"], {}) | m for m in record["marks"]}
        else:
            held_mark = {"status": "held", "held": f"Not graded: {record['problem']}"}
            by_id = dict.fromkeys(test_ids, held_mark)
        marks |= {(student_index, test_id): by_id[test_id] for test_id in test_ids}
    return marks
