import pytest
from exercises import calls, exercise
from helpers import bundled, codes, grade_text

from grader.explain.lessons import NO_BASE_CASE, NO_PROGRESS, STUCK
from grader.grading.redaction import redact
from grader.inputs.own import expected_for

TASKS = {
    "fact": ("def f(n):\n    return 1 if n == 0 else n * f(n - 1)", ["f(0)", "f(1)", "f(3)", "f(6)", "f(18)"]),
    "total": (
        "def f(xs):\n    return xs[0] + f(xs[1:]) if xs else 0",
        ["f([])", "f([4])", "f([1, 2, 3])", "f([5, 1, 2, 8, 9, 3])"],
    ),
    "gcd": ("def f(a, b):\n    return f(b, a % b) if b else a", ["f(5, 0)", "f(12, 18)", "f(21, 13)", "f(9, 6)"]),
    "find": (
        "def f(xs, x):\n    return xs.index(x) if x in xs else -1",
        [f"f([1, 3, 5, 7, 9, 11, 13], {x})" for x in (7, 1, 11, 13, 4)],
    ),
    "fib": (
        "def f(n):\n    a, b = 0, 1\n    for _ in range(n):\n        a, b = b, a + b\n    return a",
        ["f(0)", "f(1)", "f(6)", "f(40)"],
    ),
    "mirror": ("def f(s):\n    return s == s[::-1]", ["f('racecar')", "f('ab')", "f('noon')"]),
    "power": ("def f(x, n):\n    return x**n", ["f(2, 0)", "f(3, 2)"]),
    "flat": (
        "def f(x):\n    return [x] if type(x) is int else x and f(x[0]) + f(x[1:])",
        ["f([1])", "f([1, [2, 3], 4, 5, 6, [7], 8, 9])"],
    ),
    "subsets": (
        "def f(xs):\n    return [s + t for s in f(xs[1:]) for t in ([], xs[:1])] if xs else [[]]",
        ["f([])", "f([1])", "f([1, 2, 3])"],
    ),
}
LOOP = "    r = 1\n    for i in range(1, n + 1):\n        r *= i\n"
LOGGED = "def log(g):\n    def w(*a): return g(*a)\n    return w\n"
SEARCH = """def f(xs, x, lo=0, hi=6):
    if lo > hi:
        return -1
    mid = (lo + hi) // 2
    if xs[mid] == x:
        return mid
    if xs[mid] < x:
        return f(xs, x, mid + 1, hi)
    return f(xs, x, lo, mid - 1)
"""


def graded(task, work):
    reference, texts = TASKS[task]
    keys = f"recursion: true\norder: any-nested\nefficient: {task == 'fib'}\n"
    return grade_text(work, exercise(reference, keys + calls(*texts)))


@pytest.mark.parametrize(
    ("task", "work", "lesson", "line", "words"),
    [
        ("fact", "def f(n):\n    return n * f(n - 1)", NO_BASE_CASE, 2, "f(0) → f(-1)"),
        (
            "fact",
            "def f(n):\n    if n == 0:\n        return 1\n    return n * f(n - 2)",
            NO_BASE_CASE,
            4,
            "jump over the base case `f(0)`: f(1) → f(-1)",
        ),
        (
            "fact",
            "def f(n):\n    if n == 1:\n        return 1\n    return n * f(n - 1)",
            NO_PROGRESS,
            4,
            "from the base case `f(1)`: f(0) → f(-1)",
        ),
        ("fact", "def f(n):\n    if n == 0:\n        return 1\n    return n * f(n)", NO_PROGRESS, 4, "f(1) → f(1)."),
        ("fact", "def f(n):\n    if n == 0:\n        return 1\n    return n * f(n + 1)", NO_PROGRESS, 4, "f(1) → f(2)"),
        ("total", "def f(xs):\n    return sum(xs[:1]) + f(xs[1:])", NO_BASE_CASE, 2, "f([]) → f([])"),
        ("power", "def f(x, n):\n    return x * f(x, n + 0.5) if n else 1", NO_PROGRESS, 2, "such as `f(2, 0)`"),
        ("find", SEARCH.replace("mid + 1", "mid"), STUCK, 8, "same arguments"),
    ],
)
def test_endless_recursion(task, work, lesson, line, words):
    found = graded(task, work).findings[0]
    assert (found.code, found.title, found.line) == ("infinite-recursion", lesson.title, line)
    assert words in found.message


@pytest.mark.parametrize(
    ("task", "work", "code", "line", "words"),
    [
        (
            "fact",
            "def f(n):\n    if n == 0:\n        return 1\n    n * f(n - 1)",
            "result-ignored",
            4,
            "`f(0)` returned `1`",
        ),
        (
            "fact",
            "def f(n):\n    if n == 0:\n        return 1\n    r = n * f(n - 1)",
            "missing-return",
            4,
            "`f(1)` ended",
        ),
        (
            "fact",
            "def f(n):\n    if n == 0:\n        return\n    return n * f(n - 1)",
            "missing-return",
            3,
            "`f(0)` ended",
        ),
        (
            "fact",
            "def f(n):\n    if n == 0:\n        return 1\n    rest = f(n - 1)\n    return n",
            "result-ignored",
            4,
            "did nothing",
        ),
        (
            "gcd",
            "def f(a, b):\n    if b == 0:\n        return a\n    f(b, a % b)",
            "result-ignored",
            4,
            "`f(3, 0)` returned `3`",
        ),
        (
            "gcd",
            "def f(a, b):\n    if b == 0:\n        print(a)\n    else:\n        f(b, a % b)",
            "missing-return",
            5,
            "Printing",
        ),
        (
            "fact",
            "def f(n):\n    if n: return n * f(n - 1)\n    def one():\n        return 1",
            "missing-return",
            3,
            "ended",
        ),
        (
            "fact",
            "def f(n):\n    if n:\n        return (\n            n * f(n - 1))",
            "missing-return",
            None,
            "`f(0)` ended",
        ),
        ("find", SEARCH.replace("return f(xs, x, mid", "f(xs, x, mid"), "result-ignored", 8, "returned `5`"),
        (
            "total",
            "def f(xs):\n    return xs[0] + f(xs[1:])",
            "exception",
            2,
            "`f([])`, and no call had reached a base case",
        ),
        (
            "fib",
            "def f(n):\n    return n if n < 2 else f(n - 1) + f(n - 2)",
            "repeated-subproblem",
            2,
            "`f(2)` was calculated",
        ),
        (
            "fact",
            "def f(n):\n    return 0 if n == 0 else n * f(n - 1)",
            "wrong-answer",
            None,
            "`f(0)` should return `1`",
        ),
        (
            "total",
            "def f(xs, out=[0]):\n    if xs:\n        out[0] -= xs[0]\n        f(xs[1:])\n    return out[0]",
            "wrong-answer",
            None,
            "-4",
        ),
        (
            "fact",
            "def f(n, m={0: 1}):\n    if n not in m:\n        f(n - 1)\n        m[n] = n + m[n - 1]\n    return m[n]",
            "wrong-answer",
            None,
            "`f(1)` should return `1`",
        ),
        ("subsets", "def f(xs):\n    return f(xs[1:]) + [xs] if xs else [[]]", "wrong-answer", None, "is missing"),
    ],
)
def test_causes(task, work, code, line, words):
    [found] = graded(task, work).findings
    assert (found.code, found.line) == (code, line)
    assert words in found.message


@pytest.mark.parametrize("step", ["n * f(n - '1')", "n * ff(n - 1)"])
def test_a_crash_before_the_first_self_call_is_not_called_a_loop(step):
    report = graded("fact", f"def f(n):\n    return {step} if n else 1")
    assert (set(codes(report)), report.criteria[-1].score) == ({"exception"}, 0)


def test_a_loop_that_crashes_on_one_case_is_still_not_recursive():
    assert codes(graded("fact", f"def f(n):\n{LOOP}    return r * n // n")) == ["exception", "not-recursive"]


def test_no_base_case_is_quoted_from_a_hidden_case():
    keys = "cases: [{call: f(5)}, {call: f(4242), hidden: true}]"
    report = grade_text("def f(n):\n    return 0 if n == 4242 else f(n - 1)", exercise("def f(n):\n    return 0", keys))
    assert codes(report) == ["infinite-recursion"] and "4242" not in repr(redact(report).findings)


@pytest.mark.parametrize(
    ("task", "work"),
    [
        ("fact", f"def f(n):\n{LOOP}    return r"),
        ("fact", f"def d(k):\n    if k: d(k - 1)\ndef f(n):\n    d(3)\n{LOOP}    return r"),
        ("fact", f"def f(n):\n    if n: f(n - 1)\n{LOOP}    return r"),
        ("fact", f"def d(k):\n    return d(k - 1) if k else 0\ndef f(n):\n{LOOP}    return r + d(n)"),
        ("fact", f"def d(r, k):\n    return d(r, k - 1) if k else r\ndef f(n):\n{LOOP}    return d(r, n)"),
        ("fact", f"def f(n, again=True):\n    if again: return f(n, False)\n{LOOP}    return r"),
        ("fact", "import math\ndef f(n, k=5):\n    return f(n, k - 1) if k else math.factorial(n)"),
        ("fact", f"def f(n):\n{LOOP}    return r + 0 * f(n - 1) if n else 1"),
        (
            "fact",
            f"{LOGGED}@log\ndef times(a, b): return a * b\n@log\ndef f(n):\n{LOOP.replace('*= i', '= times(r, i)')}    return r",
        ),
        (
            "fact",
            f"{LOGGED}@log\ndef one(): return 1\n@log\ndef g(n):\n{LOOP}    return r * one()\n@log\ndef f(n): return g(n)",
        ),
        ("fact", "import functools\nf = lambda n: functools.reduce(lambda r, i: r * (i + 1), range(n), 1)"),
        ("fact", f"def f(n):\n{LOOP}    return r * f(0) if n else 1"),
        ("fact", f"def f(n, top=True):\n    if top and n: return n * f(n - 1, False)\n{LOOP}    return r"),
        ("fact", f"def d(k):\n    return 1 + d(k - 1) if k else 0\ndef f(n):\n{LOOP}    return r + d(3) - 3"),
        ("fact", f"def d(k):\n    return 1 + d(k - 1) if k else 0\ndef f(n):\n{LOOP}    return r + d(50) - 50"),
        (
            "fact",
            "import math\ndef d(r, k):\n    return d(r, k - 1) + 1 if k else r\ndef f(n):\n    return d(math.factorial(n) - 3, 3)",
        ),
        ("fact", f"def f(n, k=2):\n    if n and k: return n * f(n - 1, k - 1)\n{LOOP}    return r"),
        ("gcd", "def f(a, b):\n    if a < b: return f(b, a)\n    while b: a, b = b, a % b\n    return a"),
    ],
)
def test_a_decoy_is_not_recursion(task, work):
    report = graded(task, work)
    assert (codes(report), report.score) == (["not-recursive"], 85)


@pytest.mark.parametrize(
    ("task", "work"),
    [
        ("fact", "def f(n, acc=1):\n    return f(n - 1, acc * n) if n > 1 else acc"),
        ("fact", "f = lambda n: n * f(n - 1) if n else 1"),
        ("fact", "def f(n):\n    return g(n) if n else 1\ndef g(n):\n    return n * f(n - 1)"),
        (
            "fact",
            "def f(n):\n    def p(a, b):\n        return max(a, 1) if a >= b else p(a, (a + b) // 2) * p((a + b) // 2 + 1, b)\n    return p(1, n)",
        ),
        ("gcd", "def f(a, b):\n    return a + b if not a * b else f(a - b, b) if a > b else f(a, b - a)"),
        ("fact", f"{LOGGED}@log\ndef f(n):\n    return n * f(n - 1) if n else 1"),
        (
            "fact",
            "def g(n, m):\n    if n not in m: m[n] = n * g(n - 1, m)\n    return m[n]\n"
            "def f(n):\n    m = {0: 1}\n    return [g(i, m) for i in range(n + 1)][-1]",
        ),
        (
            "fact",
            "def h(): return 0\ndef g(n): return n * g(n - 1) if n else 1\n"
            "def f(n):\n    return sum(h() for _ in range(7000 * (n > 1))) + g(n)",
        ),
        ("flat", "def f(xs):\n    return [y for x in xs for y in (f(x) if type(x) is list else [x])]"),
        ("find", SEARCH),
        (
            "fact",
            "def t(k):\n    return [1] if k == 0 else (p := t(k - 1)) + [p[-1] * k]\ndef f(n):\n    return t(20)[n]",
        ),
        ("mirror", "def f(s):\n    return len(s) < 2 or s[0] == s[-1] and f(s[1:-1])"),
        (
            "find",
            "def f(xs, x, lo=0, hi=6):\n    m = (lo + hi) // 2\n    if lo == hi: return lo if xs[lo] == x else -1\n    return f(xs, x, m + 1, hi) if xs[m] < x else f(xs, x, lo, m)",
        ),
        (
            "fib",
            "from functools import cache\n@cache\ndef f(n):\n    return n if n < 2 else f(n - 1) + f(n - 2)\nprint(f(50))",
        ),
        (
            "subsets",
            "def f(xs):\n    out = []\n    def go(i, s):\n        out.append(s)\n        for j in range(i, len(xs)): go(j + 1, s + [xs[j]])\n    go(0, [])\n    return out",
        ),
        (
            "subsets",
            "def g(xs):\n    if not xs: yield []\n    else:\n        for s in g(xs[1:]): yield from (s, s + xs[:1])\ndef f(xs):\n    return list(g(xs))",
        ),
        (
            "total",
            "def h(): return 0\ndef g(xs): return xs[0] + g(xs[1:]) if xs else 0\ndef f(xs):\n    return sum(h() for _ in range(7000)) + g(xs)",
        ),
    ],
)
def test_real_recursion_passes(task, work):
    report = graded(task, work)
    assert (codes(report), report.score) == ([], 100)


@pytest.mark.parametrize(
    ("body", "points"),
    [("f(n)", 0), ("n * f(n - 1)", 0), ("n * f(n) if n else 1", 0), ("n * f(n - 2) if n else 1", 15)],
)
def test_only_calling_itself_for_ever_earns_no_points(body, points):
    report = graded("fact", f"def f(n):\n    return {body}")
    assert (report.criteria[-1].score, "not-recursive" in codes(report)) == (points, False)


@pytest.mark.parametrize(
    ("work", "files", "score"),
    [
        ("def size(s):\n    n = 0\n    while s: n, s = n + 1, s[1]\n    return n", {}, 85),
        ("def size(s):\n    n = 0\n    while s: n, s = n + 1, s[1]\n    return n", {"own.py": b"def g(): pass"}, 85),
        ("def size(s): return 1 + size(s[1]) if s else 0", {}, 100),
        ("from own import size", {"own.py": b"def size(s): return 1 + size(s[1]) if s else 0"}, 100),
    ],
)
def test_the_instructors_recursion_is_not_the_students(work, files, score):
    head = "from links import link\ndef f(xs): return size(link(xs))\n"
    keys = "recursion: true\nfiles: {links.py: 'def link(xs): return xs and [xs[0], link(xs[1:])]'}\n"
    task = exercise(
        head + "def size(s): return 1 + size(s[1]) if s else 0", keys + calls("f([1])", "f([1, 2, 3, 4, 5])")
    )
    assert grade_text(head + work, task, files=files).score == score


def test_floats_do_not_pass_the_bundled_power():
    report = grade_text("def power(x, n):\n    return power(x, n - 1) * float(x) if n else 1", bundled("power"))
    assert [each.case.name for each in report.results if not each.passed] == ["power(3, 39)"]


@pytest.mark.parametrize(("name", "largest"), [("factorial", 20), ("fibonacci", 20), ("stairs", 60)])
def test_in_the_other_bundled_ranges_floats_are_exact(name, largest):
    task = bundled(name)
    function = task.cases[0].call.function[0]
    answer = expected_for(task, task.kind.own_case(task.assignment, f"{function}({largest})", "test")).value
    assert f"0 to {largest}" in " ".join(task.statement.split()) and float(answer) == answer


@pytest.mark.parametrize(("looping", "line"), [("f", 1), ("g", 2)])
def test_each_function_that_recurses_in_the_reference_must_recurse(looping, line):
    reference = "def f(n): return n and n + f(n - 1)\ndef g(n): return n and n + g(n - 1)"
    task = exercise(reference, "recursion: true\n" + calls("f(6)", "f(9)", "g(6)", "g(9)"))
    report = grade_text(reference.replace(f"{looping}(n - 1)", "sum(range(n))"), task)
    assert [(each.code, each.line) for each in report.findings] == [("not-recursive", line)]
