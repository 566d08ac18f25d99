"""Looks for hidden cases in what students get to read."""

import html
import math
import re
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from grader.assignment.exercise import Exercise
from grader.grading.grade import grade_submission
from grader.grading.redaction import redact
from grader.model.calls import Call
from grader.model.project import Submission
from grader.model.verdicts import Case, Report

INPUT_BITS = 15
VALUE_BITS = 20
"""A whole input, or one value in it, with less information than this may turn up in any text by chance."""
OWN_EXPORTERS = ("html", "json", "text")


def quoted_in(exercise: Exercise, text: str) -> list[Case]:
    """The hidden cases whose call or data is in the text, however it is spaced and punctuated."""
    text = html.unescape(text).replace("\\n", " ")
    compact, letters = _compact(text), _alphanumeric(text)
    public = [_alphanumeric(*_values(case.call)) for case in exercise.cases if not case.hidden]

    def is_quoted(data: str) -> bool:
        return data in letters and not any(data in shown for shown in public)

    return [
        case
        for case in exercise.cases
        if case.hidden
        and (
            any(call in compact for call in _spellings(case.call)) or any(map(is_quoted, _distinctive_data(case.call)))
        )
    ]


def report_leaks(exercise: Exercise, submission: Submission, report: Report) -> Iterator[str]:
    if not any(case.hidden for case in exercise.cases):
        return
    texts = {name: exercise.export(name, redact(report)) for name in exercise.registry.exporters}
    quoted = {name: {case.name for case in quoted_in(exercise, text)} for name, text in texts.items()}
    shown_anyway = _shown_anyway(exercise, submission) if any(quoted.values()) else set()
    for case in exercise.cases:
        formats = [name for name, cases in quoted.items() if case.name in cases]
        if formats and case.name not in shown_anyway:
            yield (
                f"The hidden case `{case.name}` appears in the student's report ({', '.join(formats)}). "
                "A plugin may quote the cases of `attempt.results`, but not those in the assignment's keys."
            )


def _shown_anyway(exercise: Exercise, submission: Submission) -> set[str]:
    """Hidden cases that a report shows with no knowledge of them, as the call tree of f(5) shows f(3)."""
    public = exercise.public()
    public.questions = tuple(replace(question, checks=()) for question in public.questions)
    texts = list(exercise.registry.language_of(submission.name).listing(submission).files.values())
    if public.cases:
        report = redact(grade_submission(public, submission))
        texts += [public.export(name, report) for name in OWN_EXPORTERS]
    return {case.name for text in texts for case in quoted_in(exercise, text)}


def _values(call: Call) -> list[Any]:
    return [*call.args, *call.kwargs.values(), *call.globals.values(), call.stdin, *call.argv, *call.files.values()]


def _spellings(call: Call) -> list[str]:
    if call.script:
        return [] if call.form == "session" else [_compact(call.script[-1])]
    if call.globals or call.stdin or call.files:  # the call alone does not tell the case
        return []
    arguments = [*map(_written, call.args), *(f"{name}={_written(value)}" for name, value in call.kwargs.items())]
    return [_compact(f"{name}({','.join(arguments)})") for name in call.function]


def _distinctive_data(call: Call) -> list[str]:
    values = _values(call)
    pieces = [(_alphanumeric(*values), INPUT_BITS), *((_alphanumeric(value), VALUE_BITS) for value in values)]
    return [text for text, bits in pieces if text and len(text) * math.log2(len(set(text))) >= bits]


def _written(value: Any) -> str:
    try:
        return value if isinstance(value, str) else repr(value)
    except ValueError:  # an integer too long to print cannot have been printed
        return ""


def _compact(text: str) -> str:
    return re.sub(r"[\s'\"]+", "", text)


def _alphanumeric(*values: Any) -> str:
    return re.sub(r"[\W_]+", "", "".join(map(_written, values)))
