"""Adds cases to a draft's questions, until they catch the solution's mutants."""

from collections.abc import Callable

from grader.bank.draft import AssignmentDraft, DraftQuestion
from grader.bank.leaks import quoted_in
from grader.bank.more_inputs import cheapest_first, more_inputs
from grader.bank.mutation import Mutation, OutOfWork
from grader.grading.grade import grade_submission
from grader.inputs.answers import Solved
from grader.model.project import Submission
from grader.model.verdicts import Case
from grader.progress import progress_bar, waiting

PUBLIC, HIDDEN = 3, 4
"""Cases for each question, besides the solution's own examples and those that mutants call for."""
ROUNDS = 5
WORK = 60_000
"""For the mutants of all rounds together, in the short runs that a Mutation counts."""


def complete(draft: AssignmentDraft, tell: Callable[[str], None]) -> None:
    for question in list(draft.questions):
        tell(f"Adding cases to `{question.name}`")
        with waiting("Running the solution"):
            _add_variations(draft, question)
            _grade_solution(draft, question)
    if not draft.questions:
        return
    _catch_mutants(draft, tell)
    exercise = draft.exercise(draft.questions)
    for case in quoted_in(exercise, exercise.statement):  # a case that the statement shows cannot be hidden
        if entry := _question_of(draft, case).entry_of(case):
            del entry["hidden"]
    if recursive := ", ".join(f"`{question.name}`" for question in draft.questions if question.rules.get("recursion")):
        draft.notes.append(
            f"Recursion is required in {recursive}, as your solution recurses. To allow loops, remove `recursion`."
        )


def _add_variations(draft: AssignmentDraft, question: DraftQuestion) -> None:
    """Adds cases that are evenly spaced from the cheapest to the dearest, and by turns public and hidden."""
    new = [(case, run) for case, run in more_inputs(draft.exercise([question])).valid if not question.entry_of(case)]
    count = PUBLIC + HIDDEN
    chosen = new[:: max(len(new) // count, 1)][:count]
    question.add(chosen[: 2 * PUBLIC : 2], hidden=False)
    question.add(chosen, hidden=True)


def _grade_solution(draft: AssignmentDraft, question: DraftQuestion) -> None:
    """Drops the question if the solution fails it, and requires recursion if the solution recurses."""
    exercise = draft.exercise([question])
    report = grade_submission(exercise, exercise.reference)
    if not report.passed:
        draft.questions.remove(question)
        draft.skipped.append(f"Left out `{question.name}`: it does not give the same results twice.")
    elif hasattr(exercise.assignment, "recursion") and any(result.run.recurses for result in report.results):
        question.rules["recursion"] = True
        if not grade_submission(draft.exercise([question]), exercise.reference).passed:
            del question.rules["recursion"]


def _catch_mutants(draft: AssignmentDraft, tell: Callable[[str], None]) -> None:
    """Adds a hidden case against each wrong mutant. New cases lead to new variations, so this is repeated."""
    tell("Looking for mistakes that the cases miss")
    suspects: list[Submission] = []
    work: float = WORK
    for round_number in range(1, ROUNDS + 1):
        added: list[Solved] = []
        exercise = draft.exercise(draft.questions)
        with Mutation(exercise, work) as mutation:
            with waiting("Making more inputs"):
                inputs, cases = mutation.inputs.valid, cheapest_first(exercise.solved_cases)
            if not inputs:  # whatever survives, there is no case to add
                return
            mutants, suspects = suspects or mutation.mutants, []
            tell(f"Round {round_number}: trying {len(mutants)} mutants")
            try:
                with progress_bar("Mutants", len(mutants), "mutants") as bar:
                    for mutant in mutation.compiled_in_groups(mutants):
                        bar.update()
                        if mutation.first_failure(mutant, mutation.near(mutant, cases + added)):
                            continue
                        if not (failure := mutation.first_failure(mutant, mutation.near(mutant, inputs))):
                            suspects.append(mutant)
                        elif not mutation.loses_marks(mutant):
                            added.append((failure.case, failure.expected))
            except OutOfWork:
                suspects = []
                draft.notes.append("Trying every mutant would take too long, so the check may ask for more cases.")
            work = mutation.work_left
        for case, run in added:
            _question_of(draft, case).add([(case, run)], hidden=True)
        if not added or not suspects:
            return


def _question_of(draft: AssignmentDraft, case: Case) -> DraftQuestion:
    return next((question for question in draft.questions if question.name == case.question), draft.questions[0])
