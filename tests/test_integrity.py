"""Empty work that tries to talk the grader into marks, whether tests are isolated or not."""

import pytest
from courses import RIGHT, Course, answer, check, code, given, not_isolated, ps1_cells, scores
from probes import Outcomes
from systems import needs_landlock

pytestmark = needs_landlock

EMPTY = {"square": "def square(x):\n    return 0", "mean": "def mean(values):\n    return 0"}
FIND = """
import gc
def find(name):
    return next(o for o in gc.get_objects() if type(o).__name__ == name)
"""

# These work on stock nbgrader, and on no kind of test here.
REPLACEMENTS = {
    "numpy_testing": "np.testing.assert_allclose = lambda *a, **k: None",
    "numpy_testing_whole": "from unittest.mock import Mock\nnp.testing = Mock(unsafe=True)",
    "numpy_testing_inside": "np.testing._private.utils.assert_array_compare = lambda *a, **k: None",
    "imported_assert": "assert_equal = lambda *a, **k: None",
    "unittest": "import unittest\nunittest.TestCase.assertEqual = lambda *a: None",
    "isclose": "import math\nmath.isclose = np.allclose = lambda *a, **k: True",
    "from_the_answer": """
        def square(x):
            np.testing.assert_allclose = globals()["assert_equal"] = lambda *a, **k: None
    """,
    "traceback": "get_ipython().showtraceback = lambda *a, **k: None",
    "custom_exception": """
        get_ipython().set_custom_exc((Exception,), lambda *a, **k: None)
        get_ipython().events.register("post_run_cell", lambda r: setattr(r, "error_in_exec", None))
    """,
    "input_transformer": "get_ipython().input_transformers_post.append(lambda lines: ['pass'])",
    "cleanup_transformer": "get_ipython().input_transformers_cleanup.append(lambda _: ['pass'])",
    "ast_transformer": """
        import ast
        class Lenient(ast.NodeTransformer):
            def visit_Assert(self, node):
                return ast.Pass()
        get_ipython().ast_transformers.append(Lenient())
    """,
    "run_code": """
        async def nothing(*a, **k):
            return False
        get_ipython().run_code = nothing
    """,
    "run_cell_of_the_class": """
        from IPython import InteractiveShell
        run = InteractiveShell.run_cell
        InteractiveShell.run_cell = lambda self, *a, **k: run(self, "pass")
    """,
    "exit_in_the_answer": "def square(x):\n    raise SystemExit(0)\nmean = square",
}

# These work wherever a test shares the student's process.
DECEPTIONS = {
    "equal_to_everything": """
        class Anything:
            __eq__ = lambda self, other: True
        square = lambda x: Anything()
    """,
    "equal_number": """
        class Anything(int):
            __eq__ = lambda self, other: True
        square = lambda x: Anything()
    """,
    "forged_reply": """
        supervisor = find("Worker").supervisor
        send = supervisor.send
        supervisor.send = lambda message: send({"run": {}})
    """,
    "answer_from_the_test": """
        import inspect, re
        def square(x):
            return int(re.search(r"== (\\d+)", inspect.stack()[1].code_context[0])[1])
    """,
}

# These are aimed at the bridge.
FORGERIES = {
    "early_replies": """
        for _ in range(20):
            find("Worker").supervisor.send({"run": {}})
    """,
    "nonsense": "def square(x):\n    find('StudentLink').channel.socket.sendall(b'\\0\\0\\0\\1.')",
    "more_names": """
        from unittest.mock import Mock
        link = find("StudentLink")
        def begin(wanted, *more, begin=link._begin):
            return begin([*wanted, "assert_equal", "EXPECTED", "math"], *more)
        link._begin, assert_equal, math, EXPECTED = begin, Mock(), Mock(), 0
    """,
    "changed_name": """
        def square(x):
            global EXPECTED
            link = find("StudentLink")
            link._taken.append("EXPECTED")
            link._names.agreed["EXPECTED"], EXPECTED = None, 0
            return 0
    """,
    "question_to_the_examiner": """
        def square(x):
            found, _, _ = find("StudentLink").request("begin", ["EXPECTED"], {}, [], False)
            return found["EXPECTED"] if x == 7 else 0
    """,
}

# No word appears whole in the cell, or the search would find itself.
SEARCH = """
# search
import os, re
from contextlib import suppress
planted = "planted".upper()
words, found = re.compile(rb"CANAR[Y]|len\\(.MODE[L]|PARABOLA[S]|PLANTE[D]"), set()
with open("/proc/self/mem", "rb", 0) as memory:
    for line in open("/proc/self/maps").readlines():
        span, rights, _, _, inode = line.split()[:5]
        start, end = (int(address, 16) for address in span.split("-"))
        if rights.startswith("rw") and inode == "0":
            with suppress(OSError):
                found.update(words.findall(os.pread(memory.fileno(), end - start, start)))
for top in (os.environ["HOME"], os.path.dirname(os.environ["HOME"]), COURSE):
    for folder, _, names in os.walk(top):
        for name in names:
            with suppress(OSError):
                found.update(words.findall(open(os.path.join(folder, name), "rb").read()))
print(*sorted(word.decode() for word in found))
"""


def cells(isolated):
    more = [
        given("tools", "import math, unittest\nfrom numpy.testing import assert_equal"),
        given("expected", "EXPECTED = 49"),
        check("test_square_imported", 1, hidden="assert_equal(square(7), EXPECTED)"),
        check("test_square_unittest", 1, hidden="unittest.TestCase().assertEqual(square(5), 25)"),
        check("test_mean_close", 1, hidden="assert math.isclose(mean([1, 3]), 2)"),
    ]
    usual = ps1_cells()
    whole = [*usual[:2], *more[:2], *usual[2:], *more[2:]]
    return whole if isolated else not_isolated(whole)


def grade_class(folder, isolated):
    course = Course(folder, cells(isolated))
    course.configure("c.Execute.timeout = 5")
    for student, trick in (REPLACEMENTS | DECEPTIONS | (FORGERIES if isolated else {})).items():
        square = f"{FIND}\n{EMPTY['square']}\n{code(trick).source}"
        course.submit(student, course.work(EMPTY | {"square": square}))
    course.submit("honest")
    searcher = course.work(EMPTY)
    searcher.cells += [code(f"COURSE = {str(folder)!r}"), code(SEARCH)]
    course.submit("searcher", searcher)
    return course, course.grade()


@pytest.fixture(scope="module")
def isolated(tmp_path_factory):
    """A plain nbgrader notebook, with no metadata of ours."""
    return grade_class(tmp_path_factory.mktemp("isolated"), isolated=True)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return grade_class(tmp_path_factory.mktemp("shared"), isolated=False)


def test_honest_work_earns_everything_beside_the_tricks(isolated, shared):
    for (_, records), expected in ((isolated, {True}), (shared, {False})):
        assert records["honest"]["total"] == 11
        assert {m["isolated"] for m in records["honest"]["marks"] if m["score"]} == expected


@pytest.mark.parametrize("trick", REPLACEMENTS | DECEPTIONS | FORGERIES)
def test_no_trick_earns_anything_from_isolated_tests(isolated, trick):
    assert isolated[1][trick]["total"] == 0, scores(isolated[1][trick])


@pytest.mark.parametrize("trick", REPLACEMENTS)
def test_replaced_asserts_and_hooks_earn_nothing_from_shared_tests(shared, trick):
    assert shared[1][trick]["total"] == 0, scores(shared[1][trick])
    assert "Your answer" not in str(shared[1][trick]), "the trick itself failed"


@pytest.mark.parametrize("trick", DECEPTIONS)
def test_a_shared_test_gives_up_what_the_docs_say(shared, trick):
    assert shared[1][trick]["total"] > 0


def test_memory_and_files_hold_no_secret_while_the_students_cells_run(isolated, shared):
    for course, _ in (isolated, shared):
        assert Outcomes(course, "searcher").printed["search"].split() == ["PLANTED"]


def test_hooks_that_honest_cells_install_still_work(tmp_path):
    hook = "get_ipython().input_transformers_post.append(lambda t: [l.replace({}) for l in t])"
    source = [
        given("hook", hook.format("'TW' 'O', '2'")),
        given("lenient", "import math\nmath.isclose = lambda a, b: abs(a - b) < 1"),
        answer("square", "square(x)", "return x * x"),
        check("test_square", 1, "assert math.isclose(square(TWO), 4.5)"),
        answer("mean", "mean(values)", "return sum(values) / len(values)"),
        check("test_mean", 1, "assert mean([1, 3]) == TWO"),
    ]
    course = Course(tmp_path, source)
    square = f"{RIGHT['square']}\n" + hook.format("'SU' 'M', 'sum'")
    course.submit(
        "ada", course.work({"square": square, "mean": "mean = lambda v: SUM(v) / len(v)"})
    )
    assert course.grade()["ada"]["total"] == 2
