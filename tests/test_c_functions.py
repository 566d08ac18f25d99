"""Functions in C: how values travel, the rules, starting files, the maze, and a reference in C."""

from pathlib import Path

import pytest
from c_helpers import INCLUDES, compiler, graded, marked  # noqa: F401 - a fixture
from exercises import calls, exercise
from helpers import ROOT, bundled, cli, codes, edited, grade_text

from grader import UsageError
from grader.assignment.catalogue import open_exercise

MAZE = (ROOT / "tests/c_samples/maze.c").read_text()
slow = pytest.mark.slow


def typed(reference, parameters, returns, *cases, keys=""):
    return exercise(
        reference, f"{keys}types:\n  f: {{parameters: {{{parameters}}}, returns: '{returns}'}}\n" + calls(*cases)
    )


@pytest.mark.parametrize(
    ("reference", "parameters", "returns", "call", "source"),
    [
        ("sum(a)", "a: 'int[]'", "int", "[1, 2]", "int f(int n, const int *a) { return n ? *a + f(n - 1, a + 1) : 0; }"),
        ("a[::-1]", "a: 'int[]'", "int[]", "[1, 2]", "int *f(int a[], int n, int *m) { int *b = malloc(8); b[0] = a[1]; b[1] = a[0]; *m = n; return b; }"),
        ("a.upper()", "a: str", "str", "'ab'", "void f(const char *a, char out[]) { while (*a) *out++ = *a++ - 32; }"),
        pytest.param("a[1:]", "a: 'int[]'", "int[]", "[1, 2]", "int f(int a[], size_t n, int b[]) { b[0] = a[1]; return n - 1; }", marks=slow),
        pytest.param("a[1][0] / 3", "a: 'float[][]'", "float", "[[1, 2], [2.5, 4]]", "double f(int r, int c, double a[r][c]) { return a[1][0] / 3; }", marks=slow),
        pytest.param("a[1][2]", "a: 'int[][]'", "int", "[[1, 2, 3], [4, 5, 6]]", "#define W 2\nint f(int a[][W], int r, int c) { return a[1][2]; }", marks=slow),
        pytest.param("a[1][0]", "a: 'list[str]'", "char", "['a', 'xy']", "char f(char *a[], int n) { return a[n - 1][0]; }", marks=slow),
        pytest.param("a > 2**40", "a: long", "bool", "2**41", "int f(long long a) { return a > 1LL << 40; }", marks=slow),
        pytest.param("a[1]", "a: 'int[]'", "int", "[1, 2]", "f(a, n) int n, a[]; { return a[n - 1]; }", marks=slow),
        pytest.param("a", "a: int", "int", "1", "f(a) { return a; }", marks=slow),
        pytest.param("a[1:]", "a: str", "str", "'ab'", "typedef char *Text; Text f(Text a) { return a + 1; }", marks=slow),
        pytest.param("[]", "a: int", "int[]", "1", "int *f(int a, int *m) { *m = 0; return NULL; }", marks=slow),
        pytest.param("-a", "a: int", "int", "1", "int grade_result; char f(int grade_value) { return -grade_value; }", marks=slow),
        ("a", "a: int", "int", "1", "int f(int a) { return a; }\n#if 0\nint f() {}\n#endif\n#ifdef TEST\nint main() {}\n#endif"),
    ],
)  # fmt: skip
def test_a_function_may_take_and_return_its_values_in_the_usual_ways(reference, parameters, returns, call, source):
    report = graded(INCLUDES + source, typed(f"def f(a): return {reference}", parameters, returns, f"f({call})"))
    assert report.passed and not report.remarks and report.results[0].run.calls


def test_an_array_that_is_changed_in_place_is_compared():
    task = typed("def f(a): a[0] = 9", "a: 'int[]'", "void", "f([1, 2])", keys="compare: [arguments]\n")
    assert graded("void f(int a[], int n) { a[0] = 9; }", task).passed
    source = "void f(int a[], int n) {\n a[n] = 9; /* HERE */\n}"
    assert [(each.code, each.line) for each in graded(source, task).findings] == [("memory-error", marked(source))]


def test_what_c_cannot_express_is_refused():
    with pytest.raises(UsageError, match="no objects, sessions"):
        graded("int x;", bundled("account"))
    with pytest.raises(UsageError, match="numbers, strings and arrays"):
        graded("int x;", bundled("permutations"))


def test_the_rules_see_recursion_loops_and_calls():
    right = "long long factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }\nint main(void) { for (;;); }"
    assert graded(right, bundled("factorial")).passed
    looping = "long long factorial(int n) { long long p = 1; while (n) p *= n--; return p; }"
    assert "not-recursive" in codes(graded(looping, bundled("factorial")))
    task = typed("def f(a): return len(a)", "a: str", "int", "f('ab')", keys="forbid: [strlen]\n")
    assert codes(graded(INCLUDES + "#define LENGTH strlen\nint f(char *a) { return LENGTH(a); }", task)) == [
        "forbidden-call"
    ]
    assert graded(
        "int strlen(char *a) { return *a ? 1 + strlen(a + 1) : 0; }\nint f(char *a) { return strlen(a); }", task
    ).passed


@slow
def test_recursion_is_seen_beside_a_macro_that_does_not_parse():
    source = "#define IF(test) if (test)\nlong long factorial(int n) {\nIF(n < 2) {\nreturn 1; }\nreturn n * factorial(n - 1); }"
    assert graded(source, bundled("factorial")).passed


@slow
def test_a_table_that_main_prepares_is_prepared():
    source = """
        long long memo[99];
        long long fibonacci(int n) { return n < 2 ? n : memo[n] >= 0 ? memo[n] : (memo[n] = fibonacci(n - 1) + fibonacci(n - 2)); }
        int main(void) { for (int i = 0; i < 99; i++) memo[i] = -1; return fibonacci(5); }
    """
    assert graded(source, bundled("fibonacci")).passed


@pytest.mark.parametrize(
    "name", ["gcd", *(pytest.param(name, marks=slow) for name in ("maze", "merge-sort", "count-cells", "hanoi"))]
)
def test_a_starting_file_compiles_and_is_not_written_yet(name):
    assert cli("start", name, "--language", "c").returncode == 0
    report = graded(next(Path().glob("*.c")).read_text(), bundled(name))
    assert (report.score, codes(report)[0], report.remarks) == (0, "not-implemented", ())


def test_the_maze_is_graded():
    assert graded(MAZE, bundled("maze")).passed


@slow
def test_the_starting_file_of_the_maze_has_its_colours():
    assert cli("start", "maze", "--language", "c").returncode == 0
    body = MAZE.partition("int findMazePath(int x, int y)\n{")[2].partition("\n}")[0]
    assert graded(Path("maze.c").read_text().replace('assert(!"not written yet");', body), bundled("maze")).passed


def test_the_maze_may_have_its_size_as_a_macro():
    assert graded(edited(MAZE, "int N = 8;", "#define N 8", "[30][30]", "[N][N]"), bundled("maze")).passed


@slow
@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("x >= N || ", "", "missing-bounds-check"),
        ("    maze[x][y] = PATH_COLOUR;\n", "", "missing-visited-mark"),
        (" || findMazePath(x, y - 1)", "", "missing-direction"),
    ],
)
def test_the_mistakes_of_a_maze_are_named(old, new, code):
    assert codes(graded(edited(MAZE, old, new), bundled("maze")))[0] == code


@slow
def test_a_reference_in_c_grades_python_and_has_a_stub_and_mutants():
    Path("sum.c").write_text(
        "int total(int a[], int n) {\n    int s = 0;\n    for (int i = 0; i < n; i++)\n        s += a[i];\n    return s;\n}\n"
    )
    Path("sum.yaml").write_text(
        "format: 1\ntitle: Sum\nkind: function\nreference: sum.c\n"
        + calls("total([1, 2, 4])", "total([-3])", "total([])")
    )
    assert grade_text("def total(a): return sum(a)", open_exercise("sum.yaml")).passed
    checked = cli("bank", "check", "sum.yaml")
    assert checked.returncode == 0 and "mutants" in checked.stdout.lower(), checked.stdout
    Path("start").mkdir()
    assert cli("start", "../sum.yaml", cwd="start").returncode == 0
    stub = Path("start/sum.c").read_text()
    assert "int total(int a[], int n)" in stub and "s +=" not in stub
