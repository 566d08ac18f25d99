"""The parts of `grade bank check` for one assignment. Each can run alone, in any process."""

from functools import cached_property
from pathlib import Path

from grader.assignment.exercise import Exercise
from grader.assignment.submission import read_submission
from grader.bank import layout
from grader.bank.leaks import quoted_in, report_leaks
from grader.bank.mutation import Mutation
from grader.bank.outcome import Outcome
from grader.bank.overlap import check_own_inputs
from grader.bank.sessions import unwritten_demands
from grader.errors import AssignmentError, GraderError, UsageError
from grader.grading.grade import grade_submission
from grader.grading.hints import with_hints
from grader.i18n import LANGUAGES, localised, speaking
from grader.model import wire
from grader.model.runs import LOAD_FAILURES, Run
from grader.model.verdicts import Finding, Report, Submission
from grader.plugins.parts import Language

WRONG_WORK_TRIES = 10
NAMED_WRONG_ANSWERS = (
    "wrong-base-case",
    "wrong-combination",
    "wrong-subproblem",
    "missing-undo",
    "shared-value",
    "overflow",
)


class Checker:
    def __init__(self, file: Path) -> None:
        self.file = file

    @cached_property
    def exercise(self) -> Exercise:
        exercise = Exercise(self.file)
        if exercise.recording:
            raise UsageError(f"{self.file} is an exported copy, with no reference. Check the assignment it came from.")
        return exercise

    @cached_property
    def mutation(self) -> Mutation:
        return Mutation(self.exercise)

    def sample_names(self) -> list[str]:
        try:
            return layout.sample_names(self.exercise)
        except GraderError:  # `basics` reports it
            return []

    def basics(self) -> Outcome:
        """The schema, the reference, the stubs and the secrecy of hidden cases."""
        outcome = Outcome()
        with outcome.catching():
            if not self._cannot_run(outcome) and not self._reference_fails(outcome):
                self._check_reference(outcome)
                self._check_statement(outcome)
                self._check_demands(outcome)
                for language in self.exercise.registry.languages.values():
                    self._check_stub(language, outcome)
                self._check_wrong_work(outcome)
                check_own_inputs(self.exercise, outcome)
            layout.sample_names(self.exercise)
        return outcome

    def sample(self, name: str) -> Outcome:
        outcome = Outcome()
        with outcome.catching():
            file = layout.samples_folder(self.exercise) / name
            submission = read_submission(file, self.exercise.registry.language_of(name))
            if not self._reference_fails(outcome) and (report := self._graded(submission, name, outcome)):
                label, first = layout.labels(self.exercise).get(name), next(iter(report.findings), None)
                if label is None or not _agrees(label, first):  # hints are slow, and most labels hold without them
                    first = next(iter(with_hints(self.exercise, submission, report).findings), None)
                if label is None:
                    fix = f"If that is right, add to {file.with_name(layout.LABELS)}:\n  {name}: {_as_label(first)}"
                    outcome.fail(f"The sample {name} has no label. It {_verdict(first)} {fix}")
                elif not _agrees(label, first):
                    outcome.fail(f"The sample {name} should {_wish(label)}, but it {_verdict(first)}")
        return outcome

    def mutants(self, share: int = 0, shares: int = 1) -> Outcome:
        """Grades one of several equal shares of the mutants."""
        outcome = Outcome()
        with outcome.catching():
            if self._reference_fails(outcome):
                return outcome
            mutation = self.mutation
            total = len(mutation.mutants)
            with mutation:
                for mutant in mutation.mutants[total * share // shares : total * (share + 1) // shares]:
                    outcome.mutants += 1
                    if survivor := mutation.survivor(mutant):
                        outcome.survivors += 1
                        (outcome.fail if survivor.wrong else outcome.notes.append)(mutation.explain(survivor))
            if share == 0 and not total:
                outcome.skipped.append("Mutants: none can be made of this reference.")
            elif share == 0 and total < mutation.possible:
                outcome.notes.append(f"The reference has {mutation.possible} mutants; {total} were graded.")
        return outcome

    def _cannot_run(self, outcome: Outcome) -> bool:
        """Names each case that a language cannot express. That is a problem where the assignment is written for it."""
        exercise, blocked = self.exercise, False
        for language in exercise.registry.languages.values():
            found = {}
            for case in exercise.cases:
                if obstacle := language.obstacle(case.call, exercise.question_of(case).assignment):
                    place = f"{self.file}:{exercise.document.line_of(case.key)}"
                    found[place] = f"{place}: The case `{case.name}` cannot be run in {language.name}. {obstacle}"
            if found and self._is_offered(language):
                blocked = True
                for problem in found.values():
                    outcome.fail(problem)
        return blocked

    def _is_offered(self, language: Language) -> bool:
        exercise = self.exercise
        files = [exercise.reference.name, *exercise.assignment.helper_files()]
        typed = any(case.call.signature or case.call.types for case in exercise.cases)
        has_stub = isinstance(exercise.assignment.stub, dict) and language.name in exercise.assignment.stub
        return typed or has_stub or any(name.endswith(language.suffixes) for name in files)

    def _reference_fails(self, outcome: Outcome) -> bool:
        """A file that is valid but has a failing reference is unsound, not malformed."""
        exercise = self.exercise
        try:
            return not exercise.expected
        except AssignmentError as error:
            outcome.fail(str(error))
            return True

    def _graded(self, submission: Submission, what: str, outcome: Outcome) -> Report | None:
        exercise = self.exercise
        try:
            exercise.session(submission).close()
        except UsageError as missing_tool:
            outcome.skipped.append(f"{what}: {missing_tool}")
            return None
        report = grade_submission(exercise, submission)
        for leak in report_leaks(exercise, submission, report):
            outcome.fail(leak)
        return report

    def _check_reference(self, outcome: Outcome) -> None:
        exercise, again = self.exercise, Exercise(self.file)
        if _inputs(exercise) != _inputs(again):
            outcome.fail("The cases differ each time the file is read. Seed whatever generates them.")
        first = self._graded(exercise.reference, "The reference", outcome)
        for report in first, grade_submission(again, again.reference):
            if report and not (report.passed and report.score == report.max_score):
                # It has already passed every case once: that is where the expected values came from.
                changed = [each.case.name for each in report.results if not each.passed and not each.run.stop]
                why = f"Its result for `{changed[0]}` is not the same twice." if changed else ""
                why = why or f"It {_verdict(next(iter(report.findings), None))}"
                outcome.fail(f"The reference does not get full marks ({report.score:g}/{report.max_score:g}). {why}")
                return

    def _check_statement(self, outcome: Outcome) -> None:
        assignment, cases = self.exercise.assignment, self.exercise.cases
        for spoken in LANGUAGES:
            with speaking(spoken):
                self._check_text(f"{localised(assignment.title)}\n{self.exercise.statement}", outcome)
        for hidden in (case for case in cases if case.hidden):
            if twin := next((case for case in cases if not case.hidden and case.call == hidden.call), None):
                outcome.fail(f"The hidden case `{hidden.name}` has the input of the public case `{twin.name}`.")

    def _check_demands(self, outcome: Outcome) -> None:
        for case, run in zip(self.exercise.cases, self.exercise.expected, strict=True):
            place = f"{self.file}:{self.exercise.document.line_of(case.key)}"
            outcome.notes += [f"{place}: {note}" for note in unwritten_demands(case, run)]
            is_program = not case.call.function and not case.call.suite
            if is_program and not self.exercise.kind.judge(
                self.exercise.question_of(case).assignment, case, Run(), run
            ):
                outcome.notes.append(
                    f"{place}: The reference prints and writes nothing, so an empty program passes this case."
                )

    def _check_text(self, text: str, outcome: Outcome) -> None:
        for case in quoted_in(self.exercise, text):
            fix = "Make it public, or change its input."
            outcome.fail(f"The hidden case `{case.name}` appears in the title, statement or stub. {fix}")

    def _check_stub(self, language: Language, outcome: Outcome) -> None:
        texts = []
        for spoken in LANGUAGES:
            try:
                with speaking(spoken):
                    texts.append(self.exercise.stub(language))
            except UsageError:  # an assignment need not have one
                return
        what = f"The {language.name} stub"
        for text in dict.fromkeys(texts):
            self._check_text(text, outcome)
            report = self._graded(Submission(self.exercise.stub_name(language), text.encode()), what, outcome)
            if not report:
                return
            if report.passed:
                outcome.fail(f"{what} gets full marks as it is. Take the solution out of it.")
            elif any(each.run.stop and each.run.stop.reason in LOAD_FAILURES for each in report.results):
                outcome.fail(f"{what} does not load, or lacks a function. It {_verdict(report.findings[0])}")

    def _check_wrong_work(self, outcome: Outcome) -> None:
        """A leak is likeliest where a hidden case gets a wrong answer, and there may be no such sample."""
        exercise = self.exercise
        hidden = [pair for pair in zip(exercise.cases, exercise.expected, strict=True) if pair[0].hidden]
        if not hidden:
            return
        with self.mutation as mutation:
            for mutant in mutation.mutants[: -WRONG_WORK_TRIES - 1 : -1]:
                if (failure := mutation.first_failure(mutant, hidden)) and not failure.run.stop:
                    self._graded(mutant, "A mutant", outcome)
                    return


def _inputs(exercise: Exercise) -> list[object]:
    return [
        wire.encode((case.call.args, case.call.kwargs, case.call.globals, case.call.stdin)) for case in exercise.cases
    ]


def _agrees(label: layout.Label, first: Finding | None) -> bool:
    if isinstance(label, str):
        return first is None
    if first is None:
        return False
    is_more_exact = label.finding == "wrong-answer" and first.code in NAMED_WRONG_ANSWERS
    return (first.code == label.finding or is_more_exact) and label.line in (None, first.line)


def _wish(label: layout.Label) -> str:
    return "pass" if isinstance(label, str) else f"get {_where(label.finding, label.line)}"


def _verdict(first: Finding | None) -> str:
    return f"gets {_where(first.code, first.line)}: {first.message}" if first else "passes."


def _where(code: str, line: int | None) -> str:
    return f"`{code}` at line {line}" if line else f"`{code}`"


def _as_label(first: Finding | None) -> str:
    return f"{{finding: {first.code}}}" if first else "passes"
