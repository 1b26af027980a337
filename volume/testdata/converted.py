"""Usage: converted.py write|check FOLDER

Writes volumes, and checks with zarr what cugl made of each, as NAME.zarr.
"""
import sys
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import zarr

random = np.random.default_rng(1)
volumes: dict[str, Any] = {
    f"{kind}.npy": random.integers(0, 120, (11, 21, 37)).astype(kind)
    for kind in "u1 i1 u2 i2 u4 i8 f2 f4 f8".split()
}
volumes["f4.npy"][random.random((11, 21, 37)) < 0.5] = np.nan
volumes["u2.npy"][:, :, :16] = 0  # chunks that are not stored
volumes["labels.npy"] = random.integers(2**60, 2**61, (9, 20, 17)).astype("u8")
volumes["channels.h5"] = random.integers(0, 9000, (3, 2, 5, 18, 20)).astype("u2")


def write(folder: Path) -> None:
    for name, values in volumes.items():
        if name.endswith(".npy"):
            np.save(folder / name, values)
            continue
        with h5py.File(folder / name, "w") as file:
            data = file.create_dataset("data", data=values, chunks=(2, 1, 4, 7, 7))
            data.attrs["element_size_um"] = [2, 0.5, 0.5]
            for axis, label in zip(data.dims, "tczyx"):
                axis.label = label


def reduced(values: Any, factors: list[int], labels: bool) -> Any:
    sums, counts = np.nan_to_num(values.astype("f8")), 1 - np.isnan(values).astype("f8")
    for axis, factor in enumerate(factors):
        starts = np.arange(0, values.shape[axis], factor)
        sums, counts = np.add.reduceat(sums, starts, axis), np.add.reduceat(counts, starts, axis)
        values = values.take(np.minimum(starts + factor // 2, values.shape[axis] - 1), axis)
    if labels:
        return values
    with np.errstate(invalid="ignore"):
        means = sums / counts
    return (means if values.dtype.kind == "f" else np.rint(means)).astype(values.dtype)


def check(folder: Path) -> None:
    for name, values in volumes.items():
        store = zarr.open_group(str(folder / f"{name}.zarr"), mode="r")
        (pyramid,) = store.attrs["multiscales"]
        spacing = np.array([1, 1, 2, 0.5, 0.5] if values.ndim == 5 else [1, 1, 1])
        axes = pyramid["axes"]
        assert "".join(axis["name"] for axis in axes) == "tczyx"[-values.ndim:], axes
        assert values.ndim == 3 or axes[-1]["unit"] == "micrometer", axes
        assert len(pyramid["datasets"]) >= 3, name
        for level in pyramid["datasets"]:
            scale, translation = level["coordinateTransformations"]
            factors = np.array(scale["scale"]) / spacing
            np.testing.assert_array_equal(translation["translation"], (factors - 1) / 2 * spacing)
            got = store[level["path"]][...]
            assert got.dtype == values.dtype, name
            want = reduced(values, factors.astype(int).tolist(), name == "labels.npy")
            np.testing.assert_array_equal(got, want, f"{name}, level {level['path']}")


{"write": write, "check": check}[sys.argv[1]](Path(sys.argv[2]))
