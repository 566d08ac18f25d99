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
from grader.model.runs import Call
from grader.model.verdicts import Case, Report, Submission

INPUT_BITS = 15
VALUE_BITS = 20
"""Less than this, of a whole input or of one value in it, turns up in text by chance."""
OWN_EXPORTERS = ("html", "json", "text")


def quoted_in(exercise: Exercise, text: str) -> list[Case]:
    """The hidden cases whose call or data is in the text, however it is spaced and punctuated."""
    text = html.unescape(text).replace("\\n", " ")
    compact, bare = _compact(text), _bare(text)
    public = [_bare(*_values(case.call)) for case in exercise.cases if not case.hidden]
    return [
        case
        for case in exercise.cases
        if case.hidden
        and (
            any(call in compact for call in _spellings(case.call))
            or any(data in bare and not any(data in each for each in public) for data in _telling_data(case.call))
        )
    ]


def report_leaks(exercise: Exercise, submission: Submission, report: Report) -> Iterator[str]:
    if not any(case.hidden for case in exercise.cases):
        return
    found = {name: quoted_in(exercise, exercise.export(name, redact(report))) for name in exercise.registry.exporters}
    innocent = _shown_anyway(exercise, submission) if any(found.values()) else set()
    for case in exercise.cases:
        if formats := [name for name, cases in found.items() if case.name in {each.name for each in cases} - innocent]:
            yield (
                f"The hidden case `{case.name}` appears in the student's report ({', '.join(formats)}). "
                "A plugin's finding must name, in `case`, the case that it quotes."
            )


def _shown_anyway(exercise: Exercise, submission: Submission) -> set[str]:
    """Hidden cases that a report shows with no knowledge of them, as the call tree of f(5) shows f(3)."""
    blind = exercise.public()
    blind.questions = tuple(replace(question, checks=()) for question in blind.questions)
    texts = [exercise.registry.language_of(submission.name).text(submission.source)]
    if blind.cases:
        report = redact(grade_submission(blind, submission))
        texts += [blind.export(name, report) for name in OWN_EXPORTERS]
    return {case.name for text in texts for case in quoted_in(exercise, text)}


def _values(call: Call) -> list[Any]:
    return [*call.args, *call.kwargs.values(), *call.globals.values(), call.stdin, *call.argv, *call.files.values()]


def _spellings(call: Call) -> list[str]:
    if call.script:
        return [] if call.stepwise else [_compact(call.script[-1])]
    if call.globals or call.stdin or call.files:  # the call alone does not tell the case
        return []
    arguments = [*map(_written, call.args), *(f"{name}={_written(value)}" for name, value in call.kwargs.items())]
    return [_compact(f"{name}({','.join(arguments)})") for name in call.function]


def _telling_data(call: Call) -> list[str]:
    values = _values(call)
    pieces = [(_bare(*values), INPUT_BITS), *((_bare(value), VALUE_BITS) for value in values)]
    return [text for text, bits in pieces if text and len(text) * math.log2(len(set(text))) >= bits]


def _written(value: Any) -> str:
    try:
        return value if isinstance(value, str) else repr(value)
    except ValueError:  # an integer too long to print cannot have been printed
        return ""


def _compact(text: str) -> str:
    return re.sub(r"[\s'\"]+", "", text)


def _bare(*values: Any) -> str:
    return re.sub(r"[\W_]+", "", "".join(map(_written, values)))
