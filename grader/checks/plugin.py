"""The built-in checks."""

from grader import N_, Check, hookimpl
from grader.checks.forbidden import Forbidden, check_forbidden
from grader.checks.recursion import NoOptions, check_recursion
from grader.checks.style import Style, check_style


@hookimpl
def grader_checks() -> list[Check]:
    return [
        Check("recursion", check_recursion, N_("Recursion"), NoOptions, remarks=False),
        Check("forbid", check_forbidden, N_("Rules"), Forbidden),
        Check("style", check_style, N_("Style"), Style, packages=("ruff",), advisory=True),
    ]
