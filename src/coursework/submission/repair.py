"""Rebuilding a submission on its source notebook.

The rebuilt notebook has the source's cells in the source's order, with the student's answers in
them. The student's own cells stay among them, in the student's order. An undamaged notebook comes
through as it is, and each repair of a damaged one is put into words for the feedback.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import cached_property

from coursework.assignment.source import SourceCell, SourceNotebook, same_text
from coursework.assignment.statements import Statement
from coursework.submission.additions import Additions, code_additions, new_lines, without_overrides
from coursework.submission.answer_key import answer_key_evidence
from coursework.submission.dependencies import map_reasons_to_tasks
from coursework.submission.matching import Matching
from coursework.submission.misplaced import MisplacedAnswers
from coursework.submission.parts import Part as Part
from coursework.submission.paths import repair_paths
from coursework.submission.reading import Cell, cells_from_json
from coursework.submission.renames import repair_renames
from coursework.submission.supplying import Donor, Supplier

_COPIED = "# Copied here for grading, from elsewhere in the notebook.\n"
_NAMED = 4  # cells or names that one note lists


@dataclass(frozen=True)
class RepairedNotebook:
    """A submission that is ready to run."""

    source_notebook: SourceNotebook
    parts: list[Part]
    repairs: list[str]
    """A sentence for each kind of repair that was made."""
    held: str = ""
    """Why a person must decide all of its automatic marks, as a sentence. Usually empty."""
    review_reasons: Mapping[str, str] = field(default_factory=dict)
    """By task name, a sentence for the instructor. A test of that task that loses marks is held."""

    @cached_property
    def numbers(self) -> dict[Part, int]:
        """The code cells, numbered as tracebacks and feedback name them."""
        return {part: n for n, part in enumerate((p for p in self.parts if p.kind == "code"), 1)}


def rebuild(
    source_notebook: SourceNotebook,
    cells: Sequence[Cell],
    other_files: Iterable[str] = (),
    released_files: Collection[str] = (),
) -> RepairedNotebook:
    """Match a submission's cells to the source's, and repair what is damaged.

    `other_files` names the student's own files beside the notebook, which may hold written answers.
    `released_files` names the assignment's data, to which absolute paths are redirected.
    """
    matching = Matching(source_notebook, cells)
    repair = _Repair(matching, MisplacedAnswers(matching, other_files))
    parts, copied = repair.with_copies(repair.in_source_order())
    notes = list(repair.notes(copied))
    paths = repair_paths(source_notebook, parts, released_files)
    renames = repair_renames(matching, paths.parts)
    if paths.descriptions:
        notes.append(f"Absolute path, so made relative: {_some(paths.descriptions)}.")
    if renames.descriptions:
        notes.append(f"Renamed after release, so given an alias: {_some(renames.descriptions)}.")
    reasons = [*paths.review_reasons, *renames.review_reasons]
    task_reasons = map_reasons_to_tasks(source_notebook, renames.parts, reasons)
    held = answer_key_evidence(matching)
    return RepairedNotebook(source_notebook, renames.parts, notes, held, task_reasons)


def filled_in(
    source_notebook: SourceNotebook, answers: Mapping[SourceCell, str]
) -> RepairedNotebook:
    """The release with these answers typed in, read, matched and repaired like a submission.

    With no answers it is the blank release, and with `source_notebook.answers` the model solution.
    The answers are the instructor's, so their solution delimiters hold no mark.
    """
    cells = cells_from_json(
        {**released, "source": answers.get(source_cell, source_cell.released)}
        for source_cell, released in zip(
            source_notebook.source_cells, source_notebook.released.cells, strict=True
        )
    )
    return replace(rebuild(source_notebook, cells), held="", review_reasons={})


class _Repair:
    """The steps of `rebuild`, for one submission."""

    def __init__(self, matching: Matching, misplaced: MisplacedAnswers) -> None:
        self.matching, self.misplaced = matching, misplaced
        self.source_notebook, self.found = matching.source_notebook, matching.found
        self.source_cells = self.source_notebook.source_cells
        self.unmoved = self._unmoved()
        self.edited = {
            source_cell
            for source_cell, cell in self.found.items()
            if source_cell.fixed
            and not cell.sealed
            and not same_text(cell.text, source_cell.released)
        }
        """The read-only cells that the student changed."""
        self.added = {
            cell
            for cell in matching.cells
            if cell not in matching.source_cell_of
            and cell.text.strip()
            and not self._is_stray(cell)
        }
        """The student's own cells."""

    def in_source_order(self) -> Iterator[Part]:
        """The source's cells, with each added cell below the unmoved cell that it was below."""
        below: dict[SourceCell | None, list[Part]] = {}
        anchor = None
        for cell in self.matching.cells:
            source_cell, own = self.matching.source_cell_of.get(cell), self._own_text(cell)
            below.setdefault(anchor, []).extend(_own_part(cell, own.above))
            anchor = source_cell if source_cell in self.unmoved else anchor
            below.setdefault(anchor, []).extend(_own_part(cell, own.below))
        waiting = below.get(None, [])
        for source_cell in self.source_cells:
            if source_cell in self.unmoved or source_cell.role in ("answer", "test"):
                yield from waiting
                waiting = below.get(source_cell, [])
            # A student may delete an editable code cell: it is used only if something needs it.
            if source_cell in self.found or not _is_editable_code(source_cell):
                yield self._part(source_cell)
        yield from waiting

    def with_copies(self, parts: Iterable[Part]) -> tuple[list[Part], list[str]]:
        """Put a copy of each misplaced definition where it is needed. Also returns their names."""
        missing = (cell for cell in self.source_cells if cell not in self.found)
        donors = [*self._source_donors(), *self._student_donors()]
        supplier = Supplier(self.source_notebook, donors, missing)
        result, names = [], []
        for part in parts:
            if part.kind == "code" and part.source_cell and part.source_cell.kind == "code":
                for copy in supplier.enter(part.source_cell, part.source):
                    result.append(Part(None, "code", _COPIED + copy.code))
                    names += [] if copy.is_precaution else [copy.name]
            elif part.kind == "code":
                supplier.pass_own(part.text)
            result.append(part)
        return result, list(dict.fromkeys(names))

    def notes(self, copied: Sequence[str]) -> Iterator[str]:
        """A sentence for each kind of repair."""
        labelled = [source_cell for source_cell in self.source_cells if source_cell.grade_id]
        found = [(s, self.found[s]) for s in labelled if s in self.found]
        extra = {c.grade_id for c in self.matching.cells if c not in self.matching.source_cell_of}
        cases = {
            "Recognised without nbgrader's labels": [
                s for s, cell in found if cell.grade_id != s.grade_id
            ],
            "Missing, so put back": [s for s in labelled if s not in self.found],
            "Read-only but edited, so put back": [s for s in labelled if s in self.edited],
            "Moved, so put back in order": [s for s, _ in found if s not in self.unmoved],
            "Changed back to the right type of cell": [s for s, c in found if c.kind != s.kind],
            "Copied or split, so given one label": [s for s in labelled if s.grade_id in extra],
        }
        for what, source_cells in cases.items():
            if source_cells:
                yield f"{what}: {_some([source_cell.grade_id for source_cell in source_cells])}."
        if self.matching.unmerged:
            yield "Text that shared a cell with the instructor's was given a cell of its own."
        if self.matching.rejoined:
            yield "A function that was split across cells was joined up."
        if copied:
            yield f"Defined in another cell, so copied to where it is needed: {_some(copied)}."

    def _unmoved(self) -> set[SourceCell]:
        """The source's cells that the student has kept in order."""
        of = self.matching.source_cell_of
        theirs = [of[cell] for cell in self.matching.cells if cell in of]
        blocks = SequenceMatcher(None, theirs, self.source_cells, autojunk=False)
        return {s for a, _, size in blocks.get_matching_blocks() for s in theirs[a : a + size]}

    def _is_stray(self, cell: Cell) -> bool:
        """Whether an unmatched cell adds nothing, and so is left out.

        Those are a copy of a stub, a test or a text, a cell that was pasted twice, and a read-only
        cell of an earlier release. A copy of given code further on may reload data, so it stays.
        """
        text = cell.text.strip()
        original = self._by_grade_id.get(cell.grade_id)
        if original and text == self.found[original].text.strip():
            twice = abs(cell.position - self.found[original].position) <= 1
            return twice or original.role == "test" or cell.kind != "code" or text in self._stubs
        return cell.sealed or text in self._stubs

    @cached_property
    def _by_grade_id(self) -> dict[str, SourceCell]:
        return {cell.grade_id: cell for cell in self.found if cell.grade_id}

    @cached_property
    def _stubs(self) -> set[str]:
        return {cell.released.strip() for cell in self.found if cell.role == "answer"}

    def _part(self, source_cell: SourceCell) -> Part:
        cell = self.found.get(source_cell)
        if cell is None or source_cell.fixed:
            attachments = source_cell.cell.get("attachments", {})
            return Part(source_cell, source_cell.kind, source_cell.released, attachments, not cell)
        part = Part(
            source_cell,
            source_cell.kind,
            cell.text,
            cell.attachments,
            has_release_checksum=cell.has_release_checksum,
        )
        if source_cell.role == "plain":
            return part if part.blank else replace(part, kind=cell.kind)
        if source_cell.points is None or not part.blank:
            return part
        return replace(part, elsewhere=self.misplaced.may_be_elsewhere(source_cell))

    def _own_text(self, cell: Cell) -> Additions:
        """The text that a submitted cell adds to the notebook, other than as an answer."""
        source_cell = self.matching.source_cell_of.get(cell)
        if source_cell and source_cell in self.edited:
            if cell.kind == "code":
                return code_additions(self.source_notebook, source_cell, cell.text)
            return Additions(below="\n".join(new_lines(cell.text, source_cell.released)).strip())
        if cell not in self.added:
            return Additions()
        if cell.kind == "code" and (host := self.matching.typed_into.get(cell)):
            return Additions(below=without_overrides(self.source_notebook, host, cell.text))
        return Additions(below=cell.text)

    def _source_donors(self) -> Iterator[Donor]:
        """The instructor's code, which is the last resort for a name."""
        for source_cell in self.source_cells:
            if source_cell.kind == "code" and source_cell.role != "answer":
                cell = self.found.get(source_cell)
                kept = cell and cell.kind == "code" and same_text(cell.text, source_cell.released)
                yield Donor(
                    self.source_notebook.parse(source_cell.released),
                    source_cell,
                    moved=cell is not None and source_cell not in self.unmoved,
                    lost=source_cell.role == "plain" and not kept,
                )

    def _student_donors(self) -> list[Donor]:
        """The student's code. That in code cells comes last, so that it counts most."""
        in_text: list[Donor] = []
        in_code: list[Donor] = []
        answer_above = None
        run: list[Statement] = []  # Added cells in a row are one donor: a table may grow over them.
        for cell in self.matching.cells:
            source_cell = self.matching.source_cell_of.get(cell)
            if source_cell and source_cell.role == "answer" and source_cell.kind == "code":
                answer_above = source_cell
            run = [] if source_cell else run
            if source_cell and (cell.sealed or same_text(cell.text, source_cell.released)):
                continue
            is_code = cell.kind == "code" or (source_cell and source_cell is answer_above)
            if not is_code and "def " not in cell.text and "import " not in cell.text:
                continue
            code = self.source_notebook.parse(cell.text)
            if cell in self.added and is_code:
                if code and not run:
                    in_code.append(Donor(run, None, answer_above))
                run += code
            elif source_cell or cell in self.added or cell.sealed:
                moved = source_cell is not None and source_cell not in self.unmoved
                donor = Donor(code, source_cell, answer_above, moved)
                (in_code if is_code and not cell.sealed else in_text).append(donor)
        return in_text + in_code


def _own_part(cell: Cell, text: str) -> list[Part]:
    return [Part(None, cell.kind, text, cell.attachments)] if text else []


def _is_editable_code(source_cell: SourceCell) -> bool:
    return source_cell.role == "plain" and source_cell.kind == "code"


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
    return ", ".join(names[:_NAMED]) + more
