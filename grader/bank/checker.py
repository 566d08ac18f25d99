"""The parts of `grade bank check` for one assignment. Each can run alone, in any process."""

from functools import cached_property
from pathlib import Path

from grader.assignment.catalogue import BUNDLED
from grader.assignment.correct_samples import LABELS, samples_folder
from grader.assignment.exercise import Exercise
from grader.assignment.own_files import own_files
from grader.assignment.packages import MissingPackage
from grader.assignment.recording import inputs_of
from grader.bank import samples
from grader.bank.input_checks import check_own_inputs
from grader.bank.leaks import quoted_in, report_leaks
from grader.bank.log import CheckLog
from grader.bank.mutation import Mutation
from grader.bank.samples import agrees, label_text, verdict_text, wanted_text
from grader.errors import AssignmentError, GraderError, UsageError
from grader.explain.variants import Variants
from grader.grading.grade import grade_submission
from grader.grading.hints import hint_by_hint
from grader.i18n import LANGUAGES, localised, speaking
from grader.model.calls import Budget
from grader.model.project import Submission
from grader.model.runs import Run
from grader.model.values import clipped
from grader.model.verdicts import Case, Report
from grader.plugins.language import Language
from grader.trusted import blamed_on

WRONG_WORK_TRIES = 10
"""How many mutants are tried, to find one that gets a hidden case wrong."""
SHARE, SLOW_SHARE = 50, 8
"""The most mutants in one part of the check, and the same for a project or a test suite."""
STUB_BUDGET = Budget(steps=1_000, depth=100)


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
            return samples.sample_names(self.exercise)
        except GraderError:  # `basics` reports it
            return []

    def mutant_shares(self) -> int:
        """Into how many parts to divide the mutants. Each process that gets one must make the further inputs again."""
        try:
            exercise = self.exercise
            is_slow = exercise.assignment.suite() or exercise.solution.work
            return 1 if exercise.kind.sealed else 1 + len(self.mutation.mutants) // (SLOW_SHARE if is_slow else SHARE)
        except GraderError:  # `mutants` reports it
            return 1

    def basics(self) -> CheckLog:
        """Checks the schema, the reference, the stubs and the secrecy of hidden cases."""
        log = CheckLog()
        with log.catching():
            if not self._cannot_run(log) and not self._reference_fails(log):
                self._check_reference(log)
                self._check_statement(log)
                self._check_given(log)
                self._review_cases(log)
                for language in self.exercise.registry.languages.values():
                    self._check_stub(language, log)
                self._check_wrong_work(log)
                check_own_inputs(self.exercise, log)
            samples.sample_names(self.exercise)  # raises if the labels have a mistake
        return log

    def sample(self, name: str) -> CheckLog:
        log = CheckLog()
        with log.catching():
            file, submission = samples_folder(self.exercise) / name, samples.read_sample(self.exercise, name)
            if not self._reference_fails(log) and (report := self._graded(submission, name, log)):
                label = samples.labels(self.exercise).get(name)
                for hinted in hint_by_hint(self.exercise, submission, report):
                    first = next(iter(hinted.findings), None)
                    if label and agrees(label, first):  # hints are slow, and most labels hold without them
                        return log
                verdict = verdict_text(first, bool(self.exercise.solution.work))
                if label is None:
                    fix = f"If that is right, add to {file.with_name(LABELS)}:\n  {name}: {label_text(first)}"
                    log.fail(f"The sample {name} has no label. It {verdict} {fix}")
                else:
                    log.fail(f"The sample {name} should {wanted_text(label)}, but it {verdict}")
        return log

    def mutants(self, share: int = 0, shares: int = 1) -> CheckLog:
        """Grades one of several equal shares of the mutants."""
        log = CheckLog()
        with log.catching():
            if self._reference_fails(log) or self.exercise.kind.sealed:  # its cases are the mutants
                return log
            mutation = self.mutation
            total = len(mutation.mutants)
            with mutation:
                for mutant in mutation.mutants[total * share // shares : total * (share + 1) // shares]:
                    log.mutants += 1
                    if survivor := mutation.survivor(mutant):
                        log.survivors += 1
                        if survivor.wrong:
                            log.fail(mutation.explain(survivor))
                        else:
                            log.notes.append(mutation.explain(survivor))
            if share == 0 and not total:
                log.skipped.append("Mutants: none can be made of this reference.")
            elif share == 0 and total < mutation.possible:
                log.notes.append(f"The reference has {mutation.possible} mutants; {total} were graded.")
        return log

    def _cannot_run(self, log: CheckLog) -> bool:
        """Names each case that a language cannot express. That is a problem where the assignment is written for it."""
        exercise, blocked = self.exercise, False
        for language in exercise.registry.languages.values():
            found = {}
            for case in exercise.cases:
                if obstacle := language.obstacle(case.call, exercise.question_of(case).assignment):
                    place = self._place(case)
                    found[place] = f"{place}: The case `{case.name}` cannot be run in {language.name}. {obstacle}"
            if found and self._is_offered(language):
                blocked = True
                for problem in found.values():
                    log.fail(problem)
        return blocked

    def _place(self, case: Case) -> str:
        return f"{self.file}:{self.exercise.document.line_of(case.key)}"

    def _is_offered(self, language: Language) -> bool:
        """Whether the author seems to mean the assignment for this language."""
        exercise = self.exercise
        files = [exercise.reference.name, *exercise.assignment.helper_files()]
        typed = not language.is_partial and any(case.call.signature or case.call.types for case in exercise.cases)
        has_stub = language.name in exercise.stubs.written
        return typed or has_stub or any(name.endswith(language.suffixes) for name in files)

    def _reference_fails(self, log: CheckLog) -> bool:
        """A failing reference gives the exit status of a failed check, not that of a bad file."""
        exercise = self.exercise
        try:
            return not exercise.expected
        except AssignmentError as error:
            # The bundled bank has exercises for the extras too.
            if isinstance(error, MissingPackage) and self.file.resolve().is_relative_to(BUNDLED.resolve()):
                log.skipped.append(error.problem)
            else:
                log.fail(str(error))
            return True

    def _has_tools(self, submission: Submission, what: str, log: CheckLog) -> bool:
        try:
            self.exercise.session(submission).close()
        except UsageError as missing_tool:
            log.skipped.append(f"{what}: {missing_tool}")
            return False
        return True

    def _graded(self, submission: Submission, what: str, log: CheckLog) -> Report | None:
        exercise = self.exercise
        if not self._has_tools(submission, what, log):
            return None
        report = grade_submission(exercise, submission)
        for leak in report_leaks(exercise, submission, report):
            log.fail(leak)
        return report

    def _check_reference(self, log: CheckLog) -> None:
        exercise, again = self.exercise, Exercise(self.file)
        if inputs_of(exercise.cases) != inputs_of(again.cases):
            log.fail("The cases differ each time the file is read. Seed whatever generates them.")
        if not exercise.answer:
            log.notes.append("Nothing shows that full marks can be had. Name your own tests under `model_tests`.")
            return
        first = self._graded(exercise.answer, "The reference", log)
        for report in first, grade_submission(again, exercise.answer):
            if report and (
                report.findings or any(criterion.score < criterion.max_score for criterion in report.criteria)
            ):
                # It has already passed every case once: that is where the expected values came from.
                changed = [result.case.name for result in report.results if not result.passed and not result.run.stop]
                if changed and not exercise.kind.sealed:
                    why = f"Its result for `{changed[0]}` is not the same twice."
                else:
                    why = f"It {verdict_text(next(iter(report.findings), None))}"
                what = "The file under `model_tests`" if exercise.kind.sealed else "The reference"
                log.fail(f"{what} does not get full marks ({report.score:g}/{report.max_score:g}). {why}")
                return

    def _check_statement(self, log: CheckLog) -> None:
        assignment, cases = self.exercise.assignment, self.exercise.cases
        with self.exercise.located():
            self.exercise.task.require_whole()
        self._check_text(self.exercise.task.sources, log)
        for spoken in LANGUAGES:
            with speaking(spoken):
                self._check_text(localised(assignment.title), log)
        for hidden in (case for case in cases if case.hidden):
            if twin := next((case for case in cases if not case.hidden and case.call == hidden.call), None):
                log.fail(f"The hidden case `{hidden.name}` has the input of the public case `{twin.name}`.")

    def _review_cases(self, log: CheckLog) -> None:
        exercise, kind = self.exercise, self.exercise.kind
        for case, run in exercise.solved_cases:
            notes = []
            with blamed_on(f"The kind {kind.name}"):
                try:
                    for note in kind.review(case, run):
                        notes.append(note)
                except AssignmentError as error:
                    log.fail(f"{self._place(case)}: {error.problem}")
                is_program = case.call.form == "program"
                if is_program and not kind.judge(exercise.question_of(case).assignment, case, Run(), run):
                    notes.append("The reference prints and writes nothing, so an empty program passes this case.")
            log.notes += [f"{self._place(case)}: {note}" for note in notes]

    def _check_text(self, text: str, log: CheckLog) -> None:
        for case in quoted_in(self.exercise, text):
            fix = "Make it public, or change its input."
            log.fail(f"The hidden case `{case.name}` appears in the title, statement or stub. {fix}")

    def _check_given(self, log: CheckLog) -> None:
        exercise = self.exercise
        with exercise.located():
            exercise.stubs.require_sound()
        given = {path: data for path, data in exercise.stubs.given.items() if path in exercise.solution.given}
        if given:
            log.notes.append(f"Students get these files of the reference's folder: {clipped(', '.join(given), 600)}")
        for path, content in given.items():
            for case in quoted_in(exercise, exercise.language.text(content)):
                log.notes.append(f"The hidden case `{case.name}` appears in {path}, which students get.")

    def _check_stub(self, language: Language, log: CheckLog) -> None:
        versions = []
        for spoken in LANGUAGES:
            try:
                with speaking(spoken):
                    files = self.exercise.starting_files(language)
            except UsageError:  # an assignment need not have one
                return
            versions += [] if files in versions else [files]
        exercise, stubs = self.exercise, []
        what, main = f"The {language.name} stub", exercise.stub_name(language)
        for files in versions:
            self._check_text("\n".join(map(language.text, files.values())), log)
            others = {path: content for path, content in files.items() if path != main}
            stubs.append(own_files(exercise, Submission(main, files[main], others, main)))
        is_generated = language.name not in exercise.stubs.written and main not in exercise.solution.stubs
        if is_generated and language.is_partial and not self._is_offered(language):
            return
        if not self._has_tools(stubs[0], what, log):
            return
        # A generated stub holds no solution, and the one in the reference's language shows what it earns.
        if is_generated and language is not exercise.language and self._load(stubs, language):
            return
        for stub in stubs:
            if not (report := self._graded(stub, what, log)):
                return
            if report.passed:
                log.fail(f"{what} gets full marks as it is. Take the solution out of it.")
            elif any(result.run.stop and result.run.stop.is_load_failure for result in report.results):
                verdict = verdict_text(report.findings[0], len(versions[0]) > 1)
                log.fail(f"{what} does not load, or lacks a function. It {verdict}")
            elif report.score and stub is stubs[0]:
                log.notes.append(f"{what} earns {report.score:g} points as it is. Do some cases test only given code?")

    def _load(self, stubs: list[Submission], language: Language) -> bool:
        """Whether each stub takes one call of every shape."""
        exercise = self.exercise
        calls = (case.call for case in exercise.cases)
        shapes = {(call.function, call.needs, call.script, len(call.args)): call for call in calls}
        with blamed_on(f"The language {language.name}"), Variants(language, stubs[0], exercise.assignment) as variants:
            stops = [variants.run(stub, call, STUB_BUDGET).stop for stub in stubs for call in shapes.values()]
        return not any(stop and stop.is_load_failure for stop in stops)

    def _check_wrong_work(self, log: CheckLog) -> None:
        """Grades a mutant that gets a hidden case wrong. A leak is likeliest there, and no sample may do so."""
        exercise = self.exercise
        hidden = [(case, run) for case, run in exercise.solved_cases if case.hidden]
        if not hidden or exercise.kind.sealed:
            return
        with self.mutation as mutation:
            for mutant in reversed(mutation.mutants[-WRONG_WORK_TRIES:]):
                if (failure := mutation.first_failure(mutant, hidden)) and not failure.run.stop:
                    self._graded(mutant, "A mutant", log)
                    return
