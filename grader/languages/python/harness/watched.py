"""Lists that report their reads and writes to the Monitor."""

import sys
from typing import Any

from grader.languages.python.harness.monitor import TRACE_READS, Monitor
from grader.languages.python.harness.sketch import LARGEST, sketch


def watch(value: Any, monitor: Monitor, position: tuple[int, ...] = ()) -> Any:
    if type(value) is not list:
        return value
    nested = bool(value) and type(value[0]) is list
    watched = _Rows(watch(row, monitor, (*position, n)) for n, row in enumerate(value)) if nested else _Cells(value)
    watched.monitor, watched.position, watched.asked_as = monitor, position, position
    monitor.on_trace_full.append(watched.fall_silent)
    return watched


class _Watched(list[Any]):
    __slots__ = ("asked_as", "monitor", "position")
    monitor: Monitor
    position: tuple[int, ...]
    asked_as: tuple[int, ...]
    """The position as the student last wrote it, which keeps a negative index visible."""

    def fall_silent(self) -> None:
        """Become as fast as a plain list."""
        self.__class__ = _Watched

    def __reduce_ex__(self, protocol: object) -> Any:
        return list, (), None, iter(self)  # a copy is an ordinary list


class _Rows(_Watched):
    __slots__ = ()

    def __getitem__(self, index: Any) -> Any:
        try:
            row = list.__getitem__(self, index)
        except IndexError:
            if self.monitor.recording and type(index) is int and abs(index) < LARGEST:
                self.monitor.record(("read", sys._getframe(1).f_lineno, (*self.asked_as, index)))
            raise
        if type(index) is int and isinstance(row, _Watched):
            row.asked_as = (*self.asked_as, index) if index < 0 else row.position
        return row


class _Cells(_Watched):
    __slots__ = ()

    def __getitem__(self, index: Any) -> Any:
        monitor = self.monitor
        if monitor.recording and type(index) is int and -LARGEST < index < LARGEST:
            monitor.reads += 1
            # Printing the grid at every step must not crowd the calls out of the trace.
            if monitor.reads < TRACE_READS or not 0 <= index < len(self):
                monitor.record(("read", sys._getframe(1).f_lineno, (*self.asked_as, index)))
        return list.__getitem__(self, index)

    def __setitem__(self, index: Any, value: Any) -> None:
        if self.monitor.recording and type(index) is int and -LARGEST < index < LARGEST:
            self.monitor.record(("write", sys._getframe(1).f_lineno, (*self.asked_as, index), sketch(value)))
        list.__setitem__(self, index, value)


# Error messages quote the type's name.
_Watched.__name__ = _Rows.__name__ = _Cells.__name__ = "list"
