"""Finds the one cause behind the failed cases, and the smallest maze that shows it."""

from collections import Counter
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from grader.diagnosis.lessons import finding
from grader.diagnosis.stops import CODES, explain_stop
from grader.i18n import N_, _, ngettext
from grader.kinds.maze import colour_mistakes, return_mistakes, search_mistakes
from grader.kinds.maze.clues import Clue, Detector, Habits
from grader.kinds.maze.grid import Grid, as_text
from grader.kinds.maze.judging import judge
from grader.kinds.maze.lessons import LESSONS
from grader.kinds.maze.probes import PROBES, SMALL, corridor, shrink
from grader.kinds.maze.scene import Scene, learn_style
from grader.kinds.maze.schema import MazeAssignment
from grader.model.runs import Budget, Run
from grader.model.verdicts import Attempt, Case, CaseResult, Diagnosis, Example, Finding

ENDLESS = ("loop", "steps", "depth")
PROBE = N_("small maze")


def _stopped(scene: Scene, habits: Habits) -> Clue | None:
    stop, trace = scene.run.stop, scene.run.trace
    if not stop or stop.reason == "skipped":
        return None
    if stop.reason == "steps" and ("loop", stop.line) in habits.stops:
        return None  # another run proves more about the same loop
    step = next((n - 1 for n in range(len(trace), 0, -1) if not getattr(trace[n - 1], "raised", False)), None)
    return Clue(CODES[stop.reason], "", stop.line, None if scene.run.trace_cut else step)


def _too_slow_from_reopening(scene: Scene, habits: Habits) -> Clue | None:
    only_slow = {reason for reason, _line in habits.stops} == {"steps"}
    return colour_mistakes.reopens_dead_ends(scene, habits) if only_slow else None


def _unknown_answer(scene: Scene, habits: Habits) -> Clue | None:
    fault = scene.result.faults.get("answer")
    return Clue("wrong-answer", fault) if fault else None


def _unknown_colouring(scene: Scene, habits: Habits) -> Clue | None:
    return Clue("wrong-colouring", next(iter(scene.result.faults.values())))


# A mistake stands before those that it can bring about.
DETECTORS: tuple[Detector, ...] = (
    search_mistakes.searches_another_maze,
    search_mistakes.walks_in_circles,
    search_mistakes.wraps_round,
    search_mistakes.crashes_off_the_grid,
    search_mistakes.runs_off_the_grid,
    _too_slow_from_reopening,
    _stopped,
    search_mistakes.enters_a_wall,
    search_mistakes.jumps,
    search_mistakes.stops_at_the_wrong_cell,
    return_mistakes.ignores_success,
    return_mistakes.gives_up_early,
    search_mistakes.never_tries_a_direction,
    return_mistakes.returns_nothing,
    search_mistakes.accepts_a_walled_exit,
    search_mistakes.shuns_an_edge,
    colour_mistakes.leaves_no_colour,
    colour_mistakes.swaps_the_colours,
    colour_mistakes.reopens_dead_ends,
    colour_mistakes.skips_the_exit,
    colour_mistakes.leaves_dead_ends,
    _unknown_answer,
    _unknown_colouring,
)
# Slips that no other mistake brings about, so they are worth naming beside the root cause.
SEPARATE: tuple[Detector, ...] = (search_mistakes.accepts_a_walled_exit, colour_mistakes.skips_the_exit)
MAY_EXPLAIN_THEM = (
    "wrong-answer",
    "through-wall",
    "wrong-exit",
    "hard-coded-size",
    "colours-swapped",
    "missing-bounds-check",
)


class Inquiry:
    def __init__(self, attempt: Attempt, budget: Callable[[Case], Budget]) -> None:
        self._attempt, self._budget = attempt, budget
        self._assignment: MazeAssignment = attempt.assignment
        self._secret = {result.case.data for result in attempt.results if result.case.hidden}
        self._style = learn_style([result.run for result in attempt.results[:8]])
        self._graded = [Scene(self._assignment, result, self._style) for result in attempt.results]
        waits = any(scene.run.stop and scene.run.stop.reason == "time" for scene in self._graded)
        self._try = (lambda grids: []) if waits else self._run
        # Code that hardly ever finishes shows that in the very smallest maze, and is slow in every other.
        endless = sum(bool(scene.run.stop and scene.run.stop.reason in ENDLESS) for scene in self._graded)
        tiny_only = 2 * endless > len(self._graded)
        scenes = self._try([grid for grid in PROBES if len(grid) == 2 or not tiny_only]) + self._graded
        self._habits = Habits(scenes)
        self._failed = sorted((scene for scene in scenes if not scene.result.passed), key=_teaching_order)

    def _run(self, grids: Sequence[Grid]) -> list[Scene]:
        cases = [self._assignment.case(_(PROBE), grid) for grid in grids if grid not in self._secret]
        runs = self._attempt.probe([(case.call, self._budget(case)) for case in cases]) if cases else []
        return [
            Scene(self._assignment, CaseResult(case, run, Run(), judge(self._assignment, case, run, None)), self._style)
            for case, run in zip(cases, runs, strict=True)
            if not (run.stop and run.stop.reason == "skipped")
        ]

    def conclude(self) -> Diagnosis:
        scene, clue = self._fixed_size() or self._root_cause()
        findings = [replace(self._finding(scene, clue), symptoms=self._symptoms())]
        for detector in () if clue.code in MAY_EXPLAIN_THEM else SEPARATE:
            if (other := self._first(detector)) and other[1].code != clue.code:
                findings.append(self._finding(*other, name_the_maze=True))
        case = scene.result.case
        rerun = ("--maze", as_text(scene.before)) if case.name == _(PROBE) else ("--case", case.name)
        return Diagnosis(tuple(findings), Example(scene.result, clue.step, rerun))

    def _first(self, detector: Detector) -> tuple[Scene, Clue] | None:
        return next(((scene, clue) for scene in self._failed if (clue := detector(scene, self._habits))), None)

    def _root_cause(self) -> tuple[Scene, Clue]:
        detector, (scene, clue) = next((each, found) for each in DETECTORS if (found := self._first(each)))

        def shows(other: Scene) -> bool:
            found = not other.result.passed and detector(other, self._habits)
            return bool(found and found.code == clue.code)

        smaller = scene if scene.result.case.hidden else shrink(scene, self._try, shows)
        return smaller, detector(smaller, self._habits) or clue

    def _fixed_size(self) -> tuple[Scene, Clue] | None:
        """The same corridor is solved at one size and not at others."""

        def solved(scenes: Sequence[Scene]) -> bool:
            return all("answer" not in scene.result.faults for scene in scenes)

        sizes = Counter(len(scene.before) for scene in self._graded)
        for size, count in sizes.most_common(2):
            others = [scene for scene in self._graded if len(scene.before) != size]
            if count < 2 or solved(others) or not solved([s for s in self._graded if len(s.before) == size]):
                continue
            scenes = self._try([corridor(each) for each in (size, 3 if size != 3 else 4, size + 2)])
            failing = next((scene for scene in scenes if not solved([scene])), None)
            if failing and len(failing.before) != size and len(scenes[0].before) == size:
                message = _(
                    "Your code solves a plain corridor at {size}x{size}, but not the same corridor at {other}x{other}."
                )
                stop = _stopped(failing, self._habits)
                text = message.format(size=size, other=len(failing.before))
                return failing, Clue("hard-coded-size", text, None, stop and stop.step)
        return None

    def _finding(self, scene: Scene, clue: Clue, *, name_the_maze: bool = False) -> Finding:
        if not clue.message:
            return explain_stop(self._attempt, scene.result)
        message = clue.message
        if name_the_maze:
            message = _("In the maze {rows}: {message}").format(rows=as_text(scene.before), message=message)
        return finding(LESSONS, clue.code, message, clue.line, case=scene.result.case.name)

    def _symptoms(self) -> tuple[str, ...]:
        counts = Counter(_symptom(scene.result) for scene in self._graded if not scene.result.passed)
        line = "{title} ({count})"
        return tuple(
            line.format(title=_(LESSONS[code].title), count=ngettext("{n} case", "{n} cases", n).format(n=n))
            for code, n in counts.most_common()
        )


def _teaching_order(scene: Scene) -> tuple[int, ...]:
    """Small mazes first, and among them those with a wrong answer. A 1x1 shows too little, a hidden one nothing."""
    size, result = len(scene.before), scene.result
    return result.case.hidden, size == 1, max(size, SMALL), "answer" not in result.faults, size, not scene.way_out


def _symptom(result: CaseResult) -> str:
    if result.run.stop:
        return CODES[result.run.stop.reason]
    return "wrong-answer" if "answer" in result.faults else "wrong-colouring"
