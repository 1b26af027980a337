"""Checks the shapes of a layer's arrays, and puts their axes in the protocol's order."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

from . import _wire
from ._layers import Look

_Shape = tuple[int, ...]

_PARTS = {
    "points": ("values", "colors", "radii"),
    "mesh": ("values", "colors", "faces"),
    "glyphs": ("values", "colors", "directions", "quaternions", "scales", "vertices", "faces"),
    "lines": ("values", "colors"),
    "arrows": ("seeds",),
    "streamlines": ("seeds",),
}
# What may follow the shape of the positions without their last axis.
_EACH: dict[str, tuple[_Shape, ...]] = {
    "values": ((),), "radii": ((),), "colors": ((3,), (4,)), "directions": ((2,), (3,)),
    "quaternions": ((4,),), "scales": ((), (3,)),
}


class View(NamedTuple):
    type: int
    shape: _Shape
    strides: _Shape

    def moved(self, axis: int, to: int) -> View:
        if not -len(self.shape) <= axis < len(self.shape):
            raise ValueError(f"its shape {self.shape} has no axis {axis}")
        order = list(range(len(self.shape)))
        order.insert(to % len(order), order.pop(axis))
        return View(self.type, tuple(self.shape[i] for i in order),
                    tuple(self.strides[i] for i in order))

    def is_integer(self) -> bool:
        return self.type in _wire.INTEGERS


def arranged(view: View, look: Look, has_parts: bool, whole: _Shape) -> tuple[View, str | None]:
    """A main array and its kind, which a block must state. The whole is zeros without one."""
    kind, given, least = look.kind, view.shape, 3 if whole[2] > 1 else 2
    if kind not in _wire.KINDS:
        raise ValueError(f"kind must be one of {', '.join(filter(None, _wire.KINDS))}, "
                         f"not {kind!r}")
    if kind in (None, "volume", "labels", "image", "points") and not has_parts:
        while len(view.shape) > least and view.shape[0] == 1:
            view = View(view.type, view.shape[1:], view.strides[1:])
    rank = len(view.shape)
    if not 2 <= rank <= _wire.MAX_RANK:
        raise ValueError(f"its shape {given} does not have 2 to 4 axes, "
                         "leading ones of length 1 aside")
    first, last = view.shape[0], view.shape[-1]
    if kind is None:
        if rank == 3 and last == 2 and least == 2 and max(view.shape) > 4:
            raise ValueError(f"its shape {given} could be a field of vectors or a thin volume: "
                             "wrap it in Arrows, Streamlines or Volume")
        if look.strict and rank == 2 and last == 2 and first > 32:
            raise ValueError(f"its shape {given} could be points in a plane or a narrow image: "
                             "wrap it in Points or Image")
        if any(whole):
            is_flat = rank == 2 or rank == 3 and last in (3, 4) and least == 2
            kind = "points" if rank == 2 and last in (3, 4) else "image" if is_flat else "volume"
    elif kind == "channels":
        if look.axis is None and last <= 4 and last < first:
            raise ValueError(f"the channels of {given} could be first or last: "
                             "give axis=0 or axis=-1")
        view = view.moved(look.axis or 0, 0)
        if look.names not in (None, view.shape[0]):
            raise ValueError(f"it has {view.shape[0]} channels and {look.names} names")
    elif kind in ("arrows", "streamlines"):
        if look.axis is None and first in (2, 3) and last in (2, 3) and rank > 2:
            raise ValueError(f"the components of {given} could be first or last: "
                             "give axis=0 or axis=-1")
        view = view.moved(-(first not in (2, 3)) if look.axis is None else look.axis, -1)
    if wanted := _misfit(view.shape, kind, has_parts, look.strict):
        raise ValueError(f"the shape of {kind or 'a volume'} is {wanted}, not {given}")
    return view, kind


def _misfit(shape: _Shape, kind: str | None, has_parts: bool, strict: bool) -> str:
    """What the shape should be, if it is not."""
    rank, first, last = len(shape), shape[0], shape[-1]
    if kind in (None, "volume", "image", "points") and not strict:
        return ""
    fits, wanted = {
        "volume": (rank < 4 or 3 in (first, last), "(z, y, x), perhaps with 3 components"),
        "image": (rank == 2 or rank == 3 and (first in (3, 4) or last in (3, 4)),
                  "(y, x), perhaps with 3 or 4 channels"),
        "points": (2 <= last <= 4 or 2 <= first <= 4 and not has_parts, "(n, 3)"),
        "labels": (rank < 4, "(z, y, x) or (y, x)"),
        "channels": (rank > 2 and first > 0, "(channels, z, y, x) or (channels, y, x)"),
        "mesh": (2 <= last <= 4, "(n, 3)"),
        "glyphs": (2 <= last <= 4, "(n, 3)"),
        "lines": (rank < 4 and 2 <= last <= 4, "(n, 3) or (strips, n, 3)"),
    }.get(kind or "volume",
          (rank > 2 and last in (2, 3), "(z, y, x) or (y, x), with 2 or 3 components"))
    return "" if fits else wanted


def check_parts(kind: str | None, main: View, parts: Mapping[str, View]) -> None:
    for role, part in parts.items():
        if role not in _PARTS.get(kind or "", ()):
            raise TypeError(f"{role} do not suit {kind}")
        if role in _EACH:
            shapes = [main.shape[:-1] + rest for rest in _EACH[role]]
            fits, wanted = part.shape in shapes, "of shape " + " or ".join(map(str, shapes))
        elif role == "faces":
            fits, wanted = part.shape[1:] == (3,) and part.is_integer(), "integers of shape (n, 3)"
        else:
            fits, wanted = part.shape[1:] in ((2,), (3,), (4,)), "of shape (n, 3)"
        if not fits:
            raise ValueError(f"its {role} must be {wanted}, not "
                             f"{'integers' if part.is_integer() else 'floats'} {part.shape}")
    for one, other in ("values", "colors"), ("directions", "quaternions"):
        if one in parts and other in parts:
            raise ValueError(f"it takes {one} or {other}, not both")
    if kind == "mesh" and "faces" not in parts and math.prod(main.shape[:-1]) % 3:
        raise ValueError(f"it has no faces, and its vertices {main.shape} make no whole triangles")
    if kind == "glyphs" and "faces" in parts and "vertices" not in parts:
        raise ValueError("its faces need vertices")


def refuse_faces_as_points(mains: Mapping[str, tuple[View, str | None]]) -> None:
    """Catches a mesh that is given as two arrays. The kinds are as the user gave them."""
    lists = {key: main for key, main in mains.items()
             if main[1] in (None, "points") and main[0].shape[1:] in ((3,), (4,))}
    has_vertices = not all(view.is_integer() for view, _ in lists.values())
    for key, (view, kind) in lists.items():
        if kind is None and view.is_integer() and has_vertices:
            raise ValueError(f"cannot publish {key}: it could be faces or points: "
                             "give Mesh(vertices, faces), or wrap it in Points")


def cells(shape: _Shape, kind: str | None) -> _Shape | None:
    """Along x, y and z, if the layer is a grid."""
    rank = len(shape)
    if (kind == "channels" or kind == "volume" and rank == 4 and shape[0] == 3
            or kind == "image" and rank == 3 and shape[-1] not in (3, 4)):
        shape = shape[1:]
    elif (kind in ("arrows", "streamlines") or kind == "volume" and rank == 4
          or kind == "image" and rank > 2):
        shape = shape[:-1]
    elif kind not in ("volume", "image", "labels"):
        return None
    return (*reversed(shape), 1)[:3]
