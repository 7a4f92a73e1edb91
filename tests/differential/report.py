"""The summary table of a run, and the details of each differing or held pair."""

import re
from textwrap import indent

from differential.families import GENERATORS_BY_FAMILY
from differential.grader import DIAGNOSTIC_FIELDS, format_student_id
from differential.task import TASK_SCOPED_NAMES

MAX_HELD_SHARE = 0.02
MARK_FIELDS = ["status", "score", "isolated", "confirmed", "reason", "held", *DIAGNOSTIC_FIELDS]


def count_distinct(pairs):
    """Count the distinct (provided cell, test, answer) texts, ignoring the tasks' name suffixes."""
    suffixed_name = re.compile(TASK_SCOPED_NAMES.pattern.removesuffix(r"\b") + r"\d\b")
    texts = ("\0".join([p.test.problem.provided, p.test.source, p.answer]) for p in pairs)
    return len({suffixed_name.sub(r"\1", text) for text in texts})


def compute_held_share(pairs):
    return sum(pair.is_held for pair in pairs) / len(pairs)


def compute_statistics(pairs):
    """Return the columns of the summary table for `pairs`, by heading."""

    def format_share(field):
        return f"{sum(bool(pair.mark.get(field)) for pair in pairs) / len(pairs):.1%}"

    failure_count = sum(pair.oracle_error is not None for pair in pairs)
    return {
        "pairs": len(pairs),
        "distinct": count_distinct(pairs),
        "oracle pass": len(pairs) - failure_count,
        "oracle fail": failure_count,
        "differing": sum(pair.is_different for pair in pairs),
        "held": sum(pair.is_held for pair in pairs),
        "held share": f"{compute_held_share(pairs):.1%}",
        "isolated": format_share("isolated"),
        "confirmed": format_share("confirmed"),
    }


def format_summary(pairs):
    """Return a table with a row for each family of `pairs`, and one for all of them."""
    groups = {
        family: [pair for pair in pairs if pair.test.problem.family == family]
        for family in GENERATORS_BY_FAMILY
    } | {"all": pairs}
    rows = {name: compute_statistics(group) for name, group in groups.items() if group}
    lines = ["  ".join([f"{'family':13}", *rows["all"]])]
    for name, row in rows.items():
        cells = [f"{value:>{len(heading)}}" for heading, value in row.items()]
        lines.append("  ".join([f"{name:13}", *cells]))
    redraw_counts = {pair.assignment_index: pair.redraw_count for pair in pairs}
    lines.append(
        f"{len(redraw_counts)} assignments; {sum(redraw_counts.values())} more were discarded, "
        "since the reference solution or an answer cell raised in the oracle."
    )
    return "\n".join(lines)


def format_pair(pair, seed):
    problem = pair.test.problem
    outcome = "DIFFERING" if pair.is_different else "HELD"
    sections = {"provided": problem.provided, "reference": problem.reference}
    for test in problem.tests[: problem.tests.index(pair.test.source)]:
        sections["preceding test"] = test
    sections |= {"test": pair.test.source, "answer": pair.answer}
    return "\n".join(
        [
            f"=== {outcome}: {problem.family}, {problem.generator}, "
            f"{format_student_id(pair.student_index)}, {pair.test.grade_id}",
            *(f"{title}:\n{indent(source, '    ')}" for title, source in sections.items()),
            f"oracle: {pair.oracle_error or 'passed'}",
            *(f"{field}: {pair.mark.get(field)!r}" for field in MARK_FIELDS),
            f"rerun: python -m differential --seed {seed} --assignment {pair.assignment_index}",
        ]
    )


def format_details(pairs, seed):
    """Return a description of each of `pairs` that differs, and then of each that is held."""
    selected = [p for p in pairs if p.is_different] + [
        p for p in pairs if p.is_held and not p.is_different
    ]
    return "".join(f"{format_pair(pair, seed)}\n\n" for pair in selected)
