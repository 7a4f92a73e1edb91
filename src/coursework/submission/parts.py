"""The cells of a rebuilt notebook."""

from dataclasses import dataclass, field

from coursework.assignment.source import SourceCell, same_text


@dataclass(frozen=True, eq=False)
class Part:
    """A cell of the rebuilt notebook."""

    source_cell: SourceCell | None
    """None for a cell that the student added, or that holds a copy of their code."""
    kind: str
    text: str
    """The text that the student may see: without hidden tests or marking scheme."""
    attachments: dict[str, dict[str, str]] = field(default_factory=dict)
    elsewhere: bool = False
    """This answer looks blank, but may have been written somewhere else, so a marker must look."""
    has_release_checksum: bool = False
    """Its text matches its nbgrader checksum, so it is unedited, whichever release it is from."""

    @property
    def by_student(self) -> bool:
        """Whether the student decides its text, which is so unless the cell is read-only."""
        return not (self.source_cell and self.source_cell.fixed)

    @property
    def source(self) -> str:
        """The text that is graded, with any hidden tests."""
        return (
            str(self.source_cell.cell.source)
            if self.source_cell and self.source_cell.fixed
            else self.text
        )

    @property
    def has_secrets(self) -> bool:
        return bool(self.source_cell and self.source_cell.has_secrets)

    @property
    def blank(self) -> bool:
        """Whether it is a cell of the source whose text is still as it was released."""
        return bool(self.source_cell and same_text(self.text, self.source_cell.released))

    @property
    def is_unattempted(self) -> bool:
        """Whether its text is that of the current release or of an earlier one."""
        return self.blank or self.has_release_checksum


@dataclass(frozen=True)
class PartRepair:
    """The result of one pass over the parts of a rebuilt notebook."""

    parts: list[Part]
    descriptions: list[str]
    """A phrase for each repair that was made."""
    review_reasons: list[tuple[Part, str]]
    """The parts that could not be repaired with certainty, each with a sentence that says why."""
