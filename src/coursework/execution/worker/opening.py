"""In a template, watching the opening cells for anything that its forks could not safely share."""

import gc
import os
import random
import sys
from collections.abc import Callable
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
import psutil

from coursework.execution.bridge.codec import digest
from coursework.execution.bridge.randomness import ENTROPY, GENERATORS

_MOST_OBJECTS = 2_000_000


class _LegacyGenerators:
    """Stands in for the class from which `RandomState(seed)` makes its generator.

    That takes entropy and is only then seeded, so every scikit-learn model would look unseeded.
    Here it takes none, and whether it has been seeded is seen afterwards.
    """

    def __init__(self) -> None:
        self.made: list[np.random.MT19937] = []

    def __call__(self) -> np.random.MT19937:
        self.made.append(np.random.MT19937(0))
        return self.made[-1]

    def __instancecheck__(self, value: object) -> bool:
        return isinstance(value, np.random.MT19937)


class OpeningWatch:
    """Made just before the cells run."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace, self._folder = namespace, Path.cwd()
        self._files = _files_in(self._folder.parent)
        self.fonts = _open_fonts()
        """The files that drawing has left open, by their descriptors. A fork must open its own."""
        self._descriptors = psutil.Process().num_fds() - len(self.fonts)
        self._entropy = ENTROPY.getstate()
        self._legacy = vars(np.random.mtrand)["_MT19937"] = _LegacyGenerators()
        self._states = {name: _state(name) for name in GENERATORS}
        self._seeds = {name: module.seed for name, module in GENERATORS.items()}
        self._drew_unseeded = False
        self.seeded: set[str] = set()
        """The generators that the cells have seeded, so that every student has the same state."""
        for name, module in GENERATORS.items():
            module.seed = self._watching(name)

    def obstacle(self) -> str:
        """Why a fork might get other marks than a worker that ran the cells itself, if it might."""
        for name, module in GENERATORS.items():
            module.seed = self._seeds[name]
            self._note_draws(name)
        vars(np.random.mtrand)["_MT19937"] = np.random.MT19937
        process = psutil.Process()
        unseeded = any(generator.seed_seq is not None for generator in self._legacy.made)
        if self._drew_unseeded or unseeded or ENTROPY.getstate() != self._entropy:
            return "they draw random numbers without a seed"
        if process.num_threads() > 1 or process.children():
            return "they leave threads or processes running"
        gc.collect()
        self.fonts = _open_fonts()
        if process.num_fds() - len(self.fonts) != self._descriptors:
            return "they leave a file open"
        if Path.cwd() != self._folder or _files_in(self._folder.parent) != self._files:
            return "they write files"
        sys.path_importer_cache.clear()
        return "they remember the path of their folder" * self._remembers_folder()

    def _watching(self, name: str) -> Callable[..., None]:
        def seed(*arguments: Any, **keywords: Any) -> None:
            self._note_draws(name)
            self._drew_unseeded |= [*arguments, *keywords.values(), None][0] is None
            self.seeded.add(name)
            self._seeds[name](*arguments, **keywords)

        return seed

    def _note_draws(self, name: str) -> None:
        self._drew_unseeded |= name not in self.seeded and _state(name) != self._states[name]

    def _remembers_folder(self) -> bool:
        """Each fork works in a folder of its own, so a stored path would lead it astray."""
        unique = self._folder.parent.name
        own = {name: value for name, value in self._namespace.items() if name[0] != "_"}
        settings = [v for k, v in os.environ.items() if k not in ("HOME", "TMPDIR", "PWD")]
        modules = [vars(m).get("__file__") for m in sys.modules.values() if type(m) is ModuleType]
        pending: list[object] = [own, sys.path, settings, modules]
        seen = {id(self._namespace), id(sys.modules), id(self._namespace.get("get_ipython"))}
        seen.update(id(own.get(name)) for name in ("exit", "quit", "open"))
        while pending and len(seen) < _MOST_OBJECTS:
            if isinstance(value := pending.pop(), str):
                if unique in value:
                    return True
            elif id(value) not in seen and not isinstance(value, ModuleType | type | CodeType):
                seen.add(id(value))
                if isinstance(value, FunctionType):
                    pending += [value.__defaults__, value.__closure__]
                elif isinstance(value, np.ndarray):
                    pending += value.ravel().tolist() if value.dtype.kind in "OU" else []
                else:
                    pending += gc.get_referents(value)
        return bool(pending)


def _state(name: str) -> int:
    return digest(np.random.get_state() if name == "numpy" else random.getstate())


def _open_fonts() -> dict[int, str]:
    files = psutil.Process().open_files()
    return {file.fd: file.path for file in files if file.path.endswith((".ttf", ".otf", ".ttc"))}


def _files_in(folder: Path) -> dict[Path, tuple[int, int]]:
    """Python's compiled modules aside. A folder counts, but not the time at which it changed."""
    paths = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {p: (0, 0) if p.is_dir() else (p.lstat().st_size, p.lstat().st_mtime_ns) for p in paths}
