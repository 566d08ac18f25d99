"""Times as people, spreadsheets and platforms write them. A time that could mean two moments is never guessed."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timezone, tzinfo
from functools import cache, lru_cache
from typing import TYPE_CHECKING
from unicodedata import normalize

from grader.i18n import _

if TYPE_CHECKING:
    from dateparser.date import DateDataParser

EXAMPLE = "2027-03-01 23:59"
END_OF_DAY = time(23, 59, 59)
LONGEST = 100
LANGUAGES = (
    "en", "ko", "ar", "ca", "cs", "da", "de", "el", "es", "fi", "fr", "he", "hu", "id", "it", "ja", "nb", "nl",
    "pl", "pt", "ro", "ru", "sv", "tr", "uk", "zh",
)  # fmt: skip
ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}[ T][0-9]{2}:[0-9]{2}(:[0-9]{2})?")
CLOCK = re.compile(r"(?<![0-9])([0-9]{1,2})[:.]([0-9]{2})(?::[0-9]{2})?(?![0-9])")
MINUTES = re.compile(r"(?<=[0-9]:)([0-5][0-9])(?::([0-5][0-9])(?:\.[0-9]+)?)?(?![0-9])")
HALF_DAY = re.compile(r"(?<=[0-9]{2} )(?:(a\. m\.|fm|de\.)|p\. m\.|em|du\.)$")
"""dateparser does not know these words for AM and PM, or skips them as words of another language."""
YEAR_LAST = re.compile(r"(?<![0-9])[0-9]{2}\W[A-Za-z]{3,}\W[0-9]{2}(?![0-9:])")
"""Excel writes 15-Mar-27, and nobody puts such a year first."""
VAGUE = re.compile(r"midnight|\bat [0-9]+$", re.IGNORECASE)
"""Midnight is at both ends of a day, and dateparser takes `at 11` for a year."""


def now() -> datetime:
    return datetime.now(timezone.utc)


def read_time(text: str, zone: tzinfo, day_at: time = END_OF_DAY) -> datetime:
    """Returns the time in UTC.

    A date alone means `day_at` on that day. The ValueError says what is wrong and what to write.
    """
    found = readings(text)
    if len(found) > 1:
        either = (" " + _("or") + " ").join(map(_in_words, found))
        message = _("`{text}` could be {readings}. Write the year first, as in {example}.")
        raise ValueError(message.format(text=text, readings=either, example=EXAMPLE))
    if not found:
        message = _("Cannot read `{text}` as a date and time. Write it like {example}.")
        raise ValueError(message.format(text=text[:LONGEST], example=EXAMPLE))
    written = found[0] if isinstance(found[0], datetime) else datetime.combine(found[0], day_at)
    first, second = moments(written, zone)
    if first > second:
        message = _("`{text}` does not exist in {zone}: daylight saving skips it. Choose another time.")
        raise ValueError(message.format(text=text, zone=zone))
    if first < second:
        exact = first.astimezone(zone).isoformat(" ", "minutes")
        message = _("`{text}` happens twice in {zone}, as daylight saving ends. Add the offset, as in {exact}.")
        raise ValueError(message.format(text=text, zone=zone, exact=exact))
    return first


def stated_time(text: str) -> datetime | None:
    """Returns the time that a platform wrote, to the minute, or None unless it has one reading."""
    match readings(text):
        case [datetime() as written]:
            return written.replace(second=0)
    return None


def readings(text: str) -> list[date]:
    """Returns all that the text could mean: each a datetime, or a date where it has no time of day."""
    plain = " ".join(normalize("NFKC", text[:LONGEST]).split())
    plain = HALF_DAY.sub(lambda half: "AM" if half[1] else "PM", plain)
    found: list[date] = []
    if ISO.fullmatch(plain):  # a course file that follows the example never waits for dateparser to load
        with suppress(ValueError):
            found = [datetime.fromisoformat(plain)]
    elif minutes := MINUTES.search(plain):
        # A reading takes milliseconds, and a class hands in within few hours. So each hour is read once.
        hours = _parsed(f"{plain[: minutes.start()]}00{plain[minutes.end() :]}")
        minute, second = int(minutes[1]), int(minutes[2] or 0)
        found = [hour.replace(minute=minute, second=second) for hour in hours if isinstance(hour, datetime)]
    else:
        found = _parsed(plain)
    return [reading for reading in found if 1970 < reading.year < 9999]


def moments(written: datetime, zone: tzinfo) -> tuple[datetime, datetime]:
    """Returns both readings of a time, in UTC. They differ only where the zone's clocks change."""
    local = written.replace(tzinfo=written.tzinfo or zone)
    return local.astimezone(timezone.utc), local.replace(fold=1).astimezone(timezone.utc)


def shown(moment: datetime, zone: tzinfo) -> str:
    local = moment.astimezone(zone)
    return f"{local:%Y-%m-%d %H:%M:%S}" if local.second else f"{local:%Y-%m-%d %H:%M}"


def _in_words(day: date) -> str:
    return _("{date:%d %B %Y}").format(date=day).removeprefix("0")


@lru_cache(maxsize=4096)
def _parsed(text: str) -> list[date]:
    """Reads the text with the day, the month and the year in each order that people use."""
    found: set[date] = set()
    for order in ("DMY",) if YEAR_LAST.search(text) else ("YMD", "DMY", "MDY"):
        data = _parser(order).get_date_data(text)
        if not data.date_obj:
            continue
        if not (data.date_obj.tzname() or "Z").startswith(("Z", "UTC", "GMT")):  # `CST` names several zones
            return []
        if VAGUE.search(text) or (data.part_of_day and data.period != "time"):
            return []
        offset = data.date_obj.utcoffset()
        written = data.date_obj.replace(tzinfo=None if offset is None else timezone(offset))
        found.add(written if data.period == "time" else written.date())
    return sorted(found, key=str)


@cache
def _parser(order: str) -> "DateDataParser":
    from dateparser.date import DateDataParser

    return DateDataParser(
        languages=list(LANGUAGES),
        use_given_order=True,
        settings={
            "DATE_ORDER": order,
            "STRICT_DATE_ORDER": "all",
            "STRICT_PARSING": True,
            "PARSERS": ["absolute-time"],
            "RETURN_TIME_AS_PERIOD": True,
        },
    )
