"""Scroll waves in Barkley's excitable medium, with a block on each MPI rank.

    mpirun -n 8 python3 scroll.py &      # on CuPy; --numpy needs no card
    mpirun -n 8 cugl-mpi attach scroll --serve :8080
"""

import argparse
import importlib
import itertools
from typing import Any

import numpy
from mpi4py import MPI

import cugl_live

A, B, EPSILON, SPACING, DT = 0.75, 0.02, 0.02, 0.6, 0.01
OWN = (slice(1, -1),) * 3


def plane(axis: int, index: int) -> tuple[Any, ...]:
    return (slice(None),) * axis + (index,)


def exchange_ghosts(xp: Any, grid: Any, u: Any) -> None:
    """Goes through the host, so MPI needs no CUDA. At a wall, a ghost repeats its cell."""
    for axis in range(3):
        for direction, sent, ghost, inner in ((1, -2, 0, 1), (-1, 1, -1, -2)):
            source, target = grid.Shift(axis, direction)
            face = u[plane(axis, sent)].copy()
            face = face if xp is numpy else face.get()
            grid.Sendrecv_replace(face, target, source=source)
            walled = source == MPI.PROC_NULL
            u[plane(axis, ghost)] = u[plane(axis, inner)] if walled else xp.asarray(face)


def solve(xp: Any, side: int, steps: int) -> None:
    world = MPI.COMM_WORLD
    if xp is not numpy:
        local_rank = world.Split_type(MPI.COMM_TYPE_SHARED).Get_rank()
        xp.cuda.Device(local_rank % xp.cuda.runtime.getDeviceCount()).use()
    counts = MPI.Compute_dims(world.Get_size(), 3)
    grid = world.Create_cart(counts)
    places = list(zip(grid.Get_coords(grid.Get_rank()), counts))
    start = tuple(side * i // n for i, n in places)
    end = tuple(side * (i + 1) // n for i, n in places)

    # A tilted disc is excited, and the medium behind it is not yet ready: its rim rolls up.
    axes = (xp.arange(a - 1, b + 1) / side - 0.5 for a, b in zip(start, end))
    z, y, x = xp.meshgrid(*axes, indexing="ij")
    height, disc = z + 0.4 * x, x * x + 1.6 * y * y < 0.1
    u = (disc & (height > 0) & (height < 0.06)).astype("float32")
    v = (disc & (height <= 0) & (height > -0.06))[OWN].astype("float32") * A

    for step in range(steps) if steps else itertools.count():
        for _ in range(5):
            own = u[OWN]
            around = (u[2:, 1:-1, 1:-1] + u[:-2, 1:-1, 1:-1] + u[1:-1, 2:, 1:-1]
                      + u[1:-1, :-2, 1:-1] + u[1:-1, 1:-1, 2:] + u[1:-1, 1:-1, :-2])
            excitation = own * (1 - own) * (own - (v + B) / A) / EPSILON
            v += DT * (own - v)
            own += DT * ((around - 6 * own) / SPACING**2 + excitation)
            exchange_ghosts(xp, grid, u)
        cugl_live.publish("scroll", u, offset=start, whole=(side,) * 3, ghost=1, step=step)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--numpy", action="store_true")
    parser.add_argument("--side", type=int, default=128, help="cells along each axis")
    parser.add_argument("--steps", type=int, default=0, help="by default it never ends")
    args = parser.parse_args()
    solve(importlib.import_module("numpy" if args.numpy else "cupy"), args.side, args.steps)
