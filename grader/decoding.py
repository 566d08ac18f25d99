"""Text from programs that do not say which encoding they wrote, such as editors, Excel and zip tools."""

import tokenize
from io import BytesIO

WINDOWS_ENCODINGS = ("utf_16", "cp949", "cp1252")


def decode(data: bytes, *others: str) -> str | None:
    """As UTF-8 if that is possible, or else as the likeliest of the others: by default, those that Windows saves."""
    import charset_normalizer  # slow to import, and a Python file in UTF-8 never comes here

    # Names and code are not prose. So no reading is too odd, and none is preferred for looking like a language,
    # which would take the one Korean word in a long program for Western letters.
    readings = charset_normalizer.from_bytes(
        data,
        cp_isolation=["utf_8", *(others or WINDOWS_ENCODINGS)],
        threshold=99,
        language_threshold=99,
        preemptive_behaviour=False,
    )
    best = min(readings, key=lambda reading: "utf_8" not in reading.could_be_from_charset, default=None)
    return None if best is None else str(best)


def decode_python(source: bytes) -> str | None:
    """As Python reads it, under its coding line if it has one, or else as any other file."""
    try:
        declared, _lines = tokenize.detect_encoding(BytesIO(source).readline)
        return source.decode(declared).encode().decode()  # refuses a lone surrogate, which cannot be sent or shown
    except (SyntaxError, UnicodeError, LookupError):
        return decode(source)
