"""Decides which builds a call runs on. The watched one runs first, since it can stop an endless run at once."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from msgspec.structs import replace

from grader import Assignment, Budget, Call, Dialogue, Program, Run, Session, Stop, UsageError
from grader.languages.c import builds, names
from grader.languages.c.builds import Build, BuildPlan, FittedCall, Level
from grader.languages.c.hazards import with_warnings
from grader.languages.c.project import Project
from grader.languages.c.running import Trial, merged, outcome
from grader.languages.c.toolchain import confinement, find_compiler, flags_of

OVERRUNS = ("loop", "steps", "depth", "output", "unimplemented")
SECOND_CHANCE_SECONDS = 0.5
"""For the plain build, where the watched one overran a lenient budget, or perhaps only because of a hazard."""
ENDLESS_RUNS = 2
"""After so many second chances have run out of time, the budget alone decides."""
UNCOUNTED = Budget(1 << 40, 500_000, 0)
WIDE_STREAMS = r"\b(f?w(printf|scanf)|f?(get|put)w(c|char|s))\s*\("
"""The watched build's streams cannot be wide, so a program that uses these runs unwatched."""
CALLS_EXAMINED = 6
EXAMINING = Budget(100_000, 2_000, 0)


def has_c_reference(assignment: Assignment) -> bool:
    return any(path.endswith((".c", ".h")) for path in (assignment.reference, *assignment.work))


class CSession(Session):
    def __init__(self, project: Project, assignment: Assignment, files: dict[str, bytes]) -> None:
        self._compiler, self._flags, self._assignment = find_compiler(), flags_of(assignment), assignment
        policy = confinement(self._compiler, assignment.limits)
        super().__init__(Program(policy, command=(self._compiler,)), {}, assignment.limits.seconds)
        self._files = {path: data for path, data in files.items() if not path.endswith((".c", ".h", ".py", ".java"))}
        self._work = project
        self._variant: Project | None = None
        self._prepared: dict[BuildPlan, Build] = {}
        self._harms: dict[str, bool] = {}
        self._examinations_left, self._endless_runs = CALLS_EXAMINED, 0

    @property
    def has_process(self) -> bool:
        return True

    def start(self) -> dict[str, bool]:
        """Those that hold for the compiler, which needs them all."""
        return {name: name in builds.protections(self._compiler) for name in self.protections}

    def load(self, variant: Project) -> None:
        """Switches to a variant, which gets one quick build. A whole grading has the last word on it."""
        self._variant = variant

    def prepare(self, variants: Sequence[Project], call: Call) -> None:
        jobs = (self._job(variant, call) for variant in variants)
        plans = {job.plan: None for job in jobs if isinstance(job, FittedCall) and job.plan not in self._prepared}
        self._prepared |= builds.together(list(plans), self._variant_level(call))

    def run(self, call: Call, budget: Budget, *, traced: bool = True) -> Run:
        if call.form != "program":
            from grader.languages.c.calls import obstacle

            if why := obstacle(call, has_c_reference(self._assignment)):
                raise UsageError(why)
        budget = budget if traced else replace(budget, events=0)
        ready = self._variant_trial(self._variant, call, budget) if self._variant else self._trial(call, budget)
        if isinstance(ready, Stop):
            return Run(ready)
        trial, build = ready
        dialogue = Dialogue(call.player) if call.player else None
        trial, is_dry = _played(trial, build, dialogue) if dialogue else (trial, False)
        run = Run() if build.stop else trial.run(build)
        run = replace(run, notices=()) if self._variant else self._judged(trial, run)
        if is_dry and run.reads and run.stop and run.stop.reason in OVERRUNS:  # `scanf` fails, and the loop goes on
            shown = run.output.encode()[: run.reads[-1][0]].decode(errors="replace")
            run = replace(run, stop=Stop("exception", error="EOFError"), output=shown)
        return dialogue.completed(run) if dialogue else run

    def _plan(self, project: Project, call: Call) -> BuildPlan:
        units = project.units(names.spellings(*call.function) or ["main"])
        return BuildPlan(self._compiler, self._flags, project, tuple(units))

    def _as_written(self, project: Project, call: Call) -> Build:
        return builds.as_written(self._plan(project, call), links=not call.function)

    def _job(self, project: Project, call: Call) -> FittedCall | Stop:
        if not call.function:
            return FittedCall(self._plan(project, call))
        from grader.languages.c.fitting import fitted

        return fitted(self._plan(project, call), call)

    def _trial(self, call: Call, budget: Budget) -> tuple[Trial, Build] | Stop:
        """Prepares a call and its watched build, which is made while the plain one is."""
        with ThreadPoolExecutor(1) as beside:
            written = beside.submit(self._as_written, self._work, call)
            job = self._job(self._work, call)
            watched = Build(stop=job) if isinstance(job, Stop) else builds.with_runtime(job.plan, "sanitized")
        if stop := written.result().stop or (watched.stop if call.function else None):
            return stop
        assert isinstance(job, FittedCall)
        if not call.function and any(re.search(WIDE_STREAMS, source.text) for source in self._work.sources):
            watched = Build(stop=Stop("syntax"))
        return Trial(job, call, self._assignment.limits, self._files, self.seconds, budget), watched

    def _judged(self, trial: Trial, watched: Run) -> Run:
        """Returns the run that counts, which is the plain build's wherever that can decide."""
        call, written = trial.call, self._as_written(self._work, trial.call)
        run = watched
        needs_hooks = call.snapshots or call.stand_in or call.loading == "script" or call.has_grid
        has_overrun = bool(run.stop and run.stop.reason in OVERRUNS and run.stop.error != "Stack overflow")
        is_lenient = trial.budget.is_lenient and self._endless_runs < ENDLESS_RUNS
        may_end = is_lenient and run.stop and run.stop.reason in ("loop", "steps", "depth")
        if not needs_hooks and (run.notices or may_end or not has_overrun):
            short = replace(trial, seconds=min(trial.seconds, SECOND_CHANCE_SECONDS)) if has_overrun else trial
            plain = (
                short.run(builds.with_runtime(trial.job.plan, "bare")) if call.function else short.run_plainly(written)
            )
            if has_overrun and not plain.stop and not call.function:  # it may have asked for input after the overrun
                whole = replace(trial, budget=UNCOUNTED).run(builds.with_runtime(trial.job.plan, "light"))
                run = replace(run, output=whole.output, prompts=whole.prompts, reads=whole.reads)
            is_endless = has_overrun and plain.stop and not (plain.stop.reason == "exception" and run.notices)
            self._endless_runs += bool(is_endless and plain.stop and plain.stop.reason == "time")
            run = watched if is_endless else merged(run, plain)
        forgave = "driver" if trial.job.has_set_up else ""
        return replace(run, notices=with_warnings(run.notices, written.warnings), forgave=forgave)

    def _variant_trial(self, variant: Project, call: Call, budget: Budget) -> tuple[Trial, Build] | Stop:
        job, level = self._job(variant, call), self._variant_level(call)
        if isinstance(job, Stop):
            return self._as_written(variant, call).stop or job
        build = None if call.coverage else self._prepared.get(job.plan)
        build = build or builds.with_runtime(job.plan, "watched" if call.coverage else level)
        if build.stop:  # the search for a slip in the syntax follows the line of the error
            return (call.coverage and self._as_written(variant, call).stop) or build.stop
        keeps_garbage = any(self._harms.values())
        return Trial(job, call, self._assignment.limits, self._files, self.seconds, budget, keeps_garbage), build

    def _variant_level(self, call: Call) -> Level:
        """Chooses the checks that variants are built with.

        If a hazard changes what the work does, a fix must remove it, so the variants need our checks.
        """
        key = repr([call.function, call.args, call.globals, call.stdin, call.argv])
        if not (call.has_grid or call.player or key in self._harms) and self._examinations_left > 0:
            self._harms[key] = self._is_harmed(replace(call, coverage=False))
        return "watched" if call.has_grid or any(self._harms.values()) else "light"

    def _is_harmed(self, call: Call) -> bool:
        """Whether a hazard changes what the work does on this call."""
        if isinstance(ready := self._trial(call, EXAMINING), Stop):
            return False
        trial, build = ready
        watched = Run() if build.stop else trial.run(build)
        self._examinations_left -= CALLS_EXAMINED if watched.stop and watched.stop.reason in ("time", "memory") else 1
        return bool(watched.notices and (watched.stop or outcome(watched) != outcome(self._judged(trial, watched))))


def _played(trial: Trial, build: Build, dialogue: Dialogue) -> tuple[Trial, bool]:
    """The trial with all that the player types, and whether the program then asks for more.

    A run is the same each time, so it is simply started again with each further line.
    """
    asking, shown = replace(trial, budget=replace(trial.budget, events=0), has_more_input=True), 0
    while not build.stop and (run := replace(asking, call=trial.call).run(build)).stop and run.stop.reason == "input":
        if not (line := dialogue.answer(run.output[shown:])):
            return trial, True
        trial, shown = replace(trial, call=replace(trial.call, stdin=trial.call.stdin + line)), len(run.output)
    return trial, False
