"""Pixels, and their PNG."""

from __future__ import annotations

import os
import shutil
import struct
import zlib
from contextlib import suppress
from typing import Any


class Picture:
    """numpy.asarray(picture) is (height, width, RGBA) uint8, top row first, with straight alpha.

    device names what drew it and the route, and seconds has the time that each step took.
    """

    def __init__(self, reply: dict[str, Any]) -> None:
        self.width: int = reply["width"]
        self.height: int = reply["height"]
        self.device: str = reply["device"]
        self.seconds: dict[str, float] = reply["seconds"]
        self._pixels: bytearray = reply["content"]

    @property
    def __array_interface__(self) -> dict[str, Any]:
        return {"version": 3, "shape": (self.height, self.width, 4), "typestr": "|u1",
                "data": self._pixels}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a PNG. A file that is there is replaced whole, or not at all."""
        name = os.fsdecode(path)
        if not name.lower().endswith(".png"):
            raise ValueError(f"path: a picture is saved as a PNG, so {name!r} must end in .png")
        target = os.path.realpath(name)
        partial = os.path.join(os.path.dirname(target), f".cugl-{os.urandom(6).hex()}")
        try:
            with open(partial, "xb") as file:
                file.write(self._repr_png_())
            with suppress(FileNotFoundError):
                shutil.copymode(target, partial)
            os.replace(partial, target)
        except OSError as error:
            raise OSError(error.errno, error.strerror, name) from None
        finally:
            with suppress(OSError):
                os.unlink(partial)

    def _repr_png_(self) -> bytes:
        stride, rgba = 4 * self.width, 6
        unfiltered = b"".join(
            b"\0" + self._pixels[at:at + stride] for at in range(0, len(self._pixels), stride))
        header = struct.pack(">IIBBxxx", self.width, self.height, 8, rgba)
        chunks = b"IHDR" + header, b"IDAT" + zlib.compress(unfiltered), b"IEND"
        return b"\x89PNG\r\n\x1a\n" + b"".join(
            struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
            for chunk in chunks)

    def __repr__(self) -> str:
        return f"<cugl.Picture {self.width}x{self.height}>"
