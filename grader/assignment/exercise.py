"""An assignment file with everything that it names: its kind, cases, checks and reference."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from grader.assignment.document import Document
from grader.assignment.validation import not_one_of, validate
from grader.errors import AssignmentError, UsageError, blamed_on
from grader.i18n import _, localised
from grader.model import Case, Submission
from grader.parts import Check, Kind, Language
from grader.registry import Registry
from grader.runs import Budget, Run
from grader.schema import Assignment, CheckUse
from grader.submission import read_source, read_submission

REFERENCE_BUDGET = Budget(steps=20_000_000, depth=5_000)
CASES = 200
STATEMENT_SLOT = "{{statement}}"


class Exercise:
    withheld = 0
    """How many hidden cases a student copy leaves out."""

    def __init__(self, file: Path) -> None:
        self.file, self.id = file, file.stem
        self.document = Document(file)
        with self.located():
            data = validate(self.document.data, dict[str, Any])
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
        try:
            if file.is_file():
                return file
        except OSError:  # a name too long for the system
            pass
        raise AssignmentError(f"There is no file {file}. Create it, or give its path relative to this file.", *key)

    def stub(self, language: Language) -> str:
        stubs = self.assignment.stub
        if isinstance(stubs, str):
            stubs = {self.registry.language_of(self.reference.name).name: stubs}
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
        language = self.registry.language_of(self.reference.name)
        with language.session(self.reference, self.assignment) as session:
            return tuple(
                self._vetted(case, session.run(case.call, REFERENCE_BUDGET, traced=False)) for case in self.cases
            )

    def expected_for(self, case: Case) -> Run:
        """The reference's run of a case that is not one of the assignment's."""
        with self.registry.language_of(self.reference.name).session(self.reference, self.assignment) as session:
            return session.run(case.call, REFERENCE_BUDGET, traced=False)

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
        file = self.beside(self.assignment.reference or f"../reference/{self.id}.py", "reference")
        try:
            return read_submission(file, self.registry.language_of(file.name))
        except UsageError as error:
            raise AssignmentError(str(error), "reference") from None
