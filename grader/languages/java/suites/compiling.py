"""Compiles a suite with one student's files. What does not compile costs only the tests that need it."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from grader import Stop
from grader.languages.java.compiling import TOO_COMPLEX, Build, Mismatch, TooComplex
from grader.languages.java.instrument import Rewriting
from grader.languages.java.jdk import Jdk
from grader.languages.java.program import best_build
from grader.languages.java.project import FILE_LINES, Project, Source, Sources
from grader.languages.java.rewriting import Rewriter
from grader.languages.java.suites.fitting import fittings
from grader.languages.java.suites.jars import class_names
from grader.languages.java.suites.sources import for_grading
from grader.languages.java.tampering import tampering

DRIVERS = {"JUnit4": r"\borg\.junit\.(?!jupiter|platform)|\bjunit\.framework\b", "JUnit5": r"\borg\.junit\.jupiter\b"}

TELLS_TIME = r"\b(nanoTime|currentTimeMillis|Instant\.now|new Thread|Executors|CompletableFuture|assertTimeout\w*)\b"
PATIENCE_MS = 1500
"""The student's pauses are skipped, except for this much in each test of a suite that could notice."""


class CompiledSuite(NamedTuple):
    request: dict[str, Any]
    lost: dict[str, Stop | Mismatch]
    """For each top-level class of the suite that did not compile, the reason."""
    uncompiled: list[Stop | Mismatch]


@lru_cache(maxsize=4)  # diagnosis opens several sessions on one submission
def compile_suite(jdk: Jdk, project: Project, module: str, holders: tuple[str, ...]) -> CompiledSuite | Stop:
    """`holders` are the paths of the files in which to look for tests."""
    libraries = class_names(jdk.libraries[0])
    project = project._replace(tests=tuple(test._replace(text=for_grading(test.text)) for test in project.tests))
    if stop := tampering(project.own, libraries):
        return stop
    drivers = _drivers((*project.given, *project.tests))
    fitted = fittings(project, module, libraries)
    build = best_build(jdk, [each._replace(tests=(*each.tests, *drivers)) for each in fitted])
    try:
        classes = Rewriter(build).compile(lambda: Rewriting({}, {}, False, (), None, False))
    except TooComplex:
        return TOO_COMPLEX
    if stop := _nothing_runs(build, drivers):
        return stop
    searched = {source.offset: source.path for source in (*project.tests, *project.given) if source.path in holders}
    paths = {test.offset: test.path for test in project.tests} | searched
    # In the order of the files. A name that has a number in it is a local or an anonymous class's.
    listed = sorted((row for row in classes if row[2] in searched), key=lambda row: holders.index(searched[row[2]]))
    request = {
        "classes": classes,
        "end": project.end,
        "patience": PATIENCE_MS if any(re.search(TELLS_TIME, test.text) for test in project.tests) else 0,
        "test_classes": [name for name, _code, _offset in listed if not re.search(r"\$\d", name)],
        "sources": {name: paths[offset] for name, _code, offset in classes if offset in paths},
        "drivers": [f"grader_suites.{driver.stem}" for driver in drivers],
    }
    lost = {
        f"{package}.{name}".lstrip("."): cause
        for source, cause in build.lost.items()
        if source.offset in searched
        for package, name in source.full_names
    }
    return CompiledSuite(request, lost, build.uncompiled)


def _drivers(suite: Sources) -> Sources:
    text, last = "\n".join(source.text for source in suite), max(source.offset for source in suite)
    files = [Path(__file__).with_name(f"{name}.java") for name, pattern in DRIVERS.items() if re.search(pattern, text)]
    return tuple(Source(file.name, file.read_text("utf-8"), last + n * FILE_LINES) for n, file in enumerate(files, 1))


def _nothing_runs(build: Build, drivers: Sources) -> Stop | None:
    """The stop for every test, if none of the student's files compiles or JUnit itself is not there."""
    own = build.project.own
    needed = own if all(source in build.lost for source in own) else drivers
    cause = next((build.lost[source] for source in needed if source in build.lost), None)
    if isinstance(cause, Mismatch):
        return Stop("exception", error="CompileError", message=" ".join(cause.message.split())[:300])
    return cause
