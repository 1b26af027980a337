"""Turns masked cells into NaN, which is transparent."""

from __future__ import annotations

import importlib
from typing import Any

_FULL_COLOUR = {"uint16": 65535}  # and 255 for other integers


def without_mask(array: Any, interface: dict[str, Any], kind: Any) -> Any:
    """A host array itself, or a copy in floats if it has a mask.

    The kind is a layer's or a part's, or "block" for an array of a block that states none.
    """
    valid = interface.get("mask")
    masked = getattr(array, "mask", None) if hasattr(array, "filled") else None
    if valid is None and (masked is None or masked.shape == () and not masked):
        return array
    numpy = importlib.import_module("numpy")
    values = numpy.asarray(array)
    if values.dtype.kind not in "biuf" and values.dtype.name != "bfloat16":
        return values  # which is refused for its type
    masked = numpy.broadcast_to(numpy.logical_not(valid) if masked is None else masked,
                                values.shape)
    is_float = values.dtype.kind not in "biu"
    floats = values.astype(values.dtype if is_float else "f4" if values.itemsize < 4 else "f8")

    # The viewer's rules for shapes, as far as they bear on this.
    shape = values.shape
    while len(shape) > 2 and shape[0] == 1:
        shape = shape[1:]
    has_channels = len(shape) > 1 and shape[-1] in (3, 4)
    if kind == "points" and shape or kind in (None, "block") and len(shape) == 2 and has_channels:
        axis = -1 if shape[-1] in (2, 3, 4) else -len(shape)
        masked = masked.any(axis, keepdims=True)  # a point with no value would still be drawn
    elif not is_float and (kind == "colors" or len(shape) == 3 and (
            kind == "image" or kind is None and has_channels)):
        floats /= _FULL_COLOUR.get(values.dtype.name, 255)
    numpy.copyto(floats, numpy.nan, casting="unsafe", where=masked)
    return floats
