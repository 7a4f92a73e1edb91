"""A result in the shape that `grade --json` documents."""

from typing import Any

from coursework.records.result import Result

_MARK_FIELDS = (
    "notebook cell task points score auto manual status waiting reason mistake hint "
    "isolated confirmed held doubt"
)


def as_json(result: Result) -> dict[str, Any]:
    return {
        "student": result.student,
        "name": result.name,
        "graded": not result.problem,
        "problem": result.problem,
        "total": result.total,
        "maximum": None if result.problem else result.maximum,
        "waiting": result.waiting,
        "penalty": result.penalty,
        "penalty_held": result.penalty_held,
        "late": result.late,
        "repairs": result.repairs,
        "runaways": result.runaways,
        "feedback": str(result.page) if result.page else None,
        "marks": [{f: getattr(mark, f) for f in _MARK_FIELDS.split()} for mark in result.marks],
    }
