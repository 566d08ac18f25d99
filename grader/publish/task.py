"""The task as a student reads it before any work: the statement, the points, and public cases as examples."""

from markupsafe import Markup

from grader.assignment.exercise import Exercise
from grader.feedback.drawings import Drawings
from grader.feedback.templating import environment
from grader.model.notation import writing
from grader.model.verdicts import CaseResult
from grader.records.facts import MarkScheme
from grader.trusted import blamed_on

EXAMPLES = 3
"""For each question."""


def task_html(exercise: Exercise, mark_scheme: MarkScheme) -> Markup:
    """Draws the task. It holds nothing of a hidden case, and brings its own style."""
    drawings = Drawings(exercise.kind, lambda result: exercise.question_of(result.case).assignment)
    solved = exercise.solved_cases if exercise.kind.shows_examples else []
    public = [CaseResult(case, run, run) for case, run in solved if not case.hidden]
    with blamed_on(f"The kind {exercise.kind.name}"), writing(exercise.language.notation):
        examples = []
        for question in exercise.questions:
            own = [result for result in public if result.case.question == question.name][:EXAMPLES]
            if drawn := list(filter(None, (drawings.of("case", result) for result in own))):
                examples.append((question.heading, drawn))
        headings = [question.heading for question in exercise.questions if question.heading]
        values = {"headings": headings, "mark_scheme": mark_scheme, "examples": examples, "drawings": drawings}
        return Markup(environment().get_template("task.html").render(values, statement=exercise.task.html()))
