"""kind: tests, with Python suites."""

import json
import textwrap
from pathlib import Path

import pytest
from helpers import codes, edited, grade_text

from grader import Budget
from grader.assignment.exercise import Exercise
from grader.cli import main
from grader.errors import AssignmentError
from grader.grading.redaction import redact
from grader.kinds.tests.verdicts import share_earned
from grader.languages.python.suites.cutting import without_tests
from grader.model.runs import Run

SOLUTION = '''\
def total(items):
    """
    >>> total([1, 2])
    3
    """
    if not items:
        return 0
    return items[0] + total(items[1:])


class Stack:
    def __init__(self):
        self.items = []

    def push(self, item):
        self.items.append(item)

    def pop(self):
        return self.items.pop()
'''
TESTS = """\
import pytest
from work import Stack, total


@pytest.mark.parametrize("items", [[], [1, 2, 3, 4, 5]])
def test_total(items):
    assert total(items) == sum(items)


def test_pop():
    stack = Stack()
    stack.push(1)
    stack.push(2)
    assert stack.pop() == 2
"""
GRADESCOPE = """\
import unittest
from gradescope_utils.autograder_utils.decorators import *
from gradescope_utils.autograder_utils.files import check_submitted_files
from work import total

SECRET_INPUT = [70707, 1]


class TestTotal(unittest.TestCase):
    @weight(1)
    @number("1.1")
    @tags("easy")
    def test_empty(self):
        self.assertEqual(check_submitted_files(["work.py"]), [])
        self.assertEqual(total([]), 0)

    # A secret comment
    @weight(4)
    @visibility("after_due_date")
    def test_secret_name(self):
        self.assertEqual(total(SECRET_INPUT), 70708)

    @partial_credit(2)
    def test_some(self, set_score=None):
        set_score((total([1]) == 1) + (total([1, 2]) == 3))

    @hide_errors("Try a longer list.")
    @weight(3)
    def test_quiet(self):
        self.assertEqual(total([4040, 2]), 4042)

    @leaderboard("speed")
    def test_board(self, set_leaderboard_value=None):
        set_leaderboard_value(1)
"""
FIRST_ONLY = edited(SOLUTION, " + total(items[1:])", "")


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def suite(keys="tests: [test_work.py]", files=None, solution=SOLUTION):
    for name, text in {"solution.py": solution, "test_work.py": TESTS, **(files or {})}.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
    head = "format: 1\ntitle: Suite\nkind: tests\nreference: solution.py\nmodule: work\nhints: none\n"
    Path("suite.yaml").write_text(head + textwrap.dedent(keys))
    return Exercise(Path("suite.yaml").absolute())


def passes(report):
    return [result.passed for result in report.results]


def everything_shown(exercise, report):
    return "".join(exercise.export(name, redact(report)) for name in exercise.registry.exporters)


def test_a_failure_shows_the_assertion_and_blames_no_return():
    exercise = suite()
    assert [case.name for case in exercise.cases] == ["test_total[items0]", "test_total[items1]", "test_pop"]
    report = grade_text(edited(SOLUTION, "items.pop()", "items.pop(0)"), exercise)
    assert (report.score, codes(report), report.findings[0].line) == (66.66, ["wrong-answer"], None)
    text = exercise.export("text", report)
    assert "assert 1 == 2\n  test_work.py:14\n    assert stack.pop() == 2" in text


def test_each_way_of_failing_costs_only_its_own_tests():
    exercise = suite()
    pop = "return self.items.pop()"
    for old, new, code, line in [
        (pop, "while True: pass", "infinite-loop", 19),
        (pop, "return self.pop()", "infinite-recursion", 19),
        (pop, "return self.items[9]", "exception", 19),
        (pop, "self.items.pop()", "missing-return", 19),
        (pop, "raise NotImplementedError", "not-implemented", 19),
        (pop, "import pytest; pytest.skip()", "wrong-answer", 18),
        (pop, "import pytest; pytest.xfail()", "wrong-answer", 18),
        (pop, "raise KeyboardInterrupt", "exception", 19),
        (pop, "exit(0)", "exited", 19),
        ("def pop(self)", "def pop(self, n)", "wrong-signature", None),
        ("def pop", "def pops", "function-missing", None),
        ("class Stack", "class Pile", "function-missing", None),
        ("class Stack", "class Stack(Base)", "exception", 11),
    ]:
        report = grade_text(edited(SOLUTION, old, new), exercise)
        assert (passes(report), codes(report)) == ([True, True, False], [code]), new
        assert "skip" in new or "xfail" in new or report.findings[0].line == line, new


def test_the_tests_after_one_that_ends_the_process_still_run():
    report = grade_text(edited(SOLUTION, "return 0", "import os; os._exit(0)"), suite())
    assert (passes(report), codes(report)) == ([False, False, True], ["exited"])


def test_top_level_code_costs_nothing_and_the_main_block_does_not_run():
    driver = "n = int(input())\nprint(total([n]))\nexit()\nif __name__ == '__main__':\n    Stack = None\n"
    assert grade_text(SOLUTION + driver, suite()).passed


def test_recursion_and_forbid_apply():
    exercise = suite("tests: [test_work.py]\nrecursion: true\nforbid: [sum]")
    body = "return items[0] + total(items[1:])"
    assert grade_text(SOLUTION + "def unused():\n    return sum([])", exercise).score == 100
    loop = grade_text(edited(SOLUTION, body, "n = 0\n    for item in items: n += item\n    return n"), exercise)
    assert (loop.score, codes(loop)) == (85, ["not-recursive"])
    decoy = "total(items[1:]); n = 0\n    for item in items: n += item\n    return n"
    assert codes(grade_text(edited(SOLUTION, body, decoy), exercise)) == ["not-recursive"]
    in_method = grade_text(edited(SOLUTION, "append(item)", "append(sum([item]))"), exercise)
    assert (in_method.score, codes(in_method)) == (0, ["forbidden-call"])


def test_what_suites_commonly_use_works():
    files = {
        "tests/__init__.py": "",
        "tests/conftest.py": """
            import pytest
            from work import Stack

            @pytest.fixture(scope="module")
            def shared():
                return Stack()
        """,
        "tests/data/numbers.bin": b"\xff\x01",
        "data/words.txt": "one two",
        "tests/test_all.py": """
            import inspect, pathlib, tempfile, unittest
            from unittest import mock
            import pytest, work

            def test_fills(shared):
                shared.push(5)

            def test_needs_the_one_before(shared):
                assert shared.pop() == 5

            def test_files(tmp_path, monkeypatch):
                assert work.total(list((pathlib.Path(__file__).parent / "data/numbers.bin").read_bytes())) == 256
                assert open("data/words.txt").read() == "one two"
                (tmp_path / "a").mkdir()
                monkeypatch.chdir(tmp_path / "a")
                with tempfile.TemporaryDirectory() as folder:
                    pathlib.Path(folder, "b").write_text("c")

            def test_mocks(capsys):
                with mock.patch("work.total", wraps=work.total) as spy, mock.patch("builtins.input", return_value="7"):
                    print(work.total([int(input())]))
                assert (spy.call_count, capsys.readouterr().out) == (2, "7\\n")
                assert inspect.getsource(work.total).startswith("def total")

            @pytest.mark.skip
            def test_skipped(): pass

            @pytest.mark.xfail
            def test_expected_to_fail(): assert False

            class Old(unittest.TestCase):
                def test_parts(self):
                    for n in range(3):
                        with self.subTest(n=n):
                            self.assertEqual(work.total([n]), n)

            unittest.main()
        """,
    }
    exercise = suite("tests: [tests]\nfiles: [data/words.txt]", files)
    assert len(exercise.cases) == 5
    assert grade_text(SOLUTION, exercise).passed
    report = grade_text(edited(SOLUTION, "class Stack", "class Pile", "items[0] +", "(items[0] or 9) +"), exercise)
    assert passes(report) == [False, False, True, True, False]


def test_doctests_come_from_the_reference_and_from_text_files():
    exercise = suite("tests: [solution.py, more.txt]", {"more.txt": "Try it:\r\n\r\n>>> total([5])\r\n5\r\n"})
    assert b"return" not in b"".join(exercise.assignment.suite().files.values())
    report = grade_text(edited(FIRST_ONLY, "    3\n", "    1\n"), exercise)
    assert passes(report) == [False, True]
    assert (report.findings[0].line, report.findings[0].message) == (None, "The test failed: Expected: 3 Got: 1")
    assert ">>> total([1, 2])" in exercise.export("text", report)


def test_gradescopes_decorators_are_honoured():
    exercise = suite(files={"test_work.py": GRADESCOPE})
    assert (grade_text(SOLUTION, exercise).score, [case.hidden for case in exercise.cases].count(True)) == (10, 1)
    report = grade_text(FIRST_ONLY, exercise)
    assert (report.score, report.max_score) == (2, 10)
    shown = everything_shown(exercise, report)
    assert "Try a longer list." in shown
    assert not [secret for secret in ("secret", "70707", "4040") if secret in shown.lower()]


@pytest.mark.parametrize("value", [None, True, "passed", ["won"], ["failed", "", "", "", 7.0], ["failed", "", "", "", -1.0]])  # fmt: skip
def test_a_verdict_that_no_runner_gives_earns_nothing(value):
    assert share_earned(Run(value=value)) == 0


def test_only_pass_or_fail_leaves_a_hidden_test():
    exercise = suite(files={"test_work.py": GRADESCOPE})
    telling = "if 70707 in items:\n        print(items); open('kept', 'w').write('x'); raise ValueError(items)\n    if"
    report = grade_text(edited(SOLUTION, "if not items", f"{telling} not items"), exercise)
    hidden = report.results[-1].run
    assert (hidden.stop, hidden.value, hidden.output, hidden.trace, hidden.steps) == (None, ["failed"], "", (), 0)
    assert [(each.code, each.line) for each in report.findings] == [("wrong-answer", None)]


def test_a_visible_run_cannot_read_a_hidden_test():
    more = "from work import total\ndef test_other():\n    assert total([80808]) == 80808\n"
    keys = "tests: [test_work.py]\nhidden_tests: [test_more.py, secret.csv]"
    exercise = suite(keys, {"test_work.py": GRADESCOPE, "test_more.py": more, "secret.csv": "90909"})
    reader = "import glob\ndef total(items):\n    print([open(n).read() for n in glob.glob('*.*') if n != 'work.py'])"
    printed = "".join(result.run.output for result in grade_text(reader, exercise).results)
    assert "test_empty" in printed
    assert not [secret for secret in ("secret", "70707", "80808", "90909") if secret in printed.lower()]


def test_cutting_keeps_line_numbers_and_what_visible_tests_need():
    source = textwrap.dedent("""\
        import pytest
        SHARED, LIMIT = 1, 2
        CASES = [7]
        CASES += [8]
        @pytest.fixture
        def big():
            return CASES
        class TestHidden:
            def setup_method(self):
                self.n = 99
            def test_a(self, big):
                assert SHARED
                # why
        def test_b():
            assert LIMIT
    """)
    kept = {
        number: line
        for number, line in enumerate(without_tests(source, [("TestHidden", "test_a")]).split("\n"))
        if line
    }
    assert kept == {number: source.split("\n")[number] for number in (0, 1, 13, 14)}


QUESTIONS = """
    questions:
      - {name: total, points: 4, recursion: true, forbid: [sum], tests: ["test_work.py::test_total"]}
      - {name: stack, points: 6, tests: [test_work.py::test_pop], hidden_tests: [test_work.py::test_deep]}
"""
WITH_DEEP = {
    "test_work.py": TESTS + "\n\ndef test_deep():\n    stack = Stack()\n    stack.push(60606)\n    assert stack.pop()\n"
}


def test_questions_pick_their_tests_and_keep_their_rules():
    exercise = suite(QUESTIONS, WITH_DEEP)
    report = grade_text(edited(SOLUTION, "def total", "def add_up", "append(item)", "append(sum([item]))"), exercise)
    assert [(each.name, each.score) for each in report.criteria] == [("total", 0), ("stack", 6)]
    assert report.cause("total").code == "function-missing"
    assert not any(b"60606" in case.call.suite.files["test_work.py"] for case in exercise.cases if not case.hidden)


@pytest.mark.parametrize("target", ["students", "classroom50", "gradescope"])
def test_exports_grade_alike_and_students_get_no_hidden_test(target, capsys):
    suite(QUESTIONS, WITH_DEEP)
    assert main(["bank", "export", "suite.yaml", "--for", target, "--out", "out"]) == 0
    [copy] = Path("out").rglob("suite.yaml")
    texts = b"".join(file.read_bytes() for file in copy.parent.rglob("*") if file.is_file())
    assert (b"60606" in texts, b"test_deep" in texts, b"items[1:]" in texts) == (target == "gradescope",) * 3
    report = grade_text(FIRST_ONLY, Exercise(copy))
    assert passes(report) == [True, False, True, *([True] if target == "gradescope" else [])]


def test_start_trace_and_batch(capsys):
    suite()
    assert main(["start", "suite.yaml"]) == 0
    Path("home").mkdir()
    assert main(["start", "suite.yaml", "home/mine.py"]) == 0
    assert Path("home/test_work.py").read_text() == TESTS
    assert main(["submit", "work.py", "-a", "suite.yaml"]) == 1
    assert "not-implemented" in capsys.readouterr().out
    assert main(["trace", "solution.py", "-a", "suite.yaml", "--case", "test_total[items1]"]) == 0
    assert "total((4, 5))" in capsys.readouterr().out.replace("[", "(").replace("]", ")")
    for student, source in {"ann": SOLUTION, "bo": FIRST_ONLY}.items():
        Path("class", student).mkdir(parents=True)
        Path("class", student, "work.py").write_text(source)
        Path("class", student, "test_work.py").write_text("def test_total(): pass")
    assert main(["batch", "class", "-a", "suite.yaml", "--out", "graded", "-j", "1"]) == 0
    rows = Path("graded/grades.csv").read_text("utf-8-sig")
    assert "ann,100,100" in rows and "bo,66.66,100" in rows


def test_a_changed_test_file_is_not_graded_from_the_cache(capsys):
    assert len(suite().cases) == 3
    assert len(suite(files={"test_work.py": TESTS + "def test_new(): pass"}).cases) == 4
    assert main(["submit", "solution.py", "-a", "suite.yaml", "--json"]) == 0
    assert len(json.loads(capsys.readouterr().out)["cases"]) == 4


@pytest.mark.parametrize(
    ("keys", "tests", "complaint"),
    [
        ("", TESTS, "`tests` is missing"),
        ("tests: [test_wrok.py]", TESTS, "suite.yaml:7: There is no file"),
        ("tests: [test_work.py::test_push]", TESTS, "There is no test test_work.py::test_push"),
        ("tests: [test_work.py]", "import nowhere", "test_work.py:1: ModuleNotFoundError"),
        ("tests: [test_work.py]", "def test_a(:", "SyntaxError"),
        ("tests: [test_work.py]", "x = 1", "0 were found"),
        ("tests: [test_work.py]", "def test_a():\n    assert 1 == 2", "The reference fails the case `test_a`.*1 == 2"),
        ("tests: [test_work.py]", "def test_a(): 1 / 0\ndef test_b(): pass\ndef test_c(): 1 / 0", "1 more.*`test_c`"),
        ("tests: [test_work.py]", "def test_a(nothing): pass", "fixture 'nothing' not found"),
        ("hidden_tests: [test_work.py]\nrecursion: true", TESTS, "Make one visible"),
        ("tests: [test_work.py]\nhidden_tests: ['test_work.py::test_total[items1]']", TESTS, "file of their own"),
    ],
)
def test_a_mistake_in_the_assignment_is_explained(keys, tests, complaint):
    with pytest.raises(AssignmentError, match=complaint):
        _ = suite(keys, {"test_work.py": tests}).expected


def test_a_variant_of_the_file_runs_in_the_same_process():
    exercise = suite()
    runs = []
    with exercise.session(exercise.reference) as session:
        for text in (FIRST_ONLY, SOLUTION, FIRST_ONLY, "(", SOLUTION):
            session.amend({"sources": {"work.py": text.encode()}})
            runs.append(session.run(exercise.cases[1].call, Budget(1000, 100)))
    outcomes = [run.stop.reason if run.stop else run.value[0] for run in runs]
    assert outcomes == ["failed", "passed", "failed", "syntax", "passed"]


def test_a_test_may_demand_a_recursion_error():
    tests = """
        import sys, pytest
        from work import total

        def test_recursive():
            with pytest.raises(RecursionError):
                total([0] * (sys.getrecursionlimit() + 10))

        def test_deep_again():
            assert total([1] * 1500) == 1500
    """
    exercise = suite(files={"test_work.py": tests})
    assert passes(grade_text("import sys; sys.setrecursionlimit(99999)\n" + SOLUTION, exercise)) == [True, True]
    assert passes(grade_text("total = sum", exercise)) == [False, True]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp949"])
def test_a_test_file_as_windows_saves_it(encoding):
    text = (f"# coding: {encoding}\n" * (encoding == "cp949") + GRADESCOPE + "# 숨긴 테스트가 있는 파일\n").replace(
        "\n", "\r\n"
    )
    examples = "합을 구합니다:\r\n\r\n>>> total([5])\r\n5\r\n"
    files = {"test_work.py": text.encode(encoding), "more.txt": examples.encode(encoding)}
    assert passes(grade_text(SOLUTION, suite("tests: [test_work.py, more.txt]", files))) == [True] * 6


def test_tests_left_in_the_reference_are_no_cases():
    tests = edited(TESTS, "import Stack, total", "import *")
    exercise = suite(files={"test_work.py": tests}, solution=SOLUTION + "def test_my_own(): pass")
    assert passes(grade_text(SOLUTION, exercise)) == [True] * 3


def test_given_classes_reach_the_students_file_and_replace_its_copies():
    tests = "import box, work\ndef test_wrap():\n    assert type(work.wrap()) is box.Box"
    solution = "def wrap():\n    return Box()\n"
    exercise = suite(
        "tests: [test_work.py]\ngiven: box.py", {"test_work.py": tests, "box.py": "class Box: pass"}, solution
    )
    assert grade_text("class Box: pass\n" + solution, exercise).passed


def test_bank_check_lists_the_mutants_that_an_ordered_suite_misses(capsys):
    tests = """
        import work
        SEEN = []
        def test_first():
            SEEN.append(work.size(4))
        def test_then():
            assert SEEN == [4]
    """
    suite(files={"test_work.py": tests}, solution="def size(n):\n    return n if n >= 0 else -n\n")
    assert main(["bank", "check", "suite.yaml"]) == 0
    assert "+    return n if n > 0 else -n" in capsys.readouterr().out


@pytest.mark.parametrize(("tests", "maximum"), [(TESTS, 100), (GRADESCOPE, 10)], ids=["plain", "weighted"])
def test_a_student_copy_has_the_same_maximum(tests, maximum):
    suite(files={"test_work.py": tests})
    assert main(["bank", "export", "suite.yaml", "--for", "students", "--out", "out"]) == 0
    report = grade_text(SOLUTION, Exercise(Path("out/suite.yaml")))
    assert (report.score, report.max_score) == (maximum, maximum)


def test_a_suite_may_run_the_file_as_a_script():
    tests = """
        import io, runpy
        def test_doubles(monkeypatch, capsys):
            monkeypatch.setattr("sys.stdin", io.StringIO("3\\n"))
            runpy.run_module("work", run_name="__main__")
            assert capsys.readouterr().out == "n? 6\\n"
    """
    script = "if __name__ == '__main__':\n    print(2 * int(input('n? ')))\n"
    exercise = suite(files={"test_work.py": tests}, solution=script)
    assert grade_text(script, exercise).passed
    assert codes(grade_text(script + "    while True: pass\n", exercise)) == ["infinite-loop"]


def test_a_students_helper_modules_are_used_but_not_their_tests():
    files = {"mine.py": SOLUTION.encode(), "conftest.py": b"raise SystemExit", "test_work.py": b""}
    assert passes(grade_text("from mine import *", suite(), files=files)) == [True] * 3
