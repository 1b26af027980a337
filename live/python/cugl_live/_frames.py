"""Finds the arrays of a frame, and the card and the stream that copy them."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any, NamedTuple

from . import _arguments, _cuda, _plans, _wire
from ._layers import Constant, Layer, Look
from ._libraries import Source, copied, source_of, stream_handle
from ._pieces import Piece
from ._plans import Plan, Span

Key = tuple[int, int]  # of a constant: its array's id, and its revision

_BY_SHAPE = Look(None)


class Snapshot(NamedTuple):
    """What fills one slot."""

    copies: list[tuple[Source, Span, int]]  # with their offsets
    size: int
    place: _cuda.Place | None  # None for the host
    stream: int | None  # None if no library says
    unordered: bool  # nothing orders an array's next change after the snapshot


class Kept(NamedTuple):
    array: Any  # so that its id stays its own
    snapshot: Snapshot


class Frame(NamedTuple):
    snapshot: Snapshot
    constants: list[tuple[int, Key, Kept]]  # with their numbers among the arrays
    plan: Plan
    numbers: bytes  # their extras


def describe(name: str, data: Any, kind: Any, spacing: Any, stream: Any, piece: Piece | None,
             numbers: bytes, known: Mapping[Key, Kept], for_later: bool) -> Frame:
    """Waits for the arrays that no stream orders. For later, it has their libraries copy them.

    It does not touch the constants that are known.
    """
    if kind is spacing is stream is None and not for_later and _is_bare(data.__class__):
        return _describe_bare(name, data, piece, numbers)
    named = data if isinstance(data, Mapping) else {name: data}
    if not 1 <= len(named) <= _wire.MAX_ARRAYS:
        raise ValueError(f"a frame has 1 to {_wire.MAX_ARRAYS} arrays, not {len(named)}")
    kinds = {} if kind is None else _by_name("kind", kind, named)
    spacings = {} if spacing is None else _by_name("spacing", spacing, named)
    chosen = None if stream is None else stream_handle(stream)
    guess = "block" if piece and piece.whole[2] > 1 else None

    layers, found, places, streams, unnamed = [], [], set(), set(), False
    for key, given in named.items():
        role, outline = "", []
        try:
            look, arrays = _unwrap(given, kinds.get(key), spacings.get(key))
            for role, array in arrays:
                constant = array if isinstance(array, Constant) else None
                if constant and (kept := known.get((id(constant.data), constant.revision))):
                    (source, span, _), place = kept.snapshot.copies[0], kept.snapshot.place
                else:
                    source, span = _find(constant.data if constant else array,
                                         role or look.kind or guess, chosen, for_later)
                    place = _cuda.place_of(source.address) if source.on_card and span.size else None
                    if span.size and (place or not constant):
                        streams.add(None if source.complete else chosen or source.stream)
                        unnamed = unnamed or not source.complete and not source.stream
                if place:
                    places.add(place)
                outline.append((role, source.layout, constant is not None))
                found.append((source, span, place, constant))
        except (TypeError, ValueError) as error:
            raise _arguments.reworded(
                error, f"cannot publish {role and f'the {role} of '}{key}") from None
        layers.append((key, look, tuple(outline)))
    if len(found) > _wire.MAX_ARRAYS:
        raise ValueError(f"a frame has at most {_wire.MAX_ARRAYS} arrays, counting their parts")
    plan = _plans.plan(tuple(layers), piece)
    if len(plan.body) + len(numbers) > _wire.MAX_BODY:
        raise ValueError("the titles, units and styles make a message of over "
                         f"{_wire.MAX_BODY} bytes")
    if len(places) > 1:
        raise ValueError("the arrays of a frame that are on a card must be on the same one")
    if len(streams) - (None in streams) > 1:
        raise ValueError("the arrays are on different streams; pass the one to use as stream=")

    place = places.pop() if places else None
    if place and unnamed and not chosen:
        _finish_all(place)
    order, copies, constants = (next(filter(None, streams), chosen), None in streams), [], []
    for index, (source, span, home, constant) in enumerate(found):
        if constant is None:
            copies.append((source, span, plan.offsets[index]))
            continue
        own = Snapshot([(source, span, _wire.ALIGNMENT)], _wire.ALIGNMENT + span.size, home, *order)
        constants.append((index, (id(constant.data), constant.revision), Kept(constant.data, own)))
    return Frame(Snapshot(copies, plan.size, place, *order), constants, plan, numbers)


@functools.lru_cache(maxsize=64)
def _is_bare(kind: type) -> bool:
    return not issubclass(kind, (Mapping, Layer, Constant))


def _describe_bare(name: str, array: Any, piece: Piece | None, numbers: bytes) -> Frame:
    """What describe gives for a lone array with no options, in much less time."""
    try:
        source, span = _find(array, "block" if piece and piece.whole[2] > 1 else None, None, False)
        place = _cuda.place_of(source.address) if source.on_card and span.size else None
    except (TypeError, ValueError) as error:
        raise _arguments.reworded(error, f"cannot publish {name}") from None
    plan = _plans.plan(((name, _BY_SHAPE, (("", source.layout, False),)),), piece)
    stream = None if source.complete else source.stream
    if place and not source.complete and not stream:
        _finish_all(place)
    snapshot = Snapshot([(source, span, plan.offsets[0])], plan.size, place, stream, not stream)
    return Frame(snapshot, [], plan, numbers)


def _finish_all(place: _cuda.Place) -> None:
    """For an array that any stream may be writing."""
    with place:
        _cuda.call("cuCtxSynchronize")


def _by_name(option: str, value: Any, arrays: Mapping[str, Any]) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        return dict.fromkeys(arrays, value)
    for key in value:
        if key not in arrays:
            raise ValueError(f"{option} names {key!r}, which is not in the frame")
    return value


def _unwrap(given: Any, kind: Any, spacing: Any) -> tuple[Look, list[tuple[str, Any]]]:
    """A layer's look, and its arrays by role."""
    if kind is not None and not isinstance(kind, str):
        raise TypeError(f"kind must be a str, not a {type(kind).__name__}")
    layer = given.data if isinstance(given, Constant) else given
    if not isinstance(layer, Layer):
        is_plain = kind is None and spacing is None
        return _BY_SHAPE if is_plain else Look(kind, _arguments.spacing(spacing)), [("", given)]
    look, arrays = layer.look, [("", layer.data), *layer.parts.items()]
    if kind not in (None, layer.kind):
        raise ValueError(f"kind is {kind!r}, but it is wrapped as {layer.kind}")
    if spacing is not None and not look.spacing and not look.affine:
        look = look._replace(spacing=_arguments.spacing(spacing))
    if layer is not given:
        arrays = [(role, array if isinstance(array, Constant) else Constant(array, given.revision))
                  for role, array in arrays]
    return look, arrays


def _find(array: Any, kind: str | None, chosen: int | None, for_later: bool) -> tuple[Source, Span]:
    source = source_of(array, kind, chosen)
    span = _plans.span_of(source.layout)
    if span.sparse or not span.aligned or for_later:
        source = copied(source, chosen)
        span = _plans.span_of(source.layout)
    if not span.aligned:
        raise ValueError(f"its strides {source.layout.strides} are not whole elements")
    if span.size and not source.address:
        raise ValueError("it has no memory of its own")
    return source, span
