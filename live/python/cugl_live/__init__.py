"""Publish arrays, to watch them live with 'cugl attach NAME'.

    for step in range(steps):
        density = advance(density)
        cugl_live.publish("density", density, step=step)
"""

from __future__ import annotations

import atexit
import os
from collections.abc import Mapping, Sequence
from typing import Any, Union

from . import _frames, _server, _wire
from ._publisher import Publisher

__all__ = ["close", "publish"]

_Spacing = Union[float, Sequence[float]]

_publishers: dict[str, Publisher] = {}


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
) -> None:
    """Take a snapshot of an array, and offer it to viewers as the newest frame of name.

    data     A PyTorch tensor, or anything with __cuda_array_interface__ or
             __array_interface__. A dict of up to 16 by name makes one frame of them.
    kind     "volume", "points" or "image", where the shape would mislead.
    spacing  The distance between elements: one number, or one for each of (z, y, x).
             Both kind and spacing may be dicts by array name.
    step, time  Shown with the frame.
    stream   The CUDA stream that orders the snapshot; by default the array's current
             one. Later work on it may overwrite the array.
    wait     Return only once all attached viewers have taken the frame, so that a
             recording gets every one. The first call then waits for a viewer.

    Raises TypeError or ValueError for arguments that cannot be published, OSError if
    the name is taken or its folder is not private, and RuntimeError if CUDA fails.
    """
    _wire.check_name(name)
    frame = _frames.describe(name, data, kind, spacing, stream)
    step, time = int(step), float(time)
    if not -2**63 <= step < 2**63:
        raise ValueError(f"the step {step} does not fit in 64 bits")
    with _server.lock:
        if name not in _publishers:
            _publishers[name] = Publisher(name)
        publisher = _publishers[name]
    publisher.publish(frame, step, time, wait)


def close(name: str | None = None) -> None:
    """Give up a name and its memory, or all of them. Leaving Python does this too."""
    with _server.lock:
        closing = [_publishers.pop(key) for key in list(_publishers) if name in (None, key)]
    for publisher in closing:
        publisher.close()


def _forget_parent() -> None:
    """A forked worker must not keep its parent's sockets open, or remove them."""
    _server.lock.release()
    while _publishers:
        _publishers.popitem()[1].abandon()


atexit.register(close)
os.register_at_fork(
    before=_server.lock.acquire,
    after_in_parent=_server.lock.release,
    after_in_child=_forget_parent,
)
