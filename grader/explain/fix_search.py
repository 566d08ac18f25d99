"""Searches for up to three edits to one file that make the work pass. It knows no language and no exercise.

The search is best first: the edit with the lowest priority is tried next. An edit's priority is the sum of its cost, a
penalty if the failing cases have little to do with its line, and the handicap of the patch that it extends. The more
cases a patch passes, the smaller its handicap.
"""

import heapq
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import reduce
from itertools import count
from math import inf
from operator import attrgetter, itemgetter

from msgspec import Struct

from grader.explain.candidates import CandidateRunner, Test, TestRun
from grader.explain.changes import TOKEN, changed_lines, new_tokens
from grader.explain.fix_ranking import before_unused_blocks, file_handicaps, outcome, progress, raised, suspicion
from grader.explain.patches import Original, Patch, unchanged, without
from grader.model.edits import Edit, Repair
from grader.model.runs import Run

MOST_EDITS, MOST_LINES = 3, 4
QUICK_TESTS = 6
"""A candidate is first run on this many failing cases and this many passing ones."""
QUICK_STEPS = 100_000
"""A case that may take a candidate more steps than this waits until the others pass."""
LISTED_PER_CANDIDATE = 40
"""Listing this many edits takes about as long as trying one, and is charged to the budget as one."""
LOWEST_COST = 1
"""No edit costs less. A patch waits in the queue with this cost, and its edits are listed only when its turn comes."""
EXTRA_CANDIDATES = 120
"""After a fix is found, this many more candidates may be tried to find a smaller one."""
CONTROL_FLOW_EDITS = ("return", "guard", "insert", "move", "indent")
"""These kinds of edit can change a run even if the run never reached their line."""


class Evaluation(Struct, frozen=True):
    """Which of the quick tests a patch passes and fails."""

    patch: Patch
    handicap: float
    failing: list[Test]
    passing: list[Test]
    first: Run
    """The patch's run of the first failing test."""


class FixSearch:
    """One search.

    `edits` lists the possible edits of a file, given its path and text. `held_out` makes more tests to check a fix on.
    """

    def __init__(
        self,
        runner: CandidateRunner,
        edits: Callable[[str, str], Iterable[Edit]],
        failing: Sequence[Test],
        passing: Sequence[Test],
        held_out: Callable[[], Sequence[Test]],
    ) -> None:
        self._runner, self._edits, self._held_out = runner, edits, held_out
        failing, passing = (sorted(tests, key=lambda test: test.size) for tests in (failing, passing))
        self._quick_tests = [*_sample(failing), *_sample(passing)]
        self._other_tests = [test for test in (*failing, *passing) if test not in self._quick_tests]
        self._queue: list[tuple[float, int, Patch | Evaluation, Edit | None]] = []
        self._order = count()
        self._seen: set[int] = set()
        self._behaviours: Counter[object] = Counter()
        """How many partial fixes have been queued for each way of failing."""
        self._ran: set[int] = set()
        """The numbers of the lines that ran in the quick tests, before any edit."""

    def repairs(self, files: Sequence[Original], blamed: Collection[int] = ()) -> Iterator[Repair]:
        """The repairs that pass every test and keep the student's method, the likeliest first.

        A repair changes one of `files`. `blamed` has the numbers of the lines that the diagnosis points at. Call this
        once for each search.
        """
        self._files, self._blamed = {file.path: file for file in files}, blamed
        self._seen.update(hash((file.path, file.source)) for file in files)
        self._unchanged = self._quick_runs(unchanged(files[0]))
        self._ran = {line for tried in self._unchanged.values() for line in tried.run.lines}
        for file, handicap in file_handicaps(files, list(self._unchanged.values()), blamed):
            self._push(LOWEST_COST + handicap, unchanged(file))
        while found := self._next_few():
            yield from (repair for _rank, repair in sorted(found, key=itemgetter(0)) if self._keeps_the_method(repair))

    def _next_few(self) -> list[tuple[float, Repair]]:
        """The next repair, and any others that turn up while a smaller one is still possible.

        Each comes with its rank.
        """
        found: list[tuple[float, Repair]] = []
        best, reserve = inf, 0
        while self._queue and self._queue[0][0] < best and self._runner.candidates > reserve and self._runner.steps > 0:
            priority, _order, item, edit = heapq.heappop(self._queue)
            if isinstance(item, Patch):
                self._expand(item, handicap=priority - LOWEST_COST)
            elif edit and (patch := self._try(item, edit, priority - item.handicap)):
                repair = self._trimmed(Repair(patch.source, patch.edits, patch.file.path))
                if self._bypasses_a_line(repair):
                    continue
                found.append((priority + self._size_penalty(repair), repair))
                best, reserve = min(best, found[-1][0]), max(reserve, self._runner.candidates - EXTRA_CANDIDATES)
        return found

    def _push(self, priority: float, item: Patch | Evaluation, edit: Edit | None = None) -> None:
        heapq.heappush(self._queue, (priority, next(self._order), item, edit))

    def _quick_runs(self, patch: Patch) -> dict[Test, TestRun]:
        return {test: self._runner.run(patch.file, patch.source, test, coverage=True) for test in self._quick_tests}

    def _expand(self, patch: Patch, handicap: float) -> None:
        """Runs a patch on the quick tests, and queues every edit that could be added to it."""
        file, runs = patch.file, self._quick_runs(patch) if patch.edits else self._unchanged
        failing = [test for test in runs if not runs[test].passed]
        if not failing:
            return
        # An exception says more about where to look than a wrong answer does.
        failing.sort(key=lambda test: not raised(runs[test].run))
        passing = [test for test in runs if runs[test].passed]
        evaluation = Evaluation(patch, handicap, failing, passing, runs[failing[0]].run)
        ran = file.own(line for tried in runs.values() for line in tried.run.lines)
        suspect, stop = suspicion(list(runs.values())), evaluation.first.stop
        never_true = before_unused_blocks(patch.source, ran)
        edits = list(self._edits(file.path, patch.source))
        self._runner.candidates -= len(edits) // LISTED_PER_CANDIDATE
        for edit in edits:
            penalty, number = 0.0, file.offset + edit.line
            if number in evaluation.first.lines:
                penalty = 3 * (1 - suspect[number])
            elif evaluation.first.lines:
                penalty = 1 if edit.kind in CONTROL_FLOW_EDITS else 8
            if stop and raised(evaluation.first) and stop.line != number:
                penalty += 0.5 if edit.kind in CONTROL_FLOW_EDITS else 1
            if edit.line in never_true:
                penalty -= 0.7
            if not patch.edits and number in self._blamed:
                penalty -= 0.5
            # A slip that can be named is suspect wherever it is, and however many words mend it.
            self._push(handicap + edit.cost + (0 if edit.why else penalty), evaluation, edit)

    def _try(self, parent: Evaluation, edit: Edit, cost: float) -> Patch | None:
        """Returns the edited patch if it passes every test. If it only does better than its parent, it is queued."""
        file, source = parent.patch.file, edit.apply(parent.patch.source)
        if hash((file.path, source)) in self._seen:
            return None
        self._seen.add(hash((file.path, source)))
        is_one_change = edit.kind in ("clash", "move") and not parent.patch.edits  # however many lines it touches
        if not is_one_change and changed_lines(file.source, source) > MOST_LINES:
            return None
        self._runner.candidates -= 1
        first, *others = parent.failing
        tried = self._runner.run(file, source, first)
        if not tried.passed:
            if (penalty := progress(parent.first, tried.run, first.expected)) is not None:
                self._queue_partial_fix(parent, edit, parent.handicap + cost + penalty, (first, outcome(tried.run)))
            return None
        failed = []
        added_since = self._quick_tests[len(parent.failing) + len(parent.passing) :]
        for test in (*others, *parent.passing, *added_since):
            if not self._runner.run(file, source, test).passed:
                failed.append(test)
                if len(failed) > len(parent.failing) or len(parent.patch.edits) == MOST_EDITS - 1:
                    return None
        if not failed:
            if self._is_endless(file, source):
                return None
            if not (counterexample := self._counterexample(file, source)):
                return parent.patch.changed(edit)
            self._quick_tests.append(counterexample)
        broken = sum(test in parent.passing for test in failed)
        share = len(failed) / len(parent.failing)
        self._queue_partial_fix(
            parent, edit, parent.handicap / 2 + cost / 2 + share + min(broken, 2), frozenset(failed)
        )
        return None

    def _is_endless(self, file: Original, source: str) -> bool:
        """Whether even the smallest case runs out of steps. On a larger one, the method may only be slow."""
        smallest = min(self._quick_tests, key=attrgetter("size"))
        stop = self._runner.run(file, source, self._runner.with_more_steps(smallest)).run.stop
        return bool(stop and stop.reason == "steps")

    def _queue_partial_fix(self, parent: Evaluation, edit: Edit, handicap: float, behaviour: object) -> None:
        """Each patch that fails in the same way as an earlier one waits longer, so that the search stays varied."""
        if len(parent.patch.edits) < MOST_EDITS - 1:
            self._push(LOWEST_COST + handicap + 1.5 * self._behaviours[behaviour], parent.patch.changed(edit))
            self._behaviours[behaviour] += 1

    def _counterexample(self, file: Original, source: str) -> Test | None:
        """A test outside the quick ones that the source fails, if there is one."""
        tests = map(self._runner.with_more_steps, self._further_tests())
        return next((test for test in tests if not self._runner.run(file, source, test).passed), None)

    def _further_tests(self) -> Iterator[Test]:
        """Small ones first, since a counterexample joins the quick tests. The held-out ones take time to make."""
        yield from (test for test in self._other_tests if test.budget.steps <= QUICK_STEPS)
        costly = [test for test in self._other_tests if test.budget.steps > QUICK_STEPS]
        yield from sorted([*self._held_out(), *costly], key=attrgetter("size"))

    def _trimmed(self, repair: Repair) -> Repair:
        """The repair without any early edit that later edits made unnecessary."""
        file = self._files[repair.file]
        for index in reversed(range(len(repair.edits) - 1)):
            fewer = without(repair.edits, index)
            source = reduce(lambda source, edit: edit.apply(source), fewer, file.source)
            if (
                fewer
                and self._runner.passes(file, source, self._quick_tests)
                and not self._counterexample(file, source)
            ):
                repair = Repair(source, fewer, file.path)
        return repair

    def _size_penalty(self, repair: Repair) -> float:
        """A penalty for a large repair, which makes the search look further for a smaller one."""
        if all(edit.why for edit in repair.edits):
            return len(repair.edits) - 1
        file = self._files[repair.file]
        return len(repair.edits) - 1 + min(2, new_tokens(file.source, repair.source) / 3)

    def _bypasses_a_line(self, repair: Repair) -> bool:
        """Whether an added case stops an old line from running. Then no case was missing, and that line is wrong."""
        if not any(edit.kind == "guard" for edit in repair.edits):
            return False
        file = self._files[repair.file]
        running = Counter(_text_of_lines(repair.source, self._lines_run(file, repair.source)))
        ran = Counter(_text_of_lines(file.source, file.own(self._ran)))
        return bool((ran & Counter(repair.source.split("\n"))) - running)

    def _lines_run(self, file: Original, source: str) -> set[int]:
        runs = (self._runner.run(file, source, test, coverage=True).run for test in self._quick_tests)
        return file.own(line for run in runs for line in run.lines)

    def _keeps_the_method(self, repair: Repair) -> bool:
        """Whether the fixed file is still the student's solution.

        It is not if text copied from the reference does most of the work, or if most of the student's code could now be
        deleted.
        """
        if not any(edit.from_reference for edit in repair.edits):
            return True
        file, source, rest = self._files[repair.file], repair.source, repair.source
        drops = [edit for edit in self._edits(file.path, source) if edit.kind == "drop"]
        drops.sort(key=lambda edit: (-edit.end, edit.start))
        statements, unused, untouched = set[int](), set[int](), len(source)
        # Statements are dropped from the end, so that the positions of the others do not change.
        for edit in drops:
            lines = range(edit.line, source.count("\n", 0, edit.end - 1) + 2)
            statements.update(lines)
            if edit.end <= untouched and self._runner.passes(file, edit.apply(rest), self._quick_tests):
                rest, untouched = edit.apply(rest), edit.start
                unused.update(lines)
        ran, new = self._lines_run(file, source) or statements, new_tokens(file.source, source)
        kept = _token_count(source, (ran & statements) - unused) - new
        before = _token_count(file.source, file.own(self._ran))
        return kept >= max(new, (before - _token_count(source, ran - statements)) / 3)


def _text_of_lines(source: str, lines: set[int]) -> list[str]:
    return [row for number, row in enumerate(source.split("\n"), 1) if number in lines]


def _token_count(source: str, lines: set[int]) -> int:
    return sum(len(TOKEN.findall(row)) for row in _text_of_lines(source, lines))


def _sample(tests: Sequence[Test]) -> Sequence[Test]:
    """The smallest tests, which are quick but very alike, and a few from all over the rest that are not costly."""
    tests = [*tests[:1], *(test for test in tests[1:] if test.budget.steps <= QUICK_STEPS)]
    return [*tests[: QUICK_TESTS // 2], *tests[QUICK_TESTS // 2 :: max(1, len(tests) // (2 * QUICK_TESTS))]][
        :QUICK_TESTS
    ]
