"""The messages and the folder of cugl's protocol."""

from __future__ import annotations

import errno
import fcntl
import os
import re
import socket
import stat
import struct
import time
from contextlib import suppress

MAGIC = b"cugl"
MAX_ARRAYS, MAX_RANK, MAX_NUMBERS, MAX_CONTROLS = 64, 4, 32, 64
FIRST_ARRAYS = 16  # the most in version 1
MAX_BODY = 44_000  # which leaves room for the header, the constants' slots and the piece
ALIGNMENT = 512

HEADER = struct.Struct("<4sIQqdQQqII32s")
ARRAY = struct.Struct("<64sHHIq4q4q3d")

AFFINE, TITLE, UNITS, STYLE, CHANNELS, FLOW, OWN_SLOT, PIECE, NUMBER, CONTROL = range(1, 11)
AFFINE_DATA = struct.Struct("<12d")
FLOW_DATA = struct.Struct("<3dq")
OWN_SLOT_DATA = struct.Struct("<QqI4x32s")
PIECE_DATA = struct.Struct("<Q14q")
NUMBER_DATA = struct.Struct("<64sd")
CONTROL_DATA = struct.Struct("<64sQ4d")

NEXT = 0
FROM, WATCH, SET, EXCUSE = 1, 2, 3, 4
REQUEST = struct.Struct("<Q")
LONG_REQUEST = struct.Struct("<QQq")
SET_REQUEST = struct.Struct("<QQd")
EARLIEST = 0, -2**63  # a mark is a lap and a step

KINDS = {kind: code for code, kind in enumerate((
    None, "volume", "points", "image", "labels", "channels", "mesh", "glyphs", "lines",
    "arrows", "streamlines"))}
PARTS = {role: code for code, role in enumerate((
    "values", "colors", "radii", "faces", "directions", "quaternions", "scales", "vertices",
    "seeds"), 32)}
# By the kind and size in an array interface's typestr.
TYPES = {"b1": 1, "u1": 1, "i1": 2, "u2": 3, "i2": 4, "u4": 5, "i4": 6,
         "f2": 7, "f4": 8, "u8": 9, "i8": 10, "f8": 11}
SIZES = (0, 1, 1, 2, 2, 4, 4, 2, 4, 8, 8, 8, 2)  # by type
INTEGERS = {code for name, code in TYPES.items() if name[0] != "f"}
BFLOAT16 = 12

_NAME = re.compile(r"\w[\w.-]{0,62}", re.ASCII)


def check_name(name: object) -> None:
    if not isinstance(name, str):
        raise TypeError(f"a name must be a str, not {type(name).__name__}")
    if not _NAME.fullmatch(name):
        raise ValueError(f"the name {name!r} is not 1 to 63 letters, digits and _ . - "
                         "with neither . nor - first")


def round_up(n: int, step: int) -> int:
    return (n + step - 1) // step * step


def extra(tag: int, array: int, data: bytes) -> bytes:
    return struct.pack("<HHI", tag, array, len(data)) + data


def extended(message: bytes, extras: bytes) -> bytes:
    """A message of version 2."""
    return MAGIC + b"\2\0\0\0" + message[8:] + extras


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


def socket_path(folder: int, name: str, piece: str = "") -> str:
    """A path into the very folder that was checked, and short enough for a socket."""
    return f"/proc/self/fd/{folder}/{name}.sock" + (piece and "/" + piece)


def _new_socket() -> socket.socket:
    made = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    made.setblocking(False)
    return made


def listen(folder: int, name: str, piece: str) -> socket.socket:
    """Claim a name or a piece of it, in place of publishers that have died."""
    listener = _new_socket()
    try:
        _lock(folder)
        _clear(socket_path(folder, name), piece)
        _bind(listener, socket_path(folder, name, piece), piece)
        listener.listen(64)
        return listener
    except OSError as error:
        listener.close()
        if error.errno in (errno.EADDRINUSE, errno.ENOTDIR):
            raise FileExistsError(f"{piece and 'this piece of '}{name} is already published "
                                  "by another process") from None
        raise
    finally:
        fcntl.flock(folder, fcntl.LOCK_UN)


def _clear(path: str, piece: str) -> None:
    if os.path.islink(path) or not os.path.isdir(path):
        return _sweep(path)
    if piece:
        return _sweep(f"{path}/{piece}")
    with suppress(OSError):  # if pieces are left, bind says so
        for other in os.listdir(path):
            _sweep(f"{path}/{other}")
        os.rmdir(path)


def _sweep(path: str) -> None:
    with _new_socket() as probe:
        if probe.connect_ex(path) == errno.ECONNREFUSED:
            if not stat.S_ISSOCK(os.lstat(path).st_mode):
                raise FileExistsError(f"{os.path.basename(path)} in the folder of names "
                                      "is not a socket")
            os.unlink(path)


def _bind(listener: socket.socket, path: str, piece: str) -> None:
    for _ in range(100 if piece else 0):  # the last piece to leave removes the name's folder
        with suppress(FileExistsError):
            os.mkdir(os.path.dirname(path), 0o700)
        with suppress(FileNotFoundError):
            return listener.bind(path)
    listener.bind(path)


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
