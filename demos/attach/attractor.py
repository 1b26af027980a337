"""Particles on the Aizawa attractor, in CuPy or NumPy. While it runs: cugl attach attractor"""

import argparse
import importlib
import itertools
from typing import Any

import cugl_live

DT = 0.01


def velocity(xp: Any, position: Any) -> Any:
    x, y, z = position
    return xp.stack([
        (z - 0.7) * x - 3.5 * y,
        3.5 * x + (z - 0.7) * y,
        0.6 + 0.95 * z - z * z * z / 3 - (x * x + y * y) * (1 + z / 4) + 0.1 * z * x * x * x,
    ])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--numpy", action="store_true", help="use no GPU, and fewer particles")
    parser.add_argument("--steps", type=int, help="stop after so many")
    parser.add_argument("--wait", action="store_true", help="let a recording have every step")
    args = parser.parse_args()

    xp = importlib.import_module("numpy" if args.numpy else "cupy")
    position = xp.random.uniform(-1, 1, (3, 20_000 if args.numpy else 2_000_000)).astype("f4")
    position[2] = 0.8 * position[2] + 0.7
    for step in range(args.steps) if args.steps else itertools.count():
        moving = velocity(xp, position + DT / 2 * velocity(xp, position))
        position += DT * moving
        # A fourth column colours the points. A transposed view is published as it is.
        points = xp.vstack([position, xp.sqrt((moving * moving).sum(axis=0))]).T
        cugl_live.publish("attractor", points, step=step, time=step * DT, wait=args.wait)


if __name__ == "__main__":
    main()
