"""Searches for up to three edits that make a file pass. It knows no language and no exercise.

The search is best first. An edit's priority is its cost, plus a penalty if the failing cases have little to do with
its line, plus a handicap of the draft that it changes. A draft that passes more cases has a small handicap.
"""

import heapq
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import reduce
from itertools import count
from math import inf
from operator import itemgetter

from msgspec import Struct

from grader.diagnosis.candidates import CandidateRunner, Test
from grader.diagnosis.changes import TOKEN, changed_lines, new_tokens
from grader.diagnosis.fix_ranking import before_unused_blocks, outcome, progress, raised, suspicion
from grader.diagnosis.patches import Patch, original, without
from grader.model.edits import Edit, Repair
from grader.model.runs import Run

EDITS, LINES = 3, 4
SCREEN = 6
"""How many failing cases, and how many passing ones, a candidate meets first."""
LISTED_PER_CANDIDATE = 40
"""Listing this many edits takes about as long as trying one."""
CHEAPEST = 1
"""A draft's edits are listed only when the likeliest of them would have its turn."""
PATIENCE = 120
"""How many more candidates may be tried for the sake of a neater fix."""
UNPLACED = ("return", "guard", "insert", "move", "indent")
"""These can change a run that never reaches their line."""


class Evaluation(Struct, frozen=True):
    """How a draft does on the cases."""

    patch: Patch
    handicap: float
    failing: list[Test]
    passing: list[Test]
    first: Run
    """Its run of the first failing case."""


class FixSearch:
    def __init__(
        self,
        trials: CandidateRunner,
        edits: Callable[[str], Iterable[Edit]],
        failing: Sequence[Test],
        passing: Sequence[Test],
        fresh: Callable[[], Sequence[Test]],
    ) -> None:
        self._runner, self._edits, self._fresh = trials, edits, fresh
        failing, passing = (sorted(tests, key=lambda test: test.size) for tests in (failing, passing))
        self._screen = [*_spread(failing), *_spread(passing)]
        self._rest = [test for test in (*failing, *passing) if test not in self._screen]
        self._queue: list[tuple[float, int, Patch | Evaluation, Edit | None]] = []
        self._order = count()
        self._seen: set[int] = set()
        self._alike: Counter[object] = Counter()
        self._ran: set[int] = set()

    def repairs(self, source: str, blamed: Collection[int] = ()) -> Iterator[Repair]:
        """Those that pass every test and keep the student's method, the likeliest first. Call it once."""
        self._source, self._blamed = source, blamed
        self._seen.add(hash(source))
        self._push(CHEAPEST, original(source))
        while found := self._next_few():
            yield from (repair for _rank, repair in sorted(found, key=itemgetter(0)) if self._keeps_the_method(repair))

    def _next_few(self) -> list[tuple[float, Repair]]:
        """The next repair, and any that turn up while there is still hope of a neater one. Each has its rank."""
        found: list[tuple[float, Repair]] = []
        best, reserve = inf, 0
        while self._queue and self._queue[0][0] < best and self._runner.candidates > reserve and self._runner.steps > 0:
            priority, _order, item, edit = heapq.heappop(self._queue)
            if isinstance(item, Patch):
                self._survey(item, priority - CHEAPEST)
            elif edit and (patch := self._try(item, edit, priority - item.handicap)):
                repair = self._trimmed(Repair(patch.source, patch.edits))
                found.append((priority + self._bulk(repair), repair))
                best, reserve = min(best, found[-1][0]), max(reserve, self._runner.candidates - PATIENCE)
        return found

    def _push(self, priority: float, item: Patch | Evaluation, edit: Edit | None = None) -> None:
        heapq.heappush(self._queue, (priority, next(self._order), item, edit))

    def _survey(self, patch: Patch, handicap: float) -> None:
        """Queue a draft's edits."""
        trials = {test: self._runner.run(patch.source, test, coverage=True) for test in self._screen}
        failing = [test for test in self._screen if not trials[test].passed]
        if not failing:
            return
        # An exception says more about where to look than a wrong answer does.
        failing.sort(key=lambda test: not raised(trials[test].run))
        survey = Evaluation(
            patch, handicap, failing, [test for test in trials if trials[test].passed], trials[failing[0]].run
        )
        if not patch.edits:
            self._ran = {line for trial in trials.values() for line in trial.run.lines}
        suspect, stop = suspicion(list(trials.values())), survey.first.stop
        never_true = before_unused_blocks(patch.source, {line for each in trials.values() for line in each.run.lines})
        edits = list(self._edits(patch.source))
        self._runner.candidates -= len(edits) // LISTED_PER_CANDIDATE
        for edit in edits:
            penalty = 0.0
            if edit.line in survey.first.lines:
                penalty = 3 * (1 - suspect[edit.line])
            elif survey.first.lines:
                penalty = 1 if edit.kind in UNPLACED else 8
            if stop and raised(survey.first) and stop.line != edit.line:
                penalty += 0.5 if edit.kind in UNPLACED else 1
            if edit.line in never_true:
                penalty -= 0.7
            if not patch.edits and edit.line in self._blamed:
                penalty -= 0.5
            self._push(handicap + edit.cost + penalty, survey, edit)

    def _try(self, parent: Evaluation, edit: Edit, cost: float) -> Patch | None:
        """The changed draft if it passes everything. If it only gains something, it is queued."""
        source = edit.apply(parent.patch.source)
        if hash(source) in self._seen:
            return None
        self._seen.add(hash(source))
        if changed_lines(self._source, source) > LINES:
            return None
        self._runner.candidates -= 1
        first, *others = parent.failing
        trial = self._runner.run(source, first)
        if not trial.passed:
            if (penalty := progress(parent.first, trial.run, first.expected)) is not None:
                self._follow(parent, edit, parent.handicap + cost + penalty, (first, outcome(trial.run)))
            return None
        failed = []
        for test in (*others, *parent.passing, *self._screen[len(parent.failing) + len(parent.passing) :]):
            if not self._runner.run(source, test).passed:
                failed.append(test)
                if len(failed) > len(parent.failing) or (failed and len(parent.patch.edits) == EDITS - 1):
                    return None
        if not failed:
            if not (counterexample := self._counterexample(source)):
                return parent.patch.changed(edit)
            self._screen.append(counterexample)
        broken = sum(test in parent.passing for test in failed)
        share = len(failed) / len(parent.failing)
        self._follow(parent, edit, parent.handicap / 2 + cost / 2 + share + min(broken, 2), frozenset(failed))
        return None

    def _follow(self, parent: Evaluation, edit: Edit, handicap: float, behaviour: object) -> None:
        """Of drafts that behave alike, each waits longer than the one before."""
        if len(parent.patch.edits) < EDITS - 1:
            self._push(CHEAPEST + handicap + 1.5 * self._alike[behaviour], parent.patch.changed(edit))
            self._alike[behaviour] += 1

    def _counterexample(self, source: str) -> Test | None:
        for tests in (lambda: self._rest, self._fresh):
            for test in map(self._runner.patient, tests()):
                if not self._runner.run(source, test).passed:
                    return test
        return None

    def _trimmed(self, repair: Repair) -> Repair:
        """Without the early edits that later ones made needless."""
        for index in reversed(range(len(repair.edits) - 1)):
            fewer = without(repair.edits, index)
            source = reduce(lambda source, edit: edit.apply(source), fewer, self._source)
            if fewer and self._runner.passes(source, self._screen) and not self._counterexample(source):
                repair = Repair(source, fewer)
        return repair

    def _bulk(self, repair: Repair) -> float:
        """How much further to look for a neater one. A line that no longer runs was probably the one to change."""
        bulk = len(repair.edits) - 1 + min(2, new_tokens(self._source, repair.source) / 3)
        if any(edit.kind in ("guard", "insert") for edit in repair.edits):
            running = Counter(_rows(repair.source, self._lines_run(repair.source)))
            idle = (Counter(_rows(self._source, self._ran)) & Counter(repair.source.split("\n"))) - running
            bulk += 3 * bool(idle)
        return bulk

    def _lines_run(self, source: str) -> set[int]:
        return {line for test in self._screen for line in self._runner.run(source, test, coverage=True).run.lines}

    def _keeps_the_method(self, repair: Repair) -> bool:
        """Not if text of the reference does most of the work, or most of the student's code could now be left out."""
        if not any(edit.from_reference for edit in repair.edits):
            return True
        source = rest = repair.source
        drops = sorted((edit for edit in self._edits(source) if edit.kind == "drop"), key=lambda e: (-e.end, e.start))
        statements, idle, untouched = set[int](), set[int](), len(source)
        for edit in drops:  # from the end, so that the places of the others stay as they are
            lines = range(edit.line, source.count("\n", 0, edit.end - 1) + 2)
            statements.update(lines)
            if edit.end <= untouched and self._runner.passes(edit.apply(rest), self._screen):
                rest, untouched = edit.apply(rest), edit.start
                idle.update(lines)
        ran, new = self._lines_run(source) or statements, new_tokens(self._source, source)
        kept = _size(source, (ran & statements) - idle) - new
        return kept >= max(new, (_size(self._source, self._ran) - _size(source, ran - statements)) / 3)


def _rows(source: str, lines: set[int]) -> list[str]:
    return [row for number, row in enumerate(source.split("\n"), 1) if number in lines]


def _size(source: str, lines: set[int]) -> int:
    return sum(len(TOKEN.findall(row)) for row in _rows(source, lines))


def _spread(tests: Sequence[Test]) -> Sequence[Test]:
    """The smallest are quick, but too much alike."""
    return [*tests[: SCREEN // 2], *tests[SCREEN // 2 :: max(1, len(tests) // (2 * SCREEN))]][:SCREEN]
