"""Preflight on a cluster: the plan is made on one node, and the model is tried on every other."""

from dataclasses import replace
from functools import partial

from coursework.assignment.assignment import Assignment
from coursework.errors import CourseworkError
from coursework.execution.cluster.executor import ClusterExecutor
from coursework.execution.cluster.node import Node
from coursework.grading.grader import Grader
from coursework.grading.preflight import Preflight, cause_of, checked, preflight


def cluster_grader(assignment: Assignment, cluster: ClusterExecutor) -> tuple[Grader, str]:
    """`checked_grader` for a cluster, whose nodes need not be alike."""
    node, flight = _best_preflight(assignment, cluster)
    try:
        grader, warning = checked(flight)
    except CourseworkError as error:
        raise CourseworkError(f"The Dask worker {node.name} is refused. {error}") from error
    cluster.admit_by(partial(_try_model, flight), passed=node)
    return replace(grader, executor=cluster), warning


def _best_preflight(assignment: Assignment, cluster: ClusterExecutor) -> tuple[Node, Preflight]:
    """If the model loses marks on the first node, that may be the node's fault: try the others."""
    flights: dict[Node, Preflight] = {}

    def attempt(node: Node) -> None:
        try:
            flights[node] = preflight(assignment, node)
        except CourseworkError as error:
            cluster.refuse(node, error)

    while not flights:
        attempt(cluster.nodes()[0])
    [(first, flight)] = flights.items()
    if not all(map(flight.is_unsolved, flight.lost)):
        others = [node for node in cluster.nodes() if node is not first]
        with replace(flight.grader, executor=cluster).pool() as pool:
            list(pool.map(attempt, others))
    return min(flights.items(), key=lambda entry: len(entry[1].lost))


def _try_model(flight: Preflight, node: Node) -> None:
    """Raises if the model loses a mark on this node that it earned where the plan was made."""
    grader = replace(flight.grader, executor=node, figures=False)
    model = grader.run([each.notebook for each in flight.model.notebooks], "model")
    excused = {mark.key for mark in flight.lost}
    for mark in Preflight(grader, model).lost:
        if mark.key not in excused:
            raise CourseworkError(
                f"The model solution loses marks there at {mark.cell} ({cause_of(mark)}): give it "
                "the libraries and files that the other workers have."
            )
