"""What `grade doctor` has the children of a sandbox try. Each probe prints `stopped` if its attempt was."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress

CHILDREN, MEMORY_MB = 4, 128


def _in_children(count: int, action: Callable[[], object]) -> None:
    for _child in range(count):
        if not os.fork():
            try:
                action()
            finally:
                os._exit(0)


def _report_refusal(action: Callable[[], object]) -> None:
    try:
        action()
    except (PermissionError, BlockingIOError):
        os.write(1, b"stopped")


def _hold_memory() -> None:
    held = b"x" * (MEMORY_MB << 19)
    time.sleep(60)
    del held


def _linger() -> None:
    with suppress(OSError):
        os.setsid()
    os.write(1, b"%d" % os.getpid())
    os.close(1)
    time.sleep(3)


def main() -> None:
    probe, canary, grader = sys.stdin.read().split("\n")
    if probe == "read":
        _in_children(1, lambda: _report_refusal(lambda: os.open(canary, os.O_RDONLY)))
    elif probe == "signal":
        _in_children(1, lambda: _report_refusal(lambda: os.kill(int(grader), 0)))
    elif probe == "multiply":
        _report_refusal(lambda: _in_children(CHILDREN + 1, lambda: time.sleep(1)))
        return
    elif probe == "hoard":
        _in_children(CHILDREN, _hold_memory)
    elif probe == "compute":
        _in_children(CHILDREN, lambda: sum(range(10**12)))
    elif probe == "linger":
        _in_children(1, _linger)
        time.sleep(0.2)
        return
    os.wait()
