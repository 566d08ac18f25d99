"""Runs a build on a call, in a process of its own, and reads what came of it."""

import os
import signal
from contextlib import suppress

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader import Budget, Call, Finished, Limits, Program, Run, Stop, run_tool
from grader.languages.c import chance, names
from grader.languages.c.builds import Build, FittedCall
from grader.languages.c.project import Project
from grader.languages.c.toolchain import confinement

REPORT = "grade.report"


class _Report(Struct):
    run: Run


class Trial(Struct, frozen=True):
    """A call that is ready to run on any build of the work."""

    job: FittedCall
    call: Call
    limits: Limits
    files: dict[str, bytes]
    seconds: float
    budget: Budget = Budget(0, 0, 0)
    keeps_garbage: bool = False
    """A variable with no value does not become 0, and an index outside its array ends the run."""
    has_more_input: bool = False
    """The run stops, with the reason `input`, when it has read all that there is so far."""

    def run_plainly(self, build: Build) -> Run:
        """Runs a build of a whole program that has nothing of ours in it."""
        return self._ended(Run(), self._execute(build, {}))

    def run(self, build: Build) -> Run:
        finished = self._execute(build, {"grade.request": self._request(build.variant)})
        # With no report, a function's process ended in a way that the runtime could not see.
        run = Run(Stop("exit") if self.job.finish and finished.status >= 0 else None)
        with suppress(ValueError, msgspec.DecodeError, RecursionError, TypeError, IndexError):  # the code can spoil it
            run = self._read(finished.files.get(REPORT, b""))
        return self._ended(run, finished)

    def _request(self, variant: int) -> bytes:
        """Encodes the call, in the order of `asked` in runtime/runtime.c."""
        call, budget, skip = self.call, self.budget, self.call.stand_in
        spared = [line for _name, line in skip.spared] if skip else []
        numbers = [
            *(variant, budget.steps, budget.depth, budget.events, self.limits.output_kb << 10, call.coverage),
            *(
                self.keeps_garbage,
                call.loading == "script",
                self.has_more_input,
                self.job.plan.project.given_offset,
                bool(skip),
            ),
            *(-1 if not skip or skip.argument is None else skip.argument, (skip and skip.value) or 0),
            *(len(spared), *spared, len(call.snapshots), *(end for ends in call.snapshots for end in ends)),
        ]
        return " ".join(str(number + 0) for number in [*numbers, *self.job.numbers]).encode()

    def _execute(self, build: Build, more: dict[str, bytes]) -> Finished:
        call, plan = self.call, self.job.plan
        policy = confinement(plan.compiler, self.limits)
        files = self.files | {name: text.encode() for name, text in call.files.items()} | more
        return run_tool(
            Program(policy, command=("./program", *call.argv)),
            self.seconds,
            files=files | {"program": build.program} | (chance.draws(call) if plan.project.draws else {}),
            stdin=call.stdin.encode(),
            collect=[REPORT, *call.writes],
            output_bytes=self.limits.output_kb << 10,
        )

    def _read(self, report: bytes) -> Run:
        run = msgspec.json.decode(report.decode(errors="replace"), type=_Report).run
        run = replace(run, stop=_checked(run.stop, self.job.plan.project), typed="", player_error="", forgave="")
        if not self.job.finish:
            return replace(run, args=(), globals={}, outcomes=())
        return self.job.finish(replace(run, stop=Stop("exit")) if not run.stop and run.args == () else run)

    def _ended(self, run: Run, finished: Finished) -> Run:
        """Adds what the sandbox saw of the process."""
        stop, call = Stop(finished.limit) if finished.limit else run.stop, self.call
        if not stop and finished.status < 0:
            stop = Stop(
                "exception", error="Arithmetic error" if -finished.status == signal.SIGFPE else "Segmentation fault"
            )
        written = {
            name: finished.files[name].decode(errors="replace") for name in call.writes if name in finished.files
        }
        return replace(
            run,
            stop=stop,
            value=run.value if call.function else (not stop and finished.status) or None,
            output=finished.output.decode(errors="replace"),
            written=written,
            reads=None if call.function else run.reads or (),
            draws=None if call.draws is None and self.job.plan.project.draws else (),
            foreign_idiom=True,
        )


def _checked(stop: Stop | None, project: Project) -> Stop | None:
    """Keeps, of a stuck loop's variables, those that its line names."""
    if stop and stop.reason in ("skipped", "tampering"):
        raise ValueError("the runtime never says this")
    if not stop or stop.reason not in ("loop", "steps") or not stop.line:
        return stop
    source = max((source for source in project.sources if source.offset < stop.line), key=lambda source: source.offset)
    named = names.words("".join(source.text.split("\n")[stop.line - source.offset - 1 :][:1]))
    return replace(stop, variables={name: value for name, value in stop.variables.items() if name in named})


def outcome(run: Run) -> str:
    """All that a case can judge, apart from a program's exit status."""
    return repr([bool(run.stop), run.output, run.args and run.value, run.args, run.globals, run.written])


def merged(watched: Run, plain: Run) -> Run:
    """The plain run's result, with what the watched run saw."""
    stop, output = plain.stop, plain.output
    if stop and stop.reason == "exception":
        if watched.stop and watched.stop.reason in ("exception", "depth", "memory"):
            return watched  # it has the line, and the output that a crash would have lost
        stop = replace(stop, line=watched.notices[0].line if watched.notices else None)
    shared = len((output if output == watched.output else os.path.commonprefix([output, watched.output])).encode())
    return replace(
        watched,
        stop=stop,
        value=plain.value,
        args=plain.args,
        globals=plain.globals,
        output=output,
        written=plain.written,
        prompts=tuple(prompt for prompt in watched.prompts if prompt[0] <= shared),
        reads=watched.reads and tuple(read for read in watched.reads if read[0] <= shared),
    )
