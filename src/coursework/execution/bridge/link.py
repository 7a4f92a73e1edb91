"""One end of the socket between two workers: requests, replies, and the objects that they name."""

import os
import threading
from collections import Counter, deque
from contextlib import AbstractContextManager, nullcontext
from itertools import count
from typing import Any, NoReturn
from weakref import WeakValueDictionary

from msgspec import Struct

from coursework.execution.bridge import references
from coursework.execution.bridge.allowlist import is_allowlisted, iter_objects
from coursework.execution.bridge.codec import MAX_DEPTH, Codec, CodecError, Node, update
from coursework.execution.bridge.exceptions import Exceptions, describe_kind, message_of
from coursework.execution.bridge.mutations import MutationTracker
from coursework.execution.bridge.operations import OPERATIONS
from coursework.execution.bridge.process_state import Overrides
from coursework.execution.bridge.randomness import RandomChanges, Randomness
from coursework.execution.bridge.references import Address, address, is_reference
from coursework.execution.channel import Broken, Channel, TooLarge
from coursework.execution.job import Obstacle

_MUTATED = "an argument or a result was changed after it had been copied"
_PROTOCOL_OPERATIONS = ("begin", "finish", "describe")
_NONSENSE = (Broken, CodecError, LookupError, TypeError, ValueError, OverflowError)


class WorkerLost(BaseException):
    """The other worker has ended or is sending nonsense. `except Exception` does not catch it."""


class Effects(Struct, array_like=True):
    """What has happened on one side since its last message, which one process would share."""

    random: RandomChanges
    names: Node = None
    patches: Node = None
    outputs: list[dict[str, Any]] = []
    warnings: list[tuple[Node, str]] = []
    confirmation_reason: str = ""
    obstacle: tuple[Obstacle, str] | None = None
    denial: str = ""
    overrides: Overrides | None = None
    released: list[tuple[int, int]] = []
    """The number and the import count of each proxy that has been garbage-collected."""


class Request(Struct, tag=True, array_like=True):
    number: int
    operation: str
    operands: Node
    effects: Effects


class Reply(Struct, tag=True, array_like=True):
    number: int
    raised: bool
    value: Node
    changes: Node
    """To the request's arguments."""
    effects: Effects


MESSAGES = Request | Reply


class Link:
    """What the examiner's end and the student's have in common. Any thread may use it."""

    def __init__(self, channel: Channel) -> None:
        self.channel, self.lost = channel, False
        self.confirmation_reason = ""
        """Why the bridge may not have behaved as one process would."""
        self.is_tracking = True
        """Whether values are checked against the allowlist, which is needless after a reason."""
        self.randomness = Randomness()
        self._pid = os.getpid()
        self._objects: dict[int, Any] = {}
        """What the other side has been given a reference to, by its `id`."""
        self._classes: dict[int, type] = {}
        """What the other side may ask for a description of."""
        self._export_counts: Counter[int] = Counter()
        self._references: dict[int, Any] = {}
        """The other side's classes and exceptions, which are never released."""
        self._proxies: WeakValueDictionary[int, Any] = WeakValueDictionary()
        self._released: deque[tuple[int, int]] = deque()
        self._exceptions = Exceptions()
        self._mutations = MutationTracker()
        self._numbers = count()
        self._replies: dict[int, Reply] = {}
        self._sending, self._turn = threading.Lock(), threading.Condition()
        self._reading = False

    # Asking

    def request(self, operation: str, *operands: Any) -> Any:
        """Have the other worker do something, answering its own requests until the reply comes."""
        if os.getpid() != self._pid:
            raise RuntimeError("an object of the test cannot be used in another process")
        codec, number = Codec(self), next(self._numbers)
        self._track_call(operation, operands)
        request = Request(number, operation, codec.encode(operands), self.effects(True))
        try:
            self._send(request)
            while number not in self._replies:
                self.serve(until=number)
            reply = self._replies.pop(number)
            self.absorb(reply.effects)
            codec.apply(reply.changes, self.apply_change)
            value = codec.decode(reply.value)
            if reply.raised and not issubclass(type(value), BaseException):
                raise TypeError("not an exception")
        except TooLarge as error:
            self.refuse(str(error))
        except _NONSENSE as cause:
            self.lost = True
            self.channel.socket.close()
            raise WorkerLost(str(cause)) from None
        if operation not in _PROTOCOL_OPERATIONS:
            self.note_received(value)
        if reply.raised:
            raise value
        return value

    def attribute(self, owner: Any, name: str) -> Any:
        return self.request("getattr", owner, name)

    def operate(self, operator: str, value: Any, other: Any) -> Any:
        return self.request(operator, value, other)

    def refuse(self, reason: str) -> NoReturn:
        """Fail at something that would have worked in one process."""
        self.require_confirmation(reason)
        raise TypeError(reason)

    # The allowlist

    def require_confirmation(self, reason: str) -> None:
        """Record that the result needs confirmation in process, unless an earlier reason does."""
        self.confirmation_reason = self.confirmation_reason or reason
        self.is_tracking, self._mutations = False, MutationTracker()

    def check_value(self, value: Any, track_mutations: bool = True) -> None:
        """Require confirmation if `value` is not allowlisted, or has changed since it crossed."""
        for item in iter_objects(value) if self.is_tracking else ():
            if not is_allowlisted(item):
                return self.require_confirmation(f"a {type(item).__name__} is not allowlisted")
            if track_mutations and not self._mutations.track(item):
                return self.require_confirmation(_MUTATED)
        return None

    def check_mutations(self) -> None:
        """Require confirmation if any object has changed since it crossed."""
        if not self._mutations.verify_snapshots():
            self.require_confirmation(_MUTATED)

    def _track_call(self, operation: str, operands: tuple[Any, ...]) -> None:
        if operation == "call":
            self.check_value(operands)
        elif operation not in _PROTOCOL_OPERATIONS:
            self.require_confirmation(f"a proxy was used for {operation[:20]!r}, not for a call")

    # Answering

    def serve(self, until: int | None = None) -> None:
        """Read one message, unless another thread is doing so, and answer it if it is a request."""
        with self._turn:
            if until in self._replies:
                return
            if self._reading:
                self._turn.wait(None if until is not None else 0.01)
                return
            self._reading = True
        message = None
        try:
            message = self.channel.receive_any(MESSAGES)
        finally:
            with self._turn:
                if isinstance(message, Reply):
                    self._replies[message.number] = message
                self._reading = False
                self._turn.notify_all()
        if isinstance(message, Request):
            self.answer(message)

    def perform(self, operation: str, operands: tuple[Any, ...]) -> Any:
        if operation == "describe":
            return references.describe_class(self._classes[operands[0]], self._class_number)
        return OPERATIONS[operation](*operands)

    def answer(self, request: Request) -> None:
        codec, raised = Codec(self), False
        operands = codec.decode(request.operands)
        self.absorb(request.effects)
        self._track_call(request.operation, operands)
        try:
            with self.surroundings(request):
                value = self.perform(request.operation, operands)
        except (Exception, SystemExit) as error:
            value, raised = self.caught(error), True
        if os.getpid() != self._pid:  # The function forked, and this is the copy.
            os._exit(0)
        try:
            changes, node = codec.changes(), codec.encode(value)
            if request.operation not in _PROTOCOL_OPERATIONS:
                self.check_value(value)
            self._send(Reply(request.number, raised, node, changes, self.effects(False)))
        except Broken:
            raise
        except Exception as error:
            self.require_confirmation(f"a result could not be sent ({message_of(error)})")
            node = Codec(self).encode(ValueError(message_of(error)))
            self._send(Reply(request.number, True, node, [], self.effects(False)))

    # What each end does in its own way

    def effects(self, asking: bool) -> Effects:
        """What to tell the other side along with a request or a reply."""
        released = [self._released.popleft() for _ in range(len(self._released))]
        return Effects(self.randomness.changes(), released=released)

    def absorb(self, effects: Effects) -> None:
        self.randomness.apply(effects.random)
        for number, import_count in effects.released:
            self._export_counts[number] -= import_count
            if self._export_counts[number] <= 0:
                del self._export_counts[number]
                self._objects.pop(number, None)

    def apply_change(self, old: Any, new: Any) -> None:
        """Give the argument `old` the contents that the other worker left its copy `new` with."""
        self.require_confirmation("a call changed its argument")
        update(old, new)

    def note_received(self, value: Any) -> None:
        """Inspect `value`, which a request has returned or raised."""
        self.check_value(value)

    def surroundings(self, request: Request) -> AbstractContextManager[object]:
        """What is in force while a request is carried out."""
        return nullcontext()

    def own_class(self, module: str, name: str) -> type | None:
        """The class here that a class over there is to pass for. The examiner trusts no name."""
        return None

    def caught(self, error: BaseException) -> BaseException:
        """Note an exception that is about to be sent back."""
        return error

    # References

    def export(self, value: Any) -> list[Any]:
        """Describe an object that stays here, for the other side's `resolve`."""
        if is_reference(value):
            if address(value).remote is not self:
                self.refuse("an object was lost when an earlier cell had to be stopped")
            return ["yours", address(value).number]
        number = _sent_as(value) if isinstance(value, BaseException) else None
        if number and id(self._references.get(number)) == id(value):
            return ["yours", number]
        self._objects[id(value)] = value
        if isinstance(value, BaseException):
            parts = type(value), message_of(value), value.args, vars(value)
            return ["exception", id(value), Codec(self).encode(parts, MAX_DEPTH - 6)]
        if not isinstance(value, type):
            self._export_counts[id(value)] += 1
            return ["object", id(value), self._class_number(type(value))]
        if issubclass(value, BaseException):
            return ["exception class", describe_kind(value)]
        return ["class", self._class_number(value)]

    def resolve(self, description: list[Any]) -> Any:
        made: Any
        match description:
            case ["yours", int(number)]:
                return self._objects[number] if number in self._objects else self._classes[number]
            case ["exception class", list(kind)]:
                return self._exceptions.kind(*kind)
            case ["object", int(number), int(class_number)]:
                if (proxy := self._proxies.get(number)) is None:
                    proxy_class = self.resolve(["class", class_number])
                    proxy = self._proxies[number] = references.build_reference(proxy_class, number)
                address(proxy).import_count += 1
                return proxy
            case [_, int(number), *_] if number in self._references:
                return self._references[number]
            case ["class", int(number)]:
                made = references.build_class(self, number, self.request("describe", number))
            case ["exception", int(number), parts]:
                made = self._exceptions.build(*Codec(self).decode(parts))
                vars(made)["_sent_as"] = number
            case _:
                raise ValueError("not a reference")
        return self._references.setdefault(number, made)

    def revoke(self, value: object) -> None:
        """Take back the other side's reference to an object."""
        self._objects.pop(id(value), None)

    def release_proxy(self, proxy_address: Address) -> None:
        """Have the next message free the object at `proxy_address`, whose proxy is gone."""
        if proxy_address.import_count:
            self._released.append((proxy_address.number, proxy_address.import_count))

    def decoded(self, node: Node) -> Any:
        """A list among a message's effects, most of which are left out."""
        return () if node is None else Codec(self).decode(node)

    def _class_number(self, kind: type) -> int:
        self._classes[id(kind)] = kind
        return id(kind)

    def _send(self, message: Request | Reply) -> None:
        with self._sending:
            self.channel.send(message)


def _sent_as(error: BaseException) -> int:
    """The number of an exception that came from the other side, and may be going back."""
    return int(vars(error).get("_sent_as", 0))
