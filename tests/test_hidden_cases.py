"""Nothing of a hidden case reaches a student."""

import json
from pathlib import Path

import pytest
from exercises import exercise
from helpers import codes, grade_text
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import grader
from grader import Finding, Report
from grader.cli import main
from grader.grading import redaction
from grader.grading.redaction import redact
from grader.model.verdicts import Remark

MARKER = "Zq7731x"
ENDINGS = [
    "return secret", "return None", "return [secret] * 9", "print(secret); return 0", "return type(secret, (), {})()",
    "raise ValueError(secret)", "raise type(secret, (Exception,), {})()", "raise NotImplementedError(secret)",
    "raise PermissionError(secret)", "raise MemoryError(secret)", "raise RecursionError(secret)", "exit(secret)",
    "eval(secret)", "getattr(0, secret)", "__import__(secret)", "open('/' + secret, 'w')", "compile('(' + secret, secret, 'exec')",
    "exec(f'def g():\\n {secret} += 1\\ng()')", "exec(f'def {secret}(): 1 / 0\\n{secret}()')", "return work(secret)",
    "while secret: pass", "while True: print(secret * 999)", "import time; time.sleep(99)", "import os; os._exit(0)",
    "import os; os.abort()", "work(secret[1:] + secret[0]) if False else None", "return (secret for _ in iter(int, 1))",
    "return input(secret)", "bytearray(1 << 40)", "work()", "open('out.txt', 'w').write(secret); return 1",
]  # fmt: skip
PLUGIN = """
from grader import Check, Finding, hookimpl

def quote(attempt, options):
    for result in attempt.results:
        if not result.passed:
            text = repr((result.case, result.run))
            yield Finding("quoted", text, None, text, text, text, result.case.name, (text,), (text,))

@hookimpl
def grader_checks():
    return [Check("quote", quote)]
"""
RIGHT = "def work(secret):\n    return len(secret)\n"
SHAPES = {
    "call": ("function", "", f"cases: [call: work('a'), {{call: work('{MARKER}'), hidden: true}}]"),
    "named": ("function", "", f"cases: [call: work('a'), {{name: {MARKER}, call: work(str('{MARKER}')), hidden: true}}]"),
    "session": ("function", "", f"questions: [{{name: q, recursion: true, cases: [call: work('a'), {{session: \">>> work('{MARKER}')\", hidden: true}}]}}]"),
    "input": ("program", "print(work(input()))\n", f"cases: [stdin: a, {{stdin: {MARKER}, hidden: true}}]"),
    "file": ("program", "print(work(open('d').read()))\n", f"cases: [files: {{d: a}}, {{files: {{d: {MARKER}}}, hidden: true}}]"),
}  # fmt: skip


def student_outputs(shape, ending):
    kind, driver, keys = SHAPES[shape]
    task = exercise(RIGHT + driver, f"plugins: [quote.py]\nchecks: [name: quote]\nlimits: {{step_factor: 1}}\n{keys}", kind, quote_py=PLUGIN)  # fmt: skip
    whole = grade_text(f"def work(secret):\n    if secret == 'a':\n        return 1\n    {ending}\n{driver}", task)
    assert [result.passed for result in whole.results] == [True, False] and MARKER in repr(whole)
    report = redact(whole)
    return repr(report) + "".join(task.export(name, report) for name in task.registry.exporters)


@pytest.mark.parametrize("ending", ENDINGS)
def test_no_way_of_ending_a_call_shows_the_hidden_case(ending):
    assert MARKER not in student_outputs("call", ending)


@settings(max_examples=25)
@given(st.sampled_from(sorted(SHAPES)), st.sampled_from(ENDINGS))
def test_no_shape_of_case_shows_it_either(shape, ending):
    assert MARKER not in student_outputs(shape, ending)


def test_a_remark_on_a_hidden_case_is_left_out():
    whole = grade_text(RIGHT, exercise(RIGHT, SHAPES["call"][2]))
    report = redact(replace(whole, remarks=(Remark("slow", MARKER, 2, case=whole.results[1].case.name),)))
    assert report.remarks == () and MARKER not in repr(report)


def test_gradescope_keeps_the_autograders_log_from_students():
    task = exercise(RIGHT, SHAPES["call"][2])
    assert json.loads(task.export("gradescope", redact(grade_text(RIGHT, task))))["stdout_visibility"] == "hidden"


def test_a_field_that_is_added_later_is_private():
    whole = grade_text("def work(secret):\n    return 1\n", exercise(RIGHT, SHAPES["call"][2]))

    class Later(Report, frozen=True):
        extra: str = MARKER

    class LaterFinding(Finding, frozen=True):
        extra: str = MARKER

    later = Later(*(getattr(whole, name) for name in Report.__struct_fields__))
    report = redact(replace(later, findings=(*whole.findings, LaterFinding("code", "message"))))
    assert MARKER not in repr(report) and "notes" not in redaction.REPORT_FIELDS
    assert (report.findings[0].code, report.findings[0].title) == ("wrong-answer", "A hidden case shows a mistake")


READER = "def size(name):\n    return len(open(name).read())\n"


@pytest.mark.parametrize(
    "keys",
    [
        "cases: [{call: size('a.txt'), files: [a.txt]}, {call: size('b.txt'), files: [b.txt], hidden: true}]",
        "files: [a.txt, b.txt]\ncases: [call: size('a.txt'), {call: size('b.txt'), hidden: true}]",
    ],
    ids=["its own", "named by it alone"],
)
def test_a_hidden_cases_file_is_neither_handed_out_nor_readable_by_other_cases(keys):
    task = exercise(READER, keys, a_txt="open", b_txt=MARKER)
    assert grade_text(READER, task).passed
    snooping = grade_text("def size(name):\n    return open('b.txt').read()\n", task)
    assert codes(snooping)[0] == "exception" and MARKER not in repr(redact(snooping))
    assert main(["bank", "export", "task.yaml", "--for", "students", "--out", "copy"]) == 0
    assert not [
        file for file in Path("copy").iterdir() if MARKER.encode() in file.read_bytes() or b"b.txt" in file.read_bytes()
    ]
    assert grader.grade("solution.py", "copy/task.yaml").passed
