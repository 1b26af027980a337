"""Finds the memory, layout and stream of each library's arrays."""

from __future__ import annotations

import math
import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

from . import _cuda, _wire

_DEFAULT_STREAM = 1  # CU_STREAM_LEGACY
_MAX_FLOAT32 = 3.4028234663852886e38


class Span(NamedTuple):
    """The bytes from an array's lowest element through its highest, and their place in a slot."""

    owner: object  # keeps a temporary array alive
    address: int
    size: int
    offset: int


class Frame(NamedTuple):
    spans: list[Span]
    records: bytes  # the arrays' part of the message
    size: int
    place: _cuda.Place | None  # None for the host
    stream: int | None  # None if the library does not say


class _Layout(NamedTuple):
    owner: Any
    address: int
    type: int
    item: int
    shape: list[int]
    strides: list[int]
    on_card: bool
    stream: int | None

    def reach(self) -> tuple[int, int]:
        """The bytes where the span starts and ends, counted from the first element."""
        if 0 in self.shape:
            return 0, 0
        low, high = 0, self.item
        for length, stride in zip(self.shape, self.strides):
            if stride < 0:
                low += (length - 1) * stride
            else:
                high += (length - 1) * stride
        return low, high

    def aligned(self) -> bool:
        return not any(stride % self.item for stride in self.strides)


def describe_frame(name: str, data: Any, kind: Any, spacing: Any, stream: Any) -> Frame:
    arrays = data if isinstance(data, Mapping) else {name: data}
    if not 1 <= len(arrays) <= _wire.MAX_ARRAYS:
        raise ValueError(f"a frame has 1 to {_wire.MAX_ARRAYS} arrays, not {len(arrays)}")
    kinds, spacings = _by_name("kind", kind, arrays), _by_name("spacing", spacing, arrays)
    chosen = None if stream is None else _stream_handle(stream)

    spans, records, size = [], b"", _wire.ALIGNMENT
    places, streams = set(), set()
    for key, array in arrays.items():
        _wire.check_name(key)
        try:
            layout = _compact(_layout(array), chosen)
            low, high = layout.reach()
            records += _record(key, layout, size - low, kinds.get(key), spacings.get(key))
        except (TypeError, ValueError) as error:
            raise (TypeError if isinstance(error, TypeError) else ValueError)(
                f"cannot publish {key}: {error}") from None
        spans.append(Span(layout.owner, layout.address + low, high - low, size))
        size += _wire.round_up(high - low, _wire.ALIGNMENT)
        if high > low:
            places.add(_cuda.place_of(layout.address) if layout.on_card else None)
            streams.add(chosen or layout.stream)
    if len(places) > 1:
        raise ValueError("the arrays of a frame must be all on the host or all on one card")
    if len(streams) > 1:
        raise ValueError("the arrays are on different streams; pass the one to use as stream=")
    return Frame(spans, records, size, next(iter(places), None), next(iter(streams), None))


def _by_name(option: str, value: Any, arrays: Mapping[str, Any]) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        return dict.fromkeys(arrays, value)
    for key in value:
        if key not in arrays:
            raise ValueError(f"{option} names {key!r}, which is not in the frame")
    return value


def _stream_handle(stream: Any) -> int:
    if hasattr(stream, "__cuda_stream__"):
        stream = stream.__cuda_stream__()[1]
    for attribute in ("cuda_stream", "ptr", "handle", "value"):  # PyTorch, CuPy, Numba, ctypes
        stream = getattr(stream, attribute, stream)
    if not isinstance(stream, int):
        raise TypeError(f"stream must be a CUDA stream or its handle, not {type(stream).__name__}")
    if not (0 <= stream <= 2 or 1 << 16 <= stream < 1 << 64):  # the driver follows the pointer
        raise ValueError(f"{stream} is not the handle of a CUDA stream")
    return stream or _DEFAULT_STREAM


def _layout(array: Any) -> _Layout:
    stream, code = None, None
    torch = sys.modules.get("torch")
    if torch and isinstance(array, torch.Tensor):
        array = array.detach().resolve_neg()
        if array.dtype == torch.bfloat16:
            array, code = array.view(torch.int16), _wire.BFLOAT16
        if array.is_cuda:
            stream = torch.cuda.current_stream(array.device).cuda_stream or _DEFAULT_STREAM
        else:
            array = array.numpy()
    elif hasattr(array, "copy_to_host"):  # Numba does not name its default stream
        stream = _DEFAULT_STREAM

    interface = getattr(array, "__cuda_array_interface__", None)
    on_card = interface is not None
    interface = interface or getattr(array, "__array_interface__", None)
    if interface is None or not isinstance(interface.get("data"), tuple):
        raise TypeError(f"a {type(array).__name__} is not a NumPy or CUDA array")
    typestr = interface["typestr"]
    if typestr[0] == ">" or typestr[1:] not in _wire.TYPES:
        raise TypeError(f"its type {getattr(array, 'dtype', typestr)} is not a bool, an integer "
                        "or a float of at most 64 bits in this machine's byte order")
    item, shape = int(typestr[2:]), list(interface["shape"])
    strides = interface.get("strides") or [
        item * math.prod(shape[axis + 1:]) for axis in range(len(shape))]
    strides = [stride if length > 1 else 0 for length, stride in zip(shape, strides)]
    return _Layout(array, interface["data"][0], code or _wire.TYPES[typestr[1:]], item,
                   shape, strides, on_card, interface.get("stream") or stream)


def _compact(layout: _Layout, stream: int | None) -> _Layout:
    """Has the array's own library close wide gaps, if it would do so on the right stream."""
    low, high = layout.reach()
    if layout.aligned() and high - low <= 3 * layout.item * math.prod(layout.shape):
        return layout
    copy = getattr(layout.owner, "contiguous", None) or getattr(layout.owner, "copy", None)
    if copy and (not layout.on_card or stream in (None, layout.stream)):
        return _layout(copy())._replace(type=layout.type)
    if not layout.aligned():
        raise ValueError(f"its strides {layout.strides} are not whole elements; copy it first")
    return layout


def _record(name: str, layout: _Layout, offset: int, kind: Any, spacing: Any) -> bytes:
    shape, strides = layout.shape, layout.strides
    while len(shape) > 2 and shape[0] == 1:
        shape, strides = shape[1:], strides[1:]
    if not 2 <= len(shape) <= _wire.MAX_RANK:
        raise ValueError(f"its shape {tuple(layout.shape)} does not have 2 to 4 axes, "
                         "leading ones of length 1 aside")
    if kind not in _wire.KINDS:
        raise ValueError(f"kind must be 'volume', 'points' or 'image', not {kind!r}")
    unused = [0] * (_wire.MAX_RANK - len(shape))
    return _wire.ARRAY.pack(name.encode(), layout.type, _wire.KINDS[kind], len(shape), offset,
                            *shape, *unused, *strides, *unused, *_spacing(spacing))


def _spacing(spacing: Any) -> list[float]:
    """Along x, y and z."""
    if spacing is None:
        return [1.0] * 3
    steps = [float(step) for step in (spacing if hasattr(spacing, "__len__") else [spacing] * 3)]
    if len(steps) not in (2, 3) or not all(0 < step <= _MAX_FLOAT32 for step in steps):
        raise ValueError(f"spacing must be one, two or three positive numbers, not {spacing!r}")
    return (steps[::-1] + [1.0])[:3]
