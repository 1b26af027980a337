"""The few calls of NVIDIA's driver that a publisher needs."""

from __future__ import annotations

import ctypes
import functools
from ctypes import byref, c_char_p, c_int, c_uint64
from typing import Any, NamedTuple

_OUT_OF_MEMORY = 2


class Place(NamedTuple):
    """Where memory on a card is."""

    ordinal: int
    context: int


class OutOfMemory(RuntimeError):
    pass


@functools.cache
def _library() -> ctypes.CDLL:
    return ctypes.CDLL("libcuda.so.1")


def call(name: str, *arguments: Any) -> None:
    """Passes each int as 64 bits, which suits narrower parameters too."""
    code = getattr(_library(), name)(*[c_uint64(a) if isinstance(a, int) else a for a in arguments])
    if code:
        text = c_char_p()
        _library().cuGetErrorString(code, byref(text))
        raise (OutOfMemory if code == _OUT_OF_MEMORY else RuntimeError)(
            f"{name}: {(text.value or b'failed').decode()} (CUDA error {code})")


def get(name: str, *arguments: Any) -> int:
    """Calls a function whose first parameter receives its result."""
    result = c_uint64()
    call(name, byref(result), *arguments)
    return result.value


@functools.cache
def _primary_context(ordinal: int) -> int:
    return get("cuDevicePrimaryCtxRetain", ordinal)


def place_of(address: int) -> Place:
    context, device_ordinal = 1, 9  # CUpointer_attribute
    ordinal = get("cuPointerGetAttribute", device_ordinal, address)
    # Pools and expandable segments belong to no context.
    return Place(ordinal, get("cuPointerGetAttribute", context, address)
                 or _primary_context(ordinal))


@functools.cache
def pci_address(ordinal: int) -> bytes:
    text = ctypes.create_string_buffer(32)
    call("cuDeviceGetPCIBusId", text, len(text), ordinal)
    return text.value


def is_capturing(stream: int) -> bool:
    status = c_int()
    call("cuStreamIsCapturing", stream, byref(status))
    return status.value != 0


class Current:
    """Makes a context current for the length of a with statement."""

    def __init__(self, place: Place) -> None:
        self._context = place.context

    def __enter__(self) -> None:
        call("cuCtxPushCurrent_v2", self._context)

    def __exit__(self, *_: object) -> None:
        get("cuCtxPopCurrent_v2")
