"""`grade bank new` on what was written for okpy, otter, nbgrader, Gradescope and JUnit."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import codes, need
from java_helpers import JUNIT4
from suites import write

from grader import grade
from grader.assignment.exercise import Exercise
from grader.bank.data_files import outputs
from grader.cli import main

MARKER = "Zq7731x"


def new(capsys, *arguments, status=0):
    assert main(["bank", "new", "hw", "--from", *arguments]) == status
    printed = capsys.readouterr()
    return printed.out + printed.err


def points(file):
    return {each.name: (each.score, each.max_score) for each in grade(file, "assignments/hw.yaml").criteria}


def notebook(path, *cells, **metadata):
    """A cell is its code, or that with nbgrader's marks and perhaps its type."""
    full = [(each, {}, "code") if isinstance(each, str) else (*each, "code")[:3] for each in cells]
    rows = [{"cell_type": kind, "source": text, "metadata": {"nbgrader": marks}} for text, marks, kind in full]
    write(".", {path: json.dumps({"cells": rows, "metadata": metadata})})
    return path


def student_copy():
    assert main(["bank", "export", "assignments/hw.yaml", "--for", "students", "--out", "copy"]) == 0
    return "".join(file.read_text() for file in Path("copy").rglob("*") if file.suffix not in ("", ".whl"))


HALF = '''
def half(n):
    """
    >>> half(4)
    2
    """
    print("DEBUG:", n)
    if n % 2:
        raise ValueError("odd")
    return n // 2
'''


def test_okpy_keeps_its_points_setup_and_way_of_comparing_and_lists_the_rest(capsys):
    cases = [{"code": ">>> half(EIGHT)\n4"}, {"code": ">>> half(3)\nValueError", "hidden": True}]
    cases += [{"code": ">>> half(2)\nabc123\n# locked", "locked": True}, {"code": ">>> half(2)\n7"}]
    suites = [{"type": "doctest", "setup": ">>> from lab import *\n>>> from given import EIGHT", "cases": cases}]
    spec = {"name": "Q", "points": 3, "suites": [*suites, {"type": "concept", "cases": [{"question": "?"}]}]}
    config = {"src": ["lab.py"], "tests": {"lab.py": "doctest", "tests/*.py": "ok_test"}}
    write(
        "ok", {"lab.py": HALF, "given.py": "EIGHT = 8", "lab.ok": json.dumps(config), "tests/q1.py": f"test = {spec}"}
    )
    said = new(capsys, "ok").partition("Not carried over")[2]
    assert "1 locked" in said and "`concept`" in said and "Test_q1::test_3, which the solution fails" in said
    assert points("ok/lab.py") == {"half": (1, 1), "q1": (3, 3)}
    assert points(write("w", {"a.py": "def half(n):\n    return n // 2"}) / "a.py") == {"half": (1, 1), "q1": (1.5, 3)}


def test_otter_keeps_its_points_messages_hidden_tests_and_places(capsys):
    functions = f"""
        from otter.test_files import test_case
        OK_FORMAT = False
        SECRET = "{MARKER}"
        points = 4
        @test_case(points=1, failure_message="Use a float.")
        def test_type(x):
            assert isinstance(x, float)
        @test_case(hidden=True)
        def test_value(env):
            assert env["x"] == 2, SECRET
    """
    spec = {"name": "q2", "points": None, "suites": [{"cases": [{"code": ">>> y\n3", "hidden": False}, {"code": ">>> y > 0\nTrue"}]}]}  # fmt: skip
    write("otter/tests", {"q1.py": functions, "q2.py": f"OK_FORMAT = True\ntest = {spec}"})
    solved = notebook(
        "otter/hw.ipynb",
        "import otter, yaml\ngrader = otter.Notebook()",
        "x = 2.0",
        'grader.check("q1")',
        "x, y = None, 3",
    )
    assert "It uses yaml." in new(capsys, solved)
    assert points(solved) == {"q1": (4, 4), "q2": (1, 1)}
    wrong = notebook("w.ipynb", "x = 2", "y = 1")
    assert points(wrong) == {"q1": (3, 4), "q2": (0.5, 1)}
    assert "Use a float." in grade(wrong, "assignments/hw.yaml").findings[0].message
    assert MARKER not in student_copy()


def test_nbgraders_tests_run_at_their_cells_and_students_get_no_solution(capsys):
    def answer(code):
        return f"### BEGIN SOLUTION\n{code}  # {MARKER}\n### END SOLUTION", {"solution": True}

    hidden = f"### BEGIN HIDDEN TESTS\nassert ans == [2], '{MARKER}'\n### END HIDDEN TESTS"
    first = "from nose.tools import assert_equal\nassert_equal(ans, 1)", {"grade": True, "points": 1, "grade_id": "one"}
    second = f"assert len(ans) == 1\n{hidden}", {"grade": True, "points": 2, "grade_id": "two"}
    essay = MARKER, {"grade": True, "solution": True, "points": 5, "grade_id": "why"}, "markdown"
    task = "Do it. ![A plan](gone.png)", {}, "markdown"
    source = notebook("source/ps.ipynb", task, answer("ans = 1"), first, answer("ans = [2]"), second, essay)
    assert "gone.png" in new(capsys, source)
    assert points(source) == {"one": (1, 1), "two": (2, 2)} and "why: 5" in Path("assignments/hw.yaml").read_text()
    mine = notebook("w.ipynb", "ans = 0", "ans += 1", first, "ans = [3]", "assert len(ans) == 1", "del ans")
    assert points(mine) == {"one": (1, 1), "two": (0, 2)}
    assert codes(grade("assignments/hw/ps.ipynb", "assignments/hw.yaml"))[0] != "wrong-answer"
    assert MARKER not in student_copy()


AUTOGRADER = {
    "run_autograder": "cp /autograder/submission/add-up.py /autograder/source\nvalgrind ./x\npython3 run_tests.py",
    "run_tests.py": "JSONTestRunner(visibility='visible').run(loader.discover('tests'))",
    "solution/add-up.py": "print(sum(map(int, input().split())))",
    "wrong/add-up.py": "print(1 / 0)",
    "tests/test_it.py": """
        import subprocess
        from gradescope_utils.autograder_utils.decorators import weight
        @weight(7)
        def test_sum():
            assert subprocess.check_output("echo 1 2 | python3 /autograder/submission/add-up.py", shell=True) == b"3\\n"
    """,
}


@pytest.mark.skipif(not Path("/bin/sh").exists(), reason="the test uses a shell")
@pytest.mark.parametrize("zipped", [False, True])
def test_a_gradescope_autograder_that_starts_the_program(capsys, zipped):
    write("ag", AUTOGRADER)
    assert "`valgrind ./x` is not run" in new(capsys, shutil.make_archive("ag", "zip", "ag") if zipped else "ag")
    assert points("ag/solution") == {"cases": (7, 7)}
    [finding] = grade("ag/wrong", "assignments/hw.yaml").findings
    assert (finding.code, finding.line) == ("exception", 1) and "ZeroDivisionError" in finding.message


def test_a_package_that_is_missing_is_named_and_nothing_is_written(capsys):
    cell = "assert x", {"grade": True, "points": 1, "grade_id": "a"}
    source = notebook("ps.ipynb", "import not_here_pkg", "x = not_here_pkg.x", cell)
    assert "`not_here_pkg`" in new(capsys, source, status=2) and not Path("assignments").exists()


@pytest.mark.slow
def test_a_maven_project_needs_no_option(capsys):
    need(Path(JUNIT4).exists(), "Debian's junit4 is not installed")
    test = "import org.junit.*; public class OneTest { @Test public void one() { Assert.assertEquals(1, One.get()); } }"
    write(
        "p/src", {"main/java/One.java": "class One { static int get() { return 1; } }", "test/java/OneTest.java": test}
    )
    assert "It uses junit4.jar" in new(capsys, "p")
    assert points("p/src/main/java/One.java") == {"cases": (100, 100)}


def text_cell(text, **metadata):
    return {"cell_type": "markdown", "source": text, "metadata": metadata}


@pytest.mark.parametrize("tags", [["otter_assign_solution_cell"], []])
def test_an_otter_notebook_gives_its_text_and_manual_questions_but_no_answer(tags, capsys):
    cells = [
        text_cell("Set x to 2.", editable=False),
        {"cell_type": "code", "source": "x = 2"},
        text_cell(f"Because of {MARKER}.", tags=tags),
        text_cell("<!-- BEGIN QUESTION -->\n## Why?", editable=False),
        text_cell("_Points:_ 3", editable=False),
        text_cell(f"It is {MARKER}.", tags=tags),
        text_cell("<!-- END QUESTION -->\n<!-- BEGIN QUESTION -->\nPlot it.", editable=False),
        text_cell("<!-- END QUESTION -->\nHand it in.", editable=False),
    ]
    spec = {"name": "q1", "suites": [{"cases": [{"code": ">>> x\n2"}]}]}
    write(".", {"hw.ipynb": json.dumps({"cells": cells, "metadata": {"otter": {"tests": {"q1": spec}}}})})
    assert ("may be answers" in new(capsys, "hw.ipynb")) == (not tags)
    task = Exercise(Path("assignments/hw.yaml"))
    assert task.assignment.by_hand == {"Why?": 3, "Plot it.": 1}
    assert all(text in task.statement for text in ("Set x", "Why?", "Hand it in")) and MARKER not in task.statement


def test_a_suite_that_starts_the_program_gives_its_name_and_brings_its_data_even_from_above(capsys):
    program = "import sys\nprint(open(sys.argv[1]).read().upper())\nopen('log.txt', 'w').close()\n"
    test = """
        import os, subprocess
        def test_files():
            for name in os.listdir("wanted"):
                shown = subprocess.getoutput(f"python3 shout.py ../poems/{name}")
                assert shown == open(os.path.join("wanted", name)).read()
        def test_log():
            assert os.path.exists("log.txt")
    """
    files = {"solution1.py": program, "test.py": test, "wanted/a.txt": "HI", "log.txt": "", "notes.txt": MARKER}
    write("course", {f"week/{path}": text for path, text in files.items()} | {"poems/a.txt": "hi"})
    printed = new(capsys, "course/week/solution1.py", "--tests", "course/week/test.py")
    assert "Students write shout.py." in printed and "given poems/a.txt, wanted/a.txt. " in printed
    write(".", {"wrong.py": "print('../poems/a.txt')"})
    assert [grade(file, "assignments/hw.yaml").score for file in ("course/week/solution1.py", "wrong.py")] == [100, 0]


@pytest.mark.parametrize(
    ("solution", "is_output"),
    [
        ("def draw():\n    plt.savefig('a.dat')", True),
        ("np.save('a.dat', x)\nnp.load('a.dat')", True),
        ("def save():\n    open('a.dat', 'w')\ndef load():\n    open('a.dat')", False),
        ("table = read_csv('a.dat')\ntable.to_csv('a.dat')", False),
    ],
)
def test_a_file_that_the_solution_may_read_first_is_no_output(solution, is_output):
    assert bool(outputs(solution, ["a.dat"])) == is_output


def test_a_folders_tests_are_found_whatever_their_names_and_those_not_named_are_listed(capsys):
    test = "import pytest\nfrom shop import price\ndef test_it():\n    assert price() == 1\n"
    names = ("test_a.py", "Lab2Test.py", "checks.py")
    write("old", {"shop.py": "def price():\n    return 1\n"} | {name: f"{test}# {name}" for name in names})
    assert "Found 3 tests" in new(capsys, "old")
    assert main(["bank", "new", "part", "--from", "old", "--tests", "old/test_a.py"]) == 0
    assert "The tests in Lab2Test.py, checks.py." in capsys.readouterr().out


def test_an_id_that_is_a_modules_name_does_not_hide_the_module():
    test = "assert middle == 2", {"grade": True, "points": 1, "grade_id": "a"}
    solved = notebook(
        "hw.ipynb", "import statistics", ("middle = statistics.median([1, 2, 3])", {"solution": True}), test
    )
    assert main(["bank", "new", "statistics", "--from", solved]) == 0
    assert grade(solved, "assignments/statistics.yaml").passed
