"""SciPy sparse matrices and result objects."""

from differential.values.value import Value, draw_floats, draw_integers


def draw_sparse_matrix(rng):
    rows = [[rng.choice([0, 0, entry]) for entry in draw_integers(rng, 3)] for _ in range(3)]
    rows[0][0] = rng.randint(1, 9)
    storage_format = rng.choice(["csr", "csr", "csc", "coo", "lil", "dok", "dia", "bsr"])
    constructor = f"sparse.{storage_format}_{rng.choice(['matrix', 'array'])}"
    mutations = ["x[0, 0] = -1"] if storage_format in {"lil", "dok"} else ["x.data[...] *= 2"]
    return Value(
        f"{constructor}(np.array({rows}, {rng.choice(['int64', 'float64', 'float32'])!r}))",
        "np.testing.assert_array_equal(actual.toarray(), expected.toarray())",
        [
            *["x.format", "x.nnz", "str(x.dtype)", "type(x).__name__", "sparse.issparse(x)"],
            *["(x * x).toarray().tolist()", "x.sum(axis=0).shape"],
        ],
        copies=["x.copy()", "copy.deepcopy(x)"],
        conversions=["x.tocsr()", "x.tocoo()", "x.toarray()", "x.T", "sparse.csr_array(x)"],
        mutation=rng.choice([*mutations, *mutations, "x.resize((4, 4))"]),
        aliases=["x", "x.asformat(x.format)", "type(x)(x)"],
    )


def draw_test_result(rng):
    function = rng.choice(["ttest_ind", "pearsonr", "linregress", "ks_2samp", "spearmanr"])
    return Value(
        f"stats.{function}({draw_floats(rng, 5)}, {draw_floats(rng, 5)})",
        "np.testing.assert_allclose(tuple(actual), tuple(expected))",
        ["float(x.pvalue)", "float(x[0])", "len(x)", "type(x).__name__", "isinstance(x, tuple)"],
        copies=["x", "[x][0]"],
        conversions=["tuple(x)", "list(x)", "x.pvalue", "x[::-1]"],
    )


def draw_optimize_result(rng):
    return Value(
        f"optimize.minimize_scalar(lambda t: (t - {rng.randint(1, 99)}) ** 2 + 1)",
        "assert abs(actual.fun - expected.fun) < 1e-6",
        ["float(x.fun)", "bool(x['success'])", "sorted(x)", "isinstance(x, dict)"],
        copies=["copy.deepcopy(x)", "optimize.OptimizeResult(x)"],
        conversions=["dict(x)", "x.fun"],
        mutation=rng.choice(["x.fun += 1", "x['fun'] = 0"]),
    )


def draw_distribution(rng):
    return Value(
        f"stats.{rng.choice(['norm', 'expon', 'uniform'])}{tuple(draw_integers(rng, 2))}",
        "assert actual.mean() == expected.mean() and actual.std() == expected.std()",
        ["float(x.cdf(60))", "x.args", "x.dist.name", "x.rvs(2, random_state=1).tolist()"],
        copies=["x", "x.dist(*x.args)", "copy.copy(x)"],
        conversions=["x.dist", "x.dist(*x.args[::-1])", "stats.norm(x.mean(), x.std())"],
    )


MUTABLE = [draw_sparse_matrix, draw_sparse_matrix, draw_optimize_result]
IMMUTABLE = [draw_test_result, draw_distribution]
