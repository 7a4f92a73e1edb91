"""Final marks agree with a stock Jupyter kernel on generated tests and answers.

For a larger run, see `python -m differential --help` in this directory.
"""

import pytest
from differential.families import GENERATORS_BY_FAMILY
from differential.oracle import Oracle
from differential.report import MAX_HELD_SHARE, compute_held_share, format_details, format_summary
from differential.runner import run_pairs

SEED = 0
PAIR_COUNT = 250


@pytest.fixture(scope="module")
def pairs():
    return run_pairs(SEED, PAIR_COUNT, process_count=2)


def test_no_final_mark_differs_from_the_oracle(pairs):
    differing = [pair for pair in pairs if pair.is_different]
    differing_count = len(differing)
    assert differing_count == 0, format_details(differing, SEED) + format_summary(pairs)


def test_few_marks_are_held(pairs):
    held_share = compute_held_share(pairs)
    assert held_share <= MAX_HELD_SHARE, format_details([p for p in pairs if p.is_held], SEED)


def test_the_allowlists_decide_some_marks_alone(pairs):
    unconfirmed = [pair for pair in pairs if pair.mark["isolated"] and not pair.mark["confirmed"]]
    assert {pair.mark["status"] for pair in unconfirmed} >= {"passed", "wrong"}


def test_every_family_has_passing_and_failing_answers(pairs):
    verdicts = {(pair.test.problem.family, pair.oracle_error is None) for pair in pairs}
    assert verdicts == {(name, passed) for name in GENERATORS_BY_FAMILY for passed in (True, False)}


def test_oracle_keeps_state_between_cells_but_not_between_notebooks():
    change = "import math; del math.pi; name = 1; open('file', 'w').close()"
    probes = ["import math; math.pi", "name", "open('file').close()"]
    with Oracle() as oracle:
        same_notebook = oracle.run_cells([change, *probes])[1:]
        next_notebook = oracle.run_cells(probes)
    assert [error is None for error in same_notebook] == [False, True, True]
    assert [error is None for error in next_notebook] == [True, False, False]
