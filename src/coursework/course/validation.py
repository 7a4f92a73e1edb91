"""The type and range of every setting that we read, checked without importing nbgrader."""

import re
from collections.abc import Iterator
from copy import deepcopy
from difflib import get_close_matches
from textwrap import shorten
from typing import Any

from dateutil import tz
from traitlets import Any as AnyTrait
from traitlets import Bool, Dict, Enum, Float, Int, List, TraitError, Type, Unicode, Union
from traitlets.config.loader import Config, DeferredConfig, LazyConfigValue

from coursework.course.database_url import find_url_error, mask_url
from coursework.course.settings import Coursework, list_section_paths
from coursework.errors import CourseworkError


class SettingError(CourseworkError):
    """The setting at the path `keys` is invalid. `details` follows its name in the message."""

    def __init__(self, keys: tuple[str, ...], details: str) -> None:
        super().__init__(f"c.{'.'.join(keys)}{details}")
        self.keys = keys


def _has_directory_fields(structure: str) -> bool:
    fields = {name: f"\0{name}\0" for name in ("nbgrader_step", "student_id", "assignment_id")}
    return all(field in structure.format(**fields) for field in fields.values())


_STRING = Unicode(help="a string, in quotes")
_BOOLEAN = Bool()
_INTEGER = Int(help="an integer")
_PATTERNS = List(Unicode(), help="a list of strings, such as ['*.csv']")
# The `help` of a trait describes a valid value. Its `check` must return a true value for one.
NBGRADER_TRAITS: dict[str, dict[str, Any]] = {
    "CourseDirectory": {
        "root course_id student_id student_id_exclude assignment_id notebook_id "
        "source_directory source_with_tests_directory release_directory solution_directory "
        "submitted_directory autograded_directory feedback_directory": _STRING,
        "db_url": Unicode(help="a string, such as 'sqlite:///gradebook.db'"),
        "directory_structure": Unicode(
            help="a string with the fields {nbgrader_step}, {student_id} and {assignment_id} only"
        ).tag(check=_has_directory_fields),
        "ignore include": _PATTERNS,
        "max_file_size max_dir_size": _INTEGER,
        "groupshared": _BOOLEAN,
    },
    "Execute": {
        "timeout": Union(
            [Int(), Float(), Enum([None])], help="a number of seconds, or None for no limit"
        ),
        "kernel_name": _STRING,
        "enabled": _BOOLEAN,
    },
    "Autograde": {
        "create_student": _BOOLEAN,
        "exclude_overwriting": Dict(
            List(Unicode()),
            key_trait=Unicode(),
            help="a dict of lists of file names, such as {'ps1': ['helpers.py']}",
        ),
    },
    "IgnorePattern": {
        "enabled": _BOOLEAN,
        "pattern": Unicode(help="a valid regular expression, as a string").tag(check=re.compile),
    },
    "ExchangeSubmit": {
        "timezone": Unicode(help="a time zone, such as 'Europe/London'").tag(check=tz.gettz),
        "timestamp_format": _STRING,
    },
    "IncludeHeaderFooter": {"header footer": _STRING, "enabled": _BOOLEAN},
    "ClearSolutions": {
        "begin_solution_delimeter end_solution_delimeter text_stub": _STRING,
        "enabled enforce_metadata": _BOOLEAN,
        "code_stub": Union(
            [Dict(Unicode()), Unicode()], help="a dict of strings, such as {'python': 'pass'}"
        ),
    },
    "ClearHiddenTests": {
        "begin_test_delimeter end_test_delimeter": _STRING,
        "enabled enforce_metadata": _BOOLEAN,
    },
    "ClearMarkScheme": {
        "begin_mark_scheme_delimeter end_mark_scheme_delimeter": _STRING,
        "enabled enforce_metadata check_attachment_leakage": _BOOLEAN,
    },
    "LockCells": {
        "enabled lock_solution_cells lock_grade_cells lock_readonly_cells lock_all_cells": _BOOLEAN
    },
    "InstantiateTests": {
        "autotest_filename autotest_delimiter hashed_delimiter": _STRING,
        "enabled enforce_metadata use_salt": _BOOLEAN,
    },
    "GenerateAssignment": {
        "preprocessors": List(AnyTrait(), help="a list of preprocessor classes or their names")
    },
    "AssignLatePenalties": {
        "plugin_class": Union([Unicode(), Type()], help="a class, or its dotted name")
    },
    "LateSubmissionPlugin": {"penalty_method": Enum(["none", "zero"], help="'none' or 'zero'")},
}
"""For each of nbgrader's sections, the trait of each space-separated group of names."""


def validate_config(config: Config) -> None:
    """Raise `SettingError` for the first invalid setting in `config`.

    A value from nbgrader's command line is a string, which is replaced with its parsed value.
    """
    own_traits = Coursework.class_traits(config=True)
    for section, traits in {"Coursework": own_traits, **NBGRADER_TRAITS}.items():
        for keys, values in _find_sections(config, section):
            for names, trait in traits.items():
                for name in (name for name in names.split() if name in values):
                    _validate_setting((*keys, name), values, trait)
    for name in config.Coursework.keys() - own_traits.keys():
        nearest = get_close_matches(name, own_traits, n=1, cutoff=0)[0]
        details = f", which is not a setting: did you mean {nearest}?"
        raise SettingError(("Coursework", name), details)


def _find_sections(config: Config, section: str) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Yield the path and the values of each section of `config` that `section` inherits from."""
    for keys in list_section_paths(section):
        values: Any = config
        for depth, key in enumerate(keys, 1):
            if not isinstance(values := values.get(key, {}), dict):
                raise SettingError(keys[:depth], ", which is a section: set the names inside it.")
        yield keys, values


def _validate_setting(keys: tuple[str, ...], values: dict[str, Any], trait: Any) -> None:
    name = keys[-1]
    value = values[name]
    if isinstance(value, LazyConfigValue):
        if not value.to_dict():  # Reading an unset attribute of a section creates an empty one.
            return
        value = deepcopy(value).get_value({} if "update" in value.to_dict() else [])
    try:
        if isinstance(value, DeferredConfig):
            value = values[name] = value.get_value(trait)
        is_valid = _is_valid(value, trait)
    except (TraitError, ValueError, LookupError, AttributeError, OSError, re.error):
        is_valid = False
    if not is_valid:
        advice = f"set it to {'True or False' if isinstance(trait, Bool) else trait.help}"
    elif name != "db_url" or not value or not (advice := find_url_error(value) or ""):
        return
    rendered = mask_url(value) if name == "db_url" else shorten(repr(value), 300)
    raise SettingError(keys, f" to {rendered}: {advice}.")


def _is_valid(value: Any, trait: Any) -> bool:
    """Return whether `value` is valid for `trait`, or raise the error of the trait or its check."""
    if trait.this_class is Coursework:
        trait.set(Coursework(), value)  # Unlike `validate`, it accepts a string as a list of one.
    else:
        trait.validate(Coursework(), value)
    # traitlets accepts True as a number, NaN as within any range, and bytes as a string.
    is_misread = isinstance(value, bool) and not isinstance(trait, Bool)
    if is_misread or isinstance(value, bytes) or value != value:
        return False
    return not (check := trait.metadata.get("check")) or bool(check(value))
