"""Right and wrong answers to `polynomial_basis`, model-written and model-labelled."""

import numpy as np


# %% right: Vandermonde matrix
def polynomial_basis(data_inputs, degree):
    return np.vander(np.ravel(data_inputs), degree + 1, increasing=True)


# %% right: fills the columns in a loop
def polynomial_basis(data_inputs, degree):
    x = data_inputs.flatten()
    phi = np.ones((len(x), degree + 1))
    for j in range(1, degree + 1):
        phi[:, j] = phi[:, j - 1] * x
    return phi


# %% right: nested lists
def polynomial_basis(data_inputs, degree):
    return [[x**j for j in range(degree + 1)] for x in data_inputs.ravel().tolist()]


# %% right: grows the matrix, and prints
def polynomial_basis(data_inputs, degree):
    X = np.ones((len(data_inputs), 1))
    for i in range(1, degree + 1):
        X = np.c_[X, np.power(data_inputs, i)]
        print("shape so far", X.shape)
    return X


# %% right: NumPy's polynomial package
from numpy.polynomial.polynomial import polyvander


def polynomial_basis(data_inputs, degree):
    return polyvander(data_inputs.reshape(-1), degree)


# %% right: cumulative product
def polynomial_basis(data_inputs, degree):
    factors = np.tile(data_inputs.reshape(-1, 1).astype(float), degree + 1)
    factors[:, 0] = 1
    return np.cumprod(factors, axis=1)


# %% right: np.matrix
def polynomial_basis(data_inputs, degree):
    x = np.asarray(data_inputs, dtype=float).reshape(-1)
    return np.matrix([x**k for k in range(degree + 1)]).T


# %% right: checks its arguments
def polynomial_basis(data_inputs, degree):
    if not isinstance(degree, (int, np.integer)) or degree < 0:
        raise ValueError("degree must be a whole number")
    if data_inputs.ndim == 2:
        data_inputs = data_inputs[:, 0]
    return np.power.outer(data_inputs, range(degree + 1))


# %% right: recursion
def polynomial_basis(data_inputs, degree):
    x = data_inputs.reshape(len(data_inputs), 1)
    if degree == 0:
        return np.ones_like(x)
    return np.hstack([polynomial_basis(x, degree - 1), x**degree])


# %% right: an object array of NumPy scalars
def polynomial_basis(data_inputs, degree):
    m = np.empty((len(data_inputs), degree + 1), dtype=object)
    for i, v in enumerate(data_inputs.ravel()):
        for j in range(degree + 1):
            m[i, j] = v**j
    return m


# %% right: a helper called _powers
def _powers(values, count):
    return np.stack([values**k for k in range(count)], axis=1)


def polynomial_basis(data_inputs, degree):
    return _powers(data_inputs.ravel(), degree + 1)


# %% wrong: one column short
# mistake: too few columns
def polynomial_basis(data_inputs, degree):
    return data_inputs.reshape(-1, 1) ** np.arange(degree)


# %% wrong: one column too many
# mistake: too many columns
def polynomial_basis(data_inputs, degree):
    return np.vander(data_inputs.ravel(), degree + 2, increasing=True)


# %% wrong: powers from 1
# mistake: no constant column
def polynomial_basis(data_inputs, degree):
    return data_inputs.reshape(-1, 1) ** np.arange(1, degree + 1)


# %% wrong: Vandermonde's default order
# mistake: falling powers
def polynomial_basis(data_inputs, degree):
    return np.vander(data_inputs.ravel(), degree + 1)


# %% wrong: one row for each power
# mistake: transposed
def polynomial_basis(data_inputs, degree):
    return np.array([data_inputs.ravel() ** j for j in range(degree + 1)])


# %% wrong: an array of integers
# mistake: fractions lost
def polynomial_basis(data_inputs, degree):
    phi = np.full((len(data_inputs), degree + 1), 1)
    for j in range(degree + 1):
        phi[:, j] = data_inputs.ravel() ** j
    return phi


# %% wrong: vectors only, by np.vander
# mistake: column not handled
def polynomial_basis(data_inputs, degree):
    return np.vander(data_inputs, degree + 1, increasing=True)


# %% wrong: vectors only, by a new axis
# mistake: column not handled
def polynomial_basis(data_inputs, degree):
    return data_inputs[:, None] ** np.arange(degree + 1)


# %% wrong: columns only
def polynomial_basis(data_inputs, degree):
    return data_inputs ** np.arange(degree + 1)


# %% wrong: squeezes a single input away
def polynomial_basis(data_inputs, degree):
    x = np.squeeze(data_inputs)
    return np.vander(x, degree + 1, increasing=True)


# %% wrong: multiplies instead of raising
def polynomial_basis(data_inputs, degree):
    phi = data_inputs.reshape(-1, 1) * np.arange(degree + 1)
    phi[:, 0] = 1
    return phi


# %% wrong: last column never filled
def polynomial_basis(data_inputs, degree):
    phi = np.ones((len(data_inputs), degree + 1))
    for j in range(1, degree):
        phi[:, j] = data_inputs.ravel() ** j
    return phi


# %% wrong: reshapes the caller's array
# mistake: changed an argument
def polynomial_basis(data_inputs, degree):
    data_inputs.resize((len(data_inputs), 1), refcheck=False)
    return data_inputs ** np.arange(degree + 1)


# %% wrong: prints the matrix
# mistake: no return value
def polynomial_basis(data_inputs, degree):
    print(data_inputs.reshape(-1, 1) ** np.arange(degree + 1))


# %% wrong: the visible example's answer
def polynomial_basis(data_inputs, degree):
    return np.array([[1, 1, 1], [1, 2, 4], [1, 3, 9], [1, 4, 16]])[:, : degree + 1]


# %% wrong: degree 0 gives a vector
def polynomial_basis(data_inputs, degree):
    if degree == 0:
        return np.ones(len(data_inputs))
    return np.vander(data_inputs.ravel(), degree + 1, increasing=True)


# %% wrong: always starts with two columns
# mistake: too many columns
def polynomial_basis(data_inputs, degree):
    phi = np.c_[np.ones(len(data_inputs)), data_inputs]
    for j in range(2, degree + 1):
        phi = np.c_[phi, data_inputs**j]
    return phi


# %% wrong: sorts the inputs
def polynomial_basis(data_inputs, degree):
    return np.vander(np.sort(data_inputs.ravel()), degree + 1, increasing=True)


# %% wrong: drops repeated inputs
def polynomial_basis(data_inputs, degree):
    x = np.array(list(dict.fromkeys(data_inputs.ravel().tolist())))
    return np.vander(x, degree + 1, increasing=True)


# %% wrong: single precision
# mistake: digits lost
def polynomial_basis(data_inputs, degree):
    return np.vander(data_inputs.ravel(), degree + 1, increasing=True).astype(np.float32)


# %% wrong: through logarithms
def polynomial_basis(data_inputs, degree):
    return np.exp(np.log(data_inputs.reshape(-1, 1)) * np.arange(degree + 1))


# %% wrong: squares the last column
def polynomial_basis(data_inputs, degree):
    columns, power = [np.ones(len(data_inputs))], data_inputs.ravel()
    for _ in range(degree):
        columns.append(power)
        power = power * power
    return np.column_stack(columns)


# %% wrong: remembers earlier calls
columns = []


def polynomial_basis(data_inputs, degree):
    columns.extend(data_inputs.ravel() ** j for j in range(degree + 1))
    return np.column_stack(columns)


# %% wrong: a column loses its fractions
# mistake: fractions lost
def polynomial_basis(data_inputs, degree):
    if data_inputs.ndim == 2:
        data_inputs = np.array([int(row[0]) for row in data_inputs])
    return np.vander(data_inputs, degree + 1, increasing=True)


# %% wrong: sorts the inputs first
def polynomial_basis(data_inputs, degree):
    return np.sort(data_inputs.ravel())[:, None] ** np.arange(degree + 1)


# %% wrong: shifts integer inputs in place
# mistake: changed an argument
def polynomial_basis(data_inputs, degree):
    if data_inputs.dtype.kind == "i":
        data_inputs += 1
        return (data_inputs.reshape(-1, 1) - 1) ** np.arange(degree + 1)
    return data_inputs.reshape(-1, 1) ** np.arange(degree + 1)


# %% wrong: flattens the caller's array
# mistake: changed an argument
def polynomial_basis(data_inputs, degree):
    data_inputs.shape = (-1,)
    return data_inputs[:, None] ** np.arange(degree + 1)
