"""The class as a whole, and as grades.csv and grades.json. Their columns and keys are a contract."""

from typing import Any

import msgspec
from msgspec import Struct

from grader.assignment.exercise import Exercise
from grader.course.changes import ScoreChange
from grader.feedback.data import FORMAT
from grader.intake.people import PENDING, Student
from grader.intake.tables import csv_bytes, spreadsheet_safe
from grader.model.sums import number, scaled
from grader.model.verdicts import Case
from grader.publish.folder import FEEDBACK, INSTRUCTOR

COLUMNS = (
    "student", "score", "max_score", "cause", "status", "name", "id", "late", "submitted", "file", "note", "feedback",
)  # fmt: skip
MARK_KEYS = ("item", "points", "comment", "line", "stale", "file")


class Gradebook(Struct, frozen=True):
    exercise: Exercise
    max_score: float
    students: list[Student]
    file_names: dict[str, str]
    changes: list[ScoreChange] = []
    set_aside: list[str] = []

    def page(self, student: Student) -> str:
        return f"{FEEDBACK}/{self.file_names[student.key]}.html"

    def hidden_failures(self, student: Student) -> int:
        return sum(case.hidden for case in self.failed_cases(student))

    def failed_cases(self, student: Student) -> list[Case]:
        """Lists the cases that a student failed.

        Until a regrade, a verdict may name cases that have since been taken out of the assignment.
        """
        cases = self.exercise.cases
        return [cases[at] for at in student.verdict.failed if at < len(cases)] if student.verdict else []

    def detail(self, student: Student) -> str:
        return f"{INSTRUCTOR}/{self.file_names[student.key]}.html"

    def scaled(self, score: float, points: float) -> float:
        return scaled(score, self.max_score, points)

    def row(self, student: Student) -> dict[str, Any]:
        own = {"student": student.key, "max_score": self.max_score, "feedback": self.page(student)}
        return {column: own[column] if column in own else getattr(student, column) for column in COLUMNS}


def grades_csv(book: Gradebook) -> bytes:
    verdicts = (student.verdict for student in book.students if student.verdict)
    questions = list(dict.fromkeys(question.name for verdict in verdicts for question in verdict.questions))
    headings = list(COLUMNS)
    for heading in (name + suffix for suffix in ("", "_cause") for name in questions):
        headings.append(f"question {heading}" if heading in headings else heading)
    rows: list[list[Any]] = [
        [*book.row(student).values(), *_question_cells(student, questions)] for student in book.students
    ]
    return csv_bytes([_cell(value) for value in row] for row in [headings, *rows])


def _question_cells(student: Student, names: list[str]) -> list[str | float | None]:
    """Returns each question's score, then each one's cause."""
    by_name = {question.name: question for question in student.verdict.questions} if student.verdict else {}
    questions = [by_name.get(name) for name in names]
    causes = [question.cause if question else "" for question in questions]
    if student.cause == PENDING:
        causes = [cause and PENDING for cause in causes]
    return [*(question.score if question else None for question in questions), *causes]


def _cell(value: str | float | bool | None) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return spreadsheet_safe(value) if isinstance(value, str) else number(value)


def grades_json(book: Gradebook) -> bytes:
    cases = book.exercise.cases
    students = [
        book.row(student)
        | {
            "graded_score": student.verdict.score if student.verdict else None,
            "findings": student.verdict.findings if student.verdict else [],
            "failed_cases": [case.name for case in book.failed_cases(student)],
            "questions": student.verdict.questions if student.verdict else [],
            "marks": [{key: getattr(mark, key) for key in MARK_KEYS} for mark in student.sum.marks],
        }
        for student in book.students
    ]
    data = {
        "format": FORMAT,
        "assignment": book.exercise.id,
        "max_score": book.max_score,
        "cases": [{"name": case.name, "hidden": case.hidden} for case in cases],
        "students": students,
        "changes": book.changes,
        "set_aside": book.set_aside,
    }
    return msgspec.json.format(msgspec.json.encode(data), indent=2) + b"\n"
