"""Right and wrong answers to `grid_search`, model-written and model-labelled."""

import numpy as np


# %% right: argmin
def grid_search(objective, grid):
    return grid[np.argmin([objective(point) for point in grid])]


# %% right: starts from infinity
def grid_search(objective, grid):
    best, lowest = None, float("inf")
    for point in grid:
        value = objective(point)
        if value < lowest:
            best, lowest = point, value
    return best


# %% right: evaluates again and again
def grid_search(objective, grid):
    best = grid[0]
    for i in range(1, len(grid)):
        if objective(grid[i]) < objective(best):
            best = grid[i]
    return best


# %% right: a stable sort
def grid_search(objective, grid):
    return sorted(grid, key=objective)[0]


# %% right: looks the minimum up
def grid_search(objective, grid):
    values = list(map(objective, grid))
    print("values:", values)
    return grid[values.index(min(values))]


# %% right: backwards, with ties replacing
def grid_search(objective, grid):
    best, lowest = None, np.inf
    for point in reversed(grid):
        if (value := objective(point)) <= lowest:
            best, lowest = point, value
    return best


# %% right: pairs of value and position
def grid_search(objective, grid):
    return grid[min((objective(p), i) for i, p in enumerate(grid))[1]]


# %% right: a heap
import heapq


def grid_search(objective, grid):
    return heapq.nsmallest(1, grid, key=objective)[0]


# %% right: np.where
def grid_search(objective, grid):
    values = np.fromiter(map(objective, grid), dtype=float)
    return list(grid)[np.where(values == values.min())[0][0]]


# %% right: a deep copy of the grid, to be safe
def grid_search(objective, grid):
    import copy

    return min(copy.deepcopy(grid), key=objective)


# %% right: searches backwards, keeping ties
def grid_search(objective, grid):
    best, low = None, np.inf
    for p in grid[::-1]:
        if objective(p) <= low:
            best, low = p, objective(p)
    return best


# %% wrong: the index
# mistake: position returned
def grid_search(objective, grid):
    return np.argmin([objective(point) for point in grid])


# %% wrong: the minimum
# mistake: value returned
def grid_search(objective, grid):
    return min(objective(point) for point in grid)


# %% wrong: a pair
# mistake: point and value returned
def grid_search(objective, grid):
    best = min(grid, key=objective)
    return best, objective(best)


# %% wrong: argmax
# mistake: largest value
def grid_search(objective, grid):
    return grid[np.argmax([objective(point) for point in grid])]


# %% wrong: one call for the whole grid
# mistake: whole grid passed
def grid_search(objective, grid):
    return grid[np.argmin(objective(grid))]


# %% wrong: starts from a million
# mistake: starting value too small
def grid_search(objective, grid):
    best, lowest = None, 1e6
    for point in grid:
        if objective(point) < lowest:
            best, lowest = point, objective(point)
    return best


# %% wrong: ties replace
# mistake: last of a tie
def grid_search(objective, grid):
    best = grid[0]
    for point in grid:
        if objective(point) <= objective(best):
            best = point
    return best


# %% wrong: ties go to the smaller point
def grid_search(objective, grid):
    return min((objective(point), point) for point in grid)[1]


# %% wrong: makes the grid an array
# mistake: point converted
def grid_search(objective, grid):
    points = np.array(grid)
    return points[np.argmin([objective(point) for point in points])]


# %% wrong: stops at the first rise
def grid_search(objective, grid):
    best = grid[0]
    for point in grid[1:]:
        if objective(point) >= objective(best):
            break
        best = point
    return best


# %% wrong: never lowers the record
def grid_search(objective, grid):
    best, lowest = grid[0], objective(grid[0])
    for point in grid:
        if objective(point) < lowest:
            best = point
    return best


# %% wrong: points as dictionary keys
def grid_search(objective, grid):
    values = {point: objective(point) for point in grid}
    return min(values, key=values.get)


# %% wrong: sorts the caller's list
# mistake: changed an argument
def grid_search(objective, grid):
    points = grid if isinstance(grid, list) else list(grid)
    points.sort(key=objective)
    return points[0]


# %% wrong: takes zero for nothing yet
def grid_search(objective, grid):
    best = lowest = None
    for point in grid:
        if not lowest or objective(point) < lowest:
            best, lowest = point, objective(point)
    return best


# %% wrong: forgets the first point
# mistake: first point never kept
def grid_search(objective, grid):
    best, lowest = None, objective(grid[0])
    for point in grid[1:]:
        if objective(point) < lowest:
            best, lowest = point, objective(point)
    return best


# %% wrong: skips the last point
def grid_search(objective, grid):
    return min(grid[:-1] if len(grid) > 1 else grid, key=objective)


# %% wrong: values in an array of integers
def grid_search(objective, grid):
    values = np.zeros(len(grid), dtype=int)
    for i, point in enumerate(grid):
        values[i] = min(objective(point), 1e18)
    return grid[values.argmin()]


# %% wrong: nearest to zero
def grid_search(objective, grid):
    return min(grid, key=lambda point: abs(objective(point)))


# %% wrong: asks whether the grid is empty
def grid_search(objective, grid):
    if not grid:
        raise ValueError("empty grid")
    return min(grid, key=objective)


# %% wrong: treats close values as ties
def grid_search(objective, grid):
    values = np.array([objective(point) for point in grid])
    return grid[np.argmax(np.isclose(values, values.min()))]


# %% wrong: compares neighbours
def grid_search(objective, grid):
    best = grid[0]
    for before, point in zip(grid, grid[1:]):
        if objective(point) < objective(before):
            best = point
    return best


# %% wrong: a dictionary by value
# mistake: last of a tie
def grid_search(objective, grid):
    points = {objective(point): point for point in grid}
    return points[min(points)]


# %% wrong: np.vectorize
def grid_search(objective, grid):
    return grid[np.argmin(np.vectorize(objective)(grid))]


# %% wrong: passes positions to the objective
def grid_search(objective, grid):
    return grid[np.argmin([objective(i) for i in range(len(grid))])]


# %% wrong: starts from zero
# mistake: starting value too small
def grid_search(objective, grid):
    best, lowest = None, 0
    for point in grid:
        if objective(point) < lowest:
            best, lowest = point, objective(point)
    return best


# %% wrong: empties the caller's list
# mistake: changed an argument
def grid_search(objective, grid):
    points = grid if isinstance(grid, list) else list(grid)
    best = points.pop(0)
    while points:
        best = min(best, points.pop(0), key=objective)
    return best


# %% wrong: turns whole numbers into floats
def grid_search(objective, grid):
    p = min(grid, key=objective)
    return float(p) if isinstance(p, (int, np.integer)) else p


# %% wrong: turns rows into lists
def grid_search(objective, grid):
    if isinstance(grid, np.ndarray):
        grid = grid.tolist()
    return min(grid, key=objective)


# %% wrong: gives up after five points without progress
def grid_search(objective, grid):
    best, low, since = None, np.inf, 0
    for p in grid:
        v = objective(p)
        since += 1
        if v < low:
            best, low, since = p, v, 0
        if since >= 5:
            break
    return best


# %% wrong: sorts the caller's array
# mistake: changed an argument
def grid_search(objective, grid):
    best = min(grid, key=objective)
    if isinstance(grid, np.ndarray) and grid.ndim == 1:
        grid.sort()
    return best
