"""Each test has the outcome that plain pytest gives it, on suites and mistakes that are put together at random."""

import os
import random
import re
import subprocess
import sys

import pytest
from suites import assignment, hand_in, write

FUNCTIONS = 4
BLOCKS = [
    "def test_plain_N():\n    assert F(3) == 6",
    "@pytest.mark.parametrize('n', [0, 2, 2, 5], ids=str)\ndef test_rows_N(n):\n    assert F(n) == 2 * n",
    "@pytest.mark.slow\ndef test_slow_N():\n    assert F(5) == 10",
    "@pytest.mark.xfail\ndef test_expected_N():\n    assert F(5) == 0",
    "def test_warns_N():\n    F(1)",
    "def test_fills_N(log):\n    log.append(F(5))\ndef test_reads_N(log):\n    assert log[-1] == 10",
    "def test_seeded_N():\n    n = random.randrange(6)\n    assert F(n) == 2 * n",
    "def check_other_name_N():\n    assert F(4) == 8",
    """\
class TestOuter_N:
    @pytest.fixture(scope="class", params=[1, 5])
    @staticmethod
    def checked(request):
        seen = []
        yield seen, request.param
        assert seen == [2 * request.param] * 2
    def test_a(self, checked): checked[0].append(F(checked[1]))
    def test_b(self, checked): checked[0].append(F(checked[1]))
    class TestInner:
        def test_c(self): assert F(4) == 8""",
    """\
class Old_N(unittest.TestCase):
    answers = []
    @classmethod
    def tearDownClass(cls): assert cls.answers == [10]
    def setUp(self): self.two = F(1)
    def test_collects(self): self.answers.append(F(5))
    def test_parts(self):
        for n in (4, -1, 0):
            with self.subTest(n=n):
                if n < 0: self.skipTest("later")
                self.assertEqual(F(n), self.two * n)""",
]
HEAD = "import random, unittest, pytest, work\nrandom.seed(7)\n"
CONFTEST = """\
import pytest
@pytest.fixture(scope="session")
def log():
    log = []
    yield log
    assert set(log) == {10}
def pytest_configure(config):
    config.addinivalue_line("markers", "slow")
def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: "plain" not in item.name)
"""
SETTINGS = {
    "pytest.ini": "[pytest]\naddopts = -x -m 'not slow'\nfilterwarnings = error::UserWarning",
    "setup.cfg": "[tool:pytest]\npython_functions = test check\npythonpath = .",
    "tox.ini": "[pytest]\naddopts = --import-mode=importlib -W error::UserWarning",
    "pyproject.toml": "[tool.pytest.ini_options]\npython_files = ['test_*.py', 'more*.py']",
}
BODIES = ["return 2 * n", "return 2 * n if n < 4 else 0", "return n // (n - 1) * 0 + 2 * n", "warn('x'); return 2 * n"]


def plain_outcomes(folder):
    command = [sys.executable, "-m", "pytest", "tests", "-v", "--tb=no", "--maxfail=0", "-pno:cacheprovider"]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": ""}
    said = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True).stdout
    reports = re.findall(r"(?m)^(tests/\S+) (PASSED|FAILED|ERROR|SUBFAILED)", said)
    return {name: {outcome for other, outcome in reports if other == name} == {"PASSED"} for name, _outcome in reports}


def program(bodies):
    return "from warnings import warn\n" + "".join(f"def f{n}(n):\n    {body}\n" for n, body in enumerate(bodies))


@pytest.mark.parametrize(
    "seed", [*range(4), *(pytest.param(seed, marks=pytest.mark.slow) for seed in (4, 5, 6, 7, 8, 10, 11))]
)
def test_every_outcome_is_plain_pytests(seed):
    chance = random.Random(seed)
    blocks = [block.replace("_N", f"_{n}") for n, block in enumerate(chance.sample(BLOCKS, len(BLOCKS)))]
    blocks = [block.replace("F(", f"work.f{chance.randrange(FUNCTIONS)}(") for block in blocks]
    files = dict([list(SETTINGS.items())[seed % len(SETTINGS)]]) | {
        "tests/conftest.py": CONFTEST,
        "tests/test_b.py": HEAD + "\n".join(blocks[:4]),
        "tests/deeper/test_a.py": HEAD + "\n".join(blocks[4:9]),
        "tests/more.py": HEAD + blocks[9],
    }
    assignment("reference: work.py\ntests: [tests]", files | {"work.py": program(BODIES[:1] * FUNCTIONS)})
    work = {"work.py": program(chance.sample(BODIES, FUNCTIONS))}
    expected = plain_outcomes(write("plain", files | work))
    assert set(expected.values()) == {True, False}
    outcomes = [(result.case.data.name, result.passed) for result in hand_in(work, "work.py").results]
    assert outcomes == list(expected.items())


def test_options_for_plugins_that_are_not_here_are_ignored():
    files = {
        "work.py": "one = 1",
        "test_work.py": "import work\ndef test_one(): assert work.one == 1",
        "pytest.ini": "[pytest]\naddopts = -n auto --cov work --cov-report=html --lf --pdb --junitxml=a.xml --strict-config\ntimeout = 5",
    }
    assignment("reference: work.py\ntests: [test_work.py]", files)
    assert (hand_in({"work.py": "one = 1"}).score, hand_in({"work.py": "one = 2"}).score) == (100, 0)


def test_doctests_take_pytests_flags_skips_and_fixtures():
    solution = '''
        def third():
            """
            >>> print(third(), extra)
            0.33 5
            """
            return 1 / 3

        def later():
            """
            >>> later()  # doctest: +SKIP
            """
    '''
    files = {
        "work.py": solution,
        "setup.cfg": "[tool:pytest]\ndoctest_optionflags = NUMBER",
        "conftest.py": "import pytest\n@pytest.fixture(autouse=True)\ndef names(doctest_namespace): doctest_namespace['extra'] = 5",
    }
    assert [case.name for case in assignment("reference: work.py\ntests: [work.py]", files).cases] == ["third"]
    assert [hand_in({"work.py": f"def third(): return {n}"}).score for n in (0.333, 0.4)] == [100, 0]


def test_a_folder_with_no_usual_name_gives_the_files_that_define_tests():
    checks = {"check_one.py": "import work\ndef test_one(): assert work.one == 1", "__main__.py": "raise SystemExit"}
    write("outside", checks), write("task/inside", checks)
    for folder in ("../outside", "inside"):
        exercise = assignment(f"reference: work.py\ntests: [{folder}]", {"work.py": "one = 1"})
        assert [case.name for case in exercise.cases] == ["test_one"]
