"""Sorts an author's files into the parts of a project, for `grade bank new`."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from msgspec import Struct

from grader.assignment.copies import Originals, is_backup_name
from grader.assignment.mentions import is_mentioned, is_used
from grader.assignment.solution import matching
from grader.bank.data_files import outputs
from grader.errors import AssignmentError, UsageError
from grader.files import DATA_BYTES, project_files, read_source
from grader.plugins.language import Language

TEST_WORDS = "conftest|tests?|testing|fixtures?|fakes?|mocks?"
TEST_NAME = re.compile(rf"(^|[/_])({TEST_WORDS})([/_.]|$)|[A-Za-z\d]Tests?\.|(^|/)Test[A-Z]")
TEST_IMPORT = re.compile(r"(?m)^(import|from)\b.*\b(pytest|unittest|gradescope_utils|junit)\b")
DEFINES_TEST = re.compile(
    r"(?m)^\s*(async )?def test|@([\w.]+\.)?(Parameterized|Repeated)?Test(Factory)?\b|\bextends TestCase\b"
)
BANK_FOLDERS = ("assignments/", "reference/", "submissions/")


class SortedProject(Struct, frozen=True):
    files: dict[str, bytes]
    """All that goes into the reference's folder, tests included."""
    work: list[str]
    tests: list[str]
    """The files and folders that the author named, by their paths in the project."""
    given: list[str]
    stubs: dict[str, bytes]
    unrun: list[str] = []
    """Files with tests that the author did not name."""


def read_folder(folder: Path) -> dict[str, bytes]:
    """A data file that is too large for a project is left out."""
    paths = [path for path in project_files(folder) if (folder / path).is_file()]
    if folder.samefile(Path()):
        paths = [path for path in paths if not path.startswith(BANK_FOLDERS)]
    return {
        path: read_source(folder / path, DATA_BYTES) for path in paths if (folder / path).stat().st_size <= DATA_BYTES
    }


def read_tests(places: Sequence[Path], root: Path, language: Language) -> tuple[list[str], dict[str, bytes]]:
    """The paths that the places get in a project whose folder is `root`, and their files.

    Tests that lie outside it bring the runner's settings, and the helpers that they import from beside them.
    """
    root, places = Path(os.path.abspath(root)), [Path(os.path.abspath(place)) for place in places]
    outside = [place.parent for place in places if not place.is_relative_to(root)]
    base = Path(os.path.commonpath(outside)) if outside else root
    base = root.parent if base.parent == root.parent and base != root else base  # as with src/ and tests/
    while outside and (base / "__init__.py").exists():
        base = base.parent
    named: list[str] = []
    files: dict[str, bytes] = {}
    for place in places:
        named.append(place.relative_to(root if place.is_relative_to(root) else base).as_posix())
        if root.is_relative_to(place):
            raise UsageError(f"The solution is in {place}. After --tests, name the test files themselves.")
        found = read_folder(place) if place.is_dir() else {"": read_source(place, DATA_BYTES)}
        files |= {PurePosixPath(named[-1], path).as_posix(): content for path, content in found.items()}
    if outside:
        near = language.companions(base / "-", code_in(files, language))
        for folder in {folder for path in files for folder in PurePosixPath(path).parents}:
            settings = (folder / name for name in language.suite_runner().folder_files)
            near |= {str(path): read_source(base / path) for path in settings if (base / path).is_file()}
        files = {path: data for path, data in near.items() if not (base / path).is_relative_to(root)} | files
    return list(dict.fromkeys(named)), files


def sort_project(
    files: Mapping[str, bytes],
    tests: tuple[list[str], dict[str, bytes]],
    stubs: dict[str, bytes],
    patterns: Sequence[str],
    language: Language,
) -> SortedProject:
    """Sorts the files into work, tests and given files.

    `patterns` name the work. Without them, a file is given only if something shows that it is no answer.
    """
    named, test_files = tests
    files = test_files | dict(files)
    rest = {
        path: data for path, data in files.items() if not any(PurePosixPath(path).is_relative_to(at) for at in named)
    }
    sources = [path for path in rest if path.endswith(language.suffixes)]
    sources = [path for path in sources if not any(is_backup_name(path, other) for other in sources)]
    code = code_in(files, language)

    def is_given(path: str) -> bool:
        others = code_in({other: rest[other] for other in sources if other != path}, language)
        is_shared = is_used(path, others, language) and is_used(path, code_in(test_files, language), language)
        is_unchanged = path in stubs and Originals({path: rest[path]}, language).held_in(path, stubs[path])
        is_plain = not rest[path].strip() or (is_shared and is_data(rest[path], language))
        return bool(is_unchanged or is_plain or serves_tests(path, rest[path], language))

    own = [path for path in rest if path not in test_files or rest[path] != test_files[path]]
    try:
        work = matching(patterns, own) if patterns else [path for path in sources if path in own and not is_given(path)]
    except AssignmentError as error:
        raise UsageError(error.problem) from None
    if not work:
        raise UsageError("Found no file for students to write. Name them after --work.")
    settings = language.suite_runner().folder_files if named else ()
    written = outputs(code_in({path: rest[path] for path in work}, language), rest)

    def is_needed(path: str) -> bool:
        if PurePosixPath(path).name in settings or path in stubs:
            return True
        if path not in sources:
            return not path.endswith(language.suffixes) and path not in written and is_mentioned(path, code)
        # A test that the author did not name may be a hidden one, so it stays behind.
        others = code_in({other: data for other, data in files.items() if other != path}, language)
        return not serves_tests(path, rest[path], language) or is_used(path, others, language)

    given = [path for path in rest if path not in work and is_needed(path)]
    kept = {path: data for path, data in files.items() if path not in rest or path in work or path in given}
    stubs = {path: data for path, data in stubs.items() if path in work or path not in files}
    unrun = [path for path in sources if named and path not in work and holds_tests(path, rest[path], language)]
    return SortedProject(kept, work, named, given, stubs, unrun)


def code_in(files: Mapping[str, bytes], language: Language) -> str:
    return "\n".join(language.text(data) for path, data in files.items() if path.endswith(language.suffixes))


def is_data(source: bytes, language: Language) -> bool:
    text = language.text(source)
    return not language.functions(text) and not re.search(r"\b(class|lambda|for|while)\b.*:", text)


def holds_tests(path: str, source: bytes, language: Language) -> bool:
    return serves_tests(path, source, language) and bool(DEFINES_TEST.search(language.text(source)))


def serves_tests(path: str, source: bytes, language: Language) -> bool:
    return bool(TEST_NAME.search(path) or TEST_IMPORT.search(language.text(source)))
