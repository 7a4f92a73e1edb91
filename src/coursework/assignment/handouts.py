"""Which files of a source folder are meant for students, and why the others are not.

What is withheld here is in no release, no student's workspace and no Gradescope zip.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from coursework.assignment.contents import is_document, readable_text
from coursework.assignment.regions import lines_of
from coursework.assignment.secrets import Secrets, squeezed
from coursework.assignment.source import SourceCell, SourceNotebook
from coursework.assignment.statements import as_code, imported, statements
from coursework.course.files import Files

IN_MODEL_ANSWER = "belongs to a model answer or a mark scheme"
OTHER_NOTEBOOK = "is not one of the assignment's notebooks"

_DATA_SET = 50  # More files of one type in a folder are a data set, and are not searched.
_CODE = {".py", ".r", ".jl", ".m", ".ipynb"}
_EXPORTS = _CODE | {
    *(".html", ".htm", ".pdf", ".tex", ".md", ".rmd", ".qmd", ".myst", ".rst", ".asciidoc"),
    *(".docx", ".odt", ".zip", ".rar", ".7z"),
}
_EXPORTED_FIGURE = re.compile(r".*_\d+_\d+\.(png|jpe?g|svg|pdf)")  # As nbconvert names them.
_COPY_ENDING = re.compile(r"(\.\w+|[-_ ]*copy ?\d*| ?\(\d+\)| - (jupyter|colab).*|\.ipynb.*)?\.\w+")
_WRITTEN = re.compile(r"^%%(?:write)?file +(?:-a +)?(?:\./)?(\S+)", re.MULTILINE)
_SAVES = re.compile(  # Each group is the part of a call that names the file.
    r"\.(?:to_(?:csv|json|pickle|parquet|excel)|save\w*|dump)\(([^()]*)"
    r"|open\(([^()]*), *(?:mode=)?['\"]wb?['\"]|\(([^()]*)\)\.write_(?:text|bytes)"
)
_BACKUP = re.compile(r".*(~|\.(bak|backup|orig|old|save|sw[op]|tmp)|\.ipynb[._].+)|#.*#|\.~.*")
_TOOLS = re.compile(r"\.(git|hg|svn|venv|idea|vscode|virtual_documents|jupyter.*|\w+_cache)")
_FOR_STAFF = re.compile(
    r"(?<![a-z])(solutions?|solved|(model|answer)[-_ ]?(answers?|key)|mark(ing)?[-_ ]?schemes?)"
    r"(?![a-z])"
)


@dataclass(frozen=True)
class Handouts:
    """A source folder's files other than the assignment's notebooks, sorted."""

    data: dict[str, Path] = field(default_factory=dict)
    withheld: dict[str, str] = field(default_factory=dict)
    """For each file that students do not get, the reason, as in "holds the solution of add"."""
    needed_secrets: dict[str, str] = field(default_factory=dict)
    """The same, for those of `data` that should be withheld but that the notebooks' code uses."""


def sort_files(
    files: Files, source_notebooks: Sequence[SourceNotebook], allowed: Iterable[str] = ()
) -> Handouts:
    """Sort the files of a source folder. Those that match an `allowed` pattern are not judged."""
    own, patterns = {notebook.path.name for notebook in source_notebooks}, list(allowed)
    files = {name: path for name, path in files.items() if name not in own}
    judge, handouts = _Judge(source_notebooks, files), Handouts()
    for name, path in files.items():
        reason = "" if is_private(name) or is_allowed(name, patterns) else judge.objection_to(name)
        if reason and not judge.is_needed(name):
            handouts.withheld[name] = reason
            continue
        handouts.data[name] = path
        if reason:
            handouts.needed_secrets[name] = reason
    return handouts


class _Judge:
    """Judges files by their names, by their contents, and by what the notebooks make of them."""

    def __init__(self, source_notebooks: Sequence[SourceNotebook], files: Files) -> None:
        self.files, self.secrets = files, Secrets(source_notebooks)
        self.notebooks = source_notebooks
        cells = [s for notebook in source_notebooks for s in notebook.source_cells]
        code = [source_cell.model for source_cell in cells if source_cell.kind == "code"]
        self.named, self.modules = find_used_files(code, files)
        self.crowding = Counter(map(_kind, files))
        self.written = set(_WRITTEN.findall("\n".join(code)))
        self.results = {name for name in self.named if _is_saved_by_a_solution(name, cells)}
        self.shown = "\n".join(source_cell.released for source_cell in cells)
        self.prose = "\n".join(s.model for s in cells if s.kind != "code")

    def is_needed(self, name: str) -> bool:
        """Whether the notebooks' code reads it. One that the code makes itself is not needed."""
        is_read = name in self.named and not self._original_of(name)
        is_made = name in self.written or name in self.results
        return not is_made and (is_read or name in self.modules)

    def objection_to(self, name: str) -> str:
        """Why students should not have it, as in "is a backup", or "" if they may."""
        path, suffix = self.files[name], _suffix(name)
        if name in self.results:
            return "is saved by the model solution"
        if name in self.named or name in self.modules:
            return self.secrets.found_in(readable_text(path))
        parts = name.lower().split("/")
        if any(_TOOLS.fullmatch(part) for part in parts):
            return "belongs to an editor or another tool"
        if _BACKUP.fullmatch(parts[-1]):
            return "is a backup"
        is_mentioned = has_name(self.shown, name)
        is_data = self.crowding[_kind(name)] > _DATA_SET and not is_document(name)
        text = "" if is_data else readable_text(path)
        if not is_mentioned:
            if has_name(self.prose, name):
                return IN_MODEL_ANSWER
            original = self._original_of(name)
            if original and (suffix in _CODE or not _is_another_document(text, original)):
                return f"is a copy or an export of {original.path.name}"
            if suffix in _EXPORTS and _FOR_STAFF.search(name.lower()):
                return "is named as a solution"
        secret = self.secrets.found_in(text, is_code=suffix in _CODE and not is_mentioned)
        return secret or (OTHER_NOTEBOOK if suffix == ".ipynb" else "")

    def _original_of(self, name: str) -> SourceNotebook | None:
        """The notebook whose copy or export would have this name, if there is one."""
        folder, _, file = name.lower().rpartition("/")
        for notebook in self.notebooks:
            stem = notebook.name.lower()
            if folder == f"{stem}_files" and _EXPORTED_FIGURE.fullmatch(file):
                return notebook
            is_alike = file.startswith(stem) and _COPY_ENDING.fullmatch(file.removeprefix(stem))
            if is_alike and _suffix(name) in _EXPORTS - {".zip"}:
                return notebook
        return None


def _is_saved_by_a_solution(name: str, cells: list[SourceCell]) -> bool:
    """Whether the first line of code that names a file is a solution's, and writes to it."""
    uses = (
        (source_cell, line)
        for source_cell in cells
        if source_cell.kind == "code"
        for line in lines_of(_without_comments(source_cell.model))
        if has_name(line, name) and not line.startswith('"""')
    )
    for source_cell, line in uses:
        is_secret = source_cell.role == "answer" and line not in source_cell.released
        saved = (path for match in _SAVES.findall(line) for path in match)
        return is_secret and any(has_name(path, name) for path in saved)
    return False


def _is_another_document(text: str, notebook: SourceNotebook) -> bool:
    """Whether a file can be read and is clearly no export, as a question sheet `ps1.pdf` may be."""
    lines = {squeezed(line) for s in notebook.source_cells for line in lines_of(s.model)}
    telling, whole = [line for line in lines if len(line) > 12], squeezed(text)
    is_readable = len(whole) > 200 and not whole.startswith("%PDF")
    return is_readable and sum(line in whole for line in telling) < len(telling) / 10


def is_allowed(name: str, patterns: Iterable[str]) -> bool:
    """Whether a file, or a folder above it, is named or matched by one of the patterns."""
    paths = [name, *map(str, PurePosixPath(name).parents[:-1])]
    cleaned = [pattern.removeprefix("./").rstrip("/") for pattern in patterns]
    return any(path == each or fnmatchcase(path, each) for path in paths for each in cleaned)


def is_private(name: str) -> bool:
    """Return True if the file `name` is in the assignment's `private/` directory."""
    return name.lower().startswith("private/")


def find_used_files(code: list[str], files: Files) -> tuple[set[str], set[str]]:
    """The files that code names, and those that it imports: itself, or through its helpers."""
    named: set[str] = set()
    modules: set[str] = set()
    searched: set[str] = set()
    while code:
        parsed = [(text, statements(text)) for text in code]
        whole = "\n".join(as_code(found) or _without_comments(text) for text, found in parsed)
        imports = {module for _, found in parsed for module in imported(found)}
        named |= {name for name in files if has_name(whole, name)}
        modules |= {name for name in files if _is_module(name, imports)}
        helpers = {name for name in named | modules if name.endswith(".py")} - searched
        searched |= helpers
        code = [readable_text(files[name]) for name in helpers]
    return named, modules


def has_name(text: str, name: str) -> bool:
    """Whether the text has the file's name, whole."""
    last = name.rpartition("/")[2]
    return last in text and bool(re.search(rf"(?<![\w.-]){re.escape(last)}(?![\w~-]|\.\w)", text))


def _is_module(name: str, modules: set[str]) -> bool:
    """Whether importing one of the modules may run this file, from any folder on `sys.path`."""
    if not name.endswith(".py"):
        return False
    dotted = "." + name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    parents = {m.rsplit(".", cut)[0] for m in modules for cut in range(m.count(".") + 1)}
    return any(dotted.endswith(f".{module}") for module in parents)


def _without_comments(code: str) -> str:
    return re.sub(r"(?m)^\s*#.*", "", code)


def _kind(name: str) -> tuple[str, str]:
    return name.rpartition("/")[0], _suffix(name)


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()
