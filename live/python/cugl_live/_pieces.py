"""Which part of a name a frame is."""

from __future__ import annotations

from typing import Any, NamedTuple

from . import _arguments

_MAX_WHOLE = 2**21
_NONE = 0, 0, 0


class Piece(NamedTuple):
    """Axes are x, y, z. The whole is zeros if there is no block."""

    number: int
    of: int  # 0 if the pieces are not numbered
    offset: tuple[int, ...] = _NONE
    whole: tuple[int, ...] = _NONE
    ghost: tuple[int, ...] = _NONE

    def key(self) -> str:
        """The name of its socket."""
        x, y, z = self.offset
        return str(self.number) if self.of else f"b{(z * _MAX_WHOLE + y) * _MAX_WHOLE + x:x}"

    def fields(self, grids: dict[str, tuple[int, ...]]) -> tuple[int, ...]:
        """Those of its extra after the lap, given the cells of each of the frame's grids."""
        size: tuple[int, ...] = _NONE
        if any(self.whole):
            if not grids:
                raise ValueError("offset needs a volume, an image or a field; "
                                 "give piece= and pieces= for anything else")
            if len(set(grids.values())) > 1:
                raise ValueError("with an offset, all grids must have the same cells, unlike "
                                 + ", ".join(f"{key} {n[::-1]}" for key, n in grids.items()))
            size = tuple(n - 2 * ghost for n, ghost in zip(next(iter(grids.values())), self.ghost))
            if min(size) < 1:
                raise ValueError(f"the ghost {self.ghost[::-1]} leaves the block no cells")
            if any(at + n > whole for at, n, whole in zip(self.offset, size, self.whole)):
                raise ValueError(f"a block of {size[::-1]} at the offset {self.offset[::-1]} "
                                 f"does not lie in the whole {self.whole[::-1]}")
        return (self.number, self.of, *self.offset, *size, *self.whole, *self.ghost)


def piece_of(piece: Any, pieces: Any, offset: Any, whole: Any, ghost: Any) -> Piece:
    def cells(name: str, value: Any, least: int, single: bool = False) -> tuple[int, ...]:
        return tuple(_arguments.integer(name, n, least, _MAX_WHOLE)
                     for n in _arguments.along_axes(name, value, least, single))

    if (piece is None) != (pieces is None):
        raise TypeError("piece and pieces go together")
    if (offset is None) != (whole is None) or whole is None and ghost is not None:
        raise TypeError("offset and whole go together, and ghost needs them")
    of = 0 if pieces is None else _arguments.integer("pieces", pieces, 1, 2**31 - 1)
    number = _arguments.integer("piece", piece, 0, of - 1) if of else 0
    if whole is None:
        return Piece(number, of)
    first, size = cells("offset", offset, 0), cells("whole", whole, 1)
    if len(offset) != len(whole):
        raise ValueError("offset and whole must have the same axes")
    layers = cells("ghost", 0 if ghost is None else ghost, 0, single=True)
    return Piece(number, of, first, size, tuple(g * (n > 1) for g, n in zip(layers, size)))
