"""Text that YAML would take for a number or a truth value stays as it is written."""

from pathlib import Path

import pytest
from exercises import exercise
from helpers import grade_text

from grader.assignment.exercise import Exercise
from grader.bank.handout.files import write
from grader.bank.handout.students import student_copy
from grader.errors import AssignmentError

ECHO = "import sys\nprint(input())"
WORDS = ["+5", "1_000", "-0", "007", "1.50", "1e3", "1.0e+3", ".5", ".inf", "yes", "No", "on", "true", "1:30", "5"]


def test_input_output_arguments_and_files():
    cases = "".join(
        f"  - {{stdin: {word}, stdout: {word}, args: [{word}], files: {{a.txt: {word}}}}}\n" for word in WORDS
    )
    task = exercise(ECHO, "cases:\n" + cases, "program")
    found = [(case.call.stdin, case.data.stdout, case.call.argv, case.call.files) for case in task.cases]
    assert found == [(word + "\n", word, (word,), {"a.txt": word}) for word in WORDS]


def test_questions_names_and_printed_text():
    keys = "questions:\n  - {name: 1.10, points: +2.50, cases: [{name: no, call: f(), prints: 1.50, hidden: no}]}"
    task = exercise("def f(): print('1.50')", keys)
    [question], [case] = task.questions, task.cases
    assert (question.name, question.heading.points) == ("1.10", 2.5)
    assert (case.name, case.hidden, case.data.prints) == ("no", False, "1.50")


def test_a_student_copy_keeps_the_text():
    write(student_copy(exercise(ECHO, "cases: [{stdin: +5}, {stdin: yes}, {stdin: null}]", "program")), Path("copy"))
    report = grade_text(ECHO, Exercise(Path("copy/task.yaml")))
    assert [each.run.output for each in report.results if each.passed] == ["+5\n", "yes\n", "null\n"]


@pytest.mark.parametrize("text", ["[1, 2]", "{n}"])
def test_brackets_need_quotes(text):
    with pytest.raises(AssignmentError, match=r"task\.yaml:6: .*put quotes around it"):
        exercise(ECHO, f"cases:\n  - stdin: {text}", "program")
