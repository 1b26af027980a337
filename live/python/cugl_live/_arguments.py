"""Checks of plain arguments. Each error names its argument."""

from __future__ import annotations

import operator
from collections.abc import Mapping
from typing import Any

from . import _wire

_MAX_FLOAT32 = 3.4028234663852886e38


def reworded(error: Exception, start: str) -> Exception:
    return (TypeError if isinstance(error, TypeError) else ValueError)(f"{start}: {error}")


def real(name: str, value: Any) -> float:
    """Any float, NaN included."""
    try:
        if not isinstance(value, (str, bytes)):
            return float(value)
    except OverflowError:
        raise ValueError(f"{name} is too large") from None
    except (TypeError, ValueError, RuntimeError):  # the last two from arrays of several numbers
        pass
    raise TypeError(f"{name} must be a number, not a {type(value).__name__}")


def number(name: str, value: Any, least: float = -_MAX_FLOAT32) -> float:
    result = real(name, value)
    if not least <= result <= _MAX_FLOAT32:
        raise ValueError(f"{name} must be finite{' and not negative' * (least == 0)}, not {result}")
    return result


def integer(name: str, value: Any, least: int = -2**63, most: int = 2**63 - 1) -> int:
    try:
        result = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not a {type(value).__name__}") from None
    if not least <= result <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {result}")
    return result


def axis(value: Any) -> int | None:
    return None if value is None else integer("axis", value, -_wire.MAX_RANK, _wire.MAX_RANK - 1)


def text(name: str, value: Any) -> bytes:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a str, not a {type(value).__name__}")
    if "\0" in value or any("\ud800" <= letter <= "\udfff" for letter in value):
        raise ValueError(f"{name} must be text with no NUL and no lone surrogate")
    return value.encode()


def label(name: str, value: Any) -> bytes:
    """The name of a number or a control."""
    encoded = text(name, value)
    if not 1 <= len(encoded) <= 63:
        raise ValueError(f"{name} must have 1 to 63 bytes, unlike {value[:80]!r}")
    return encoded


def along_axes(name: str, value: Any, absent: Any, single: bool = True) -> tuple[Any, ...]:
    """Turns (z, y, x), (y, x) or one for all into x, y and z."""
    try:
        given = list(value)
    except TypeError:
        given = [value] * 3 if single else []
    if len(given) not in (2, 3):
        raise ValueError(f"{name} must be {'one number, ' * single}(y, x) or (z, y, x), "
                         f"not {value!r}")
    return (*reversed(given), absent)[:3]


def spacing(value: Any) -> tuple[float, ...] | None:
    if value is None:
        return None
    steps = tuple(real("spacing", step) for step in along_axes("spacing", value, 1))
    if not all(0 < step <= _MAX_FLOAT32 for step in steps):
        raise ValueError(f"spacing must be positive and finite, not {value!r}")
    return steps


def origin(value: Any) -> tuple[float, ...] | None:
    if value is None:
        return None
    return tuple(number("origin", at) for at in along_axes("origin", value, 0))


def affine(value: Any) -> tuple[float, ...] | None:
    """Its first three rows."""
    if value is None:
        return None
    try:
        rows = [list(row) for row in (value.tolist() if hasattr(value, "tolist") else value)]
    except TypeError:
        raise TypeError("affine must be a matrix of 4 rows and 4 columns") from None
    if [len(row) for row in rows] not in ([4] * 3, [4] * 4) or rows[3:] not in ([], [[0, 0, 0, 1]]):
        raise ValueError("affine must have 4 rows and 4 columns, and end in the row 0, 0, 0, 1")
    a, b, c, _, d, e, f, _, g, h, i, _ = cells = [
        number("affine", cell) for row in rows[:3] for cell in row]
    if not a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g):
        raise ValueError("affine must be invertible")
    return tuple(cells)


def numbers(values: Any) -> bytes:
    """Their extras."""
    if not isinstance(values, Mapping):
        raise TypeError(f"numbers must be a dict by name, not a {type(values).__name__}")
    if len(values) > _wire.MAX_NUMBERS:
        raise ValueError(f"numbers may have {_wire.MAX_NUMBERS} names, not {len(values)}")
    return b"".join(_wire.extra(_wire.NUMBER, 0, _wire.NUMBER_DATA.pack(
        label("a name in numbers", name), real(f"numbers[{name!r}]", value)))
        for name, value in values.items())
