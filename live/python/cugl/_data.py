"""Divides a call's arguments between the publisher and the command."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

import cugl_live
from cugl_live._layers import ByShape, Constant, Layer

from ._flags import Flags, flags_of

_LONE_NAME = "data"  # of the layer of an array that has none
_PUBLISHING = "kind", "spacing", "step", "time", "numbers", "stream"


class Call(NamedTuple):
    arrays: dict[str, Any]  # and layers
    publishing: dict[str, Any]  # keywords of cugl_live.publish
    files: list[tuple[str, str]]  # each layer's name, or "" for the file's, and its path
    flags: Flags

    def request(self, name: str) -> dict[str, Any]:
        """For the command, if the arrays are published under that name."""
        return {"name": name if self.arrays else "", "files": self.files, "flags": self.flags}


def _is_path(data: Any) -> bool:
    return isinstance(data, (str, os.PathLike))


def divide(data: Any, keywords: dict[str, Any]) -> Call:
    if isinstance(data, Mapping):
        arrays = {name: item for name, item in data.items() if not _is_path(item)}
        files = [(str(name), os.fsdecode(item)) for name, item in data.items() if _is_path(item)]
    elif _is_path(data):
        arrays, files = {}, [("", os.fsdecode(data))]
    elif isinstance(data, (list, tuple)):
        if not all(map(_is_path, data)):
            raise TypeError("data: a list is for files' paths; put arrays in a dict, by name")
        arrays, files = {}, [("", os.fsdecode(path)) for path in data]
    else:
        arrays, files = {_LONE_NAME: data}, []
    if not arrays and not files:
        raise ValueError("data is empty")
    publishing = {key: keywords.pop(key) for key in _PUBLISHING if arrays and key in keywords}
    return Call(arrays, publishing, files, flags_of(keywords))


def new_name() -> str:
    """One to publish under. Containers may share the folder of names, and a process's number."""
    return f"python-{os.getpid()}-{os.urandom(4).hex()}"


def publish(name: str, arrays: Mapping[str, Any], **keywords: Any) -> None:
    """Refuses the shapes that cugl_live would leave to the viewer, which keeps its last frame."""
    kind = keywords.get("kind")
    cugl_live.publish(name, {
        key: item if isinstance(item, (Layer, Constant))
        or (kind.get(key) if isinstance(kind, Mapping) else kind) is not None else ByShape(item)
        for key, item in arrays.items()}, **keywords)
