import json
from pathlib import Path

import jsonschema
import pytest
import yaml
from exercises import exercise
from helpers import ROOT, cli, codes, edited, grade_text

import grader
from grader import AssignmentError
from grader.assignment.exercise import Exercise
from grader.cli import main
from grader.grading.redaction import redact
from grader.i18n import speaking

RIGHT = """
def total(items):
    return items[0] + total(items[1:]) if items else 0

def largest(items):
    return max(items)

def power(base, n):
    return base * power(base, n - 1) if n else 1
"""
QUESTIONS = """
limits: {seconds: 1}
forbid: [sum]
questions:
  - name: total
    points: 4
    recursion: true
    cases:
      - {name: small, call: "total([1])"}
      - call: total([1, 2, 3, 4, 5, 6, 7, 8])
      - {call: "total([4242, 1])", hidden: true, weight: 2}
  - name: largest
    title: The largest
    statement: Find it.
    points: 3
    forbid: [sorted]
    cases:
      - {name: small, call: "largest([3])"}
      - call: largest([3, 9, 2])
  - name: power
    points: 3
    recursion: true
    cases: [call: "power(2, 0)", call: "power(2, 9)", call: "power(3, 8)", call: "power(5, 3)"]
"""


@pytest.fixture
def task():
    return exercise(RIGHT, QUESTIONS)


def scores(report):
    return {each.name: each.score for each in report.criteria}


def causes(report):
    return [(finding.question, finding.code) for finding in report.findings]


def test_the_maximum_is_the_sum_and_each_question_is_one_criterion(task):
    report = grade_text(RIGHT, task)
    assert (report.passed, report.score, report.max_score) == (True, 10, 10)
    assert [(each.name, each.title, each.max_score) for each in report.criteria] == [("total", "total", 4), ("largest", "The largest", 3), ("power", "power", 3)]  # fmt: skip
    assert "The largest: Find it." in report.statement


@pytest.mark.parametrize(
    ("old", "new", "lost", "cause"),
    [
        ("def total(", "def other(", {"total": 0}, ("total", "function-missing")),
        ("return base * power(base, n - 1) if n else 1", "return base ** n", {"power": 2.55}, ("power", "not-recursive")),
        ("return items[0] + total(items[1:]) if items else 0", "import time; time.sleep(9)", {"total": 0}, ("total", "timeout")),
        ("max(items)", "sorted(items)[-1]", {"largest": 0}, ("largest", "forbidden-call")),
        ("max(items)", "max(items) + sum([])", {"largest": 0}, ("largest", "forbidden-call")),
        ("return max(items)", "pass", {"largest": 0}, ("largest", "not-implemented")),
        ("items[0] +", "items[0] % 1000 +", {"total": 2.3}, ("total", "wrong-answer")),
    ],
)  # fmt: skip
def test_a_fault_costs_only_its_own_question(task, old, new, lost, cause):
    report = grade_text(edited(RIGHT, old, new), task)
    assert scores(report) == {"total": 4, "largest": 3, "power": 3} | lost
    assert causes(report)[0] == cause and {question for question, _code in causes(report)} == {cause[0]}


@pytest.mark.slow
def test_one_function_that_hangs_costs_only_its_own_cases():
    right = "def f(n): return n\ndef g(n): return n + 1\n"
    task = exercise(right, "limits: {seconds: 1}\ncases: [call: f(1), call: f(2), call: f(3), call: f(4), call: g(1)]")
    report = grade_text(edited(right, "return n\n", "return sum(range(10**12))\n"), task)
    assert (report.score, codes(report)) == (20, ["timeout"])


def test_every_output_has_the_cause_of_each_question(task):
    report = redact(grade_text(edited(RIGHT, "else 0", "else 1", "max(", "min("), task))
    data = json.loads(task.export("json", report))
    assert [each["question"] for each in data["findings"]] == ["total", "largest"]
    assert [case["name"] for case in data["cases"] if "small" in case["name"]] == ["small", "largest: small"]
    for name in ("text", "html"):
        text = task.export(name, report)
        assert text.count("The largest 1.5/3") >= 1 and "largest([3, 9, 2])" in text and "total([" in text
    tests = json.loads(task.export("gradescope", report))["tests"]
    assert ["output" in each for each in tests[:3]] == [True, True, False] and "largest([3, 9" in tests[1]["output"]


def test_a_syntax_error_is_told_once(task):
    report = grade_text("def total(:", task)
    assert causes(report) == [(name, "syntax-error") for name in ("total", "largest", "power")]
    assert task.export("text", report).count("[syntax-error]") == 1


def test_one_question_can_be_run_and_traced(task, capsys):
    Path("work.py").write_text("def largest(items):\n    return max(items)\n")
    done = cli("submit", "work.py", "-a", task.file, "-q", "Largest", "--json")
    assert (done.returncode, json.loads(done.stdout)["max_score"]) == (0, 3)
    assert main(["trace", "work.py", "-a", str(task.file), "--input", "largest([5, 7])"]) == 0
    assert main(["submit", "work.py", "-a", str(task.file), "-q", "nope"]) == 2
    assert "largest, power, total" in capsys.readouterr().err
    assert main(["submit", "work.py", "-a", str(task.file), "-q", "lagest"]) == 2
    assert "Did you mean `largest`?" in capsys.readouterr().err


def test_a_named_check_takes_its_points_inside_the_question():
    plugin = ROOT / "examples/depth-plugin/grader_depth.py"
    checks = "    checks: [{name: max-depth, points: 1, options: {calls: 3}}]\n"
    task = exercise(RIGHT, f"plugins: ['{plugin}']" + QUESTIONS + checks)
    report = grade_text(RIGHT, task)
    assert (report.max_score, scores(report)["power"], causes(report)) == (10, 2, [("power", "too-deep")])


def test_the_public_part_grades_as_the_student_copy_does(task):
    assert main(["bank", "export", str(task.file), "--for", "students", "--out", "copy"]) == 0
    assert not any("4242" in file.read_text() for file in Path("copy").iterdir() if file.suffix != ".whl")
    Path("work.py").write_text(wrong := edited(RIGHT, "max(", "min(", "items[0] +", "items[0] % 1000 +"))
    copy, public = grader.grade("work.py", "copy/task.yaml"), grade_text(wrong, task.public())
    assert (copy.score, copy.withheld) == (public.score, public.withheld) == (8.5, 1)
    for whole in Exercise(Path("copy/task.yaml")), task.public():
        assert [whole.only(name).withheld for name in ("total", "largest")] == [1, 0]


def test_a_question_with_only_hidden_cases_is_left_out_of_the_student_copy():
    exercise(RIGHT, edited(QUESTIONS, '[call: "power(2, 0)", call: "power(2, 9)", call: "power(3, 8)", call: "power(5, 3)"]', '[{call: "power(7171, 9)", hidden: true}]'))  # fmt: skip
    assert main(["bank", "export", "task.yaml", "--for", "students", "--out", "copy"]) == 0
    assert [question.name for question in Exercise(Path("copy/task.yaml")).questions] == ["total", "largest"]
    assert not any("7171" in file.read_text() for file in Path("copy").iterdir() if file.suffix != ".whl")


def test_the_json_schema_takes_questions(task):
    schema, data = json.loads((ROOT / "assignment.schema.json").read_text()), yaml.safe_load(task.file.read_text())
    jsonschema.validate(data, schema)
    data["questions"][0]["recursoin"] = True
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(data, schema)


@pytest.mark.parametrize(
    ("old", "new", "at", "words"),
    [
        ("name: power", "name: total # here", "# here", "Two questions"),
        ("forbid: [sorted]", "forbd: [sorted]", "forbd", "Did you mean `forbid`"),
        ("call: largest([3, 9, 2])", "call: largest([3, 9, 2)", "9, 2)", "Cannot read"),
        ("forbid: [sorted]", "given: tree.py", "given", "whole assignment"),
        ("forbid: [sum]", "points: 20", "points: 20", "add up to 10"),
        ("forbid: [sum]", "cases: [call: f(1)]", "f(1)", "under its question"),
        ("forbid: [sum]", "order: sideways", "sideways", "must be"),
        ("forbid: [sorted]", "checks: [{name: recursion, points: 3}]", "checks:", "take all 3"),
    ],
)
def test_a_mistake_in_a_question_gets_its_line(old, new, at, words):
    with pytest.raises(AssignmentError, match=words) as caught:
        exercise(RIGHT, edited(QUESTIONS, old, new))
    assert at in caught.value.file.read_text().splitlines()[caught.value.line - 1]


@pytest.mark.parametrize(
    "keys",
    ["cases: 3", "points: 0\ncases: [call: f(1)]", "cases: [call: f(1)]\nordre: any", "cases: [cal: f(1)", "forbid: ['a b']\ncases: [call: f(1)]", "cases: [call: g(1)]"],
)  # fmt: skip
def test_a_mistake_in_an_assignment_is_told_in_korean_too(keys):
    with speaking("ko"), pytest.raises(AssignmentError, match=r"task.yaml:\d+: .*[가-힣]"):
        _ = exercise("def f(n): return n", keys).expected
