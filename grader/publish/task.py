"""The task as a student reads it before any work: the statement, and public cases as examples."""

from markupsafe import Markup

from grader.assignment.exercise import Exercise
from grader.errors import blamed_on
from grader.feedback.drawings import Drawings
from grader.feedback.templating import environment
from grader.model.notation import writing
from grader.model.verdicts import CaseResult

EXAMPLES = 3
"""For each question."""


def task_html(exercise: Exercise) -> Markup:
    """It holds nothing of a hidden case, and brings its own style."""
    drawings = Drawings(exercise.kind, lambda result: exercise.question_of(result.case).assignment)
    solved = exercise.solved_cases if exercise.kind.shows_examples else []
    public = [CaseResult(case, run, run) for case, run in solved if not case.hidden]
    with blamed_on(f"The kind {exercise.kind.name}"), writing(exercise.language.notation):
        examples = [
            drawings.of("case", result)
            for question in exercise.questions
            for result in [result for result in public if result.case.question == question.name][:EXAMPLES]
        ]
        page = environment().get_template("task.html")
        html = page.render(statement=exercise.task.html(), examples=list(filter(None, examples)), drawings=drawings)
    return Markup(html)
