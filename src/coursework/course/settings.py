"""Reading a course's configuration: nbgrader's settings, and ours under `c.Coursework`."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from traitlets import Bool, Dict, Float, Int, List, Unicode
from traitlets.config import Config, Configurable
from traitlets.config.loader import LazyConfigValue

from coursework.course.times import read_zone

_PREPROCESSOR = ("NbGraderPreprocessor", "Preprocessor", "NbConvertBase")
BASES = {
    "Autograde": ("BaseConverter",),
    "Execute": (
        "NbGraderPreprocessor",
        "ExecutePreprocessor",
        *_PREPROCESSOR[1:],
        "NotebookClient",
    ),
    "ExchangeSubmit": ("Exchange",),
    "IgnorePattern": _PREPROCESSOR,
    "InstantiateTests": _PREPROCESSOR,
    "LateSubmissionPlugin": ("BasePlugin",),
}
"""The classes from which each of nbgrader's takes settings, nearest first. A test checks them."""

_MAX_MB = 2**40  # `setrlimit` takes a 64-bit number of bytes.
_PERCENTAGE = "a number from 0 to 100"
_TIME = "'2027-02-05 17:00 Europe/London'"


class Coursework(Configurable):
    """Every setting and its default. Each `help` describes a valid value, for error messages."""

    sandbox = Bool(True, config=True)
    readable = List(Unicode(), config=True, help="a list of strings, such as ['data']")
    memory_mb = Int(2048, min=256, max=_MAX_MB, config=True, help="an integer from 256 to 2**40")
    disk_mb = Int(512, min=1, max=_MAX_MB, config=True, help="an integer from 1 to 2**40")
    processes = Int(64, min=1, config=True, help="an integer of at least 1")
    notebook_seconds = Float(1800, min=1, config=True, help="a number of at least 1")
    gradescope_seconds = Float(600, min=1, max=86400, config=True, help="a number from 1 to 86400")
    check_model = Bool(True, config=True)
    hand_out = Dict(
        List(Unicode()),
        key_trait=Unicode(),
        config=True,
        help="a dict of lists of patterns, such as {'ps1': ['*.py']}",
    )

    timezone = Unicode("", config=True, help="a time zone, such as 'Europe/London'").tag(
        check=lambda name: not name or read_zone(name)
    )
    due = Dict(
        Unicode(),
        key_trait=Unicode(),
        config=True,
        help=f"a dict of strings, such as {{'ps1': {_TIME}}}",
    )
    extensions = Dict(
        Dict(Unicode(), key_trait=Unicode()),
        key_trait=Unicode(),
        config=True,
        help=f"a dict of dicts of strings, such as {{'ps1': {{'1234': {_TIME}}}}}",
    )
    grace_minutes = Float(0, min=0, max=10**7, config=True, help="a number from 0 to 10**7")
    penalty_per_day = Float(0, min=0, max=100, config=True, help=_PERCENTAGE)
    penalty_cap = Float(100, min=0, max=100, config=True, help=_PERCENTAGE)

    plugged_in = Bool(False, config=True)


def list_section_paths(section: str) -> list[tuple[str, ...]]:
    """Return the key paths of the sections that configure `section`, lowest precedence first."""
    classes = [*reversed(BASES.get(section, ())), section]
    scopes: list[tuple[str, ...]] = [()]
    if "Preprocessor" in classes:
        scopes += [(parent,) for parent in (*BASES["Autograde"], "Autograde")]
    return [(*scope, name) for scope in scopes for name in classes]


def get_section(config: Config, keys: Sequence[str]) -> Any:
    """Return the section of `config` at the path `keys`, or an empty dict. Nothing is created."""
    return reduce(lambda section, key: section.get(key, {}), keys, config)


def inherited(config: Config, section: str, name: str, default: Any = None) -> Any:
    """The value of `c.<section>.<name>`, as nbgrader's class of that name would take it.

    It may be set on a base class, as in `c.ExecutePreprocessor.timeout`, or for the autograder
    alone, as in `c.Autograde.Execute.timeout`.
    """
    value = default
    for keys in list_section_paths(section):
        found = get_section(config, keys).get(name, value)
        if not isinstance(found, LazyConfigValue):
            value = found
        elif found.to_dict():  # As `.append(…)` or `.update(…)` leaves it.
            value = found.get_value(value)
    return value


def read_settings(config: Config) -> Coursework:
    """Return our settings from `config`, which `validate_config` has accepted."""
    return Coursework(config=config)


def cell_seconds(config: Config) -> float | None:
    """nbgrader's own time-out for a cell. None means no limit."""
    seconds = inherited(config, "Execute", "timeout", 30)
    return float(seconds) if seconds and seconds > 0 else None
