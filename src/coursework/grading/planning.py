"""Making the plan: a test is isolated unless the model or the blank then gets another result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from coursework.assignment.assignment import Assignment
from coursework.assignment.source import SourceCell, SourceNotebook
from coursework.course.files import Files
from coursework.course.settings import inherited
from coursework.errors import CourseworkError
from coursework.execution.job import ANY_METHOD, COPIED_OBJECT, PASSED_PATH, CellRun
from coursework.execution.kernels import OWN_PYTHON, find_kernel, is_own_python
from coursework.grading.confirmation import Runs, find_tests_to_confirm
from coursework.grading.credit import credit
from coursework.grading.grader import Grader
from coursework.grading.mentions import process_watched
from coursework.grading.plan import NotebookPlan, Plan, TestPlan
from coursework.grading.workspace import given_data
from coursework.submission.repair import Part, RepairedNotebook

_MEND = "Have it judge only what the answer returns or defines."


@dataclass
class _Sample:
    """The model solution or the blank release, and how it has run so far."""

    name: str
    notebooks: Sequence[RepairedNotebook]
    files: Files
    runs: Sequence[Runs] = ()

    def run(self, grader: Grader) -> None:
        """Run it by the grader's plan. An in-process run does not depend on that, and is kept."""
        fresh = grader.execute(self.notebooks, self.name, self.files)
        kept = [each.in_process for each in self.runs] or [{}] * len(fresh)
        self.runs = [
            replace(r, in_process=r.in_process or k) for r, k in zip(fresh, kept, strict=True)
        ]

    def run_in_process(self, grader: Grader) -> None:
        if not all(each.in_process for each in self.runs):
            self.runs = grader.execute_in_process(self.runs, self.name, self.files)

    def results(self, cell: SourceCell) -> tuple[CellRun | None, CellRun | None]:
        """A test's isolated run and its in-process one."""
        for runs in self.runs:
            if part := _part_of(runs, cell):
                return runs.isolated.get(part), runs.in_process.get(part)
        return None, None

    def disagrees(self, cell: SourceCell) -> bool:
        isolated, in_process = self.results(cell)
        return bool(
            isolated and in_process and _earned(isolated, cell) != _earned(in_process, cell)
        )


def make_plan(
    grader: Grader, models: Sequence[RepairedNotebook], blanks: Sequence[RepairedNotebook]
) -> tuple[Plan, list[Runs]]:
    """Try the model and the blank until they get the same results both ways.

    Returns the plan, and the model's last runs.
    """
    assignment = grader.assignment
    plan = make_first_plan(assignment)
    model = _Sample("model", models, assignment.data)
    blank = _Sample("blank", blanks, given_data(assignment))
    _try(replace(grader, plan=plan), model, blank)
    plan = _with_real_kernels(replace(grader, plan=plan), model, blank)
    while (revised := _revised(plan, model, blank)) is not None:
        plan, again = revised
        if again:
            _try(replace(grader, plan=plan), model, blank)
    if not _isolates_all(plan):
        model.run_in_process(grader)
        model.runs = grader.execute_separately(_attach_plan(model.runs, plan), "model", model.files)
    plan = replace(plan, notebooks={runs.plan.notebook: _learnt(plan, runs) for runs in model.runs})
    return plan, [_omit_failed_separate_runs(runs) for runs in _attach_plan(model.runs, plan)]


def _attach_plan(all_runs: Sequence[Runs], plan: Plan) -> list[Runs]:
    return [replace(runs, plan=plan.notebooks[runs.plan.notebook]) for runs in all_runs]


def _omit_failed_separate_runs(runs: Runs) -> Runs:
    kept = {p: run for p, run in runs.separate.items() if not runs.tests[p].needs_hidden_context}
    return replace(runs, separate=kept)


def make_first_plan(assignment: Assignment) -> Plan:
    """Return the plan for `assignment` that is known without running any code."""
    return Plan({each: _first_plan(assignment, each) for each in assignment.source_notebooks})


def _first_plan(assignment: Assignment, notebook: SourceNotebook) -> NotebookPlan:
    """Every test isolated, but those that plainly need the student's process or another kernel."""
    named = notebook.released.metadata.get("kernelspec", {}).get("name", "python3")
    name = inherited(assignment.config, "Execute", "kernel_name", "") or named
    kernel, test = find_kernel(name), TestPlan()
    if not kernel and not notebook.python:
        raise CourseworkError(f"{notebook.path} needs the Jupyter kernel {name!r}: install it.")
    if foreign := bool(kernel and not is_own_python(kernel)):
        mend = "Install coursework in that environment, and grade there." * notebook.python
        test = TestPlan("kernel", f"the notebook needs the kernel {name!r}. {mend}".strip())
    tests = {cell: test for cell in notebook.source_cells if cell.role == "test"}
    for cell in () if foreign else tests:
        if watched := process_watched(notebook.parse(cell.cell.source)):
            tests[cell] = TestPlan("shared", f"it looks at its own process, by {watched}. {_MEND}")
    return NotebookPlan(notebook, tests, name if foreign else None)


def _try(grader: Grader, model: _Sample, blank: _Sample) -> None:
    def try_model() -> None:
        model.run(grader)
        is_unproven = find_tests_to_confirm(model.runs) or not _isolates_all(grader.plan)
        if is_unproven or _lost(model, in_process=False):
            model.run_in_process(grader)

    def try_blank() -> None:
        blank.run(grader)
        blank.run_in_process(grader)

    with grader.pool() as pool:
        tried = [pool.submit(try_model), pool.submit(try_blank)]
    for each in tried:
        each.result()


def _with_real_kernels(grader: Grader, model: _Sample, blank: _Sample) -> Plan:
    """Use Jupyter's own kernel for in-process runs, if the model does better there."""
    plan, lost = grader.plan, _lost(model, in_process=True)
    ours = [each for each in plan.notebooks.values() if each.kernel is None]
    hopeless = ("NotImplementedError", "SyntaxError", "ModuleNotFoundError", "FileNotFoundError")
    promising = [r for r in lost if not r.outcome.stopped and r.outcome.exception not in hopeless]
    unsolved = all(part.blank for each in model.notebooks for part in each.parts)
    if not promising or not ours or unsolved:
        return plan
    with_kernels = {n.notebook: replace(n, kernel=OWN_PYTHON) for n in ours}
    slower = replace(plan, notebooks=plan.notebooks | with_kernels)
    trials = [
        replace(sample, runs=[_forgotten(runs, slower) for runs in sample.runs])
        for sample in (model, blank)
    ]
    trials[0].run_in_process(grader)
    if len(_lost(trials[0], in_process=True)) >= len(lost):
        return plan
    trials[1].run_in_process(grader)
    model.runs, blank.runs = (trial.runs for trial in trials)
    return slower


def _revised(plan: Plan, model: _Sample, blank: _Sample) -> tuple[Plan, bool] | None:
    """The next plan to try and whether it needs a run, or None if this one will do.

    A test is first given more of the student's state. Only when none is left to try that on does a
    test stop being isolated.
    """
    stateful: dict[SourceCell, TestPlan] = {}
    shared: dict[SourceCell, TestPlan] = {}
    for notebook in plan.notebooks.values():
        for cell, test in notebook.tests.items():
            isolated, _ = model.results(cell)
            if test.mode != "isolated" or isolated is None:
                continue
            changed = frozenset(filter(str.isidentifier, isolated.differing))
            disagrees = model.disagrees(cell) or blank.disagrees(cell)
            if disagrees and COPIED_OBJECT in isolated.used and not test.moves_objects:
                stateful[cell] = replace(test, moves_objects=True)
            elif not changed <= test.also_taken or (disagrees and not test.stateful):
                stateful[cell] = replace(test, stateful=True, also_taken=test.also_taken | changed)
            elif isolated.stale_files or (PASSED_PATH in isolated.used and not test.files):
                stateful[cell] = replace(test, files=True)
            elif disagrees:
                shared[cell] = replace(
                    test,
                    mode="shared" if notebook.kernel is None else "kernel",
                    why=_why_not_isolated(isolated if model.disagrees(cell) else None),
                    too_slow=isolated.outcome.stopped,
                )
    if not (revisions := stateful or shared):
        return None
    notebooks = {
        source: replace(each, tests={c: revisions.get(c, t) for c, t in each.tests.items()})
        for source, each in plan.notebooks.items()
    }
    all_shared = not all(each.uses_examiner for each in notebooks.values())
    return replace(plan, notebooks=notebooks), bool(stateful) or all_shared


def _why_not_isolated(model: CellRun | None) -> str:
    if model is None:
        return f"the blank notebook then gets another result. {_MEND}"
    if model.outcome.kind == "timeout":
        return "the model solution then takes too long. Have it call the answer less often."
    cause = " ".join(model.outcome.message.split())[:200].rstrip(".")
    return f"the model solution then gets another result{f' ({cause})' * bool(cause)}. {_MEND}"


def _learnt(plan: Plan, model: Runs) -> NotebookPlan:
    """The notebook's plan, permitting just what the model solution needed."""
    notebook, tests = plan.notebooks[model.plan.notebook], {}
    for cell, test in notebook.tests.items():
        part = _part_of(model, cell)
        run = model.isolated.get(part) if part else None
        tests[cell] = replace(test, permitted=tuple(run.used if run else ()))
        if part and part in model.separate:
            alone, after_others = (
                _earned(r[part], cell) for r in (model.separate, model.in_process)
            )
            tests[cell] = replace(tests[cell], needs_hidden_context=alone != after_others)
        if run and cell.points and test.mode == "isolated" and not _earned(run, cell):
            permitted = (*run.used, ANY_METHOD)
            tests[cell] = replace(test, permitted=permitted, stateful=True, unchecked=True)
    return replace(notebook, tests=tests)


def _isolates_all(plan: Plan) -> bool:
    return all(t.mode == "isolated" for n in plan.notebooks.values() for t in n.tests.values())


def _forgotten(runs: Runs, plan: Plan) -> Runs:
    return replace(runs, plan=plan.notebooks[runs.plan.notebook], in_process={})


def _lost(model: _Sample, in_process: bool) -> list[CellRun]:
    """The model's runs of tests, of one kind, that do not earn all their marks."""
    return [
        run
        for runs in model.runs
        for part in runs.tests
        if (run := (runs.in_process if in_process else runs.isolated).get(part))
        and part.source_cell
        if _earned(run, part.source_cell) != (part.source_cell.points or 1)
    ]


def _earned(run: CellRun, test: SourceCell) -> float:
    """A test that carries no marks counts as 1 if it runs to its end."""
    return credit(run, test.points) if test.points else float(not run.failed)


def _part_of(runs: Runs, cell: SourceCell) -> Part | None:
    return next((part for part in runs.tests if part.source_cell is cell), None)
