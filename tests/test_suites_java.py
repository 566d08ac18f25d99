"""kind: tests, with JUnit suites."""

from pathlib import Path

import pytest
from helpers import codes, edited, grade_text, need
from java_helpers import grade_java, jdk  # noqa: F401

from grader.assignment.exercise import Exercise
from grader.cli import main
from grader.errors import AssignmentError, UsageError

JUNIT4, JUNIT5 = "/usr/share/java/junit4.jar", "/usr/share/java/junit-platform-console-standalone.jar"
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

    @Test(timeout = 1) @GradedTest(max_score = 4)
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


def test_junit4():
    exercise = suite(FOUR, JUNIT4)
    assert grade_java(edited(SOLUTION, "package hw;", "package mine;"), exercise).score == 10
    report = grade_java(edited(SOLUTION, "2 * n", "n * n", "n + upTo(n - 1)", "upTo(n)"), exercise)
    assert (report.score, {(each.code, each.line) for each in report.findings}) == (
        1,
        {("infinite-recursion", 5), ("wrong-answer", 8)},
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
