"""A simulated class, as Moodle would hand it over."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from coursework.demo.students import Work
from coursework.sheets import write_sheet

DUE = datetime(2027, 2, 5, 17)  # in UTC
_TITLES = ["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade"]
_LATE_EVERY = 14  # students


def write_download(work: Mapping[str, Work], archive: Path, sheet: Path) -> None:
    """Write the zip of submissions and the grading worksheet."""
    rows = [[*_TITLES, "Last modified (submission)"]]
    with ZipFile(archive, "w", ZIP_DEFLATED) as download:
        for number, (student, handed) in enumerate(work.items(), 1):
            name = f"Simulated Student {number}"
            folder = f"{name}_{number}_assignsubmission_file"
            download.writestr(f"{folder}/{handed.name}", handed.content())
            hours = 30 if number % _LATE_EVERY == 0 else -number
            when = f"{DUE + timedelta(hours=hours):%A, %d %B %Y, %I:%M %p}"
            person = [f"Participant {number}", name, f"{student}@example.org"]
            rows.append([*person, "Submitted for grading", "", "100.00", when])
    sheet.write_bytes(write_sheet(rows))
