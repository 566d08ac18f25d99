"""The files that a student starts from."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import PurePosixPath

from msgspec.structs import replace

from grader.assignment.copies import Originals
from grader.assignment.mentions import only_for
from grader.assignment.questions import Question
from grader.assignment.solution import ReferenceFiles
from grader.errors import AssignmentError, UsageError
from grader.i18n import Text, _, localised
from grader.model.suites import Suite
from grader.model.verdicts import Case
from grader.plugins.language import Language

STATEMENT_SLOT = "{{statement}}"


class Stubs:
    """All that an exercise hands out. Every door takes it from here, so that none can give away the solution."""

    def __init__(
        self,
        assignment_id: str,
        questions: Sequence[Question],
        solution: ReferenceFiles,
        language: Language,
        statement: str,
    ) -> None:
        """`language` is that of the solution."""
        self._id, self._questions, self._solution = assignment_id, questions, solution
        self._language, self._statement, self._assignment = language, statement, questions[0].assignment
        cases = (case for question in questions for case in question.cases)
        self._cases: Sequence[Case] = sorted(cases, key=lambda case: case.hidden)

    def is_project(self, language: Language) -> bool:
        """Whether work in this language has several files. In another language than the project's, it has one."""
        return bool(self._solution.work) and language is self._language

    def name(self, language: Language) -> str:
        """The path of the main file."""
        if self.is_project(language):
            return self._solution.work[0]
        suite = self._assignment.suite()
        name = suite.module.rpartition(".")[2] + language.suffixes[0] if suite else language.stub_name(self._id)
        in_folder = [path for path in self._solution.stubs if path.endswith(language.suffixes)]
        likely = [name, self._solution.submission.main, *(in_folder if len(in_folder) == 1 else ())]
        return next((path for path in likely if path in in_folder), name)

    def to_write(self, language: Language) -> str:
        """The files that students write, for a message."""
        return ", ".join(self._solution.work) if self.is_project(language) else self.name(language)

    @property
    def written(self) -> dict[str, Text]:
        """The main file's stubs that are written out in the YAML, by language."""
        stub = self._assignment.stub
        if isinstance(stub, dict):
            return stub
        return {self._language.name: stub} if stub and not self._solution.stubs else {}

    def templates(self, language: Language) -> dict[str, bytes]:
        """The `files`, with the slot of the statement still empty."""
        main, work = self.name(language), self._solution.work if self.is_project(language) else ()
        supplied = self._from_folder if language is self._language or main in self._from_folder else {}
        if text := localised(self.written.get(language.name, "")):
            supplied = supplied | {main: text.encode()}
        missing = [path for path in work or [main] if path not in supplied]
        files = {path: self._generated(language, path).encode() for path in missing} | supplied
        if not files[main] and not work and not supplied:
            raise UsageError(_("{id} has no starting file for {language}.").format(id=self._id, language=language.name))
        return {path: files[path] for path in (main, *work, *files)}

    def files(self, language: Language) -> dict[str, bytes]:
        """The files that a student fills in, the main one first, and the others of the stub folder.

        Raises UsageError if there is none in this language.
        """
        files, main = self.templates(language), self.name(language)
        for path, content in files.items():
            is_inline = path == main and path not in self._solution.stubs
            if is_inline or (path.endswith(language.suffixes) and STATEMENT_SLOT.encode() in content):
                files[path] = with_statement(language.text(content), self._statement).encode()
        return files

    @cached_property
    def given(self) -> dict[str, bytes]:
        """The instructor's files that students get: helpers, data and the visible tests."""
        files = self._assignment.helper_files() | self._visible_tests
        return {
            path: content
            for path, content in files.items()
            if path not in self._of_hidden_tests and not self.originals.held_in(path, content)
        }

    def handed_out(self, language: Language) -> dict[str, bytes]:
        """A student's whole folder at the start."""
        own = self.files(language)
        return own | {path: content for path, content in self.given.items() if path != self.name(language)}

    def require_sound(self) -> None:
        """Refuses given files or stubs that would give the solution away, and a stub folder that is not there."""
        self._require_code_or_folder()
        work = self._solution.work
        for path, content in (self._assignment.helper_files() | self._visible_tests if work else {}).items():
            if original := path if path in work and content.strip() else self.originals.held_in(path, content):
                problem = _(
                    "Students would get {file}, which is or holds the solution's {original}. "
                    "If they write that file, do not give it. If they do not, leave it out of `work`."
                )
                raise AssignmentError(problem.format(file=path, original=original), "reference")
        main, written = self.name(self._language), localised(self.written.get(self._language.name, ""))
        stubs = {main: written.encode()} if written else self._solution.stubs
        public = self.given | {path: stubs[path] for path in work or [main] if path in stubs}
        for path, content in stubs.items():
            original = self.originals.held_in(path, content)
            if not original and path not in public:
                original = self.originals.behind(path, content, public)
            if original:
                problem = _(
                    "The stub {file} gives away the solution's {original}. "
                    "Take the solution out of it. If students do not write that file, leave it out of `work`."
                )
                raise AssignmentError(problem.format(file=path, original=original), "stub")

    def _require_code_or_folder(self) -> None:
        stub = self._assignment.stub
        name = r"[\w .:/\\-]+" if self._solution.work else r"[\w.-]+|[\w .:-]*[/\\][\w ./\\-]*"
        is_name = isinstance(stub, str) and re.fullmatch(name, stub) and stub not in ("pass", "...")
        if is_name and not self._solution.stubs:
            problem = _("There is no folder {name} with starting files. Name one, or write the starting code here.")
            raise AssignmentError(problem.format(name=stub), "stub")

    @cached_property
    def originals(self) -> Originals:
        """The helpers of a reference that is one file may be given too, so only that file counts."""
        reference = self._solution.submission
        return Originals(
            reference.project if self._solution.work else {reference.main: reference.source}, self._language
        )

    @cached_property
    def _visible_tests(self) -> dict[str, bytes]:
        return _files_of(question.assignment.suite() for question in self._questions)

    @cached_property
    def _all_tests(self) -> dict[str, bytes]:
        """The files of the suites that hidden cases run in."""
        return _files_of(case.call.suite for case in self._cases if case.hidden)

    def _code(self, files: Mapping[str, bytes]) -> str:
        language = self._language
        return "\n".join(language.text(data) for path, data in files.items() if path.endswith(language.suffixes))

    @cached_property
    def _of_hidden_tests(self) -> set[str]:
        """The given files of a project that only hidden tests use, where those share a file with visible ones."""
        given = self._solution.given
        visible = {path: data for path, data in self._visible_tests.items() if path not in given}
        secret = {path: data for path, data in self._all_tests.items() if data != (given | visible).get(path)}
        public = "\n".join(map(self._code, [visible, self._solution.submission.project]))
        return only_for(given, self._code(secret), public, self._language) if secret else set()

    @cached_property
    def _from_folder(self) -> dict[str, bytes]:
        """The stub folder, less its copies of hidden tests and of their data."""
        stubs = self._solution.stubs
        if not stubs:
            return {}
        secret = self._solution.private | self._all_tests
        public = set(self.given.values())
        for case in self._cases:
            files = {name: text.encode() for name, text in case.call.files.items()}
            secret |= files if case.hidden else {}
            public |= set() if case.hidden else set(files.values())
        secret = {path: content for path, content in secret.items() if content not in public}
        hidden, names = Originals(secret, self._language), {PurePosixPath(path).name for path in secret}
        own = self._solution.work or [self.name(self._language)]
        return {
            path: content
            for path, content in stubs.items()
            if path in own or not (PurePosixPath(path).name in names or hidden.held_in(path, content))
        }

    def _generated(self, language: Language, path: str) -> str:
        """A stub from the reference's text or else from the calls' signatures. It may be empty."""
        calls = [replace(case.call, watch=None) if case.hidden else case.call for case in self._cases]
        is_main, is_project = path == self.name(language), self.is_project(language)
        helpers = self._assignment.helper_files()
        given = {name: helpers[name].decode() for name in self._assignment.given_files()}
        is_grid = any(call.has_grid for call in calls) and all(call.signature for call in calls)
        if is_grid and not given and not is_project:
            return language.stub(self._id, calls)
        reference, is_suite = self._solution.submission, bool(self._assignment.suite())
        source = reference.project.get(path, b"") if is_project else reference.source
        is_readable = language is self._language and source and (not is_project or path.endswith(language.suffixes))
        has_names = is_readable and (is_project or is_suite or any(call.function for call in calls))
        names = self._names_used(path, is_project) if has_names else {}
        if has_names and (skeleton := language.skeleton(language.text(source), names, given)):
            return skeleton if is_main else with_statement(skeleton, "").lstrip()
        return "" if is_suite or not is_main else language.stub(self._id, calls)

    def _names_used(self, path: str, is_project: bool) -> dict[str, None]:
        """The words of the cases, and of the other files of a project. A stub defines only what is among them."""
        calls = [case.call for case in self._cases]
        suites = {id(call.suite): call.suite for call in calls if call.suite}.values()
        texts = [self._language.text(suite.files[test]) for suite in suites for test in suite.tests]
        texts += [text for call in calls for text in (*call.function, *call.needs, *call.script)]
        if is_project:
            others = self._solution.submission.project | self._solution.given | self._visible_tests
            texts += [PurePosixPath(path).stem, self._code(others | {path: b""})]
        return dict.fromkeys(re.findall(r"\w+", " ".join(texts)))


def _files_of(suites: Iterable[Suite | None]) -> dict[str, bytes]:
    distinct = {id(suite): suite for suite in suites if suite}.values()
    return {path: content for suite in distinct for path, content in suite.files.items()}


def with_statement(stub: str, statement: str) -> str:
    """What stands before the slot, such as a comment's mark, begins each line of the statement."""
    lines = []
    for line in stub.splitlines():
        margin, slot, _rest = line.partition(STATEMENT_SLOT)
        lines += [(margin + part).rstrip() for part in _harmless(statement, margin).splitlines()] if slot else [line]
    return "\n".join(lines) + "\n"


def _harmless(statement: str, margin: str) -> str:
    """Code and maths in a statement must not end the comment or the docstring that holds it."""
    text = statement.strip().replace("*/", "* /").replace('"""', "'''")
    return text.replace("\\", "\\\\") if not margin.strip() else re.sub(r"\\(?=u|$)", r"\\\\", text, flags=re.MULTILINE)
