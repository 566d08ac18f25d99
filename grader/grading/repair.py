"""Sets up the search for a fix to one question, and verifies each fix with a full grading."""

import re
from functools import cache
from itertools import islice

from msgspec.structs import replace

from grader.assignment.exercise import Exercise
from grader.assignment.inputs.held_out import held_out_inputs
from grader.assignment.questions import Question
from grader.explain.candidates import CandidateRunner, Test, encoded
from grader.explain.changes import summary
from grader.explain.fix_search import FixSearch
from grader.explain.variants import Variants
from grader.grading.attempts import attempt_of, run_cases
from grader.grading.scoring import score
from grader.model.edits import Repair
from grader.model.project import Submission
from grader.model.runs import LOAD_FAILURES
from grader.model.verdicts import Fix, Report
from grader.plugins.language import Language

LONGEST_FILE = 30_000
MOST_GRADINGS = 4
SECONDS = 1
"""The time limit for one run of a candidate. The step limit stops nearly all of them much sooner."""


def find_repair(exercise: Exercise, question: Question, submission: Submission, report: Report) -> Repair | None:
    results = [result for result in report.results if result.case.question == question.name]
    language, assignment = exercise.registry.language_of(submission.name), question.assignment
    is_suite = assignment.suite() is not None
    if is_suite and not language.suite_runner().takes_variants:
        return None
    # A hidden test of a suite reports only pass or fail, so it is left to the full grading.
    results = [result for result in results if not (is_suite and result.case.hidden)]
    stops = [result.run.stop and result.run.stop.reason for result in results if not result.passed]
    if all(stop in (*LOAD_FAILURES, "unimplemented") for stop in stops) or len(report.source) > LONGEST_FILE:
        return None
    reference = _with_line_feeds(language.text(exercise.reference.source)) if language is exercise.language else ""
    short_timeout = replace(assignment, limits=replace(assignment.limits, seconds=SECONDS))
    with Variants(language, submission, short_timeout) as variants:
        runner = CandidateRunner(exercise.kind, assignment, variants, candidates_for(language, submission))
        tests: dict[bool, list[Test]] = {False: [], True: []}
        for result in results:
            tests[result.passed].append(runner.test(result.case, result.expected, result.run))
        fresh = cache(lambda: [runner.test(*each) for each in held_out_inputs(exercise, question.name)])
        search = FixSearch(runner, lambda source: language.edits(source, reference), tests[False], tests[True], fresh)
        blamed = [each.line for each in report.findings if each.question == question.name and each.line]
        for repair in islice(search.repairs(_with_line_feeds(report.source), blamed[:1]), MOST_GRADINGS):
            if _passes_full_grading(exercise, question, replace(submission, source=encoded(repair.source)), report):
                return repair
    return None


def candidates_for(language: Language, submission: Submission) -> int:
    """Fewer are tried where much must be compiled for each."""
    count = language.candidates
    helpers = (data for name, data in submission.files.items() if name.endswith(language.suffixes))
    size = len(submission.source) + sum(map(len, helpers))
    return max(count * language.cheap_bytes // size, count // 3) if 0 < language.cheap_bytes < size else count


def _passes_full_grading(exercise: Exercise, question: Question, fixed: Submission, report: Report) -> bool:
    """Whether the fixed file passes the question's cases and rules in a new sandbox, and breaks no other case."""
    wanted = [each for each in report.results if each.passed or each.case.question == question.name]
    results, _protections = run_cases(exercise, fixed, [(each.case, each.expected) for each in wanted])
    if not all(result.passed for result in results):
        return False
    return not score(exercise.kind, question, attempt_of(exercise, question, fixed, results)).findings


def as_fix(repair: Repair, source: str, *, public_only: bool) -> Fix:
    """The repair as a report shows it: the changed lines, the fixed file and a summary in words."""
    draft, summaries = _with_line_feeds(source), []
    for edit in repair.edits:
        summaries.append((edit.line, summary(draft[edit.start : edit.end], edit.text, edit.kind)))
        draft = edit.apply(draft)
    kinds = {line: edit.kind for edit in reversed(repair.edits) for line in (edit.line, *edit.other_lines)}
    lines = tuple(sorted(kinds))
    words = "; ".join(dict.fromkeys(words for _line, words in sorted(summaries)))
    fixed = repair.source.replace("\n", "\r\n") if "\r\n" in source else repair.source
    return Fix(lines, fixed, words, public_only, tuple(kinds[line] for line in lines))


def _with_line_feeds(source: str) -> str:
    """Edits assume that every line ends with a line feed."""
    return re.sub(r"\r\n?", "\n", source).removesuffix("\n") + "\n"
