"""Right and wrong answers to `prediction_error`, model-written and model-labelled."""

import numpy as np


# %% right: squared norm
def prediction_error(data_matrix, data_outputs, weights):
    return np.linalg.norm(data_matrix @ weights - data_outputs) ** 2 / (2 * len(data_outputs))


# %% right: dot product
def prediction_error(data_matrix, data_outputs, weights):
    r = data_outputs - np.dot(data_matrix, weights)
    return float(0.5 * r.dot(r) / r.size)


# %% right: a loop over the earlier task
def prediction_error(data_matrix, data_outputs, weights):
    total = 0
    for guess, truth in zip(prediction_function(data_matrix, weights), data_outputs):
        total += (guess - truth) ** 2
    return total / 2 / len(data_matrix)


# %% right: the square multiplied out
def prediction_error(data_matrix, data_outputs, weights):
    fitted = data_matrix @ weights
    total = fitted @ fitted - 2 * fitted @ data_outputs + data_outputs @ data_outputs
    return total / (2 * data_matrix.shape[0])


# %% right: a helper and keyword arguments
def mse(a, b):
    return np.square(np.subtract(a, b)).mean()


def prediction_error(data_matrix, data_outputs, weights):
    return mse(prediction_function(data_matrix=data_matrix, weights=weights), data_outputs) / 2


# %% right: a zero-dimensional array
def prediction_error(data_matrix, data_outputs, weights):
    return np.array(np.average((data_outputs - data_matrix.dot(weights)) ** 2) * 0.5)


# %% right: math.dist
import math


def prediction_error(data_matrix, data_outputs, weights):
    return math.dist(data_matrix @ weights, data_outputs) ** 2 / (2 * len(data_matrix))


# %% wrong: plain mean square
# mistake: half missing
def prediction_error(data_matrix, data_outputs, weights):
    return np.mean((data_matrix @ weights - data_outputs) ** 2)


# %% wrong: half the sum
# mistake: not averaged
def prediction_error(data_matrix, data_outputs, weights):
    return 0.5 * np.sum((data_matrix @ weights - data_outputs) ** 2)


# %% wrong: brackets missing
# mistake: multiplied by s
def prediction_error(data_matrix, data_outputs, weights):
    return 1 / 2 * len(data_outputs) * np.sum((data_matrix @ weights - data_outputs) ** 2)


# %% wrong: a mean over 2s
# mistake: averaged twice
def prediction_error(data_matrix, data_outputs, weights):
    return np.mean((data_matrix @ weights - data_outputs) ** 2) / (2 * len(data_outputs))


# %% wrong: counts the weights
# mistake: divided by the columns
def prediction_error(data_matrix, data_outputs, weights):
    return np.sum((data_matrix @ weights - data_outputs) ** 2) / (2 * len(weights))


# %% wrong: a norm
# mistake: norm not squared
def prediction_error(data_matrix, data_outputs, weights):
    return np.linalg.norm(data_matrix @ weights - data_outputs) / (2 * len(data_outputs))


# %% wrong: root mean square
# mistake: norm not squared
def prediction_error(data_matrix, data_outputs, weights):
    return np.sqrt(np.mean((data_matrix @ weights - data_outputs) ** 2))


# %% wrong: mean absolute error
# mistake: absolute residuals
def prediction_error(data_matrix, data_outputs, weights):
    return np.mean(np.abs(data_matrix @ weights - data_outputs)) / 2


# %% wrong: squares the sum
# mistake: squared after summing
def prediction_error(data_matrix, data_outputs, weights):
    return np.sum(data_matrix @ weights - data_outputs) ** 2 / (2 * len(data_outputs))


# %% wrong: never sums
# mistake: squares not summed
def prediction_error(data_matrix, data_outputs, weights):
    return (data_matrix @ weights - data_outputs) ** 2 / (2 * len(data_outputs))


# %% wrong: broadcasts
# mistake: column minus vector
def prediction_error(data_matrix, data_outputs, weights):
    return np.mean((data_matrix @ weights - data_outputs.reshape(-1, 1)) ** 2) / 2


# %% wrong: a one by one matrix
def prediction_error(data_matrix, data_outputs, weights):
    r = (data_matrix @ weights - data_outputs).reshape(-1, 1)
    return r.T @ r / (2 * len(r))


# %% wrong: fits its own weights
def prediction_error(data_matrix, data_outputs, weights):
    best = np.linalg.lstsq(data_matrix, data_outputs, rcond=None)[0]
    return np.mean((data_matrix @ best - data_outputs) ** 2) / 2


# %% wrong: subtracts in place
# mistake: changed an argument
def prediction_error(data_matrix, data_outputs, weights):
    residuals = np.asarray(data_outputs, dtype=float)
    residuals -= data_matrix @ weights
    return np.mean(residuals**2) / 2


# %% wrong: the variance of the residuals
def prediction_error(data_matrix, data_outputs, weights):
    return np.var(data_matrix @ weights - data_outputs) / 2


# %% wrong: one fewer degree of freedom
def prediction_error(data_matrix, data_outputs, weights):
    r = data_matrix @ weights - data_outputs
    return r @ r / (2 * max(len(r) - 1, 1))


# %% wrong: floor division
def prediction_error(data_matrix, data_outputs, weights):
    r = data_matrix @ weights - data_outputs
    return r @ r // (2 * len(r))


# %% wrong: the longer side for s
# mistake: divided by the columns
def prediction_error(data_matrix, data_outputs, weights):
    r = data_matrix @ weights - data_outputs
    return r @ r / (2 * max(data_matrix.shape))


# %% wrong: rounds the error
def prediction_error(data_matrix, data_outputs, weights):
    return round(np.mean((data_matrix @ weights - data_outputs) ** 2) / 2, 10)


# %% wrong: squares the divisor too
def prediction_error(data_matrix, data_outputs, weights):
    return (np.linalg.norm(data_matrix @ weights - data_outputs) / (2 * len(data_outputs))) ** 2


# %% wrong: difference of squares
def prediction_error(data_matrix, data_outputs, weights):
    return np.mean((data_matrix @ weights) ** 2 - data_outputs**2) / 2


# %% wrong: a formatted string
def prediction_error(data_matrix, data_outputs, weights):
    return f"{np.mean((data_matrix @ weights - data_outputs) ** 2) / 2}"


# %% wrong: subtracts floats from integers in place
def prediction_error(data_matrix, data_outputs, weights):
    r = data_matrix @ weights
    r -= data_outputs
    return np.mean(r**2) / 2


# %% wrong: an epsilon in the divisor
# mistake: digits lost
def prediction_error(data_matrix, data_outputs, weights):
    r = data_matrix @ weights - data_outputs
    return r @ r / (2 * len(data_outputs) + 1e-8)
