"""A course that version 0.1 graded opens whole, and keeps its manual work through a regrade.

`stored/course-0.1.zip` is that course as 0.1 left it. `ps1` has a test and a written answer, `why`,
each worth 5, and lateness costs 10% a day. Each made-up student is named for what happened to them.
"""

import csv
import shutil
from zipfile import ZipFile

import nbformat
import pytest
from courses import ROOT, Course, cell_of

from coursework.course.folder import Course as CourseFolder
from coursework.records.class_records import open_records

TOTALS = {"late": 8, "marked": 9, "moodle": 9, "overridden": 5, "rewritten": 6, "unmarked": 5}


def unpack(root, archive_name="course-0.1.zip"):
    course = Course(root)
    with ZipFile(ROOT / "tests/stored" / archive_name) as archive:
        archive.extractall(root)
    return course


@pytest.fixture
def stored(tmp_path):
    return unpack(tmp_path / "course")


def results(course):
    folder = CourseFolder.open(course.root)
    with open_records(folder, "ps1") as records:
        return {result.student: result for result in records.results(folder.students("ps1"))}


def doubts(course):
    marks = ((s, mark) for s, result in results(course).items() for mark in result.marks)
    return {(student, mark.cell): mark for student, mark in marks if mark.doubt}


def export_rows(course, *options):
    """Run `coursework export` with `options`, and return the rows of `grades.csv` as dicts."""
    output_path = course.root / "upload/grades.csv"
    output_path.unlink(missing_ok=True)
    course.run("export", "ps1", "--out", "upload", *options)
    with output_path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def assert_whole(course):
    found = results(course)
    assert {student: r.total for student, r in found.items()} == TOTALS | {"unreadable": None}
    assert {student for student, r in found.items() if r.waiting} == {"rewritten", "unmarked"}
    assert list(doubts(course)) == [("rewritten", "why")]
    assert (found["late"].penalty, found["moodle"].name) == (2, "Moodle Student")
    assert "is a PDF" in found["unreadable"].problem

    assert [row["Grade"] for row in export_rows(course, "--sheet", "sheet.csv")] == ["90.00"]
    assert course.run("report", "ps1").returncode == 0
    assert "Moodle Student" in (course.root / "reports/ps1.html").read_text()
    assert "A clear picture." in course.page("marked")
    assert "2 days cost 2 of 10 marks" in course.page("late")


def test_it_opens_whole_with_no_regrade_and_no_write_to_the_gradebook(stored):
    before = (stored.root / "gradebook.db").read_bytes()
    assert_whole(stored)
    assert (stored.root / "gradebook.db").read_bytes() == before


def test_a_regrade_keeps_manual_work_and_asks_for_no_more(stored):
    assert all(record["ran"] for record in stored.grade().values())
    assert_whole(stored)
    assert not list(stored.root.glob("autograded/*/ps1/kept-*"))
    with stored.gradebook() as gradebook:
        assert not gradebook.find_submission("ps1", "marked").needs_manual_grade
        assert gradebook.find_submission("ps1", "rewritten").needs_manual_grade

    shutil.rmtree(stored.root / "autograded")
    stored.configure("c.Coursework.due = {}")
    stored.mark("rewritten", "why", 1)
    records = stored.grade()
    assert (records["late"]["total"], records["rewritten"]["waiting"]) == (10, False)
    assert not doubts(stored)


def edit(course, student, change):
    path = course.root / "submitted" / student / "ps1/ps1.ipynb"
    work = nbformat.read(path, 4)
    change(work)
    nbformat.write(work, path)


def test_changes_made_before_the_first_regrade_are_told_apart(stored):
    picture = {"proof.png": {"image/png": "AAAA"}}
    edit(stored, "marked", lambda work: cell_of(work, "why").update(attachments=picture))
    edit(stored, "overridden", lambda work: cell_of(work, "why").update(source="Something else."))
    edit(stored, "moodle", lambda work: work.metadata.update(saved="again"))
    stored.mark("moodle", "why", 3)  # The stored penalty is for a total that is now out of date.
    with stored.gradebook() as gradebook:
        gradebook.find_submission_notebook("ps1", "ps1", "late").late_submission_penalty = 0.5
        gradebook.db.commit()

    records = stored.grade()
    assert (records["moodle"]["total"], records["late"]["total"]) == (7.2, 9.5)
    waiting = doubts(stored)
    assert waiting.keys() == {(student, "why") for student in ("marked", "overridden", "rewritten")}
    with open_records(CourseFolder.open(stored.root), "ps1") as class_records:
        [old] = class_records.answers([waiting["overridden", "why"].earlier_basis]).values()
    assert [cell.text for cell in old.cells] == ["Because it commutes."]


def test_without_autograded_only_the_time_handed_in_vouches_for_a_mark(stored):
    shutil.rmtree(stored.root / "autograded")
    records = stored.grade()
    assert {student: records[student]["total"] for student in TOTALS} == TOTALS
    assert {student for student, _ in doubts(stored)} == {"marked", "overridden", "rewritten"}


def test_a_gradebook_that_was_made_outside_the_course_comes_back(tmp_path):
    course = unpack(tmp_path / "Why ML?")
    (course.root / "gradebook.db").rename(tmp_path / "Why ML")
    assert results(course)["marked"].total == 9
