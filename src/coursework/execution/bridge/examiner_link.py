"""The examiner's end of the link, which trusts nothing that arrives and gives little away."""

import types
import warnings
from linecache import cache as source_lines
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from msgspec import msgpack

from coursework.execution.bridge import library_objects
from coursework.execution.bridge.allowlist import GENERATOR_TYPES
from coursework.execution.bridge.codec import Codec, digest
from coursework.execution.bridge.link import Effects, Link, Reply, Request, WorkerLost
from coursework.execution.bridge.operations import OPERATIONS, OPERATORS
from coursework.execution.bridge.randomness import GuardedRandomness
from coursework.execution.bridge.references import address, convert_to_proxy, is_reference
from coursework.execution.channel import Channel
from coursework.execution.job import COPIED_OBJECT, PASSED_PATH

if TYPE_CHECKING:
    from coursework.execution.bridge.examiner import Examiner

_FUNCTIONS = (types.FunctionType, types.MethodType, types.BuiltinFunctionType)
_LEAD_TO_SOURCE = (types.ModuleType, types.FrameType, types.CodeType, types.TracebackType)
_HARMLESS = ("__name__", "__qualname__", "__doc__", "__module__")
_REPLIES = {"begin": [dict, list, list], "finish": [list, list, str]}


class ExaminerLink(Link):
    """The rules on what a student's object may answer, and on what a student's code may ask."""

    def __init__(self, channel: Channel, examiner: "Examiner") -> None:
        super().__init__(channel)
        self._examiner = examiner
        self.randomness = GuardedRandomness(
            lambda *states: examiner.now.generator_guard.may_follow(*states),
            lambda: self.require_confirmation("the test drew from a generator that had diverged"),
        )
        self._replying = self._is_lending = False
        self._sent_by_name: dict[int, Any] = {}
        """The functions and classes of which the student's worker has its own copy, by `id`."""
        self._warnings: list[tuple[Any, str]] = []

    def request(self, operation: str, *operands: Any) -> Any:
        """The student's warnings are raised again here, where a test may be listening for them."""
        replying, self._replying = self._replying, False
        try:
            return super().request(operation, *operands)
        finally:
            self._replying = replying
            while self._warnings:
                kind, text = self._warnings.pop(0)
                warnings.warn_explicit(text, kind, "<your code>", 0)

    def answer(self, request: Request) -> None:
        replying, self._replying = self._replying, True
        try:
            super().answer(request)
        finally:
            self._replying = replying

    def ask(self, operation: str, *operands: Any) -> Any:
        """Make a request of our own, which only a broken worker fails to answer properly."""
        try:
            parts = self.request(operation, *operands)
            if list(map(type, parts)) != _REPLIES[operation]:
                raise TypeError("not the reply to this request")
            return tuple(parts)
        except Exception as error:
            self.lost = True
            raise WorkerLost from error

    def attribute(self, owner: Any, name: str) -> Any:
        value = self.request("getattr", owner, name)
        if name == "co_filename" and type(value) is str and value not in source_lines:
            lines = list(map(str, self.request("source", value)))  # for `inspect.getsource`
            source_lines[value] = (0, None, lines, value)
        if not callable(value) or self._examiner.permits(f"{name}()"):
            return value

        def without_values(*arguments: Any, **keywords: Any) -> Any:
            if not all(map(is_reference, [*arguments, *keywords.values()])):
                self.refuse(f"the test cannot call {name}() of a {type(owner).__name__} object")
            return value(*arguments, **keywords)

        return without_values

    def operate(self, operator: str, value: Any, other: Any) -> Any:
        """A student's operator is given a test's value only where the model's is too."""
        if is_reference(other) or self._examiner.permits(operator):
            return self.request(operator, value, other)
        for plain in self.request("plain", value):
            if not is_reference(plain):
                return OPERATORS[operator](plain, other)
        if operator == "contains":
            return other in iter(value)
        kinds = type(value).__name__, type(other).__name__
        return self.refuse("the test cannot combine or compare a {} object with {}".format(*kinds))

    def refuse(self, reason: str) -> NoReturn:
        self._examiner.refuse(reason)

    def perform(self, operation: str, operands: tuple[Any, ...]) -> Any:
        """The student's code may use a test's objects, but only through their public names."""
        if operation != "describe":
            target, *others = operands
            allowed = operation in OPERATIONS and self._objects.get(id(target)) is target
            if allowed and operation.endswith("attr"):
                allowed = _is_public(operation, target, others[0])
            if not (allowed and self._may_run_library_code(operation, target)):
                self.require_confirmation("the student's code asked for a private part of a test")
                raise AttributeError(f"a test's {type(target).__name__} does not allow that")
        return super().perform(operation, operands)

    def _may_run_library_code(self, operation: str, target: Any) -> bool:
        """Return False if `operation` runs a library's code that the reference solution did not."""
        if operation == "call":
            name = library_objects.get_library_method_name(target)
        else:
            is_write = operation == "setattr" and library_objects.is_library_instance(target)
            name = f"{type(target).__name__}.__setattr__" if is_write else None
        return name is None or self._examiner.permits(f"library {name}")

    def apply_change(self, old: Any, new: Any) -> None:
        if type(old) in GENERATOR_TYPES:
            self._examiner.follow_generator(old, new)
        else:
            super().apply_change(old, new)
            self._examiner.note_result(new)

    def note_received(self, value: Any) -> None:
        super().note_received(value)
        self._examiner.note_result(value)

    def export(self, value: Any) -> list[Any]:
        is_error = issubclass(value if isinstance(value, type) else type(value), BaseException)
        if is_reference(value) or is_error:
            return super().export(value)
        if self._examiner.is_test_function(value):
            self._examiner.now.has_passed_function |= not self._is_lending
        elif not (self._is_lending and type(value) is types.FunctionType):
            self.require_confirmation(f"a test's {type(value).__name__} crossed to the student")
        namespace, access = self._examiner.namespace, self._examiner.now.access
        provided = [namespace.get(name) for name in access.provided_classes]
        if pickled := library_objects.dump_object(value, self._export_proxy, provided):
            content, instances = pickled
            if instances:
                return self._export_instances(content, instances)
            descriptor: list[Any] = ["pickle", content]
        elif name := self._examiner.get_provided_function_name(value):
            descriptor = ["provided", name, digest(value), self._export_proxy(value)]
        else:
            return self._export_proxy(value)
        self._sent_by_name[id(value)] = value
        return ["named", id(value), descriptor]

    def resolve(self, description: list[Any]) -> Any:
        if description[0] == "named":
            self.require_confirmation("a function or class came back from the student's worker")
            return self._sent_by_name[description[1]]
        return super().resolve(description)

    def _export_proxy(self, value: Any) -> list[Any]:
        if not is_reference(value):
            is_library_class = isinstance(value, type) and value.__module__ != "__main__"
            if (self._replying and is_library_class) or isinstance(value, _LEAD_TO_SOURCE):
                value = object()
        return super().export(value)

    def _export_instances(self, content: bytes, instances: list[Any]) -> list[Any]:
        """Describe a copy or, if the test inspects the `instances` afterwards, move them."""
        self._examiner.now.used.add(COPIED_OBJECT)
        if not self._examiner.now.access.moves_objects:
            return ["pickle", content]
        value_number, proxies = self.request("load", content)
        for instance, proxy in zip(instances, proxies, strict=False):
            if is_reference(proxy) and convert_to_proxy(instance, proxy):
                self._proxies[address(instance).number] = instance
        return ["loaded", value_number]

    def _send(self, message: Request | Reply) -> None:
        now = self._examiner.now
        is_planning = now.access.permitted is None and now.is_running
        if is_planning and bytes(Path.home()) in msgpack.encode(message):
            now.used.add(PASSED_PATH)
        super()._send(message)

    def effects(self, asking: bool) -> Effects:
        examiner, effects = self._examiner, super().effects(asking)
        now, names = examiner.now, examiner.names
        if asking and not now.access.test and now.is_running:
            self.require_confirmation("a provided cell uses the student's code in both workers")
        if names.agreed and now.access.test:
            before = dict(names.agreed)
            changes = names.rebound(now.access.lent) + names.updated(now.live)
            for action, name, _ in changes:
                if action != "update" and callable(before[name]):
                    self.revoke(before[name])  # A stand-in for an answer is lent for a while only.
            if any(_is_data_change(*change) for change in changes):
                self.require_confirmation("the test changed a name that the student's code reads")
            self._is_lending = True
            try:
                effects.names = Codec(self).encode(changes) if changes else None
            finally:
                self._is_lending = False
        if asking and now.settings:
            effects.overrides = now.settings.get_overrides()
        if asking and (patches := examiner.patches.current()):
            effects.patches = Codec(self).encode(patches)
        return effects

    def absorb(self, effects: Effects) -> None:
        super().absorb(effects)
        examiner = self._examiner
        if effects.confirmation_reason:
            self.require_confirmation(effects.confirmation_reason[:300])
        examiner.now.obstacle = examiner.now.obstacle or effects.obstacle
        examiner.now.denial = examiner.now.denial or effects.denial[:300]
        for change in self.decoded(effects.names):
            examiner.receive(change)
        for output in effects.outputs:
            examiner.show(output)
        for node, text in effects.warnings:
            if issubclass(kind := Codec(self).decode(node), Warning):
                self._warnings.append((kind, text))


def _is_data_change(action: str, name: str, value: Any) -> bool:
    """Return False for the changes that `checks` makes to lend a function, and for a draw."""
    return action != "delete" and not callable(value) and type(value) not in GENERATOR_TYPES


def _is_public(operation: str, target: Any, name: Any) -> bool:
    """Whether the student's code may read or set this attribute of a test's object."""
    if type(name) is not str:
        return False
    if operation == "getattr":
        return name in _HARMLESS or not name.startswith("_")
    is_method = callable(getattr(type(target), name, None))
    return not (name.startswith("_") or is_method or isinstance(target, (type, *_FUNCTIONS)))
