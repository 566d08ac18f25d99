"""Finds the files that Python would load for the imports in some code."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from grader.languages.python.harness.imports import candidates, imported_names
from grader.languages.python.parsing import parse

MOST_FILES = 200
STATEMENT = re.compile(
    r"""(?:^|[;:]|>>>|\.\.\.)[ \t]*
        ((?:from[ \t]+[\w.]+[ \t]+)?import\b[ \t]*(?:\([^()]{0,5000}\)|(?:\\\r?\n|[\w.,* \t])+))""",
    re.MULTILINE | re.VERBOSE,
)
BY_NAME = re.compile(r"""\b(?:import_module|__import__|importorskip|run_module|patch)\(\s*["']([\w.]+)["']""")


def names_imported_by(text: str) -> set[str]:
    """The text need not compile as a whole: it may be several files, or hold doctests."""
    statements = (node for found in STATEMENT.findall(text) for node in parse(found.strip()).body)
    return imported_names(statements) | set(BY_NAME.findall(text))


def reached(start: str, text: str, read: Callable[[str], str | None]) -> Iterator[str]:
    """The paths that the code in `start` leads to. `read` gives the text at a path, or None if there is no file."""
    seen, pending = {start}, [(start, text)]
    for importer, code in pending:
        for name in sorted(names_imported_by(code)):
            for path in candidates(name, importer, start):
                if path not in seen and len(pending) <= MOST_FILES:
                    seen.add(path)
                    if (found := read(path)) is not None:
                        pending.append((path, found))
                        yield path


def is_file(folder: Path, path: str) -> bool:
    """Python minds the letter case of a module's name even where the disk does not: `queue` is never Queue.py."""
    if not os.path.isfile(folder / path):
        return False
    for part in path.split("/"):
        if part != ".." and part not in os.listdir(folder):
            return False
        folder /= part
    return True
