"""Reads the files that `tests` and `hidden_tests` name, and gives each its path in the working folder."""

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from msgspec import Struct

from grader import AssignmentError, Folder, UsageError, _
from grader.kinds.tests.schema import SuiteAssignment

KEYS = ("tests", "hidden_tests")
FILES = 300
FILE_BYTES = 8 << 20
BYTES = 16 << 20
EXAMPLES = "_doctests"


class SuiteEntry(Struct, frozen=True):
    """A file, or the tests in it that a pattern picks."""

    path: str
    pattern: str
    key: tuple[str, int]
    folder: str = ""
    """The folder that was named, if the file was not."""

    def __str__(self) -> str:
        named = self.path if self.folder in ("", ".") else self.folder
        return f"{named}::{self.pattern}" if self.pattern else named

    @property
    def hidden(self) -> bool:
        return self.key[0] == "hidden_tests"

    def picks(self, test: str) -> bool:
        """Whether the entry includes this test. A pattern names a function, a class or both, and may hold `*`."""
        path, _, name = test.partition("::")
        if path != self.path or name == self.pattern:
            return path == self.path
        parts, wanted = name_parts(test), self.pattern.split("::")
        starts = range(len(parts) - len(wanted) + 1)
        return not self.pattern or any(all(map(fnmatchcase, parts[start:], wanted)) for start in starts)


def name_parts(test: str) -> tuple[str, ...]:
    """A test's classes and function, without its file and parameters."""
    return tuple(test.partition("::")[2].partition("[")[0].split("::"))


class SuiteLayout:
    """The suite's files by their paths in the sandbox's working folder, and the entries that named them."""

    def __init__(self, assignment: SuiteAssignment, module: str, folder: Folder) -> None:
        self._folder, self._language, self._runner = folder, folder.language, folder.language.suite_runner()
        self._own_name = module.rpartition(".")[2] + self._language.suffixes[0]
        self._work = assignment.work
        self._home = Path(os.path.abspath(folder.directory))
        self.files = assignment.helper_files() | folder.private
        self.entries: list[SuiteEntry] = []
        self.data: list[str] = []
        """The files under `files` that lie in a folder, where the tests may look for them too."""
        named = [((key, index), text) for key in KEYS for index, text in enumerate(getattr(assignment, key))]
        self._project = Path(os.path.abspath(folder.reference.name)).parents[folder.reference.main.count("/")]
        self._roots = [self._project, self._home] if self._work and not folder.recorded else [self._home]
        """The folders that the working folder stands for."""
        places = (self._located(text) for _key, text in named)
        if outside := [place for place in places if not self._root(place)]:
            self._roots.append(Path(os.path.commonpath([at if at.is_dir() else at.parent for at in outside])))
        for key, text in named:
            self._add(text, key)
        for name in folder.data["files"] if isinstance(folder.data.get("files"), list) else ():
            if (file := self._located(name)).parent != self._root(file) == self._home and file.name in self.files:
                self.data.append(self._path(file))
                self.files[self._path(file)] = self.files[file.name]
        self.secrets = list(self._secrets())
        """The entries that this question or any other hides."""

    def _located(self, text: str) -> Path:
        return Path(os.path.abspath(self._home / text.partition("::")[0].replace("\\", "/")))

    def _root(self, file: Path) -> Path | None:
        return next((root for root in self._roots if file.is_relative_to(root)), None)

    def _path(self, file: Path) -> str:
        return file.relative_to(self._root(file) or self._home).as_posix()

    def _add(self, text: str, key: tuple[str, int]) -> None:
        place, pattern = self._located(text), text.partition("::")[2]
        folder = self._path(place) if os.path.isdir(place) else ""
        for file in _files_in(place) if folder else [place]:
            path, content = self._path(file), self._read(file, key)
            if self._is_solution(file):
                if folder:
                    continue
                path, content = self._examples_path(file), self._runner.examples(self._language.text(content)).encode()
                if not content:
                    problem = _("{file} is the solution, and has no examples to run. Name a file of tests.")
                    raise AssignmentError(problem.format(file=file.name), *key)
            self.files[path] = content
            self.entries.append(SuiteEntry(path, pattern, key, folder))
            for companion in self._companions(file):
                self.files[self._path(companion)] = self._read(companion, key)
                self.entries.append(SuiteEntry(self._path(companion), "", key))
        if len(self.files) > FILES or sum(map(len, self.files.values())) > BYTES:
            problem = _("A suite may have {files} files, and {size} MB in all. Name only what the tests need.")
            raise AssignmentError(problem.format(files=FILES, size=BYTES >> 20), *key)

    def _is_solution(self, file: Path) -> bool:
        """Whether it is in the place of a file that students write, or is a copy of one."""
        if self._path(file) in self._work or (not self._work and file.name == self._own_name):
            return True
        content = file.read_bytes().strip() if os.path.isfile(file) else b""
        return bool(content) and any(content == own.strip() for own in self._folder.reference.project.values())

    def _examples_path(self, solution: Path) -> str:
        """Where the examples from a file of the solution go."""
        path = PurePosixPath(self._path(solution))
        is_main = not self._work or str(path) == self._work[0]
        path = PurePosixPath(self._own_name) if is_main else path
        return str(path.with_stem(path.stem + EXAMPLES))

    def _read(self, file: Path, key: tuple[str, int]) -> bytes:
        name = Path(os.path.relpath(file, self._home)).as_posix()
        with self._folder.path(name, *key, name).open("rb") as stream:
            content = stream.read(FILE_BYTES + 1)
        if len(content) > FILE_BYTES:
            problem = _("{file} is larger than {size} MB. Use a smaller one.")
            raise AssignmentError(problem.format(file=name, size=FILE_BYTES >> 20), *key)
        return self._runner.readable(file.name, content)

    def _companions(self, file: Path) -> Iterator[Path]:
        """The files that the runner reads from a test's folders, such as conftest.py.

        The root gets no `__init__.py`.
        """
        root = self._root(file) or self._home
        for folder in (folder for folder in file.parents if folder.is_relative_to(root)):
            for companion in (folder / name for name in self._runner.folder_files if folder != root or name[0] != "_"):
                is_of_use = companion.is_file() and self._runner.serves_tests(companion.name, companion.read_bytes())
                if is_of_use and not self._is_solution(companion):
                    yield companion

    def _secrets(self) -> Iterator[SuiteEntry]:
        data = self._folder.data
        for part in (data, *data.get("questions", ())):
            texts = part.get("hidden_tests")
            for text in map(str, texts if isinstance(texts, list) else ()):
                if self._root(place := self._located(text)):
                    path = self._examples_path(place) if self._is_solution(place) else self._path(place)
                    for name in (name for name in self.files if PurePosixPath(name).is_relative_to(path)):
                        yield SuiteEntry(name, text.partition("::")[2], ("hidden_tests", 0))

    def visible_files(self) -> dict[str, bytes]:
        """The files that students may see. Hidden tests have not been cut out of them yet."""
        shown = {entry.path for entry in self.entries if not entry.hidden}
        shared = {path for path in shown if PurePosixPath(path).name in self._runner.folder_files}
        secret = {*self._folder.private, *(entry.path for entry in self.entries)} - shown
        secret |= {entry.path for entry in self.secrets if not entry.pattern} - shared
        return {path: content for path, content in self.files.items() if path not in secret}


def _files_in(folder: Path) -> list[Path]:
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not re.match(r"\.|__pycache__", name))
        found += [Path(parent, name) for name in sorted(names) if not name.startswith(".")]
        if len(found) > FILES:
            break
    return sorted(found, key=lambda file: file.parts)


def libraries(classpath: Sequence[str], folder: Folder) -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    for index, pattern in enumerate(classpath):
        place = folder.directory / pattern
        names = [str(Path(pattern).with_name(file.name)) for file in sorted(place.parent.glob(place.name or "*"))]
        try:
            for name in names or [pattern]:
                library = folder.path(name, "classpath", index, name)
                # A student copy lists every library, so the ones that go with this one are not looked for.
                for file in [library] if folder.recorded else folder.language.suite_runner().libraries(library):
                    # Asking the folder for it records the file, so that a class is graded again when it changes.
                    if file != library:
                        folder.path(str(file.absolute()), "classpath", index, file.name)
                    found.setdefault(file.name, file.read_bytes())
        except AssignmentError:
            raise
        except UsageError as error:
            raise AssignmentError(str(error), "classpath", index) from None
    return found
