"""Turning a cell into code as IPython does, without repeating work for every submission."""

import ast
import re
import warnings
from contextlib import suppress
from types import CodeType
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.inputtransformer2 import TransformerManager

_MAYBE_MAGIC = re.compile(r"^[^\S\n]*[%!?,;/]|=[\s\\]*[%!]|\?[^\S\n]*(#|$)", re.MULTILINE)


def cell_name(number: int) -> str:
    """What tracebacks call a cell, which is how the feedback page numbers it."""
    return f"<cell {number}>"


class Transformers(TransformerManager):
    def __init__(self) -> None:
        super().__init__()
        self._own_rules = self._rules()
        self._done: dict[str, str] = {}

    def transform_cell(self, cell: str) -> str:
        """A fork finds here the cells that its template has transformed."""
        if self._rules() != self._own_rules:  # An extension's rules may have a state of their own.
            return str(super().transform_cell(cell))
        if cell not in self._done:
            self._done[cell] = super().transform_cell(cell)
        return self._done[cell]

    def _rules(self) -> list[object]:
        return [*self.cleanup_transforms, *self.line_transforms, *self.token_transformers]

    def do_token_transforms(self, lines: list[str]) -> Any:
        """Tokenizing is slower than running most cells, and few have any magic to find."""
        return super().do_token_transforms(lines) if _MAYBE_MAGIC.search("".join(lines)) else lines


class Compiler(CachingCompiler):
    """A template has it `prepare` cells, which the template's forks then find compiled."""

    def __init__(self) -> None:
        super().__init__()
        self.name = ""
        """Of the next cell."""
        self.use_prepared = True
        self._trees: dict[tuple[str, int], ast.Module] = {}
        self._codes: dict[tuple[ast.stmt, str], CodeType] = {}

    def prepare(self, source: str, name: str) -> None:
        """Compile a transformed cell ahead, unless that fails or warns, as it then must later."""
        if "__future__" in source:  # That would change how the cells above it are compiled.
            return
        with suppress(Exception), warnings.catch_warnings():
            warnings.simplefilter("error")
            tree = self.ast_parse(source, name)
            for statement in tree.body:
                self._codes[statement, "exec"] = self(ast.Module([statement], []), name, "exec")
            for last in tree.body[-1:]:
                self._codes[last, "single"] = self(ast.Interactive([last]), name, "single")
            self._trees[source, self.flags] = tree

    def ast_parse(self, source: str, filename: str = "<unknown>", symbol: str = "exec") -> Any:
        if self.use_prepared and (tree := self._trees.get((source, self.flags))):
            return ast.Module(list(tree.body), [])
        return super().ast_parse(source, filename, symbol)

    def __call__(self, source: Any, filename: str, symbol: str, **options: Any) -> CodeType:
        """IPython compiles a cell one statement at a time."""
        match getattr(source, "body", None):
            case [statement] if (statement, symbol) in self._codes:
                return _renamed(self._codes[statement, symbol], filename)
        return super().__call__(source, filename, symbol, **options)

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        """`%%time` and its like compile twice, and only the first is the cell itself."""
        name, self.name = self.name, ""
        return name or str(super().get_code_name(raw_code, transformed_code, number))


def _renamed(code: CodeType, filename: str) -> CodeType:
    """A cell has another number in a notebook to which the student has added cells."""
    if code.co_filename == filename:
        return code
    inner = (_renamed(c, filename) if isinstance(c, CodeType) else c for c in code.co_consts)
    return code.replace(co_filename=filename, co_consts=tuple(inner))
