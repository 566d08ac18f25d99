"""Members of a group, who share its row in the gradebooks unless one has an override of their own."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from grader.i18n import _
from grader.intake.people import Person, Student
from grader.intake.students import unique


class GroupMember(Struct, frozen=True):
    key: str
    person: Person
    group: Student

    @property
    def stand_in(self) -> Student:
        """Returns a record by which a row of a sheet can find this member.

        The name is only a last resort, since a group may have it too.
        """
        return Student(key=self.key, ids=(*self.person.ids, self.person.name))

    def row(self, group: Student, score: float, note: str) -> Student:
        """Returns the row of a member with an override: the group's graded work under the member's own name."""
        person = self.person
        return replace(
            group,
            key=self.key,
            name=person.name,
            id="".join(person.ids[:1]),
            ids=person.ids,
            section=person.section,
            person=person,
            platform="",
            platform_id="",
            members=(),
            notes=[_("The work is that of the group {group}.").format(group=group.key)],
            sum=replace(group.sum, override=score),
            override_note=note,
        )


def members_of(students: Sequence[Student]) -> list[GroupMember]:
    """Returns the members of groups who have no row of their own."""
    seen, listed = Counter(student.key for student in students), {student.person for student in students}
    return [
        GroupMember(unique(person.ids[0] if person.ids else person.name, seen), person, group)
        for group in students
        for person in group.members
        if person not in listed
    ]


def overridden_people(students: Sequence[Student]) -> dict[Person, Student]:
    """Returns the people with an override, whose own score goes to the platform in place of their group's."""
    return {student.person: student for student in students if student.person and student.overridden}
