"""Known right and wrong answers to `day_pairs`."""

import numpy as np


# %% right: a loop that returns lists
def day_pairs(temperatures):
    today, tomorrow = [], []
    for i in range(len(temperatures) - 1):
        today.append(temperatures[i])
        tomorrow.append(temperatures[i + 1])
    return today, tomorrow


# %% right: copies as floats, with a print left in
def day_pairs(temperatures):
    t = np.array(temperatures, dtype=float)
    print("days:", len(t))
    return t[: len(t) - 1].copy(), t[1:].copy()


# %% right: a sliding window
def day_pairs(temperatures):
    windows = np.lib.stride_tricks.sliding_window_view(temperatures, 2)
    return windows[:, 0], windows[:, 1]


# %% right: roll, then drop the last
def day_pairs(temperatures):
    return [np.delete(temperatures, -1), np.roll(temperatures, -1)[:-1]]


# %% right: zip and unzip
def day_pairs(temperatures):
    today, tomorrow = zip(*zip(temperatures, temperatures[1:]))
    return np.array(today), np.array(tomorrow)


# %% right: fancy indexing
def day_pairs(temperatures):
    days = np.arange(temperatures.size - 1)
    return temperatures[days], temperatures[days + 1]


# %% right: a sliding window, as one array of two rows
def day_pairs(temperatures):
    return np.lib.stride_tricks.sliding_window_view(temperatures, 2).T


# %% wrong: swapped
# mistake: today and tomorrow swapped
def day_pairs(temperatures):
    return temperatures[1:], temperatures[:-1]


# %% wrong: wraps round
# mistake: last day paired with the first
def day_pairs(temperatures):
    return temperatures, np.roll(temperatures, -1)


# %% wrong: every other day
# mistake: pairs do not overlap
def day_pairs(temperatures):
    return temperatures[:-1:2], temperatures[1::2]


# %% wrong: the loop stops early
# mistake: last pair missing
def day_pairs(temperatures):
    days = range(len(temperatures) - 2)
    return np.array([temperatures[i] for i in days]), np.array([temperatures[i + 1] for i in days])


# %% wrong: a list of pairs
def day_pairs(temperatures):
    return list(zip(temperatures[:-1], temperatures[1:]))


# %% wrong: zeros taken for missing readings
def day_pairs(temperatures):
    t = temperatures[temperatures != 0]
    return t[:-1], t[1:]


# %% wrong: sorted first
def day_pairs(temperatures):
    t = np.sort(temperatures)
    return t[:-1], t[1:]


# %% wrong: features as a column
def day_pairs(temperatures):
    return temperatures[:-1].reshape(-1, 1), temperatures[1:]


# %% wrong: shifts its argument
# mistake: changed an argument
def day_pairs(temperatures):
    today = temperatures[:-1].copy()
    temperatures[:-1] = temperatures[1:]
    return today, temperatures[:-1]


# %% wrong: prints its result
# mistake: no return value
def day_pairs(temperatures):
    print(temperatures[:-1], temperatures[1:])


# %% wrong: squeezes a single pair
def day_pairs(temperatures):
    pairs = np.column_stack([temperatures[:-1], temperatures[1:]])
    return np.squeeze(pairs[:, :1]), np.squeeze(pairs[:, 1:])


# %% wrong: whole degrees
def day_pairs(temperatures):
    labels = np.zeros(len(temperatures) - 1, dtype=int)
    labels[:] = temperatures[1:]
    return temperatures[:-1], labels


# %% wrong: a year is 365 days
def day_pairs(temperatures):
    return temperatures[:365][:-1], temperatures[1:365]


# %% wrong: a dictionary loses repeated readings
def day_pairs(temperatures):
    tomorrow = dict(zip(temperatures[:-1], temperatures[1:]))
    return np.array(list(tomorrow)), np.array(list(tomorrow.values()))


# %% wrong: single precision
# mistake: digits lost
def day_pairs(temperatures):
    return temperatures[:-1].astype("f"), temperatures[1:].astype("f")


# %% wrong: refuses two days
def day_pairs(temperatures):
    assert len(temperatures) > 2
    return temperatures[:-1], temperatures[1:]
