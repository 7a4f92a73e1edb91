"""A Matplotlib canvas that does each piece of work once.

Most of a plain figure's time goes on text and ticks: Matplotlib lays out each label three or four
times in one drawing, and shapes its letters anew for every figure. Only the pictures that go into
a graded notebook are drawn this way. A figure that a cell draws or saves for itself is not.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import wraps
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axis import Axis, Tick, XAxis, YAxis
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg, get_hinting_flag
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.text import Text
from numpy.typing import NDArray

from coursework.checks.names import replaced

_MOST_STAMPS = 2000


@dataclass(frozen=True)
class _Stamp:
    """One line of text as a grey image. All lengths are in pixels."""

    image: NDArray[np.uint8]
    width: float
    height: float
    descent: float
    left: float


_STAMPS: dict[object, _Stamp] = {}
_FORMULAS = RendererAgg(1, 1, 100).mathtext_parser  # Each parser remembers only its own results.
_LAYOUTS: dict[object, Any] = {}
"""Of the texts of the figure that is being drawn."""


class Renderer(RendererAgg):
    """Keeps each plain text's image for as long as the process lives."""

    def __init__(self, width: float, height: float, dpi: float) -> None:
        super().__init__(width, height, dpi)
        self.mathtext_parser = _FORMULAS
        self._font_files: dict[int, str] = {}

    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> Any:
        if ismath:
            return super().get_text_width_height_descent(s, prop, ismath)
        stamp = self._stamp(s, prop)
        return stamp.width, stamp.height, stamp.descent

    def draw_text(
        self,
        gc: Any,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Text | None = None,
    ) -> None:
        if ismath or angle not in (0, 90):
            super().draw_text(gc, x, y, s, prop, angle, ismath, mtext)
            return
        stamp = self._stamp(s, prop)
        if angle:
            image = np.ascontiguousarray(np.rot90(stamp.image))
            left, bottom = x + stamp.descent - image.shape[1], y - stamp.left
        else:
            image, left, bottom = stamp.image, x + stamp.left, y + stamp.descent
        self._renderer.draw_text_image(image, round(left), round(bottom), 0, gc)

    def _stamp(self, text: str, properties: FontProperties) -> _Stamp:
        if (style := hash(properties)) not in self._font_files:
            self._font_files[style] = findfont(properties)
        key = text, style, self._font_files[style], self.dpi, rcParams["text.hinting"]
        if key not in _STAMPS:
            if len(_STAMPS) >= _MOST_STAMPS:
                _STAMPS.clear()
            font = self._prepare_font(properties)
            font.set_text(text, 0, flags=get_hinting_flag())
            font.draw_glyphs_to_bitmap(antialiased=True)
            lengths = *font.get_width_height(), font.get_descent(), font.get_bitmap_offset()[0]
            _STAMPS[key] = _Stamp(np.array(font.get_image()), *(n / 64 for n in lengths))
        return _STAMPS[key]


class Canvas(FigureCanvasAgg):
    renderer: Renderer

    def get_renderer(self) -> RendererAgg:
        size = *map(int, self.figure.bbox.size), self.figure.dpi
        old = getattr(self, "renderer", None)
        if not old or (old.width, old.height, old.dpi) != size:
            self.renderer = Renderer(*size)
        return self.renderer


@contextmanager
def drawn(figure: Figure) -> Iterator[Canvas]:
    """Draw the figure on a canvas that it keeps until the block ends. It must not change there."""
    with ExitStack() as undo:
        undo.callback(figure.set_canvas, figure.canvas)
        undo.callback(_LAYOUTS.clear)
        for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
            quicker = {"_update_ticks": _ticks_once(axis)}
            if type(axis) in (XAxis, YAxis):
                quicker["get_major_ticks"] = _copied_ticks(axis.get_major_ticks, axis.majorTicks)
            undo.enter_context(replaced(vars(axis), quicker))
        canvas = Canvas(figure)
        canvas.draw()
        yield canvas


def _ticks_once(axis: Axis) -> Callable[[], Any]:
    update, last = axis._update_ticks, dict[object, Any]()  # type: ignore[attr-defined]

    def ticks() -> Any:
        view = *axis.get_view_interval(), *axis.axes.bbox.size
        if view not in last:
            last.clear()
            last[view] = update()
        return last[view]

    return ticks


def _copied_ticks(get_ticks: Callable[..., list[Tick]], own: list[Tick]) -> Callable[..., Any]:
    """An axis makes each tick from scratch. For one drawing, copies of its first tick will do."""
    copies: list[Tick] = []

    def ticks(number: int | None = None) -> list[Tick]:
        if number is None or not own:
            return get_ticks(number)
        while len(own) + len(copies) < number:
            copies.append(tick := _shallow_copy(own[0]))
            for part in ("tick1line", "tick2line", "gridline", "label1", "label2"):
                setattr(tick, part, _shallow_copy(getattr(tick, part)))
        return [*own, *copies][:number]

    return ticks


def _shallow_copy(artist: Any) -> Any:
    """`copy.copy` would go by way of pickling's hooks."""
    twin = object.__new__(type(artist))
    vars(twin).update(vars(artist))
    return twin


def _layout_once(layout: Callable[[Text, Any], Any]) -> Callable[[Text, Any], Any]:
    @wraps(layout)
    def remembered(text: Text, renderer: Any) -> Any:
        if not isinstance(getattr(text.figure, "canvas", None), Canvas) or text.get_wrap():
            return layout(text, renderer)
        alignment = text.get_horizontalalignment(), text.get_verticalalignment()
        key = text, text.get_text(), text.get_rotation(), alignment, hash(text.get_fontproperties())
        if key not in _LAYOUTS:
            _LAYOUTS[key] = layout(text, renderer)
        return _LAYOUTS[key]

    return remembered


Text._get_layout = _layout_once(Text._get_layout)  # type: ignore[attr-defined]
