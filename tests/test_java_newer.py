"""Syntax that our parser does not know, and Java after 17. The latter runs in `.ci/platforms jdk-25`."""

import pytest
from helpers import bundled
from java_helpers import grade_java, in_class, jdk  # noqa: F401

from grader.languages.java.syntax import Unit, name_of

FACTORIAL = "static long factorial(int n) { %s return n <= 1 ? 1 : n * factorial(n - 1); }"
SHAPES = "sealed interface S {} record P(int x) implements S {} record Q(S s) implements S {}"
NEWER = {
    "early statement": in_class(
        "static class A { long v; A(long v) { this.v = v; } }"
        "static class B extends A { B(int n) { if (n < 0) throw new Error(); super(n); v = n < 2 ? 1 : n * new B(n - 1).v; } }"
        "static long factorial(int n) { return new B(n).v; }"
    ),
    "module import": "import module java.base;\nclass A {" + FACTORIAL % "List.of(n);" + "}",
    "patterns": "import java.util.Set;\n" + in_class(SHAPES + FACTORIAL % """
        S s = new Q(new P(n));
        switch (s) { case Main.Q(Main.P(int x)) when x > 99 -> Set.of(); case P _, Q _ -> { } }
        switch (String.valueOf(n)) { case "-1" -> { return 0; } case null, default -> { } }
        for (var _ : new int[1]) if (s instanceof Main.P(var _)) return 0;"""),
    "compact": """
        final Map<Integer, Long> memo = new HashMap<>();
        record Pair(int a, long b) {}
        long factorial(int n) { memo.put(n, n < 2 ? 1 : n * factorial(n - 1)); return memo.get(n); }
        void main() { IO.println(factorial(Integer.parseInt(IO.readln("n? ")))); }""",
}  # fmt: skip


@pytest.mark.parametrize("name", NEWER)
def test_newer_syntax_leaves_the_method_in_sight(name):
    unit = Unit(NEWER[name])
    assert not unit.root.has_error and "factorial" in map(name_of, unit.find("method_declaration"))


@pytest.mark.parametrize("member", ["int \\u0061b = 1;", "void f() { int[] a = {1}; a\\u005b0] = 2; }"])
def test_what_only_javac_can_read_costs_nothing(member):
    source = in_class(member + FACTORIAL % "if (n \\u003c 0) { return 0; }")
    assert Unit(source).misread and grade_java(source, bundled("factorial")).findings == ()


@pytest.mark.jdk25
@pytest.mark.parametrize("name", NEWER)
def test_newer_syntax_gets_full_marks(name):
    assert grade_java(NEWER[name], bundled("factorial")).findings == ()


@pytest.mark.jdk25
def test_each_case_has_its_own_input_with_readln():
    source = """
        void main() { move(Integer.parseInt(IO.readln("Discs: ")), "A", "B", "C"); }
        void move(int n, String a, String b, String c) {
            if (n > 0) { move(n - 1, a, c, b); IO.println(a + " " + c); move(n - 1, b, a, c); }
        }"""
    assert grade_java(source, bundled("hanoi")).findings == ()
