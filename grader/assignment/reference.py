"""The reference's runs, from the cache where a new run is sure to give the same."""

import re
from collections.abc import Callable, Sequence

import msgspec

from grader.assignment.cache import cached
from grader.assignment.questions import Question
from grader.model import wire
from grader.model.runs import Budget, Run, with_values
from grader.model.verdicts import Case, Submission
from grader.plugins.parts import Language
from grader.sandbox.session import Session

REFERENCE_BUDGET = Budget(steps=20_000_000, depth=20_000)
MAY_VARY = r"import|java\.|time|random"
"""Without one of these words, code can reach neither the date nor a library."""


def cached_runs(
    reference: Submission,
    language: Language,
    questions: Sequence[Question],
    cases: Sequence[Case],
    run_all: Callable[[], Sequence[Run]],
) -> Sequence[Run]:
    """`run_all` gives the run of each case, and raises if the reference fails one."""
    assignments = {each.name: each.assignment for each in questions}
    files = [reference.files, *(each.helper_files() for each in assignments.values())]
    sources = [reference.source, *(content for each in files for content in each.values())]
    # The NULs of UTF-16 would hide the words.
    texts = [source.replace(b"\0", b"").decode("latin-1") for source in sources]
    texts += [step for case in cases for step in case.call.script]
    is_ours = type(language).__module__.startswith("grader.")  # a change to any other would go unseen
    if not is_ours or re.search(MAY_VARY, " ".join(texts).lower()):
        return run_all()

    def encoded() -> bytes:
        return msgspec.json.encode([with_values(run, wire.encode) for run in run_all()])

    settings = [(name, each.limits, each.imports, each.given_files()) for name, each in assignments.items()]
    requests = [(case.question, Session.request(case.call, REFERENCE_BUDGET, traced=False)) for case in cases]
    inputs = language.name, reference.source, files, settings, msgspec.json.encode(requests)
    data = cached("reference", inputs, (f"languages/{language.name}", "model", "sandbox"), encoded)
    return [with_values(run, wire.decode) for run in msgspec.json.decode(data, type=list[Run])]
