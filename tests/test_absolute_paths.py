"""Absolute paths to released files, on one graded class."""

import json

import pytest
from courses import Course, answer, check, code, given, labelled, scores

FILES = {"values.txt": "1 3", "data/train.txt": "2 2", "a/twin.txt": "4", "b/twin.txt": "5"}
REPAIRED = {
    "colab": "total = read_sum('/content/values.txt')",
    "drive": "total = read_sum('/content/drive/MyDrive/x/data/train.txt')",
    "flattened": "total = read_sum('/content/train.txt')",
    "home": "total = read_sum(os.path.expanduser('~/Downloads/values.txt'))",
    "raw": r"total = read_sum(r'C:\Users\ann\Values.txt')",
    "escaped": r"é = 'é'; total = read_sum('C:\\Users\\zoë\\data\\train.txt')",
    "forward": "%matplotlib inline\n\ntotal = read_sum('C:/Users/ann/a/twin.txt')  # Kept.",
    "timed": "%%time\n\ntotal = read_sum('/content/values.txt')",
    "joined": "BASE = '/content'\ntotal = read_sum(os.path.join(BASE, 'data', 'train.txt'))",
    "added": "BASE = '/content'\ntotal = read_sum(BASE + '/values.txt')",
    "f_string": "BASE = '/content/x'\ntotal = read_sum(f'{BASE}/values.txt')",
    "pathlib": "p = Path('/content') / 'values.txt'\ntotal = 4 * (p.read_text() == '1 3')",
    "path_home": "total = read_sum(Path.home() / 'Downloads' / 'values.txt')",
    "directory": "total = 4 * len(os.listdir('/content/data/'))",
    "chdir": "def f():\n    os.chdir('/content/x')\n    return read_sum('values.txt')\ntotal = f()",
    "chdir_data": "os.chdir('/content/data')\ntotal = read_sum('train.txt')",
}
HELD = {
    "named_by_source": "total = read_sum('/colab/values.txt')",
    "ambiguous": "total = read_sum('/content/twin.txt')",
    "parameter": "f = lambda name: read_sum(f'/content/{name}')\ntotal = f('values.txt')",
    "reassigned": "b = '/content'\nb = b + '/x'\ntotal = read_sum(os.path.join(b, 'values.txt'))",
}
WRONG = {
    "unreleased": "total = read_sum('/content/other.txt')",
    "unreleased_joined": "BASE = '/content'\ntotal = read_sum(os.path.join(BASE, 'other.txt'))",
    "syntax_error": r"total = read_sum('C:\Users\ann\values.txt')",
}
UNDAMAGED = {
    "relative": "# Not '/content/values.txt'.\ntotal = read_sum('values.txt')",
    "suffix": "total = read_sum(os.getcwd() + '/data/train.txt')",
    "suffix_variable": "p = os.getcwd()\np += '/data/train.txt'\ntotal = read_sum(p)",
}


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    cells = [
        given("imports", "import os\nfrom pathlib import Path\nCOLAB = '/colab/values.txt'"),
        code("def read_sum(path):\n    return sum(map(int, Path(path).read_text().split()))"),
        code("offset = read_sum('values.txt')"),
        labelled(code("total = read_sum('values.txt')"), "total", solution=True),
        check("test_total", 1, hidden="assert total == 4"),
        answer("shift", "shift(x)", "return x + offset"),
        check("test_shift", 1, hidden="assert shift(1) == 5"),
    ]
    course = Course(tmp_path_factory.mktemp("paths"), cells)
    for name, content in FILES.items():
        path = course.root / "source/ps1" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(content)
    template = json.dumps(course.work({"shift": "def shift(x):\n    return x + offset"}))

    def submit(student, sources):
        submission = json.loads(template)
        for index, source in sources.items():
            submission["cells"][index]["source"] = source
        course.submit(student, submission)

    for student, source in (REPAIRED | HELD | WRONG | UNDAMAGED).items():
        submit(student, {3: source})
    submit("editable", {2: "offset = read_sum('/content/values.txt')", 3: "total = 4"})
    submit("miscounted", {3: REPAIRED["colab"] + " + 1"})
    submit("held_and_wrong", {3: HELD["ambiguous"], 5: "def shift(x):\n    return x"})
    return course.grade()


@pytest.mark.parametrize("student", [*REPAIRED, "editable"])
def test_path_to_released_file_is_repaired(records, student):
    assert scores(records[student]) == {"test_total": 1, "test_shift": 1}
    [repair] = records[student]["repairs"]
    assert repair.startswith("Absolute path, so made relative: ")


@pytest.mark.parametrize("student", HELD)
def test_uncertain_path_is_held(records, student):
    total_mark, shift_mark = records[student]["marks"]
    assert "from the student's machine" in total_mark["held"]
    assert shift_mark["score"] == 1


def test_unrelated_wrong_answer_is_not_held(records):
    assert [mark["status"] for mark in records["held_and_wrong"]["marks"]] == ["held", "wrong"]


@pytest.mark.parametrize("student", [*WRONG, "miscounted"])
def test_wrong_answer_is_final(records, student):
    assert [mark["status"] for mark in records[student]["marks"]] == ["wrong", "passed"]
    assert bool(records[student]["repairs"]) == (student == "miscounted")


@pytest.mark.parametrize("student", UNDAMAGED)
def test_relative_path_is_not_repaired(records, student):
    assert (records[student]["total"], records[student]["repairs"]) == (2, [])
