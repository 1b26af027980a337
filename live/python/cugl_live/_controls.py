"""Sliders, switches and buttons, which the server's thread sets."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any, TypeVar

from . import _arguments, _wire

_Self = TypeVar("_Self", bound="Control")


class Control:
    _kind: int
    _limits: tuple[float, float, float] = 0, 0, 0  # low, high and step

    def __init__(self, label: str, value: float) -> None:
        self._label, self._value = _arguments.label("label", label), value
        self.label = label

    def _take(self, value: float) -> None:
        """Ignores a viewer's value that the declaration does not allow."""
        raise NotImplementedError


class Slider(Control):
    """A number that viewers set. Reading it waits for nothing."""

    _kind = 1

    def __init__(self, label: str, value: Any, low: Any, high: Any, step: Any) -> None:
        super().__init__(label, _arguments.real("value", value))
        self._limits = least, most, by = (
            _arguments.real("low", low), _arguments.real("high", high),
            _arguments.real("step", step))
        if not 0 < most - least < math.inf:
            raise ValueError(f"low and high must be finite and ascend, not {low} and {high}")
        if not least <= self._value <= most:
            raise ValueError(f"value is {value}, outside {low} to {high}")
        if by and not (most - least) / 1e15 <= by <= most - least:
            raise ValueError(f"step is {step}, which does not divide {low} to {high}")
        self._whole = bool(by) and all(_is_integer(n) for n in (value, low, high, step))

    @property
    def value(self) -> float:
        """It is an int if the slider was declared with a step, and with ints alone."""
        return round(self._value) if self._whole else self._value

    def __float__(self) -> float:
        return self._value

    def _take(self, value: float) -> None:
        low, high, step = self._limits
        if low <= value <= high and step:
            steps = math.floor(min((value - low) / step + 0.5, (high - low) / step + 1e-9))
            self._value = min(low + steps * step, high)
        elif low <= value <= high:
            self._value = value


def _is_integer(value: Any) -> bool:
    try:
        operator.index(value)
    except TypeError:
        return False
    return True


class Switch(Control):
    """A bool that viewers set. The switch itself is true or false as its value is."""

    _kind = 2

    def __init__(self, label: str, on: Any) -> None:
        if on not in (False, True):
            raise TypeError(f"on must be a bool, not {on!r}")
        super().__init__(label, float(on))

    @property
    def value(self) -> bool:
        return bool(self._value)

    def __bool__(self) -> bool:
        return self.value

    def _take(self, value: float) -> None:
        if value in (0, 1):
            self._value = value


class Button(Control):
    """Something that viewers press."""

    _kind = 3

    def __init__(self, label: str) -> None:
        super().__init__(label, 0)
        self._presses: list[None] = []  # which takes no lock that a signal handler could wait for

    def pressed(self) -> bool:
        """True once for each press. It waits for nothing."""
        try:
            self._presses.pop()
        except IndexError:
            return False
        return True

    def __bool__(self) -> bool:
        raise TypeError("ask a button with its method pressed()")

    def _take(self, value: float) -> None:
        if value == 1:
            self._value += 1
            self._presses.append(None)


class Panel:
    """A name's controls. Its methods need the servers' lock."""

    def __init__(self) -> None:
        self.extras = b""
        self.revision = 0
        self.announce: Callable[[], None] | None = None  # that of the one server which shows them
        self._controls: list[Control] = []

    def declare(self, new: _Self) -> _Self:
        for old in self._controls:
            if old.label != new.label:
                continue
            if not isinstance(old, type(new)):
                raise ValueError(f"the label {new.label!r} is that of a {type(old).__name__}")
            if old._limits != new._limits:
                vars(old).update(vars(new))
                self._changed()
            return old
        if len(self._controls) == _wire.MAX_CONTROLS:
            raise ValueError(f"the name already has {_wire.MAX_CONTROLS} controls")
        self._controls.append(new)
        self._changed()
        return new

    def set(self, index: int, value: float) -> None:
        if index < len(self._controls):
            self._controls[index]._take(value)
            self._changed()

    def _changed(self) -> None:
        self.extras = b"".join(
            _wire.extra(_wire.CONTROL, 0,
                        _wire.CONTROL_DATA.pack(c._label, c._kind, *c._limits, c._value))
            for c in self._controls)
        self.revision += 1
        if self.announce:
            self.announce()
