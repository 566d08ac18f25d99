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
from grader.explain.fix_search import FixSearch, SearchGoal
from grader.explain.patches import OriginalFile, continued, joined, with_line_feeds
from grader.explain.proposals import Proposals
from grader.explain.stages import CallGraph, Reach
from grader.explain.variants import Variants
from grader.grading.attempts import attempt_of, run_cases
from grader.grading.findings import fails_only_hidden, hidden_names
from grader.grading.scoring import score
from grader.grading.solutions import LONGEST_FILE, correct_files, references, written_names
from grader.inputs.answers import reference_answers
from grader.inputs.examples import public_draws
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


class _Progress(Struct, frozen=True):
    files: list[OriginalFile]
    failing: list[Test]
    repair: Repair | None = None
    """All the stages so far. After the first, only its file is edited."""


class RepairSearch:
    """The search for one question. `share` is its part of the budget."""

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
        self._effort, self._has_held_out = Effort(language, share), False
        solutions = partial(correct_files, exercise, language, classmates)
        self._proposals = Proposals(language, references(exercise, language, report.listing), solutions, self._effort)
        hidden = hidden_names(report.results)
        shown = [
            finding for finding in report.findings if finding.question == question.name and finding.case not in hidden
        ]
        self._blamed = [report.listing.number(finding.file, finding.line) for finding in shown if finding.line][:1]
        self._known = {finding.code for finding in shown}
        self._public = [result for result in report.results if not result.case.hidden]
        self._key = [share, len(classmates), fails_only_hidden(report.results_of(question.name))]

    def conclusion(self, earlier: Repair | None) -> Conclusion:
        """What the public cases and inputs of our own support. It may build on an `earlier` question's repair."""
        root = self._report.cause(self._question.name)
        if not self._public or not root or root.case in hidden_names(self._report.results):
            return Conclusion()
        # A course explains the same runs twice: with the hidden cases, and while they are withheld.
        key = f"repair {self._question.name} {self._blamed} {sorted(self._known)} {self._key} {earlier}"
        return self._public[0].run.cached(key, lambda: replace(self._searched(earlier), effort=self._effort.spent))

    def is_vetoed(self, found: Conclusion) -> bool:
        """Whether a hidden case fails with the repair. No other is then tried, since the choice would tell of it."""
        if not found.repair or len(self._public) == len(self._report.results):
            return False
        functions = {result.case.call.function for result in found.cured if result.case.call.form == "function"}
        hidden = (result for result in self._report.results_of(self._question.name) if result.case.hidden)
        asked = [result for result in hidden if not found.function or result.case.call.function in functions]
        return not self._passes_afresh(found.repair, [*found.cured, *asked], self._report.results)

    def _searched(self, earlier: Repair | None) -> Conclusion:
        results = [result for result in self._public if result.case.question == self._question.name]
        if all(result.passed for result in results):
            results += _own_failure(self._exercise, self._question, self._report)
        listing, assignment, written = self._report.listing, self._question.assignment, written_names(self._exercise)
        texts = {path: with_line_feeds(text) for path, text in listing.files.items() if len(text) <= LONGEST_FILE}
        if not texts or (assignment.suite() and not self._language.suite_runner().takes_variants):
            return Conclusion()
        self._graph = graph = CallGraph(listing, {path: self._proposals.functions(texts[path]) for path in texts})
        failed = [result for result in results if not result.passed]
        searched = {
            id(result)
            for result in failed
            if _reason(result) not in NOT_SEARCHED and not graph.unwritten(result, written)
        }
        if not searched:
            return Conclusion()
        with Variants(self._language, self._submission, assignment) as variants:
            self._runner = CandidateRunner(self._exercise.kind, assignment, variants, self._effort, results)
            self._results = {self._runner.test(result.case, result.expected, result.run): result for result in results}
            self._reach = {
                test: graph.reach(result) for test, result in self._results.items() if id(result) in searched
            }
            files = [self._original(path, text) for path, text in texts.items()]
            start = _Progress(files, [test for test, result in self._results.items() if not result.passed])
            is_needed = earlier and any(self._function_of(earlier) in names for names in self._reach.values())
            return self._in_stages((earlier and is_needed and self._advanced(start, earlier, ())) or start)

    def _original(self, path: str, text: str) -> OriginalFile:
        calls, listing = [case.call for case in self._question.public_cases], self._report.listing
        used = {"main", *WORD.findall(self._exercise.test_code)}
        used.update(*self._reach.values(), *((*call.function, *call.needs) for call in calls))
        unused = self._graph.unused(path, used) if len(text) > self._language.cheap_bytes else []
        needed = set(self._proposals.functions(text)).difference(unused)
        code = sum(len(row.text) for function in needed for row in function.rows) or len(text)
        size = code + sum(map(len, listing.files.values())) // 8
        return OriginalFile(path, text, listing.offsets[path], size, tuple(function.text for function in unused))

    def _in_stages(self, progress: _Progress) -> Conclusion:
        """Repairs the cases that depend on the fewest functions first, and builds on that."""
        partial_fix, beyond_repair, is_waiting = Conclusion(), list[Reach](), len(self._reach) < len(progress.failing)
        is_guessed = not public_draws(self._exercise, self._question, 1)
        for functions in sorted(dict.fromkeys(self._reach.values()), key=len):
            failing = [test for test in progress.failing if test in self._reach]
            wanted = [test for test in failing if self._reach[test] <= functions]
            if not wanted or any(broken <= functions for broken in beyond_repair) or self._effort.left <= 0:
                continue
            passing = [test for test in self._results if test not in progress.failing]
            others = [test for test in failing if test not in wanted]
            goal = SearchGoal(wanted, passing, self._held_out(wanted), others, is_guessed)
            search, is_first = FixSearch(self._runner, self._proposals, goal), not progress.repair
            for found in islice(search.repairs(progress.files, self._blamed if is_first else ()), MOST_GRADINGS):
                if further := self._advanced(progress, found.repair, wanted):
                    progress = further
                    if is_first and (found.rank < LONG_SHOT or goal.held_out()):
                        partial_fix = self._concluded(progress, self._function_of(found.repair))
                    break
            else:
                if search.loading:
                    return self._only_loading(progress, search.loading)
                if is_first and wanted == progress.failing and search.was_thorough:
                    return Conclusion(needs_another_method=self._is_unlike(progress.files, functions))
                beyond_repair.append(functions)
            if partial_fix.repair and (is_waiting or beyond_repair):
                break
        if progress.failing:
            return partial_fix if partial_fix.function else Conclusion()
        return self._concluded(progress)

    def _advanced(self, progress: _Progress, repair: Repair, wanted: Sequence[Test]) -> _Progress | None:
        """The progress with one more repair, if a new sandbox bears it out. It is known to pass the `wanted` tests."""
        [file] = (file for file in progress.files if file.path == repair.file)
        others = (test for test in progress.failing if test not in wanted)
        left = [
            other
            for other in others
            if other not in self._reach or not self._runner.passes(file, repair.source, [other])
        ]
        passed = [result for test, result in self._results.items() if test not in left]
        self._effort.charge_grading(passed)
        if not self._passes_afresh(repair, passed, self._public):
            return None
        return _Progress([continued(file, repair)], left, joined(progress.repair, repair))

    def _concluded(self, progress: _Progress, function: str = "") -> Conclusion:
        assert progress.repair
        cured = tuple(
            result for test, result in self._results.items() if not result.passed and test not in progress.failing
        )
        edits = tuple(self._graph.with_part(edit, progress.repair.file, cured[0]) for edit in progress.repair.edits)
        return Conclusion(replace(progress.repair, edits=edits), function, cured)

    def _only_loading(self, progress: _Progress, repair: Repair) -> Conclusion:
        """Mending a syntax error is a partial fix, if the function that has it then passes its cases."""
        graph = CallGraph(self._report.listing, {repair.file: self._proposals.functions(repair.source)})
        function = graph.at(repair.file, repair.edits[0].line)
        name = function.definition.name if function else ""
        own = [test for test in self._results if name in test.case.call.function]
        further = self._advanced(progress, repair, own) if own else None
        return self._concluded(further, name) if further and further.failing else Conclusion()

    def _function_of(self, repair: Repair) -> str:
        function = self._graph.at(repair.file, repair.edits[0].line)
        return function.definition.name if function else ""

    def _held_out(self, wanted: Sequence[Test]) -> Callable[[], list[Test]]:
        """Further inputs for the same functions. A session's may need methods that are still to be repaired."""
        others = {test.case.call.function for test in self._results} - {test.case.call.function for test in wanted}
        is_whole = all(result.passed or test in wanted for test, result in self._results.items())

        def tests() -> list[Test]:
            solved = held_out_inputs(self._exercise, self._question.name)
            self._effort.charge(bool(solved) and not self._has_held_out, HELD_OUT)
            self._has_held_out = True
            own = ((case, run) for case, run in solved if case.call.function not in others)
            return [self._runner.test(case, run) for case, run in own if is_whole or case.call.form == "function"]

        return cache(tests)

    def _passes_afresh(self, repair: Repair, wanted: Iterable[CaseResult], before: Sequence[CaseResult]) -> bool:
        """Whether the fixed work passes the wanted cases in a new sandbox, and breaks no other case and no new rule.

        Work that breaks a rule can still learn why its answers are wrong. Of work that did not load, none is known.
        """
        exercise, question, names = self._exercise, self._question, {result.case.name for result in wanted}
        fixed = self._submission.with_file(repair.file, encoded(repair.source))
        cases = [(result.case, result.expected) for result in before if result.passed or result.case.name in names]
        results, _protections = run_cases(exercise, fixed, cases)
        if not results or not all(result.passed for result in results):
            return not results
        scored = score(exercise.kind, question, attempt_of(exercise, question, fixed, results))
        return "syntax-error" in self._known or {finding.code for finding in scored.diagnosis.findings} <= self._known

    def _is_unlike(self, files: Sequence[OriginalFile], names: Reach) -> bool:
        """One reference says little of a program or a class, where sound work is laid out in many ways."""
        is_of_functions = all(test.case.call.form == "function" for test in self._results)
        if not is_of_functions and not self._proposals.learner.knows_a_class:
            return False
        functions = (function for file in files for function in self._proposals.functions(file.source))
        own = [
            self._proposals.learner.likeness(function)
            for function in functions
            if function.definition.name in (names or {""})
        ]
        return bool(own) and all(likeness is not None and likeness < UNLIKE for likeness in own)


def _reason(result: CaseResult) -> str | None:
    return result.run.stop.reason if result.run.stop else None


def _own_failure(exercise: Exercise, question: Question, report: Report) -> list[CaseResult]:
    """The input of our own on which the diagnosis saw the work fail, with the reference's run of it."""
    examples = (example.result for example in report.examples if example.result.case.question == question.name)
    failed = [result for result in examples if not result.passed and not result.case.hidden]
    with Precondition(exercise) as precondition, reference_answers(exercise, precondition) as solve:
        return [replace(result, expected=run) for result in failed if (run := solve(result.case))]
