"""Pictures and live views of arrays, which stay on the card if they are there.

    cugl.render(density, mode="mip").save("density.png")

    view = cugl.show({"T": cugl.Volume(t, units="K"), "wall": cugl.Mesh(vertices, faces)})
    view.update({"T": t})

It starts the cugl command and publishes to it through cugl_live. docs/python.md is the manual.
"""

import atexit

from cugl_live import (Arrows, Button, Channels, Constant, Glyphs, Image, Labels, Layer, Lines,
                       Mesh, Points, Slider, Streamlines, Switch, Volume)

from . import _render, _view
from ._command import Error
from ._picture import Picture
from ._render import render
from ._view import View, show

__all__ = [
    "Arrows", "Button", "Channels", "Constant", "Error", "Glyphs", "Image", "Labels", "Layer",
    "Lines", "Mesh", "Picture", "Points", "Slider", "Streamlines", "Switch", "View", "Volume",
    "close", "render", "show",
]


def close() -> None:
    """End every view and render's viewer, and free their memory. Later calls start anew."""
    _view.close_all()
    _render.close(patience=-1)


atexit.register(_view.close_all)
atexit.register(_render.close, patience=0)
