"""Writes assignments of `kind: tests`, and grades work on them."""

import textwrap
from pathlib import Path

from grader import grade
from grader.assignment.exercise import Exercise

HEAD = "format: 1\ntitle: Suite\nkind: tests\n"


def write(folder, files):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(textwrap.dedent(text), "utf-8")
    return Path(folder)


def assignment(keys, files, hints="none"):
    write("task", files | {"task.yaml": f"{HEAD}hints: {hints}\n{textwrap.dedent(keys)}"})
    return Exercise(Path("task/task.yaml").absolute())


def hand_in(files, named=""):
    """Grades a new folder with these files, or the one file in it that is `named`."""
    folder = write(f"student{len(list(Path().glob('student*')))}", files)
    return grade(folder / named, "task/task.yaml")


def passes(report):
    return [result.passed for result in report.results]
