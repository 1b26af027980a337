"""What cugl_live makes of each library's arrays, as seen by a viewer written from the protocol."""

import ctypes
import mmap
import os
import signal
import socket
import struct
import threading
import time
import unittest

import numpy

from cugl_live import close, publish

NAME = f"python-{os.getpid()}"
DTYPES = [None, "u1", "i1", "u2", "i2", "u4", "i4", "f2", "f4", "u8", "i8", "f8", "u2"]


def read_card(fd, size):
    cuda, u64 = ctypes.CDLL("libcuda.so.1"), ctypes.c_uint64
    context, memory, address, host = u64(), u64(), u64(), ctypes.create_string_buffer(size)
    access = (ctypes.c_uint32 * 3)(1, 0, 3)
    codes = [
        cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0),
        cuda.cuCtxPushCurrent_v2(context),
        cuda.cuCtxSynchronize(),
        cuda.cuMemImportFromShareableHandle(ctypes.byref(memory), u64(fd), 1),
        cuda.cuMemAddressReserve(ctypes.byref(address), u64(size), u64(), u64(), u64()),
        cuda.cuMemMap(address, u64(size), u64(), memory, u64()),
        cuda.cuMemSetAccess(address, u64(size), access, u64(1)),
        cuda.cuMemcpyDtoH_v2(host, address, u64(size)),
        cuda.cuMemUnmap(address, u64(size)),
        cuda.cuMemRelease(memory),
        cuda.cuCtxPopCurrent_v2(ctypes.byref(context)),
    ]
    assert not any(codes), codes
    return host.raw


def is_on_card() -> bool:
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as viewer:
        viewer.connect(os.path.join(os.environ["CUGL_LIVE_DIR"], NAME + ".sock"))
        return viewer.recv(4096)[64] != 0


def newest():
    """The first array of the newest frame, its type, and the bytes of its slot."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as viewer:
        viewer.connect(os.path.join(os.environ["CUGL_LIVE_DIR"], NAME + ".sock"))
        viewer.recv(4096)
        viewer.send(bytes(8))
        message, (fd,), _, _ = socket.recv_fds(viewer, 4096, 1)
        size, stamp = struct.unpack_from("<qI", message, 48)
        slot = read_card(fd, size) if message[64] else mmap.mmap(fd, size)[:]
        os.close(fd)
    assert struct.unpack_from("<I", slot) == (stamp,)
    code, _, rank, offset, *rest = struct.unpack_from("<HHIq8q", message, 96 + 64)
    return numpy.ndarray(rest[:rank], DTYPES[code], slot, offset, rest[4:4 + rank]), code, size


class Case(unittest.TestCase):
    host = numpy.arange(6 * 7 * 8, dtype="f4").reshape(6, 7, 8)

    def tearDown(self):
        close()

    def check(self, array, want, **options):
        publish(NAME, array, **options)
        got = newest()[0]
        self.assertEqual(got.shape, want.shape)
        numpy.testing.assert_array_equal(got, want)

    def refused(self, error, words, *arguments, **options):
        with self.assertRaisesRegex(error, words):
            publish(*arguments, **options)


class Host(Case):
    def test_types(self):
        for dtype in DTYPES[1:] + ["?"]:
            self.check(self.host.astype(dtype), self.host.astype(dtype))

    def test_layouts(self):
        a = self.host
        packed = numpy.zeros((3, 5), [("flag", "u1"), ("value", "f4")])
        packed["value"] = a[0, :3, :5]
        for view in (a.T, a[::-1, :, ::-2], a[:, 3], a[:0, 0, :3], a[0, :1, :3], packed["value"],
                     numpy.broadcast_to(a[0, 0], (4, 5, 8)), numpy.asfortranarray(a)):
            self.check(view, view)
        self.check(a[None, None, None], a)

    def test_a_sparse_view_costs_only_its_elements(self):
        publish(NAME, numpy.zeros((256, 256, 256), "f4")[:, :, 7])
        self.assertEqual(newest()[2], 2 << 20)

    def test_refusals_keep_the_last_frame(self):
        a = self.host
        publish(NAME, a)
        for name in ("", "a/b", "..", "-o", "é", "a\n", "n" * 64):
            self.refused(ValueError, "1 to 63", name, a)
            self.refused(ValueError, "1 to 63", NAME, {name: a})
        self.refused(TypeError, "name must be a str", a, NAME)
        self.refused(TypeError, "a list is not", NAME, [[1, 2], [3, 4]])
        for dtype in ("complex64", ">f4", "object", "<U3", "float128", "datetime64[s]"):
            self.refused(TypeError, f"{NAME}: its type", NAME, numpy.zeros((2, 2), dtype))
        self.refused(ValueError, r"shape \(8,\)", NAME, a[0, 0])
        self.refused(ValueError, r"shape \(2, 2, 2, 2, 2\)", NAME, numpy.zeros((2,) * 5))
        self.refused(ValueError, "not 0", NAME, {})
        self.refused(ValueError, "not 65", NAME, {f"a{i}": a for i in range(65)})
        self.refused(ValueError, "not 'cloud'", NAME, a, kind="cloud")
        self.refused(ValueError, "kind names 'b'", NAME, {"a": a}, kind={"b": "image"})
        for spacing in (0, -1, float("nan"), 1e300, (1,), (1, 2, 3, 4)):
            self.refused(ValueError, "spacing", NAME, a, spacing=spacing)
        self.refused(ValueError, "64 bits", NAME, a, step=2**63)
        self.refused(TypeError, "stream", NAME, a, stream="default")
        self.refused(ValueError, "stream", NAME, a, stream=7)
        numpy.testing.assert_array_equal(newest()[0], a)

    def test_a_wait_can_be_interrupted_or_closed(self):
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        with self.assertRaises(KeyboardInterrupt):
            publish(NAME, self.host, wait=True)
        waiting = threading.Thread(target=publish, args=(NAME, -self.host), kwargs={"wait": True})
        waiting.start()
        while newest()[0][0, 0, 1] != -1:
            time.sleep(0.01)
        close(NAME)
        waiting.join()

    def test_a_child_that_exits_leaves_the_name(self):
        publish(NAME, self.host)
        child = os.fork()
        if child == 0:
            close()
            os._exit(0)
        os.waitpid(child, 0)
        self.check(-self.host, -self.host)


class Torch(Case):
    def test_tensors(self):
        import torch
        for device in ("cuda", "cpu"):
            tensor = torch.tensor(self.host, device=device, requires_grad=True)
            self.check(tensor * 2, self.host * 2)
            self.check(tensor.permute(2, 0, 1), self.host.transpose(2, 0, 1))
            self.check(tensor[:, :, 1], self.host[:, :, 1])
            self.check(tensor > 9, self.host > 9)
            self.check(tensor[:0, 0, :3], self.host[:0, 0, :3])
            small = self.host % 16
            self.check((tensor % 16).bfloat16()[:, :, 1], (small.view("u4") >> 16)[:, :, 1])
            self.assertEqual(newest()[1], 12)
            self.refused(TypeError, "complex64", NAME, tensor.to(torch.complex64))
            self.check(tensor.to(torch.complex64).mul(1j).conj().imag, -self.host)
            self.refused(TypeError, "sparse", NAME, tensor.to_sparse())
            for dtype in set(DTYPES[1:]):
                host = self.host.astype(dtype)
                self.check(torch.from_numpy(host).to(device), host)
        self.refused(TypeError, "on meta", NAME, tensor.to("meta"))

    def test_a_given_stream(self):
        import torch
        tensor, side = torch.zeros(6, 7, 8, device="cuda"), torch.cuda.Stream()
        self.check(tensor.fill_(1), numpy.ones((6, 7, 8)))
        with torch.cuda.stream(side):
            torch.cuda._sleep(200_000_000)
            tensor.fill_(5)
        self.check(tensor[:, :, 1], numpy.full((6, 7), 5), stream=side)

    def test_graph_capture(self):
        import torch
        tensor, graph = torch.zeros(4, 5, device="cuda"), torch.cuda.CUDAGraph()
        publish(NAME, tensor)
        with torch.cuda.graph(graph):
            tensor += 1
            self.refused(RuntimeError, "captured", NAME, tensor)
        graph.replay()
        self.check(tensor, numpy.ones((4, 5)))


class CuPy(Case):
    def test_arrays(self):
        import cupy
        array = cupy.asarray(self.host)
        self.check(array[::-1, :, ::-1], self.host[::-1, :, ::-1])
        self.check(array, self.host, stream=cupy.cuda.Stream.ptds)
        for allocate in (cupy.cuda.malloc_managed, cupy.cuda.malloc_async):
            with cupy.cuda.using_allocator(allocate):
                self.check(array + 1, self.host + 1)

    def test_a_thread_with_no_context(self):
        import cupy
        thread = threading.Thread(target=publish, args=(NAME, cupy.asarray(self.host)))
        thread.start()
        thread.join()
        numpy.testing.assert_array_equal(newest()[0], self.host)


class Numba(Case):
    def test_default_stream(self):
        from numba import cuda
        self.check(cuda.to_device(self.host)[:, 2], self.host[:, 2])


if __name__ == "__main__":
    unittest.main()
