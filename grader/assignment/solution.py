"""Reads what `reference` names, and sorts a folder into the files that students write and those that they are given."""

import os
import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path, PurePosixPath

from msgspec import Struct
from msgspec.structs import replace

from grader.assignment.folder import AssignmentFolder
from grader.assignment.submission import read_submission
from grader.errors import AssignmentError, UsageError
from grader.files import DATA_BYTES, PROJECT_BYTES, SOURCE_BYTES, project_files, read_source, too_large
from grader.i18n import _
from grader.model.project import Submission
from grader.model.schema import Assignment
from grader.plugins.registry import Registry


class Solution(Struct, frozen=True):
    submission: Submission
    """What a student with full marks hands in."""
    work: tuple[str, ...] = ()
    """The files that students write, the main one first. Empty where the reference is one file."""
    given: dict[str, bytes] = {}
    private: dict[str, bytes] = {}
    """The files that only hidden tests use."""


class SolutionReader:
    def __init__(self, folder: AssignmentFolder, registry: Registry, named: Mapping[str, bool]) -> None:
        """`named` has the paths that other keys name, each with whether it is hidden."""
        self._folder, self._registry = folder, registry
        self._suffixes = tuple(registry.suffixes)
        self._named: dict[Path, bool] = {}
        for name, hidden in named.items():
            place = Path(os.path.abspath(folder.place(name)))
            for file in [place / path for path in project_files(place)] if os.path.isdir(place) else [place]:
                self._named[file] = hidden or self._named.get(file, False)

    def read(self, name: str, assignment: Assignment) -> Solution:
        try:
            if os.path.isdir(self._folder.place(name)):
                return self._project(name, assignment)
            if assignment.work:
                raise AssignmentError(_("`work` needs a folder under `reference`. Name the solution's folder."), "work")
            return self._one_file(name, assignment)
        except UsageError as error:
            raise AssignmentError(str(error), "reference") from None

    def _one_file(self, name: str, assignment: Assignment) -> Solution:
        file = self._folder.path(name, "reference")
        language = self._registry.language_of(file.name)
        tests = self._texts(path for path in self._named if path.suffix in language.suffixes)
        work = read_submission(file, language, tests, assignment.module_path())
        root = Path(os.path.abspath(file)).parents[work.main.count("/")]
        own = {path: data for path, data in work.files.items() if root / path not in self._named}
        return Solution(replace(work, files=own))

    def _project(self, name: str, assignment: Assignment) -> Solution:
        root = Path(os.path.abspath(self._folder.place(name)))
        paths = [path for path in project_files(root) if root / path not in self._named]
        sources = [path for path in paths if path.endswith(self._suffixes)]
        work = _matching(assignment.work, paths) if assignment.work else sources
        if not set(work) & set(sources):
            problem = _("{folder} has no source file for students to write. Put the solution there.")
            raise AssignmentError(problem.format(folder=name), "work" if assignment.work else "reference")
        files = {path: self._read(name, path) for path in work}
        others = [path for path in paths if path not in work]
        public = self._texts(path for path, hidden in self._named.items() if not hidden)
        secret = self._texts(path for path, hidden in self._named.items() if hidden)
        code = self._texts(root / path for path in sources) + public
        if not assignment.work:  # the folder may hold the author's notes on the solution
            others = [path for path in others if _is_named(path, code + secret + str(self._folder.data))]
        rest = {path: self._read(name, path) for path in others}
        if sum(map(len, (files | rest).values())) > PROJECT_BYTES:
            raise too_large()
        copies = {data.strip() for data in files.values()} - {b""}
        rest = {path: data for path, data in rest.items() if data.strip() not in copies}
        private = {path: data for path, data in rest.items() if _only_named_in(path, secret, code)}
        given = {path: data for path, data in rest.items() if path not in private}
        written = [path for path in work if path in sources]
        main = next((path for path in written if _stands_for(path, assignment.main or assignment.module_path())), "")
        main = main or next((path for path in written if PurePosixPath(path).stem != "__init__"), written[0])
        source = files.pop(main)
        return Solution(
            Submission(str(self._folder.place(name) / main), source, files, main), (main, *files), given, private
        )

    def _read(self, name: str, path: str) -> bytes:
        file = self._folder.path(f"{name}/{path}", "reference", path)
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
            and not any(_is_imported(path, text) for other, text in sources.items() if other != path)
        ]
        found = [path for path in unused if path in has_main] or unused or has_main or list(sources)
    if len(found) > 1:
        problem = _("The program could start in any of {files}. Name one, as in `main: {first}`.")
        raise AssignmentError(problem.format(files=", ".join(found), first=found[0]), "main" if main else "reference")
    return found[0]


def _matching(patterns: Iterable[str], paths: Collection[str]) -> list[str]:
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


def _is_imported(path: str, text: str) -> bool:
    stem = re.escape(PurePosixPath(path).stem)
    return bool(re.search(rf"(?m)^[ \t]*(import|from)\b.*\b{stem}\b|\bnew {stem}\b|(?<![\w.]){stem}\.\w+ *\(", text))


def _is_named(path: str, text: str) -> bool:
    """Whether the text has the file's name, or that of a folder that it is in."""
    return any(re.search(rf"(?<!\w){re.escape(part)}(?!\w)", text) for part in PurePosixPath(path).parts)


def _only_named_in(path: str, text: str, other: str) -> bool:
    """Whether `text` names the file, or a folder that it is in, and `other` does not."""
    file = PurePosixPath(path)
    folders = [rf"[\"'/]{re.escape(name)}[\"'/]" for name in file.parent.parts]
    own = rf"(?<!\w){re.escape(file.stem)}(?!\w)"
    return not re.search(own, other) and any(
        re.search(name, text) and not re.search(name, other) for name in (own, *folders)
    )
