"""One rule serves each language, and no rule offers poor advice."""

import pytest

from grader.languages.java.edits import generation as java
from grader.languages.python.edits import generation as python

PYTHON = """\
def sign(a, b):
    if a <= b and b <= 9:
        print(1)
    elif a >= b:
        print(2)
    else:
        print(3)
"""
JAVA = """\
class A {
    void sign(int a, int b) {
        if (a <= b && b <= 9) {
            print(1);
        }
        else if (a >= b) {
            print(2);
        }
        else {
            print(3);
        }
    }
}
"""


def results(language, source, *more):
    return {edit.apply(source): edit for edit in language.edits(source, *more)}


@pytest.mark.parametrize(("language", "right", "else_if"), [(python, PYTHON, "elif"), (java, JAVA, "else if")])
def test_a_slip_is_the_same_edit_in_each_language(language, right, else_if):
    slips = {
        right.replace("a <= b", "a < b"): ("bound", 1),
        right.replace("<=", "<").replace(">=", ">"): ("bound", 1.1),
        right.replace("<=", "<").replace(">=", ">").replace(else_if, "if"): ("bound", 1.7),
        right.replace("(2)", "(3)"): ("constant", 1.5),
    }
    for wrong, (kind, cost) in slips.items():
        edit = results(language, wrong)[right]
        assert (edit.kind, edit.cost, edit.from_reference) == (kind, pytest.approx(cost), False)


def test_only_the_functions_that_are_asked_for_are_edited():
    source = "def f(n):\n    return n + 1\n\n\ndef g(n):\n    return f(n) * 2\n"
    assert {edit.line for edit in python.edits(source, "", {5})} == {6}
    assert [(each.name, each.calls, each.is_written) for each in python.outline(source + "def h(): pass\n")] == [
        ("f", (), True),
        ("g", ("f",), True),
        ("h", (), False),
    ]


def test_an_empty_constructor_is_written():
    assert [each.is_written for each in java.outline("class A { A() { } void f() { } }\n")] == [True, False]


def test_a_misspelt_message_is_taken_from_the_reference():
    right = 'class A { void f() { System.out.println("Enter a number"); } }\n'
    assert results(java, right.replace("Enter", "Entre"), right)[right].from_reference


@pytest.mark.parametrize(
    ("source", "poor"),
    [
        ("def f(xs):\n    n = 0\n    for x in xs:\n        n += 1\n        if x:\n            return True\n", "return n\n"),
        ("def f(xs):\n    for i in range(9):\n        if xs[i] > xs[0]:\n            xs[i], xs[0] = xs[0], xs[i]\n    return xs\n", "sorted"),
        ("def f(xs):\n    xs.reverse()\n    return xs\n", "[::-1]"),
        ("def f(n):\n    while n > 0:\n        n += 1\n    return n\n", "n += 1\n        n -= 1"),
    ],
)  # fmt: skip
def test_no_rule_offers_poor_advice(source, poor):
    changed = results(python, source)
    assert changed and [text for text in changed if poor in text] == []


@pytest.mark.parametrize(
    ("language", "code", "right", "wrong"),
    [
        (python, "def f(total, n):\n    {}return total / n\n", "if n == 0:\n        return 0\n    ", ""),
        (python, "def f(xs):\n    for i in range(len(xs) - 1):\n        print({})\n", "xs[i] > xs[i + 1]", "i > i + 1"),
        (python, "def f(pets, me):\n    me.age = 1\n    for pet in pets:\n        print({} == 1)\n", "pet.age", "pet"),
        (python, "def f(xs):\n    out = []\n    for x in xs:\n        {}\n", "out.append(x)", "out = [x]"),
        (python, "def f(book):\n    book.{}\n", "take()", "take"),
        (python, "def f(a, b):\n    print(a, b, {}':')\n", "sep=", ""),
        (python, "def f(a):\n    print({})\n", "format(a, '.2f')", "round(a, 2)"),
        (java, "class A {{ void f(String s) {{ {}s.trim(); }} }}\n", "s = ", ""),
        (java, "class A {{ double f(int a, int b) {{ return (double) {}; }} }}\n", "a / b", "(a / b)"),
        (java, 'class A {{ String f(int a, int b) {{ return "=" + {}; }} }}\n', "(a + b)", "a + b"),
    ],
)
def test_a_common_slip_has_a_likely_edit(language, code, right, wrong):
    assert results(language, code.format(wrong))[code.format(right)].cost <= 3
