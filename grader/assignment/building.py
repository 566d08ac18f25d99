"""Has the kind make each question's cases, and finds the checks that the question names."""

import builtins
import re
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from grader.assignment.folder import AssignmentFolder
from grader.assignment.questions import Question, RawQuestion
from grader.assignment.reference import Reference
from grader.assignment.solution import starting_file
from grader.assignment.validation import not_one_of, validate
from grader.errors import AssignmentError, UsageError
from grader.i18n import _
from grader.model.calls import free_names
from grader.model.schema import Assignment, CheckUse
from grader.model.verdicts import Case
from grader.plugins.parts import Check, Kind
from grader.plugins.registry import Registry
from grader.trusted import blamed_on


class QuestionBuilder:
    def __init__(
        self, kind: Kind[Any], registry: Registry, folder: AssignmentFolder, reference: Reference, first: Assignment
    ) -> None:
        """The keys that hold for the whole file are read from the `first` question."""
        self._kind, self._registry, self._folder, self._reference = kind, registry, folder, reference
        self.given = folder.texts(first.given, "given")
        """The text of each file under `given`."""
        try:
            self._given_languages = {name: registry.language_of(name) for name in self.given}
        except UsageError as error:
            raise AssignmentError(str(error), "given") from None

    def questions(self, raw: Sequence[RawQuestion], assignments: Sequence[Assignment]) -> list[Question]:
        questions = list(map(self._question, raw, assignments))
        cases = self._reference.named(_with_unique_names(public_first(questions)))
        return [
            replace(question, cases=tuple(case for case in cases if case.question == question.name))
            for question in questions
        ]

    def adopted(self, case: Case, question: Question) -> Case:
        solution = self._reference.solution
        if case.call.script:
            given = [*self.given.values(), *self._given_sources.values()]
            case = _with_needs(case, self._student_names, "\n".join(given))
        if solution.work and case.call.form != "test":
            homes, names = self._reference.homes, (*case.call.function, *case.call.needs)
            case = replace(case, call=replace(case.call, homes={name: homes[name] for name in names if name in homes}))
        return replace(case, question=question.name)

    @cached_property
    def _student_names(self) -> set[str]:
        """The names that the reference defines and `given` does not."""
        given = (language.defines(self.given[name]) for name, language in self._given_languages.items())
        return set(self._reference.homes).difference(*given)

    @cached_property
    def _given_sources(self) -> dict[str, str]:
        """The text of each source file that a project gives."""
        language, given = self._folder.language, self._reference.solution.given
        return {path: language.text(data) for path, data in given.items() if path.endswith(language.suffixes)}

    def _with_its_start(self, assignment: Assignment) -> Assignment:
        """A project that runs as a program, with the path of the file that starts it under `main`."""
        solution = self._reference.solution
        sources = dict.fromkeys(solution.work, "") | self._folder.language.listing(solution.submission).files
        sources = {path: text for path, text in sources.items() if path in solution.work} | self._given_sources
        suffixes = self._folder.language.suffixes
        main = starting_file(assignment.main, {path: text for path, text in sources.items() if path.endswith(suffixes)})
        return replace(assignment, main=main)

    def _question(self, raw: RawQuestion, assignment: Assignment) -> Question:
        kind, folder = self._kind, self._folder
        solution = self._reference.solution
        files: dict[str, Any] = solution.given | folder.texts(assignment.files, "files") | self.given
        assignment = replace(assignment, files=files, work=solution.work)
        if self.given:
            assignment = replace(assignment, given=self.given)
        if folder.recording:  # a language can then tell what the reference was written in
            assignment = replace(assignment, reference=folder.reference.name)
        with raw.placed(), blamed_on(f"The kind {kind.name}"):
            assignment = kind.prepare(assignment, folder.within(raw))
            cases = kind.cases(assignment)
            kind.require_case_count(len(cases))
            _require_different_names(cases)
            if solution.work and any(case.call.form == "program" for case in cases):
                assignment = self._with_its_start(assignment)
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
    """Puts its question's name before that of a case whose name an earlier case has."""
    taken, renamed = set(), []
    for case in cases:
        renamed.append(replace(case, name=f"{case.question}: {case.name}") if case.name in taken else case)
        taken.add(case.name)
    return tuple(renamed)


def _with_needs(case: Case, graded: Collection[str], given_text: str) -> Case:
    """Notes which names in a case's code are the student's: those that the reference defines and `given` does not.

    The rest never come from the submission, so a student's own `list` or `sorted` cannot change what a case means.
    """
    call = case.call
    names = [name for name in free_names(call.script) if name not in call.globals]
    key = (*case.key, "session" if call.form == "session" else "call")
    for name in names:
        known = name in graded or name in call.function or name == "_" or hasattr(builtins, name)
        if not known and not re.search(rf"\b{name}\b|import +\*", given_text):
            problem = _("Neither the reference nor `given` defines `{name}`. If it is text, put quotes around it.")
            raise AssignmentError(problem.format(name=name), *key)
    needs = tuple(name for name in names if name in graded or name in call.function)
    if not needs:
        raise AssignmentError(_("This case uses nothing that the student writes."), *key)
    return replace(case, call=replace(call, needs=needs, function=call.function or needs[:1]))
