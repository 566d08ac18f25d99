"""Values from a run, shown to people."""

import reprlib
from typing import Any


class _Bounded(reprlib.Repr):
    def repr_int(self, value: int, level: int) -> str:
        # Python refuses to print an integer of more than 4,300 digits.
        return f"<{value.bit_length()}-bit int>" if value.bit_length() > 10_000 else super().repr_int(value, level)


_bounded = _Bounded()
vars(_bounded).update(maxlist=30, maxtuple=30, maxset=30, maxdict=20, maxstring=200, maxlong=80, maxother=100)


def show_value(value: Any, width: int = 300) -> str:
    text = _bounded.repr(value)
    return text if len(text) <= width else text[: width - 1] + "…"
