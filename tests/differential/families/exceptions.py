"""Tests that expect an exception, or pass one through the answer."""

from differential.source_code import define_function, join_lines
from differential.task import make_cell_task, make_function_task
from differential.values import draw_value
from differential.values.value import draw_integers, draw_words

BUILTIN_TYPES = ["ValueError", "TypeError", "KeyError", "IndexError", "ZeroDivisionError"]
BUILTIN_TYPES += ["RuntimeError", "StopIteration", "OverflowError", "FileNotFoundError"]
BUILTIN_TYPES += ["AssertionError", "NotImplementedError", "AttributeError"]
LIBRARY_TYPES = ["np.linalg.LinAlgError", "statistics.StatisticsError", "pd.errors.MergeError"]
LIBRARY_TYPES += ["decimal.InvalidOperation"]


def draw_exception_type(rng):
    """Return the name of an exception type, and the provided code that defines it."""
    if rng.random() < 0.25:
        base = rng.choice(["Exception", "ValueError", "LookupError"])
        return "ProvidedError", f"class ProvidedError({base}):\n    pass"
    return rng.choice(BUILTIN_TYPES + LIBRARY_TYPES), ""


def draw_raises_check(rng, exception_type, call, condition=None):
    """Return statements that expect `call` to raise an `error` that satisfies `condition`."""
    assertion = f"assert {condition}" if condition else "pass"
    checks = [
        f"try:\n    {call}\nexcept {exception_type} as error:\n    {assertion}\n"
        "else:\n    raise AssertionError('no exception')",
        f"with pytest.raises({exception_type}) as info:\n    {call}\n"
        f"error = info.value\n{assertion}",
        f"with unittest.TestCase().assertRaises({exception_type}) as info:\n    {call}\n"
        f"error = info.exception\n{assertion}",
    ]
    if condition is None:
        checks += [
            f"np.testing.assert_raises({exception_type}, lambda: {call})",
            f"with np.testing.assert_raises({exception_type}):\n    {call}",
        ]
    return rng.choice(checks)


def make_validation_task(rng):
    exception_type, provided = draw_exception_type(rng)
    number = rng.randint(1, 999)
    condition = rng.choice([None, None, "'negative' in str(error)", "error.args == ('negative',)"])
    test = join_lines(
        f"assert solve({number}) == {number + 1}",
        draw_raises_check(rng, exception_type, f"solve(-{number})", condition),
    )
    body = "if x < 0:\n    {}\nreturn x + 1"
    subclass = f"class Helper({exception_type}):\n    pass"
    return make_function_task(
        rng,
        "x",
        test,
        correct=[
            body.format(f"raise {exception_type}('negative')"),
            join_lines(subclass, define_function("x", body.format("raise Helper('negative')"))),
        ],
        incorrect=[
            body.format(f"return {exception_type}('negative')"),
            body.format(f"raise {rng.choice([*BUILTIN_TYPES, 'Exception'])}('negative')"),
            body.format(f"raise {exception_type}"),
            body.format("print('negative')"),
        ],
        provided=provided,
    )


def make_library_error_task(rng):
    """An exception from a library must reach the test, which may catch a base class of it."""
    number, word = rng.randint(2, 99), draw_words(rng)[0]
    expression, argument, exception_types = rng.choice(
        [
            ("np.linalg.inv(x)", f"np.ones((2, 2)) * {number}", ["np.linalg.LinAlgError"]),
            ("np.sum([1], axis=x)", number, ["np.exceptions.AxisError", "IndexError"]),
            ("json.loads(x)", repr(word), ["json.JSONDecodeError", "ValueError"]),
            ("x.encode('utf-16').decode()", repr(word), ["UnicodeDecodeError", "ValueError"]),
            ("Decimal(x) / 0", number, ["decimal.DivisionByZero", "ZeroDivisionError"]),
            ("pd.Series([1])[x]", repr(word), ["KeyError", "LookupError"]),
            ("pd.to_datetime(x)", repr(word), ["ValueError"]),
            ("optimize.brentq(math.exp, 0, x)", number, ["ValueError"]),
            ("open(x)", f"'absent{number}.csv'", ["FileNotFoundError", "OSError"]),
            ("next(iter(range(x, 0)))", number, ["StopIteration"]),
        ]
    )
    handled = f"try:\n    return {expression}\nexcept Exception as error:\n    "
    return make_function_task(
        rng,
        "x",
        draw_raises_check(rng, rng.choice(exception_types), f"solve({argument})"),
        correct=[expression, f"{handled}print(error)\n    raise"],
        incorrect=[f"{handled}return None", f"{handled}raise RuntimeError('failed') from error"],
    )


def make_chained_error_task(rng):
    exception_type, provided = draw_exception_type(rng)
    condition = rng.choice(
        [
            "isinstance(error.__cause__, KeyError)",
            "error.__cause__.args == ('absent',)",
            "isinstance(error.__context__, KeyError)",
            "error.__suppress_context__",
        ]
    )
    call = f"solve({dict.fromkeys(draw_words(rng, 2), 1)}, 'absent')"
    raising = f"raise {exception_type}(key)"
    handled = f"try:\n    return table[key]\nexcept KeyError as error:\n    {raising}"
    return make_function_task(
        rng,
        "table, key",
        draw_raises_check(rng, exception_type, call, condition),
        correct=[f"{handled} from error", f"{raising} from KeyError(key)"],
        incorrect=[handled, f"{handled} from None", f"if key not in table:\n    {raising}"],
        provided=provided,
    )


def make_custom_error_task(rng):
    """The answer defines an exception class that carries a value."""
    value, base = draw_value(rng), rng.choice(["ValueError", "LookupError", "ArithmeticError"])
    template = """
        class Solver({}):
            def __init__(self, payload, reason):
                {}
                self.payload = {}
        def solve(x):
            raise Solver(x, 'rejected')
    """
    test = f"""
        caught = None
        try:
            solve({value.expression})
        except {rng.choice([base, "Solver"])} as error:
            caught = error
        assert isinstance(caught, {base}) and str(caught) == 'rejected'
        {value.assert_equal("caught.payload")}
    """
    initializer = "super().__init__(reason)"
    return make_cell_task(
        test,
        correct=[
            template.format(base, initializer, "payload"),
            template.format(base, "self.args = (reason,)", value.list_copies("payload")[0]),
        ],
        incorrect=[
            template.format("Exception", initializer, "payload"),
            template.format(base, "self.reason = reason", "payload"),
            template.format(base, initializer, "reason"),
        ],
        provided=value.provided,
    )


def make_callback_error_task(rng):
    """The answer must handle one type of exception from a callback, and propagate any other."""
    exception_type, provided = draw_exception_type(rng)
    default = rng.randint(1, 999)
    test = join_lines(
        "def fail(error):\n    raise error",
        f"assert solve(lambda: fail({exception_type}('expected')), {default}) == {default}",
        "original = EOFError('unexpected')",
        draw_raises_check(
            rng,
            "EOFError",
            "solve(lambda: fail(original), 0)",
            rng.choice([None, "error is original"]),
        ),
    )
    handled = "try:\n    return f()\nexcept {}:\n    return default"
    return make_function_task(
        rng,
        "f, default",
        test,
        correct=[
            handled.format(exception_type),
            f"with contextlib.suppress({exception_type}):\n    return f()\nreturn default",
        ],
        incorrect=[
            handled.format("Exception"),
            "f() or default",
            handled.format(exception_type)
            + "\nexcept EOFError as error:\n    raise EOFError(error)",
        ],
        provided=provided,
    )


def make_exhausted_iterator_task(rng):
    numbers = draw_integers(rng, 2)
    test = join_lines(
        f"iterator = solve({numbers})\nassert [next(iterator), next(iterator)] == {numbers}",
        draw_raises_check(
            rng, "StopIteration", "next(iterator)", rng.choice([None, "error.value == 2"])
        ),
    )
    return make_function_task(
        rng,
        "x",
        test,
        correct=["yield from x\nreturn len(x)", "for n in x:\n    yield n\nreturn 2", "iter(x)"],
        incorrect=["yield from x\nraise StopIteration(2)", "itertools.cycle(x)", "list(x)"],
    )


GENERATORS = [
    *[make_validation_task] * 2,
    make_library_error_task,
    make_chained_error_task,
    make_custom_error_task,
    make_callback_error_task,
    make_exhausted_iterator_task,
]
