"""Finds the tests and the solution in the folder of a Gradescope autograder."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from grader.assignment.mentions import is_imported
from grader.bank.sorting import DEFINES_TEST
from grader.errors import UsageError
from grader.plugins.language import Language

SCRIPT, RUNNER = "run_autograder", "run_tests.py"
SOLUTION = re.compile(r"(?i)(^|[/_-])(solutions?|soln?|answers?|correct|reference|ref|key|model)([/_.-]|\d*$)")
OWN_PATH = re.compile(rb"/autograder/(submission|source)\b(?![_.])")
ROUTINE = re.compile(
    r"#|$|(cp|mv|cd|mkdir|rm|set|echo|chmod|export|if|then|else|fi|for|do|done|exit|find|ls|touch|javac?|mvn|pytest)\b"
    r"|\S*python\S* .*(run_tests|pytest|unittest)|(bash |sh )?\S*(compile|run)\.sh"
)
"""The commands that only put the files in place and run the tests."""


def root_of(paths: Mapping[str, bytes]) -> str | None:
    """The start of the paths of the autograder's files: empty, or a folder and its slash."""
    for name in (SCRIPT, RUNNER):
        found = [path for path in paths if PurePosixPath(path).name == name]
        if found := [path for path in found if name == SCRIPT or b"JSONTestRunner" in paths[path]]:
            return min(found, key=len).removesuffix(name)
    return None


def handed_in(files: Mapping[str, bytes]) -> list[str]:
    """The names of the files that the script takes from a submission."""
    return list(dict.fromkeys(re.findall(r"submission/(?:[\w./-]*/)?([\w-]+\.\w+)", _script(files))))


def solution_in(files: Mapping[str, bytes], wanted: list[str], suffixes: tuple[str, ...]) -> dict[str, bytes]:
    """The solution's files, by the paths that they have in a submission."""
    sources = [
        path for path in files if path.endswith(suffixes) and not DEFINES_TEST.search(files[path].decode("latin-1"))
    ]
    folders = sorted({folder for path in sources if (folder := _solution_folder(path))}, key=len)
    if folders:
        return {path.removeprefix(folders[0]): data for path, data in files.items() if path.startswith(folders[0])}
    marked = {
        re.sub(SOLUTION, lambda found: "." * found[0].endswith("."), path): path
        for path in sources
        if SOLUTION.search(path)
    }
    tests = "\n".join(
        files[path].decode("latin-1") for path in files if path.endswith(suffixes) and path not in sources
    )
    wanted = wanted or [PurePosixPath(path).name for path in sources if is_imported(path, tests)]
    named = {name: path for name in wanted for path in sources if PurePosixPath(path).name == name}
    found = {PurePosixPath(name).name: files[path] for name, path in (named | marked).items()}
    if len(wanted) == len(marked) == 1:
        return {wanted[0]: files[next(iter(marked.values()))]}
    if not found:
        raise UsageError("Found no solution in the autograder. Name it after --from, and the autograder after --tests.")
    return found


def _solution_folder(path: str) -> str:
    folders = [f"{folder}/" for folder in PurePosixPath(path).parents[:-1] if SOLUTION.search(folder.name)]
    return folders[-1] if folders else ""


def test_files(files: Mapping[str, bytes], language: Language) -> list[str]:
    """Those that the runner discovers, or else all that define a test."""
    tests = [
        path for path in files if path.endswith(language.suffixes) and DEFINES_TEST.search(language.text(files[path]))
    ]
    tests = [path for path in tests if not _solution_folder(path)]
    runner = language.text(files.get(RUNNER, b""))
    if found := re.search(r"""discover\(\s*(?:start_dir *= *)?["'](?:/autograder/source/|\./)?([\w/-]+)["']""", runner):
        pattern = "*" if "pattern" in runner else "test*"
        inside = [path for path in map(PurePosixPath, tests) if path.is_relative_to(found[1]) and path.match(pattern)]
        return list(map(str, inside)) or tests
    return tests


def with_paths_here(content: bytes) -> bytes:
    """Points Gradescope's paths at the working folder, where the submission and the autograder's files are here."""
    return OWN_PATH.sub(b".", content)


def not_carried(files: Mapping[str, bytes], code: str) -> list[str]:
    lines = map(str.strip, _script(files).replace("\\\n", " ").splitlines())
    lost = [
        f"{SCRIPT}: `{line}` is not run." for line in lines if not ROUTINE.match(line) and not re.match(r"\w+=", line)
    ]
    if "@leaderboard" in code:
        lost.append("The leaderboard. Its tests still run.")
    if "submission_metadata" in code:
        lost.append("submission_metadata.json, which the tests read. Deadlines and attempts belong in the course file.")
    if re.search("after_(due_date|published)", code):
        lost.append("The later showing of tests. Those that Gradescope would show after a date stay hidden.")
    return lost


def _script(files: Mapping[str, bytes]) -> str:
    return files.get(SCRIPT, b"").decode(errors="replace")
