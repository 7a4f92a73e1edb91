"""`release` declares a notebook ready only if it hides its solutions and its cells run."""

from courses import answer, check, code, given, labelled, ps1_cells
from nbformat import v4

READY_MESSAGE = "Hand out what is in"
HIDDEN_REGION = "### BEGIN HIDDEN TESTS\nassert square(3) == 9\n### END HIDDEN TESTS"


def test_otter_markers_are_rejected_even_with_force(course):
    marked_cells = {
        "# SOLUTION": code("def cube(x):\n    return x * x * x # SOLUTION"),
        "# SOLUTION NO PROMPT": code("y = 2  # SOLUTION NO PROMPT"),
        "# BEGIN PROMPT": code('""" # BEGIN PROMPT\ny = ...\n"""; # END PROMPT'),
        "# HIDDEN": code("# HIDDEN\nassert cube(11) == 1331"),
        "## Hidden Test ##": code("## Hidden Test ##\ncube(2)"),
        "# BEGIN TEST CONFIG": code('""" # BEGIN TEST CONFIG\nhidden: true\n"""\ncube(2)'),
        "# BEGIN QUESTION": v4.new_raw_cell("# BEGIN QUESTION\nname: q1"),
        "# BEGIN TESTS": v4.new_raw_cell("# BEGIN TESTS"),
        "BEGIN QUESTION": v4.new_markdown_cell("Why?\n```\nBEGIN QUESTION\nname: q2\n```"),
        "**SOLUTION:**": v4.new_markdown_cell("**SOLUTION:** It commutes."),
    }
    source = course.write_source([*marked_cells.values(), *ps1_cells()])
    blocks = [v4.new_raw_cell("# BEGIN SOLUTION"), code("z = 1"), v4.new_raw_cell("# END SOLUTION")]
    course.write_source(blocks, "blocks", "ps2")
    source_text = source.read_text()
    process = course.run("release", "--force")
    assert (process.returncode, process.stdout) == (1, "")
    for number, marker in enumerate(marked_cells, 1):
        assert f"Cell {number} of ps1.ipynb has Otter's marker `{marker}`" in process.stderr
    assert "Cell 1 of blocks.ipynb has Otter's marker `# BEGIN SOLUTION`" in process.stderr
    assert source.read_text() == source_text
    assert {path.name for path in course.root.iterdir()} == {"source", "nbgrader_config.py"}


def test_ordinary_comments_and_reading_material_are_released(course):
    cells = [
        code("# solution goes here\n# hidden layer\nsize = 3  # solution\n# HIDDEN LAYER\nsize"),
        code("marker = '# SOLUTION'\nsize = 4  # HIDDEN"),
        check("test_titled", 1, f"# HIDDEN TESTS\n{HIDDEN_REGION}\nprint('Passed')"),
        v4.new_markdown_cell("# SOLUTION\n\n**Solution:** a worked example."),
        v4.new_code_cell("# HIDDEN\nimport math", metadata={"tags": ["hand-out"]}),
        v4.new_code_cell("1 / 0", metadata={"tags": ["raises-exception"]}),
    ]
    course.write_source([*ps1_cells(), *cells])
    course.write_source([v4.new_markdown_cell("A lecture."), code("1 + 1")], "lecture")
    process = course.run("release")
    assert READY_MESSAGE in process.stdout, process.stderr
    assert "lecture.ipynb has no answer cell, so students get all of it" in process.stdout


def test_notebook_without_answer_cell_is_never_ready(course):
    course.configure("c.Coursework.check_model = False")
    course.write_source([code("x = 1"), check("test_x", 1, "assert x == 1")], "part2")
    course.write_source([code("x = 1")], "plain", "ps2")
    process = course.run("release")
    assert (process.returncode, process.stdout) == (1, "")
    for name in ("part2", "plain"):
        assert f"{name}.ipynb has no answer cell" in process.stderr
    assert not (course.root / "release").exists()
    output = course.run("release", "ps2", "--force").stdout
    assert "in spite of this: plain.ipynb has no answer cell" in output
    assert READY_MESSAGE not in output


def test_failing_provided_cell_and_reference_answer_are_reported(course):
    manual_cell = labelled(code("print(len(values))"), "count", solution=True, grade=True, points=3)
    cells = [given("load", "values = open('missing.txt').read()"), manual_cell, *ps1_cells()]
    unsolved_cells = [
        answer("todo", "todo()", "raise NotImplementedError()"),
        check("test_todo", 1, "assert todo()"),
        code("todo()"),
    ]
    course.write_source([*cells, *unsolved_cells, code("square(2).typo")])
    process = course.run("release")
    first, second, third = (line for line in process.stdout.splitlines() if " fails " in line)
    assert "Cell 1 of ps1.ipynb, a provided cell, fails (FileNotFoundError" in first
    assert "Cell 2 of ps1.ipynb, the reference answer of count, fails (NameError" in second
    assert "Cell 15 of ps1.ipynb, a provided cell, fails (AttributeError" in third
    assert process.returncode == 0
    assert READY_MESSAGE not in process.stdout
