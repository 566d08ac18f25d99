"""A Feedback record as the bytes that a store keeps."""

import zlib

import msgspec

from grader.feedback.record import Feedback

LEVEL = 4
"""Higher levels take twice the time for a few bytes."""
OLD_PAGE = b"<!doctype html>"

_decoder = msgspec.msgpack.Decoder(Feedback)


def encode(feedback: Feedback) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(feedback), LEVEL)


def decode(stored: bytes) -> Feedback:
    """Opens a record, or a page as older stores have it. Damaged bytes raise zlib.error or msgspec.DecodeError."""
    data = stored if stored.startswith(OLD_PAGE) else zlib.decompress(stored)
    if data.startswith(OLD_PAGE):
        from grader.feedback.old_pages import from_page

        return from_page(data.decode())
    return _decoder.decode(data)
