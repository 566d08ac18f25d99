"""Runs a made-up term with the commands of docs/teach/courses.md, checks every grade, and times the gradebook.

    python benchmarks/term.py [--rounds 3] [--distinct] [--keep DIR] [SIZE ...]

The term has ten assignments in two categories, an exam, quizzes, two sections, every rule of the course file, bonus
questions, teams, marks, a regrade, a moved deadline, a late joiner, a student who leaves, and an unopened assignment.
The check is a second calculation, in fractions, that shares no code with the grader.
Students with the same mistake hand in the same file, which is graded once, unless --distinct is given.
"""

import argparse
import contextlib
import csv
import io
import itertools
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from datetime import datetime, timedelta, timezone
from fractions import Fraction
from pathlib import Path
from zoneinfo import ZoneInfo

from scale import MEASURED

from grader.cli import main as grade

ZONE = ZoneInfo("America/New_York")
START = datetime(2021, 10, 30, 3, 59, tzinfo=timezone.utc)
"""Times are minutes after this. The term crosses the end of daylight saving."""
DAY, GRACE_DAYS, LATE_DAYS, STYLE = 24 * 60, 2, 3, 20
GRACE_MINUTES, BONUS, TEAM, EXAM = 5, 10, 3, 60
QUIZZES = {"Quiz 1": 10, "Quiz 2": 10, "Quiz 3": 25}
TABLES = {"exam": EXAM, "quizzes": QUIZZES}
CATEGORIES = {"labs": (30, 1), "projects": (35, 0), "exam": (25, 0), "quizzes": (10, 1)}
"""The weight of each, and how many scores it drops."""
LETTERS = {"A": 90, "B+": 82.5, "B": 75, "C": 60, "D": 40, "F": 0}
ASSIGNMENT = """\
format: 1
title: Lab {number}
kind: function
reference: double.py
hints: none
questions:
  - name: double
    points: 100
    cases: [{{call: double(1)}}, {{call: double(2)}}, {{call: double(3)}}, {{call: double({last}), hidden: true}}]
"""
EXTRA = f"  - {{name: extra, points: {BONUS}, bonus: true, cases: [{{call: double(-7)}}]}}\n"
BODIES = ("return n + n", "return 2 * abs(n)", "return n * n", "n + n", "return double(n)", "return n +")
POINTS = {-4: (100, 75, 25, 0, 0, 0), 4: (100, 100, 25, 0, 0, 0)}
"""Of each body, by the argument of the hidden case."""


class Lab:
    def __init__(self, number: int) -> None:
        self.number, self.id, self.due = number, f"lab{number}", 7 * DAY * (number - 1)
        self.weight, self.last = 1 + number % 3, -4
        self.best, self.limit, self.style = number % 2 == 0, 2 if number % 3 == 0 else None, STYLE * (number == 2)
        self.category, self.bonus = "projects" if number % 3 == 0 else "labs", BONUS * (number % 4 in (2, 3))
        self.teams: dict[str, int] = {}
        """The number of each student's team."""
        self.attempts: dict[str, list[tuple[int, int]]] = {}
        """By student: the time and the body of each."""
        self.marks: dict[str, int] = {}
        self.extensions: dict[str, int | None] = {}
        """By student or section. None excuses."""

    def shared_attempts(self, student: str) -> list[tuple[int, int]]:
        if student not in self.teams:
            return sorted(self.attempts.get(student, []))
        first = self.teams[student] * TEAM
        members = {f"s{number:05}" for number in range(first, first + TEAM)} & self.teams.keys()
        return sorted(attempt for member in members for attempt in self.attempts.get(member, []))


def local(minutes: int, form: str = "%Y-%m-%d %H:%M") -> str:
    return (START + timedelta(minutes=minutes)).astimezone(ZONE).strftime(form)


def expected_row(
    student: str, section: str, labs: list[Lab], exam: int | None, quizzes: list[int | str]
) -> list[Fraction | str]:
    """The student's scores, categories, total and letter, from the rules as the manual states them."""
    granted = {lab: [lab.extensions[who] for who in (student, section) if who in lab.extensions] for lab in labs}
    due = {lab: max([lab.due, *filter(None, granted[lab])]) for lab in labs}
    grace, scores = GRACE_DAYS, {}
    for lab in sorted((lab for lab in labs if None not in granted[lab]), key=due.get):
        most, choices = 100 + lab.style, []
        for minutes, body in lab.shared_attempts(student)[: lab.limit]:
            on_the_clock = datetime.fromisoformat(local(minutes)) - datetime.fromisoformat(local(due[lab]))
            days = max(0, -((due[lab] - minutes) // DAY))
            days = min(days, max(1, -(-on_the_clock // timedelta(days=1))))
            days *= minutes > due[lab] + GRACE_MINUTES
            if days <= LATE_DAYS:
                penalty, bonus = Fraction(most * max(0, days - grace), 10), lab.bonus * (body == 0)
                choices.append((POINTS[lab.last][body] + bonus, penalty, min(days, grace), bonus))
        if lab.best:
            choices.sort(key=lambda choice: (choice[0] - choice[1], -choice[2]))
        scores[lab] = Fraction(0)
        if choices:
            points, penalty, spent, bonus = choices[-1]
            grace -= spent
            scores[lab] = max(Fraction(0), min(points + lab.marks.get(student, 0), most + bonus) - penalty)
    means = {} if exam is None else {"exam": Fraction(100 * exam, EXAM)}
    cells = zip(quizzes, QUIZZES.values(), strict=False)
    if taken := [Fraction(100 * points, most) for points, most in cells if isinstance(points, int)]:
        highest = sorted(taken)[CATEGORIES["quizzes"][1] :] or taken
        means["quizzes"] = sum(highest) / len(highest)
    for name, (_weight, drops) in CATEGORIES.items():
        if own := [lab for lab in scores if lab.category == name]:
            means[name] = max(
                sum(100 * scores[lab] / (100 + lab.style) * lab.weight for lab in kept)
                / sum(lab.weight for lab in kept)
                for kept in itertools.combinations(own, max(len(own) - drops, 1))
            )
    total = sum(mean * CATEGORIES[name][0] for name, mean in means.items()) / sum(CATEGORIES[name][0] for name in means)
    letter = next(letter for letter, least in LETTERS.items() if total + Fraction(1, 200) >= least)
    unopened = ""
    return [
        *(scores.get(lab, "excused") for lab in labs),
        unopened,
        *(means.get(name, "") for name in CATEGORIES),
        total,
        letter,
    ]


def write_table(file: str, rows: list[tuple[object, ...]]) -> None:
    with open(file, "w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows(rows)


def write_course(roster: dict[str, str], labs: list[Lab]) -> None:
    write_table("roster.csv", [("id", "name", "section"), *((who, f"Made-up {who}", at) for who, at in roster.items())])
    rows = [(who, lab.id, local(due) if due else "excused") for lab in labs for who, due in lab.extensions.items()]
    write_table("extensions.csv", [("student", "assignment", "due"), *rows])
    lines = [
        f"format: 1\ntitle: A made-up term\ntimezone: {ZONE.key}\nroster: roster.csv\nextensions: extensions.csv",
        f"late: {{percent_per_day: 10, days: {LATE_DAYS}}}\ngrace_days: {GRACE_DAYS}",
        f"grace_minutes: {GRACE_MINUTES}\nletters: {LETTERS}\ncategories:",
    ]
    for name, (weight, drops) in CATEGORIES.items():
        table = f", scores: {name}.csv, out_of: {TABLES[name]}" if name in TABLES else ""
        lines.append(f"  {name}: {{weight: {weight}, drop_lowest: {drops}{table}}}")
    lines.append("assignments:")
    for lab in labs:
        by_hand = f"by_hand: {{style: {lab.style}}}\n" if lab.style else ""
        Path(f"{lab.id}.yaml").write_text(
            ASSIGNMENT.format(number=lab.number, last=lab.last) + (EXTRA if lab.bonus else "") + by_hand
        )
        rules = f"weight: {lab.weight}, keep: {'best' if lab.best else 'last'}, attempts: {lab.limit or 'null'}"
        if lab.teams:
            write_table(f"{lab.id}-teams.csv", [("student", "team"), *lab.teams.items()])
            rules += f", teams: {lab.id}-teams.csv"
        times = f"opens: {local(lab.due - 14 * DAY)}, due: {local(lab.due)}"
        lines.append(f"  - {{assignment: {lab.id}.yaml, category: {lab.category}, {times}, {rules}}}")
    lines.append("  - {assignment: maze, category: projects, opens: 2999-01-01 09:00, due: 2999-02-01 23:59}")
    Path("course.yaml").write_text("\n".join(lines) + "\n")


def run(*arguments: str) -> None:
    with contextlib.redirect_stdout(io.StringIO()) as said:
        status = grade(arguments)
    assert status == 0, said.getvalue()


def file_download(lab: Lab, students: list[str], distinct: bool) -> None:
    with zipfile.ZipFile("download.zip", "w") as archive:
        for student in students:
            for minutes, body in lab.attempts.get(student, []):
                name = f"Lab_{student}_attempt_{local(minutes, '%Y-%m-%d-%H-%M-00')}_double.py"
                archive.writestr(name, f"def double(n):\n    {BODIES[body]}\n" + (f"# {name}\n" if distinct else ""))
    run("batch", "download.zip", "-a", lab.id, "--course", "course.yaml")


def play(size: int, assignments: int = 10, distinct: bool = False) -> int:
    """Runs the term in the working folder, checks its gradebook and returns the number of attempts."""
    dice, labs = random.Random(size), [Lab(number) for number in range(1, assignments + 1)]
    roster = {f"s{number:05}": ("Monday", "Friday")[number % 2] for number in range(size)}
    for lab in labs[2::3]:
        lab.teams = {student: number // TEAM for number, student in enumerate(roster) if dice.random() < 0.9}
    exam = {student: dice.randint(20, EXAM) for student in roster}
    write_table("exam.csv", [("student", "score"), *exam.items()])
    draw = random.Random(-size - 1).choice
    quizzes = {student: [draw([*range(most + 1), "", "excused"]) for most in QUIZZES.values()] for student in roster}
    write_table("quizzes.csv", [("student", *QUIZZES), *((student, *row) for student, row in quizzes.items())])
    for student in roster:
        skill, leaves = dice.uniform(1, 12), dice.randint(3, 80)
        for lab in labs[:leaves]:
            offsets = {
                dice.choice(
                    [
                        0,
                        GRACE_MINUTES,
                        GRACE_MINUTES + 1,
                        DAY,
                        DAY + 1,
                        2 * DAY + 30,
                        round(dice.gauss(-DAY, 2.5 * DAY)),
                    ]
                )
                for _ in range(dice.choice([0, 1, 1, 1, 1, 2, 2, 3]))
            }
            # Nothing says which of two teammates was first within one minute.
            offsets -= {minutes - lab.due for minutes, _body in lab.shared_attempts(student)}
            lab.attempts[student] = [
                (lab.due + offset, dice.choices(range(6), [skill, 3, 1, 0.6, 0.4, 0.2])[0])
                for offset in sorted(offsets)
            ]
            if dice.random() < 0.05:
                lab.extensions[student] = lab.due + dice.randint(1, 9) * DAY
    labs[2].extensions["Friday"] = labs[2].due + DAY
    Path("double.py").write_text(f"def double(n):\n    {BODIES[0]}\n")
    write_course(roster, labs)
    for lab in labs:
        sections = ["Monday", "Friday"] if lab.number == 1 else [""]
        for section in sections:
            file_download(lab, [student for student in roster if section in (roster[student], "")], distinct)

    first, second, third = labs[:3]
    second.marks = {student: dice.randint(0, STYLE) for student in roster}
    rows = [(student, "style", points, "Made-up comment") for student, points in second.marks.items()]
    write_table("lab2-grades/marks.csv", [("student", "item", "points", "comment"), *rows])
    second.last, first.due = 4, first.due + DAY
    roster["joiner"], first.extensions["joiner"] = "Monday", None
    third.extensions["joiner"], third.attempts["joiner"] = third.due + 20 * DAY, [(third.due + 19 * DAY, 1)]
    del roster["s00001"]
    write_course(roster, labs)
    run("course", "regrade", "course.yaml", "-a", second.id)
    file_download(third, [*roster], distinct)

    run("course", "book", "course.yaml", "--out", "term.csv")
    with open("term.csv", encoding="utf-8-sig") as stream:
        _headings, *book = csv.reader(stream)
    assert [row[0] for row in book] == list(roster)
    for student, *cells in book:
        row = expected_row(student, roster[student], labs, exam.get(student), quizzes.get(student, []))
        for cell, expected in zip(cells, row, strict=True):
            agrees = (
                cell == expected if isinstance(expected, str) else abs(Fraction(cell) - expected) <= Fraction(1, 200)
            )
            assert agrees, (student, cells, expected)
    return sum(len(each) for lab in labs for each in lab.attempts.values())


def measure(folder: Path) -> tuple[float, float, float]:
    """Seconds, CPU seconds and megabytes of one `grade course book`."""
    command = [sys.executable, "-c", MEASURED, "course", "book", folder / "course.yaml"]
    started, before = time.perf_counter(), os.times()
    said = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    return time.perf_counter() - started, cpu, float(said.splitlines()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[400, 4_000], metavar="SIZE")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--distinct", action="store_true", help="grade every attempt by itself")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder in which to leave the terms")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folders, counts = [Path(options.keep or scratch, str(size)).absolute() for size in options.sizes], []
        for size, folder in zip(options.sizes, folders, strict=True):
            folder.mkdir(parents=True)
            os.chdir(folder)
            counts.append(play(size, distinct=options.distinct))
        rounds = [[measure(folder) for folder in folders] for _ in range(options.rounds)]
    print("Every score and total agrees with the second calculation.")
    print("students   attempts   seconds   against the first   CPU seconds    MB")
    first = None
    for size, count, runs in zip(options.sizes, counts, zip(*rounds, strict=True), strict=True):
        seconds, cpu, peak = (statistics.median(each) for each in zip(*runs, strict=True))
        first = first or seconds
        print(f"{size:>8,} {count:>10,} {seconds:>9.1f} {seconds / first:>18.1f}x {cpu:>13.1f} {peak:>5.0f}")


if __name__ == "__main__":
    main()
