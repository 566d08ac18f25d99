"""Finds the installed packages that an assignment allows."""

import sys
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from grader import UsageError, _


def allowed_packages(allowed: Iterable[str], sources: bytes) -> dict[str, str]:
    """Where each allowed package is installed, and what it needs. A missing one matters only if the code names it."""
    found: dict[str, str] = {}
    for name in allowed:
        if place := located([name]):
            from grader.languages.python.distributions import modules_behind

            # Some distributions install a package called `tests`. The instructor's own must not be taken for it.
            folders = modules_behind(name)
            found |= {
                package: at for package, at in located(sorted(folders)).items() if Path(at).parent == folders[package]
            }
            found |= place
        elif name not in sys.stdlib_module_names and name.encode() in sources:
            raise UsageError(_("The assignment allows `{name}`, but it is not installed here.").format(name=name))
    return found


def library_folders(allowed: Iterable[str]) -> list[str]:
    """The folders in which wheels keep the libraries of their extension modules."""
    if not (installed := located(allowed)):
        return []
    from grader.languages.python.distributions import libraries_behind

    return sorted({str(folder) for name in installed for folder in libraries_behind(name)})


def located(names: Iterable[str]) -> dict[str, str]:
    specs = {name: find_spec(name) for name in names if name not in sys.stdlib_module_names and name != "grader"}
    # A namespace package, such as mpl_toolkits, has a folder but no origin.
    places = {name: [*(spec.submodule_search_locations or ()), spec.origin] for name, spec in specs.items() if spec}
    return {name: found[0] for name, found in places.items() if found[0]}
