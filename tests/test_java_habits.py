"""Java that works on the student's machine works here too."""

import os
import shutil
import signal
from pathlib import Path

import pytest
from helpers import bundled, cli, codes
from java_helpers import call, grade_java, in_class, jdk, run_java, sample  # noqa: F401

from grader import Call, GraderFault
from grader.languages.java import harness_build
from grader.languages.java.jdk import Jdk, find_jdk
from grader.model.trace import Read, Write

FIB = "static long[] memo; static final int LIMIT = 5; static int top; static long fib(int n) { return n < 2 ? n : memo[n] >= 0 ? memo[n] : (memo[n] = fib(n - 1) + fib(n - 2)); }"
FILL = "Arrays.fill(memo, -1);"


def with_main(members, body):
    return in_class(f"{members}\npublic static void main(String[] args) throws Exception {{ {body} }}")


@pytest.mark.parametrize(
    "body",
    [
        "final int n = 10; memo = new long[n + 1]; for (int i = 0; i <= n; i++) memo[i] = -1; fib(n);",
        f"int n = Integer.parseInt(args[0]); memo = new long[n + 1]; {FILL} fib(n);",
        f"var n = 10; memo = new long[n + 1]; {FILL} fib(n);",
        f"top = 10; memo = new long[top + 1]; {FILL} fib(top);",
        "int n = 9, i; memo = new long[n]; for (i = 0; i < n; i++) memo[i] = -1; for (i = 0; i < n; i++) fib(i);",
        "memo = new long[LIMIT + 1]; for (int i = 0; i <= LIMIT; i++) memo[i] = -1; fib(3);",
        f"memo = new long[11]; {FILL} fib(10);",
        f"show(10); }} static void show(int n) {{ memo = new long[n + 1]; {FILL} fib(n);",
    ],
)
def test_a_memo_that_main_sizes_fits_the_case(body):
    assert [run.value for run in run_java(with_main(FIB, body), call("fib", 3), call("fib", 50))] == [2, 12586269025]


def test_code_may_use_any_module_of_the_jdk():
    source = "import java.awt.*;\n" + in_class("static int x(int n) { return new Point(n, 0).x; }")
    assert run_java(source, call("x", 3))[0].value == 3


def test_a_memo_that_is_one_short_still_fails():
    [run] = run_java(with_main(FIB, f"int n = 10; memo = new long[n]; {FILL} fib(n);"), call("fib", 20))
    assert run.stop.message == "Index 20 out of bounds for length 20"


def test_a_table_follows_text_and_arrays_too():
    members = "static int[][] t; static int f(String a, int[] b) { return t.length * 10 + t[0].length; }"
    body = 'String s = "x"; int xs[] = {1}; int m = s.length(); t = new int[m][xs.length]; f(s, xs);'
    assert run_java(with_main(members, body), call("f", "abc", [1, 2]))[0].value == 32


SIDE_OF_THREE = {
    "int N = 2": "final int SIZE = 3, LAST = SIZE - 1, DIRECTIONS = 3",
    "{{0, 0}, {1, 0}}": "{{0, 0, 0}, {1, 1, 0}, {0, 0, 0}}",
    "x >= N || y >= N": "!inside(x) || !inside(y)",
    "x == N - 1 && y == N - 1": "x == LAST && y == LAST && DIRECTIONS == 3",
    "    public static void main": "static boolean inside(int at) { return at < SIZE; } public static void main",
}


def test_a_size_under_another_name_follows_the_maze_but_a_colour_or_a_literal_does_not():
    source = sample("Classic", *(text for pair in SIDE_OF_THREE.items() for text in pair))  # PATH is 3 too
    assert grade_java(source).findings == ()
    assert not grade_java(source.replace("at < SIZE", "at < 3")).passed


def test_rows_and_columns_each_follow_their_own_side():
    members = """static int rows = 2, columns = 2; static char[][] grid = new char[rows][columns];
        static int f() { int n = 0;
            for (int r = 0; r < rows; r++) for (int c = 0; c < columns; c++) n += grid[r][c] == '#' ? 1 : 0;
            return n; }"""
    [run] = run_java(in_class(members), call("f", globals={"grid": [list("#.#"), list("###")]}, watch="grid"))
    assert (run.value, run.globals) == (5, {"grid": [list("#.#"), list("###")]})


def test_the_trace_has_for_each_loops_library_writes_and_printing():
    members = """static void f(int[][] a) {
        for (int[] row : a) for (int cell : row) System.out.print(cell);
        Arrays.fill(a[1], 3);
        int[] own = {0}; own[0] = 7; }"""
    rows = [[1], [3, 4]]
    one, every = run_java(in_class(members), call("f", rows, watch=0), call("f", rows, watch="*"))
    assert one.trace[1:-1] == (Read(4, (0, 0)), Read(4, (1, 0)), Read(4, (1, 1)), Write(5, (1, 1), 3))
    assert one.prints == ((2, 4, 1), (3, 4, 2), (4, 4, 3))
    assert every.trace[1:-1] == (Write(6, (0,), 7),)


def test_each_line_may_have_a_reader_of_its_own():
    reader = "new java.io.BufferedReader(new java.io.InputStreamReader(System.in))"
    body = f"""
        var out = System.out;
        out.print(new Scanner(System.in).nextInt());
        out.print({reader}.readLine());
        out.print(new Scanner(new java.io.BufferedInputStream(System.in)).nextLine());
        for (var rest = new Scanner(System.in); rest.hasNext(); ) out.print(rest.next());"""
    [run] = run_java(with_main("", body), Call((), stdin="1\n2\n3\n4\n\n5\n"))
    assert (run.stop, run.output) == (None, "12345")
    polling = f"for (var in = {reader}; in.ready(); ) System.out.print(in.readLine());"
    assert run_java(with_main("", polling), Call((), stdin="1\n\n2\n"))[0].output == "12"


def test_a_program_has_arguments_and_files():
    body = """
        var text = java.nio.file.Files.readString(java.nio.file.Path.of(args[0]));
        try (var out = new java.io.PrintWriter(args[1])) { out.print(text + new java.io.File(".").list().length); }"""
    calls = [Call((), argv=(name, "out.txt"), files={name: "한"}, writes=("out.txt",)) for name in ("a b.txt", "c")]
    assert [run.written for run in run_java(with_main("", body), *calls)] == [{"out.txt": "한2"}] * 2


@pytest.mark.parametrize(
    ("members", "line"),
    [("static void move() {}", None), ("static void main(String a) {}", 3), ("Main(int n) {} void main() {}", 3)],
)
def test_a_program_without_main_gets_a_finding(members, line):
    report = grade_java(in_class(members), bundled("hanoi"))
    assert codes(report) == ["function-missing"] and report.findings[0].line == line
    assert "where your program starts" in report.findings[0].message and "String[] args" in report.findings[0].next_step


@pytest.mark.slow
def test_a_damaged_cache_is_rebuilt_and_old_builds_go(tmp_path):
    """In a Korean folder under the C locale too, since a build is too slow to have a test for each."""
    cache = tmp_path / "내 캐시"
    whole = harness_build.harness_jar(find_jdk()).parent
    folder = shutil.copytree(whole, cache / "recursion-grader" / whole.name)
    for name in ("harness.jar", "classes.jsa"):
        os.truncate(folder / name, 9000)
    for age in range(4):
        folder.with_name(f"java-{age}").mkdir()
        os.utime(folder.with_name(f"java-{age}"), (9 - age, 9 - age))
    Path("Maze.java").write_text(sample("Classic"))
    assert cli("submit", "Maze.java", env=os.environ | {"LC_ALL": "C", "XDG_CACHE_HOME": str(cache)}).returncode == 0
    assert (folder / "classes.jsa").stat().st_size > 9000
    assert {each.name for each in folder.parent.glob("java-*")} == {"java-0", "java-1", whole.name}


def test_a_failed_build_is_reported_though_javac_leaves_a_process_behind(tmp_path, monkeypatch):
    javac = tmp_path / "jdk" / "bin" / "javac"
    javac.parent.mkdir(parents=True)
    javac.write_text("#!/bin/sh\n/bin/sleep 600 &\necho $! >left\necho out of luck >&2\nexit 1\n")
    javac.chmod(0o755)
    monkeypatch.setattr(harness_build, "BUILD_SECONDS", 20)
    try:
        with pytest.raises(GraderFault, match="could not compile the harness: out of luck"):
            harness_build._compile(Jdk(tmp_path / "jdk", "17"), tmp_path)
    finally:
        os.kill(int((tmp_path / "left").read_text()), signal.SIGKILL)


def test_a_javac_that_forwards_leads_to_its_jdk_though_it_leaves_a_process_behind(tmp_path, monkeypatch):
    real, javac, left = find_jdk(), tmp_path / "shims" / "bin" / "javac", tmp_path / "left"
    javac.parent.mkdir(parents=True)
    javac.write_text(f'#!/bin/sh\n/bin/sleep 600 &\necho $! >"{left}"\nexec "{real.tool("javac")}" "$@"\n')
    javac.chmod(0o755)
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setenv("PATH", str(javac.parent))
    try:
        assert find_jdk() == real
    finally:
        os.kill(int(left.read_text()), signal.SIGKILL)
