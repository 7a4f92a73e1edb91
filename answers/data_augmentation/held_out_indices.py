"""Known right and wrong answers to `held_out_indices`."""

import numpy as np


# %% right: a list comprehension
def held_out_indices(features, training_indices):
    seen = [features[i] for i in training_indices]
    return [
        i
        for i, x in enumerate(features)
        if i not in training_indices and min(seen) <= x <= max(seen)
    ]


# %% right: setdiff1d
def held_out_indices(features, training_indices):
    seen = np.take(features, training_indices)
    return np.setdiff1d(
        np.where((features >= seen.min()) & (features <= seen.max()))[0], training_indices
    )


# %% right: sorted sets
def held_out_indices(features, training_indices):
    low, high = min(features[training_indices]), max(features[training_indices])
    inside = {i for i in range(len(features)) if low <= features[i] <= high}
    return np.array(sorted(inside - set(training_indices)))


# %% right: delete, then filter
def held_out_indices(features, training_indices):
    others = np.delete(np.arange(features.size), training_indices)
    seen = np.sort(features[training_indices])
    return others[np.clip(features[others], seen[0], seen[-1]) == features[others]]


# %% right: isin and unsigned integers
def held_out_indices(features, training_indices):
    seen = features[np.asarray(training_indices)]
    outside = (features < seen.min()) | (features > seen.max())
    return np.nonzero(~outside & ~np.isin(np.arange(len(features)), training_indices))[0].astype(
        np.uint32
    )


# %% right: a product of distances
def held_out_indices(features, training_indices):
    low, high = np.min(features[training_indices]), np.max(features[training_indices])
    keep = (features - low) * (high - features) >= 0
    np.put(keep, training_indices, False)
    return np.argwhere(keep).ravel()


# %% right: some training feature on either side
def held_out_indices(features, training_indices):
    seen = features[training_indices]
    inside = (features[:, None] >= seen).any(axis=1) & (features[:, None] <= seen).any(axis=1)
    return np.fromiter(
        (i for i in np.where(inside)[0] if i not in set(training_indices)), dtype=int
    )


# %% wrong: keeps the training points
# mistake: training points kept
def held_out_indices(features, training_indices):
    seen = features[training_indices]
    return np.flatnonzero((features >= seen.min()) & (features <= seen.max()))


# %% wrong: every other point
# mistake: range ignored
def held_out_indices(features, training_indices):
    return np.setdiff1d(np.arange(len(features)), training_indices)


# %% wrong: strict inequalities
# mistake: ends left out
def held_out_indices(features, training_indices):
    seen = features[training_indices]
    return np.setdiff1d(
        np.flatnonzero((features > seen.min()) & (features < seen.max())), training_indices
    )


# %% wrong: half open
# mistake: ends left out
def held_out_indices(features, training_indices):
    seen = features[training_indices]
    return np.setdiff1d(
        np.flatnonzero((features >= seen.min()) & (features < seen.max())), training_indices
    )


# %% wrong: compares temperatures
# mistake: left out by value
def held_out_indices(features, training_indices):
    seen = features[training_indices]
    return np.flatnonzero(
        (features >= seen.min()) & (features <= seen.max()) & ~np.isin(features, seen)
    )


# %% wrong: the mask
# mistake: mask for indices
def held_out_indices(features, training_indices):
    seen = features[training_indices]
    inside = (features >= seen.min()) & (features <= seen.max())
    inside[training_indices] = False
    return inside


# %% wrong: the features
# mistake: features for indices
def held_out_indices(features, training_indices):
    seen, others = features[training_indices], np.delete(features, training_indices)
    return others[(others >= seen.min()) & (others <= seen.max())]


# %% wrong: positions after deleting
def held_out_indices(features, training_indices):
    seen, others = features[training_indices], np.delete(features, training_indices)
    return np.flatnonzero((others >= seen.min()) & (others <= seen.max()))


# %% wrong: an unsorted set
# mistake: not in rising order
def held_out_indices(features, training_indices):
    seen = features[training_indices]
    inside = np.flatnonzero((features >= seen.min()) & (features <= seen.max()))
    return np.array(list(set(inside) - set(training_indices)))


# %% wrong: the first and last training points are the ends
def held_out_indices(features, training_indices):
    low, high = features[training_indices[0]], features[training_indices[-1]]
    return np.setdiff1d(np.flatnonzero((features >= low) & (features <= high)), training_indices)


# %% wrong: the range of the indices
def held_out_indices(features, training_indices):
    return np.setdiff1d(np.arange(min(training_indices), max(training_indices)), training_indices)


# %% wrong: floats, from np.append
# mistake: indices as floats
def held_out_indices(features, training_indices):
    seen, found = features[training_indices], np.array([])
    for i, x in enumerate(features):
        if i not in training_indices and seen.min() <= x <= seen.max():
            found = np.append(found, i)
    return found


# %% wrong: sorts its argument
# mistake: changed an argument
def held_out_indices(features, training_indices):
    training_indices.sort()
    seen = features[training_indices]
    return np.setdiff1d(
        np.flatnonzero((features >= seen.min()) & (features <= seen.max())), training_indices
    )


# %% wrong: the tuple from where
# mistake: indices not flat
def held_out_indices(features, training_indices):
    seen = features[training_indices]
    inside = (features >= seen.min()) & (features <= seen.max())
    inside[training_indices] = False
    return np.where(inside)


# %% wrong: squeezes a single index
# mistake: indices not flat
def held_out_indices(features, training_indices):
    seen = features[training_indices]
    inside = (features >= seen.min()) & (features <= seen.max())
    inside[training_indices] = False
    return np.argwhere(inside).squeeze()


# %% wrong: marks the training points with NaN
# mistake: changed an argument
def held_out_indices(features, training_indices):
    low, high = features[training_indices].min(), features[training_indices].max()
    features = np.asarray(features, dtype=float)
    features[training_indices] = np.nan
    return np.flatnonzero((features >= low) & (features <= high))


# %% wrong: the maximum starts at zero
def held_out_indices(features, training_indices):
    low, high = np.inf, 0
    for i in training_indices:
        low, high = min(low, features[i]), max(high, features[i])
    return np.setdiff1d(np.flatnonzero((features >= low) & (features <= high)), training_indices)


# %% wrong: looks each feature up again
# mistake: left out by value
def held_out_indices(features, training_indices):
    seen, values = features[training_indices], list(features)
    found = {values.index(x) for x in values if seen.min() <= x <= seen.max()}
    return np.array(sorted(found - set(training_indices)), dtype=int)


# %% wrong: in order of temperature
# mistake: not in rising order
def held_out_indices(features, training_indices):
    seen = features[training_indices]
    return [
        i
        for i in np.argsort(features)
        if i not in training_indices and seen.min() <= features[i] <= seen.max()
    ]


# %% wrong: never looks at the last point
def held_out_indices(features, training_indices):
    seen = features[training_indices]
    return [
        i
        for i in range(len(features) - 1)
        if i not in training_indices and seen.min() <= features[i] <= seen.max()
    ]


# %% wrong: only a list will do
def held_out_indices(features, training_indices):
    seen = features[training_indices]
    return [
        i
        for i in range(len(features))
        if not training_indices.count(i) and seen.min() <= features[i] <= seen.max()
    ]


# %% wrong: the column from argwhere
# mistake: indices not flat
def held_out_indices(features, training_indices):
    m = (features >= features[training_indices].min()) & (
        features <= features[training_indices].max()
    )
    m[training_indices] = False
    return np.argwhere(m)


# %% wrong: a maximum that starts from zero
def held_out_indices(features, training_indices):
    return np.setdiff1d(
        np.flatnonzero(
            (features >= features[training_indices].min())
            & (features <= features[training_indices].max(initial=0))
        ),
        training_indices,
    )


# %% wrong: a distance from the middle, which rounds at the ends
# mistake: ends left out
def held_out_indices(features, training_indices):
    t = features[training_indices]
    inside = np.abs(features - (t.max() + t.min()) / 2) <= (t.max() - t.min()) / 2
    inside[training_indices] = False
    return np.flatnonzero(inside)
