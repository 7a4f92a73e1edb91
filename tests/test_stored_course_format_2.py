"""A course in storage format 2 is read completely, and its manual grading survives a regrade.

`stored/course-0.2.zip` was released, collected, graded and marked by version 0.2.1. `ps1` has
`test_square` (2 points), `test_cube` (3) and the written answer `why` (5), which has a rubric.
The late penalty is 10% a day. Each fictitious student is named for their case:

    marked      has rubric lines, a comment and a marker's note
    late        submitted on the second day after the due date
    moodle      was collected from `download.zip` and `sheet.csv`, and has a rubric deduction
    held        `test_cube` fails in isolation and passes in process, and is unmarked
    overridden  `test_cube` was held for a missing library, and has a manual mark
    timeout     `test_cube` reached the cell timeout
    unmerged    `why` is unmarked
    unreadable  submitted a PDF, and is not graded

`assistant-ps1-marks.json` was saved from a page of `mark --share`, and has not been merged. It
marks `test_cube` for `held` and `why` for `unmerged`.
"""

import shutil
from zipfile import ZipFile

import pytest
from marking_class import WHY, marker_of
from test_stored_course import doubts, export_rows, results, unpack

CUBE = "ps1/test_cube"
MARKS_FILE = "assistant-ps1-marks.json"
MOODLE_STUDENT = "Moodle Student (moodle)"
EXPECTED_TOTALS = {
    "held": "",
    "late": "8",
    "marked": "9",
    "moodle": "8.5",
    "overridden": "6",
    "timeout": "5",
    "unmerged": "",
    "unreadable": "",
}
EXPECTED_RUBRIC = [
    ("Treats the positive case.", 1),
    ("Treats the negative case.", 3),
    ("Treats zero.", 1),
    ("Gives no example.", -0.5),
]
# Score, indices of the selected rubric lines, comment, note and marker.
EXPECTED_MANUAL_MARKS = {
    ("marked", WHY): (4, [0, 1], "Zero is missing.", "Discussed in office hours.", "lecturer"),
    ("late", WHY): (5, [0, 1, 2], "", "", "lecturer"),
    (MOODLE_STUDENT, WHY): (3.5, [0, 1, 3], "Add an example.", "", "lecturer"),
    ("held", WHY): (2.5, [], "", "", "lecturer"),
    ("overridden", WHY): (1, [0], "", "", "lecturer"),
    ("overridden", CUBE): (3, [], "The library was permitted.", "", "lecturer"),
    ("timeout", WHY): (3, [1], "", "", "lecturer"),
}
EXPECTED_MERGED_MARKS = {
    ("held", CUBE): (1, [], "It does not return a number.", "", "assistant"),
    ("unmerged", WHY): (
        4,
        [1, 2],
        "The positive case is missing.",
        "Borderline on zero.",
        "assistant",
    ),
}
EXPECTED_FEEDBACK = {
    "marked": ["Zero is missing.", "Treats the negative case.", "Two positive or two negative"],
    "late": ["2 days cost 2 of 10 marks"],
    "moodle": ["Moodle Student", "Gives no example.", "Add an example."],
    "overridden": ["The library was permitted."],
    "timeout": ["still running after 3 s"],
}


@pytest.fixture
def course(tmp_path):
    return unpack(tmp_path / "course", "course-0.2.zip")


def regrade_all(course):
    """Rerun every submission, including those whose cache entry has the current version."""
    records = course.grade("--force")
    assert {student for student, record in records.items() if record["ran"]} == {*EXPECTED_TOTALS}


def export_totals(course):
    return {row["Student"]: row["Total"] for row in export_rows(course)}


def read_manual_marks(course, keys):
    """Return the marking API's data for each (student, question) in `keys`."""
    manual_marks = {}
    with marker_of(course) as marker:
        for student, question in keys:
            mark = marker.look(student, question)["mark"]
            line_ids = [line["id"] for line in marker.rubric(question)["lines"]]
            indices = [line_ids.index(line_id) for line_id in mark["lines"] or ()]
            fields = mark["score"], indices, mark["comment"], mark["note"], mark["by"]
            manual_marks[student, question] = fields
    return manual_marks


def assert_export(course):
    rows = {row["Student"]: row for row in export_rows(course)}
    assert {student: row["Total"] for student, row in rows.items()} == EXPECTED_TOTALS
    assert (rows["late"]["Late penalty"], rows["timeout"]["cube"]) == ("2", "0")
    assert [rows["held"][task] for task in ("square", "cube", "why")] == ["2", "", "2.5"]
    assert "is a PDF" in rows["unreadable"]["Note"]

    assert [row["Grade"] for row in export_rows(course, "--sheet", "sheet.csv")] == ["85.00", ""]
    with ZipFile(course.root / "upload/feedback.zip") as archive:
        assert b"Add an example." in archive.read(
            "Moodle Student_11_assignsubmission_file/ps1.html"
        )


def assert_report_and_feedback(course):
    shutil.rmtree(course.root / "feedback")  # The stored pages must not satisfy the assertions.
    assert course.run("report", "ps1").returncode == 0
    report = (course.root / "reports/ps1.html").read_text()
    for expected_text in ("Moodle Student", "is a PDF", "still running after 3 s"):
        assert expected_text in report
    for student, expected_texts in EXPECTED_FEEDBACK.items():
        for expected_text in expected_texts:
            assert expected_text in course.page(student), student
    assert "office hours" not in course.page("marked")


def assert_marking_data(course):
    assert read_manual_marks(course, EXPECTED_MANUAL_MARKS) == EXPECTED_MANUAL_MARKS
    assert not doubts(course)
    pending_marks = {
        (student, mark.cell, mark.status)
        for student, result in results(course).items()
        for mark in result.marks
        if mark.waiting
    }
    assert pending_marks == {("held", "test_cube", "held"), ("unmerged", "why", "manual")}
    with marker_of(course) as marker:
        assert [(line["text"], line["points"]) for line in marker.rubric()["lines"]] == (
            EXPECTED_RUBRIC
        )
        reusable_comments = marker.api.question(WHY)["comments"]
        assert [comment["text"] for comment in reusable_comments] == ["Zero is missing."]
        mark_event, rubric_event = marker.api.student(marker.aliases["marked"])["history"]
        assert "office hours" in mark_event["what"] and "Gives no example." in rubric_event["what"]
        assert "AlwaysEqual" in marker.look("held", CUBE)["cells"][0]


def assert_complete(course):
    assert_export(course)
    assert_report_and_feedback(course)
    assert_marking_data(course)


def assert_merged(course):
    assert export_totals(course) == EXPECTED_TOTALS | {"held": "5.5", "unmerged": "9"}
    expected_marks = EXPECTED_MANUAL_MARKS | EXPECTED_MERGED_MARKS
    assert read_manual_marks(course, expected_marks) == expected_marks
    assert "It does not return a number." in course.page("held")
    assert "The positive case is missing." in course.page("unmerged")
    assert "Borderline" not in course.page("unmerged")


def merge_marks_file(course):
    process = course.run("mark", "ps1", "--merge", MARKS_FILE)
    assert process.returncode == 0, process.stdout + process.stderr
    assert "Saved 2 marks from 1 file." in process.stdout


def test_course_is_complete_without_a_regrade(course):
    assert_complete(course)


def test_export_and_report_do_not_write_to_the_gradebook(course):
    original_content = (course.root / "gradebook.db").read_bytes()
    assert_export(course)
    assert_report_and_feedback(course)
    assert (course.root / "gradebook.db").read_bytes() == original_content


def test_collecting_the_same_download_keeps_the_marks(course):
    process = course.run("collect", "ps1", "download.zip", "--sheet", "sheet.csv")
    assert process.returncode == 0 and "1 unchanged" in process.stdout
    assert_export(course)


def test_regrade_keeps_manual_grading_and_penalties(course):
    regrade_all(course)
    assert_complete(course)
    assert not list(course.root.glob("autograded/*/ps1/kept-*"))
    with course.gradebook() as gradebook:
        assert gradebook.find_submission("ps1", "late").score == 10
        assert gradebook.find_submission("ps1", "late").late_submission_penalty == 2


def test_regrade_without_the_cache_keeps_manual_grading(course):
    shutil.rmtree(course.root / "autograded")
    regrade_all(course)
    assert_complete(course)


def test_marks_file_merges_before_a_regrade(course):
    merge_marks_file(course)
    assert_merged(course)
    regrade_all(course)
    assert_merged(course)


def test_marks_file_merges_after_a_regrade(course):
    regrade_all(course)
    merge_marks_file(course)
    assert_merged(course)
