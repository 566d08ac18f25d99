"""Has the kind make each question's cases, and finds the checks that the question names."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from grader.assignment.folder import AssignmentFolder
from grader.assignment.needs import with_needs
from grader.assignment.questions import Question, RawQuestion
from grader.assignment.validation import not_one_of, validate
from grader.errors import AssignmentError, UsageError, blamed_on
from grader.i18n import _
from grader.model.schema import Assignment, CheckUse, inherits
from grader.model.verdicts import Case
from grader.plugins.parts import Check, Kind
from grader.plugins.registry import Registry


class QuestionBuilder:
    def __init__(self, kind: Kind[Any], registry: Registry, folder: AssignmentFolder, first: Assignment) -> None:
        """The keys that hold for the whole file are read from the `first` question."""
        self._kind, self._registry, self._folder = kind, registry, folder
        self.given = folder.texts(first.given if inherits(kind.schema, "given") else (), "given")
        """The text of each file under `given`."""
        try:
            self._given_languages = {name: registry.language_of(name) for name in self.given}
        except UsageError as error:
            raise AssignmentError(str(error), "given") from None

    def questions(self, file: Path, raw: Sequence[RawQuestion], assignments: Sequence[Assignment]) -> list[Question]:
        questions = list(map(self._question, raw, assignments))
        cases = _with_unique_names(public_first(questions))
        if recording := self._folder.recording:
            cases = recording.named(file, cases)
        return [replace(each, cases=tuple(case for case in cases if case.question == each.name)) for each in questions]

    def adopted(self, case: Case, question: Question) -> Case:
        if case.call.script:
            case = with_needs(case, self._student_names, "\n".join(self.given.values()))
        return replace(case, question=question.name)

    @cached_property
    def _student_names(self) -> set[str]:
        """The names that the reference defines and `given` does not."""
        folder = self._folder
        if folder.recording:
            return {name for case in folder.recording.cases for name in case.needs}
        given = (language.defines(self.given[name]) for name, language in self._given_languages.items())
        return folder.language.defines(folder.language.text(folder.reference.source)).difference(*given)

    def _question(self, raw: RawQuestion, assignment: Assignment) -> Question:
        kind, folder = self._kind, self._folder
        assignment = replace(assignment, files=folder.texts(assignment.files, "files") | self.given)
        if self.given:
            assignment = replace(assignment, given=self.given)
        if folder.recording:  # a language can then tell what the reference was written in
            assignment = replace(assignment, reference=folder.reference.name)
        with raw.placed(), blamed_on(f"The kind {kind.name}"):
            assignment = kind.prepare(assignment, folder.within(raw))
            cases = kind.cases(assignment)
            kind.require_case_count(len(cases))
            _require_different_names(cases)
            uses = (*assignment.checks, *kind.checks(assignment))
            checks = tuple(self._check(use, index) for index, use in enumerate(uses))
            question = Question(raw.heading, assignment, (), checks)
            adopted = (replace(self.adopted(case, question), key=raw.place(case.key)) for case in cases)
            return replace(question, cases=tuple(adopted))

    def _check(self, use: CheckUse, index: int) -> tuple[CheckUse, Check, Any]:
        check = self._registry.checks.get(use.name)
        if not check:
            advice = _("A check of your own needs its file under `plugins`.")
            raise AssignmentError(f"{not_one_of('check', use.name, self._registry.checks)} {advice}", "checks", index)
        return use, check, validate(use.options, check.options, "checks", index, "options")


def public_first(questions: Sequence[Question]) -> tuple[Case, ...]:
    """The cases in the order of running, so that no public case can echo what the process saw of a hidden one."""
    return tuple(sorted((case for question in questions for case in question.cases), key=lambda case: case.hidden))


def _require_different_names(cases: Sequence[Case]) -> None:
    names = set()
    for index, case in enumerate(cases):
        if case.name in names:
            problem = _("Two cases are named `{name}`. Rename one.").format(name=case.name)
            raise AssignmentError(problem, *(case.key or ("cases", index)), "name")
        names.add(case.name)


def _with_unique_names(cases: Sequence[Case]) -> tuple[Case, ...]:
    """Two questions may each have a case named `small`. The later one then gets its question's name too."""
    taken, renamed = set(), []
    for case in cases:
        renamed.append(replace(case, name=f"{case.question}: {case.name}") if case.name in taken else case)
        taken.add(case.name)
    return tuple(renamed)
