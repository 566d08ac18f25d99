"""Finds the student or the section that a member of staff has named."""

from collections import defaultdict

from grader.errors import UsageError
from grader.i18n import _
from grader.intake.matching import id_key
from grader.intake.people import Person


class Directory:
    """Finds a student by any id of the roster, or by a name that only one has."""

    def __init__(self, people: dict[str, Person]) -> None:
        self._people, self._by_alias = people, defaultdict(set)
        for student, person in people.items():
            for alias in (*person.ids, person.name):
                self._by_alias[id_key(alias)].add(student)
        self.sections = {person.section.casefold(): person.section for person in people.values() if person.section}

    def knows(self, who: str) -> bool:
        return bool(who and self._by_alias[id_key(who)])

    def student(self, who: str) -> str:
        if who in self._people:
            return who
        if not self.knows(who):
            message = _("There is no student `{who}` in the roster. Check the id, or add the student to it.")
            raise UsageError(message.format(who=who))
        found = sorted(self._by_alias[id_key(who)])
        if len(found) > 1:
            message = _("`{who}` could be any of: {students}. Write the one you mean.")
            raise UsageError(message.format(who=who, students=", ".join(found[:5])))
        return found[0]

    def section(self, name: str) -> str:
        """A spreadsheet may have turned the section 01 into 1."""
        found = [each for key, each in self.sections.items() if id_key(key) == id_key(name)]
        if not found:
            known = ", ".join(sorted(self.sections.values())) or "-"
            message = _("There is no section `{name}` in the roster. Its sections: {known}.")
            raise UsageError(message.format(name=name, known=known))
        return self.sections.get(name.casefold(), found[0])


def student_or_section(who: str, section: str, directory: Directory) -> tuple[str, str]:
    if not who:
        if not section:
            raise UsageError(_("This row names no student and no section."))
        return "", directory.section(section)
    if who.casefold() in directory.sections and not directory.knows(who):
        return "", directory.section(who)
    return directory.student(who), ""
