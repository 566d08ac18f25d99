"""Sets up the streams, the clock and the built-ins that the student's code sees, and checks what a call left behind."""

import _thread
import builtins
import io
import os
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from types import FrameType
from typing import Any
from weakref import WeakSet

from grader.languages.python.harness import catching, chance, screen
from grader.languages.python.harness.integrity import Integrity
from grader.languages.python.harness.lines import current_line, is_students, line_of
from grader.languages.python.harness.monitor import ASKED_FOR_INPUT, TAMPERING, Halt, Monitor
from grader.languages.python.harness.project import Project
from grader.languages.python.harness.streams import OUTPUT_KEPT, Input, Output, StandardOutput

END_OF_INPUT = "EOF when reading a line"
FRAMES_PER_CALL = 4
THREAD_STACK_BYTES = 32 << 20

# If code imports only these, any state that a call leaves by accident shows in their module variables.
STATELESS = {
    "__future__", "bisect", "collections", "copy", "dataclasses", "enum", "functools", "heapq", "itertools", "math",
    "operator", "random", "string", "sys", "time", "typing",
}  # fmt: skip
WAYS_OUT = re.compile(rb"import|__(?!name__|main__|init__)\w|eval|exec|vars|globals|attr|frame")

_set_recursion_limit = sys.setrecursionlimit
_read, _write, _stack_size = os.read, os.write, _thread.stack_size


def cap_thread_stacks() -> None:
    """Limits the size of thread stacks.

    Code may ask for a huge one to recurse deeply, which would use up its memory.
    """
    # `threading` copies the function when it is imported, which newer Pythons have done by now.
    for module in filter(None, (_thread, sys.modules.get("threading"))):
        vars(module).update(stack_size=lambda size=0: _stack_size(min(size, THREAD_STACK_BYTES)))


class Surroundings:
    """The streams, clock and built-ins of one process. `prepare` comes before each call, and `clean_up` after it."""

    def __init__(self, project: Project, monitor: Monitor, setup: dict[str, Any], ask: Callable[[str], str]) -> None:
        self._ask = ask
        self._monitor, self._seconds, self._output_bytes = monitor, setup["seconds"], setup["output_bytes"]
        self._project, self._plain_open = project, open
        self._opened: WeakSet[Any] = WeakSet()
        self._stale: set[str] = set()
        """The project's files that may have been changed or removed."""
        chance.install()
        chance.share_draws()
        # The depth budget is the only limit on recursion, whatever the student sets.
        vars(sys).update(setrecursionlimit=lambda limit: None)
        cap_thread_stacks()
        vars(os).update(
            read=lambda fd, size: self.input.read(size) if fd == 0 else _read(fd, size),
            write=lambda fd, data: self.output.write(data) if fd == 1 else _write(fd, data),
        )
        vars(time).update(sleep=self._sleep)
        monitor.install()
        vars(builtins).update(exit=sys.exit, quit=sys.exit, input=self._input, open=self._open)
        self._builtins = vars(builtins).copy()
        # Most work has no way out of its own names. Watching it, and seeding for it, would slow every case.
        self._reaches_out = any(WAYS_OUT.search(project.files[path]) for path in project.offsets)
        self._integrity = Integrity() if self._reaches_out else None
        self._runs_variants = False

    def expect_variants(self) -> None:
        """Turns off the costly checks. The search for a fix gives no score, and must be quick."""
        self._integrity, self._reaches_out, self._runs_variants = None, False, True

    def prepare(self, request: dict[str, Any], starts: tuple[str, ...]) -> None:
        """Sets things up for one call. `starts` are the files that the call loads or runs."""
        limit = self._output_bytes
        self.output = StandardOutput(self._monitor, limit, limit if request["whole_output"] else OUTPUT_KEPT)
        self.input = Input(request["stdin"], self.output, self._ask if request["player"] else None)
        stdin = io.TextIOWrapper(self.input, "utf-8")
        stdout, stderr = self.output.text_stream(), Output(self._monitor, limit, 0).text_stream()
        vars(sys).update(
            stdin=stdin, stdout=stdout, stderr=stderr, __stdin__=stdin, __stdout__=stdout, __stderr__=stderr
        )
        sys.argv = [starts[0], *request["argv"]]
        _set_recursion_limit(request["budget"]["depth"] * FRAMES_PER_CALL + 1000)
        # The grader has put the case's own files in place. After the call it removes them, and those that it collects.
        self._of_case = {*request["files"], *request["writes"]}
        self._project.write(self._stale.difference(request["files"]))
        self._stale, self._wrote = self._of_case & self._project.files.keys(), False
        self._paused_on: set[int] = set()
        self._imports = self._project.reached(starts)[1]
        self._is_stateless = not self._project.hides_library(starts) and self._imports <= STATELESS
        self._before = [(vars(builtins), self._builtins)]
        for module in map(import_module, self._imports if self._is_stateless else ()):
            self._before.append((vars(module), vars(module).copy()))
        self._traces = self._traces_of_use() if self._runs_variants and not self._is_stateless else None
        is_plain = self._is_stateless and not request["script"]
        if not is_plain:
            self._project.catch_up()
        if self._reaches_out or not is_plain or "random" in self._imports:
            chance.reset(request["draws"])

    def _traces_of_use(self) -> list[Any]:
        """What code may change through its libraries. A variant that changes none of it can share its process."""
        loaded = (
            sys.modules[name] for name in self._imports if name in sys.modules and name not in ("sys", "builtins")
        )
        variables = [{name: id(value) for name, value in vars(module).items()} for module in loaded]
        return [variables, os.getcwd(), dict(os.environ), _thread._count()]

    def _sleep(self, seconds: float) -> None:
        """Skips a pause. One that is longer than the time limit is a timeout at once, unless it shows a drawing."""
        if seconds >= self._seconds and not screen.drawn():
            self._monitor.halt({"reason": "time", "line": current_line()})

    def _input(self, prompt: object = "") -> str:
        prompt = str(prompt)
        if self.input.is_at_end(prompt) and not self._monitor.loading and self._passes_pause(sys._getframe(1)):
            return ""
        self.input.note(prompt)
        if self._monitor.loading:
            self._monitor.halt(ASKED_FOR_INPUT)
        line = sys.stdin.readline()
        if not line:
            raise EOFError(END_OF_INPUT)
        return line.removesuffix("\n")

    def _passes_pause(self, caller: FrameType) -> bool:
        """Whether the caller only waits for a key, and may go on though the input has ended.

        It gets Python's own EOFError if it may be waiting for that, or if it comes to the same pause again.
        """
        if not is_students(caller.f_code):
            return False
        tree, line = self._project.source_of(caller.f_code).tree(), line_of(caller)
        if not catching.is_pause(tree, caller.f_lineno) or sys.stdin is not sys.__stdin__:
            return False
        if line in self._paused_on or catching.may_catch_end_of_input(tree):
            self.input.unanswered_pause = EOFError(END_OF_INPUT)
            raise self.input.unanswered_pause
        self._paused_on.add(line)
        return True

    def _open(self, file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        if file in (0, "/dev/stdin"):
            return self.input if "b" in mode else io.TextIOWrapper(self.input, "utf-8")
        if file in (1, "/dev/stdout"):
            return self.output if "b" in mode else self.output.text_stream()
        self._project.catch_up()
        opened = self._plain_open(file, mode, *args, **kwargs)
        self._opened.add(opened)
        self._wrote |= mode.strip("rbt") != ""
        return opened

    def clear_output(self) -> None:
        """Forget what was printed while the module loaded."""
        self.printed()
        self.output.clear()
        self.input.prompts.clear()

    def printed(self) -> str:
        try:  # noqa: SIM105 - `suppress` is slow for something that runs twice in every call
            sys.stdout.flush()  # the student may have put a stream with a buffer in our place
        except (Exception, Halt):
            pass
        return self.output.kept.decode(errors="replace")

    def clean_up(self) -> bool:
        """Returns whether the call left nothing behind, so that the process can run another."""
        untouched = not (self._integrity and self._integrity.is_broken())
        if not untouched:
            self._monitor.stop = TAMPERING
        # Python flushes the files that code never closed when it exits, so that is done here too.
        if self._opened:
            for file in list(self._opened):
                with suppress(OSError, ValueError):
                    file.flush()
        if self._wrote or not self._is_stateless:
            self._stale.update(self._project.files)
        for now, before in self._before:
            if now != before:
                now.update(before)  # the harness itself needs the builtins
                untouched = False
        if not untouched:
            return False
        if not self._is_stateless:
            return self._traces is not None and self._traces == self._traces_of_use() and self._is_tidy()
        # With those imports, only `open` can have made a file.
        return not self._wrote or self._is_tidy()

    def _is_tidy(self) -> bool:
        found = (os.path.join(folder, name) for folder, _, names in os.walk(self._project.folder) for name in names)
        return set(map(self._project.filename, [*self._project.files, *self._of_case])).issuperset(found)
