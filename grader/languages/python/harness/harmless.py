"""Lets harmless things work that would otherwise meet the sandbox's walls. It opens no wall: it only stands in."""

import _locale
import builtins
import io
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from grader.languages.python.harness.warming import ONE_THREAD

OWN_MEMORY_MAP = "/proc/self/maps"
"""scikit-learn reads it to find libraries whose threads it could limit. There is one thread here anyway."""

# The C library keeps a locale once it has read it. Later, `setlocale(LC_ALL, "")` could not open its files.
with suppress(_locale.Error):  # type: ignore[attr-defined]
    _before = _locale.setlocale(_locale.LC_ALL)
    _locale.setlocale(_locale.LC_ALL, "")
    _locale.setlocale(_locale.LC_ALL, _before)


def install(folder: str, packages: dict[str, str]) -> None:
    """Sets up the harmless stand-ins. `folder` is the working folder, the only place where anything can be written."""
    os.environ.update(HOME=folder, USERPROFILE=folder)  # without them, `Path.home()` fails
    # shutil.copy and its kin also copy a file's mode, times and attributes, which the sandbox cannot allow by path.
    for name in ("chmod", "utime"):
        setattr(os, name, _ignored_inside(folder, getattr(os, name)))
    vars(os).update(umask=lambda mask: 0o022)  # shelve asks for it
    if hasattr(os, "listxattr"):
        vars(os).update(listxattr=lambda *_, **__: [])
    if "matplotlib" in packages:
        os.environ.update(MPLCONFIGDIR=os.path.join(folder, ".matplotlib"), MPLBACKEND="agg")
    if "threadpoolctl" in packages:
        os.environ.update(ONE_THREAD)
        vars(builtins).update(open=_open)


def _ignored_inside(folder: str, function: Callable[..., None]) -> Callable[..., None]:
    def stand_in(path: Any, *args: Any, **kwargs: Any) -> None:
        is_inside = not isinstance(path, int) and os.path.abspath(os.fsdecode(path)).startswith(folder + os.sep)
        if not is_inside or not os.path.exists(path):
            function(path, *args, **kwargs)

    return stand_in


def _open(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
    return io.open(os.devnull if file == OWN_MEMORY_MAP else file, mode, *args, **kwargs)  # noqa: UP020
