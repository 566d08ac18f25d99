"""The conversation with a language's harness: one line of JSON each way.

    jail    -> the protections that hold
    grader  -> the language's setup message (the source)
    harness -> a Reply, whose run has a stop if the source does not compile
    grader  -> a call, with its budget                 } repeated
    harness -> a Reply                                 }

Within a call that has a player, a Reply that `asks` gets a line of input, and another Reply follows.

A process gets one call at a time, and never an expected value. When it dies, or says that it is no longer
clean, the next call gets a new one. Only a fault of the machine gives a call another try.
"""

import re
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader.model import wire
from grader.model.calls import Budget, Call, StandIn
from grader.model.runs import Run, Stop, with_values
from grader.model.verdicts import CaseResult
from grader.sandbox import casefiles
from grader.sandbox.dialogue import Dialogue
from grader.sandbox.launch import Process, launch
from grader.sandbox.machine import MachineFault, check_death, check_resources, entries, with_retries
from grader.sandbox.policy import PROTECTIONS, Program
from grader.sandbox.watchdog import Watchdog

REPLY_BYTES = 8 << 20
REPLY_CONTAINERS = 400_000
"""Each takes the grader far more memory than its two bytes in a reply."""
WRITTEN_BYTES = 4 << 20
LAST_WORDS = 500
STARTUP_SECONDS = 15
SPARE = 1_000
"""Steps and depth beyond those of the whole run, for one whose recursive calls are skipped."""

T = TypeVar("T")


class Reply(Struct):
    run: Run = Run()
    reusable: bool = False
    seal: str = ""
    """A harness may put a secret into its first reply. A later reply that lacks it is not its own."""
    asks: str | None = None
    """The program waits for a line. This is what it has printed since it last did."""


_reply_decoder = msgspec.json.Decoder(Reply)


def read_reply(line: bytes, seal: str = "") -> Reply:
    """Decodes a harness's reply. Anything can be in the line: student code shares a process with the harness."""
    if len(line) >= REPLY_BYTES or (len(line) > REPLY_CONTAINERS and _containers(line) > REPLY_CONTAINERS):
        return Reply(Run(Stop("output")))
    try:
        reply = _reply_decoder.decode(line)
        if seal and reply.seal != seal:
            return Reply(Run(Stop("tampering")))
        run = reply.run
        if run.stop and run.stop.reason == "skipped":
            raise ValueError("only the grader skips a case")
        reply.run = with_values(run, wire.decode)
    except (ValueError, msgspec.DecodeError, RecursionError):
        return Reply(Run(Stop("crash")))
    return reply


def _containers(line: bytes) -> int:
    count = line.count(b"[") + line.count(b"{")
    if count <= REPLY_CONTAINERS:
        return count
    # Brackets in printed text are none. Without its escapes, a line's strings lie between pairs of quotes.
    outside = re.sub(b'"[^"]*"', b"", line.replace(b"\\\\", b"").replace(b'\\"', b""))
    return outside.count(b"[") + outside.count(b"{")


def _encoded(call: Call) -> dict[str, Any]:
    return msgspec.structs.asdict(call) | {
        "args": [wire.encode(value) for value in call.args],
        "kwargs": {name: wire.encode(value) for name, value in call.kwargs.items()},
        "globals": {name: wire.encode(value) for name, value in call.globals.items()},
    }


def _said(process: Process, message: dict[str, Any]) -> bytes:
    """Sends a message, and waits for the harness's next line."""
    with suppress(OSError):  # it died; the read below finds that out
        process.requests.write(msgspec.json.encode(message) + b"\n")
        process.requests.flush()
    return process.replies.readline(REPLY_BYTES)


class Session:
    """Runs calls against one submission:

    with language.session(submission, assignment) as session:
        run = session.run(Call(("gcd",), (12, 18)), Budget(1_000, 100))
    """

    def __init__(self, program: Program, setup: dict[str, Any], seconds: float) -> None:
        self._program, self._setup, self._seconds = program, setup, seconds
        self._live: tuple[Process, Watchdog] | None = None
        self._unloadable: Run | None = None
        self._trying, self._ended_seconds = False, 0.0
        self._seal = ""
        self._own_entries: frozenset[str] = frozenset()
        """What the harness put into its scratch folder before any code ran."""
        self.protections = dict.fromkeys(PROTECTIONS, False)

    @property
    def executable(self) -> str:
        return self._program.command[0] if self._program.command else sys.executable

    @property
    def setup(self) -> Mapping[str, Any]:
        """The first message for each process, with what `amend` has changed."""
        return self._setup

    @property
    def seconds(self) -> float:
        """The time limit of the next call."""
        return self._seconds

    @property
    def has_process(self) -> bool:
        """Whether the next call finds a process waiting."""
        return self._live is not None

    @property
    def cpu_seconds(self) -> float:
        """What its processes have used so far, as far as the system tells."""
        return self._ended_seconds + ((self._live and self._live[0].cpu_seconds()) or 0)

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the process. Another call would get a new one."""
        self._end()

    def run(self, call: Call, budget: Budget, *, traced: bool = True) -> Run:
        return self.ask(self.request(call, budget, traced))

    def hurried(self, seconds: float) -> AbstractContextManager[None]:
        """Shortens each call's time limit, inside the block."""
        return self.allowing(min(seconds, self._seconds))

    @contextmanager
    def allowing(self, seconds: float) -> Iterator[None]:
        """Gives each call this time limit, inside the block."""
        usual, self._seconds = self._seconds, seconds
        try:
            yield
        finally:
            self._seconds = usual

    def run_skipping(self, result: CaseResult, stand_in: StandIn) -> Run | None:
        """A case run again with its recursive calls skipped. None if that fails, or the language cannot do it."""
        budget = Budget(result.run.steps + SPARE, result.run.depth + SPARE)
        run = self.run(replace(result.case.call, stand_in=stand_in), budget)
        if stand_in.spared:
            return None if run.stop or any(call.function not in stand_in.spared for call in run.reentries) else run
        return None if run.stop or run.recurses else run

    @staticmethod
    def request(call: Call, budget: Budget, traced: bool) -> dict[str, Any]:
        """The message for a call. A subclass may add to it, and send it with `ask`."""
        return call.cached("request", lambda: _encoded(call)) | {"budget": budget, "traced": traced}

    def ask(self, request: dict[str, Any]) -> Run:
        def attempt() -> Run:
            self.start()
            files, writes = request.get("files"), request.get("writes")
            return self._unloadable or self._exchange(request, self._seconds, files, writes)

        return self._with_retries(attempt)

    def _with_retries(self, attempt: Callable[[], T]) -> T:
        """Tries again after a fault of the machine.

        Each try has a new process. Of nested uses, only the outermost tries again.
        """
        nested, self._trying = self._trying, True

        def attempt_or_end() -> T:
            try:
                return attempt()
            except BaseException:  # after Ctrl-C too: the reply we left unread would be taken for the next one
                self._end()
                raise

        try:
            return with_retries(attempt_or_end, () if nested else None)
        finally:
            self._trying = nested

    def amend(self, changes: dict[str, Any]) -> None:
        """Change part of the setup, for a harness that takes such a message between calls."""
        self._setup, self._unloadable = self._setup | changes, None
        if self._live and (loaded := self.ask(changes)).stop:
            self._unloadable = loaded

    def start(self) -> dict[str, bool]:
        """Have a process ready, and say which protections hold in it. No student code runs yet."""
        if not self._live and not self._unloadable:
            self._with_retries(self._launch)
        return self.protections

    def _launch(self) -> None:
        process = launch(self._program)
        try:
            watchdog = Watchdog(process)
        except OSError:
            process.end()
            raise
        self._live = process, watchdog
        with watchdog.allowing(STARTUP_SECONDS):
            greeting = process.replies.readline(4096)
        try:
            active = msgspec.json.decode(greeting, type=list[str])
        except msgspec.DecodeError:
            raise MachineFault(f"The sandbox did not start: {greeting.decode(errors='replace').strip()}") from None
        self.protections = {name: name in active for name in PROTECTIONS}
        loaded = self._exchange(self._setup, STARTUP_SECONDS)
        if loaded.stop and self._program.command and loaded.stop.reason in ("exit", "crash", "time"):
            raise MachineFault(f"{self.executable} did not start in the sandbox. {loaded.stop.message}".strip())
        if loaded.stop:
            self._unloadable = loaded

    def _exchange(
        self,
        request: dict[str, Any],
        seconds: float,
        files: dict[str, str] | None = None,
        writes: Sequence[str] | None = None,
    ) -> Run:
        assert self._live
        process, watchdog = self._live
        if files:
            casefiles.put(process.scratch, {name: text.encode() for name, text in files.items()})
        dialogue = Dialogue(request["player"]) if request.get("player") else None
        with watchdog.allowing(seconds):
            line = _said(process, request | {"player": "yes"} if dialogue else request)
            while dialogue and (printed := read_reply(line, self._seal).asks) is not None:
                line = _said(process, {"line": dialogue.answer(printed)})
            ended = not line.endswith(b"\n") and len(line) < REPLY_BYTES
            while ended and process.alive():  # were we to kill it now, we could not tell how it ended
                time.sleep(0.002)
        if ended:
            return self._last_run(process, watchdog)
        reply = read_reply(line, "" if request is self._setup else self._seal)
        if request is self._setup and not reply.run.stop:
            self._seal, self._own_entries = reply.seal, entries(process.scratch)
        check_resources(reply.run, process.scratch, self._program, self._own_entries)
        if writes:
            written = casefiles.collect(process.scratch, writes, WRITTEN_BYTES)
            reply.run = replace(
                reply.run, written={name: text.decode(errors="replace") for name, text in written.items()}
            )
        if files or writes:
            casefiles.remove(process.scratch, [*(files or ()), *(writes or ())])
        if not reply.reusable or watchdog.verdict:
            self._end()
        return dialogue.completed(reply.run) if dialogue else replace(reply.run, typed="", player_error="")

    def _last_run(self, process: Process, watchdog: Watchdog) -> Run:
        """The run of a process that ended with no reply."""
        if watchdog.suspended:
            raise MachineFault("Something else on this machine suspended the code.")
        verdict = watchdog.verdict
        check_resources(Run(Stop(verdict or "exit")), process.scratch, self._program)
        last_words = process.errors()[-LAST_WORDS:].decode(errors="replace").strip()
        status = self._end()
        if not verdict:
            check_death(status)
        return Run(Stop(verdict or ("exit" if status >= 0 else "crash"), message=last_words))

    def _end(self) -> int:
        if not self._live:
            return 0
        self._ended_seconds = self.cpu_seconds
        (process, watchdog), self._live = self._live, None
        try:
            watchdog.close()
        finally:
            status = process.end()
        return status
