"""What a learning platform says in the name of each entry of its download."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from statistics import median_high

from msgspec import Struct, structs

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

MOODLE = re.compile(r"(?P<name>.*?)(?:_(?P<id>[0-9]+))?_+assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?")
BLACKBOARD = re.compile(r"(?P<id>.+?)_attempt_(?P<time>[0-9]{4}(?:-[0-9]{2}){5})(?:_(?P<file>.+)|\.txt)?")
BRIGHTSPACE = re.compile(
    r"(?P<id>[0-9]+)-[0-9]+ - (?P<name>.+?) - (?P<time>[^-]*[0-9]{4}[^-]*[0-9]{3}[^-]*?)(?: - (?P<file>.+))?"
)
BRIGHTSPACE_TIME = re.compile(
    r"(?:(?P<first>[0-9]{1,2}) )?(?P<month>[a-z]{3})[a-z.]*(?: (?P<day>[0-9]{1,2}))?,? (?P<year>[0-9]{4}),? "
    r"(?P<hour>[0-9]{1,2})(?P<minute>[0-9]{2})(?:\s?(?P<half>[ap])\.?\s?m\.?)?"
)
CANVAS_ANONYMOUS = re.compile(
    r"(?P<late>LATE_)?(?P<name>anon_[A-Za-z0-9]{5})_(?:(?P<upload>[0-9]{1,20})_|(?=(?:text|link)\.html))(?P<file>.+)"
)
CANVAS = re.compile(
    r"(?P<name>[^ .]*?)(?P<late>_LATE|_late)?_(?P<id>[1-9][0-9]*)_"
    r"(?:(?P<upload>[1-9][0-9]{0,19})_|(?=(?:text|link)\.html))(?P<file>.+)"
)
LONGEST_NAME = 600


class Origin(Struct, frozen=True):
    platform: str
    """Empty for a plain file or folder."""
    id: str
    name: str = ""
    file: str = ""
    """The student's own name for the file. Empty for a folder or a receipt."""
    time: str = ""
    """Of the attempt, as YYYY-MM-DD HH:MM[:SS] in the platform's own zone."""
    late: bool = False
    upload: int = 0
    """Canvas numbers its uploads in order."""


def origin_of(entry: str) -> Origin | None:
    if len(entry) > LONGEST_NAME:
        return None
    if found := MOODLE.fullmatch(entry):
        return Origin("moodle", found["id"] or "", found["name"].replace("_", " "), found["file"] or "")
    if found := BLACKBOARD.fullmatch(entry):
        time = "{}-{}-{} {}:{}:{}".format(*found["time"].split("-"))
        return Origin("blackboard", found["id"], "", found["file"] or "", time)
    if found := BRIGHTSPACE.fullmatch(entry):
        return Origin("brightspace", found["id"], found["name"], found["file"] or "", _brightspace_time(found["time"]))
    if found := CANVAS_ANONYMOUS.fullmatch(entry) or CANVAS.fullmatch(entry):
        user, upload = found.groupdict().get("id", ""), int(found["upload"] or 0)
        return Origin("canvas", user, found["name"], found["file"], late=bool(found["late"]), upload=upload)
    return None


def origins_of(entries: Sequence[str]) -> list[Origin | None]:
    """Many ordinary names, such as `hw_1_20270417_kim.py`, look like Canvas's. Only the whole download can tell."""
    origins = [origin_of(entry) for entry in entries]
    canvas = {at: origin for at, origin in enumerate(origins) if origin and origin.platform == "canvas"}
    usual = median_high([origin.upload for origin in canvas.values() if origin.upload] or [0])
    canvas = {at: _realigned(origin, usual) for at, origin in canvas.items()}
    names = defaultdict(set)
    for origin in canvas.values():
        names[origin.id or origin.name].add(origin.name)
    # In Canvas a user has one name, and a class has several.
    one_name = len(canvas) > 1 and len({origin.name for origin in canvas.values()}) == 1
    plain = one_name and not any(origin.late or not (origin.upload and origin.id) for origin in canvas.values())
    for at, origin in canvas.items():
        origins[at] = None if plain or len(names[origin.id or origin.name]) > 1 else origin
    return origins


def _realigned(origin: Origin, usual: int) -> Origin:
    """In `team_2_17_909_maze.py` the name ends in a number, if the class's other uploads are numbered near 909."""
    moved = origin
    while not usual / 2 <= moved.upload <= usual * 2:
        found = re.fullmatch(r"([1-9][0-9]{0,19})_(.+)", moved.file)
        if not found or origin.late or not origin.id:
            return origin
        name, user = f"{moved.name}_{moved.id}", str(moved.upload)
        moved = structs.replace(moved, name=name, id=user, upload=int(found[1]), file=found[2])
    return moved


def _brightspace_time(text: str) -> str:
    """Not strptime, which reads 115 PM as five past eleven."""
    found = BRIGHTSPACE_TIME.fullmatch(text.strip().lower())
    if found and (day := found["day"] or found["first"]):
        hour = int(found["hour"]) % 12 + 12 * (found["half"] == "p") if found["half"] else int(found["hour"])
        with suppress(ValueError):
            month = MONTHS.index(found["month"]) + 1
            return datetime(int(found["year"]), month, int(day), hour, int(found["minute"])).isoformat(" ", "minutes")
    return ""


def blackboard_person(receipt: bytes) -> tuple[str, str]:
    """The name and the username on a receipt's first line, whose label depends on the site's language."""
    found = re.match(r"[^:\n]*:(.*)\(([^()\n]+)\)", receipt[:LONGEST_NAME].decode("utf-8-sig", errors="replace"))
    return (found[1].strip(), found[2]) if found else ("", "")
