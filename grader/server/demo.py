"""A made-up course, with some work already handed in, for `grade serve --demo`."""

from datetime import timedelta
from pathlib import Path

import yaml

from grader.i18n import _
from grader.intake import times
from grader.model.project import Submission
from grader.records import attempts, feedback
from grader.records.workers.work import Wish
from grader.server.site import Site

STUDENT, INSTRUCTOR = "ana", "prof"
NAMES = ("Ana", "Ben", "Cho", "Dev", "Eun", "Fay", "Gus", "Hye")
FACTORIAL = "def factorial(n):\n    if n == 0:\n        return {base}\n    {step}\n"
WORK = {
    "ben": FACTORIAL.format(base=1, step="return n * factorial(n - 1)"),
    "cho": FACTORIAL.format(base=0, step="return n * factorial(n - 1)"),
    "dev": FACTORIAL.format(base=0, step="return factorial(n - 1) * n"),
    "eun": FACTORIAL.format(base=1, step="n * factorial(n - 1)"),
    "fay": FACTORIAL.format(base=1, step="return n * factorial(n)"),
    "gus": FACTORIAL.format(base=1, step="return factorial(n - 1) * n"),
}


def write_course(folder: Path) -> Path:
    def due(days: int) -> str:
        return f"{times.now() + timedelta(days=days):%Y-%m-%d} 23:59"

    rows = (f"{name.lower()},{name} Example,{'AB'[at % 2]}\n" for at, name in enumerate(NAMES))
    (folder / "roster.csv").write_text("id,name,section\n" + "".join(rows), "utf-8")
    course = {
        "format": 1,
        "title": _("A made-up course"),
        "timezone": "UTC",
        "roster": "roster.csv",
        "late": {"percent_per_day": 10, "days": 3},
        "staff": [{"id": INSTRUCTOR, "name": "Prof. Example"}],
        "assignments": [
            {"assignment": "factorial", "due": due(-1)},
            {"assignment": "maze", "due": due(6), "weight": 2, "keep": "best", "attempts": 10},
            {"assignment": "hanoi", "due": due(13), "show_hidden": "on-release"},
        ],
    }
    file = folder / "course.yaml"
    file.write_text(yaml.safe_dump(course, sort_keys=False, allow_unicode=True), "utf-8")
    return file


def hand_in_work(site: Site) -> None:
    due = site.term.course.assignments["factorial"].due
    with site.store.writing() as db:
        for hours, (student, source) in enumerate(WORK.items(), 1):
            work, time = Submission("factorial.py", source.encode()), due - timedelta(hours=hours)
            attempt = attempts.hand_in(db, student, "factorial", work, key="", limit=None, time=time)
            feedback.ask(db, attempt.id, Wish(site.language))
