"""Fixes that are learnt from correct solutions, and that a classmate's work reaches no other student."""

import json
from pathlib import Path

import pytest
from classes import write_class
from exercises import calls, exercise
from helpers import grade_text
from msgspec.structs import replace
from serving import served, write_served_course

from grader.cli import main
from grader.explain.alignment import align, functions_of
from grader.explain.differences import differences
from grader.grading.grade import score_submission
from grader.grading.hints import explain
from grader.grading.redaction import redact
from grader.model.project import Submission
from grader.records import classmates, results

pytestmark = pytest.mark.usefixtures("search_for_fixes")

REFERENCE = "def total(xs):\n    return sum(abs(x) for x in xs)\n"
CASES = calls("total([1, -5, 3])", "total([])", "total([-9, 2, 7, -7])", "total([4, 0])")
CLASSMATE = """\
def total(zebra_list):
    zebra_sum = 0
    for zebra in zebra_list:
        zebra_sign = 1 - 2 * (zebra + 918273 < 918273)
        zebra_sum += zebra * zebra_sign
    return zebra_sum
"""
WRONG = """\
def total(numbers):
    result = 0
    for number in numbers:
        sign = 31 % (number * number + 7)
        result += number * sign
    return result
"""
MARKS = ("zebra", "918273")


def explained(source, task, *classmates, name="work.py"):
    work = Submission(name, source.encode())
    return explain(task, work, score_submission(task, work), [Submission(name, text.encode()) for text in classmates])


def leaks(text):
    return [mark for mark in MARKS if mark in text]


@pytest.fixture
def only_a_classmate_helps(monkeypatch):
    monkeypatch.setattr("grader.languages.python.plugin.Python.edits", lambda *_: ())


@pytest.mark.usefixtures("only_a_classmate_helps")
@pytest.mark.parametrize("hints", ["line", "fix"])
def test_a_classmates_line_mends_the_work_and_only_staff_see_it(hints):
    task = exercise(REFERENCE, f"hints: {hints}\n" + CASES)
    assert not explained(WRONG, task).findings[0].fix
    report = explained(WRONG, task, CLASSMATE)
    fix, shown = report.findings[0].fix, redact(report)
    assert "sign = 1 - 2 * (number + 918273 < 918273)" in fix.source
    assert grade_text(fix.source, task).passed
    assert json.loads(task.export("json", shown))["findings"][0]["fix"] == {
        "lines": [4],
        "kinds": ["expression"],
        "file": "work.py",
    } | ({"borrowed": True} if hints == "fix" else {})
    assert ("because it comes from a classmate" in task.export("html", shown)) == (hints == "fix")
    assert "because it comes from a classmate" not in task.export("html", report)
    assert (shown.example.wrong_moment, shown.example.evidence) == (None, "")
    assert leaks(repr(shown) + "".join(task.export(name, shown) for name in task.registry.exporters)) == []


def test_a_general_edit_that_is_as_small_is_preferred():
    wrong = CLASSMATE.replace("zebra + 918273 < 918273", "zebra < 5").replace("zebra", "n")
    shown = redact(explained(wrong, exercise(REFERENCE, "hints: fix\n" + CASES), CLASSMATE))
    assert shown.findings[0].fix.lines == (4,)
    assert shown.findings[0].fix.source
    assert leaks(repr(shown)) == []


@pytest.mark.usefixtures("only_a_classmate_helps")
def test_the_instructors_correct_samples_teach_too_and_may_be_shown():
    write_class({"task/expected.yaml": "good.py: passes\n", "task/good.py": CLASSMATE}, "submissions")
    shown = redact(explained(WRONG, exercise(REFERENCE, "hints: fix\n" + CASES)))
    assert "(number + 918273 < 918273)" in shown.findings[0].fix.source


def test_a_batch_learns_from_its_class_alike_on_every_run():
    exercise(REFERENCE, "hints: fix\n" + CASES)
    wrong = WRONG.replace("result += number * sign", "result += sign * number")
    write_class({"ann/work.py": wrong, "bob/work.py": CLASSMATE, "cy/work.py": REFERENCE})
    pages = []
    for out, workers in (("one", "1"), ("two", "2")):
        assert main(["batch", "class", "-a", "task.yaml", "--out", out, "-j", workers]) == 0
        found = {file.relative_to(out): file.read_text("utf-8") for file in Path(out).rglob("*ann*.html")}
        pages.append({path: text for path, text in found.items() if not leaks(text)})
        assert len(found) == 2
    [(path, page)] = pages[0].items()
    assert path.parts[0] == "feedback"
    assert "On line 4" in page
    assert pages[0] == pages[1]


def test_the_site_learns_from_work_that_was_handed_in():
    course = write_served_course()
    exercise(REFERENCE, "hints: fix\n" + CASES).file.replace("double.yaml")
    with served(course) as site:
        for student, source in (("ben", CLASSMATE), ("ana", WRONG)):
            site.visit(student).hand_in(source)
            site.grade()
        attempt = site.attempts()[-1]
        assert "918273" in attempt.verdict.findings[0].fix.source
        with site.store.reading() as db:
            stored = results.feedback(db, attempt.id)
        assert leaks(repr([stored("page"), stored("public_page")])) == []


def test_java_is_aligned_by_the_same_rules():
    code = (
        "public class Work {{\n  public static int total(int[] {0}) {{\n    int {1} = 0;\n    for (int {2} : {0})\n    {{\n"
        "{3}      {1} += {2};\n    }}\n    return {1};\n  }}\n}}\n"
    )
    turn = "      if (zebra + 918273 < 918273) {\n        zebra = 0 - zebra;\n      }\n"
    task = exercise(REFERENCE, "types: {total: {parameters: {xs: 'int[]'}, returns: int}}\n" + CASES)
    right = code.format("zebras", "sum", "zebra", turn)
    report = explained(code.format("xs", "s", "x", ""), task, right, name="Work.java")
    assert grade_text(report.findings[0].fix.source, task, "Work.java").passed
    assert leaks(repr(redact(replace(report, hints="fix")))) == []


def test_an_else_if_is_aligned_with_an_if():
    java = exercise(REFERENCE, CASES).registry.languages["java"]
    code = "class A {{\n  int f(int n) {{\n    if (n == 0) {{\n      n = 5;\n    }} {} {{\n      n = 1;\n    }}\n    return n;\n  }}\n}}\n"
    own, other = (functions_of(java, code.format(head))[-1] for head in ("else if (n > 3)", "if (n < 3)"))
    assert [edit.text for edit in differences(align(own, other))] == ["else if (n < 3)"]


@pytest.mark.usefixtures("only_a_classmate_helps")
def test_the_needed_differences_are_found_among_many():
    code = "def total(xs):\n" + "".join(f"    v{n} = {{}}\n" for n in range(12)) + "    return v1 * v5 * v9 + len(xs)\n"
    right, wrong = code.format(*range(12)), code.format(*range(20, 32))
    assert explained(wrong, exercise(right, CASES)).findings[0].fix.lines == (3, 7, 11)


def test_a_learnt_line_prints_in_the_students_own_way():
    python = exercise(REFERENCE, CASES).language
    own, other = (
        functions_of(python, source)[0]
        for source in ('def f(n):\n    say("%d\\n", 1)\n', 'def f(n):\n    say("\\n%d", 1)\n    say("\\n%d", n)\n')
    )
    assert [edit.text.strip() for edit in differences(align(own, other))] == ['say("%d\\n", n)']


def test_one_long_solution_does_not_keep_the_others_out(monkeypatch):
    monkeypatch.setattr(classmates, "MOST_BYTES", len(CLASSMATE) + 10)
    course = write_served_course()
    exercise(REFERENCE, CASES).file.replace("double.yaml")
    with served(course) as site:
        for source in (CLASSMATE, *(CLASSMATE + f"# {n}" * 20 + "\n" for n in range(4))):
            site.visit("ben").hand_in(source)
        site.grade()
        with site.store.reading() as db:
            assert [work.source.decode() for work in classmates.correct_work(db, "double")] == [CLASSMATE]
