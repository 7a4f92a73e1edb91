"""Running one cell in the examiner, with the student's names in place as if they were its own."""

import builtins
import unittest.case
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NoReturn

import matplotlib.pyplot as plt

from coursework.checks.names import replaced
from coursework.execution.bridge import references
from coursework.execution.bridge.allowlist import GENERATOR_TYPES
from coursework.execution.bridge.codec import digest, update
from coursework.execution.bridge.examiner_link import ExaminerLink
from coursework.execution.bridge.generator_states import GeneratorGuard, get_generator_state
from coursework.execution.bridge.missing_values import MissingValueCheck
from coursework.execution.bridge.names import ABSENT, Change, SharedNames, origin
from coursework.execution.bridge.patches import Patches
from coursework.execution.bridge.process_state import SettingsSnapshot, describe_settings
from coursework.execution.bridge.randomness import RandomChanges
from coursework.execution.bridge.student_files import StudentFiles
from coursework.execution.channel import Channel, sendable
from coursework.execution.job import ANY_METHOD, Access, CellRun, Obstacle, Outcome, Step

_PYPLOT_STATE = "gca gcf sca figure subplots subplot axes get_fignums close show"


@dataclass
class Examination:
    """What the examiner keeps track of while it runs one cell."""

    access: Access
    generator_guard: GeneratorGuard
    missing_values: MissingValueCheck
    taken: list[str] = field(default_factory=list)
    theirs: dict[str, Any] = field(default_factory=dict)
    """The student's values of the names that are taken."""
    generators: list[str] = field(default_factory=list)
    live: list[str] = field(default_factory=list)
    used: set[str] = field(default_factory=set)
    is_running: bool = False
    """Whether the cell's own code is running, and not the exchange before or after it."""
    unsupported: str = ""
    obstacle: tuple[Obstacle, str] | None = None
    denial: str = ""
    settings: SettingsSnapshot | None = None
    """For a test that is not allowlisted, and so may change the interpreter's settings."""
    exception_names: set[str] = field(default_factory=set)
    """The types of the exceptions that the student's code has raised."""
    has_passed_function: bool = False
    """Whether the test gave the student's code a function of its own, which arrived as a proxy."""


class Examiner:
    """What outlasts the student's worker, which may have to be replaced."""

    def __init__(
        self,
        namespace: dict[str, Any],
        show: Callable[[dict[str, Any]], None],
        students_folder: Path | None,
    ) -> None:
        self.namespace, self.show = namespace, show
        self.names, self.patches = SharedNames(namespace), Patches()
        self.now = self._start_examination(Access())
        self.files = students_folder and StudentFiles(students_folder, self.permits, self.refuse)
        self.link: ExaminerLink
        checks = {"isinstance": references.is_instance, "issubclass": references.is_subclass}
        namespace.update(checks)
        vars(unittest.case).update(checks)

    def connect(self, channel: Channel) -> None:
        self.link = ExaminerLink(channel, self)

    def examine(self, step: Step, run_cell: Callable[[], CellRun]) -> CellRun:
        """Run a cell with the student's names in place. Raises `WorkerLost`."""
        access = step.access or Access()
        self.now = self._start_examination(access)
        if access.confirmation_reason:
            self.link.require_confirmation(access.confirmation_reason)
            self.now.settings = SettingsSnapshot()
        self.patches.watch(access.patchable)
        with ExitStack() as cleanup:
            self._take_names(step.figures, cleanup)
            if access.files and self.files:
                cleanup.enter_context(self.files.visit())
            if access.pyplot:
                functions = {n: partial(self._pyplot, n) for n in _PYPLOT_STATE.split()}
                cleanup.enter_context(replaced(vars(plt), functions))
            self.now.is_running = True
            run = run_cell()
            self.now.is_running = False
            if access.test:
                run.differing = self._hand_back()
            else:  # The student's worker is about to draw the same numbers for itself.
                self.link.ask("finish", [], [])
        return self._with_findings(run)

    def permits(self, operation: str) -> bool:
        """Whether the model solution needed this too, or is the one that is being run."""
        permitted = self.now.access.permitted
        if permitted is None:
            self.now.used.add(operation)
            return True
        is_harmless = operation.endswith("()") or operation.startswith(("draw ", "missing "))
        return operation in permitted or (is_harmless and ANY_METHOD in permitted)

    def refuse(self, reason: str) -> NoReturn:
        """End the test as unsupported, even if it catches this exception."""
        self.now.unsupported = self.now.unsupported or reason
        raise TypeError(reason)

    def follow_generator(self, own: Any, copy: Any) -> None:
        """Give the generator `own` the state of the student's `copy`, if that is permitted."""
        if type(own) is type(copy) and self.now.generator_guard.may_follow(
            "object", get_generator_state(own), get_generator_state(copy)
        ):
            update(own, copy)
        else:
            self.link.require_confirmation("the student's copy of a generator has diverged")

    def note_result(self, value: Any) -> None:
        """Record the exceptions and the missing values in `value`, a result of the student's."""
        if issubclass(type(value), BaseException):
            self.now.exception_names.add(type(value).__name__)
        else:
            self.now.missing_values.inspect_result(value)

    def is_test_function(self, value: Any) -> bool:
        """Return True if `value` is a notebook's function that no provided name refers to."""
        if type(value) is not FunctionType or value.__globals__ is not self.namespace:
            return False
        return all(self.namespace.get(name) is not value for name in self.now.access.given)

    def get_provided_function_name(self, value: Any) -> str | None:
        """Return the name of `value` if it is a provided function that uses no variable."""
        if type(value) is not FunctionType or value.__closure__:
            return None
        name, used = value.__name__, (self.namespace.get(n) for n in value.__code__.co_names)
        is_provided = name in self.now.access.given and self.namespace.get(name) is value
        is_pure = all(item is None or type(item) is ModuleType for item in used)
        return name if is_provided and is_pure else None

    def _start_examination(self, access: Access) -> Examination:
        # A given cell always follows the student's draws, since their answers use its results.
        guard = GeneratorGuard(self.permits if access.test else lambda token: True)
        return Examination(access, guard, MissingValueCheck(self.permits, access.permitted is None))

    def _take_names(self, figures: bool, cleanup: ExitStack) -> None:
        now, namespace, access = self.now, self.namespace, self.now.access
        optional = [n for n in access.optional if n not in namespace and not hasattr(builtins, n)]
        own_imports = {name: origin(namespace.get(name)) for name in access.imported}
        now.generators = [n for n in access.given if type(namespace.get(n)) in GENERATOR_TYPES]
        wanted = [*access.taken, *optional, *now.generators]
        live = [*access.live, *now.generators]
        self.names.start((), ())
        # What the examiner has drawn by itself is not sent: the student's worker draws it too.
        drawn = self.link.randomness.changes() != RandomChanges(None, None)
        options = figures, drawn, not access.test, self.link.is_tracking
        found, other_imports, missing = self.link.ask("begin", wanted, own_imports, live, *options)
        now.obstacle = ("library", str(missing[0])) if missing else None
        now.used.update(f"name {name}" for name in optional if name in found)
        now.taken = [*access.taken, *optional, *(n for n in own_imports if n in other_imports)]
        own = {name: namespace.pop(name, ABSENT) for name in now.taken}
        now.theirs = {name: found[name] for name in now.taken if name in found}
        namespace.update(now.theirs)
        cleanup.callback(self._put_back, own)
        for name in now.generators:
            self.follow_generator(namespace[name], found.get(name))
        for name in now.theirs.keys() & {*access.read, *optional}:
            self.link.check_value(now.theirs[name], track_mutations=False)
            self.note_result(now.theirs[name])
        for name in access.given if access.test else ():
            value = namespace.get(name)
            if type(value) is FunctionType and value.__module__ != "__main__":
                self.link.require_confirmation(f"{name} is a library's function")
            self.link.check_value(value, track_mutations=False)
        if access.test:
            now.live = live
            self.names.start(access.lent, [*now.taken, *access.given, *live])

    def _put_back(self, own: dict[str, Any]) -> None:
        """Give the examiner its own values again, but for names that the cell has set itself."""
        for name, value in own.items():
            if self.namespace.get(name, ABSENT) is self.now.theirs.get(name, ABSENT):
                self.names.apply(
                    ("delete", name, None) if value is ABSENT else ("set", name, value)
                )

    def _hand_back(self) -> list[str]:
        """End a test. Returns the data that the two sides no longer agree on."""
        access, now = self.now.access, self.now
        given = [n for n in access.given if self.namespace.get(n, ABSENT) is self.names.agreed[n]]
        given = [name for name in given if name in self.namespace]
        updates = self.names.updated([*now.taken, *given])
        digests, changed, settings = self.link.ask("finish", updates, given)
        self.link.check_mutations()
        if any(type(value) not in GENERATOR_TYPES for _, _, value in updates):
            self.link.require_confirmation("the test changed a variable of the notebook")
        if settings != describe_settings():
            self.link.require_confirmation("the student's code changed an interpreter setting")
        differing = [name for name in now.taken if name in changed]
        pairs = zip(given, digests, strict=False)
        return differing + [
            name for name, theirs in pairs if theirs != digest(self.namespace[name])
        ]

    def _with_findings(self, run: CellRun) -> CellRun:
        now, outcome = self.now, run.outcome
        is_unanswered = outcome.undefined in now.taken
        if outcome.exception and outcome.exception not in now.exception_names and not is_unanswered:
            self.link.require_confirmation(f"the test's own code raised {outcome.exception}")
        if now.has_passed_function and outcome.exception:  # C code may have rejected the proxy.
            self.link.require_confirmation("a function was passed, and an exception followed")
        if now.unsupported:
            self.link.require_confirmation(now.unsupported)
            run.outcome = Outcome("unsupported", "TypeError", sendable(now.unsupported))
        elif now.obstacle and run.failed and not outcome.obstacle:
            obstacle, detail = now.obstacle
            run.outcome = replace(outcome, obstacle=obstacle, obstacle_detail=detail[:300])
        run.confirmation_reason = sendable(self.link.confirmation_reason)
        run.used, run.has_unexpected_missing = sorted(now.used), now.missing_values.has_unexpected
        run.denial = run.denial or now.denial
        self.now = self._start_examination(Access())
        return run

    def _pyplot(self, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        return self.link.request("pyplot", name, arguments, keywords)

    def receive(self, change: Change) -> None:
        """Follow a change that the student's code made to a name, if that name is the student's."""
        action, name, value = change
        if name in self.now.taken:
            self.link.require_confirmation(f"a call changed {name}")
            self.names.apply(change)
            self.now.theirs[name] = self.namespace.get(name, ABSENT)
            self.note_result(value)
        elif name in self.now.generators and action == "update":
            own = self.namespace.get(name)
            if type(own) in GENERATOR_TYPES:
                self.follow_generator(own, value)
                self.names.mark_agreed(name)
