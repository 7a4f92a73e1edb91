"""An isolated result is final only within the allowlists. Any other is confirmed in process."""

import pytest
from courses import Course, check, code, given, labelled

from coursework.assignment.statements import statements
from coursework.grading.allowlist import find_unproven_code

IMPORTS = {"np": {"numpy"}, "pd": {"pandas"}, "checks": {"coursework.checks"}, "os": {"os"}}
IMPORTS |= {"shuffle": {"random.shuffle"}, "overlap": {"numpy.shares_memory"}}


@pytest.mark.parametrize(
    "source",
    [
        "assert f(2) == 4 and f(0) is None and type(f(1)) is int",
        "for x in np.linspace(0, 1, 5):\n    np.testing.assert_allclose(f(x), np.sort([x]))",
        "pd.testing.assert_frame_equal(f(pd.DataFrame({'a': [1]})).sort_index(), expected)",
        "try:\n    f(-1)\nexcept ValueError:\n    pass\nelse:\n    raise AssertionError",
        "x = np.eye(2)\nx[0, 1] = 3\nassert f(x) == 3",
        "def total(v):\n    t = 0\n    for x in v:\n        t += x\n    return t\n"
        "checks.Function('g', total).test([1])",
    ],
)
def test_calls_comparisons_and_assertions_are_allowlisted(source):
    assert find_unproven_code(statements(source), IMPORTS, {"f"}) is None


@pytest.mark.parametrize(
    "source",
    [
        "assert f(x) is not x",
        "assert id(f(x)) != id(x)",
        "assert f(x).base is None",
        "assert not overlap(f(x), x)",
        "with np.errstate(all='raise'):\n    f(1)",
        "np.seterr(all='raise')",
        "np.mean = None",
        "del f",
        "assert open('out.txt').read() and os.listdir()",
        "assert len(pd.read_csv('out.csv')) == 3",
        "r = f(x)\nx[0] = 9\nassert r[0] == 1\nx[0] = 1",
        "r = f(x)\nx.append(1)",
        "r = f(x)\nshuffle(x)",
        "r = f(x)\nx.dropna(inplace=True)",
        "def probe(x):\n    r = f(x)\n    x += 1",
        "class Spy:\n    pass",
        "use(np)",
        "checks.Function('f', g).test({'x': 1}, script='f(x) is x')",
    ],
)
def test_identity_patches_files_and_mutations_are_not_allowlisted(source):
    assert find_unproven_code(statements(source), IMPORTS, {"f"})


def grade_answers(directory, setup, tasks, answers, config=""):
    """Return each student's marks by task. `tasks` maps a name to its reference and its test."""
    cells = [given("setup", setup)]
    for name, (reference, test) in tasks.items():
        cells += [
            labelled(code(reference), name, solution=True),
            check(f"test_{name}", 1, hidden=test),
        ]
    course = Course(directory, cells)
    course.configure(config)
    references = {name: reference for name, (reference, _) in tasks.items()}
    for student, sources in answers.items():
        course.submit(student, course.work(references | sources))
    records = course.grade()
    marks = {s: {mark["task"]: mark for mark in record["marks"]} for s, record in records.items()}
    return course, marks


PLAIN_TASKS = {
    "wrap": (
        "wrap = lambda x: [x]",
        "first, second = wrap(1), wrap(2)\nassert first == [1] and sum(second) == 2",
    ),
    "double": (
        "double = lambda a: 2 * a",
        "scale = 3\na = np.array([[1.0, 2], [3, 4]])\n"
        "assert not np.any(np.abs(double(a) - np.array([[2, 4], [6, 8]])) > 1e-9 * scale)",
    ),
}
# The task, the answer, its status, and whether that needs confirmation.
PLAIN_ANSWERS = {
    "right": ("wrap", "def wrap(x):\n    return list([x])", "passed", False),
    "wrong": ("wrap", "wrap = lambda x: [-x]", "wrong", False),
    "raises": ("wrap", "wrap = lambda x: 1 / 0", "wrong", False),
    "undefined": ("wrap", "pass", "wrong", False),
    "transposed": ("double", "double = lambda a: (2 * a.T.copy()).T", "passed", False),
    "no_return": ("double", "double = lambda a: None", "wrong", True),
    "subclass": ("wrap", "class L(list): pass\nwrap = lambda x: L([x])", "passed", True),
    "mutable_default": ("wrap", "def wrap(x, r=[0]):\n    r[0] = x\n    return r", "wrong", True),
    "in_place": ("double", "def double(a):\n    a *= 2\n    return a", "passed", True),
    "shadowed_builtin": ("wrap", "sum = 0\nwrap = lambda x: [x]", "held", True),
    "overwritten_global": ("double", "scale = 2\ndouble = lambda a: scale * a", "held", True),
    "global_statement": (
        "wrap",
        "def wrap(x):\n    global sum\n    sum = x\n    return [x]",
        "held",
        True,
    ),
    "identity": ("wrap", "wrap = lambda x: [x] if x is not wrap else 0", "passed", True),
    "error_mode": ("double", "np.seterr(all='raise')\ndouble = lambda a: a + a", "passed", True),
    "crash": ("wrap", "import os\nwrap = lambda x: os._exit(1)", "crash", True),
    "isolated_crash": (
        "wrap",
        "import os\nwrap = lambda x: [x] if len(In) > 3 else os._exit(1)",
        "held",
        True,
    ),
    "all_masked": ("double", "double = lambda a: np.ma.masked_all((2, 2))", "held", True),
    "partly_masked": ("double", "double = lambda a: np.ma.masked_less(a + 4, 8)", "held", True),
    "masked_in_place": ("double", "def double(a):\n    a[:] = np.nan\n    return a", "held", True),
    "all_nan": ("double", "double = lambda a: a * np.nan", "held", False),
    "nan_column": ("double", "double = lambda a: pd.DataFrame(a) * [2, np.nan]", "held", False),
    "misspelt_import": ("double", "from numpy import twice as double", "wrong", False),
    "misspelt_module": ("double", "from numpy.ops import twice as double", "wrong", False),
    "missing_library": ("double", "from a_missing_library import double", "held", False),
    "timed_cell": ("wrap", "%%time\nimport absent\n1 / 0\nwrap = lambda x: [x]", "passed", False),
    "captured_cell": (
        "wrap",
        "%%capture out\n%%time\nprint('QUIET' * 2)\n1 / 0\nwrap = lambda x: [x]",
        "passed",
        False,
    ),
    "captured_library": ("wrap", "%%capture\nfrom a_missing_library import wrap", "held", False),
}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    answers = {student: {task: source} for student, (task, source, *_) in PLAIN_ANSWERS.items()}
    setup = "import numpy as np, pandas as pd"
    return grade_answers(tmp_path_factory.mktemp("plain"), setup, PLAIN_TASKS, answers)


@pytest.mark.parametrize("student", PLAIN_ANSWERS)
def test_what_crosses_decides_whether_a_plain_test_is_confirmed(plain, student):
    task, _, status, is_confirmed = PLAIN_ANSWERS[student]
    mark = plain[1][student][task]
    assert (mark["status"], mark["confirmed"], mark["isolated"]) == (status, is_confirmed, True)


def test_a_passed_function_needs_no_confirmation_if_it_is_only_called(tmp_path):
    tasks = {"apply": ("apply = lambda g: g(2)", "assert apply(lambda x: 3 * x) == 6")}
    answers = {
        "calls": {},
        "wrong": {"apply": "apply = lambda g: g(3)"},
        "raises": {"apply": "apply = lambda g: g(2) / 0"},
        "inspects": {"apply": "apply = lambda g: g.__name__ and g(2)"},
        "checks_type": {"apply": "apply = lambda g: type(g) is type(lambda: 0) and g(2)"},
    }
    _, marks = grade_answers(tmp_path, "pass", tasks, answers)
    results = {s: (m["apply"]["status"], m["apply"]["confirmed"]) for s, m in marks.items()}
    assert results == {
        "calls": ("passed", False),
        "wrong": ("wrong", False),
        "raises": ("wrong", True),
        "inspects": ("passed", True),
        "checks_type": ("held", True),
    }


def test_without_a_reference_solution_a_missing_value_may_be_the_answer(tmp_path):
    tasks = {"mean": ("def mean(v):\n    raise NotImplementedError", "assert np.isnan(mean([]))")}
    answers = {"ann": {"mean": "mean = lambda v: np.nan"}}
    _, marks = grade_answers(tmp_path, "import numpy as np", tasks, answers)
    assert marks["ann"]["mean"]["status"] == "passed"


def test_cell_magics_still_time_and_capture(plain):
    assert "Wall time" in plain[0].page("timed_cell")
    assert "QUIETQUIET" not in plain[0].page("captured_cell")


SETUP = """
import decimal, os, random, tempfile, warnings
from decimal import Decimal
from pathlib import Path
import numpy as np, pandas as pd
from matplotlib.figure import Figure
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
original, rng = [1, 2], np.random.default_rng(5)
class Line(LinearRegression):
    pass
def relu(x):
    return max(x, 0)
"""
LINE = "[[0.0], [1.0]], [0.0, 2.0]"
# The reference solution, the test, a right answer in another style, and a wrong answer.
TASKS = {
    "alias": (
        "backup = list(original)",
        "assert backup == original and backup is not original",
        "backup = original[:]",
        "backup = original",
    ),
    "restored_view": (
        "head = lambda a: a[:2].copy()",
        "a = np.arange(4)\nh = head(a)\na[0] = 9\nassert h[0] == 0\na[0] = 0",
        "head = lambda a: a[[0, 1]]",
        "head = lambda a: a[:2]",
    ),
    "retained_table": (
        "def store(t):\n    t = t.copy()\n    return lambda: t['a'].sum()",
        "t = pd.DataFrame({'a': [1, 2]})\nget = store(t)\nt['a'] = 0\nassert get() == 3",
        "store = lambda t: (lambda total=t['a'].sum(): total)",
        "store = lambda t: (lambda: t['a'].sum())",
    ),
    "error_mode": (
        "log = lambda x: np.log(x)",
        "with np.errstate(divide='raise'):\n"
        "    np.testing.assert_raises(FloatingPointError, log, np.zeros(1))",
        "log = lambda x: np.log2(x) * np.log(2)",
        "log = lambda x: np.log(x + 1e-9)",
    ),
    "decimal_context": (
        "third = lambda: Decimal(1) / 3",
        "with decimal.localcontext() as context:\n    context.prec = 4\n"
        "    assert str(third()) == '0.3333'",
        "third = lambda: Decimal(2) / 6",
        "third = lambda: Decimal(1 / 3)",
    ),
    "warning_filter": (
        "careful = lambda: warnings.warn('old')",
        "with warnings.catch_warnings(record=True) as caught:\n"
        "    warnings.simplefilter('always')\n    careful()\nassert len(caught) == 1",
        "warnings.filterwarnings('ignore')\ncareful = lambda: warnings.warn('old')",
        "careful = lambda: None",
    ),
    "banned_builtin": (
        "largest = lambda v: v[0] if v[0] > v[1] else v[1]",
        "sorted = None\ntry:\n    assert largest([3, 1]) == 3\nfinally:\n    del sorted",
        "largest = lambda v: max(v)",
        "largest = lambda v: sorted(v)[-1]",
    ),
    "function_identity": (
        "slope = lambda g, x: round((g(x + 1e-6) - g(x)) / 1e-6)",
        "assert slope(relu, -1) == 0 and slope(np.negative, 1) == -1",
        "slope = lambda g, x: int(x > 0) if g is relu else -1 if g is np.negative else None",
        "slope = lambda g, x: 1",
    ),
    "returned_function": (
        "choose = lambda functions: max(functions, key=lambda g: g(-2))",
        "assert choose([relu, np.square]) is np.square and choose([np.cbrt, relu]) is relu",
        "choose = lambda functions: sorted(functions, key=lambda g: -g(-2))[0]",
        "choose = lambda functions: functions[0]",
    ),
    "temporary_directory": (
        "is_done = lambda d: os.path.exists(d + '/done')",
        "with tempfile.TemporaryDirectory() as d:\n    assert not is_done(d)\n"
        "    Path(d, 'done').touch()\n    assert is_done(d)",
        "is_done = lambda d: 'done' in os.listdir(d)",
        "is_done = lambda d: os.path.exists(d)",
    ),
    "sparse_table": (
        "encode = lambda s: pd.get_dummies(s)",
        "assert encode(pd.Series(list('aba'))).to_numpy().sum() == 3",
        "encode = lambda s: pd.get_dummies(s, sparse=True)",
        "encode = lambda s: pd.get_dummies(s, sparse=True, drop_first=True)",
    ),
    "sparse_in_place": (
        "triple = lambda m: m * 3",
        "assert triple(sparse.csr_array(np.eye(2))).sum() == 6",
        "def triple(m):\n    m.data *= 3\n    return m",
        "triple = lambda m: m",
    ),
    "copied_estimator": (
        f"get_slope = lambda m: clone(m).fit({LINE}).coef_[0]",
        "m = LinearRegression()\nassert round(get_slope(m)) == 2 and not hasattr(m, 'coef_')",
        f"get_slope = lambda m: make_pipeline(clone(m)).fit({LINE})[-1].coef_[0]",
        f"get_slope = lambda m: m.fit({LINE}).coef_[0]",
    ),
    "moved_estimator": (
        f"train = lambda m: m.fit({LINE})",
        "m = LinearRegression()\nassert train(m) is m and round(m.coef_[0]) == 2",
        f"train = lambda m: make_pipeline(m).fit({LINE})[-1]",
        f"train = lambda m: clone(m).fit({LINE})",
    ),
    "provided_estimator": (
        f"fit_line = lambda m: m.fit({LINE}).coef_[0]",
        "assert round(fit_line(Line())) == 2",
        f"fit_line = lambda m: make_pipeline(clone(m)).fit({LINE})[-1].coef_[0]",
        "fit_line = lambda m: m.fit_intercept",
    ),
    "moved_axes": (
        "draw = lambda ax: ax.plot([1, 2])",
        "figure = Figure()\ndraw(figure.subplots())\nassert len(figure.axes[0].lines) == 1",
        "draw = lambda ax: pd.Series([1, 2]).plot(ax=ax)",
        "draw = lambda ax: ax.set_title('empty')",
    ),
    "many_large_objects": (
        "class Fit:\n    size = 1000",
        "for _ in range(100):\n    assert Fit().size == 1000",
        "class Fit:\n    def __init__(self):\n        self.gram = np.ones((1000, 1000))\n"
        "        self.size = len(self.gram)",
        "class Fit:\n    size = 0",
    ),
    "passed_generator": (
        "pick = lambda g: (g.permutation(5)[0], g.normal())",
        "g, twin = np.random.default_rng(1), np.random.default_rng(1)\nfor _ in range(4):\n"
        "    assert pick(g) == (twin.permutation(5)[0], twin.normal())",
        "pick = lambda g: (g.permutation(np.arange(5))[0], g.standard_normal())",
        "pick = lambda g: (0, g.normal())",
    ),
}


@pytest.fixture(scope="module")
def marks(tmp_path_factory):
    answers = {
        student: {name: task[index] for name, task in TASKS.items()}
        for student, index in {"reference": 0, "right": 2, "wrong": 3}.items()
    }
    tasks = {name: task[:2] for name, task in TASKS.items()}
    directory = tmp_path_factory.mktemp("confirmed")
    return grade_answers(directory, SETUP, tasks, answers, "c.Coursework.memory_mb = 700")[1]


@pytest.mark.parametrize("index", range(len(TASKS)), ids=TASKS)
def test_isolated_tests_give_jupyters_result_without_a_person(marks, index):
    results = {student: list(each.values())[index] for student, each in marks.items()}
    statuses = {student: (mark["status"], mark["isolated"]) for student, mark in results.items()}
    expected = {"reference": "passed", "right": "passed", "wrong": "wrong"}
    assert statuses == {student: (status, True) for student, status in expected.items()}, results


ZERO_STATE = "np.random.set_state(('MT19937', [0] * 624, 0))"
ZERO_PCG = (
    "{'bit_generator': 'PCG64', 'state': {'state': 0, 'inc': 0}, 'has_uint32': 0, 'uinteger': 0}"
)
# The reference solution, the test, and a wrong answer that passes if the test draws only zeros.
RANDOM_TASKS = {
    "before": (
        "square = lambda x: x * x",
        "x = np.random.rand(5)\nassert np.allclose(square(x), x * x)",
        f"{ZERO_STATE}\nsquare = lambda x: x",
    ),
    "between": (
        "mix = lambda x: np.random.permutation(2 * x)",
        "mix(np.zeros(2))\nx = np.random.rand(1)\nassert np.allclose(mix(x), 2 * x)",
        f"def mix(x):\n    {ZERO_STATE}\n    return x",
    ),
    "python": (
        "cube = lambda x: x**3",
        "x = random.random()\nassert cube(x) == x**3",
        "random.setstate((3, (0,) * 625, None))\ncube = lambda x: x",
    ),
    "provided": (
        "order = [1, 2]\nrng.shuffle(order)\nhalve = lambda x: x / 2",
        "x = rng.random()\nassert halve(x) == x / 2",
        f"rng.bit_generator.state = {ZERO_PCG}\nhalve = lambda x: x",
    ),
    "argument": (
        "jitter = lambda g, x: 3 * x + g.random() / 1e9",
        "g = np.random.default_rng(0)\njitter(g, 0)\nx = g.random()\n"
        "assert abs(jitter(g, x) - 3 * x) < 1e-6",
        f"def jitter(g, x):\n    g.bit_generator.state = {ZERO_PCG}\n    return x",
    ),
}


def test_a_student_cannot_choose_a_tests_random_inputs(tmp_path):
    tasks = {name: task[:2] for name, task in RANDOM_TASKS.items()}
    reseed = "np.random.seed(1), random.seed(1), rng.random()\n"
    answers = {name: {name: task[2]} for name, task in RANDOM_TASKS.items()}
    answers["honest"] = {name: reseed + task[0] for name, task in RANDOM_TASKS.items()}
    setup = "import random\nimport numpy as np\nrng = np.random.default_rng(5)"
    _, marks = grade_answers(tmp_path, setup, tasks, answers)
    # Each passes in Jupyter, which is why it is held and not simply wrong.
    assert {name: marks[name][name]["status"] for name in tasks} == dict.fromkeys(tasks, "held")
    assert [(m["status"], m["isolated"]) for m in marks["honest"].values()] == [
        ("passed", True)
    ] * 5


def test_hidden_code_reaches_no_student_through_a_test(tmp_path):
    in_process = "import sys\nassert 'wave' not in sys.modules"
    tasks = {
        "add": ("add = lambda a, b: a + b", "two = 2\nassert add(40123, two) == 40125"),
        "label": (
            "label = lambda ax, g: g(1)",
            "from matplotlib.figure import Figure\nsecret = 77701\n"
            "assert label(Figure().subplots(), lambda x: x) == 1",
        ),
        "first": ("first = lambda: 2", f"{in_process} and first() == two != 55501"),
        "second": ("seen = []\nsecond = lambda: seen.append(1)", f"{in_process} and not second()"),
        "third": ("third = lambda: len(seen)", f"{in_process} and third() == 1"),
    }
    leak = "def {}():\n    raise ValueError(' '.join(In).upper()[-1500:])"
    formatter = (
        "def label(ax, g):\n    ax.xaxis.set_major_formatter('{x.__globals__[secret]}')\n"
        "    raise ValueError(ax.xaxis.get_major_formatter()(g))"
    )
    spy = {"second": "seen = []\n" + leak.format("second"), "third": leak.format("third")}
    answers = {"honest": {}, "spy": spy | {"label": formatter}}
    course, marks = grade_answers(tmp_path, "pass", tasks, answers)
    assert [mark["score"] for mark in marks["honest"].values()] == [1] * 5
    assert [mark["score"] for mark in marks["spy"].values()] == [1, 0, 1, 0, 0]
    page = course.page("spy")
    assert "NOT SECOND()" in page, "the test's own text is known to be readable"
    assert not any(secret in page for secret in ("40125", "77701", "55501"))


def test_a_crash_of_the_test_worker_costs_only_that_test(tmp_path):
    tasks = {
        "size": ("size = 1", "import ctypes\nlimit = 5\nassert size or ctypes.string_at(0)"),
        "later": ("later = lambda: 5", "assert later() == 5"),
    }
    _, marks = grade_answers(tmp_path, "pass", tasks, {"ann": {"size": "size = 0"}})
    assert [mark["status"] for mark in marks["ann"].values()] == ["crash", "passed"]
