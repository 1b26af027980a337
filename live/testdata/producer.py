"""A publisher that follows the commands described in producers_test.go.

Usage: producer.py numpy|torch|cupy|numba NAME
"""

import itertools
import os
import signal
import sys
import time
from typing import Any

import numpy

import cugl_live

library, name = sys.argv[1:]
options = {}

if library == "torch":
    import torch
    torch.cuda.set_stream(torch.cuda.Stream())

    def upload(host):
        tensor = torch.from_numpy(host).cuda()
        return tensor.requires_grad_(tensor.is_floating_point())

    def fill(array, value):
        array.detach().fill_(value)

    def stall():
        torch.cuda._sleep(STALL_CYCLES)

    def idle():
        return torch.cuda.current_stream().query()

elif library == "cupy":
    import cupy
    cupy.cuda.Stream(non_blocking=True).use()
    upload = cupy.asarray
    spin = cupy.RawKernel("""extern "C" __global__ void spin(long long cycles) {
        for (long long start = clock64(); clock64() - start < cycles;);
    }""", "spin")

    def fill(array, value):
        array.fill(value)

    def stall():
        spin((1,), (1,), (numpy.int64(STALL_CYCLES),))

    def idle():
        return cupy.cuda.get_current_stream().done

elif library == "numba":
    from numba import cuda
    options["stream"] = stream = cuda.stream()

    def upload(host):
        return cuda.to_device(host)

    def fill(array, value):
        array.copy_to_device(numpy.full(array.shape, value, array.dtype), stream=stream)

else:
    upload = numpy.array

    def fill(array, value):
        array.fill(value)

STALL_CYCLES = 2_000_000_000
counted = {}
stopped = []


def count(first, frames, side, wait, stalled=False):
    if side not in counted:
        counted[side] = {"cube": upload(numpy.zeros((side,) * 3, "f4")),
                         "square": upload(numpy.zeros((side,) * 2, "f8"))}
    if stalled:
        stall()
    for step in range(first, first + frames) if frames else itertools.count(first):
        if stopped:
            return
        for array in counted[side].values():
            fill(array, step)
        cugl_live.publish(name, counted[side], step=step, time=step / 4, wait=wait, **options)
        for array in counted[side].values():
            fill(array, -1)


def stalled(step, side):
    count(step, 1, side, False, stalled=True)
    assert not idle(), "publish waited for the stream"


def samples():
    host = numpy.arange(6 * 7 * 8).reshape(6, 7, 8)
    ramp, wide = upload(host.astype("f4")), upload(host.astype("f8"))
    cugl_live.publish(name, {
        "whole": upload(host.astype("i2")[None, None]),
        "inner": ramp[1:5, 1:6, 1:7],
        "column": wide[:, :, 3],
        "turned": upload(host[2].astype("f4").T),
    }, kind={"column": "image"}, spacing={"inner": (3, 2, 0.5)}, **options)


def layers(mistake: int) -> None:
    def host(*shape: int, dtype: str = "f4") -> Any:
        return numpy.arange(numpy.prod(shape), dtype=dtype).reshape(shape)

    def ramp(*shape: int, dtype: str = "f4") -> Any:
        return upload(host(*shape, dtype=dtype))

    live, xyz, faces = cugl_live, ramp(4, 3), host(2, 3, dtype="i4")
    affine = [[0, 2, 0, 1], [3, 0, 0, 2], [0, 0, 4 * (mistake != 1), 3], [0, 0, 0, 1]]
    frame = {
        "heat": live.Volume(ramp(2, 3, 4), spacing=(3, 2, 0.5), origin=(-3, -2, -1), units="°C",
                            title="温度 <b>", style=[] if mistake == 2 else {"range": [0, 1]}),
        "ids": live.Labels(ramp(2, 3, 4, dtype="i4"), affine=affine),
        "stains": live.Channels(ramp(2, 3, 4, 2), axis=-1, names=["a", "b"]),
        "wall": live.Mesh(xyz, host(2, 3) if mistake == 3 else faces, origin=(3, 2, 1),
                          values=ramp(5 if mistake == 4 else 4)),
        "dust": live.Points(xyz, values=ramp(4) if mistake == 5 else None, colors=ramp(4, 4),
                            radii=host(4)),
        "rods": live.Glyphs(xyz, quaternions=ramp(4, 4), scales=xyz, vertices=xyz, faces=faces),
        "paths": live.Lines(ramp(2, 2, 3), values=ramp(2, 2)),
        "wind": live.Arrows(ramp(5, 6, 2), seed_spacing=2, scale=0.5),
        "flow": live.Streamlines(ramp(4, 3, 2, 3), seeds=host(4, 3), step=-0.25, steps=9),
    }
    wrong = {6: {"vertices": xyz, "faces": faces}, 7: {"wind": ramp(5, 6, 2)}}
    cugl_live.publish(name, wrong.get(mistake, frame), **options)


def constant(revision: int, step: int) -> None:
    if "faces" not in counted:
        counted["faces"] = upload(numpy.zeros((2, 3), "i4"))
    fill(counted["faces"], step)
    mesh = cugl_live.Mesh(numpy.full((4, 3), step, "f4"),
                          cugl_live.Constant(counted["faces"], revision))
    cugl_live.publish(name, {"wall": mesh}, step=step, **options)


def steer(step: int) -> None:
    numbers = {
        "ν": cugl_live.slider(name, "viscosity ν", 0.5, 0, 1).value,
        "n": cugl_live.slider(name, "rounds", 3, 1, 8, step=2).value,
        "on": cugl_live.switch(name, "heat", True).value,
        "pressed": cugl_live.button(name, "reset").pressed(),
    }
    cugl_live.publish(name, {"a": numpy.zeros((2, 2))}, step=step, numbers=numbers)


def block(rank: int, first: int, frames: int, microseconds: int, wait: int) -> None:
    z, planes = [0, 1, 3, 4, 5, 4, 1][rank], [1, 2, 3, 1, 2, 2, 3][rank]
    cells = upload(numpy.zeros((planes + 2, 6, 5), "f4"))
    for step in range(first, first + frames) if frames else itertools.count(first):
        fill(cells, step)
        cugl_live.publish(name, {"a": cells}, offset=(z, 0, 0), whole=(6, 4, 3), ghost=1,
                          step=step, wait=wait, **options)
        time.sleep(microseconds / 1e6)


def points(rank: int, step: int) -> None:
    cugl_live.publish(name, {"a": numpy.zeros((rank, 3))}, piece=rank, pieces=3, step=step)


def trap(ending: int) -> None:
    def on_term(*_: object) -> None:
        if ending == 2:
            cugl_live.publish(name, numpy.zeros((2, 2)))
        cugl_live.close()
        if ending == 0:
            os._exit(0)
        if ending == 1:
            sys.exit()
        stopped.append(True)

    signal.signal(signal.SIGTERM, on_term)


def fork():
    if os.fork() == 0:
        sys.stdin.read()
        sys.exit()


def close():
    cugl_live.close(name)


for line in iter(sys.stdin.readline, ""):
    verb, *numbers = line.split()
    try:
        globals()[verb](*map(int, numbers))
        print("ok", flush=True)
    except Exception as error:
        print(repr(error), flush=True)
