"""A failure that follows a denial by the sandbox is held, whatever became of the error."""

import pytest
from courses import Course, code
from systems import needs_landlock

pytestmark = needs_landlock

# Each is the body of a function that works outside the sandbox. `OUTSIDE` holds `two.txt`.
DENIED = {
    "glob": "return x ** (1 + len(glob.glob(OUTSIDE + '/*.txt')))",
    "walk": "return x ** (1 + len(list(os.walk(OUTSIDE))))",
    "swallowed": "with suppress(OSError):\n        return x ** int(*open(OUTSIDE + '/two.txt'))",
    "rewrapped": "sqlite3.connect(OUTSIDE + '/new.db')\n    return x * x",
    "subprocess": "return x ** (1 + (os.system(f'cat {OUTSIDE}/two.txt') == 0))",
    "socket": "with suppress(OSError), socket.socket():\n        return x * x",
    "write": "with suppress(OSError):\n        os.mkdir(OUTSIDE + '/new')\n        return x * x",
}
NOT_DENIED = {
    "absent_file": "return x ** (1 + len(glob.glob(OUTSIDE + '/absent/*')))",
    "own_message": "raise ValueError('Permission denied')",
}


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (outside / "two.txt").write_text("2")
    course = Course(tmp_path_factory.mktemp("denials"))
    imports = "import glob, os, socket, sqlite3\nfrom contextlib import suppress"
    header = f"{imports}\nOUTSIDE = {str(outside)!r}\n"
    for student, body in (DENIED | NOT_DENIED).items():
        course.submit(student, course.work({"square": f"{header}def square(x):\n    {body}"}))
    for student, power in {"earlier_cell": "1 + len(names)", "unrelated_cell": "3"}.items():
        work = course.work({"square": f"square = lambda x: x ** ({power})"})
        work.cells.insert(2, code(f"{header}names = glob.glob(OUTSIDE + '/*')"))
        course.submit(student, work)
    return course.grade()


@pytest.mark.parametrize("student", [*DENIED, "earlier_cell"])
def test_a_failure_after_a_denial_is_held(records, student):
    mark = records[student]["marks"][0]
    assert mark["status"] == "held" and "The sandbox refused" in mark["held"]


@pytest.mark.parametrize("student", [*NOT_DENIED, "unrelated_cell"])
def test_another_failure_is_final(records, student):
    assert records[student]["marks"][0]["status"] == "wrong"
