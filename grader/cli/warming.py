"""Starts the sandbox on another core while the command is still importing, from a glance at the files that it names."""

import os
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from grader.sandbox import forkserver

PACKAGE = Path(__file__).parents[1]


def warm_up(arguments: list[str]) -> None:
    """Guesses what the sandbox needs before YAML can be read: pytest or pandas imports as slowly as all of ours."""
    if arguments[:1] not in (["submit"], ["trace"], ["batch"]) or "--to" in arguments:
        return
    files = [argument for argument in arguments if argument.endswith(".yaml")]
    assignment, is_suite = b"".join(map(_start_of, files)), any(map(looks_like_suite, files))
    harnesses = _modules(f"languages/*/{'suites/' if is_suite else ''}harness/main.py")
    name, warm = "", None
    if b"imports:" in assignment and not is_suite and arguments[0] != "batch":
        for guesser in _modules("languages/*/preloading.py"):
            name, warm = import_module(guesser).guessed(assignment, [*map(_start_of, arguments[1:])])
    forkserver.warm_up(*harnesses, name=name, warm=warm)


def looks_like_suite(file: str) -> bool:
    return b"kind: tests" in _start_of(file)


def _start_of(argument: str) -> bytes:
    with suppress(OSError, ValueError):
        if os.path.isfile(argument):
            with open(argument, "rb") as file:
                return file.read(1 << 16)
    return b""


def _modules(pattern: str) -> list[str]:
    return [".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts) for file in PACKAGE.glob(pattern)]
