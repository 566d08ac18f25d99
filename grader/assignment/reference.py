"""What the work is compared with: the solution itself or, in a student copy, a recording of its results."""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from grader.assignment.cache import cached, environment
from grader.assignment.folder import AssignmentFolder
from grader.assignment.questions import Question, question_of
from grader.assignment.sessions import open_sessions
from grader.assignment.solution import ReferenceFiles
from grader.errors import AssignmentError
from grader.i18n import _
from grader.model import wire
from grader.model.calls import Budget, other_loadings
from grader.model.project import Submission
from grader.model.runs import Run, with_values
from grader.model.stops import describe_stop
from grader.model.verdicts import Case
from grader.model.wire import TOO_MANY_STROKES
from grader.plugins.language import Language
from grader.plugins.parts import Kind
from grader.sandbox.session import Session
from grader.trusted import blamed_on

if TYPE_CHECKING:
    from grader.assignment.recording import Recording

NAMES_SHOWN = 10


class LiveReference:
    def __init__(self, solution: ReferenceFiles, language: Language) -> None:
        self.solution, self._language = solution, language

    @cached_property
    def homes(self) -> dict[str, str]:
        """Each name that the work must define, with the file that the reference defines it in."""
        files = self._language.listing(self.solution.submission).files
        paths = list(files) if self.solution.work else list(files)[:1]
        return {name: path for path in reversed(paths) for name in self._language.defines(files[path])}

    def named(self, cases: Sequence[Case]) -> Sequence[Case]:
        return cases

    def runs(self, kind: Kind[Any], questions: Sequence[Question], cases: Sequence[Case]) -> list[Run]:
        return _Runner(self.solution.submission, self._language, kind, questions).runs(cases)


class RecordedReference:
    def __init__(self, recording: "Recording", folder: AssignmentFolder) -> None:
        self._recording, self._file = recording, folder.file
        given = {path: folder.path(path, "reference", path).read_bytes() for path in recording.given}
        # The empty file tells which language the reference was written in.
        stand_in = Submission(recording.work[0] if recording.work else folder.file.stem + recording.suffix, b"")
        self.solution = ReferenceFiles(stand_in, recording.work, given, stubs=recording.stubs)
        self.homes = {name: "" for case in recording.cases for name in case.needs} | recording.homes

    def named(self, cases: Sequence[Case]) -> Sequence[Case]:
        """The cases under the names that they had when they were recorded."""
        return self._recording.named(self._file, cases)

    def runs(self, kind: Kind[Any], questions: Sequence[Question], cases: Sequence[Case]) -> list[Run]:
        recorded = self._recording.runs()
        return [recorded[case.name] for case in cases]


Reference = LiveReference | RecordedReference


class _Runner:
    """Runs the reference on the cases, or takes its runs from the cache where new ones are sure to be the same."""

    def __init__(
        self, reference: Submission, language: Language, kind: Kind[Any], questions: Sequence[Question]
    ) -> None:
        self._reference, self._language, self._kind, self._questions = reference, language, kind, questions
        self._helper_files = [reference.files, *(question.assignment.helper_files() for question in questions)]

    def runs(self, cases: Sequence[Case]) -> list[Run]:
        """The reference's run of each case. Raises AssignmentError if it fails one."""
        if not self._can_cache(cases):
            return self._new_runs(cases)
        new: list[Run] = []

        def encoded() -> bytes:
            new.extend(self._new_runs(cases))
            return msgspec.json.encode([with_values(run, wire.encode) for run in new])

        code = (f"languages/{self._language.name}", "model", "sandbox")
        data = cached("reference", self._cache_inputs(cases), code, encoded)
        if new:
            return new
        # Cached runs are judged again, because the kind's rules may have changed.
        runs = (with_values(run, wire.decode) for run in msgspec.json.decode(data, type=list[Run]))
        return self._passing(zip(cases, runs, strict=True))

    def _new_runs(self, cases: Sequence[Case]) -> list[Run]:
        runs = []
        with open_sessions(partial(self._language.session, self._reference), self._questions) as session_for:
            for case in cases:
                run = self._kind.solved(case) or self._with_fitting_draws(session_for(case), case)
                runs.append((case, msgspec.structs.replace(run, notices=())))  # they quote its source
                # Every failed test of a suite is named. Other cases tend to fail together, and slowly.
                if not case.call.suite:
                    self._passing(runs[-1:])
        return self._passing(runs)

    def _with_fitting_draws(self, session: Session, case: Case) -> Run:
        """A case may be written for the numbers that the language's own generators give the reference.

        Then it keeps them. If fractions can repeat them, work that draws in another way gets them too.
        """
        shared = replace(self._run(session, case, case.call.draws), draws=case.call.draws)
        if case.call.suite or case.call.draws != () or not self._faults(case, shared):
            return shared
        own = self._run(session, case, None)
        if self._faults(case, own):
            return shared
        again = self._run(session, case, own.draws)
        return replace(own, draws=None) if self._faults(case, again) else replace(again, draws=own.draws)

    def _run(self, session: Session, case: Case, draws: tuple[float, ...] | None) -> Run:
        budget = question_of(self._questions, case).assignment.limits.reference_budget
        call = case.call if draws == case.call.draws else replace(case.call, draws=draws)
        run = session.run(call, budget, traced=False)
        if run.forgave == "set-up" or (run.forgave and run.stop):
            tries = (session.run(other, budget, traced=False) for other in other_loadings(call))
            run = next((other for other in tries if not other.stop), run)
        return run

    def _faults(self, case: Case, run: Run) -> dict[str, str]:
        with blamed_on(f"The kind {self._kind.name}"):
            return self._kind.judge(question_of(self._questions, case).assignment, case, run, run)

    def _can_cache(self, cases: Sequence[Case]) -> bool:
        is_built_in = type(self._language).__module__.startswith("grader.")  # a change to any other would go unseen
        if not is_built_in or any(self._kind.solved(case) or case.call.player for case in cases):
            return False
        sources = [self._reference.source, *(content for files in self._helper_files for content in files.values())]
        # The NULs of UTF-16 would hide the words that the language looks for.
        texts = [source.replace(b"\0", b"").decode("latin-1") for source in sources]
        texts += [step for case in cases for step in case.call.script]
        return self._language.is_repeatable(" ".join(texts))

    def _cache_inputs(self, cases: Sequence[Case]) -> object:
        language = self._language.name, environment(self._language.environment)
        assignments = {question.name: question.assignment for question in self._questions}
        settings = [
            (
                name,
                assignment.limits,
                assignment.imports,
                assignment.given_files(),
                assignment.main,
                assignment.compiler,
            )
            for name, assignment in assignments.items()
        ]
        requests = [(case.question, Session.request(case.call, Budget.for_reference(), traced=False)) for case in cases]
        return (
            language,
            self._reference.main,
            self._reference.source,
            self._helper_files,
            settings,
            msgspec.json.encode(requests),
        )

    def _passing(self, pairs: Iterable[tuple[Case, Run]]) -> list[Run]:
        """Gives the runs back if each passes its case."""
        judged = [(case, run, self._faults(case, run)) for case, run in pairs]
        failed = [(case, run, faults) for case, run, faults in judged if faults]
        if not failed:
            return [run for _case, run, _faults in judged]
        (case, run, faults), *others = failed
        stop, listing = run.stop, self._language.listing(self._reference)
        why = describe_stop(run) if stop and not run.player_error else next(iter(faults.values()))
        if stop and stop.reason in ("steps", "depth") and stop.error != TOO_MANY_STROKES:
            why += " " + _("If it needs more, raise `step_factor` or `depth_factor` under `limits`.")
        elif stop and stop.reason == "denied":
            refusal = _(
                "The sandbox refused this. Like a student's work, the reference cannot use the network, "
                "start programs or open files other than those under `files`."
            )
            why = f"{why.rstrip('.')}. {refusal}"
        elif stop and stop.error == "ModuleNotFoundError":
            why = " ".join([f"{why.rstrip('.')}.", _("If that is a package, install it and name it under `imports`.")])
        elif stop and stop.reason == "missing":
            why = _("It does not define `{name}`.").format(name=stop.message)
        where = self._reference.name
        if place := listing.place(stop and stop.line or None):
            where = f"{where if place[0] == listing.main else place[0]}:{place[1]}"
        problem = _("The reference fails the case `{case}` ({where}): {why}. Fix the reference, or the case.")
        problem = problem.format(case=case.name, where=where, why=why.rstrip("."))
        if others:
            names = ", ".join(f"`{other.name}`" for other, _run, _faults in others[:NAMES_SHOWN])
            problem += " " + _("It fails {count} more, such as {cases}.").format(count=len(others), cases=names)
        raise AssignmentError(problem, "reference")
