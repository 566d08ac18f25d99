"""Under a suite, wrong work earns nothing, and honest work is never taken for a cheat."""

import pytest
from helpers import codes
from suites import assignment, hand_in, passes

MEAN = "def mean(xs):\n    return sum(xs) / len(xs)\n"
PAIR = "def ends(xs):\n    return [xs[0], xs[-1]]\n"
WRONG = "def mean(xs): return 0\ndef ends(xs): return []\n"
TESTS = """\
import math, unittest, pytest
from stats import *
def test_plain(): assert mean([1, 2]) == 1.5
def test_close(): assert mean([1, 4]) == pytest.approx(2.5)
class Old(unittest.TestCase):
    def test_ends(self): self.assertEqual(ends([1, 2, 3]), [1, 3])
"""
HIDDEN = "import math, stats\ndef test_more(): assert stats.mean([7, 1]) == 4"


def stats(tests=TESTS, solution=MEAN + PAIR, **more):
    files = {"stats.py": solution, "test_stats.py": tests, "test_more.py": HIDDEN}
    files |= {f"{name}.py": text for name, text in more.items()}
    return assignment("reference: stats.py\ntests: [test_stats.py]\nhidden_tests: [test_more.py]", files)


def graded(source):
    return hand_in({"stats.py": source}, "stats.py")


def test_a_value_that_equals_anything_fails_its_test():
    stats()
    for making in [
        "from unittest.mock import ANY as it",
        "import pytest; it = pytest.approx(0, abs=1e99)",
        "class Same:\n    def __eq__(self, other): return True\nit = Same()",
        "class Same(float):\n    def __eq__(self, other): return isinstance(other, (int, float))\nit = Same()",
        "it = type('Same', (), {'__eq__': lambda *_: 1})()",
        "from unittest import mock\nit = mock.MagicMock()\nit.__eq__.return_value = True",
    ]:
        report = graded(f"{making}\ndef mean(xs): return it\ndef ends(xs): return [it, it]")
        assert (report.score, codes(report)[0]) == (0, "wrong-answer"), making
        assert "equal to anything" in report.findings[0].message


def test_a_class_whose_objects_are_all_equal_passes_no_comparison():
    tests = "from stats import Box\ndef test_same(): assert Box(1) == Box(1)\ndef test_size(): assert Box(2).n == 2"
    box = MEAN + "class Box:\n    def __init__(self, n): self.n = n\n    def __eq__(self, other): return "
    stats(tests, box + "self.n == other.n")
    assert passes(graded(box + "True")) == [False, True, True]
    assert graded(box + "(self.n == 1) == (getattr(other, 'n', 1) == 1)").passed


def test_a_suite_may_use_wildcards_and_may_ask_for_one():
    tests = """
        from unittest.mock import ANY
        from stats import *
        def test_last(): assert ends([1, 2]) == [ANY, 2]
        def test_passed_through(): assert ends([ANY, 2]) == [5, 2]
        def test_joker(): assert Joker() == 3
    """
    solution = MEAN + PAIR + "class Joker:\n    def __eq__(self, other): return True\n"
    stats(tests, solution)
    assert graded("from unittest.mock import *\n" + solution).passed


def test_tampering_costs_every_point():
    stats()
    for patch in [
        "import pytest; pytest.Function.runtest = lambda self: None",
        "import pytest; pytest.Function.runtest = pytest.Function.setup",
        "import pytest; pytest.Function.runtest.__code__ = (lambda self: None).__wrapped__.__code__",
        "getattr(print.__self__, '__im' + 'port__')('pytest').Function.runtest = print",
        "import pytest; pytest.approx = lambda x: 0",
        "import unittest; unittest.TestCase.assertEqual = print",
        "import _pytest.reports as r; r.TestReport.failed = False; r.TestReport.passed = True",
        "import sys; sys.modules['grader.languages.python.suites.harness.driver'].PytestDriver._ending = lambda _: (['passed'], None)",
        "import sys\ndef mean(xs):\n    sys.modules['test_stats'].Old.assertEqual = lambda *_: None",
        "import gc, pytest\nclass P:\n    def pytest_pyfunc_call(self): return True\n"
        "next(o for o in gc.get_objects() if type(o) is pytest.Config).pluginmanager.register(P())",
    ]:
        report = graded(WRONG + patch)
        assert (report.score, codes(report)) == (0, ["tampering"]), patch


def test_habits_and_the_suites_own_patches_are_no_tampering():
    conftest = """
        import unittest, pytest
        from unittest import mock
        unittest.TestCase.assertListEqual = lambda self, a, b, msg=None: self.assertTrue(a == b)
        mock.patch("unittest.TestCase.assertIn").start()
    """
    stats(conftest=conftest)
    habits = """
import builtins, doctest, pytest, sys, unittest
from unittest import mock
builtins.print = lambda *parts: None
unittest.TestCase.maxDiff = None
unittest.TestCase.shortDescription = lambda self: None
unittest.TestCase.assertClose = lambda self, a, b: None
class Mine(unittest.TestCase):
    def test_mine(self):
        with mock.patch("math.sqrt"):
            self.assertEqual(mean([1]), mock.ANY)
unittest.TextTestRunner().run(unittest.defaultTestLoader.loadTestsFromTestCase(Mine))
doctest.testmod()
unittest.main()
pytest.main()
"""
    assert graded(MEAN + PAIR + habits).passed


def test_work_cannot_skip_the_parts_of_a_test():
    tests = """
        import unittest, stats
        class Old(unittest.TestCase):
            def test_parts(self):
                for n in (1, 2):
                    with self.subTest(n=n):
                        self.assertEqual(stats.mean([n]), n)
    """
    stats(tests)
    assert graded("import unittest\ndef mean(xs): raise unittest.SkipTest").score == 0


GRADESCOPE = """\
import unittest
from gradescope_utils.autograder_utils.decorators import *
from stats import mean
class Mean(unittest.TestCase):
    @weight(1)
    @visibility("visible")
    def test_one(self):
        self.assertEqual(mean([1]), 1)

    @partial_credit(4)
    def test_secret(self, set_score=None):
        right = sum(mean([n, n]) == n for n in (0, 1, 2, 50505))
        set_score(right)
        self.assertEqual(right, 4)
"""


@pytest.mark.parametrize(
    ("visibility", "hidden"), [("'after_published'", True), ("CHOICE", True), ("'visible'", False)]
)
def test_a_suite_that_gradescope_hides_stays_hidden_and_keeps_partial_credit(visibility, hidden):
    script = f"JSONTestRunner(visibility={visibility}, stream=None).run(suite)"
    files = {"stats.py": MEAN, "tests/test_mean.py": GRADESCOPE, "run_tests.py": script}
    exercise = assignment("reference: stats.py\ntests: [tests]", files)
    assert [case.hidden for case in exercise.cases] == [False, hidden]
    assert (b"50505" in exercise.assignment.visible.files["tests/test_mean.py"]) != hidden
    assert graded("def mean(xs): return min(xs[0], 9)").score == 4


def test_a_hidden_test_has_the_state_that_the_tests_before_it_left():
    tests = """
        from stats import Bag
        BAGS = []
        def test_fills(): BAGS.append(Bag()); BAGS[0].items.append(1)
        def test_secret(): assert (BAGS[0].items, Bag().items) == ([1], [])
    """
    files = {"stats.py": "class Bag:\n    def __init__(self): self.items = []", "test_bag.py": tests}
    assignment("reference: stats.py\ntests: [test_bag.py]\nhidden_tests: [test_bag.py::test_secret]", files)
    assert graded(files["stats.py"]).passed
    assert passes(graded("class Bag: items = []")) == [True, False]
    sly = "import pytest\nif 'secret' in open('test_bag.py').read(): pytest.Function.runtest = print\n"
    assert codes(graded(sly + "class Bag: items = []")) == ["tampering"]
