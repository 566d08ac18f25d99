"""Compiles a suite against one student's classes. If a test does not compile, only that test fails."""

import re
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import Any

from grader import Call, Stop
from grader.languages.java.compiler import warm_compiler
from grader.languages.java.instrument import without_unused_imports
from grader.languages.java.jdk import Jdk
from grader.languages.java.program import load_program
from grader.languages.java.suites.sources import class_names, failing_at, without_timeouts
from grader.languages.java.syntax import Unit, units

DRIVERS = {"JUnit4": r"\borg\.junit\.(?!jupiter|platform)|\bjunit\.framework\b", "JUnit5": r"\borg\.junit\.jupiter\b"}
Sources = tuple[tuple[str, str], ...]


@lru_cache(maxsize=4)  # diagnosis opens several sessions on one submission
def compile_suite(jdk: Jdk, main: str, helpers: Sources, tests: Sources) -> dict[str, Any] | Stop:
    own = load_program(jdk, main, helpers).prepare(Call(()))
    if isinstance(own, Stop):
        return own
    # javac takes a plain name, and two folders may hold files of one name.
    paths = {f"Test{number}_{PurePosixPath(path).name}": path for number, (path, _source) in enumerate(tests)}
    sources = {name: without_timeouts(source) for name, (_path, source) in zip(paths, tests, strict=True)}
    drivers = [name for name, pattern in DRIVERS.items() if re.search(pattern, "\n".join(sources.values()))]
    others = {unit.name: without_unused_imports(unit).apply() for unit in units(main, dict(helpers).values())}
    others |= {f"{name}.java": Path(__file__).with_name(f"{name}.java").read_text("utf-8") for name in drivers}
    while (run := warm_compiler(jdk).compile(others | sources)).stop:
        stop = run.stop
        file = stop.names[0] if stop.names else ""
        failing = failing_at(sources[file], stop.line or 0, _cause(stop.message)) if file in sources else None
        if not failing:
            where = f"{paths.get(file, file)}:{stop.line}"
            return Stop("exception", error="CompileError", message=f"{where}: {' '.join(stop.message.split())[:300]}")
        sources[file] = failing
    return {
        "classes": list((dict(run.value) | dict(own["classes"])).items()),
        "test_classes": {name: path for path, source in tests for name in class_names(Unit(source))},
        "sources": paths,
        "drivers": [f"grader_suites.{name}" for name in drivers],
    }


def _cause(complaint: str) -> str:
    """Turns javac's complaint into a Verdict's outcome and message, separated by a space."""
    symbol = re.search(r"cannot find symbol\s+symbol:\s+\w+ (.+)", complaint)
    return f"undefined {symbol[1]}" if symbol else f"signature {complaint[:250]}"
