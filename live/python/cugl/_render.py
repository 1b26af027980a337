"""Pictures, from one viewer that is kept between calls."""

from __future__ import annotations

import os
import threading
import time
from typing import Any

import cugl_live

from . import _data
from ._picture import Picture
from ._process import Ended, Process


class _Renderer:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.name = _data.new_name()
        self.process: Process | None = None

    def draw(self, call: _data.Call) -> tuple[Picture, Process]:
        reused = self.process is not None
        process = self.process = self.process or Process("--ahead")
        start = time.perf_counter()
        if call.arrays:
            _data.publish(self.name, call.arrays, **call.publishing)
        published = time.perf_counter()
        try:
            picture = Picture(process.ask("render", **call.request(self.name)))
        except Ended:
            self.close()
            if reused:  # it may have died long ago
                return self.draw(call)
            raise
        except BaseException:
            if process.owes_reply:  # Ctrl-C must stop a long picture, but a video keeps its frames
                self.close(4 if "output" in dict(call.flags) else 0)
            raise
        waited = time.perf_counter() - published - sum(picture.seconds.values())
        picture.seconds = {"publish": published - start, **picture.seconds, "other": waited}
        return picture, process

    def close(self, patience: float = 4) -> None:
        process, self.process = self.process, None
        if process:
            process.close(patience)
            cugl_live.close(self.name)


_renderer = _Renderer()


def render(data: Any, **flags: Any) -> Picture:
    """Draw a picture, with no display.

    data   An array, a layer such as cugl.Volume, a file's path, or a dict of them by name.
    flags  Those of 'cugl render', as in size=(800, 600), mode="mip", range=(0, 1) or
           set={"data.unlit": True}. Arrays also take cugl_live.publish's kind, spacing,
           step, time and stream.

    Raises TypeError or ValueError for a bad argument, FileNotFoundError for a missing
    file, and cugl.Error for any other failure of the command.
    """
    call = _data.divide(data, flags)
    with _renderer.lock:
        picture, process = _renderer.draw(call)
        process.warn()
    return picture


def close(patience: float) -> None:
    """A picture that another thread is drawing gets so many seconds, or with -1 all it needs."""
    if _renderer.lock.acquire(timeout=patience):
        try:
            _renderer.close()
        finally:
            _renderer.lock.release()


def _forget_parent() -> None:
    global _renderer
    _renderer = _Renderer()


os.register_at_fork(after_in_child=_forget_parent)
