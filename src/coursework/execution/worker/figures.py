"""Turning a figure into a PNG with one drawing, where Jupyter's tight cropping takes two."""

import struct
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO

import numpy as np
from isal import isal_zlib
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from numpy.typing import NDArray

from coursework.execution.worker.drawing import Renderer, drawn


@contextmanager
def _without_hinting() -> Iterator[None]:
    """Fitting letters to the pixels is a twelfth of a figure's time, and `rc_context` as much."""
    before, rcParams["text.hinting"] = rcParams["text.hinting"], "no_hinting"
    try:
        yield
    finally:
        rcParams["text.hinting"] = before


@_without_hinting()
def to_png(figure: Figure) -> str | None:
    """The figure as base64. Only one that spills over its edge is drawn again, with more room."""
    if not figure.axes and not figure.lines:
        return None
    with drawn(figure) as canvas:
        if _spills(figure, np.asarray(canvas.buffer_rgba())):
            box = figure.get_tightbbox().padded(0.1)
            canvas.print_figure(BytesIO(), format="raw", dpi=figure.dpi, bbox_inches=box)
    return b64encode(_png(np.asarray(canvas.buffer_rgba()))).decode()


def _png(pixels: NDArray[np.uint8]) -> bytes:
    """Pillow would take ten times as long, on filters that do not make a chart any smaller."""
    height, width, _ = pixels.shape
    rows = np.empty((height, 1 + 4 * width), np.uint8)
    rows[:, 0], rows[:, 1:] = 0, pixels.reshape(height, -1)  # Each row starts with its filter.
    chunks = {
        b"IHDR": struct.pack("!II5B", width, height, 8, 6, 0, 0, 0),  # 8 bits each of RGBA
        b"IDAT": isal_zlib.compress(rows.data, 2),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack("!I", len(body)) + kind + body + struct.pack("!I", isal_zlib.crc32(kind + body))
        for kind, body in chunks.items()
    )


@_without_hinting()
def measure_common_labels() -> None:
    """In the fork server, measure the labels that most ticks have, so that no worker need."""
    renderer, font = Renderer(1, 1, rcParams["figure.dpi"]), FontProperties()
    numbers = [*map(str, range(21)), *map(str, range(25, 101, 5))]
    numbers += [f"{n / 10:.1f}" for n in range(31)] + [f"{n / 20:.2f}" for n in range(21)]
    for number in numbers:
        for label in (number, f"\N{MINUS SIGN}{number}"):
            renderer.get_text_width_height_descent(label, font, False)


def _spills(figure: Figure, pixels: NDArray[np.uint8]) -> bool:
    edge = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    if (edge != edge[0]).any():
        return True
    # These can lie wholly outside, without crossing the edge.
    captions: list[Artist | None] = list(figure.texts)
    legends = [*figure.legends, *(axes.get_legend() for axes in figure.axes)]
    captions += [legend.get_frame() for legend in legends if legend]  # as it has just been placed
    for axes in figure.axes:
        captions += [axes.title, axes.xaxis.label, axes.yaxis.label]
    return any(
        not figure.bbox.overlaps(caption.get_window_extent())
        for caption in captions
        if caption and (not isinstance(caption, Text) or caption.get_text())
    )
