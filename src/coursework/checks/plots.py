"""Reading what a Matplotlib plot shows, so that plots can be compared like data."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coursework.checks.numeric import fill_masked
from coursework.checks.optional import is_instance

Points = NDArray[np.float64]


@dataclass(frozen=True, repr=False)
class Plot:
    """What a pair of axes shows. A judge is given this in place of the axes."""

    xscale: str
    yscale: str
    xlabel: str
    ylabel: str
    title: str
    legend: bool
    lines: list[Points]
    """The points of each line, with one row (x, y) for each."""
    markers: list[Points]
    """The same for each set of points that no line joins."""
    bars: list[float]
    """The length of each bar, from left to right, or upwards if they lie flat."""

    def __repr__(self) -> str:
        drawn = f"lines: {len(self.lines)}, sets of markers: {len(self.markers)}"
        return f"<axes with {drawn}, bars: {len(self.bars)}>"


def is_axes(value: object) -> bool:
    return is_instance(value, "matplotlib.axes", "Axes")


def read_plot(axes: Any) -> Plot:
    """Uses only attributes and calls, since a student's axes stay in the student's process."""
    lines: list[Points] = []
    markers = [
        np.asarray(fill_masked(each.get_offsets()), float) for each in list(axes.collections)
    ]
    for line in list(axes.get_lines()):
        joined = line.get_linestyle() != "None"
        (lines if joined else markers).append(np.asarray(line.get_xydata(), float))
    boxes = [patch.get_bbox().bounds for patch in list(axes.patches) if hasattr(patch, "get_bbox")]
    flat = len({box[0] for box in boxes}) == 1 < len({box[1] for box in boxes})
    return Plot(
        str(axes.get_xscale()),
        str(axes.get_yscale()),
        str(axes.get_xlabel() or axes.figure.get_supxlabel()),
        str(axes.get_ylabel() or axes.figure.get_supylabel()),
        str(axes.get_title() or axes.get_title("left") or axes.figure.get_suptitle()),
        axes.get_legend() is not None or bool(list(axes.figure.legends)),
        lines,
        markers,
        [float(box[2 if flat else 3]) for box in sorted(map(tuple, boxes))],
    )


def discard(axes: Any) -> None:
    """Take the axes away, so that the next call cannot draw on them and no cell shows them."""
    if is_axes(axes):
        from matplotlib import pyplot

        pyplot.close(axes.figure)
    else:
        axes.remove()


def same_points(first: Points, second: Points, rtol: float, atol: float) -> bool:
    """Whether both hold the same points, in any order."""
    if first.shape != second.shape:
        return False
    ordered = (points[np.lexsort(points.round(9).T)] for points in (first, second))
    return bool(np.allclose(next(ordered), next(ordered), rtol, atol, equal_nan=True))
