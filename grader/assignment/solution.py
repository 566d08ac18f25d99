"""Reads what `reference` names, and sorts a folder into the files that students write and those that they are given."""

import os
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from msgspec import Struct
from msgspec.structs import replace

from grader.assignment.copies import Originals, is_assignment, is_backup_name, without_comments
from grader.assignment.folder import AssignmentFolder
from grader.assignment.mentions import is_imported, is_mentioned, is_used, only_for
from grader.assignment.submission import read_submission
from grader.errors import AssignmentError, UsageError
from grader.files import DATA_BYTES, PROJECT_BYTES, SOURCE_BYTES, project_files, read_source, too_large
from grader.i18n import _
from grader.model.project import Submission
from grader.model.schema import Assignment
from grader.plugins.language import Language
from grader.plugins.registry import Registry
from grader.plugins.runners import SuiteRunner


class ReferenceFiles(Struct, frozen=True):
    submission: Submission
    """What a student with full marks hands in."""
    work: tuple[str, ...] = ()
    """The files that students write, the main one first. Empty where the reference is one file."""
    given: dict[str, bytes] = {}
    private: dict[str, bytes] = {}
    """The files that only hidden tests use."""
    stubs: dict[str, bytes] = {}
    """The files of the folder that `stub` names."""


class ReferenceReader:
    def __init__(self, folder: AssignmentFolder, registry: Registry, named: Mapping[str, bool]) -> None:
        """`named` has the paths that other keys name, each with whether it is hidden."""
        self._folder, self._registry = folder, registry
        self._suffixes = tuple(registry.suffixes)
        self._named: dict[Path, bool] = {}
        self._places = {name: self._place(name) for name in named}
        for name, hidden in named.items():
            place = self._places[name]
            for file in [place / path for path in project_files(place)] if os.path.isdir(place) else [place]:
                self._named[file] = hidden or self._named.get(file, False)

    def read(self, name: str, assignment: Assignment) -> ReferenceFiles:
        stubs = self._stubs(assignment.stub, name) if isinstance(assignment.stub, str) else {}
        try:
            if os.path.isdir(self._place(name)):
                return replace(self._project(name, assignment, stubs), stubs=stubs)
            if assignment.work:
                raise AssignmentError(_("`work` needs a folder under `reference`. Name the solution's folder."), "work")
            return replace(self._one_file(name, assignment), stubs=stubs)
        except UsageError as error:
            raise AssignmentError(str(error), "reference") from None

    def _place(self, name: str) -> Path:
        return Path(os.path.abspath(self._folder.place(name)))

    def _stubs(self, name: str, reference: str) -> dict[str, bytes]:
        """The stub folder's files, if `name` is a folder. Those that another key names go out as that key says."""
        if not name or "\n" in name or not os.path.isdir(self._folder.place(name)):
            return {}
        root = self._place(name)
        _require_apart(name, root, self._place(reference), "stub")
        try:
            paths = [path for path in project_files(root) if root / path not in self._named]
            return {path: self._read(name, path, "stub") for path in paths}
        except UsageError as error:
            raise AssignmentError(str(error), "stub") from None

    def _runner(self, file: Path) -> SuiteRunner | None:
        if self._named and file.suffix in self._suffixes:
            with suppress(UsageError):  # the language has none
                return self._registry.language_of(file.name).suite_runner()
        return None

    def _is_of_the_tests(self, file: Path) -> bool:
        """Whether another key names it, or it goes with the tests unnamed, as conftest.py does."""
        return file in self._named or file.name in self._folder_files(file)

    def _folder_files(self, file: Path) -> list[str]:
        runner = self._runner(file)
        return [name for name in runner.folder_files if name[0] != "_"] if runner else []

    def _has_examples(self, file: Path, root: Path) -> bool:
        """Whether it is a file of the solution that is named for the examples in its documentation."""
        runner = self._runner(file) if file in self._places.values() and file.is_relative_to(root) else None
        return bool(runner and "test" not in file.name.lower() and runner.examples(self._texts([file])))

    def _one_file(self, name: str, assignment: Assignment) -> ReferenceFiles:
        file = self._folder.path(name, "reference")
        language = self._registry.language_of(file.name)
        code = [path for path in self._named if path.suffix in language.suffixes]
        home = self._place(".")
        folders = {
            folder for path in code for folder in path.parents if folder == path.parent or folder.is_relative_to(home)
        }
        beside = [folder / name for folder in folders for name in self._folder_files(file)]
        tests = self._texts([*code, *sorted(beside)])
        work = read_submission(file, language, tests, assignment.module_path())
        root = Path(os.path.abspath(file)).parents[work.main.count("/")]
        own = {path: data for path, data in work.files.items() if not self._is_of_the_tests(root / path)}
        return ReferenceFiles(replace(work, files=own))

    def _project(self, name: str, assignment: Assignment, stubs: Mapping[str, bytes]) -> ReferenceFiles:
        root = self._place(name)
        for other, place in self._places.items():
            _require_apart(other, place, root, "reference")
        self._named = {file: hidden for file, hidden in self._named.items() if not self._has_examples(file, root)}
        taken = {self._place(str(assignment.stub)) / path for path in stubs}
        paths = [
            path for path in project_files(root) if not (root / path in taken or self._is_of_the_tests(root / path))
        ]
        sources = [path for path in paths if path.endswith(self._suffixes)]
        for index, path in enumerate(assignment.work):
            if root / path in self._named:
                problem = _("{file} is under `work`, and another key names it too. Take it out of one of them.")
                raise AssignmentError(problem.format(file=path), "work", index)
        work = matching(assignment.work, paths) if assignment.work else self._without_backups(root, sources)
        if not set(work) & set(sources):
            problem = _("{folder} has no source file for students to write. Put the solution there.")
            raise AssignmentError(problem.format(folder=name), "work" if assignment.work else "reference")
        files = {path: self._read(name, path) for path in work}
        others = [path for path in paths if path not in work]
        public = self._texts(
            [*(root / path for path in work), *(file for file, hidden in self._named.items() if not hidden)]
        )
        secret = self._texts(path for path, hidden in self._named.items() if hidden)
        if not assignment.work:  # the folder may hold the author's notes on the solution
            others = [path for path in others if is_mentioned(path, public + secret + str(self._folder.data))]
        rest = {path: self._read(name, path) for path in others}
        if sum(map(len, (files | rest).values())) > PROJECT_BYTES:
            raise too_large()
        written = [path for path in work if path in sources]
        main = next((path for path in written if _stands_for(path, assignment.main or assignment.module_path())), "")
        main = main or next((path for path in written if PurePosixPath(path).stem != "__init__"), written[0])
        language = self._registry.language_of(main)
        rest = self._without_copies(rest, files, stubs, public + secret, language)
        private = {path: rest[path] for path in sorted(only_for(rest, secret, public, language))}
        given = {path: data for path, data in rest.items() if path not in private}
        source = files.pop(main)
        return ReferenceFiles(
            Submission(str(self._folder.place(name) / main), source, files, main), (main, *files), given, private
        )

    def _without_backups(self, root: Path, sources: list[str]) -> list[str]:
        """The sources less backups that nothing imports, such as the author's price_old.py."""
        backups = [path for path in sources if any(is_backup_name(path, other) for other in sources)]
        code = self._texts([*(root / path for path in sources), *self._named]) if backups else ""
        return [path for path in sources if path not in backups or is_imported(path, code)]

    def _without_copies(
        self, rest: dict[str, bytes], work: dict[str, bytes], stubs: Mapping[str, bytes], code: str, language: Language
    ) -> dict[str, bytes]:
        """Leaves out copies and drafts of the work, and of the tests, which may have hidden ones among them.

        A file that only looks like one stays if the code uses it: a given class may be much like one to write.
        """
        if not rest:
            return rest
        solution = Originals(work, language)
        tests = {
            file.as_posix(): file.read_bytes()
            for file, hidden in self._named.items()
            if (hidden or file.suffix in self._suffixes) and os.path.isfile(file)
        }
        others, stems = Originals(tests, language), {PurePosixPath(path).stem for path in work} - {"__init__"}
        public = {path: data for path, data in stubs.items() if path in work}
        rest = {
            path: data for path, data in rest.items() if not (solution.held_in(path, data) or is_assignment(path, data))
        }
        said = "\n".join([self._task_text(), *map(language.text, stubs.values())])

        def is_renamed(path: str) -> bool:
            """A file that uses the work is no rival to it, and one that the task names is meant for students."""
            if not path.endswith(language.suffixes) or is_used(path, code, language):
                return False
            uses_work = any(
                is_used(own, without_comments(language.text(rest[path]), language), language) for own in work
            )
            return not uses_work and not is_used(path, said, language) and solution.has_shape_of(path, rest[path])

        alike = [
            path
            for path, data in rest.items()
            if solution.behind(path, data, public)
            or solution.has_functions_of(path, data)
            or others.held_in(path, data)
            or is_renamed(path)
        ]
        sources = (data for path, data in rest.items() if path not in alike and path.endswith(language.suffixes))
        code = without_comments("\n".join([code, *map(language.text, sources)]), language)

        def is_needed(file: PurePosixPath) -> bool:
            if file.name.partition(".")[0] not in stems:
                return is_used(str(file), code, language)
            # Code that names `price` means the work, and not old/price.py.
            folder, name = re.escape(file.parent.name), re.escape(file.stem)
            is_module = bool(folder) and file.suffix in language.suffixes
            return is_module and bool(re.search(rf"\b{folder}(\.| import .*\b){name}\b", code))

        while needed := [path for path in alike if is_needed(PurePosixPath(path))]:  # one may use another
            alike = [path for path in alike if path not in needed]
            texts = (language.text(rest[path]) for path in needed if path.endswith(language.suffixes))
            code += "\n" + without_comments("\n".join(texts), language)
        return {path: data for path, data in rest.items() if path not in alike}

    def _task_text(self) -> str:
        """The YAML file, and the Markdown files that it names."""
        names = re.findall(r"[\w./-]+\.md\b", data := str(self._folder.data))
        files = filter(os.path.isfile, map(self._folder.place, names))
        return "\n".join([data.replace("\\n", "\n"), *(file.read_text("utf-8", "replace") for file in files)])

    def _read(self, name: str, path: str, key: str = "reference") -> bytes:
        file = self._folder.path(f"{name}/{path}", key, path)
        return read_source(file, SOURCE_BYTES if path.endswith(self._suffixes) else DATA_BYTES)

    def _texts(self, files: Iterable[Path]) -> str:
        """The text of those of the files that are code."""
        code = [file for file in files if file.suffix in self._suffixes and os.path.isfile(file)]
        return "\n".join(self._registry.language_of(file.name).text(file.read_bytes()) for file in code)


def starting_file(main: str, sources: Mapping[str, str]) -> str:
    """The path of the file that starts a program: the one that `main` names, or else the only candidate."""
    if main:
        found = [path for path in sources if _stands_for(path, main)]
        if not found:
            error = AssignmentError(_("The reference has no file or class `{name}`.").format(name=main), "main")
            raise error.suggesting(main, sources)
    else:
        has_main = [path for path, text in sources.items() if re.search(r"\bmain *\(|__main__", text)]
        unused = [
            path
            for path in sources
            if PurePosixPath(path).stem != "__init__"
            and not any(is_imported(path, text) for other, text in sources.items() if other != path)
        ]
        found = [path for path in unused if path in has_main] or unused or has_main or list(sources)
    if len(found) > 1:
        problem = _("The program could start in any of {files}. Name one, as in `main: {first}`.")
        raise AssignmentError(problem.format(files=", ".join(found), first=found[0]), "main" if main else "reference")
    return found[0]


def _require_apart(name: str, folder: Path, reference: Path, key: str) -> None:
    if os.path.isdir(folder) and reference.resolve().is_relative_to(folder.resolve()):
        problem = _("Students would get the folder {name}, and the solution is in it. Name a folder without it.")
        raise AssignmentError(problem.format(name=name), key)


def matching(patterns: Iterable[str], paths: Collection[str]) -> list[str]:
    """The paths that `work` names, in its order. A folder's name stands for all that is in it."""
    found: list[str] = []
    for index, pattern in enumerate(patterns):
        wildcards = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*"}
        parts = re.split(r"(\*\*/?|\*)", PurePosixPath(pattern.replace("\\", "/")).as_posix())
        regex = "".join(wildcards.get(part) or re.escape(part) for part in parts) + ("" if "*" in pattern else "(/.*)?")
        matched = [path for path in paths if re.fullmatch(regex, path)]
        if not matched:
            problem = _("The reference's folder has no file {file}.").format(file=pattern)
            raise AssignmentError(problem, "work", index).suggesting(pattern, paths)
        found += matched
    return list(dict.fromkeys(found))


def _stands_for(path: str, name: str) -> bool:
    """Whether a file is the one that a path, a module's name or a class's name means."""
    spellings = (f"/{path}", f"/{PurePosixPath(path).with_suffix('')}")
    wanted = ("/" + name.replace("\\", "/").removeprefix("./"), "/" + name.replace(".", "/"))
    return bool(name) and any(spelling.endswith(wanted) for spelling in spellings)
