"""NumPy arrays and scalars."""

from differential.values.value import Value, draw_date, draw_integers, draw_matrix, draw_words

EQUALITY = "np.testing.assert_array_equal(actual, expected)"
NUMERIC_DTYPES = [
    *["float64", "int64"] * 4,
    *["float32", "float16", "longdouble", "int8", "int32", "uint8", "uint64", "complex128"],
    *[">i4", ">f8", "object"],
]
LAYOUTS = [
    *["{}"] * 5,
    *["{}.T", "{}[::-1]", "{}[:, ::2]", "{}[1:, 1:]", "{}.ravel()", "{}[:, 0]", "{}[:, :, None]"],
    "np.asfortranarray({})",
]
PROBES = ["str(x.dtype)", "x.shape", "x.tolist()", "repr(x)", "type(x).__name__", "x.nbytes"]
LAYOUT_PROBES = ["x.flags.c_contiguous", "x.flags.f_contiguous", "x.flags.writeable", "x.strides"]
COPIES = ["x.copy()", "copy.deepcopy(x)", "np.array(x, subok=True)", "x.astype(x.dtype)"]
ALIASES = ["x", "x[...]", "x.view()", "np.asanyarray(x)", "x.reshape(x.shape)"]
CONVERSIONS = ["x.tolist()", "np.array(x.tolist())", "x.ravel()", "np.ascontiguousarray(x)"]


def draw_numeric_array(rng):
    matrix = f"np.array({draw_matrix(rng, 3, rng.randint(3, 4))}, {rng.choice(NUMERIC_DTYPES)!r})"
    return Value(
        rng.choice(LAYOUTS).format(matrix),
        rng.choice([EQUALITY, "assert np.array_equal(actual, expected)"]),
        [*PROBES, *LAYOUT_PROBES, "x.ravel('K').tolist()", "x.base is None"],
        copies=[*COPIES, "np.copy(x)", "x * 1"],
        conversions=[*CONVERSIONS, "x.astype('complex64')", "np.squeeze(x)", "x.T"],
        mutation=rng.choice(["x[0] = 0", "x[...] += 1", "x.fill(0)", "x.flat[1] = 101"]),
        aliases=ALIASES,
    )


def draw_special_array(rng):
    integers, words = draw_integers(rng, 4), draw_words(rng, 4)
    records = f"np.array({list(zip(words, integers, strict=True))}, [('name', 'U5'), ('n', 'i2')])"
    expression = rng.choice(
        [
            f"np.array({words})",
            f"np.array({[word.encode() for word in words]})",
            f"np.array([{integers[0]}, None, {words[0]!r}, 2.5], dtype=object)",
            f"np.array([True, False, *(np.array({integers}) > 50)])",
            f"np.array([{integers[0]}, np.nan, -0.0, np.inf])",
            f"np.datetime64('{draw_date(rng)}') + np.array({integers})",
            f"np.array({integers}, 'timedelta64[{rng.choice(['s', 'ms', 'D'])}]')",
            f"np.array({draw_matrix(rng)}).view(np.matrix)",
            records,
            f"{records}.view(np.recarray)",
        ]
    )
    return Value(
        expression, EQUALITY, PROBES[:2] + PROBES[3:], COPIES, CONVERSIONS, "x[0] = x[1]", ALIASES
    )


def draw_masked_array(rng):
    mask = [False, False, *rng.sample([True, True, False, False], 3)]
    options = rng.choice(["", ", fill_value=-1", ", hard_mask=True", ", dtype=float"])
    return Value(
        f"np.ma.array({draw_integers(rng, 5)}, mask={mask}{options})",
        "assert actual.tolist() == expected.tolist()",
        [*PROBES, "x.filled().tolist()", "x.data.tolist()", "x.hardmask", "float(x.mean())"],
        copies=COPIES,
        conversions=["np.asarray(x)", "x.filled(0)", "x.compressed()", "np.ma.array(x.data)"],
        mutation=rng.choice(["x[0] = np.ma.masked", "x[1] = 0", "x.mask[0] = True"]),
        aliases=ALIASES,
    )


def draw_immutable_array(rng):
    integer = rng.randint(1, 99)
    scalar_type = rng.choice(["float16", "float32", "float64", "int8", "uint64", "bool_", "str_"])
    expression = rng.choice(
        [
            *[f"np.{scalar_type}({integer})"] * 3,
            f"np.longdouble({integer}) / 7",
            f"np.datetime64('{draw_date(rng)}')",
            f"np.array({integer / 4})",
            f"np.empty((0, {integer}), {rng.choice(NUMERIC_DTYPES)!r})",
            f"np.broadcast_to({draw_integers(rng, 3)}, (2, 3))",
            f"np.frombuffer(bytes({draw_integers(rng)}), 'uint8')",
        ]
    )
    return Value(
        expression,
        EQUALITY,
        [*PROBES, "x.flags.writeable", "isinstance(x, float)", "np.isscalar(x)"],
        copies=["x", "x.copy()", "copy.copy(x)"],
        conversions=[*CONVERSIONS, "np.asarray(x)", "x[()]"],
    )


MUTABLE = [*[draw_numeric_array] * 4, draw_special_array, draw_special_array, draw_masked_array]
IMMUTABLE = [draw_immutable_array] * 2
