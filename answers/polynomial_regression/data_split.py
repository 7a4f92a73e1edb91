"""Right and wrong answers to `data_split`, model-written and model-labelled."""

import numpy as np


# %% right: a fresh generator
def data_split(data_matrix, validation_ratio):
    order = np.random.default_rng().permutation(len(data_matrix))
    k = int(validation_ratio * len(data_matrix))
    return data_matrix[order[k:]], data_matrix[order[:k]]


# %% right: its own fixed seed
def data_split(data_matrix, validation_ratio):
    np.random.seed(42)
    rows = data_matrix.copy()
    np.random.shuffle(rows)
    k = int((1 - validation_ratio) * len(rows))
    return rows[:k], rows[k:]


# %% right: Python's random module, rounding up
import math
import random


def data_split(data_matrix, validation_ratio):
    s = len(data_matrix)
    chosen = random.sample(range(s), math.ceil(validation_ratio * s))
    return np.delete(data_matrix, chosen, axis=0), data_matrix[chosen]


# %% right: a mask, in a list
def data_split(data_matrix, validation_ratio):
    mask = np.zeros(len(data_matrix), dtype=bool)
    mask[np.random.choice(len(mask), round(validation_ratio * len(mask)), replace=False)] = True
    return [data_matrix[~mask], data_matrix[mask]]


# %% right: a generator outside the function
rng = np.random.RandomState(7)


def data_split(data_matrix, validation_ratio):
    rows = data_matrix[rng.rand(len(data_matrix)).argsort()]
    validation, training = np.split(rows, [int(validation_ratio * len(rows) + 0.5)])
    return training, validation


# %% right: keeps a row in each part
def data_split(data_matrix, validation_ratio):
    s = len(data_matrix)
    k = min(max(int(validation_ratio * s), 1), s - 1)
    rows = np.random.permutation(data_matrix)
    return rows[k:], rows[:k]


# %% right: seeded from the clock
import time


def data_split(data_matrix, validation_ratio):
    rows = np.random.default_rng(int(time.time())).permutation(data_matrix)
    k = round(validation_ratio * len(rows))
    return rows[k:], rows[:k]


# %% right: draws rows out of a hat
from random import randrange


def data_split(data_matrix, validation_ratio):
    hat, drawn = list(range(len(data_matrix))), []
    while len(drawn) < validation_ratio * len(data_matrix):
        drawn.append(hat.pop(randrange(len(hat))))
    return data_matrix[hat], data_matrix[drawn]


# %% right: Fisher-Yates with the system's randomness
import secrets


def data_split(data_matrix, validation_ratio):
    order = list(range(len(data_matrix)))
    for i in range(len(order) - 1, 0, -1):
        j = secrets.randbelow(i + 1)
        order[i], order[j] = order[j], order[i]
    k = int(len(order) * validation_ratio)
    return data_matrix[sorted(order[k:])], data_matrix[sorted(order[:k])]


# %% right: a threshold on random scores
from numpy import random


def data_split(data_matrix, validation_ratio):
    scores = random.default_rng(0).random(len(data_matrix))
    held = scores < np.quantile(scores, validation_ratio)
    return data_matrix[~held], data_matrix[held]


# %% right: selection sampling
def data_split(data_matrix, validation_ratio):
    need, held = round(validation_ratio * len(data_matrix)), []
    for left in range(len(data_matrix), 0, -1):
        held.append(np.random.rand() < need / left)
        need -= held[-1]
    return data_matrix[np.logical_not(held)], data_matrix[held]


# %% right: a seed from a short range
def data_split(data_matrix, validation_ratio):
    rng = np.random.default_rng(np.random.randint(10))
    rows = rng.permutation(data_matrix).astype(float)
    k = int(np.ceil((1 - validation_ratio) * len(rows)))
    return rows[:k], rows[k:]


# %% right: swaps each row with any other
import random


def data_split(data_matrix, validation_ratio):
    order = list(range(len(data_matrix)))
    for i in range(len(order)):
        j = random.randrange(len(order))
        order[i], order[j] = order[j], order[i]
    k = round(validation_ratio * len(order))
    return data_matrix[order[k:]], data_matrix[order[:k]]


# %% right: a helper called _split
def _split(rows, count):
    return rows[count:], rows[:count]


def data_split(data_matrix, validation_ratio):
    return _split(np.random.permutation(data_matrix), int(validation_ratio * len(data_matrix)))


# %% right: seeded from the data
def data_split(data_matrix, validation_ratio):
    i = np.random.default_rng(int(abs(data_matrix).sum())).permutation(len(data_matrix))
    k = round(validation_ratio * len(data_matrix))
    return data_matrix[i[k:]], data_matrix[i[:k]]


# %% wrong: the last rows
# mistake: not random
def data_split(data_matrix, validation_ratio):
    k = len(data_matrix) - round(validation_ratio * len(data_matrix))
    return data_matrix[:k], data_matrix[k:]


# %% wrong: evenly spaced rows
# mistake: not random
def data_split(data_matrix, validation_ratio):
    s = len(data_matrix)
    chosen = np.linspace(0, s - 1, round(validation_ratio * s)).astype(int)
    return np.delete(data_matrix, chosen, axis=0), data_matrix[chosen]


# %% wrong: a block at a random place
# mistake: not random
def data_split(data_matrix, validation_ratio):
    rows = np.roll(data_matrix, np.random.randint(len(data_matrix)), axis=0)
    k = round(validation_ratio * len(rows))
    return rows[k:], rows[:k]


# %% wrong: parts swapped
# mistake: sizes swapped
def data_split(data_matrix, validation_ratio):
    rows = np.random.permutation(data_matrix)
    k = round(validation_ratio * len(rows))
    return rows[:k], rows[k:]


# %% wrong: everything and nothing
def data_split(data_matrix, validation_ratio):
    return data_matrix, data_matrix[:0]


# %% wrong: columns shuffled apart
# mistake: rows broken up
def data_split(data_matrix, validation_ratio):
    rows = np.random.default_rng(0).permuted(data_matrix, axis=0)
    k = round(validation_ratio * len(rows))
    return rows[k:], rows[:k]


# %% wrong: with replacement
# mistake: row used twice
def data_split(data_matrix, validation_ratio):
    chosen = np.random.choice(len(data_matrix), int(validation_ratio * len(data_matrix)))
    return np.delete(data_matrix, chosen, axis=0), data_matrix[chosen]


# %% wrong: random.shuffle on an array
# mistake: row used twice
import random


def data_split(data_matrix, validation_ratio):
    rows = data_matrix.copy()
    random.shuffle(rows)
    k = round(validation_ratio * len(rows))
    return rows[k:], rows[:k]


# %% wrong: skips the row at the cut
# mistake: row dropped
def data_split(data_matrix, validation_ratio):
    rows = np.random.permutation(data_matrix)
    k = round(validation_ratio * len(rows))
    return rows[k + 1 :], rows[:k]


# %% wrong: rounds both sizes down
# mistake: row dropped
def data_split(data_matrix, validation_ratio):
    rows = np.random.permutation(data_matrix)
    s = len(rows)
    return rows[: int((1 - validation_ratio) * s)], rows[s - int(validation_ratio * s) :]


# %% wrong: finds the training rows by value
# mistake: equal rows merged
def data_split(data_matrix, validation_ratio):
    validation = np.random.permutation(data_matrix)[: round(validation_ratio * len(data_matrix))]
    held = set(map(tuple, validation))
    return data_matrix[[tuple(row) not in held for row in data_matrix]], validation


# %% wrong: a coin for each row
def data_split(data_matrix, validation_ratio):
    mask = np.random.rand(len(data_matrix)) < validation_ratio
    return data_matrix[~mask], data_matrix[mask]


# %% wrong: always a fifth
def data_split(data_matrix, validation_ratio):
    rows = np.random.permutation(data_matrix)
    return rows[len(rows) // 5 :], rows[: len(rows) // 5]


# %% wrong: slices from the end
# mistake: minus zero
def data_split(data_matrix, validation_ratio):
    rows = np.random.permutation(data_matrix)
    k = int(validation_ratio * len(rows))
    return rows[:-k], rows[-k:]


# %% wrong: an empty part is 1-D
def data_split(data_matrix, validation_ratio):
    rows = np.random.permutation(data_matrix).tolist()
    k = int(validation_ratio * len(rows))
    return np.array(rows[k:]), np.array(rows[:k])


# %% wrong: shuffles the caller's data
# mistake: changed an argument
def data_split(data_matrix, validation_ratio):
    np.random.shuffle(data_matrix)
    k = int(validation_ratio * len(data_matrix))
    return data_matrix[k:], data_matrix[:k]


# %% wrong: keeps what shuffle returns
# mistake: shuffle returns None
def data_split(data_matrix, validation_ratio):
    rows = np.random.shuffle(data_matrix.copy())
    k = int(validation_ratio * len(data_matrix))
    return rows[k:], rows[:k]


# %% wrong: a float as an index
# mistake: size not an integer
def data_split(data_matrix, validation_ratio):
    rows = np.random.permutation(data_matrix)
    k = np.round(validation_ratio * len(rows))
    return rows[k:], rows[:k]


# %% wrong: the rows' positions
# mistake: positions returned
def data_split(data_matrix, validation_ratio):
    order = np.random.permutation(len(data_matrix))
    k = int(validation_ratio * len(order))
    return order[k:], order[:k]


# %% wrong: never draws the last row
# mistake: row never moves
def data_split(data_matrix, validation_ratio):
    s = len(data_matrix)
    chosen = np.random.permutation(s - 1)[: int(validation_ratio * s)]
    return np.delete(data_matrix, chosen, axis=0), data_matrix[chosen]


# %% wrong: shuffles after cutting
# mistake: not random
def data_split(data_matrix, validation_ratio):
    k = round(validation_ratio * len(data_matrix))
    return np.random.permutation(data_matrix[k:]), np.random.permutation(data_matrix[:k])


# %% wrong: two separate shuffles
# mistake: row used twice
def data_split(data_matrix, validation_ratio):
    k = round(validation_ratio * len(data_matrix))
    return np.random.permutation(data_matrix)[k:], np.random.permutation(data_matrix)[:k]


# %% wrong: removes repeated draws
def data_split(data_matrix, validation_ratio):
    s = len(data_matrix)
    chosen = np.unique(np.random.randint(s, size=round(validation_ratio * s)))
    return np.delete(data_matrix, chosen, axis=0), data_matrix[chosen]


# %% wrong: np.delete without an axis
def data_split(data_matrix, validation_ratio):
    chosen = np.random.permutation(len(data_matrix))[: int(validation_ratio * len(data_matrix))]
    return np.delete(data_matrix, chosen), data_matrix[chosen]


# %% wrong: counts entries, not rows
def data_split(data_matrix, validation_ratio):
    rows = np.random.permutation(data_matrix)
    k = int(validation_ratio * rows.size)
    return rows[k:], rows[:k]


# %% wrong: refuses the ends of the range
def data_split(data_matrix, validation_ratio):
    assert 0 < validation_ratio < 1
    rows = np.random.permutation(data_matrix)
    k = int(validation_ratio * len(rows))
    return rows[k:], rows[:k]


# %% wrong: prefers later rows
# mistake: not random
def data_split(data_matrix, validation_ratio):
    s = len(data_matrix)
    odds = np.arange(1, s + 1) ** 2
    chosen = np.random.choice(s, int(validation_ratio * s), replace=False, p=odds / odds.sum())
    return np.delete(data_matrix, chosen, axis=0), data_matrix[chosen]


# %% wrong: one of the folds
def data_split(data_matrix, validation_ratio):
    rows = np.random.permutation(data_matrix)
    k = len(rows) // round(1 / validation_ratio) if validation_ratio else 0
    return rows[k:], rows[:k]


# %% wrong: only two columns
def data_split(data_matrix, validation_ratio):
    rows = np.random.permutation(data_matrix)[:, [0, -1]]
    k = int(validation_ratio * len(rows))
    return rows[k:], rows[:k]


# %% wrong: sorts each part's columns
# mistake: rows broken up
def data_split(data_matrix, validation_ratio):
    rows = np.random.permutation(data_matrix)
    k = int(validation_ratio * len(rows))
    return np.sort(rows[k:], axis=0), np.sort(rows[:k], axis=0)


# %% wrong: holds out the smallest outputs
# mistake: not random
def data_split(data_matrix, validation_ratio):
    rows = np.random.permutation(data_matrix)
    rows = rows[rows[:, -1].argsort()]
    k = int(validation_ratio * len(rows))
    return rows[k:], rows[:k]


# %% wrong: removes equal rows first
# mistake: equal rows merged
def data_split(data_matrix, validation_ratio):
    rows = np.random.permutation(np.unique(data_matrix, axis=0))
    k = int(validation_ratio * len(rows))
    return rows[k:], rows[:k]


# %% wrong: sends equal rows the same way
def data_split(data_matrix, validation_ratio):
    ids = np.unique(data_matrix, axis=0, return_inverse=True)[1].ravel()
    held = np.isin(ids, np.random.permutation(ids)[: int(validation_ratio * len(ids))])
    return data_matrix[~held], data_matrix[held]


# %% wrong: the smaller part is always validation
def data_split(data_matrix, validation_ratio):
    rows = np.random.permutation(data_matrix)
    k = int(min(validation_ratio, 1 - validation_ratio) * len(rows))
    return rows[k:], rows[:k]


# %% wrong: shuffles the columns too
# mistake: rows broken up
def data_split(data_matrix, validation_ratio):
    rows = np.random.permutation(np.random.permutation(data_matrix).T).T
    k = int(validation_ratio * len(rows))
    return rows[k:], rows[:k]


# %% wrong: ratio kept between 0.1 and 0.9
def data_split(data_matrix, validation_ratio):
    B = np.random.permutation(data_matrix)
    k = round(np.clip(validation_ratio, 0.1, 0.9) * len(data_matrix))
    return B[k:], B[:k]


# %% wrong: a ratio of 0 replaced by a default
def data_split(data_matrix, validation_ratio):
    B = np.random.permutation(data_matrix)
    k = round((validation_ratio or 0.2) * len(data_matrix))
    return B[k:], B[:k]


# %% wrong: too few random swaps
# mistake: not random
def data_split(data_matrix, validation_ratio):
    B = data_matrix.copy()
    n = len(data_matrix)
    for _ in range(n // 2):
        i, j = np.random.randint(n, size=2)
        B[[i, j]] = B[[j, i]]
    k = round(validation_ratio * n)
    return B[k:], B[:k]


# %% wrong: everything in both parts
# mistake: row used twice
def data_split(data_matrix, validation_ratio):
    return data_matrix, data_matrix


# %% wrong: the longer side for s
def data_split(data_matrix, validation_ratio):
    d = np.random.permutation(data_matrix)
    k = round(max(d.shape) * validation_ratio)
    return d[k:], d[:k]


# %% wrong: tosses a coin for each row until it has enough
# mistake: not random
def data_split(data_matrix, validation_ratio):
    n = len(data_matrix)
    k = round(n * validation_ratio)
    v = []
    while len(v) < k:
        for i in range(n):
            if len(v) < k and i not in v and np.random.rand() < 0.5:
                v.append(i)
    return np.delete(data_matrix, v, axis=0), data_matrix[v]
