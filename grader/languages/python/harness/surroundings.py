"""Sets up the streams, the clock and the built-ins that the student's code sees, and checks what a call left behind."""

import _thread
import builtins
import io
import os
import sys
import time
from collections import deque
from contextlib import suppress
from importlib import import_module
from typing import Any
from weakref import WeakSet

from grader.languages.python.harness.instrument import HOOK
from grader.languages.python.harness.monitor import ASKED_FOR_INPUT, HOOKS, Halt, Monitor
from grader.languages.python.harness.source import MAIN_FILE, Source

OUTPUT_KEPT = 64 << 10
PROMPTS_KEPT = 10_000
FRAMES_PER_CALL = 4
THREAD_STACK_BYTES = 32 << 20

# If code imports only these, any state that a call leaves by accident shows in their module variables.
STATELESS = {
    "__future__", "bisect", "collections", "copy", "dataclasses", "enum", "functools", "heapq", "itertools", "math",
    "operator", "random", "string", "sys", "time", "typing",
}  # fmt: skip

_set_recursion_limit = sys.setrecursionlimit
_open, _read, _write, _unlink, _stack_size = open, os.read, os.write, os.unlink, _thread.stack_size


def current_line() -> int | None:
    frame: Any = sys._getframe()
    while frame and frame.f_code.co_filename != MAIN_FILE:
        frame = frame.f_back
    return frame.f_lineno if frame else None


def cap_thread_stacks() -> None:
    """Limits the size of thread stacks.

    Code may ask for a huge one to recurse deeply, which would use up its memory.
    """
    # `threading` copies the function when it is imported, which newer Pythons have done by now.
    for module in filter(None, (_thread, sys.modules.get("threading"))):
        vars(module).update(stack_size=lambda size=0: _stack_size(min(size, THREAD_STACK_BYTES)))


class Output(io.RawIOBase):
    def __init__(self, monitor: Monitor, limit: int, keep: int) -> None:
        self._monitor, self._limit, self._keep = monitor, limit, keep
        self.clear()

    def clear(self) -> None:
        self.kept, self._size = bytearray(), 0

    def text_stream(self: Any) -> io.TextIOWrapper:
        return io.TextIOWrapper(self, "utf-8", "replace", "\n", write_through=True)

    def close(self) -> None:
        """Does nothing. Otherwise a wrapper that the student's code drops would close this stream too."""

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._size += len(data)
        self.kept += data[: max(0, self._keep - len(self.kept))]
        if self._keep and self._monitor.recording:
            self._monitor.note_printing(len(self.kept), current_line)
        if self._size > self._limit:
            self._size = 0
            self._monitor.halt({"reason": "output", "line": current_line()})
        return len(data)


class Input(io.BytesIO):
    """Gives text readers one line at a time, as a terminal does, and notes what was printed before each."""

    def __init__(self, text: str, output: Output) -> None:
        super().__init__(text.encode())
        self._output = output
        self.prompts: list[tuple[int, str]] = []
        self.opening: int | None = None
        """How much was printed before the first read."""
        self.read_on: deque[int | None] = deque(maxlen=1)
        """The line of the last read."""

    def note(self, prompt: str = "") -> None:
        self.read_on.append(current_line())
        position = len(self._output.kept)
        if self.opening is None:
            self.opening = position
        if len(self.prompts) < PROMPTS_KEPT and (prompt or position > (self.prompts[-1][0] if self.prompts else 0)):
            self.prompts.append((position, prompt[:200]))

    def progress(self) -> tuple[int, int]:
        """How much has been read, and how much printed."""
        return self.tell(), len(self._output.kept)

    def answered(self) -> bool:
        """Whether anything was printed after the last read."""
        return len(self._output.kept) > (self.prompts[-1][0] if self.prompts else 0)

    def read(self, size: int | None = -1) -> bytes:
        self.note()
        return super().read(size)

    def readline(self, size: int | None = -1) -> bytes:
        self.note()
        return super().readline(size)

    read1 = readline

    def fileno(self) -> int:
        return 0

    def close(self) -> None:
        """Does nothing, for the same reason as `Output.close`."""


class Surroundings:
    """There is one for each process. `prepare` is called before each call, and `clean_up` after it."""

    def __init__(self, monitor: Monitor, setup: dict[str, Any]) -> None:
        self._monitor, self._seconds, self._output_bytes = monitor, setup["seconds"], setup["output_bytes"]
        self._opened: WeakSet[Any] = WeakSet()
        # The depth budget is the only limit on recursion, whatever the student sets.
        vars(sys).update(setrecursionlimit=lambda limit: None)
        cap_thread_stacks()
        vars(os).update(
            read=lambda fd, size: self.input.read(size) if fd == 0 else _read(fd, size),
            write=lambda fd, data: self.output.write(data) if fd == 1 else _write(fd, data),
        )
        vars(time).update(sleep=self._sleep)
        vars(builtins).update({HOOK + name: getattr(monitor, name) for name in HOOKS})
        vars(builtins).update(exit=sys.exit, quit=sys.exit, input=self._input, open=self._open)
        self._builtins = vars(builtins).copy()

    def prepare(self, source: Source, request: dict[str, Any]) -> None:
        self._source, limit = source, self._output_bytes
        self.output = Output(self._monitor, limit, limit if request["whole_output"] else OUTPUT_KEPT)
        self.input = Input(request["stdin"], self.output)
        stdin = io.TextIOWrapper(self.input, "utf-8")
        stdout, stderr = self.output.text_stream(), Output(self._monitor, limit, 0).text_stream()
        vars(sys).update(
            stdin=stdin, stdout=stdout, stderr=stderr, __stdin__=stdin, __stdout__=stdout, __stderr__=stderr
        )
        sys.argv = ["submission.py", *request["argv"]]
        _set_recursion_limit(request["budget"]["depth"] * FRAMES_PER_CALL + 1000)
        self._files_to_remove = []
        for name, data in source.data_files.items():
            if name not in request["files"]:
                with _open(name, "wb") as file:
                    file.write(data)
                if name not in request["writes"]:
                    self._files_to_remove.append(name)
        self._before = [(vars(builtins), self._builtins)]
        for module in map(import_module, source.imports & STATELESS):
            self._before.append((vars(module), vars(module).copy()))
        if "random" in source.imports:
            import_module("random").seed(0)

    def _sleep(self, seconds: float) -> None:
        """Skips a pause. One that is longer than the time limit is a timeout at once."""
        if seconds >= self._seconds:
            self._monitor.halt({"reason": "time", "line": current_line()})

    def _input(self, prompt: object = "") -> str:
        self.input.note(str(prompt))
        if self._monitor.off_limits:
            self._monitor.halt(ASKED_FOR_INPUT)
        line = sys.stdin.readline()
        if not line:
            raise EOFError("EOF when reading a line")
        return line.removesuffix("\n")

    def _open(self, file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        if file in (0, "/dev/stdin"):
            return self.input if "b" in mode else io.TextIOWrapper(self.input, "utf-8")
        opened = _open(file, mode, *args, **kwargs)
        self._opened.add(opened)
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
        # Python flushes the files that code never closed when it exits, so that is done here too.
        if self._opened:
            for file in list(self._opened):
                with suppress(OSError, ValueError):
                    file.flush()
        for name in self._files_to_remove:  # the next call writes them again
            with suppress(OSError):
                _unlink(name)
        untouched = True
        for now, before in self._before:
            if now != before:
                now.update(before)  # the harness itself needs the builtins
                untouched = False
        imports = self._source.imports.difference(self._source.given)  # given modules load afresh
        return untouched and imports <= STATELESS and not os.listdir()
