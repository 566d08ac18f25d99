"""What the forms of the marking page do to a student's marks."""

from collections.abc import Callable, Sequence

from flask import abort, request
from msgspec.structs import replace
from sqlalchemy import Connection

from grader.course.marks import FROM_GROUP, check_reserved, groups_of, typed_mark
from grader.course.standing import Standing
from grader.errors import UsageError
from grader.i18n import _
from grader.model.sums import StaffMark, number
from grader.records import attempts, marks
from grader.records.facts import StoredMark
from grader.server.access import STAFF, visitor
from grader.server.site import site

FIELDS = ("target", "item", "points", "level", "comment", "file", "line", "mark", "version", "final")


def groups_in(standing: Standing, *, translated: bool = True) -> list[str]:
    return list(groups_of(standing.counted.verdict if standing.counted else None, translated=translated))


def newest_of(standing: Standing) -> int:
    return max((assessed.attempt.id for assessed in standing.attempts), default=0)


def marks_of(db: Connection, student: str, standing: Standing) -> list[StoredMark]:
    """Returns a student's own marks and those of their groups, with any that leave them out."""
    targets = {student, *groups_in(standing), *(mark.target for mark in standing.sum.marks)}
    given = marks.all_marks(db, assignment=standing.rules.homework.id)
    return [stored for stored in given if stored.mark.target in targets or student in stored.excepted]


def points_for(item: str, given: Sequence[StoredMark]) -> list[StoredMark]:
    """Returns the marks that make up an item's value. Only a sheet, or an earlier release, gives more than one."""
    return [
        stored for stored in given if stored.mark.item.casefold() == item.casefold() and stored.mark.points is not None
    ]


def versions(given: Sequence[StoredMark]) -> str:
    return " ".join(f"{stored.id}.{stored.version}" for stored in given)


class MarkForm:
    """One form that was sent. Each action raises UsageError to refuse it, and the caller then rolls back."""

    def __init__(self, db: Connection, student: str, standing: Standing, typed: dict[str, str]) -> None:
        self._db, self._student, self._standing, self._typed = db, student, standing, typed
        self._assignment, self._mark_scheme, self._by = (
            standing.rules.homework.id,
            standing.rules.mark_scheme,
            visitor().id,
        )
        self._work = _work_in(standing)
        self.group = ""
        """The group whose mark the action changed."""
        self.excepted: frozenset[str] = frozenset()
        self.passed_over: list[str] = []
        """The teammates who keep a mark of their own, or whom this marker may not mark."""

    def give(self) -> None:
        """Sets the one value of an item of `by_hand`."""
        self._require_newest()
        item = self._mark_scheme.item(self._typed["item"])
        if not item:
            raise UsageError(_("This item is no longer in the assignment."))
        if any(stored.for_group for stored in points_for(item, marks_of(self._db, self._student, self._standing))):
            raise UsageError(_(FROM_GROUP).format(item=item))
        cells = self._typed | {"item": item} | ({"points": ""} if self._typed["level"] else {})
        mark, before = typed_mark(self._student, cells, self._mark_scheme), self._points(self._student, item)
        self._check_reserved([mark])
        if versions(before) != request.form.get("versions", "") and _values(before) != [(mark.points, mark.level)]:
            raise marks.Conflict(before[-1] if before else None)

        def give_to(student: str) -> None:
            theirs = self._points(student, item)
            if student != self._student and _values(theirs) not in ([], _values(before), [(mark.points, mark.level)]):
                raise marks.Conflict(theirs[0])
            self._replace(theirs, replace(mark, target=student))

        give_to(self._student)
        self._for_teammates(give_to)

    def save(self) -> None:
        """Adds or changes a comment, other points, or a final score."""
        self._require_newest()
        edited = self._edited()
        mark, out_of = self._typed_mark(edited)
        self._claim(edited.mark.target if edited else "", mark.target)
        self._write(edited, mark, out_of)
        if not self.group:
            self._for_teammates(lambda mate: self._write(self._twin(edited, mate), replace(mark, target=mate), out_of))

    def remove(self) -> None:
        edited = self._edited() or abort(400)
        self._claim(edited.mark.target)
        self._remove(edited)
        if not self.group:
            self._for_teammates(lambda mate: self._remove(self._twin(edited, mate) or edited))

    def set_excepted(self, excepted: bool) -> None:
        edited = self._edited()
        if not (edited and edited.for_group):
            abort(400)
        marks.set_excepted(self._db, edited, self._student, excepted, by=self._by)

    def _typed_mark(self, edited: StoredMark | None) -> tuple[StaffMark, float | None]:
        typed, total = self._typed, self._standing.sum
        target = typed["target"] or self._student
        if target not in (self._student, *groups_in(self._standing), edited and edited.mark.target):
            raise UsageError(_("This student is not in that group."))
        if typed["final"]:
            most = total.max_score + self._mark_scheme.bonus
            mark = typed_mark(target, typed, replace(self._mark_scheme, automatic_max=most, by_hand={}))
            if mark.points is None or mark.points < 0 or target != self._student:
                problem = _("A final score is for one student, and goes from 0 to {most}.")
                raise UsageError(problem.format(most=number(most)))
            return StaffMark(target, points=mark.points, comment=mark.comment), total.max_score
        mark = typed_mark(target, typed, self._mark_scheme)
        if mark.points is None and not mark.comment:
            raise UsageError(_("Give points, a comment, or both."))
        if mark.points and not mark.item and typed["points"][0] not in "+-\u2212\u2013":
            problem = _("These points have no item. Name one, or write +{points} for a bonus or -{points} to deduct.")
            raise UsageError(problem.format(points=number(mark.points)))
        if edited and (edited.mark.item, edited.mark.points) == (mark.item, mark.points):
            mark = replace(mark, level=edited.mark.level)
        return mark if target == self._student else replace(mark, line=None, file=""), None

    def _write(self, edited: StoredMark | None, mark: StaffMark, out_of: float | None) -> None:
        others = [stored for stored in self._own(mark.target) if stored != edited]
        if not edited and any((stored.mark, stored.out_of) == (mark, out_of) for stored in others):
            return  # the same form was sent twice
        if not edited and mark.points is None and self._mark_scheme.item(mark.item):
            for given in points_for(mark.item, others):  # a first comment on an item joins its points
                if marks.place_of(given.mark) == marks.place_of(mark) and not given.mark.comment:
                    edited, mark = given, replace(given.mark, comment=mark.comment)
        elif mark.points is not None and self._mark_scheme.item(mark.item):
            rest = points_for(mark.item, others)
            if rest and not (edited and points_for(mark.item, [edited])):
                raise marks.Conflict(rest[0])
            self._check_reserved([mark, *(stored.mark for stored in rest)])
        if edited:
            marks.change(self._db, edited.id, edited.version, mark, by=self._by, out_of=out_of, work=self._work)
        else:
            marks.add(self._db, self._assignment, mark, by=self._by, out_of=out_of, work=self._work)

    def _remove(self, stored: StoredMark) -> None:
        given = self._points(stored.mark.target, stored.mark.item)
        if stored in given and (rest := [other.mark for other in given if other != stored]):
            self._check_reserved(rest)
        marks.remove(self._db, stored.id, stored.version, by=self._by)

    def _replace(self, given: list[StoredMark], new: StaffMark) -> None:
        """Puts the points of `new`, or none, in the place of all that were given. Their comments stay."""
        given = given or marks.at_place(self._db, self._assignment, marks.place_of(new), False)
        if not given and new.points is not None:
            marks.add(self._db, self._assignment, new, by=self._by, work=self._work)
        for stored in given:
            points, level = (new.points, new.level) if stored is given[0] else (None, "")
            changed = replace(stored.mark, points=points, level=level)
            if points is None and not stored.mark.comment:
                marks.remove(self._db, stored.id, stored.version, by=self._by)
            elif changed != stored.mark or self._needs_confirming(stored):
                marks.write(self._db, self._assignment, stored, changed, None, self._by, self._work)

    def _needs_confirming(self, stored: StoredMark) -> bool:
        """A teammate's mark may be for other work, which counts for them under an extension."""
        if stored.predates(newest_of(self._standing)):
            return True
        return stored.work != self._work and stored.work != _work_in(
            site().term.transcript(stored.mark.target).standings[self._assignment]
        )

    def _for_teammates(self, change: Callable[[str], None]) -> None:
        for mate in self._standing.rules.team.members if "team" in request.form else ():
            if mate != self._student:
                try:
                    if not visitor().sees(mate):
                        raise UsageError(mate)
                    change(mate)
                except UsageError:
                    self.passed_over.append(mate)

    def _twin(self, stored: StoredMark | None, mate: str) -> StoredMark | None:
        """Returns a teammate's copy of a mark. It is a Conflict if they have none."""
        if not stored:
            return None
        wanted = replace(stored.mark, target=mate), stored.out_of
        for theirs in self._own(mate):
            if (theirs.mark, theirs.out_of) == wanted:
                return theirs
        raise marks.Conflict(None)

    def _claim(self, *targets: str) -> None:
        """Refuses an assistant's change to a group's marks, since a group reaches into every section."""
        self.group = next((target for target in targets if target not in ("", self._student)), "")
        if self.group and visitor().role != STAFF:
            raise UsageError(_("Only an instructor can do this."))

    def _edited(self) -> StoredMark | None:
        """Returns the mark that the form edits. It is a Conflict if that has changed since the form was shown."""
        if not self._typed["mark"]:
            return None
        given = marks_of(self._db, self._student, self._standing)
        found = next((stored for stored in given if str(stored.id) == self._typed["mark"]), None)
        if not found or str(found.version) != self._typed["version"]:
            raise marks.Conflict(found)
        self.excepted = found.excepted
        return found

    def _require_newest(self) -> None:
        work = attempts.pooled(attempts.made_by(self._db, self._standing.rules.team.members, self._assignment))
        if str(work[-1].id if work else 0) != request.form.get("newest"):
            raise UsageError(_("New work came in while you were marking. Read it below, then save again."))

    def _check_reserved(self, given: list[StaffMark]) -> None:
        check_reserved(given, self._mark_scheme.by_hand, site().term.name_of(given[0].target))

    def _own(self, target: str) -> list[StoredMark]:
        return marks.all_marks(self._db, assignment=self._assignment, target=target)

    def _points(self, student: str, item: str) -> list[StoredMark]:
        return points_for(item, self._own(student))


def _work_in(standing: Standing) -> str:
    """Names the work that the student's page shows."""
    shown = standing.awaited or standing.displayed
    return shown.attempt.work if shown else ""


def _values(given: Sequence[StoredMark]) -> list[tuple[float | None, str]]:
    return [(stored.mark.points, stored.mark.level) for stored in given]
