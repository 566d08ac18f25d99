"""Turns failed tests into findings. A failed assertion has a line only if the call that it checked lost its answer."""

import re
from difflib import get_close_matches

from msgspec.structs import replace

from grader import Activation, Attempt, CaseResult, Diagnosis, Example, Finding, Listing, Run, _, diagnose, make_finding
from grader.kinds.tests.verdicts import fault, verdict_of

CODES = {"undefined": "function-missing", "signature": "wrong-signature"}
LOST_ANSWER = ("missing-return", "result-ignored")


def diagnose_tests(attempt: Attempt) -> Diagnosis:
    public = tuple(result for result in attempt.results if not result.case.hidden)
    if all(result.passed for result in public):
        hidden = [result.case.name for result in attempt.results if not result.passed]
        message = _("A hidden test failed. The grader cannot show why.")
        return Diagnosis(tuple(make_finding("wrong-answer", message, case=name) for name in hidden[:1]))
    mismatches = {
        verdict_of(result.run).outcome: result for result in reversed(public) if _is_interface_mismatch(result)
    }
    found = [_interface_finding(attempt, result) for result in mismatches.values()]
    general = diagnose(
        replace(attempt, results=tuple(result for result in public if not _is_interface_mismatch(result)))
    )
    by_name, example = {result.case.name: result for result in public}, general.example
    for cause in general.findings:
        result = by_name.get(cause.case or "")
        if result and not result.run.stop and cause.code == "wrong-answer":
            cause, step = _lost_answer(attempt, result, cause)
            example = replace(example, wrong_step=step) if example and example.result.case == result.case else example
        found.append(cause)
    if mismatches:
        first = next(iter(mismatches.values()))
        example = Example(first, rerun=("--case", first.case.name))
    elif example and not example.result.run.trace:  # as when the test starts the work as a program
        example = replace(example, rerun=())
    return Diagnosis(tuple(found), example)


def _is_interface_mismatch(result: CaseResult) -> bool:
    """Whether the test could not call the student's code, because a name is missing or its parameters differ."""
    stop = result.run.stop
    return bool(stop and not stop.is_load_failure and verdict_of(result.run).outcome in CODES)


def _interface_finding(attempt: Attempt, result: CaseResult) -> Finding:
    verdict, advice = verdict_of(result.run), ""
    name = re.sub(r".*\.|\(.*", "", verdict.message.partition("(")[0])
    sources = attempt.listing.files.values()
    defined = {word for text in sources for word in attempt.language.functions(text) & set(re.findall(r"\w+", text))}
    wanted = {needed for other in attempt.results for needed in other.case.call.needs}
    if verdict.outcome == "undefined" and (close := get_close_matches(name, defined - wanted - {name}, 1)):
        advice = _("You wrote `{theirs}`. Rename it to `{name}`, in its calls too.").format(theirs=close[0], name=name)
    return make_finding(CODES[verdict.outcome], fault(result.run), next_step=advice, case=result.case.name)


def _lost_answer(attempt: Attempt, result: CaseResult, plain: Finding) -> tuple[Finding, int | None]:
    call = _checked_call(result, attempt.listing)
    if not call or not call.leave:
        return plain, None
    if call.answer is None and re.search(r"\bNone|\bnull\b|Got nothing", verdict_of(result.run).message):
        trace = result.run.trace[call.index : (call.end or 0) + 1]
        alone = replace(result, run=Run(trace=trace), faults={"result": plain.message})
        general = diagnose(replace(attempt, results=(alone,)))
        if general.example and general.findings[0].code in LOST_ANSWER:
            step = general.example.wrong_step
            return general.findings[0], step and call.index + step
    return plain, None


def _checked_call(result: CaseResult, listing: Listing) -> Activation | None:
    """The student's last call that the failed statement names, or else the last call of all.

    The very last call may be unrelated: after a failure the runner may call `__repr__` or `__eq__`, and a fixture may
    clean up.
    """
    verdict = verdict_of(result.run)
    if verdict.outcome != "failed":
        return None
    named = set(re.findall(r"\w+", verdict.statement.rpartition(">>> ")[2]))
    calls = [call for call in result.run.activations if not call.parent and call.enter.start in listing]
    ranked = sorted(calls, key=lambda call: (_is_named(call, named), not call.enter.function.startswith("__")))
    return ranked[-1] if ranked else None


def _is_named(call: Activation, names: set[str]) -> bool:
    """Underscores are ignored, so that `len(stack)` names `__len__`."""
    return call.enter.function.strip("_") in names
