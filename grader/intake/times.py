"""Times as people and spreadsheets write them. A time that could mean two moments is refused."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timezone, tzinfo
from unicodedata import normalize

from grader.i18n import _

EXAMPLE = "2027-03-01 23:59"
END_OF_DAY = time(23, 59, 59)
CLOCK = re.compile(
    r"(?P<before>오전|오후)? ?(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)? ?"
    r"(?:(?P<after>[ap])\.?m\.?)? ?(?P<offset>z|utc|gmt|[+-]\d\d:?\d\d)?$"
)
FILLER = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|\bat\b|(?<=\d)(st|nd|rd|th|t$)|.요일|\(.\)|[-/.,년월일]")
DATES = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%b %d %Y", "%d %B %Y", "%B %d %Y", "%Y %b %d")
SHORT_DATES = ("%y %m %d", "%d %m %y", "%m %d %y", "%d %b %y", "%b %d %y")


def now() -> datetime:
    return datetime.now(timezone.utc)


def read_time(text: str, zone: tzinfo) -> datetime:
    """Returns the time in UTC.

    A date alone means the end of that day. The ValueError says what is wrong and what to write.
    """
    plain = " ".join(normalize("NFKC", text[:100]).lower().split())
    clock = CLOCK.search(plain)
    days = _dates(plain[: clock.start()] if clock else plain)
    if len(days) > 1:
        readings = (" " + _("or") + " ").join(map(_in_words, days))
        message = _("`{text}` could be {readings}. Write the year first, as in {example}.")
        raise ValueError(message.format(text=text, readings=readings, example=EXAMPLE))
    try:
        (day,) = days
        written = datetime.combine(day, _time(clock) if clock else END_OF_DAY)
    except ValueError:
        message = _("Cannot read `{text}` as a date and time. Write it like {example}.")
        raise ValueError(message.format(text=text[:100], example=EXAMPLE)) from None
    first, second = moments(written, zone)
    if first > second:
        message = _("`{text}` does not exist in {zone}: daylight saving skips it. Choose another time.")
        raise ValueError(message.format(text=text, zone=zone))
    if first < second:
        exact = first.astimezone(zone).isoformat(" ", "minutes")
        message = _("`{text}` happens twice in {zone}, as daylight saving ends. Add the offset, as in {exact}.")
        raise ValueError(message.format(text=text, zone=zone, exact=exact))
    return first


def moments(written: datetime, zone: tzinfo) -> tuple[datetime, datetime]:
    """Returns both readings of a time, in UTC. They differ only where the zone's clocks change."""
    local = written.replace(tzinfo=written.tzinfo or zone)
    return local.astimezone(timezone.utc), local.replace(fold=1).astimezone(timezone.utc)


def shown(moment: datetime, zone: tzinfo) -> str:
    local = moment.astimezone(zone)
    return f"{local:%Y-%m-%d %H:%M:%S}" if local.second else f"{local:%Y-%m-%d %H:%M}"


def _in_words(day: date) -> str:
    return _("{date:%d %B %Y}").format(date=day).removeprefix("0")


def _dates(text: str) -> list[date]:
    words, found = " ".join(FILLER.sub(" ", text.strip()).replace("sept ", "sep ").split()), set()
    for form in (*DATES, *SHORT_DATES):
        with suppress(ValueError):
            found.add(datetime.strptime(words, form).date())
    return sorted(day for day in found if 1970 < day.year < 9999)


def _time(clock: re.Match[str]) -> time:
    hour, half = int(clock["hour"]), clock["before"] or clock["after"]
    if half and hour <= 12:
        hour = hour % 12 + (12 if half in ("p", "오후") else 0)
    offset = re.sub(r"^[a-z]+$", "+0000", clock["offset"] or "")
    zone = datetime.strptime(offset, "%z").tzinfo if offset else None
    return time(hour, int(clock["minute"]), int(clock["second"] or 0), tzinfo=zone)
