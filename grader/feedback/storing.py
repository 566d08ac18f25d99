"""A Feedback record as the bytes that a store keeps."""

import zlib
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from grader.feedback.record import Feedback

LEVEL = 4
"""Higher levels take twice the time for a few bytes."""
OLD_PAGE = b"<!doctype html>"

LISTS, TEXTS = ("cases", "replays", "files"), ("statement", "style", "legend")
"""The bulky fields, which the views of one result mostly share."""


class _Difference(NamedTuple):
    rest: Feedback
    places: dict[str, list[int | None]]
    """For each item of a list, its position in the base's list, or None if it is in `rest`."""
    same: list[str]


_decoder = msgspec.msgpack.Decoder(Feedback | _Difference)


def encode(feedback: Feedback, base: Feedback | None = None) -> bytes:
    """What it shares with `base`, another view of the same result, is left out. `decode` then needs that too."""
    return zlib.compress(msgspec.msgpack.encode(_difference(feedback, base) if base else feedback), LEVEL)


def decode(stored: bytes, base: Feedback | None = None) -> Feedback:
    """Opens a record, or a page as older stores have it. Damaged bytes raise zlib.error or msgspec.DecodeError."""
    data = stored if stored.startswith(OLD_PAGE) else zlib.decompress(stored)
    if data.startswith(OLD_PAGE):
        from grader.feedback.old_pages import from_page

        return from_page(data.decode())
    record: Feedback | _Difference = _decoder.decode(data)
    if isinstance(record, Feedback):
        return record
    fields = {name: getattr(base, name) for name in record.same}
    for name, places in record.places.items():
        own, shared = iter(getattr(record.rest, name)), getattr(base, name)
        fields[name] = tuple(next(own) if place is None else shared[place] for place in places)
    return replace(record.rest, **fields)


def _difference(feedback: Feedback, base: Feedback) -> _Difference:
    same = [name for name in TEXTS if getattr(feedback, name) == getattr(base, name)]
    fields: dict[str, object] = dict.fromkeys(same, "")
    places = {}
    for name in LISTS:
        items, shared = getattr(feedback, name), getattr(base, name)
        places[name] = [shared.index(item) if item in shared else None for item in items]
        fields[name] = tuple(item for item, place in zip(items, places[name], strict=True) if place is None)
    return _Difference(replace(feedback, **fields), places, same)
