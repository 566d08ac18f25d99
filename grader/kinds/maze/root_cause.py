"""Finds the one cause behind the failed cases, and the smallest maze that shows it."""

from collections import Counter
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from grader import (
    N_,
    Attempt,
    Budget,
    Case,
    CaseResult,
    Diagnosis,
    Example,
    Finding,
    Run,
    _,
    explain_stop,
    make_finding,
    ngettext,
)
from grader.kinds.grid import mistakes
from grader.kinds.grid.cells import shape, show_shape
from grader.kinds.grid.detection import GridMistake
from grader.kinds.grid.search import find_search_function
from grader.kinds.maze import colour_mistakes, return_mistakes, search_mistakes
from grader.kinds.maze.judging import judge
from grader.kinds.maze.lessons import LESSONS
from grader.kinds.maze.mazes import Maze
from grader.kinds.maze.probes import ProbeMazes
from grader.kinds.maze.schema import MazeAssignment
from grader.kinds.maze.search import AllRuns, MazeSearch

ENDLESS = ("loop", "steps", "depth")
PROBE = N_("small maze")
RANDOM_PROBES = 60
SHRINK_ROUNDS = 8
SMALL = 4

Detector = Callable[[MazeSearch, AllRuns], GridMistake | None]


def _stopped(search: MazeSearch, all_runs: AllRuns) -> GridMistake | None:
    stop = search.run.stop
    if not stop or stop.reason == "skipped":
        return None
    if stop.reason == "steps" and ("loop", stop.line) in all_runs.stops:
        # Another run shows that this same loop is stuck, which says more.
        return None
    return GridMistake(stop.code, "", stop.line)


def _too_slow_from_reopening(search: MazeSearch, all_runs: AllRuns) -> GridMistake | None:
    only_slow = {reason for reason, _line in all_runs.stops} == {"steps"}
    return colour_mistakes.reopens_dead_ends(search, all_runs) if only_slow else None


def _unknown_answer(search: MazeSearch, all_runs: AllRuns) -> GridMistake | None:
    fault = search.result.faults.get("answer")
    return GridMistake("wrong-answer", fault) if fault else None


def _unknown_colouring(search: MazeSearch, all_runs: AllRuns) -> GridMistake | None:
    return GridMistake("wrong-colouring", next(iter(search.result.faults.values())))


# The first detector that finds a mistake wins, so a cause is listed before the mistakes that follow from it.
DETECTORS: tuple[Detector, ...] = (
    search_mistakes.searches_another_maze,
    search_mistakes.refuses_every_cell,
    mistakes.marks_another_cell,
    mistakes.walks_in_circles,
    mistakes.wraps_around,
    mistakes.crashes_off_the_grid,
    mistakes.runs_off_the_grid,
    _too_slow_from_reopening,
    _stopped,
    search_mistakes.enters_a_wall,
    mistakes.jumps,
    search_mistakes.stops_at_the_wrong_cell,
    search_mistakes.says_yes_to_a_closed_cell,
    return_mistakes.ignores_success,
    return_mistakes.gives_up_early,
    mistakes.never_tries_a_direction,
    return_mistakes.returns_nothing,
    search_mistakes.accepts_a_walled_exit,
    return_mistakes.says_yes_after_failing,
    search_mistakes.refuses_an_edge,
    colour_mistakes.leaves_no_colour,
    colour_mistakes.swaps_the_colours,
    colour_mistakes.reopens_dead_ends,
    colour_mistakes.skips_the_exit,
    colour_mistakes.leaves_dead_ends,
    _unknown_answer,
    _unknown_colouring,
)
# These mistakes are reported beside the root cause, unless that is one of the codes below.
INDEPENDENT_DETECTORS: tuple[Detector, ...] = (search_mistakes.accepts_a_walled_exit, colour_mistakes.skips_the_exit)
MAY_CAUSE_ANY_OTHER = (
    "wrong-answer",
    "wrong-base-case",
    "through-wall",
    "wrong-exit",
    "hard-coded-size",
    "missing-bounds-check",
)


class RootCauseSearch:
    """Runs a submission on small mazes of our own, and looks for a mistake in every failed run."""

    def __init__(self, attempt: Attempt[MazeAssignment], budget: Callable[[Case], Budget]) -> None:
        self._attempt, self._budget = attempt, budget
        self._assignment: MazeAssignment = attempt.assignment
        public = attempt.results
        self._mazes = ProbeMazes(self._assignment, [result.case.data for result in public])
        self._search_function = find_search_function([result.run for result in public[:8]])
        self._graded = [MazeSearch(self._assignment, result, self._search_function) for result in public]
        self._timed_out = any(result.run.stop and result.run.stop.reason == "time" for result in public)
        # Code that hardly ever finishes shows that in the very smallest maze, and is slow in every other.
        endless = sum(bool(result.run.stop and result.run.stop.reason in ENDLESS) for result in public)
        probes = self._mazes.probes()
        if 2 * endless > len(public):
            probes = [maze for maze in probes if shape(maze) == shape(probes[0])]
        searches = self._try(probes) + self._graded
        if all(search.result.passed for search in searches):
            searches += self._try(self._mazes.random(RANDOM_PROBES))
        self._all_runs = AllRuns(searches, attempt.listing)
        self._failed = sorted((search for search in searches if not search.result.passed), key=_teaching_order)

    def _try(self, mazes: Sequence[Maze]) -> list[MazeSearch]:
        cases = [] if self._timed_out else [self._assignment.case(_(PROBE), maze) for maze in mazes]
        runs = self._attempt.probe([(case.call, self._budget(case)) for case in cases]) if cases else []
        self._search_function = self._search_function or (None if self._graded else find_search_function(runs[:8]))
        return [
            MazeSearch(
                self._assignment,
                CaseResult(case, run, Run(), judge(self._assignment, case, run, None)),
                self._search_function,
            )
            for case, run in zip(cases, runs, strict=True)
            if not (run.stop and run.stop.reason == "skipped")
        ]

    def diagnosis(self) -> Diagnosis:
        """The root cause, with a maze that shows it. Empty if no maze fails."""
        if not self._failed:
            return Diagnosis()
        search, mistake = self._fixed_size() or self._root_cause()
        findings = [replace(self._finding(search, mistake), symptoms=self._symptoms())]
        for detector in () if mistake.code in MAY_CAUSE_ANY_OTHER else INDEPENDENT_DETECTORS:
            if (other := self._first(detector)) and other[1].code != mistake.code:
                findings.append(self._finding(*other, name_the_maze=True))
        name = search.result.case.name
        rerun = ("--maze", self._assignment.format_maze(search.before)) if name == _(PROBE) else ("--case", name)
        return Diagnosis(tuple(findings), Example(search.result, mistake.step, rerun))

    def _first(self, detector: Detector) -> tuple[MazeSearch, GridMistake] | None:
        for search in self._failed:
            if mistake := detector(search, self._all_runs):
                return search, mistake
        return None

    def _root_cause(self) -> tuple[MazeSearch, GridMistake]:
        """The first mistake that a detector finds, with its maze shrunk for as long as the mistake still shows."""
        detector, (search, mistake) = next(
            (detector, found) for detector in DETECTORS if (found := self._first(detector))
        )
        for _round in range(SHRINK_ROUNDS):
            if max(shape(search.before)) <= SMALL:
                break
            failed = (probe for probe in self._try(self._mazes.smaller(search.before)) if not probe.result.passed)
            detected = ((probe, detector(probe, self._all_runs)) for probe in failed)
            better = next(((probe, found) for probe, found in detected if found and found.code == mistake.code), None)
            if not better:
                break
            search, mistake = better
        return search, mistake

    def _fixed_size(self) -> tuple[MazeSearch, GridMistake] | None:
        """Detects a hard-coded size: the same simple maze is solved at one size and not at another."""

        def solved(search: MazeSearch) -> bool:
            return "answer" not in search.result.faults

        missed = {shape(search.before) for search in self._graded if not solved(search)}
        sizes = Counter(shape(search.before) for search in self._graded if search.way_out)
        size = max(sizes.keys() - missed, key=lambda seen: (sizes[seen], seen), default=None)
        others = [search for search in self._all_runs.searches if search.way_out and shape(search.before) != size]
        if not size or max(size) == 1 or 2 * sum(map(solved, others)) >= len(others):
            return None
        tried = (size, (4, 4) if size == (3, 3) else (3, 3), (size[0] + 2, size[1] + 2))
        searches = self._try([maze for tried_size in tried if (maze := self._mazes.corridor(tried_size))])
        failing = next((search for search in searches if not solved(search)), None)
        if not failing or failing is searches[0] or shape(searches[0].before) != size:
            return None
        message = _("Your code solves a simple path at {size}, but not the same path at {other}.")
        text = message.format(size=show_shape(searches[0].before), other=show_shape(failing.before))
        return failing, GridMistake("hard-coded-size", text)

    def _finding(self, search: MazeSearch, mistake: GridMistake, *, name_the_maze: bool = False) -> Finding:
        if not mistake.message:
            return explain_stop(self._attempt, search.result)
        message = mistake.message
        if name_the_maze:
            message = _("In the maze {rows}: {message}").format(
                rows=self._assignment.format_maze(search.before), message=message
            )
        return make_finding(mistake.code, message, mistake.line, lessons=LESSONS, case=search.result.case.name)

    def _symptoms(self) -> tuple[str, ...]:
        counts = Counter(_symptom(search.result) for search in self._graded if not search.result.passed)
        line = "{title} ({count})"
        return tuple(
            line.format(
                title=make_finding(code, "", lessons=LESSONS).title,
                count=ngettext("{n} case", "{n} cases", count).format(n=count),
            )
            for code, count in counts.most_common()
        )


def _teaching_order(search: MazeSearch) -> tuple[int, ...]:
    """Small mazes come first, and among them those with a wrong answer. A 1x1 maze shows too little, and comes last."""
    size, result = max(shape(search.before)), search.result
    return size == 1, max(size, SMALL), "answer" not in result.faults, size, not search.way_out


def _symptom(result: CaseResult) -> str:
    if result.run.stop:
        return result.run.stop.code
    return "wrong-answer" if "answer" in result.faults else "wrong-colouring"
