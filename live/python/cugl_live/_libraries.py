"""Finds the memory, layout and stream of each library's arrays."""

from __future__ import annotations

import sys
from typing import Any, NamedTuple

from . import _wire

_DEFAULT_STREAM = 1  # CU_STREAM_LEGACY
_TORCH_TYPES = {f"torch.{name}": code for code, name in enumerate(
    "uint8 int8 uint16 int16 uint32 int32 float16 float32 uint64 int64 float64 bfloat16".split(), 1)
} | {"torch.bool": 1}


class Layout(NamedTuple):
    type: int
    shape: tuple[int, ...]
    strides: tuple[int, ...] | None  # bytes; None for no gaps


class Source(NamedTuple):
    array: Any  # keeps a temporary one alive
    address: int
    layout: Layout
    on_card: bool
    stream: int | None  # None if the library does not say


def source_of(array: Any) -> Source:
    torch = sys.modules.get("torch")
    if torch and isinstance(array, torch.Tensor):
        return _tensor_source(torch, array)
    interface = getattr(array, "__cuda_array_interface__", None)
    on_card = interface is not None
    interface = interface or getattr(array, "__array_interface__", None)
    if interface is None or not isinstance(interface.get("data"), tuple):
        raise TypeError(f"a {type(array).__name__} is not a NumPy or CUDA array")
    typestr, strides = interface["typestr"], interface.get("strides")
    if typestr[0] == ">" or typestr[1:] not in _wire.TYPES:
        raise _bad_type(getattr(array, "dtype", typestr))
    layout = Layout(_wire.TYPES[typestr[1:]], tuple(interface["shape"]),
                    tuple(strides) if strides else None)
    stream = interface.get("stream")
    if not stream and hasattr(array, "copy_to_host"):  # Numba does not name its default stream
        stream = _DEFAULT_STREAM
    return Source(array, interface["data"][0], layout, on_card, stream)


def _tensor_source(torch: Any, tensor: Any) -> Source:
    """A tensor's array interface is slow, names no stream, and refuses one that requires grad."""
    device, code = tensor.device, _TORCH_TYPES.get(str(tensor.dtype))
    if code is None:
        raise _bad_type(tensor.dtype)
    on_card = tensor.is_cuda
    if tensor.layout != torch.strided or not on_card and device.type != "cpu":
        raise TypeError(f"it is a {tensor.layout} tensor on {device}, "
                        "not a dense one on the CPU or a card")
    if tensor.is_neg():
        tensor = tensor.resolve_neg()
    strides = None if tensor.is_contiguous() else tuple(
        stride * _wire.SIZES[code] for stride in tensor.stride())
    stream = None
    if on_card:
        stream = torch.cuda.current_stream(device.index).cuda_stream or _DEFAULT_STREAM
    return Source(tensor, tensor.data_ptr(), Layout(code, tuple(tensor.shape), strides),
                  on_card, stream)


def _bad_type(dtype: object) -> TypeError:
    return TypeError(f"its type {dtype} is not a bool, an integer or a float "
                     "of at most 64 bits in this machine's byte order")


def compacted(source: Source, stream: int | None) -> Source:
    """Has the array's own library close its gaps, if it would do so on the right stream."""
    copy = getattr(source.array, "contiguous", None) or getattr(source.array, "copy", None)
    if copy and (not source.on_card or stream in (None, source.stream)):
        return source_of(copy())
    return source


def stream_handle(stream: Any) -> int:
    if hasattr(stream, "__cuda_stream__"):
        stream = stream.__cuda_stream__()[1]
    for attribute in ("cuda_stream", "ptr", "handle", "value"):  # PyTorch, CuPy, Numba, ctypes
        stream = getattr(stream, attribute, stream)
    if not isinstance(stream, int):
        raise TypeError(f"stream must be a CUDA stream or its handle, not {type(stream).__name__}")
    if not (0 <= stream <= 2 or 1 << 16 <= stream < 1 << 64):  # the driver follows the pointer
        raise ValueError(f"{stream} is not the handle of a CUDA stream")
    return stream or _DEFAULT_STREAM
