"""Says which of the packages that an assignment needs are not installed."""

import sys
from collections.abc import Iterable
from importlib.util import find_spec

from grader.errors import AssignmentError
from grader.extras import installer
from grader.i18n import _
from grader.plugins.parts import Check

BUILT_IN = ("gradescope_utils",)
"""The harness stands in for these."""


class MissingPackage(AssignmentError):
    """A package is not installed. The assignment may be sound, but cannot be graded on this machine."""


def _is_installed(name: str) -> bool:
    return name in sys.stdlib_module_names or name in BUILT_IN or name in sys.modules or bool(find_spec(name))


def require_packages(imports: Iterable[str], checks: Iterable[Check] = ()) -> None:
    if missing := [f"`{name}`" for name in imports if not _is_installed(name)]:
        problem = _("This assignment needs packages that are not installed here: {names}. Add them with: {command}")
        raise MissingPackage(problem.format(names=", ".join(missing), command=f"{installer()} NAME"), "imports")
    for check in checks:
        if missing := [name for name in check.packages if not _is_installed(name)]:
            problem = _("The check `{check}` needs a package that is not installed here. Run: {command}")
            raise MissingPackage(problem.format(check=check.name, command=" ".join([installer(), *missing])), "checks")
