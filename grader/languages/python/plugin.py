"""Python as a language plugin."""

import keyword
import os
import re
import sys
import sysconfig
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from grader import (
    Assignment,
    Call,
    Edit,
    FunctionOutline,
    Language,
    Listing,
    Policy,
    Program,
    Session,
    Solution,
    Stop,
    Submission,
    SuiteRunner,
    Use,
    hookimpl,
)
from grader.languages.python import outline
from grader.languages.python.error_advice import hint
from grader.languages.python.loading import as_utf8, project_setup, variant, warmed
from grader.languages.python.notebooks.reader import PythonNotebooks
from grader.languages.python.packages import allowed_packages, library_folders, located

HARNESS = "grader.languages.python.harness.main"
STEADY_IMPORT = r"\b(import (numpy|pandas|matplotlib\.pyplot|turtle)( as \w+)?[ \t]*\r?\n)"
"""These libraries give the same results every time, unless they are asked for the time or for chance."""
EVENT_LOOP_CALLS = ("sendto", "recvfrom", "getsockname", "epoll_create1", "epoll_ctl", "epoll_wait", "epoll_pwait")
"""For the connected pair of sockets that asyncio makes. No other socket can be had."""


class Python(Language):
    """The Python language, to build on for files that hold Python in another form: `class Literate(Python)`."""

    name = "python"
    suffixes = (".py",)
    notebooks = PythonNotebooks()
    candidates, cheap_bytes = 1100, 350
    syntax = (
        r"""(?P<comment>#.*)|(?P<literal>(?s:'{3}.*?'{3}|"{3}.*?"{3})|'(?:\\.|[^\\'\n])*'|"(?:\\.|[^\\"\n])*"|\b\d+)"""
        rf"|(?P<keyword>\b(?:{'|'.join(keyword.kwlist)})\b)"
    )

    def session(self, submission: Submission, assignment: Assignment) -> Session:
        if suite := assignment.suite():
            return self.suite_runner().session(submission, assignment, suite)
        policy, setup = self._confined(submission, assignment)
        return Session(warmed(Program(policy, module=HARNESS), setup), setup, assignment.limits.seconds)

    def suite_runner(self) -> SuiteRunner:
        from grader.languages.python.suites.runner import Pytest

        return Pytest(self._confined)

    def _confined(
        self, submission: Submission, assignment: Assignment, tools: Sequence[str] = (), main: str = ""
    ) -> tuple[Policy, dict[str, Any]]:
        """What a process may do, and its first message. `tools` are the packages that its harness needs."""
        limits = assignment.limits
        setup = project_setup(submission, self.listing(submission), assignment, main)
        code = b"\n".join(data for path, data in (setup["sources"] | setup["files"]).items() if path.endswith(".py"))
        time_zones = ["tzdata"] if b"zoneinfo" in code else []  # Windows has no files of its own for them
        packages = allowed_packages(assignment.imports, code) | located([*tools, *time_zones])
        readable = (*_standard_library(), *packages.values(), *library_folders(assignment.imports))
        policy = Policy(
            limits.memory_mb,
            limits.process_seconds,
            read=readable,
            secret=Policy.installed_packages(),
            folders=True,
            system_calls=EVENT_LOOP_CALLS,
        )
        return policy, setup | {"packages": packages, "seconds": limits.seconds, "output_bytes": limits.output_kb << 10}

    def text(self, source: bytes) -> str:
        return as_utf8(source).decode(errors="replace")

    def functions(self, source: str) -> set[str]:
        return outline.functions(source)

    def defines(self, source: str) -> set[str]:
        from grader.languages.python.reach import ParsedModule

        bound = ParsedModule(source).names.top.bound
        return {name for name, ways in bound.items() if not all(isinstance(way, str) for way in ways)}  # less imports

    def parameters(self, source: str, names: Collection[str]) -> list[str]:
        from grader.languages.python.arguments import parameter_names

        return parameter_names(source, names)

    def is_repeatable(self, code: str) -> bool:
        # These are the only ways to a clock or a library.
        return not re.search(r"import|time|random|\bnow\b|today", re.sub(STEADY_IMPORT, "", code).lower())

    def without_placeholders(self, source: str) -> str:
        return outline.without_placeholders(source)

    def bound_names(self, source: str) -> set[str]:
        return outline.bound_names(source)

    def companions(self, file: Path, source: str) -> dict[str, bytes]:
        """The modules and packages beside the file that it imports, and those that they import."""
        if "import" not in source:
            return {}
        from grader.languages.python.companions import is_file, reached

        found: dict[str, bytes] = {}

        def read(path: str) -> str | None:
            if not is_file(file.parent, path):
                return None
            found[path] = Language.read_source(file.parent / path)
            return self.text(found[path])

        return {path: found[path] for path in reached(file.name, source, read)}

    def uses(self, submission: Submission, functions: Collection[str]) -> Iterable[Use]:
        from grader.languages.python.uses import reachable_uses

        return reachable_uses(tuple(self.listing(submission).files.items()), frozenset(functions))

    def can_recurse(self, listing: Listing) -> bool:
        from grader.languages.python.cycles import can_recurse

        return can_recurse(listing.files.values())

    def without_copies(self, source: str, given: Collection[str]) -> str:
        from grader.languages.python.copies import without_copies

        return without_copies(source, given)

    def discarded_calls(self, source: str) -> Collection[tuple[int, str]]:
        from grader.languages.python.uses import discarded_calls

        return discarded_calls(source)

    def skeleton(self, reference: str, names: Collection[str], given: Mapping[str, str]) -> str:
        from grader.languages.python.stubs import skeleton

        return skeleton(reference, names, given)

    def stub(self, assignment_id: str, calls: Sequence[Call]) -> str:
        from grader.languages.python.stubs import stub

        return stub(calls)

    def mutants(self, source: str) -> Iterable[str]:
        from grader.languages.python.edits.generation import mutants

        return mutants(source)

    def solution(self, reference: Submission, assignment_id: str, tests: Mapping[str, bytes]) -> Solution:
        from grader.languages.python.solution import read_solution

        texts = {name: self.text(content) for name, content in tests.items()}
        code = re.sub(r"(?m)^[ \t]*(?:>>>|\.\.\.) ", "", "\n".join(texts.values()))
        beside = {name: self.text(content) for name, content in self.companions(Path(reference.name), code).items()}
        return read_solution(reference, self.text(reference.source), assignment_id, texts, beside)

    def edits(self, source: str, reference: str = "") -> Iterable[Edit]:
        from grader.languages.python.edits.generation import edits

        return edits(source, reference)

    def edits_in(self, source: str, reference: str, lines: Collection[int]) -> Iterable[Edit]:
        from grader.languages.python.edits.generation import edits

        return edits(source, reference, lines)

    def outline(self, source: str) -> Sequence[FunctionOutline]:
        from grader.languages.python.edits.generation import outline

        return outline(source)

    def reload(self, session: Session, submission: Submission, assignment: Assignment) -> Session:
        sources = variant(session.setup, submission)
        if sources is None:
            return super().reload(session, submission, assignment)
        session.amend({"sources": sources, "is_variant": True})
        return session

    def hint(self, stop: Stop, call: Call, line: str) -> str:
        return hint(stop, call, line)


@cache
def _standard_library() -> tuple[str, ...]:
    home = {"installed_base": sys.base_prefix, "platbase": sys.base_exec_prefix}
    folders = {sysconfig.get_path(name, vars=home) for name in ("stdlib", "platstdlib")}
    # Conda and self-built Pythons keep the libraries behind their extension modules beside them.
    own_libraries = [] if sys.base_prefix == "/usr" else Path(sys.base_prefix, "lib").glob("lib*.so*")
    time_zones = filter(os.path.isdir, (sysconfig.get_config_var("TZPATH") or "").split(os.pathsep))
    return (*sorted(folders), *Policy.shared_libraries(), *map(str, own_libraries), *time_zones)


@hookimpl
def grader_languages() -> list[Language]:
    return [Python()]
