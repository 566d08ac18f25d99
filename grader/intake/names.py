"""What a learning platform says in the name of each entry of its download."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath
from statistics import median_high
from unicodedata import normalize

from msgspec import Struct, structs

from grader.decoding import decode_text
from grader.intake.tables import letters
from grader.intake.times import stated_time

MOODLE = re.compile(r"(?P<name>.*?)(?:_(?P<id>[0-9]+))?_+assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?")
BLACKBOARD = re.compile(
    r"(?P<id>.+?)_(?P<word>[^_0-9]+)_(?P<time>[0-9]{4}(?:-[0-9]{2}){5})(?:_(?P<file>.+)|(?P<receipt>\.txt))?"
)
BRIGHTSPACE = re.compile(
    r"(?P<id>[0-9]+)-[0-9]+ - (?P<name>.+?) - (?P<time>[^-]*[0-9]{4}[^-]*[0-9]{3}[^-]*?)(?: - (?P<file>.+))?"
)
BRIGHTSPACE_CLOCK = re.compile(r"([0-9]{1,2})([0-9]{2})(?=[^0-9]*$)")
CANVAS_ANONYMOUS = re.compile(
    r"(?P<late>LATE_)?(?P<name>anon_[A-Za-z0-9]{5})_(?:(?P<upload>[0-9]{1,20})_|(?=(?:text|link)\.html))(?P<file>.+)"
)
CANVAS = re.compile(
    r"(?P<name>[^ .]*?)(?P<late>_LATE|_late)?_(?P<id>[1-9][0-9]*)_"
    r"(?:(?P<upload>[1-9][0-9]{0,19})_|(?=(?:text|link)\.html))(?P<file>.+)"
)
COURSEWORK = re.compile(
    r"(hw|homework|lab|task|assignment|ex|exercise|problem|ps|pset|project|quiz|week|과제|실습)[0-9]*"
)
COPY_MARK = r"(?:-[0-9]+| ?\([0-9]+\))*"
LONGEST_NAME = 600


class Origin(Struct, frozen=True):
    platform: str
    """The platform is empty for a plain file or folder."""
    id: str
    name: str = ""
    file: str = ""
    """This is the student's own name for the file, and is empty for a folder or a receipt."""
    time: str = ""
    """The attempt's time is written as YYYY-MM-DD HH:MM[:SS], in the platform's own zone."""
    late: bool = False
    upload: int = 0
    """Canvas numbers its uploads in order."""


def origin_of(entry: str, attempt_word: str = "attempt") -> Origin | None:
    if len(entry) > LONGEST_NAME:
        return None
    if found := MOODLE.fullmatch(entry):
        return Origin("moodle", found["id"] or "", found["name"].replace("_", " "), found["file"] or "")
    if (found := BLACKBOARD.fullmatch(entry)) and found["word"] in ("attempt", attempt_word):
        time = "{}-{}-{} {}:{}:{}".format(*found["time"].split("-"))
        return Origin("blackboard", found["id"], "", found["file"] or "", time)
    if found := BRIGHTSPACE.fullmatch(entry):
        when = stated_time(BRIGHTSPACE_CLOCK.sub(r"\1:\2", found["time"]))
        time = when.isoformat(" ", "minutes") if when else ""
        return Origin("brightspace", found["id"], found["name"], found["file"] or "", time)
    return _canvas_origin(entry)


def _canvas_origin(entry: str) -> Origin | None:
    found = len(entry) <= LONGEST_NAME and (CANVAS_ANONYMOUS.fullmatch(entry) or CANVAS.fullmatch(entry))
    if not found:
        return None
    user, upload = found.groupdict().get("id", ""), int(found["upload"] or 0)
    return Origin("canvas", user, found["name"], found["file"], late=bool(found["late"]), upload=upload)


def origins_of(entries: Sequence[str], assignment: str = "", download: str = "") -> list[Origin | None]:
    """Many ordinary names, such as `hw_1_20270417_kim.py`, look like a platform's. Only the whole download can tell."""
    word = attempt_word(entries)
    origins = [origin_of(entry, word) for entry in entries]
    if 2 * sum(origin.platform == "canvas" for origin in origins if origin) >= len(list(filter(None, origins))):
        # A student's own name for a file may look like another platform's.
        origins = [_canvas_origin(entry) or origin for entry, origin in zip(entries, origins, strict=True)]
    canvas = {at: origin for at, origin in enumerate(origins) if origin and origin.platform == "canvas"}
    usual = median_high([origin.upload for origin in canvas.values() if origin.upload] or [0])
    moved = {at: _realigned(origin, usual) for at, origin in canvas.items()}
    settled = {(origin.name, origin.id) for at, origin in canvas.items() if moved[at] == origin}
    canvas = {at: origin if (origin.name, origin.id) in settled else moved[at] for at, origin in canvas.items()}
    users = _canvas_users(list(canvas.values()), assignment, download)
    for at, origin in canvas.items():
        origins[at] = origin if (origin.id or origin.name) in users else None
    return origins


def attempt_word(entries: Sequence[str]) -> str:
    """Blackboard translates `attempt`. Any word will do that stands before most times, with receipts or for a class."""
    stamped = [found for entry in entries if (found := BLACKBOARD.fullmatch(entry[:LONGEST_NAME]))]
    for word, count in Counter(found["word"] for found in stamped).most_common(1):
        own = [found for found in stamped if found["word"] == word and "_" in found["id"]]
        confirmed = any(found["receipt"] for found in own) or len({found["id"] for found in own}) > 1
        if confirmed and 2 * count > len(stamped):
            return word
    return "attempt"


def _canvas_users(origins: list[Origin], assignment: str, download: str) -> set[str]:
    """Returns the users whose files really come from Canvas.

    In Canvas's download a class has several names, and a user has one name unless it was changed.
    """
    names = defaultdict(set)
    for origin in origins:
        names[origin.id or origin.name].add(origin.name)
    marked = any(origin.late or not (origin.upload and origin.id) for origin in origins)
    if len(origins) > 1 and len({origin.name for origin in origins}) == 1 and not marked:
        return set(names) if _are_namesakes_or_one_user(origins, assignment, download) else set()
    with_one_name = {user for user in names if len(names[user]) == 1}
    renamed = {user for user in names if len(names[user]) == 2}
    if len(with_one_name) >= len(renamed) and _are_distinct_uploads(origins):
        return with_one_name | renamed
    return with_one_name


def _are_namesakes_or_one_user(origins: list[Origin], assignment: str, download: str) -> bool:
    name = letters(origins[0].name)
    if COURSEWORK.fullmatch(name) or name == letters(assignment) or not _are_distinct_uploads(origins):
        return False
    stems = {letters(re.sub(f"{COPY_MARK}$", "", PurePosixPath(origin.file).stem)) for origin in origins}
    from_canvas = re.fullmatch(rf"submissions{COPY_MARK}\.zip", download) is not None
    return from_canvas or letters(assignment) in stems or len({origin.id for origin in origins}) > 1


def _are_distinct_uploads(origins: list[Origin]) -> bool:
    """Canvas gives each upload a number of its own, and adds one to a name that the user has already used."""
    uploads = [origin.upload for origin in origins if origin.upload]
    files = {(origin.id or origin.name, origin.file) for origin in origins}
    return len(set(uploads)) == len(uploads) and len(files) == len(origins)


def _realigned(origin: Origin, usual: int) -> Origin:
    """Moves a number from the file's name to the student's.

    In `team_2_17_909_maze.py` the name ends in a number, if the class's other uploads are numbered near 909.
    """
    moved = origin
    while not usual / 2 <= moved.upload <= usual * 2:
        found = re.fullmatch(r"([1-9][0-9]{0,19})_(.+)", moved.file)
        if not found or origin.late or not origin.id:
            return origin
        name, user = f"{moved.name}_{moved.id}", str(moved.upload)
        moved = structs.replace(moved, name=name, id=user, upload=int(found[1]), file=found[2])
    return moved


def blackboard_person(receipt: bytes) -> tuple[str, str]:
    """Returns the name and the username on a receipt's first line, whose label depends on the site's language."""
    text = normalize("NFKC", decode_text(receipt.partition(b"\n")[0]) or "")  # for wide punctuation
    found = re.match(r"[^:\n]*:(.*)\(([^()\n]+)\)", text)
    return (found[1].strip(), found[2]) if found else ("", "")
