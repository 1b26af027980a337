"""Memory for one frame. Closing it frees nothing that a viewer still has."""

from __future__ import annotations

import ctypes
import fcntl
import mmap
import os
from contextlib import ExitStack, suppress
from ctypes import c_uint32

from . import _wire
from ._cuda import Place, call, card_identity, get
from ._frames import Snapshot


class HostSlot:
    place = None
    card = b""

    def __init__(self, number: int, size: int) -> None:
        # Some builds of Python have neither os.memfd_create nor these constants.
        cloexec_and_sealing, add_seals, seal_shrink = 3, 1033, 2
        self.number, self.size = number, size
        libc = ctypes.CDLL(None, use_errno=True)
        self.fd: int = libc.memfd_create(b"cugl-live", cloexec_and_sealing)
        if self.fd < 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        with ExitStack() as undo:
            undo.callback(os.close, self.fd)
            os.ftruncate(self.fd, size)
            fcntl.fcntl(self.fd, add_seals, seal_shrink)
            self._pages = undo.enter_context(mmap.mmap(self.fd, size))
            self._undo = undo.pop_all()
        self._address = ctypes.addressof(c_uint32.from_buffer(self._pages))

    def fill(self, snapshot: Snapshot, stamp: int) -> None:
        for source, span, offset in snapshot.copies:
            ctypes.memmove(self._address + offset, source.address + span.start, span.size)
        c_uint32.from_address(self._address).value = stamp

    def finish(self) -> None:
        """Nothing is ever queued."""

    def close(self) -> None:
        self._undo.close()

    abandon = close


class CardSlot:
    """Making and filling one need its place's context to be current."""

    def __init__(self, number: int, size: int, place: Place) -> None:
        pinned, posix_fd, on_device, read_write, no_timing = 1, 1, 1, 3, 2
        properties = (c_uint32 * 8)(pinned, posix_fd, on_device, place.ordinal)
        access = (c_uint32 * 3)(on_device, place.ordinal, read_write)
        self.number, self.place, self.card = number, place, card_identity(place.ordinal)
        with ExitStack() as undo:
            self.size = _wire.round_up(size, get("cuMemGetAllocationGranularity", properties, 0))
            memory = get("cuMemCreate", self.size, properties, 0)
            undo.callback(call, "cuMemRelease", memory)
            self._address = get("cuMemAddressReserve", self.size, 0, 0, 0)
            undo.callback(call, "cuMemAddressFree", self._address, self.size)
            call("cuMemMap", self._address, self.size, 0, memory, 0)
            undo.callback(call, "cuMemUnmap", self._address, self.size)
            call("cuMemSetAccess", self._address, self.size, access, 1)
            self._written = get("cuEventCreate", no_timing)
            undo.callback(call, "cuEventDestroy_v2", self._written)
            self.fd = get("cuMemExportToShareableHandle", memory, posix_fd, 0)
            undo.callback(os.close, self.fd)
            os.set_inheritable(self.fd, False)
            self._undo = undo.pop_all()

    def fill(self, snapshot: Snapshot, stamp: int) -> None:
        """Queues the copies, and then the stamp that tells viewers that they are done."""
        stream = snapshot.stream or 0
        call("cuStreamWaitEvent", stream, self._written, 0)  # perhaps of another stream
        try:
            for source, span, offset in snapshot.copies:
                if span.size:
                    call("cuMemcpyAsync", self._address + offset,
                         source.address + span.start, span.size, stream)
            call("cuMemsetD32Async", self._address, stamp, 1, stream)
        finally:
            call("cuEventRecord", self._written, stream)
        if snapshot.unordered:
            call("cuEventSynchronize", self._written)

    def finish(self) -> None:
        """Waits for the queued snapshot."""
        with suppress(RuntimeError), self.place:  # a lost context has no more to do
            call("cuEventSynchronize", self._written)

    def close(self) -> None:
        self.finish()
        with suppress(RuntimeError), self.place:
            self._undo.close()

    def abandon(self) -> None:
        """Closes a forked child's copy, in which CUDA cannot be called."""
        os.close(self.fd)
