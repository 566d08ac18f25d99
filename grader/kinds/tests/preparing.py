"""Reads the suite that an assignment's keys name, and finds out which tests it has."""

from collections.abc import Callable
from pathlib import Path

import msgspec
from msgspec.structs import asdict, replace

from grader import AssignmentError, Folder, Suite, _
from grader.kinds.tests.discovery import Discovered, Discovery, visible_suite
from grader.kinds.tests.layout import KEYS, SuiteLayout, libraries
from grader.kinds.tests.schema import KnownTest, PreparedSuite, SuiteAssignment
from grader.kinds.tests.verdicts import passed, verdict_of


def prepare(assignment: SuiteAssignment, folder: Folder) -> PreparedSuite:
    if not assignment.tests and not assignment.hidden_tests:
        raise AssignmentError(_("The key `tests` is missing. Add the test files, as in `tests: [test_stack.py]`."))
    language = folder.language
    module = assignment.module or Path(folder.reference.name).stem.replace("-", "_")
    layout = SuiteLayout(assignment, module, folder)
    paths = dict.fromkeys(entry.path for entry in layout.entries)
    tests = tuple(path for path in paths if language.suite_runner().holds_tests(path, layout.files[path]))
    named = {entry.path for entry in layout.entries if not entry.folder}
    unnamed = tuple(path for path in tests if path not in named)
    whole = Suite(language.name, module, layout.files, tests, libraries(assignment.classpath, folder), unnamed=unnamed)
    if not folder.recorded:
        found = _cached(
            folder,
            (assignment, whole, folder.reference.source, folder.reference.files, layout.entries, layout.secrets),
            lambda: Discovery(assignment, whole, language, folder.reference).run(layout),
        )
    else:
        # This is a student copy, whose hidden tests were cut out when it was made.
        found = Discovered(
            tuple(KnownTest(case.test, case.name, case.weight, False, case.needs, case.run) for case in folder.recorded)
        )
    known = found.known
    if not known:
        raise AssignmentError(_("Every test is skipped, even with the reference. Remove a skip."), "tests")
    if assignment.recursion and all(test.hidden for test in known):
        raise AssignmentError(_("Recursion is checked on the visible tests. Make one visible."), "recursion")
    weights = sum(test.weight or 0 for test in known)
    # As on Gradescope, a test without a weight counts for nothing beside those that have one.
    known = tuple(replace(test, weight=(test.weight or 0) if weights else 1) for test in known)
    entries = {key: list(dict.fromkeys(str(entry) for entry in layout.entries if entry.key[0] == key)) for key in KEYS}
    entries["tests"] += layout.data
    runs = (test.run for test in (*known, *found.with_hidden) if passed(test.run))
    signs = (sign for run in runs for sign in verdict_of(run).message.splitlines())
    asks_for = assignment.work or (None if folder.recorded else tuple(folder.reference.files))
    whole = replace(whole, allowed=tuple(dict.fromkeys(signs)), asks_for=asks_for)
    shown = tuple(test.id for test in known if not test.hidden)
    lead_ins = tuple(test.id for test in found.with_hidden if not test.hidden)
    return PreparedSuite(
        **asdict(replace(assignment, module=module, points=assignment.points or weights or 100)),
        visible=replace(visible_suite(whole, layout, found.cuts), plan=shown),
        whole=replace(whole, hidden=True, plan=tuple(test.id for test in found.with_hidden), lead_ins=lead_ins),
        known=known,
        entries=entries,
        own_files=(*paths, *layout.data),
    )


def _cached(folder: Folder, inputs: object, discover: Callable[[], Discovered]) -> Discovered:
    """Discovery costs as much as grading, and every command that opens the assignment needs its result."""

    def read(data: bytes) -> Discovered:
        return msgspec.json.decode(data, type=Discovered)

    def all_passed(data: bytes) -> bool:
        return all(passed(test.run) for test in read(data).known)

    return read(folder.cached("suites", inputs, lambda: msgspec.json.encode(discover()), keep=all_passed))
