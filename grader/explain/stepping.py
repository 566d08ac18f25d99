"""Runs each example again line by line, for the replay, and finds its first wrong step."""

from collections.abc import Callable, Iterator
from itertools import tee

from msgspec.structs import replace

from grader.assignment.exercise import Exercise
from grader.explain.divergence import Divergence, FixComparison
from grader.i18n import _
from grader.model.calls import Budget
from grader.model.project import Submission
from grader.model.runs import Run
from grader.model.snapshots import Snapshot
from grader.model.values import clipped
from grader.model.verdicts import CaseResult, Example, Fix, Report
from grader.sandbox.session import Session
from grader.trusted import blamed_on

EXAMPLES = 9
"""As many as a page replays."""
START, AROUND = 500, 30
"""How many moments are kept of the start of a long run, and on each side of its fault."""
WINDOW, COMPARED = 1_000, 4_000
"""How many moments one run records at most, and how far two programs are compared."""
SAMPLES = 16
LONG_RUN = 100_000
"""Of a run with more steps, or one that never ends, only the start is run again."""
SHORT = Budget(steps=COMPARED, depth=1_000)
ENDLESS = ("loop", "steps", "depth", "output")
NOT_RUN_AGAIN = ("time", "memory", "crash", "skipped", "tampering")


def with_line_steps(exercise: Exercise, submission: Submission, report: Report) -> Report:
    """The report with snapshots for its public examples."""
    examples = {id(example.result): example for example in (report.example, *report.examples) if example}
    public = [example for example in examples.values() if not example.result.case.hidden][:EXAMPLES]
    with exercise.sessions(submission) as session_for:
        for example in public:
            if can_step(example.result):
                session = session_for(example.result.case)
                examples[id(example.result)] = _stepped(exercise, submission, report, example, session)
    return replace(
        report,
        example=report.example and examples[id(report.example.result)],
        examples=tuple(examples[id(example.result)] for example in report.examples),
    )


def can_step(result: CaseResult) -> bool:
    stop = result.run.stop
    return not (stop and (stop.is_load_failure or stop.reason in NOT_RUN_AGAIN))


def run_stepped(session: Session, result: CaseResult, *ranges: tuple[int, int]) -> Run:
    """The result's call again, with the snapshots of these moments. It has none if it ran differently this time."""
    first, is_whole = result.run, _is_run_whole(result.run)
    budget = Budget(first.steps + 1_000, first.depth + 1_000) if is_whole else SHORT
    run = session.run(replace(result.case.call, snapshots=ranges), budget)
    shared = min(len(run.trace), len(first.trace)) if is_whole else min(len(run.trace) // 2, len(first.trace))
    is_same = run.trace[:shared] == first.trace[:shared] and (not is_whole or run.steps == first.steps)
    return run if is_same else Run()


def snapshots_of(session: Session, result: CaseResult, start: Run, most: int) -> Iterator[Snapshot]:
    """Those of `start`, and then further ones as they are wanted. Their ids hold only within one window."""
    yield from start.snapshots
    number = len(start.snapshots)
    while 0 < number < min(start.moments, most):
        more = run_stepped(session, result, (number, min(number + WINDOW, most))).snapshots
        if not more or more[0].number != number:
            return
        yield from more
        number += len(more)


def _is_run_whole(run: Run) -> bool:
    return run.steps <= LONG_RUN and not (run.stop and run.stop.reason in ENDLESS)


def _stepped(exercise: Exercise, submission: Submission, report: Report, example: Example, session: Session) -> Example:
    result = example.result
    run = run_stepped(session, result, (0, START))
    if not run.snapshots:
        return example
    cause = report.cause(result.case.question)
    fix = cause.fix if cause and report.hints != "none" and not result.passed else None
    found = _divergence(exercise, submission, report, result, session, run, fix) if fix and not fix.borrowed else None
    printed = None if found or example.wrong_step is not None else _wrong_output(exercise, result)

    def is_past_the_fault(snapshot: Snapshot) -> bool:
        return snapshot.printed >= printed[0] if printed else snapshot.events > (example.wrong_step or 0)

    if run.moments > START:
        fault = found.number if found else _near(session, result, run, is_past_the_fault)
        middles = [fault, run.moments] if _is_run_whole(result.run) else [fault]
        ranges = [(max(middle - AROUND, START), middle + AROUND) for middle in middles if middle + AROUND > START]
        longer = run_stepped(session, result, (0, START), *ranges) if ranges else run
        run = longer if longer.snapshots else run
    example = replace(example, stepped=Run(output=run.output, snapshots=run.snapshots, moments=run.moments))
    if found:
        return replace(example, wrong_moment=found.number, evidence=found.words)
    for before, after in zip(run.snapshots, run.snapshots[1:], strict=False):
        if printed and before.printed < printed[0] <= after.printed and after.number == before.number + 1:
            words = _("The printed line `{text}` is not the one that should come here.")
            return replace(example, wrong_moment=after.number, evidence=words.format(text=clipped(printed[1], 80)))
    return example


def _near(session: Session, result: CaseResult, start: Run, is_past: Callable[[Snapshot], bool]) -> int:
    """A moment near the first that is past a point. Each run samples the stretch that is left."""
    if is_past(start.snapshots[0]):
        return 0
    low, high, samples = 0, start.moments, start.snapshots
    while samples:
        low = max([low, *(snapshot.number for snapshot in samples if not is_past(snapshot))])
        high = min([high, *(snapshot.number for snapshot in samples if is_past(snapshot))])
        if high - low <= AROUND:
            break
        stride = (high - low) // SAMPLES + 1
        samples = run_stepped(session, result, *((n, n + 1) for n in range(low + stride, high, stride))).snapshots
        samples = tuple(snapshot for snapshot in samples if low < snapshot.number < high)
    return (low + high) // 2


def _wrong_output(exercise: Exercise, result: CaseResult) -> tuple[int, str] | None:
    """The first wrong line of the output: how many bytes are printed once it is whole, and its text."""
    with blamed_on(f"The kind {exercise.kind.name}"):
        index = exercise.kind.wrong_output_line(exercise.question_of(result.case).assignment, result)
    lines = result.run.output.split("\n")[: 0 if index is None else index + 1]
    return (len("\n".join(lines).encode(errors="replace")) + (not lines[-1]), lines[-1]) if lines else None


def _divergence(
    exercise: Exercise, submission: Submission, report: Report, result: CaseResult, session: Session, run: Run, fix: Fix
) -> Divergence | None:
    """Finds where the run first differs from the fixed program's.

    The fixed program gets a process of its own, since its text may be the reference's.
    """
    language, path = exercise.registry.language_of(submission.name), fix.file or report.listing.main
    fixed = submission.with_file(path, fix.source.encode())
    with language.session(fixed, exercise.question_of(result.case).assignment) as other:
        start = other.run(replace(result.case.call, snapshots=((0, START),)), SHORT)
        starts = run.snapshots, start.snapshots
        comparison = FixComparison(report.listing, path, fix, starts, shows_text=report.hints == "fix")
        theirs, once_more = tee(snapshots_of(other, replace(result, run=start), start, COMPARED))
        found = comparison.first_divergence(snapshots_of(session, result, run, COMPARED), theirs)
        if not found:
            return None
        # A value such as the time differs between any two runs, and is no evidence.
        again = run_stepped(session, result, (0, min(found.number + 1, START)))
        same = comparison.first_divergence(snapshots_of(session, result, again, found.number + 1), once_more)
    return found if same == found else None
