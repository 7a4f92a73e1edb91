"""Right work keeps its marks, wrong work gains none, and what is not the student's doing waits."""

import nbformat
import pytest
from courses import RIGHT, Course, answer, check, code, given, labelled, ps1_cells, scores

SQUARE, WRONG = RIGHT["square"], "def square(x):\n    return x"
# An answer to `square`, and what its hidden test then gives.
ANSWERS = {
    "drive": (f"from google.colab import drive\ndrive.mount('/d')\n{SQUARE}", "passed"),
    "prompt": (f"n = int(input('n?'))\nprint(n)\n{SQUARE}", "passed"),
    "two_imports": ("import absent, math\nsquare = lambda x: math.pow(x, 2)", "passed"),
    "own_check": (f"assert square(2) == 4\n{SQUARE}", "passed"),
    "task": (f"import asyncio\nasyncio.create_task(asyncio.sleep(0))\n{SQUARE}", "passed"),
    "loop_in_a_call": (
        "import asyncio\nsquare = lambda x: asyncio.get_running_loop() and x * x",
        "passed",
    ),
    "awaited": (f"import asyncio\nawait asyncio.sleep(0)\n{SQUARE}", "passed"),
    "stub_left_in": (f"raise NotImplementedError()\n{SQUARE}", "wrong"),
    "stale": ("power = 2\npower = 1 / 0\nkept = power\nsquare = lambda x: x**kept", "wrong"),
    "unused_library": (f"import absent\n{WRONG}", "wrong"),
    "library": ("import absent as a\nsquare = lambda x: a.square(x)", "held"),
    "library_inside": ("def square(x):\n    import absent\n    return absent.square(x)", "held"),
    "library_made_it": ("from absent import power\nsquare = power(2)", "held"),
    "outside_its_folder": ("square = lambda x: open('/proc/1/environ') and x * x", "held"),
}


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("course"))
    for student, (text, _) in ANSWERS.items():
        course.submit(student, course.work(RIGHT | {"square": text}))
    course.submit("raises", course.work({"square": "def square(x):\n    return x / 0"}))
    return course.grade()


@pytest.mark.parametrize("student", ANSWERS)
def test_a_failing_line_costs_only_what_depends_on_it(records, student):
    _, hidden, mean, _ = records[student]["marks"]
    assert (hidden["status"], mean["status"]) == (ANSWERS[student][1], "passed")
    assert hidden["waiting"] == bool(hidden["held"]) == (hidden["status"] == "held")


def test_an_error_in_an_answer_names_its_line(records):
    assert "line 2 of cell 2: return x / 0" in records["raises"]["marks"][1]["reason"]


def test_a_given_cell_has_its_own_number_below_a_cell_that_the_student_added(course):
    course.write_source([*ps1_cells(), given("last", "def fail():\n    1 / 0\nfail()")])
    work = course.work(RIGHT)
    work.cells.insert(2, code("extra = 1"))
    course.submit("ann", work)
    course.grade()
    last = nbformat.read(course.root / "autograded/ann/ps1/ps1.ipynb", 4).cells[-1]
    assert f'"<cell {last.execution_count}>", line 2, in fail' in "".join(last.outputs[0].traceback)


def test_a_test_can_read_what_only_drawing_a_figure_works_out(tmp_path):
    model = "### BEGIN SOLUTION\ndots = plt.scatter([1, 2], [1, 2], c=[0, 1])\n### END SOLUTION"
    plot = labelled(code(model), "dots", solution=True)
    colours = check("test_dots", 1, "assert len(dots.get_facecolors()) == 2")
    course = Course(tmp_path, [given("plt", "import matplotlib.pyplot as plt"), plot, colours])
    course.submit("ann", course.work({"dots": "dots = plt.scatter([3, 4], [1, 2], c=[5, 9])"}))
    [mark] = course.grade()["ann"]["marks"]
    assert (mark["status"], mark["isolated"]) == ("passed", True)


def test_a_notebook_named_after_its_student_needs_no_repair(course):
    for student, name in {"ann": "Ann", "bob": "bob_ps1", "cy": "ann"}.items():
        course.submit(student, course.work(RIGHT), f"{name}.ipynb")
    repairs = {student: record["repairs"] for student, record in course.grade().items()}
    assert repairs == {"ann": [], "bob": [], "cy": ["ann.ipynb was taken as ps1.ipynb."]}


def test_partial_credit_of_any_kind_of_number(course):
    last_lines = {
        "negative": ("1 - errors", 0),
        "fraction": ("Fraction(4 - errors, 4)", 0.25),
        "decimal": ("Decimal(4 - errors) / 4", 0.25),
        "numpy": ("np.float32(4 - errors) / 4", 0.25),
        "array": ("np.array(1 - errors)", 0),
        "false": ("errors == 0", 0),
        "too_much": ("1 + errors", None),
    }
    imports = "import numpy as np\nfrom decimal import Decimal\nfrom fractions import Fraction"
    tests = [check(name, 1, line) for name, (line, _) in last_lines.items()]
    errors = labelled(code("errors = 0"), "errors", solution=True)
    course.write_source([given("imports", imports), errors, *tests])
    course.submit("ann", course.work({"errors": "errors = 3"}))
    marks = course.grade()["ann"]["marks"]
    assert [mark["auto"] for mark in marks] == [score for _, score in last_lines.values()]


def test_a_test_that_the_model_fails_is_nobodys_zero_but_the_blanks(course):
    course.write_source([*ps1_cells()[:3], check("test_square", 2, "assert square(2) == fuor")])
    course.submit("right", course.work({"square": SQUARE}))
    course.submit("blank", course.work({}))
    records = course.grade()
    assert [records[s]["marks"][0]["status"] for s in ("right", "blank")] == ["held", "wrong"]
    assert "fuor" in records["right"]["marks"][0]["held"]


def test_a_source_without_solutions_still_has_isolated_tests(course):
    stub = labelled(code("# YOUR CODE HERE\nraise NotImplementedError()"), "box", solution=True)
    course.write_source([stub, check("test_box", 2, hidden="assert Box(3).times(2) == 6")])
    box = "class Box:\n    def __init__(s, v): s.v = v\n    def times(s, k): return s.v {} k"
    course.submit("right", course.work({"box": box.format("*")}))
    course.submit("wrong", course.work({"box": box.format("+")}))
    marks = [record["marks"][0] for record in course.grade().values()]
    assert [(m["auto"], m["isolated"]) for m in marks] == [(2, True), (0, True)]


def test_the_students_own_module_is_the_one_that_counts(course):
    course.configure("c.Autograde.exclude_overwriting = {'ps1': ['tools.py']}")
    course.write_source([given("use", "from tools import f"), check("t", 2, "assert f(2) == 6")])
    (course.root / "source/ps1/tools.py").write_text("f = lambda x: 3 * x")
    for student, module in {"right": "f = lambda x: x + 4", "wrong": "f = abs", "none": ""}.items():
        course.submit(student, course.work({}))
        if module:
            course.submit(student, module, "tools.py")
    marks = {student: record["marks"][0] for student, record in course.grade().items()}
    assert {s: m["score"] for s, m in marks.items()} == {"right": 2, "wrong": 0, "none": 0}
    assert marks["right"]["isolated"]


def test_one_notebook_runs_the_students_own_version_of_another(course):
    twice = answer("twice", "twice(x)", "return 2 * square(x)")
    cells = [given("first", "%run ps1.ipynb"), twice, check("t", 2, "assert twice(3) == 18")]
    course.write_source(cells, name="second")
    for student, answers in {"right": RIGHT, "wrong": {"square": "square = lambda x: 4"}}.items():
        course.submit(student, course.work(answers))
        work = course.work({"twice": "twice = lambda x: square(x) * 2"}, "second")
        course.submit(student, work, "second.ipynb")
    assert [scores(record)["t"] for record in course.grade().values()] == [2, 0]


def test_only_a_test_that_needs_jupyters_own_kernel_gets_it(course):
    real = check("kernel", 1, "assert get_ipython().kernel.shell_stream and square(2) == 4")
    course.write_source([*ps1_cells(), real])
    noisy = "import sys\ndef square(x):\n    print('squaring', file=sys.stderr)\n    return x * x"
    course.submit("ann", course.work(RIGHT | {"square": noisy}))
    record = course.grade()["ann"]
    assert record["total"] == 9
    assert [m["cell"] for m in record["marks"] if m["score"] and not m["isolated"]] == ["kernel"]


def test_a_test_that_only_the_blank_gets_another_result_from_is_not_isolated(course):
    odd = check("odd", 1, "assert type(square) is type(lambda: 0) or square(2) == 4")
    course.write_source([*ps1_cells()[:3], odd])
    done = course.run("release", "ps1")
    assert "odd is not isolated, because the blank notebook" in " ".join(done.stdout.split())
