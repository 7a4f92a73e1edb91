"""Known right and wrong answers to `scaled_basis`."""

import numpy as np


# %% right: broadcasting about the centre
def scaled_basis(data_inputs, degree, low, high):
    u = (data_inputs - (low + high) / 2) / ((high - low) / 2)
    return u[:, None] ** np.arange(degree + 1)


# %% right: a column at a time
def scaled_basis(data_inputs, degree, low, high):
    matrix = np.ones((len(data_inputs), degree + 1))
    for k in range(1, degree + 1):
        matrix[:, k] = matrix[:, k - 1] * (2 * data_inputs - low - high) / (high - low)
    return matrix


# %% right: NumPy's polynomial helpers
from numpy.polynomial import polynomial, polyutils


def scaled_basis(data_inputs, degree, low, high):
    return polynomial.polyvander(polyutils.mapdomain(data_inputs, [low, high], [-1, 1]), degree)


# %% right: nested lists and a helper
def rescale(x, low, high):
    return -1 + 2 * (x - low) / (high - low)


def scaled_basis(data_inputs, degree, low, high):
    return [[rescale(x, low, high) ** k for k in range(degree + 1)] for x in data_inputs]


# %% right: stacked columns
def scaled_basis(data_inputs, degree, low, high):
    u = 2.0 * (np.asarray(data_inputs, float).ravel() - low) / (high - low) - 1.0
    return np.column_stack([np.power(u, k) for k in range(degree + 1)])


# %% right: a fitted line and a cumulative product
def scaled_basis(data_inputs, degree, low, high):
    slope, intercept = np.polyfit([low, high], [-1, 1], 1)
    factors = np.tile(slope * data_inputs + intercept, (degree + 1, 1)).T
    factors[:, 0] = 1
    return np.cumprod(factors, axis=1)


# %% right: a check on its arguments and an outer power
def scaled_basis(data_inputs, degree, low, high):
    if degree < 0 or not low < high:
        raise ValueError("bad degree or range")
    return np.power.outer((data_inputs - low) * (2 / (high - low)) - 1, range(degree + 1))


# %% wrong: one column short
# mistake: too few columns
def scaled_basis(data_inputs, degree, low, high):
    return np.vander(2 * (data_inputs - low) / (high - low) - 1, degree, increasing=True)


# %% wrong: starts at the first power
# mistake: no constant column
def scaled_basis(data_inputs, degree, low, high):
    u = 2 * (data_inputs - low) / (high - low) - 1
    return u[:, None] ** np.arange(1, degree + 2)


# %% wrong: vander's default order
# mistake: falling powers
def scaled_basis(data_inputs, degree, low, high):
    return np.vander(2 * (data_inputs - low) / (high - low) - 1, degree + 1)


# %% wrong: a row for each power
# mistake: transposed
def scaled_basis(data_inputs, degree, low, high):
    u = 2 * (data_inputs - low) / (high - low) - 1
    return np.array([u**k for k in range(degree + 1)])


# %% wrong: scales, then uses the raw inputs
# mistake: not scaled
def scaled_basis(data_inputs, degree, low, high):
    u = 2 * (data_inputs - low) / (high - low) - 1
    return np.vander(data_inputs, degree + 1, increasing=True)


# %% wrong: the unit interval
# mistake: scaled to [0, 1]
def scaled_basis(data_inputs, degree, low, high):
    return np.vander((data_inputs - low) / (high - low), degree + 1, increasing=True)


# %% wrong: its own minimum and maximum
# mistake: scaled by the inputs' range
def scaled_basis(data_inputs, degree, low, high):
    u = 2 * (data_inputs - data_inputs.min()) / np.ptp(data_inputs) - 1
    return np.vander(u, degree + 1, increasing=True)


# %% wrong: interp clips
# mistake: clipped
def scaled_basis(data_inputs, degree, low, high):
    return np.vander(np.interp(data_inputs, [low, high], [-1, 1]), degree + 1, increasing=True)


# %% wrong: keeps the inputs' dtype
def scaled_basis(data_inputs, degree, low, high):
    u = 2 * (data_inputs - low) / (high - low) - 1
    matrix = np.zeros((len(u), degree + 1), dtype=data_inputs.dtype)
    for k in range(degree + 1):
        matrix[:, k] = u**k
    return matrix


# %% wrong: shifts its argument
# mistake: changed an argument
def scaled_basis(data_inputs, degree, low, high):
    data_inputs -= low
    return np.vander(2 * data_inputs / (high - low) - 1, degree + 1, increasing=True)


# %% wrong: always has a linear column
# mistake: too many columns
def scaled_basis(data_inputs, degree, low, high):
    u = 2 * (data_inputs - low) / (high - low) - 1
    return np.column_stack([np.ones(len(u)), u] + [u**k for k in range(2, degree + 1)])


# %% wrong: the centre by floor division
def scaled_basis(data_inputs, degree, low, high):
    u = (data_inputs - (low + high) // 2) / ((high - low) / 2)
    return np.vander(u, degree + 1, increasing=True)


# %% wrong: guards against dividing by zero
def scaled_basis(data_inputs, degree, low, high):
    u = 2 * (data_inputs - low) / (high - low + 1e-4) - 1
    return np.vander(u, degree + 1, increasing=True)


# %% wrong: a zero bound taken for a missing one
def scaled_basis(data_inputs, degree, low, high):
    low, high = low or data_inputs.min(), high or data_inputs.max()
    return np.vander(2 * (data_inputs - low) / (high - low) - 1, degree + 1, increasing=True)


# %% wrong: integer powers overflow
def scaled_basis(data_inputs, degree, low, high):
    k = np.arange(degree + 1)
    return (2 * data_inputs[:, None] - low - high) ** k / (high - low) ** k


# %% wrong: squeezed
def scaled_basis(data_inputs, degree, low, high):
    return np.vander(
        2 * (data_inputs - low) / (high - low) - 1, degree + 1, increasing=True
    ).squeeze()


# %% wrong: Chebyshev polynomials
def scaled_basis(data_inputs, degree, low, high):
    return np.polynomial.chebyshev.chebvander(2 * (data_inputs - low) / (high - low) - 1, degree)


# %% wrong: one column too many
# mistake: too many columns
def scaled_basis(data_inputs, degree, low, high):
    return np.vander(2 * (data_inputs - low) / (high - low) - 1, degree + 2, True)


# %% wrong: falling powers, and clipped too
# mistake: falling powers
def scaled_basis(data_inputs, degree, low, high):
    return np.vander(np.clip(2 * (data_inputs - low) / (high - low) - 1, -1, 1), degree + 1)


# %% wrong: an epsilon in the divisor
# mistake: digits lost
def scaled_basis(data_inputs, degree, low, high):
    return np.vander(2 * (data_inputs - low) / (high - low + 1e-8) - 1, degree + 1, True)
