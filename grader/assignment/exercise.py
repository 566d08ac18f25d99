"""An assignment file with everything that it names: its kind, questions, cases, checks and reference."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from copy import copy
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec.structs import replace

from grader.assignment.building import QuestionBuilder, public_first
from grader.assignment.document import Document
from grader.assignment.folder import AssignmentFolder
from grader.assignment.mentions import is_imported
from grader.assignment.packages import require_packages
from grader.assignment.private_files import files_of_hidden_cases, with_files_moved
from grader.assignment.questions import Question, question_of, split
from grader.assignment.reference import LiveReference, RecordedReference, Reference
from grader.assignment.sessions import SessionFor, open_sessions
from grader.assignment.solution import ReferenceReader
from grader.assignment.statement import TaskStatement
from grader.assignment.stubs import Stubs
from grader.assignment.validation import not_one_of, validate
from grader.errors import AssignmentError, GraderError, UsageError, suggestion
from grader.i18n import _
from grader.model.cells import numbering
from grader.model.notation import writing
from grader.model.project import Submission
from grader.model.runs import Run
from grader.model.schema import Assignment
from grader.model.verdicts import Case, Report
from grader.plugins.language import Language
from grader.plugins.parts import Kind
from grader.plugins.registry import Registry
from grader.sandbox.session import Session
from grader.trusted import blamed_on

if TYPE_CHECKING:
    from grader.assignment.recording import Recording
    from grader.feedback.record import Feedback

DEFAULT_REFERENCE = "../reference/{id}.py"
RECORDING_SUFFIX = ".expected.json"
"""The end of the name of a student copy's recording, which stands under `reference`."""

T = TypeVar("T")


class Exercise:
    assignment: Assignment
    """With several questions, only the keys that hold for the whole file mean anything here."""

    def __init__(self, file: Path, moved: dict[Path, Path] | None = None) -> None:
        """Reads and checks the assignment.

        On a cluster's worker, `moved` gives the new place of each file that the YAML names by absolute path.
        """
        self.file, self.id = file, file.stem
        self.document = Document(file)
        self._runs: dict[str, Run] = {}
        """The reference's runs so far, by case. The copies that `only` and `public` make share them."""
        with self.located():
            data = validate(self.document.data, dict[str, Any])
            self.recording = self._recording(data)
            """Only a student copy has a recording. Its reference is then an empty file in the right language."""
            self._withheld = self.recording.withheld_counts() if self.recording else Counter[str]()
            self.folder = AssignmentFolder(file, data, self.recording, moved or {})
            self.named_files = self.folder.named
            plugins = validate(data.get("plugins", ()), tuple[str, ...], "plugins")
            self.plugin_files = [self.folder.path(name, "plugins", index) for index, name in enumerate(plugins)]
            self.registry = Registry(self.plugin_files)
            self.kind = self._kind(data)
            raw = split(self.document.read_as(self.kind.schema), self.registry.checks)
            if not self.recording and all(question.heading and question.heading.bonus for question in raw):
                problem = _("Every question is a bonus, so there is no maximum. Remove `bonus` from at least one.")
                raise AssignmentError(problem, "questions", 0, "bonus")
            assignments = [question.validated(self.kind.schema) for question in raw]
            self._answers = self._reference(assignments)
            self.solution = self._answers.solution
            self.reference = self.folder.reference = self.solution.submission
            self.folder.language, self.folder.private = self.language, self.solution.private
            self._builder = QuestionBuilder(self.kind, self.registry, self.folder, self._answers, assignments[0])
            try:
                questions = self._builder.questions(raw, assignments)
            except GraderError:  # a kind may have run the reference already
                require_packages(assignments[0].imports)
                raise
            self.task = self._task(questions)
            self.private_files = files_of_hidden_cases(questions, self.reference, self.task, self.registry.suffixes)
            """The files under `files` that only hidden cases name. They become those cases' own."""
            self._set_questions([with_files_moved(question, self.private_files) for question in questions])
            if not self.recording and (self.solution.work or self.solution.stubs):
                self.stubs.require_sound()

    def _set_questions(self, questions: Iterable[Question]) -> None:
        self.questions = tuple(questions)
        if self.questions:
            self.assignment = self.questions[0].assignment
        self.cases = public_first(self.questions)

    def _task(self, questions: Sequence[Question]) -> TaskStatement:
        headings = [question.heading for question in questions if question.heading]
        return TaskStatement(self.folder, questions[0].assignment.statement, headings)

    def only(self, name: str) -> "Exercise":
        """The exercise with one of its questions."""
        chosen = [question for question in self.questions if question.name.lower() == name.lower()]
        if not chosen:
            names = [question.name for question in self.questions if question.name]
            if not names:
                raise UsageError(_("This assignment has no questions."))
            raise UsageError(_("There is no question {name}.").format(name=name) + " " + suggestion(name, names))
        part = copy(self)
        part._set_questions(chosen)
        part.task = self._task(chosen)
        part._withheld = Counter({question.name: self._withheld[question.name] for question in chosen})
        return part

    def public(self) -> "Exercise":
        """The exercise without its hidden cases, which grades as a student copy does."""
        part = copy(self)
        questions = (replace(question, cases=question.public_cases) for question in self.questions)
        part._set_questions(question for question in questions if question.cases)
        part._withheld = self._withheld + Counter(case.question for case in self.cases if case.hidden)
        return part

    @property
    def withheld(self) -> int:
        """How many hidden cases of its questions are left out."""
        return self._withheld.total()

    def question_of(self, case: Case) -> Question:
        return question_of(self.questions, case)

    @property
    def language(self) -> Language:
        """The language of the reference."""
        return self.registry.language_of(self.reference.name)

    @property
    def answer(self) -> Submission | None:
        """The work that must get full marks. For most kinds it is the reference."""
        return self.kind.answer(self.assignment, self.reference)

    def require_unsealed(self) -> None:
        """Refuses to go on if the kind keeps the reference's results and runs from students."""
        if self.kind.sealed:
            problem = _(
                "Here your tests run on a program that stays secret, so there is no replay and no student copy."
            )
            raise UsageError(problem)

    @property
    def reference_text(self) -> str:
        return self.language.text(self.reference.source)

    @property
    def languages(self) -> list[Language]:
        """The languages that work may be written in, the reference's first. A test suite takes no other."""
        others = [language for language in self.registry.languages.values() if language is not self.language]
        return [self.language] if self.assignment.suite() else [self.language, *others]

    @property
    def graded_names(self) -> set[str]:
        """The names that the cases take from the work. Empty if it runs as a whole program."""
        if self.assignment.suite():
            with suppress(UsageError):  # it has no stub
                texts = map(self.language.text, self.starting_files(self.language).values())
                return {name for text in texts for name in self.language.functions(text)}
        return {name for question in self.questions for name in question.graded_names}

    @property
    def statement(self) -> str:
        return self.task.text

    @property
    def test_files(self) -> dict[str, bytes]:
        """The files of its test suites, hidden ones too."""
        suites = {id(case.call.suite): case.call.suite for case in self.cases if case.call.suite}.values()
        return {path: data for suite in suites for path, data in suite.files.items()}

    @property
    def test_code(self) -> str:
        """The text of those that are source files. They may import more of the student's files than one."""
        language, files = self.language, self.test_files.items()
        return "\n".join(language.text(data) for path, data in files if path.endswith(language.suffixes))

    def session(self, submission: Submission) -> Session:
        return self.registry.language_of(submission.name).session(submission, self.assignment)

    def sessions(self, submission: Submission, *, shared: bool = False) -> AbstractContextManager[SessionFor]:
        language = self.registry.language_of(submission.name)
        open_one = language.shared_session if shared else partial(self.kind.session, language)
        return open_sessions(partial(open_one, submission), self.questions)

    def export(self, name: str, report: Report) -> str:
        report = replace(report, task=self.task.html)
        return self._written(report, f"The exporter {name}", self.registry.exporters[name].render)

    def feedback(self, report: Report) -> "Feedback":
        """The record to store and draw. It shows all that the report does, so redact a student's first."""
        from grader.feedback.making import feedback_of

        return self._written(report, "The page", feedback_of)

    def _written(self, report: Report, writer: str, write: Callable[[Report, Kind[Any], Assignment], T]) -> T:
        notation = self.registry.languages[report.language].notation
        with blamed_on(writer), writing(notation), numbering(report.listing):
            return write(self.with_assignments(report), self.kind, self.assignment)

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

    def stub(self, language: Language) -> str:
        """The text of the main starting file."""
        return language.text(self.starting_files(language)[self.stub_name(language)])

    def starting_files(self, language: Language) -> dict[str, bytes]:
        return self.stubs.files(language)

    def stub_name(self, language: Language) -> str:
        return self.stubs.name(language)

    @property
    def stubs(self) -> Stubs:
        return Stubs(self.id, self.questions, self.solution, self.language, self.statement)

    @property
    def expected(self) -> tuple[Run, ...]:
        """The reference's run of each case."""
        if waiting := [case for case in self.cases if case.name not in self._runs]:
            with self.located():
                self.require_packages()
                runs = self._answers.runs(self.kind, self.questions, waiting)
            self._runs.update(zip((case.name for case in waiting), runs, strict=True))
        return tuple(self._runs[case.name] for case in self.cases)

    def require_packages(self) -> None:
        """Refuses to go on if a needed package is missing.

        On their own computer, a student can do without a package that only the solution uses.
        """
        imports: Sequence[str] = self.assignment.imports
        if self.recording:
            given = "\n".join([self.test_code, *map(self.language.text, self.assignment.helper_files().values())])
            imports = [name for name in imports if is_imported(name, given)]
        require_packages(imports, (check for question in self.questions for _use, check, _options in question.checks))

    @property
    def solved_cases(self) -> list[tuple[Case, Run]]:
        """Each case with the reference's run of it."""
        return [(_with_its_draws(case, run), run) for case, run in zip(self.cases, self.expected, strict=True)]

    def solved(self, case: Case) -> Case:
        """One of its cases as `solved_cases` has it. The reference runs no other."""
        with self.located():
            return _with_its_draws(case, self._answers.runs(self.kind, self.questions, [case])[0])

    def adopted(self, case: Case, question: Question) -> Case:
        """A case that the kind made, ready to run as one of this question's."""
        return self._builder.adopted(case, question)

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

    def _reference(self, assignments: Sequence[Assignment]) -> Reference:
        if self.recording:
            return RecordedReference(self.recording, self.folder)
        first = assignments[0]
        named = dict.fromkeys([self.file.name, *first.plugins], True)
        for paths in first.files, first.given:
            names = [paths] if isinstance(paths, str) else paths if isinstance(paths, tuple) else ()
            named |= dict.fromkeys(names, False)
        with blamed_on(f"The kind {self.kind.name}"):
            for assignment in assignments:
                named |= self.kind.paths(assignment)
        name = first.reference or DEFAULT_REFERENCE.format(id=self.id)
        if not first.reference and self.folder.place(name).with_suffix("").is_dir():
            name = name if self.folder.place(name).exists() else os.path.splitext(name)[0]
        solution = ReferenceReader(self.folder, self.registry, named).read(name, first)
        return LiveReference(solution, self.registry.language_of(solution.submission.name))


def _with_its_draws(case: Case, expected: Run) -> Case:
    if case.call.draws != () or expected.draws == ():
        return case
    return replace(case, call=replace(case.call, draws=expected.draws))
