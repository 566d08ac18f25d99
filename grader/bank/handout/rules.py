"""A course's rules inside a Gradescope autograder: hidden results, the attempt limit and lateness.

Every time comes from the submission's metadata, so running the autograder again changes nothing.
"""

from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

import msgspec
from msgspec import Struct

from grader.course.lateness import days_late, lateness
from grader.course.schema import Late
from grader.errors import GraderFault
from grader.i18n import _
from grader.model.sums import number

if TYPE_CHECKING:  # the autograder has no store
    from grader.course.term import Term

FILE, METADATA = "rules.json", "submission_metadata.json"
VISIBILITY = {"after-due": "after_due_date", "on-release": "after_published"}

Results = dict[str, Any]
"""What results.json holds."""


class CourseRules(Struct, frozen=True, kw_only=True):
    show_hidden: str
    attempts: int | None
    late: Late
    due: datetime
    """This date is used if the assignment has none on Gradescope."""
    extensions: dict[str, datetime]
    """A student's later due date, under each of their ids in lower case."""
    keep: str = "last"
    timezone: str = "UTC"
    opens: datetime | None = None
    grace: timedelta = timedelta()


class _Dates(Struct):
    due_date: datetime | None = None


class _User(Struct):
    email: str | None = None
    sid: str | int | None = None
    assignment: _Dates | None = None
    """It holds an extension given on Gradescope. The specification lacks it and `sid`, but autograders read both."""


class _Previous(Struct):
    submission_time: datetime
    score: float | None = None
    autograder_error: bool | None = None
    results: Results | None = None


class _Metadata(Struct):
    created_at: datetime
    assignment: _Dates | None = None
    users: list[_User] = []
    previous_submissions: list[_Previous] = []


class AppliedRules:
    """What the rules say about one submission."""

    def __init__(self, rules: CourseRules, metadata_file: Path) -> None:
        try:
            metadata = msgspec.json.decode(metadata_file.read_bytes(), type=_Metadata, strict=False)
        except (OSError, msgspec.DecodeError) as error:
            raise GraderFault(f"Cannot read {metadata_file}: {error}") from None
        due = _due(rules, metadata)
        self._lateness = lateness(
            days_late(metadata.created_at, due, ZoneInfo(rules.timezone), rules.grace), rules.late
        )
        self._why_late = self._lateness.why(due.astimezone(metadata.created_at.tzinfo).isoformat(" ", "minutes"))
        self._earlier = [
            earlier
            for earlier in metadata.previous_submissions
            if not earlier.autograder_error
            and earlier.submission_time < metadata.created_at
            and not (rules.opens and earlier.submission_time < rules.opens)
        ]
        # Work that belongs to no student is a trial by the staff.
        self._opens = rules.opens if rules.opens and metadata.users and metadata.created_at < rules.opens else None
        self._limit, self.visibility = rules.attempts, VISIBILITY.get(rules.show_hidden)
        self._best = max((earlier.score or 0 for earlier in self._earlier), default=0) if rules.keep == "best" else 0

    def refusal(self) -> Results | None:
        """The results to report if this work cannot count.

        They are those of the last work that did, since Gradescope keeps the newest.
        """
        if self._opens:
            notice = _("This activity is not open yet. Come back at {time}.")
            notice = notice.format(time=self._opens.isoformat(" ", "minutes"))
        elif self._lateness.too_late:
            notice = self._why_late
        elif self._limit and len(self._earlier) >= self._limit:
            notice = _("You have used all your attempts ({limit}).").format(limit=self._limit)
        else:
            return None
        last = max(self._earlier, key=lambda earlier: earlier.submission_time, default=None)
        notice += " " + (_("Your earlier result still counts.") if last else _("This work was not graded.")) + "\n\n"
        results = dict(last.results or {}) if last else {}
        extra = results.get("extra_data") or {}
        if not results.get("tests") and self.visibility:  # one test that is not shown hides the score
            results["tests"] = [{"name": _("All cases"), "visibility": self.visibility}]
        return results | {
            "score": max(last.score or 0, self._best) if last else 0,
            "output": notice + (results.get("output") or "").removeprefix(extra.get("refusal", "")),
            "output_format": "text",
            "extra_data": extra | {"refusal": notice},
        }

    def results(self, by_hand: float, whole: Results, public: Results | None = None) -> Results:
        """The results with the course's rules applied.

        `public` is given if hidden results are withheld. `by_hand` points are part of the maximum.
        """
        penalty = self._lateness.penalty(whole["extra_data"]["max_score"] + by_hand)
        if self._lateness.percent == 100:  # that takes any bonus too
            penalty = max(penalty, whole["score"])
        notices = [self._why_late] if self._why_late else []
        if penalty:
            notices.append(_("Late penalty") + f": -{number(penalty)}")
        if self._limit:
            notices.append(_("Attempt {number} of {limit}.").format(number=len(self._earlier) + 1, limit=self._limit))
        score = round(max(whole["score"] - penalty, 0), 2)
        if score < self._best:  # this goes with the full output, since it would give hidden results away
            kept = _("This attempt scores {score}. Your best score, {best}, still counts.")
            kept = kept.format(score=number(score), best=number(self._best))
            whole = whole | {"output": f"{kept}\n\n{whole['output']}"}
        results: Results = whole | {"score": max(score, self._best)}
        if public:
            notices.append(_("This score is from the public cases only. The results of the hidden cases come later."))
            # The points of the public cases are not part of the score, so only the withheld tests carry points.
            shown = [test for test in public["tests"] if "score" not in test]
            withheld = [{"name": _("All cases"), "output": whole["output"]}]
            withheld += [test for test in whole["tests"] if test not in shown]
            tests = [*shown, *(test | {"visibility": self.visibility} for test in withheld)]
            results = public | {"score": results["score"], "tests": tests}
        return results | {"output": "\n".join([*notices, "", str(results["output"])]).lstrip("\n")}


def apply_rules(bundle: Path) -> AppliedRules | None:
    """Applies the bundle's rules to this submission. None for an autograder that was exported without a course."""
    if not (bundle / FILE).exists():
        return None
    return AppliedRules(
        msgspec.json.decode((bundle / FILE).read_bytes(), type=CourseRules), bundle.absolute().parent / METADATA
    )


def rules_for(term: "Term", assignment: str) -> tuple[CourseRules, list[str]]:
    """The rules, and warnings about what Gradescope cannot follow."""
    homework = term.course.homework(assignment)
    extensions: dict[str, datetime] = {}
    unreachable: list[str] = []
    for transcript in term.enrolled(about=homework.id):
        due, ids = transcript.standings[homework.id].rules.due, transcript.person.ids
        if due > homework.due:
            extensions |= {id_.casefold(): due for id_ in ids}
            if not any("@" in id_ for id_ in ids):
                unreachable.append(transcript.student)
    released = term.released(homework.id)
    warnings = []
    if unreachable:
        warning = _("The roster has no email address for {students}. Give them their extensions on Gradescope.")
        warnings.append(warning.format(students=", ".join(unreachable)))
    if term.course.settings.grace_days:
        warnings.append(_("Gradescope sees one assignment at a time, so it does not use grace days."))
    if homework.teams_file:
        warnings.append(
            _("Gradescope has its own teams. Turn on group submission there, and have each add its members.")
        )
    rules = CourseRules(
        show_hidden="now" if released else homework.entry.show_hidden,
        attempts=homework.entry.attempts,
        late=homework.late,
        due=homework.due,
        extensions=extensions,
        keep=homework.entry.keep,
        timezone=term.course.zone.key,
        opens=homework.opens and homework.opens.astimezone(term.course.zone),
        grace=homework.grace,
    )
    return rules, warnings


def _due(rules: CourseRules, metadata: _Metadata) -> datetime:
    """The latest due date that any member of a group has."""
    dues = [(metadata.assignment or _Dates()).due_date or rules.due]
    for user in metadata.users:
        ids = (str(id_).casefold() for id_ in (user.email, user.sid) if id_)
        dues += [rules.extensions[id_] for id_ in ids if id_ in rules.extensions]
        if user.assignment and user.assignment.due_date:
            dues.append(user.assignment.due_date)
    return max(dues)
