"""A score depends on the work: not on the order of the cases, nor on a guess at the file's encoding."""

from itertools import permutations

import pytest
from exercises import calls, exercise
from helpers import codes, grade_text

from grader import Submission
from grader.grading.grade import score_submission
from grader.grading.hints import explain
from grader.grading.redaction import redact

COUNT = "def count(n):\n    return n\n"


def scores_in_every_order(work, cases, keys=""):
    orders = [cases, cases[::-1]] if len(cases) > 3 else permutations(cases)
    return {grade_text(work, exercise(COUNT, keys + calls(*order))).score for order in orders}


def test_cases_that_overrun_leave_the_others_their_whole_budget():
    work = "def count(n):\n    done = 0\n    while done != n:\n        done += 1\n    return done\n"
    cases = ["count(-1)", "count(-2)", "count(-3)", "count(30000)"]
    assert scores_in_every_order(work, cases, "limits: {step_factor: 10}\n") == {25}


@pytest.mark.slow
def test_cases_that_run_out_of_time_leave_the_others_their_turn():
    work = "def count(n):\n    return n if n > 0 else sum(range(10**12))\n"
    cases = ["count(-1)", "count(-2)", "count(-3)", "count(-4)", "count(5)"]
    assert scores_in_every_order(work, cases, "limits: {seconds: 1}\n") == {20}


def test_limits_raise_the_ceiling_of_the_reference(monkeypatch):
    monkeypatch.setattr("grader.Budget.for_reference", classmethod(lambda budget: budget(1_000, 100)))
    reference = "def count(n):\n    return len([k for k in range(n)])\n"
    with pytest.raises(Exception, match="raise `step_factor`"):
        grade_text(COUNT, exercise(reference, calls("count(5000)")))
    assert grade_text(COUNT, exercise(reference, "limits: {step_factor: 5000}\n" + calls("count(5000)"))).score == 100


@pytest.mark.parametrize(("word", "encoding"), [("°C", "cp1252"), ("Привет", "cp1251"), ("表示", "shift_jis")])
@pytest.mark.parametrize("kind", ["function", "program", "tests"])
def test_an_answer_that_is_wrong_only_outside_ascii_is_blamed_on_the_encoding(word, encoding, kind):
    source = f"def label(n):\n    return f'{{n}} ' + '{word}'\n"
    keys = {"function": f"cases: [{{call: label(2), returns: 2 {word}}}]", "program": "cases: [stdin: 2]"}
    source += "print(label(input('Enter: ')))\n" if kind == "program" else ""
    test = f"from solution import label\ndef test_it():\n    assert label(2) == '2 {word}'\n"
    task = exercise(source, keys.get(kind, "tests: [test_it.py]"), kind, test_it_py=test)
    report = grade_text(source.encode(encoding), task)
    assert (codes(report), report.flag) == (["encoding"], "encoding")


def test_a_wrong_answer_in_another_encoding_is_still_a_wrong_answer():
    task = exercise("def label(n):\n    return f'{n} °C'\n", calls("label(2)"))
    report = grade_text("def label(n):\n    return f'{n + 1} °C'\n".encode("cp1252"), task)
    assert (codes(report), report.flag) == (["wrong-answer"], "")


@pytest.mark.parametrize("public", ["", "{call: label(0)}, "])
def test_only_staff_learn_that_a_hidden_answer_was_misread(public):
    reference = "def label(n):\n    return ['none', '°C', 'K'][n]\n"
    work = reference.replace("K", "F").encode("cp1252")
    flags, seen = [], []
    for hidden in (1, 2):
        task = exercise(reference, f"cases: [{public}{{call: label({hidden}), hidden: true}}]")
        submission = Submission("solution.py", work)
        report = explain(task, submission, score_submission(task, submission))
        flags.append(report.flag)
        seen.append(task.export("json", redact(report)))
    assert flags == ["encoding", ""] and seen[0] == seen[1]
