"""What a student is told before a hand-in: all that being late costs, and why an attempt may be wasted."""

from datetime import datetime

from msgspec.structs import replace

from grader.course.standing import Standing
from grader.course.term import Transcript
from grader.i18n import _, localised
from grader.intake import times
from grader.model.results import QuestionScore, Verdict
from grader.model.runs import CODES, LOAD_FAILURES
from grader.model.sums import number
from grader.records.facts import GRADED, StoredAttempt
from grader.server.assignments import ServedAssignment
from grader.server.editing import latest, work_of
from grader.server.results import own_transcript
from grader.server.site import offered, served_assignment, site
from grader.server.uploads import UploadedWork, answers

NOT_LOADED = {CODES[reason] for reason in LOAD_FAILURES}
NEWEST = 2**31
"""No stored attempt has this id."""


def days_late(now: datetime, own: Transcript, assignment: str) -> int:
    """An extension is personal, so this is the lateness for the team's member who has the least time."""
    team = own, *_teammates(now, own, assignment)
    return max(member.standings[assignment].rules.lateness_at(now).days for member in team)


def late_cost(now: datetime, before: Transcript, assignment: str, checked: Verdict | None = None) -> list[str]:
    """Returns no sentence for work that is on time for all. `checked` is the work's verdict on the public cases."""
    standing, sentences = before.standings[assignment], _own_cost(now, before, assignment, checked)
    if standing.attempts_left != 0 and not standing.rules.lateness_at(now).too_late:
        sentences += cost_to_team(now, before, assignment)
    return sentences


def cost_to_team(time: datetime, own: Transcript, assignment: str) -> list[str]:
    costs = (_cost_to_teammate(time, teammate, assignment) for teammate in _teammates(time, own, assignment))
    return list(dict.fromkeys(sentence for cost in costs for sentence in cost))


def _teammates(now: datetime, own: Transcript, assignment: str) -> list[Transcript]:
    """Returns none before the assignment's due time, when nothing is late for anyone."""
    rules, term = own.standings[assignment].rules, site().term
    others = [id_ for id_ in rules.team.members if id_ != own.student and id_ in term.course.students]
    return [term.transcript(id_, as_student=True, now=now, of=offered()) for id_ in others if now > rules.homework.due]


def _cost_to_teammate(now: datetime, before: Transcript, assignment: str) -> list[str]:
    """Names neither the teammate nor their scores, which are their own."""
    lateness, sentences = before.standings[assignment].rules.lateness_at(now), []
    if not lateness.days:
        return []
    if lateness.too_late:
        return [_("For a teammate, that is too late to count.")]
    if lateness.percent:
        message = _("For a teammate, being late costs {percent}% of the maximum.")
        sentences.append(message.format(percent=number(lateness.percent)))
    if lateness.grace:
        sentences.append(_("Grace days that it uses of a teammate: {days}.").format(days=lateness.grace))
    if _short_of_grace(before, _at_best(now, before, assignment), assignment):
        sentences.append(_("That lowers a teammate's score in another assignment."))
    return sentences or [_("For a teammate, the work is late.")]


def _own_cost(now: datetime, before: Transcript, assignment: str, checked: Verdict | None) -> list[str]:
    standing = before.standings[assignment]
    rules, lateness = standing.rules, standing.rules.lateness_at(now)
    if not lateness.days:
        return []
    sentences = [lateness.why(times.shown(rules.due, rules.zone))]
    if lateness.too_late or standing.attempts_left == 0:
        return sentences
    if standing.counted and rules.homework.entry.keep == "last":
        sentences.append(_("It replaces your earlier attempt, even if its score is lower."))
    best = _at_best(now, before, assignment)
    for id_ in _short_of_grace(before, best, assignment):
        message = _("It takes grace days from {title}, whose score falls from {old} to {new}.")
        old, new = score_of(before.standings[id_]), score_of(best.standings[id_])
        sentences.append(message.format(title=_title(served_assignment(id_)), old=old, new=new))
    if best.grace_left != before.grace_left:
        sentences.append(_("Grace days left after this: {days}.").format(days=best.grace_left))
    after = (_supposing(now, before, assignment, checked) if checked else best).standings[assignment]
    if not checked:
        message = _("Your score can be at most {score}.")
    elif any(case.hidden for case in served_assignment(assignment).exercise.cases):
        message = _("If the hidden cases go like the public ones, your score will be {score}.")
    else:
        message = _("Your score will be {score}.")
    sentences.append(message.format(score=score_of(after)))
    if after.sum.unmarked:
        sentences.append(_("Marks by hand are added later."))
    if standing.counted:
        sentences.append(_("Now it is {score}.").format(score=score_of(standing)))
    return sentences


def grace_taken(transcript: Transcript, assignment: str) -> list[str]:
    """Names the later assignments that pay a penalty for want of the grace days which this one has used."""
    due, message = transcript.standings[assignment].rules.due, _("{title} is short of grace days, and scores {score}.")
    return [
        message.format(title=_title(served_assignment(id_)), score=score_of(other))
        for id_, other in transcript.standings.items()
        if id_ != assignment and other.rules.due >= due and other.sum.penalty
    ]


def doubts(served: ServedAssignment, standing: Standing, work: UploadedWork, checked: Verdict | None) -> list[str]:
    """Returns the reasons not to spend one of a limited number of attempts on this work."""
    if not standing.attempts_left:
        return []
    sentences = []
    if not (checked and checked.score >= checked.max_score) and (other := _meant_for(served, work, checked)):
        message = _("This looks like your work for {other}, not for {title}.")
        sentences.append(message.format(other=_title(other), title=_title(served)))
    if mistake := next((found for found in checked.shown if found.code in NOT_LOADED), None) if checked else None:
        sentences.append(_("Your code does not load.") + f" {mistake.message}")
    if receipt := receipt_for(standing, work):
        sentences.append(_("You have already handed in this work. Receipt #{id}.").format(id=receipt))
    if sentences:
        sentences.append(_("Handing in uses an attempt. Attempts left: {count}.").format(count=standing.attempts_left))
    return sentences


def receipt_for(standing: Standing, work: UploadedWork) -> int | None:
    """Returns the newest attempt's id, if it holds this work and was graded or still will be."""
    used = [assessed.attempt for assessed in standing.attempts if assessed.attempt.uses_an_attempt]
    sent = work_of(used[-1].id) if used else None
    return used[-1].id if sent and (sent.files, sent.original) == (work.files, work.original) else None


def _meant_for(served: ServedAssignment, work: UploadedWork, checked: Verdict | None) -> ServedAssignment | None:
    """Finds another assignment that the work seems meant for.

    In the editor a file has the right name whatever is pasted into it, so its code is looked for elsewhere too.
    """
    files, standings = work.submission.project, own_transcript().standings
    lacks_function = checked and any(found.code == CODES["missing"] for found in checked.shown)
    is_foreign = lacks_function or not answers(served, files)
    for other in (served_assignment(id_) for id_ in standings if id_ != served.id):
        newest = latest(standings[other.id])
        # A later assignment may start from the work of an earlier one, and then passes some cases.
        earlier = work_of(newest.attempt.id) if newest and checked and not checked.score else None
        if is_foreign and answers(other, files):
            return other
        if earlier and earlier.submission.source.split() == work.submission.source.split():
            return other
    return None


def _at_best(now: datetime, before: Transcript, assignment: str) -> Transcript:
    """Hidden cases may go better than the public ones, so the grace days are those that the best result would use."""
    points = before.standings[assignment].rules.mark_scheme.bonus
    bonus = QuestionScore("", points, points, bonus=True)
    return _supposing(now, before, assignment, Verdict(1 + points, 1, questions=(bonus,)))


def _short_of_grace(before: Transcript, after: Transcript, assignment: str) -> list[str]:
    others = (id_ for id_ in after.standings if id_ != assignment)
    return [id_ for id_ in others if after.standings[id_].grace_used < before.standings[id_].grace_used]


def _supposing(now: datetime, before: Transcript, assignment: str, verdict: Verdict) -> Transcript:
    most = before.standings[assignment].rules.mark_scheme.automatic_max
    score = (verdict.score - verdict.bonus) * most / verdict.max_score + verdict.bonus
    verdict = replace(verdict, score=round(score, 2), max_score=most)
    attempt = StoredAttempt(id=NEWEST, student=before.student, assignment=assignment, time=now, filed=now, state=GRADED)
    supposed = [replace(attempt, verdict=verdict, public=verdict)]
    return site().term.transcript(before.student, as_student=True, now=now, supposed=supposed, of=offered())


def score_of(standing: Standing) -> str:
    """Work that still awaits marks by hand has no score, so this gives its points so far."""
    total = standing.sum
    points = max(total.earned - total.penalty, 0) if standing.score is None else standing.score
    return f"{number(points)}/{number(total.max_score)}"


def _title(served: ServedAssignment) -> str:
    return localised(served.exercise.assignment.title)
