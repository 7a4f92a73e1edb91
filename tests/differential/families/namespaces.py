"""Tests whose result depends on the global names that tests and answers share."""

from differential.source_code import define_function
from differential.task import make_function_task
from differential.values.value import draw_integers

# A built-in function of a list, and an equivalent expression that does not call it.
BUILTIN_EQUIVALENTS = [
    ("sum", "functools.reduce(operator.add, x)"),
    ("max", "heapq.nlargest(1, x)[0]"),
    ("min", "heapq.nsmallest(1, x)[0]"),
    ("sorted", "heapq.nsmallest(99, x)"),
]


def make_accidental_global_task(rng):
    """An answer reads a global variable of the test instead of its parameter, or overwrites one."""
    name, factor = rng.choice(["data", "numbers", "sample"]), rng.randint(2, 9)
    lines = [f"{name} = {draw_integers(rng)}", f"assert solve({name}) == {factor} * {name}[0]"]
    if rng.random() < 0.6:
        lines += [f"assert solve([100]) == {factor * 100}"]
    return make_function_task(
        rng,
        "x",
        "\n".join(lines),
        correct=[f"{factor} * x[0]", f"{name} = x\nreturn {name}[0] * {factor}"],
        incorrect=[
            f"{factor} * {name}[0]",
            f"global {name}\n{name} = [{factor} * n for n in x]\nreturn {name}[0]",
            f"{name} = [1, 2]\n{define_function('x', f'{factor} * {name}[0]')}",
        ],
    )


def make_rebound_constant_task(rng):
    """The test rebinds a provided constant, which the answer must read at call time."""
    old, new, number = draw_integers(rng, 3)
    check = f"assert solve({number}) == {number * new}"
    tests = [
        [f"provided = {new}\n{check}"],
        [f"provided = {new}\ntry:\n    {check}\nfinally:\n    provided = {old}"],
        [f"assert solve(1) == {old}\nprovided = {new}", check],
    ]
    return make_function_task(
        rng,
        "x",
        *rng.choice(tests),
        correct=["x * provided", "sum([provided] * x)"],
        incorrect=[f"x * {old}", define_function("x, factor=provided", "x * factor")],
        provided=f"provided = {old}",
    )


def make_required_helper_task(rng):
    """The test removes or replaces a provided function to check that the answer calls it."""
    offset, number = draw_integers(rng, 2)
    change, check = rng.choice(
        [
            ("del provided", f"pytest.raises(NameError, solve, {number})"),
            ("provided = lambda x: 0", f"assert solve({number}) == 0"),
            ("provided = mock.Mock(return_value=1)", "solve(5); provided.assert_called_with(5)"),
        ]
    )
    test = f"""
        assert solve({number}) == {2 * (number + offset)}
        original = provided
        {change}
        try:
            {check}
        finally:
            provided = original
    """
    return make_function_task(
        rng,
        "x",
        test,
        correct=["2 * provided(x)", "sum(map(provided, [x, x]))"],
        incorrect=[f"2 * (x + {offset})", define_function("x, f=provided", "2 * f(x)")],
        provided=define_function("x", f"x + {offset}", "provided"),
    )


def make_banned_builtin_task(rng):
    name, equivalent = rng.choice(BUILTIN_EQUIVALENTS)
    test = f"""
        data = {draw_integers(rng)}
        expected = {name}(data)
        {name} = None
        try:
            assert solve(data) == expected
        finally:
            del {name}
    """
    return make_function_task(
        rng,
        "x",
        test,
        correct=[equivalent, f"x = list(x)\nreturn {equivalent}"],
        incorrect=[f"{name}(x)", f"{name}(n for n in x)"],
    )


def make_shadowed_builtin_task(rng):
    """An answer uses the name of a built-in function for a variable or a function of its own."""
    name, equivalent = rng.choice(BUILTIN_EQUIVALENTS)
    data = draw_integers(rng)
    function = define_function("x", equivalent)
    expected = rng.choice([f"{name}({data})", f"(lambda x: {equivalent})({data})"])
    return make_function_task(
        rng,
        "x",
        f"assert solve({data}) == {expected}",
        correct=[
            f"{name}(x)",
            f"{name} = {equivalent}\nreturn {name}",
            f"{function}\n{rng.choice(['id', 'input', 'filter', 'format'])} = solve([1, 2])",
        ],
        incorrect=[f"{function}\n{name} = solve([1, 2])", f"{name} = {name}(x)\nreturn {name}"],
    )


def make_global_counter_task(rng):
    """The answer must update a global variable, which tests read in one cell or in two."""
    start, first, second = draw_integers(rng, 3)
    steps = [
        f"solve({first})\nassert provided == {start + first}",
        f"solve({second})\nassert provided == {start + first + second}",
    ]
    return make_function_task(
        rng,
        "x",
        *rng.choice([steps, ["\n".join(steps)]]),
        correct=["global provided\nprovided += x", "globals()['provided'] += x"],
        incorrect=["provided += x", "provided + x", f"global provided\nprovided = {start} + x"],
        provided=f"provided = {start}",
    )


GENERATORS = [
    make_accidental_global_task,
    make_rebound_constant_task,
    make_required_helper_task,
    make_banned_builtin_task,
    make_shadowed_builtin_task,
    make_global_counter_task,
]
