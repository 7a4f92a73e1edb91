"""An assignment as JSON, for grading where there is no course folder, as on Gradescope.

It holds the notebooks after nbgrader's release steps, and the few settings that decide marks. The
course's configuration file stays behind, as it is a program that may name students and passwords.
"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from nbformat import from_dict
from traitlets.config import Config

from coursework.assignment.assignment import Assignment
from coursework.assignment.source import SourceCell, SourceNotebook
from coursework.course.files import list_files
from coursework.course.settings import cell_seconds, inherited

FILE, DATA = "assignment.json", "data"
"""The names of the JSON file, and of the folder beside it that holds `Assignment.data`."""

_SETTINGS = {
    "Coursework": (
        *("memory_mb", "disk_mb", "processes", "notebook_seconds"),
        *("gradescope_seconds", "check_model"),
    ),
    "IgnorePattern": ("enabled", "pattern"),
    "Autograde": ("exclude_overwriting",),
}


def freeze(assignment: Assignment) -> bytes:
    """The content of `FILE`."""
    notebooks = [_notebook_to_json(notebook) for notebook in assignment.source_notebooks]
    settings = _settings_to_json(assignment.config)
    whole: dict[str, Any] = {"name": assignment.name, "settings": settings, "notebooks": notebooks}
    whole["private_files"] = sorted(assignment.private_files or ())
    return json.dumps(whole).encode()


def thaw(folder: Path) -> Assignment:
    """The assignment in a folder that holds `FILE` and `DATA`."""
    stored = json.loads((folder / FILE).read_bytes())
    notebooks = [_notebook_from_json(notebook) for notebook in stored["notebooks"]]
    data = list_files(folder / DATA)
    assignment = Assignment(stored["name"], notebooks, data, Config(stored["settings"]))
    return assignment.with_private_files(frozenset(stored["private_files"]))


def _settings_to_json(config: Config) -> dict[str, Any]:
    unset: dict[
        str, Any
    ] = {}  # Also what `c.Autograde.exclude_overwriting.update(...)` starts from.
    settings: dict[str, Any] = {"Execute": {"timeout": cell_seconds(config)}}
    for section, names in _SETTINGS.items():
        values = {name: inherited(config, section, name, unset) for name in names}
        settings[section] = {name: value for name, value in values.items() if value != unset}
    return settings


def _notebook_to_json(notebook: SourceNotebook) -> dict[str, Any]:
    return {
        "path": notebook.path.name,
        "source_cells": [asdict(s) | {"names": sorted(s.names)} for s in notebook.source_cells],
        "model": notebook.model,
        "released": notebook.released,
        "delimiters": notebook.delimiters,
    }


def _notebook_from_json(stored: dict[str, Any]) -> SourceNotebook:
    source_cells = [
        SourceCell(**each | {"cell": from_dict(each["cell"]), "names": frozenset(each["names"])})
        for each in stored["source_cells"]
    ]
    model, released = from_dict(stored["model"]), from_dict(stored["released"])
    delimiters = tuple(stored["delimiters"])
    return SourceNotebook(Path(stored["path"]), source_cells, model, released, delimiters)
