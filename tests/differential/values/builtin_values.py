"""Scalars and containers of Python and its standard library."""

from differential.values.value import (
    Value,
    draw_date,
    draw_floats,
    draw_integers,
    draw_matrix,
    draw_words,
)

EQUALITY = "assert actual == expected"
REPR_EQUALITY = "assert repr(actual) == repr(expected)"
PROBES = ["repr(x)", "str(x)", "type(x).__name__", "bool(x)"]


def draw_scalar_expression(rng):
    first, second, third = draw_integers(rng, 3)
    word, date = rng.choice(draw_words(rng)), draw_date(rng)
    time_zone = f"datetime.timezone(datetime.timedelta(hours={first % 12}), 'Local')"
    return rng.choice(
        [
            *[f"{first - second}", f"{first} ** {second + 20}", f"-2 ** 63 - {first}"],
            *[f"{first / 7}", f"{first}e-320", f"{first}e300", "-0.0", "float('inf')"],
            *["float('nan')", f"complex({first}, -{second})", f"{first} > {second}", "None"],
            *[repr(word), repr(f" {word}\n\0"), repr(f"{word}\ud800"), repr(word.encode())],
            *[f"Decimal('{first}.{second}00')", f"Decimal('-{first}E+{second}')"],
            *[f"Fraction({first}, {second})", f"range({first}, {second}, {third})"],
            f"slice({first}, None, {second})",
            f"frozenset([{first}])",
            f"datetime.date.fromisoformat('{date}')",
            f"datetime.datetime(2001, 2, 3, 4, {first % 60}, 6, {second}, fold={third % 2})",
            f"datetime.datetime(2020, 5, {first % 28 + 1}, tzinfo={time_zone})",
            f"datetime.time({first % 24}, {second % 60})",
            f"datetime.timedelta(days=-{first}, microseconds={second})",
            f"Path('data') / {word!r}",
        ]
    )


def draw_nested_expression(rng, depth):
    """Return a literal with up to `depth` levels of lists, tuples and dicts."""
    if depth == 0:
        return draw_scalar_expression(rng)
    items = [draw_nested_expression(rng, rng.randrange(depth)) for _ in range(rng.randint(1, 3))]
    keys = rng.sample(["'a'", "'b'", "3", "(1, 2)", "None", "2.5", "True", "b'k'"], len(items))
    entries = ", ".join(f"{key}: {item}" for key, item in zip(keys, items, strict=True))
    return rng.choice([f"[{', '.join(items)}]", f"({', '.join(items)},)", f"{{{entries}}}"])


def draw_scalar(rng):
    return Value(
        draw_scalar_expression(rng),
        REPR_EQUALITY,
        PROBES,
        copies=["x", "copy.copy(x)", "copy.deepcopy(x)"],
        conversions=["str(x)", "float(x)", "int(x)", "x + 0", "x or None", "abs(x)", "[x]"],
    )


def draw_nested_container(rng):
    return Value(
        f"[{draw_nested_expression(rng, 3)}, {draw_integers(rng, 2)}]",
        REPR_EQUALITY,
        [*PROBES, "[type(item).__name__ for item in x]"],
        copies=["copy.deepcopy(x)", "[copy.deepcopy(item) for item in x]"],
        conversions=["tuple(x)", "json.loads(json.dumps(x, default=str))", "x[::-1]"],
        mutation=rng.choice(["x[-1].append(0)", "x[-1][0] += 1"]),
        aliases=["x", "list(x)", "copy.copy(x)"],
    )


def draw_sequence(rng):
    items = rng.choice([draw_integers, draw_floats, draw_words])(rng)
    mutations = ["x.reverse()", "x.append(x[0])", "del x[0]", "x[0], x[1] = x[1], x[0]"]
    expression, provided = rng.choice(
        [
            *[(f"{items}", "")] * 5,
            (f"collections.deque({items}, maxlen=20)", ""),
            (f"bytearray({draw_integers(rng)})", ""),
            (f"array.array('{rng.choice('bild')}', {draw_integers(rng)})", ""),
            (f"ProvidedList({items})", "class ProvidedList(list):\n    unit = 'cm'"),
        ]
    )
    return Value(
        expression,
        rng.choice([EQUALITY, "assert list(actual) == list(expected)"]),
        [*PROBES, "len(x)", "isinstance(x, list)", "getattr(x, 'maxlen', None)"],
        copies=["copy.copy(x)", "copy.deepcopy(x)"],
        conversions=["list(x)", "tuple(x)", "sorted(x)", "iter(x)", "collections.deque(x)"],
        mutation=rng.choice(mutations),
        aliases=["x", "x or []"],
        provided=provided,
    )


def draw_nested_list(rng):
    return Value(
        f"{draw_matrix(rng, rng.randint(2, 4), rng.randint(2, 4))}",
        EQUALITY,
        [*PROBES, "[sum(row) for row in x]"],
        copies=["[list(row) for row in x]", "copy.deepcopy(x)", "[row[:] for row in x]"],
        conversions=["[tuple(row) for row in x]", "list(zip(*x))", "np.array(x)"],
        mutation=rng.choice(["x[0][1] += 100", "x[1].reverse()", "x[-1].clear()"]),
        aliases=["x", "x[:]", "x.copy()", "[row for row in x]"],
    )


def draw_mapping(rng):
    entries = dict(zip(draw_words(rng, 3), draw_integers(rng, 3), strict=True))
    key = next(iter(entries))
    constructors = ["collections.OrderedDict({})", "collections.Counter({})", *["{}"] * 3]
    return Value(
        rng.choice([*constructors, "collections.defaultdict(int, {})"]).format(entries),
        rng.choice([EQUALITY, "assert list(actual.items()) == list(expected.items())"]),
        [*PROBES, "list(x)", "hasattr(x, 'default_factory')", "isinstance(x, dict)"],
        copies=["x.copy()", "copy.deepcopy(x)", "dict(x)", "{**x}"],
        conversions=["dict(sorted(x.items()))", "collections.ChainMap(x)", "x.items()"],
        mutation=rng.choice([f"x[{key!r}] += 1", f"del x[{key!r}]", "x.update(new=1)"]),
        aliases=["x", "collections.ChainMap(x)"],
    )


def draw_set(rng):
    return Value(
        f"set({draw_integers(rng)})",
        EQUALITY,
        ["sorted(x)", "type(x).__name__", "len(x)"],
        copies=["set(x)", "x.copy()", "x | set()"],
        conversions=["frozenset(x)", "sorted(x)", "dict.fromkeys(x).keys()"],
        mutation=rng.choice(["x.add(-1)", "x.remove(min(x))", "x.clear()"]),
    )


def draw_immutable_subclass(rng):
    first, second = draw_integers(rng, 2)
    expression, provided = rng.choice(
        [
            (f"Provided({first}, {second})", "Provided = collections.namedtuple('Point', 'a b')"),
            ("Provided.LOW", f"class Provided(enum.IntEnum):\n    LOW = {first}"),
            ("Provided.LOW", f"class Provided(enum.Enum):\n    LOW = {first}"),
            (f"Provided({first})", "class Provided(float):\n    unit = 'kg'"),
            (f"Provided({first})", "class Provided(str):\n    language = 'en'"),
        ]
    )
    return Value(
        expression,
        EQUALITY,
        [*PROBES, "isinstance(x, Provided)"],
        copies=["x", "copy.copy(x)", "copy.deepcopy(x)"],
        conversions=["tuple(x)", "int(x)", "str(x)", "x * 1"],
        provided=provided,
    )


def draw_record(rng):
    return Value(
        f"Provided({draw_words(rng)[0]!r}, {draw_integers(rng)})",
        EQUALITY,
        ["repr(x)", "x.name", "dataclasses.asdict(x)", "isinstance(x, Provided)", "list(vars(x))"],
        copies=["copy.deepcopy(x)", "Provided(x.name, list(x.scores))"],
        conversions=["dataclasses.astuple(x)", "Provided(x.name, sorted(x.scores))", "vars(x)"],
        mutation=rng.choice(["x.scores.append(0)", "x.name += '!'", "x.scores.sort()"]),
        aliases=["x", "copy.copy(x)", "dataclasses.replace(x)"],
        provided="@dataclasses.dataclass\nclass Provided:\n    name: str\n    scores: list",
    )


MUTABLE = [draw_nested_container, draw_sequence, draw_sequence, draw_nested_list, draw_mapping]
MUTABLE += [draw_set, draw_record]
IMMUTABLE = [draw_scalar, draw_scalar, draw_immutable_subclass]
