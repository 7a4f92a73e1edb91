"""Scratch courses with none of our plug-ins, each with a simulated class in an LMS download."""

import shutil
from base64 import b64encode
from pathlib import Path
from random import Random

import nbformat
import nbgrader

from benchmarks import learning, plain
from coursework.assignment.assignment import read_assignment
from coursework.authoring.answers import read_answers
from coursework.authoring.audit import tested_answers
from coursework.course.folder import CONFIG_FILE, Course
from coursework.course.shipped import SHIPPED
from coursework.demo.download import write_download
from coursework.demo.students import Work, simulate

EXAMPLE = "nbgrader_example"
_GUIDE = Path(nbgrader.__file__).parent / "docs/source/user_guide"
_IMAGES, _IMAGE_BYTES = 20, 190_000  # about 5 MB in a notebook


def assignment_of(name: str) -> str:
    """The assignment that has this name, or this source notebook."""
    return Path(name).parent.name or name


def make_course(root: Path, name: str, size: int, images: bool = False) -> None:
    """Writes the source, `download.zip` and `sheet.csv`. `name` may be a source notebook's path."""
    outside = Path(name).suffix == ".ipynb" and Path(name)
    source = root / "source" / (name := assignment_of(name))
    if outside:
        shutil.copytree(outside.parent, source, ignore=shutil.ignore_patterns("*.ipynb"))
        shutil.copy(outside, source)
    elif name == plain.NAME:
        plain.write_source(source)
    elif name == learning.NAME:
        learning.write_source(source)
    elif name == EXAMPLE:
        shutil.copytree(_GUIDE / "source/ps1", source, ignore=lambda *_: ["problem2.ipynb"])
    else:
        shutil.copytree(SHIPPED / "source" / name, source)
    (root / CONFIG_FILE).write_text("c = get_config()\nc.Execute.timeout = 10\n")

    students = [f"sim{number:04}" for number in range(size)]
    [source_notebook] = read_assignment(Course.open(root), name).source_notebooks
    if outside:  # It has no known answers, so everyone hands in the model solution.
        code = {answer: [] for answer in source_notebook.answers if answer.kind == "code"}
        work = {student: simulate(source_notebook, code, student, 1) for student in students}
    elif name == EXAMPLE:
        work = {student: _example_work(number) for number, student in enumerate(students)}
    elif name == learning.NAME:
        work = {s: learning.simulate(source_notebook.released, s) for s in students}
    else:
        answers = SHIPPED / "answers" / (plain.TASKS_OF if name == plain.NAME else name)
        known = read_answers(answers, tested_answers(source_notebook))
        work = {student: simulate(source_notebook, known, student) for student in students}
    for student, each in work.items():
        each.last_answer["source"] += f"\n# {student}"
        each.last_answer["outputs"] = _saved_images(student) if images else []
    write_download(work, root / "download.zip", root / "sheet.csv")


def _example_work(number: int) -> Work:
    """The two submissions in nbgrader's own user guide, in turn."""
    path = _GUIDE / "submitted" / ("hacker", "bitdiddle")[number % 2] / "ps1/problem1.ipynb"
    return Work(path.name, nbformat.read(path, 4))


def _saved_images(student: str) -> list[dict[str, object]]:
    rng = Random(student)
    images = (b64encode(rng.randbytes(_IMAGE_BYTES)).decode() for _ in range(_IMAGES))
    return [
        {"output_type": "display_data", "metadata": {}, "data": {"image/png": i}} for i in images
    ]
