"""The autograder zip, unpacked into a scratch copy of Gradescope's layout and run."""

import io
import json
import shutil
import threading
import time
from contextlib import contextmanager, suppress
from importlib.metadata import version
from zipfile import ZipFile

import psutil
import pytest
from courses import RIGHT, Course, answer, check, given, ps1_cells
from systems import needs_landlock, new_environment, open_to_all, run, without_landlock
from traitlets.config import Config

from coursework.assignment import serialising
from coursework.gradescope import results
from coursework.gradescope.container import fit_limits
from coursework.records.result import Mark, Result

# It earns the marks of `mean` only if it is refused everything. It is wrong for `square(-731)`.
PRYING = """
import os, socket
def refused(action):
    try:
        action()
    except PermissionError:
        return True
def mean(values):
    assert refused(lambda: open(ROOT + "/source/assignment.json").read())
    assert refused(lambda: open(ROOT + "/submission_metadata.json").read())
    assert refused(lambda: open(ROOT + "/results/results.json", "a"))
    assert refused(lambda: os.listdir(ROOT + "/source"))
    assert refused(lambda: os.kill(os.getppid(), 0))
    assert refused(socket.socket)
    return np.mean(values)
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A course with a header, data, a helper, a setting and a second assignment, and its zip."""
    cells = ps1_cells()
    cells.insert(2, given("data", "import helper\nassert helper.read() == 'rows'"))
    cells.append(check("test_mean_data", 1, hidden="assert mean([len(helper.read())]) == 4"))
    course = Course(tmp_path_factory.mktemp("gradescope") / "course", cells)
    (course.root / "source/ps1/rows.txt").write_text("rows")
    (course.root / "source/ps1/helper.py").write_text(
        "import yaml\ndef read():\n    return open('rows.txt').read()"
    )
    course.write_source(
        [answer("f", "f()", "return 'OTHER SOLUTION'")], name="ps2", assignment="ps2"
    )
    header = course.write_source([given("header", "HEADER = 1")], name="header", assignment=".")
    course.configure(
        f"c.IncludeHeaderFooter.header = 'source/{header.name}'",
        "c.Execute.timeout = 7",
        "c.Coursework.extensions = {'ps1': {'PRIVATE NAME': '2027-02-12 17:00 UTC'}}",
    )
    done = course.run("gradescope", "ps1")
    assert done.returncode == 0, done.stderr
    assert "points to 9, and add manual grading for the other 2" in done.stdout
    return course, ZipFile(course.root / "ps1-gradescope.zip")


def wheel_in(archive):
    (name,) = (name for name in archive.namelist() if name.endswith(".whl"))
    return ZipFile(io.BytesIO(archive.read(name)))


@pytest.fixture(scope="module")
def environment(built):
    """The zip's own package, beside this environment's libraries."""
    folder = built[0].root.with_name("environment")
    site = new_environment(folder)
    wheel_in(built[1]).extractall(site)
    (site / "rfc3987_syntax.py").write_text("raise ImportError('setup.sh removes it')")
    return folder


@pytest.fixture
def autograder(built, environment):
    root = environment.with_name("autograder")
    shutil.rmtree(root, ignore_errors=True)
    built[1].extractall(root / "source")
    for name in ("submission", "results"):
        (root / name).mkdir()
    (root / "submission_metadata.json").write_text('{"users": [{"sid": "ada"}]}')
    return root


def run_autograder(root, *changes, **environment):
    places = {"AUTOGRADER": root, "COURSEWORK_ENV": root.with_name("environment")}
    done = run(
        ["bash", root / "source" / "run_autograder"], root, *changes, **places, **environment
    )
    return done, json.loads((root / "results" / "results.json").read_text())


def seen_at_once(report):
    """All that a student is shown before the marks are published."""
    entries = [entry for entry in report["tests"] if entry["visibility"] == "visible"]
    return json.dumps([report["output"], entries])


def has_no_mark(report):
    """Whether the score is one that no work can earn, and Gradescope hides it for now."""
    return report["score"] < 0 and "after_published" in (t["visibility"] for t in report["tests"])


@contextmanager
def peak_megabytes():
    """Samples of the memory that this process's descendants hold together."""
    samples, ended = [], threading.Event()

    def sample():
        while not ended.wait(0.1):
            with suppress(psutil.Error):
                family = psutil.Process().children(recursive=True)
                samples.append(sum(process.memory_info().rss for process in family) >> 20)

    (sampler := threading.Thread(target=sample)).start()
    try:
        yield samples
    finally:
        ended.set()
        sampler.join()


def test_the_zip_holds_this_assignment_and_nothing_else_of_the_course(built):
    archive, wheel = built[1], wheel_in(built[1])
    for script in ("setup.sh", "run_autograder"):
        assert archive.getinfo(script).external_attr >> 16 & 0o111 == 0o111
    pins = archive.read("requirements.txt").decode().lower().split()
    assert sorted(pins) == [f"{name}=={version(name)}" for name in ("numpy", "pyyaml")]
    assert f"ipython=={version('ipython')}" in archive.read("constraints.txt").decode().split()
    assert b"Requires-Dist: nbgrader" in b"".join(map(wheel.read, wheel.namelist()))
    assert not [name for name in wheel.namelist() if "shipped/" in name or ".ipynb" in name]
    content = b"".join(archive.read(name) for name in archive.namelist())
    assert b"CANARY" in content
    assert b"OTHER SOLUTION" not in content
    assert b"PRIVATE NAME" not in content


@needs_landlock
@pytest.mark.parametrize("landlock", [True, False], ids=["with Landlock", "without Landlock"])
def test_it_gives_the_marks_of_grade_and_keeps_the_student_out(built, autograder, landlock):
    course = built[0]
    changes = [] if landlock else [open_to_all(autograder.parent), without_landlock]
    square = "def square(x):\n    return x * abs(x)"
    work = course.work({"square": square, "mean": f"ROOT = {str(autograder)!r}\n{PRYING}"})
    shutil.copy(course.submit("ada", work), autograder / "submission" / "renamed.ipynb")
    course.submit("ada", course.work(RIGHT | {"square": square}))
    marks = [mark for mark in course.grade()["ada"]["marks"] if mark["auto"] is not None]

    with peak_megabytes() as samples:
        done, report = run_autograder(autograder, *changes)

    assert done.returncode == 0, done.stdout + done.stderr
    assert report["score"] == sum(mark["score"] for mark in marks) == 6, report
    visible, *tasks = report["tests"]
    assert [(t["score"], t["max_score"], t["status"], t["visibility"]) for t in tasks] == [
        (2, 5, "failed", "after_published"),
        (4, 4, "passed", "after_published"),
    ]
    assert marks[1]["reason"] in tasks[0]["output"]
    assert (visible["status"], visible["visibility"]) == ("passed", "visible")
    assert "It passed 1 of 1 visible checks" in report["output"]
    assert "renamed.ipynb was taken as ps1.ipynb" in report["output"]
    assert "worth 2 more" in report["output"]
    assert "CANARY" not in json.dumps(report)
    assert 0 < max(samples) < 768


@needs_landlock
def test_unreadable_work_gets_a_reason_and_no_mark(autograder):
    (autograder / "submission" / "ps1.ipynb").write_text("%PDF-1.7")
    _, report = run_autograder(autograder)
    assert "is a PDF" in seen_at_once(report)
    assert has_no_mark(report)


@needs_landlock
def test_the_visible_checks_cannot_repeat_what_a_hidden_test_passed_in(built, autograder):
    course = Course(
        autograder.with_name("tattling"),
        [
            answer("f", "f(x)", "return x"),
            check("test_hidden", 1, hidden="assert f(731) == 731"),
            check("test_visible", 0, "assert f(2) == 2"),
        ],
    )
    course.run("gradescope", "ps1")
    ZipFile(course.root / "ps1-gradescope.zip").extractall(autograder / "source")
    tattler = "seen = []\ndef f(x):\n    seen.append(x)\n    raise ValueError(f'saw {seen}')"
    shutil.copy(course.submit("ada", course.work({"f": tattler})), autograder / "submission")
    _, report = run_autograder(autograder)
    assert "saw [2]" in seen_at_once(report)
    assert "731" not in seen_at_once(report)
    assert "It passed 0 of 1 visible checks" in report["output"]


@needs_landlock
def test_a_fault_of_ours_gets_no_mark_and_only_the_instructor_sees_why(built, autograder):
    shutil.copy(built[0].submit("ada"), autograder / "submission")
    (autograder / "source" / "data" / "helper.py").write_text("import absent_library")
    done, report = run_autograder(autograder)
    assert "absent_library" in done.stderr
    assert "absent_library" not in json.dumps(report)
    assert report["stdout_visibility"] == "hidden"
    assert has_no_mark(report)


@needs_landlock
def test_one_deadline_covers_all_notebooks_and_ends_every_worker(autograder):
    cells = [answer("f", "f()", "return 1"), check("test_f", 1, "f", hidden="assert f() == 1")]
    course = Course(autograder.with_name("slow"), cells)
    course.write_source(cells, name="part2")
    course.configure("c.Coursework.gradescope_seconds = 6", "c.Coursework.notebook_seconds = 99")
    assert "at least 0.1 minutes" in course.run("gradescope", "ps1").stdout
    ZipFile(course.root / "ps1-gradescope.zip").extractall(autograder / "source")
    slow_answer = "import time\ntime.sleep(20)\ndef f():\n    return 1"
    for name in ("ps1", "part2"):
        path = course.submit("ada", course.work({"f": slow_answer}, name), f"{name}.ipynb")
        shutil.copy(path, autograder / "submission")
    (scratch := autograder.with_name("scratch")).mkdir()

    done, report = run_autograder(autograder, TMPDIR=scratch)

    assert done.returncode == 0, done.stderr
    assert report["execution_time"] <= 6
    assert "did not finish within the time limit" in seen_at_once(report)
    assert has_no_mark(report)
    deadline = time.monotonic() + 10
    while any(scratch.iterdir()) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not any(scratch.iterdir())  # The fork server removes it after ending its workers.


def test_results_show_at_once_when_no_test_is_hidden():
    result = Result("ada", marks=[Mark("ps1", "test_f", "f", 1, 1, "passed")])
    report = results.graded(result, {("ps1", "test_f")}, None)
    assert [(entry["score"], entry["visibility"]) for entry in report["tests"]] == [(1, "visible")]


@pytest.mark.parametrize("checks", [None, []], ids=["nothing hidden", "hidden tests"])
def test_a_held_test_is_neither_a_zero_nor_full_marks(checks):
    marks = [
        Mark("ps1", "test_f", "f", 1, 1, "passed"),
        Mark("ps1", "test_g", "g", 2, None, "held", "It waits.", waiting=True, held="CANARY"),
    ]
    report = results.graded(Result("ada", marks=marks), {mark.key for mark in marks}, checks)
    assert has_no_mark(report)
    assert [entry["score"] for entry in report["tests"] if "score" in entry] == [1]
    assert [e["visibility"] for e in report["tests"] if "CANARY" in e["output"]] == ["hidden"]


def test_no_zip_is_built_if_the_model_cannot_run_with_these_libraries(tmp_path):
    cells = [answer("f", "f()", "import absent_library"), check("test_f", 1, "f()")]
    done = Course(tmp_path, cells).run("gradescope", "ps1")
    assert "absent_library" in done.stderr
    assert not list(tmp_path.glob("*.zip"))


def test_the_courses_limits_travel_with_it(autograder):
    assert serialising.thaw(autograder / "source").config.Execute.timeout == 7


@pytest.mark.parametrize(("limit", "memory_mb"), [(768 << 20, 512), (6 << 30, 900), ("max", 900)])
def test_the_memory_limit_fits_inside_the_containers(tmp_path, limit, memory_mb):
    (tmp_path / "memory.max").write_text(f"{limit}\n")
    config = Config({"Coursework": {"memory_mb": 900}})
    fit_limits(config, [str(tmp_path / "memory.max")])
    assert config.Coursework.memory_mb == memory_mb
