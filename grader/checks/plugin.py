"""The built-in checks."""

from grader.checks.forbidden import Forbidden, check_forbidden
from grader.checks.recursion import check_recursion
from grader.i18n import N_
from grader.plugins.hookspecs import hookimpl
from grader.plugins.parts import Check, NoOptions


@hookimpl
def grader_checks() -> list[Check]:
    return [
        Check("recursion", check_recursion, N_("Recursion"), NoOptions),
        Check("forbid", check_forbidden, N_("Rules"), Forbidden),
    ]
