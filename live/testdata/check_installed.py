"""Usage: check_installed.py numpy|torch|cupy|jax...

Checks that the installed package cugl draws those libraries' arrays, and all but NumPy's
without the host.
"""

import importlib
import os
import pathlib
import sys

import numpy

import cugl

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
TOP = {"size": (64, 64), "mode": "mip", "view": "+z", "ortho": True, "nearest": True,
       "colormap": "gray", "range": (0, 255), "no_overlay": True}

for name in sys.argv[1:]:
    library = importlib.import_module("jax.numpy" if name == "jax" else name)
    for seed in range(3):
        host = numpy.random.default_rng(seed).integers(0, 128, (5, 64, 64)).astype("f4")
        array = 2 * library.asarray(host, **{"device": "cuda"} if name == "torch" else {})
        picture = cugl.render(array, **TOP)
        numpy.testing.assert_allclose(
            numpy.asarray(picture)[..., 0], 2 * host.max(axis=0)[::-1], atol=1.5, err_msg=name)
    through_host = "memfd:cugl-live" in pathlib.Path("/proc/self/maps").read_text()
    assert name == "numpy" or not through_host and "staged" not in picture.device, picture.device
    print(f"{name}: right, by {cugl.__file__} on {picture.device}")
    cugl.close()
