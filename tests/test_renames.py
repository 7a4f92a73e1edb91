"""Work done on an earlier release, after names in the source have changed."""

import json
import shutil

import nbformat
import pytest
from courses import Course, answer, cell_of, check, code, given, labelled
from nbformat import v4

from coursework.assignment import serialising
from coursework.assignment.assignment import read_assignment
from coursework.course.folder import Course as CourseDirectory

FIRST_ANSWERS = {
    "function": "def trian(x):\n    return x + 1",
    "model": "class Modle:\n    def fit(self):\n        return 2",
    "bounds": "lo, hi = 1, 9",
    "scaled": "def scaled(x):\n    return x * get_facter()",
    "centre": "def mean(values):\n    return sum(values) / len(values)",
    "power": "def power(x):\n    return x * x",
}
RENAMES = {"trian": "train", "Modle": "Model", "lo, hi": "low, high", "get_facter": "get_factor"}


def make_first_cells():
    tests = {
        "function": "assert trian(1) == 2",
        "model": "assert Modle().fit() == 2",
        "bounds": "assert (lo, hi) == (1, 9)",
        "scaled": "assert scaled(2) == 6",
        "centre": "assert mean([1, 2, 6]) == 3",
        "power": "assert power(3) == 9",
    }
    cells = [given("provided", "def get_facter():\n    return 3")]
    for task, source in FIRST_ANSWERS.items():
        cells.append(labelled(code(source), task, solution=True))
        cells.append(check(f"test_{task}", 1, hidden=tests[task]))
    solution = "### BEGIN SOLUTION\n        return 1\n        ### END SOLUTION"
    scaler_source = f"class Scaler:\n    def aply(self):\n        {solution}"
    cells.append(labelled(code(scaler_source), "method", solution=True))
    return [*cells, check("test_method", 1, hidden="assert Scaler().aply() == 1")]


def replace_in_source(course, replacements):
    path = course.root / "source/ps1/ps1.ipynb"
    text = path.read_text()
    for old, new in replacements.items():
        text = text.replace(old, new)
    path.write_text(text)


def submit_release(course, student, answers):
    submission = nbformat.read(course.root / "release/ps1/ps1.ipynb", 4)
    for grade_id, source in answers.items():
        cell_of(submission, grade_id).source = source
    course.submit(student, submission)


def get_statuses(record):
    return [mark["status"] for mark in record["marks"]]


@pytest.fixture(scope="module")
def scenario(tmp_path_factory):
    """Release three times, delete `autograded/`, rename once more without a release, and grade."""
    course = Course(tmp_path_factory.mktemp("renames"), make_first_cells())
    course.configure("c.Coursework.check_model = False")
    outputs = [course.run("release").stdout]
    scaler_source = "class Scaler:\n    def aply(self):\n        return 1"
    submit_release(course, "first", FIRST_ANSWERS | {"method": scaler_source})
    submit_release(course, "blank", {})
    submit_release(course, "wrong", {"function": "def trian(x):\n    return x"})
    submit_release(course, "elsewhere", {"model": FIRST_ANSWERS["function"]})
    replace_in_source(course, RENAMES | {"aply": "apply"})
    outputs.append(course.run("release").stdout)
    submit_release(course, "second", {"function": "def train(x):\n    return x + 1"})

    cells = nbformat.read(course.root / "source/ps1/ps1.ipynb", 4).cells
    cells[9].source = "def median(values):\n    return sorted(values)[len(values) // 2]"
    cells[10] = check("test_centre", 1, hidden="assert median([1, 2, 6]) == 2")
    cells[11].source = "def power(x, n):\n    return x**n"
    cells[12] = check("test_power", 2, hidden="assert power(2, 3) == 8")
    course.write_source([*cells, answer("extra", "extra()", "return 0")])
    outputs.append(course.run("release").stdout)
    misnamed = {"function": "def learn(x):\n    return x + 1", "power": "def power(x, n): ..."}
    submit_release(course, "misnamed", misnamed)
    shutil.rmtree(course.root / "autograded")
    replace_in_source(course, {"train": "increment"})
    return course, outputs, course.grade()


def test_pure_rename_is_repaired_and_changed_task_is_held(scenario):
    record = scenario[2]["first"]
    assert get_statuses(record) == ["passed"] * 4 + ["held"] * 3
    assert "get_facter (now get_factor), trian (now increment)" in " ".join(record["repairs"])
    assert "defines mean, which is now median" in record["marks"][4]["held"]
    assert "power with its earlier parameters" in record["marks"][5]["held"]
    assert "does not define Scaler.apply" in record["marks"][6]["held"]


def test_rename_without_release_is_repaired(scenario):
    record = scenario[2]["second"]
    assert get_statuses(record) == ["passed"] + ["wrong"] * 6


def test_definition_in_another_cell_is_held(scenario):
    assert get_statuses(scenario[2]["elsewhere"])[0] == "held"


@pytest.mark.parametrize("student", ["blank", "wrong", "misnamed"])
def test_wrong_answer_is_final(scenario, student):
    assert get_statuses(scenario[2][student]) == ["wrong"] * 7


def test_release_lists_changes(scenario):
    first_output, second_output, third_output = scenario[1]
    assert "Changed since" not in first_output
    for old, new in (("trian", "train"), ("Modle", "Model"), ("get_facter", "get_factor")):
        assert f"renamed {old} to {new}" in second_output
    assert (
        "Changed since the previous release: renamed mean to median; power(x) is now power(x, n); "
        "marks of test_power from 1 to 2; added task extra."
    ) in third_output


def test_history_is_serialised_and_not_released(scenario, tmp_path):
    course = scenario[0]
    assignment = read_assignment(CourseDirectory.open(course.root), "ps1")
    (tmp_path / serialising.FILE).write_bytes(serialising.freeze(assignment))
    [thawed] = serialising.thaw(tmp_path).source_notebooks
    assert "trian" in json.dumps(thawed.source_cells[1].earlier_versions)
    assert [path.name for path in (course.root / "release").rglob("*")] == ["ps1", "ps1.ipynb"]


def test_earlier_handout_is_held_without_history(tmp_path):
    cells = [
        answer("stub", "trian(x)", "return x + 1"),
        check("test_stub", 1, hidden="assert trian(1) == 2"),
        v4.new_markdown_cell("Set `totl` to 3."),
        labelled(code("totl = 3"), "text", solution=True),
        check("test_text", 1, hidden="assert totl == 3"),
    ]
    course = Course(tmp_path, cells)
    answers = {"stub": FIRST_ANSWERS["function"], "text": "totl = 3"}
    course.submit("earlier", course.work(answers))
    course.submit("blank", course.work({}))
    replace_in_source(course, {"trian": "train", "totl": "total"})
    course.submit("misnamed", course.work(answers))
    statuses = {student: get_statuses(record) for student, record in course.grade().items()}
    assert statuses == {"earlier": ["held"] * 2, "blank": ["wrong"] * 2, "misnamed": ["wrong"] * 2}


def test_damaged_history_is_named(course):
    path = course.root / "source/.coursework/ps1.json"
    path.parent.mkdir()
    for content in ("{", '{"ps1": []}'):
        path.write_text(content)
        assert f"{path} is not a valid release history" in course.run("release").stderr
