"""The term's page, for the staff: how the class is doing, and who needs help."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from markupsafe import Markup
from msgspec import Struct

from grader.course.assessment import EXCLUSIONS, TOO_LATE
from grader.course.standing import Standing
from grader.course.term import Term, Transcript
from grader.feedback.templating import environment
from grader.intake import times
from grader.model.sums import number
from grader.publish import dashboard

HERE = Path(__file__).parent
CAUSES = 12
STOPPED_AFTER = 2
"""A student who misses this many assignments in a row is listed as having stopped."""


class Column(Struct, frozen=True):
    """One assignment across the class. Means are percentages, of the work that has a score."""

    id: str
    title: str
    due: str
    mean: float | None
    by_section: dict[str, float | None]
    handed_in: Counter[str]


class RecurringMistake(Struct, frozen=True):
    code: str
    title: str
    by_assignment: Counter[str]
    """This counts the students who made the mistake in any attempt."""
    repeaters: int
    """This counts the students who made the mistake in more than one assignment."""


def term_page(
    term: Term, transcripts: Sequence[Transcript], link: Callable[[str, str], str], menu: str = ""
) -> Iterator[str]:
    """Draws the term's page.

    `transcripts` may hold those who have left the roster. They are listed, but are in no figure. `link` gives the
    address of a student's page in an assignment, or with no student that of its dashboard. It is empty if there is no
    such page. `menu` is the site's HTML, where the site serves the page.
    """
    enrolled = [transcript for transcript in transcripts if transcript.student not in term.former]
    totals = [transcript.total for transcript in enrolled if transcript.total is not None]
    sections = sorted({transcript.person.section for transcript in enrolled} - {""})
    template = environment(HERE / "templates", HERE / "static").get_template("term.html")
    return template.generate(
        top=Markup(menu),
        served=bool(menu),
        title=term.course.settings.title,
        now=times.shown(times.now().replace(second=0), term.course.zone),
        zone=term.course.zone,
        grace_days=term.course.settings.grace_days,
        enrolled=enrolled,
        former=[
            transcript for transcript in transcripts if transcript.student in term.former and has_records(transcript)
        ],
        median=statistics.median(totals) if totals else None,
        bins=dashboard.histogram(totals, 100),
        sections=sections,
        columns=[_column(term, id_, enrolled, sections) for id_ in term.course.assignments],
        causes=recurring(enrolled)[:CAUSES],
        stopped=[
            (transcript, missed) for transcript in enrolled if len(missed := missed_lately(transcript)) >= STOPPED_AFTER
        ],
        unfinished=sum(
            standing.status == "unfinished" for transcript in enrolled for standing in transcript.standings.values()
        ),
        noted=has_notes,
        link=link,
        letters=_letter_counts(term, enrolled),
        exclusions=EXCLUSIONS,
        when=lambda time: times.shown(time, term.course.zone),
        figure=number,
    )


def _letter_counts(term: Term, transcripts: Sequence[Transcript]) -> dict[str, int]:
    letters, given = term.course.settings.letters, Counter(transcript.letter for transcript in transcripts)
    return {letter: given[letter] for letter in sorted(letters, key=letters.__getitem__, reverse=True)}


def own_total_page(term: Term, transcript: Transcript) -> str:
    """Returns the page that shows a student how their total is made. `transcript` must be their own view."""
    template = environment(HERE / "templates").get_template("own_total.html")
    now = times.shown(times.now().replace(second=0), term.course.zone)
    return template.render(transcript=transcript, settings=term.course.settings, now=now, figure=number)


def has_notes(transcript: Transcript) -> bool:
    return any(standing.flags or standing.status == "unfinished" for standing in transcript.standings.values())


def has_records(transcript: Transcript) -> bool:
    return any(
        standing.attempts or standing.sum.marks or standing.status == "overridden"
        for standing in transcript.standings.values()
    )


def missed_lately(transcript: Transcript) -> list[str]:
    """Returns the assignments that a student has missed since they last handed in."""
    missed: list[str] = []
    for id_, standing in sorted(transcript.standings.items(), key=lambda pair: pair[1].rules.due):
        if standing.attempts or standing.status == "overridden":
            missed = []
        elif standing.status == "missing" and standing.rules.mark_scheme.max_score:  # else no download was filed yet
            missed.append(id_)
    return missed


def recurring(transcripts: Iterable[Transcript]) -> list[RecurringMistake]:
    """Returns the root causes, with those that the most students repeat first."""
    where: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    titles: dict[str, Counter[str]] = defaultdict(Counter)
    for transcript in transcripts:
        for id_, standing in transcript.standings.items():
            for graded in standing.attempts:
                for cause in graded.verdict.root_causes if graded.verdict and not graded.attempt.void else ():
                    where[cause.code][transcript.student].add(id_)
                    titles[cause.code][cause.title] += 1
    found = [
        RecurringMistake(
            code,
            titles[code].most_common(1)[0][0] or code,
            Counter(id_ for ids in students.values() for id_ in ids),
            sum(len(ids) > 1 for ids in students.values()),
        )
        for code, students in where.items()
    ]
    return sorted(found, key=lambda mistake: (-mistake.repeaters, -mistake.by_assignment.total(), mistake.code))


def _column(term: Term, id_: str, transcripts: Sequence[Transcript], sections: list[str]) -> Column:
    standings, shares = [transcript.standings[id_] for transcript in transcripts], defaultdict(list)
    for transcript, standing in zip(transcripts, standings, strict=True):
        if standing.status != "missing" and (share := standing.share) is not None:
            shares[transcript.person.section].append(100 * share)
    return Column(
        id_,
        standings[0].rules.mark_scheme.title,
        times.shown(term.course.assignments[id_].due, term.course.zone),
        _mean([share for student_shares in shares.values() for share in student_shares]),
        {section: _mean(shares[section]) for section in sections},
        Counter(map(_how_handed_in, standings)),
    )


def _how_handed_in(standing: Standing) -> str:
    if standing.status in ("missing", TOO_LATE):
        return "missing"
    if standing.status == "excused" or not (displayed := standing.displayed):
        return "other"
    return "timely" if displayed.lateness and not displayed.lateness.days else "late"


def _mean(values: list[float]) -> float | None:
    return statistics.fmean(values) if values else None
