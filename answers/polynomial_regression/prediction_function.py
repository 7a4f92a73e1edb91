"""Right and wrong answers to `prediction_function`, model-written and model-labelled."""

import numpy as np


# %% right: np.dot
def prediction_function(data_matrix, weights):
    return np.dot(data_matrix, weights)


# %% right: einsum
def prediction_function(data_matrix, weights):
    return np.einsum("ij,j->i", data_matrix, weights)


# %% right: a list of sums
def prediction_function(data_matrix, weights):
    return [sum(a * w for a, w in zip(row, weights)) for row in data_matrix]


# %% right: adds up the columns
def prediction_function(data_matrix, weights):
    total = np.zeros(data_matrix.shape[0])
    for j, w in enumerate(weights):
        total += w * data_matrix[:, j]
    return total


# %% right: through a column
def prediction_function(data_matrix, weights):
    return (data_matrix @ weights.reshape(-1, 1)).flatten()


# %% right: np.inner
def prediction_function(data_matrix, weights):
    return np.inner(weights, data_matrix)


# %% right: row by row
def prediction_function(data_matrix, weights):
    return np.apply_along_axis(lambda row: np.sum(row * weights), 1, data_matrix)


# %% wrong: a column of predictions
# mistake: predictions as a column
def prediction_function(data_matrix, weights):
    return data_matrix @ weights.reshape(-1, 1)


# %% wrong: star for matrix product
# mistake: products not summed
def prediction_function(data_matrix, weights):
    return data_matrix * weights


# %% wrong: sums down the columns
# mistake: summed the wrong way
def prediction_function(data_matrix, weights):
    return np.sum(data_matrix * weights, axis=0)


# %% wrong: highest power first
# mistake: weights reversed
def prediction_function(data_matrix, weights):
    return data_matrix @ np.flip(weights)


# %% wrong: takes the matrix's type
# mistake: fractions lost
def prediction_function(data_matrix, weights):
    out = np.zeros_like(data_matrix[:, 0])
    for i, row in enumerate(data_matrix):
        out[i] = row @ weights
    return out


# %% wrong: assumes a column of ones
def prediction_function(data_matrix, weights):
    return weights[0] + data_matrix[:, 1:] @ weights[1:]


# %% wrong: squeezes a single prediction
def prediction_function(data_matrix, weights):
    return np.squeeze(data_matrix @ weights)


# %% wrong: multiplies in place
# mistake: changed an argument
def prediction_function(data_matrix, weights):
    matrix = np.asarray(data_matrix, dtype=float)
    matrix *= weights
    return matrix.sum(axis=1)


# %% wrong: factors in the wrong order
def prediction_function(data_matrix, weights):
    return weights @ data_matrix


# %% wrong: evaluates a polynomial in the second column
def prediction_function(data_matrix, weights):
    return np.polynomial.polynomial.polyval(data_matrix[:, min(1, len(weights) - 1)], weights)


# %% wrong: guesses the orientation
def prediction_function(data_matrix, weights):
    if len(data_matrix) == len(weights):
        return data_matrix.T @ weights
    return data_matrix @ weights


# %% wrong: never resets the total
def prediction_function(data_matrix, weights):
    total, out = 0, []
    for row in data_matrix:
        total += row @ weights
        out.append(total)
    return np.array(out)


# %% wrong: rounds the predictions
def prediction_function(data_matrix, weights):
    return np.round(data_matrix @ weights, 4)


# %% wrong: clips large predictions
def prediction_function(data_matrix, weights):
    return np.clip(data_matrix @ weights, -100, 100)
