"""Publish arrays, to watch them live with 'cugl attach NAME'.

    for step in range(steps):
        density = advance(density)
        cugl_live.publish("density", density, step=step)
"""

from __future__ import annotations

import atexit
import os
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, TypeVar, Union

from . import _arguments, _frames, _pieces, _reentry, _server, _wire
from ._controls import Button, Control, Panel, Slider, Switch
from ._layers import (Arrows, Channels, Constant, Glyphs, Image, Labels, Layer, Lines, Mesh,
                      Points, Streamlines, Volume)
from ._publisher import Publisher
from ._reentry import here

__all__ = [
    "Arrows", "Button", "Channels", "Constant", "Glyphs", "Image", "Labels", "Layer", "Lines",
    "Mesh", "Points", "Slider", "Streamlines", "Switch", "Volume",
    "button", "close", "publish", "slider", "switch",
]

_Spacing = Union[float, Sequence[float]]
_Control = TypeVar("_Control", bound=Control)

_publishers: dict[str, dict[str, Publisher]] = {}  # by name, and then by piece
_panels: dict[str, Panel] = {}


def publish(
    name: str,
    data: Any,
    *,
    kind: str | Mapping[str, str] | None = None,
    spacing: _Spacing | Mapping[str, _Spacing] | None = None,
    step: int = 0,
    time: float = 0.0,
    stream: Any = None,
    wait: bool = False,
    numbers: Mapping[str, float] | None = None,
    offset: Sequence[int] | None = None,
    whole: Sequence[int] | None = None,
    ghost: int | Sequence[int] | None = None,
    piece: int | None = None,
    pieces: int | None = None,
) -> None:
    """Take a snapshot of an array, and offer it to viewers as the newest frame of name.

    data     A PyTorch tensor, a JAX array, or anything with __cuda_array_interface__,
             __array_interface__, DLPack or __array__. Masked cells are transparent. Or a
             layer of those, such as a Volume or a Mesh. A dict of either by name makes
             one frame, of up to 64 arrays.
    kind     "volume", "points", "image" or another layer's, where the shape would mislead.
    spacing  The distance between elements: one number, or one for each of (z, y, x).
             Both kind and spacing may be dicts by array name.
    step, time  Shown with the frame.
    stream   The CUDA stream that orders the snapshot; by default the array's current
             one. Later work on it may overwrite the array.
    wait     Return only once all attached viewers have taken the frame, so that a
             recording gets every one. The first call then waits for a viewer.
    numbers  Values by name, which viewers plot.
    offset, whole, ghost  Make this one block of a field that several processes publish:
             the index (z, y, x) of the first cell that it owns, the cells of the field,
             and the layers of other cells on each of its sides.
    piece, pieces  Make this piece so-and-so, from 0, of so many; with a block or without.
             Viewers show the frames of all pieces that have the same step as one.

    Raises TypeError or ValueError for arguments that cannot be published, OSError if
    the name is taken or its folder is not private, and RuntimeError if CUDA fails.
    """
    if not isinstance(name, str) or name not in _publishers:
        _wire.check_name(name)
    opened = _publishers.get(name, {})  # if it is closed from here on, it is not opened again
    part = None
    if not (offset is whole is ghost is piece is pieces is None):
        part = _pieces.piece_of(piece, pieces, offset, whole, ghost)
    key = part.key() if part else ""
    publisher = opened.get(key)
    try:
        step = int(step)
    except (TypeError, ValueError, OverflowError) as error:
        raise _arguments.reworded(error, "step must be an integer") from None
    if not -2**63 <= step < 2**63:
        raise ValueError(f"the step {step} does not fit in 64 bits")
    if type(time) is not float:
        time = _arguments.real("time", time)
    busy = here.busy.locked()
    frame = _frames.describe(name, data, kind, spacing, stream, part,
                             b"" if numbers is None else _arguments.numbers(numbers),
                             publisher.known if publisher else {}, busy)
    if busy or here.postponed:
        kept = None if here.postponed else publisher  # after a close, the name opens anew
        return _reentry.run(partial(_publish, name, key, kept, frame, step, time, wait))
    try:
        _publish(name, key, publisher, frame, step, time, wait)
    finally:
        _reentry.catch_up()


def _publish(name: str, key: str, publisher: Publisher | None, frame: _frames.Frame,
             step: int, time: float, wait: bool) -> None:
    if publisher is None:
        with here.busy, _server.lock:
            opened = _publishers.setdefault(name, {})
            if key not in opened:
                opened[key] = _open(name, key, step, opened)
            publisher = opened[key]
    publisher.publish(frame, step, time, wait)


def _open(name: str, key: str, step: int, opened: dict[str, Publisher]) -> Publisher:
    """A block at a new offset is one of an earlier step that has moved, and keeps its socket."""
    if key.startswith("b"):
        for old, publisher in opened.items():
            if old.startswith("b") and publisher.mark and publisher.mark[1] < step:
                return opened.pop(old)
        while any(publisher.key == key for publisher in opened.values()):
            key = f"b{int(key[1:], 16) + 1:x}"
    return Publisher(name, key, _panels.setdefault(name, Panel()))


def slider(name: str, label: str, value: float, low: float, high: float, *,
           step: float = 0) -> Slider:
    """Declare a number that the viewers of name can set, from the next frame on.

    The label is 1 to 63 bytes of any text. With a step, the values lie so far apart from low
    on. Declaring a label again gives the same control; if its limits differ, it starts afresh.
    """
    return _declare(name, Slider(label, value, low, high, step))


def switch(name: str, label: str, on: bool = False) -> Switch:
    """Declare a bool that viewers can set, as slider does a number."""
    return _declare(name, Switch(label, on))


def button(name: str, label: str) -> Button:
    """Declare something that viewers can press, as slider does a number."""
    return _declare(name, Button(label))


def _declare(name: str, control: _Control) -> _Control:
    _wire.check_name(name)
    with _server.lock:
        return _panels.setdefault(name, Panel()).declare(control)


def close(name: str | None = None) -> None:
    """Give up a name with its memory and controls, or all. Leaving Python does this too.

    It ends a wait of publish, whether it comes from a signal handler or another thread.
    """
    if here.busy.locked():  # the handler may end the process before the rest is done
        for publisher in _named(name):
            publisher.server.unlink()
    _reentry.run(partial(_close, name))


def _named(name: str | None) -> list[Publisher]:
    return [publisher for key, opened in _publishers.copy().items() if name in (None, key)
            for publisher in opened.copy().values()]


def _close(name: str | None) -> None:
    with here.busy, _server.lock:
        closing = _named(name)
        for publisher in closing:
            publisher.server.refuse()
        for closed in list(_panels) if name is None else [name]:
            _publishers.pop(closed, None)
            _panels.pop(closed, None)
    for publisher in closing:
        publisher.close()


def _forget_parent() -> None:
    """A forked worker must not keep its parent's sockets open, or remove them."""
    _server.lock.release()
    for publisher in _named(None):
        publisher.abandon()
    _publishers.clear()
    _panels.clear()


atexit.register(close)
os.register_at_fork(
    before=_server.lock.acquire,
    after_in_parent=_server.lock.release,
    after_in_child=_forget_parent,
)
