"""A bank as pytest items: one for each assignment and one for each sample."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from grader.bank.checker import Checker
from grader.bank.layout import assignment_files, default_bank
from grader.bank.log import CheckLog
from grader.errors import UsageError
from grader.feedback.text import visible


def collect(session: pytest.Session, place: Path | None) -> Iterator[pytest.Item]:
    try:
        files = assignment_files(place or default_bank())
    except UsageError as error:
        raise pytest.UsageError(str(error)) from None
    for file in files:
        yield from session.genitems(
            AssignmentFile.from_parent(session, path=file.absolute(), nodeid=f"assignments/{file.name}")
        )


class AssignmentFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        checker, name = Checker(self.path), self.path.stem
        yield CheckItem.from_parent(self, name=name, check=partial(_whole_assignment, checker))
        for sample in checker.sample_names():
            yield CheckItem.from_parent(self, name=f"{name}[{sample}]", check=partial(_sample, checker, sample))


class CheckItem(pytest.Item):
    def __init__(self, *, check: Callable[[], CheckLog], **options: Any) -> None:
        super().__init__(**options)
        self._check = check

    def runtest(self) -> None:
        log = self._check()
        self.add_report_section("call", "notes", visible("\n".join(log.notes + log.skipped)))
        if log.problems:
            pytest.fail(visible("\n".join(log.problems)), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


def _whole_assignment(checker: Checker) -> CheckLog:
    log = checker.basics()
    log.add(checker.mutants())
    return log


def _sample(checker: Checker, name: str) -> CheckLog:
    log = checker.sample(name)
    if log.skipped:
        pytest.skip(log.skipped[0])
    return log
