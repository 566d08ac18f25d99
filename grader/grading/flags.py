"""Finds the work that a person must look at: it tampered with the grader, or its encoding may have been misread."""

import re
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from grader.assignment.exercise import Exercise
from grader.model import wire
from grader.model.project import Submission
from grader.model.runs import Run, Stop, with_values
from grader.model.verdicts import CaseResult
from grader.plugins.language import Language

FLAGS = ("tampering", "encoding")
NOT_ASCII = r"(?:[^\x00-\x7f][@-~]*)+"
"""With the letters that follow, since a two-byte encoding takes one of them for the second half of a character."""


def flag_of(exercise: Exercise, submission: Submission, results: Sequence[CaseResult]) -> str:
    """Returns the work's flag: `tampering`, `encoding` or "". It is for staff, so the hidden cases count too."""
    results = with_encoding_stops(exercise, submission, results, hidden=True)
    reasons = {result.run.stop.reason for result in results if result.run.stop and not result.passed}
    return next((flag for flag in FLAGS if flag in reasons), "")


def with_encoding_stops(
    exercise: Exercise, submission: Submission, results: Sequence[CaseResult], *, hidden: bool = False
) -> list[CaseResult]:
    """Blames a file that is not UTF-8 for each public answer, or each hidden one, that is wrong only outside ASCII.

    A report keeps no such stop on a hidden case, since its findings would then tell how that case failed.
    """
    language = exercise.registry.language_of(submission.name)
    sources = {path: data for path, data in submission.project.items() if path.endswith(language.suffixes)}
    guessed = {path: language.text(data) for path, data in sources.items() if not _is_utf8(data)}
    if not guessed:
        return list(results)
    text, stop = "\n".join(guessed.values()), Stop("encoding", message=next(iter(guessed)))
    return [
        replace(result, run=replace(result.run, stop=stop))
        if result.case.hidden == hidden
        and not (result.passed or result.run.stop)
        and _is_misread(exercise, language, text, result)
        else result
        for result in results
    ]


def _is_utf8(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data


def _is_misread(exercise: Exercise, language: Language, source: str, result: CaseResult) -> bool:
    case = result.case
    if case.call.form == "test":
        # A test shows no answer, so the evidence is that each side spells something that the other does not.
        reference = "\n".join(exercise.language.listing(exercise.reference).files.values()) or exercise.test_code
        own, wanted = _spelt_in_literals(language, source), _spelt_in_literals(language, reference)
        return bool(own - wanted and wanted - own) and (case.hidden or not str(result.run.value).isascii())
    case = exercise.kind.with_input(case, case.call) or case  # the reference's answer stands for the author's
    run, expected = _in_ascii(result.run), _in_ascii(result.expected)
    return not exercise.kind.judge(exercise.question_of(case).assignment, case, run, expected)


def _spelt_in_literals(language: Language, source: str) -> set[str]:
    literals = (token[0] for token in re.finditer(language.syntax, source) if token.lastgroup == "literal")
    return set(re.findall(NOT_ASCII, " ".join(literals)))


def _in_ascii(run: Run) -> Run:
    def moved(offset: int) -> int:
        return len(_masked(run.output.encode(errors="replace")[:offset].decode(errors="ignore")))

    return replace(
        with_values(run, lambda value: wire.decode(_masked(wire.encode(value)))),
        output=_masked(run.output),
        written=_masked(run.written),
        prompts=tuple((moved(offset), _masked(prompt)) for offset, prompt in run.prompts),
        opening=run.opening and moved(run.opening),
        outcomes=tuple(
            replace(step, value=wire.decode(_masked(wire.encode(step.value))), output=_masked(step.output))
            for step in run.outcomes
        ),
    )


def _masked(data: Any) -> Any:
    """Plain data with one mark in place of each run of characters outside ASCII."""
    if isinstance(data, str):
        return re.sub(NOT_ASCII, "\x1a", data)
    if isinstance(data, dict):
        return {key: _masked(value) for key, value in data.items()}
    return [_masked(item) for item in data] if isinstance(data, list) else data
