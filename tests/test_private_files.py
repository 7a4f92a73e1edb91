"""Files that only hidden tests open, and those in `private/`, never reach a student."""

from zipfile import ZipFile

import pytest
from courses import Course, check, code, labelled, scores
from nbformat import v4
from systems import needs_landlock

from coursework.assignment.serialising import thaw
from coursework.gradescope.visible import without_hidden_tests

pytestmark = needs_landlock

FILES = {
    "labels.txt": "0110",
    "cases/1.txt": "7",
    "private/key.txt": "42",
    "private/unused.txt": "for staff",
    "oracle.py": "ANSWER = 9",
    "passed_in.txt": "3",
    "part_1.txt": "5",
    "notes.txt": "for students",
}
PUBLIC_FILES = {"passed_in.txt", "part_1.txt", "notes.txt"}
# The reference solution, the test, and an answer that reads what only the test may.
TASKS = {
    "labels": (
        "labels = '01' + '10'",
        "assert labels == open('labels.txt').read()",
        "labels = open('labels.txt').read()",
    ),
    "guess": (
        "guess = lambda: 3 + 4",
        "for number in [1]:\n    assert guess() == int(open(f'cases/{number}.txt').read())",
        "guess = lambda: int(open('cases/1.txt').read())",
    ),
    "save": (
        "print(6 * 7, end='', file=open('out.txt', 'w'))",
        "assert open('out.txt').read() == open('private/key.txt').read()",
        "import os\nos.symlink('private/key.txt', 'out.txt')\nos.system('cat private/key.txt')",
    ),
    "nine": (
        "nine = 3 * 3",
        "import oracle\nassert nine == oracle.ANSWER",
        "from oracle import ANSWER as nine",
    ),
    "load": (
        "load = lambda name: int(open(name).read()) + int(open(f'part_{1}.txt').read())",
        "assert load('passed_in.txt') == 3 + int(open('part_1.txt').read())",
        "load = lambda name: int(open('labels.txt').read())",
    ),
}


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    cells = [v4.new_markdown_cell("Your labels are compared with labels.txt, which is hidden.")]
    for name, (reference, test, _) in TASKS.items():
        cells += [
            labelled(code(reference), name, solution=True),
            check(f"test_{name}", 1, hidden=test),
        ]
    course = Course(tmp_path_factory.mktemp("private"), cells)
    for name, text in FILES.items():
        (path := course.root / "source/ps1" / name).parent.mkdir(exist_ok=True)
        path.write_text(text)
    output = course.run("release", "ps1").stdout
    course.submit("honest", course.work({name: task[0] for name, task in TASKS.items()}))
    course.submit("reader", course.work({name: task[2] for name, task in TASKS.items()}))
    course.submit("reader", "0110", "labels.txt")
    return course, output, course.grade()


def list_data_files(directory):
    names = {str(path.relative_to(directory)) for path in directory.rglob("*")}
    return names & FILES.keys()


@pytest.mark.parametrize("directory", ["release/ps1", "solution/ps1", "autograded/honest/ps1"])
def test_only_public_files_are_copied(released, directory):
    course, _, _ = released
    assert list_data_files(course.root / directory) == PUBLIC_FILES


def test_release_names_the_private_files(released):
    [line] = [line for line in released[1].splitlines() if "only the tests" in line]
    assert all(name in line for name in FILES.keys() - PUBLIC_FILES)


def test_tests_read_private_files_while_isolated(released):
    marks = released[2]["honest"]["marks"]
    assert [(mark["score"], mark["isolated"]) for mark in marks] == [(1, True)] * len(TASKS)


def test_students_code_cannot_read_private_files(released):
    course, _, records = released
    assert set(scores(records["reader"]).values()) == {0}
    assert "cat: private/key.txt: Permission denied" in course.page("reader")


def test_the_gradescope_zip_has_the_private_files_but_its_visible_checks_do_not(released, tmp_path):
    course, _, _ = released
    assert course.run("gradescope", "ps1").returncode == 0
    with ZipFile(course.root / "ps1-gradescope.zip") as archive:
        archive.extractall(tmp_path)
    assignment = thaw(tmp_path)
    assert assignment.data.keys() == FILES.keys()
    assert without_hidden_tests(assignment).data.keys() == PUBLIC_FILES
