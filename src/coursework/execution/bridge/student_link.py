"""The student's end of the link. Their code can reach all of this, so no mark rests on it."""

import linecache
import random
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from traceback import clear_frames, extract_tb
from typing import TYPE_CHECKING, Any

import matplotlib.pyplot as plt
import numpy as np

from coursework.execution.bridge.codec import Codec, digest
from coursework.execution.bridge.exceptions import message_of
from coursework.execution.bridge.library_objects import load_object
from coursework.execution.bridge.link import Effects, Link, Request
from coursework.execution.bridge.names import Change, SharedNames, origin
from coursework.execution.bridge.patches import patched
from coursework.execution.bridge.process_state import (
    apply_overrides,
    describe_settings,
    get_error_filters,
)
from coursework.execution.channel import Channel, sendable
from coursework.execution.job import Obstacle

if TYPE_CHECKING:
    from coursework.execution.worker.shell import Shell

_MOST_WARNINGS = 10  # in one call
_PLAIN_SIZE = type("Plain", (), {}).__basicsize__  # of an instance with no C fields


class StudentLink(Link):
    def __init__(self, channel: Channel, shell: "Shell") -> None:
        super().__init__(channel)
        self._shell, self._names = shell, SharedNames(shell.user_ns)
        self._taken: list[str] = []
        self._live: list[str] = []
        self._examining = False
        self._random_before: tuple[Any, Any] | None = None
        self._warnings: list[warnings.WarningMessage] = []
        self._obstacle: tuple[Obstacle, str] | None = None
        self._was_rewound = False
        self._received_by_name: dict[int, tuple[Any, int]] = {}
        """By `id`: each function or class that stands for one of the test's, with its number."""
        self._loaded: dict[int, Any] = {}
        """The objects that have been moved here for a request that has yet to arrive."""

    def serve_test(self) -> None:
        """Answer the request that is waiting and, if it begins a test, all until that is over."""
        self.serve()
        while self._examining:
            self.serve()

    def perform(self, operation: str, operands: tuple[Any, ...]) -> Any:
        match operation:
            case "begin":
                return self._begin(*operands)
            case "finish":
                return self._finish(*operands)
            case "load":
                value, instances = load_object(operands[0], self.resolve)
                self._loaded[id(value)] = value
                return id(value), instances
            case "source":
                return linecache.getlines(*operands)
            case "pyplot":
                name, arguments, keywords = operands
                return getattr(plt, name)(*arguments, **keywords)
        return super().perform(operation, operands)

    def export(self, value: Any) -> list[Any]:
        if entry := self._received_by_name.get(id(value)):
            return ["named", entry[1]]
        return super().export(value)

    def resolve(self, description: list[Any]) -> Any:
        match description:
            case ["named", int(number), list(descriptor)]:
                value = self.resolve(descriptor)
                self._received_by_name[id(value)] = value, number
                return value
            case ["pickle", bytes(content)]:
                return load_object(content, self.resolve)[0]
            case ["loaded", int(number)]:
                return self._loaded.pop(number)
            case ["provided", str(name), int(checksum), list(proxy_description)]:
                own, proxy = self._shell.user_ns.get(name), self.resolve(proxy_description)
                return own if digest(own) == checksum else proxy
        return super().resolve(description)

    def _begin(
        self,
        wanted: list[str],
        imports: dict[str, str],
        live: list[str],
        figures: bool,
        out_of_step: bool,
        rewind: bool,
        is_tracking: bool,
    ) -> tuple[dict[str, Any], list[str], list[str]]:
        """Start a test. If the examiner's random generators are `out_of_step`, it is sent ours.

        With `rewind`, ours end the test as they began it.

        Returns the values of the wanted names, the names that are not imported as asked, and the
        missing libraries that have left any of them undefined.
        """
        namespace = self._shell.user_ns
        self._shell.outputs.start(by_student=True, figures=figures)
        other = [name for name in imports if origin(namespace.get(name)) != imports[name]]
        self._taken, self._live, self._examining = [*wanted, *other], live, True
        self._names.start(self._taken, [*self._taken, *live])
        self._random_before = (np.random.get_state(), random.getstate()) if rewind else None
        if out_of_step or self._was_rewound:
            self.randomness.forget()
        self.is_tracking, self._was_rewound = is_tracking, False
        found = {name: namespace[name] for name in self._taken if name in namespace}
        self.check_value([v for v in found.values() if not callable(v)], track_mutations=False)
        return found, other, self._shell.failures.libraries_behind(set(self._taken) - found.keys())

    def _finish(
        self, updates: list[Change], given: list[str]
    ) -> tuple[list[int | None], list[str], str]:
        """Returns the given names' digests, the names that changed unseen, and the settings."""
        self.check_mutations()
        changed = [name for _, name, _ in self._names.updated(self._taken)]
        for change in updates:
            self._names.apply(change)
        if self._random_before:
            np.random.set_state(self._random_before[0])
            random.setstate(self._random_before[1])
            self.randomness.changes()  # The examiner learns the state at the next `begin`.
            self._was_rewound = True
        if plt.get_fignums():
            self._shell.events.trigger("post_execute")  # This shows and closes them.
        self._shell.outputs.collect_direct()
        namespace, self._taken, self._live = self._shell.user_ns, [], []
        digests = [digest(namespace[name]) if name in namespace else None for name in given]
        return digests, changed, describe_settings()

    def answer(self, request: Request) -> None:
        super().answer(request)
        self._examining &= request.operation != "finish"

    @contextmanager
    def surroundings(self, request: Request) -> Iterator[None]:
        patches = self.decoded(request.effects.patches)
        overrides, error_filters = request.effects.overrides, get_error_filters()
        with warnings.catch_warnings(record=True) as caught:
            try:
                with (
                    apply_overrides(overrides) if overrides else nullcontext(),
                    patched(patches) if patches else nullcontext(),
                ):
                    yield
            finally:
                if get_error_filters() != error_filters:
                    self.require_confirmation("a call changed the warning filters")
                distinct = {(warning.category, str(warning.message)): warning for warning in caught}
                self._warnings += list(distinct.values())[:_MOST_WARNINGS]

    def own_class(self, module: str, name: str) -> type | None:
        found = vars(sys.modules[module]).get(name) if module in sys.modules else None
        if not isinstance(found, type):
            return None
        # C code trusts `isinstance`, and would read a proxy as its own structure.
        bases = (base for base in found.__mro__ if base.__module__ != "__main__")
        return found if all(base.__basicsize__ <= _PLAIN_SIZE for base in bases) else None

    def caught(self, error: BaseException) -> BaseException:
        self._obstacle = self._obstacle or self._shell.failures.obstacle_behind(error)
        self._shell.outputs.detect_denial(message_of(error))
        cells = self._shell.outputs.students_cells
        if frames := [f for f in extract_tb(error.__traceback__) if f.filename in cells]:
            place = f"line {frames[-1].lineno} of {frames[-1].filename.strip('<>')}"
            with suppress(AttributeError):
                error.raised_at = f"{place}: {frames[-1].line}"  # type: ignore[attr-defined]
        clear_frames(error.__traceback__)  # An exported exception is never released.
        return error

    def effects(self, asking: bool) -> Effects:
        effects = super().effects(asking)
        if not self._examining:  # One of the student's cells is using an object of an earlier test.
            return effects
        if changes := self._names.rebound(self._taken) + self._names.updated(self._live):
            effects.names = Codec(self).encode(changes)
        effects.outputs = self._shell.outputs.take()
        effects.warnings = [
            (Codec(self).encode(warning.category), sendable(message_of(warning.message)))  # type: ignore[arg-type]
            for warning in self._warnings
        ]
        effects.confirmation_reason = sendable(self.confirmation_reason)
        effects.obstacle, effects.denial = self._obstacle, self._shell.outputs.run.denial
        self._warnings, self._obstacle = [], None
        return effects

    def absorb(self, effects: Effects) -> None:
        super().absorb(effects)
        for change in self.decoded(effects.names):
            self._names.apply(change)
