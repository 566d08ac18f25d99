"""An assignment file with everything that it names: its kind, questions, cases, checks and reference."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from copy import copy
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from grader.assignment.document import Document
from grader.assignment.folder import AssignmentFolder
from grader.assignment.needs import with_needs
from grader.assignment.private_files import files_of_hidden_cases, with_files_moved
from grader.assignment.questions import Part, Question, split
from grader.assignment.reference import REFERENCE_BUDGET, cached_runs
from grader.assignment.submission import read_submission
from grader.assignment.validation import not_one_of, validate
from grader.diagnosis.stops import describe_stop
from grader.errors import AssignmentError, UsageError, blamed_on
from grader.i18n import Text, _, localised
from grader.model.cells import numbering
from grader.model.notation import writing
from grader.model.runs import Run
from grader.model.schema import Assignment, CheckUse, Files, Limits, inherits
from grader.model.verdicts import Case, Report, Submission
from grader.plugins.parts import Check, Kind, Language, call_on_a_grid
from grader.plugins.registry import Registry
from grader.sandbox.session import Session

if TYPE_CHECKING:
    from grader.assignment.recording import Recording

STATEMENT_SLOT = "{{statement}}"
RECORDING_SUFFIX = ".expected.json"
"""What a student copy names under `reference`."""


class Exercise:
    assignment: Assignment
    """With several questions, only the keys that hold for the whole file mean anything here."""

    def __init__(self, file: Path, moved: dict[Path, Path] | None = None) -> None:
        """`moved` is for a copy on another machine: where the files went that the YAML names by absolute path."""
        self.file, self.id = file, file.stem
        self.document = Document(file)
        self._runs: dict[str, Run] = {}
        with self.located():
            data = validate(self.document.data, dict[str, Any])
            self.recording = self._recording(data)
            """Only a student copy has one. Its `reference` is then an empty file in the right language."""
            self.withheld = self.recording.withheld if self.recording else 0
            """How many hidden cases are left out."""
            self.folder = AssignmentFolder(file, data, self.recording, moved or {})
            self.named_files = self.folder.named
            plugins = validate(data.get("plugins", ()), tuple[str, ...], "plugins")
            self.plugin_files = [self.folder.path(name, "plugins", index) for index, name in enumerate(plugins)]
            self.registry = Registry(self.plugin_files)
            self.kind = self._kind(data)
            parts = split(self.document.read_as(self.kind.schema), self.kind.schema)
            assignments = [self._assignment(part) for part in parts]
            self.reference = self.folder.reference = self._reference(assignments[0])
            self.folder.language = self.language
            self._given = self._given_files(assignments[0])
            questions = self._with_unique_names(map(self._question, parts, assignments))
            self.private_files = files_of_hidden_cases(questions, self.reference, self.registry.suffixes)
            """Those under `files` that only hidden cases name. They become those cases' own."""
            self._hold([with_files_moved(question, self.private_files) for question in questions])

    def _hold(self, questions: Iterable[Question]) -> None:
        self.questions = tuple(questions)
        if self.questions:
            self.assignment = self.questions[0].assignment
        # Public cases run first, so that none can echo what the process saw of a hidden one.
        self.cases = tuple(sorted((case for each in self.questions for case in each.cases), key=lambda c: c.hidden))

    def only(self, name: str) -> "Exercise":
        """The exercise with one of its questions."""
        chosen = [question for question in self.questions if question.name.lower() == name.lower()]
        if not chosen:
            names = ", ".join(question.name for question in self.questions)
            message = _("There is no question {name}. Choose from: {names}.")
            raise UsageError(
                message.format(name=name, names=names) if names else _("This assignment has no questions.")
            )
        part = copy(self)
        part._hold(chosen)
        return part

    def public(self) -> "Exercise":
        """The exercise without its hidden cases, which grades as a student copy does."""
        part = copy(self)
        questions = (replace(each, cases=tuple(c for c in each.cases if not c.hidden)) for each in self.questions)
        part._hold(question for question in questions if question.cases)
        part.withheld += len(self.cases) - len(part.cases)
        return part

    def question_of(self, case: Case) -> Question:
        return next((question for question in self.questions if question.name == case.question), self.questions[0])

    @property
    def language(self) -> Language:
        """The reference's."""
        return self.registry.language_of(self.reference.name)

    @property
    def graded_names(self) -> set[str]:
        """What the cases take from the work. Empty if it runs as a whole program."""
        if self.assignment.suite():
            with suppress(UsageError):  # it has no stub
                return self.language.functions(self.stub(self.language))
        return {name for case in self.cases for name in (*case.call.function, *case.call.needs)}

    @property
    def statement(self) -> str:
        """With that of each question."""
        headings = [each.heading for each in self.questions if each.heading and each.heading.statement]
        texts = [f"{localised(each.title) or each.name}: {localised(each.statement)}" for each in headings]
        return "\n\n".join(text.rstrip("\n") for text in [localised(self.assignment.statement), *texts] if text)

    def session(self, submission: Submission) -> Session:
        return self.registry.language_of(submission.name).session(submission, self.assignment)

    @contextmanager
    def sessions(self, submission: Submission) -> Iterator[Callable[[Case], Session]]:
        """Gives the session for each case. Questions with the same limits share one, which spares a compilation."""
        language, opened = self.registry.language_of(submission.name), dict[Limits, Session]()
        with ExitStack() as stack:

            def session_for(case: Case) -> Session:
                assignment = self.question_of(case).assignment
                if assignment.limits not in opened:
                    opened[assignment.limits] = stack.enter_context(language.session(submission, assignment))
                return opened[assignment.limits]

            yield session_for

    def export(self, name: str, report: Report) -> str:
        notation = self.registry.languages[report.language].notation
        with blamed_on(f"The exporter {name}"), writing(notation), numbering(report.source):
            return self.registry.exporters[name].render(self.with_assignments(report), self.kind, self.assignment)

    def with_assignments(self, report: Report) -> Report:
        return replace(report, assignments={question.name: question.assignment for question in self.questions})

    @contextmanager
    def located(self) -> Iterator[None]:
        """Give an AssignmentError its file and line."""
        try:
            yield
        except AssignmentError as error:
            if not error.file:
                error.at(self.file, self.document.line_of(error.key))
            raise

    @property
    def stubs(self) -> dict[str, Text]:
        """Those that the assignment has written out, by language."""
        stubs = self.assignment.stub
        return stubs if isinstance(stubs, dict) else {self.language.name: stubs} if stubs else {}

    def stub(self, language: Language) -> str:
        text = localised(self.stubs.get(language.name, "")) or self.made_stub(language)
        if not text:
            raise UsageError(_("{id} has no starting file for {language}.").format(id=self.id, language=language.name))
        lines = []
        for line in text.splitlines():
            margin, slot, _rest = line.partition(STATEMENT_SLOT)
            lines += [(margin + part).rstrip() for part in self.statement.strip().splitlines()] if slot else [line]
        return "\n".join(lines) + "\n"

    def made_stub(self, language: Language) -> str:
        calls = [replace(case.call, watch=None) if case.hidden else case.call for case in self.cases]
        if call_on_a_grid(calls) and all(call.signature for call in calls) and not self._given:
            return language.stub(self.id, calls)
        suites = {id(call.suite): call.suite for call in calls if call.suite}.values()
        if language is self.language and not self.recording and (suites or any(call.function for call in calls)):
            texts = [language.text(suite.files[path]) for suite in suites for path in suite.tests]
            texts += [text for call in calls for text in (*call.function, *call.needs, *call.script)]
            names = dict.fromkeys(re.findall(r"\w+", " ".join(texts)))
            if text := language.skeleton(language.text(self.reference.source), names, self._given):
                return text
        return "" if suites else language.stub(self.id, calls)

    def stub_name(self, language: Language) -> str:
        suite = self.assignment.suite()
        return suite.module.rpartition(".")[2] + language.suffixes[0] if suite else language.stub_name(self.id)

    @property
    def expected(self) -> tuple[Run, ...]:
        """The reference's run of each case."""
        if self.recording and not self._runs:
            self._runs.update(self.recording.runs())
        if waiting := [case for case in self.cases if case.name not in self._runs]:
            run_all = partial(self._run_reference, waiting)
            if any(map(self.kind.solved, waiting)):
                runs = run_all()
            else:
                runs = cached_runs(self.reference, self.language, self.questions, waiting, run_all)
            for case, run in zip(waiting, runs, strict=True):
                if case.name not in self._runs:  # it came from the cache, and the kind's rules may have changed
                    self._runs[case.name] = self._vetted(case, run)
        return tuple(self._runs[case.name] for case in self.cases)

    def _run_reference(self, cases: Sequence[Case]) -> Sequence[Run]:
        with self.sessions(self.reference) as session_for:
            for case in cases:
                run = self.kind.solved(case) or session_for(case).run(case.call, REFERENCE_BUDGET, traced=False)
                self._runs[case.name] = self._vetted(case, run)
        return [self._runs[case.name] for case in cases]

    def adopted(self, case: Case, question: Question) -> Case:
        """A case that the kind made, ready to run as one of this question's."""
        if case.call.script:
            case = with_needs(case, self._graded_names, "\n".join(self._given.values()))
        return replace(case, question=question.name)

    @cached_property
    def _graded_names(self) -> set[str]:
        if self.recording:
            return {name for case in self.recording.cases for name in case.needs}
        given = (self.registry.language_of(name).defines(text) for name, text in self._given.items())
        return self.language.defines(self.language.text(self.reference.source)).difference(*given)

    def _vetted(self, case: Case, run: Run) -> Run:
        with blamed_on(f"The kind {self.kind.name}"):
            faults = self.kind.judge(self.question_of(case).assignment, case, run, run)
        if not faults:
            return run
        stop = run.stop
        why = describe_stop(run) if stop else next(iter(faults.values()))
        where = f"{self.reference.name}:{stop.line}" if stop and stop.line else self.reference.name
        problem = _("The reference fails the case `{case}` ({where}): {why}. Fix the reference, or the case.")
        with self.located():
            raise AssignmentError(problem.format(case=case.name, where=where, why=why.rstrip(".")), "reference")

    def _recording(self, data: dict[str, Any]) -> "Recording | None":
        name = str(data.get("reference"))
        if not name.endswith(RECORDING_SUFFIX):
            return None
        from grader.assignment.recording import read

        recording = read(self.file.parent / name)
        recording.require_same_assignment(self.file, data)
        return recording

    def _kind(self, data: dict[str, Any]) -> Kind[Any]:
        kinds = self.registry.kinds
        if "kind" not in data:
            raise AssignmentError(_("The key `kind` is missing. Add one of: {kinds}.").format(kinds=", ".join(kinds)))
        if str(data["kind"]) not in kinds:
            raise AssignmentError(not_one_of("kind", data["kind"], kinds), "kind")
        return kinds[data["kind"]]

    def _assignment(self, part: Part) -> Assignment:
        with part.placed():
            assignment: Assignment = validate(part.data, self.kind.schema)
        return assignment

    def _given_files(self, assignment: Assignment) -> dict[str, str]:
        given: Files | str = assignment.given if inherits(self.kind.schema, "given") else ()
        texts = self.folder.texts(given, "given")
        try:
            return {name: text for name, text in texts.items() if self.registry.language_of(name)}
        except UsageError as error:
            raise AssignmentError(str(error), "given") from None

    def _question(self, part: Part, assignment: Assignment) -> Question:
        assignment = replace(assignment, files=self.folder.texts(assignment.files, "files") | self._given)
        if self._given:
            assignment = replace(assignment, given=self._given)
        if self.recording:  # a language can then tell what the reference was written in
            assignment = replace(assignment, reference=self.reference.name)
        with part.placed(), blamed_on(f"The kind {self.kind.name}"):
            assignment = self.kind.prepare(assignment, self.folder.within(part))
            cases = self.kind.cases(assignment)
            if not 1 <= len(cases) <= self.kind.most_cases:
                problem = _("There must be 1 to {most} cases; this has {count}.")
                raise AssignmentError(problem.format(most=self.kind.most_cases, count=len(cases)), "cases")
            for index, case in enumerate(cases):
                if any(case.name == other.name for other in cases[:index]):
                    problem = _("Two cases are named `{name}`. Rename one.").format(name=case.name)
                    raise AssignmentError(problem, *(case.key or ("cases", index)), "name")
            uses = (*assignment.checks, *self.kind.checks(assignment))
            question = Question(part.heading, assignment, (), tuple(map(self._check, uses, range(len(uses)))))
            adopted = [replace(self.adopted(case, question), key=part.place(case.key)) for case in cases]
        return replace(question, cases=tuple(sorted(adopted, key=lambda case: case.hidden)))

    def _with_unique_names(self, questions: Iterable[Question]) -> list[Question]:
        """Two questions may each have a case named `small`. A student copy keeps the names of the original."""
        found, taken = list(questions), set[tuple[str, bool]]()
        cases = []
        for case in sorted((case for question in found for case in question.cases), key=lambda case: case.hidden):
            clashes = {(case.name, False), (case.name, case.hidden)} & taken
            taken.add((case.name, case.hidden))
            cases.append(replace(case, name=f"{case.question}: {case.name}") if clashes else case)
        named = self.recording.named(self.file, cases) if self.recording else cases
        return [replace(each, cases=tuple(case for case in named if case.question == each.name)) for each in found]

    def _check(self, use: CheckUse, index: int) -> tuple[CheckUse, Check, Any]:
        check = self.registry.checks.get(use.name)
        if not check:
            advice = _("A check of your own needs its file under `plugins`.")
            raise AssignmentError(f"{not_one_of('check', use.name, self.registry.checks)} {advice}", "checks", index)
        return use, check, validate(use.options, check.options, "checks", index, "options")

    def _reference(self, assignment: Assignment) -> Submission:
        if self.recording:
            return Submission(self.id + self.recording.suffix, b"")
        file = self.folder.path(assignment.reference or f"../reference/{self.id}.py", "reference")
        try:
            return read_submission(file, self.registry.language_of(file.name))
        except UsageError as error:
            raise AssignmentError(str(error), "reference") from None
