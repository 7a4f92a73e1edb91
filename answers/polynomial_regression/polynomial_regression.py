"""Right and wrong answers to `polynomial_regression`, model-written and model-labelled."""

import numpy as np


# %% right: inverse
def polynomial_regression(data_matrix, data_outputs):
    return np.linalg.inv(data_matrix.T @ data_matrix) @ data_matrix.T @ data_outputs


# %% right: pseudo-inverse
def polynomial_regression(data_matrix, data_outputs):
    return np.linalg.pinv(data_matrix).dot(data_outputs)


# %% right: pseudo-inverse of the normal matrix
def polynomial_regression(data_matrix, data_outputs):
    return np.linalg.pinv(data_matrix.T @ data_matrix) @ (data_matrix.T @ data_outputs)


# %% right: lstsq
def polynomial_regression(data_matrix, data_outputs):
    weights, *_ = np.linalg.lstsq(data_matrix, data_outputs, rcond=None)
    return weights


# %% right: QR
def polynomial_regression(data_matrix, data_outputs):
    q, r = np.linalg.qr(data_matrix)
    return np.linalg.solve(r, q.T @ data_outputs)


# %% right: Cholesky, with a warning
import warnings


def polynomial_regression(data_matrix, data_outputs):
    warnings.warn("the normal equation squares the condition number")
    lower = np.linalg.cholesky(data_matrix.T @ data_matrix)
    return np.linalg.solve(lower.T, np.linalg.solve(lower, data_matrix.T @ data_outputs))


# %% right: Gauss-Jordan elimination by hand
def polynomial_regression(data_matrix, data_outputs):
    system = np.c_[data_matrix.T @ data_matrix, data_matrix.T @ data_outputs].astype(float)
    for i in range(len(system)):
        system[i] /= system[i, i]
        for k in range(len(system)):
            if k != i:
                system[k] -= system[k, i] * system[i]
    return list(system[:, -1])


# %% right: SVD
def polynomial_regression(data_matrix, data_outputs):
    u, sigma, vt = np.linalg.svd(data_matrix, full_matrices=False)
    return vt.T @ (u.T @ data_outputs / sigma)


# %% right: refuses a matrix of low rank
def polynomial_regression(data_matrix, data_outputs):
    if np.linalg.matrix_rank(data_matrix) < data_matrix.shape[1]:
        raise ValueError("the columns are dependent")
    return np.linalg.lstsq(data_matrix, data_outputs, rcond=-1)[0]


# %% right: Cramer's rule
def polynomial_regression(data_matrix, data_outputs):
    gram, right = data_matrix.T @ data_matrix, data_matrix.T @ data_outputs
    weights = []
    for j in range(len(gram)):
        replaced = gram.astype(float)
        replaced[:, j] = right
        weights.append(np.linalg.det(replaced) / np.linalg.det(gram))
    return np.array(weights)


# %% right: eigenvectors
def polynomial_regression(data_matrix, data_outputs):
    values, vectors = np.linalg.eigh(data_matrix.T @ data_matrix)
    return vectors @ (vectors.T @ data_matrix.T @ data_outputs / values)


# %% wrong: a column of weights
# mistake: weights as a column
def polynomial_regression(data_matrix, data_outputs):
    y = data_outputs.reshape(-1, 1)
    return np.linalg.solve(data_matrix.T @ data_matrix, data_matrix.T @ y)


# %% wrong: everything that lstsq returns
# mistake: all of lstsq returned
def polynomial_regression(data_matrix, data_outputs):
    return np.linalg.lstsq(data_matrix, data_outputs, rcond=None)


# %% wrong: np.polyfit's order
# mistake: weights reversed
def polynomial_regression(data_matrix, data_outputs):
    return np.polyfit(data_matrix[:, 1], data_outputs, data_matrix.shape[1] - 1)


# %% wrong: assumes a polynomial basis
def polynomial_regression(data_matrix, data_outputs):
    if data_matrix.shape[1] == 1:
        return np.array([data_outputs.mean()])
    return np.polyfit(data_matrix[:, 1], data_outputs, data_matrix.shape[1] - 1)[::-1]


# %% wrong: the fitted values
# mistake: predictions returned
def polynomial_regression(data_matrix, data_outputs):
    return data_matrix @ np.linalg.pinv(data_matrix) @ data_outputs


# %% wrong: solves the data matrix itself
# mistake: matrix not square
def polynomial_regression(data_matrix, data_outputs):
    return np.linalg.solve(data_matrix, data_outputs)


# %% wrong: a power of minus one
# mistake: inverted entry by entry
def polynomial_regression(data_matrix, data_outputs):
    return (data_matrix.T @ data_matrix) ** -1.0 @ data_matrix.T @ data_outputs


# %% wrong: a small ridge for safety
# mistake: penalty added
def polynomial_regression(data_matrix, data_outputs):
    gram = data_matrix.T @ data_matrix + 1e-8 * np.eye(data_matrix.shape[1])
    return np.linalg.solve(gram, data_matrix.T @ data_outputs)


# %% wrong: rounds the weights
# mistake: digits lost
def polynomial_regression(data_matrix, data_outputs):
    return np.linalg.lstsq(data_matrix, data_outputs, rcond=None)[0].round(6)


# %% wrong: squeezes a single weight
def polynomial_regression(data_matrix, data_outputs):
    return np.squeeze(np.linalg.pinv(data_matrix) @ data_outputs[:, None])


# %% wrong: no inverse at all
def polynomial_regression(data_matrix, data_outputs):
    return data_matrix.T @ data_matrix @ data_matrix.T @ data_outputs


# %% wrong: scales the caller's matrix
# mistake: changed an argument
def polynomial_regression(data_matrix, data_outputs):
    matrix = np.asarray(data_matrix, dtype=float)
    norms = np.linalg.norm(matrix, axis=0)
    matrix /= norms
    return np.linalg.lstsq(matrix, data_outputs, rcond=None)[0] / norms


# %% wrong: trusts the determinant
def polynomial_regression(data_matrix, data_outputs):
    gram = data_matrix.T @ data_matrix
    if abs(np.linalg.det(gram)) < 1e-12:
        return np.zeros(len(gram))
    return np.linalg.solve(gram, data_matrix.T @ data_outputs)


# %% wrong: a little gradient descent
def polynomial_regression(data_matrix, data_outputs):
    weights = np.zeros(data_matrix.shape[1])
    step = 1 / np.linalg.norm(data_matrix, 2) ** 2
    for _ in range(500):
        weights -= step * data_matrix.T @ (data_matrix @ weights - data_outputs)
    return weights


# %% wrong: discards small singular values
def polynomial_regression(data_matrix, data_outputs):
    return np.linalg.lstsq(data_matrix, data_outputs, rcond=1e-3)[0]


# %% wrong: uses only the first rows
def polynomial_regression(data_matrix, data_outputs):
    n = data_matrix.shape[1]
    return np.linalg.solve(data_matrix[:n], data_outputs[:n])


# %% wrong: keeps the outputs' type
def polynomial_regression(data_matrix, data_outputs):
    return (np.linalg.pinv(data_matrix) @ data_outputs).astype(data_outputs.dtype)


# %% wrong: takes a square matrix for the normal matrix
def polynomial_regression(data_matrix, data_outputs):
    if data_matrix.shape[0] == data_matrix.shape[1]:
        return np.linalg.solve(data_matrix, data_matrix.T @ data_outputs)
    return np.linalg.pinv(data_matrix) @ data_outputs


# %% wrong: a stricter cut-off than it needs
def polynomial_regression(data_matrix, data_outputs):
    return np.linalg.pinv(data_matrix.T @ data_matrix, rcond=1e-8) @ data_matrix.T @ data_outputs


# %% wrong: adds an intercept
def polynomial_regression(data_matrix, data_outputs):
    matrix = np.c_[np.ones(len(data_matrix)), data_matrix]
    return np.linalg.lstsq(matrix, data_outputs, rcond=None)[0]


# %% wrong: a ridge of 1e-12
# mistake: penalty added
def polynomial_regression(data_matrix, data_outputs):
    return np.linalg.solve(
        data_matrix.T @ data_matrix + 1e-12 * np.eye(data_matrix.shape[1]),
        data_matrix.T @ data_outputs,
    )


# %% wrong: the first 100 rows only
def polynomial_regression(data_matrix, data_outputs):
    return np.linalg.lstsq(data_matrix[:100], data_outputs[:100], rcond=None)[0]


# %% wrong: sets small weights to zero
def polynomial_regression(data_matrix, data_outputs):
    w = np.linalg.lstsq(data_matrix, data_outputs, rcond=None)[0]
    w[abs(w) < 1e-8] = 0
    return w


# %% wrong: single precision
# mistake: digits lost
def polynomial_regression(data_matrix, data_outputs):
    return np.linalg.lstsq(data_matrix.astype("f"), data_outputs.astype("f"), rcond=1e-12)[0]


# %% wrong: gives the outputs the matrix's type
def polynomial_regression(data_matrix, data_outputs):
    y = data_outputs.astype(data_matrix.dtype)
    return np.linalg.lstsq(data_matrix, y)[0]


# %% wrong: gives the matrix the outputs' type
def polynomial_regression(data_matrix, data_outputs):
    return np.linalg.lstsq(np.array(data_matrix, dtype=data_outputs.dtype), data_outputs)[0]
