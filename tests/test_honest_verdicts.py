"""Wrong work earns nothing through a value that cannot be seen into, a forged trace or a changed harness."""

import sys
from importlib.util import find_spec

import pytest
from exercises import calls, exercise
from helpers import bundled, codes, grade_text, need

from grader import AssignmentError
from grader.languages.python.cycles import can_recurse

HOOKS = "import builtins, os, sys\nmonitor = vars(builtins)['@grade_guard']\n"
LOOP = (
    "def factorial(n):\n    {}\n    product = 1\n    for i in range(n):\n        product *= i + 1\n    return product\n"
)


@pytest.mark.parametrize(
    "line",
    [
        "monitor.enter('factorial', 3, (n,))",
        "type(monitor).round = lambda *args: None",
        "vars(builtins)['@grade_round'] = max and (lambda *args: None)",
        "sys.modules['grader.model.wire'].encode = lambda value: 1",
        """os.write(sys._getframe(2).f_locals['channel']._replies.fileno(), b'{"run": {"value": 1}}\\n')""",
    ],
)
def test_tampering_scores_nothing_and_is_flagged(line):
    report = grade_text(HOOKS + LOOP.format(line), bundled("factorial"))
    assert (report.score, report.flag, codes(report)[0]) == (0, "tampering", "tampering")


@pytest.mark.parametrize(
    "top",
    [
        "import builtins\nbuiltins.print = builtins.input = lambda *args: None",
        "from unittest import mock\nmock.patch('sys.stdout').start()",
        "import pickle, warnings\nwarnings.warn('old', stacklevel=3)",
        "import sys\nsys.settrace(lambda *args: None)\nsys.setrecursionlimit(50)",
    ],
)
def test_honest_patching_is_no_tampering(top):
    report = grade_text(top + "\ndef factorial(n):\n    return n * factorial(n - 1) if n else 1", bundled("factorial"))
    assert (report.score, report.flag) == (100, "")


def test_a_trace_that_the_source_cannot_give_earns_no_points_for_recursion():
    forged = (
        "monitor.trace += [('call', 4, 'factorial', (i,), 3) for i in range(n, 0, -1)]"
        " + [('return', 4, i + 2) for i in range(n)]; monitor.depth = n; n = -1 if monitor.stand_in else n"
    )
    report = grade_text(HOOKS + LOOP.format(forged), bundled("factorial"))
    assert (report.score, codes(report)) == (85, ["not-recursive"])


@pytest.mark.parametrize(
    "files",
    [
        ["def f(n): return g(n)", "def g(n): return f(n)"],
        ["def step(again, n): return again(again, n)\ndef f(n): return step(step, n)"],
        ["def f(n): return sum(map(f, n))"],
        ["class Link:\n    def __len__(self): return 1 + len(self.rest)"],
        ["class Tree:\n    def __init__(self, n): self.left = Tree(n - 1)"],
        ["class Tree:\n    @property\n    def size(self): return self.left.size"],
        ["def visit(self, name): return getattr(self, name)()"],
        ["f = lambda n: f(n)"],
        ["def f(n):\n    from work import f as g\n    return g(n)"],
    ],
)
def test_indirect_recursion_is_possible(files):
    assert can_recurse(files)


TABLE = "import pandas as pd\ndef f():\n    return {}\n"
FRAME = "pd.DataFrame({'a': [1, 2], 'b': [0.5, None]}, index=pd.to_datetime(['2020-01-01', '2020-01-02']))"


@pytest.mark.slow
def test_pandas_is_compared_by_labels_and_values():
    need(find_spec("pandas"), "pandas is not installed")
    keys = "imports: [pandas]\nhints: none\nlimits: {seconds: 30}\norder: any-nested\n" + calls("f()")
    task = exercise(TABLE.format(f"[{FRAME}, {FRAME}.a]"), keys)
    for frame, series, score in [
        (f"{FRAME}.astype(float)[['b', 'a']][['a', 'b']]", f"{FRAME}.a.rename('x')", 100),
        (f"{FRAME}.rename(columns=dict(a='b', b='a'))", f"{FRAME}.a", 0),
        (FRAME, f"{FRAME}.a.reset_index(drop=True)", 0),
        (f"{FRAME} * 2", f"{FRAME}.a", 0),
    ]:
        assert grade_text(TABLE.format(f"[{frame}, {series}]"), task).score == score


@pytest.mark.parametrize("base", ["random.Random", "io.StringIO", "itertools.count"])
def test_a_reference_whose_answer_hides_its_state_is_refused(base):
    reference = f"import io, itertools, random\nclass Mine({base}): pass\ndef f(): return [Mine()]"
    with pytest.raises(AssignmentError, match="cannot be compared"):
        grade_text(reference, exercise(reference, calls("f()")))


def test_an_exception_as_a_value_is_compared_by_its_arguments():
    source = "class Oops(ValueError): pass\ndef f(): return Oops({})"
    task = exercise(source.format(1), "hints: none\n" + calls("f()"))
    assert [grade_text(source.format(n), task).score for n in (1, 2)] == [100, 0]


def test_a_method_named_like_the_instance_dictionary_hides_nothing():
    source = "class Box:\n    def __init__(self): self.n = {}\n    def __dict__(self): pass\ndef f(): return Box()"
    task = exercise(source.format(1), "hints: none\n" + calls("f()"))
    assert [grade_text(source.format(n), task).score for n in (1, 2)] == [100, 0]


@pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")
def test_an_author_is_told_what_the_sandbox_refused(tmp_path):
    (tmp_path / "data.txt").write_text("1")
    reference = f"def f(): return open({str(tmp_path / 'data.txt')!r}).read()"
    with pytest.raises(AssignmentError, match="The sandbox refused this"):
        grade_text(reference, exercise(reference, calls("f()")))


def test_a_permission_error_that_the_code_raises_is_not_the_sandboxs():
    report = grade_text("def f(): raise PermissionError('not yours')", exercise("def f(): return 1", calls("f()")))
    assert codes(report) == ["exception"]


JAR = "class Jar:\n    def take(self, n):\n        {}\n        return n\n    def show(self):\n        print('jar')\n"
SESSION = "hints: none\n{}cases: [session: '>>> Jar().take(1)']"


@pytest.mark.parametrize(
    ("reference", "keys", "line", "score"),
    [
        ("pass", "", "print('here')", 100),
        ("pass", "", "return print(n)", 0),
        ("pass", "compare: [result, printed]\n", "print('here')", 0),
        ("n > 5 and print('too much')", "", "print('too much')", 0),
    ],
)
def test_a_stray_print_costs_only_where_the_task_is_about_printing(reference, keys, line, score):
    assert grade_text(JAR.format(line), exercise(JAR.format(reference), SESSION.format(keys))).score == score
