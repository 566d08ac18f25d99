"""Java work in several files."""

from pathlib import Path

import pytest
from classes import write_class
from helpers import codes, edited, need
from java_helpers import JUNIT4, jdk  # noqa: F401

import grader
from grader import Submission
from grader.assignment.exercise import Exercise
from grader.grading.grade import grade_submission
from grader.languages.java.plugin import Java

ROOT = "src/main/java/"
TAX = "package shop.rules;\npublic class Tax { public static int on(int n) { return n / 2; } }\n"
PRICE = """\
package shop;
import shop.rules.Tax;
public class Price {
    public static int total(int n) {
        return n + Tax.on(n);
    }
}
"""
LABEL = """\
package shop;
public class Label {
    public static String label(String name) {
        return name.toUpperCase();
    }
}
"""
WORK = {"shop/Price.java": PRICE, "shop/Label.java": LABEL}
GIVEN = {"shop/rules/Tax.java": TAX}
TESTS = {
    "PriceTest.java": """package shop; import org.junit.*;
        public class PriceTest {
            @Test public void total() { Assert.assertEquals(Helper.six(), Price.total(4)); }
            @Test public void tagged() { Assert.assertEquals("A6", Label.label("a") + Price.total(4)); }
        }""",
    "LabelTest.java": """package shop; import org.junit.*; import static shop.Label.label;
        public class LabelTest {
            Label kept = new Label();
            @Test public void loud() { Assert.assertEquals("TEA", label("tea")); }
        }""",
    "Helper.java": "package shop; class Helper { static int six() { return 6; } }",
}


def project(keys, files=WORK | GIVEN, hints="none"):
    write_class({ROOT + path: text for path, text in files.items()}, "solution")
    work = f"work: [{ROOT}shop/Label.java, {ROOT}shop/Price.java]"
    Path("task.yaml").write_text(f"format: 1\ntitle: Shop\nreference: solution\nhints: {hints}\n{work}\n{keys}\n")
    return Exercise(Path("task.yaml").absolute())


def functions(keys=""):
    return project(f"kind: function\ncases: [call: 'total(4)', call: label('tea')]\n{keys}")


def suite():
    need(Path(JUNIT4).exists(), "Debian's junit4 is not installed")
    write_class(TESTS, "tests")
    return project(f"kind: tests\ntests: [tests]\nclasspath: [{JUNIT4}]")


def graded(exercise, files):
    (main, source), *others = ((ROOT + path, text.encode()) for path, text in files.items())
    return grade_submission(exercise, Submission(main, source, dict(others), main))


def passed(report):
    return {result.case.name.rpartition(":")[2] for result in report.results if result.passed}


def places(report):
    return [(finding.code, finding.file.removeprefix(ROOT), finding.line) for finding in report.findings]


def test_a_faulty_file_costs_only_its_own_cases_and_is_named():
    exercise = functions()
    absent = graded(exercise, {"shop/Price.java": PRICE})
    assert (absent.score, codes(absent)) == (50, ["file-missing"]) and "Label.java" in absent.findings[0].message
    broken = graded(exercise, WORK | {"shop/Price.java": edited(PRICE, "(n);", "(n)")})
    assert (broken.score, places(broken)) == (50, [("syntax-error", "shop/Price.java", 5)])
    throwing = graded(exercise, WORK | {"shop/Label.java": edited(LABEL, "name.to", "name.substring(9).to")})
    assert (throwing.score, places(throwing)) == (50, [("exception", "shop/Label.java", 4)])


@pytest.mark.slow
def test_old_drafts_play_no_part():
    drafts = {"old/Label.java": edited(LABEL, "toUpperCase", "trim"), "shop/Notes.java": "class Notes { oops"}
    exercise = functions("forbid: [trim]")
    assert graded(exercise, WORK | drafts).findings == ()
    using = graded(exercise, WORK | {"shop/Label.java": edited(LABEL, "name.to", "name.trim().to")})
    assert places(using) == [("forbidden-call", "shop/Label.java", 4)]


@pytest.mark.slow
def test_a_program_starts_in_the_given_class_that_main_names():
    start = "package shop; class Start { public static void main(String[] a) { System.out.print(Price.total(2)); } }"
    exercise = project("kind: program\nmain: shop.Start\ncases: [stdin: '']", WORK | GIVEN | {"shop/Start.java": start})
    own_main = edited(PRICE, "class Price {", "class Price { public static void main(String[] a) { }")
    assert graded(exercise, WORK | {"shop/Price.java": own_main}).passed
    assert codes(graded(exercise, {"shop/Label.java": LABEL})) == ["file-missing"]


def test_a_faulty_file_costs_only_the_tests_that_need_it():
    exercise = suite()
    absent = graded(exercise, {"shop/Price.java": PRICE})
    assert (passed(absent), set(codes(absent))) == ({"total"}, {"file-missing"})
    broken = graded(exercise, WORK | {"shop/Price.java": edited(PRICE, "Tax.on", "Tax.of")})
    assert (passed(broken), places(broken)) == ({"loud"}, [("syntax-error", "shop/Price.java", 5)])


@pytest.mark.slow
def test_the_students_classes_and_the_suites_do_not_replace_each_other():
    files = {
        "Price.java": edited(PRICE, "n + Tax", "Helper.six() * n + Test.ZERO + Tax"),
        "Label.java": LABEL,
        "Helper.java": "package shop; class Helper { static int six() { return 1; } }",
        "Test.java": "package shop; class Test { static int ZERO; }",
        "PriceTest.java": "package shop; public class PriceTest { @org.junit.Test public void total() { } }",
    }
    in_own_package = {path: text.replace("package shop;", "package hw3;") for path, text in files.items()}
    assert graded(suite(), in_own_package).score == 100


def test_a_single_file_brings_what_javac_would_find():
    main = edited(PRICE, "return n", "return Label.label(shop.more.Text.EMPTY).length() + n")
    more = {"shop/more/Text.java": 'package shop.more; public class Text { public static String EMPTY = ""; }'}
    write_class(WORK | GIVEN | more | {"shop/Price.java": main, "shop/Unused.java": "class Unused {}"}, "src")
    found = Java().companions(Path("src/shop/Price.java"), main)
    assert sorted(found) == ["Label.java", "more/Text.java", "rules/Tax.java"]
    Path("task.yaml").write_text(
        "format: 1\ntitle: T\nkind: function\nreference: src/shop/Price.java\ncases: [call: total(4)]"
    )
    assert grader.grade(Path("src/shop/Price.java"), Path("task.yaml")).passed


@pytest.mark.slow
def test_a_fix_may_be_in_any_file(search_for_fixes):
    cases = "[call: 'total(4)', call: 'total(9)', call: 'total(20)', call: label('tea')]"
    exercise = project(f"kind: function\ncases: {cases}", hints="fix")
    write_class({"shop/Label.java": LABEL, "shop/Price.java": edited(PRICE, "n + Tax", "n - Tax")}, "work")
    report = grader.grade(Path("work"), exercise.file)
    [finding] = report.findings
    assert finding.fix.file != report.listing.main and "n + Tax" in finding.fix.source


def test_resources_are_found_beside_the_sources_and_in_their_own_folder():
    read = 'new java.util.Scanner(Label.class.getResourceAsStream("{}")).next()'
    label = LABEL.replace("name.toUpperCase()", f"{read.format('t.txt')} + {read.format('/ea.txt')}")
    files = {ROOT + "shop/Price.java": PRICE.encode(), ROOT + "shop/t.txt": b"T", "src/main/resources/ea.txt": b"EA"}
    work = Submission("Label.java", label.encode(), files, ROOT + "shop/Label.java")
    assert grade_submission(functions(), work).score == 100


def test_a_solution_under_another_class_name_is_not_given():
    price = edited(PRICE, "class Price {", "class Price { private static int spare() { return 0; }")
    model = "package shop; public class Model { public static int total(int k) { return k * 3 / 2; } }"
    files = WORK | GIVEN | {"shop/Price.java": price, "shop/Model.java": model, "shop/Box.java": "class Box { }"}
    given = project("kind: function\ncases: [call: 'total(4)']", files).assignment.helper_files()
    assert {Path(path).name for path in given} == {"Tax.java", "Box.java"}


@pytest.mark.slow
def test_a_class_may_be_loaded_by_a_computed_name():
    load = 'try { return "" + Class.forName("shop.Say" + name).getConstructor().newInstance(); }'
    label = edited(LABEL, "return name.toUpperCase();", load + " catch (Exception e) { return null; }")
    said = 'package shop; public class Saytea { public String toString() { return "TEA"; } }'
    more = {"shop/Label.java": label, "shop/Saytea.java": said, "shop/Notes.java": "class Notes { oops"}
    assert graded(functions(), WORK | more | {"old/Label.java": LABEL.replace("name.to", "to")}).findings == ()


@pytest.mark.slow
def test_a_stack_overflow_may_be_caught():
    catches = "try { return down(); } catch (StackOverflowError e) { return name.toUpperCase(); } }"
    label = edited(LABEL, "return name.toUpperCase();", catches + " static String down() { return down();")
    exercise = functions()
    assert graded(exercise, WORK | {"shop/Label.java": label}).score == 100
    endless = edited(label, "return name.toUpperCase();", "return down();")
    assert codes(graded(exercise, WORK | {"shop/Label.java": endless})) == ["infinite-recursion"]
