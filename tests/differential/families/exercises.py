"""Typical exercises: a computation on `x`, with correct and incorrect implementations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from differential.values.value import draw_date, draw_floats, draw_integers, draw_matrix, draw_words

EXACT = ["assert actual == expected", "assert actual == expected, 'wrong result'"]
CLOSE = [
    "assert abs(actual - expected) < 1e-9",
    "assert math.isclose(actual, expected, abs_tol=1e-9)",
    "assert round(actual, 6) == round(expected, 6)",
    "assert actual == pytest.approx(expected)",
    "np.testing.assert_almost_equal(actual, expected)",
]
SEQUENCE = [
    *EXACT,
    "assert list(actual) == expected",
    "assert isinstance(actual, list) and len(actual) == len(expected)",
]
ARRAY = [
    "np.testing.assert_allclose(actual, expected, atol=1e-9)",
    "np.testing.assert_array_almost_equal(actual, expected)",
    "assert np.allclose(actual, expected)",
    "assert actual.shape == expected.shape and (abs(actual - expected) < 1e-9).all()",
]
SERIES = [
    "pd.testing.assert_series_equal(actual, expected)",
    "pd.testing.assert_series_equal(actual, expected, check_names=False, check_dtype=False)",
    "assert actual.to_dict() == expected.to_dict()",
]
FRAME = [
    "pd.testing.assert_frame_equal(actual, expected)",
    "assert actual.shape == expected.shape and list(actual) == list(expected)",
    "assert actual.values.tolist() == expected.values.tolist()",
]


@dataclass(frozen=True)
class Exercise:
    """The first item of `correct` is an expression, with which a test gets its expected value."""

    draw_argument: Callable
    comparisons: Sequence[str]
    correct: Sequence[str]
    incorrect: Sequence[str]


def draw_count(rng):
    return rng.randint(15, 45)


def draw_sentence(rng):
    return repr(" ".join(rng.choices(draw_words(rng), k=7)))


def draw_array(rng):
    return f"np.array({rng.choice([draw_matrix(rng, 4), [draw_floats(rng, 3) for _ in 'abc']])})"


def draw_table(rng):
    teams = rng.choices(draw_words(rng, 3), k=5)
    team_column = rng.choice(["{}", "{}", "pd.Categorical({})"]).format(teams)
    score_column = rng.choice(["{}", "{}", "pd.array({}, 'Int64')"]).format(draw_integers(rng, 5))
    dates = f"pd.to_datetime({[draw_date(rng) for _ in teams]})"
    return f"pd.DataFrame({{'team': {team_column}, 'score': {score_column}, 'day': {dates}}})"


EXERCISES = [
    Exercise(
        draw_floats,
        CLOSE,
        ["sum(x) / len(x)", "statistics.fmean(x)", "np.mean(x)", "sum(map(Fraction, x)) / len(x)"],
        ["sum(x) // len(x)", "sum(x) / (len(x) - 1)", "np.mean(x, keepdims=True)", "np.median(x)"],
    ),
    Exercise(
        draw_integers,
        CLOSE,
        ["statistics.pstdev(x)", "np.std(x)", "pd.Series(x).std(ddof=0)", "np.var(x) ** 0.5"],
        ["statistics.stdev(x)", "np.std(x, dtype='float32')", "Decimal(np.std(x))", "np.var(x)"],
    ),
    Exercise(
        draw_count,
        EXACT,
        [
            "math.factorial(x)",
            "functools.reduce(operator.mul, range(1, x + 1))",
            "1 if x < 2 else x * solve(x - 1)",
            "Fraction(math.factorial(x))",
        ],
        ["math.gamma(x + 1)", "np.prod(np.arange(1, x + 1))", "math.prod(range(1, x))"],
    ),
    Exercise(
        draw_integers,
        SEQUENCE,
        ["sorted(x)", "x.sort()\nreturn x", "list(np.sort(x))", "heapq.nsmallest(len(x), x)"],
        ["x.sort()", "np.sort(x)", "sorted(x, key=str)", "tuple(sorted(x))", "print(sorted(x))"],
    ),
    Exercise(
        draw_integers,
        SEQUENCE,
        [
            "[sum(x[:i + 1]) for i in range(len(x))]",
            "np.cumsum(x).tolist()",
            "for i in range(1, len(x)):\n    x[i] += x[i - 1]\nreturn x",
        ],
        ["itertools.accumulate(x)", "np.cumsum(x, dtype='int8')", "pd.Series(x).cumsum()"],
    ),
    Exercise(
        draw_integers,
        [*EXACT, "assert bool(actual) == expected", "assert actual is expected"],
        ["any(n > 80 for n in x)", "max(x) > 80", "(np.array(x) > 80).any()"],
        ["[n for n in x if n > 80]", "(n > 80 for n in x)", "np.array(x) > 80", "min(x) > 80"],
    ),
    Exercise(
        draw_sentence,
        [*EXACT, "assert sorted(actual.items()) == sorted(expected.items())"],
        [
            "{word: x.split().count(word) for word in x.split()}",
            "collections.Counter(x.split())",
            "counts = collections.defaultdict(lambda: 0)\n"
            "for word in x.split():\n    counts[word] += 1\nreturn counts",
            "dict(zip(*np.unique(x.split(), return_counts=True)))",
        ],
        ["collections.Counter(x)", "dict.fromkeys(x.split(), 1)", "set(x.split())"],
    ),
    Exercise(
        draw_sentence,
        EXACT,
        ["' '.join(x.split()[::-1])", "' '.join(reversed(re.findall(r'\\S+', x)))"],
        ["x[::-1]", "x.split()[::-1]", "' '.join(x.split()[::-1]).encode()"],
    ),
    Exercise(
        draw_integers,
        [*EXACT, "assert actual[0] == expected[0] and actual[-1] == expected[-1]"],
        ["(min(x), max(x))", "collections.namedtuple('Range', 'low high')(min(x), max(x))"],
        ["[min(x), max(x)]", "(x[0], x[-1])", "np.percentile(x, [0, 100])", "{min(x), max(x)}"],
    ),
    Exercise(
        draw_array,
        ARRAY,
        ["x - x.mean(axis=0)", "np.apply_along_axis(lambda column: column - column.mean(), 0, x)"],
        ["x - x.mean()", "x -= x.mean(axis=0)\nreturn x", "np.matrix(x) - x.mean(axis=0)"],
    ),
    Exercise(
        draw_array,
        ARRAY,
        ["x.T @ x", "np.einsum('ij,ik->jk', x, x)", "(sparse.csr_matrix(x).T @ x)"],
        [
            "x @ x.T",
            "(x.T @ x).astype('float16')",
            "(x.T @ x).tolist()",
            "sparse.csr_array(x.T @ x)",
        ],
    ),
    Exercise(
        draw_array,
        ARRAY,
        ["np.maximum(x, 20)", "x[x < 20] = 20\nreturn x", "x.clip(20)", "np.where(x > 20, x, 20)"],
        ["x * (x > 20)", "max(x, 20)", "x[x > 20]", "pd.DataFrame(x).clip(lower=20)"],
    ),
    Exercise(
        draw_array,
        ARRAY,
        ["np.linalg.norm(x, axis=1)", "np.sqrt((x**2).sum(1))", "np.hypot.reduce(x, axis=1)"],
        ["np.linalg.norm(x)", "np.linalg.norm(x, axis=1, keepdims=True)", "abs(x).sum(1)"],
    ),
    Exercise(
        draw_array,
        ARRAY,
        ["stats.zscore(x)", "(x - x.mean(0)) / x.std(0)"],
        ["stats.zscore(x, ddof=1)", "stats.zscore(x, axis=None)", "x / x.std(0)"],
    ),
    Exercise(
        draw_table,
        SERIES,
        [
            "x.groupby('team', observed=True)['score'].sum()",
            "x.pivot_table('score', 'team', aggfunc='sum', observed=True)['score']",
            "x.set_index('team', inplace=True)\nreturn x.score.groupby(level=0).sum()",
        ],
        ["x.groupby('team').score", "x.groupby('team')[['score']].sum()", "x.team.value_counts()"],
    ),
    Exercise(
        draw_table,
        FRAME,
        ["x[x.score > 30]", "x.query('score > 30')", "x.loc[lambda rows: rows.score.gt(30)]"],
        ["x.where(x.score > 30)", "x[x.score > 30].reset_index(drop=True)", "x.score > 30"],
    ),
    Exercise(
        draw_table,
        FRAME,
        ["x.assign(year=x.day.dt.year)", "x['year'] = x['day'].dt.year\nreturn x"],
        ["x.assign(year=x.day.dt.to_period('Y'))", "x.assign(year=[day.year for day in x.day])"],
    ),
    Exercise(
        draw_table,
        FRAME,
        [
            "pd.get_dummies(x.team)",
            "pd.get_dummies(x.team, sparse=True)",
            "pd.get_dummies(x['team'], dtype=int)",
        ],
        ["pd.get_dummies(x.team, drop_first=True)", "pd.crosstab(x.index, x.team)"],
    ),
]
