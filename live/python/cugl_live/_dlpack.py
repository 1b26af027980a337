"""Reads DLPack capsules. It leaves them unconsumed, so the memory lasts as long as they do."""

from __future__ import annotations

import ctypes
import struct
from typing import Any, NamedTuple

from . import _wire

CARDS = 2, 13  # kDLCUDA and kDLCUDAManaged
_HOSTS = 1, 3  # kDLCPU and kDLCUDAHost
_TENSOR = struct.Struct("PiiiBBHPPQ")
_VERSIONED_START = 32  # of the tensor, after the version, the context, the deleter and the flags
_TYPES = {(code, 8 * int(name[1])): number for name, number in _wire.TYPES.items()
          for code in [{"i": 0, "u": 1, "f": 2, "b": 6}[name[0]]]} | {(4, 16): _wire.BFLOAT16}

# Prototypes of our own, since other libraries set those of ctypes.pythonapi as they please.
_name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi))
_pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi))


class Tensor(NamedTuple):
    address: int
    type: int
    shape: tuple[int, ...]
    strides: tuple[int, ...] | None  # bytes
    on_card: bool


def is_capsule(value: Any) -> bool:
    return type(value).__name__ == "PyCapsule"


def export(array: Any, stream: int | None) -> Any:
    """The array's library makes the stream wait for the work that it has queued."""
    try:
        try:
            return array.__dlpack__(stream=stream, max_version=(1, 0))
        except TypeError:  # it is older than DLPack 1.0
            return array.__dlpack__(stream=stream)
    except BufferError as error:
        raise TypeError(f"its library cannot export it: {error}") from None


def read(capsule: Any) -> Tensor:
    name = _name_of(capsule) if is_capsule(capsule) else None
    if name not in (b"dltensor", b"dltensor_versioned"):
        raise TypeError("it is not a DLPack capsule, or is one that has been used")
    start = _pointer_of(capsule, name)
    if name != b"dltensor":
        if (major := ctypes.c_uint32.from_address(start).value) != 1:
            raise TypeError(f"it is of DLPack {major}, and only 1 and older are known")
        start += _VERSIONED_START
    data, device, _, rank, code, bits, lanes, lengths, steps, offset = _TENSOR.unpack(
        ctypes.string_at(start, _TENSOR.size))
    if device not in (*CARDS, *_HOSTS):
        raise TypeError(f"it is on a DLPack device of type {device}, not the CPU or a CUDA card")
    if (code, bits) not in _TYPES:
        raise TypeError(f"its DLPack type {code} of {bits} bits is not a bool, an integer "
                        "or a float of 8 to 64 bits")
    axes, item = ctypes.c_int64 * rank, bits // 8
    shape = tuple(axes.from_address(lengths)) if rank else ()
    strides = tuple(n * item * lanes for n in axes.from_address(steps)) if rank and steps else None
    if lanes > 1:
        shape, strides = (*shape, lanes), (*strides, item) if strides else None
    return Tensor(data and data + offset, _TYPES[code, bits], shape, strides, device in CARDS)
