"""Stock nbgrader beside `coursework grade`, on the same class."""

import json
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook

from benchmarks import learning, plain
from benchmarks.classes import EXAMPLE, assignment_of, make_course
from benchmarks.measure import run
from coursework.cli.terminal import table

HEADER = ["Assignment", "Class", "Stock", "Ours", "Ratio", "Own computing", "Figures", "Marks"]


def compare(scratch: Path, size: int, only: Sequence[str], notebooks: Sequence[str]) -> bool:
    """Print the table, for `only` these assignments or for all, and for other courses' notebooks.

    Returns whether the marks agree.
    """
    names = [plain.NAME, "polynomial_regression", "data_augmentation", "cross_validation"]
    sizes = dict.fromkeys(names, size) | {learning.NAME: min(size, 40), EXAMPLE: min(size, 20)}
    cases = dict.fromkeys([*sizes.items(), *((name, 1) for name in names[:2])])
    chosen = [(name, number) for name, number in cases if name in only or not only]
    chosen += [(str(Path(path).resolve()), min(size, 40)) for path in notebooks]
    rows = [_row(scratch / f"ratio-{n}", *case) for n, case in enumerate(chosen)]
    table(HEADER, rows, align="<>>>>>><")
    print("Own computing is the cells' processor time, shared between the two cores.\n")
    return all("agree" in row[-1] for row in rows)


def _row(folder: Path, name: str, size: int) -> list[str]:
    stock, ours = folder / "stock", folder / "ours"
    make_course(stock, name, size)
    name = assignment_of(name)
    run(stock, "coursework", "collect", name, "download.zip", "--sheet", "sheet.csv")
    run(stock, "nbgrader", "generate_assignment", name)
    shutil.copytree(stock, ours)

    fast = run(ours, "coursework", "grade", name).seconds
    slow = sum(
        run(stock, "nbgrader", step, name).seconds for step in ("autograde", "generate_feedback")
    )
    own = float(run(ours, "python", "-m", "benchmarks.own_time").output) / min(size, 2)
    times = [f"{slow:.1f} s", f"{fast:.1f} s", f"{slow / fast:.1f}x", f"{own:.1f} s"]
    return [
        name,
        str(size),
        *times,
        f"{_figures(ours)} of {_figures(stock)}",
        _verdict(stock, ours, name),
    ]


def _verdict(stock: Path, ours: Path, name: str) -> str:
    """Stock gives nothing to a test that only warns, which is one of its documented faults."""
    theirs, mine = _marks(stock, name), _marks(ours, name)
    different = {key for key, _ in theirs.items() ^ mine.items()}
    warned = {
        (student, cell["metadata"].get("nbgrader", {}).get("grade_id"))
        for student, cell in _code_cells(stock)
        if any("Warning: " in "".join(output.get("text", "")) for output in cell["outputs"])
        and all(output["output_type"] != "error" for output in cell["outputs"])
    }
    if unexplained := different - warned:
        return f"DIFFER at {sorted(unexplained)[:3]}"
    excused = f"; stock lost {len(different)} to warnings" if different else ""
    return f"{len(mine) - len(different)} agree{excused}"


def _marks(root: Path, name: str) -> dict[tuple[str, str], float | None]:
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as gradebook:
        return {
            (submission.student_id, grade.name): grade.auto_score
            for submission in gradebook.assignment_submissions(name)
            for notebook in submission.notebooks
            for grade in notebook.grades
        }


def _figures(root: Path) -> int:
    outputs = (output for _, cell in _code_cells(root) for output in cell["outputs"])
    return sum("image/png" in output.get("data", {}) for output in outputs)


def _code_cells(root: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    for path in root.glob("autograded/*/*/*.ipynb"):
        cells = json.loads(path.read_bytes())["cells"]
        yield from ((path.parts[-3], cell) for cell in cells if cell["cell_type"] == "code")
