"""The pictures in a graded notebook are drawn more quickly, and look as Matplotlib's own do."""

from base64 import b64decode
from io import BytesIO

import numpy as np
import pytest
from matplotlib import rc_context
from matplotlib.figure import Figure
from PIL import Image, ImageFilter

from coursework.execution.worker.figures import to_png

X = np.linspace(0.1, 3, 30)


def labelled(figure):
    axes = figure.add_subplot(xlabel="Length (m)", ylabel="Mass (kg)", title="Two\nlines")
    axes.plot(X, np.sin(X), label="A $x^2$ curve")
    axes.text(1, 0.5, " "), axes.text(1, 0.4, "tilted", rotation=30)
    axes.legend(), axes.grid()
    return axes


def styled_ticks(figure):
    axes = figure.add_axes((0.2, 0.2, 0.7, 0.7))
    axes.bar(["one", "two", "three"], [3, 1, 2])
    axes.tick_params(colors="red", labelrotation=90, labelsize=14, right=True)
    axes.get_xticklabels()[1].set(color="blue", weight="bold")


def shared_aspect(figure):
    left, right = figure.subplots(1, 2, sharey=True)
    left.plot(X, X), right.plot(X, 2 * X), left.set_title("Left")
    right.set_aspect("equal", adjustable="datalim")


def constrained(figure):
    figure.set_layout_engine("constrained")
    image = figure.add_subplot(title="Image", ylabel="Row").imshow(np.outer(X, X))
    figure.colorbar(image, label="Product")


FIGURES = {
    "labelled": labelled,
    "styled_ticks": styled_ticks,
    "shared_aspect": shared_aspect,
    "constrained": constrained,
    "twin_log": lambda figure: labelled(figure).twinx().semilogy(X, 10**X),
    "polar": lambda figure: figure.add_subplot(projection="polar").plot(X, X),
    "3d": lambda figure: figure.add_subplot(projection="3d", zlabel="z").plot(X, X, X),
}


def made(name):
    FIGURES[name](figure := Figure())
    return figure


def saved(figure):
    with rc_context({"text.hinting": "no_hinting"}):
        figure.savefig(png := BytesIO())
    return Image.open(png)


def ours(figure):
    return Image.open(BytesIO(b64decode(to_png(figure))))


def blurred(image):
    """Text may lie up to a pixel from where Matplotlib puts it."""
    return np.asarray(image.convert("RGB").filter(ImageFilter.GaussianBlur(3)), int)


@pytest.mark.parametrize("name", FIGURES)
def test_a_picture_looks_as_matplotlibs_does(name):
    assert np.abs(blurred(ours(made(name))) - blurred(saved(made(name)))).max() < 32


def test_a_figure_that_has_been_shown_can_be_changed_and_saved_as_ever():
    shown, fresh = made("labelled"), made("labelled")
    ours(shown)
    for figure in (shown, fresh):
        figure.axes[0].set(xlim=(0, 70), title="Later")
        figure.axes[0].title.set_linespacing(3)
    assert saved(shown).tobytes() == saved(fresh).tobytes()


def test_a_legend_beyond_the_edge_is_in_the_picture():
    figure = Figure()
    labelled(figure).legend(loc="upper left", bbox_to_anchor=(1.3, 1))
    picture = ours(figure)
    assert picture.width > 800
    assert blurred(picture)[:, -100:].min() < 220
