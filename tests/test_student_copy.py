import json
import os
import re
import shlex
import shutil
import zipfile
from pathlib import Path

import pytest
import yaml
from helpers import REFERENCE, SAMPLES, bundled, cli, codes, edited, grade_text, small_maze_assignment
from hypothesis import given, settings
from hypothesis import strategies as st

from grader import UsageError
from grader.assignment.document import Document
from grader.assignment.exercise import Exercise
from grader.assignment.writing import as_yaml
from grader.cli import main

SOLUTION = """
from tools import twice

def spread(items, scale):  # private remark
    if scale < 0:
        raise ValueError("negative")
    return {(item, twice(scale)) for item in items}, 10**30, float("nan")

def unannounced(n):
    return n
"""
FUNCTION = """
format: 1
kind: function
title: Spread
reference: ../private/solution.py
files: [../shared/tools.py]
plugins: [../shared/polite.py]
checks: [{name: polite}]
aliases: {unannounced: [other_name]}
cases:
  # 777001 is the tricky one
  - &sneaky {call: "spread({'a', 'b', 'c', 'd'}, 777001)", hidden: true, name: ambush}
  - {<<: *sneaky, call: "spread({'p', 'q', 'r', 's'}, 1)", hidden: false, name: set}
  - {call: "spread([], -1)", raises: ValueError}
  - {call: "spread([n], n)", generate: {seed: 777002, count: 3, values: {n: "int(0, 99)"}}, hidden: true}
  - {call: "spread([n], 2)", generate: {seed: 5, count: 2, values: {n: "int(0, 99)"}}}
  - {call: "spread([], 3)", hidden: true}
  - {call: "spread([], 3)"}
  - {call: unannounced(777003), hidden: true}
"""
POLITE = """
from grader import Check, Finding, hookimpl

@hookimpl
def grader_checks():
    return [Check("polite", lambda attempt, options: [Finding("rude", "Mind your words.")] * ("drat" in attempt.source))]
"""
KIND = """
from pathlib import Path
from grader import Assignment, Call, Case, Diagnosis, Kind, hookimpl

class Keys(Assignment, frozen=True, kw_only=True):
    draws: dict[str, list[int]]

class Echo(Kind):
    name, schema, template = "echo", Keys, Path(__file__).parent / "pages" / "echo.html"

    def cases(self, assignment):
        numbers = [(group, n) for group, each in assignment.draws.items() for n in each]
        return [Case(f"case {i}", Call(("echo",), (n,)), group == "exam") for i, (group, n) in enumerate(numbers)]

    def judge(self, assignment, case, run, expected):
        return {}

    def diagnose(self, attempt):
        return Diagnosis()

@hookimpl
def grader_kinds():
    return [Echo()]
"""


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def export(assignment, out="copy", *flags):
    return main(["bank", "export", str(assignment), "--for", "students", "--out", out, *flags])


def everything(folder):
    return "\n".join(file.read_text() for file in Path(folder).rglob("*") if file.is_file() and file.suffix != ".whl")


@pytest.fixture
def spread():
    shared = {"course/shared/tools.py": "def twice(n):\n    return 2 * n\n", "course/shared/polite.py": POLITE}
    write({"course/assignments/spread.yaml": FUNCTION, "course/private/solution.py": SOLUTION, **shared})
    original = Exercise(Path("course/assignments/spread.yaml"))
    assert export(original.file) == 0
    shutil.rmtree("course")
    return original


def test_the_copy_gives_nothing_away(spread):
    assert not re.search(r"77700\d|tricky|sneaky|ambush|private|solution\.py|twice\(scale", everything("copy"))
    assert "def unannounced(" in Path("copy/spread.py").read_text()


def test_the_copy_grades_like_the_original_on_the_public_cases(spread):
    copy = Exercise(Path("copy/spread.yaml"))
    assert [case.name for case in copy.cases] == [case.name for case in spread.cases if not case.hidden]
    right = grade_text(SOLUTION, copy)
    assert (right.passed, right.score, right.withheld) == (True, 110, 6)
    assert codes(grade_text(SOLUTION + "# drat", copy)) == ["rude"]
    for mistake in (("10**30", "10**30 + 1"), ("(item, twice(scale))", "item"), ("ValueError", "KeyError")):
        assert not grade_text(edited(SOLUTION, *mistake), copy).passed


def test_a_copy_works_in_another_process_after_windows_saved_it(spread):
    for file in (file for file in Path("copy").rglob("*") if file.is_file()):
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    Path("copy/spread.py").write_text(SOLUTION)
    done = cli("submit", "spread.py", "-a", "spread.yaml", cwd="copy", env=os.environ | {"PYTHONHASHSEED": "7"})
    assert done.returncode == 0
    for text in (done.stdout, Path("copy/spread-feedback.html").read_text()):
        assert "Hidden cases that are not in this result: 6" in text


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("spread.yaml", "[], 3", "[], 4"),
        ("spread.yaml", "kind: function", "kind: function\ntolerance: 1"),
        ("spread.expected.json", '"withheld": 6', '"withheld": 0'),
        ("spread.expected.json", "{", "["),
        ("spread.expected.json", None, None),
        ("tools.py", "2 * n", "3 * n"),
        ("plugins/polite.py", None, None),
    ],
)
def test_an_edited_copy_names_the_file(spread, name, old, new):
    file = Path("copy", name)
    file.write_text(edited(file.read_text(), old, new)) if old else file.unlink()
    with pytest.raises(UsageError, match=f"{name} is missing or was changed"):
        Exercise(Path("copy/spread.yaml"))


def test_a_copy_from_a_version_that_draws_other_cases_is_stale(monkeypatch):
    export(small_maze_assignment(cases="[{name: drawn, generate: {size: 4, seed: 1}}]"))
    monkeypatch.setattr("grader.kinds.maze.schema._generated", lambda assignment, *_: assignment.parse(["00/00"]))
    with pytest.raises(UsageError, match="another version"):
        Exercise(Path("copy/small.yaml"))


def test_the_maze_from_zip_to_trace(capsys):
    assert export("maze", "maze.zip") == 0
    with zipfile.ZipFile("maze.zip") as archive:
        assert archive.namelist()[:-1] == [
            "README.txt",
            *(f"maze.{end}" for end in ["expected.json", "ipynb", "ko.md", "md", "py", "svg", "yaml"]),
        ]
        archive.extractall()
    assert not any(case.hidden for case in Exercise(Path("maze.yaml")).cases)
    assert main(["start", "maze.yaml", "fresh.py"]) == 0
    assert Path("fresh.py").read_text() == Path("maze.py").read_text()
    assert main(["trace", str(SAMPLES / "correct_in_a_class.py"), "-a", "maze.yaml", "--case", "lecture"]) == 0
    capsys.readouterr()
    assert main(["submit", str(SAMPLES / "never_marks.py"), "-a", "maze.yaml", "--json"]) == 1
    report = json.loads(capsys.readouterr().out)
    assert report["findings"][0]["code"] == "missing-visited-mark"
    assert report["withheld_cases"] == sum(case.hidden for case in bundled("maze").cases) > 0
    assert main(shlex.split(report["rerun"])[1:]) == 1
    assert "(0,0)" in capsys.readouterr().out.replace(" ", "")


def test_own_input_is_traced_and_never_called_right(spread, capsys):
    Path("work.py").write_text("def spread(items, scale):\n    return 'made up'")
    main(["trace", "work.py", "-a", "copy/spread.yaml", "--input", "spread([1], 9)"])
    shown = capsys.readouterr().out
    assert "made up" in shown and "no reference" in shown
    assert "passes" not in shown and "expected" not in shown


def test_a_copy_is_never_mistaken_for_the_whole_assignment(capsys):
    export("maze")
    assert [main(["submit", "copy/maze.py"]), main(["batch", "copy", "-a", "copy/maze.yaml"])] == [2, 2]
    errors = capsys.readouterr().err
    assert "Add this to your command: -a" in errors and "is a student copy" in errors


def test_a_program():
    cases = "[{stdin: '1 2'}, {stdin: '777001 5', stdout: 777006, hidden: true}]"
    write({"add.yaml": f"{{format: 1, kind: program, title: Add, reference: r.py, cases: {cases}}}"})
    write({"r.py": "print(sum(map(int, input().split())))"})
    assert export("add.yaml") == 0
    assert "77700" not in everything("copy")
    copy = Exercise(Path("copy/add.yaml"))
    assert [grade_text(f"input(); print({n})", copy).passed for n in (3, 4)] == [True, False]


def test_a_plugins_kind_with_its_own_way_of_hiding_and_its_own_template():
    keys = "format: 1, kind: echo, title: Echo, reference: r.py, plugins: [lib/echo.py]"
    write({"echo.yaml": f"{{{keys}, draws: {{exam: [777001, 777002], practice: [1]}}}}", "lib/echo.py": KIND})
    write({"r.py": "def echo(n):\n    return n", "lib/pages/echo.html": "{% macro case(k, a, r) %}drawn{% endmacro %}"})
    assert export("echo.yaml") == 0
    shutil.rmtree("lib")
    assert yaml.safe_load(Path("copy/echo.yaml").read_text())["draws"] == {"practice": [1]}
    assert main(["submit", "r.py", "-a", "copy/echo.yaml"]) == 0
    assert re.search("case 2.*drawn", Path("r-feedback.html").read_text(), re.DOTALL)


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ("cases: [{call: f(3), hidden: true}]", "Every case is hidden"),
        ("recursion: true, cases: [{call: f(0)}, {call: f(3), hidden: true}]", "on the public cases alone"),
        ("files: [r.py], cases: [{call: f(3)}]", "r.py is the reference"),
    ],
)
def test_a_copy_that_would_harm_is_refused(capsys, keys, problem):
    write({"f.yaml": f"{{format: 1, kind: function, title: F, reference: r.py, {keys}}}"})
    write({"r.py": "def f(n):\n    return n and n + f(n - 1)"})
    assert export("f.yaml") == 2
    assert re.match(f"grade: f.yaml:1: .*{problem}", capsys.readouterr().err)
    assert not Path("copy").exists()


def test_nothing_is_overwritten_and_a_copy_is_no_original(capsys):
    file = small_maze_assignment()
    assert export(file) == 0
    assert [export(file), export(file, "solution.py"), export("copy/small.yaml", "again")] == [2, 2, 2]
    assert Path("solution.py").read_text() == REFERENCE
    assert re.findall("already exists|is a student copy", capsys.readouterr().err)[-1] == "is a student copy"


TRICKY = st.sampled_from(
    ["0010", "1:30", "no", "1e3", "=", "2020-01-01", " a\n", "a \n\n", "\ta\nb", "a\x85b\n", "a\r\n"]
)


@settings(max_examples=25)
@given(st.lists(TRICKY | st.text() | st.integers() | st.floats(allow_nan=False) | st.booleans() | st.none()))
def test_rewriting_the_yaml_keeps_every_value(values):
    Path("values.yaml").write_bytes(as_yaml({"values": values}).encode())
    assert Document(Path("values.yaml")).data == {"values": values}
