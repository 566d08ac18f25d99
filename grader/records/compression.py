"""Pages as they are stored: one zlib stream each, which `zlib.decompress` reads."""

import re
import zlib
from functools import lru_cache

LEVEL = 1
MEMORY_LEVEL = 5
"""Smaller tables than the default are quicker to set up, and do as well on a page."""
HEADER = b"\x78\x01"
ASSET_START = re.compile(b"<(style|script)>")


def compressed(page: str) -> bytes:
    """Styles and scripts would take most of the time, and are the same on every page. So each is compressed once.

    After a full flush a stream refers to nothing before it, so a piece that was compressed apart can go in there.
    """
    data = page.encode(errors="replace")
    stream, pieces, done = zlib.compressobj(LEVEL, wbits=-zlib.MAX_WBITS, memLevel=MEMORY_LEVEL), [HEADER], 0
    while (asset := ASSET_START.search(data, done)) and (end := data.find(b"</" + asset[1], asset.end())) > 0:
        pieces += stream.compress(data[done : asset.end()]), stream.flush(zlib.Z_FULL_FLUSH)
        pieces.append(_asset(data[asset.end() : end]))
        done = end
    pieces += stream.compress(data[done:]), stream.flush(), zlib.adler32(data).to_bytes(4, "big")
    return b"".join(pieces)


@lru_cache(maxsize=8)
def _asset(data: bytes) -> bytes:
    stream = zlib.compressobj(wbits=-zlib.MAX_WBITS)
    return stream.compress(data) + stream.flush(zlib.Z_FULL_FLUSH)
