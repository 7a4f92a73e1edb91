"""Judging random draws, whatever order they were drawn in.

Each function here rejects a right sample with probability at most `RISK`. The bounds are exact
inequalities, not approximations for large samples, so a test's risk is at most `RISK` times its
number of calls.
"""

import math

import numpy as np
from numpy.typing import NDArray

RISK = 1e-9

Sample = NDArray[np.float64]


def is_uniform(sample: Sample, low: float, high: float) -> bool:
    """Whether these could be independent draws from the uniform distribution on [low, high].

    Half of the risk goes to the shape. By the Dvoretzky-Kiefer-Wolfowitz inequality, the empirical
    distribution function strays by over e with probability at most 2 exp(-2 n e^2). The other half
    goes to the two ends, where a slightly narrow sample shows: n draws all miss a share e of the
    interval with probability (1 - e)^n, which is under exp(-n e).
    """
    shares = np.sort(sample - low, axis=None) / (high - low)
    size, surprise = len(shares), math.log(4 / RISK)
    ahead = shares - np.arange(size) / size
    stray = max(ahead.max(), 1 / size - ahead.min())
    unreached = max(shares[0], 1 - shares[-1])
    return bool(stray <= math.sqrt(surprise / (2 * size)) and unreached <= surprise / size)


def are_independent(first: Sample, second: Sample) -> bool:
    """Whether two samples of independent draws, paired by position, could be independent.

    If they are, the m places where `first` is in its upper half are a sample without replacement
    of the places of `second`. By Hoeffding's inequality, the share of those where `second` is in
    its upper half strays from the overall share by over e with probability at most
    2 exp(-2 m e^2). This is asked four times, of the values and of their sizes.
    """
    surprise = math.log(8 / RISK)
    seconds = _upper_halves(second)
    return all(
        abs(upper[chosen].mean() - upper.mean()) <= math.sqrt(surprise / (2 * chosen.sum()))
        for chosen in _upper_halves(first)
        for upper in seconds
    )


def are_distinct(sample: Sample, step: float) -> bool:
    """Whether these have as few repeats as independent uniform draws on [0, 1], read to `step`.

    Each of the n draws falls on an earlier one with probability at most p = n * step. By
    Hoeffding's inequality, the share of repeats is over p + e with probability at most
    exp(-2 n e^2).
    """
    size = sample.size
    repeats = size - len(np.unique(np.floor(sample / step)))
    return repeats / size <= size * step + math.sqrt(math.log(1 / RISK) / (2 * size))


def _upper_halves(sample: Sample) -> list[NDArray[np.bool_]]:
    """Where the values, and where their sizes, are at or above their median."""
    return [values >= np.median(values) for values in (sample.ravel(), np.abs(sample).ravel())]
