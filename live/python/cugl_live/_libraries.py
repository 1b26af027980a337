"""Finds the memory, layout and stream of each library's arrays."""

from __future__ import annotations

import sys
from typing import Any, NamedTuple

from . import _cuda, _dlpack, _wire
from ._masks import without_mask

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
    stream: int | None = None  # None if the library does not say
    complete: bool = False  # it has been computed, and no stream of the caller's guards it


def source_of(array: Any, kind: Any, chosen: int | None) -> Source:
    """A host array that it gives can be read at once."""
    torch = sys.modules.get("torch")
    if torch and isinstance(array, torch.Tensor):
        return _tensor_source(torch, array, chosen)
    jax = sys.modules.get("jax")
    if jax and isinstance(array, jax.core.Tracer):
        raise TypeError("it is being traced; publish outside jit, or through jax.debug.callback")
    if jax and hasattr(array, "block_until_ready"):
        return _jax_source(jax, array.block_until_ready())
    interface = getattr(array, "__cuda_array_interface__", None)
    if interface is not None:
        return _card_source(array, interface)
    interface = getattr(array, "__array_interface__", None)
    if interface is None and (source := _dlpack_source(array, chosen)):
        return source
    if chosen:
        _cuda.finish(chosen)  # which may be filling pinned memory
    if interface is None and hasattr(array, "__array__"):
        array = array.__array__()
        interface = getattr(array, "__array_interface__", None)
    if not interface or not isinstance(interface.get("data"), tuple):
        raise TypeError(f"a {type(array).__name__} is not a NumPy, CUDA or DLPack array")
    plain = without_mask(array, interface, kind)
    return _host_source(plain, interface if plain is array else plain.__array_interface__)


def _dlpack_source(array: Any, chosen: int | None) -> Source | None:
    """None if it has no DLPack, or is on the host and has __array__ too."""
    stream = None
    if hasattr(array, "__dlpack__"):
        if hasattr(array, "__dlpack_device__") and array.__dlpack_device__()[0] in _dlpack.CARDS:
            stream = chosen or _DEFAULT_STREAM
        elif hasattr(array, "__array__"):
            return None
        capsule = _dlpack.export(array, stream)
    elif hasattr(array, "to_dlpack") or _dlpack.is_capsule(array):  # which name no stream
        capsule = array if _dlpack.is_capsule(array) else array.to_dlpack()
    else:
        return None
    tensor = _dlpack.read(capsule)
    if stream and not chosen and tensor.address:  # the library's next work is on a stream unknown
        with _cuda.place_of(tensor.address):
            _cuda.finish(stream)
    elif chosen and not tensor.on_card:
        _cuda.finish(chosen)
    layout = Layout(tensor.type, tensor.shape, tensor.strides)
    return Source((array, capsule), tensor.address, layout, tensor.on_card, chosen,
                  complete=not tensor.on_card or bool(stream and not chosen))


def _layout(array: Any, interface: dict[str, Any]) -> Layout:
    typestr, strides = interface["typestr"], interface.get("strides")
    code = _wire.TYPES.get(typestr[1:])
    if code is None and str(getattr(array, "dtype", "")) == "bfloat16":
        code = _wire.BFLOAT16
    if code is None or typestr[0] == ">":
        raise _bad_type(getattr(array, "dtype", typestr))
    return Layout(code, tuple(interface["shape"]), tuple(strides) if strides else None)


def _host_source(array: Any, interface: dict[str, Any]) -> Source:
    return Source(array, interface["data"][0], _layout(array, interface), False, complete=True)


def _card_source(array: Any, interface: dict[str, Any]) -> Source:
    if interface.get("mask") is not None:
        raise TypeError("it has a mask on the card; put NaN in the cells to hide")
    stream = interface.get("stream")
    if not stream and hasattr(array, "copy_to_host"):  # Numba does not name its default stream
        stream = _DEFAULT_STREAM
    return Source(array, interface["data"][0], _layout(array, interface), True, stream)


def _jax_source(jax: Any, array: Any) -> Source:
    """JAX hands out an array before it has computed it, on a stream that it does not name."""
    if not array.is_fully_addressable:
        raise ValueError("parts of it are in other processes")
    device = min(array.devices(), key=lambda device: int(device.id))
    if len(array.devices()) > 1:
        array = jax.device_put(array, device).block_until_ready()
    if device.platform == "gpu" and array.sharding.memory_kind in (None, "device"):
        is_bfloat16 = str(array.dtype) == "bfloat16"  # which the interface has no name for
        bits = array.view("uint16").block_until_ready() if is_bfloat16 else array
        if interface := getattr(bits, "__cuda_array_interface__", None):
            layout = _layout(bits, interface)
            return Source(bits, interface["data"][0],
                          layout._replace(type=_wire.BFLOAT16) if is_bfloat16 else layout,
                          True, complete=True)
    host = array.__array__()
    return _host_source(host, host.__array_interface__)


def _tensor_source(torch: Any, tensor: Any, chosen: int | None) -> Source:
    """A tensor's array interface is slow, names no stream, and refuses one that requires grad."""
    device, code = tensor.device, _TORCH_TYPES.get(str(tensor.dtype))
    if code is None:
        raise _bad_type(tensor.dtype)
    on_card = tensor.is_cuda
    if tensor.layout != torch.strided or not on_card and device.type != "cpu":
        raise TypeError(f"it is a {tensor.layout} tensor on {device}, "
                        "not a dense one on the CPU or a card")
    stream = None
    if on_card:
        stream = torch.cuda.current_stream(device.index).cuda_stream or _DEFAULT_STREAM
    elif torch.cuda.is_initialized() and tensor.is_pinned():  # a copy to it may be under way
        _cuda.finish(chosen or torch.cuda.current_stream().cuda_stream)
    if tensor.is_neg():
        tensor = tensor.resolve_neg()
    strides = None if tensor.is_contiguous() else tuple(
        stride * _wire.SIZES[code] for stride in tensor.stride())
    return Source(tensor, tensor.data_ptr(), Layout(code, tuple(tensor.shape), strides),
                  on_card, stream, complete=not on_card)


def _bad_type(dtype: object) -> TypeError:
    return TypeError(f"its type {dtype} is not a bool, an integer or a float "
                     "of at most 64 bits in this machine's byte order")


def copied(source: Source, stream: int | None) -> Source:
    """Has the array's own library copy it with no gaps, if it would do so on the right stream."""
    copy = getattr(source.array, "clone", None) or getattr(source.array, "copy", None)
    if not copy or source.on_card and (source.complete or stream not in (None, source.stream)):
        return source
    return source_of(copy(), None, stream)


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
