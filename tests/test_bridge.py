"""The rules of the link between the examiner and a student's worker, with a thread for each."""

import json
import socket
import unittest
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from test_codec import junk

from coursework.execution.bridge.examiner import Examiner
from coursework.execution.bridge.link import Link, Reply, WorkerLost
from coursework.execution.channel import Broken, Channel


class Student(Link):
    """A student's end that gives the examiner one object, and may edit its replies."""

    def __init__(self, end, value):
        super().__init__(Channel(end))
        self.value = value

    def perform(self, operation, operands):
        return self.value if operation == "answer" else super().perform(operation, operands)


@contextmanager
def answer(value, edit=lambda reply: reply):
    """The examiner's view of the student's `value`. Replies to its calls pass through `edit`."""
    ours, theirs = socket.socketpair()
    examiner, student = Examiner({}, print, None), Student(theirs, value)
    examiner.connect(Channel(ours))

    def serve():
        with theirs, suppress(Broken, WorkerLost):
            while True:
                student.serve()

    with ThreadPoolExecutor(1) as pool, ours:
        pool.submit(serve)
        seen, send = examiner.link.request("answer"), student.channel.send
        student.channel.send = lambda m: send(edit(m) if isinstance(m, Reply) else m)
        yield seen


NOTEBOOK = {"__name__": "__main__"}
exec(
    """
import string, sys
class Box:
    def __init__(self):
        self.size, self._secret, self.module = 1, "secret", sys
        self.formatter = string.Formatter()
    def grow(self):
        self.size += 1
    def items(self):
        yield self._secret
""",
    NOTEBOOK,
)
Box = NOTEBOOK["Box"]


def test_the_student_can_use_a_tests_object():
    def use(function, box):
        box.grow()
        box.size *= 10
        return function(20), function.__name__

    with answer(use) as student:
        assert student(lambda x: x + 1, box := Box()) == (21, "<lambda>")
    assert box.size == 20


@pytest.mark.parametrize(
    "reach",
    [
        lambda box: box._secret,
        lambda box: box.__dict__,
        lambda box: box.grow.__func__,
        lambda box: box.grow.__code__,
        lambda box: box.formatter.format("{0._secret}", box),
        lambda box: box.items().gi_frame.f_locals,
        lambda box: box.items().gi_code.co_consts,
        lambda box: setattr(box, "grow", print),
        lambda box: type(box)(),
    ],
)
def test_the_student_reaches_no_source_globals_or_frame_through_it(reach):
    with answer(reach) as student, pytest.raises((AttributeError, LookupError, WorkerLost)):
        student(Box())


def test_an_object_is_freed_when_its_last_proxy_is():
    class Model:
        pass

    instances = weakref.WeakSet()

    def create_model():
        instances.add(model := Model())
        return model, model

    with answer(create_model) as student:
        kept, _ = student()
        for _ in range(20):
            student()
        assert len(instances) == 2  # The next message would release the last.
        kept.size = 3
        assert [model.size for model in instances] == [3]


class Agreeable:
    __eq__ = __lt__ = __contains__ = equals = lambda *_: True
    __rsub__ = lambda self, _: 0  # noqa: E731


@pytest.mark.parametrize(
    "use",
    [lambda x: x == 1, lambda x: 1 > x, lambda x: 1 - x, lambda x: x.equals(1)],  # noqa: SIM300
)
def test_a_students_object_never_meets_a_tests_value(use):
    with answer(Agreeable()) as student, pytest.raises(TypeError, match="the test cannot"):
        use(student)


def test_an_exception_keeps_its_family_and_message():
    with answer(json.loads) as student, pytest.raises(json.JSONDecodeError, match="column"):
        student("")


@pytest.mark.parametrize("kind", [StopIteration, unittest.SkipTest])
def test_an_exception_cannot_end_or_skip_a_test(kind):
    def stop():
        raise kind

    with answer(stop) as student, pytest.raises(Exception) as caught:
        student()
    assert not isinstance(caught.value, kind)


@settings(max_examples=80)
@given(st.sampled_from(["raised", "value", "changes", "effects"]), junk)
def test_a_damaged_reply_gives_a_value_or_loses_the_worker(field, damage):
    """It never raises an ordinary exception, which a test of errors would take for the answer's."""
    with answer(abs, lambda reply: replace(reply, **{field: damage})) as f, suppress(WorkerLost):
        f(-1)
