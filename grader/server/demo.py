"""A made-up class in mid-term, with work, marks and questions, for `grade serve --demo`."""

import time
from datetime import datetime, timedelta
from pathlib import Path
from random import Random
from typing import Any

import yaml
from sqlalchemy import Connection

from grader.i18n import _
from grader.intake import times
from grader.model.project import Submission
from grader.model.sums import StaffMark
from grader.progress import progress_bar
from grader.records import attempts, grants, marks, messages, queue
from grader.records.facts import WAITING, Extension
from grader.server.site import Site

STUDENT, ASSISTANT, INSTRUCTOR = "ana", "tutor", "prof"
NAMES = "Ana Ben Cho Dev Eun Fay Gus Hye Ida Jun Kai Lea Min Noa Oli Pia Raj Sol Tae Uma Vic Won Yun Zoe"
STUDENTS = NAMES.lower().split()
MARKED = "digits"
"""This assignment has a rubric, and most of the class has its marks."""
QUITTER, EXTENDED = STUDENTS[-2:]


def write_course(folder: Path) -> Path:
    def due(days: int) -> str:
        return f"{times.now() + timedelta(days=days):%Y-%m-%d} 23:59"

    material = _material()
    rows = (f"{student},{student.title()} Example,{'AB'[at % 2]}\n" for at, student in enumerate(STUDENTS))
    course = {
        "format": 1,
        "title": _("A made-up course"),
        "timezone": "UTC",
        "roster": "roster.csv",
        "late": {"percent_per_day": 10, "days": 5},
        "letters": {"A": 90, "B": 80, "C": 70, "D": 60, "F": 0},
        "staff": [
            {"id": INSTRUCTOR, "name": "Prof. Example"},
            {"id": ASSISTANT, "name": "Tutor Example", "role": "assistant", "sections": ["A"]},
        ],
        "assignments": [
            {"assignment": "factorial", "due": due(-17)},
            {"assignment": "gcd", "due": due(-10)},
            {"assignment": f"{MARKED}.yaml", "due": due(-3), "weight": 2},
            {"assignment": "maze", "due": due(4), "weight": 2, "keep": "best", "attempts": 10},
        ],
    }
    files = material["files"] | {
        f"{MARKED}.py": material["work"][MARKED]["correct"],
        "roster.csv": "id,name,section\n" + "".join(rows),
        "course.yaml": yaml.safe_dump(course, sort_keys=False, allow_unicode=True),
    }
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    return folder / "course.yaml"


def fill(site: Site) -> None:
    """Stores what the class has done so far. The site's queue then grades it, like any other work."""
    with site.store.writing() as db:
        for assignment, work in _material()["work"].items():
            _hand_in(db, site, assignment, work["correct"], work["mistakes"])
        extension = Extension(assignment=MARKED, student=EXTENDED, due=_to_the_minute(times.now()) + timedelta(2))
        grants.extend(db, extension, by=INSTRUCTOR)
        _mark(db, site)
        messages.add(db, MARKED, STUDENT, _("Why did I lose points for my base case?"), by=STUDENT)
        messages.add(db, MARKED, STUDENT, _("Try it with 10. How many digits does 10 have?"), by=ASSISTANT)
        messages.add(db, MARKED, STUDENTS[2], _("Could you look at my style mark again?"), by=STUDENTS[2])


def wait_for_scores(site: Site) -> None:
    """Waits until every attempt has its score. Hints follow while the site is in use."""

    def waiting() -> int:
        with site.store.reading() as db:
            return sum(count for (_assignment, state), count in queue.backlog(db).items() if state == WAITING)

    total = waiting()
    with progress_bar(_("Scores"), total, "submissions") as bar:
        while left := waiting():
            bar.update(total - left - bar.n)
            time.sleep(0.1)


def _to_the_minute(moment: datetime) -> datetime:
    return moment.replace(second=0, microsecond=0)


def _material() -> dict[str, Any]:
    material: dict[str, Any] = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text("utf-8"))
    return material


def _hand_in(db: Connection, site: Site, assignment: str, correct: str, mistakes: list[list[str]]) -> None:
    chance, due = Random(assignment), site.term.course.assignments[assignment].due
    is_open, is_first = due > times.now(), assignment == next(iter(site.assignments))
    wrong = [correct.replace(old, new) for old, new in mistakes]
    for student in STUDENTS[1:13] if is_open else STUDENTS:
        if (student == QUITTER and not is_first) or (student, assignment) == (EXTENDED, MARKED):
            continue
        first = chance.choices(wrong, range(len(wrong), 0, -1))[0]
        sources = chance.choices([[correct], [first, correct], [first]], (3, 3, 4))[0]
        hours_early = chance.uniform(1, 48) if is_open else chance.uniform(-10, 48)
        if student == STUDENT:  # her last homework has a mistake to look at
            sources, hours_early = [wrong[1], wrong[0] if assignment == MARKED else correct], 5
        for left, source in zip(range(len(sources), 0, -1), sources, strict=True):
            sent = min(due, times.now()) - timedelta(hours=hours_early, minutes=20 * left)
            work = Submission(f"{assignment}.py", source.encode())
            attempts.hand_in(db, student, assignment, work, key=str(left), limit=None, time=_to_the_minute(sent))


def _mark(db: Connection, site: Site) -> None:
    chance = Random(0)
    for at, student in enumerate(STUDENTS[:16]):
        for item, levels in site.assignments[MARKED].mark_scheme.levels.items():
            level = list(levels)[1] if student == STUDENT else chance.choices(list(levels), (4, 4, 2))[0]
            mark = StaffMark(student, item, levels[level], level=level)
            marks.add(db, MARKED, mark, by=INSTRUCTOR if at % 2 else ASSISTANT)
    marks.add(db, MARKED, StaffMark(STUDENT, comment=_("Which numbers have just one digit?"), line=2), by=ASSISTANT)
