"""Answers viewers in a background thread, which never touches the card."""

from __future__ import annotations

import os
import select
import socket
import struct
import threading
import time
from contextlib import ExitStack, suppress
from typing import Union

from . import _wire
from ._slots import CardSlot, HostSlot

Slot = Union[CardSlot, HostSlot]

_MAX_VIEWERS = 16

# Guards every server. It is held across a fork, so that a child knows all its sockets.
lock = threading.Lock()


class _Viewer:
    """A connection. One that has never asked for a frame is only listing."""

    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self.attached = self.asking = False
        self.sent = 0  # the sequence number of its last frame
        self.held: set[int] = set()  # slots

    def send(self, message: bytes, slot: Slot | None = None) -> None:
        rights = [(socket.SOL_SOCKET, socket.SCM_RIGHTS, struct.pack("i", slot.fd))] if slot else []
        try:
            self.connection.sendmsg([message], rights, socket.MSG_NOSIGNAL)
        except OSError:
            with suppress(OSError):
                self.connection.shutdown(socket.SHUT_RDWR)  # which the thread then finds


class Server:
    def __init__(self, name: str) -> None:
        self.closed = False
        self._changed = threading.Condition(lock)
        self._viewers: list[_Viewer] = []
        self._message = _wire.HEADER.pack(_wire.MAGIC, _wire.VERSION, 0, 0, 0, 0, 0, 0, 0, 0, b"")
        self._sequence = 0
        self._newest: Slot | None = None
        self._watched = False  # a viewer has taken a frame
        with ExitStack() as opened:
            folder = _wire.open_folder()
            opened.callback(os.close, folder)
            self._stop, self._stopped = [opened.enter_context(end) for end in socket.socketpair()]
            self._listener = opened.enter_context(_wire.listen(folder, name))
            self._path = _wire.socket_path(folder, name)
            self._thread = threading.Thread(target=self._run, name="cugl_live", daemon=True)
            self._thread.start()
            self._opened = opened.pop_all()

    def _run(self) -> None:
        """Alone changes the list of viewers."""
        while True:
            poll = select.poll()
            for waiting in (self._stopped, self._listener, *(v.connection for v in self._viewers)):
                poll.register(waiting, select.POLLIN)
            ready = dict(poll.poll())
            if self._stopped.fileno() in ready:
                return
            try:
                with lock:
                    self._viewers = [v for v in self._viewers
                                     if v.connection.fileno() not in ready or self._hear(v)]
                    self._changed.notify_all()
                    if self._listener.fileno() in ready:
                        self._accept()
            except OSError:  # as when there are no descriptors left
                time.sleep(0.01)

    def _accept(self) -> None:
        connection, _ = self._listener.accept()
        connection.setblocking(False)
        if len(self._viewers) == _MAX_VIEWERS or not _wire.is_own(connection):
            return connection.close()
        self._viewers.append(_Viewer(connection))
        self._viewers[-1].send(self._message)

    def _hear(self, viewer: _Viewer) -> bool:
        """Handles a viewer's next request, and says whether the viewer is still there."""
        try:
            request, = _wire.REQUEST.unpack(viewer.connection.recv(_wire.REQUEST.size + 1))
        except (OSError, struct.error):
            viewer.connection.close()
            return False
        if request == _wire.NEXT:
            viewer.attached = viewer.asking = True
            self._answer(viewer)
        else:
            viewer.held.discard(request)
            self._watched = True
        return True

    def _answer(self, viewer: _Viewer) -> None:
        if viewer.asking and self._newest and viewer.sent != self._sequence:
            viewer.asking, viewer.sent = False, self._sequence
            viewer.held.add(self._newest.number)
            viewer.send(self._message, self._newest)

    def _is_held(self, slot: Slot) -> bool:
        return any(slot.number in viewer.held for viewer in self._viewers)

    def claim(self, slots: list[Slot]) -> tuple[Slot | None, bool]:
        """Takes the first slot that no viewer holds, and says whether any viewer is there."""
        with lock:
            for slot in slots:
                if not self._viewers or not self._is_held(slot):
                    self._newest = None
                    return slot, bool(self._viewers)
            return None, True

    def withdraw(self) -> None:
        """Stops offering the newest frame."""
        with lock:
            self._newest = None

    def offer(self, message: bytes, sequence: int, slot: Slot, wait: bool) -> None:
        """Makes a frame the newest."""
        with lock:
            self._message, self._sequence, self._newest = message, sequence, slot
            for viewer in self._viewers:
                self._answer(viewer)
            while wait and not self.closed and (
                    not self._watched or self._is_held(slot)
                    or any(v.attached and v.sent != sequence for v in self._viewers)):
                self._changed.wait()

    def refuse(self) -> None:
        """Ends publishing, and any wait for viewers."""
        with lock:
            self.closed = True
            self._changed.notify_all()

    def close(self) -> None:
        """Hands the last frame to attached viewers, and gives up the name."""
        self._stop.send(b"x")
        self._thread.join()
        for viewer in self._viewers:
            viewer.asking = viewer.attached
            self._answer(viewer)
        with suppress(FileNotFoundError):
            os.unlink(self._path)
        self.abandon()

    def abandon(self) -> None:
        for viewer in self._viewers:
            viewer.connection.close()
        self._opened.close()
