"""Starts the `grade` command as a process of its own."""

import atexit
import gc
import os
import sys


def start() -> int:
    gc.set_threshold(150_000)  # importing makes many objects and little garbage
    status = None

    @atexit.register  # first, so that it runs last
    def leave_at_once() -> None:
        """Taking the modules apart one by one would be a twentieth of a student's wait."""
        if status is not None and sys.argv[1:2] == ["submit"]:
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()
            os._exit(status)

    from grader.cli import main

    status = main()
    return status


if __name__ == "__main__":
    raise SystemExit(start())
