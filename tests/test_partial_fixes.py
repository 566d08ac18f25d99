"""The search for a fix takes one function at a time, and gives no poor advice."""

import json

import pytest
from classes import write_class
from exercises import calls, exercise
from helpers import ROOT, bundled, grade_text
from test_learning import explained

from grader.assignment.exercise import Exercise
from grader.explain.effort import Effort
from grader.explain.lessons import WRONG_METHOD
from grader.grading.grade import score_submission
from grader.grading.hints import explain
from grader.grading.redaction import redact
from grader.inputs.held_out import held_out_inputs
from grader.languages.python.plugin import Python
from grader.model.project import Submission

pytestmark = pytest.mark.usefixtures("search_for_fixes")

RIGHT = """\
def count(xs, wanted):
    found = 0
    for x in xs:
        if x == wanted:
            found += 1
    return found

def is_single(xs, wanted):
    return count(xs, wanted) == 1

def singles(xs):
    kept = []
    for x in xs:
        if is_single(xs, x):
            kept.append(x)
    return kept
"""
CASES = calls(
    *("singles([1, 2, 1])", "singles([4, 5, 6, 5])", "singles([])"),
    *("is_single([1, 2, 1], 1)", "is_single([1, 2, 1], 2)", "is_single([3], 4)"),
    *("count([1, 2, 1], 1)", "count([7, 8], 9)", "count([5, 6, 5, 5], 5)"),
)
UNFINISHED = RIGHT[: RIGHT.index("    kept = []")]


@pytest.mark.parametrize("order", [1, -1])
def test_the_line_of_a_fix_for_two_functions_fits_the_example(order):
    right = "def count(xs):\n    return len(xs)\n\ndef name(n):\n    return 'n' + str(n)\n"
    task = exercise(right, calls(*("name(2)", "name(30)", "count([4])", "count([])")[::order]))
    first = explained(right.replace("len(xs)", "len(xs) + 1").replace("str(n)", "str(n + 1)"), task).findings[0]
    assert first.fix.lines == (2, 5) and first.line == (5 if "name(" in first.message else 2)


def test_several_wrong_functions_are_mended_one_after_another():
    wrong = (
        RIGHT.replace("    found = 0\n", "").replace("+= 1", "-= 1").replace("== 1", "!= 1").replace("n kept", "n xs")
    )
    task = exercise(RIGHT, CASES)
    [root] = explained(wrong, task).findings
    assert (root.fix.lines, root.partial_fix) == ((2, 4, 8, 15), None)
    assert grade_text(root.fix.source, task).passed


@pytest.mark.parametrize("body", ["pass", "return"])
def test_a_function_is_mended_while_another_is_not_written(body):
    task = exercise(RIGHT, CASES)
    report = redact(explained(UNFINISHED.replace("found = 0", "found = 1") + f"    {body}\n", task))
    first, second = json.loads(task.export("json", report))["findings"]
    assert first["partial_fix"] == {"lines": [2], "kinds": ["constant"], "file": "work.py", "function": "count"}
    assert ("fix" in first, first["line"], second["code"], second["line"]) == (False, 2, "not-implemented", 11)
    for name in ("html", "text"):
        assert "Other functions still need work." in " ".join(task.export(name, report).split())


@pytest.mark.parametrize("body", ["pass", "return"])
def test_a_helper_with_no_code_is_not_written_yet(body):
    task = exercise(RIGHT, calls("singles([1, 2, 1])", "singles([4])"))
    [root] = explained(RIGHT.replace("return count(xs, wanted) == 1", body), task).findings
    assert (root.code, root.line, root.fix) == ("not-implemented", 8, None)


def test_a_hidden_case_of_the_same_function_vetoes_a_partial_fix():
    reference = RIGHT.replace("    found = 0\n", "    found = 0\n    if len(xs) == 77:\n        return -1\n")
    task = exercise(reference, CASES + f"  - {{call: 'count({[0] * 77}, 0)', hidden: true}}\n")
    report = explained(UNFINISHED.replace("found = 0", "found = 1") + "    pass\n", task)
    assert not any(finding.any_fix for finding in report.findings)


def test_a_loop_in_a_recursion_exercise_gets_its_line():
    wrong = "def factorial(n):\n    result = 1\n    for i in range(1, n):\n        result *= i\n    return result\n"
    findings = explained(wrong, bundled("factorial")).findings
    assert (findings[0].line, findings[0].fix.lines) == (3, (3,))
    assert "not-recursive" in [finding.code for finding in findings]


def test_a_helper_that_combines_the_inner_answers_is_the_cause_of_the_recursion():
    source = (ROOT / "submissions/merge-sort/forgets_the_rest.py").read_text()
    cause = explained(source, bundled("merge-sort")).cause("mergeSort")
    assert (cause.code, cause.line) == ("wrong-combination", 10)


SORTING = calls("order([3, 1, 2])", "order([9, 0, 5, 4])", "order([2, 2, 1])", "order([])")


def test_no_built_in_takes_over_from_the_students_own_sort(monkeypatch):
    monkeypatch.setattr(Python, "candidates", 400)
    wrong = "def order(xs):\n    out = []\n    for x in xs:\n        out.insert(x % 2, x)\n    return out\n"
    [root] = explained(wrong, exercise("def order(xs):\n    return sorted(xs)\n", SORTING)).findings
    assert root.fix is None


def test_a_count_is_no_truth_value():
    task = exercise("def has(xs, x):\n    return x in xs\n", calls("has([1, 2], 2)", "has([1, 2], 3)", "has([], 3)"))
    wrong = "def has(xs, x):\n    n = xs.count(x)\n    n = min(n, 1)\n    return n > 1\n"
    namespace = {}
    exec(explained(wrong, task).findings[0].fix.source, namespace)
    assert namespace["has"]([4], 4) is True


def test_no_added_line_undoes_one_of_the_students():
    reference = "def last(xs):\n    ys = xs[:]\n    ys.reverse()\n    return ys[0]\n"
    wrong = "def last(xs):\n    ys = xs[:]\n    ys.reverse()\n    return ys[len(ys) - 1]\n"
    fix = explained(wrong, exercise(reference, calls("last([1, 2, 3])", "last([7, 5])"))).findings[0].fix
    assert fix.source.count("reverse") <= 1


def test_a_wrong_method_is_called_that_with_the_smallest_input_and_no_line():
    reference = "def once(xs):\n    out = []\n    for x in xs:\n        if x not in out:\n            out.append(x)\n    return out\n"  # noqa: E501
    task = exercise(reference, calls("once([3, 1, 3, 2])", "once([5, 4, 4, 9, 1])", "once([])"))
    report = explained("def once(xs):\n    return sorted(set(xs))\n", task)
    [root] = report.findings
    assert (root.title, root.line, len(report.example.result.case.call.args[0])) == (WRONG_METHOD.title, None, 2)


BILL = """\
bill = 0
line = input()
while line != "end":
    bill += int(line)
    line = input()
print("Total:", bill)
"""
SUM_OF_LINES = "import sys\nprint('Total:', sum(map(int, sys.stdin.read().split()[:-1])))\n"
BILLS = "cases: " + json.dumps([{"stdin": text} for text in ("3\n4\nend\n", "end\n", "5\n1\n9\nend\n")])


def test_a_guessed_input_outside_the_task_does_not_hide_a_slip():
    """The reference also reads input that has no `end`, on which sound work fails."""
    task = exercise(SUM_OF_LINES, BILLS, kind="program")
    assert explained(BILL.replace("+=", "="), task).findings[0].fix.source == BILL


def test_a_program_that_is_unlike_the_reference_is_not_told_that_its_method_is_wrong():
    task = exercise(SUM_OF_LINES, BILLS, kind="program")
    [root] = explained(BILL.replace('"Total:", bill', '"%d in all" % bill, "won", bill'), task).findings
    assert root.title != WRONG_METHOD.title


@pytest.mark.parametrize("body", ["pass", "raise NotImplementedError"])
def test_an_unwritten_function_is_named(body):
    [root] = explained(f"{UNFINISHED}    {body}\n", exercise(RIGHT, CASES)).findings
    assert root.message == "`singles` is not written yet."


def test_a_slip_in_a_long_file_is_found():
    filler = "".join(f"\ndef other{n}(xs):\n    return [x * {n} + 1 for x in xs if x > {n}]\n" for n in range(300))
    fix = explained(RIGHT.replace("== wanted", "!= wanted") + filler, exercise(RIGHT, CASES)).findings[0].fix
    assert (fix.lines, fix.source) == ((4,), RIGHT + filler)


def test_a_question_builds_on_the_fix_of_an_earlier_one():
    keys = """
    questions:
      - {name: count, cases: [{call: 'count([1, 2, 1], 1)'}, {call: 'count([7], 9)'}]}
      - {name: singles, cases: [{call: 'singles([1, 2, 1])'}, {call: 'singles([4, 5, 6, 5])'}]}
    """
    wrong = (
        RIGHT.replace("= 0", "= 1").replace("+= 1", "-= 1").replace("== wanted", "!= wanted").replace("n kept", "n xs")
    )
    report = explained(wrong, exercise(RIGHT, keys))
    assert report.cause("singles").fix.lines == (*report.cause("count").fix.lines, 16)


@pytest.mark.parametrize(("source", "key"), [(RIGHT, "fix"), (UNFINISHED + "    pass\n", "partial_fix")])
def test_a_syntax_error_gets_a_verified_fix(source, key):
    [root] = explained(source.replace("wanted:\n", "wanted\n"), exercise(RIGHT, CASES)).findings
    assert (root.code, root.line, getattr(root, key).source) == ("syntax-error", 4, source)


def test_a_wrong_callee_in_another_file_is_mended_first():
    half, mid = "def half(n):\n    return n // 2\n", "from a import half\ndef mid(x, y):\n    return half(x + y)\n"
    head = "format: 1\ntitle: P\nkind: function\nreference: right\n"
    cases = calls("mid(2, 8)", "mid(3, 9)", "half(8)", "half(7)")
    task = Exercise(write_class({"right/a.py": half, "right/b.py": mid, "p.yaml": head + cases}).absolute() / "p.yaml")
    work = Submission("b.py", mid.replace("+", "-").encode(), {"a.py": half.replace("2", "3").encode()})
    fix = explain(task, work, score_submission(task, work)).findings[0].partial_fix
    assert (fix.file, fix.function, fix.source) == ("a.py", "half", half)


HALVES = "def order(xs):\n    if len(xs) < 2:\n        return xs\n    if len(xs) == 2:\n        return order(xs[1:]) + order(xs[:1])\n    return order(xs[:2]) + order(xs[2:])\n"  # noqa: E501
MEAN = "def order(xs):\n    out = []\n    for x in xs:\n        out += [x % 2]\n    return out\n"


@pytest.mark.parametrize("wrong", [HALVES, MEAN, MEAN.replace("xs:\n", "xs\n")], ids=["recursion", "loop", "syntax"])
def test_no_built_in_takes_over_from_a_part_of_the_method(wrong, monkeypatch):
    monkeypatch.setattr(Python, "candidates", 600)
    fix = explained(wrong, exercise("def order(xs):\n    return sorted(xs)\n", SORTING)).findings[0].fix
    assert not fix or "sorted" not in fix.source


def test_a_sound_counter_is_not_blamed_for_a_wrong_test():
    task = exercise("def has(xs, x):\n    return x in xs\n", calls("has([1, 2], 2)", "has([1, 2], 3)", "has([7], 7)"))
    wrong = "def has(xs, y):\n    n = 0\n    for x in xs:\n        if x == y:\n            n += 1\n    return n > 1\n"
    assert explained(wrong, task).findings[0].fix.lines == (6,)


def test_slow_built_ins_end_the_search_though_they_count_no_steps():
    effort = Effort(Python())
    for _run in range(5_000):
        effort.check_time(0.001, charged=0.0002)
    assert effort.left == 1
    for _run in range(7):
        effort.check_time(0.1, charged=0.0002)
    assert effort.is_overdrawn


def test_a_sound_method_is_not_called_wrong_beside_a_built_in():
    task = exercise("def power(b, e):\n    return b**e\n", calls("power(3, 40)", "power(7, 33)", "power(5, 21)"))
    halving = "def power(b, e):\n    if e == 0:\n        return 1\n    h = power(b, e // 2)\n"
    two_slips = halving + "    if e % 2:\n        return h * h * e\n    return h * b\n"
    assert explained(two_slips, task).findings[0].title != WRONG_METHOD.title


def test_no_edit_raises_a_product_to_a_power_in_every_round():
    source = "def f(n):\n    r = t = 2\n    for i in range(n):\n        r = r * i\n        r *= n\n        t += i * 2\n"
    assert [edit.line for edit in Python().edits(source, "") if "**" in edit.text] == [6]


def test_a_fix_is_checked_where_a_number_equals_an_item():
    reference = "def place(x, xs):\n    return sum(item < x for item in xs)\n"
    task = exercise(reference, calls("place(4, [1, 5, 10])", "place(7, [])", "place(-2, [0, 3, 8, 9])"))
    inputs = [case.call.args for case, _run in held_out_inputs(task, "")]
    assert any(xs == [x] for x, xs in inputs)
    assert sum(not xs for _x, xs in inputs) < len(inputs) / 3


PLACE = "def place(x, xs):\n    for i in range(len(xs)):\n        if x <= xs[i]:\n            return i\n    return len(xs)\n"
PLACES = calls("place(4, [1, 5, 10])", "place(7, [])", "place(7, ())", "place(9, (0, 3, 8))", "place(1, [1, 2])")


@pytest.mark.parametrize("test", ["xs == () and []", "xs==[]or()"])
def test_a_slip_in_a_test_is_mended_and_not_got_round(test):
    wrong = f"def place(x, xs):\n    if {test}:\n        return 0\n    for i, item in enumerate(xs):\n"
    wrong += "        if x <= item:\n            return i\n        if x > xs[-1]:\n            return len(xs)\n"
    assert explained(wrong, exercise(PLACE, PLACES)).findings[0].fix.lines == (2,)


def test_no_truth_value_stands_for_a_count():
    wrong = "def place(x, xs):\n    if x < xs[0]:\n        return 0\n    return sum(item < x for item in xs)\n"
    classmate = wrong.replace("    if x <", "    if not xs:\n        return False\n    if x <")
    assert "False" not in explained(wrong, exercise(PLACE, PLACES), classmate).findings[0].fix.source


def test_a_fixed_answer_that_fails_further_inputs_is_no_fix():
    wrong = "def place(x, xs):\n    for i in range(len(xs) - 1):\n        if x <= xs[i]:\n            return i\n"
    wrong += "        if x > xs[-1]:\n            return len(xs)\n"
    fix = explained(wrong, exercise(PLACE, PLACES)).findings[0].fix
    assert not fix or fix.summary != "an added `return 0`"


def test_a_bound_that_is_off_by_one_beats_a_sign_that_happens_to_pass():
    wrong = "def factorial(n):\n    product = 1\n    for k in range(1, n):\n        product = product * k\n    return product\n"
    assert explained(wrong, bundled("factorial")).findings[0].line == 3


def test_a_copied_condition_does_not_stand_in_for_the_students_own_test():
    right = "def cell(row, col):\n    if row >= 3 or col >= 5 or row == col:\n        return -1\n    return [1, 2, 3][row] * [1, 2, 3, 4, 5][col]\n"
    wrong = right.replace("row >= 3 or col >= 5 or ", "row > 3 or col > 5:\n        return -1\n    if ")
    task = exercise(right, calls("cell(3, 0)", "cell(0, 5)", "cell(1, 1)", "cell(2, 4)", "cell(4, 1)"))
    assert explained(wrong, task).findings[0].fix.lines == (2,)


def test_output_in_the_wrong_format_is_no_wrong_base_case():
    wrong = """\
def move(n, start, via, end):
    if n == 1:
        print(start, "to", end)
        return
    move(n - 1, start, end, via)
    print(start, "to", end)
    move(n - 1, via, start, end)

move(int(input()), "A", "B", "C")
"""
    first = explained(wrong, bundled("hanoi")).findings[0]
    assert first.code == "wrong-answer" and first.line in (3, 6)
