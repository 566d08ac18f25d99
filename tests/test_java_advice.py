"""What a Java student is told of a compiler's error, and of the usual slips in a class."""

import pytest
from exercises import exercise
from helpers import edited
from java_helpers import call, in_class, jdk, run_java  # noqa: F401

from grader import Submission
from grader.grading.grade import score_submission
from grader.grading.hints import explain
from grader.languages.java.error_advice import hint
from grader.languages.java.suites.sources import statement_at


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (in_class("int f(long n) { return n; }"), "with a cast"),
        (in_class('int f(int or) { return "" + or; }'), "has one type"),
        (in_class("int f(int n) { return f(n, 1); }"), "arguments of this call"),
        (in_class("int f(String s) { return s.length; }"), "has `length()`"),
        (in_class("int f(List<Integer> s) { return s.size; }"), "has `length()`"),
        (in_class("int f(String s) { return s[0]; }"), "Only an array"),
        (in_class("int f(int n) { int m; if (n > 0) m = 1; return m; }"), "before the variable has a value"),
        (in_class("void f(int n) { return n; }"), "cannot return a value"),
        (in_class("int f(final int n) { return n++; }"), "Read the message"),
        (in_class("int f(int n) { return n }"), "brackets"),
        (in_class("boolean f(int n) { return n > 0 and n < 9; }"), "`&&`"),
        ("static int f(int n) {\n    return n;\n}\n", "outside any class"),
    ],
)
def test_a_compiler_s_error_gets_its_own_advice(source, words):
    [run] = run_java(source, call("f", 1))
    if not run.stop and "class" not in source:  # Java 25 allows it
        return
    assert words in hint(run.stop, call("f", 1), source.split("\n")[run.stop.line - 1])


REFERENCE = """
    class Till:
        def __init__(self, cash, fee): self.cash, self.fee, self.sales = cash, fee, []
        def sell(self, price):
            if price < 0: raise ValueError
            self.sales.append(price)
            self.cash += price - self.fee
        def total(self): return self.cash
    """
CASES = """
given: Nothing.java
cases:
  - session: |
      >>> t = Till(10, 1)
      >>> t.sell(5)
      >>> t.sell(-1)
      >>> t.total()
"""
TILL = """\
import java.util.*;
public class Till {
    private int cash, fee;
    private List<Integer> sales = new ArrayList<>();
    public Till(int cash, int fee) {
        this.cash = cash;
        this.fee = fee;
    }
    public void sell(int price) {
        if (price < 0) throw new IllegalArgumentException();
        sales.add(price);
        cash = cash + price - fee;
    }
    public int total() { return cash; }
}
"""


def cause_of(*changes):
    task = exercise(REFERENCE, CASES, Nothing_java="class Nothing {}")
    work = Submission("Till.java", edited(TILL, *changes).encode())
    return explain(task, work, score_submission(task, work)).findings[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("changes", "code", "line", "words"),
    [
        (("this.cash =", "cash =", "this.fee =", "fee ="), "field-not-set", 6, "hides the field `cash`"),
        (("this.fee = fee", "fee = this.fee"), "field-not-set", 7, "from right to left"),
        (("cash = cash +", "int cash = this.cash +"), "field-not-set", 12, "new local variable"),
        (("this.fee = fee;", ""), "field-not-set", 5, "`Till` never gives the field `fee` a value"),
        ((" = new ArrayList<>()", ""), "field-not-set", 4, "The field `sales` never gets a value"),
        (("throw new", "new"), "error-not-raised", 10, "does not throw it"),
    ],
)
def test_a_slip_in_a_class_gets_its_line_and_a_plain_explanation(changes, code, line, words, search_for_fixes):
    finding = cause_of(*changes)
    assert (finding.code, finding.line) == (code, line) and words in finding.message


def test_a_type_error_is_not_called_a_syntax_error():
    finding = cause_of("return cash", "return 0.5")
    assert (finding.code, finding.line, finding.title) == ("syntax-error", 14, "The file does not compile")


def test_no_statement_is_quoted_in_place_of_the_one_that_failed():
    source = "class T { void t() {\n int n = f(); assert n > 0; // why\n check(() -> { g(n); },\n 1); } }"
    assert statement_at(source, 2) == "int n = f(); assert n > 0;"
    assert statement_at(source, 4) == statement_at(source, 3) == "check(() -> { g(n); }, 1);"
