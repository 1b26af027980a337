"""Answers viewers in a background thread, which never touches the card."""

from __future__ import annotations

import os
import select
import socket
import struct
import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import Union

from . import _wire
from ._controls import Panel
from ._slots import CardSlot, HostSlot

Slot = Union[CardSlot, HostSlot]

_MAX_VIEWERS = 16

# Guards every server. It is held across a fork, so that a child knows all its sockets.
lock = threading.RLock()


class _Viewer:
    """A connection. One that has never asked for a frame is only listing."""

    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self.attached = self.asking = False
        self.sent = 0  # the sequence number of its last frame
        self.held: set[int] = set()  # slots
        self.excused = 0  # one that it holds until other pieces come
        self.first = _wire.EARLIEST  # it wants no frame before this mark
        self.watching = False  # for news of the controls
        self.told = 0  # their revision in its last message

    def send(self, message: bytes, panel: Panel, slots: Sequence[Slot] = ()) -> None:
        fds = struct.pack(f"{len(slots)}i", *[slot.fd for slot in slots])
        rights = [(socket.SOL_SOCKET, socket.SCM_RIGHTS, fds)] if slots else []
        if panel.extras:
            message, self.told = _wire.extended(message, panel.extras), panel.revision
        try:
            self.connection.sendmsg([message], rights, socket.MSG_NOSIGNAL)
        except OSError:
            with suppress(OSError):
                self.connection.shutdown(socket.SHUT_RDWR)  # which the thread then finds


class Server:
    def __init__(self, name: str, piece: str, panel: Panel) -> None:
        self.closed = False
        self._piece = piece
        # Of a process's pieces only the first shows the controls, so that a press counts once.
        self._panel = Panel() if panel.announce else panel
        self._waiting: list[threading.Lock] = []  # released once the newest frame is taken
        self._viewers: list[_Viewer] = []
        self._message = _wire.HEADER.pack(_wire.MAGIC, 1, 0, 0, 0, 0, 0, 0, 0, 0, b"")
        self._sequence, self._mark = 0, _wire.EARLIEST
        self.constants: list[Slot] = []  # those of the newest frame
        self._newest: Slot | None = None
        self._watched = False  # a viewer has taken a frame
        with ExitStack() as opened:
            folder = _wire.open_folder()
            opened.callback(os.close, folder)
            self._listener = opened.enter_context(_wire.listen(folder, name, piece))
            stop, self._stopped = socket.socketpair()
            opened.enter_context(stop)  # closing it wakes the thread, which closes the other end
            self._path: str | None = _wire.socket_path(folder, name, piece)
            threading.Thread(target=self._run, name="cugl_live", daemon=True).start()
            self._opened = opened.pop_all()
        self._panel.announce = self._announce

    def _run(self) -> None:
        """Alone changes the list of viewers."""
        ready: dict[int, int] = {}
        while True:
            poll = select.poll()
            try:
                with lock:
                    if self._listener.fileno() < 0:
                        return self._stopped.close()
                    self._viewers = [v for v in self._viewers
                                     if v.connection.fileno() not in ready or self._hear(v)]
                    self._end_waits()
                    if self._listener.fileno() in ready:
                        self._accept()
                    connections = [viewer.connection for viewer in self._viewers]
                    for end in self._stopped, self._listener, *connections:
                        poll.register(end, select.POLLIN)
                ready = dict(poll.poll())
            except OSError:  # as when there are no descriptors left
                ready = {}
                time.sleep(0.01)

    def _accept(self) -> None:
        connection, _ = self._listener.accept()
        connection.setblocking(False)
        if len(self._viewers) == _MAX_VIEWERS or not _wire.is_own(connection):
            return connection.close()
        self._viewers.append(_Viewer(connection))
        self._viewers[-1].send(self._message, self._panel)

    def _hear(self, viewer: _Viewer) -> bool:
        """Handles a viewer's next request, and says whether the viewer is still there."""
        try:
            request = viewer.connection.recv(_wire.LONG_REQUEST.size + 1)
        except OSError:
            request = b""
        if len(request) == _wire.LONG_REQUEST.size:
            self._obey(viewer, request)
        elif len(request) != _wire.REQUEST.size:
            viewer.connection.close()
            return False
        elif (number := _wire.REQUEST.unpack(request)[0]) == _wire.NEXT:
            self._take_ask(viewer, _wire.EARLIEST)
        else:
            viewer.held.discard(number)
            self._watched = True
        return True

    def _obey(self, viewer: _Viewer, request: bytes) -> None:
        verb, lap, step = _wire.LONG_REQUEST.unpack(request)
        if verb == _wire.FROM:
            if self._newest and self._newest.number not in viewer.held:
                viewer.sent = 0
            self._take_ask(viewer, (lap, step))
        elif verb == _wire.WATCH:
            viewer.watching = True
            self._announce()
        elif verb == _wire.SET:
            self._panel.set(*_wire.SET_REQUEST.unpack(request)[1:])
        elif verb == _wire.EXCUSE:
            viewer.excused = _wire.SET_REQUEST.unpack(request)[1]

    def _take_ask(self, viewer: _Viewer, first: tuple[int, int]) -> None:
        viewer.attached, viewer.asking, viewer.first = True, True, first
        self._answer(viewer)

    def _announce(self) -> None:
        for viewer in self._viewers:
            if viewer.watching and viewer.told != self._panel.revision:
                viewer.watching = False
                viewer.send(self._message, self._panel)

    def _lacks(self, viewer: _Viewer) -> bool:
        """Whether it wants the newest frame, and has not been sent it."""
        return viewer.attached and viewer.sent != self._sequence and self._mark >= viewer.first

    def _answer(self, viewer: _Viewer) -> None:
        if viewer.asking and self._newest and self._lacks(viewer):
            viewer.asking, viewer.sent, viewer.excused = False, self._sequence, 0
            viewer.held.add(self._newest.number)
            viewer.send(self._message, self._panel, [self._newest, *self.constants])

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

    def offer(self, message: bytes, sequence: int, mark: tuple[int, int], slot: Slot,
              constants: list[Slot], wait: bool) -> threading.Lock | None:
        """Makes a frame the newest. To wait for viewers, acquire the lock that it then gives."""
        with lock:
            self._message, self._sequence, self._newest = message, sequence, slot
            self._mark, self.constants = mark, constants
            for viewer in self._viewers:
                self._answer(viewer)
            if not wait:
                return None
            taken = threading.Lock()
            taken.acquire()
            self._waiting.append(taken)
            self._end_waits()
            return taken

    def _is_taken(self) -> bool:
        if not self._newest:
            return self._watched
        holders = [viewer for viewer in self._viewers if self._newest.number in viewer.held]
        return ((self._watched or bool(holders)) and not any(map(self._lacks, self._viewers))
                and all(viewer.excused == self._newest.number for viewer in holders))

    def _end_waits(self) -> None:
        if self._waiting and (self.closed or self._is_taken()):
            while self._waiting:
                self._waiting.pop().release()

    def unlink(self) -> None:
        """Gives up the name, only once, since it may be another's afterwards."""
        with lock, suppress(FileNotFoundError):
            path, self._path = self._path, None
            if path:
                os.unlink(path)
            if path and self._piece:
                with suppress(OSError):  # other pieces may be left
                    os.rmdir(os.path.dirname(path))

    def refuse(self) -> None:
        """Ends publishing and any wait for viewers, and gives up the name."""
        with lock:
            self.closed = True
            self._end_waits()
            self.unlink()

    def close(self) -> None:
        """Hands the last frame to attached viewers, and hangs up."""
        with lock:
            for viewer in self._viewers:
                if not viewer.attached:
                    self._hear(viewer)  # its first request may be unread
                viewer.asking, viewer.first = True, _wire.EARLIEST
                self._answer(viewer)
                viewer.connection.close()
            self.constants = []
            self._opened.close()

    def abandon(self) -> None:
        """Closes a forked child's copies of the sockets."""
        for viewer in self._viewers:
            viewer.connection.close()
        self._opened.close()
        self._stopped.close()
