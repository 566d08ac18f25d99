"""Says which names in a case's code are the student's: those that the reference defines and `given` does not.

The rest never come from the submission, so a student's own `list` or `sorted` cannot change what a case means.
"""

import builtins
import re
from collections.abc import Collection

from msgspec.structs import replace

from grader.errors import AssignmentError
from grader.i18n import _
from grader.model.script import free_names
from grader.model.verdicts import Case


def with_needs(case: Case, graded: Collection[str], given_text: str) -> Case:
    call = case.call
    names = [name for name in free_names(call.script) if name not in call.globals]
    key = (*case.key, "session" if call.form == "session" else "call")
    for name in names:
        known = name in graded or name in call.function or name == "_" or hasattr(builtins, name)
        if not known and not re.search(rf"\b{name}\b|import +\*", given_text):
            problem = _("Neither the reference nor `given` defines `{name}`. If it is text, put quotes around it.")
            raise AssignmentError(problem.format(name=name), *key)
    needs = tuple(name for name in names if name in graded or name in call.function)
    if not needs:
        raise AssignmentError(_("This case uses nothing that the student writes."), *key)
    return replace(case, call=replace(call, needs=needs, function=call.function or needs[:1]))
