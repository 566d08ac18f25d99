"""A made-up course for the tests, and stores for it on SQLite and on PostgreSQL."""

import glob
import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import psycopg
import yaml
from classes import write_class
from helpers import need

from grader.cli import main
from grader.feedback.making import ungraded
from grader.feedback.storing import encode
from grader.model.project import Submission
from grader.model.results import StoredFinding, Verdict
from grader.records import attempts, mark_schemes, results
from grader.records.facts import MarkScheme
from grader.records.workers.protocol import Graded, Job

ROSTER = "id,name,section\nana,Ana Example,A\nben,Ben Example,A\ncho,Cho Example,B\n"
JOB = Job(b"", "maze", {"assignment": "1"}, False)
NOBODY = 65534
_numbers = itertools.count()


@contextmanager
def throwaway_postgresql():
    """Yields the URL of a new server on loopback, without a database's name."""
    initdb = shutil.which("initdb") or max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default=None)
    need(initdb, "PostgreSQL's server is not installed")
    with tempfile.TemporaryDirectory() as folder:
        user = {"user": NOBODY, "group": NOBODY} if os.geteuid() == 0 else {}  # it refuses to run as root
        if user:
            os.chown(folder, NOBODY, NOBODY)

        def run(program, *arguments):
            command = [Path(initdb).with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL, **user)

        run("initdb", "-U", "grade", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        run("pg_ctl", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder} -c fsync=off", "start")
        try:
            yield f"postgresql://grade@127.0.0.1:{port}"
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


def new_database(server):
    name = f"course_{next(_numbers)}"
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server}/{name}"


def write_course(*entries, database="", roster=ROSTER, extended=None, **keys):
    """Writes course.yaml and its tables into the working folder. An entry is a change to the default one."""
    Path("roster.csv").write_text(roster, "utf-8")
    data = {"format": 1, "title": "Made up", "timezone": "Asia/Seoul", "roster": "roster.csv"}
    if extended is not None:
        Path("extensions.csv").write_text(f"student,assignment,due,section\n{extended}\n", "utf-8")
        data["extensions"] = "extensions.csv"
    data |= {"late": {"percent_per_day": 10, "days": 3}} | keys | ({"database": database} if database else {})
    data["assignments"] = [{"assignment": "maze", "due": "2027-03-01 23:59"} | entry for entry in entries or [{}]]
    Path("course.yaml").write_text(yaml.safe_dump(data, sort_keys=False), "utf-8")
    return Path("course.yaml")


def work():
    return Submission("maze.py", f"# {next(_numbers)}".encode())


def result(score, public=None, cause="wrong-answer", flag=""):
    verdict = Verdict(score, 100, () if score == 100 else (StoredFinding(cause, cause, "", 1),), flag=flag)
    return Graded(verdict, encode(ungraded(f"page {score}", "")), public=None if public is None else result(public))


def scored(term, student, time, score, assignment="maze", by_hand=None, **details):
    """Hands in work at a local time and gives it a result, without running anything."""
    with term.store.writing() as db:
        mark_schemes.save(db, assignment, MarkScheme(assignment, 100, by_hand or {}))
        key, time = str(next(_numbers)), datetime.fromisoformat(time)
        attempt = attempts.hand_in(db, student, assignment, work(), key=key, limit=None, time=time)
        results.finish(db, JOB, {attempt.id: result(score, **details)})
    return attempt.id


DOUBLE = """\
format: 1
title: Double
kind: function
reference: solution.py
cases:
  - call: double(1)
  - call: double(2)
  - call: double(3)
  - {call: double(-4), hidden: true}
"""
ANSWERS = {
    100: "def double(n):\n    return 2 * n\n",
    75: "def double(n):\n    return 2 * abs(n)\n",
    25: "def double(n):\n    return n * n\n",
}
"""By their score."""


def write_double(name="double", extra=""):
    Path("solution.py").write_text(ANSWERS[100])
    Path(f"{name}.yaml").write_text(DOUBLE + extra)
    return {"assignment": f"{name}.yaml"}


def blackboard(*handed_in, name="download.zip"):
    """Each is a student, a time in 2027 such as 03-01-23-00, and the score of the answer."""
    files = {f"Lab_{who}_attempt_2027-{time}-00_double.py": ANSWERS[score] for who, time, score in handed_in}
    return write_class(files, name)


def file_into_course(source, *flags):
    return main(["batch", str(source), "-a", "double", "--course", "course.yaml", "--out", "out", "-j", "1", *flags])


def course_command(name, *arguments):
    return main(["course", name, "course.yaml", *arguments])
