"""Writes keywords as the command's flags. The command knows which there are, and checks them."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping
from typing import Any

Flags = list[tuple[str, str]]

_REPEATABLE = "slice", "clip", "set"
_BETWEEN = {"size": "x", "dims": "x", "range": ":"}
_SHORT = {"o": "output"}


def flags_of(keywords: Mapping[str, Any]) -> Flags:
    """None leaves a flag out."""
    flags = []
    for keyword, value in keywords.items():
        name = _SHORT.get(keyword, keyword).replace("_", "-")
        try:
            flags += [] if value is None else [(name, text) for text in _texts(name, value)]
        except TypeError as error:
            raise TypeError(f"{keyword}: {error}") from None
    return flags


def _texts(name: str, value: Any) -> Iterator[str]:
    if name == "set" and isinstance(value, Mapping):
        for key, item in value.items():
            yield f"{key}={_property_text(item)}"
    elif name in _REPEATABLE and isinstance(value, Mapping):
        for axis, position in value.items():
            yield f"{axis}={_text(position, ',')}"
    elif name in _REPEATABLE and isinstance(value, (list, tuple)):
        for item in value:
            yield from _texts(name, item)
    elif name == "crop" and isinstance(value, (list, tuple)):
        yield ",".join(map(_span, value))
    else:
        yield _text(value, _BETWEEN.get(name, ","))


def _property_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, default=_plain)


def _span(span: Any) -> str:
    if isinstance(span, slice):
        if span.step is not None:
            raise TypeError("a slice cannot have a step")
        span = span.start, span.stop
    if isinstance(span, (list, tuple)):
        span = ["" if end is None else end for end in span]
    return _text(span, ":")


def _text(value: Any, between: str) -> str:
    if isinstance(value, (str, os.PathLike)):
        return os.fsdecode(value)
    if isinstance(value, (bool, int, float)):
        return json.dumps(value)
    if isinstance(value, (list, tuple)):
        return between.join(_text(item, between) for item in value)
    return _text(_plain(value), between)


def _plain(value: Any) -> Any:
    """Python's own numbers for those of an array library."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"want text, a number, a bool or a tuple, not a {type(value).__name__}")
    return value.tolist()
