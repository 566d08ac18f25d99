"""The text of a new course file."""

import json
import os
from datetime import date, timedelta
from pathlib import Path

from grader.course.schema import SCHEMA_FILE

EXTENSIONS = "extensions.csv"
TEMPLATE = """\
# yaml-language-server: $schema={schema}
format: 1
title: {title}
timezone: {zone}  # of every time in this course, and of the times in downloads
roster: {roster}  # a column `section` is optional

# A row gives a student, or a whole section, a later due time. Write `excused` for none at all.
extensions: {extensions}

# Each started day costs a share of the maximum. Work later than `days` does not count.
late: {{percent_per_day: 10, days: 3}}
grace_minutes: 0  # work this little late is on time
grace_days: 0  # late days in the term that cost a student nothing
drop_lowest: 0  # how many scores each student's total leaves out

# With categories, each assignment names its own, as in `category: labs`.
# categories:
#   labs: {{weight: 40, drop_lowest: 1}}
#   projects: {{weight: 60}}
# letters: {{A: 90, B: 80, C: 70, D: 60, F: 0}}

# staff: [{{id: kim, name: Professor Kim}}, {{id: lee, role: assistant, sections: [Wed]}}]
# database: postgresql://grade@localhost/course  # instead of a SQLite file beside this one

# These times are placeholders. Students get nothing of an assignment before it opens. An entry also takes:
#   teams: teams.csv         a table with the columns student and team
#   keep: best               the best attempt counts, not the last
#   attempts: 10             a limit
#   show_hidden: after-due   or on-release: when students learn which hidden cases passed
#   canvas: Lab 3 (60412)    its column in Canvas, with `points: 20` for what it is worth there
assignments:
{entries}
"""


def course_text(file: Path, roster: Path, zone: str, assignments: list[str], today: date) -> str:
    """The text of a new course file.

    An assignment is an ID or a path from the working folder. One opens each week, and is due a week later.
    """

    def from_here(path: str | Path) -> str:
        return Path(os.path.relpath(path, file.parent)).as_posix()

    entries = [
        f"  - {{assignment: {_quoted(from_here(name) if Path(name).suffix else name)}, "
        f"opens: {today + timedelta(weeks=week - 1)} 00:00, due: {today + timedelta(weeks=week)} 23:59, weight: 1}}"
        for week, name in enumerate(assignments, 1)
    ]
    return TEMPLATE.format(
        schema=SCHEMA_FILE,
        title=_quoted(file.resolve().parent.name if file.stem == "course" else file.stem),
        zone=zone,
        roster=_quoted(from_here(roster)),
        extensions=EXTENSIONS,
        entries="\n".join(entries),
    )


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
