"""Live views, each in a window, a page or a notebook."""

from __future__ import annotations

import json
import os
import sys
import threading
import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypeVar

import cugl_live
from cugl_live import Button, Constant, Layer, Slider, Switch

from . import _data
from ._flags import Flags, flags_of
from ._picture import Picture
from ._process import Ended, Process

_Control = TypeVar("_Control", Button, Slider, Switch)

_lock = threading.RLock()
_views: dict[str, View] = {}  # by the name that show was given


class View:
    """What show returns. Once it is closed, by whomever, update and style do nothing.

    url is that of its page, which holds the token, or None if it has only a window.
    """

    def __init__(self, call: _data.Call, audience: Flags) -> None:
        self.url: str | None = None
        self._audience, self._arrays = audience, call.arrays
        self._name = _data.new_name()
        self._remembered = {key: value for key, value in call.publishing.items()
                            if key in ("kind", "spacing")}
        self._moment = {key: call.publishing.get(key, 0) for key in ("step", "time")}
        self._steered = False
        self._updating = threading.RLock()
        self._process: Process | None = None  # None once this view has let it go
        self._widget: Any = None
        self._shown_in: int | None = None  # the notebook's cell, by its count

    @property
    def closed(self) -> bool:
        """Whether the user has quit, the viewer has died, or the program has ended the view."""
        process = self._process
        return process is None or not process.running

    def update(self, data: Any = None, *, step: int = 0, time: float = 0.0,
               numbers: Mapping[str, float] | None = None, stream: Any = None) -> None:
        """Show new arrays. It does not wait for the viewer.

        data  A dict by name, or one array or layer if the view has only one. An array takes
              the place of its layer's own, a new name adds a layer, and None removes one.
              The other layers stay, and their arrays are read again.

        The keywords are those of cugl_live.publish. Bad input leaves the view as it was.
        """
        with self._updating:
            process = self._process
            if process is None or not process.running:
                return self.close()
            arrays = self._merged(data)
            remembered = {key: {name: item for name, item in value.items() if name in arrays}
                          if isinstance(value, Mapping) else value
                          for key, value in self._remembered.items()}
            _data.publish(self._name, arrays, step=step, time=time, numbers=numbers,
                          stream=stream, **remembered)
            self._arrays, self._moment = arrays, {"step": step, "time": time}
        process.warn()

    def _merged(self, data: Any) -> dict[str, Any]:
        if not self._arrays:
            raise ValueError("a view of files alone has no updates or controls; they need arrays")
        arrays = dict(self._arrays)
        if data is not None and not isinstance(data, Mapping):
            if len(arrays) > 1:
                raise TypeError(f"data must be a dict, since the view has {', '.join(arrays)}")
            data = dict.fromkeys(arrays, data)
        for name, new in (data or {}).items():
            old = _unwrapped(arrays.get(name))
            if new is None and old is None:
                raise ValueError(f"data removes {name!r}, but the view has {', '.join(arrays)}")
            elif new is None:
                del arrays[name]
            elif isinstance(old, Layer) and not isinstance(_unwrapped(new), Layer):
                arrays[name] = old.replace(new)
            else:
                arrays[name] = new
        return arrays

    def style(self, layer: str | int | None = None, /, **flags: Any) -> None:
        """Change how all layers look, or one, with the keywords of show.

        With a layer, any of its properties is a keyword too, as in style("dust", radius=0.2).
        """
        if isinstance(layer, bool) or not isinstance(layer, (str, int, type(None))):
            raise TypeError(f"layer must be a name or a number, not a {type(layer).__name__}")
        with suppress(Ended):
            process = self._running()
            if layer is not None:
                known = process.ask("flags")["flags"]
                properties = {key: flags.pop(key) for key in list(flags)
                              if key.replace("_", "-") not in known}
                flags["set"] = [flags.get("set") or [], {
                    f"{layer}.{key}": item for key, item in properties.items() if item is not None}]
            process.ask("style", layer="" if layer is None else str(layer), flags=flags_of(flags))
            process.warn()

    def capture(self) -> Picture:
        """The picture with the newest arrays, as it is seen. A closed view raises cugl.Error."""
        return Picture(self._running().ask("capture"))

    def state(self) -> dict[str, Any]:
        """The view state, with the user's edits. As a JSON file it suits the keyword state."""
        state: dict[str, Any] = json.loads(self._running().ask("state")["content"])
        return state

    def _running(self) -> Process:
        process = self._process
        if process is None:
            raise Ended("the view is closed")
        return process

    def slider(self, label: str, value: float, low: float, high: float, *,
               step: float = 0) -> Slider:
        """Add a number that the user sets. Reading its value waits for nothing."""
        return self._announced(cugl_live.slider(self._name, label, value, low, high, step=step))

    def switch(self, label: str, on: bool = False) -> Switch:
        """Add a bool that the user sets."""
        return self._announced(cugl_live.switch(self._name, label, on))

    def button(self, label: str) -> Button:
        """Add a button, whose pressed() is true once for each press."""
        return self._announced(cugl_live.button(self._name, label))

    def _announced(self, control: _Control) -> _Control:
        """A viewer listens for controls only once a frame has brought one."""
        if not self._steered:
            self.update(**self._moment)
            self._steered = True
        return control

    def wait(self, timeout: float | None = None) -> None:
        """Return once the view is closed, or after so many seconds. It keeps a script alive."""
        process = self._process
        if process:
            process.wait(timeout)

    def close(self) -> None:
        """End the viewer, and free its memory. Closing again does nothing."""
        process = self._let_go("This view is closed.")
        if process:
            process.close()
        self._unpublish()

    def _let_go(self, why: str) -> Process | None:
        with self._updating:
            process, self._process = self._process, None
        if self._widget and process:
            self._widget.end(why)
        return process

    def _unpublish(self) -> None:
        cugl_live.close(self._name)
        self._arrays = dict.fromkeys(self._arrays)

    def __enter__(self) -> View:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<cugl.View{' closed' if self.closed else ''}>"

    def _ipython_display_(self) -> None:
        """Shows the view once in a cell, whether or not show is that cell's last line."""
        from IPython.display import display
        shell = _notebook()
        if shell is None or self.closed or self.url is None:
            return print(self)
        if self._shown_in == shell.execution_count:
            return
        self._shown_in = shell.execution_count
        try:
            from ._notebook import Widget
        except ImportError as error:
            warnings.warn(f"cugl: the view is live only with anywidget in the kernel and in "
                          f"Jupyter; pip install anywidget ({error})", stacklevel=3)
            display(self.capture())
        else:
            self._widget = self._widget or Widget(self.url, shell)
            display(self._widget)


def _unwrapped(data: Any) -> Any:
    return data.data if isinstance(data, Constant) else data


def _notebook() -> Any:
    """IPython's shell, if this is a notebook's kernel."""
    ipython = sys.modules.get("IPython")
    shell = ipython and ipython.get_ipython()
    return shell if hasattr(shell, "kernel") else None


def _choose_audience(flags: dict[str, Any]) -> Flags:
    """Fills in serve and window, and gives the flags that a viewer has for life."""
    serve, window = flags.get("serve"), flags.get("window")
    if serve is None and window is None:
        window = _notebook() is None and bool(os.environ.get("DISPLAY"))
    if serve is False:
        serve, window = None, True
    if serve is True or serve is None and not window:
        serve = ":0"
    flags.update(serve=serve, window=bool(window))
    lasting = ["serve", "window", "size", "state"] if window else ["serve"]
    return flags_of({key: flags.get(key) for key in lasting})


def show(data: Any, *, name: str = "", **flags: Any) -> View:
    """Open a live view: inline in a notebook, else a window, or with no display a page.

    data   As for render.
    name   A view takes the place of the last that had its name, in the same window or page.
    flags  Those of 'cugl view', as for render. serve=":8080" or True asks for a page, whose
           URL is printed, and window=True for a window.

    It returns at once, and the view ends with the interpreter; see View.wait.
    """
    if not isinstance(name, str):
        raise TypeError(f"name must be a str, not a {type(name).__name__}")
    audience = _choose_audience(flags)
    call = _data.divide(data, flags)
    view = View(call, audience)
    with _lock:
        process = _open(view, call, _views.get(name))
        _views[name] = view
    process.warn()
    if view.url and _notebook():
        view._ipython_display_()
    elif view.url:
        print(view.url, flush=True)
    return view


def _open(view: View, call: _data.Call, old: View | None) -> Process:
    kept = old._process if old and not old.closed and old._audience == view._audience else None
    request = call.request(view._name)
    process = kept or Process()
    try:
        if call.arrays:
            _data.publish(view._name, call.arrays, **call.publishing)
        process.ask("check", **request)
    except BaseException:  # the old view stays
        view.close()
        if not kept:
            process.close(0)
        raise
    view._process = process
    try:
        if old and kept:
            old._let_go("A newer cugl.show has replaced this view. A name= of its own keeps one.")
        elif old:
            old.close()
        view.url = process.ask("show", **request).get("url")
    except BaseException:
        view.close()
        raise
    finally:
        if old:
            old._unpublish()
    return process


def close_all() -> None:
    while _views:
        with suppress(KeyError):
            _views.popitem()[1].close()


def _forget_parent() -> None:
    global _lock
    _lock = threading.RLock()
    while _views:
        view = _views.popitem()[1]
        view._process, view._updating = None, threading.RLock()


os.register_at_fork(after_in_child=_forget_parent)
