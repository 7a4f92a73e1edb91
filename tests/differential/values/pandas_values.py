"""Pandas frames, series, indexes and scalars."""

from differential.values.value import Value, draw_date, draw_floats, draw_integers, draw_words

ROW_COUNT = 4
PROBES = ["repr(x)", "x.shape", "type(x).__name__"]
TABLE_PROBES = [
    *PROBES,
    *["repr(x.index)", "list(x.index.names)", "repr(getattr(x.index, 'freq', None))"],
    *["repr(x.dtypes)", "x.isna().to_numpy().tolist()", "x.to_csv()", "x.attrs"],
]
COPIES = ["x.copy()", "copy.deepcopy(x)", "x.copy(deep=True)"]
ALIASES = ["x", "x", "x.copy(deep=False)", "x[:]", "x.pipe(lambda table: table)"]
CONVERSIONS = ["x.reset_index(drop=True)", "x.dropna()", "x.convert_dtypes()", "x.astype(object)"]
# The first two rows of every column differ, so each of these changes the value.
MUTATIONS = ["x.iloc[0] = x.iloc[1]", "x.index = list('pqrs')", "x.drop(x.index[0], inplace=True)"]


def draw_column(rng):
    """Return an expression for `ROW_COUNT` values of a random dtype."""
    integers, words = draw_integers(rng, ROW_COUNT), draw_words(rng, ROW_COUNT)
    dates = f"pd.to_datetime({[draw_date(rng) for _ in range(ROW_COUNT)]})"
    return rng.choice(
        [
            *[f"{integers}", f"{draw_floats(rng, ROW_COUNT)}", f"{words}"] * 3,
            f"{[*draw_floats(rng, 3), None]}",
            f"np.array({integers}, {rng.choice(['int8', 'float32', 'uint16'])!r})",
            f"pd.Categorical({words}, {[*words[::-1], 'unused']}, ordered={rng.random() < 0.5})",
            f"pd.array({[*integers[:3], None]}, {rng.choice(['Int64', 'UInt8', 'Float64'])!r})",
            "pd.array([True, False, None, True], 'boolean')",
            f"pd.array({[*words[:3], None]}, 'string')",
            f"pd.arrays.SparseArray({[0, integers[0], 0, integers[1]]})",
            f"pd.cut({[1, 99, *integers[:2]]}, [0, 50, 100])",
            f"pd.to_timedelta({integers}, unit='h')",
            f"[{integers[0]}, {words[0]!r}, None, Decimal('1.50')]",
            dates,
            f"{dates}.tz_localize('UTC').tz_convert('Asia/Tokyo')",
            f"{dates}.to_period('D')",
        ]
    )


def draw_index_expression(rng):
    integers, words = draw_integers(rng, ROW_COUNT), draw_words(rng, ROW_COUNT)
    return rng.choice(
        [
            *[f"pd.RangeIndex({ROW_COUNT})"] * 3,
            f"pd.RangeIndex({integers[0]}, {integers[0] + 2 * ROW_COUNT}, 2)",
            f"pd.Index({integers}, name='id')",
            f"pd.Index({words})",
            f"pd.Index({[*words[:3], words[2]]})",
            f"pd.CategoricalIndex({words})",
            f"pd.date_range('{draw_date(rng)}', periods=4, freq={rng.choice(['D', 'MS', 'B'])!r})",
            f"pd.period_range('{draw_date(rng)}', periods=4, freq='M')",
            f"pd.interval_range({integers[0]}, periods=4)",
            f"pd.MultiIndex.from_product([{words[:2]}, {integers[:2]}], names=['kind', 'n'])",
        ]
    )


def draw_series(rng):
    name = rng.choice([None, "score", 3, ("a", 1)])
    return Value(
        f"pd.Series({draw_column(rng)}, index={draw_index_expression(rng)}, name={name!r})",
        rng.choice(
            ["pd.testing.assert_series_equal(actual, expected)", "assert expected.equals(actual)"]
        ),
        [*TABLE_PROBES, "x.name", "repr(x.tolist())"],
        copies=COPIES,
        conversions=[*CONVERSIONS, "x.rename(None)", "x.to_frame()", "pd.Series(x.to_numpy())"],
        mutation=rng.choice(MUTATIONS),
        aliases=ALIASES,
    )


def draw_frame(rng):
    columns = ", ".join(f"{name!r}: {draw_column(rng)}" for name in "abc"[: rng.randint(1, 3)])
    suffix = rng.choice(["", "", "", ".rename_axis(columns='field')", ".add_prefix('raw ')"])
    return Value(
        f"pd.DataFrame({{{columns}}}, index={draw_index_expression(rng)}){suffix}",
        rng.choice(
            ["pd.testing.assert_frame_equal(actual, expected)", "assert expected.equals(actual)"]
        ),
        [*TABLE_PROBES, "list(x.columns)", "x.columns.name"],
        copies=[*COPIES, "x.assign()"],
        conversions=[*CONVERSIONS, "x.T.T", "pd.DataFrame(x.to_dict('list'))", "x.iloc[:, ::-1]"],
        mutation=rng.choice([*MUTATIONS, "x['new'] = 1", "x[x.columns[0]] = 0"]),
        aliases=ALIASES,
    )


def draw_index(rng):
    return Value(
        draw_index_expression(rng),
        "pd.testing.assert_index_equal(actual, expected)",
        [*PROBES, "list(x.names)", "x.is_unique", "repr(getattr(x, 'freq', None))"],
        copies=["x.copy()", "copy.deepcopy(x)"],
        conversions=["pd.Index(list(x))", "x.unique()", "x.sort_values()", "x.to_series()"],
        mutation="x.names = [f'level{level}' for level in range(x.nlevels)]",
    )


def draw_scalar(rng):
    date, integer = draw_date(rng), rng.randint(1, 99)
    expressions = [
        *[f"pd.Timestamp('{date}', tz='UTC')", f"pd.Timestamp('{date} 01:02:03.0000000{integer}')"],
        *[f"pd.Timedelta({integer})", f"pd.Period('{date}', 'Q')", f"pd.Interval(0, {integer})"],
        *[f"[{integer}, pd.NA]", f"[{integer}, pd.NaT]", f"pd.offsets.BDay({integer})"],
    ]
    return Value(
        rng.choice(expressions),
        "assert actual == expected",
        ["repr(x)", "type(x).__name__"],
        copies=["x", "copy.deepcopy(x)"],
        conversions=["str(x)", "x.to_numpy()", "pd.Series([x]).iloc[0]"],
    )


MUTABLE = [draw_series, draw_series, draw_frame, draw_frame, draw_frame, draw_index]
IMMUTABLE = [draw_scalar]
