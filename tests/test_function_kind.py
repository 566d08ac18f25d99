from pathlib import Path

import pytest
from exercises import calls, exercise
from helpers import cli, codes, grade_text
from hypothesis import given
from hypothesis import strategies as st
from manual import example

from grader.assignment.exercise import Exercise
from grader.errors import AssignmentError, UsageError
from grader.grading.redaction import redact
from grader.kinds.function.equality import same_value
from grader.model import wire

TOP_K = "def top_k(xs, k):\n    return sorted(xs, reverse=True)[:k]\n"
BY_SELECTION = """
    def top_k(xs, k):
        xs, best = list(xs), []
        while xs and len(best) < k:
            top = xs[0]
            for x in xs:
                top = x if x > top else top
            xs.remove(top)
            best.append(top)
        return best
"""
IDENTITY = "def f(x):\n    return x\n"


def test_the_short_form_works_as_documented():
    Path("top_k.py").write_text(TOP_K)
    Path("top.yaml").write_text(example("write/functions.md", "# top_k.yaml"))
    task = Exercise(Path("top.yaml"))
    right, cheat = grade_text(BY_SELECTION, task), grade_text(TOP_K, task)
    assert (right.passed, right.score, right.max_score) == (True, 100, 100)
    assert (codes(cheat), cheat.findings[0].line, cheat.score) == (["forbidden-call"], 2, 0)
    assert codes(grade_text(task.stub(task.registry.languages["python"]), task)) == ["not-implemented"]
    assert codes(grade_text('def top_k(xs, k):\n    "To do."\n    pass', task)) == ["not-implemented"]
    assert codes(grade_text("def top_k(xs):\n    return xs", task)) == ["wrong-signature"]


def test_a_wrong_answer_quotes_the_smallest_public_case():
    task = exercise(
        TOP_K, calls("top_k([1, 2, 3, 4], 3)", "top_k([1, 2], 1)") + "  - {call: 'top_k([7], 0)', hidden: true}"
    )
    report = redact(grade_text("def top_k(xs, k):\n    return xs[:k or 1]", task))
    assert [each.message for each in report.findings] == [
        "`top_k([1, 2], 1)` should return `[2]`, but it returned `[1]`."
    ]
    assert "[7]" not in repr(report)


def test_values_survive_the_trip():
    values = [
        "(1, (2,))",
        "{1, 2}",
        "{(1, 2): [nan]}",
        "10**5000",
        "nan",
        "-inf",
        "b'x'",
        "'한글'",
        "set()",
        "None",
        "2j",
    ]
    task = exercise(IDENTITY, calls(*(f"f({value})" for value in values)))
    assert grade_text(IDENTITY, task).passed
    assert grade_text("def f(x):\n    return [x]", task).score == 0
    assert task.expected[3].value == 10**5000


@pytest.mark.parametrize(
    ("wanted", "got", "passes"),
    [
        ("1", "1.0", True),
        ("0.5", "__import__('fractions').Fraction(1, 2)", True),
        ("{'a': 2}", "__import__('collections').Counter('aa')", True),
        ("[1]", "(1,)", False),
        ("1", "type('A', (), {'__eq__': lambda *_: True})()", False),
        ("1", "type('A', (int,), {'__eq__': lambda *_: True, '__int__': lambda _: 1})(2)", False),
        ("[1]", "type('A', (list,), {'__eq__': lambda *_: True, '__iter__': lambda _: iter([1])})()", False),
    ],
)
def test_values_compare_as_plain_data(wanted, got, passes):
    assert grade_text(f"def f(x):\n    return {got}", exercise(IDENTITY, calls(f"f({wanted})"))).passed == passes


atoms = st.none() | st.booleans() | st.integers(0, 2) | st.sampled_from([0.5, 1.0, "", "a", b""])
values = st.recursive(
    atoms,
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.tuples(inner)
        | st.sets(atoms, max_size=2)
        | st.dictionaries(atoms, inner, max_size=2)
    ),
    max_leaves=4,
)


@given(values, values)
def test_sameness_is_pythons_equality(one, other):
    assert same_value(one, wire.decode(wire.encode(other))) == (one == other)
    assert same_value(one, wire.decode(wire.encode(one)), "any-nested", 1e-9)


@pytest.mark.parametrize(
    ("keys", "wanted", "right", "wrong"),
    [
        ("tolerance: 1e-9", "[0.3, {'a': 1e20}]", "[0.1 + 0.2, {'a': 1e20 + 1e5}]", "[0.3001, {'a': 1e20}]"),
        ("tolerance: 1e-9", "0.0", "0.1 + 0.2 - 0.3", "1e-8"),
        ("tolerance: 0.01", "10**20", "10**20", "10**20 + 1"),
        ("order: any", "[[1, 2], [2, 1]]", "[[2, 1], [1, 2]]", "[[1, 2], [1, 2]]"),
        ("order: any", "[1, 1, 2]", "(2, 1, 1)", "[1, 2, 2]"),
        ("order: any-nested", "[[], [1, 2], ['ab']]", "[('ab',), {2, 1}, []]", "[[], [1, 2], ['ba']]"),
        ("order: any\ntolerance: 1e-6", "[0.3, 2.0]", "[2, 0.1 + 0.2]", "[2, 0.4]"),
        ("order: any\ntolerance: 1e-6", "[0.3, 0.3, 2.0]", "[0.3, 2, 0.1 + 0.2]", "[0.3, 2.0, 2.0]"),
        ("types: {f: {parameters: {x: 'int[][]'}, returns: 'int[][]'}}", "[(1, 2)]", "[[1, 2]]", "[[2, 1]]"),
    ],
)
def test_lenient_comparisons(keys, wanted, right, wrong):
    task = exercise(IDENTITY, f"{keys}\n" + calls(f"f({wanted})"))
    assert [grade_text(f"def f(x):\n    return {got}", task).passed for got in (right, wrong)] == [True, False]


def test_explicit_values_and_exceptions():
    reference = "def f(x):\n    if x < 0:\n        raise ValueError\n    return (x, 'a')"
    task = exercise(reference, "cases: [{call: f(1), returns: \"(1, 'a')\"}, {call: f(-1), raises: ValueError}]")
    assert grade_text(reference.replace("ValueError", "type('Mine', (ValueError,), {})"), task).passed
    assert codes(grade_text(reference.replace("ValueError", "KeyError"), task)) == ["exception"]
    assert "should raise ValueError" in grade_text("def f(x):\n    return (x, 'a')", task).findings[0].message
    for case in ("{call: f(1), returns: 2}", "{call: f(-1)}", "{call: f(1), raises: ValueError}"):
        with pytest.raises(AssignmentError, match="The reference fails"):
            grade_text(reference, exercise(reference, f"cases: [{case}]"))


def test_a_reference_value_that_cannot_be_compared_is_the_assignments_error():
    chain = "def f(n):\n    return (n, f(n - 1)) if n else None"
    assert grade_text(chain, exercise(chain, calls(f"f({wire.NESTING})"))).passed
    for reference in (chain, "def f(n):\n    return [object()]"):
        with pytest.raises(AssignmentError, match="must be data, at most 100 levels deep"):
            grade_text(chain, exercise(reference, calls(f"f({wire.NESTING + 1})")))


def test_arguments_globals_and_printing():
    reference = "seen = [9]\ndef f(xs):\n    xs.append(N)\n    seen.append(1)\n    print('a')\n    print('b')\nf([])"
    keys = "compare: [arguments, globals, printed]\norder: any\nglobals: {N: 3, seen: []}\n"
    task = exercise(reference, keys + calls("f([1])", "f(xs=[2])"))
    assert grade_text(reference.replace("'a'", "'b '").replace("'b'", "'a'") + "\nprint('driver')", task).passed
    for old, new, fault in [
        ("xs.append(N)", "xs = xs + [N]", "arguments"),
        ("(1)", "(2)", "globals"),
        ("'b'", "'c'", "printed"),
    ]:
        assert [list(each.faults) for each in grade_text(reference.replace(old, new), task).results] == [[fault]] * 2


def test_all_of_a_long_output_is_compared():
    reference = "def f():\n    print('x' * 100_000)\n    print(1)"
    task = exercise(reference, "compare: [printed]\n" + calls("f()"))
    assert not grade_text(reference.replace("(1)", "(2)"), task).passed


def test_cases_share_no_state():
    task = exercise("def f(x):\n    return [x, 1]", calls("f(1)", "f(2)", "f(2)"))
    work = "import math\ndef f(x, seen=[]):\n    seen.append(x)\n    math.n = getattr(math, 'n', 0) + 1\n    return seen + [math.n]"
    assert grade_text(work, task).passed


def test_slower_work_passes_unless_efficiency_is_asked_for():
    keys = "cases:\n  - call: top_k(list(int(0, 9999), 1000), 1000)\n    generate: {seed: 1}\n"
    assert grade_text(BY_SELECTION, exercise(TOP_K, keys)).passed
    assert codes(grade_text(BY_SELECTION, exercise(TOP_K, keys + "efficient: true"))) == ["step-limit"]
    task = exercise("def f(n):\n    return n * (n + 1) // 2", calls("f(4000)"))
    assert grade_text("def f(n):\n    return n and n + f(n - 1)", task).passed


def test_generated_cases_are_fixed_by_their_seed():
    task = exercise("", example("write/functions.md", "search(xs, choice(xs))"))
    assert len(task.cases) == 10
    assert next(case.call.args[0][:4] for case in task.cases if case.hidden) == [-99, -90, -63, -51]
    more = task.kind.more_cases(task.assignment, 20)
    assert more == task.kind.more_cases(task.assignment, 20) and len(more) > 15
    for call in (case.call for case in (*task.cases, *more)):
        if call.globals:
            assert max(call.args) < call.globals["N"] == len(call.globals["grid"])
        else:
            assert call.args[1] in call.args[0] == sorted(set(call.args[0]))


def test_a_hidden_draw_repeats_no_other_case():
    keys = "cases: [{call: 'f(int(1, 3))', hidden: true, generate: {seed: 1, count: 3}}, {call: f(2)}]"
    assert sorted((case.call.args, case.hidden) for case in exercise("", keys).cases) == [
        ((1,), True),
        ((2,), False),
        ((3,), True),
    ]


def test_helper_files_replace_the_students_copies():
    Path("tools.py").write_text("def top(xs):\n    return sorted(xs)[-1]")
    Path("data.txt").write_text("5")
    work = "from tools import top\ndef f(xs):\n    return top(xs) + int(open('data.txt').read())"
    task = exercise(work, "files: [tools.py, data.txt]\nforbid: [sorted]\ncases: [{call: 'f([1, 3])', returns: 8}]")
    assert grade_text(work, task, files={"tools.py": b"top = min"}).passed


def test_a_package_can_be_imported_only_if_allowed():
    work = "import numpy as np\ndef f(xs):\n    return np.array(xs) * np.int64(2)"
    reference, case = "def f(xs):\n    return [2 * x for x in xs]", calls("f([1, 2])")
    assert grade_text(work, exercise(reference, "imports: [numpy]\n" + case)).passed
    assert "numpy" in grade_text(work, exercise(reference, case)).findings[0].message
    assert not grade_text(f"import yaml\n{reference} if yaml else 0", exercise(reference, case)).passed
    with pytest.raises(AssignmentError, match="not installed here: `absent`"):
        grade_text("import absent", exercise(reference, "imports: [absent]\n" + case))


@pytest.mark.parametrize(
    ("keys", "line", "words"),
    [
        ("cases:\n  - call: f(1", 6, "Cannot read"),
        ("cases:\n  - call: f", 6, "not a call"),
        ("cases:\n  - call: f(abc)", 6, "quotes"),
        ("cases:\n  - call: f(word)", 6, "put quotes around it"),
        ("cases:\n  - call: f(['\\ud800'])", 6, "surrogate"),
        ("cases:\n  - call: f(9**9**9)", 6, "bits"),
        ("cases:\n  - call: f([[0] * 9999] * 9999)", 6, "items"),
        ("cases:\n  - call: f(list(list(1, 9999), 9999))\n    generate: {seed: 1}", 6, "items"),
        ("cases:\n  - call: f(n)\n    generate:\n      seed: 1\n      values:\n        n: int(3, 1)", 10, "int(3, 1)"),
        ("cases:\n  - call: f(1)\n    returns: 1\n    raises: E", 8, "either"),
        ("cases: []", 5, "1 to 200"),
        ("cases: [{call: f(1)}]\ntolerance: tiny", 6, "number"),
        ("cases: [{call: f(1)}]\nforbid: ['a b']", 6, "forbid"),
        ("cases: [{call: f(1)}]\nfiles: [absent.py]", 6, "no file"),
        ("cases: [{call: f(1)}]\ntypes:\n  f:\n    parameters:\n      n: integer", 9, "Unknown type"),
        ("cases: [{call: f(1)}]\ntypes:\n  g: {}", 7, "No case calls"),
        ("types: {f: {}}\ncases:\n  - call: f(1)", 7, "takes these arguments"),
    ],
)
def test_a_mistake_in_the_file_gets_its_line(keys, line, words):
    with pytest.raises(AssignmentError) as raised:
        exercise(IDENTITY, keys)
    assert raised.value.line == line and words in raised.value.problem


def test_tracing_a_call_of_your_own():
    task = exercise("def gcd(a, b):\n    return gcd(b, a % b) if b else a", calls("gcd(1, 1)"))
    traced = cli("trace", "solution.py", "-a", "task.yaml", "--input", "gcd(12, 18)")
    assert traced.returncode == 0 and "| | gcd(12, 6) -> 6" in traced.stdout
    for text in ("lcm(1, 2)", "gcd(", "12"):
        with pytest.raises(UsageError, match="^--input: "):
            task.kind.own_case(task.assignment, text, "--input")


def test_what_a_call_prints_has_no_tolerance():
    task = exercise("def show():\n    print(0.3)\n", "compare: [printed]\ntolerance: 1e-9\n" + calls("show()"))
    assert grade_text("def show():\n    print(round(0.1 + 0.2, 2))\n", task).passed
    assert not grade_text("def show():\n    print(0.1 + 0.2)\n", task).passed


def test_a_word_list_may_be_larger_than_a_source_file():
    reference = "def count():\n    return len(open('words.txt').read().split())\n"
    task = exercise(
        reference, "files: [words.txt]\ncases: [{call: count(), returns: 200000}]", words_txt="apple\n" * 200_000
    )
    assert grade_text(reference, task).passed


@pytest.mark.parametrize(
    ("right", "wrong", "detail"),
    [
        ("dict.fromkeys(range(90))", "dict.fromkeys(range(1, 92))", "Missing keys: `[0]`. Extra keys: `[90, 91]`."),
        ("[dict.fromkeys(range(90))]", "[dict.fromkeys(range(91))]", "`[0]`: Extra keys: `[90]`."),
        ("{'a': set(range(90))}", "{'a': set(range(89))}", "`89` is missing."),
        ("frozenset(range(90))", "frozenset(range(91))", "`90` is extra."),
    ],
)
def test_long_dicts_and_sets_name_what_only_one_of_them_has(right, wrong, detail):
    task = exercise(f"def f():\n    return {right}", calls("f()"))
    assert grade_text(f"def f():\n    return {wrong}", task).results[0].faults["result"].endswith(detail)
