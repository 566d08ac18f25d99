"""Runs line by line: the snapshots, the first wrong step, `grade trace --lines` and the page."""

import json
import re
import shutil
import textwrap
from pathlib import Path

import pytest
from exercises import calls, exercise
from helpers import SAMPLES, bundled, cli, edited, need

from grader import Budget, Call, Fix, Notation
from grader.feedback.fix_text import hint
from grader.feedback.storing import decode, encode
from grader.feedback.templating import breakable
from grader.feedback.text import rerun_command
from grader.grading.grade import score_submission
from grader.grading.hints import explain
from grader.grading.redaction import redact
from grader.i18n import speaking
from grader.model.project import Submission
from grader.model.snapshots import moments

TOTAL = """\
def square(n):
    return n * n
def total(items):
    result = 0
    for item in items:
        if item < 0:
            continue
        result += square(item)
    return result
"""
CART = """\
class Cart:
    def __init__(self):
        self.items = []
    def add(self, price):
        self.items.append(price)
    def total(self):
        total = 0
        for price in self.items:
            total += price
        return total
"""
CART_SESSION = """
cases:
  - session: |
      >>> mine = Cart()
      >>> mine.add(3)
      >>> mine.add(4)
      >>> mine.total()
      7
"""
TABLE = """\
n = int(input())
row = [0]
grid = [row, row]
i = 1
while i <= n:
    grid[0][0] += i
    print(i, i * i)
    i += 1
"""
SUITES = {
    "test_cart.py": "from cart import Cart\ndef test_total():\n    c = Cart()\n    c.add(2)\n    assert c.total() == 2\n",
    "cart.txt": ">>> from cart import Cart\n>>> c = Cart()\n>>> c.add(2)\n>>> c.total()\n2\n",
}


def explained(task, source, files=None, name="work.py"):
    work = Submission(name, source.encode(), files or {})
    return redact(explain(task, work, score_submission(task, work)))


def marked(task, source):
    """The line of the first wrong step, and what is said of it."""
    run = task.feedback(explained(task, source)).replays[0].run
    assert run.lines
    return run.wrong_line and (run.lines[run.wrong_line - 1][1], run.evidence)


def open_page(page, task, source, **options):
    Path("page.html").write_text(task.export("html", explained(task, source, **options)), "utf-8")
    page.goto(Path("page.html").absolute().as_uri())


def said_after(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    return page.inner_text("#narration")


def stepped(source):
    """A program's run without snapshots, and with them."""
    task = bundled("factorial")
    with task.language.session(Submission("work.py", textwrap.dedent(source).encode()), task.assignment) as session:
        return [session.run(Call((), snapshots=ranges), Budget(10_000, 100)) for ranges in ((), ((0, 500),))]


def test_looking_at_values_runs_none_of_their_code_and_keeps_none_alive():
    plain, run = stepped("""
        import enum
        def loud(*args):
            print("called")
        class Meta(type):
            __getattribute__ = lambda cls, name: loud() or type.__getattribute__(cls, name)
        class Odd(metaclass=Meta):
            pass
        class Nosy:
            __repr__ = __str__ = __len__ = __iter__ = __eq__ = __getattr__ = __bool__ = loud
            __class__ = size = property(loud)
            __hash__ = lambda self: 1
            def __del__(self):
                print("gone")
        class Items(list):
            __repr__ = __iter__ = __len__ = loud
        class Text(str):
            __repr__ = __getitem__ = __len__ = loud
        Colour = enum.Enum("Colour", "RED")
        def main():
            odd, nosy, numbers = Odd(), Nosy(), iter([1, 2])
            nosy.me = [Items([Text("a")]), {Nosy(): Colour.RED}]
            nosy = None
            print(next(numbers))
        main()
    """)
    assert (run.stop, run.output, run.steps, run.trace) == (None, plain.output, plain.steps, plain.trace)
    seen = [each.variables(each.snapshot.stack[-1]) for each in moments(run.snapshots) if each.frame.name == "main"]
    assert seen[2] == {"odd": "<Odd>", "nosy": "Nosy(me=[['a'], {<Nosy>: Colour.RED}])", "numbers": "<list_iterator>"}


def test_each_statement_is_one_step_and_a_loop_reports_its_head():
    _plain, run = stepped('''\
        """About."""
        def odd(n):
            """About."""
            yield (n +
                   1)
        for i in odd(0):
            try:
                if i:
                    continue
            finally:
                pass
        else:
            squares = [n * n for n in range(3)]
        ''')
    steps = [(each.line, each.loop_end) for each in run.snapshots if each.event == "line"]
    assert steps == [(2, 0), (6, 11), (4, 0), (7, 0), (8, 0), (9, 0), (6, 11), (11, 0), (13, 0)]


@pytest.mark.parametrize(
    ("right", "keys", "old", "new", "line", "words"),
    [
        (
            TOTAL,
            calls("total([2, 3])"),
            "result = 0",
            "result = 1",
            4,
            "`result` now holds `1`. With the fix, it holds `0`.",
        ),
        (TOTAL, calls("total([2, 3])"), "n * n", "n + n", 2, "With the fix, this call returns `9`."),
        (TOTAL, calls("total([2, -3])"), "item < 0", "item > 0", 6, "Line 7 runs next. With the fix, line 8 does."),
        (CART, CART_SESSION, "+= price", "= price", 9, "`total` now holds `4`. With the fix, it holds `7`."),
        (TABLE, "cases: [{stdin: '2'}]", "<= n", "< n", 5, "With the fix, the loop takes another turn."),
        (TABLE, "cases: [{stdin: '2'}]", "    i += 1\n", "", 7, "`i` now holds `1`. With the fix, it holds `2`."),
    ],
)
@pytest.mark.slow
def test_the_first_wrong_step_is_where_the_fixed_program_differs(search_for_fixes, right, keys, old, new, line, words):
    task = exercise(right, keys, kind="program" if right is TABLE else "function")
    assert marked(task, edited(right, old, new)) == (line, words)


@pytest.mark.parametrize(
    ("hints", "words"),
    [
        ("fix", "`word` now holds `'Hi'`. With the fix, it holds `'Good day'`."),
        ("line", "`word` now holds `'Hi'`. With the fix, it holds something else."),
        ("none", None),
    ],
)
def test_the_fixed_program_shows_only_as_far_as_hints_allows(search_for_fixes, hints, words):
    right = "def greet(name):\n    word = 'Good day'\n    return len(word + name)\n"
    task = exercise(right, f"hints: {hints}\n" + calls("greet('a')", "greet('bc')"))
    assert marked(task, edited(right, "Good day", "Hi")) == (words and (2, words))


def test_a_fix_with_the_references_text_gives_no_values(search_for_fixes):
    right = "def price(count):\n    total = count * 7919 + 613\n    return total\n"
    task = exercise(right, calls("price(1)", "price(2)", "price(5)"))
    line, words = marked(task, edited(right, "7919 + 613", "2"))
    assert line == 2 and words.endswith("With the fix, it holds something else.")


def test_text_that_the_students_value_holds_is_not_held_back(search_for_fixes):
    right = "def count(name):\n    marks = {name: 2}\n    marks[name] += 4\n    return marks[name]\n"
    task = exercise(right, calls("count('kim')"))
    _line, words = marked(task, edited(right, "+=", "="))
    assert re.fullmatch(r"`marks` now holds `\{('\w*'): 4\}`. With the fix, it holds `\{\1: 6\}`.", words)


@pytest.mark.parametrize(
    ("body", "is_offered"),
    [("    n += k\n    k = 1\n", False), ("    k = 1\n    def inner():\n        k += 1\n    inner()\n", True)],
)
def test_nonlocal_is_offered_only_inside_another_function(body, is_offered):
    task = exercise("def f(n):\n    return n\n", calls("f(1)"))
    advice = explained(task, "def f(n):\n" + body).findings[0].next_step
    assert "Give `k` a value" in advice and ("nonlocal" in advice) == is_offered


def test_a_hint_for_two_lines_speaks_of_two_changes():
    said = hint(Fix((2, 5), kinds=("bound", "name")))
    assert said.endswith("Small changes in these places make every case pass.")


def test_a_return_that_belongs_after_the_loop_is_no_further_turn(search_for_fixes):
    right = "def find(items):\n    for item in items:\n        if item:\n            return 1\n    return 0\n"
    task = exercise(right, calls("find([])", "find([0, 5])"))
    assert marked(task, edited(right, "    return 0", "        return 0")) == (
        2,
        "With the fix, the code goes on to line 5.",
    )


def test_a_value_that_differs_between_any_two_runs_is_no_evidence(search_for_fixes):
    right = "import time\ndef double(n):\n    start = time.perf_counter_ns(); return n * 2\n"
    assert marked(exercise(right, calls("double(3)", "double(5)")), edited(right, "* 2", "+ 2")) is None


@pytest.mark.parametrize("value", ["time.perf_counter_ns()", "__file__", "sum(open(__file__, 'rb').read())"])
def test_what_differs_before_the_changed_line_is_passed_over(search_for_fixes, value):
    right = f"import time\ndef double(n):\n    start = {value}\n    twice = n * 2\n    return twice\n"
    line, words = marked(exercise(right, calls("double(3)", "double(5)")), edited(right, "* 2", "+ 2"))
    assert line == 4 and words.startswith("`twice` now holds")


def test_an_ordered_dict_is_shown_in_its_own_order():
    _plain, run = stepped("import collections\nrecent = collections.OrderedDict(a=1, b=2)\nrecent.move_to_end('a')")
    *_earlier, last = moments(run.snapshots)
    assert last.variables(last.snapshot.stack[0]) == {"recent": "{'b': 2, 'a': 1}"}


@pytest.mark.parametrize("letter", "<한")
def test_many_calls_with_wide_text_leave_the_page_small(letter):
    right = "def f(n):\n    return 1\ndef g(*texts):\n    return texts\n"
    wrong = edited(right, "return 1", f"for k in range(999): g(*['{letter}' * 25 + str(k)] * 4)")
    task = exercise(right, calls("f(1)"))
    assert len(task.export("html", explained(task, wrong)).encode()) < 300_000


def test_a_long_run_keeps_its_start_its_first_wrong_printed_line_and_its_end():
    task = exercise(TABLE, "cases: [{stdin: '900'}]", kind="program")
    report = explained(task, edited(TABLE, "i * i", "i * i if i < 500 else 0"))
    run = decode(encode(task.feedback(report))).replays[0].run
    assert run.evidence == "The printed line `500 0` is not the one that should come here."
    assert run.lines[run.wrong_line - 1][1] == 7
    assert [step[0] for step in run.lines if step[0] != "line"] == ["call", "gap", "gap", "return"]


def test_a_function_that_prints_has_its_first_wrong_line_marked():
    right = "def count(n):\n    for i in range(n):\n        print(i)\n    print('end')\n"
    task = exercise(right, "compare: [printed]\n" + calls("count(1)"))
    assert marked(task, edited(right, "end", "stop")) == (
        4,
        "The printed line `stop` is not the one that should come here.",
    )


def test_large_values_leave_the_page_small():
    right = "def f(n):\n    rows = [[str(i * j) * 30 for i in range(30)] for j in range(n)]\n    return 1\n"
    wrong = edited(right, "    return 1", "    for k in range(99):\n        rows = [row[::-1] for row in rows]")
    task = exercise(right, calls("f(30)"))
    work = Submission("work.py", wrong.encode())
    report = redact(explain(task, work, score_submission(task, work)))
    assert len(task.export("html", report).encode()) < 300_000


def test_correct_work_and_hidden_cases_are_not_run_line_by_line():
    task = exercise(TOTAL, "cases: [{call: 'total([1])'}, {call: 'total([77])', hidden: true}]")
    assert explained(task, TOTAL).example.stepped is None
    work = Submission("work.py", edited(TOTAL, "item < 0", "item < 0 or item == 7 * 11").encode())
    report = explain(task, work, score_submission(task, work))
    assert not any(each.stepped for each in (report.example, *report.examples) if each.result.case.hidden)


@pytest.mark.parametrize("file", SUITES)
def test_a_failed_test_has_the_lines_of_the_students_code(file):
    Path(file).write_text(SUITES[file])
    task = exercise(CART, f"module: cart\ntests: [{file}]", kind="tests")
    run = task.feedback(explained(task, edited(CART, "+= price", "-= price"))).replays[0].run
    assert [step[2] for step in run.lines if step[2] > 1] == [3, 5, 7, 8, 9, 8, 10]


def test_trace_prints_each_line_with_what_it_changed():
    exercise(TOTAL, calls("total([1])"))
    Path("work.py").write_text(TOTAL)
    command = "trace", "work.py", "-a", "task.yaml", "--input", "total([3])", "--lines"
    rows = [" ".join(row.split()) for row in cli(*command).stdout.split("\n\n")[1].splitlines()]
    assert rows == [
        "total(items = [3])",
        "4 result = 0 result = 0",
        "5 for item in items: turn 1, item = 3",
        "6 if item < 0:",
        "8 result += square(item)",
        "| square(n = 3)",
        "2 | return n * n returns 9",
        "8 … result = 9",
        "5 for item in items: the loop ends",
        "9 return result returns 9",
    ]
    data = json.loads(cli(*command, "--json").stdout)
    assert list(data) == ["steps"] and [step["line"] for step in data["steps"]] == [4, 5, 6, 8, 2, 5, 9]
    variables = {"items": "[3]", "result": "9", "item": "3"}
    assert data["steps"][3] == {"file": "work.py", "line": 8, "function": "total", "variables": variables}


def traced(source, *options):
    Path("work.py").write_text(source)
    printed = cli("trace", "work.py", "-a", "task.yaml", "--lines", *options).stdout
    return json.loads(printed) if "--json" in options else " ".join(printed.split())


@pytest.mark.parametrize("hints", ["fix", "line", "none"])
def test_trace_marks_the_step_that_the_page_marks(search_for_fixes, hints):
    right = "def greet():\n    word = 'Good day'\n    return len(word)\n"
    task, wrong = exercise(right, f"hints: {hints}\n" + calls("greet()")), edited(right, "Good day", "Hi")
    on_page, printed = marked(task, wrong), traced(wrong)
    assert ("First wrong step" in printed, "Good day" in printed) == (hints != "none", hints == "fix")
    assert not on_page or f"word = 'Hi' ^ First wrong step: {on_page[1]} 3 return" in printed


def test_trace_gives_the_wrong_step_of_any_input_even_past_its_limit(search_for_fixes):
    exercise(TOTAL, calls("total([2, 3])"))
    wrong, own = edited(TOTAL, "+= square", "= square"), ("--input", "total([1, 5])")
    words = "`result` now holds `25`. With the fix, it holds `26`."
    assert traced(wrong, *own, "--json")["first_wrong"] == {"step": 7, "file": "work.py", "line": 8, "message": words}
    assert f"shows more. First wrong step: It comes later, on line 8. {words}" in traced(wrong, *own, "--limit", "2")


def test_trace_uses_no_fix_that_fails_on_its_input(search_for_fixes):
    exercise("def f(n):\n    return n * 2\n", calls("f(3)", "f(5)"))
    wrong = "def f(n):\n    m = n + 2\n    return m - (n == 987 * 654)\n"
    assert "first_wrong" not in traced(wrong, "--input", f"f({987 * 654})", "--json")


def test_trace_marks_the_first_wrong_call_and_an_error():
    right = "def f(n):\n    if n == 0:\n        return 1\n    return n * f(n - 1)\n"
    exercise(right, calls("f(0)", "f(3)"))
    assert "returns 0 ^ First wrong step: f(0) returns 0" in traced(edited(right, "return 1", "return 0"))
    assert "^ First wrong step: Stopped on line 3. NameError" in traced(edited(right, "return 1", "return one"))


def test_trace_counts_the_turns_of_each_loop_in_a_program_and_marks_the_error():
    source = "for a in 0, 0:\n    for b in 0, 0:\n        break\nfor c in 5:\n    pass\n"
    exercise("print()\n", "cases: [{stdin: ''}]", kind="program")
    Path("work.py").write_text(source)
    printed = cli("trace", "work.py", "-a", "task.yaml").stdout
    heads = [row.split(":")[1].strip() for row in printed.splitlines() if "  for " in row]
    assert heads == ["turn 1, a = 0", "turn 1, b = 0", "turn 2", "turn 1", "the loop ends", "ends with an error"]
    assert "Calls: 0" not in printed


def test_the_offered_command_shows_lines_unless_the_run_recurses():
    task = exercise(TOTAL, calls("total([2])"))
    assert rerun_command(explained(task, edited(TOTAL, "+=", "-="))).endswith(" --lines")
    recursive = "def total(items):\n    return total(items[1:]) - 1 if items else 0\n"
    assert "--lines" not in rerun_command(explained(task, recursive))


def test_an_input_can_be_a_session_of_ones_own():
    exercise(CART, CART_SESSION)
    Path("work.py").write_text(CART)
    assert "total() -> 0" in cli("trace", "work.py", "-a", "task.yaml", "--input", "c = Cart(); c.total()").stdout


def test_long_code_breaks_between_names_and_stays_text():
    assert breakable("self.assertEqual(self.shopping_cart.total(), 1.5) <b>.a") == (
        "self.<wbr>assertEqual(<wbr>self.<wbr>shopping_cart.<wbr>total(), 1.5) &lt;b&gt;.a"
    )
    assert breakable("T::test_total_of_two_different_items").startswith("T::<wbr>test_<wbr>total_<wbr>")


def test_a_condition_names_the_next_line_and_a_missing_turn_keeps_the_place(page):
    task = exercise(TOTAL, calls("total([2])"))
    open_page(page, task, edited(TOTAL, "    return result", "    result += items == [2]\n    return result"))
    assert said_after(page, "t", "ArrowRight") == "Line 6 ran. Line 8 runs next."
    assert said_after(page, "t") == said_after(page, "t") == "The loop ends."


def test_arrows_follow_their_boxes_when_a_phone_is_turned(page):
    open_page(page, exercise(CART, CART_SESSION), edited(CART, "+= price", "= price"))
    page.click("#turn")
    page.set_viewport_size({"width": 360, "height": 640})
    page.wait_for_function(
        """() => {
          const path = document.querySelector("#variables path");
          const { x, width } = path.getBBox(); // Firefox adds the stroke to a path's client rectangle
          const tip = new DOMPoint(x + width, 0).matrixTransform(path.getScreenCTM());
          return Math.abs(tip.x - document.querySelector("#variables .object").getBoundingClientRect().left) < 2;
        }"""
    )


def test_a_language_titles_its_own_top_level(page, monkeypatch):
    task = exercise(TABLE, "cases: [{stdin: '1'}]", kind="program")
    monkeypatch.setattr(task.language, "notation", Notation(top_level="Static fields"))
    open_page(page, task, edited(TABLE, "i * i", "i + i"))
    said_after(page, "End")
    assert page.locator("#variables .frame > b").all_inner_texts() == ["Static fields"]


def test_a_change_to_a_global_shows_on_its_line(page):
    right = "count = 0\ndef bump():\n    global count\n    count += 1\n    return count\n"
    wrong = edited(right, "+= 1", "+= 2")
    open_page(page, exercise(right, calls("bump()")), wrong)
    assert said_after(page, "ArrowRight", "ArrowRight") == "Line 4 ran. count = 2"
    Path("work.py").write_text(wrong)
    assert "4 count += 2 count = 2 5" in " ".join(cli("trace", "work.py", "-a", "task.yaml", "--lines").stdout.split())


def test_keys_step_into_over_out_and_by_turns(page):
    task = exercise(TOTAL, "cases: [{call: 'total([2, 3])', name: two}]")
    open_page(page, task, edited(TOTAL, "return result", "return result - (items == [2, 3])"))
    assert said_after(page, "t") == "Turn 1 of the loop begins. item = 2"
    assert said_after(page, "o", "o") == "Line 8 ran. result = 4"
    assert page.locator("#variables .changed").all_inner_texts() == ["4"]
    assert (page.inner_text("#follow .now").strip(), page.inner_text("#follow .soon").strip()) == (
        "result += square(item)",
        "for item in items:",
    )
    assert said_after(page, "Shift+O", "ArrowRight") == "Call square(2)"
    assert page.locator("#variables .frame > b").all_inner_texts() == ["square", "total"]
    assert said_after(page, "u") == "square(2) returns 4"
    assert said_after(page, "t") == "Turn 2 of the loop begins. item = 3"
    assert said_after(page, "t") == "The loop ends."
    table = [row.split("\t") for row in page.locator("#turns tr").all_inner_texts()]
    assert table == [["After turn", "result", "item"], ["before", "0", ""], ["1", "4", "2"], ["2", "13", "3"]]
    assert said_after(page, "Shift+T") == "Turn 2 of the loop begins. item = 3"
    assert not page.is_visible("#wrong")


def test_a_method_names_its_object_and_the_wrong_step_gives_values(page, search_for_fixes):
    open_page(page, exercise(CART, CART_SESSION), edited(CART, "+= price", "= price"))
    assert said_after(page, *["ArrowRight"] * 3) == "Call add(3) on mine"
    assert page.locator("#variables .reference").all_inner_texts() == ["Cart 1", "Cart 1"]
    assert said_after(page, "ArrowRight") == "Line 5 ran. self.items = [3] · add(3) ends"
    assert page.locator("#variables .object .changed").all_inner_texts() == ["3"]
    assert said_after(page, "w").endswith("total now holds 4. With the fix, it holds 7.")
    assert page.inner_text("#follow .blamed").strip() == "total = price"
    assert page.inner_text("#tree li:nth-child(2)").strip() == "add(3) on mine → None"


def test_a_java_constructor_reads_as_new_and_has_no_result(page):
    need(shutil.which("javac"), "a JDK")
    source = """public class Account {
        int money;
        public Account(int start) { money = start; }
        public void deposit(int amount) { money += amount; }
        public void withdraw(int amount) { money -= amount; }
        public int balance() { return 0; }
        public java.util.List<Integer> history() { return null; }
    }"""
    open_page(page, bundled("account"), source, name="Account.java")
    first, *others = (text.strip() for text in page.locator("#tree li").all_inner_texts())
    assert re.fullmatch(r"new Account\(\d+\)", first) and " on " in others[-1]
    assert said_after(page, "ArrowRight") == f"Call {first}"
    Path("Account.java").write_text(source)
    assert re.search(r"^new Account\(\d+\)$", cli("trace", "Account.java", "-a", "account").stdout, re.MULTILINE)


def test_a_shared_list_is_drawn_once_and_an_error_is_the_last_step(page):
    task = exercise(TABLE, "cases: [{stdin: '1'}]", kind="program")
    open_page(page, task, edited(TABLE, "i += 1", "tag = '<b>'\n    i += grid[2]"))
    assert said_after(page, "End").startswith("Stopped on line 9. IndexError")
    assert page.locator("#variables .object > b").all_inner_texts() == ["list 1", "list 2"]
    assert page.locator("#variables path").count() == 4
    assert "'<b>'" in page.inner_text("#variables .top") and page.inner_text("#output").startswith("1 1")


def test_calls_fill_the_gap_in_a_long_run_and_its_end_has_lines_again(page):
    right = "def fib(n):\n    if n < 2:\n        return n\n    a = fib(n - 1)\n    return a + fib(n - 2)\n"
    task = exercise(right, calls("fib(11)"))
    open_page(page, task, edited(right, "a + fib(n - 2)", "a + fib(n - 2) + (n == 11)"))
    page.fill("#slider", "510")
    assert "only calls" in page.inner_text("#variables") and page.inner_text("#narration").count("fib(") == 1
    assert said_after(page, "End").startswith("First wrong step: fib(11) returns 90")
    assert page.inner_text("#variables .top").split() == ["fib", "n", "11", "a", "55", "returns", "90"]


def test_lines_are_followed_into_another_file(page):
    task = exercise(TOTAL, calls("total([3])"))
    source = "from parts import square\n" + TOTAL.split("\n", 2)[2]
    open_page(page, task, source, files={"parts.py": b"def square(n):\n    n += n\n    return n\n"})
    said_after(page, "t", "ArrowRight", "ArrowRight")
    assert said_after(page, "ArrowRight").startswith("Line 2 ran. n = ")
    assert (page.inner_text("#follow .label"), page.inner_text("#follow .now").strip()) == ("parts.py", "n += n")


@pytest.mark.parametrize("language", ["en", "ko"])
def test_controls_code_and_variables_share_one_screen_of_a_phone(page, language):
    page.set_viewport_size({"width": 360, "height": 640})
    with speaking(language):
        open_page(page, exercise(CART, CART_SESSION), edited(CART, "+= price", "= price"))
    page.click("#turn")
    top, variables = (page.locator(part).bounding_box() for part in (".controls", "#variables"))
    assert variables["y"] + variables["height"] - top["y"] <= 640
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_grid_follows_the_lines(page):
    open_page(page, bundled("maze"), (SAMPLES / "never_goes_up.py").read_text())
    coloured = page.locator("#board .p")
    assert (said_after(page, *["ArrowRight"] * 3), coloured.count()) == ("Call explore((0, 0))", 0)
    assert (said_after(page, "ArrowRight"), coloured.count()) == ("Line 16 ran. Set (0,0) to 3", 1)
