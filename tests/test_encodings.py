"""Files as Windows editors and PowerShell save them."""

import shutil
from pathlib import Path

import pytest
from exercises import calls, exercise
from helpers import REFERENCE, codes, grade_text, need
from java_helpers import grade_java

from grader.assignment.recognising import recognise
from grader.cli import main

FILLER = "# the rest of a long program, in plain letters\n" * 60
SAVED = [("cp949", "벽"), ("cp949", "미로 찾기"), ("cp1252", "Renée’s café"), ("utf-16", "미로 é"), ("utf-8-sig", "벽")]


def word_task(word, keys=""):
    return exercise(f"def word(): return {word!r}", calls("word()") + keys)


@pytest.mark.parametrize(("encoding", "word"), SAVED)
@pytest.mark.parametrize("head", ["", FILLER, "# -*- coding: utf-8 -*-\n"], ids=["short", "long", "wrongly declared"])
def test_a_python_literal_keeps_its_letters(encoding, word, head):
    source = f'{head}def word():\n    return "{word}"\n'.replace("\n", "\r\n")
    report = grade_text(source.encode(encoding), word_task(word))
    assert (report.score, report.source) == (100, source)


def test_a_coding_line_decides():
    source = "# coding: koi8-r\ndef word(): return 'мир'"
    report = grade_text(source.encode("koi8-r"), word_task("мир"))
    assert (report.score, report.source) == (100, source)


def test_a_helper_module_is_decoded_and_its_rules_are_checked():
    files = {"words.py": "def pick(): return sorted(['미로'])[0]".encode("utf-16")}
    source = "import words\ndef word(): return words.pick()".encode("utf-16")
    report = grade_text(source, word_task("미로", "forbid: [sorted]"), files=files)
    assert (report.results[0].passed, codes(report)) == (True, ["forbidden-call"])


def test_a_java_literal_keeps_its_letters():
    need(shutil.which("javac"), "no JDK is on PATH")
    task = word_task("벽", "types: {word: {returns: str}}")
    source = "class W { static String word() { char mark = '벽'; return \"\" + mark; } }"
    assert [grade_java(source.encode(encoding), task).score for encoding in ("cp949", "utf-16")] == [100, 100]


def test_a_utf_16_file_is_recognised_and_traced_on_a_utf_16_maze(capsys):
    Path("work.py").write_text(REFERENCE, "utf-16")
    Path("maze.txt").write_text("00\r\n10\r\n", "utf-16")
    assert recognise(Path("work.py")).id == "maze"
    assert main(["trace", "work.py", "--maze", "maze.txt"]) == 0
    Path("maze.txt").write_bytes(b"\x81\xff")
    assert main(["trace", "work.py", "--maze", "maze.txt"]) == 2
    assert "maze.txt cannot be read as text" in capsys.readouterr().err
