"""Tests whose result depends on which names refer to the same data."""

from differential.source_code import define_function, join_lines, substitute_names
from differential.task import make_cell_task, make_function_task
from differential.values import draw_mutable_value
from differential.values.value import draw_integers, draw_matrix


def draw_independence_check(rng, value, first, second):
    """Return statements that fail if `first` and `second`, which equal `value`, are aliases."""
    return rng.choice(
        [
            f"assert {first} is not {second}",
            f"assert id({first}) != id({second})",
            f"{value.mutate(first)}\n{value.assert_equal(second)}",
            f"{value.mutate(second)}\n{value.assert_equal(first)}",
        ]
    )


def make_independent_copy_task(rng):
    value = draw_mutable_value(rng)
    test = join_lines(
        f"data = {value.expression}\nactual = solve(data)",
        draw_independence_check(rng, value, "data", "actual"),
    )
    return make_function_task(
        rng, "x", test, correct=value.copies, incorrect=value.aliases, provided=value.provided
    )


def make_backup_variable_task(rng):
    value = draw_mutable_value(rng)
    return make_cell_task(
        draw_independence_check(rng, value, "provided", "answer"),
        correct=[f"answer = {copy}" for copy in value.list_copies("provided")],
        incorrect=[f"answer = {alias}" for alias in value.list_aliases("provided")],
        provided=join_lines(value.provided, f"provided = {value.expression}"),
    )


def make_same_object_task(rng):
    """The answer must return the object that it was given."""
    value = draw_mutable_value(rng)
    check = rng.choice(
        [
            "assert actual is data",
            f"{value.mutate('actual')}\n{value.assert_equal('actual', 'data')}",
        ]
    )
    return make_function_task(
        rng,
        "items",
        f"data = {value.expression}\nactual = solve([None, data])\n{check}",
        correct=["items.pop()", *value.list_aliases("items[1]")],
        incorrect=value.list_copies("items[1]"),
        provided=value.provided,
    )


def make_aliased_arguments_task(rng):
    """The answer must notice that two of its arguments are one object."""
    value = draw_mutable_value(rng)
    test = f"""
        data = {value.expression}
        assert solve(data, [data]) and not solve(data, [{value.expression}])
    """
    return make_function_task(
        rng,
        "x, items",
        test,
        correct=["x is items[0]", "id(x) in map(id, items)", "any(x is item for item in items)"],
        incorrect=["x in items", "repr(x) == repr(items[0])", "type(x) is type(items[0])"],
        provided=value.provided,
    )


def make_array_view_task(rng):
    """The answer must return a view, or must not."""
    index = rng.choice(["[0]", "[:, 1]", "[::-1]", ".T", "[1:]", ".reshape(-1)"])
    views = [f"x{index}", f"x.view(){index}", f"np.asarray(x){index}"]
    copies = [f"x{index}.copy()", f"np.array(x){index}", f"x{index} + 0"]
    condition = rng.choice(
        [
            "np.shares_memory(actual, data)",
            "np.may_share_memory(actual, data)",
            "actual.base is data",
            "(actual == 0).all()",
        ]
    )
    expects_view = rng.random() < 0.5
    test = f"""
        data = np.array({draw_matrix(rng)})
        actual = solve(data)
        assert np.array_equal(actual, data{index})
        {"data[...] = 0" if "== 0" in condition else ""}
        assert {"" if expects_view else "not "}{condition}
    """
    correct, incorrect = (views, copies) if expects_view else (copies, views)
    return make_function_task(rng, "x", test, correct=correct, incorrect=incorrect)


def make_retained_argument_task(rng):
    """An object or a closure must keep its own copy of an argument."""
    value = draw_mutable_value(rng)
    template, getter = rng.choice(
        [
            ("class Solver:\n    def __init__(self, x):\n        self.data = {}", "model.data"),
            ("def Solver(x):\n    stored = {}\n    return lambda: stored", "model()"),
            ("state = []\ndef Solver(x):\n    state.append({})", "state[-1]"),
        ]
    )
    steps = [
        f"data = {value.expression}\nmodel = Solver(data)\n{value.assert_equal(getter)}",
        f"{value.mutate('data')}\n{value.assert_equal(getter)}",
    ]
    return make_cell_task(
        *rng.choice([steps, [join_lines(*steps)], [join_lines(*steps)]]),
        correct=[template.format(copy) for copy in value.copies],
        incorrect=[template.format(alias) for alias in value.aliases],
        provided=value.provided,
    )


def make_mutable_default_task(rng):
    first, second = draw_integers(rng, 2)
    empty, addition, result = rng.choice(
        [
            ("[]", "items.append(x)", "[x]"),
            ("set()", "items.add(x)", "{x}"),
            ("{}", "items[x] = 1", "{x: 1}"),
        ]
    )
    expected = [substitute_names(result, x=str(number)) for number in (first, second)]
    calls = [f"assert solve({first}) == {expected[0]}", f"assert solve({second}) == {expected[1]}"]
    retained = f"actual = solve({first})\nsolve({second})\nassert actual == {expected[0]}"
    body = f"{addition}\nreturn items"
    return make_function_task(
        rng,
        "x, items=None",
        *rng.choice([calls, [join_lines(*calls)], [retained]]),
        correct=[
            f"if items is None:\n    items = {empty}\n{body}",
            define_function(f"x, items={empty}", f"items = items.copy()\n{body}"),
        ],
        incorrect=[
            define_function(f"x, items={empty}", body),
            define_function(f"x, items={empty}", f"items.clear()\n{body}"),
        ],
    )


def make_cached_result_task(rng):
    """Each call must return a new object."""
    value = draw_mutable_value(rng)
    test = rng.choice(
        [
            f"first = solve()\n{value.mutate('first')}\n{value.assert_equal('solve()')}",
            "first, second = solve(), solve()\n"
            + draw_independence_check(rng, value, "first", "second"),
        ]
    )
    stored = f"state = {value.expression}\ndef solve():\n    return "
    return make_function_task(
        rng,
        "",
        test,
        correct=[value.expression, *(stored + copy for copy in value.list_copies("state"))],
        incorrect=[
            f"@functools.cache\n{define_function('', value.expression)}",
            *(stored + alias for alias in value.list_aliases("state")),
        ],
        provided=value.provided,
    )


def make_reused_buffer_task(rng):
    """A later call must not overwrite an earlier result."""
    first, second, size = *draw_integers(rng, 2), rng.randint(2, 6)
    buffer = rng.choice([f"[0] * {size}", f"np.zeros({size})", f"pd.Series([0] * {size})"])
    test = rng.choice(
        [
            f"first = solve({first})\nsecond = solve({second})\nassert first[0] == {first}",
            f"assert solve({first})[0] + solve({second})[0] == {first + second}",
            f"assert list(solve({first})) != list(solve({second}))",
            f"assert not np.array_equal(solve({first}), solve({second}))",
            f"rows = [solve(n) for n in ({first}, {second})]\nassert rows[0][1] == {first}",
        ]
    )
    filled = f"state = {buffer}\ndef solve(x):\n    state[:] = [x] * {size}\n    return state"
    return make_function_task(
        rng,
        "x",
        test,
        correct=[rng.choice([f"[x] * {size}", f"np.full({size}, x)"]), f"{filled}.copy()"],
        incorrect=[filled, f"{filled}[:]"],
    )


def make_shared_rows_task(rng):
    value = draw_mutable_value(rng)
    row, count = value.expression, rng.randint(2, 5)
    return make_function_task(
        rng,
        "count",
        f"rows = solve({count})\n{draw_independence_check(rng, value, 'rows[0]', 'rows[1]')}",
        correct=[
            f"[{row} for _ in range(count)]",
            *(f"x = {row}\nreturn [{copy} for _ in range(count)]" for copy in value.copies),
        ],
        incorrect=[
            f"[{row}] * count",
            f"dict.fromkeys(range(count), {row})",
            *(f"x = {row}\nreturn [{alias} for _ in range(count)]" for alias in value.aliases),
        ],
        provided=value.provided,
    )


def make_history_task(rng):
    """The answer must record a snapshot of each step, and the test only compares."""
    start, count = draw_integers(rng, 3), rng.randint(2, 4)
    argument = rng.choice(["{}", "np.array({})"]).format(start)
    expected = [[start[0] + step + 1, *start[1:]] for step in range(count)]
    loop = f"for _ in range({count}):\n    x[0] += 1\n    "
    collected = "steps = []\n" + loop + "steps.append({})\nreturn steps"
    return make_function_task(
        rng,
        "x",
        f"steps = list(solve({argument}))\nassert [list(step) for step in steps] == {expected}",
        correct=[collected.format("x.copy()"), f"{loop}yield x.copy()", f"{loop}yield tuple(x)"],
        incorrect=[collected.format("x"), collected.format("x[:]"), f"{loop}yield x"],
    )


def make_state_across_cells_task(rng):
    """A value that one test cell passes or receives is inspected by the next."""
    value = draw_mutable_value(rng)
    first_test = f"kept = solve({value.expression})\n{value.assert_equal('kept')}"
    second_test = rng.choice(
        [
            f"solve(None)\n{value.assert_equal('kept')}",
            f"{value.mutate('kept')}\n{value.assert_equal('solve(None)')}",
        ]
    )
    template = """
        state = []
        def solve(x):
            if x is not None:
                state.append(x)
            {}
            return {}
    """
    later_change = f"else:\n                {value.mutate('state[0]')}"
    return make_cell_task(
        first_test,
        second_test,
        correct=[template.format("", copy) for copy in value.list_copies("state[0]")],
        incorrect=[
            template.format(change, alias)
            for alias in value.list_aliases("state[0]")
            for change in ["", later_change]
        ],
        provided=value.provided,
    )


GENERATORS = [
    make_independent_copy_task,
    make_backup_variable_task,
    make_same_object_task,
    make_aliased_arguments_task,
    make_array_view_task,
    make_retained_argument_task,
    make_mutable_default_task,
    make_cached_result_task,
    make_reused_buffer_task,
    make_shared_rows_task,
    make_history_task,
    make_state_across_cells_task,
]
