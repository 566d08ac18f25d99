"""Each part of the product once, as a user runs it. .ci/platforms repeats these on other systems and versions."""

import csv
import sys
from pathlib import Path

import pytest
from exercises import calls, exercise
from helpers import codes, grade_text

from grader.cli import main
from grader.errors import UsageError
from grader.feedback.text import command_line
from grader.languages.java.jdk import find_jdk

RIGHT = "def double(n):\n    return 2 * n\n"


def test_a_fix_is_found_in_a_folder_with_a_korean_name(search_for_fixes, monkeypatch, capsys):
    Path("민수 과제").mkdir()
    monkeypatch.chdir("민수 과제")
    exercise(RIGHT, calls("double(0)", "double(3)", "double(5)"))
    Path("숙제.py").write_bytes(b"def double(n):\r\n    return 2 + n\r\n")
    assert main(["submit", "숙제.py", "-a", "task.yaml"]) == 1
    assert "Hint" in capsys.readouterr().out


def test_a_test_suite_runs_with_its_fixtures():
    suite = """
        from solution import double
        def test_file(tmp_path, capsys):
            (tmp_path / "n").write_text("4")
            assert double(int((tmp_path / "n").read_text())) == 8
    """
    task = exercise(RIGHT, "tests: [test_double.py]", "tests", test_double_py=suite)
    assert codes(grade_text(RIGHT, task)) == []
    assert codes(grade_text("def double(n):\n    return double(n)\n", task)) == ["infinite-recursion"]


def test_a_program_reads_and_writes_korean_files():
    copy = "open('out.txt', 'w').write(open('in.txt').read() * 2)\nprint(input())"
    case = 'cases: [{name: one, stdin: "가", files: {in.txt: "나\\n"}, writes: [out.txt]}]'
    task = exercise(copy, case, "program")
    assert codes(grade_text(copy, task)) == []
    assert codes(grade_text(copy.replace("2", "3"), task)) != []


def test_deep_recursion_through_a_cache_or_a_thread_is_no_crash():
    task = exercise("def total(n):\n    return n and n + total(n - 1)", calls("total(900)"))
    cached = "import functools\n@functools.cache\ndef total(n):\n    return n and n + total(n - 1)"
    threaded = """
        import threading
        threading.stack_size(1 << 30)
        def inner(n):
            return n and n + inner(n - 1)
        def total(n):
            found = []
            thread = threading.Thread(target=lambda: found.append(inner(n)))
            thread.start()
            thread.join()
            return found[0]
    """
    assert [codes(grade_text(source, task)) for source in (cached, threaded)] == [[], []]


def test_code_that_waits_for_ever_is_stopped():
    task = exercise(RIGHT, "limits: {seconds: 1}\n" + calls("double(1)"))
    assert codes(grade_text("import threading\ndef double(n):\n    threading.Event().wait()", task)) == ["timeout"]


def test_a_class_is_graded_into_a_course_and_its_gradebook():
    from courses import blackboard, course_command, file_into_course, write_course, write_double

    write_course(write_double())
    assert file_into_course(blackboard(("ana", "03-01-23-00", 100), ("ben", "03-01-23-00", 25))) == 0
    with open("out/grades.csv", encoding="utf-8-sig") as file:
        assert [row["score"] for row in csv.DictReader(file)][:2] == ["100", "25"]
    assert course_command("book") == 0
    assert course_command("backup") == 0


def test_the_site_grades_what_is_handed_in_or_refuses_to_start_without_the_sandbox():
    from serving import served, write_served_course

    if sys.platform != "linux":
        with pytest.raises(UsageError, match="lacks these protections"), served(write_served_course()):
            pass
        return
    with served(write_served_course()) as course:
        ana = course.visit("ana")
        result = ana.hand_in().location
        course.grade()
        assert "100" in ana.get(result).text and course.due() == []


def test_commands_are_quoted_for_the_shell_of_the_system(monkeypatch):
    words = ("grade", "과제\\a.py", "f(1,2)", 'say "a\\"', "a b\\", "")
    monkeypatch.setattr(sys, "platform", "win32")
    assert command_line(*words) == r'''grade 과제\a.py "f(1,2)" "say ""a\\""" "a b\\" ""'''
    monkeypatch.setattr(sys, "platform", "darwin")
    assert command_line("grade", "f(1)") == "grade 'f(1)'"


@pytest.mark.parametrize(("system", "advice"), [("win32", "winget"), ("darwin", "brew"), ("linux", "Debian")])
def test_the_advice_on_a_missing_jdk_fits_the_system(system, advice, monkeypatch):
    monkeypatch.setattr("grader.languages.java.jdk._find", lambda *_: None)
    monkeypatch.setattr(sys, "platform", system)
    with pytest.raises(UsageError, match=advice):
        find_jdk()
