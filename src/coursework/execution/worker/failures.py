"""Why a statement failed: through the code itself, or through something that this machine lacks."""

import ast
import errno
import socket
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from traceback import walk_tb

from coursework.checks.failure import CheckFailed
from coursework.execution.channel import sendable
from coursework.execution.job import Obstacle, Outcome
from coursework.execution.worker.outputs import MAX_ERROR

_REFUSALS = (errno.EACCES, errno.EPERM, errno.EXDEV, errno.ENOSYS)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


class Failures:
    """Follows a notebook's failed statements, and the names that they have left undefined."""

    def __init__(self) -> None:
        self._last: BaseException | None = None
        self._spoiled: set[str] = set()
        """The names that this cell has failed to give their values."""
        self._needs_library: dict[str, str] = {}
        """The names that are undefined only because a library is missing, with that library."""

    def note(self, error: BaseException, message: str) -> Outcome:
        """The outcome of a cell that raised this."""
        self._last = error
        obstacle, detail = self.obstacle_behind(error) or ("", "")
        mistake = hint = ""
        if isinstance(error, CheckFailed):
            message, mistake, hint = map(str, (error.evidence, error.mistake, error.hint))
        if place := vars(error).get("raised_at"):
            message = f"{message[:MAX_ERROR]}\nIt was raised at {place}".lstrip()
        name = "" if isinstance(error, AssertionError) else type(error).__name__
        undefined = str(error.name or "") if isinstance(error, NameError) else ""
        texts = (sendable(text[:MAX_ERROR]) for text in (name, message, mistake, hint, undefined))
        return Outcome("failed", *texts, obstacle, detail)  # type: ignore[call-arg, arg-type]

    def obstacle_behind(self, error: BaseException | None) -> tuple[Obstacle, str] | None:
        """What this machine did to cause an exception, or one that led to it."""
        for _ in range(10):
            match error:
                case None:
                    break
                case MemoryError():
                    return "memory", ""
                case ImportError(name=str(name)) if not _is_misspelt_import(error, name):
                    return "library", sendable(name)
                case NameError(name=str(name)) if name in self._needs_library:
                    return "library", self._needs_library[name]
                case OSError(errno=errno.ENOSPC):
                    return "disk", ""
                case OSError() if error.errno in _REFUSALS or isinstance(error, socket.gaierror):
                    return "sandbox", sendable(str(error)[:300])
            error = error.__cause__ or error.__context__
        return None

    def libraries_behind(self, undefined: Iterable[str]) -> list[str]:
        """The missing libraries that have left any of these names undefined."""
        return sorted(self._needs_library[n] for n in undefined if n in self._needs_library)

    def start_cell(self) -> None:
        self._spoiled = set()

    def may_go_on(self, statement: ast.stmt) -> bool:
        """Note that this statement has just failed. Returns whether its cell may go on."""
        obstacle, detail = self.obstacle_behind(self._last) or ("", "")
        self._spoil(statement, [detail] if obstacle == "library" else [])
        on_purpose = isinstance(statement, ast.Raise) or isinstance(self._last, SystemExit)
        return isinstance(self._last, Exception) and not on_purpose and obstacle != "memory"

    def rule_out(self, statement: ast.stmt) -> bool:
        """Whether a statement reads a name that its cell has failed to set, and so must not run."""
        if not self._spoiled:
            return False
        if unset := _names(statement, ast.Load) & self._spoiled:
            self._spoil(statement, self.libraries_behind(unset))
        else:
            self._spoiled -= _names(statement, ast.Store)
        return bool(unset)

    def _spoil(self, statement: ast.stmt, libraries: list[str]) -> None:
        self._spoiled |= (names := _names(statement, ast.Store))
        if libraries:
            self._needs_library |= dict.fromkeys(names, libraries[0])


def _is_misspelt_import(error: ImportError, name: str) -> bool:
    """Return True if the student's own import asked an installed module for a name that it lacks.

    `name` is `error.name`. A namespace package, such as `google`, is a set of separate libraries.
    """
    owner_name = name.rpartition(".")[0] if isinstance(error, ModuleNotFoundError) else name
    owner = sys.modules.get(owner_name)
    if owner is None or (hasattr(owner, "__path__") and not getattr(owner, "__file__", None)):
        return False
    files = [frame.f_code.co_filename for frame, _ in walk_tb(error.__traceback__)]
    return bool(files) and files[-1].startswith(("<", f"{Path.home()}/"))


def separately(statements: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements, with `import a, b` as two, so that a missing `a` does not cost `b`."""
    for statement in statements:
        if isinstance(statement, ast.Import) and len(statement.names) > 1:
            yield from (ast.copy_location(ast.Import([a]), statement) for a in statement.names)
        else:
            yield statement


def _names(node: ast.AST, use: type[ast.expr_context]) -> set[str]:
    """The names that a statement reads or sets as it runs, leaving out its functions' bodies."""
    found = set()
    parts: Iterable[ast.AST] = ast.iter_child_nodes(node)
    if isinstance(node, ast.Name) and isinstance(node.ctx, use):
        found.add(node.id)
    elif isinstance(node, ast.alias) and use is ast.Store:
        found.add(node.asname or node.name.partition(".")[0])
    elif isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
        if use is ast.Store:
            return {node.name} if not isinstance(node, ast.Lambda) else set()
        parts = [*getattr(node, "decorator_list", ()), *getattr(node, "bases", ())]
    return found.union(*(_names(part, use) for part in parts))
