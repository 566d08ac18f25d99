"""Searches for a few edits to one file that make some failing cases pass. It knows no language and no exercise.

Differences from correct solutions are tried first. Then the search is best first: the edit with the lowest priority
is tried next. An edit's priority is the sum of its cost, a penalty if the failing cases have little to do with its
line, and the handicap of the patch that it extends. The more cases a patch passes, the smaller its handicap.
"""

import heapq
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial, reduce
from itertools import count
from math import inf
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from grader.explain.advice import Adviser
from grader.explain.alignment import OutlinedFunction
from grader.explain.candidates import CandidateRunner, Test, TestRun
from grader.explain.changes import changed_lines
from grader.explain.effort import STEPS
from grader.explain.fix_ranking import (
    Evaluation,
    RankedRepair,
    best_first,
    file_handicaps,
    outcome,
    progress,
    size_penalty,
)
from grader.explain.learning import MOST_LINES
from grader.explain.patches import OriginalFile, Patch, applied, unchanged, without
from grader.explain.proposals import Proposals
from grader.model.edits import Edit, Repair

MOST_EDITS = 4
QUICK_TESTS = 6
"""A candidate is first run on this many failing cases and this many passing ones."""
QUICK_STEPS = 100_000
"""A case that may take a candidate more steps than this waits until the others pass."""
CHEAP_STEPS = 1_000
LOWEST_COST = 1
"""No edit costs less. A patch waits in the queue with this cost, and its edits are listed only when its turn comes."""
LEARNT = -1
"""The priority of differences from correct solutions."""
MOST_LEARNT = 0.15
"""How many of those are tried, as a share of the language's candidates. Outside a class, half as many are."""
FURTHER = 0.035
"""After a fix is found, this much of the budget may go to a better one, for each point of its rank."""
PATIENCE, PATIENCE_IN_A_CLASS = 0.7, 0.6
"""The search gives up once it has spent this much without passing more cases than before. Where many correct
solutions were of no help, general edits seldom are."""
LAST_TRY = 0.06
"""A search that has found nothing keeps this much of its budget, to work back from a correct solution."""
BORROWED = 2
LIKELY = 4
LOOK_AHEAD = 50
MOST_NEAR_MISSES = 3
UNCURED = 3
"""The penalty for a fix that leaves other failing cases, if nothing else speaks for it."""


class SearchGoal(Struct, frozen=True):
    failing: Sequence[Test]
    passing: Sequence[Test]
    held_out: Callable[[], Sequence[Test]]
    """Makes more tests to check a fix on."""
    others: Sequence[Test] = ()
    """Failing cases that also reach other functions, and so need not pass yet."""
    is_guessed: bool = False
    """No recipe made the held-out tests, so some may lie outside the task, as input without its last line does."""


class Candidate(Struct, frozen=True):
    parent: Evaluation
    edits: tuple[Edit, ...]
    cost: float
    is_learnt: bool = False

    @property
    def source(self) -> str:
        return applied(self.edits, self.parent.patch.source)


class FixSearch:
    """One search."""

    def __init__(self, runner: CandidateRunner, proposals: Proposals, goal: SearchGoal) -> None:
        self._runner, self._effort, self._proposals, self._goal = runner, runner.effort, proposals, goal
        failing, passing = (sorted(tests, key=attrgetter("size")) for tests in (goal.failing, goal.passing))
        self._quick_tests = [*_sample(failing), *_sample(passing)]
        self._other_tests = [test for test in (*failing, *passing) if test not in self._quick_tests]
        self._queue: list[tuple[float, int, Candidate | Callable[[], None]]] = []
        self._order = count()
        self._seen: set[int] = set()
        self._suspects: list[tuple[Evaluation, OutlinedFunction]] = []
        self._behaviours: Counter[object] = Counter()
        """How many partial fixes have been queued for each way of failing."""
        self._near_misses: list[Candidate] = []
        """Single likely edits that fail only held-out tests."""
        self._patience = PATIENCE_IN_A_CLASS if proposals.learner.knows_a_class else PATIENCE
        self._fewest_failed, self._give_up_at = inf, self._effort.left - self._patience
        self.loading: Repair | None = None
        """The first edits that mended a syntax error, if the work then failed for another reason."""

    @property
    def was_thorough(self) -> bool:
        """Whether every likely edit has been tried."""
        return not self._queue or self._queue[0][0] >= LIKELY

    def repairs(self, files: Sequence[OriginalFile], blamed: Collection[int] = ()) -> Iterator[RankedRepair]:
        """The repairs that pass the goal's tests and are good advice, the likeliest first.

        A repair changes one of `files`. `blamed` has the numbers of the lines that the diagnosis points at. Call this
        once for each search.
        """
        self._blamed = blamed
        self._seen.update(hash((file.path, file.source)) for file in files)
        self._unchanged = self._quick_runs(unchanged(files[0]))
        ran = {line for tried in self._unchanged.values() for line in tried.run.lines}
        self._adviser = Adviser(self._runner, self._proposals.functions, self._quick_tests, ran)
        for file, handicap in file_handicaps(files, list(self._unchanged.values()), blamed):
            self._push(LEARNT + 4 * handicap, partial(self._expand, unchanged(file), handicap))
        found: list[RankedRepair] = []
        while found := best_first(self._with_better(found)):
            yield found.pop(0)
        self._most_edits = MOST_EDITS
        for start, function in (suspect for suspect in self._suspects if self._effort.left > -LAST_TRY):
            for edits in dict.fromkeys(self._proposals.learner.rewrites(function)):
                if (fewest := self._fewest(start, edits)) and (last := self._try(_learnt(start, fewest))):
                    yield last
        yield from self._despite_guesses()

    def _fewest(self, start: Evaluation, edits: tuple[Edit, ...]) -> tuple[Edit, ...]:
        """The differences from a correct solution that are needed, found by making all and taking each back in turn."""

        def passes(some: Sequence[Edit]) -> bool:
            source = applied(some, start.patch.source)
            return self._effort.left > -LAST_TRY and self._runner.passes(start.patch.file, source, self._quick_tests)

        if not passes(kept := edits):
            return ()
        for edit in reversed(edits):
            fewer = tuple(other for other in kept if other is not edit)
            kept = fewer if fewer and passes(fewer) else kept
        return kept if len(kept) <= MOST_EDITS else ()

    def _with_better(self, found: list[RankedRepair]) -> list[RankedRepair]:
        """Searches on until there is a repair, and then for as long as a better one is likely."""
        best, floor, self._most_edits = inf, LAST_TRY * self._effort.share, MOST_EDITS
        if found:
            best, floor = found[0].rank, max(0, self._effort.left - FURTHER * found[0].rank)
        while self._queue and self._queue[0][0] < best and self._effort.left > max(floor, self._give_up_at):
            item = heapq.heappop(self._queue)[2]
            if not isinstance(item, Candidate):
                item()
            elif (not found or _may_beat(item, best)) and (new := self._try(item)):
                if not found:
                    floor, self._give_up_at = max(0, self._effort.left - FURTHER * (new.rank + new.is_borrowed)), -inf
                found.append(new)
                # A classmate's edit can never be shown, so any general one that is as small is wanted.
                best = min(best, new.rank + BORROWED * new.is_borrowed)
                self._most_edits = min(self._most_edits, max(len(new.repair.edits) - 1 + new.is_borrowed, 1))
        self._give_up_at = max(self._give_up_at, self._effort.left - self._patience)
        return found

    def _despite_guesses(self) -> Iterator[RankedRepair]:
        """The near misses that cure some guessed inputs and break none, those that cure the most first."""
        guesses = self._goal.held_out() if self._near_misses and self._goal.is_guessed else ()

        def passed(file: OriginalFile, source: str) -> set[Test]:
            return {test for test in guesses if self._runner.run(file, source, test).passed}

        rated = []
        for candidate in sorted(self._near_misses, key=attrgetter("cost"))[: MOST_NEAR_MISSES * bool(guesses)]:
            file = candidate.parent.patch.file
            if passed(file, file.source) < (after := passed(file, candidate.source)):
                rated.append((len(after), file, self._found(candidate)))
        self._quick_tests[:] = [test for test in self._quick_tests if test not in guesses]
        rated.sort(key=lambda rating: -rating[0])
        yield from (found for _count, file, found in rated if not self._adviser.is_poor(file, found.repair))

    def _push(self, priority: float, item: Candidate | Callable[[], None]) -> None:
        heapq.heappush(self._queue, (priority, next(self._order), item))

    def _quick_runs(self, patch: Patch) -> dict[Test, TestRun]:
        def run(test: Test) -> TestRun:
            if test.killed and not patch.edits:
                return TestRun(False, test.killed)
            return self._runner.run(patch.file, patch.source, test, coverage=True)

        return {test: run(test) for test in self._quick_tests}

    def _expand(self, patch: Patch, handicap: float) -> None:
        """Runs a patch on the quick tests, and queues the functions whose edits could be added to it."""
        if len(patch.edits) >= self._most_edits:
            return
        runs = self._quick_runs(patch) if patch.edits else self._unchanged
        if all(tried.passed for tried in runs.values()):
            return
        if patch.edits and not self.loading and all(edit.kind == "syntax" for edit in patch.edits):
            loads = not any(tried.run.stop and tried.run.stop.reason == "syntax" for tried in runs.values())
            self.loading = Repair(patch.source, patch.edits, patch.file.path) if loads else None
        evaluation = Evaluation.of(patch, handicap, runs, () if patch.edits else self._blamed)
        if not patch.edits:
            self._queue_learnt(evaluation)
        for portion in self._proposals.portions(patch.source):
            penalty = min(map(evaluation.function_penalty, portion), default=0) if len(portion) == 1 else 0
            self._push(LOWEST_COST + handicap + penalty, partial(self._queue_edits, evaluation, portion))

    def _queue_learnt(self, evaluation: Evaluation) -> None:
        suspects = [
            function for function in self._proposals.functions(evaluation.patch.source) if evaluation.has_run(function)
        ]
        suspects = sorted(suspects, key=evaluation.function_penalty)[:MOST_LINES]
        most = int(MOST_LEARNT * self._runner.candidates / (len(suspects) or 1))
        most = most if self._proposals.learner.knows_a_class else most // 2 + 1
        for function in suspects:
            for place, edits in enumerate(self._proposals.learner.choices(function)[:most]):
                self._push(LEARNT + place / most, _learnt(evaluation, edits))
            self._suspects.append((evaluation, function))

    def _queue_edits(self, evaluation: Evaluation, portion: Sequence[OutlinedFunction]) -> None:
        if len(evaluation.patch.edits) >= self._most_edits:
            return
        for edit in self._proposals.edits(evaluation.patch.file.path, evaluation.patch.source, portion):
            cost = edit.cost + evaluation.penalty(edit)
            self._push(evaluation.handicap + cost, Candidate(evaluation, (edit,), cost))

    def _try(self, candidate: Candidate) -> RankedRepair | None:
        """The repair, if the candidate passes every test. If it only does better than its parent, it is queued."""
        parent, source = candidate.parent, candidate.source
        file, key = parent.patch.file, hash((parent.patch.file.path, source))
        if key in self._seen:
            return None
        is_one_change = candidate.edits[0].kind in ("clash", "move") and not parent.patch.edits
        if not is_one_change and changed_lines(file.source, source) > MOST_LINES:
            self._seen.add(key)
            self._effort.charge_compiling(file.size, 0.1)
            return None
        self._seen.add(key)
        self._runner.prepare(file, source, self._coming(), parent.failing[0])
        if not self._passes(candidate, source):
            return None
        if candidate.is_learnt or candidate.edits[0].from_reference:
            edits = tuple(self._proposals.as_general(file.path, parent.patch.source, edit) for edit in candidate.edits)
            saved = sum(old.cost - new.cost for old, new in zip(candidate.edits, edits, strict=True))
            candidate = replace(candidate, edits=edits, cost=candidate.cost - saved / len(edits) ** 0.5)
        found = self._found(candidate)
        if self._adviser.is_poor(file, found.repair) or self._effort.is_overdrawn:  # its checks were then cut short
            return None
        # A classmate's solution shows where to look for a general edit.
        for edit in candidate.edits if found.is_borrowed and len(candidate.edits) == 1 else ():
            for other in self._proposals.on_its_line(file.path, parent.patch.source, edit):
                cost = other.cost + parent.penalty(other)
                self._push(cost - BORROWED, Candidate(parent, (other,), cost))
        return found

    def _coming(self) -> Iterator[tuple[OriginalFile, str]]:
        """The candidates that are next, as far as the queue shows."""
        for *_keys, item in heapq.nsmallest(LOOK_AHEAD, self._queue):
            if isinstance(item, Candidate):
                yield item.parent.patch.file, item.source

    def _passes(self, candidate: Candidate, source: str) -> bool:
        parent, file = candidate.parent, candidate.parent.patch.file
        first, *others = parent.failing
        tried = self._runner.run(file, source, first)
        if not tried.passed:
            if (penalty := progress(parent.first, tried.run, first.expected)) is not None:
                self._queue_patch(candidate, parent.handicap + candidate.cost + penalty, (first, outcome(tried.run)))
            return False
        failed = []
        added_since = self._quick_tests[len(parent.failing) + len(parent.passing) :]
        for test in (*others, *parent.passing, *added_since):
            if not self._runner.run(file, source, test).passed:
                failed.append(test)
                if len(failed) > len(parent.failing) or not _may_grow(candidate):
                    return False
        if len(failed) < self._fewest_failed:
            self._fewest_failed = len(failed)
            self._give_up_at = min(self._give_up_at, self._effort.left - self._patience)
        if not failed:
            if self._is_endless(file, source):
                return False
            if not (counterexample := self._counterexample(file, source)):
                return True
            self._quick_tests.append(counterexample)
        if _is_one_slip(candidate) and not any(test in (*self._goal.failing, *self._goal.passing) for test in failed):
            self._near_misses.append(candidate)
        broken, share = sum(test in parent.passing for test in failed), len(failed) / len(parent.failing)
        handicap = (parent.handicap + candidate.cost) / 2 + share + min(broken, 2)
        if not parent.passing and 0 < share <= 0.5:  # it mends what every case shares, such as a prompt
            handicap = share - LOWEST_COST
        self._queue_patch(candidate, handicap, frozenset(failed))
        return False

    def _is_endless(self, file: OriginalFile, source: str) -> bool:
        """Whether even the smallest case runs out of steps. On a larger one, the method may only be slow."""
        smallest = min(self._quick_tests, key=attrgetter("size"))
        stop = self._runner.run(file, source, self._runner.with_more_steps(smallest)).run.stop
        return bool(stop and stop.reason == "steps")

    def _queue_patch(self, candidate: Candidate, handicap: float, behaviour: object) -> None:
        """Each patch that fails in the same way as an earlier one waits longer, so that the search stays varied."""
        if _may_grow(candidate):
            handicap += 1.5 * self._behaviours[behaviour]
            self._behaviours[behaviour] += 1
            self._push(LOWEST_COST + handicap, lambda: self._expand(_patch(candidate), handicap))

    def _counterexample(self, file: OriginalFile, source: str) -> Test | None:
        """A test outside the quick ones that the source fails, if there is one."""
        tests = map(self._runner.with_more_steps, self._further_tests())
        return next((test for test in tests if not self._runner.run(file, source, test).passed), None)

    def _further_tests(self) -> Iterator[Test]:
        """Small ones first, since a counterexample joins the quick tests. The held-out ones take time to make."""
        yield from (test for test in self._other_tests if test.budget.steps <= QUICK_STEPS)
        costly = [test for test in self._other_tests if test.budget.steps > QUICK_STEPS]
        # Those that the budget cannot afford are left to the final grading.
        for test in sorted([*self._goal.held_out(), *costly], key=attrgetter("size")):
            if test.expected.steps < max(self._effort.left * STEPS / 4, CHEAP_STEPS):
                yield test

    def _found(self, candidate: Candidate) -> RankedRepair:
        """The repair without any edit that the others made unnecessary, and with its rank."""
        patch = _patch(candidate)
        file, edits = patch.file, patch.edits
        for index in reversed(range(len(edits) - (not candidate.is_learnt))):
            source = applied(fewer := without(edits, index), file.source)
            is_new = fewer and self._effort.left > 0 and hash((file.path, source)) not in self._seen
            if is_new and self._runner.passes(file, source, self._quick_tests):
                edits = edits if self._counterexample(file, source) else fewer
        repair, goal = Repair(applied(edits, file.source), edits, file.path), self._goal
        is_doubtful = goal.others and not goal.held_out() and not self._runner.passes(file, repair.source, goal.others)
        rank = candidate.parent.handicap + candidate.cost + size_penalty(file, repair) + UNCURED * bool(is_doubtful)
        return RankedRepair(repair, rank, changed_lines(file.source, repair.source))


def _learnt(parent: Evaluation, edits: tuple[Edit, ...]) -> Candidate:
    cost = sum(edit.cost + parent.penalty(edit) / 2 for edit in edits) / len(edits) ** 0.5
    return Candidate(parent, edits, cost, is_learnt=True)


def _may_beat(candidate: Candidate, rank: float) -> bool:
    parent = candidate.parent
    if parent.handicap + candidate.cost + len(parent.patch.edits) + len(candidate.edits) - 1 >= rank:
        return False
    repair = Repair(candidate.source, (*parent.patch.edits, *candidate.edits), parent.patch.file.path)
    handicap = BORROWED * any(edit.borrowed for edit in repair.edits)
    return parent.handicap + candidate.cost + size_penalty(parent.patch.file, repair) + handicap < rank


def _is_one_slip(candidate: Candidate) -> bool:
    """Whether the candidate is one likely edit.

    An added guard or fixed answer is not, since it fits a few cases too easily.
    """
    edit, *others = *candidate.edits, *candidate.parent.patch.edits
    is_fixed_answer = edit.start == edit.end and re.fullmatch(r"\s*return -?\d+;?\s*", edit.text)
    return not (others or is_fixed_answer or edit.borrowed) and candidate.cost < LIKELY and edit.kind != "guard"


def _may_grow(candidate: Candidate) -> bool:
    return len(candidate.parent.patch.edits) + len(candidate.edits) < MOST_EDITS


def _patch(candidate: Candidate) -> Patch:
    return reduce(Patch.changed, candidate.edits, candidate.parent.patch)


def _sample(tests: Sequence[Test]) -> Sequence[Test]:
    """The smallest tests, which are quick but very alike, and a few from all over the rest that are not costly."""
    tests = [*tests[:1], *(test for test in tests[1:] if test.budget.steps <= QUICK_STEPS)]
    return [*tests[: QUICK_TESTS // 2], *tests[QUICK_TESTS // 2 :: max(1, len(tests) // (2 * QUICK_TESTS))]][
        :QUICK_TESTS
    ]
