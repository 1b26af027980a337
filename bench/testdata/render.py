"""Times cugl.render of new arrays, and prints the first call's steps and the warm ones' medians.

Usage: render.py torch|numpy SIDE WIDTH HEIGHT CALLS
"""

import importlib
import json
import statistics
import sys
import time
from typing import Any

import numpy

import cugl

library: Any = importlib.import_module(sys.argv[1])
side, width, height, calls = map(int, sys.argv[2:])
on_card = sys.argv[1] == "torch"
x = library.linspace(-1, 1, side, dtype=library.float32, **{"device": "cuda"} if on_card else {})
y, z = x[:, None], x[:, None, None]


def timed(phase: float, **flags: Any) -> tuple[dict[str, float], Any]:
    """Draws a rippled ball, which is another for each phase."""
    ripples = library.sin(9 * x + phase) * library.sin(9 * y) * library.sin(9 * z)
    ball = (0.8 - library.sqrt(x * x + y * y + z * z) + 0.15 * ripples).clip(0)
    if on_card:
        library.cuda.synchronize()
    start = time.perf_counter()
    picture = cugl.render(ball, size=(width, height), **flags)
    seconds = {"all": time.perf_counter() - start, **picture.seconds}
    assert not on_card or "staged" not in picture.device, picture.device
    return {step: round(1000 * taken, 2) for step, taken in seconds.items()}, numpy.asarray(picture)


def medians(**flags: Any) -> dict[str, float]:
    runs = [timed(phase, **flags)[0] for phase in range(1, calls + 1)]
    return {step: statistics.median_low(run[step] for run in runs) for step in runs[0]}


first, pixels = timed(0)
# With a view, the camera is not fitted to what is visible.
result = {"first": first, "warm": medians(), "aimed": medians(view="+x")}
assert (pixels != pixels[0, 0]).any(axis=2).mean() > 0.05, "the picture is empty"
assert (timed(1)[1] != pixels).any(), "another array gives the same picture"
assert (timed(0)[1] == pixels).all(), "the first array now gives another picture"
print(json.dumps(result))
