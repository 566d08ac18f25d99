"""Runs that do not finish, and files that do not load."""

import sys

import pytest
from helpers import REFERENCE, bundled, codes, edited, grade_text, small_maze_assignment, starting_with

from grader.assignment.exercise import Exercise

SWALLOWING = {
    "loop": (["while True:", " try: x = 0", " except BaseException: pass"], "infinite-loop"),
    "nested loops": (["while True:", " try:", "  while True: pass", " except BaseException: continue"], "infinite-loop"),
    "finally": (["while True:", " try: x += 1", " finally: continue"], "step-limit"),
    "recursion": (["try: return findMazePath(x, y)", "except BaseException: return findMazePath(x, y)"], "infinite-recursion"),
    "then answers": (["try:", " while True: pass", "except BaseException: pass"], "infinite-loop"),
    "comprehension": (["import itertools", "[0 for _ in itertools.count() if False]"], "step-limit"),
}  # fmt: skip


@pytest.mark.parametrize("way", SWALLOWING)
def test_a_stop_cannot_be_swallowed(way):
    lines, code = SWALLOWING[way]
    report = grade_text(starting_with(*lines))
    assert codes(report) == [code]
    assert not any(result.passed for result in report.results)


def test_endless_recursion_in_built_in_code_is_not_blamed_on_a_base_case():
    [finding] = grade_text(starting_with("a, b = [], []", "a.append(a), b.append(b)", "a == b")).findings
    assert finding.code == "infinite-recursion"
    assert "contains itself" in finding.message and "base case" not in finding.next_step


def test_a_stuck_loop_names_its_line_and_variables_not_the_loop_inside():
    [finding] = grade_text(starting_with("k = 0", "while k < N:", " j = 0", " while j < 2: j += 1")).findings
    assert (finding.code, finding.line) == ("infinite-loop", 12)
    assert "`k` was `0`" in finding.message


def test_a_loop_whose_state_moves_is_not_called_stuck():
    [finding] = grade_text(
        "class C: n = 0\n" + starting_with("c = C()", "while x < N:", " c.n += 1", " if c.n < 0: break")
    ).findings
    assert finding.code == "step-limit"
    assert "still going" in finding.message and "`x` was `0`" in finding.message and "kept changing" not in finding.idea


@pytest.mark.slow
def test_a_file_that_hangs_everywhere_gets_four_timeouts():
    cases = ", ".join(f'{{name: c{n}, grid: "00/00"}}' for n in range(6))
    exercise = Exercise(small_maze_assignment("limits: {seconds: 1}", f"[{cases}]"))
    report = grade_text(starting_with("sum(range(10**12))"), exercise)
    assert codes(report) == ["timeout"]
    assert sorted(result.run.stop.reason for result in report.results) == ["skipped"] * 2 + ["time"] * 4


@pytest.mark.slow
def test_work_that_hangs_on_every_small_case_keeps_the_points_of_its_slow_large_ones():
    grids = ["00/00"] * 5 + ["000/000/000"] * 2
    cases = ", ".join(f'{{name: c{n}, grid: "{grid}"}}' for n, grid in enumerate(grids))
    exercise = Exercise(small_maze_assignment("limits: {seconds: 2}", f"[{cases}]"))
    spin = "while x == y == 0 and clock() < end: sum(range(10**5))"
    work = starting_with("N == 2 and sum(range(10**12))", "end = clock() + 0.6", spin)
    report = grade_text("from time import process_time as clock\n" + work, exercise)
    assert [result.passed for result in report.results] == [False] * 5 + [True] * 2


@pytest.mark.parametrize(
    "line",
    [
        "while N == 10: pass",
        "N == 10 and __import__('os')._exit(0)",
        "N == 10 and __import__('select').select([], [], [])",
    ],
)
def test_one_bad_case_leaves_the_others(line):
    report = grade_text(starting_with(line))
    assert [result.case.name for result in report.results if not result.passed] == ["random-10"]
    assert report.score > 85


def test_a_stuck_case_leaves_a_slow_solution_its_whole_budget_elsewhere():
    report = grade_text(
        starting_with("while N == 8 and maze[1][:4] == [0, 1, 1, 1]: pass", "for _ in range(200): pass")
    )
    assert [result.case.name for result in report.results if not result.passed] == ["exercise"]


def test_a_traceback_has_only_the_students_frames_folded():
    [finding] = grade_text("def down(n):\n return down(n - 1) if n else 1 / n\n" + starting_with("down(30)")).findings
    assert finding.traceback == ("line 13, in findMazePath", "line 2, in down  (repeated 31 times)")


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("else if x < 0:", "`elif`"),
        ("if x < 0 && y < 0: pass", "`and`"),
        ("if x < 0 || y < 0: pass", "`or`"),
        ("if !x: pass", "`not`"),
        ("x++", "`+= 1`"),
        ("int k = 0;", "type before a name"),
        ("if x = 0: pass", "`==`"),
        ("if x < 0", "colon"),
        ("x = true", "`True`"),
        ("x = maze.length", "`len(...)`"),
    ],
)
def test_java_habits_get_a_hint(line, advice):
    [finding] = grade_text(starting_with(line)).findings
    assert finding.line == 11
    assert advice in finding.next_step


def test_a_syntax_error_names_the_version_of_python():
    [finding] = grade_text(starting_with("x = = 1")).findings
    assert finding.message == f"SyntaxError: invalid syntax (Python 3.{sys.version_info.minor})"


def test_a_misspelt_function_is_named():
    [finding] = grade_text(REFERENCE.replace("findMazePath", "findMasePath")).findings
    assert finding.code == "function-missing"
    assert "`findMasePath`" in finding.next_step


@pytest.mark.parametrize(
    ("source", "line"),
    [
        ("def factorial(n, start=ONE):\n    return 1", 1),
        ("@cache\ndef factorial(n):\n    return 1", 1),
        # From Python 3.14, annotations are not evaluated.
        *[("class Solution:\n    def factorial(self, n) -> List[int]:\n        return 1", 2)]
        * (sys.version_info < (3, 14)),
        ("def slow(n):\n    return 1\nfactorial = cache(slow)", 3),
    ],
)
def test_a_definition_that_fails_is_not_called_missing(source, line):
    [finding] = grade_text(source, bundled("factorial")).findings
    assert (finding.code, finding.line) == ("exception", line) and "NameError" in finding.message


def test_a_failed_top_level_line_is_shown_when_the_search_needs_it():
    [finding] = grade_text(edited(REFERENCE, "PATH_COLOUR = 3", "PATH_COLOUR = int('three')")).findings
    assert (finding.code, finding.line) == ("exception", 7)
    assert "ValueError" in finding.message


def test_a_file_that_cannot_be_decoded_says_so():
    report = grade_text(REFERENCE.encode() + b"# \x81\xff\n")
    assert (codes(report), report.score) == (["encoding"], 0)


PROGRAM = """format: 1
kind: program
title: Twice
reference: twice.py
cases: [{name: one, stdin: "4"}]
"""
PROGRAM_IDIOMS = {
    "greets first": "print('Enter a number')\nprint(2 * int(input()))",
    "waits at the end": "print(2 * int(input()))\ninput('Press Enter')",
    "opens its input by number": "import sys\nprint(2 * int(open(sys.stdin.fileno()).read()))",
    "uses raw descriptors": "import os\nos.write(1, b'%d' % (2 * int(os.read(0, 99))))",
    "prints on exit": "import atexit\natexit.register(print, 2 * int(input()))",
    "asks for a huge stack": "import threading as t\nt.stack_size(1 << 30)\nt.Thread(target=print, args=[2 * int(input())]).start()",
}


@pytest.mark.parametrize("idiom", PROGRAM_IDIOMS)
def test_a_programs_idiom_is_no_stop(idiom, tmp_path):
    (tmp_path / "twice.py").write_text("print(2 * int(input()))")
    (tmp_path / "twice.yaml").write_text(PROGRAM)
    assert grade_text(PROGRAM_IDIOMS[idiom], Exercise(tmp_path / "twice.yaml")).findings == ()
