"""Compare the marks of `coursework grade` with a stock Jupyter kernel on generated tasks.

Run `python -m differential` in `tests/`. The exit status is 1 if a final mark differs from the
oracle's verdict, or if too many marks are held.
"""

import os
import sys
from argparse import ArgumentParser
from pathlib import Path

from differential.report import MAX_HELD_SHARE, compute_held_share, format_details, format_summary
from differential.runner import run_course, run_pairs


def parse_arguments():
    parser = ArgumentParser(prog="python -m differential", description=__doc__)
    parser.add_argument("--pairs", type=int, default=5000, help="minimum number of pairs")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="number of processes")
    parser.add_argument("--details", type=Path, help="file for the differing and held pairs")
    parser.add_argument("--assignment", type=int, help="run only the assignment with this index")
    parser.add_argument("--keep", type=Path, help="new directory for the course of --assignment")
    arguments = parser.parse_args()
    if arguments.pairs < 1 or arguments.jobs < 1:
        parser.error("--pairs and --jobs must be positive")
    if arguments.keep and (arguments.assignment is None or arguments.keep.exists()):
        parser.error("--keep needs --assignment, and a directory that does not exist")
    return arguments


def main():
    arguments = parse_arguments()
    if arguments.assignment is None:
        pairs = run_pairs(arguments.seed, arguments.pairs, arguments.jobs)
    else:
        course_directory = arguments.keep and arguments.keep.resolve()
        pairs = run_course(arguments.seed, [arguments.assignment], course_directory)
    details = format_details(pairs, arguments.seed)
    if arguments.details is None and arguments.assignment is not None:
        print(details, end="")
    print(format_summary(pairs))
    if arguments.details:
        arguments.details.write_text(details, encoding="utf-8", errors="backslashreplace")
    has_difference = any(pair.is_different for pair in pairs)
    return int(has_difference or compute_held_share(pairs) > MAX_HELD_SHARE)


if __name__ == "__main__":
    sys.exit(main())
