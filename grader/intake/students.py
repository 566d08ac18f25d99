"""Sorts the entries at the top of a download into students."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from pathlib import Path, PurePosixPath
from unicodedata import normalize

from msgspec import Struct

from grader.decoding import decode_text
from grader.files import SOURCE_BYTES, is_clutter
from grader.i18n import _
from grader.intake.files import without_txt
from grader.intake.names import LONGEST_NAME, Origin, attempt_word, blackboard_person, origin_of, origins_of
from grader.intake.people import Student
from grader.intake.tables import letters
from grader.intake.tree import FileNode, OnDisk, Unusable

COURSE_FILE = re.compile(r".*\.(ya?ml|csv|tsv|xlsx|json|toml)|index\.html|(readme|licen[cs]e)(\.md|\.txt)?", re.I)
SAMPLED = 20

DownloadEntry = tuple[Origin, FileNode]


class RecordedAttempt(Struct):
    """One time that a student handed in, with what the platform says about it. None is for what it does not say."""

    entries: list[DownloadEntry]
    time: datetime | None = None
    """The time is in the platform's own zone."""
    late: bool | None = None
    draft: bool = False


class Intake(Struct):
    students: list[Student]
    entries: dict[str, list[DownloadEntry]]
    """This holds, by student, the files of the attempt that counts."""
    set_aside: list[str]
    """Each line names something that was not taken as anyone's work, and says why."""
    attempts: dict[str, list[RecordedAttempt]] = {}
    """This holds each student's attempts, the oldest first."""


def take_in(
    root: FileNode, outside: list[str], suffixes: Collection[str], assignment: str = "", out: Path | None = None
) -> Intake:
    set_aside = [_("{file}: its path leaves the zip").format(file=name) for name in outside]
    nodes = _top_level(root, suffixes, assignment, out, set_aside)
    origins = origins_of([normalize("NFC", node.name) for node in nodes], assignment, root.name)
    # A lone `lab_3_2027_kim.py` only looks like Canvas.
    work = sum(
        bool(origin) or not COURSE_FILE.fullmatch(node.name) for origin, node in zip(origins, nodes, strict=True)
    )
    canvas = 2 * sum(bool(origin) for origin in origins) > work
    groups: dict[tuple[str, ...], list[DownloadEntry]] = defaultdict(list)
    for origin, node in zip(origins, nodes, strict=True):
        if origin and (canvas or origin.platform != "canvas"):
            # Moodle's groups and people are numbered separately, and Brightspace's numbers are undocumented.
            name = "" if origin.platform == "canvas" and origin.id else origin.name
            groups[origin.platform, origin.id, name].append((origin, node))
        elif not node.is_folder and COURSE_FILE.fullmatch(node.name):
            set_aside.append(_("{file}: not a student's work").format(file=node.name))
        else:
            stem = node.name if node.is_folder else PurePosixPath(without_txt(node.name, suffixes)).stem
            groups["", stem].append((Origin("", stem, file="" if node.is_folder else node.name), node))

    title = os.path.commonprefix([key[1] for key in groups if key[0] == "blackboard"])
    intake, seen = Intake([], {}, set_aside), Counter[str]()
    for entries in groups.values():
        times = sorted({origin.time for origin, _node in entries} - {""}) or [""]
        parts = [[entry for entry in entries if entry[0].time == time] for time in times[:-1]]
        parts.append([entry for entry in entries if entry[0].time in (times[-1], "")])
        student = _student(parts[-1], title[: title.rfind("_") + 1])
        if len(names := sorted({origin.name for origin, _node in entries})) > 1:
            message = _("The files of this user id carry several names: {names}.")
            student.notes.append(message.format(names=", ".join(names)))
        student.earlier_attempts = len(times) - 1
        student.key, student.submitted = unique(student.key, seen), times[-1]
        attempts = [_attempt(part, time, student.late) for part, time in zip(parts, times, strict=True)]
        intake.students.append(student)
        intake.attempts[student.key], intake.entries[student.key] = attempts, attempts[-1].entries
    return intake


def _attempt(entries: list[DownloadEntry], time: str, late: bool | None) -> RecordedAttempt:
    attempt = RecordedAttempt([(origin, node) for origin, node in entries if origin.file or node.is_folder], late=late)
    with suppress(ValueError):  # the time may be missing, or may not exist
        attempt.time = datetime.fromisoformat(time)
    return attempt


def unique(key: str, seen: Counter[str]) -> str:
    seen[key] += 1
    return key if seen[key] == 1 else unique(f"{key} #{seen[key]}", seen)


def _top_level(
    folder: FileNode, suffixes: Collection[str], assignment: str, out: Path | None, set_aside: list[str]
) -> list[FileNode]:
    nodes, out = [], out and out.resolve()
    for node in folder.children():
        if is_clutter(node.name):
            set_aside.append(_("{file}: a hidden or system file").format(file=node.name))
        elif isinstance(node, OnDisk) and node.is_folder and _is_output(node.path, out):
            set_aside.append(_("{file}: the output of `grade batch`").format(file=node.name))
        else:
            nodes.append(node)
    work = [node for node in nodes if node.is_folder or not COURSE_FILE.fullmatch(node.name)]
    if len(work) == 1 and _wraps_a_class(work[0], folder, suffixes, assignment):
        set_aside += [_("{file}: not a student's work").format(file=node.name) for node in nodes if node is not work[0]]
        return _top_level(work[0], suffixes, assignment, out, set_aside)
    return nodes


def _is_output(folder: str, out: Path | None) -> bool:
    if all(os.path.exists(os.path.join(folder, name)) for name in (".lock", "overrides.csv")) or os.path.exists(
        os.path.join(folder, "grades.sqlite")
    ):
        return True
    # Resolving a path is slow, so the name is compared first.
    return bool(out and os.path.basename(folder) in out.parts and out.is_relative_to(Path(folder).resolve()))


def _wraps_a_class(node: FileNode, parent: FileNode, suffixes: Collection[str], assignment: str) -> bool:
    """Zipping a folder puts that folder at the top of the zip. But a class may also have one student."""
    if not node.is_folder or origin_of(node.name):
        return False
    inside = [child for child in node.children() if not is_clutter(child.name)]
    word = attempt_word([child.name for child in inside])
    if any(origin_of(child.name, word) for child in inside):
        return True
    if _unrelated_files(inside, suffixes, assignment) >= (3 if isinstance(node, OnDisk) else 2):
        return True
    answers = (letters(child.name.partition(".")[0]) == letters(assignment) for child in inside if not child.is_folder)
    if isinstance(node, OnDisk) or any(answers):
        return False
    if len(inside) == 1 and parent.name != f"{node.name}.zip":
        return _wraps_a_class(inside[0], node, suffixes, assignment)
    return bool(inside)


def _unrelated_files(nodes: list[FileNode], suffixes: Collection[str], assignment: str) -> int:
    """Counts the source files that are neither named like a part of one project nor imported by another."""
    texts: dict[str, str] = {}
    for node in nodes:
        file = PurePosixPath(without_txt(node.name, suffixes))
        if len(texts) < SAMPLED and not node.is_folder and file.suffix.lower() in (*suffixes, ".ipynb"):
            with suppress(Unusable):
                texts[file.stem] = decode_text(node.read(SOURCE_BYTES)) or ""
    part = re.compile(rf"test|^(main|setup|init|old|draft|{re.escape(letters(assignment))})\d*$")
    used = {stem for stem in texts for other in texts if other != stem and _imports(texts[other], stem)}
    return sum(not part.search(letters(stem)) for stem in texts.keys() - used)


def _imports(text: str, stem: str) -> bool:
    name = re.escape(stem)
    return stem in text and bool(re.search(rf"\b(import|from|new) {name}\b|\b{name}\.[a-z]\w*\(", text))


def _student(entries: list[DownloadEntry], blackboard_title: str) -> Student:
    origin = max((origin for origin, _node in entries), key=lambda origin: origin.upload)
    identifier, name = normalize("NFC", origin.id), origin.name
    key = "_".join(filter(None, (name, identifier))) or origin.platform
    if origin.platform == "blackboard":
        username = ""
        for receipt in (node for origin, node in entries if not origin.file and not node.is_folder):
            with suppress(Unusable):
                name, username = blackboard_person(receipt.read(LONGEST_NAME))
        known = username and identifier.endswith(f"_{username}")
        key = identifier = username if known else identifier.removeprefix(blackboard_title) or identifier
    late = any(origin.late for origin, _node in entries) if origin.platform == "canvas" else None
    return Student(
        key=key,
        name=normalize("NFC", name),
        id=identifier if origin.platform else "",
        platform=origin.platform,
        platform_id=identifier,
        late=late,
    )
