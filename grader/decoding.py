"""Text from programs that do not say which encoding they wrote, such as Excel and zip tools."""

import charset_normalizer


def decode(data: bytes, *others: str) -> str | None:
    """As UTF-8 if that is possible, or else as the likeliest of the others."""
    # No reading is too odd, since names are not prose.
    readings = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", *others], threshold=99, preemptive_behaviour=False
    )
    best = min(readings, key=lambda reading: "utf_8" not in reading.could_be_from_charset, default=None)
    return None if best is None else str(best)
