"""Finds the students of a download in a list of people: by the surest evidence first, and never by a guess."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct

from grader.intake.people import Person, Student
from grader.intake.tables import letters

NUMBERED = ("canvas", "moodle", "brightspace")
WORD = re.compile(r"[^\W_]+")
WORDS = 8
SHORT_NUMBER = re.compile(r"[0-9]{1,3}")
"""In a file's name, such a number is as likely to be a lab's as a student's."""


class Match(Struct, frozen=True):
    person: int
    sure: bool = True


class Matcher:
    def __init__(self, students: Sequence[Student], people: Sequence[Person], assignment: str = "") -> None:
        self._students, self._people = students, people
        self._by_id, self._by_name = self._index(_ids), self._index(lambda person: spellings(person.name))
        self._by_email = self._index(lambda person: [id_.casefold() for id_ in person.ids if "@" in id_])
        self._name_words = {word for person in people for word in _words(person.name)}
        counts = Counter(word for student in students for word in set(_words(student.name or student.key)))
        common = {word for word, count in counts.items() if count >= max(2, len(students) / 2)}
        self._boilerplate = common - self._name_words | {*_words(assignment), letters(assignment)}

    def matches(self) -> dict[int, Match]:
        """Returns the matches by the student's position. No student or person is matched twice."""
        exact = self._index(lambda person: person.ids)
        in_canvas = self._index(lambda person: [person.canvas_id])
        stages: list[Callable[[Student], Iterable[Match]]] = [
            lambda student: map(Match, in_canvas[student.platform_id]) if student.platform == "canvas" else (),
            lambda student: map(Match, {at for id_ in student.ids for at in self._by_email.get(id_.casefold(), ())}),
            lambda student: map(Match, self._with_other_id(student) & self._by_name[letters(student.name)]),
            lambda student: map(Match, self._with_id(student) & self._by_name[letters(student.name)]),
            lambda student: () if student.platform in NUMBERED else map(Match, exact[student.platform_id]),
            lambda student: () if student.platform in NUMBERED else map(Match, self._with_id(student)),
            lambda student: map(Match, self._by_name[letters(student.name or student.key)]),
            self._by_number,
            self._by_piece,
        ]
        matched: dict[int, Match] = {}
        for stage in stages:
            taken, claims = {match.person for match in matched.values()}, defaultdict(list)
            for index, student in enumerate(self._students):
                found = [] if index in matched else [match for match in stage(student) if match.person not in taken]
                if len(found) == 1 and not self._other_canvas_user(student, found[0].person):
                    claims[found[0].person].append((index, found[0]))
            matched.update(claimants[0] for claimants in claims.values() if len(claimants) == 1)
        return matched

    def candidates(self, student: Student) -> set[int]:
        """Returns everyone whose name or id is in the student's."""
        name = student.name or student.key
        pieces = [piece for piece, _rest in _pieces(name) if not SHORT_NUMBER.fullmatch(piece)]
        called = {at for piece in (name, *pieces) for at in self._called(piece)}
        return {at for at in called if not self._other_canvas_user(student, at)}

    def _other_canvas_user(self, student: Student, at: int) -> bool:
        """Where both come from Canvas, its id decides, whatever the names are."""
        theirs = self._people[at].canvas_id
        return bool(student.platform == "canvas" and student.platform_id and theirs) and theirs != student.platform_id

    def _index(self, keys: Callable[[Person], Iterable[str]]) -> dict[str, set[int]]:
        holders = defaultdict(set)
        for at, person in enumerate(self._people):
            for key in filter(None, keys(person)):
                holders[key].add(at)
        return holders

    def _with_id(self, student: Student) -> set[int]:
        return self._by_id[id_key(student.platform_id)]

    def _with_other_id(self, student: Student) -> set[int]:
        return {at for id_ in student.ids for at in self._by_id.get(id_key(id_), ())}

    def _called(self, piece: str) -> set[int]:
        return self._by_id.get(id_key(piece), set()) | self._by_name.get(letters(piece), set())

    def _conflict(self, student: Student, at: int) -> bool:
        name = self._people[at].name
        return bool(student.platform and student.name and name) and not names_agree(student.name, name)

    def _by_number(self, student: Student) -> list[Match]:
        """Matches a student by number. A platform's own number may equal someone else's student number."""
        found = (at for at in self._with_id(student) if not self._conflict(student, at))
        return [Match(at, sure=bool(self._people[at].name)) for at in found]

    def _by_piece(self, student: Student) -> list[Match]:
        """Matches by the longest id or name inside the student's name.

        It is sure if every other word is accounted for.
        """
        name, found = student.name or student.key, defaultdict[int, dict[int, Match]](dict)
        for piece, rest in _pieces(name):
            for at in self._called(piece):
                person = self._people[at]
                odd = set(rest) - self._boilerplate - set(_words(" ".join([person.name, *person.ids])))
                odd -= spellings(person.name)
                # `kim` at the start of `kim-j` is probably part of another login.
                whole = piece.isdigit() or name.endswith(piece) or letters(piece) in spellings(person.name)
                likely = whole and not SHORT_NUMBER.fullmatch(piece) and odd.isdisjoint(self._name_words)
                if (likely or not odd) and letters(piece) not in self._boilerplate and not self._conflict(student, at):
                    found[len(piece)][at] = Match(at, sure=not odd)
        return list(found[max(found, default=0)].values())


def names_agree(one: str, other: str) -> bool:
    """Tells whether two names may be one person's.

    Their order may differ, and a middle name or spaces may be missing.
    """
    fewer, more = sorted((_words(one), _words(other)), key=len)
    if len(fewer) == 1 and sum(word in fewer[0] for word in more if len(word) > 1) > 1:
        return True
    shared = len(set(fewer) & set(more))
    return shared >= min(2, len(fewer) or 1) or not spellings(one).isdisjoint(spellings(other))


def id_key(identifier: str) -> str:
    """A spreadsheet may have dropped the zeros of 00417, and a program may have written it as 417.0."""
    identifier = re.sub(r"^([0-9]+)[.,]0+$", r"\1", identifier)
    return identifier.lstrip("0") or "0" if identifier.isdigit() else identifier.casefold()


def spellings(name: str) -> set[str]:
    """Platforms differ on whether the surname comes first."""
    words = name.replace(",", " ").split()[:WORDS]
    return {letters("".join(words[at:] + words[:at])) for at in range(len(words))}


def _ids(person: Person) -> set[str]:
    """Returns a person's ids, with the first half of an email address and the number in `Participant 7315`."""
    return {id_key(form) for id_ in person.ids for form in (id_, re.sub(r"@.*|^\D+ (?=\d+$)", "", id_))}


def _words(name: str) -> list[str]:
    return [letters(word) for word in WORD.findall(name)]


def _pieces(name: str) -> list[tuple[str, list[str]]]:
    """Returns every run of whole words, with the words around it, to find `ada-ok` in the repository `maze-ada-ok`."""
    spans, words = list(WORD.finditer(name))[:WORDS], _words(name)
    return [
        (name[spans[first].start() : spans[last].end()], words[:first] + words[last + 1 :])
        for first in range(len(spans))
        for last in range(first, len(spans))
    ]
