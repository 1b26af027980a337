"""One name's slots, and the steps of a publication."""

from __future__ import annotations

import os
import threading
from contextlib import nullcontext

from . import _cuda, _wire
from ._frames import Frame
from ._server import Server, Slot
from ._slots import CardSlot, HostSlot

_MAX_SLOTS = 32
_GRAIN = 2 << 20


class Publisher:
    def __init__(self, name: str) -> None:
        self._server = Server(name)
        self._publishing = threading.Lock()
        self._slots: list[Slot] = []  # all of one size, in one place
        self._sequence = self._made = self._oldest = 0
        # An odd stamp from a random start is not what new memory happens to hold.
        self._stamp = int.from_bytes(os.urandom(4), "little") | 1

    def publish(self, frame: Frame, step: int, time: float, wait: bool) -> None:
        with self._publishing, frame.place or nullcontext():
            if frame.place and frame.stream and _cuda.is_capturing(frame.stream):
                raise RuntimeError("cannot publish while a CUDA graph is being captured")
            slot = None if self._server.closed else self._take(frame, wait)
            if slot is None:
                return
            self._sequence, self._stamp = self._sequence + 1, (self._stamp + 2) % 2**32
            slot.fill(frame, self._stamp)
            header = _wire.HEADER.pack(
                _wire.MAGIC, _wire.VERSION, self._sequence, step, time, slot.number, self._oldest,
                slot.size, self._stamp, len(frame.arrays), slot.card)
            records = b"".join([plan.record for _, plan in frame.arrays])
            self._server.offer(header + records, self._sequence, slot, wait)

    def _take(self, frame: Frame, must: bool) -> Slot | None:
        """A slot that no viewer holds or can be offered.

        If viewers hold all that can be had, the frame is skipped, unless it is a must.
        """
        size = _wire.round_up(frame.size, _GRAIN)
        have = self._slots[0].size if self._slots and self._slots[0].place == frame.place else 0
        if size > have or size < have // 4:
            if size > have:  # leave room, so that steady growth seldom allocates
                size = max(size, _wire.round_up(have + have // 4, _GRAIN))
            first = self._add(frame, size)
            self._server.withdraw()
            self._oldest = first.number
            self._keep(first)
            return first
        slot, watched = self._server.claim(self._slots)
        if not watched and len(self._slots) > 1:
            self._keep(slot)
        if slot or len(self._slots) >= _MAX_SLOTS and not must:
            return slot
        try:
            return self._add(frame, have)
        except _cuda.OutOfMemory:
            if must:
                raise
            return None

    def _add(self, frame: Frame, size: int) -> Slot:
        self._made += 1
        self._slots.append(
            CardSlot(self._made, size, frame.place) if frame.place else HostSlot(self._made, size))
        return self._slots[-1]

    def _keep(self, one: Slot | None) -> None:
        closing, self._slots = self._slots, [one] if one else []
        for slot in closing:
            if slot is not one:
                slot.close()

    def close(self) -> None:
        self._server.refuse()
        with self._publishing:
            for slot in self._slots:
                slot.finish()
            self._server.close()
            self._keep(None)

    def abandon(self) -> None:
        """Closes a forked child's copies of the descriptors."""
        self._server.abandon()
        for slot in self._slots:
            slot.abandon()
