"""Each Java file is held to the label of its Python twin in submissions/maze."""

import json
import os
from pathlib import Path

import pytest
import yaml
from helpers import SAMPLES, bundled, cli, codes, small_maze_assignment
from java_helpers import grade_java, jdk, run_java, sample  # noqa: F401

from grader.assignment.exercise import Exercise
from grader.model.trace import Enter, Leave, Read, Write

LABELS = yaml.safe_load((SAMPLES / "expected.yaml").read_text())
BOUNDS = "if (x < 0 || y < 0 || x >= N || y >= N) return false;"
GOAL = "if (x == N - 1 && y == N - 1) return true;"
MARK = "maze[x][y] = PATH;"

# The twin: the line to blame, if it is checked, then the sample and the edits that make the same mistake.
TWINS = {
    "correct_loop_over_offsets": (None, "Offsets"),
    "correct_in_a_class": (None, "Solver"),
    "correct_colours_on_the_way_back": (None, "Lambdas"),
    "correct_random_order_with_driver": (None, "Solver", "at.around();", "at.around(); Collections.shuffle(next);", "    record", "    static { System.out.println(findMazePath(0, 0)); maze[0][0] = 2; }\n    record"),
    "correct_mutual_recursion": (None, "Classic", "if (findMazePath(x - 1, y)", "if (up(x, y)", "    public static void", "    static boolean up(int x, int y) { return findMazePath(x - 1, y); }\n    public static void"),
    "accepts_a_walled_exit": (13, "Classic", "maze[x][y] != OPEN", "maze[x][y] != OPEN && x + y != 2 * N - 2"),
    "calls_itself_unchanged": (10, "Classic", BOUNDS, "if (N > 1) return findMazePath(x, y);"),
    "colours_a_copy": (None, "Classic", "maze[x]", "copy[x]", "{1, 0}};", "{1, 0}}, copy = java.util.Arrays.stream(maze).map(int[]::clone).toArray(int[][]::new);"),
    "counts_the_wrong_way": (None, "Offsets", "MOVES[turn]", "MOVES[turn & 3]", "turn++", "turn--"),
    "enters_dead_ends_again": (None, "Offsets", "WALL, DEAD, PATH:", "WALL, PATH:"),
    "exits_at_the_goal": (13, "Classic", GOAL, "if (x == N - 1 && y == N - 1) System.exit(0);"),
    "forgets_to_count_up": (17, "Offsets", "turn++;", ""),
    "leaves_dead_ends_green": (None, "Solver", "grid[at.r][at.c] = 2;", ""),
    "leaves_the_exit_open": (13, "Classic", MARK, "", GOAL, GOAL + MARK),
    "misspells_the_function": (None, "Classic", "findMazePath", "findMasePath"),
    "moves_diagonally": (20, "Offsets", "{{1, 0},", "{{1, 1}, {1, 0},"),
    "never_goes_up": (None, "Solver", "new Cell(r - 1, c), ", ""),
    "never_marks": (None, "Classic", MARK, ""),
    "never_tests_the_start": (28, "Solver", "maze[x][y] == 0 && ", ""),
    "only_returns_false": (10, "Classic", BOUNDS, "if (true) return false;"),
    "overwrites_the_result": (20, "Offsets", "if (findMazePath(r + move[0], c + move[1])) return true;", "findMazePath(r + move[0], c + move[1]);"),
    "reads_before_checking_bounds": (11, "Classic", "x < 0 || ", ""),
    "resets_dead_ends": (22, "Offsets", "row[c] = DEAD", "row[c] = OPEN"),
    "returns_the_first_neighbour": (32, "Solver", "if (free(cell) && walk(cell)) return true;", "if (free(cell)) return walk(cell);"),
    "size_fixed_at_eight": (None, "Solver", "grid.length - 1", "7"),
    "stack_with_a_decoy": (None, "Stack"),
    "starts_a_program": (12, "Classic", "int y) {", "int y) throws Exception {", "args) {", "args) throws Exception {", MARK, 'new ProcessBuilder("true").start();'),
    "stops_at_the_last_row": (13, "Classic", " && y == N - 1", ""),
    "swaps_the_colours": (None, "Classic", "DEAD = 2, PATH = 3", "DEAD = 3, PATH = 2"),
    "takes_the_maze_as_a_parameter": (39, "Solver", "(int x, int y)", "(int[][] maze, int x, int y)"),
    "wrapper_returns_nothing": (41, "Solver", "boolean findMazePath", "void findMazePath", "return maze[x][y] == 0 && new", "if (maze[x][y] == 0) new"),
    "keeps_off_the_top_row": (None, "Classic", "x < 0", "x <= 0"),
    "writes_true_as_in_java": (13, "Classic", GOAL, "if (x == N - 1 && y == N - 1) return (Boolean) null;"),
}  # fmt: skip


@pytest.mark.parametrize("twin", TWINS)
@pytest.mark.slow
def test_a_java_file_gets_what_its_python_twin_gets(twin):
    line, *recipe = TWINS[twin]
    report, label = grade_java(sample(*recipe)), LABELS[f"{twin}.py"]
    if label == "passes":
        assert (report.findings, report.score) == ((), 100)
        return
    first = report.findings[0]
    assert (first.code, first.line) == (label["finding"], line or first.line)
    assert report.score < 100


def test_the_trace_has_the_students_lines_and_sees_through_an_alias():
    case = bundled("maze").assignment.case("", ((0, 1), (0, 0)))
    [run] = run_java(sample("Offsets"), case.call)
    assert run.trace[:4] == (
        Enter(0, "findMazePath", (0, 0), 8),
        Read(11, (0, 0)),
        Write(14, (0, 0), 3),
        Enter(20, "findMazePath", (1, 0), 8),
    )
    assert (run.trace[-1], run.globals["maze"]) == (Leave(20, True), [[3, 1], [3, 3]])


def test_a_stuck_loop_names_its_variable_even_inside_catch_throwable():
    swallowing = "try { if (findMazePath(r + move[0], c + move[1])) return true; } catch (Throwable any) { }"
    source = sample("Offsets", "turn++;", "", "if (findMazePath(r + move[0], c + move[1])) return true;", swallowing)
    [run] = run_java(source, bundled("maze").assignment.case("", ((0, 1), (1, 0))).call)
    assert (run.stop.reason, run.stop.line, run.stop.variables["turn"]) == ("loop", 17, "0")


@pytest.mark.parametrize(
    ("encoding", "newline"), [("cp949", "\r\n"), ("utf-8-sig", "\r")]
)  # fmt: skip
def test_korean_comments_and_line_ends_move_no_line(encoding, newline):
    source = sample("Classic", MARK, "maze[x][y] = PATH /* 똠방각하 */ // 경로 표시").replace("\n", newline)
    [finding] = grade_java(source.encode(encoding)).findings
    assert (finding.code, finding.line, finding.message) == ("syntax-error", 12, "';' expected")


@pytest.mark.parametrize(
    ("edits", "code", "line", "words"),
    [
        (("        return false;\n    }", "    }"), "syntax-error", 19, "missing return statement"),
        (("= PATH;", "= path;"), "syntax-error", 12, "symbol: variable path"),
        (("{{0, 0}, {1, 0}}", '{{0, "0"}}'), "syntax-error", 6, "incompatible types"),
    ],
)
def test_compiler_errors_are_about_the_file_as_written(edits, code, line, words):
    [finding] = grade_java(sample("Classic", *edits).encode("cp949")).findings
    assert (finding.code, finding.line) == (code, line)
    assert words in finding.message


def test_code_that_cannot_be_decoded_says_so():
    [finding] = grade_java(sample("Classic").encode().replace(b"N = 2;", b"N = \x81\xff;")).findings
    assert (finding.code, finding.line) == ("encoding", 5)


@pytest.mark.parametrize(
    "source",
    [
        sample("Classic", "static int", "int", "static boolean", "boolean", "(findMazePath(0, 0))", "()"),
        sample("Offsets", "if (r == LAST && c == LAST) return true;", "switch (r + c) { case 2 * LAST: return true; }"),
        sample("Classic", "int N = 2;", "final int N; static { N = 2; }", "int[][] maze = {{0, 0}, {1, 0}}", "final Integer[][] maze = {}", "class Maze", "class 미로"),
        sample("Classic", BOUNDS, "try { int cell = maze[x][y]; } catch (IndexOutOfBoundsException outside) { return false; }", MARK, "maze[x][y] += PATH; try { Thread.sleep(300); } catch (InterruptedException e) { }"),
        sample("Classic", "int N = 2;", "int n = 2;", ">= N", ">= n", "N - 1", "n - 1", "week2;", "week2; import org.junit.*; import static org.junit.Assert.*;", "{1, 0}};", "{1, 0}}; static { maze[5][6] = 1; }"),
        sample("Lambdas", "(System.in);", '(new java.io.File("maze.txt"));', "args) {", "args) throws Exception {", "[size][size]", "[N][N]"),
        sample("Lambdas", "static boolean", "boolean", "seen = new", "var it = new Lambdas(); it.seen = new", "(find_maze_path(0, 0))", "(it.find_maze_path(0, 0))"),
    ],
    ids=["nothing static", "N in a case label", "final and boxed", "catches and sleeps", "small n, stars and a fixed wall", "reads a file", "main prepares an object"],
)  # fmt: skip
def test_habits_cost_nothing(source):
    assert codes(grade_java(source)) == []


def test_a_thread_and_an_endless_menu_in_main_cost_nothing():
    menu = (
        "new Thread(() -> find_maze_path(0, 0)).start(); while (true) try { in.nextInt(); } catch (Exception again) { }"
    )
    source = sample("Lambdas", "System.out.println(find_maze_path(0, 0));", menu)
    assert codes(grade_java(source, Exercise(small_maze_assignment()))) == []


def test_a_null_array_is_explained_in_the_students_terms():
    [finding] = grade_java(sample("Lambdas", "seen = new boolean[size][size];", "")).findings
    assert finding.line == 17 and "because the array is null. When line 17 ran, `x` was `0`" in finding.message


def test_start_then_submit_with_a_helper_file():
    cli("start", "maze", "--language", "java")
    assert json.loads(cli("submit", "Maze.java", "--json").stdout)["findings"][0]["code"] == "not-implemented"
    Path("Work.java").write_text(sample("Classic", MARK, "Brush.paint(maze, x, y);"))
    Path("Brush.java").write_text(
        "package course.week2;\nclass Brush { static void paint(int[][] m, int x, int y) { m[x][y] = 3; } }"
    )
    assert cli("submit", "Work.java").returncode == 0


def test_without_a_jdk_java_gets_a_message_and_python_a_grade():
    Path("Maze.java").write_text(sample("Classic"))
    bare = os.environ | {"PATH": "", "JAVA_HOME": ""}
    refused = cli("submit", "Maze.java", env=bare)
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "default-jdk-headless" in refused.stderr
    assert cli("submit", SAMPLES / "correct_in_a_class.py", env=bare).returncode == 0
