"""Finds the student or the section that a member of staff has named."""

from collections import defaultdict
from collections.abc import Sequence

from grader.errors import UsageError
from grader.i18n import _
from grader.intake.matching import id_key
from grader.intake.people import Student


class Directory:
    """Finds a student by their cell in grades.csv, or by an id or a name that only one has."""

    def __init__(self, students: Sequence[Student]) -> None:
        self.names = {student.key: student.name or student.key for student in students}
        self._by_alias, self._by_other_id = defaultdict(set), defaultdict(set)
        for student in students:
            for alias in filter(None, (student.key, student.id, student.platform_id, student.name)):
                self._by_alias[id_key(alias)].add(student.key)
            for alias in student.ids:
                self._by_other_id[id_key(alias)].add(student.key)
        self.sections = {student.section.casefold(): student.section for student in students if student.section}

    def knows(self, who: str) -> bool:
        return id_key(who) in self._by_alias or id_key(who) in self._by_other_id

    def student(self, who: str) -> str:
        if who in self.names:
            return who
        if not self.knows(who):
            message = _("There is no student `{who}`. Copy their id from the roster or from grades.csv.")
            raise UsageError(message.format(who=who))
        found = sorted(self._by_alias.get(id_key(who)) or self._by_other_id[id_key(who)])
        if len(found) > 1:
            message = _("`{who}` could be any of: {students}. Write the one you mean.")
            raise UsageError(message.format(who=who, students=", ".join(found[:5])))
        return found[0]

    def section(self, name: str) -> str:
        """The section of this name. A spreadsheet may have turned the section 01 into 1."""
        found = [section for key, section in self.sections.items() if id_key(key) == id_key(name)]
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
