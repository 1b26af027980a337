"""What the tests of the package cugl share. They need the command on PATH."""

import contextlib
import io
import os
import pathlib
import time

import numpy

import cugl

SMALL = {"size": (48, 32)}
# A pixel for each column of a volume of 8 by 8 columns, whose grey is that column's greatest value.
TOP = {"size": (8, 8), "mode": "mip", "view": "+z", "ortho": True, "nearest": True,
       "colormap": "gray", "range": (0, 255), "no_overlay": True}


def noise(seed, shape=(5, 8, 8)):
    return numpy.random.default_rng(seed).integers(0, 256, shape).astype("f4")


def ball(radius=0.7, side=16):
    z, y, x = numpy.meshgrid(*[numpy.linspace(-1, 1, side)] * 3, indexing="ij")
    return numpy.maximum(radius - numpy.sqrt(x * x + y * y + z * z) + 0.2 * x, 0).astype("f4")


def assert_projects(picture, volume):
    expected = numpy.repeat(volume.max(axis=0)[::-1, :, None], 3, axis=2)
    numpy.testing.assert_allclose(numpy.asarray(picture)[..., :3], expected, atol=1.5)


def show(data, **flags):
    with contextlib.redirect_stdout(io.StringIO()):
        return cugl.show(data, serve=True, **flags)


def viewers(parent=None):
    """The processes that are a parent's living children."""
    found = []
    for path in pathlib.Path("/proc").glob("[0-9]*"):
        state, owner = status(path.name)
        if state != "Z" and owner == (parent or os.getpid()):
            found.append(int(path.name))
    return found


def status(pid):
    """A process's state, which is Z once it has ended, and its parent."""
    try:
        fields = pathlib.Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return "Z", 0
    return fields[0], int(fields[1])


def eventually(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)
