"""Lays a frame's arrays out in slots, and writes their part of the message."""

from __future__ import annotations

import functools
import math
from typing import NamedTuple

from . import _arguments, _shapes, _wire
from ._layers import Look
from ._libraries import Layout
from ._pieces import Piece
from ._shapes import View

# A layer's name and look, and of each array its role ("" for the main one),
# its layout and whether it is constant.
Outline = tuple[str, Look, tuple[tuple[str, Layout, bool], ...]]


class Span(NamedTuple):
    """The bytes from an array's lowest element through its highest."""

    view: View
    start: int  # counted from the first element
    size: int
    aligned: bool
    sparse: bool


class Plan(NamedTuple):
    offsets: tuple[int, ...]  # of each array's span in its slot
    size: int  # of the frame's slot
    body: bytes  # the arrays and their extras
    plain: bool  # version 1 can hold that
    piece: tuple[int, ...]  # the fields of that extra after the lap, if any


@functools.lru_cache(maxsize=256)
def span_of(layout: Layout) -> Span:
    shape, item = layout.shape, _wire.SIZES[layout.type]
    given = layout.strides or [item * math.prod(shape[axis + 1:]) for axis in range(len(shape))]
    strides = tuple([stride if length > 1 else 0 for length, stride in zip(shape, given)])
    start = size = 0
    if 0 not in shape:
        reaches = [(length - 1) * stride for length, stride in zip(shape, strides)]
        start = sum(min(reach, 0) for reach in reaches)
        size = sum(abs(reach) for reach in reaches) + item
    return Span(View(layout.type, shape, strides), start, size,
                not any(stride % item for stride in strides), size > 3 * item * math.prod(shape))


@functools.lru_cache(maxsize=256)
def plan(layers: tuple[Outline, ...], piece: Piece | None) -> Plan:
    offsets: list[int] = []
    size, records, extras, plain, mains, grids = _wire.ALIGNMENT, b"", b"", True, {}, {}
    for name, look, arrays in layers:
        try:
            _wire.check_name(name)
            views = {role: span_of(layout).view for role, layout, _ in arrays}
            main, kind = _shapes.arranged(views.pop(""), look, len(arrays) > 1,
                                          piece.whole if piece else (0, 0, 0))
            _shapes.check_parts(kind, main, views)
        except (TypeError, ValueError) as error:
            raise _arguments.reworded(error, f"cannot publish {name}") from None
        mains[name], spacing = (main, look.kind), look.spacing or (1, 1, 1)
        if cells := _shapes.cells(main.shape, kind):
            grids[name] = cells
        for tag, data in (*look.extras, *_placement(look, spacing if cells else (1, 1, 1))):
            extras += _wire.extra(tag, len(offsets), data)
        for role, layout, constant in arrays:
            span, view = span_of(layout), views.get(role, main)
            code = _wire.PARTS[role] if role else _wire.KINDS[kind]
            offsets.append(_wire.ALIGNMENT if constant else size)
            size += 0 if constant else _wire.round_up(span.size, _wire.ALIGNMENT)
            plain = plain and code <= _wire.KINDS["image"]
            unused = [0] * (_wire.MAX_RANK - len(view.shape))
            records += _wire.ARRAY.pack(
                name.encode(), view.type, code, len(view.shape), offsets[-1] - span.start,
                *view.shape, *unused, *view.strides, *unused, *spacing)
    _shapes.refuse_faces_as_points(mains)
    return Plan(tuple(offsets), size, records + extras,
                plain and not extras and len(offsets) <= _wire.FIRST_ARRAYS,
                piece.fields(grids) if piece else ())


def _placement(look: Look, spacing: tuple[float, ...]) -> list[tuple[int, bytes]]:
    affine = look.affine
    if look.origin and any(look.origin):
        (dx, dy, dz), (x, y, z) = spacing, look.origin
        affine = dx, 0, 0, x, 0, dy, 0, y, 0, 0, dz, z
    return [(_wire.AFFINE, _wire.AFFINE_DATA.pack(*affine))] if affine else []
