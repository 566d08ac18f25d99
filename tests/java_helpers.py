import shutil
from pathlib import Path

import pytest
from helpers import bundled, edited, grade_text, need

from grader import Budget, Call, Submission
from grader.model.calls import Signature

JUNIT4, JUNIT5 = "/usr/share/java/junit4.jar", "/usr/share/java/junit-platform-console-standalone.jar"


@pytest.fixture(autouse=True)
def jdk():
    need(shutil.which("javac"), "no JDK is on PATH")


def sample(name, *edits):
    return edited((Path(__file__).with_name("java_samples") / f"{name}.java").read_text(), *edits)


def in_class(members):
    return f"import java.util.*;\npublic class Main {{\n{members}\n}}"


def grade_java(source, exercise=None, **options):
    return grade_text(source, exercise, "homework 1.java", **options)


def run_java(source, *calls, assignment=None, budget=None):
    maze = bundled("maze")
    submission = Submission("A.java", source.encode())
    with maze.registry.languages["java"].session(submission, assignment or maze.assignment) as session:
        return [session.run(call, budget or Budget(100_000, 100)) for call in calls]


def call(name, *args, **details):
    return Call((name,), args, signature=Signature(), **details)
