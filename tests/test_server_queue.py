"""Nothing is lost, and nobody holds up the rest."""

import os
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from courses import write_course
from helpers import wait_until
from serving import ASSIGNMENT, RIGHT, WRONG, hours_from_now, served, write_served_course

from grader.cli.client import Server
from grader.course.term import open_term
from grader.errors import UsageError
from grader.intake.people import FAULT, Problem
from grader.model.project import Submission
from grader.model.results import Verdict
from grader.records import attempts, feedback, tokens
from grader.records import queue as stored
from grader.records.workers.protocol import TOO_SLOW, Graded, Pool
from grader.server import queue, trials


@pytest.fixture
def started(monkeypatch):
    """Workers that do nothing. Each order is listed with its future, for the test to finish."""
    requests = []

    @contextmanager
    def open_pool(*_arguments):
        yield Pool(lambda request: requests.append((request, Future())) or requests[-1][1], 1)

    monkeypatch.setattr(queue, "open_pool", open_pool)
    monkeypatch.setattr(queue, "SLOW_SECONDS", 1000)
    return requests


def result(score):
    return Graded(Verdict(score, 100, failed=() if score == 100 else (0,), hints_due=score < 100), b"")


def finish(course, started, outcome):
    started[-1][1].set_result(outcome)
    course.queue.step()


def names(started):
    return [request.submission.source.decode()[2:] + "+hints" * request.hints for request, _future in started]


@pytest.mark.usefixtures("workers_in_threads")
def test_repeated_and_simultaneous_requests_stay_within_the_limit(database):
    with served(write_served_course({"attempts": 3}, database=database)) as course:
        visits = [course.visit("ana") for _ in range(8)]
        with ThreadPoolExecutor(8) as threads:
            repeated = list(threads.map(lambda visit: visit.hand_in(key="same").location, visits))
            assert len(set(repeated)) == len(course.attempts()) == 1
            statuses = threads.map(lambda visit: visit.api("attempts", RIGHT, key=visit.token).status_code, visits)
            assert sorted(statuses) == [202] * 2 + [403] * 6
        assert visits[0].hand_in(key="same").location == repeated[0]
        assert visits[0].hand_in(WRONG, key="same").status_code == 403
        course.grade()
        assert [each.verdict.score for each in course.attempts()] == [100] * 3
        with course.store.reading() as db:
            assert stored.backlog(db) == {} and stored.revision(db)


@pytest.mark.usefixtures("workers_in_threads")
def test_lateness_is_told_first_and_too_late_is_refused():
    file = write_served_course({"due": hours_from_now(-30)})
    with served(file) as course:
        ana = course.visit("ana")
        assert "Hand in late (−20%)" in ana.get("/assignments/double").text
        held = ana.hand_in(days_late=1).location  # the page was opened yesterday
        page = ana.get(held).text
        assert "Not handed in yet" in page and "costs 20%" in page and course.attempts() == []
        assert ana.api("attempts", RIGHT, days_late=0).json["days_late"] == 2
        form = {"check": held.split("/")[-1].split("?")[0], "days_late": 2, "key": "k"}
        receipt = ana.hand_in("", **form).location
        write_served_course({"due": hours_from_now(-100)})
        course.site.reload()
        assert ana.hand_in("", **form).location == receipt
        refused = ana.hand_in(WRONG, days_late=5)
        assert (refused.status_code, "too late" in refused.text, "n + 2" in refused.text) == (403, True, True)
        assert len(course.attempts()) == 1


def test_scores_come_first_and_students_take_turns(started):
    with served(write_served_course()) as course:
        ana, ben = course.visit("ana"), course.visit("ben")
        for visit, name in (ana, "a1"), (ana, "a2"), (ana, "a3"), (ben, "b1"):
            visit.hand_in(f"# {name}")
        course.queue.step()
        for score in 50, 100, 100, 100:
            finish(course, started, result(score))
        assert names(started) == ["a1", "b1", "a2", "a3", "a1+hints"]
        ben.hand_in("# b2")
        course.queue.step()
        assert names(started)[-1] == "b2"
        started[-2][1].set_result(result(0))  # a second run that differs changes nothing
        finish(course, started, result(100))
        assert course.attempts()[0].verdict.score == 50 and course.due() == []


def test_endless_work_gives_up_its_place_and_takes_only_one(started, monkeypatch):
    with served(write_served_course()) as course:
        for who, name in ("ana", "loop1"), ("ana", "loop2"), ("ben", "quick"):
            course.visit(who).hand_in(f"# {name}")
        course.queue.step()
        assert names(started) == ["loop1"]
        monkeypatch.setattr(queue, "SLOW_SECONDS", 0)
        course.queue.step()
        assert names(started) == ["loop1", "quick"]


def test_a_fault_uses_no_attempt_and_tells_the_student_nothing_private(started):
    with served(write_served_course({"attempts": 1})) as course:
        ana = course.visit("ana")
        receipt = ana.hand_in().location
        course.queue.step()
        finish(course, started, Problem(FAULT, "/private/plugin.py crashed"))
        page = ana.get(receipt).text
        assert "did not use one of your attempts" in page and "/private" not in page + ana.api(receipt[1:]).text
        assert ana.hand_in().status_code == 303
        assert "Errors of the grader: 1" in course.visit("prof").get("/staff").text


def test_without_public_cases_nothing_passes(started):
    with served(write_served_course({"show_hidden": "on-release"})) as course:
        ana, empty = course.visit("ana"), Graded(Verdict(0, 0), b"")
        receipt, check = ana.hand_in().location, ana.hand_in(action="check").location
        course.queue.step()
        finish(course, started, Graded(Verdict(100, 100), b"", public=empty))
        finish(course, started, empty)
        assert all("no public cases" in ana.get(path).text for path in (receipt, check))


def test_work_waits_again_when_the_cluster_or_the_store_fails(started, monkeypatch):
    def full_disk(*_arguments, **_options):
        raise UsageError("Cannot use the store /private/course.sqlite")

    with served(write_served_course()) as course:
        ana = course.visit("ana")
        ana.hand_in("# one")
        course.queue.step()
        started[0][1].cancel()
        course.queue.step()
        with monkeypatch.context() as broken, pytest.raises(UsageError):
            broken.setattr(stored, "save", full_disk)
            broken.setattr(feedback, "ask", full_disk)
            refused = ana.hand_in("# two")
            finish(course, started, result(100))
        assert refused.status_code == 503 and "/private" not in refused.text
        course.queue.step()
        assert names(started) == ["one", "one"] and [each.verdict.score for each in course.attempts()] == [100]


@pytest.mark.usefixtures("workers_in_threads")
def test_an_edited_assignment_holds_its_work_until_it_is_sound_and_can_be_regraded():
    with served(write_served_course()) as course:
        ana, prof = course.visit("ana"), course.visit("prof")
        ana.hand_in(RIGHT.replace("2 * n", "2 * abs(n)"))
        course.grade()
        Path("double.yaml").write_text(ASSIGNMENT + "typo: 1\n", "utf-8")
        ana.hand_in()
        course.queue.step()
        course.site.reload()
        course.queue.step()
        assert [each.state for each in course.attempts()] == ["graded", "waiting"]
        assert "double.yaml:10" in prof.get("/staff").text
        Path("double.yaml").write_text(ASSIGNMENT.rpartition("  - {")[0], "utf-8")
        course.site.reload()
        assert prof.get("/staff/assignments/double").status_code == 200
        prof.post("/staff/assignments/double/regrade")
        course.grade()
        assert [each.verdict.score for each in course.attempts()] == [100, 100]
        assert '"passed": true' in ana.api("attempts/1").json["exports"]["json"]
        assert "regrade" in prof.get("/staff/history").text and not course.site.problems


STUCK = """import pathlib, time
from grader import Check, hookimpl

def stuck(attempt, options):
    pathlib.Path(__file__).with_name("reached").touch()
    time.sleep(600)
    return []

@hookimpl
def grader_checks():
    return [Check("stuck", stuck, title="Stuck")]
"""


def test_a_plugin_that_hangs_after_an_edit_holds_up_no_other_edit(monkeypatch):
    with served(write_served_course()) as course:
        Path("stuck.py").write_text(STUCK)
        Path("double.yaml").write_text(ASSIGNMENT + "plugins: [stuck.py]\nchecks: [name: stuck]\n", "utf-8")
        with monkeypatch.context() as patch:
            patch.setattr(trials, "WAIT_SECONDS", 0)
            wait_until(lambda: course.site.reload() or Path("reached").exists())
            write_course({"assignment": "double.yaml", "due": hours_from_now(48)}, staff=["prof", "new"])
            course.site.reload()
            assert "A plugin may be stuck" in course.visit("new").get("/staff").text
        Path("double.yaml").write_text(ASSIGNMENT, "utf-8")
        wait_until(lambda: course.site.reload() or not course.site.problems)
        course.visit("ana").hand_in()
        course.grade()
        assert course.attempts()[0].verdict.score == 100


def test_a_killed_server_resumes():
    file = write_served_course()
    with open_term(file) as term, term.store.writing() as db:
        token = tokens.invite(db, "ana", by="test")

    @contextmanager
    def server():
        command = [sys.executable, "-m", "grader", "serve", file, "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ) as process:
            try:
                yield Server(process.stdout.readline().split()[-1], token)
            finally:
                process.kill()

    with server() as first:
        assert first.url.startswith("http://127.0.0.1:")
        receipt = first.ask("attempts", b'{"name": "double.py", "source": "ZG91YmxlID0gbGFtYmRhIG46IDIgKiBu"}')["id"]
    with open_term(file) as term, term.store.reading() as db:
        assert attempts.get(db, receipt).state == "waiting"
    with server() as second:
        assert "100/100" in wait_until(lambda: second.ask(f"attempts/{receipt}")["exports"])["text"]


def test_one_students_backlog_holds_up_nobody(started):
    with served(write_served_course()) as course:
        with course.store.writing() as db:
            for key in range(501):
                attempts.hand_in(db, "ana", "double", Submission("double.py", b"# a"), key=str(key), limit=None)
        course.queue.step()
        course.visit("ben").hand_in("# b")
        finish(course, started, Problem(FAULT, "It died."))
        assert names(started) == ["a", "b"]


def test_any_number_of_programs_that_block_leave_room_for_new_work(started, monkeypatch):
    students = [f"s{number}" for number in range(14)]
    monkeypatch.setattr(queue, "SLOW_SECONDS", 0)
    with served(write_served_course(roster="id\n" + "\n".join(students))) as course:
        for student in students:
            course.visit(student).hand_in(f"# {student}")
        course.queue.step()
        assert [bool(request.seconds) for request, _future in started] == [False] * 6 + [True] * 6
        for _request, future in started[6:]:
            future.set_result(Problem(TOO_SLOW, ""))
        course.queue.step()
        assert names(started)[12:] == ["s12", "s13"] and {each.state for each in course.attempts()} == {"waiting"}
        started[0][1].set_result(result(100))
        course.queue.step()
        assert names(started)[14:] == ["s6"] and not started[-1][0].seconds
