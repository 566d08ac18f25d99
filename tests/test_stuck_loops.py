"""A loop with no way out is stopped early. One that has any way out, however late, is left to run."""

import textwrap

import pytest
from exercises import calls, exercise
from helpers import codes, grade_text

from grader.languages.python.harness.monitor import FIRST_WATCH, WATCH_STEPS

LATE = 30_000
WATCHED = FIRST_WATCH + WATCH_STEPS // 2
STUCK = {
    "same state": "while n > 0: pass",
    "counter": "while n > 0: k += 1",
    "doubling": "while n > 0: k = k * 2 + 1",
    "list": "while k < len(xs): out.append(xs[k])",
    "pair": "j = 1\nwhile n > 0: k, j = j, k + j",
    "printing": "while n > 0:\n k += 1\n print(k)",
    "two states": "while k != 5: k = 1 - k",
    "float total": "total = 0.0\nwhile n > 0:\n total += n / 2\n k += 1",
    "exit never taken": "while True:\n if xs[k] == 9: return print(object())\n last = k",
    "around a for": "while n > 0:\n for x in xs: k += x",
}
ENDS_LATE = {
    "break": f"while n > 0:\n k += 1\n if k > {LATE}: break",
    "through copies": f"a = b = 0\nwhile b < 1:\n b = a\n a = k // {LATE}\n k += 1",
    "length": f"while len(out) < {LATE}: out.append(0)",
    "alias": f"same = out\nwhile not same[{LATE}:{LATE} + 1]: out.append(0)",
    "alias made inside": f"while True:\n k += 1\n same = xs\n same.append(k)\n same = 0\n if xs.pop() > {LATE}: break",
    "index error": f"try:\n while True:\n  k += 1\n  x = range({LATE})[k]\nexcept IndexError: pass",
    "division": f"try:\n while True:\n  k += 1\n  x = 1 / (k - {LATE})\nexcept ZeroDivisionError: pass",
    "overflow": "for _ in range(19_500): pass\ntry:\n while True:\n  k = k * 2 + 1\n  x = k * 1.0\nexcept OverflowError: pass",
    "iterator": f"items = iter(range({LATE}, -1, -1))\nwhile next(items): pass",
    "method of an iterator": f"take = iter(range({LATE}, -1, -1)).__next__\nwhile take(): pass",
    "shadowed built-in": f"import itertools\nlen = itertools.count(-{LATE}).__next__\nwhile len(): pass",
    "chance": f"import random\nfor _ in range(4):\n while random.randrange({LATE}): pass",
    "closure": f"def more():\n nonlocal k\n k += 1\n return k < {LATE}\nwhile more(): pass",
    "object": f"class C:\n def __bool__(self): return out.append(0) or len(out) < {LATE}\nc = C()\nwhile c: pass",
    "entered again": f"for _ in range({LATE}):\n k = 0\n while k < 1: k += 1",
    "generator": f"def ones():\n while True: yield 1\nfor _ in zip(range({LATE}), ones()): pass",
    "own print": f"def print(x): 1 / (x - {LATE})\ntry:\n while True:\n  k += 1\n  print(k)\nexcept ZeroDivisionError: pass",
}  # fmt: skip


def run(body, task):
    lines = textwrap.indent(body, " ")
    return grade_text(f"def f(n):\n k, xs, out = 0, [1, 2], []\n{lines}\n return n", task)


@pytest.fixture
def task():
    return exercise("def f(n):\n for _ in range(2000): pass\n return n", calls("f(3)"))


@pytest.mark.parametrize("name", STUCK)
def test_a_loop_with_no_way_out_is_stopped_early(name, task):
    report = run(STUCK[name], task)
    assert codes(report) == ["infinite-loop"]
    assert report.results[0].run.steps < 25_000


@pytest.mark.parametrize("name", ENDS_LATE)
def test_a_loop_with_a_way_out_runs_to_its_end(name, task):
    report = run(ENDS_LATE[name], task)
    assert report.passed and report.results[0].run.steps > 20_000


def test_a_stuck_loop_at_the_top_level():
    task = exercise("print(2 ** int(input()) - 1)", "cases: [{stdin: 3}]", "program")
    [finding] = grade_text("n = int(input())\nk = 0\nwhile n > 0:\n    k = k * 2 + 1\nprint(k)", task).findings
    assert (finding.code, finding.line) == ("infinite-loop", 3)
    assert "`n` was `3`" in finding.message


def test_a_loop_over_objects_is_called_stuck_once_its_budget_is_spent(task):
    report = run("class Node: value = 1\nnode = Node()\nwhile node: k += node.value", task)
    assert codes(report) == ["infinite-loop"]
    assert report.results[0].run.steps > 1_000_000


UNSEEN = {
    "a file is closed when its function returns": f"""
        def save():
         file = open('out.txt', 'w')
         for _ in range({WATCHED}): file.write('x')
        save()
        n += {WATCHED} - len(open('out.txt').read())""",
    "a value is gone when its variable lets go": f"""
        class Noisy:
         def __del__(self): xs.clear()
        noisy = Noisy()
        while k < {LATE}: k += 1
        noisy = None
        n += len(xs)""",
    "no method of a value runs": f"""
        class Queue(list):
         def __iter__(self): yield self.pop()
        queue = Queue(xs)
        while True:
         k += 1
         if k > {LATE}: break
        n += 2 - len(queue)""",
}


@pytest.mark.parametrize("name", UNSEEN)
def test_watching_a_loop_changes_nothing(name, task):
    assert run(textwrap.dedent(UNSEEN[name]), task).passed
