import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from helpers import ROOT, cli

from grader.bank.checker import Checker
from grader.bank.mutation import Mutation
from grader.cli import main

REFERENCE = "def fact(n):\n    if n <= 1:\n        return 1\n    return n * fact(n - 1)\n"
CASES = "[{call: fact(0)}, {call: fact(5)}, {call: fact(3), hidden: true}, {call: fact(12), hidden: true}]"
QUOTING_CHECK = """
from grader import Check, Finding, hookimpl

def quote(attempt, options):
    for result in attempt.results:
        if not result.passed:
            yield Finding("missed", f"You missed {%s}")

@hookimpl
def grader_checks():
    return [Check("quote", quote)]
"""


def bank(extra="", cases=CASES, reference=REFERENCE, samples=None, kind="function", name="fact"):
    files = {
        f"assignments/{name}.yaml": f"format: 1\nkind: {kind}\ntitle: T\ncases: {cases}\n{extra}",
        f"reference/{name}.py": reference,
        **{f"submissions/{name}/{file}": text for file, text in (samples or {}).items()},
    }
    for path, text in files.items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(text, encoding="utf-8")
    return Checker(Path(f"assignments/{name}.yaml"))


def test_a_sound_bank_shows_its_harmless_survivors_and_passes_the_example_workflow():
    bank(samples={"good.py": REFERENCE, "expected.yaml": "good.py: passes"})
    steps = yaml.safe_load((ROOT / "examples/check-bank.yml").read_text())["jobs"]["check"]["steps"]
    done = cli(*steps[-1]["run"].split()[1:])
    assert done.returncode == 0, done.stdout
    assert "1 sample," in done.stdout and "Sound: 1 of 1" in done.stdout
    assert "-    if n <= 1:\n      +    if n < 1:" in done.stdout


def test_progress_is_shown_in_a_terminal_and_nowhere_else(monkeypatch, capsys):
    bank()
    assert cli("bank", "check").stderr == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert main(["bank", "check"]) == 0
    assert "0/2" in capsys.readouterr().err


def test_one_bad_file_gets_its_line_and_hides_no_other():
    bank("recursoin: true", name="bad")
    bank(cases="[{call: fact(1)}]", name="weak")
    done = cli("bank", "check")
    assert done.returncode == 2
    assert done.stdout.count("bad.yaml:5: Unknown key `recursoin`") == 1
    assert done.stdout.rindex("Problem: A wrong mutant gets full marks") < done.stdout.index("Note: ")
    assert cli("bank", "check", "assignments/weak.yaml").returncode == 1


def test_a_folder_with_no_assignment_is_no_pass():
    done = cli("bank", "check", ".")
    assert (done.returncode, "There is no assignment" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"cases": "[{call: fact(3), returns: 7}]"}, "The reference fails the case `fact(3)`"),
        ({"extra": "forbid: [max]", "reference": "def fact(n): return max(n, 1)"}, "gets `forbidden-call`"),
        ({"reference": "import time\ndef fact(n): return time.time_ns()"}, "is not the same twice"),
        ({"extra": "stub: 'def fact(n:'"}, "stub does not load"),
        ({"extra": "stub: 'def fakt(n): pass'"}, "stub does not load"),
        ({"extra": "stub: 'from math import factorial as fact'"}, "stub gets full marks"),
        (
            {"extra": "statement: {en: Hello, ko: '예: fact( 12 )'}"},
            "`fact(12)` appears in the title, statement or stub",
        ),
        ({"extra": 'stub: "def fact(n): pass  # try fact(12)"'}, "`fact(12)` appears in the title, statement or stub"),
        ({"cases": "[{call: fact(4)}, {call: fact(4), hidden: true}]"}, "has the input of the public case"),
    ],
)
def test_an_unsound_assignment_fails(options, problem):
    outcome = bank(**options).basics()
    assert outcome.status == 1
    assert problem in "\n".join(outcome.problems)


def test_a_hidden_grid_in_the_statement_is_found_in_any_layout():
    cases = "[{name: a, grid: 00/00}, {name: b, hidden: true, grid: 00100/10101/00100/11111/00000}]"
    statement = "statement: 'Try {{0,0,1,0,0}, {1,0,1,0,1}, {0,0,1,0,0}, {1,1,1,1,1}, {0,0,0,0,0}}'"
    outcome = bank(statement, cases, (ROOT / "reference/maze.py").read_text(), kind="maze").basics()
    assert ["`b` appears" in problem for problem in outcome.problems] == [True]


@pytest.mark.parametrize(("case", "leaks"), [("attempt.assignment.cases", True), ("result.case.name", False)])
def test_a_plugin_that_quotes_a_hidden_case_is_found(case, leaks):
    checker = bank("plugins: [../quote.py]\nchecks: [{name: quote}]")
    Path("quote.py").write_text(QUOTING_CHECK % case)
    problems = checker.basics().problems
    assert ["`fact(12)` appears in the student's report" in problem for problem in problems] == [True] * leaks


@pytest.mark.parametrize(
    ("labels", "status", "problem"),
    [
        ("\ufeffwork.py: {finding: exception, line: 2}\r\n", 0, ""),
        ("work.py: passes", 1, "should pass, but it gets `exception` at line 2"),
        ("work.py: {finding: exception, line: 1}", 1, "should get `exception` at line 1"),
        ("work.py: {finding: timeout}", 1, "should get `timeout`"),
        ("# none yet", 1, "work.py: {finding: exception}"),
        ("\nwork.py: exception", 2, "expected.yaml:2: Label work.py either"),
        ("\nwork.py: {findng: exception}", 2, "expected.yaml:2: Unknown key `findng`"),
        ("work.py: passes\ngone.py: passes", 2, "expected.yaml:2: There is no sample gone.py"),
    ],
)
def test_a_sample_is_held_to_its_label(labels, status, problem):
    outcome = bank(samples={"work.py": "def fact(n):\n    return n / 0\n", "expected.yaml": labels}).sample("work.py")
    assert outcome.status == status
    assert problem in "\n".join(outcome.problems)


def test_the_helper_file_of_a_sample_needs_no_label():
    samples = {
        "work.py": "from tools import fact",
        "tools.py": REFERENCE,
        "stray.py": "",
        "expected.yaml": "work.py: passes",
    }
    assert bank(samples=samples).sample_names() == ["stray.py", "work.py"]


@pytest.mark.parametrize(
    ("options", "change", "catcher"),
    [
        ({"cases": "[{call: fact(4)}]"}, "+    if n == 1:", "fact(0)"),
        ({"cases": "[{call: 'fact(choice(0, 4, 4, 4, 4, 4))', generate: {seed: 1}}]"}, "+    if n == 1:", "fact(0)"),
        (
            {"cases": "[{call: f(3)}]", "reference": "def f(n):\n    if n < 0:\n        return -n\n    return n"},
            "+        return n",
            "f(-",
        ),
        (
            {"cases": "[{stdin: 2}]", "reference": "print(int(input()) * 2)", "kind": "program"},
            "+print(int(input()) + 2)",
            "input: ",
        ),
    ],
)
def test_a_wrong_survivor_comes_with_its_diff_and_an_input(options, change, catcher):
    outcome = bank(**options).mutants()
    assert outcome.status == 1
    assert any(f"{change}\n" in problem and catcher in problem for problem in outcome.problems), outcome.problems


def test_the_references_copies_of_the_given_code_are_not_mutated():
    given = "class Box:\n    def __init__(self, n):\n        self.n = n + 1\n\ndef half(n):\n    return n // 2\n\n"
    Path("given.py").write_text(given)
    mutants = Mutation(bank("given: [../given.py]", reference=given + REFERENCE).exercise).mutants
    assert mutants and all(each.source.decode().startswith(given) for each in mutants)


def test_a_difference_outside_the_exercise_fails_nothing():
    """On a sorted list the last item is the largest."""
    reference = "def top(xs):\n    return max(xs[0], xs[-1]) if xs[0] > xs[-1] else xs[-1]"
    outcome = bank(cases="[{call: 'top([1, 4, 6])'}, {call: 'top([2])'}]", reference=reference).mutants()
    assert outcome.problems == []
    assert any("unlike the cases" in note for note in outcome.notes)


def test_pytest_gets_an_item_for_each_assignment_and_sample():
    bank(
        samples={"good.py": REFERENCE, "bad.py": "", "left.py": "", "expected.yaml": "good.py: passes\nbad.py: passes"}
    )
    arguments = ["--grade-bank", ".", "-k", "not left", "--junitxml", "out.xml"]
    assert subprocess.run([sys.executable, "-m", "pytest", *arguments], capture_output=True).returncode == 1
    cases = ElementTree.parse("out.xml").iter("testcase")
    failed = {case.get("name"): case.find("failure") is not None for case in cases}
    assert failed == {"fact": False, "fact[bad.py]": True, "fact[good.py]": False}


def test_pytest_is_left_alone_unless_it_asks():
    bank()
    Path("test_own.py").write_text(
        "import sys\ndef test_own():\n"
        "    assert {name for name in sys.modules if name.startswith('grader.')} == {'grader.bank', 'grader.bank.pytest_plugin'}"
    )
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], capture_output=True, text=True)
    assert (done.returncode, "1 passed" in done.stdout) == (0, True), done.stdout


def test_no_worker_outlives_a_killed_check():
    for name in ("factorial", "trees"):
        assignment = yaml.safe_load((ROOT / "assignments" / f"{name}.yaml").read_text("utf-8"))
        given = [str(ROOT / "assignments" / file) for file in assignment.get("given", [])]
        assignment |= {"reference": str(ROOT / "reference" / f"{name}.py"), "given": given}
        Path(f"{name}.yaml").write_text(yaml.safe_dump(assignment))
    command = [sys.executable, "-u", "-m", "grader", "bank", "check", "."]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as check:
        assert any(line.startswith("ok") for line in check.stdout)
        check.kill()
        # Each worker holds the pipe open for as long as it lives.
        assert "Sound" not in check.communicate(timeout=60)[0]
