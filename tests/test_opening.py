"""A notebook's opening cells run once for a class, but only where that can change no mark."""

import pytest
from courses import Course, code, given, ps1_cells
from probes import Outcomes

# What the opening cell does, and whether every student can share one run of it.
OPENINGS = {
    "data": ("value = open('data.txt').read()", True),
    "seeded": ("np.random.seed(3)\nvalue = np.random.rand()", True),
    "figure": ("import pylab\npylab.title('$x^2$')\npylab.show()\nvalue = 0", True),
    "legacy": ("value = np.random.RandomState(3).rand()", True),
    "legacy_unseeded": ("value = np.random.RandomState().rand()", False),
    "unseeded": ("value = np.random.rand()\nnp.random.seed(3)", False),
    "entropy": ("value = np.random.default_rng().random()", False),
    "path": ("import pathlib\nvalue = 0\nplaces = {'data': pathlib.Path('.').resolve()}", False),
    "open_file": ("value = 0\nfile = open('data.txt')", False),
    "written": ("value = open('new.txt', 'w').write('x')", False),
    "thread": ("import threading\nvalue = threading.Timer(3, int).start()", False),
}
SHOW = "# show\nprint(opened_in == os.getpid(), value, np.random.rand(), random.random())"


def opened_with(text, folder):
    opening = given("opening", f"import os, random\nopened_in = os.getpid()\n{text}")
    cells = ps1_cells()
    course = Course(folder, [*cells[:2], opening, *cells[2:4], code(SHOW)])
    (course.root / "source/ps1/data.txt").write_text("7")
    return course


def shown(course, student):
    ran_itself, *values = Outcomes(course, student).printed["show"].split()
    return ran_itself == "True", values


@pytest.mark.parametrize("name", OPENINGS)
def test_a_student_gets_what_running_the_cells_alone_would_give(tmp_path, name):
    text, shared = OPENINGS[name]
    course = opened_with(text, tmp_path)
    course.submit("ann", course.work({}))
    course.grade()
    ran_itself, values = shown(course, "ann")
    assert ran_itself != shared
    if shared:
        course.submit("ann", "A file that the opening cells might read.", "own.txt")
        course.grade()
        assert shown(course, "ann") == (True, values)
