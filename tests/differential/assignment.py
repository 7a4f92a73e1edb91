"""Random assignments: a short notebook of tasks, and each student's answers to them."""

from dataclasses import dataclass
from itertools import cycle, islice

from differential.families import GENERATORS_BY_FAMILY
from differential.source_code import find_imports, join_lines

TASK_COUNT = 4
STUDENT_COUNT = 8
# The family of the first test that is not plain, by assignment. The larger families repeat.
# The length is odd, so that each item occurs at both even and odd assignment indexes.
LEADING_FAMILIES = ["aliasing", "process state", "mutation", "exceptions", "process state"]
LEADING_FAMILIES += ["objects", "aliasing", "mutation", "process state"]


@dataclass(frozen=True)
class Problem:
    """A task within an assignment. `answers` has one cell for each student."""

    family: str
    generator: str
    provided: str
    reference: str
    tests: list[str]
    answers: list[str]


@dataclass(frozen=True)
class Cell:
    """A cell of a notebook. `role` is "provided", "answer" or "test"."""

    grade_id: str
    role: str
    source: str
    problem: Problem


def draw_families(rng, assignment_index):
    """Return the family of each task of the assignment with `assignment_index`.

    A test that needs confirmation can change how later tests are run. So each family in turn
    comes first (odd indexes), or directly after plain tests (even indexes).
    """
    plain_count = 0 if assignment_index % 2 else rng.choice([2, 3, 3])
    leading_family = LEADING_FAMILIES[assignment_index % len(LEADING_FAMILIES)]
    later_families = rng.choices(["plain"] * 4 + LEADING_FAMILIES, k=TASK_COUNT)
    return [*["plain"] * plain_count, leading_family, *later_families][:TASK_COUNT]


def draw_answers(rng, task):
    """Return `STUDENT_COUNT` shuffled answers to `task`, with as few repetitions as possible."""

    def draw_from(sources, count):
        distinct = list(dict.fromkeys(sources))
        return list(islice(cycle(rng.sample(distinct, len(distinct))), count))

    incorrect_count = rng.choice([3, 3, 4])
    selected = [
        *draw_from(task.correct, STUDENT_COUNT - incorrect_count - 1),
        *draw_from(task.incorrect, incorrect_count),
        rng.choice(task.broken),
    ]
    return rng.sample(selected, STUDENT_COUNT)


def draw_problem(rng, family, task_index):
    generator = rng.choice(GENERATORS_BY_FAMILY[family])
    task = generator(rng).add_name_suffix(task_index + 1)
    answers = draw_answers(rng, task)
    # The instructor provides the imports that they need, and a student adds any others.
    imports = find_imports(join_lines(task.provided, task.reference, *task.tests))
    return Problem(
        family,
        generator.__name__,
        join_lines(*imports, task.provided) or "# Nothing is provided.",
        task.reference,
        task.tests,
        [
            join_lines(*(line for line in find_imports(answer) if line not in imports), answer)
            for answer in answers
        ],
    )


def draw_problems(rng, assignment_index):
    families = draw_families(rng, assignment_index)
    return [draw_problem(rng, family, index) for index, family in enumerate(families)]


def list_cells(problems, student_index=None):
    """Return the cells of a student's notebook, or of the reference if `student_index` is None."""
    cells = []
    for number, problem in enumerate(problems, 1):
        answer = problem.reference if student_index is None else problem.answers[student_index]
        cells += [
            Cell(f"provided_{number}", "provided", problem.provided, problem),
            Cell(f"answer_{number}", "answer", answer, problem),
        ]
        cells += [
            Cell(f"test_{number}_{test_number}", "test", test, problem)
            for test_number, test in enumerate(problem.tests, 1)
        ]
    return cells
