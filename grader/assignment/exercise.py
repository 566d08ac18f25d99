"""An assignment file with everything that it names: its kind, cases, checks and reference."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from grader.assignment.document import Document, Key
from grader.assignment.submission import read_submission
from grader.assignment.validation import not_one_of, validate
from grader.errors import AssignmentError, UsageError, blamed_on
from grader.files import read_source
from grader.i18n import _, localised
from grader.model.notation import writing
from grader.model.runs import Budget, Run
from grader.model.schema import Assignment, CheckUse
from grader.model.verdicts import Case, Report, Submission
from grader.plugins.parts import Check, Kind, Language
from grader.plugins.registry import Registry
from grader.sandbox.session import Session

if TYPE_CHECKING:
    from grader.assignment.recording import Recording

REFERENCE_BUDGET = Budget(steps=20_000_000, depth=5_000)
CASES = 200
STATEMENT_SLOT = "{{statement}}"
RECORDING_SUFFIX = ".expected.json"
"""What a student copy names under `reference`."""


class Exercise:
    def __init__(self, file: Path) -> None:
        self.file, self.id = file, file.stem
        self.document = Document(file)
        self.named_files: dict[Key, Path] = {}
        """The files that the YAML names, by the key that names each: what an export must carry."""
        with self.located():
            data = validate(self.document.data, dict[str, Any])
            self.recording = self._recording(data)
            """Only a student copy has one. Its `reference` is then an empty file in the right language."""
            plugins = validate(data.get("plugins", ()), tuple[str, ...], "plugins")
            self.plugin_files = [self.beside(name, "plugins", index) for index, name in enumerate(plugins)]
            self.registry = Registry(self.plugin_files)
            self.kind = self._kind(data)
            self.assignment: Assignment = self._with_helper_files(validate(data, self.kind.schema))
            with blamed_on(f"The kind {self.kind.name}"):
                self.cases = self._cases()
                uses = (*self.assignment.checks, *self.kind.checks(self.assignment))
            self.checks = [self._check(use, index) for index, use in enumerate(uses)]
            self.reference = self._reference()

    @property
    def withheld(self) -> int:
        """How many hidden cases a student copy leaves out."""
        return self.recording.withheld if self.recording else 0

    @property
    def language(self) -> Language:
        """The reference's."""
        return self.registry.language_of(self.reference.name)

    def session(self, submission: Submission) -> Session:
        return self.registry.language_of(submission.name).session(submission, self.assignment)

    def export(self, name: str, report: Report) -> str:
        with blamed_on(f"The exporter {name}"), writing(self.registry.languages[report.language].notation):
            return self.registry.exporters[name].render(report, self.kind, self.assignment)

    @contextmanager
    def located(self) -> Iterator[None]:
        """Give an AssignmentError its file and line."""
        try:
            yield
        except AssignmentError as error:
            if not error.file:
                error.at(self.file, self.document.line_of(error.key))
            raise

    def beside(self, name: str, *key: str | int) -> Path:
        file = self.file.parent / name
        if self.recording:
            self.recording.require_same_file(file, name)
        try:
            if file.is_file():
                self.named_files[key] = file
                return file
        except OSError:  # a name too long for the system
            pass
        raise AssignmentError(f"There is no file {file}. Create it, or give its path relative to this file.", *key)

    def stub(self, language: Language) -> str:
        stubs = self.assignment.stub
        if isinstance(stubs, str):
            stubs = {self.language.name: stubs}
        text = localised(stubs.get(language.name, "")) or language.stub(self.id, [case.call for case in self.cases])
        if not text:
            raise UsageError(_("{id} has no starting file for {language}.").format(id=self.id, language=language.name))
        lines = []
        for line in text.splitlines():
            margin, slot, _rest = line.partition(STATEMENT_SLOT)
            statement = localised(self.assignment.statement).strip().splitlines()
            lines += [(margin + part).rstrip() for part in statement] if slot else [line]
        return "\n".join(lines) + "\n"

    @cached_property
    def expected(self) -> tuple[Run, ...]:
        """The reference's run of each case."""
        if self.recording:
            return self.recording.runs()
        with self.session(self.reference) as session:
            return tuple(
                self._vetted(case, session.run(case.call, REFERENCE_BUDGET, traced=False)) for case in self.cases
            )

    def knows(self, case: Case) -> bool:
        """Whether there is a right result to compare with. A student copy has one only for its own cases."""
        return not self.recording or case in self.cases

    def expected_for(self, case: Case) -> Run:
        """The reference's run of any case that this exercise `knows`."""
        if self.recording:
            if not self.knows(case):
                raise UsageError(_("This assignment takes no input of your own. Use --case."))
            return self.expected[self.cases.index(case)]
        with self.session(self.reference) as session:
            return session.run(case.call, REFERENCE_BUDGET, traced=False)

    def expected_from_own_run(self, case: Case, submission: Submission) -> Run:
        """For a case that it does not know: the student's own result, with the reference's greatest effort.

        Judged against itself, a run shows only the faults that need no reference.
        """
        longest = max(self.expected, key=lambda run: run.steps)
        with blamed_on(f"The kind {self.kind.name}"):
            budget = self.kind.budget(self.assignment, case, longest)
        with self.session(submission) as session:
            return replace(session.run(case.call, budget, traced=False), steps=longest.steps, depth=longest.depth)

    def _vetted(self, case: Case, run: Run) -> Run:
        with blamed_on(f"The kind {self.kind.name}"):
            faults = self.kind.judge(self.assignment, case, run, run)
        if not faults:
            return run
        stop = run.stop
        why = f"{stop.error or stop.reason} {stop.message}".strip() + "." if stop else next(iter(faults.values()))
        where = f"{self.reference.name}:{stop.line}" if stop and stop.line else self.reference.name
        with self.located():
            raise AssignmentError(f"The reference fails the case `{case.name}` ({where}): {why} Mend it.", "reference")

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
            raise AssignmentError(f"The key `kind` is missing. Add one of: {', '.join(kinds)}.")
        if str(data["kind"]) not in kinds:
            raise AssignmentError(not_one_of("kind", data["kind"], kinds), "kind")
        return kinds[data["kind"]]

    def _with_helper_files(self, assignment: Assignment) -> Assignment:
        if isinstance(assignment.files, dict):
            return assignment
        texts = {}
        for index, name in enumerate(assignment.files):
            file = self.beside(name, "files", index)
            if file.name in texts:
                raise AssignmentError(f"Two helper files are named {file.name}. Rename one.", "files", index)
            try:
                texts[file.name] = read_source(file).decode("utf-8-sig")
            except UsageError as error:
                raise AssignmentError(str(error), "files", index) from None
            except UnicodeDecodeError:
                raise AssignmentError(f"{file} is not UTF-8 text. Save it as UTF-8.", "files", index) from None
        return replace(assignment, files=texts)

    def _cases(self) -> tuple[Case, ...]:
        cases = self.kind.cases(self.assignment)
        if not 1 <= len(cases) <= CASES:
            raise AssignmentError(f"An assignment needs 1 to {CASES} cases; this has {len(cases)}.", "cases")
        if self.recording:
            cases = self.recording.named(self.file, cases)
        names: set[str] = set()
        for index, case in enumerate(cases):
            if case.name in names:
                raise AssignmentError(f"Two cases are named `{case.name}`. Rename one.", "cases", index, "name")
            names.add(case.name)
        # Public cases run first, so that none can echo what the process saw of a hidden one.
        return tuple(sorted(cases, key=lambda case: case.hidden))

    def _check(self, use: CheckUse, index: int) -> tuple[CheckUse, Check, Any]:
        check = self.registry.checks.get(use.name)
        if not check:
            problem = not_one_of("check", use.name, self.registry.checks)
            raise AssignmentError(f"{problem} A check of your own needs its file under `plugins`.", "checks", index)
        return use, check, validate(use.options, check.options, "checks", index, "options")

    def _reference(self) -> Submission:
        if self.recording:
            return Submission(self.id + self.recording.suffix, b"")
        file = self.beside(self.assignment.reference or f"../reference/{self.id}.py", "reference")
        try:
            return read_submission(file, self.registry.language_of(file.name))
        except UsageError as error:
            raise AssignmentError(str(error), "reference") from None
