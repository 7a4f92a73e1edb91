"""The commands and the code in the manual work as they are shown."""

import re
import shlex

import pytest
from courses import RIGHT, ROOT
from lms_downloads import MOODLE_SHEET, download, zipped

from coursework.assignment.source import inside
from coursework.cli.arguments import build_parser

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text()
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def commands(page):
    lines = (line for block in blocks(page, "sh") for line in block.splitlines())
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("coursework")]


def follow(course, page):
    assert commands(page)
    for words in commands(page):
        done = course.run(*words)
        assert done.returncode == 0, (words, done.stdout, done.stderr)


def test_teaching(course):
    course.submit("ann")
    course.configure(*blocks("grading.md", "python"), *blocks("settings.md", "python"))
    follow(course, "teaching.md")
    assert "8 / 10" in course.page("ann")
    assert (course.root / "my-course/source/polynomial_regression").is_dir()


def test_lms(course):
    work = course.submit("draft", course.work(RIGHT), assignment="elsewhere").read_bytes()
    (course.root / "download.zip").write_bytes(zipped(download("Moodle", [work] * 3)))
    (course.root / "sheet.csv").write_text(MOODLE_SHEET)
    follow(course, "lms.md")
    assert (course.root / "upload/grades.csv").read_text().count("80.00") == 3


def test_automation(course, capsys):
    course.submit("ann")
    follow(course, "automation.md")
    with inside(course.root):
        exec(*blocks("automation.md", "python"))
    assert capsys.readouterr().out.startswith("8.0 of 10.0")
    record = course.grade()["ann"]
    tables = (ROOT / "docs/automation.md").read_text().split("## Python")[0].split("'s field |")[1:]
    for table, fields in zip(tables, (record, record["marks"][0]), strict=True):
        first_column = " ".join(re.findall(r"^\| (`.*?) \|", table, re.MULTILINE))
        assert set(re.findall(r"\w+", first_column)) == set(fields)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_parses_and_every_link_leads_somewhere(page):
    for words in commands(page):
        assert build_parser().parse_args(words).command == words[0]
    for path, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
