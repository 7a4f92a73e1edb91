"""Tests that only call, compare and assert."""

from differential.families.exercises import EXERCISES
from differential.source_code import convert_to_literal, join_lines, substitute_names
from differential.task import make_cell_task, make_function_task
from differential.values import draw_value


def draw_expected(rng, template, argument, provided=""):
    """Return the value of `template` for `argument`, written out or computed by the test."""
    expression = substitute_names(template, x=argument)
    return convert_to_literal(expression) if not provided and rng.random() < 0.7 else expression


def make_exercise_task(rng):
    """A typical exercise, tested on up to three arguments."""
    exercise = rng.choice(EXERCISES)
    comparison = rng.choice(exercise.comparisons)
    lines = []
    for _ in range(rng.randint(1, 3)):
        argument = str(exercise.draw_argument(rng))
        expected = draw_expected(rng, exercise.correct[0], argument)
        if comparison.count("actual") == 1 and rng.random() < 0.5:
            lines += [substitute_names(comparison, actual=f"solve({argument})", expected=expected)]
        else:
            lines += [f"expected = {expected}", f"actual = solve({argument})", comparison]
    return make_function_task(
        rng, "x", join_lines(*lines), correct=exercise.correct, incorrect=exercise.incorrect
    )


def draw_result_check(rng, value, actual):
    """Return a statement that compares `actual` with `value`, entirely or in one property."""
    if rng.random() < 0.5:
        return value.assert_equal(actual)
    probe = rng.choice(value.probes)
    expected = draw_expected(rng, probe, value.expression, value.provided)
    return f"assert ({substitute_names(probe, x=actual)}) == ({expected})"


def make_round_trip_task(rng):
    """The answer selects a value from a container and returns it."""
    value = draw_value(rng)
    container, selector = rng.choice(
        [("[0, {}]", "items[-1]"), ("{{'key': {}}}", "items['key']"), ("({},)", "items[0]")]
    )
    test = join_lines(
        f"actual = solve({container.format(value.expression)})",
        draw_result_check(rng, value, "actual"),
    )
    return make_function_task(
        rng,
        "items",
        test,
        correct=[selector, *value.list_copies(selector)],
        incorrect=[substitute_names(conversion, x=selector) for conversion in value.conversions],
        provided=value.provided,
    )


def make_argument_property_task(rng):
    """The answer reports a property of its argument."""
    value = draw_value(rng)
    probe = rng.choice(value.probes)
    expected = draw_expected(rng, probe, value.expression, value.provided)
    return make_function_task(
        rng,
        "x",
        f"expected = {expected}\nassert solve({value.expression}) == expected",
        correct=[substitute_names(probe, x=same) for same in ["x", *value.aliases, *value.copies]],
        incorrect=[substitute_names(probe, x=conversion) for conversion in value.conversions],
        provided=value.provided,
    )


def make_construction_task(rng):
    """The answer builds a value from nothing."""
    value = draw_value(rng)
    return make_function_task(
        rng,
        "",
        f"actual = solve()\n{draw_result_check(rng, value, 'actual')}",
        correct=[value.expression, *(f"x = {value.expression}\nreturn {c}" for c in value.copies)],
        incorrect=[f"x = {value.expression}\nreturn {c}" for c in value.conversions],
        provided=value.provided,
    )


def make_variable_task(rng):
    """The answer is a variable computed from provided data."""
    value = draw_value(rng)
    # An answer cell must not raise, so an answer falls back on None.
    guarded = "try:\n    answer = {}\nexcept Exception:\n    answer = None"
    return make_cell_task(
        draw_result_check(rng, value, "answer"),
        correct=[f"answer = {same}" for same in ["provided", *value.list_copies("provided")]],
        incorrect=[guarded.format(substitute_names(c, x="provided")) for c in value.conversions],
        provided=join_lines(value.provided, f"provided = {value.expression}"),
        broken=["answer = ...", "answer = 'TODO'", "anwser = provided"],
    )


GENERATORS = [
    *[make_exercise_task] * 6,
    *[make_round_trip_task] * 2,
    make_argument_property_task,
    make_construction_task,
    make_variable_task,
]
