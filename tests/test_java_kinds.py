"""Function and program assignments, done in Java."""

import csv
import re
import shutil
from pathlib import Path

import pytest
from helpers import SAMPLES, bundled, cli, codes
from java_helpers import call, grade_java, in_class, jdk, run_java, sample  # noqa: F401

from grader import Call, Submission, UsageError
from grader.assignment.catalogue import open_exercise
from grader.assignment.recognising import recognise
from grader.cli import main

SOLUTIONS = {
    "binary-search": "static int binarySearch(int[] a, int t) { return binarySearch(a, t, 0, a.length - 1); } static int binarySearch(int[] a, int t, int b, int e) { int m = (b + e) / 2; return b > e ? -1 : a[m] == t ? m : a[m] < t ? binarySearch(a, t, m + 1, e) : binarySearch(a, t, b, m - 1); }",
    "count-cells": "static int N = 1; static int[][] grid = {{1}}; static int countCells(int x, int y) { if (x < 0 || y < 0 || x >= N || y >= N || grid[x][y] != 1) return 0; grid[x][y] = 2; int n = 1; for (int d = 0; d < 9; d++) n += countCells(x + d / 3 - 1, y + d % 3 - 1); return n; }",
    "factorial": "static java.math.BigInteger factorial(int n) { return n == 0 ? java.math.BigInteger.ONE : factorial(n - 1).multiply(java.math.BigInteger.valueOf(n)); }",
    "fibonacci": "static long fibonacci(long n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }",
    "gcd": "int gcd(int m, int n) { return n == 0 ? m : gcd(n, m % n); }",
    "hanoi": 'static void move(int n, char a, char b, char c) { if (n == 0) return; move(n - 1, a, c, b); System.out.printf("%c %c%n", a, c); move(n - 1, b, a, c); } public static void main(String[] args) { Scanner in = new Scanner(System.in); System.out.print("Discs: "); move(in.nextInt(), \'A\', \'B\', \'C\'); in.close(); System.exit(0); }',
    "maze-paths": "static final int N = 1; static int[][] maze = {{0}}; static int countMazePaths(int x, int y) { if (x < 0 || y < 0 || x >= N || y >= N || maze[x][y] != 0) return 0; if (x + y == 2 * N - 2) return 1; maze[x][y] = 1; int n = countMazePaths(x - 1, y) + countMazePaths(x + 1, y) + countMazePaths(x, y - 1) + countMazePaths(x, y + 1); maze[x][y] = 0; return n; }",
    "n-queens": "static int countQueens(int n) { return place((1 << n) - 1, 0, 0, 0); } static int place(int all, int c, int l, int r) { if (c == all) return 1; int ways = 0; for (int bit = 1; bit <= all; bit *= 2) if (((c | l | r) & bit) == 0) ways += place(all, c | bit, (l | bit) << 1, (r | bit) >> 1); return ways; }",
    "permutations": "static List<int[]> found = new ArrayList<>(); static int[][] permutations(int[] items) { go(items, 0); return found.toArray(new int[0][]); } static void go(int[] a, int k) { if (k == a.length) found.add(a); for (int i = k; i < a.length; i++) { int[] b = a.clone(); b[i] = a[k]; b[k] = a[i]; go(b, k + 1); } }",
    "power-set": "static <T> List<List<T>> powerSet(List<T> items) { List<List<T>> all = new ArrayList<>(); if (items.isEmpty()) return List.of(List.of()); for (var rest : powerSet(items.subList(1, items.size()))) { all.add(rest); var with = new ArrayList<>(rest); with.add(items.get(0)); all.add(with); } return all; }",
    "power": "static long power(long x, int n) { return n == 0 ? 1 : x * power(x, n - 1); } public static void main(String[] args) { System.out.println(power(2, 3) == Math.pow(2, 3)); }",
    "stairs": "static long[] memo = new long[200]; static long countClimbs(int n) { if (n < 0) return 0; if (n == 0) return 1; return memo[n] != -1 ? memo[n] : (memo[n] = countClimbs(n - 1) + countClimbs(n - 2) + countClimbs(n - 3)); } public static void main(String[] args) { Arrays.fill(memo, -1); System.out.println(countClimbs(new Scanner(System.in).nextInt())); }",
}  # fmt: skip


def assignment(extra):
    Path("solution.py").write_text(
        "def top_k(xs, k):\n    if k < 0:\n        raise ValueError\n    return sorted(xs)[::-1][:k]\n"
    )
    Path("top-k.yaml").write_text(f"format: 1\nkind: function\ntitle: Top\nreference: solution.py\n{extra}")
    return open_exercise("top-k.yaml")


TYPED = """types: {top_k: {parameters: {xs: "int[]", k: int}, returns: "int[]"}}
cases: [{call: "top_k([4, 9876, 2], k=2)", hidden: true}, {call: "top_k([], -1)", hidden: true, raises: [ValueError, IllegalArgumentException]}]
"""
TOP_K = "static int[] topK(int[] xs, int k) {\nif (k < 0) throw new NumberFormatException();\nArrays.sort(xs);\nint[] top = new int[k];\nfor (int i = 0; i < k; i++) top[i] = xs[xs.length - 1 - i];\nreturn top; }"


@pytest.mark.parametrize("name", SOLUTIONS)
def test_each_exercise_of_the_bank_can_be_done(name):
    assert grade_java(in_class(SOLUTIONS[name]), bundled(name)).findings == ()


@pytest.mark.parametrize(
    ("members", "code"),
    [
        ("static int decoy(int n) { return n == 0 ? 0 : decoy(n - 1); } static long factorial(int n) { decoy(n); long p = 1; while (n > 1) p *= n--; return p; }", "not-recursive"),
        ("static long factorial(int n) { if (n == 0) return 1; factorial(n - 1); return n; }", "result-ignored"),
        ("static long factorial(int n) { return n * factorial(n - 1); }", "infinite-recursion"),
    ],
)  # fmt: skip
def test_recursion_feedback(members, code):
    assert codes(grade_java(in_class(members), bundled("factorial")))[0] == code


def test_the_stub_has_the_types_and_no_hidden_value():
    exercise = assignment(TYPED)
    stub = exercise.stub(exercise.registry.languages["java"])
    assert "public static int[] topK(int[] xs, int k)" in stub and "9876" not in stub
    assert codes(grade_java(stub, exercise)) == ["not-implemented"]


def test_camel_case_and_exceptions_pass_and_forbid_finds_the_lines():
    assert grade_java(in_class(TOP_K), assignment(TYPED)).passed
    report = grade_java(in_class(TOP_K), assignment(TYPED + "forbid: [sort, loops]"))
    assert [(finding.code, finding.line) for finding in report.findings] == [
        ("forbidden-call", 5),
        ("forbidden-call", 7),
    ]


@pytest.mark.parametrize(
    ("source", "calls"),
    [
        ("class A { int f() { return g(); } int g() { return Math.abs(1); } void main() { Math.pow(1, 2); } }", {"Math.abs"}),
        ("class A { int f() { Arrays.sort(a); return sort(); } int sort() { return 1; } }", {"Arrays.sort"}),
        ("import static java.lang.Math.pow; class A { Object f() { return pow(1, 2); } }", {"pow", "java.lang.Math.pow"}),
        ("class A { int f(int n) { return BigInteger.valueOf(n).f(n); } }", {"BigInteger.valueOf", "f"}),
        ("class A { List<A> xs; A a; int f() { return a.f() + this.f() + new A().f() + xs.get(0).f(); } }", {"get"}),
        ("class A { Object f() { return g(Math::pow); } }", {"g", "Math.pow", "**"}),
        ("class A { int t; int f() { return t; } void main() { t = Math.abs(1); print(f()); } }", {"Math.abs"}),
    ],
)  # fmt: skip
def test_forbid_sees_what_the_graded_method_depends_on(source, calls):
    uses = bundled("maze").registry.languages["java"].uses(Submission("A.java", source.encode()), ["f"])
    assert {use.name for use in uses if use.what == "call"} - {"="} == calls


def test_without_types_there_is_a_message_and_no_score():
    with pytest.raises(UsageError, match="no types for `top_k`"):
        grade_java(in_class(TOP_K), assignment('cases: [{call: "top_k([1], 1)"}]'))


def test_values_are_written_as_java_writes_them(capsys):
    Path("solution.py").write_text("def vowel(text):\n    return text in 'aeiou'\n")
    keys = "types: {vowel: {parameters: {text: str}, returns: bool}}\ncases: [{name: one, call: vowel('a')}]"
    Path("task.yaml").write_text(f"format: 1\nkind: function\ntitle: Vowel\nreference: solution.py\n{keys}")
    Path("A.java").write_text(in_class("static Boolean vowel(String s) { return f(false); } static Boolean f(boolean b) { return null; }"))  # fmt: skip
    main(["submit", "A.java", "-a", "task.yaml", "--html", "page.html"])
    main(["trace", "A.java", "-a", "task.yaml"])
    said, page = capsys.readouterr().out, Path("page.html").read_text()
    assert '`vowel("a")` should return `true`, but it returned `null`' in said and "f(false) -> null" in said
    page = re.sub(r"(?s)<script>.*?</script>", "", page)  # the replay's own code knows both languages
    assert "f(false)" in page and not re.search(r"\b(True|False|None)\b", said + page)


def test_values_survive_the_trip():
    values = {
        "long": -(2**63),
        "double": float("-inf"),
        "float": 0.5,
        "String": '한"\\\n\0😀',
        "boolean[][]": [[True], []],
        "char": "x",
    }
    source = in_class(
        "\n".join(f"static {kind} same{n}({kind} value) {{ return value; }}" for n, kind in enumerate(values))
    )
    runs = run_java(source, *(call(f"same{n}", value) for n, value in enumerate(values.values())), call("same0", 2**63))
    assert [run.value for run in runs[:-1]] == list(values.values())
    assert runs[-1].stop.reason == "signature"


def test_a_program_may_work_in_a_thread_of_its_own():
    work = "() -> System.out.print(2 * new Scanner(System.in).nextInt())"
    source = in_class(f'public static void main(String[] a) {{ new Thread(null, {work}, "", 1 << 28).start(); }}')
    runs = run_java(source, *[Call((), stdin="21\n", whole_output=True)] * 3)
    assert [(run.stop, run.output) for run in runs] == [(None, "42")] * 3


def test_fast_input_and_a_statically_imported_exit_work():
    work = "var out = new FileOutputStream(FileDescriptor.out); char[] c = {0}; char d = c[0] = 'x'; out.write(d); exit(0);"
    source = "import java.io.*; import static java.lang.System.*;" + in_class(
        f"public static void main(String[] a) throws IOException {{ {work} }}"
    )
    [run] = run_java(source, Call((), watch="none"))
    assert (run.stop, run.output) == (None, "x")


def test_a_file_is_recognised_by_its_method():
    Path("Main.java").write_text(in_class(SOLUTIONS["count-cells"]))
    assert recognise(Path("Main.java")).id == "count-cells"


def test_a_class_may_mix_the_languages():
    Path("class").mkdir()
    shutil.copy(SAMPLES / "correct_in_a_class.py", "class/ana.py")
    Path("class/bo.java").write_text(sample("Classic"))
    Path("class/cy.java").write_text(sample("Classic", "= PATH;", "= PATH"))
    assert cli("batch", "class", "-a", "maze", "--out", "out", "-j", 1).returncode == 0
    rows = csv.DictReader(Path("out/grades.csv").read_text("utf-8-sig").splitlines())
    assert [(row["student"], row["score"], row["cause"]) for row in rows] == [
        ("ana", "100", ""),
        ("bo", "100", ""),
        ("cy", "0", "syntax-error"),
    ]
