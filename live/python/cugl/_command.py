"""Finds the cugl command, and is that command on the PATH of an environment with the wheel."""

from __future__ import annotations

import os
import shutil
import signal
import sys

_BUNDLED = os.path.join(os.path.dirname(__file__), "bundle", "cugl")


class Error(RuntimeError):
    """The viewer could not start, failed or has ended. The message is its own."""


def find() -> str:
    path = _BUNDLED if os.path.exists(_BUNDLED) else shutil.which("cugl")
    if path is None:
        raise Error("the cugl command is neither in this package nor on PATH: install the wheel "
                    "that 'make wheel' builds, or run 'make build' and put bin on PATH")
    return path


def main() -> None:
    for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(_BUNDLED, [_BUNDLED, *sys.argv[1:]])
