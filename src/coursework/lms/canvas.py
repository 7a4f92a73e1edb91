"""Canvas: `lastfirst_LATE_4521_998877_work.ipynb`, and the gradebook export.

The numbers are the user's and the attachment's. The download says late, but gives no time.
"""

import re
from collections.abc import Sequence
from statistics import median

from coursework.course.identity import Person
from coursework.errors import CourseworkError
from coursework.lms.archive import PackedFile
from coursework.lms.formats import Column, Hints, Origin, Roster, StudentRow, cell, identifier
from coursework.lms.info import SubmissionInfo, name_key
from coursework.sheets import Row, Sheet, title_key

NAME = "Canvas"
UPLOAD_STEPS = (
    "In Grades, choose Import, and give it {sheet}. Read the preview, then choose Save Changes.",
    "On the assignment's page, choose Re-Upload Submissions, and give it {feedback}.",
    "If you post grades by hand, choose Post Grades in the menu of the assignment's column.",
)
_ANONYMOUS = re.compile(r"(LATE_)?(anon_[A-Za-z0-9]+)_(\d{1,18})_(.+)")
_NUMBERS = re.compile(r"(?=_([1-9]\d*)_([1-9]\d{0,17})_(.+))")
_TYPED_IN = re.compile(r"(?:(?:LATE_)?(anon_[A-Za-z0-9]+)|(.*?)(?:_LATE)?_(\d+))_(text|link)\.html")
_ASSIGNMENT = re.compile(r"(.+?)\s*[(\uff08](\d+)[)\uff09]", re.DOTALL)
_TEST_STUDENT = ("studenttest", "teststudent")
_HASH = re.compile(r"[0-9a-f]{40}")


def origins(entries: Sequence[PackedFile], hints: Hints) -> dict[str, Origin]:
    readings = {entry.path: _readings(entry.path.rpartition("/")[2]) for entry in entries}
    uploads = [found[0].info.upload for found in readings.values() if len(found) == 1]
    usual = median([len(str(upload)) for upload in uploads if upload] or [0])

    def likelihood(origin: Origin) -> tuple[bool, bool, float, bool]:
        """A name may end in a number, and a student's file name may begin with one."""
        info = origin.info
        oddness = abs(len(str(info.upload)) - usual) if usual else 0
        return info.late, info.key in hints.keys, -oddness, len(info.key) > 2

    found = {path: max(some, key=likelihood) for path, some in readings.items() if some}
    people = {(origin.info.key, origin.info.name) for origin in found.values()}
    if len(people) > len(dict(people)):
        return {}  # In `ann_2027_1_work` and `bo_2027_1_work`, the numbers are no users.
    return found | {
        path: Origin(SubmissionInfo(), "", why_not="Canvas's test student's")
        for path, origin in found.items()
        if title_key(origin.info.name) in _TEST_STUDENT or origin.info.key in hints.test_students
    }


def _readings(file: str) -> list[Origin]:
    """Each way of splitting a file's name into a student, an attachment and the student's name."""
    if match := _ANONYMOUS.fullmatch(file):
        late, key, upload, path = match.groups()
        return [_origin("", bool(late), key, upload, file.removesuffix(path), path)]
    found = []
    for match in _NUMBERS.finditer(file):
        key, upload, path = match.groups()
        start = file[: match.start()]
        name = start.removesuffix("_LATE")
        # Canvas takes a feedback file's first two all-digit fields for the user and attachment.
        prefix = f"student{name}" if name.isdecimal() else name.replace("_", "")
        found.append(_origin(name, name != start, key, upload, f"{prefix}_{key}_{upload}_", path))
    if not found and (match := _TYPED_IN.fullmatch(file)):
        info = SubmissionInfo(match[2] or "", system=NAME, key=match[1] or match[3])
        return [Origin(info, "", why_not=f"a {match[4]} typed into Canvas, not a file")]
    return found


def _origin(name: str, late: bool, key: str, upload: str, prefix: str, path: str) -> Origin:
    info = SubmissionInfo(
        name, late=late, system=NAME, key=key, upload=int(upload), feedback=prefix, attachment=path
    )
    return Origin(info, path)


def roster(sheet: Sheet) -> Roster | None:
    # With split names, `LastName` replaces `Student`, also as the column of `Points Possible`.
    key, name = sheet.column("ID"), sheet.column("Student", "LastName")
    first_name = sheet.column("FirstName") if sheet.column("Student") is None else None
    login, number = sheet.column("SIS Login ID"), sheet.column("SIS User ID")
    titles = [_ASSIGNMENT.fullmatch(title) for title in sheet.header.cells]
    points = [row for row in sheet.rows if "pointspossible" in map(title_key, row.cells)]
    if (login, number) == (None, None) and not (any(titles) and (name is not None or points)):
        return None
    if key is None:
        if not any(titles):
            return None
        raise CourseworkError(
            f"{sheet.path} is a Canvas gradebook without its ID column: export it again."
        )
    rows = [
        StudentRow(
            row,
            Person(
                name=_read_name(row, name, first_name),
                email=cell(row, login) if "@" in cell(row, login) else "",
                login=identifier(row, login),
                number=identifier(row, number),
                system=NAME,
                key=identifier(row, key),
            ),
        )
        for row in sheet.rows
        if identifier(row, key).isdecimal()
    ]
    if not points and rows:  # In another language, it is the last named row above the students.
        points = [row for row in sheet.rows if row.line < rows[0].line and cell(row, name)][-1:]
    columns = [
        Column(index, title[1], _maximum(points, index), title[2])
        for index, title in enumerate(titles)
        if title
    ]
    tests = _test_students([row.person for row in rows])
    rows = [row for row in rows if row.person.key not in tests]
    return Roster(NAME, sheet, rows, columns, gradebook=True, test_students=tests)


def _read_name(row: Row, name_column: int | None, first_name_column: int | None) -> str:
    """Return `First Last`, from `Last, First` in one column or from a column for each."""
    if first_name_column is None:
        return " ".join(reversed(cell(row, name_column).split(", ", 1)))
    return f"{row[first_name_column]} {cell(row, name_column)}".strip()


def _maximum(points_possible: list[Row], column: int) -> str:
    return " or ".join(sorted({row[column] for row in points_possible} - {""}))


def _test_students(people: list[Person]) -> set[str]:
    """In another language, the test student is the only one whose login is a long hash."""
    hashed = [each for each in people if _HASH.fullmatch(each.login) and not each.number]
    named = [each for each in people if name_key(each.name) == "student test"]
    return {each.key for each in named or (hashed if len(hashed) == 1 < len(people) else [])}
