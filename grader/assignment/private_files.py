"""A data file that only hidden cases name is theirs, even where the assignment lists it for every run."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from grader.assignment.mentions import with_namesakes
from grader.assignment.questions import Question
from grader.assignment.statement import TaskStatement
from grader.model.project import Submission
from grader.model.values import nested_values
from grader.model.verdicts import Case


def files_of_hidden_cases(
    questions: Sequence[Question], reference: Submission, task: TaskStatement, suffixes: Collection[str]
) -> dict[str, str]:
    assignment = questions[0].assignment
    files = {name: data.decode(errors="replace") for name, data in assignment.helper_files().items()}
    data_files = [name for name in files if not name.endswith(tuple(suffixes))]
    if not data_files:
        return {}
    cases = [case for question in questions for case in question.cases]
    hidden = " ".join(_inputs(case) for case in cases if case.hidden)
    public = [_inputs(case) for case in cases if not case.hidden]
    texts = (task.sources, assignment.stub, [question.heading for question in questions], reference.source)
    elsewhere = " ".join([*public, *files.values(), repr(texts), repr(reference.files)])
    unnamed = [name for name in data_files if name not in elsewhere]
    private = with_namesakes([name for name in unnamed if name in hidden], unnamed)
    return {name: files[name] for name in data_files if name in private}


def with_files_moved(question: Question, private: dict[str, str]) -> Question:
    if not private:
        return question
    assert isinstance(question.assignment.files, dict)
    shared = {name: text for name, text in question.assignment.files.items() if name not in private}
    cases = tuple(
        replace(case, call=replace(case.call, files=private | case.call.files)) if case.hidden else case
        for case in question.cases
    )
    return replace(question, assignment=replace(question.assignment, files=shared), cases=cases)


def _inputs(case: Case) -> str:
    """All the text in a case's inputs."""
    call = case.call
    parts = [call.args, call.kwargs, call.globals, call.stdin, call.argv, call.script, call.files]
    return " ".join(part for part in nested_values(parts) if isinstance(part, str))
