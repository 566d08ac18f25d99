"""Puts the reads and writes of a list, or list of lists, into the trace.

The student's code holds the real lists, so that nothing in it can tell a traced run from a plain one. Each
`a[i]` is rewritten to ask the Monitor for `a` first, and a watched list is then indexed through a proxy.
"""

import sys
from collections.abc import Callable
from typing import Any

from grader.languages.python.harness.lines import line_of
from grader.languages.python.harness.monitor import TRACE_READS, Monitor
from grader.languages.python.harness.sketch import LARGEST, sketch

EVERY_LIST = "*"


def watch(which: str | int, given: dict[str, Any], args: list[Any], monitor: Monitor) -> None:
    """Starts tracing the list that `which` names. Call.watch explains its values."""
    if which == EVERY_LIST:
        monitor.proxy_for = _writes_of_every_list(monitor)
        return
    value = args[which] if isinstance(which, int) else given[which]
    proxies: dict[int, _Proxy] = {}
    if type(value) is list and value and type(value[0]) in (list, str):
        grid = _Rows(value, monitor)
        proxies = {**grid.rows, id(value): grid}
    elif type(value) is list:
        proxies[id(value)] = _Cells(value, monitor, ())
    monitor.proxy_for = lambda indexed: proxies.get(id(indexed), indexed)


def _writes_of_every_list(monitor: Monitor) -> Callable[[Any], Any]:
    def proxy_for(indexed: Any) -> Any:
        monitor.reads += 1
        if type(indexed) is not list or monitor.reads > TRACE_READS:
            return indexed
        return _Proxy(indexed, monitor, ())

    return proxy_for


class _Proxy:
    """Records the writes to a list, but not the reads."""

    def __init__(self, items: Any, monitor: Monitor, position: tuple[int, ...]) -> None:
        self.items, self.monitor, self.position = items, monitor, position

    def __getitem__(self, index: Any) -> Any:
        return self.items[index]

    def __setitem__(self, index: Any, value: Any) -> None:
        if type(index) is int and -LARGEST < index < LARGEST and type(value) is not list:
            self.monitor.record(("write", line_of(sys._getframe(1)), self.position + (index,), sketch(value)))
        self.items[index] = value

    def __delitem__(self, index: Any) -> None:
        del self.items[index]


class _Rows(_Proxy):
    def __init__(self, items: Any, monitor: Monitor) -> None:
        super().__init__(items, monitor, ())
        self.rows = {id(row): _Cells(row, monitor, (number,)) for number, row in enumerate(items)}

    def __getitem__(self, index: Any) -> Any:
        if type(index) is not int or not -LARGEST < index < LARGEST:
            return self.items[index]
        try:
            row = self.items[index]
        except IndexError:
            self.monitor.record(("read", line_of(sys._getframe(1)), (index,)))
            raise
        # A row is known by the index last used for it, which keeps a negative index visible.
        if proxy := self.rows.get(id(row)):
            proxy.position = (index,)
        return row


class _Cells(_Proxy):
    def __getitem__(self, index: Any) -> Any:
        if type(index) is int and -LARGEST < index < LARGEST:
            monitor = self.monitor
            monitor.reads += 1
            # Printing the grid at every step must not crowd the calls out of the trace.
            if monitor.reads < TRACE_READS or not 0 <= index < len(self.items):
                monitor.record(("read", line_of(sys._getframe(1)), self.position + (index,)))
        return self.items[index]
