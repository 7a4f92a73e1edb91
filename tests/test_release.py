"""Releases give nothing away, and the committed ones are those of today's source."""

from zipfile import ZIP_DEFLATED, ZipFile

import nbformat
import pytest
from courses import ROOT, Course, answer, check, code, given, labelled, notebook, ps1_cells, written
from matplotlib.figure import Figure
from nbconvert import HTMLExporter
from nbformat import v4

from coursework.assignment.assignment import read_assignment
from coursework.assignment.source import lines_of
from coursework.course.files import list_files
from coursework.course.folder import Course as CourseFolder

SHIPPED = CourseFolder.open(ROOT)
SOLUTION = "def square(x):\n    return x * x + 0 * len('MODEL')"


def texts(notebook):
    return [cell.source for cell in notebook.cells]


@pytest.mark.parametrize("name", SHIPPED.assignments())
def test_the_committed_release_and_solutions_are_fresh(name):
    [source_notebook] = read_assignment(SHIPPED, name).source_notebooks
    released, solved = (
        nbformat.read(ROOT / top / name / f"{name}.ipynb", 4) for top in ("release", "solutions")
    )
    assert released.cells == source_notebook.released.cells, "run `coursework release`"
    for cell, source_cell in zip(solved.cells, source_notebook.source_cells, strict=True):
        expected = source_cell.model if source_cell.role == "answer" else source_cell.released
        assert lines_of(cell.source) == lines_of(expected), "run `coursework release`"
        assert not any(output.output_type == "error" for output in cell.get("outputs", []))


@pytest.mark.parametrize("name", SHIPPED.assignments())
def test_the_release_is_one_file_with_no_secret_in_it(name):
    [path] = (ROOT / "release" / name).iterdir()
    released = nbformat.read(path, 4)
    source = nbformat.read(ROOT / "source" / name / path.name, 4)
    whole = "\n".join(texts(released))
    for word in ("BEGIN", "coursework import", "import coursework", "_checks", "arking scheme:"):
        assert word not in whole
    for cell in source.cells:
        labels = cell.metadata.get("nbgrader", {})
        if labels.get("solution"):
            secret = cell.source.split("### BEGIN SOLUTION")[-1].split("### END SOLUTION")[0]
            assert max(lines_of(secret), key=len) not in whole
    assert not any(cell.get("outputs") for cell in released.cells)


def test_release_writes_what_nbgrader_would(course):
    course.write_source([*ps1_cells(), code("open('saved.txt', 'w').close()")])
    (course.root / "source/ps1/data.csv").write_text("1,2")
    assert course.run("release").returncode == 0
    assert len(list((course.root / "source/ps1").iterdir())) == 2
    ours = {path.name: path.read_bytes() for path in (course.root / "release/ps1").iterdir()}
    course.nbgrader("generate_assignment", "ps1", "--force")
    assert ours == {
        path.name: path.read_bytes() for path in (course.root / "release/ps1").iterdir()
    }
    assert "MODEL" in (course.root / "solution/ps1/ps1.ipynb").read_text()


def test_a_refusal_names_every_cause_and_force_is_the_way_through(course):
    cells = [
        code("an_error_on_purpose"),
        check("fails", 1, "assert square(2).no_such_attribute"),
        check("typo", 1, "## BEGIN HIDDEN TEST\nassert square(9) == 81"),
        check("unopened", 1, "assert square(9) == 81\n### END HIDDEN TESTS"),
        v4.new_markdown_cell("== Begin marking scheme ==\nOne mark."),
        code(SOLUTION),
        code("import helper"),
        v4.new_code_cell(SOLUTION, metadata={"tags": ["hand-out"]}),
    ]
    course.write_source([*ps1_cells(), *cells])
    course.write_source([*ps1_cells(), *cells], name="second_try")
    (course.root / "source/ps1/helper.py").write_text(ps1_cells()[5].source)
    last = course.root / "release/ps1/ps1.ipynb"
    last.parent.mkdir(parents=True)
    last.write_text("handed out")

    done = course.run("release", "ps1")
    assert (done.returncode, last.read_text()) == (1, "handed out")
    for cause in (
        "no_such_attribute",
        "Cell 12 of ps1.ipynb still has `## BEGIN",
        "Cell 13 of ps1.ipynb has `END HIDDEN TESTS` with no",
        "Cell 14 of ps1.ipynb still has `== Begin marking",
        "Cell 15 of ps1.ipynb repeats the solution of square",
        "helper.py has the line `### BEGIN SOLUTION`",
        "ps1.ipynb and second_try.ipynb have the same answers",
        "coursework release ps1 --force",
    ):
        assert cause in done.stderr
    assert "Cell 17" not in done.stderr
    assert "no_such_attribute" in course.run("release", "ps1", "--force").stdout
    assert nbformat.read(last, 4).cells


def test_students_get_only_what_was_meant_for_them(course):
    text = "Read ps1.md first, and export your work as ps1.html."
    saving = answer("save", "save()", "np.savetxt('out.csv', np.loadtxt('ps1.csv'))")
    cells = [v4.new_markdown_cell(text), given("tools", "import tools"), *ps1_cells(), saving]
    source = course.write_source([*cells, code("%%writefile made.py\npass")])
    folder, work = source.parent, nbformat.read(source, 4)
    meant = {
        "tools.py": "def mean(values):\n    import solutions\n    raise NotImplementedError",
        "solutions.py": "CONCENTRATIONS = [0.1]",
        "ps1.csv": "1,2",
        "ps1.rst": "A question sheet of its own. " * 20,
        "ps1.md": "How to start.",
        "data/notes.txt": "return x",
        "optional.py": "def plot(): ...",
        "worked.py": SOLUTION,
    }
    strays = {
        "ps1.html": HTMLExporter().from_notebook_node(work)[0],
        "printed.htm": HTMLExporter().from_notebook_node(notebook([code(SOLUTION)]))[0],
        "ps1.tex": "",
        "ps1.py": "# An old export.",
        "made.py": SOLUTION,
        "out.csv": "1,2",
        "old/copy.json": source.read_text(),
        "tools.py~": "",
        "ps1.ipynb.bak": "",
        ".virtual_documents/ps1.ipynb": "",
        "Model answers.docx": "",
        "tests.txt": "np.testing.assert_allclose(mean(np.array([1, 2, 6])), 3)",
        "ps1-Copy1.ipynb": source.read_text(),
        "Untitled.ipynb": nbformat.writes(notebook([code("1")])),
        "pasted.ipynb": nbformat.writes(notebook([code(ps1_cells()[2].source)])),
        "scratch.ipynb": nbformat.writes(notebook([code("def square(x): return x**2")])),
    }
    for name, content in (meant | strays).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(content)
    with ZipFile(folder / "last year.zip", "w", ZIP_DEFLATED) as archive:
        archive.write(source, "ps1/ps1.ipynb")
    course.write_source([v4.new_markdown_cell("A lecture.")], name="lecture")
    course.configure("c.Coursework.hand_out = {'ps1': ['work*.py']}")

    done = course.run("release")
    for top in ("release", "solution"):
        written = list_files(course.root / top / "ps1")
        assert set(written) == {*meant, "ps1.ipynb", "lecture.ipynb"}, done.stderr
    assert all(name in done.stdout for name in (*strays, "last year.zip"))
    assignment = read_assignment(CourseFolder.open(course.root), "ps1")
    assert set(assignment.data) == set(meant)


def test_a_pdf_is_judged_by_what_it_says(course):
    pytest.importorskip("pypdf")
    for name, text in (("printed.pdf", SOLUTION), ("slides.pdf", "Squares are never negative.")):
        figure = Figure()
        figure.text(0, 0.5, text)
        figure.savefig(course.root / "source/ps1" / name)
    assignment = read_assignment(CourseFolder.open(course.root), "ps1")
    assert assignment.withheld == {"printed.pdf": "holds the solution of square"}


def test_a_module_that_students_complete_is_released_without_its_solution(course):
    course.write_source([given("tools", "import tools"), check("test", 2, "assert tools.N == 73")])
    module = "### BEGIN SOLUTION\nN = 73\n### END SOLUTION\n"
    (course.root / "source/ps1/tools.py").write_text(module)
    course.configure("c.Autograde.exclude_overwriting = {'ps1': ['tools.py']}")
    assert "earns all 2" in course.run("release").stdout
    assert (course.root / "release/ps1/tools.py").read_text().startswith("# YOUR CODE HERE")
    assert "73" not in (course.root / "release/ps1/tools.py").read_text()
    assert (course.root / "solution/ps1/tools.py").read_text() == module


def test_a_source_without_solutions_is_released_unchecked(tmp_path):
    stubs = ["def f(x):\n    # YOUR CODE HERE\n    raise NotImplementedError()", "g = ...", ""]
    cells = [answer("right", "right()", "return 1"), check("test_right", 1, "assert right()")]
    for name, stub in zip("fgh", stubs, strict=True):
        cells += [labelled(code(stub), name, solution=True), check(f"test_{name}", 1, f"{name}(1)")]
    course = Course(tmp_path / "ML [2027]?", cells)
    course.write_source([answer("f", "f()", "return 0"), cells[3]], assignment="broken")
    done = course.run("release")
    assert "ps1: 3 tests unchecked" in done.stdout
    assert "broken was not released" in done.stderr
    assert [path.name for path in (course.root / "release").iterdir()] == ["ps1"]


def test_solutions_have_answers_and_outputs_but_no_tests_or_schemes(course):
    scheme = "Why?\n=== BEGIN MARK SCHEME ===\nCANARY\n=== END MARK SCHEME ==="
    cells = [
        check("loud", 1, "pass", "print('CANARY')"),
        labelled(v4.new_markdown_cell(scheme), "scheme", task=True, locked=True, points=1),
        written("drawing", 1),
        code("import matplotlib.pyplot as plt\nplt.plot([1, 2])\nsquare(12)"),
    ]
    cells[2].source = "![](attachment:pasted.png) ![](linked.png)"
    cells[2].attachments = {"pasted.png": {"image/png": "PASTED=="}}
    course.write_source([*ps1_cells(), *cells])
    (course.root / "source/ps1/linked.png").touch()
    assert course.run("release").returncode == 0
    [released] = (course.root / "release/ps1").iterdir()
    assert "PASTED" not in released.read_text()
    assert (course.root / "solution/ps1/linked.png").exists()
    text = (course.root / "solution/ps1/ps1.ipynb").read_text()
    assert all(wanted in text for wanted in ("MODEL", "PARABOLAS", '"144"', "PASTED", "iVBOR"))
    assert not any(secret in text for secret in ("CANARY", "HIDDEN", "SCHEME"))
    nbformat.validate(nbformat.reads(text, 4))
