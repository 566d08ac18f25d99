"""Finds a suite's tests by running it on the reference. Every student is graded on that same list."""

import re
from collections.abc import Sequence
from typing import Any, NoReturn

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader import AssignmentError, Call, Language, Run, Submission, Suite, _, describe_stop
from grader.kinds.tests.layout import SuiteLayout, name_parts
from grader.kinds.tests.schema import KnownTest, SuiteAssignment
from grader.kinds.tests.verdicts import verdict_of

MOST_TESTS = 1000
Cuts = dict[str, str]
"""For each file that holds hidden tests beside visible ones, its text without the hidden tests."""


class ListedTest(Struct, frozen=True, array_like=True):
    """A row of the value of a call that lists the tests."""

    id: str
    """What the runner knows it by."""
    name: str
    """Such as `test_stack.py::TestPop::test_empty[3]`."""
    weight: float | None = None
    hidden: bool = False


class Discovered(Struct, frozen=True):
    known: tuple[KnownTest, ...]
    cuts: Cuts = {}
    with_hidden: tuple[KnownTest, ...] = ()
    """The tests that ran in the hidden tests' process."""


class Discovery:
    def __init__(self, assignment: SuiteAssignment, whole: Suite, language: Language, reference: Submission) -> None:
        self._whole, self._language, self._reference = whole, language, reference
        self._budget = assignment.limits.reference_budget
        self._listing = language.listing(reference)
        self._session = language.suite_runner().session(reference, assignment, whole)

    def run(self, layout: SuiteLayout) -> Discovered:
        """Runs each test as a student's will be: a hidden one in the whole suite, the others in the visible one."""
        with self._session:
            listed = [
                replace(test, hidden=test.hidden or any(entry.picks(test.name) for entry in layout.secrets))
                for test in self._list(self._whole)
            ]
            chosen = _chosen(listed, layout)
            cuts = self._cuts([test for test in listed if test.hidden], layout)
            visible = visible_suite(self._whole, layout, cuts)
            with_hidden = self._run_all(_with_lead_ins(chosen), self._whole)
            if visible != self._whole:
                self._require_clean_cut(listed, visible)
            public = self._run_all([test for test in chosen if not test.hidden], visible)
        hidden = [test for test in with_hidden if test.hidden]
        return Discovered(tuple(filter(_ran, public + hidden)), cuts, tuple(filter(_ran, with_hidden)))

    def _list(self, suite: Suite, advice: str = "") -> list[ListedTest]:
        run = self._session.run(Call((), suite=suite), self._budget, traced=False) if suite.tests else Run(value=[])
        if run.stop:
            verdict = verdict_of(run)
            why = describe_stop(run) if run.stop.error or not verdict.message else verdict.message
            place = self._listing.place(run.stop.line)
            where = f"{place[0]}:{place[1]}" if place else verdict.place
            problem = _("The tests cannot be loaded with the reference: {why}.")
            problem = problem.format(why=": ".join(filter(None, [where, why.rstrip(".")])))
            advice = advice or _("Check `module`. Name all that they use under `tests`, `imports` or `classpath`.")
            raise AssignmentError(f"{problem} {advice}", "tests")
        try:
            return msgspec.convert(run.value, list[ListedTest])
        except msgspec.ValidationError:
            raise AssignmentError(_("The weight of a test must be a number."), "tests") from None

    def _cuts(self, hidden: Sequence[ListedTest], layout: SuiteLayout) -> Cuts:
        cuts = {}
        for path, content in layout.visible_files().items():
            if names := {name_parts(test.name) for test in hidden if test.name.startswith(f"{path}::")}:
                cuts[path] = self._language.suite_runner().without_tests(self._language.text(content), names)
        return cuts

    def _require_clean_cut(self, listed: Sequence[ListedTest], visible: Suite) -> None:
        """Checks that cutting removed every hidden test and no other."""
        advice = _("Move the hidden tests to a file of their own, under `hidden_tests`.")
        left = {test.id for test in self._list(visible, advice)}
        shown = {test.name.partition("::")[0] for test in listed} & set(visible.tests)
        # A test that is written in one file may be listed under another, which inherits it.
        for test in (test for test in listed if test.name.partition("::")[0] in shown):
            if test.hidden == (test.id in left):
                problem = _("The hidden tests cannot be cut from their file: `{name}` would be on the wrong side.")
                raise AssignmentError(f"{problem.format(name=test.name)} {advice}", "tests")

    def _run_all(self, tests: Sequence[ListedTest], suite: Suite) -> list[KnownTest]:
        planned = replace(suite, plan=tuple(test.id for test in tests))
        return [self._run(test, planned) for test in tests]

    def _run(self, test: ListedTest, suite: Suite) -> KnownTest:
        run = self._session.run(Call((), suite=suite, test=test.id), self._budget)
        # The recursion check takes a deep run to be recursive, but a test may only go through many helpers.
        summary = replace(run, trace=(), trace_cut=False, output="", depth=run.depth if run.recurses else 1)
        return KnownTest(test.id, test.name, test.weight, test.hidden, self._needs(run, suite), summary)

    def _needs(self, run: Run, suite: Suite) -> tuple[str, ...]:
        """The student's functions that a test calls.

        The reference's own helpers, which the suite never names, are left out.
        """
        text = b" ".join(content for path, content in suite.files.items() if path.endswith(self._language.suffixes))
        text += b" ".join(suite.files[path] for path in suite.tests)
        mentioned = set(re.findall(r"\w+", text.decode(errors="replace"))) | {"__init__"}
        calls = [call for call in run.activations if call.enter.function in mentioned]
        recursive = next((call for call in run.activations if call.reenters), None)
        about = [call.enter.function for call in calls if not call.parent][::-1]
        while recursive:
            if recursive.enter.function in mentioned:
                about.insert(0, recursive.enter.function)
            recursive = recursive.parent
        sources = self._listing.files.values() if run.trace_cut else ()
        unseen = {name for source in sources for name in self._language.functions(source)}
        return tuple(dict.fromkeys([*about, *(call.enter.function for call in calls), *sorted(unseen & mentioned)]))


def visible_suite(whole: Suite, layout: SuiteLayout, cuts: Cuts) -> Suite:
    files = layout.visible_files() | {path: text.encode() for path, text in cuts.items()}
    return replace(whole, files=files, tests=tuple(path for path in whole.tests if path in files))


def _ran(test: KnownTest) -> bool:
    return verdict_of(test.run).outcome != "skipped"


def _with_lead_ins(tests: Sequence[ListedTest]) -> list[ListedTest]:
    """The hidden tests, each after the visible ones that come before it in its file, since they may share state."""
    last = {test.name.partition("::")[0]: index for index, test in enumerate(tests) if test.hidden}
    return [test for index, test in enumerate(tests) if index <= last.get(test.name.partition("::")[0], -1)]


def _chosen(listed: Sequence[ListedTest], layout: SuiteLayout) -> list[ListedTest]:
    for entry in layout.entries:
        if entry.pattern and not any(entry.picks(test.name) for test in listed):
            _refuse(_("There is no test {name}. Check its spelling."), entry.key, name=entry)
    chosen = [test for test in listed if any(entry.picks(test.name) for entry in layout.entries)]
    if not 1 <= len(chosen) <= MOST_TESTS:
        _refuse(
            _("There must be 1 to {most} tests; {count} were found."), ("tests",), most=MOST_TESTS, count=len(chosen)
        )
    for test in chosen:
        if not 0 <= (test.weight or 0) <= 10_000:
            _refuse(_("The weight of `{name}` must be from 0 to 10,000."), ("tests",), name=test.name)
    return chosen


def _refuse(problem: str, key: tuple[str | int, ...], **parts: Any) -> NoReturn:
    raise AssignmentError(problem.format(**parts), *key)
