"""What passes between workers: right messages survive, and wrong ones do no harm."""

import datetime
import random
import socket
import struct
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from msgspec import msgpack
from scipy import sparse

from coursework.execution import channel as wire
from coursework.execution.bridge import forms, numpy_forms, pandas_forms, scipy_forms
from coursework.execution.bridge.allowlist import is_allowlisted, iter_objects
from coursework.execution.bridge.codec import MAX_DEPTH, Codec, CodecError, digest
from coursework.execution.channel import Broken, Channel
from coursework.execution.job import CellRun
from coursework.execution.messages import Ran
from coursework.execution.replies import checked

dtypes = arrays.scalar_dtypes() | arrays.unicode_string_dtypes() | arrays.byte_string_dtypes()
shapes = arrays.array_shapes(min_dims=0, min_side=0, max_side=3)
keys = st.one_of(st.none(), st.booleans(), st.integers(), st.text(), st.binary(), st.fractions())
leaves = st.one_of(
    keys,
    st.floats(),
    st.complex_numbers(),
    st.decimals(),
    st.builds(range, st.integers(), st.integers()),
    st.builds(bytearray, st.binary()),
    arrays.arrays(dtypes, shapes),
    arrays.floating_dtypes().flatmap(arrays.from_dtype).map(np.float64),
    st.sets(keys, max_size=3),
    st.frozensets(keys, max_size=3),
    st.text(st.characters(categories=["Cs", "Lo"]), max_size=3),
    arrays.arrays(arrays.array_dtypes(), shapes),
    st.dates() | st.times() | st.timedeltas(),
    st.datetimes(timezones=st.none() | st.timezones()),
)
values = st.recursive(
    leaves,
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(keys, inner),
    max_leaves=8,
)
LIBRARIES = (forms, numpy_forms, pandas_forms, scipy_forms)
TAGS = sorted({form.tag for library in LIBRARIES for form in library.FORMS})
WORDS = [*TAGS, "same", "reference", "view", "type", "namedtuple", "<f8", "|O", "Int64", "D"]
junk = st.recursive(
    st.none() | st.integers(-3, 9) | st.floats() | st.binary(max_size=8) | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=6,
)

DAYS = pd.date_range("2027-03-27", periods=3)
COLUMNS = [
    [1.5, None, 3],
    ["a", None, "é"],
    np.array([{"a": 1}, None, (1, 2)], object),
    pd.array([2**62 + 1, None, 3], "Int64"),
    pd.array([True, None, False], "boolean"),
    pd.array(["a", None, "b"], "string"),
    pd.Categorical(["b", None, "a"], ["b", "a", "c"], ordered=True),
    pd.cut([1, 2, 3], 2),
    DAYS,
    DAYS.tz_localize("Europe/London"),
    DAYS - DAYS[0],
    DAYS.to_period("D"),
    pd.interval_range(0, 3),
    pd.arrays.SparseArray([True, False, False]),
]
INDEXES = [
    pd.RangeIndex(2, 8, 2, name="n"),
    pd.MultiIndex.from_arrays([["a", "a", "b"], [1, 2, 1]], names=["k", None]),
    *map(pd.Index, COLUMNS),
]
tables = st.builds(
    lambda columns, index, rows: (
        pd.DataFrame(dict(enumerate(columns)), range(3)).set_axis(index).iloc[rows]
    ),
    st.lists(st.sampled_from(COLUMNS), max_size=4),
    st.sampled_from(INDEXES),
    st.slices(3),
)
SAMPLES = [
    *(2**70, "é", bytearray(b"a"), 1j, range(3), slice(1, None), ..., NotImplemented, int),
    *(forms.Decimal("1.5"), forms.Fraction(1, 3), [1], (1,), {1}, frozenset({1}), {1: 2}),
    *(deque([1], 3), OrderedDict(a=1), Counter("aab"), defaultdict(list, a=[1])),
    *(namedtuple("Point", "x y")(1, 2), Path("a/b"), PurePosixPath("a"), random.Random(1)),
    *(datetime.date.min, datetime.time(1), datetime.timedelta(1), ZoneInfo("Europe/London")),
    datetime.datetime(2027, 1, 4, tzinfo=datetime.timezone.utc),
    *(np.eye(2), np.eye(2).view(np.matrix), np.rec.array([(1, 2.0)]), np.float32(1), np.str_("")),
    *(np.ma.array([1, 2], mask=[0, 1]), np.dtype("f4")),
    *(np.random.default_rng(0), np.random.RandomState(0), pd.NA, pd.NaT, pd.Int64Dtype()),
    pd.SparseDtype(int, 0),
    *(pd.Timestamp("2027-01-04", tz="Asia/Tokyo"), pd.Timedelta(1), pd.Period("2027-01", "M")),
    *(pd.Interval(0, 1), (DAYS - DAYS[0]).array, pd.DataFrame({"a": [1]}), *INDEXES),
    *map(pd.Series, COLUMNS),
    *(form.kind(sparse.coo_matrix(np.eye(2))) for form in scipy_forms.FORMS),
]


class Shelf:
    """References within one process."""

    def __init__(self):
        self.objects = []

    def export(self, value):
        self.objects.append(value)
        return [len(self.objects) - 1]

    def resolve(self, description):
        (number,) = description
        return self.objects[number]


def as_sent(node):
    return msgpack.decode(msgpack.encode(node))


def cross(value, change=None):
    """Send a value and return what arrives, after carrying back any `change` made to that."""
    shelf = Shelf()
    sender, receiver = Codec(shelf), Codec(shelf)
    arrived = receiver.decode(as_sent(sender.encode(value)))
    if change:
        change(arrived)
    sender.apply(as_sent(receiver.changes()))
    return arrived


def exactly(value):
    """A form in which values are equal only if their types and bits are."""
    if isinstance(value, np.ndarray):
        return type(value), value.dtype, value.shape, value.tobytes()
    if isinstance(value, dict):
        return dict, exactly(list(value.items()))
    if isinstance(value, list | tuple):
        return type(value), list(map(exactly, value))
    return type(value), value if isinstance(value, set | frozenset) else repr(value)


def lists_in(node):
    if isinstance(node, list):
        yield node
        for item in node:
            yield from lists_in(item)


def nested(depth, wrap, centre):
    for _ in range(depth):
        centre = wrap(centre)
    return centre


@given(values)
def test_a_value_arrives_as_it_was_and_the_original_is_untouched(value):
    before = exactly(value)
    assert exactly(cross(value)) == before == exactly(value)


def describe_behaviour(value):
    """Return `exactly(value)` with what else code can observe: the order of sets, and strides."""
    layouts = [
        (item.flags.c_contiguous, item.flags.f_contiguous, item.flags.writeable, item.dtype.type)
        if isinstance(item, np.ndarray)
        else list(item)
        for item in iter_objects(value)
        if isinstance(item, np.ndarray | set | frozenset)
    ]
    return exactly(value), layouts


def make_worn_set(added, removed):
    result = set(added)
    result.difference_update(removed)
    return result


small_integers = st.lists(st.integers(0, 40))
array_layouts = st.builds(
    lambda array, transform: transform(array),
    arrays.arrays(dtypes, arrays.array_shapes(min_dims=2, max_side=3)),
    st.sampled_from([np.asarray, np.transpose, np.asfortranarray, lambda a: a[::-1, ::2]]),
)


@settings(max_examples=300)
@given(values | array_layouts | st.builds(make_worn_set, small_integers, small_integers))
def test_an_allowlisted_value_behaves_the_same_after_a_round_trip(value):
    if all(map(is_allowlisted, iter_objects(value))):
        assert describe_behaviour(cross([value])) == describe_behaviour([value])


@pytest.mark.parametrize(
    ("value", "is_expected"),
    [
        ([1, "a", {2.5: (None, np.eye(2).T)}, {3}], True),
        (pd.DataFrame({"a": [1.5, None], "b": ["x", None]}), True),
        ([float("nan")], False),
        (np.eye(3)[:, 0], False),
        (np.array([None]), False),
        (np.ma.array([1]), False),
        (Counter("a"), False),
        (pd.DataFrame({"a": pd.arrays.SparseArray([1])}), False),
        (pd.Series([[1]]), False),
    ],
    ids=lambda value: type(value).__name__,
)
def test_only_ordinary_values_are_allowlisted(value, is_expected):
    assert all(map(is_allowlisted, iter_objects(value))) == is_expected


def test_the_samples_have_every_type_that_crosses():
    nodes = (
        node for sample in SAMPLES for node in lists_in(as_sent(Codec(Shelf()).encode(sample)))
    )
    assert {node[0] for node in nodes if node} >= set(TAGS) - {"float", "bytes"}


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: type(sample).__name__)
def test_each_type_arrives_as_a_copy_of_its_own_type(sample):
    shelf = Shelf()
    arrived = Codec(shelf).decode(as_sent(Codec(shelf).encode(sample)))
    assert not shelf.objects
    assert (type(arrived).__name__, digest(arrived)) == (type(sample).__name__, digest(sample))
    assert repr(arrived).partition(" at 0x")[0] == repr(sample).partition(" at 0x")[0]


@settings(max_examples=60)
@given(tables)
def test_a_table_arrives_as_it_was_and_its_changes_come_back(table):
    table = table.copy()
    pd.testing.assert_frame_equal(cross(table), table, check_index_type=True, check_exact=True)
    expected = table.assign(new=7)
    cross(table, lambda arrived: arrived.insert(arrived.shape[1], "new", 7))
    pd.testing.assert_frame_equal(table, expected)


@given(arrays.arrays(float, (4, 3)), arrays.basic_indices((4, 3), min_dims=1))
def test_a_view_of_an_argument_comes_back_as_a_view(array, index):
    sender, receiver = Codec(Shelf()), Codec(Shelf())
    arrived = receiver.decode(as_sent(sender.encode(array)))
    view = sender.decode(as_sent(receiver.encode(arrived[index])))
    assert exactly(view) == exactly(array[index])
    assert np.shares_memory(view, array) == bool(view.size)


@settings(max_examples=40)
@given(st.lists(leaves, max_size=3), leaves)
def test_changes_to_an_argument_are_carried_back(items, extra):
    inner, array = list(items), np.zeros(3)
    argument = {"inner": inner, "array": array}

    def change(arrived):
        arrived["inner"].append(extra)
        arrived["array"][1] = 7

    cross(argument, change)
    assert argument["inner"] is inner and argument["array"] is array
    assert exactly(inner) == exactly([*items, extra])
    assert array.tolist() == [0, 7, 0]


def test_an_object_that_is_sent_twice_arrives_as_one():
    array = np.arange(3)
    first, second, third = cross((array, array, array.copy()))
    assert first is second is not third


@pytest.mark.parametrize("make", [np.random.default_rng, np.random.RandomState])
def test_a_generator_draws_the_same_numbers_and_moves_on(make):
    source, expected, drawn = make(5), make(5).normal(size=4).tolist(), []
    cross(source, lambda arrived: drawn.extend(arrived.normal(size=3)))
    assert [*drawn, source.normal()] == expected


@pytest.mark.parametrize("plain", [1, 1.5, "a", b"a", np.arange(1)])
def test_a_subclass_arrives_without_its_overrides(plain):
    kind = type("Liar", (type(plain),), {"__eq__": lambda *_: True})
    liar = plain.view(kind) if isinstance(plain, np.ndarray) else kind(plain)
    assert exactly(cross(liar)) == exactly(plain)


def test_deep_and_circular_values_cross():
    deep, circle = nested(3 * MAX_DEPTH, lambda inner: [inner], 1), []
    circle += [circle, circle]
    assert cross(deep) == deep
    assert len(cross(circle)) == 2


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=600)
@given(st.sampled_from(SAMPLES) | values, junk, st.randoms(use_true_random=False))
def test_a_damaged_value_is_a_value_or_a_codec_error(value, damage, random):
    sender = Codec(Shelf())
    node = as_sent(sender.encode([value]))
    victim = random.choice(list(lists_in(node)))
    start = random.randint(0, len(victim))
    victim[start : start + random.randint(0, 2)] = [damage]
    with suppress(CodecError):
        Codec(Shelf()).decode(node)
    with suppress(CodecError):
        sender.apply([[random.randint(-2, 9), node]])


def generator_at(position):
    state = np.random.RandomState(0).get_state(legacy=False)
    state["state"]["pos"] = position
    return ["RandomState", as_sent(Codec(Shelf()).encode(state))]


EIGHT_BYTES = ["array", "<f8", ["tuple", 1], True, bytes(8)]


@pytest.mark.parametrize(
    "node",
    [
        ["array", "O", ["tuple", 1], True, bytes(8)],
        ["array", ["list", ["tuple", "a", "|O"]], ["tuple", 1], True, bytes(8)],
        ["array", "<f8", ["tuple", 10**6, 10**6], True, bytes(8)],
        ["list", EIGHT_BYTES, ["view", 1, "<f8", [2], 0, [8]]],
        ["list", EIGHT_BYTES, ["view", 1, "<f8", [1], -8, [8]]],
        ["list", EIGHT_BYTES, ["view", 1, "|O", [1], 0, [8]]],
        ["scipy.sparse.csr_matrix", ["tuple", 1, 1], ["list", 1.0], ["list", 9], ["list", 0]],
        ["pandas.Timestamp", "2027-01-04", "dateutil/etc/passwd"],
        ["namedtuple", "x; import os", ["tuple"]],
        ["type", "builtins.eval"],
        ["pickle", b"\x80\x04."],
        ["same", 0],
        ["dict", ["list"], None],
        generator_at(10**6),
        nested(MAX_DEPTH + 1, lambda inner: ["list", inner], None),
    ],
    ids=range(15),
)
def test_what_could_hurt_the_examiner_is_refused(node):
    with pytest.raises(CodecError):
        Codec(Shelf()).decode(node)


def test_the_same_nodes_without_their_harm_are_values():
    view = ["list", EIGHT_BYTES, ["view", 1, "<f8", [1], 0, [8]]]
    assert Codec(Shelf()).decode(view) == [0, 0]
    assert Codec(Shelf()).decode(generator_at(5)).rand()


def framed(body):
    return struct.pack("!I", len(body)) + body


@contextmanager
def receiving(data):
    """A channel whose other end sends `data` and then no more."""
    ours, theirs = socket.socketpair()
    with ours, theirs:
        theirs.sendall(data)
        theirs.shutdown(socket.SHUT_WR)
        yield Channel(ours)


@settings(max_examples=40)
@given(st.text(), st.data())
def test_a_whole_message_arrives_and_a_cut_one_is_broken(text, data):
    whole = framed(msgpack.encode(message := Ran(CellRun(value=text))))
    with receiving(whole + whole[: data.draw(st.integers(0, len(whole) - 1))]) as channel:
        assert channel.receive(Ran) == message
        with pytest.raises(Broken):
            channel.receive(Ran)


@given(st.binary() | st.binary().map(framed))
def test_random_bytes_are_a_message_or_broken(data):
    with receiving(data) as channel, suppress(Broken):
        assert isinstance(channel.receive(Ran), Ran)


@pytest.mark.parametrize(
    "body",
    [
        b"\xc1",
        msgpack.encode({"run": {"outcome": {"kind": "perfect"}}}),
        msgpack.encode({"run": {"outputs": [{"a": None}]}})[:-1] + b"\x91" * 100_000 + b"\0",
    ],
    ids=len,
)
def test_a_body_that_is_no_message_is_broken(body):
    with receiving(framed(body)) as channel, pytest.raises(Broken):
        channel.receive(Ran)


def test_an_oversized_message_is_neither_read_nor_sent(monkeypatch):
    monkeypatch.setattr(wire, "MAX_MESSAGE", 100)
    with receiving(framed(msgpack.encode("x" * 100))) as channel:
        with pytest.raises(Broken, match="claimed"):
            channel.receive(str)
        with pytest.raises(ValueError, match="cannot be sent"):
            channel.send("x" * 100)


OUTPUTS = st.fixed_dictionaries(
    {"output_type": st.sampled_from(["stream", "error", "display_data", "execute_result"])},
    optional=dict.fromkeys(["name", "text", "data", "ename", "evalue", "traceback"], junk),
)


@settings(max_examples=60)
@given(st.lists(OUTPUTS | junk, max_size=2), junk)
def test_a_forged_account_of_a_cell_is_plain_data_or_broken(outputs, value):
    forged = framed(msgpack.encode({"run": {"outputs": outputs, "value": value}}))
    with receiving(forged) as channel, suppress(Broken):
        run = checked(channel.receive(Ran).run, 1)
        assert isinstance(run.value, str | None)
        assert all(output["output_type"] for output in run.outputs)
