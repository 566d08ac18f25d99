"""Says why a student's tests lost points, with nothing that came from the programs that they ran on."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import PurePosixPath

from msgspec.structs import replace

from grader import Attempt, Call, Diagnosis, Finding, Run, _, clipped, explain_stop, ngettext
from grader.kinds.student_tests.schema import PreparedFaults
from grader.kinds.student_tests.trials import Trials, trial_of
from grader.kinds.tests.verdicts import WIDTH, verdict_of

MOST_DESCRIBED, MOST_TRIED = 10, 50


def diagnose_trials(attempt: Attempt[PreparedFaults]) -> Diagnosis:
    first = attempt.results[0]
    trial, case = trial_of(first.run), first.case.name
    if trial.outcome == "passed":
        return Diagnosis(tuple(_missed(attempt)))
    if trial.outcome in ("unloadable", "failed") and (finding := _compile_error(attempt)):
        return Diagnosis((finding,))
    if trial.misused:
        message = _("Your tests use `{name}`, but it is not defined, or it takes other arguments.")
        line = next((number for number, text in attempt.listing.numbered() if trial.misused in _words(text)), None)
        return Diagnosis((Finding("tests-do-not-load", message.format(name=trial.misused), line, case=case),))
    if not trial.tests:
        code = {"no-tests": "no-tests", "too-many": "test-too-slow"}.get(trial.outcome, "tests-do-not-load")
        return Diagnosis((Finding(code, first.faults["tests"], case=case),))
    code = "test-too-slow" if trial.outcome == "overran" else "wrong-test"
    findings = (Finding(code, failure(name, trial.outcome), _line_of(name, attempt), case=case) for name in trial.tests)
    return Diagnosis(tuple(findings))


def failure(test: str, outcome: str) -> str:
    name = f"`{test}`" if test else _("One of your tests")
    if outcome == "overran":
        return _("{test} takes too long or uses too much, even on the correct program.").format(test=name)
    return _("{test} fails on the correct program.").format(test=name)


def _missed(attempt: Attempt[PreparedFaults]) -> Iterator[Finding]:
    missed = [result.case for result in attempt.results if not result.passed]
    described = [case for case in missed if case.data and not case.hidden][:MOST_DESCRIBED]
    for case in described:
        message = _("Your tests all pass on a program with this fault: {description}")
        yield Finding("fault-missed", message.format(description=clipped(case.data, 2 * WIDTH)), case=case.name)
    if rest := [case for case in missed if case not in described]:
        message = ngettext(
            "Your tests all pass on {count} faulty program: {names}.",
            "Your tests all pass on {count} faulty programs: {names}.",
            len(rest),
        )
        names = clipped(", ".join(case.name for case in rest), WIDTH)
        yield Finding("fault-missed", message.format(count=len(rest), names=names), case=rest[-1].name)


def _words(line: str) -> list[str]:
    """Those of a line of code, less its comment."""
    return re.findall(r"\w+", re.split("#|//", line)[0])


def _line_of(test: str, attempt: Attempt[PreparedFaults]) -> int | None:
    lines = [number for number, text in attempt.listing.numbered() if re.search(rf"(def|void)\s+{test}\s*\(", text)]
    return lines[0] if test and len(lines) == 1 else None


def _compile_error(attempt: Attempt[PreparedFaults]) -> Finding | None:
    """Tries the tests with only what is public in the program's place, so that what goes wrong can be quoted."""
    assignment, language, correct = attempt.assignment, attempt.language, attempt.assignment.correct
    outlines = {
        path: language.skeleton(text, {PurePosixPath(path).stem}, {}).encode()
        for path, text in language.listing(correct).files.items()
    }
    with language.session(replace(attempt.submission, files=outlines), assignment) as session:
        stop = session.run(Call((), suite=assignment.own_suite), assignment.limits.reference_budget, traced=False).stop
    if stop and stop.reason in ("syntax", "encoding") and (stop.line or 1) <= len(attempt.lines):
        return explain_stop(attempt, replace(attempt.results[0], run=Run(stop)))
    outline = replace(correct, source=outlines.pop(correct.main), files=outlines)
    with Trials(language, attempt.submission, assignment) as trials, trials.session_for(outline) as session:
        verdicts = [verdict_of(run) for _test, run in islice(trials.runs(session), MOST_TRIED)]
    for verdict in (verdict for verdict in verdicts if verdict.outcome == "signature"):
        file, _colon, line = verdict.place.rpartition(":")
        message = _("A test cannot run as it is written: {error}").format(error=clipped(verdict.message, WIDTH))
        number = attempt.listing.number(file, int(line[:9])) if line.isdecimal() else None
        return Finding("tests-do-not-load", message, number, case=attempt.results[0].case.name)
    return None
