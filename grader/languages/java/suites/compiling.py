"""Compiles a suite with one student's files. What does not compile costs only the tests that need it."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from grader import Stop
from grader.languages.java.compiling import TOO_COMPLEX, Mismatch, TooComplex
from grader.languages.java.instrument import Rewriting
from grader.languages.java.jdk import Jdk
from grader.languages.java.program import best_compilation
from grader.languages.java.project import Project
from grader.languages.java.rewriting import Rewriter
from grader.languages.java.suites.drivers import driver_classes, drivers_for
from grader.languages.java.suites.fitting import fittings
from grader.languages.java.suites.jars import class_names
from grader.languages.java.suites.sources import for_grading
from grader.languages.java.tampering import tampering

TELLS_TIME = r"\b(nanoTime|currentTimeMillis|Instant\.now|new Thread|Executors|CompletableFuture|assertTimeout\w*)\b"
HEADING = re.compile(r"[\w\]>]+\s+\w+\s*\([^(){};]*\)\s*(?=\{|throws)")
PATIENCE_MS = 1500
"""The student's pauses are skipped, except for this much in each test of a suite that could notice."""


class CompiledSuite(NamedTuple):
    request: dict[str, Any]
    lost: dict[str, Stop | Mismatch]
    """For each top-level class of the suite that did not compile, the reason."""
    uncompiled: list[Stop | Mismatch]


@lru_cache(maxsize=4)  # diagnosis opens several sessions on one submission
def compile_suite(
    jdk: Jdk, project: Project, module: str, holders: tuple[str, ...], steps: bool, timed: bool = False
) -> CompiledSuite | Stop:
    """Compiles a suite with the student's files.

    `holders` are the paths of the files in which to look for tests. `steps` asks for the replay's build, and `timed`
    for one in which nothing is counted.
    """
    libraries = class_names(jdk.libraries[0])
    project = project._replace(
        tests=tuple(test._replace(text=for_grading(test.text, timed=timed)) for test in project.tests)
    )
    if stop := tampering(project.own, libraries):
        return stop
    drivers, linking = drivers_for("\n".join(source.text for source in (*project.given, *project.tests))), []
    for driver in drivers:
        if isinstance(compiled := driver_classes(jdk, driver), Stop):
            return compiled
        linking += [(name, code, project.end) for name, code, _file in compiled]
    compilation = best_compilation(jdk, fittings(project, module, libraries))
    try:
        classes = Rewriter(compilation, plain=timed).compile(
            lambda: Rewriting({}, {}, False, (), None, bool(project.group), steps)
        )
    except TooComplex:
        return TOO_COMPLEX
    if not classes:  # none of the student's files compiles
        cause = compilation.lost[compilation.project.own[0]]
        return cause if isinstance(cause, Stop) else Stop("exception", error="CompileError", message=cause.place)
    searched = {source.offset: source.path for source in (*project.tests, *project.given) if source.path in holders}
    paths = {test.offset: test.path for test in project.tests} | searched
    # In the order of the files. A name that has a number in it is a local or an anonymous class's.
    listed = sorted((row for row in classes if row[2] in searched), key=lambda row: holders.index(searched[row[2]]))
    request = {
        "classes": classes + linking,
        "end": project.end,
        "patience": PATIENCE_MS if any(re.search(TELLS_TIME, test.text) for test in project.tests) else 0,
        "test_classes": [name for name, _code, _offset in listed if not re.search(r"\$\d", name)],
        "sources": {name: paths[offset] for name, _code, offset in classes if offset in paths},
        "drivers": [f"grader_suites.{driver}" for driver in drivers],
    }
    lost = {
        f"{package}.{name}".lstrip("."): cause
        for source, cause in compilation.lost.items()
        if source.offset in searched
        for package, name in source.full_names
    }
    return CompiledSuite(request, lost, compilation.uncompiled)


@lru_cache(maxsize=2)
def compile_variant(
    jdk: Jdk, original: Project, variant: Project, module: str, holders: tuple[str, ...]
) -> CompiledSuite | Stop:
    """Compiles only the student's files, if the tests that were compiled for the original still fit them."""
    whole = _whole(jdk, original, module, holders)
    old, new = ([HEADING.findall(source.text) for source in project.own] for project in (original, variant))
    if isinstance(whole, Stop) or whole.lost or whole.uncompiled or old != new:
        return compile_suite(jdk, variant, module, holders, False)
    libraries = class_names(jdk.libraries[0])
    if stop := tampering(variant.own, libraries):
        return stop
    compilation = best_compilation(
        jdk, (project._replace(tests=()) for project in fittings(variant, module, libraries))
    )
    try:
        classes = Rewriter(compilation).compile(lambda: Rewriting({}, {}, False, (), None, True, False))
    except TooComplex:
        return TOO_COMPLEX
    if compilation.lost:  # it may need a helper of the tests
        return Stop("syntax") if _stands_alone(original) else compile_suite(jdk, variant, module, holders, False)
    theirs = [row for row in whole.request["classes"] if row[2] >= variant.end]
    return whole._replace(request=whole.request | {"classes": [*(r for r in classes if r[2] < variant.end), *theirs]})


@lru_cache(maxsize=1)  # its variants would push it out of the cache of `compile_suite`
def _whole(jdk: Jdk, project: Project, module: str, holders: tuple[str, ...]) -> CompiledSuite | Stop:
    return compile_suite(jdk, project, module, holders, False)


def _stands_alone(project: Project) -> bool:
    classes = {name for test in project.tests for name in test.outline.classes}
    return not any(classes & source.outline.words for source in (*project.own, *project.given))
