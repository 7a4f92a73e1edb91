"""The state of `np.random` and `random`, which in one process a test and an answer would share."""

import ctypes
import random
from array import array
from collections.abc import Callable, Collection
from typing import Any

import numpy as np
from msgspec import Struct

from coursework.execution.bridge.generator_states import State, make_twister_state

GENERATORS: dict[str, Any] = {"numpy": np.random, "python": random}
ENTROPY = random.Random()
"""Stands in for the system's entropy, which `default_rng()` takes when it has no seed."""

_STATE = ctypes.c_char * (4 * 625)  # a Mersenne Twister's 624 words, and its position among them
_PYTHON: Any = random.random.__self__  # type: ignore[attr-defined]
_PYTHON_MEMORY = _STATE.from_address(id(_PYTHON) + object.__basicsize__)


def reseed(seed: int, keep: Collection[str] = ()) -> None:
    """Give this worker random numbers of its own, and the same ones on every run."""
    for name in GENERATORS.keys() - set(keep):
        GENERATORS[name].seed(seed)
    ENTROPY.seed(f"entropy {seed}")
    np.random.bit_generator.randbits = ENTROPY.getrandbits  # type: ignore[attr-defined]


class RandomChanges(Struct, array_like=True):
    """The new state of each generator that has moved."""

    numpy: tuple[bytes, int, int, float] | None
    python: tuple[bytes, float | None] | None


class Randomness:
    """Keeps two workers' generators in step. Most calls draw nothing, and then nothing is sent."""

    def __init__(self) -> None:
        self._numpy: Any = None
        self._numpy_bits = self._python_bits = self._python_words = b""
        self._python_gauss: float | None = None

    def forget(self) -> None:
        """Have the next `changes` send everything."""
        self._numpy, self._python_bits = None, b""

    def changes(self) -> RandomChanges:
        """What has changed since the two sides last agreed, for the other side's `apply`."""
        changes, bits = RandomChanges(None, None), _numpy_bits()
        # Asking for a state is slow. Only a held-over normal draw can be used without new bits.
        if not bits or bits != self._numpy_bits or not self._numpy or self._numpy[2]:
            _, keys, *rest = np.random.get_state()
            numpy: Any = (np.asarray(keys).tobytes(), *rest)
            if numpy != self._numpy:
                changes.numpy = self._numpy = numpy
            self._numpy_bits = bits
        if _PYTHON_MEMORY.raw != self._python_bits or _PYTHON.gauss_next != self._python_gauss:
            _, words, self._python_gauss = _PYTHON.getstate()
            self._python_words = array("I", words).tobytes()
            changes.python = self._python_words, self._python_gauss
            self._python_bits = _PYTHON_MEMORY.raw
        return changes

    def apply(self, changes: RandomChanges) -> None:
        if changes.numpy:
            keys, position, has_gauss, gauss = changes.numpy
            if len(keys) != 4 * 624 or not 0 <= position <= 624:
                raise ValueError("not the state of a generator")
            listed: Any = array("I", keys).tolist()  # NumPy reads a list faster than an array.
            np.random.set_state(("MT19937", listed, position, has_gauss, gauss))
            self._numpy, self._numpy_bits = changes.numpy, _numpy_bits()
        if changes.python:
            self._python_words, self._python_gauss = changes.python
            _PYTHON.setstate((3, tuple(array("I", self._python_words)), self._python_gauss))
            self._python_bits = _PYTHON_MEMORY.raw


class GuardedRandomness(Randomness):
    """The test worker's end, which takes over a state only if `may_follow(name, old, new)`.

    Otherwise the generator has diverged. It is reseeded from its own stream, so that a test which
    then repeats its last seed is noticed. `report_use` is called when the test next uses it.
    """

    def __init__(
        self, may_follow: Callable[[str, State, State], bool], report_use: Callable[[], None]
    ) -> None:
        super().__init__()
        self._may_follow, self._report_use = may_follow, report_use
        self._diverged: set[str] = set()

    def changes(self) -> RandomChanges:
        changes = super().changes()
        if used := {name for name in self._diverged if getattr(changes, name)}:
            self._diverged -= used
            self._report_use()
        return changes

    def apply(self, changes: RandomChanges) -> None:
        for name, generator in GENERATORS.items():
            if (new := getattr(changes, name)) is None:
                continue
            old = self._numpy if name == "numpy" else (self._python_words, self._python_gauss)
            if name in self._diverged or not self._may_follow(name, *map(_get_state, (old, new))):
                setattr(changes, name, None)
                if name not in self._diverged:
                    self._diverged.add(name)
                    generator.seed(int(generator.random() * 2**32))
                    super().changes()
        super().apply(changes)


def _get_state(change: Any) -> State:
    """Return the state that `change`, a field of `RandomChanges`, describes."""
    words = np.frombuffer(change[0], np.uint32)
    position = int(words[624]) if len(change) == 2 else change[1]
    if len(words) < 624 or not 0 <= position <= 624:
        raise ValueError(f"expected a generator's state, got {len(words)} words at {position}")
    has_gauss = len(change) == 2 or change[2]
    return make_twister_state(words[:624], position, change[-1] if has_gauss else None)


def _numpy_bits() -> bytes:
    """The 624 words and the position of `np.random`'s generator, straight from its memory."""
    bits = np.random.get_bit_generator()  # type: ignore[attr-defined]
    if type(bits) is not np.random.MT19937:
        return b""
    return _STATE.from_address(bits.ctypes.state_address).raw
