"""Describes a project to a harness: its files, where each goes, and whose steps are counted."""

import re
import sys
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

from msgspec.structs import replace

from grader import Assignment, Listing, Program, Submission, decode_text
from grader.languages.python.notebooks.reader import is_from_notebook
from grader.languages.python.preloading import warmth

CODING_LINE = re.compile(r"\A((?:[ \t]*(?:#.*)?\r?\n)??[ \t]*#.*?coding[:=][ \t]*)[-\w.]+")


def as_utf8(source: bytes) -> bytes:
    """What cannot be decoded stays as it is, for the harness to report with its line."""
    text = decode_text(source, coding_line=True)
    return source if text is None else text.encode()


def runnable(source: bytes) -> bytes:
    """A source file as UTF-8 that also says so, if it names an encoding."""
    text = decode_text(source, coding_line=True)
    return source if text is None else CODING_LINE.sub(r"\1utf-8", text).encode()


def project_setup(submission: Submission, listing: Listing, assignment: Assignment, main: str = "") -> dict[str, Any]:
    """The keys of a harness's first message that tell of files. `main` is a path that the main file must have."""
    given = assignment.helper_files()
    main = main or _place_of_main(submission, assignment, given)
    own = {path: data for path, data in submission.project.items() if path not in (submission.main, main, *given)}
    offsets = {main: 0} | {path: listing.offsets[path] for path in own if path in listing.offsets}
    sources = {path: runnable(own.pop(path, submission.source)) for path in offsets}
    files = own | {path: data for path, data in given.items() if path != main}
    modules = [path for path in files if path.endswith(".py")]
    after = Listing(dict.fromkeys(modules, ""))  # code that is not the student's is numbered on from the end
    offsets |= {path: listing.end + offset for path, offset in after.offsets.items()}
    starts = (path for path in (assignment.main, *assignment.work[:1]) if path.endswith(".py"))
    start = next(starts, main)
    return {
        "sources": sources,
        "files": files | {path: runnable(files[path]) for path in modules},
        "main": main,
        "start": main if start == submission.main else start,
        "needs_main": len(assignment.work) < 2,
        "absent": [path for path in assignment.work if path.endswith(".py") and path not in offsets],
        "offsets": offsets,
        "end": listing.end + after.end,
        "given": [path.removesuffix(".py").replace("/", ".") for path in assignment.given_files() if path in modules],
        "notebook": is_from_notebook(sources[main].decode(errors="replace")),
    }


def warmed(program: Program, setup: Mapping[str, Any], tests: Mapping[str, bytes] | None = None) -> Program:
    """The program, forked from a process that has already imported what these files will."""
    files = {**setup["files"], **setup["sources"], **(tests or {})}
    server, warm = warmth(b"\n".join(files[path] for path in files if path.endswith(".py")), setup["packages"])
    return replace(program, warm=warm, server=server)


def variant(setup: Mapping[str, Any], submission: Submission) -> dict[str, bytes] | None:
    """The `sources` for changed work. None if it has other files than the setup's."""
    files = submission.files | {setup["main"]: submission.source}
    known = setup["sources"].keys() | setup["files"].keys()
    if not setup["sources"].keys() <= files.keys() <= known:
        return None
    return {path: runnable(files[path]) for path in setup["sources"]}


def _place_of_main(submission: Submission, assignment: Assignment, given: Mapping[str, bytes]) -> str:
    """Returns where the main file goes: its own path, unless that would hide a module that the work may need."""
    path = PurePosixPath(submission.main).with_suffix(".py")
    is_library = len(path.parts) == 1 and (path.stem in sys.stdlib_module_names or path.stem in assignment.imports)
    wanted = re.compile(rb"(?m)^\s*(?:from|import)\b.*\b%b\b" % re.escape(path.stem.encode()))
    others = (data for name, data in submission.files.items() if name.endswith(".py"))
    hides_library = is_library and b"import" in submission.source and not any(map(wanted.search, others))
    is_taken = str(path) in given or (str(path) != submission.main and str(path) in submission.files)
    if is_taken or (hides_library and str(path) not in assignment.work) or not str(path).isprintable():
        return str(path.with_name("submission.py"))
    return str(path)
