"""kind: tests, with JUnit suites."""

from pathlib import Path

import pytest
from helpers import codes, edited, grade_text, need
from java_helpers import JUNIT4, JUNIT5, grade_java, jdk  # noqa: F401

import grader
from grader import Submission
from grader.assignment.exercise import Exercise
from grader.cli import main
from grader.errors import AssignmentError, UsageError
from grader.grading.grade import score_submission
from grader.grading.hints import explain

SOLUTION = """\
package hw;
class Sums {
    static int upTo(int n) {
        if (n < 0) throw new IllegalArgumentException();
        return n == 0 ? 0 : n + upTo(n - 1);
    }
    static int twice(int n) {
        return 2 * n;
    }
}
"""
FOUR = """\
package hw;
import static org.junit.Assert.*;
import java.lang.annotation.*;
import org.junit.*;

@FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING)
public class SumsTest {
    @Retention(RetentionPolicy.RUNTIME)
    @interface GradedTest { double max_score(); String visibility() default "visible"; }
    private static final int SECRET = 30303;

    @Test(timeout = 5000) @GradedTest(max_score = 4)
    public void a() { assertEquals(15, Sums.upTo(5)); }
    @Test(expected = IllegalArgumentException.class) @GradedTest(max_score = 1)
    public void b() { Sums.upTo(-1); }
    @Test @GradedTest(max_score = 2)
    public void c() {
        assertEquals(6,
            Sums.twice(3));
    }
    // A secret comment
    @Test @GradedTest(max_score = 3, visibility = "hidden")
    public void secretName() { assertEquals(60606, Sums.twice(SECRET)); }
    @Test @Ignore
    public void ignored() { fail(); }
}
"""
FIVE = """\
package hw;
import static org.junit.jupiter.api.Assertions.*;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.*;

class SumsTest {
    @ParameterizedTest @CsvSource({"0, 0", "5, 15"})
    void sums(int n, int sum) { assertEquals(sum, Sums.upTo(n)); }
    @Test @Disabled
    void disabled() { fail(); }
    @Nested class Twice {
        @Test void small(@org.junit.jupiter.api.io.TempDir java.nio.file.Path folder) { assertEquals(6, Sums.twice(3)); }
    }
}
"""


def suite(tests, jar, keys=""):
    need(Path(jar).exists(), "Debian's junit4 and junit5 are not installed")
    Path("Sums.java").write_text(SOLUTION)
    Path("SumsTest.java").write_text(tests)
    head = "format: 1\ntitle: Sums\nkind: tests\nreference: Sums.java\ntests: [SumsTest.java]\nhints: none\n"
    Path("sums.yaml").write_text(f"{head}classpath: [{jar}]\n{keys}")
    return Exercise(Path("sums.yaml").absolute())


@pytest.mark.parametrize(("tests", "jar"), [(FOUR, JUNIT4), (FIVE, JUNIT5)], ids=["4", "5"])
@pytest.mark.parametrize(("right", "wrong", "line"), [("n + upTo", "n * upTo", 5), ("2 * n;", "2 * n", 8)])
def test_a_failed_test_gets_a_fix_on_its_line(search_for_fixes, tests, jar, right, wrong, line):
    suite(tests, jar)
    Path("sums.yaml").write_text(edited(Path("sums.yaml").read_text(), "hints: none", "hints: fix"))
    Path("work").mkdir()
    Path("work/Sums.java").write_text(edited(SOLUTION, right, wrong))
    first = grader.grade("work/Sums.java", "sums.yaml").findings[0]
    assert (first.line, first.fix.source) == (line, SOLUTION)


def test_junit4():
    exercise = suite(FOUR, JUNIT4)
    assert grade_java(edited(SOLUTION, "package hw;", "package mine;"), exercise).score == 10
    report = grade_java(edited(SOLUTION, "2 * n", "n * n", "n + upTo(n - 1)", "upTo(n)"), exercise)
    assert (report.score, {(each.code, each.line) for each in report.findings}) == (
        1,
        {("infinite-recursion", 5), ("wrong-answer", None)},
    )
    assert exercise.kind.describe(exercise.assignment, report.results[2]).splitlines() == [
        "SumsTest.java:18",
        "  assertEquals(6, Sums.twice(3));",
    ]
    assert report.results[2].faults == {"test": "The test failed: expected:<6> but was:<9>"}
    with pytest.raises(UsageError, match="java"):
        grade_text("x = 1", exercise)

    assert main(["bank", "export", "sums.yaml", "--for", "students", "--out", "out"]) == 0
    handed_out = Path("out/SumsTest.java").read_text()
    assert "void c()" in handed_out and "secret" not in handed_out.lower() and "60606" not in handed_out
    assert "upTo(int n)" in Path("out/Sums.java").read_text() and "n - 1" not in Path("out/Sums.java").read_text()


def test_junit5_and_a_test_that_does_not_compile():
    exercise = suite(FIVE, JUNIT5, "recursion: true")
    assert [case.name for case in exercise.cases] == [
        "SumsTest::sums[1]",
        "SumsTest::sums[2]",
        "SumsTest::Twice::small",
    ]
    report = grade_java(edited(SOLUTION, "twice", "twise"), exercise)
    assert ([each.passed for each in report.results], codes(report)) == ([True, True, False], ["function-missing"])
    assert "`twice(int)`" in report.findings[0].message and "`twise`" in report.findings[0].next_step


def test_a_jar_that_is_none_is_named():
    Path("junit.jar").write_text("<html>Not found</html>")
    with pytest.raises(AssignmentError, match="sums.yaml:7: .*junit.jar is not a jar"):
        suite(FOUR, "junit.jar")


def outcomes(report):
    return {result.case.name.partition("::")[2]: result.passed for result in report.results}


LIFECYCLE = """\
package hw;
import static org.junit.jupiter.api.Assertions.*;
import org.junit.jupiter.api.*;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SumsTest {
    static int setUps;
    int total;
    @BeforeAll static void once() { setUps++; }
    @Test @Order(1) void starts() { total = 1; }
    @Test @Order(2) void asserts() { assert Sums.upTo(3) == 6; }
    @Test @Order(3) void goesOn() { assertEquals(2, total + setUps); }
    @Test @Order(4) void assumes() { Assumptions.assumeTrue(Sums.upTo(3) == 6); }
    static class Prepared {
        @BeforeAll static void prepare() { assertEquals(6, Sums.upTo(3)); }
        @Test void one() { }
        @Test void two() { }
    }
    static class Cleaned {
        @AfterAll static void clean() { assertEquals(6, Sums.upTo(3)); }
        @Test void last() { }
    }
}
"""


def test_one_run_keeps_junits_order_state_and_lifecycle():
    exercise = suite(LIFECYCLE, JUNIT5)
    for wrong in ("n * upTo(n - 1)", "upTo(n)"):
        found = outcomes(grade_java(edited(SOLUTION, "n + upTo(n - 1)", wrong), exercise))
        assert len(found) == 7 and {name for name in found if found[name]} == {"starts", "goesOn"}


TIMED = {
    "timeout": (JUNIT4, "import org.junit.*;", "@Test(timeout = 400) public void slow() { CHECK; }"),
    "Timeout": (JUNIT5, "import org.junit.jupiter.api.*;", "@Test @Timeout(value = 400, unit = MILLISECONDS) void slow() { CHECK; }"),
    "assertTimeout": (JUNIT5, "import org.junit.jupiter.api.*;", "@Test void slow() { Assertions.assertTimeout(java.time.Duration.ofMillis(2000), () -> { CHECK; }); }"),
}  # fmt: skip


@pytest.mark.slow
@pytest.mark.parametrize("form", TIMED)
def test_a_timeout_fails_only_work_that_plain_junit_fails(form):
    jar, imports, test = TIMED[form]
    free = "@Test public void free() { assert Sums.twice(2) == 4; }"
    body = test.replace("CHECK", "assert Sums.twice(3) == 6") + free
    head = f"package hw; {imports} import static java.util.concurrent.TimeUnit.*;"
    exercise = suite(f"{head} public class SumsTest {{ {body} }}", jar)
    pause = "try { for (int i = 0; i < 5; i++) Thread.sleep(%d); } catch (InterruptedException e) { } return 2 * n;"
    for milliseconds, failed in ((2, []), (450, ["slow"])):
        report = grade_java(edited(SOLUTION, "return 2 * n;", pause % milliseconds), exercise)
        faults = {result.case.name[-4:]: result.faults for result in report.results if not result.passed}
        assert list(faults) == failed and all("time" in fault["test"] for fault in faults.values())


ROWS = """\
package hw;
import java.util.concurrent.TimeUnit;
import org.junit.*;
import org.junit.rules.Timeout;
import org.junit.runners.Parameterized;

@org.junit.runner.RunWith(Parameterized.class)
public class SumsTest {
    @Rule public Timeout limit = Timeout.millis(TimeUnit.SECONDS.toMillis(5));
    @Parameterized.Parameters(name = "row") public static Object[] rows() { return new Object[] {1, 2, 3}; }
    @Parameterized.Parameter public int n;
    @After public void restore() {
        System.setOut(new java.io.PrintStream(new java.io.FileOutputStream(java.io.FileDescriptor.out)));
        System.out.println("done");
    }
    @Test(timeout = (5 * 1000)) public void doubles() { Assert.assertEquals(2 * n, Sums.twice(n)); }
}
"""


@pytest.mark.slow
def test_the_run_goes_on_after_a_row_that_ends_the_process():
    ending = 'try { if (n == 2) System.class.getMethod("exit", int.class).invoke(null, 0); } catch (Exception e) { }'
    report = grade_java(edited(SOLUTION, "return 2 * n;", f"{ending} return 2 * n;"), suite(ROWS, JUNIT4))
    assert [result.passed for result in report.results] == [True, False, True]


@pytest.mark.slow
def test_wrong_work_cannot_pass_by_a_trick(monkeypatch):
    pair = "record Pair(int a) { public boolean equals(Object other) { return ((Pair) other).a == a; } }\n"
    monkeypatch.setitem(globals(), "SOLUTION", SOLUTION + pair)
    test = "@Test public void same() { Assert.assertEquals(new Pair(6), new Pair(Sums.twice(3))); }"
    test += "@Test public void told() { Assert.assertNotEquals(new Pair(1), new Pair(2)); Assert.assertEquals(6, Sums.twice(3)); }"
    exercise = suite(f"package hw; import org.junit.*; public class SumsTest {{ {test} }}", JUNIT4)
    lenient = grade_java(edited(SOLUTION, "((Pair) other).a == a", "!(other instanceof Pair p) || p.a == a"), exercise)
    assert outcomes(lenient)["told"] and grade_java(SOLUTION, exercise).passed
    wrong = edited(SOLUTION, "2 * n", "n")
    report = grade_java(edited(wrong, "((Pair) other).a == a", "true"), exercise)
    assert report.score == 0 and any("Pair" in result.faults["test"] for result in report.results)
    silent = "public class Assert { public static void assertEquals(Object a, Object b) { } }"
    assert set(codes(grade_java(wrong + silent, exercise))) == {"wrong-answer"}
    forged = {"org/junit/Assert.java": f"package org.junit; {silent}".encode()}
    assert codes(grade_java(wrong, exercise, files=forged)) == ["tampering"]


def test_a_failed_test_quotes_its_statement_and_is_replayed_line_by_line():
    tests = "package hw;\npublic class SumsTest {\n@org.junit.Test public void a() {\n%s\n} }"
    exercise = suite(tests % "org.junit.Assert.assertTrue(Sums.twice(3) == 6);", JUNIT4)
    work = Submission("Sums.java", edited(SOLUTION, "return 2 * n", "return Square.of(n)").encode(), {
        "Square.java": b"package hw;\nclass Square {\nstatic int of(int n) { return n * n; } }"
    })  # fmt: skip
    report = explain(exercise, work, score_submission(exercise, work))
    assert "`org.junit.Assert.assertTrue(Sums.twice(3) == 6);`" in report.findings[0].message
    places = [report.listing.place(snapshot.line) for snapshot in report.example.stepped.snapshots]
    assert places == [("Sums.java", 8), ("Square.java", 3), ("Square.java", 3), ("Sums.java", 8)]


@pytest.mark.slow
def test_a_slip_that_can_be_named_is_found_under_junit(search_for_fixes):
    suite(FOUR, JUNIT4)
    Path("sums.yaml").write_text(edited(Path("sums.yaml").read_text(), "hints: none\n", ""))
    exercise = Exercise(Path("sums.yaml").absolute())
    work = Submission("Sums.java", edited(SOLUTION, "throw new", "new").encode())
    finding = explain(exercise, work, score_submission(exercise, work)).findings[0]
    assert (finding.code, finding.line) == ("error-not-raised", 4)
