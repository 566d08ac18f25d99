import pytest
from exercises import calls, exercise
from helpers import codes, grade_text

from grader.checks.forbidden import breaks
from grader.languages.java.plugin import Java
from grader.languages.python.plugin import Python
from grader.model.project import Submission


def is_caught(rules, source, functions=("f",), **helpers):
    files = {f"{name}.py": text.encode() for name, text in helpers.items()}
    uses = Python().uses(Submission("work.py", source.encode(), files), functions)
    return any(breaks(rule, use) for use in uses if not use.unused for rule in rules.split(", "))


@pytest.mark.parametrize(
    ("rules", "source"),
    [
        ("sort", "def f(xs): xs.sort()"),
        ("sort", "def f(xs): list.sort(xs)"),
        ("sort", "def f(xs): getattr(xs, 'so' + 'rt')()"),
        ("sort", "def sort(xs): xs.sort()\ndef f(xs): sort(xs)"),
        ("sort", "class Unused:\n    def sort(self): pass\ndef f(xs): xs.sort()"),
        ("sort", "class S:\n    def sort(self, xs):\n        ys = xs[:]\n        ys.sort()\ndef f(xs): S().sort(xs)"),
        ("sort", "class S:\n    def sort(self, xs): xs.sort()\ndef f(xs): S().sort(list(xs))"),
        (
            "sort",
            "class S:\n    def __init__(self, xs): self.xs = xs\n    def sort(self): self.xs.sort()\ndef f(xs): S(xs).sort()",
        ),
        ("sort", "class S:\n    def sort(self, xs): list.sort(xs)\ndef f(xs): S().sort(xs)"),
        ("sorted", "s = sorted\ndef f(xs): return s(xs)"),
        ("sorted", "sorted = sorted\ndef f(xs): return sorted(xs)"),
        ("sorted", "s = sorted\ndef sorted(xs): return s(xs)\ndef f(xs): return sorted(xs)"),
        ("sorted", "def f(xs, sorted=sorted): return sorted(xs)"),
        ("sorted", "def g(sorted): pass\ndef f(xs): return g(0) or sorted(xs)"),
        ("sorted", "import builtins as b\ndef f(xs): return b.sorted(xs)"),
        ("sorted", "from builtins import sorted as s\ndef f(xs): return s(xs)"),
        ("sorted", "def f(xs): return __builtins__['sorted'](xs)"),
        ("sorted", "def f(xs): return eval('sorted(xs)')"),
        ("sorted", "def f(xs): return list(map(sorted, [xs]))[0]"),
        ("sorted", "tools = []\ntools.append(sorted)\ndef f(xs): return tools[0](xs)"),
        ("sorted", "def setup():\n    global s\n    s = sorted\nsetup()\ndef f(xs): return s(xs)"),
        ("sorted", "def g(xs): return sorted(xs)\ndef f(xs): return globals()['g'](xs)"),
        ("sorted", "class Solution:\n    def f(self, xs): return sorted(xs)"),
        ("sorted", "if __name__ == '__main__':\n    f = lambda xs: sorted(xs)"),
        ("sorted", "f = sorted"),
        ("sorted", "def f(xs): return sorted(xs)\nsorted = f([2, 1])"),
        ("sort", "import operator\ndef f(xs): operator.methodcaller('sort')(xs)"),
        pytest.param(
            "sorted",
            "def f(a):\n" + "    a = b; b = c; c = a; a = c; b = a; c = b\n" * 200 + "    sorted(a)",
            id="tangle",
        ),
        ("math.gcd", "import math as m\nn = m\ndef f(a): return n.gcd(a)"),
        ("math.gcd", "from math import *\ndef f(a): return gcd(a)"),
        ("gcd", "from math import gcd as f"),
        ("math.f", "from math import *"),
        ("itertools", "from itertools import permutations as f"),
        ("itertools", "from itertools import *\ndef f(xs): return permutations(xs)"),
        ("itertools", "import itertools\ndef f(xs): return eval('itertools').product(xs)"),
        ("import heapq", "def f(xs): return __import__('heapq').nlargest(1, xs)"),
        ("import os.path", "from os import path\ndef f(x): return path.join(x)"),
        ("loops", "def f(xs): return [x for x in xs]"),
        ("while", "def g():\n    while 1: pass\ndef f(): g()"),
        ("for", "T = [1]\nfor i in range(9): T.append(i)\ndef f(n): return T[n]"),
        ("**", "def f(x): return x ** 2"),
    ],
)
def test_caught(rules, source):
    assert is_caught(rules, source)


@pytest.mark.parametrize(
    ("rules", "source"),
    [
        ("sorted, sort", "def f(xs):\n    'sorted(xs)'\n    return xs  # xs.sort()"),
        ("sorted, sort", "def sort(xs): return xs\ndef f(xs):\n    sorted = sort(xs)\n    return sorted"),
        ("sorted", "def f(xs): return sorted(xs)\ndef sorted(xs): return xs"),
        ("sorted", "def f(xs, sorted=False): return g(sorted=sorted)"),
        ("sorted", "def f(xs):\n    def g(): return sorted\n    sorted = xs\n    return g()"),
        (
            "sort",
            "class N:\n    def __init__(self, rest): self.rest = rest\n    def sort(self): self.rest.sort()\ndef f(xs): N(N(xs)).sort()",
        ),
        (
            "sort",
            "class N:\n    def sort(self): pass\ndef g(items):\n    for item in items: item.sort()\ndef f(xs): g([N()])",
        ),
        (
            "sort",
            "class N:\n    def sort(self): pass\ndef make(): return N()\ndef f(xs):\n    xs.append(make())\n    xs.pop().sort()",
        ),
        ("max", "def f(xs): return [max for max in xs]"),
        (
            "sort, max",
            "class H:\n    def sort(self): self.max = 1\ndef f(xs):\n    h = H()\n    h.sort()\n    return h.max",
        ),
        ("sorted, loops", "def f(xs): return xs\nfor xs in [[1]]:\n    assert f(xs) == sorted(xs)"),
        ("sorted, sort", "def f(xs): return xs\nxs = [2, 1]\nxs.sort()\nprint(sorted(xs))"),
        (
            "sorted, while",
            "def f(xs): return xs\ndef main():\n    while 1: print(sorted(f([])))\nif __name__ == '__main__': main()",
        ),
        ("for", "memo = {}\ndef f(n): return memo\nfor n in range(3):\n    memo.clear()\n    print(f(n))"),
        ("for", "grid = [[0]]\ndef f(): return grid\ndef show():\n    for row in grid: print(row)\nshow()"),
        ("math.gcd", "from math import gcd\ndef f(a): return a\nprint(f(1) == gcd(1))"),
        ("math.f", "from math import *\ndef f(a): return f(a)"),
        ("math.f", "from math import f\ndef f(a): return f(a)"),
        ("import re, import time", "import reprlib, timeit\ndef f(xs): return reprlib.repr(xs), timeit.timeit"),
        ("list", "def f(xs: list) -> list: return xs"),
        ("while, import random", "def f(xs): return [random for random in xs]"),
    ],
)
def test_allowed(rules, source):
    assert not is_caught(rules, source)


def test_the_students_helper_files_count():
    assert is_caught("sorted", "import h\ndef f(xs): return h.g(xs)", h="def g(xs): return sorted(xs)")
    for source in ("import h\ndef f(xs): return h.sort(xs)", "from h import *\ndef f(xs): return sort(xs)"):
        assert not is_caught("sort, sorted", source, h="def sort(xs): return xs\nprint(sorted([]))")


def test_a_use_in_another_file_is_blamed_there_and_an_old_draft_is_not_read():
    task = exercise("def f(xs): return xs", "forbid: [sorted]\n" + calls("f([1])"))
    files = {"draft.py": b"def f(xs): return sorted(xs)", "lib/aid.py": b"\ndef g(xs): return sorted(xs)"}
    assert grade_text("def f(xs): return xs", task, files=files).score == 100
    [finding] = grade_text("from lib import aid\ndef f(xs): return aid.g(xs)", task, files=files).findings
    assert (finding.code, finding.file, finding.line) == ("forbidden-call", "lib/aid.py", 2)


def test_a_program_runs_its_top_level():
    assert is_caught("sorted", "print(sorted(input()))", ())
    assert not is_caught("sorted", "def unused(): sorted([])\nprint(1)", ())


def test_the_check_can_cost_only_some_points():
    work = "def f(xs):\n    return sorted(xs)"
    keys = "points: 80\nchecks: [{name: forbid, points: 20, options: {names: [sorted]}}]\n"
    report = grade_text(work, exercise(work, keys + calls("f([2, 1])")))
    assert (codes(report), report.score, report.max_score) == (["forbidden-call"], 80, 100)


@pytest.mark.parametrize(
    ("source", "line"),
    [
        ("import itertools\ndef f(xs): return xs", 1),
        ("from itertools import *\ndef f(xs): return list(xs)", 1),
        ("import math, itertools as it\ndef f(xs): return xs if math.pi else 0", 1),
        ("def f(xs):\n    from itertools import chain\n    return xs", 2),
        ("from itertools import chain\ndef f(xs): return xs\nassert f([]) == list(chain())", 1),
    ],
)
def test_an_unused_import_gets_a_remark_and_keeps_the_score(source, line):
    task = exercise("def f(xs): return xs", "forbid: [import itertools]\n" + calls("f([1])"))
    report = grade_text(source, task)
    assert (report.score, report.passed) == (100, True)
    assert [(remark.code, remark.line) for remark in report.remarks] == [("forbidden-call", line)]


@pytest.mark.parametrize(
    ("head", "body", "used"),
    [
        ("import java.util.stream.IntStream;", "Math.abs(1)", False),
        ("import java.util.stream.*;", "Math.abs(text.length())", False),
        ("import java.util.stream.IntStream;", "IntStream.of(1).sum()", True),
        ("import java.util.stream.*;", "IntStream.of(1).sum()", True),
        ("import static java.util.stream.IntStream.*;", "of(1).sum()", True),
    ],
)
def test_a_java_import_counts_only_if_it_is_used(head, body, used):
    source = f"{head} class A {{ int f(String text) {{ return {body}; }} }}"
    uses = [
        use
        for use in Java().uses(Submission("A.java", source.encode()), ["f"])
        if breaks("import java.util.stream", use)
    ]
    assert uses and any(not use.unused for use in uses) == used


GIVEN = """
class Box:
    def __init__(self, item):
        self.item = item

    def __str__(self):
        return str(self.item)

def label(item):
    return str(item)
"""


@pytest.mark.parametrize(
    ("copy", "line"),
    [
        (GIVEN, None),
        (GIVEN.replace("str(self.item)", "'<' + str(self.item)").replace("(item):", '(item):\n    "Names it."'), None),
        (GIVEN.replace("str(item)", "str(item).strip()"), 10),
        (GIVEN.replace("Box:", "Crate:") + "Box = Crate\n", 7),
    ],
    ids=["unchanged", "another version", "changed function", "own class"],
)
def test_a_copy_of_the_given_code_breaks_no_rule(copy, line):
    answer = "def f(n): return Box(label(n)).item\n"
    task = exercise(answer, "given: box.py\nforbid: [str]\n" + calls("f(1)"), box_py=GIVEN)
    assert [finding.line for finding in grade_text(copy + answer, task).findings] == ([line] if line else [])


def test_a_rule_still_holds_beside_a_copy_in_another_encoding():
    task = exercise("def f(n): return Box(n)", "given: box.py\nforbid: [str]\n" + calls("f(1)"), box_py=GIVEN)
    source = f"# coding: cp949{GIVEN}def f(수):\n    str(수)\n    return Box(수)\n".encode("cp949")
    assert [(finding.code, finding.line) for finding in grade_text(source, task).findings] == [("forbidden-call", 12)]


def test_only_the_unchanged_methods_of_a_java_copy_are_left_out():
    given = "class Box { int size() { while (true) {} } }"
    source = "class Box {\n int size() {\n  while (true) { } // given\n }\n int mine() { for (;;) {} }\n}\n"
    source += "class A { int f() { return new Box().size() + new Box().mine(); } }"
    uses = Java().uses(Submission("A.java", Java().without_copies(source, [given]).encode()), ["f"])
    assert [(use.name, use.line) for use in uses if use.what == "loop"] == [("for", 5)]


@pytest.mark.parametrize(
    ("source", "score"),
    [
        ("T = {}\ndef f(n): return T.get(n)\nfor i in range(9): T[i] = sum([i, i]); f(i)", 0),
        ("T = {}\ndef f(n): return T[n]\ndef fill(table): table[2] = sum([2, 2])\nfill(T)", 0),
        ("T = {}\ndef f(n): return T[n]\ndef fill(): T[2] = sum([2, 2])\ndef start(): fill()\nstart()", 0),
        ("T = {2: 4}\ndef f(n): return T[n]\ndef show(table): table = sum(table)\nshow(T)", 100),
        ("T = {}\ndef f(n): return T.setdefault(n, 2 * n)\nfor i in range(9): T.clear(); print(sum([f(i)]))", 100),
    ],
)
def test_top_level_code_counts_where_the_answer_comes_from_it(source, score):
    assert grade_text(source, exercise("def f(n): return 2 * n", "forbid: [sum]\n" + calls("f(2)"))).score == score


def test_a_helper_on_an_added_path_counts():
    source = "import sys\nsys.path.append('lib')\nfrom aid import g\ndef f(xs): return g(xs)"
    assert is_caught("sorted", source, **{"lib/aid": "def g(xs): return sorted(xs)"})
    assert not is_caught("sorted", source, aid="def g(xs): return xs", **{"old/aid": "def g(xs): return sorted(xs)"})
