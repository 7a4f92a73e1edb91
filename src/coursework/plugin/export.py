"""`nbgrader export`, with today's late penalties, and no number for an uncertain mark."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook, Student
from nbgrader.plugins import CsvExportPlugin

from coursework.course.files import write_whole
from coursework.errors import CourseworkError, explain
from coursework.plugin.course import course_of
from coursework.records.class_records import ClassRecords, open_records
from coursework.sheets import write_sheet

_WHO = ("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email")
_MARKS = ("raw_score", "late_submission_penalty", "score", "max_score")


class CsvExport(CsvExportPlugin):
    """nbgrader's columns, and its zero for a student who handed nothing in."""

    def export(self, gradebook: Gradebook) -> None:
        rows = [_WHO + _MARKS]
        for assignment in gradebook.assignments:
            if not self.assignment or assignment.name in map(str, self.assignment):
                try:
                    rows += self._rows(gradebook, assignment)
                except CourseworkError as error:
                    self.parent.fail("%s", explain(error))
        texts = [["" if value is None else str(value) for value in row] for row in rows]
        write_whole(Path(self.to or "grades.csv"), write_sheet(texts).decode("utf-8-sig"))
        self.log.info("Exported grades to %s", self.to or "grades.csv")

    def _rows(self, gradebook: Gradebook, assignment: Any) -> Iterator[tuple[Any, ...]]:
        course = course_of(self.config, self.parent.coursedir)
        with course.locked(), open_records(course, assignment.name) as records:
            handed_in = set(course.students(assignment.name))
            # Work that has never been graded has not put its student in the gradebook.
            people = {name: Student(id=name) for name in handed_in}
            people |= {student.id: student for student in gradebook.students}
            for _, student in sorted(people.items()):
                if not self.student or student.id in map(str, self.student):
                    when = assignment.duedate, records.stored(student.id).timestamp
                    person = student.id, student.last_name, student.first_name, student.email
                    marks = self._marks(records, student.id, student.id in handed_in)
                    yield (assignment.name, *when, *person, *marks, assignment.max_score)

    def _marks(
        self, records: ClassRecords, student: str, handed_in: bool
    ) -> tuple[float | None, ...]:
        if handed_in and (records.cache.receipt(student) or not records.stored(student).id):
            result = records.result(student)
        else:  # nbgrader itself graded it, or the work is no longer here.
            result = records.as_in_gradebook(student)
        if result.problem or result.waiting or result.uncertainties:
            unmarked = ", ".join(mark.cell for mark in result.marks if mark.waiting)
            cause = result.problem or " ".join(result.uncertainties)
            self.log.warning("%s is left blank. %s", student, cause or f"Not marked: {unmarked}.")
            return None, None, None
        return float(result.earned), float(result.penalty), result.total
