"""CSV files as spreadsheets and people save them: read them, and change cells but nothing else."""

import csv
import io
import json
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from coursework.errors import CourseworkError

MAX_BYTES = 20_000_000
_SEPARATORS = "\t;,"  # On a tie the first wins, since commas may be decimal ones.
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # How .xlsx and .ods, and .xls, begin.
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_PERHAPS_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_FORMULA_SIGNS = "\uff1d\uff0b\uff20\uff0d=+@-"  # In full width too, for East Asian locales.
_SAVE_AGAIN = "save it from your spreadsheet as CSV UTF-8."


@dataclass(frozen=True)
class Row:
    """A row that is not empty. Its cells are trimmed, and are blank past its end."""

    line: int
    """Where it starts in the file, counting from 1."""
    cells: tuple[str, ...]
    span: tuple[int, int]
    """Where it lies in the sheet's text."""

    def __getitem__(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass(frozen=True)
class Sheet:
    """A table, and how its file spells it."""

    path: Path
    text: str
    encoding: str
    separator: str
    header: Row
    """The first row that is as full as most. In a file without titles, it is a row of data."""
    rows: list[Row]
    """The rows below the header."""

    def column(self, *titles: str) -> int | None:
        """The column with the first of these titles, whatever its case and punctuation."""
        keys = [title_key(cell) for cell in self.header.cells]
        return next((keys.index(key) for key in map(title_key, titles) if key in keys), None)

    @cached_property
    def decimal(self) -> str:
        """The decimal mark that the cells use or, if none shows it, that suits the separator."""
        marks = Counter(
            match[1]
            for row in self.rows
            for cell in row.cells
            if (match := re.fullmatch(r"-?\d+([.,])\d+", cell))
            and not _PERHAPS_THOUSANDS.fullmatch(cell)
        )
        return marks.most_common(1)[0][0] if marks else "," if self.separator == ";" else "."

    def number(self, text: str) -> float:
        """Read `12.5` or `12,5`. Raises ValueError with the cause."""
        plain = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-").strip()
        if (match := _PERHAPS_THOUSANDS.fullmatch(plain)) and match[1] != self.decimal:
            raise ValueError(f"{text!r} could have a thousands mark or a decimal mark")
        if not _NUMBER.fullmatch(plain) or math.isinf(value := float(plain.replace(",", "."))):
            raise ValueError(f"{text[:60]!r} is not a number")
        return value

    def filled(self, column: int, values: Mapping[Row, str]) -> bytes:
        """The file with new values in one column of some rows, and every other character kept."""
        pieces, done = [], 0
        for row in sorted(values, key=lambda row: row.line):
            start, end = row.span
            pieces += [self.text[done:start], self._with(self.text[start:end], column, values[row])]
            done = end
        return "".join([*pieces, self.text[done:]]).encode(self.encoding)

    def _with(self, record: str, column: int, value: str) -> str:
        body = record.rstrip("\r\n")
        mark = re.escape(self.separator)
        fields = re.findall(f'( *"(?:[^"]|"")*"|[^{mark}]*){mark}', body + self.separator)
        fields += [""] * (column + 1 - len(fields))
        quoted = fields[column].startswith('"') or re.search(f'[{mark}"\r\n]', value)
        fields[column] = '"' + value.replace('"', '""') + '"' if quoted else value
        return self.separator.join(fields) + record[len(body) :]


def read_sheet(path: Path) -> Sheet:
    """Read a table in UTF-8 or UTF-16, separated by commas, semicolons or tabs."""
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise CourseworkError(
            f"{path} is over the limit of {MAX_BYTES // 10**6} MB for a sheet: check that it is "
            "the right file, or delete the columns that are not needed."
        )
    if data.startswith(_WORKBOOKS):
        raise CourseworkError(f"{path} is a workbook or a zip, not a CSV file: {_SAVE_AGAIN}")
    encoding = json.detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        raise CourseworkError(f"{path} is not UTF-8 or UTF-16 text: {_SAVE_AGAIN}") from error

    csv.field_size_limit(MAX_BYTES)
    stated = re.match(r'"?sep=([^\r\n"])', text, re.IGNORECASE)
    separator = stated[1] if stated else max(_SEPARATORS, key=lambda mark: _fit(text, mark))
    rows: list[Row] = []
    try:
        rows.extend(_rows(text, separator))
    except csv.Error as error:
        place = f"below line {rows[-1].line}" if rows else "in its first row"
        raise CourseworkError(
            f"{path} has a stray quotation mark or character {place} ({error}): correct it."
        ) from error
    if not (rows := rows[bool(stated) :]):
        raise CourseworkError(f"{path} is empty: download or save it again.")
    fullness = [sum(map(bool, row.cells)) for row in rows]
    usual, _ = _commonest([full for full in fullness if full > 1])
    top = next(index for index, full in enumerate(fullness) if full >= usual)
    return Sheet(path, text, encoding, separator, rows[top], rows[top + 1 :])


def write_sheet(rows: Iterable[Sequence[str | float | None]]) -> bytes:
    """A new CSV file that spreadsheets open as UTF-8, and in which no text is a formula."""
    out = io.StringIO()
    csv.writer(out).writerows([_inert(cell) for cell in row] for row in rows)
    return out.getvalue().encode("utf-8-sig", errors="replace")


def title_key(title: str) -> str:
    """The title's letters and digits alone, in lower case and without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", title).casefold()))


def _inert(cell: str | float | None) -> str:
    if not isinstance(cell, str):
        return "" if cell is None else f"{cell:.10g}"
    # A spreadsheet in another locale starts a new cell at a semicolon or a tab, too.
    return re.sub(rf'(^|[;\t\r\n])(?=[\s"]*[{_FORMULA_SIGNS}])', r"\1'", cell)


def _rows(text: str, separator: str) -> Iterator[Row]:
    source = io.StringIO(text, newline="")
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
    line, start = 1, 0
    for record in reader:
        cells = tuple(unicodedata.normalize("NFC", cell).strip() for cell in record)
        if any(cells):
            yield Row(line, cells, (start, source.tell()))
        line, start = reader.line_num + 1, source.tell()


def _fit(text: str, separator: str) -> int:
    """How many of the first lines lie in rows that this separator gives one same width.

    Counting rows would favour a wrong separator, which makes several of a cell with line breaks.
    """
    widths: list[int] = []
    with suppress(csv.Error):
        for row in islice(_rows(text, separator), 200):
            widths += [len(row.cells)] * len(text[slice(*row.span)].splitlines())
    _, count = _commonest([width for width in widths if width > 1])
    return count or -(separator != ",")


def _commonest(numbers: list[int]) -> tuple[int, int]:
    """The commonest number, or the largest of those, and how often it occurs."""
    return max(Counter(numbers).items(), key=lambda item: item[::-1], default=(0, 0))
