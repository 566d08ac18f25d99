"""Python suites on work of several files."""

from pathlib import Path

import pytest
from helpers import codes
from suites import assignment, hand_in, passes

from grader import grade
from grader.cli import main

PRICE = 'def with_tax(n):\n    """\n    >>> with_tax(10)\n    11\n    """\n    return n + n // 10\n'
LABEL = """\
from .price import with_tax


def shout(text):
    '''
    >>> shout("b")
    'B'
    '''
    return text.upper()


def tag(n):
    return f"${with_tax(n)}"
"""
WORK = {"shop/__init__.py": "", "shop/label.py": LABEL, "shop/price.py": PRICE}
TESTS = """\
from shop import price
from shop.label import shout, tag
def test_tax(): assert price.with_tax(100) == 110
def test_shout(): assert shout("a") == "A"
def test_tag(): assert tag(10) == "$11"
def test_is_there(): assert callable(tag)
"""
SOLUTION = {f"solution/{path}": text for path, text in WORK.items()}


def shop(hints="none"):
    return assignment("reference: solution\ntests: [tests]", SOLUTION | {"tests/test_shop.py": TESTS}, hints)


def without(path):
    return {name: text for name, text in WORK.items() if name != path}


def test_a_missing_or_broken_file_costs_only_the_tests_that_need_it():
    shop()
    assert hand_in(WORK).passed
    for path, expected in [("shop/price.py", [False, True, False, True]), ("shop/label.py", [True] + [False] * 3)]:
        missing, broken = hand_in(without(path)), hand_in(WORK | {path: WORK[path] + "def (:"})
        assert (passes(missing), codes(missing)) == (expected, ["file-missing"])
        assert path in missing.findings[0].message
        assert (passes(broken), codes(broken), broken.findings[0].file) == (expected, ["syntax-error"], path)


def test_a_name_that_the_work_lacks_is_not_there_for_any_test():
    tests = (
        "import work\nfrom work import f\ndef test_a(): assert f is not None\ndef test_b(): assert hasattr(work, 'f')"
    )
    assignment("reference: work.py\ntests: [test_work.py]", {"work.py": "def f(): pass", "test_work.py": tests})
    assert passes(hand_in({"work.py": "def g(): return 1"}, "work.py")) == [False, False]


def test_a_fix_is_found_in_any_file(search_for_fixes):
    shop(hints="fix")
    [finding] = hand_in(WORK | {"shop/price.py": PRICE.replace("n + n", "n - n")}).findings
    assert (finding.fix.file, finding.fix.source) == ("shop/price.py", PRICE)


def test_the_files_beside_a_single_file_are_found():
    tests = "from a import f\ndef test_f(): assert f() == 1\ndef test_g(two): assert two == 2"
    conftest = "import pytest\nfrom b import g\n@pytest.fixture\ndef two(): return g()"
    work = {"a.py": "def f(): return 1", "b.py": "def g(): return 2"}
    exercise = assignment(
        "reference: a.py\ntests: [test_both.py]", work | {"test_both.py": tests, "conftest.py": conftest}
    )
    assert list(exercise.assignment.whole.files) == ["test_both.py", "conftest.py"]
    assert hand_in({"mine.py": work["a.py"], "b.py": work["b.py"]}, "mine.py").passed
    alone = hand_in({"a.py": work["a.py"]}, "a.py")
    assert (passes(alone), codes(alone), "b.py" in alone.findings[0].message) == ([True, False], ["file-missing"], True)


@pytest.mark.parametrize("folder", ["", "tests/"])
def test_the_work_and_the_suite_each_keep_their_own_module(folder):
    close = "def close(a, b):\n    assert abs(a - b) < 1e-9\n"
    tests = "from stats import mean\nfrom utils import close\ndef test_mean(): close(mean([1, 2]), 1.5)"
    files = {
        "stats.py": "def mean(xs): return sum(xs) / len(xs)",
        f"{folder}utils.py": close,
        f"{folder}test_a.py": tests,
    }
    assignment(f"reference: stats.py\ntests: [{folder}test_a.py, {folder}utils.py]", files)
    stats = "import utils\ndef mean(xs): return utils.total(xs) / len(xs)"
    assert hand_in({"stats.py": stats, "utils.py": "total = sum"}, "stats.py").passed
    assert hand_in({"stats.py": stats, "utils/__init__.py": "from .a import total", "utils/a.py": "total = sum"}).passed
    lenient = "def close(a, b): pass\n"
    for own in ({"utils.py": lenient + "total = max"}, {"utils/__init__.py": lenient + "total = max"}):
        assert not hand_in({"stats.py": stats} | own).passed
    assert not hand_in({"stats.py": "def mean(xs): return 0", "utils/__init__.py": lenient}).passed


def test_the_students_own_settings_and_tests_change_nothing():
    shop()
    extras = {
        "conftest.py": "raise SystemExit",
        "__init__.py": "raise SystemExit",
        "_pytest/__init__.py": "raise SystemExit",
        "pytest.ini": "[pytest]\naddopts = -k nothing",
        "tests/pyproject.toml": "[tool.pytest.ini_options]\npython_functions = 'none'",
        "tests/conftest.py": "def pytest_pyfunc_call(): return True",
        "tests/test_shop.py": "def test_tax(): pass",
    }
    assert passes(hand_in(WORK | extras | {"shop/price.py": "def with_tax(n): return 0"})) == [False, True, False, True]


@pytest.mark.parametrize("target", ["students", "gradescope"])
def test_a_project_with_its_tests_inside_is_exported_without_its_solution(target):
    files = {
        "solution/conftest.py": "import pytest\n@pytest.fixture\ndef ten(): return 10",
        "solution/shop/test_more.py": "from .price import with_tax\ndef test_ten(ten): assert with_tax(ten) == 11",
        "solution/tests/test_shop.py": TESTS,
        "solution/tests/base.py": "def test_never_collected(): assert False",
    }
    named = "solution/tests, solution/shop/test_more.py, solution/shop/label.py, solution/shop/price.py"
    exercise = assignment(f"reference: solution\ntests: [{named}]", SOLUTION | files)
    assert (sorted(exercise.assignment.work), len(exercise.cases)) == (sorted(WORK), 7)
    assert main(["bank", "export", "task/task.yaml", "--for", target, "--out", "out"]) == 0
    texts = b"".join(file.read_bytes() for file in Path("out").rglob("*") if file.is_file())
    assert (b"n // 10" in texts, b".upper()" in texts) == (target == "gradescope",) * 2
    [copy] = Path("out").rglob("task.yaml")
    assert hand_in(WORK).passed
    assert passes(grade("student0", copy)) == [True] * 7


def test_a_file_named_like_a_standard_module_hides_it_only_if_the_assignment_or_the_work_has_it():
    work = {"half.py": "def half(n): return n / 2\n", "queue.py": "SIZE = 4\n"}
    tests = "import half, queue, statistics\ndef test_half(): assert half.half(queue.SIZE) == statistics.mean([1, 3])\n"
    assignment("reference: half.py\ntests: [test_half.py]", work | {"test_half.py": tests})
    assert hand_in(work | {"statistics.py": "print('Lesson 3')\n"}).passed
    assert not hand_in(work | {"half.py": "def half(n): return 0", "statistics.py": "def mean(xs): return 0"}).passed
