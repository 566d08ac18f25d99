"""The built-in checks."""

from grader import N_, Check, hookimpl
from grader.checks.forbidden import Forbidden, check_forbidden
from grader.checks.recursion import NoOptions, check_recursion


@hookimpl
def grader_checks() -> list[Check]:
    return [
        Check("recursion", check_recursion, N_("Recursion"), NoOptions, remarks=False),
        Check("forbid", check_forbidden, N_("Rules"), Forbidden),
    ]
