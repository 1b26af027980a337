"""A viewer's process, and the requests that it answers. cmd/cugl/internal/parent is its end."""

from __future__ import annotations

import ctypes
import json
import mmap
import os
import socket
import subprocess
import threading
import warnings
import weakref
from contextlib import ExitStack, suppress
from typing import Any, BinaryIO

from cugl_live import _cuda

from . import _command
from ._command import Error

_MAX_PACKET = 128 << 10
_NOTICE = "cugl: "
_ERRORS = {"keyword": TypeError, "value": ValueError, "missing": FileNotFoundError}

# Held across a fork, so that a child knows all the descriptors that it has.
_opening = threading.RLock()
_all: weakref.WeakSet[Process] = weakref.WeakSet()


class Ended(Error):
    """The process has gone."""


class Process:
    """It ends when its socket closes, however this interpreter ends."""

    def __init__(self, *options: str) -> None:
        self._asking, self._busy = threading.RLock(), False
        self._serial = self._logged = 0
        self.owes_reply = False
        self._mapped: mmap.mmap | None = None
        command = _command.find()
        with _opening, ExitStack() as opened:
            self._memory = opened.enter_context(_memory_file())
            self._log = opened.enter_context(_memory_file())
            self._socket, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
            opened.enter_context(self._socket)
            with theirs:
                for end in self._socket, theirs:
                    end.settimeout(None)  # whatever the program's default
                passed = theirs.fileno(), self._memory.fileno()
                # In a session of its own, Ctrl-C at the terminal or in a notebook spares it.
                self._child = subprocess.Popen(
                    [command, "driven", *map(str, passed), *options], pass_fds=passed,
                    stdin=subprocess.DEVNULL, stdout=self._log, stderr=self._log,
                    env=_environment(), start_new_session=True)
            self._opened = opened.pop_all()
            _all.add(self)

    @property
    def running(self) -> bool:
        return self._socket.fileno() >= 0 and self._child.poll() is None

    def ask(self, do: str, **fields: Any) -> dict[str, Any]:
        """Gives the reply, with what the viewer shared as its "content", or raises its error."""
        with self._asking:
            if self._busy:
                raise Error("a signal handler cannot use a viewer while the program waits for it")
            try:
                self._busy = True
                reply = self._exchange({"do": do, "folder": _working_folder(), **fields})
                if "error" in reply:
                    self._new_lines()  # they would pass for notices of the next call
                    raise _ERRORS.get(reply.get("kind", ""), Error)(reply["error"])
                reply["content"] = self._shared(reply.get("bytes", 0))
                return reply
            finally:
                self._busy = False

    def _exchange(self, request: dict[str, Any]) -> dict[str, Any]:
        self._serial += 1
        packet = json.dumps({"id": self._serial, **request}, ensure_ascii=False).encode()
        if len(packet) > _MAX_PACKET:
            raise ValueError(f"the keywords and paths take over {_MAX_PACKET >> 10} KiB")
        with suppress(OSError) if self._socket.fileno() < 0 else suppress(ConnectionError):
            self.owes_reply = True
            self._socket.send(packet, socket.MSG_NOSIGNAL)
            while packet := self._socket.recv(_MAX_PACKET):
                reply: dict[str, Any] = json.loads(packet)
                if reply["id"] == self._serial:  # Ctrl-C leaves earlier ones unread
                    self.owes_reply = False
                    return reply
        raise Ended(self._epitaph())

    def _shared(self, size: int) -> bytearray:
        if not size:
            return bytearray()
        if self._mapped is None or len(self._mapped) < size:
            self._mapped = mmap.mmap(self._memory.fileno(), size, prot=mmap.PROT_READ)
        return bytearray(memoryview(self._mapped)[:size])

    def _new_lines(self) -> list[str]:
        with _opening:
            text = b"" if self._log.closed else os.pread(self._log.fileno(), 1 << 16, self._logged)
            self._logged += len(text)
        return text.decode(errors="replace").splitlines()

    def warn(self) -> None:
        """Gives the command's notices as warnings, from the line that called this package."""
        for line in self._new_lines():
            if line.startswith(_NOTICE):
                warnings.warn(line, stacklevel=3)

    def _epitaph(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(1)
        lines, code = self._new_lines(), self._child.returncode
        how = f" by signal {-code}" if code and code < 0 else f" with status {code}" if code else ""
        said = [line.removeprefix(_NOTICE) for line in lines if line.startswith(_NOTICE)][-1:]
        return ": ".join([f"the viewer has ended{how}", *(said or lines[:1])])

    def wait(self, timeout: float | None) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(timeout)

    def close(self, patience: float = 4) -> None:
        """Gives the viewer so many seconds to write its outputs."""
        try:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)
            self.wait(patience)
        finally:
            self._child.kill()
            self._child.wait()
            self._let_go()

    def _let_go(self) -> None:
        with _opening:
            self._mapped = None
            self._opened.close()

    def abandon(self) -> None:
        """Closes a forked child's copies, and leaves the viewer to the parent."""
        self._asking, self._busy = threading.RLock(), False
        self._child.returncode = 0
        self._let_go()


def _memory_file() -> BinaryIO:
    libc, cloexec = ctypes.CDLL(None, use_errno=True), 1  # some builds have no os.memfd_create
    fd = libc.memfd_create(b"cugl", cloexec)
    if fd < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return open(fd, "r+b", buffering=0)


def _working_folder() -> str:
    try:
        return os.getcwdb().decode()
    except (OSError, UnicodeError):  # it has been removed, or JSON cannot name it
        return f"/proc/{os.getpid()}/cwd"


def _environment() -> dict[str, str]:
    """Puts the viewer on the card that this thread uses, unless CUGL_DEVICE has chosen."""
    environment = dict(os.environ)
    with suppress(OSError, RuntimeError):
        ctypes.CDLL("libcuda.so.1", os.RTLD_NOLOAD)
        if not environment.get("CUGL_DEVICE") and (ordinal := _cuda.get("cuCtxGetDevice")):
            environment["CUGL_DEVICE"] = f"cuda:{ordinal}"
    return environment


def _forget_parent() -> None:
    _opening.release()
    for process in _all:
        process.abandon()


os.register_at_fork(
    before=_opening.acquire, after_in_parent=_opening.release, after_in_child=_forget_parent)
