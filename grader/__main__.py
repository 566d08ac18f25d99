"""Starts the `grade` command as a process of its own."""

import gc


def start() -> int:
    gc.set_threshold(100_000)  # importing makes many objects and little garbage
    from grader.cli import main

    return main()


if __name__ == "__main__":
    raise SystemExit(start())
