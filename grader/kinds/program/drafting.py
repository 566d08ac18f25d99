"""The first case of a new assignment, from guesses at what the solution reads."""

from grader import Draft

INPUTS = ("5\n", "12 18\n", "3\n4 1 7\n", "12\n18\n", "3\n4\n1\n7\n", "4 1 7\n", "3 2\n4 1 7\n", "hello world\n")


def fill(draft: Draft) -> None:
    separator = draft.solution.separator
    inputs = [text.replace(" ", separator or " ") for text in INPUTS] if draft.solution.reads_input else [""]
    inputs.sort(key=lambda text: separator not in text)  # a program that splits a line wants several things on it
    solved = [(case, run) for case, run in draft.answered(inputs, like="") if run.output.strip()]
    if solved:
        draft.add_question("program", "Write the program.", solved[:1])
    else:
        draft.skipped.append("Found no input for which it prints an answer. Write its YAML yourself.")
