"""Reads an assignment's table of teams."""

from collections import defaultdict
from pathlib import Path

from msgspec import Struct

from grader.course.directory import Directory
from grader.errors import UsageError
from grader.i18n import _
from grader.intake.matching import id_key
from grader.intake.sheets import SheetRow, plain_rows

HEADINGS = ("student", "team")
BY_TEAM = "team:"
"""Where a table or a form asks for a student, `team:Red` names each member of a team."""


class Team(Struct, frozen=True, gc=False):
    name: str
    """This is empty for a student who works alone."""
    members: tuple[str, ...]
    names: dict[str, str] = {}
    """Each member's name, by id."""


Teams = dict[str, Team]
"""Each student's team in one assignment."""


def read_teams(file: Path, directory: Directory) -> Teams:
    """Each student's team. Whoever has no row, or no team in it, works alone and is left out."""
    placed: dict[str, SheetRow] = {}
    for row in plain_rows(file, HEADINGS):
        with row.blamed():
            student = directory.student(row.cells["student"])
        earlier = placed.setdefault(student, row)
        if _key(earlier.cells["team"]) != _key(row.cells["team"]):
            problem = _("{who} is in another team on line {line}. Keep one of the two.")
            raise row.error(problem.format(who=student, line=earlier.line))
    members = defaultdict(list)
    for student, row in placed.items():
        if row.cells["team"]:
            members[_key(row.cells["team"])].append(student)
    teams = (
        Team(placed[ids[0]].cells["team"], tuple(ids), {id_: directory.names[id_] for id_ in ids})
        for ids in members.values()
    )
    return {student: team for team in teams for student in team.members}


def members_named(who: str, teams: Teams) -> tuple[str, ...]:
    """Returns the members of a team that is named as in `team:Red`, and nobody for any other text."""
    if not who.casefold().startswith(BY_TEAM):
        return ()
    name = who[len(BY_TEAM) :].strip()
    for team in teams.values():
        if _key(team.name) == _key(name):
            return team.members
    problem = _("This assignment has no team `{name}`. Copy its name from the table of teams.")
    raise UsageError(problem.format(name=name))


def _key(name: str) -> str:
    """What a team's name is compared by.

    A spreadsheet may have turned the team 01 into 1, and a phone may have added a full stop.
    """
    return id_key(name.rstrip(".") or name)
