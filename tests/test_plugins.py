import json
import os
from pathlib import Path

import pytest
from helpers import REFERENCE, cli, codes, grade_text, small_maze_assignment, starting_with

from grader import AssignmentError
from grader.assignment.exercise import Exercise
from grader.cli import main

PLUGIN = """
import msgspec
from grader import Check, Finding, hookimpl

class Options(msgspec.Struct, forbid_unknown_fields=True):
    word: str

def quiet(attempt, options):
    for result in attempt.results:
        if options.word in attempt.source and result.run.output:
            yield Finding("noisy", f"Printed {result.run.output[:9]}", case=result.case.name)
            return

@hookimpl
def grader_checks():
    return [Check("quiet", quiet, options=Options)]
"""
USE = "checks:\n  - {name: quiet, points: 20, options: {word: print}}\n"


def with_plugin(plugin=PLUGIN, use=USE, **options):
    Path("extra.py").write_text(plugin)
    return small_maze_assignment("plugins: [extra.py]\n" + use, **options)


def test_a_check_beside_the_assignment_takes_options_and_points():
    exercise = Exercise(with_plugin())
    clean, noisy = grade_text(REFERENCE, exercise), grade_text(starting_with("print(x)"), exercise)
    assert (clean.score, clean.max_score, clean.passed) == (120, 120, True)
    assert (noisy.score, codes(noisy)) == (100, ["noisy"])


def test_a_required_check_takes_the_whole_score():
    exercise = Exercise(with_plugin(use=USE.replace("points: 20", "required: true")))
    assert grade_text(starting_with("print(x)"), exercise).score == 0


def test_bad_options_are_the_assignments_mistake():
    with pytest.raises(AssignmentError, match=r"small\.yaml:8: Unknown key `wrod`"):
        Exercise(with_plugin(use=USE.replace("word", "wrod")))


def test_a_finding_from_a_hidden_case_is_redacted():
    file = with_plugin(cases='[{name: a, grid: "0"}, {name: secret-name, hidden: true, grid: "00/00"}]')
    Path("work.py").write_text(starting_with("N > 1 and print('lea' + 'ked')"))
    done = cli("submit", "work.py", "-a", file, "--json")
    assert json.loads(done.stdout)["findings"][0]["code"] == "hidden-rule"
    for text in (done.stdout, Path("work-feedback.html").read_text()):
        assert "leaked" not in text and "secret-name" not in text


@pytest.mark.parametrize(
    "plugin",
    [
        PLUGIN.replace("    for result", "    1 / 0\n    for result"),
        PLUGIN.replace("    for result", "    raise SystemExit(0)\n    for result"),
        PLUGIN.replace("    for result", "    yield 'text'\n    for result"),
        PLUGIN.replace("grader_checks", "grader_chekcs"),
        "import absent_module",
    ],
    ids=["raises", "exits", "yields no finding", "misspelt hook", "fails to load"],
)
def test_a_broken_plugin_is_a_fault_never_a_score(plugin):
    done = cli("submit", "solution.py", "-a", with_plugin(plugin), "--json")
    assert (done.returncode, set(json.loads(done.stdout))) == (3, {"format", "error"})
    assert "Traceback" not in done.stderr


def test_an_installed_plugin_counts_only_when_named(tmp_path):
    info = tmp_path / "site" / "extra-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Name: extra\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[grader]\nextra = installed_extra\n")
    (info.parent / "installed_extra.py").write_text(PLUGIN)
    Path("work.py").write_text(starting_with("print(x)"))
    environment = os.environ | {"PYTHONPATH": str(info.parent)}
    assert cli("submit", "work.py", "-a", small_maze_assignment(), env=environment).returncode == 0
    assert "noisy" in cli("submit", "work.py", "-a", small_maze_assignment(USE), env=environment).stdout


PLAIN_KIND = """
from grader import Call, Case, Check, Diagnosis, Example, Finding, Kind, Assignment, hookimpl

class Echo(Kind):
    name, schema = "echo", Assignment
    lessons = {"off": ("It is off", "The idea.", "The step."), "fraction": ("Not whole", "", "")}

    def cases(self, assignment):
        return [Case(f"echo({n})", Call(("echo",), (n,)), hidden=n == 3) for n in (1, 2, 3)]

    def judge(self, assignment, case, run, expected):
        return {} if run.value == expected.value else {"answer": "Not the same."}

    def diagnose(self, attempt):
        for each in attempt.results:
            if not each.passed:
                return Diagnosis((Finding("off", each.faults["answer"], case=each.case.name),), Example(each))
        return Diagnosis()

def whole(attempt, options):
    return [Finding("fraction", "A float.", case=r.case.name) for r in attempt.results if type(r.run.value) is float]

@hookimpl
def grader_kinds():
    return [Echo()]

@hookimpl
def grader_checks():
    return [Check("whole", whole)]
"""


@pytest.mark.parametrize(
    ("answer", "once", "never"),
    [
        ("0", ["It is off [off]", "Not the same.", "The step."], "hidden"),
        ("min(n, 2)", ["A hidden case fails", "Read the task again"], "--input"),
        ("2.0 if n == 2 else n", ["Not whole [fraction]", "--case"], "echo(1)"),
        ("3.0 if n == 3 else n", ["[hidden-rule]", "breaks a rule"], "Trace it"),
    ],
)
def test_a_plain_kind_gets_its_lessons_and_only_advice_that_works(answer, once, never, capsys):
    Path("extra.py").write_text(PLAIN_KIND)
    Path("echo.py").write_text("def echo(n):\n    return n\n")
    keys = "reference: echo.py\nplugins: [extra.py]\nchecks: [{name: whole, points: 5}]\n"
    Path("echo.yaml").write_text("format: 1\nkind: echo\ntitle: Echo\n" + keys)
    Path("work.py").write_text(f"def echo(n):\n    return {answer}\n")
    assert main(["submit", "work.py", "-a", "echo.yaml"]) == 1
    printed = capsys.readouterr().out.partition("Feedback page")[0]
    assert [printed.count(text) for text in once] == [1] * len(once) and never not in printed
    assert Path("work-feedback.html").read_text("utf-8").partition("</section>")[0].count("Not the same.") <= 1
