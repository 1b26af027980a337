"""Arrays that offer nothing but DLPack, and frames that mix the host and a card."""

import ctypes
import gc
import os
import unittest
import weakref
from types import SimpleNamespace
from typing import Any

import numpy

from cugl_live import Constant, Points, publish
from test_arrays import DTYPES, NAME, Case, is_on_card, newest

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"


def only_dlpack(array: Any) -> Any:
    return SimpleNamespace(__dlpack__=array.__dlpack__, __dlpack_device__=array.__dlpack_device__)


class Versioned:
    """A DLManagedTensorVersioned, as dlpack.h lays it out."""

    def __init__(self, array: Any, major: int = 1, device: int = 1, lanes: int = 1) -> None:
        self.array, self.shape = array, (ctypes.c_int64 * 2)(*array.shape[:2])
        floats = 2 | 32 << 8 | lanes << 16
        self.words = (ctypes.c_uint64 * 10)(
            major, 0, 0, 0, array.ctypes.data - 8, device, 2 | floats << 32,
            ctypes.addressof(self.shape), 0, 8)

    def __dlpack__(self, *, stream: None, max_version: tuple[int, int]) -> Any:
        new = ctypes.PYFUNCTYPE(ctypes.py_object, *[ctypes.c_void_p] * 3)(
            ("PyCapsule_New", ctypes.pythonapi))
        self.name = ctypes.create_string_buffer(b"dltensor_versioned")
        return new(self.words, self.name, None)


class DLPack(Case):
    def test_types_and_layouts(self) -> None:
        a = self.host
        for view in [a.astype(dtype) for dtype in DTYPES[1:]] + [a.T, a[::-1, 1:, ::2], a[:0, 0]]:
            self.check(only_dlpack(view), view)
        self.check(a.T.__dlpack__(), a.T)
        self.check(SimpleNamespace(to_dlpack=a.__dlpack__), a)

    def test_version_1(self) -> None:
        colours = self.host[:, :, :3].copy()
        self.check(Versioned(self.host[0]), self.host[0])
        self.check(Versioned(colours, lanes=3), colours)

    def test_the_array_is_let_go(self) -> None:
        array = self.host.copy()
        alive = weakref.ref(array)
        publish(NAME, only_dlpack(array))
        del array
        gc.collect()
        self.assertIsNone(alive())

    def test_refusals(self) -> None:
        self.refused(TypeError, "DLPack type 5", NAME, only_dlpack(self.host.astype("c8")))
        self.refused(TypeError, "DLPack 2", NAME, Versioned(self.host, major=2))
        self.refused(TypeError, "device of type 10", NAME, Versioned(self.host, device=10))
        used = self.host.__dlpack__()
        numpy.from_dlpack(type("Once", (), {"__dlpack__": lambda *_, **__: used})())
        self.refused(TypeError, "has been used", NAME, used)


class DLPackOnACard(Case):
    def check_on_card(self, array: Any, want: Any, **options: Any) -> None:
        self.check(array, want, **options)
        self.assertTrue(is_on_card())

    def test_streams(self) -> None:
        import torch
        tensor = torch.zeros(6, 7, device="cuda").fill_(1)
        torch.cuda.synchronize()
        for value, wrap, options in (
                (2, only_dlpack, {}), (3, only_dlpack, {"stream": torch.cuda.Stream()}),
                (4, torch.utils.dlpack.to_dlpack, {})):
            with torch.cuda.stream(torch.cuda.Stream()):
                torch.cuda._sleep(200_000_000)
                self.check_on_card(wrap(tensor.fill_(value)), numpy.full((6, 7), value), **options)

    def test_cupy_and_jax(self) -> None:
        import cupy
        import jax
        self.check_on_card(only_dlpack(cupy.asarray(self.host).T), self.host.T)
        self.check_on_card(only_dlpack(jax.numpy.asarray(self.host) + 1), self.host + 1)

    def test_host_memory_may_change_after_a_mixed_frame(self) -> None:
        import torch
        xyz = self.host[0, :, :3].copy()
        on_card = torch.tensor(xyz, device="cuda")
        for host in torch.tensor(xyz), torch.tensor(xyz).pin_memory():
            array = host.numpy()
            torch.cuda._sleep(200_000_000)
            publish(NAME, {"a": Points(array, colors=on_card)})
            array.fill(-1)
            numpy.testing.assert_array_equal(newest()[0], xyz)
            self.assertTrue(is_on_card())

    def test_a_constant_on_the_host_costs_no_wait(self) -> None:
        import torch
        frame = {"a": torch.ones(6, 7, device="cuda"), "b": Constant(self.host)}
        publish(NAME, frame)
        torch.cuda._sleep(400_000_000)
        publish(NAME, frame)
        self.assertFalse(torch.cuda.current_stream().query())


if __name__ == "__main__":
    unittest.main()
