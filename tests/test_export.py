"""From each system's download to its filled sheet and its zip of feedback."""

import csv
import io
import json
import shutil
import zipfile
from copy import copy

import nbformat
import pytest
from courses import RIGHT, Course, ps1_cells
from lms_downloads import (
    CANVAS_SHEET,
    GERMAN_MOODLE_SHEET,
    MOODLE_SHEET,
    PREFIXES,
    SHEETS,
    column,
    download,
    export,
    feedback,
    table,
    uploaded,
    with_sheet,
    zipped,
)

WRONG_MEAN = {"mean": "def mean(values):\n    return sum(values)"}
# Where each sheet takes the marks.
COLUMNS = {"Moodle": 4, "Canvas": 6, "Blackboard": 6, "Brightspace": 4}


def handed_in(root, system, sheet):
    """Three students, whose tests earn 8, 5 and 3. Only the first answers the written question."""
    course = Course(root)
    answers = [RIGHT | {"why": "Signs cancel."}, RIGHT | WRONG_MEAN, {"mean": RIGHT["mean"]}]
    files = download(system, [json.dumps(course.work(each)) for each in answers])
    (root / "download.zip").write_bytes(zipped(files))
    assert course.run("collect", "ps1", "download.zip", *with_sheet(root, sheet)).returncode == 0
    assert course.run("grade", "ps1").returncode == 0
    return course


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    """A copy of a system's graded class, which is graded only once."""
    graded = {}

    def a_copy(system):
        if system not in graded:
            graded[system] = handed_in(tmp_path_factory.mktemp(system), system, SHEETS[system])
        course = copy(graded[system])
        course.root = shutil.copytree(course.root, tmp_path_factory.mktemp("copy") / "course")
        return course

    return a_copy


@pytest.fixture
def moodle(classes):
    course = classes("Moodle")
    course.mark("zoe", "why", 1.25)
    return course


def marks(course, index=4, **spelling):
    return [row[index] for row in uploaded(course, **spelling)[-4:]]


def test_canvas_split_name_columns_keep_the_names(tmp_path):
    sheet = (
        "LastName,FirstName,ID,SIS User ID,SIS Login ID,Section,PS 1 (71)\n"
        "    Points Possible,,,,,,100.00\n"
        "O'Neil,Zoë,4511,0011,zoe,A,\n"
        '"Kim, Jr.",Alex,4512,0012,akim,A,\n'
        ",Sukarno,4513,0013,sukarno,B,\n"
        "Student,Test,4599,,test,B,\n"
    )
    course = handed_in(tmp_path, "Canvas", sheet)
    names = {"zoe": "Zoë O'Neil", "akim": "Alex Kim, Jr.", "sukarno": "Sukarno"}
    assert {student: record["name"] for student, record in course.grade().items()} == names
    course.mark("zoe", "why", 1)
    assert export(course, sheet).returncode == 0
    assert marks(course, 6) == ["90.00", "50.00", "30.00", ""]
    assert [row[:6] for row in uploaded(course)] == [row[:6] for row in table(sheet)]
    assert course.run("report", "ps1").returncode == 0
    assert "Alex Kim, Jr." in (course.root / "reports/ps1.html").read_text()


@pytest.mark.parametrize("system", SHEETS)
def test_a_download_comes_back_as_the_same_sheet_with_marks_and_a_zip(classes, system):
    course = classes(system)
    course.mark("zoe", "why", 1.25, "Nearly there.")
    done = export(course, SHEETS[system])
    assert done.returncode == 0, done
    expected = table(SHEETS[system])
    for row, mark in zip(expected[-4:], ["92.50", "50.00", "30.00", ""], strict=True):
        row[COLUMNS[system]] = mark
    assert uploaded(course) == expected
    assert "Bo Absent" in done.stdout.partition("Nothing handed in")[2]

    pages = feedback(course)
    name = "feedback.ipynb" if system == "Canvas" else "ps1.html"
    assert sorted(pages) == sorted(prefix + name for prefix in PREFIXES[system])
    for prefix, total in zip(PREFIXES[system], ["9.25", "5", "3"], strict=True):
        assert f">{total} / 10" in pages[prefix + name]
    assert "Nearly there." in pages[PREFIXES[system][0] + name]
    assert "CANARY" not in "".join(pages.values())
    steps = done.stdout.partition(f"In {system}, in this order:")[2]
    assert 0 < steps.find("up/grades.csv") < steps.find("up/feedback.zip")
    assert ("Allow updating records" in steps) == (system == "Moodle")


def test_canvass_feedback_opens_under_the_name_of_the_students_file(classes):
    course = classes("Canvas")
    info = course.root / "submitted/akim/ps1/.lms.json"
    info.write_text(info.read_text().replace("ps1.ipynb", "work.zip"))
    course.submit("bo", course.work({}))
    course.grade()
    done = export(course, CANVAS_SHEET, "--automatic-only")
    with zipfile.ZipFile(course.root / "up/feedback.zip") as archive:
        nbformat.validate(json.loads(archive.read("oneilzoe_4511_998801_feedback.ipynb")))
        inner = zipfile.ZipFile(io.BytesIO(archive.read("kimalex_4512_998802_feedback.zip")))
    assert inner.read("ps1.html").decode() == course.page("akim")
    assert "so send it yourself:\n  bo/ps1.html" in done.stdout


@pytest.mark.parametrize("system", SHEETS)
def test_sorted_rows_and_moved_columns_get_the_same_marks(classes, system):
    course, saved = classes(system), io.StringIO()
    titles, *rows = table(SHEETS[system])
    csv.writer(saved).writerows(row[::-1] for row in [titles, *rows[::-1]])
    assert export(course, saved.getvalue(), "--automatic-only").returncode == 0
    assert column(course, titles[COLUMNS[system]])[1:4] == ["30.00", "50.00", "80.00"]


@pytest.mark.parametrize(
    ("system", "old", "new"),
    [
        ("Moodle", "100.00", ""),
        ("Moodle", "100.00,Yes,-", "20.00,Yes,-"),
        ("Canvas", "    Points Possible,,,,,5.00,100.00,(read only)\n", ""),
        ("Canvas", "100.00", "0.00"),
        ("Blackboard", "100 Score", "100 Letter"),
        ("Brightspace", " <Numeric MaxPoints:100 Weight:10>", ""),
    ],
)
def test_an_lmss_sheet_without_a_maximum_is_refused(classes, system, old, new):
    course = classes(system)
    sheet = SHEETS[system].replace(old, new)
    done = export(course, sheet)
    assert "no usable maximum" in done.stderr
    assert not (course.root / "up").exists()


def test_a_column_is_never_guessed_and_the_choice_is_remembered(classes):
    course = classes("Canvas")
    sheet = CANVAS_SHEET.replace("PS10 (70)", "PS1 Quiz (70)").replace("PS 1", "Problem Set 1")
    for options in ([], ["--column", "PS1"]):
        done = export(course, sheet, *options)
        assert done.returncode == 2
        assert "PS1 Quiz (70); Problem Set 1 (71)" in done.stderr
    export(course, sheet, "--column", "problem set 1")

    renamed = sheet.replace("PS1 Quiz", "ps1").replace("Problem Set 1", "Powers")
    assert export(course, renamed, "--automatic-only").returncode == 0
    assert (marks(course, 5), marks(course, 6)) == (
        ["4.00", "EX", "", ""],
        ["80.00", "50.00", "30.00", ""],
    )
    assert "which was chosen before" in export(course, renamed.replace("(71)", "(72)")).stderr


def test_no_other_byte_of_the_sheet_changes(moodle):
    sheet = MOODLE_SHEET.replace("\n", "\r\n")
    export(moodle, sheet)
    for mark in ("92.50", "50.00", "30.00"):
        sheet = sheet.replace('grading",,', f'grading",{mark},', 1)
    assert (moodle.root / "up/grades.csv").read_bytes() == sheet.encode()


def test_a_german_worksheet_gets_decimal_commas(moodle):
    assert export(moodle, GERMAN_MOODLE_SHEET).returncode == 0
    assert marks(moodle, separator=";") == ["92,50", "50,00", "30,00", ""]


@pytest.mark.parametrize("system", SHEETS)
@pytest.mark.parametrize(("separator", "encoding"), [(";", "utf-8-sig"), ("\t", "utf-16")])
def test_a_sheet_saved_in_another_locale_gets_the_same_marks(classes, system, separator, encoding):
    course, saved = classes(system), io.StringIO()
    rows = [[cell.replace(".00", ",00") for cell in row] for row in table(SHEETS[system])]
    csv.writer(saved, delimiter=separator).writerows(rows)
    export(course, saved.getvalue().encode(encoding), "--automatic-only")
    found = marks(course, COLUMNS[system], separator=separator, encoding=encoding)
    # Brightspace's sheet has no decimal number to follow, and tabs suggest nothing.
    point = "." if (system, separator) == ("Brightspace", "\t") else ","
    assert found == [f"80{point}00", f"50{point}00", f"30{point}00", ""]


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        (MOODLE_SHEET[1:].encode("cp1252"), "CSV UTF-8"),
        (zipped({"xl/workbook.xml": ""}), "workbook"),
        (MOODLE_SHEET.replace("Participant 1", "Participant 9"), "none of the students"),
        (MOODLE_SHEET.replace("100.00", '"1,000"'), "thousands mark"),
        (CANVAS_SHEET.replace("PS 1", "Essay"), "--column"),
        (GERMAN_MOODLE_SHEET.replace("100,00", "gut oder schlecht"), "no usable maximum"),
    ],
    ids=[
        "Windows-1252",
        "workbook",
        "another assignment",
        "unclear maximum",
        "no such column",
        "a scale",
    ],
)
def test_a_sheet_that_cannot_be_filled_is_refused_with_the_cause(moodle, sheet, cause):
    done = export(moodle, sheet)
    assert done.returncode
    assert cause in done.stderr
    assert not (moodle.root / "up").exists()


def test_work_that_waits_or_is_not_graded_stays_blank_and_gets_no_feedback(classes):
    course = classes("Moodle")
    course.submit("akim", "{ cut off")
    assert course.run("grade", "ps1").returncode == 1
    done = export(course, MOODLE_SHEET)
    assert done.returncode == 1
    assert marks(course) == ["", "", "30.00", ""]
    assert "zoe: waiting for a marker" in done.stdout
    assert "akim: not graded" in done.stdout
    assert list(feedback(course)) == [f"{PREFIXES['Moodle'][2]}ps1.html"]


def test_marks_for_earlier_work_or_an_earlier_source_are_not_exported(moodle):
    moodle.submit("akim")
    assert "akim: not graded: It has changed" in export(moodle, MOODLE_SHEET).stdout
    assert marks(moodle) == ["92.50", "", "30.00", ""]
    moodle.write_source(ps1_cells()[:-2])
    export(moodle, MOODLE_SHEET)
    assert marks(moodle) == [""] * 4


@pytest.mark.parametrize("marked", [False, True])
def test_automatic_only_leaves_out_written_answers(classes, marked):
    course = classes("Moodle")
    if marked:
        course.mark("zoe", "why", 2)
    done = export(course, MOODLE_SHEET, "--automatic-only")
    assert done.returncode == 0
    assert marks(course) == ["80.00", "50.00", "30.00", ""]
    assert "8 of the assignment's 10 points" in done.stdout


def test_a_held_test_is_not_exported_even_when_only_tests_count(moodle):
    with moodle.gradebook() as gradebook:
        grade = gradebook.find_grade("test_mean", "ps1", "ps1", "akim")
        grade.needs_manual_grade = True
        gradebook.db.commit()
    done = export(moodle, MOODLE_SHEET, "--automatic-only")
    assert marks(moodle) == ["80.00", "", "30.00", ""]
    assert "akim: a person has to decide test_mean" in done.stdout
    export(moodle, None, "--automatic-only")
    assert (column(moodle, "mean"), column(moodle, "Total")) == (["", "3", "3"], ["", "3", "8"])


def test_a_late_penalty_is_taken_off_before_scaling(moodle):
    moodle.configure(
        "c.Coursework.due = {'ps1': '2027-01-04 00:00 UTC'}",
        "c.Coursework.extensions = {'ps1': {'zoe': '2027-01-09 00:00 UTC'}}",
        "c.Coursework.penalty_per_day, c.Coursework.penalty_cap = 20, 20",
    )
    done = export(moodle, MOODLE_SHEET.replace("100.00", "20.00"))
    assert marks(moodle) == ["18.50", "8.00", "4.80", ""]
    assert "akim2: Handed in" in done.stdout
    assert "If Moodle has a late policy of its own" in done.stdout


def test_excused_and_locked_rows_stay_and_a_replaced_mark_is_listed(classes):
    course = classes("Canvas")
    done = export(course, CANVAS_SHEET, "--column", "PS10", "--automatic-only")
    assert marks(course, 5) == ["4.00", "EX", "1.50", ""]
    assert "akim" in done.stdout.partition("Excused")[2]

    course = classes("Moodle")
    sheet = MOODLE_SHEET.replace(",,100.00,Yes", ",7.00,100.00,Yes").replace("Yes", "No", 1)
    done = export(course, sheet, "--automatic-only")
    assert marks(course) == ["7.00", "50.00", "30.00", "7.00"]
    assert "zoe: the LMS has locked their grade; enter 80.00 yourself" in done.stdout
    assert "akim: 7.00 is now 50.00" in done.stdout


def test_without_a_sheet_each_task_has_a_column_and_no_name_is_a_formula(classes):
    course = classes("Moodle")
    record = course.root / "submitted/akim/ps1/.lms.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"name": "=1+1;@SUM(A1)"}))
    assert export(course).returncode == 1
    assert [",".join(row) for row in uploaded(course)] == [
        "Student,Name,Email,square,mean,why,Late penalty,Total,Maximum,Note",
        "akim,'=1+1;'@SUM(A1),akim@example.edu,5,0,0,0,5,10,",
        "akim2,Alex Kim,akim2@example.edu,0,3,0,0,3,10,",
        "zoe,Zoë O'Neil,zoe@example.edu,5,3,,,,,waiting for a marker",
    ]


def test_the_instructors_sheet_is_never_overwritten(moodle):
    (moodle.root / "grades.csv").write_text(MOODLE_SHEET)
    assert moodle.run("export", "ps1", "--sheet", "grades.csv", "--out", ".").returncode == 2
    assert (moodle.root / "grades.csv").read_text() == MOODLE_SHEET
