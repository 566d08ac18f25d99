"""Finds a fix for one question, one function at a time, and grades it afresh before it is believed."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from grader.assignment.exercise import Exercise
from grader.assignment.questions import Question
from grader.explain.candidates import CandidateRunner, Test, encoded
from grader.explain.changes import WORD
from grader.explain.effort import HELD_OUT, Effort
from grader.explain.fix_ranking import Found
from grader.explain.fix_search import FixSearch, Goal
from grader.explain.patches import Original, continued, with_line_feeds
from grader.explain.proposals import Proposals
from grader.explain.stages import CallGraph
from grader.explain.variants import Variants
from grader.grading.attempts import attempt_of, run_cases
from grader.grading.findings import fails_only_hidden, hidden_names
from grader.grading.scoring import score
from grader.grading.solutions import LONGEST_FILE, correct_files, references, written_names
from grader.inputs.answers import reference_answers
from grader.inputs.held_out import held_out_inputs
from grader.inputs.precondition import Precondition
from grader.model.edits import Repair
from grader.model.project import Submission
from grader.model.runs import LOAD_FAILURES
from grader.model.verdicts import CaseResult, Report

MOST_GRADINGS = 3
NOT_SEARCHED = {*LOAD_FAILURES, "unimplemented"} - {"syntax"}
LONG_SHOT = 9
"""A partial fix that ranks worse than this is not offered, unless further inputs bear it out."""
UNLIKE = 0.65
"""A function that is less like every correct one than this has a method of its own."""


class Conclusion(Struct, frozen=True):
    repair: Repair | None = None
    function: str = ""
    """If other functions still fail: the one that is repaired."""
    cured: tuple[CaseResult, ...] = ()
    """The failed public cases that pass with the repair."""
    needs_another_method: bool = False
    effort: float = 0


def find_repair(
    exercise: Exercise,
    question: Question,
    submission: Submission,
    report: Report,
    classmates: Sequence[Submission],
    share: float,
) -> Conclusion:
    """The first fix that the public cases and inputs of our own support, unless a hidden case vetoes it.

    No other fix is tried after a veto, since the choice would then tell of the hidden cases.
    """
    public = [result for result in report.results if not result.case.hidden]
    root, hidden = report.cause(question.name), hidden_names(report.results)
    if not public or not root or root.case in hidden:
        return Conclusion()
    search = _Search(exercise, question, submission, report, classmates, share)
    # A course explains the same runs twice: with the hidden cases, and while they are withheld.
    known = (question.name, search.blamed, sorted(search.known), fails_only_hidden(report.results_of(question.name)))
    found = public[0].run.cached(f"repair {known} {share} {len(classmates)}", search.conclusion)
    if not found.repair or len(public) == len(report.results):
        return found
    functions = {result.case.call.function for result in found.cured if result.case.call.form == "function"}
    own = report.results_of(question.name)
    asked = [each for each in own if each.case.hidden and (not found.function or each.case.call.function in functions)]
    is_vetoed = not search.passes_afresh(found.repair, [*found.cured, *asked], report.results)
    return Conclusion(effort=found.effort) if is_vetoed else found


class _Search:
    def __init__(
        self,
        exercise: Exercise,
        question: Question,
        submission: Submission,
        report: Report,
        classmates: Sequence[Submission],
        share: float,
    ) -> None:
        self._exercise, self._question, self._submission, self._report = exercise, question, submission, report
        self._language = language = exercise.registry.language_of(submission.name)
        self._effort = Effort(language, share)
        solutions = partial(correct_files, exercise, language, classmates)
        self._proposals = Proposals(language, references(exercise, language, report.listing), solutions, self._effort)
        hidden = hidden_names(report.results)
        shown = [each for each in report.findings if each.question == question.name and each.case not in hidden]
        self.blamed = [report.listing.number(finding.file, finding.line) for finding in shown if finding.line][:1]
        self.known = {finding.code for finding in shown}
        self._has_held_out = False
        self._public = [result for result in report.results if not result.case.hidden]

    def conclusion(self) -> Conclusion:
        results = [result for result in self._public if result.case.question == self._question.name]
        if all(result.passed for result in results):
            results += _own_failure(self._exercise, self._question, self._report)
        texts = {path: with_line_feeds(text) for path, text in self._report.listing.files.items()}
        texts = {path: text for path, text in texts.items() if len(text) <= LONGEST_FILE}
        if all(result.passed or _reason(result) in NOT_SEARCHED for result in results) or not texts:
            return Conclusion()
        assignment = self._question.assignment
        if assignment.suite() and not self._language.suite_runner().takes_variants:
            return Conclusion()
        self._graph = CallGraph(self._report.listing, {path: self._proposals.functions(texts[path]) for path in texts})
        with Variants(self._language, self._submission, assignment) as variants:
            failed = [result.run for result in results if not result.passed]
            self._runner = CandidateRunner(self._exercise.kind, assignment, variants, self._effort, failed)
            tests = {self._runner.test(result.case, result.expected, result.run): result for result in results}
            found = self._in_stages([self._original(path, text, results) for path, text in texts.items()], tests)
        return replace(found, effort=self._effort.spent)

    def _original(self, path: str, text: str, results: Sequence[CaseResult]) -> Original:
        used = {name for it in results for name in (*it.case.call.function, *it.case.call.needs, "main")}
        used.update(WORD.findall(self._exercise.test_code), *map(self._graph.reach, results[:1]))
        unused = self._graph.unused(path, used) if len(text) > self._language.cheap_bytes else []
        code = sum(len(row.text) for it in self._proposals.functions(text) if it not in unused for row in it.rows)
        size = (code or len(text)) + sum(map(len, self._report.listing.files.values())) // 8
        return Original(path, text, self._report.listing.offsets[path], size, tuple(it.text for it in unused))

    def _in_stages(self, files: list[Original], tests: dict[Test, CaseResult]) -> Conclusion:
        """Repairs the cases that depend on the fewest functions first, and builds on that."""
        failing = [test for test in tests if not tests[test].passed]
        reach, written = {test: self._graph.reach(tests[test]) for test in failing}, written_names(self._exercise)
        waiting = [
            it for it in failing if _reason(tests[it]) in NOT_SEARCHED or self._graph.unwritten(tests[it], written)
        ]
        first, whole, beyond_repair = Conclusion(), None, list[frozenset[str]]()
        for functions in sorted(dict.fromkeys(reach[test] for test in failing if test not in waiting), key=len):
            wanted = [test for test in failing if reach[test] <= functions and test not in waiting]
            if not wanted or any(broken <= functions for broken in beyond_repair) or self._effort.left <= 0:
                continue
            passing, others = [it for it in tests if it not in failing], [it for it in failing if it not in wanted]
            goal = Goal(wanted, passing, self._held_out(wanted), [test for test in others if test not in waiting])
            search = FixSearch(self._runner, self._proposals, goal)
            for found in islice(search.repairs(files, () if whole else self.blamed), MOST_GRADINGS):
                [file] = (file for file in files if file.path == found.repair.file)
                left = [
                    it for it in others if it in waiting or not self._runner.passes(file, found.repair.source, [it])
                ]
                if self._is_borne_out(found, [tests[test] for test in tests if test not in left]):
                    break
            else:
                if not beyond_repair and not whole and search.was_thorough and self._is_unlike(files, functions):
                    first = Conclusion(needs_another_method=not others)
                beyond_repair.append(functions)
                continue
            cured = tuple(tests[test] for test in tests if not tests[test].passed and test not in left)
            edits = tuple(self._graph.with_part(edit, file.path, cured[0]) for edit in found.repair.edits)
            if whole and any(edit.borrowed for edit in whole.edits):
                edits = tuple(replace(edit, borrowed=True) for edit in edits)
            whole = Repair(found.repair.source, (*(whole.edits if whole else ()), *edits), file.path)
            if not left:
                return Conclusion(whole, cured=cured)
            function = self._graph.at(file.path, edits[0].line)
            if not first.repair and function and (found.rank < LONG_SHOT or goal.held_out()):
                first = Conclusion(whole, function.definition.name, cured)
            if waiting or beyond_repair:
                break
            failing, files = left, [continued(file, found.repair)]
        return first

    def _held_out(self, wanted: Sequence[Test]) -> Callable[[], list[Test]]:
        """Further inputs for the same functions. A session's may need methods that are still to be repaired."""
        names = {test.case.call.function for test in wanted}
        asked = {it.case.call.function for it in self._report.results_of(self._question.name) if not it.case.hidden}
        failed = sum(not it.passed for it in self._public if it.case.question == self._question.name)
        is_whole = len(wanted) >= failed

        def tests() -> list[Test]:
            solved = held_out_inputs(self._exercise, self._question.name)
            self._effort.charge(bool(solved) and not self._has_held_out, HELD_OUT)
            self._has_held_out = True
            own = (pair for pair in solved if pair[0].call.function in names or pair[0].call.function not in asked)
            return [self._runner.test(*pair) for pair in own if is_whole or pair[0].call.form == "function"]

        return cache(tests)

    def _is_borne_out(self, found: Found, results: Sequence[CaseResult]) -> bool:
        self._effort.charge_grading(results)
        return self.passes_afresh(found.repair, results, self._public)

    def passes_afresh(self, repair: Repair, wanted: Iterable[CaseResult], before: Sequence[CaseResult]) -> bool:
        """Whether the fixed work passes the wanted cases in a new sandbox, and breaks no other case and no new rule.

        Work that breaks a rule can still learn why its answers are wrong. Of work that did not load, none is known.
        """
        exercise, question, names = self._exercise, self._question, {result.case.name for result in wanted}
        fixed = self._submission.with_file(repair.file, encoded(repair.source))
        cases = [(each.case, each.expected) for each in before if each.passed or each.case.name in names]
        results, _protections = run_cases(exercise, fixed, cases)
        if not all(result.passed for result in results):
            return False
        scored = score(exercise.kind, question, attempt_of(exercise, question, fixed, results))
        return "syntax-error" in self.known or {finding.code for finding in scored.diagnosis.findings} <= self.known

    def _is_unlike(self, files: Sequence[Original], names: frozenset[str]) -> bool:
        functions = (it for file in files for it in self._proposals.functions(file.source))
        own = [self._proposals.teacher.likeness(it) for it in functions if it.definition.name in (names or {""})]
        return bool(own) and all(likeness is not None and likeness < UNLIKE for likeness in own)


def _reason(result: CaseResult) -> str | None:
    return result.run.stop.reason if result.run.stop else None


def _own_failure(exercise: Exercise, question: Question, report: Report) -> list[CaseResult]:
    """The input of our own on which the diagnosis saw the work fail, with the reference's run of it."""
    examples = (example.result for example in report.examples if example.result.case.question == question.name)
    failed = [result for result in examples if not result.passed and not result.case.hidden]
    with Precondition(exercise) as precondition, reference_answers(exercise, precondition) as solve:
        return [replace(result, expected=run) for result in failed if (run := solve(result.case))]
