"""The standard streams that the student's code sees."""

import io
from collections import deque
from collections.abc import Callable
from typing import Any

from grader.languages.python.harness.lines import current_line
from grader.languages.python.harness.monitor import Monitor

OUTPUT_KEPT = 64 << 10
PROMPTS_KEPT, READS_KEPT = 10_000, 1_000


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
        if self._size > self._limit and not self._monitor.loading:  # what loading prints is thrown away
            self._size = 0
            self._monitor.halt({"reason": "output", "line": current_line()})
        return len(data)


class StandardOutput(Output):
    """Output for a harness that also leads `open(1)` and `os.write(1)` here."""

    def fileno(self) -> int:
        return 1


class Input(io.BytesIO):
    """Gives text readers one line at a time, as a terminal does, and notes what was printed before each."""

    def __init__(self, text: str, output: Output, ask: Callable[[str], str] | None = None) -> None:
        """`ask` gets a further line from a player, for what is new on the screen."""
        super().__init__(text.encode())
        self._output, self._size = output, len(self.getvalue())
        self.prompts: list[tuple[int, str]] = []
        self.reads: list[list[Any]] = []
        self._ask, self._asked_at = ask, 0
        self.opening: int | None = None
        """How much was printed before the first read."""
        self.read_on: deque[int | None] = deque(maxlen=1)
        """The line of the last read."""
        self.unanswered_pause: EOFError | None = None
        """What a pause raised, for want of input. A program that it ends has ended well."""

    def note(self, prompt: str = "") -> None:
        self.read_on.append(current_line())
        position = len(self._output.kept)
        if self.opening is None:
            self.opening = position
        if len(self.prompts) < PROMPTS_KEPT and (prompt or position > (self.prompts[-1][0] if self.prompts else 0)):
            self.prompts.append((position, prompt[:200]))
        if len(self.reads) < READS_KEPT and (prompt or not self.reads or position > self.reads[-1][0]):
            self.reads.append([position, prompt[:2_000], self.tell()])

    def is_at_end(self, prompt: str = "") -> bool:
        """Whether the input is used up.

        With a player, it waits for a line. `prompt` is on the screen by then, though not in the output.
        """
        if self._ask and self.tell() >= self._size:
            self._fetch(prompt)
        return self.tell() >= self._size

    def _fetch(self, prompt: str = "") -> None:
        assert self._ask
        printed, self._asked_at = self._output.kept[self._asked_at :], len(self._output.kept)
        line, place = self._ask(printed.decode(errors="replace") + prompt[:OUTPUT_KEPT]).encode(), self.tell()
        self.seek(self._size)
        self._size += self.write(line)
        self.seek(place)
        self._ask = self._ask if line else None

    def _taken(self, data: bytes) -> bytes:
        if len(self.reads) < READS_KEPT:
            self.reads[-1][2] = self.tell()
        return data

    def progress(self) -> tuple[int, int]:
        """How much has been read, and how much printed."""
        return self.tell(), len(self._output.kept)

    def answered(self) -> bool:
        """Whether anything was printed after the last read."""
        return len(self._output.kept) > (self.prompts[-1][0] if self.prompts else 0)

    def read(self, size: int | None = -1) -> bytes:
        self.note()
        while self._ask and (size is None or size < 0 or self.tell() + size > self._size):
            self._fetch()
        return self._taken(super().read(size))

    def readline(self, size: int | None = -1) -> bytes:
        self.note()
        return b"" if self.is_at_end() else self._taken(super().readline(size))

    read1 = readline

    def fileno(self) -> int:
        return 0

    def close(self) -> None:
        """Does nothing, for the same reason as `Output.close`."""
