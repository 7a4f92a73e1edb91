"""Finding which submitted cell stands for which cell of the source notebook.

The surest evidence is used first: nbgrader's `grade_id`, the cell's id, and its text. What is left
is matched by the names that it defines, by likeness, and at last by its place.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from coursework.assignment.source import SourceCell, SourceNotebook, same_text
from coursework.assignment.statements import MAX_ANALYSED, bound
from coursework.submission.additions import likeness
from coursework.submission.reading import Cell, joined_text

_SHORTEST_MERGED = 10  # characters; a shorter text could be there by chance
_MOST_PIECES = 10  # cells that one function may have been split into
_INDENTED = re.compile(r"(?:[ \t]*\n)*[ \t]+\S")
_INSIDE_FUNCTION = re.compile(r"^[ \t]+(return|yield)\b", re.MULTILINE)


class Matching:
    """A submission's cells, paired with the source's."""

    def __init__(self, source_notebook: SourceNotebook, cells: Sequence[Cell]) -> None:
        self.source_notebook = source_notebook
        cells = _with_the_sources_line_ends(source_notebook, cells)
        self.cells = list(_rejoined(source_notebook, cells))
        """The submitted cells, with splits and merges undone."""
        self.rejoined = len(self.cells) < len(cells)
        """Whether a function had been split across cells."""
        self.unmerged = False
        """Whether a read-only cell, or a text of the source, shared a cell with something else."""
        self.found: dict[SourceCell, Cell] = {}
        """The submitted cell for each of the source's cells that has one."""
        self.source_cell_of: dict[Cell, SourceCell] = {}
        """`found`, the other way round."""
        self.typed_into: dict[Cell, SourceCell] = {}
        """For the student's text that was cut out of a read-only cell, that cell."""

        self._match_labels_and_texts()
        self.cells = [piece for cell in self.cells for piece in self._unmerged(cell)]
        if self.unmerged:
            self._match_labels_and_texts()
        for rule in (self._example_by_likeness, self._by_name, self._by_likeness, self._by_place):
            self._match(rule)

    def gap(self, source_cell: SourceCell) -> list[Cell]:
        """The unmatched cells between the source cell's nearest matched neighbours."""
        source_cells = self.source_notebook.source_cells
        index = source_cells.index(source_cell)
        above = next(
            (self.found[s] for s in reversed(source_cells[:index]) if s in self.found), None
        )
        below = next((self.found[s] for s in source_cells[index + 1 :] if s in self.found), None)
        after = self.cells[self.cells.index(above) + 1 if above else 0 :]
        before = self.cells[: self.cells.index(below) if below else None]
        runs = list(takewhile(self._is_free, after)), list(takewhile(self._is_free, before[::-1]))
        return [cell for cell in dict.fromkeys(runs[0] + runs[1][::-1]) if cell.text.strip()]

    def _is_free(self, cell: Cell) -> bool:
        return cell not in self.source_cell_of

    def _free(self) -> Iterator[Cell]:
        return filter(self._is_free, self.cells)

    def _match(self, rule: Callable[[SourceCell], Cell | None]) -> None:
        """Apply a rule to each source cell that is still unmatched."""
        for source_cell in self.source_notebook.source_cells:
            if source_cell not in self.found and (cell := rule(source_cell)):
                self.found[source_cell], self.source_cell_of[cell] = cell, source_cell

    def _match_labels_and_texts(self) -> None:
        self.found, self.source_cell_of = {}, {}
        by_grade_id: dict[str, list[Cell]] = {}
        by_id: dict[str, list[Cell]] = {}
        by_text: dict[str, list[Cell]] = {}
        for cell in self.cells:
            by_grade_id.setdefault(cell.grade_id, []).append(cell)
            by_id.setdefault(cell.id, []).append(cell)
            by_text.setdefault(cell.text.strip(), []).append(cell)
        by_grade_id[""] = by_id[""] = []
        texts = Counter(s.released.strip() for s in self.source_notebook.source_cells)
        unique = {text: cells for text, cells in by_text.items() if texts[text] == 1}
        self._match(lambda s: self._best_copy(s, by_grade_id.get(s.grade_id, [])))
        self._match(lambda s: self._best_copy(s, by_id.get(s.cell.get("id", ""), [])))
        self._match(lambda s: self._best_copy(s, unique.get(s.released.strip(), [])))
        self._match(lambda s: _with_text(s, self.gap(s)))

    def _best_copy(self, source_cell: SourceCell, cells: Sequence[Cell]) -> Cell | None:
        """Among copies, an answer takes the first that was worked on; others, an untouched one."""
        copies = list(filter(self._is_free, cells))
        if len(copies) > 1 and source_cell.role == "answer":
            worked = [
                c for c in copies if c.text.strip() and not same_text(c.text, source_cell.released)
            ]
            copies = (
                [cell for cell in worked if self._answers(cell, source_cell)] or worked or copies
            )
        return _with_text(source_cell, copies) or next(iter(copies), None)

    def _example_by_likeness(self, source_cell: SourceCell) -> Cell | None:
        """An edited example is matched before answers are, so that it is not taken for one."""
        is_example = source_cell.role == "plain" and source_cell.kind == "code"
        cells = self.source_notebook.source_cells
        beside = cells[max(cells.index(source_cell) - 1, 0) :][:3] if is_example else []
        if not is_example or any(s.role == "answer" and s not in self.found for s in beside):
            return None
        return self._most_alike(source_cell)

    def _by_name(self, source_cell: SourceCell) -> Cell | None:
        """The cell that defines an answer's names. Only a function is sought outside its gap."""
        if not source_cell.names:
            return None
        functions = bound(
            s for s in self.source_notebook.parse(source_cell.model) if s.is_definition
        )
        near = [cell for cell in self.gap(source_cell) if self._answers(cell, source_cell)]
        far = [cell for cell in self._free() if self._defines(cell) & functions]
        return min(near + far[::-1], key=lambda cell: cell.kind != "code", default=None)

    def _by_likeness(self, source_cell: SourceCell) -> Cell | None:
        """A text or a read-only cell that was edited, and has lost its labels too."""
        is_editable_code = not source_cell.fixed and source_cell.kind == "code"
        return None if is_editable_code else self._most_alike(source_cell)

    def _most_alike(self, source_cell: SourceCell) -> Cell | None:
        scores = {cell: likeness(cell.text, source_cell.released) for cell in self.gap(source_cell)}
        return max((cell for cell in scores if scores[cell]), key=scores.__getitem__, default=None)

    def _by_place(self, source_cell: SourceCell) -> Cell | None:
        """An answer with nothing else to know it by is the cell next to its question."""
        source_cells = self.source_notebook.source_cells
        index = source_cells.index(source_cell)
        beside = [other in self.found for other in source_cells[max(index - 1, 0) : index + 2]]
        if source_cell.role != "answer" or not any(beside):
            return None
        gap = [c for c in self.gap(source_cell) if not (source_cell.names and c in self.typed_into)]
        retyped = gap if sum(beside) == len(beside) - 1 and not source_cell.names else []
        return next(iter([cell for cell in gap if cell.kind == source_cell.kind] or retyped), None)

    def _defines(self, cell: Cell) -> frozenset[str]:
        return bound(self.source_notebook.parse(cell.text))

    def _answers(self, cell: Cell, source_cell: SourceCell) -> bool:
        return bool(self._defines(cell) & source_cell.names)

    def _unmerged(self, cell: Cell) -> list[Cell]:
        """Cut a cell into the instructor's cells that it holds whole, and the text around them."""
        own = self.source_cell_of.get(cell)
        if cell.sealed or (own and same_text(cell.text, own.released)):
            return [cell]
        text = f"\n{cell.text}\n"
        places = self._whole_cells_in(text, own)
        if all(source_cell is own and not source_cell.fixed for _, _, source_cell in places):
            return [cell]
        self.unmerged = True
        host = own if own and own.fixed else None
        rest = replace(cell, grade_id="", id="") if host else cell
        pieces, done = [], 0
        for start, end, source_cell in [*places, (len(text), 0, None)]:
            if start < done:
                continue
            if around := text[done:start].strip("\n"):
                pieces.append(replace(rest, text=around))
                self.typed_into.update({pieces[-1]: host} if host else {})
            if source_cell:
                labels = source_cell.grade_id, source_cell.cell.get("id", "")
                kind, released = source_cell.kind, source_cell.released
                pieces.append(Cell(kind, released, *labels, position=cell.position))
            done = end
        return [piece for piece in pieces if piece.text.strip()]

    def _whole_cells_in(
        self, text: str, own: SourceCell | None
    ) -> list[tuple[int, int, SourceCell]]:
        """Where the text holds its own source cell or a missing one, as whole lines, in order."""
        places = []
        for source_cell in self.source_notebook.source_cells:
            if source_cell is not own and source_cell in self.found:
                continue
            is_text = source_cell.role == "plain" and source_cell.kind != "code"
            released = source_cell.released.strip()
            if (source_cell.fixed or is_text) and len(released) >= _SHORTEST_MERGED:
                start = text.find(f"\n{released}\n")
                end = start + 1 + len(released)
                # An indented line below belongs to the cell's last statement, so is an edit of it.
                if start >= 0 and not (source_cell.kind == "code" and _INDENTED.match(text, end)):
                    places.append((start, end, source_cell))
        return sorted(places, key=lambda place: place[0])


def _with_text(source_cell: SourceCell, cells: Sequence[Cell]) -> Cell | None:
    return next((cell for cell in cells if same_text(cell.text, source_cell.released)), None)


def _with_the_sources_line_ends(
    source_notebook: SourceNotebook, cells: Sequence[Cell]
) -> list[Cell]:
    """Reading turns CRLF into LF. Where the source itself has CRLF, that is no edit."""
    released = (source_cell.released for source_cell in source_notebook.source_cells)
    originals = {joined_text(text).strip(): text for text in released if "\r" in text}
    return [replace(cell, text=originals.get(cell.text.strip(), cell.text)) for cell in cells]


def _rejoined(source_notebook: SourceNotebook, cells: Sequence[Cell]) -> Iterator[Cell]:
    """Put together a function that the student split in the middle of its body."""
    released = {source_cell.released.strip() for source_cell in source_notebook.source_cells}
    start = 0
    while start < len(cells):
        first, end = cells[start], start + 1
        text, grade_ids = first.text, {first.grade_id, ""}
        for last, cell in enumerate(cells[start + 1 : start + _MOST_PIECES], start + 2):
            if not _INDENTED.match(cell.text) or len(text) > MAX_ANALYSED:
                break
            grade_ids.add(cell.grade_id)
            if len(grade_ids) > 2 or cell.text.strip() in released:  # The source has both cells.
                break
            text = f"{text}\n{cell.text}"
            torn = _INSIDE_FUNCTION.search(cell.text) or not source_notebook.parse(first.text)
            if torn and source_notebook.parse(text):
                labelled = next((c for c in cells[start:last] if c.grade_id), first)
                first, end = (
                    replace(labelled, text=text, sealed=False, has_release_checksum=False),
                    last,
                )
        yield first
        start = end
