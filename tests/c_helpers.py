"""Grades C that a test writes out."""

import shutil
import sys
import textwrap

import pytest
from exercises import exercise
from helpers import grade_text, need

INCLUDES = "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"


@pytest.fixture(autouse=True)
def compiler():
    if sys.platform != "linux":
        pytest.skip("C is graded on Linux only")
    need(shutil.which("gcc") or shutil.which("clang"), "no C compiler is installed")


def program(body, before=""):
    return f"{INCLUDES}{textwrap.dedent(before)}int main(void) {{\n{textwrap.dedent(body).strip()}\nreturn 0;\n}}\n"


def graded(source, task=None, **files):
    """By default, against a task that doubles a number."""
    task = task or doubling()
    return grade_text(source, task, "work.c", {name.replace("_", "."): text.encode() for name, text in files.items()})


def doubling(keys=""):
    return exercise("print(2 * int(input()))", keys + "cases: [{stdin: 3}]", "program")


def marked(source):
    """The line that says HERE."""
    return next(number for number, line in enumerate(textwrap.dedent(source).splitlines(), 1) if "HERE" in line)
