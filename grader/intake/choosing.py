"""Makes a submission of the files that a student handed in, by any route."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import PurePosixPath

from msgspec.structs import replace

from grader.assignment.beside import place_of
from grader.assignment.exercise import Exercise
from grader.assignment.own_files import own_files
from grader.assignment.submission import with_companions
from grader.decoding import decode_text
from grader.disk import from_disk, laid_out, safe_name, to_disk
from grader.errors import UsageError
from grader.files import SOURCE_BYTES
from grader.i18n import LANGUAGES, _, speaking
from grader.intake.documents import documents_in, handed_out_names
from grader.intake.files import DOCUMENTS, StudentFile, StudentFiles
from grader.intake.layout import Placed, ProjectLayout, ambiguous, find_work, listed, writable
from grader.intake.people import FAULT
from grader.intake.students import DownloadEntry
from grader.intake.text_box import typed_code
from grader.intake.tree import Unusable
from grader.model.cells import has_cells
from grader.model.project import Submission
from grader.model.values import clipped
from grader.plugins.language import Language


class Chooser:
    def __init__(self, exercise: Exercise, languages: Sequence[Language] = ()) -> None:
        """Without `languages`, work may be in any language."""
        if exercise.assignment.suite():
            languages = [exercise.language]
        languages = languages or list(exercise.registry.languages.values())
        self._exercise, self._languages = exercise, languages
        self._suffixes = sorted(suffix for language in languages for suffix in language.suffixes)
        provided = {
            *(PurePosixPath(path).name for path in exercise.assignment.helper_files()),
            *(file.name for file in exercise.plugin_files),
        }
        provided |= {
            PurePosixPath(path).name for case in exercise.cases if case.call.suite for path in case.call.suite.tests
        }
        self._provided = provided - {exercise.stub_name(language) for language in languages}
        self._wanted = {case.call.function for case in exercise.cases}
        self._graded = {name for names in self._wanted for name in names}
        self._in_cells = exercise.graded_names
        self._tests = exercise.test_code
        self._handed_out = handed_out_names(exercise)

    @cached_property
    def _stubs(self) -> set[bytes]:
        """The starting files, less their white space."""
        stubs = set()
        for language in self._languages:
            for spoken in LANGUAGES:
                with speaking(spoken), suppress(UsageError):
                    stubs |= {b"".join(data.split()) for data in self._exercise.starting_files(language).values()}
        return stubs

    def choose(self, entries: list[DownloadEntry]) -> tuple[Submission, str, list[str]]:
        """Returns the submission, the path of its main file, and notes for the instructor."""
        documents: dict[str, bytes] = {}
        try:
            handed_in = StudentFiles(entries, self._exercise.registry, self._suffixes, self._in_cells)
            documents, left_out = documents_in(handed_in, self._handed_out)
            submission, path, notes = self._choose(handed_in)
            return replace(submission, documents=documents), path, notes + left_out
        except Unusable as problem:
            problem.documents = documents
            raise
        except Exception as error:  # a language plugin that fails on one student's file must not end the run
            raise Unusable(FAULT, f"Reading the files crashed: {type(error).__name__}: {error}") from error

    def imported(self, entries: list[DownloadEntry]) -> dict[str, bytes]:
        """Returns the files that the answer among these imports."""
        handed_in = StudentFiles(entries, self._exercise.registry, self._suffixes, self._in_cells)
        return self._helpers(self._main_file(handed_in, [])[0], handed_in)

    def _choose(self, handed_in: StudentFiles) -> tuple[Submission, str, list[str]]:
        if not handed_in.sources:
            if not handed_in.problems and (typed := self._from_text_box(handed_in)):
                return typed
            raise handed_in.problems[0] if handed_in.problems else self._no_source(handed_in.others)
        problems = [*handed_in.problems, *(file.problem for file in handed_in.sources if file.problem)]
        notes = [str(problem) for problem in problems[:3]]
        work = self._exercise.assignment.work
        placed = (
            find_work(work, self._exercise.assignment.helper_files(), handed_in.sources, self._is_stub) if work else {}
        )
        passed_over: list[StudentFile] = []
        if not placed:
            main, passed_over = self._main_file(handed_in, problems)
            placed = {self._place(main): main}
        elif handed_in.problems and len(placed) < len(work):
            raise handed_in.problems[0]  # the missing file is likely in what could not be read
        path, main = next((pair for pair in placed.items() if pair[1].data.strip()), next(iter(placed.items())))
        for file in placed.values():
            if file.problem:
                raise file.problem
            if file is main or file.data.strip():
                self._check_readable(file)
            if file.scratch_cells:
                message = _("Code cells left out for a syntax error: {cells}.")
                notes.append(message.format(cells=clipped(", ".join(file.scratch_cells), 100)))
        if passed_over:
            notes.append(_("Also handed in, not graded: {files}.").format(files=listed(passed_over, main)))
        layout = ProjectLayout(placed)
        inside, _outside = layout.sources(handed_in)
        code = {
            other: file.data
            for other, file in inside.items()
            if not file.problem and file not in passed_over and self._language(file) is self._language(main)
        }
        code |= self._imported(placed, handed_in)
        code |= {other: data for file in placed.values() for other, data in file.written.items()}
        files = writable(layout.with_data(code, handed_in))
        files.pop(path, None)
        name = PurePosixPath(path).name
        submission = Submission(name, main.data, files, "" if path == name else path)
        return own_files(self._exercise, submission), str(main.path), notes

    def _main_file(self, handed_in: StudentFiles, problems: list[Unusable]) -> tuple[StudentFile, list[StudentFile]]:
        """The file that is the answer, where no name tells, and those that could be other answers."""
        own = [file for file in handed_in.sources if file.plain_name not in self._provided] or handed_in.sources
        candidates = _best(own, self._coverage) if len(own) > 1 else own
        if problems and not candidates[0].problem and not self._coverage(candidates[0])[0]:
            raise problems[0]  # the answer is more likely in what could not be read
        main = self._break_tie(candidates, handed_in)
        if main.problem:
            raise main.problem
        self._check_readable(main)
        if self._exercise.kind.sealed:  # every file of tests counts
            return main, [file for file in own if file is not main and file.plain_name == main.plain_name]
        helpers = self._helpers(main, handed_in)
        if later := [file for file in own if self._may_replace(file, main, helpers, handed_in)]:
            raise ambiguous([main, *later])
        return main, [file for file in own if self._is_alternative(file, main, helpers, candidates)]

    def _place(self, main: StudentFile) -> str:
        """The path of a main file whose name is none of the project's."""
        assignment = self._exercise.assignment
        if assignment.work and self._language(main) is self._exercise.language:
            return place_of(self._exercise, main.data)
        return str(PurePosixPath(assignment.module_path()).parent / safe_name(main.name))

    def _is_stub(self, file: StudentFile) -> bool:
        return b"".join(self._language(file).text(file.data).encode().split()) in self._stubs

    def _from_text_box(self, handed_in: StudentFiles) -> tuple[Submission, str, list[str]] | None:
        """Returns the code in the platform's text box, in the first language in which it defines a graded name."""
        for path, node in handed_in.text_boxes:
            page = node.read(SOURCE_BYTES)
            if len(page) > SOURCE_BYTES:
                continue
            code = typed_code(decode_text(page) or "")
            for language in self._languages:
                defined = language.functions(code)
                if defined & self._graded or (defined and not self._graded):
                    note = _("The code was typed into the text box, not handed in as a file.")
                    return Submission(self._exercise.stub_name(language), code.encode()), str(path), [note]
        return None

    def _check_readable(self, file: StudentFile) -> None:
        """An upload that went wrong says nothing about the work, so it must not score 0."""
        text = self._language(file).text(file.data)
        if not text.strip():
            raise Unusable("empty", _("{file} is empty.").format(file=file.path))
        if "\0" in text or file.data.startswith(DOCUMENTS):
            message = _("Cannot read {file}: {reason}.").format(file=file.path, reason=_("it is not plain text"))
            raise Unusable("unreadable", message)

    def _may_replace(
        self, file: StudentFile, main: StudentFile, helpers: dict[str, bytes], handed_in: StudentFiles
    ) -> bool:
        """Tells whether `file` is a later upload that answers as much as `main`.

        It may be the fixed version, or an old draft sent along.
        """
        if file.upload <= main.upload or file.problem or file.data in (main.data, *helpers.values()):
            return False
        worked_on = self._coverage(file)[0]
        if self._graded and worked_on < max(self._coverage(main)[0], 1):
            return False
        return main.data not in self._helpers(file, handed_in, "").values()

    def _is_alternative(
        self, file: StudentFile, main: StudentFile, helpers: dict[str, bytes], candidates: list[StudentFile]
    ) -> bool:
        if file.data == main.data:  # under another name, it may be another student's
            return file.plain_name != main.plain_name
        if file.problem or file.data in helpers.values():
            return False
        titled = self._named(file) and _stem(file.plain_name) != "main" and not self._named(main)
        return titled or file in candidates or self._coverage(file)[1] > 0

    def _language(self, file: StudentFile) -> Language:
        return self._exercise.registry.language_of(file.name)

    def _coverage(self, file: StudentFile) -> tuple[int, int, bool]:
        """Ranks a file by how many wanted functions it works on, then by how many it has, then by its name."""
        if file.problem and self._named(file):
            return len(self._wanted), len(self._wanted), False
        language = self._language(file)
        text = language.text(file.data)
        if self._is_stub(file):
            return 0, 0, bool(self._graded) and self._named(file)
        bound = language.bound_names(text) if self._named(file) else set()

        def graded_functions_in(code: str) -> int:
            defined = language.functions(code) | bound
            return sum(not defined.isdisjoint(names) for names in self._wanted)

        worked_on, present = graded_functions_in(language.without_placeholders(text)), graded_functions_in(text)
        if has_cells(text) and present and not worked_on:  # this is the starting notebook, unchanged
            return 0, 0, False
        return worked_on, worked_on or present, not present and self._named(file)

    def _named(self, file: StudentFile) -> bool:
        return _stem(file.plain_name) in (_stem(self._exercise.stub_name(self._language(file))), "main")

    def _break_tie(self, candidates: list[StudentFile], handed_in: StudentFiles) -> StudentFile:
        if len(candidates) > 1:
            candidates = _best(
                candidates, lambda file: (self._named(file), self._named(file) and _stem(file.name) != "main")
            )
        if (
            len(candidates) > 1 and len({_stem(file.plain_name) for file in candidates}) == 1
        ):  # they are copies of one file
            candidates = _best(
                candidates, lambda file: (file.upload, -len(file.path.parts), file.path.name == file.plain_name)
            )
        if 1 < len(candidates) <= 10:
            used = {PurePosixPath(name).name for file in candidates for name in self._helpers(file, handed_in, "")}
            candidates = [file for file in candidates if file.name not in used] or candidates
        if len({file.data for file in candidates}) > 1 and not self._exercise.kind.sealed:
            raise ambiguous(candidates)
        return candidates[0]

    def _helpers(self, main: StudentFile, handed_in: StudentFiles, tests: str | None = None) -> dict[str, bytes]:
        return self._imported({self._place(main): main}, handed_in, tests)

    def _imported(self, placed: Placed, handed_in: StudentFiles, tests: str | None = None) -> dict[str, bytes]:
        """The files that the placed ones or the tests import, wherever they were handed in.

        The language looks on disk, so it gets a folder of this student's files.
        """
        if len(handed_in.sources) == len(placed):
            return {}
        inside, outside = ProjectLayout(placed).sources(handed_in)
        folder = PurePosixPath(next(iter(placed))).parent
        files = {str(folder / name): file for name, file in outside.items()} | inside
        found: dict[str, bytes] = {}
        with laid_out(writable({path: file.data for path, file in files.items()})) as root:
            for path, file in placed.items():
                work, place = Submission(path, file.data), root / to_disk(path)
                try:
                    work = with_companions(
                        work, place, self._language(file), self._tests if tests is None else tests, path
                    )
                except UsageError as error:
                    raise Unusable("unreadable", str(error).replace(str(root), "")) from None
                found |= {from_disk(other): data for other, data in work.files.items()}
        for path, file in files.items():
            if file.problem and path in found:
                raise file.problem
        return found

    def _no_source(self, others: list[str]) -> Unusable:
        if not others:
            return Unusable("empty", _("The submission holds no files."))
        known = ", ".join(self._suffixes)
        message = _("No source file ({known}) was handed in, only: {files}.")
        return Unusable("no-source", message.format(known=known, files=clipped(", ".join(others), 300)))


def _best(files: Sequence[StudentFile], rank: Callable[[StudentFile], tuple[int, ...]]) -> list[StudentFile]:
    ranks = [rank(file) for file in files]
    best = max(ranks)
    return [file for file, file_rank in zip(files, ranks, strict=True) if file_rank == best]


def _stem(name: str) -> str:
    return re.sub(r"[-_ ]", "", PurePosixPath(name).stem.lower())
