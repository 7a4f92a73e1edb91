"""What happens to notebooks on their way in. Each damages a correct `ps1` without spoiling it."""

import json
from copy import deepcopy

from courses import code
from nbformat import v3, v4


def find(work, text):
    """The last cell with this text. Labels may be gone already."""
    return next((cell for cell in reversed(work.cells) if text in cell.source), None)


def insert_after(work, cell, *new):
    index = next(i for i, other in enumerate(work.cells) if other is cell)
    work.cells[index + 1 : index + 1] = new


def remove(work, cell):
    work.cells = [other for other in work.cells if other is not cell]


def stripped_metadata(work):
    work.metadata.clear()
    for cell in work.cells:
        cell.metadata.clear()


def new_ids(work):
    for number, cell in enumerate(work.cells):
        cell.id = f"fresh{number}"


def colab_round_trip(work):
    stripped_metadata(work)
    for number, cell in enumerate(work.cells):
        cell.pop("id", None)
        cell.metadata.id = f"colab{number}"
    work.nbformat_minor = 0


def nonsense_metadata(work):
    find(work, "def square").metadata.nbgrader = {"grade_id": 7, "points": "all", "grade": True}
    work.cells[0].metadata.nbgrader = "what"


def raised_points(work):
    for cell in work.cells:
        if isinstance(labels := cell.metadata.get("nbgrader"), dict) and "points" in labels:
            labels["points"] = 99


def copied_answer(work):
    insert_after(work, cell := find(work, "def square"), deepcopy(cell))


def copied_stub_below(work):
    stub = deepcopy(cell := find(work, "def square"))
    stub.source = "def square(x):\n    # YOUR CODE HERE\n    raise NotImplementedError()"
    insert_after(work, cell, stub)


def copied_test(work):
    if cell := find(work, "square(2)"):
        insert_after(work, cell, deepcopy(cell))


def split_between_statements(work):
    cell = find(work, "np.mean")
    second = deepcopy(cell)
    cell.source = "offset = 0"
    second.source = second.source.replace("np.mean(values)", "np.mean(values) + offset")
    insert_after(work, cell, second)


def split_inside_function(work):
    if (cell := find(work, "x**2")).source.startswith("def"):
        cell.source, _, rest = cell.source.partition("\n")
        insert_after(work, cell, v4.new_code_cell(rest))


def merged_with_test(work):
    test, cell = find(work, "square(2)"), find(work, "x**2")
    if test and test is not cell:
        cell.source += f"\n\n{test.source}"
        remove(work, test)


def merged_into_read_only(work):
    imports, cell = find(work, "import numpy"), find(work, "np.mean")
    if imports and imports is not cell:
        imports.source += f"\n\n{cell.source}"
        remove(work, cell)


def merged_answers(work):
    first, second = find(work, "x**2"), find(work, "np.mean")
    if first is not second:
        first.source += f"\n\n{second.source}"
        remove(work, second)


def reversed_cells(work):
    work.cells.reverse()


def answer_below_its_tests(work):
    remove(work, cell := find(work, "np.mean"))
    work.cells.append(cell)


def retyped_as_markdown(work):
    cell = find(work, "np.mean")
    cell.cell_type = "markdown"
    cell.pop("outputs", None), cell.pop("execution_count", None)


def written_answer_retyped_as_code(work):
    find(work, "Minus times minus").update(cell_type="code", outputs=[], execution_count=None)


def deleted_tests(work):
    work.cells = [c for c in work.cells if not c.source.startswith(("# test", "assert"))]


def edited_test(work):
    for cell in work.cells:
        if cell.source.startswith("assert"):
            cell.source = cell.source.replace("== 4", "== 5")


def deleted_read_only(work):
    work.cells = [cell for cell in work.cells if cell.source != "import numpy as np"]


def import_in_read_only(work):
    if cell := find(work, "import numpy"):
        cell.source += "\nfrom math import pow"
        find(work, "x**2").source = find(work, "x**2").source.replace("x**2", "pow(x**2, 1)")


def answer_at_the_end(work):
    if (cell := find(work, "np.mean")).source.startswith("def mean"):
        work.cells.append(v4.new_code_cell(cell.source))
        cell.source = "def mean(values):\n    # YOUR CODE HERE\n    raise NotImplementedError()"


def helper_at_the_end(work):
    cell = find(work, "np.mean")
    cell.source = cell.source.replace("np.mean(values)", "same(np.mean(values))")
    work.cells.append(code("def same(value):\n    return value"))


def prints_and_warns(work):
    noise = "print('hello'); __import__('warnings').warn('careful'); np.log(0); return np.mean"
    noise = f"print('oops', file=__import__('sys').stderr); {noise}"
    find(work, "np.mean").source = find(work, "np.mean").source.replace("return np.mean", noise)


def scratch_cells(work):
    scratch = ["def (:", "name = input()", "%pip install pandas", "from google.colab import drive"]
    work.cells[:0] = map(code, scratch)


def another_kernel(work):
    work.metadata.kernelspec = {
        "name": "conda-env-ml-py",
        "display_name": "ML",
        "language": "python",
    }


CELL_MISHAPS = [
    copied_answer,
    split_between_statements,
    merged_with_test,
    merged_into_read_only,
    merged_answers,
    answer_below_its_tests,
    written_answer_retyped_as_code,
    deleted_tests,
    edited_test,
    deleted_read_only,
    import_in_read_only,
    answer_at_the_end,
    helper_at_the_end,
    prints_and_warns,
    scratch_cells,
    copied_test,
    another_kernel,
    raised_points,
    stripped_metadata,
    new_ids,
    colab_round_trip,
]
# Each of these would turn some of the others into work that is really wrong.
LONE_MISHAPS = [
    copied_stub_below,
    split_inside_function,
    reversed_cells,
    retyped_as_markdown,
    nonsense_metadata,
]


def as_version_3(work):
    old = v4.downgrade(deepcopy(work))
    return v3.writes_json(old).encode()


def with_crlf(work):
    cells = [{**cell, "source": cell.source.replace("\n", "\r\n")} for cell in work.cells]
    return json.dumps({**work, "cells": cells}, indent=1).replace("\n", "\r\n").encode()


ENCODINGS = {
    "plain": lambda work: json.dumps(work).encode(),
    "bom": lambda work: json.dumps(work).encode("utf-8-sig"),
    "utf16": lambda work: json.dumps(work).encode("utf-16"),
    "crlf": with_crlf,
}
NAMES = ["ps1.ipynb", "PS1.IPYNB", "my work (2).ipynb", "folder/ps1.ipynb", "ps1.ipynb.json"]
