"""Finds the cugl command."""

from __future__ import annotations

import os
import shutil

BUNDLED = os.path.join(os.path.dirname(__file__), "bundle", "cugl")


class Error(RuntimeError):
    """The viewer could not start, failed or has ended. The message is its own."""


def find() -> str:
    path = BUNDLED if os.path.exists(BUNDLED) else shutil.which("cugl")
    if path is None:
        raise Error("the cugl command is neither in this package nor on PATH: install the wheel "
                    "that 'make wheel' builds, or run 'make build' and put its bin on PATH")
    return path
