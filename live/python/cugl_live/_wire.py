"""The messages and the folder of cugl's protocol, version 1."""

from __future__ import annotations

import errno
import fcntl
import os
import re
import socket
import stat
import struct
import time

MAGIC, VERSION = b"cugl", 1
MAX_ARRAYS, MAX_RANK = 16, 4
ALIGNMENT = 512
NEXT = 0

HEADER = struct.Struct("<4sIQqdQQqII32s")
ARRAY = struct.Struct("<64sHHIq4q4q3d")
REQUEST = struct.Struct("<Q")

KINDS = {None: 0, "volume": 1, "points": 2, "image": 3}
# By the kind and size in an array interface's typestr.
TYPES = {"b1": 1, "u1": 1, "i1": 2, "u2": 3, "i2": 4, "u4": 5, "i4": 6,
         "f2": 7, "f4": 8, "u8": 9, "i8": 10, "f8": 11}
SIZES = (0, 1, 1, 2, 2, 4, 4, 2, 4, 8, 8, 8, 2)  # by type

_NAME = re.compile(r"\w[\w.-]{0,62}", re.ASCII)


def check_name(name: object) -> None:
    if not isinstance(name, str):
        raise TypeError(f"a name must be a str, not {type(name).__name__}")
    if not _NAME.fullmatch(name):
        raise ValueError(f"the name {name!r} is not 1 to 63 letters, digits and _ . - "
                         "with neither . nor - first")


def round_up(n: int, step: int) -> int:
    return (n + step - 1) // step * step


def open_folder() -> int:
    path, flags = os.environ.get("CUGL_LIVE_DIR"), os.O_DIRECTORY
    if not path:
        path, flags = f"/tmp/cugl-live-{os.geteuid()}", flags | os.O_NOFOLLOW
    try:
        os.mkdir(path, 0o700)
    except FileExistsError:
        pass
    folder = os.open(path, flags)
    info = os.fstat(folder)
    if info.st_uid != os.geteuid() or info.st_mode & 0o077:
        os.close(folder)
        raise PermissionError(f"the folder {path} must be yours, with mode 700; "
                              "CUGL_LIVE_DIR chooses another")
    return folder


def socket_path(folder: int, name: str) -> str:
    """A path into the very folder that was checked, and short enough for a socket."""
    return f"/proc/self/fd/{folder}/{name}.sock"


def _new_socket() -> socket.socket:
    made = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    made.setblocking(False)
    return made


def listen(folder: int, name: str) -> socket.socket:
    """Claim a name, in place of a publisher that has died."""
    path, listener = socket_path(folder, name), _new_socket()
    try:
        _lock(folder)
        with _new_socket() as probe:
            if probe.connect_ex(path) == errno.ECONNREFUSED:
                if not stat.S_ISSOCK(os.lstat(path).st_mode):
                    raise FileExistsError(f"{name}.sock in the folder of names is not a socket")
                os.unlink(path)
        listener.bind(path)
        listener.listen(64)
        return listener
    except OSError as error:
        listener.close()
        if error.errno == errno.EADDRINUSE:
            raise FileExistsError(f"{name} is already published by another process") from None
        raise
    finally:
        fcntl.flock(folder, fcntl.LOCK_UN)


def _lock(folder: int) -> None:
    """Gives up after a second, in case the holder has been stopped."""
    for _ in range(1000):
        try:
            return fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(0.001)


def is_own(connection: socket.socket) -> bool:
    """Whether the process at the other end is this user's."""
    credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    return bool(struct.unpack("iIi", credentials)[1] == os.geteuid())
