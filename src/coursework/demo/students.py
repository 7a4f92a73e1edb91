"""Simulated students' notebooks, and the everyday mishaps that befall them."""

import json
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from random import Random
from typing import Any

from coursework.assignment.source import SourceCell, SourceNotebook
from coursework.authoring.answers import Known
from coursework.demo.writing import written_answer


@dataclass
class Work:
    """A notebook on its way to the LMS."""

    name: str
    notebook: dict[str, Any]
    length: float = 1
    """How much of the file arrives."""
    encoding: str = "utf-8"

    @property
    def cells(self) -> list[dict[str, Any]]:
        cells: list[dict[str, Any]] = self.notebook["cells"]
        return cells

    @property
    def last_answer(self) -> dict[str, Any]:
        code = [cell for cell in self.cells if cell["cell_type"] == "code"]
        return [cell for cell in code if cell["metadata"].get("nbgrader", {}).get("solution")][-1]

    def content(self) -> bytes:
        text = json.dumps(self.notebook, indent=1)
        return text[: int(len(text) * self.length)].encode(self.encoding)


def simulate(
    source_notebook: SourceNotebook,
    known: Mapping[SourceCell, Sequence[Known]],
    student: str,
    ability: float | None = None,
) -> Work:
    """The released notebook, with known answers. `ability` is the chance that each is right."""
    rng = Random(f"{source_notebook.name} {student}")
    ability = rng.betavariate(4, 1.5) if ability is None else ability
    work = Work(source_notebook.path.name, deepcopy(source_notebook.released))
    for source_cell, cell in zip(source_notebook.source_cells, work.cells, strict=True):
        lines = source_cell.model.splitlines()
        solution = "\n".join(
            x for x in lines if not any(d in x for d in source_notebook.delimiters)
        )
        if source_cell in known:
            kind = "right" if rng.random() < ability else "wrong"
            answers = [answer for answer in known[source_cell] if answer.kind == kind]
            # Some mistakes are far commoner than others, and the files list those first.
            weights = [1 if kind == "right" else 1 / rank for rank in range(1, len(answers) + 1)]
            if answers:
                cell["source"] = rng.choices(answers, weights)[0].code
            elif kind == "right":
                cell["source"] = solution
        elif source_cell.role == "answer" and rng.random() < 0.5 + ability / 2:
            writer = Random(f"{source_cell.grade_id} {student}")
            cell["source"] = written_answer(source_cell.grade_id, solution, ability, writer)
        elif source_cell.role == "plain":
            cell["source"] = cell["source"].replace('"your id"', json.dumps(student))
    return work


def copy_written_answers(original: Work, copy: Work) -> None:
    """One student hands in another's written answers as their own."""
    for theirs, mine in zip(original.cells, copy.cells, strict=True):
        if mine["cell_type"] == "markdown":
            mine["source"] = theirs["source"]


def _strip_metadata(work: Work) -> None:
    for number, cell in enumerate(work.cells):
        cell.update(metadata={}, id=f"new-{number}")


def _rename(work: Work) -> None:
    work.name, work.encoding = "My Coursework (final).ipynb", "utf-8-sig"


def _copy_a_cell(work: Work) -> None:
    work.cells.insert(work.cells.index(work.last_answer), deepcopy(work.last_answer))


def _answer_at_the_end(work: Work) -> None:
    answer = work.last_answer
    work.cells.remove(answer)
    work.cells.append({**answer, "metadata": {}, "id": "typed-again"})


def _loop_for_ever(work: Work) -> None:
    loop = {"metadata": {}, "id": "scratch", "source": "while True:\n    pass"}
    work.cells.insert(work.cells.index(work.last_answer), work.last_answer | loop)


def _cut_off(work: Work) -> None:
    work.length = 0.6


MISHAPS: list[Callable[[Work], None]] = [
    _strip_metadata,
    _rename,
    _copy_a_cell,
    _answer_at_the_end,
    _loop_for_ever,
    _cut_off,
]
