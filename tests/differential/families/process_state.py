"""Tests whose result depends on global state of the process, other than names and files."""

from textwrap import indent

from differential.source_code import join_lines
from differential.task import make_function_task
from differential.values.value import draw_floats, draw_integers, draw_words


def draw_scoped_block(rng, statement, context_manager, setup, teardown):
    """Return `statement` under `context_manager`, or else between `setup` and `teardown`."""
    block = indent(statement, "    ")
    return rng.choice(
        [
            f"with {context_manager}:\n{block}",
            f"{setup}\ntry:\n{block}\nfinally:\n    {teardown}",
        ]
    )


def make_expected_warning_task(rng):
    category = rng.choice(["UserWarning", "RuntimeWarning", "DeprecationWarning", "FutureWarning"])
    number = rng.randint(1, 999)
    call = f"assert solve(-{number}) == {number}"
    tests = [
        f"with pytest.warns({category}):\n    {call}",
        f"with unittest.TestCase().assertWarns({category}):\n    {call}",
        f"""
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter('always')
            {call}
        assert [warning.category for warning in caught] == [{category}]
        """,
        f"""
        with warnings.catch_warnings(), pytest.raises({category}):
            warnings.simplefilter('error')
            solve(-{number})
        """,
    ]
    warning = f"warnings.warn('negative', {category})"
    return make_function_task(
        rng,
        "x",
        rng.choice(tests),
        correct=[
            f"{warning}\nreturn abs(x)",
            f"if x < 0:\n    warnings.warn({category}(f'got {{x}}'), stacklevel=2)\nreturn abs(x)",
        ],
        incorrect=[
            "print('Warning: negative')\nreturn abs(x)",
            "warnings.warn('negative', SyntaxWarning)\nreturn abs(x)",
            f"{warning}\n{warning}\nreturn abs(x)",
            f"raise {category}('negative')",
        ],
    )


def make_floating_point_error_task(rng):
    """The answer must avoid a floating-point error that the test turns into an exception."""
    size = rng.randint(800, 5000)
    error, argument, expected, correct, incorrect = rng.choice(
        [
            (
                "over",
                [-size, 0],
                [0, 0.5],
                ["np.exp(-np.logaddexp(0, -x))", "(1 + np.tanh(x / 2)) / 2"],
                "1 / (1 + np.exp(-x))",
            ),
            (
                "divide",
                [0, size],
                [0, 1 / size],
                ["np.divide(1, x, out=np.zeros(2), where=x != 0)", "[n and 1 / n for n in x]"],
                "np.where(x == 0, 0, 1 / x)",
            ),
            (
                "invalid",
                [-size, size**2],
                [0, size],
                ["np.sqrt(x.clip(0))", "np.sqrt(abs(x)) * (x > 0)"],
                "np.nan_to_num(np.sqrt(x))",
            ),
        ]
    )
    check = f"assert np.allclose(solve(np.array({argument}, float)), {expected})"
    tests = [
        draw_scoped_block(
            rng,
            check,
            f"np.errstate({error}='raise')",
            f"previous = np.seterr({error}='raise')",
            "np.seterr(**previous)",
        ),
        f"with warnings.catch_warnings():\n    warnings.simplefilter('error')\n    {check}",
        check,
    ]
    return make_function_task(
        rng,
        "x",
        rng.choices(tests, [3, 2, 1])[0],
        correct=[*correct, f"with np.errstate(all='ignore'):\n    return {incorrect}"],
        incorrect=[incorrect, f"list({incorrect})"],
    )


def make_decimal_context_task(rng):
    """The answer must use the decimal context of its caller, set in this cell or an earlier one."""
    setting = rng.choice([f"prec = {rng.randint(3, 12)}", "rounding = decimal.ROUND_UP"])
    numerator = rng.randint(1, 999)
    check = f"assert solve({numerator}, 1013) == Decimal({numerator}) / 1013"
    setup = f"decimal.getcontext().{setting}"
    teardown = "decimal.setcontext(decimal.Context())"
    tests = [
        [f"with decimal.localcontext() as context:\n    context.{setting}\n    {check}"],
        [f"{setup}\ntry:\n    {check}\nfinally:\n    {teardown}"],
        [f"{setup}\n{check}", f"try:\n    {check}\nfinally:\n    {teardown}"],
    ]
    return make_function_task(
        rng,
        "a, b",
        *rng.choice(tests),
        correct=["Decimal(a) / Decimal(b)", "decimal.getcontext().divide(a, b)"],
        incorrect=["decimal.Context(prec=28).divide(a, b)", "Decimal(a / b)", "+Decimal(a / b)"],
    )


def make_print_options_task(rng):
    precision, numbers = rng.randint(1, 4), f"np.array({draw_floats(rng)}) / 7"
    argument, *scope = rng.choice(
        [
            (
                numbers,
                f"np.printoptions(precision={precision})",
                f"np.set_printoptions(precision={precision})",
                "np.set_printoptions(precision=8)",
            ),
            (
                f"pd.Series({numbers})",
                f"pd.option_context('display.precision', {precision})",
                f"pd.set_option('display.precision', {precision})",
                "pd.reset_option('display.precision')",
            ),
        ]
    )
    check = draw_scoped_block(rng, "assert solve(data) == str(data)", *scope)
    return make_function_task(
        rng,
        "x",
        f"data = {argument}\n{check}",
        correct=["str(x)", "f'{x}'", "'%s' % (x,)"],
        incorrect=["str(x.round(6))", "str(x.tolist())", "repr(x)"],
    )


def make_leaked_state_task(rng):
    """The answer must restore a setting that it changes."""
    getter, change, context_manager = rng.choice(
        [
            ("np.geterr()", "np.seterr(all='ignore')", "np.errstate()"),
            ("np.get_printoptions()", "np.set_printoptions(precision=2)", "np.printoptions()"),
            (
                "decimal.getcontext().prec",
                "decimal.getcontext().prec += 1",
                "decimal.localcontext()",
            ),
            (
                "list(warnings.filters)",
                "warnings.filterwarnings('ignore', 'slow')",
                "warnings.catch_warnings()",
            ),
        ]
    )
    number = rng.randint(1, 999)
    return make_function_task(
        rng,
        "x",
        f"before = {getter}\nassert solve({number}) == {2 * number}\nassert {getter} == before",
        correct=[f"with {context_manager}:\n    {change}\n    return 2 * x", "x + x"],
        incorrect=[f"{change}\nreturn 2 * x", f"{change}\ndef solve(x):\n    return 2 * x"],
    )


def make_global_seed_task(rng):
    """The answer must draw from the global generator that the test seeds."""
    module, unrelated = rng.choice(
        [("random", "random.Random()"), ("np.random", "np.random.default_rng()")]
    )
    seed = f"{module}.seed({rng.randrange(1000)})"
    draw = f"[{module}.random() for _ in range(count)]"
    count = rng.randint(2, 6)
    tests = [
        f"{seed}\nfirst = solve({count})\n{seed}\nassert solve({count}) == first",
        f"{seed}\nexpected = {draw.replace('count', str(count))}\n{seed}\n"
        f"assert solve({count}) == expected",
        f"{seed}\nassert solve({count}) != solve({count})",
        f"{seed}\nfirst = solve({count})\nassert {module}.random() not in first",
    ]
    return make_function_task(
        rng,
        "count",
        rng.choice(tests),
        correct=[draw, f"[{module}.uniform(0, 1) for _ in range(count)]"],
        incorrect=[f"{module}.seed(1000)\nreturn {draw}", draw.replace(module, unrelated)],
    )


def make_generator_argument_task(rng):
    """The answer must draw from the generator that it is given, and advance it."""
    constructor = rng.choice(["random.Random", "np.random.default_rng", "np.random.RandomState"])
    generator = f"{constructor}({rng.randrange(1000)})"
    tests = [
        f"assert solve({generator}) == {generator}.random()",
        f"source = {generator}\nassert solve(source) != solve(source)",
        f"source, twin = {generator}, {generator}\nsolve(source)\ntwin.random()\n"
        "assert source.random() == twin.random()",
    ]
    return make_function_task(
        rng,
        "generator",
        rng.choice(tests),
        correct=["generator.random()", "float(generator.uniform(0, 1))"],
        incorrect=[
            "copy.deepcopy(generator).random()",
            "generator.random()\nreturn generator.random()",
            f"{constructor}(1000).random()",
        ],
    )


def make_random_input_task(rng):
    """The test draws unseeded inputs, and its verdict does not depend on the draw."""
    draw = rng.choice(["random.random()", "np.random.rand()", "np.random.default_rng().random()"])
    factor = rng.randint(2, 99)
    test = f"""
        for _ in range({rng.randint(2, 20)}):
            number = 2 + {draw}
            assert math.isclose(solve(number), {factor} * number**2)
    """
    return make_function_task(
        rng,
        "x",
        test,
        correct=[f"{factor} * x * x", f"np.square(x) * {factor}", f"math.pow(x, 2) * {factor}"],
        incorrect=[f"({factor} * x) ** 2", f"np.random.seed(0)\nreturn {factor} * x"],
    )


def make_patched_function_task(rng):
    """The test bans a library function by replacing or deleting it."""
    target, argument, expected, manual = rng.choice(
        [
            ("math.hypot", "*x", "sum(n * n for n in x) ** 0.5", "math.dist(x, [0] * len(x))"),
            ("statistics.mean", "x", "sum(x) / len(x)", "math.fsum(x) / len(x)"),
            ("np.mean", "x", "sum(x) / len(x)", "np.array(x).sum() / len(x)"),
            ("np.linalg.norm", "x", "sum(n * n for n in x) ** 0.5", "np.sqrt(np.dot(x, x))"),
        ]
    )
    module, name = target.rsplit(".", 1)
    check = "assert abs(solve(data) - expected) < 1e-9"
    banned = draw_scoped_block(
        rng,
        check,
        f"mock.patch.object({module}, '{name}', side_effect=AssertionError('banned'))",
        f"original = {target}\n" + rng.choice([f"del {target}", f"{target} = None"]),
        f"{target} = original",
    )
    observed = f"with mock.patch.object({module}, '{name}', wraps={target}) as spy:\n    {check}"
    test = join_lines(
        f"data = {draw_integers(rng)}\nexpected = (lambda x: {expected})(data)",
        rng.choice([banned, banned, f"{observed}\nassert not spy.called"]),
    )
    return make_function_task(
        rng,
        "x",
        test,
        correct=[expected, manual],
        incorrect=[
            f"{target}({argument})",
            f"helper = {target}\ndef solve(x):\n    return helper({argument})",
        ],
    )


def make_captured_output_task(rng):
    words = draw_words(rng)
    capture = draw_scoped_block(
        rng,
        f"solve({words})",
        rng.choice(["contextlib.redirect_stdout(stream)", "mock.patch('sys.stdout', stream)"]),
        "previous, sys.stdout = sys.stdout, stream",
        "sys.stdout = previous",
    )
    check = rng.choice([f".split() == {words}", f" == {' '.join(words)!r} + '\\n'"])
    return make_function_task(
        rng,
        "words",
        f"stream = io.StringIO()\n{capture}\nassert stream.getvalue(){check}",
        correct=["print(*words)", "sys.stdout.write(' '.join(words) + '\\n')"],
        incorrect=[
            "' '.join(words)",
            "print(words)",
            "for word in words:\n    print(word)",
            "def solve(words, output=sys.stdout):\n    print(*words, file=output)",
        ],
    )


def make_patched_input_task(rng):
    """The test replaces something that the answer reads from its environment."""
    number = rng.randint(1, 999)
    patch, reader = rng.choice(
        [
            (f"mock.patch.dict(os.environ, LIMIT='{number}')", "os.environ.get('LIMIT', '0')"),
            (f"mock.patch('sys.stdin', io.StringIO('{number}'))", "sys.stdin.read()"),
            (f"mock.patch('builtins.input', return_value='{number}')", "input('Number: ')"),
            (f"mock.patch('random.randint', return_value={number})", "random.randint(-9, -1)"),
        ]
    )
    return make_function_task(
        rng,
        "",
        f"with {patch}:\n    assert solve() == {number}",
        correct=[f"int({reader})", f"round(float({reader}))"],
        incorrect=[reader, f"int({reader}) + 1"],
    )


def make_logging_task(rng):
    level, word = rng.choice(["warning", "error"]), draw_words(rng)[0]
    test = f"""
        with unittest.TestCase().assertLogs('course') as logs:
            solve({word!r})
        assert logs.output == ['{level.upper()}:course:{word}']
    """
    logger = "logging.getLogger('course')"
    return make_function_task(
        rng,
        "message",
        test,
        correct=[f"{logger}.{level}(message)", f"{logger}.{level}('%s', message)"],
        incorrect=[f"{logger}.info(message)", "print(message)"],
    )


GENERATORS = [
    *[make_floating_point_error_task, make_patched_function_task] * 2,
    make_expected_warning_task,
    make_decimal_context_task,
    make_print_options_task,
    make_leaked_state_task,
    make_global_seed_task,
    make_generator_argument_task,
    make_random_input_task,
    make_captured_output_task,
    make_patched_input_task,
    make_logging_task,
]
