"""Cases as code, done in Java and compared with a Python reference."""

import textwrap
from pathlib import Path

import pytest
from exercises import calls, exercise
from helpers import codes, edited, grade_text
from java_helpers import grade_java, jdk  # noqa: F401

from grader import UsageError
from grader.assignment.exercise import Exercise
from grader.bank.checker import Checker
from grader.cli import main

NODES_PY = """
    class Link:
        empty = ()
        def __init__(self, first, rest_of_list=()):
            self.first, self._rest_of_list = first, rest_of_list
    """
LINK_JAVA = """
    public class Link<T> {
        static final Link<?> EMPTY = null;
        T first;
        Link<T> restOfList;
        Link(T first) { this(first, null); }
        Link(T first, Link<T> restOfList) { this.first = first; this.restOfList = restOfList; }
    }"""
REFERENCE = """
    def doubled(s):
        return s and Link(2 * s.first, doubled(s._rest_of_list))
    def ring(s):
        s._rest_of_list = s
        return s
    def each(s):
        while s:
            yield s.first
            s = s._rest_of_list
    def ends(xs):
        xs.reverse()
        return xs[0], xs[-1]
    def counts(words, table):
        return {(w, 0): table.get(w, 0) + len(w) for w in words}
    def twice(f):
        return lambda x: f(f(x))
    class Bag:
        def __init__(self, *items): self.items = list(items)
        def add_all(self, items, times=1): self.items += items * times
        def pop(self): return self.items.pop()
        def __len__(self): return len(self.items)
        def __iter__(self): return iter(self.items)
        def __getitem__(self, n): return self.items[n]
        def __contains__(self, item): return item in self.items
        def __eq__(self, other): return self.items == other.items
        def __add__(self, other): return Bag(*self.items, *other.items)
        def __str__(self): return f"bag of {len(self)}"
        @property
        def empty(self): return not self.items
    """
WORK = textwrap.dedent("""\
    package my.work;
    import java.util.*;
    import java.util.function.*;
    public class Work {
        static Link<Long> doubled(Link<Long> s) {
            return s == null ? null : new Link<>(2 * s.first, doubled(s.restOfList));
        }
        <T> Link<T> ring(Link<T> s) { return s.restOfList = s; }
        static <T> Iterator<T> each(Link<T> start) {
            return java.util.stream.Stream.iterate(start, s -> s != null, s -> s.restOfList).map(s -> s.first).iterator();
        }
        record Ends(int last, int first) {}
        static Ends ends(int[] xs) { int x = xs[0]; xs[0] = xs[1]; xs[1] = x; return new Ends(xs[0], x); }
        static Map<List<Object>, Long> counts(String[] words, HashMap<String, Long> table) {
            var found = new HashMap<List<Object>, Long>();
            for (String w : words) found.put(List.of(w, 0), table.getOrDefault(w, 0L) + w.length());
            return found;
        }
        static LongUnaryOperator twice(Function<Long, Long> f) { return f.andThen(f)::apply; }
    }
    class Bag<T> implements Iterable<T> {
        private final Stack<T> held = new Stack<>();
        Bag(T... items) { addAll(Arrays.asList(items)); }
        void addAll(List<T> items) { held.addAll(items); }
        void addAll(List<T> items, int n) { while (n-- > 0) addAll(items); }
        T pop() { return held.pop(); }
        T get(int n) { return held.get(n); }
        int size() { return held.size(); }
        boolean isEmpty() { return held.isEmpty(); }
        Bag<T> plus(Bag<T> other) { Bag<T> all = new Bag<>(); all.addAll(held); all.addAll(other.held); return all; }
        public Iterator<T> iterator() { return held.iterator(); }
        public boolean equals(Object other) { return held.equals(((Bag<?>) other).held); }
        public String toString() { return "bag of " + size(); }
    }
    """)
SESSION = """
  - session: |
      >>> b = Bag()
      >>> b.pop()
      >>> b.empty, bool(b)
      >>> for n in range(3):
      ...     b.add_all([n, 'x'], times=n)
      >>> len(b), list(b), b[0], 'x' in b, 7 not in b, str(b)
      >>> print(b, b.pop(), [1.5, None, True, "it's"], {'a': 1}, sep='|')
      >>> it = iter(b)
      >>> [next(it) for _ in range(2)]
      >>> Bag(1) + Bag(2) == Bag(1, 2)
      >>> xs = [3, 4]
      >>> last, first = ends(xs)
      >>> xs[0] += -7 // 2 + 7 % -4 * 2 ** 4
      >>> xs[1:] + [last / first], sorted(zip('ab', [2, 1]), key=lambda pair: pair[1]), round(2.5), sum(xs[1:], 0.5)
  - call: doubled(s)
    generate: {seed: 1, values: {s: "linked(Link, list(int(0, 9), 5000))"}}
"""
CALLS = (
    "doubled(Link(1, Link(2)))", "doubled(Link.empty)", "ring(Link('a'))", "each(Link(1, Link(2)))", "ends([1, 2])",
    "counts(['a', 'bc'], {'a': 5})", "twice(lambda x: x * 3)(2)", "doubled(Link(4)).first",
)  # fmt: skip


def homework(*texts, more=""):
    keys = "given: [nodes.py, Link.java]\n" + calls(*texts) + more
    return exercise(REFERENCE, keys, nodes_py=NODES_PY, Link_java=LINK_JAVA)


def faults(report):
    return {result.case.name: next(iter(result.faults.values())) for result in report.results if result.faults}


def test_java_idioms_pass_where_the_reference_has_pythons():
    assert faults(grade_java(WORK, homework(*CALLS, more=SESSION))) == {}


def test_wrong_objects_fail_and_say_where():
    wrong = edited(
        WORK,
        "2 * s.first", "s.restOfList == null ? s.first : 2 * s.first",
        "s.restOfList = s;", "new Link<>(s.first, s);",
        "s != null, s -> s.restOfList", "true, s -> s",
        "Ends(xs[0], x)", "Ends(x, xs[0])",
        " + w.length()", "",
    )  # fmt: skip
    found = faults(grade_java(wrong, homework(*CALLS)))
    assert set(found) == set(CALLS) - {"doubled(Link.empty)", "twice(lambda x: x * 3)(2)"}
    assert "`Link(2, Link(4))`, but it returned `Link(2, Link(2))`" in found[CALLS[0]]


@pytest.mark.parametrize(
    ("old", "new", "words", "line"),
    [
        ("T pop()", "T take()", "`Bag` has no method `pop`", None),
        ("T pop()", "T pop(int n)", "no `pop` takes the arguments ()", 26),
        ("held.pop()", "null", "should raise IndexOutOfBoundsException, but it did not", None),
        ("held.pop()", "((Bag<T>) null).pop()", "NullPointerException", 26),
    ],
)
def test_a_session_stops_at_its_wrong_step(old, new, words, line):
    session = "given: Link.java\ncases:\n  - session: |\n      >>> b = Bag()\n      >>> b.pop()\n      >>> len(b)"
    task = exercise(REFERENCE, session, Link_java=LINK_JAVA)
    [finding] = grade_java(edited(WORK, old, new), task).findings
    assert words in finding.message and finding.line == line


@pytest.mark.parametrize(
    "copy",
    [
        "} class Link<T> { T first; Link<T> restOfList; int extra; Link(T a, Link<T> b) {}",
        "static class Link<T> { T first; Link<T> restOfList; Link(T a, Link<T> b) {} }",
        "int use(Link<Long> s) { return s.one(); } } class Link<T> { int one() { return List.of(1).size(); }",
    ],
)
def test_a_copy_of_a_given_class_gives_way(copy):
    source = edited(WORK, "::apply; }", "::apply; } " + copy)
    assert grade_java(source, homework(CALLS[0]), files={"old/Link.java": b"class Link {}"}).passed


def test_the_trace_starts_at_the_students_function_and_an_error_shows_its_arguments():
    [result] = grade_java(edited(WORK, "s == null ? null : ", ""), homework("doubled(Link(1, Link(2)))")).results
    assert (result.run.trace[0].function, result.run.trace[0].args) == ("doubled", ("Link(1, Link(2))",))
    assert (result.run.stop.line, result.run.stop.variables) == (6, {"s": "null"})


def test_a_constructor_that_built_the_input_is_not_blamed_for_a_null():
    task = exercise("class Box:\n    def get(self):\n        return 1", calls("Box().get()"))
    assert codes(grade_java("class Box { Box() {} Integer get() { return null; } }", task)) == ["wrong-answer"]


def test_a_java_reference_grades_both_languages():
    homework(*CALLS[:5])
    Path("Work.java").write_text(edited(WORK, "static Ends", "static int[]", "new Ends(xs[0], x)", "xs"))
    Path("task.yaml").write_text(Path("task.yaml").read_text().replace("solution.py", "Work.java"))
    task = Exercise(Path("task.yaml").absolute())
    assert faults(grade_text(REFERENCE, task)) == faults(grade_java(Path("Work.java").read_text(), task)) == {}
    assert "public class" not in task.stub(task.language) and "counts" not in task.stub(task.language)
    assert list(faults(grade_text(edited(REFERENCE, "2 * s", "3 * s"), task))) == [CALLS[0]]


TYPES = """
types:
  doubled: {parameters: {s: "Link[long]"}, returns: "Link[long]"}
  each: {parameters: {s: "Link[T]"}, returns: "iterator[T]"}
  counts: {parameters: {words: "str[]", table: "dict[str, int]"}, returns: "dict[list[str], int]"}
  twice: {parameters: {f: "function[int, int]"}, returns: "function[int, int]"}
  Bag: {}
  Bag.add_all: {parameters: {items: "list[T]"}}
  Bag.iterator: {returns: "iterator[T]"}
"""


def test_the_stub_has_classes_and_generic_types():
    task = homework(CALLS[0], CALLS[3], *CALLS[5:7], "Bag().add_all([1])", more=TYPES)
    stub = task.stub(task.registry.languages["java"])
    assert "static <T> Iterator<T> each(Link<T> s)" in stub and "class Bag<T> implements Iterable<T>" in stub
    assert codes(grade_java(stub, task)) == ["not-implemented"]
    [finding] = grade_java(WORK.replace(" addAll", " put").replace("all.addAll", "all.put"), task).findings
    assert "`void addAll(List<T> items)`" in finding.next_step


def test_a_student_copy_keeps_types_that_name_a_given_class():
    task = homework(CALLS[0], more="  - {call: doubled(Link(7)), hidden: true}\ntypes:\n" + TYPES.splitlines()[2])
    assert main(["bank", "export", str(task.file), "--for", "students", "--java", "--out", "copy"]) == 0
    assert grade_java(WORK, Exercise(Path("copy/task.yaml").absolute())).passed


def test_a_stub_from_a_java_reference_has_what_the_cases_mean():
    java = homework(CALLS[0]).registry.languages["java"]
    stub = java.skeleton(WORK, ["Bag", "add_all", "len", "empty"], {})
    assert all(f" {name}(" in stub for name in ("addAll", "size", "isEmpty")) and "pop" not in stub


def test_bank_check_finds_a_generated_stub_that_does_not_compile():
    types = "\ntypes: {double: {parameters: {n: int}, returns: int}}"
    [problem] = Checker(exercise("def double(n): return 2 * n", calls("double(2)") + types).file).basics().problems
    assert problem.startswith("The java stub does not load")


def test_bank_check_names_what_java_cannot_run_and_a_student_is_not_shown_it():
    task = homework("doubled(Link(1))", "ends([b'x', 2])", "list(map(doubled, []))", more="  - {call: \"f'{ends([1, 987])}'\", hidden: true}")  # fmt: skip
    problems = [each for each in Checker(task.file).basics().problems if "Java" in each]
    assert len(problems) == 3 and "task.yaml:" in problems[0] and "`b'x'`" in problems[0] and "`map`" in problems[1]
    with pytest.raises(UsageError, match="cannot run some cases") as refusal:
        grade_java(WORK, task)
    assert "987" not in str(refusal.value)
