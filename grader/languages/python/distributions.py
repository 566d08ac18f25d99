"""What an installed package needs in order to be imported, read from the metadata that pip left."""

import re
from contextlib import suppress
from functools import cache
from importlib import metadata
from inspect import getmodulename
from pathlib import Path

OWN_DISTRIBUTION = "recursion-grader"
"""It holds references, so it is left out even where a course's own package requires it."""


def modules_behind(name: str) -> dict[str, Path]:
    """The top-level modules of a module's distribution and of all that it requires, each with the folder it is in."""
    return {module: folder for entries, folder in _installed_for(name) for module in _modules(entries)}


def libraries_behind(name: str) -> list[Path]:
    """The folders, such as pillow.libs, in which those distributions keep their shared libraries."""
    return [folder / entry for entries, folder in _installed_for(name) for entry in entries if entry.endswith(".libs")]


@cache
def _installed_for(name: str) -> list[tuple[set[str], Path]]:
    """Lists each distribution that a module needs, as its top-level entries and the folder that they are in."""
    found = []
    pending, seen = _providers(name), {OWN_DISTRIBUTION}
    while pending:
        wanted = re.sub(r"[-_.]+", "-", pending.pop()).lower()
        if wanted not in seen:
            seen.add(wanted)
            with suppress(metadata.PackageNotFoundError):  # required only on another system or version of Python
                distribution = metadata.distribution(wanted)
                found.append((_entries(distribution), Path(str(distribution.locate_file("")))))
                required = (line for line in distribution.requires or () if not re.search(r"\bextra\s*==", line))
                pending += (re.split(r"[^\w.-]", line, maxsplit=1)[0] for line in required)
    return found


def _providers(name: str) -> list[str]:
    # Most are named like their module, which saves reading the list of files of every distribution.
    with suppress(metadata.PackageNotFoundError):
        if name in _modules(_entries(metadata.distribution(name))):
            return [name]
    return [distribution.name for distribution in metadata.distributions() if name in _modules(_entries(distribution))]


def _entries(distribution: metadata.Distribution) -> set[str]:
    # `distribution.files` would take far longer. A system package may have only top_level.txt.
    lines = (distribution.read_text("RECORD") or distribution.read_text("top_level.txt") or "").splitlines()
    return {re.split("[/,]", line, maxsplit=1)[0] for line in lines}


def _modules(entries: set[str]) -> set[str]:
    names = (getmodulename(entry) or entry for entry in entries)
    return {name for name in names if name.isidentifier() and not name.startswith("__")}
