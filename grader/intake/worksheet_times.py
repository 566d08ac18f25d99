"""Reads a time that a platform wrote in words, in the instructor's language."""

import re
from collections import defaultdict
from datetime import datetime
from functools import cache
from unicodedata import normalize

LANGUAGES = (
    "en", "ar", "ca", "cs", "da", "de", "el", "es", "fi", "fr", "he", "hu", "id", "it", "ja", "ko", "nb", "nl",
    "pl", "pt", "ro", "ru", "sv", "tr", "uk", "zh",
)  # fmt: skip
CLOCK = re.compile(r"(?<![0-9])([0-9]{1,2})[:.]([0-9]{2})(?::[0-9]{2})?(?![0-9])")
YEAR = re.compile(r"(?<![0-9])20[0-9]{2}(?![0-9])")
NUMBERED_MONTH = re.compile(r"([0-9]{1,2}) ?[월月]|^ *-([0-9]{2})(?=-)|tháng ([0-9]{1,2})")
LONGEST = 100


def read_time(text: str) -> datetime | None:
    """Returns the time to the minute, with no zone, or None if it could be read in two ways, like 03/04/2027."""
    text = normalize("NFKC", text[:LONGEST]).casefold()
    clocks, years = CLOCK.findall(text), YEAR.findall(text)
    if len(clocks) != 1 or len(years) != 1:
        return None
    text = YEAR.sub(" ", CLOCK.sub(" ", text))
    words = _words(text)
    month_names, half_days = _calendar()
    months = {int("".join(groups)) for groups in NUMBERED_MONTH.findall(text)}
    months = months or {month for word in words for month in month_names.get(word, ())}
    days = re.findall(r"[0-9]+", NUMBERED_MONTH.sub(" ", text))
    halves = {half for word in words for half in half_days.get(word, ())}
    if len(months) != 1 or len(days) != 1 or len(halves) > 1:
        return None
    hour, minute = map(int, clocks[0])
    if halves and hour <= 12:
        hour = hour % 12 + (12 if "pm" in halves else 0)
    try:
        return datetime(int(years[0]), months.pop(), int(days[0]), hour, minute)
    except ValueError:
        return None


def _words(text: str) -> list[str]:
    """Splits text into words, and keeps `p. m.` as one word."""
    joined = re.sub(r"\b([^\W\d])\. ?([^\W\d])\b", r"\1\2", normalize("NFKC", text).casefold())
    return re.findall(r"[^\W\d]+", re.sub(r"[년월일年月日]", " ", joined))


@cache
def _calendar() -> tuple[dict[str, set[int]], dict[str, set[str]]]:
    """Returns what each name of a month, and each word for AM or PM, can mean."""
    from babel import Locale  # slow to load, and most downloads have no time in words

    months, halves = defaultdict(set), defaultdict(set)
    for locale in map(Locale, LANGUAGES):
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                for month, name in locale.months[context][width].items():
                    for word in _words(name)[-1:]:  # Catalan says "de març"
                        months[word].add(month)
        for half in ("am", "pm"):
            halves["".join(_words(locale.day_periods["format"]["abbreviated"][half]))].add(half)
    return months, halves
