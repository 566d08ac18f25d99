"""Sets up the search for a fix to one question, and verifies each fix with a full grading."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from itertools import islice

from msgspec.structs import replace

from grader.assignment.exercise import Exercise
from grader.assignment.questions import Question
from grader.explain.candidates import CandidateRunner, Test, encoded
from grader.explain.changes import summary
from grader.explain.fix_search import FixSearch
from grader.explain.patches import Original
from grader.explain.variants import Variants
from grader.grading.attempts import attempt_of, run_cases
from grader.grading.findings import fails_only_hidden, hidden_names
from grader.grading.scoring import score
from grader.inputs.answers import reference_answers
from grader.inputs.held_out import held_out_inputs
from grader.inputs.precondition import Precondition
from grader.model.edits import Repair
from grader.model.project import Listing, Submission
from grader.model.runs import LOAD_FAILURES
from grader.model.verdicts import CaseResult, Finding, Fix, Report
from grader.plugins.language import Language

LONGEST_FILE = 30_000
MOST_GRADINGS = 4
SECONDS = 1
"""The time limit for one run of a candidate. The step limit stops nearly all of them much sooner."""


def find_repair(exercise: Exercise, question: Question, submission: Submission, report: Report) -> Repair | None:
    """The first fix that the public cases and inputs of our own support, unless a hidden case vetoes it.

    No other fix is tried after a veto, since the choice would then tell of the hidden cases.
    """
    public = [result for result in report.results if not result.case.hidden]
    root, hidden = report.cause(question.name), hidden_names(report.results)
    if not public or not root or root.case in hidden:
        return None
    shown = (each for each in report.findings if each.question == question.name and each.case not in hidden)
    blamed = [report.listing.number(finding.file, finding.line) for finding in shown if finding.line][:1]
    # A course explains the same runs twice: with the hidden cases, and while they are withheld.
    known = _codes(report.findings, question, hidden)
    key = f"repair {question.name} {blamed} {sorted(known)} {fails_only_hidden(report.results_of(question.name))}"
    repair = public[0].run.cached(key, lambda: _first_repair(exercise, question, submission, report, blamed))
    if not repair or len(public) == len(report.results):
        return repair
    passes = _passes_full_grading(exercise, question, _fixed(submission, repair), report.results, known)
    return repair if passes else None


def _first_repair(
    exercise: Exercise, question: Question, submission: Submission, report: Report, blamed: Sequence[int]
) -> Repair | None:
    public = [result for result in report.results if not result.case.hidden]
    results = [result for result in public if result.case.question == question.name]
    language, assignment, listing = exercise.registry.language_of(submission.name), question.assignment, report.listing
    if assignment.suite() and not language.suite_runner().takes_variants:
        for repair in _named_slips(language, listing, results):
            if _passes_full_grading(exercise, question, _fixed(submission, repair), public, set()):
                return repair
        return None
    if all(result.passed for result in results):
        results += _own_failure(exercise, question, report)
    stops = [result.run.stop and result.run.stop.reason for result in results if not result.passed]
    files = [
        Original(path, _with_line_feeds(text), listing.offsets[path])
        for path, text in listing.files.items()
        if len(text) <= LONGEST_FILE
    ]
    if all(stop in (*LOAD_FAILURES, "unimplemented") for stop in stops) or not files:
        return None
    references = _references(exercise, language, listing)
    short_timeout = replace(assignment, limits=replace(assignment.limits, seconds=SECONDS))
    with Variants(language, submission, short_timeout) as variants:
        runner = CandidateRunner(exercise.kind, assignment, variants, candidates_for(language, submission))
        tests: dict[bool, list[Test]] = {False: [], True: []}
        for result in results:
            tests[result.passed].append(runner.test(result.case, result.expected, result.run))
        fresh = cache(lambda: [runner.test(*solved) for solved in held_out_inputs(exercise, question.name)])
        search = FixSearch(
            runner,
            lambda path, source: language.edits(source, references.get(path, "")),
            tests[False],
            tests[True],
            fresh,
        )
        known = _codes(report.findings, question, hidden_names(report.results))
        for repair in islice(search.repairs(files, blamed), MOST_GRADINGS):
            if _passes_full_grading(exercise, question, _fixed(submission, repair), public, known):
                return repair
    return None


def _codes(findings: Iterable[Finding], question: Question, hidden: Collection[str]) -> set[str]:
    return {finding.code for finding in findings if finding.question == question.name and finding.case not in hidden}


def _named_slips(language: Language, listing: Listing, results: Sequence[CaseResult]) -> list[Repair]:
    """The few repairs that are worth a whole grading each, where a search would be too slow."""
    calls = (call for result in results if not result.passed for call in result.run.activations)
    ran = listing.files_of(call.enter.start for call in calls)
    texts = {path: _with_line_feeds(text) for path, text in listing.files.items() if path in ran}
    edits = [(path, edit) for path in texts for edit in language.edits(texts[path]) if edit.why and edit.cost <= 1]
    edits.sort(key=lambda pair: -len(pair[1].other_lines))
    return [Repair(edit.apply(texts[path]), (edit,), path) for path, edit in edits[:MOST_GRADINGS]]


def _own_failure(exercise: Exercise, question: Question, report: Report) -> list[CaseResult]:
    """The input of our own on which the diagnosis saw the work fail, with the reference's run of it."""
    examples = (example.result for example in report.examples if example.result.case.question == question.name)
    failed = [result for result in examples if not result.passed and not result.case.hidden]
    with Precondition(exercise) as precondition, reference_answers(exercise, precondition) as solve:
        return [replace(result, expected=run) for result in failed if (run := solve(result.case))]


def _references(exercise: Exercise, language: Language, listing: Listing) -> dict[str, str]:
    """The reference's text for each of the student's files that it has too."""
    if language is not exercise.language:
        return {}
    reference = language.listing(exercise.reference)
    texts = {listing.main: reference.files[reference.main]} | reference.files
    return {path: _with_line_feeds(text) for path, text in texts.items()}


def _fixed(submission: Submission, repair: Repair) -> Submission:
    return submission.with_file(repair.file, encoded(repair.source))


def candidates_for(language: Language, submission: Submission) -> int:
    """Fewer are tried where much must be compiled for each."""
    count = language.candidates
    helpers = (data for name, data in submission.files.items() if name.endswith(language.suffixes))
    size = len(submission.source) + sum(map(len, helpers))
    return max(count * language.cheap_bytes // size, count // 3) if 0 < language.cheap_bytes < size else count


def _passes_full_grading(
    exercise: Exercise, question: Question, fixed: Submission, before: Sequence[CaseResult], known: set[str]
) -> bool:
    """Whether the fixed file passes the question's cases in a new sandbox, and breaks no other case and no new rule.

    `known` has the codes of the work's own findings: work that breaks a rule can still learn why its answers are wrong.
    """
    wanted = [each for each in before if each.passed or each.case.question == question.name]
    results, _protections = run_cases(exercise, fixed, [(each.case, each.expected) for each in wanted])
    if not all(result.passed for result in results):
        return False
    scored = score(exercise.kind, question, attempt_of(exercise, question, fixed, results))
    return {finding.code for finding in scored.diagnosis.findings} <= known


def as_fix(repair: Repair, listing: Listing, *, public_only: bool) -> Fix:
    """The repair as a report shows it: the changed lines, the fixed file and a summary in words."""
    source = listing.files[repair.file]
    draft, summaries = _with_line_feeds(source), []
    for edit in repair.edits:
        summaries.append((edit.line, summary(draft[edit.start : edit.end], edit.text, edit.kind)))
        draft = edit.apply(draft)
    kinds = {line: edit.kind for edit in reversed(repair.edits) for line in (edit.line, *edit.other_lines)}
    lines = tuple(sorted(kinds))
    words = "; ".join(dict.fromkeys(words for _line, words in sorted(summaries)))
    fixed = repair.source.replace("\n", "\r\n") if "\r\n" in source else repair.source
    return Fix(lines, fixed, words, public_only, tuple(kinds[line] for line in lines), repair.file)


def _with_line_feeds(source: str) -> str:
    """Edits assume that every line ends with a line feed."""
    return re.sub(r"\r\n?", "\n", source).removesuffix("\n") + "\n"
