"""Tells a random generator that has been drawn from apart from one whose state has been set.

The test worker takes over only the first, so that a student cannot choose a test's inputs.
"""

import random
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

State = dict[str, Any]
"""As `BitGenerator.state`, with the `has_gauss` and `gauss` of `RandomState` where they apply."""

_SEARCH_LENGTHS = (1 << 10, 1 << 16, 1 << 22)  # raw outputs; a longer advance is not recognised
_CACHED_DRAWS = {"has_uint32": "uinteger", "has_gauss": "gauss"}


class GeneratorGuard:
    """Decides, during one cell, which of the student's generator states the test worker adopts."""

    def __init__(self, permits: Callable[[str], bool]) -> None:
        """`permits(token)` tells whether the reference solution's run recorded `token`."""
        self._permits = permits
        self._is_following = True
        """False after a state that drawing cannot reach, since each such search is slow."""

    def may_follow(self, name: str, old: State, new: State) -> bool:
        """Return True if the generator `name` may go from its state `old` to the student's `new`.

        The student's code must only have drawn from it, and so must the reference solution.
        """
        if is_same_state(old, new):
            return True
        if not (self._is_following and self._permits(f"draw {name}")):
            return False
        self._is_following = is_reachable(old, new)
        return self._is_following


def get_generator_state(generator: Any) -> State:
    """Return the state of `generator`: a `Generator`, a `RandomState` or a `random.Random`."""
    if isinstance(generator, random.Random):
        _, words, gauss = generator.getstate()
        return make_twister_state(words[:-1], words[-1], gauss)
    if isinstance(generator, np.random.RandomState):
        return dict(generator.get_state(legacy=False))
    seed_sequence = getattr(generator.bit_generator.seed_seq, "state", None)
    return {**generator.bit_generator.state, "seed_sequence": repr(seed_sequence)}


def make_twister_state(key: Any, position: int, gauss: float | None) -> State:
    """Return the state of a Mersenne Twister. `gauss` is its cached normal draw, if any."""
    return {
        "bit_generator": "MT19937",
        "state": {"key": np.asarray(key, np.uint32), "pos": position},
        "has_gauss": gauss is not None,
        "gauss": gauss or 0.0,
    }


def is_reachable(start: State, target: State) -> bool:
    """Return True if drawing numbers can take a generator from state `start` to `target`."""
    if any(start.get(key) != target.get(key) for key in ("bit_generator", "seed_sequence")):
        return False
    if _is_in_same_block(start, target):
        return True
    bit_generator = _get_bit_generator(start["bit_generator"])
    bit_generator.state = target
    next_output = bit_generator.random_raw()
    for length in _SEARCH_LENGTHS:
        bit_generator.state = start
        outputs = bit_generator.random_raw(length)
        for offset in np.flatnonzero(outputs == next_output)[:8]:
            bit_generator.state = start
            bit_generator.random_raw(offset, output=False)
            if _get_position(bit_generator.state) == _get_position(target):
                return _has_genuine_cache(start, target, outputs[:offset])
    return False


def is_same_state(first: State, second: State) -> bool:
    """Return True if generators in the states `first` and `second` draw the same numbers."""
    is_same_cache = all(_get_cache(first, f) == _get_cache(second, f) for f in _CACHED_DRAWS)
    return is_same_cache and _get_position(first) == _get_position(second)


def _is_in_same_block(start: State, target: State) -> bool:
    """Return True if a Mersenne Twister has only advanced within its 624 words, as most do."""
    if start["bit_generator"] != "MT19937" or target.get("has_gauss"):
        return False
    old, new = start["state"], target["state"]
    return bool(old["pos"] <= new["pos"] and old["key"].tobytes() == new["key"].tobytes())


@cache
def _get_bit_generator(name: str) -> Any:
    return getattr(np.random, name)(0)


def _get_position(state: State) -> list[object]:
    """Return the part of `state` that decides the raw outputs, in a form that `==` compares."""
    parts = [*state["state"].values(), state.get("buffer_pos", 0)]
    parts += [state["buffer"]] if state.get("buffer_pos", 4) < 4 else []
    return [part.tobytes() if isinstance(part, np.ndarray) else part for part in parts]


def _get_cache(state: State, flag: str) -> Any:
    return state[_CACHED_DRAWS[flag]] if state.get(flag) else None


def _has_genuine_cache(start: State, target: State, outputs: Any) -> bool:
    """Return True if each draw that `target` has cached is from `start` or made of `outputs`."""
    integer, gauss = (
        None if _get_cache(target, flag) == _get_cache(start, flag) else _get_cache(target, flag)
        for flag in _CACHED_DRAWS
    )
    if integer is not None and integer not in outputs >> np.uint64(32):
        return False
    if gauss is None:
        return True
    uniforms = ((outputs[:-1] >> np.uint64(5)) * 2.0**26 + (outputs[1:] >> np.uint64(6))) / 2.0**53
    first, second = uniforms[:-2], uniforms[2:]
    squared_radius = (2 * first - 1) ** 2 + (2 * second - 1) ** 2
    with np.errstate(all="ignore"):  # NumPy uses the polar method, and Python uses Box-Muller.
        polar = (2 * first - 1) * np.sqrt(-2 * np.log(squared_radius) / squared_radius)
        box_muller = np.sin(2 * np.pi * first) * np.sqrt(-2 * np.log(1 - second))
        return bool((np.abs(np.concatenate([polar, box_muller]) - gauss) < 1e-12).any())
