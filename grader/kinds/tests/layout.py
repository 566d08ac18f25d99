"""Reads the files that `tests` and `hidden_tests` name, and gives each its path in the working folder."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from msgspec import Struct

from grader import AssignmentError, Folder, Language, UsageError, _
from grader.kinds.tests.schema import SuiteAssignment

KEYS = ("tests", "hidden_tests")
FILES = 300
FILE_BYTES = 8 << 20
BYTES = 16 << 20


class Entry(Struct, frozen=True):
    """A file, or the tests in it that a pattern picks."""

    path: str
    pattern: str
    key: tuple[str, int]

    def __str__(self) -> str:
        return f"{self.path}::{self.pattern}" if self.pattern else self.path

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


class Layout:
    """The suite's files by their paths in the sandbox's working folder, and the entries that named them."""

    def __init__(self, assignment: SuiteAssignment, module: str, folder: Folder) -> None:
        self._folder, self._language = folder, folder.language
        self._own_name = module.rpartition(".")[2] + self._language.suffixes[0]
        self.files = assignment.helper_files()
        self.entries: list[Entry] = []
        named = [((key, index), text) for key in KEYS for index, text in enumerate(getattr(assignment, key))]
        places = [self._located(text) for _key, text in named]
        outside = [path if path.is_dir() else path.parent for path in places if not path.is_relative_to(self._home)]
        self._other_root = Path(os.path.commonpath(outside)) if outside else self._home
        for key, text in named:
            self._add(text, key)
        # Tests may open the files under `files` by the paths that they have beside the assignment.
        for name in folder.data["files"] if isinstance(folder.data.get("files"), list) else ():
            if (file := self._located(name)).is_relative_to(self._home) and file.name in self.files:
                self.files[self._path(file)] = self.files[file.name]
        self.secrets = list(self._secrets())
        """The entries that this question or any other hides."""

    @property
    def _home(self) -> Path:
        return Path(os.path.abspath(self._folder.directory))

    def _located(self, text: str) -> Path:
        return Path(os.path.abspath(self._home / text.partition("::")[0].replace("\\", "/")))

    def _path(self, file: Path) -> str:
        return file.relative_to(self._home if file.is_relative_to(self._home) else self._other_root).as_posix()

    def _add(self, text: str, key: tuple[str, int]) -> None:
        place, pattern = self._located(text), text.partition("::")[2]
        is_folder = os.path.isdir(place)
        for file in _files_in(place) if is_folder else [place]:
            content = self._read(file, key)
            path = self._path(file)
            if file.name == self._own_name or (content and file.read_bytes() == self._folder.reference.source):
                examples = self._language.suite_runner().examples(self._language.text(content))
                if is_folder:
                    continue
                if not examples:
                    problem = _("{file} is the solution, and has no examples to run. Name a file of tests.")
                    raise AssignmentError(problem.format(file=file.name), *key)
                path, content = self._examples_path, examples.encode()
            self.files[path] = content
            self.entries.append(Entry(path, pattern, key))
            for companion in self._companions(file):
                self.files[self._path(companion)] = self._read(companion, key)
                self.entries.append(Entry(self._path(companion), "", key))
        if len(self.files) > FILES or sum(map(len, self.files.values())) > BYTES:
            problem = _("A suite may have {files} files, and {size} MB in all. Name only what the tests need.")
            raise AssignmentError(problem.format(files=FILES, size=BYTES >> 20), *key)

    @property
    def _examples_path(self) -> str:
        return self._own_name.replace(".", "_doctests.")

    def _read(self, file: Path, key: tuple[str, int]) -> bytes:
        name = Path(os.path.relpath(file, self._home)).as_posix()
        with self._folder.path(name, *key, name).open("rb") as stream:
            content = stream.read(FILE_BYTES + 1)
        if len(content) > FILE_BYTES:
            problem = _("{file} is larger than {size} MB. Use a smaller one.")
            raise AssignmentError(problem.format(file=name, size=FILE_BYTES >> 20), *key)
        return self._language.suite_runner().readable(file.name, content)

    def _companions(self, file: Path) -> Iterator[Path]:
        """The files that the runner reads from a test's folders, such as conftest.py.

        The root gets no `__init__.py`.
        """
        root = self._home if file.is_relative_to(self._home) else self._other_root
        for folder in (folder for folder in file.parents if folder.is_relative_to(root)):
            names = [name for name in self._language.suite_runner().folder_files if folder != root or name[0] != "_"]
            yield from (folder / name for name in names if (folder / name).is_file())

    def _secrets(self) -> Iterator[Entry]:
        data = self._folder.data
        for part in (data, *data.get("questions", ())):
            texts = part.get("hidden_tests")
            for text in map(str, texts if isinstance(texts, list) else ()):
                place = self._located(text)
                if place.is_relative_to(self._home) or place.is_relative_to(self._other_root):
                    is_own = place.name == self._own_name or place.name == Path(self._folder.reference.name).name
                    path = self._examples_path if is_own else self._path(place)
                    for name in (name for name in self.files if PurePosixPath(name).is_relative_to(path)):
                        yield Entry(name, text.partition("::")[2], ("hidden_tests", 0))

    def visible_files(self) -> dict[str, bytes]:
        """The files that students may see. Hidden tests have not been cut out of them yet."""
        shown = {entry.path for entry in self.entries if not entry.hidden}
        shared = {path for path in shown if PurePosixPath(path).name in self._language.suite_runner().folder_files}
        secret = {entry.path for entry in self.entries} - shown
        secret |= {entry.path for entry in self.secrets if not entry.pattern} - shared
        return {path: content for path, content in self.files.items() if path not in secret}


def _files_in(folder: Path) -> list[Path]:
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not re.match(r"\.|__pycache__", name))
        found += [Path(parent, name) for name in sorted(names) if not name.startswith(".")]
        if len(found) > FILES:
            break
    return found


def libraries(assignment: SuiteAssignment, folder: Folder, language: Language) -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    for index, pattern in enumerate(assignment.classpath):
        place = folder.directory / pattern
        names = [str(Path(pattern).with_name(file.name)) for file in sorted(place.parent.glob(place.name or "*"))]
        try:
            for name in names or [pattern]:
                library = folder.path(name, "classpath", index, name)
                # A student copy lists every library, so the ones that go with this one are not looked for.
                for file in [library] if folder.recorded else language.suite_runner().libraries(library):
                    # Asking the folder for it records the file, so that a class is graded again when it changes.
                    if file != library:
                        folder.path(str(file.absolute()), "classpath", index, file.name)
                    found.setdefault(file.name, file.read_bytes())
        except AssignmentError:
            raise
        except UsageError as error:
            raise AssignmentError(str(error), "classpath", index) from None
    return found
