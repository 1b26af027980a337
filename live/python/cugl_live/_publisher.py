"""One name's slots, and the steps of a publication."""

from __future__ import annotations

import os
import threading
from contextlib import nullcontext

from . import _cuda, _reentry, _wire
from ._controls import Panel
from ._frames import Frame, Kept, Key, Snapshot
from ._reentry import here
from ._server import Server, Slot
from ._slots import CardSlot, HostSlot

_MAX_SLOTS = 32
_GRAIN = 2 << 20
_ON_HOST = nullcontext()


class Publisher:
    def __init__(self, name: str, piece: str, panel: Panel) -> None:
        self.server, self.key = Server(name, piece, panel), piece
        self.known: dict[Key, Kept] = {}  # the newest frame's constants
        self._constants: dict[Key, tuple[Slot, int]] = {}  # their slots and stamps
        self.mark: tuple[int, int] | None = None  # of the last frame
        self._publishing = threading.RLock()  # a signal handler may come during a wait
        self._slots: list[Slot] = []  # all of one size, in one place
        self._sequence = self._made = self._oldest = 0
        # An odd stamp from a random start is not what new memory happens to hold.
        self._stamp = int.from_bytes(os.urandom(4), "little") | 1

    def publish(self, frame: Frame, step: int, time: float, wait: bool) -> None:
        with self._publishing:
            with here.busy, frame.snapshot.place or _ON_HOST:
                try:
                    taken = self._offer(frame, step, time, wait)
                finally:
                    if self._constants:
                        self._sweep()
            if taken:
                _reentry.catch_up()
                taken.acquire()

    def _offer(self, frame: Frame, step: int, time: float, wait: bool) -> threading.Lock | None:
        snapshot, plan = frame.snapshot, frame.plan
        if snapshot.place and snapshot.stream:
            _cuda.refuse_capture(snapshot.stream)
        if self.server.closed:
            return None
        extras, constants = frame.numbers, []
        for index, key, kept in frame.constants:
            own, stamp = self._constants.get(key) or self._write_constant(key, kept.snapshot)
            constants.append(own)
            extras += _wire.extra(_wire.OWN_SLOT, index, _wire.OWN_SLOT_DATA.pack(
                own.number, own.size, stamp, own.card))
        slot = self._take(snapshot, wait)
        self._sequence += 1  # of a skipped frame too, which a recording then counts as missed
        lap = self.mark[0] + (step <= self.mark[1]) if self.mark and plan.piece else 0
        self.mark = lap, step
        if slot is None:
            return None
        if plan.piece:
            extras += _wire.extra(_wire.PIECE, 0, _wire.PIECE_DATA.pack(lap, *plan.piece))
        stamp = self._fill(slot, snapshot)
        header = _wire.HEADER.pack(
            _wire.MAGIC, 1 if plan.plain and not extras else 2, self._sequence, step, time,
            slot.number, self._oldest, slot.size, stamp, len(plan.offsets), slot.card)
        if constants or self.known:
            self.known = {key: kept for _, key, kept in frame.constants}
        return self.server.offer(header + plan.body + extras, self._sequence, self.mark,
                                 slot, constants, wait)

    def _fill(self, slot: Slot, snapshot: Snapshot) -> int:
        self._stamp = (self._stamp + 2) % 2**32
        slot.fill(snapshot, self._stamp)
        return self._stamp

    def _write_constant(self, key: Key, snapshot: Snapshot) -> tuple[Slot, int]:
        slot = self._make(snapshot, _wire.round_up(snapshot.size, _GRAIN))
        try:
            self._constants[key] = slot, self._fill(slot, snapshot)
        except BaseException:
            slot.close()
            raise
        return self._constants[key]

    def _sweep(self) -> None:
        """Closes the constants that the newest frame does without."""
        for key, (slot, _) in list(self._constants.items()):
            if slot not in self.server.constants:
                del self._constants[key]
                slot.close()

    def _all_slots(self) -> list[Slot]:
        return self._slots + [slot for slot, _ in self._constants.values()]

    def _take(self, snapshot: Snapshot, must: bool) -> Slot | None:
        """A slot that no viewer holds or can be offered.

        If viewers hold all that can be had, the frame is skipped, unless it is a must.
        """
        size = _wire.round_up(snapshot.size, _GRAIN)
        is_here = self._slots and self._slots[0].place == snapshot.place
        have = self._slots[0].size if is_here else 0
        if size > have or size < have // 4:
            if size > have:  # leave room, so that steady growth seldom allocates
                size = max(size, _wire.round_up(have + have // 4, _GRAIN))
            first = self._make(snapshot, size)
            self.server.withdraw()
            self._oldest = first.number
            self._keep(first)
            return first
        slot, watched = self.server.claim(self._slots)
        if not watched and len(self._slots) > 1:
            self._keep(slot)
        if slot or len(self._slots) >= _MAX_SLOTS and not must:
            return slot
        try:
            self._slots.append(self._make(snapshot, have))
        except _cuda.OutOfMemory:
            if must:
                raise
            return None
        return self._slots[-1]

    def _make(self, snapshot: Snapshot, size: int) -> Slot:
        self._made += 1
        if snapshot.place:
            return CardSlot(self._made, size, snapshot.place)
        return HostSlot(self._made, size)

    def _keep(self, one: Slot | None) -> None:
        closing, self._slots = self._slots, [one] if one else []
        for slot in closing:
            if slot is not one:
                slot.close()

    def close(self) -> None:
        """The server must have been told to refuse."""
        with self._publishing, here.busy:
            for slot in self._all_slots():
                slot.finish()
            self.server.close()
            self._keep(None)
            self.known = {}
            self._sweep()

    def abandon(self) -> None:
        """Closes a forked child's copies of the descriptors."""
        self.server.abandon()
        for slot in self._all_slots():
            slot.abandon()
