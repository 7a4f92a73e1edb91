"""Tests whose result depends on an in-place change, by the answer or by the test."""

from differential.source_code import define_function, join_lines
from differential.task import make_function_task
from differential.values import draw_mutable_value
from differential.values.value import draw_integers, draw_matrix


def list_mutating_bodies(value, targets):
    """Return a function body for each of `targets` that mutates and returns that expression."""
    return [f"y = {target}\n{value.mutate('y')}\nreturn y" for target in targets]


def define_mutated(value):
    """Return statements that bind `expected` to the mutated `value`."""
    return f"expected = {value.expression}\n{value.mutate('expected')}"


def make_unchanged_argument_task(rng):
    """The answer must return a changed copy, and leave its argument unchanged."""
    value = draw_mutable_value(rng)
    is_provided = rng.random() < 0.3
    name = "provided" if is_provided else "data"
    definition = f"{name} = {value.expression}"
    test = join_lines(
        "" if is_provided else definition,
        define_mutated(value),
        f"actual = solve({name})",
        *rng.sample([value.assert_equal("actual", "expected"), value.assert_equal(name)], 2),
    )
    return make_function_task(
        rng,
        "x",
        test,
        correct=list_mutating_bodies(value, value.copies),
        incorrect=list_mutating_bodies(value, value.aliases),
        provided=join_lines(value.provided, definition if is_provided else ""),
    )


def make_in_place_task(rng):
    """The answer must change its argument, which may be inside a container or a keyword."""
    value = draw_mutable_value(rng)
    parameter, argument, target = rng.choice(
        [
            ("x", "data", "x"),
            ("x", "x=data", "x"),
            ("items", "[data]", "items[0]"),
            ("items", "{'key': (data,)}", "items['key'][0]"),
        ]
    )
    test = join_lines(
        f"data = {value.expression}",
        define_mutated(value),
        f"solve({argument})",
        value.assert_equal("data", "expected"),
    )
    return make_function_task(
        rng,
        parameter,
        test,
        correct=[
            f"{value.mutate(target)}\nreturn None",
            *list_mutating_bodies(value, value.list_aliases(target)),
        ],
        incorrect=list_mutating_bodies(value, value.list_copies(target)),
        provided=value.provided,
    )


def make_repeated_call_task(rng):
    """Two calls on one argument must agree, though the test never inspects the argument."""
    value = draw_mutable_value(rng)
    test = join_lines(
        f"data = {value.expression}",
        define_mutated(value),
        *["actual = solve(data)", value.assert_equal("actual", "expected")] * 2,
    )
    return make_function_task(
        rng,
        "x",
        test,
        correct=list_mutating_bodies(value, value.copies),
        incorrect=list_mutating_bodies(value, value.aliases),
        provided=value.provided,
    )


def make_change_between_calls_task(rng):
    """The test changes a value between calls, and may restore it. The answer must not be stale."""
    value = draw_mutable_value(rng)
    parameter, argument, target = rng.choice([("x", "provided", "x"), ("", "", "provided")])
    check = f"actual = solve({argument})\n{value.assert_equal('actual', 'provided')}"
    steps = [check, f"{value.mutate('provided')}\n{check}"]
    if rng.random() < 0.5:
        steps += [f"provided = {value.expression}\n{check}"]
    memoized = "if not state:\n    state.append({})\nreturn state[0]"
    return make_function_task(
        rng,
        parameter,
        *(steps[-2:] if rng.random() < 0.3 else [join_lines(*steps)]),
        correct=[*value.list_copies(target), target],
        incorrect=[
            value.expression,
            *(
                join_lines("state = []", define_function(parameter, memoized.format(stored)))
                for stored in [target, *value.list_copies(target)]
            ),
        ],
        provided=join_lines(value.provided, f"provided = {value.expression}"),
    )


def make_provided_data_task(rng):
    """The answer must not change provided data, whether at the top level or in a call."""
    value = draw_mutable_value(rng)
    remainder = join_lines(value.mutate("state"), define_function("", "state"))

    def list_answers(targets):
        top_level_answers = [f"state = {target}\n{remainder}" for target in targets]
        return list_mutating_bodies(value, targets) + top_level_answers

    checks = [
        f"{define_mutated(value)}\nactual = solve()\n{value.assert_equal('actual', 'expected')}",
        value.assert_equal("provided"),
    ]
    return make_function_task(
        rng,
        "",
        *rng.choice([checks, [join_lines(*checks)]]),
        correct=list_answers(value.list_copies("provided")),
        incorrect=list_answers(value.list_aliases("provided")),
        provided=join_lines(value.provided, f"provided = {value.expression}"),
    )


def make_restored_argument_task(rng):
    """A finite difference perturbs its argument, which a callback of the test observes."""
    point = rng.choice(["{}", "np.array({}, float)"]).format(draw_integers(rng))
    function = rng.choice(["lambda t: sum(n * n for n in t)", "lambda t: sum(n * n for n in data)"])
    test = f"""
        data = {point}
        expected = 2 * data[0] + 1
        assert solve({function}, data) == expected
        assert list(data) == list({point})
    """
    perturbed = "base = f(x)\nx[0] += 1\ndifference = f(x) - base\n{}\nreturn difference"
    return make_function_task(
        rng,
        "f, x",
        test,
        correct=[
            perturbed.format("x[0] -= 1"),
            "base = f(x)\nx[0] += 1\ntry:\n    return f(x) - base\nfinally:\n    x[0] -= 1",
        ],
        incorrect=[
            perturbed.format(""),
            perturbed.format("x[0] -= 2"),
            "y = x.copy()\ny[0] += 1\nreturn f(y) - f(x)",
        ],
    )


def make_output_view_task(rng):
    """The answer writes through a view, and the test inspects the base array."""
    view, factor = rng.choice(["[0]", "[:, 1]", ".T", "[::2]", "[1:, :2]"]), rng.randint(2, 9)
    test = f"""
        data = np.array({draw_matrix(rng)}, {rng.choice(["float", "int", "'float32'"])})
        expected = data.copy()
        expected{view}[...] *= {factor}
        solve(data{view})
        np.testing.assert_array_equal(data, expected)
    """
    return make_function_task(
        rng,
        "x",
        test,
        correct=[f"x *= {factor}", f"np.multiply(x, {factor}, out=x)", f"x[:] = x * {factor}"],
        incorrect=[f"x = x * {factor}", f"y = x.ravel()\ny *= {factor}", f"x += {factor}"],
    )


def make_change_before_error_task(rng):
    """A call that raises must leave its argument unchanged."""
    value = draw_mutable_value(rng)
    test = f"""
        data = {value.expression}
        try:
            solve(data, -1)
        except ValueError:
            pass
        {value.assert_equal("data")}
    """
    validation, mutation = "if count < 0:\n    raise ValueError(count)", value.mutate("x")
    return make_function_task(
        rng,
        "x, count",
        test,
        correct=[f"{validation}\n{mutation}", f"if count >= 0:\n    {mutation}"],
        incorrect=[f"{mutation}\n{validation}", f"assert count >= 0\n{mutation}"],
        provided=value.provided,
    )


GENERATORS = [
    *[make_unchanged_argument_task, make_in_place_task] * 2,
    make_repeated_call_task,
    make_change_between_calls_task,
    make_provided_data_task,
    make_restored_argument_task,
    make_output_view_task,
    make_change_before_error_task,
]
