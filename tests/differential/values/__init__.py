"""Random values from each library. See `Value` for what a test can do with one."""

from differential.values import builtin_values, numpy_values, pandas_values, scipy_values

MODULES = [builtin_values, numpy_values, pandas_values, scipy_values]
MUTABLE = [generator for module in MODULES for generator in module.MUTABLE]
IMMUTABLE = [generator for module in MODULES for generator in module.IMMUTABLE]


def draw_value(rng):
    return rng.choice(MUTABLE + IMMUTABLE)(rng)


def draw_mutable_value(rng):
    return rng.choice(MUTABLE)(rng)
