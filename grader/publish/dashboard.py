"""index.html: the class at a glance, for the instructor."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote

from markupsafe import Markup
from msgspec import Struct

from grader.feedback.templating import environment
from grader.i18n import _, localised
from grader.intake.people import Student
from grader.model.results import StoredFinding
from grader.model.sums import BY_CAUSE, BY_FIX, number
from grader.publish.gradebook import Gradebook

HERE = Path(__file__).parent
FOLDERS = (HERE / "templates", HERE / "static")
BINS = 10
FIRST_ROWS = 200
"""On screen, more rows than this wait for a search or a click, which keeps a huge class quick."""


class Links(Struct, frozen=True):
    """The addresses of a student's pages. They have no `#` part, since that carries the filter."""

    staff: Callable[[Student], str]
    student: Callable[[Student], str] | None = None


class CauseGroup(Struct, frozen=True):
    """The students with one root cause, or with one fix, in one question."""

    name: str
    """This is the name by which marks.csv addresses the group."""
    question: str
    title: str
    count: int
    example: Student
    mistake: StoredFinding
    """This is the mistake of the example student."""

    @property
    def code(self) -> str:
        return self.mistake.code

    @property
    def excerpt(self) -> tuple[tuple[int, str], ...]:
        return _excerpt(self.example, self.mistake)


def causes(students: list[Student]) -> list[CauseGroup]:
    """Groups the class by root cause, the commonest first."""
    return _grouped(students, _cause_group, lambda mistake: mistake.title or mistake.code)


def fixes(students: list[Student]) -> list[CauseGroup]:
    """Groups the class by the small change that was run and made their work pass, the commonest first."""
    return _grouped(students, _fix_group, lambda mistake: _fix_group(mistake).removeprefix(BY_FIX))


def _cause_group(mistake: StoredFinding) -> str:
    return BY_CAUSE + mistake.code


def _fix_group(mistake: StoredFinding) -> str:
    return BY_FIX + mistake.fix.summary if mistake.fix and mistake.fix.summary else ""


def _grouped(
    students: list[Student], name_of: Callable[[StoredFinding], str], title_of: Callable[[StoredFinding], str]
) -> list[CauseGroup]:
    members = defaultdict(list)
    for student in students:
        for mistake in student.verdict.root_causes if student.verdict else ():
            if name := name_of(mistake):
                members[name, mistake.question].append((student, mistake))
    groups = []
    for (name, question), pairs in members.items():
        title = statistics.mode(title_of(mistake) for _student, mistake in pairs)
        # The clearest example has the usual form of the mistake, a line to point at, and no other mistake.
        example, mistake = min(
            (pair for pair in pairs if title_of(pair[1]) == title),
            key=lambda pair: (not _excerpt(*pair), len(pair[0].verdict.findings) if pair[0].verdict else 0),
        )
        groups.append(CauseGroup(name, question, title, len(pairs), example, mistake))
    return sorted(groups, key=lambda group: (-group.count, group.name, group.question))


def _excerpt(student: Student, mistake: StoredFinding) -> tuple[tuple[int, str], ...]:
    """A verdict keeps the lines around its first finding only."""
    return student.verdict.excerpt if student.verdict and student.verdict.findings[0] is mistake else ()


def tags(student: Student) -> list[list[str]]:
    """Returns the filters that a student passes.

    Each is a control's name and value, then the question that it holds in.
    """
    found = [["late", "1"]] if student.late else []
    if student.needs_attention:
        found.append(["attention", "1"])
    found += [["section", section] for section in _sections(student)]
    if student.missing:
        found.append(["group", "missing"])
    if student.ungraded:
        found.append(["group", "ungraded"])
    if student.to_mark:
        found.append(["mark", "1"])
    if verdict := student.verdict:
        found += [
            ["question", question.name]
            for question in verdict.questions
            if question.cause or question.score < question.max_score
        ]
        for mistake in verdict.root_causes:
            names = filter(None, (_cause_group(mistake), _fix_group(mistake)))
            found += [["group", name, mistake.question] for name in names]
    return found


def _sections(student: Student) -> set[str]:
    return {student.section, *(member.section for member in student.members)} - {""}


def _search_words(student: Student) -> str:
    """Returns the names and ids that a search should find, though the student's row may not show them."""
    of_members = [word for member in student.members for word in (member.name, *member.ids)]
    return " ".join(dict.fromkeys([student.key, student.platform_id, *student.ids, *of_members]))


def histogram(scores: list[float], max_score: float) -> list[tuple[str, int]]:
    """Returns each bin's lower edge and count. Full marks have a bin of their own."""
    counts = Counter(min(int(BINS * score / max_score + 1e-9), BINS) for score in scores)
    return [(number(max_score * at / BINS), counts[at]) for at in range(BINS + 1)]


def _question_means(students: list[Student]) -> list[tuple[str, float, float]]:
    """Returns each question's name, mean score and maximum."""
    scores = defaultdict(list)
    for student in students:
        if student.verdict:
            for question in student.verdict.questions:
                scores[question.name, question.max_score].append(question.score)
    return [(name, statistics.fmean(earned), most) for (name, most), earned in scores.items()]


def _why_unscored(student: Student) -> str:
    if student.verdict:
        return _("Marking is not finished")
    if student.handed_in:
        return _("Could not be graded") if student.ungraded else _("Too late")
    return _("Missing") if student.missing else _("Not due yet") if student.not_due else _("excused")


def render_dashboard(
    book: Gradebook, links: Links, menu: str = "", markers: Mapping[str, list[str]] = {}
) -> Iterator[str]:
    """Yields the page in pieces. `menu` is the site's HTML, where the site serves the page.

    `markers` has the names of those who have a student's work open.

    Its one script and one style are the same for every class, so a policy can name them.
    """
    students = book.students
    verdicts = [student.verdict for student in students if student.verdict]
    scores = [student.score for student in students if student.score is not None]
    failures = Counter(at for verdict in verdicts for at in verdict.failed)
    cases = [(case, len(verdicts) - failures[at]) for at, case in enumerate(book.exercise.cases)]
    template = environment(*FOLDERS).get_template("dashboard.html")
    return template.generate(
        top=Markup(menu),
        served=bool(menu),
        book=book,
        links=links,
        title=localised(book.exercise.assignment.title),
        markers=markers,
        scored=len(scores),
        unscored=Counter(_why_unscored(student) for student in students if student.score is None),
        graded=len(verdicts),
        full_marks=sum(score >= book.max_score for score in scores),
        median=statistics.median(scores) if scores else None,
        mean=statistics.fmean(scores) if scores else None,
        bins=histogram(scores, book.max_score),
        questions=_question_means(students),
        causes=causes(students),
        fixes=fixes(students),
        cases=sorted(cases, key=lambda entry: entry[1]),
        sections=sorted({section for student in students for section in _sections(student)}),
        unprotected=sorted({name for verdict in verdicts for name in verdict.unprotected}),
        first_rows=FIRST_ROWS,
        figure=number,
        tags=tags,
        search_words=_search_words,
    )


def write_dashboard(book: Gradebook, stream: IO[bytes]) -> None:
    links = Links(lambda student: _address(book.detail(student)), lambda student: _address(book.page(student)))
    stream.writelines(piece.encode(errors="replace") for piece in render_dashboard(book, links))


def _address(path: str) -> str:
    return quote(path, errors="replace")


def navigation(student: Student, dashboard: str) -> Markup:
    """Returns the links at the top of a staff page: to the dashboard, and to the next and previous students."""
    template: Any = environment(*FOLDERS).get_template("navigation.html").module
    html: Markup = template.navigation(student, dashboard)
    return html
