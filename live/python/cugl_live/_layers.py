"""The classes that say what arrays are shown as, where, and how they look at first."""

from __future__ import annotations

import copy
import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from . import _arguments, _wire

_Self = TypeVar("_Self", bound="Layer")


class Constant:
    """An array that rarely changes, or a layer of such arrays.

    It is copied once, for all viewers, and again only when it is another object or has
    another revision than in the last frame. The publisher keeps the array alive.
    """

    def __init__(self, data: Any, revision: int = 0) -> None:
        self.data: Any = data.data if isinstance(data, Constant) else data
        self.revision = _arguments.integer("revision", revision)


class Look(NamedTuple):
    """All that a layer has besides its arrays. Axes are x, y, z."""

    kind: str | None
    spacing: tuple[float, ...] | None = None
    origin: tuple[float, ...] | None = None
    affine: tuple[float, ...] | None = None
    extras: tuple[tuple[int, bytes], ...] = ()
    axis: int | None = None  # of components or channels
    names: int | None = None  # how many channels have one
    strict: bool = False  # a shape that the viewer cannot show is refused here


class Layer:
    """What all layers take.

    spacing  The distance between a grid's cells: one number, (y, x) or (z, y, x).
    origin   The centre of the first cell, or what is added to positions, in that order too.
    affine   In place of those, a 4 x 4 matrix that takes the column (x, y, z, 1), which
             is a cell's indices from the last axis to the first or a position, to the world.
    title, units  Any text, for the colour bar.
    style    The layer's properties at first, by name, as in {"colormap": "hot"}.
    """

    kind: str | None

    def __init__(self, data: Any, *, spacing: Any = None, origin: Any = None, affine: Any = None,
                 title: str = "", units: str = "", style: Mapping[str, Any] | None = None) -> None:
        if affine is not None and (spacing is not None or origin is not None):
            raise ValueError("affine goes with neither origin nor spacing")
        self.data = data
        self.parts: dict[str, Any] = {}
        self.look = Look(self.kind, _arguments.spacing(spacing), _arguments.origin(origin),
                         _arguments.affine(affine), strict=True)
        self._add(_wire.TITLE, _arguments.text("title", title))
        self._add(_wire.UNITS, _arguments.text("units", units))
        self._add(_wire.STYLE, _style(style))

    def replace(self: _Self, data: Any, **parts: Any) -> _Self:
        """A layer that is placed and styled as this one is, with other arrays."""
        other = copy.copy(self)
        other.data, other.parts = data, _given(**{**self.parts, **parts})
        return other

    def _add(self, tag: int, data: bytes) -> None:
        if data:
            self.look = self.look._replace(extras=(*self.look.extras, (tag, data)))


def _given(**parts: Any) -> dict[str, Any]:
    for role, alike in ("radii", "radius"), ("colors", "color"), ("scales", "size"):
        if isinstance(parts.get(role), (str, int, float, tuple)):
            raise TypeError(f"{role} must be an array with an entry for each position; "
                            f"for all alike give style={{{alike!r}: {parts[role]!r:.40}}}")
    return {role: part for role, part in parts.items() if part is not None}


def _style(style: Any) -> bytes:
    def plain(value: Any) -> Any:
        if not hasattr(value, "tolist"):
            raise TypeError(f"it holds a {type(value).__name__}")
        return value.tolist()

    if style is None:
        return b""
    if not isinstance(style, Mapping) or not all(isinstance(key, str) for key in style):
        raise TypeError("style must be a dict of properties by name")
    try:
        return json.dumps(dict(style), allow_nan=False, default=plain).encode() if style else b""
    except (TypeError, ValueError) as error:
        raise _arguments.reworded(error, "style cannot be written as JSON") from None


class ByShape(Layer):
    """A bare array, which is refused at once if no viewer could show it."""

    kind = None


class Volume(Layer):
    """(z, y, x), or the magnitude of (3, z, y, x) or (z, y, x, 3). See Layer for the rest."""

    kind = "volume"


class Labels(Layer):
    """Ids of shape (z, y, x) or (y, x). 0 is the background."""

    kind = "labels"


class Image(Layer):
    """Values of shape (y, x), or colours with an axis of 3 or 4 after those or before."""

    kind = "image"


class Channels(Layer):
    """Volumes that are shown together: (c, z, y, x) or (c, y, x), unless c is another axis."""

    kind = "channels"

    def __init__(self, data: Any, *, names: Sequence[str] | None = None, axis: int | None = None,
                 **look: Any) -> None:
        super().__init__(data, **look)
        if names is not None:
            if isinstance(names, str) or not hasattr(names, "__iter__"):
                raise TypeError("names must be a list of text, one for each channel")
            lines = [_arguments.text("names", name).replace(b"\n", b" ") for name in names]
            self._add(_wire.CHANNELS, b"\n".join(lines))
            self.look = self.look._replace(names=len(lines))
        self.look = self.look._replace(axis=_arguments.axis(axis))


class _Positions(Layer):
    def __init__(self, positions: Any, look: dict[str, Any], **parts: Any) -> None:
        if "spacing" in look:
            raise TypeError(f"spacing does not suit {self.kind}; an affine scales positions")
        super().__init__(positions, **look)
        self.parts = _given(**parts)


class Points(_Positions):
    """Positions (n, 3) as x, y, z, or (n, 2).

    Each may have one of values, for the colour map, or colors, as RGB or RGBA; and a radius.
    """

    kind = "points"

    def __init__(self, positions: Any, *, values: Any = None, colors: Any = None,
                 radii: Any = None, **look: Any) -> None:
        super().__init__(positions, look, values=values, colors=colors, radii=radii)


class Mesh(_Positions):
    """Vertices (n, 3), and integer faces (m, 3). Without those, every three are a triangle.

    Values or colors are for each vertex.
    """

    kind = "mesh"

    def __init__(self, vertices: Any, faces: Any = None, *, values: Any = None,
                 colors: Any = None, **look: Any) -> None:
        super().__init__(vertices, look, values=values, colors=colors, faces=faces)


class Glyphs(_Positions):
    """An arrow, a box, an ellipsoid or a copy of a shape at each of the positions (n, 3).

    Each is turned by one of directions (n, 3) or quaternions (n, 4) as x, y, z, w, and
    stretched by scales (n) or (n, 3). Vertices and faces are the shape, as for a Mesh.
    """

    kind = "glyphs"

    def __init__(self, positions: Any, *, directions: Any = None, quaternions: Any = None,
                 scales: Any = None, values: Any = None, colors: Any = None,
                 vertices: Any = None, faces: Any = None, **look: Any) -> None:
        super().__init__(positions, look, values=values, colors=colors, faces=faces,
                         directions=directions, quaternions=quaternions, scales=scales,
                         vertices=vertices)


class Lines(_Positions):
    """One strip (n, 3), or several (strips, n, 3), so that (m, 2, 3) is segments.

    A position that is NaN makes a gap. style={"shape": "tubes"} makes tubes.
    """

    kind = "lines"

    def __init__(self, positions: Any, *, values: Any = None, colors: Any = None,
                 **look: Any) -> None:
        super().__init__(positions, look, values=values, colors=colors)


class _Field(Layer):
    def __init__(self, field: Any, look: dict[str, Any], axis: int | None, seeds: Any,
                 seed_spacing: float, scale: float = 0, step: float = 0, steps: int = 0) -> None:
        super().__init__(field, **look)
        self.parts = _given(seeds=seeds)
        self.look = self.look._replace(axis=_arguments.axis(axis))
        flow = (_arguments.number("seed_spacing", seed_spacing, least=0),
                _arguments.number("scale", scale, least=0), _arguments.number("step", step),
                _arguments.integer("steps", steps, 0, 2**31 - 1))
        self._add(_wire.FLOW, _wire.FLOW_DATA.pack(*flow) if any(flow) else b"")


class Arrows(_Field):
    """A field (z, y, x) or (y, x) of vectors, whose components x, y and perhaps z are along
    the first axis or the last. Where both could be meant, axis must say which.

    The arrows stand at the seeds (n, 3), or else seed_spacing apart. Scale is their
    length for each unit of speed; by default they are equally long.
    """

    kind = "arrows"

    def __init__(self, field: Any, *, axis: int | None = None, seeds: Any = None,
                 seed_spacing: float = 0, scale: float = 0, **look: Any) -> None:
        super().__init__(field, look, axis, seeds, seed_spacing, scale=scale)


class Streamlines(_Field):
    """Curves that follow a field, which is as for Arrows, from the seeds.

    Each takes up to so many steps of that length; a negative step goes upstream.
    """

    kind = "streamlines"

    def __init__(self, field: Any, *, axis: int | None = None, seeds: Any = None,
                 seed_spacing: float = 0, step: float = 0, steps: int = 0, **look: Any) -> None:
        super().__init__(field, look, axis, seeds, seed_spacing, step=step, steps=steps)
