"""Text from programs that do not say which encoding they wrote, such as editors, Excel and zip tools."""

import tokenize
from contextlib import suppress
from io import BytesIO

WINDOWS_ENCODINGS = ("utf_16", "cp949", "cp1252")


def decode_text(data: bytes, *others: str, coding_line: bool = False) -> str | None:
    """A file's text, or None if it has none: `decode_text(file.read_bytes())`.

    It is read as UTF-8 if possible, or else in the likeliest of `others`: by default, the encodings that Windows saves.
    With `coding_line`, a comment such as `# coding: latin-1` comes before all of those.
    """
    if coding_line:
        with suppress(SyntaxError, UnicodeError, LookupError):
            declared, _lines = tokenize.detect_encoding(BytesIO(data).readline)
            return data.decode(declared).encode().decode()  # refuses a lone surrogate, which cannot be sent or shown
    with suppress(UnicodeError):
        return data.decode("utf-8-sig")
    import charset_normalizer  # slow to import

    # Names and code are not prose. So no reading is too odd, and none is preferred for looking like a language,
    # which would take the one Korean word in a long program for Western letters.
    readings = charset_normalizer.from_bytes(
        data,
        cp_isolation=[*(others or WINDOWS_ENCODINGS)],
        threshold=99,
        language_threshold=99,
        preemptive_behaviour=False,
    )
    best = readings.best()
    return None if best is None else str(best)
