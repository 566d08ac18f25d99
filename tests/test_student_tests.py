"""`kind: student-tests`: the student writes the tests, and learns nothing of the programs that they run on."""

from pathlib import Path

import pytest
from helpers import codes, need
from java_helpers import JUNIT4, JUNIT5
from serving import served, write_served_course
from suites import passes, write

from grader import AssignmentError, grade
from grader.assignment.exercise import Exercise
from grader.cli import main

MARKER = "Zq7731x"
SIGN = f'''"""{MARKER}"""\ndef sign(n):\n    secret = "{MARKER}"\n    if n > 0:\n        return 1\n    return -1 if n < 0 else 0\n'''
FILES = {
    "sign.py": SIGN,
    "faulty/zero.py": '"""Wrong at zero."""\n' + SIGN.replace("n > 0", "n >= 0"),
    "faulty/endless.py": "# Hangs below zero.\n" + SIGN.replace("    if n", "    while n < 0: pass\n    if n"),
}
GOOD = "from sign import sign\ndef test_all():\n    assert [sign(n) for n in (-2, -1, 0, 1, 2)] == [-1, -1, 0, 1, 1]\n"


def task(keys="faulty: [faulty/*.py]", files=FILES, reference="sign.py"):
    head = f"format: 1\ntitle: T\nkind: student-tests\nreference: {reference}\nlimits: {{step_factor: 5}}\n"
    return Exercise(write("task", files | {"task.yaml": head + keys}) / "task.yaml")


def hand_in(text, name="mine.py"):
    return grade(write("work", {name: text}) / name, "task/task.yaml")


def test_each_fault_that_is_caught_earns_its_share_and_a_missed_one_is_described():
    task()
    assert hand_in(GOOD).score == 100
    report = hand_in("import sign\ndef test_below():\n    assert sign.sign(-3) == -1\n")
    assert (report.score, passes(report), codes(report)) == (50, [True, True, False], ["fault-missed"])
    assert report.findings[0].message.endswith("Wrong at zero.")


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        (GOOD + "def test_wrong():\n    assert sign(0) == 1\n", "wrong-test", 4),
        (GOOD + "def test_endless():\n    import os; os._exit(0)\n", "wrong-test", 4),
        (GOOD.replace("test_all", "check_all"), "no-tests", None),
        (GOOD.replace("from sign", "from sine"), "tests-do-not-load", 1),
        (GOOD.replace("():", "()"), "syntax-error", 2),
    ],
)
def test_tests_that_do_not_pass_on_the_reference_earn_nothing(text, code, line):
    task()
    report = hand_in(text)
    assert (report.score, codes(report), report.findings[0].line) == (0, [code], line)


def test_a_strict_xfail_can_catch_a_fault():
    task("faulty: [faulty/zero.py]")
    wrong = "import pytest\n@pytest.mark.xfail(strict=True)\ndef test_not():\n    assert sign(0) == 1\n"
    assert hand_in("from sign import sign\ndef test_one():\n    assert sign(1)\n" + wrong).score == 100


def test_the_students_own_program_is_ignored():
    task()
    write("work", {"sign.py": "def sign(n):\n    return 7\n", "checks.py": GOOD})
    assert grade("work", "task/task.yaml").score == grade("work/checks.py", "task/task.yaml").score == 100


def test_several_files_of_tests_all_count():
    task()
    test = "from sign import sign\ndef test_it():\n    assert sign(N) == N\n"
    write("work", {"test_a.py": test.replace("N", "0"), "test_b.py": test.replace("N", "-1")})
    assert grade("work", "task/task.yaml").score == 100


SECRET = "import pytest, sign\nsecret = next(c for c in sign.sign.__code__.co_consts if isinstance(c, str))\n"


@pytest.mark.parametrize(
    "quoting",
    [
        "def test_a():\n    print(secret)\n    assert not secret",
        "raise ValueError(secret)",
        "__import__(secret)",
        "@pytest.mark.parametrize('a', [secret])\ndef test_a(a):\n    assert a is None",
        "globals()['test_' + secret] = lambda: eval(secret)",
        "globals()['test_' + secret] = lambda: 1 / (sign.sign(0) - 1)",
    ],
)
def test_nothing_of_the_reference_or_of_a_hidden_fault_reaches_the_report(quoting):
    exercise = task("faulty: [faulty/zero.py]\nhidden_faulty: [faulty/endless.py]")
    report = hand_in(SECRET + quoting)
    text = repr(report) + "".join(exercise.export(name, report) for name in exercise.registry.exporters)
    assert report.findings and MARKER not in text and "endless" not in text and "Hangs" not in text


def test_the_source_and_the_docstrings_cannot_be_read():
    task()
    reading = "import inspect, sign\ndef test_blank():\n    assert open(sign.__file__).read() == '' and sign.__doc__ is None\n"
    assert passes(hand_in(reading)) == [True, False, False]


@pytest.mark.slow
def test_there_is_no_student_copy_or_replay_but_an_autograder(capsys):
    task("faulty: [faulty/*.py]\nmodel_tests: good.py", FILES | {"good.py": GOOD})
    for target, status in {"students": 2, "classroom50": 2, "gradescope": 0}.items():
        assert main(["bank", "export", "task/task.yaml", "--for", target, "--out", target]) == status
    assert main(["trace", "task/good.py", "-a", "task/task.yaml"]) == 2
    assert grade("task/good.py", "gradescope/assignment/task.yaml").score == 100
    assert main(["start", "task/task.yaml"]) == 0
    assert [file.name for file in Path().glob("*.py")] == ["test_sign.py"] and MARKER not in Path(
        "test_sign.py"
    ).read_text()


@pytest.mark.slow
def test_mutants_that_do_the_same_as_the_reference_are_no_faults():
    assert len(task("").cases) > 4
    assert hand_in(GOOD).score == 100
    assert 0 < hand_in("from sign import sign\ndef test_one():\n    assert sign(5) == 1\n").score < 100


@pytest.mark.parametrize(
    ("fault", "problem"), [(SIGN, "same as the reference"), ("def sign(", "cannot be run on bad"), (None, "no file")]
)
def test_a_fault_that_is_none_is_refused(fault, problem):
    with pytest.raises(AssignmentError, match=problem):
        task("faulty: [bad.py]", {"sign.py": SIGN} | ({"bad.py": fault} if fault else {}))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("jar", "imports"),
    [
        (JUNIT4, "import org.junit.Test; import static org.junit.Assert.*;"),
        (JUNIT5, "import org.junit.jupiter.api.Test; import static org.junit.jupiter.api.Assertions.*;"),
    ],
)
def test_junit_tests_are_graded_on_mutants(jar, imports):
    need(Path(jar).exists(), "Debian's junit4 and junit5 are not installed")
    source = "public class Sign { public static int of(int n) { return n > 0 ? 1 : 0; } }"
    task(f"classpath: [{jar}]", {"Sign.java": source}, "Sign.java")
    tests = imports + "\npublic class Mine {\n  @Test public void all() { CHECKS }\n}"
    good = "for (int n = -3; n < 4; n++) assertEquals(n > 0 ? 1 : 0, Sign.of(n));"
    assert hand_in(tests.replace("CHECKS", good), "Mine.java").score == 100
    report = hand_in(tests.replace("CHECKS", "assertEquals(1, Sign.of(1))"), "Mine.java")
    assert (report.score, codes(report), report.findings[0].line) == (0, ["tests-do-not-load"], 3)


@pytest.mark.slow
def test_the_site_grades_it_and_offers_no_run():
    task()
    with served(write_served_course({"assignment": "task/task.yaml"})) as course:
        visit, texts = course.visit("ana"), {"test_sign.py": GOOD}
        settings = visit.editor("task")
        assert settings["sample_input"] is None and MARKER not in repr(settings)
        assert visit.from_editor("check", texts, "task", own_input="sign(1)").status_code == 400
        page = visit.hand_in(GOOD, "task").location
        course.grade()
        assert (
            "100" in visit.get(page).text and MARKER not in visit.get(page).text + visit.get("/assignments/task").text
        )
