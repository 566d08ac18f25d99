"""The code that a student starts from."""

import re
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from grader.model.verdicts import Case
from grader.plugins.language import Language

STATEMENT_SLOT = "{{statement}}"


def generate_stub(
    language: Language, assignment_id: str, cases: Sequence[Case], given: Mapping[str, str], reference: str | None
) -> str:
    """Makes a stub from the reference's text, if given, or else from the calls' signatures. It may be empty."""
    calls = [replace(case.call, watch=None) if case.hidden else case.call for case in cases]
    if any(call.has_grid for call in calls) and all(call.signature for call in calls) and not given:
        return language.stub(assignment_id, calls)
    suites = {id(call.suite): call.suite for call in calls if call.suite}.values()
    if reference is not None and (suites or any(call.function for call in calls)):
        texts = [language.text(suite.files[path]) for suite in suites for path in suite.tests]
        texts += [text for call in calls for text in (*call.function, *call.needs, *call.script)]
        names = dict.fromkeys(re.findall(r"\w+", " ".join(texts)))
        if skeleton := language.skeleton(reference, names, given):
            return skeleton
    return "" if suites else language.stub(assignment_id, calls)


def with_statement(stub: str, statement: str) -> str:
    """What stands before the slot, such as a comment's mark, begins each line of the statement."""
    lines = []
    for line in stub.splitlines():
        margin, slot, _rest = line.partition(STATEMENT_SLOT)
        lines += [(margin + part).rstrip() for part in statement.strip().splitlines()] if slot else [line]
    return "\n".join(lines) + "\n"
