"""Python as a language plugin."""

import re
import sys
import sysconfig
from functools import cache
from pathlib import Path

from grader.hookspecs import hookimpl
from grader.languages.python.hints import hint
from grader.model import Submission
from grader.parts import Language
from grader.runs import Call, Stop
from grader.sandbox.policy import Policy, Program, installed_packages, shared_libraries
from grader.sandbox.session import Session
from grader.schema import Assignment
from grader.submission import read_source

HARNESS = "grader.languages.python.harness.main"
HELPER_MODULES = 20
CALLS_PER_PROCESS = 200


class Python(Language):
    name = "python"
    suffixes = (".py",)

    def session(self, submission: Submission, assignment: Assignment) -> Session:
        limits = assignment.limits
        policy = Policy(
            limits.memory_mb, limits.seconds * CALLS_PER_PROCESS, read=_standard_library(), secret=installed_packages()
        )
        setup = {
            "source": submission.source,
            "files": submission.files,
            "seconds": limits.seconds,
            "output_bytes": limits.output_kb << 10,
        }
        return Session(Program(policy, module=HARNESS), setup, limits.seconds)

    def functions(self, source: str) -> set[str]:
        return set(re.findall(r"^[ \t]*def[ \t]+(\w+)", source, re.MULTILINE))

    def companions(self, file: Path, source: str) -> dict[str, bytes]:
        """The modules beside the file that it imports, and those that they import."""
        found: dict[str, bytes] = {}
        pending = [source]
        while pending and len(found) < HELPER_MODULES:
            for names in re.findall(r"^[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w, \t]+))", pending.pop(), re.MULTILINE):
                for name in re.findall(r"\w+", " ".join(names)):
                    module = file.with_name(f"{name}.py")
                    if module.name not in found and module != file and module.is_file():
                        found[module.name] = read_source(module)
                        pending.append(self.text(found[module.name]))
        return found

    def hint(self, stop: Stop, call: Call, line: str) -> str:
        return hint(stop, line)


@cache
def _standard_library() -> tuple[str, ...]:
    home = {"installed_base": sys.base_prefix, "platbase": sys.base_exec_prefix}
    folders = {sysconfig.get_path(name, vars=home) for name in ("stdlib", "platstdlib")}
    # Conda and self-built Pythons keep the libraries behind their extension modules beside them.
    own_libraries = [] if sys.base_prefix == "/usr" else Path(sys.base_prefix, "lib").glob("lib*.so*")
    return (*sorted(folders), *shared_libraries(), *map(str, own_libraries))


@hookimpl
def grader_languages() -> list[Language]:
    return [Python()]
