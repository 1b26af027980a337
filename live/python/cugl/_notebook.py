"""The viewer's own page in a notebook's output, with its traffic carried over the kernel's comm.

The widget has no state, and the token stays in the kernel. widget.js is the other end.
"""

from __future__ import annotations

import asyncio
import functools
import http.client
import pathlib
import re
import threading
import time
from contextlib import closing, suppress
from typing import Any, Callable
from urllib.parse import urlsplit

import anywidget
from tornado.httpclient import HTTPClientError
from tornado.websocket import WebSocketClientConnection, WebSocketClosedError, websocket_connect

_FILE = re.compile(r'<(?:link|script) [^>]*"(page/\w+/(\w+\.(?:js|css)))"[^>]*>(?:</script>)?')
# Some kernels hear no comm while a cell runs. After so many seconds of that, pictures
# go on unacknowledged, at so many bytes a second.
_DEAF_AFTER, _DEAF_RATE = 1.0, 2.5e6


@functools.cache
def _loop() -> asyncio.AbstractEventLoop:
    """One that turns while cells run."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="cugl", daemon=True).start()
    return loop


class _Cells:
    """Knows whether one is running."""

    def __init__(self, shell: Any) -> None:
        self.running = True
        shell.events.register("pre_run_cell", lambda _: setattr(self, "running", True))
        shell.events.register("post_run_cell", lambda _: setattr(self, "running", False))


_cells_of = functools.cache(_Cells)


def _page(url: str) -> dict[str, Any]:
    """The document without its references, which have the token, and its files by name."""
    parts = urlsplit(url)
    with closing(http.client.HTTPConnection(parts.netloc, timeout=30)) as connection:
        def get(path: str) -> str:
            connection.request("GET", path)
            return connection.getresponse().read().decode()

        document = get("/?" + parts.query)
        files = {name: get("/" + path) for path, name in _FILE.findall(document)}
    return {"document": _FILE.sub("", document), "files": files}


class _Relay:
    """One socket of a page's, whose other end is the viewer."""

    def __init__(self, send: Callable[..., None], cells: _Cells) -> None:
        self._send, self._cells = send, cells
        self._socket: WebSocketClientConnection | None = None
        self._sizes: asyncio.Queue[int] = asyncio.Queue()  # of what is yet to be acknowledged
        self._acknowledged, self._heard, self._news = 0, time.monotonic(), asyncio.Event()

    async def run(self, url: str) -> None:
        address = urlsplit(url)._replace(scheme="ws", path="/socket").geturl()
        self._socket = await websocket_connect(address, max_message_size=1 << 28)
        self._send("open")
        acknowledging = asyncio.create_task(self._acknowledge(self._socket))
        try:
            while (message := await self._socket.read_message()) is not None:
                if isinstance(message, str):
                    self._send("message", text=message)
                else:
                    self._send("message", buffers=[message])
                    self._sizes.put_nowait(len(message))
        finally:
            acknowledging.cancel()

    def hear(self, message: dict[str, Any]) -> None:
        self._heard = time.monotonic()
        if self._socket is None:
            return
        if message["type"] == "close":
            self._socket.close()
        elif message["type"] == "acknowledge":
            self._acknowledged += 1
            self._news.set()
        else:
            with suppress(WebSocketClosedError):
                self._socket.write_message(message["text"])

    async def _acknowledge(self, socket: WebSocketClientConnection) -> None:
        """Passes on the page's acknowledgements, which pace the pictures, or stands in for it."""
        passed = 0
        while True:
            size, passed = await self._sizes.get(), passed + 1
            while self._acknowledged < passed:
                if self._cells.running and time.monotonic() - self._heard > _DEAF_AFTER:
                    await asyncio.sleep(size / _DEAF_RATE)
                    break
                self._news.clear()
                with suppress(asyncio.TimeoutError):
                    await asyncio.wait_for(self._news.wait(), _DEAF_AFTER / 4)
            with suppress(WebSocketClosedError):
                await socket.write_message(b"", binary=True)


class Widget(anywidget.AnyWidget):  # type: ignore[misc]
    _esm = pathlib.Path(__file__).with_name("widget.js").read_text()

    def __init__(self, url: str, shell: Any) -> None:
        super().__init__()
        self._url, self._page, self._cells = url, _page(url), _cells_of(shell)
        self._relays: dict[str, _Relay] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._ended = ""  # why
        self.on_msg(lambda _, message, __: _loop().call_soon_threadsafe(self._hear, message))

    def end(self, why: str) -> None:
        """Leaves each page with its last picture and that text."""
        def hang_up() -> None:
            for relay in self._relays.values():
                relay.hear({"type": "close"})

        self._ended = self._ended or why
        _loop().call_soon_threadsafe(hang_up)

    def _tell(self, to: str, kind: str, buffers: list[bytes] | None = None, **fields: Any) -> None:
        self.send({"to": to, "type": kind, **fields}, buffers)

    def _hear(self, message: dict[str, Any]) -> None:
        sender = message["from"]
        if message["type"] == "load":
            self._tell(sender, "page", **self._page)
        elif message["type"] == "open":
            task = asyncio.create_task(self._relay(sender))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        elif sender in self._relays:
            self._relays[sender].hear(message)

    async def _relay(self, to: str) -> None:
        refusal = ""
        self._relays[to] = _Relay(functools.partial(self._tell, to), self._cells)
        try:
            if not self._ended:
                await self._relays[to].run(self._url)
        except HTTPClientError as error:
            refusal = f"The viewer refused this page: {error.message}."
        except OSError:
            refusal = "The viewer has ended."
        finally:
            del self._relays[to]
            self._tell(to, "close", refusal=self._ended or refusal)
