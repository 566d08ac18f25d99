"""Java's snapshots: which variables a step shows, and that looking changes nothing."""

import pytest
from helpers import need
from msgspec.structs import replace

from grader import Assignment, Budget, Call, Signature, Submission, UsageError
from grader.feedback.trace_text import call_tree
from grader.languages.java.plugin import Java
from grader.model.notation import writing
from grader.plugins.registry import Registry

ASSIGNMENT = Assignment(format=1, kind="conformance", title="")
BUDGET = Budget(steps=5_000, depth=50)
SOURCE = """\
import java.util.*;

public class Work {
    static int count = 0;

    static int larger(int a, int b) {
        int most, unused;
        if (a > b) most = a;
        else most = b;
        return most; // LARGER
    }

    static int paths(int n) {
        int found, sign, parsed;
        search:
        while (true) {
            for (int i = 0; ; i++) if (i * i >= n) { found = i; break search; }
        }
        switch (n) {
            case 0: int zero = 0; sign = zero; break;
            case 1: zero = 1;
            default: sign = 1;
        }
        try { parsed = Integer.parseInt("x"); } catch (NumberFormatException error) { parsed = -1; } finally { n++; }
        int next, last;
        do { last = n--; if (n > 3) continue; } while (n > 2);
        while ((next = n--) > 0) ;
        switch (n) { case 1 -> n++; default -> { n = switch (n) { case 1 -> 2; default -> { yield 3; } }; } }
        return found + sign; // PATHS
    }

    static void turns(int[] items) {
        int total = 0;
        rows:
        for (int item : items) { // EACH
            if (item == 2) continue rows;
            if (item == 4) break;
            total += item;
        }
        for (int i = 0; i < 2; i++) // COUNTED
            total += i;
        if (items.length == 0) return;
        total *= 10;
    }

    static Object values() {
        int[][] grid = {{1}, null};
        grid[1] = grid[0];
        Map<String, List<Character>> map = new TreeMap<>(Map.of("a\\n", List.of('x')));
        Node ring = new Node();
        ring.next = ring;
        long[] many = new long[100];
        Scanner in = new Scanner("");
        return null; // VALUES
    }

    static int nosy() {
        List<Integer> own = new AbstractList<>() {
            public Integer get(int i) { return count++; }
            public int size() { return ++count; }
        };
        List<Integer> view = Collections.unmodifiableList(own);
        Set<Node> nodes = new HashSet<>(List.of(new Node()));
        Lazy later = null;
        return count;
    }

    static int down(int n) { return n == 0 ? 1 / n : down(n - 1); }

    static int sorted() {
        List<Integer> items = new ArrayList<>(List.of(2, 1));
        items.sort((a, b) -> { return a - b; });
        if ((Object) items instanceof List<?> list && !list.isEmpty()) System.out.print("é");
        return items.get(0);
    }
}

class Node {
    Node next;
    Node() { for (int i = 0; i < 1; i++) for (int j : new int[1]) if (i == j) next = null; }
    public int hashCode() { return Work.count++; }
    public String toString() { return "" + Work.count++; }
}

class Lazy {
    static int value = Work.count = 100;
}
"""


def open_session(source):
    try:
        return Registry().language_of("Work.java").session(Submission("Work.java", source.encode()), ASSIGNMENT)
    except UsageError as missing_tool:
        need(False, str(missing_tool))


@pytest.fixture(scope="module")
def session():
    with open_session(SOURCE) as opened:
        yield opened


def stepped(session, name, *args):
    """The run, and each snapshot with all the rows that are known by then."""
    call = Call((name,), args, signature=Signature())
    plain, run = session.run(call, BUDGET), session.run(replace(call, snapshots=((0, 1000),)), BUDGET)
    assert replace(run, snapshots=(), moments=0) == plain
    rows = {}
    return run, [(snapshot, rows := rows | snapshot.rows) for snapshot in run.snapshots]


def line(mark):
    return next(number for number, text in enumerate(SOURCE.splitlines(), 1) if text.endswith(f"// {mark}"))


def variables(snapshot, rows):
    frame = rows[snapshot.stack[-1]]
    return dict(zip(frame.labels, frame.values, strict=True))


def at(steps, mark):
    return [variables(*step) for step in steps if step[0].line == line(mark) and step[0].event == "line"]


def test_a_variable_shows_once_every_path_has_assigned_it(session):
    _run, steps = stepped(session, "larger", 3, 5)
    assert [variables(*step) for step in steps[:-2]] == [{"a": "3", "b": "5"}] * 3
    assert at(steps, "LARGER") == [{"a": "3", "b": "5", "most": "5"}]
    _run, steps = stepped(session, "paths", 5)
    assert at(steps, "PATHS") == [{"n": "3", "found": "3", "sign": "1", "parsed": "-1", "next": "0", "last": "3"}]


def test_a_loop_s_head_comes_between_its_turns_and_a_frame_ends_with_its_last_values(session):
    _run, steps = stepped(session, "turns", [1, 2, 3, 4, 5])
    assert [(head.get("item"), head["total"]) for head in at(steps, "EACH")] == [
        (None, "0"), ("1", "1"), ("2", "1"), ("3", "4"),
    ]  # fmt: skip
    assert [(head.get("i"), head["total"]) for head in at(steps, "COUNTED")] == [(None, "4"), ("0", "4"), ("1", "5")]
    assert {snapshot.loop_end for snapshot, _rows in steps} == {0, line("EACH") + 4, line("COUNTED") + 1}
    assert (steps[-1][0].event, steps[-1][0].value, variables(*steps[-1])["total"]) == ("return", None, "50")
    run, _steps = stepped(session, "turns", [])
    with writing(Java.notation):
        assert (run.snapshots[-1].value, call_tree(run, 1)) == (None, ["turns([]) -> void"])


def test_containers_objects_and_statics_are_rows_that_can_be_shared(session):
    _run, steps = stepped(session, "values")
    (last, rows), held = steps[-1], variables(*steps[-1])
    first, second = rows[held["grid"]].values
    assert first == second and (rows[first].name, rows[first].values) == ("int[]", ("1",))
    assert (rows[held["map"]].shape, rows[held["map"]].labels) == ("dict", ('"a\\n"',))
    assert rows[rows[held["map"]].values[0]].values == ("'x'",)
    assert (rows[held["ring"]].labels, rows[held["ring"]].values) == (("next",), (held["ring"],))
    assert (len(rows[held["many"]].values), rows[held["many"]].more) == (30, 70)
    assert (held["in"], last.value) == ("<Scanner>", "null")
    assert (rows[last.stack[0]].name, rows[last.stack[0]].labels) == ("", ("count",))


def test_looking_runs_no_method_and_no_initialiser(session):
    run, steps = stepped(session, "nosy")
    assert run.value == 1 and variables(*steps[-1])["view"] == "<List>"
    assert "Node.hashCode" in {row.name for row in steps[-1][1].values()}


def test_a_deep_stack_is_cut_and_an_exception_ends_each_frame(session):
    run, _steps = stepped(session, "down", 20)
    assert max((snapshot.depth, len(snapshot.stack)) for snapshot in run.snapshots) == (22, 12)
    assert [snapshot.event for snapshot in run.snapshots] == ["line"] * 21 + ["raise"] * 21


def test_a_lambda_has_a_frame_and_output_is_counted_in_bytes(session):
    run, steps = stepped(session, "sorted")
    assert {"a": "1", "b": "2"} in [variables(*step) for step in steps]
    assert any("list" in variables(*step) for step in steps)
    assert [snapshot.printed for snapshot in run.snapshots[-3:]] == [0, 2, 2]


def test_a_file_that_does_not_compile_with_steps_keeps_its_trace_of_calls():
    source = "class Work { static final boolean ON = true; static int one() { while (ON) { return 1; } } }"
    with open_session(source) as session:
        run = session.run(Call(("one",), (), signature=Signature(), snapshots=((0, 9),)), BUDGET)
    assert (run.value, len(run.trace), run.snapshots) == (1, 2, ())
