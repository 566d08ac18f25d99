"""What a worker gives back, and what its result depends on."""

import json
import zlib
from pathlib import Path

import pytest
from classes import grades, write_class
from msgspec.structs import replace

from grader import grade
from grader.assignment.exercise import Exercise
from grader.cli import main
from grader.errors import GraderFault
from grader.feedback.page import draw
from grader.feedback.storing import decode
from grader.model.project import Submission
from grader.model.verdicts import Fix
from grader.records.fingerprint import fingerprint
from grader.records.workers import work
from grader.records.workers.cluster import _unpacked, pack
from grader.records.workers.pool import job_for
from grader.records.workers.protocol import GradingRequest
from grader.records.workers.work import Worker

REFERENCE = "def double(n):\n    return 2 * n\n\n\ndef score(n):\n    return n + 1\n"
WRONG = "def double(n):\n    return 2 * n if n < 50 else 0\n"
TASK = """
format: 1
title: Two
kind: function
reference: ref.py
plugins: [tools/banned.py]
checks: [{name: banned, points: 0}]
questions:
  - {name: double, points: 4, accept: "accept.py:same", cases: [call: double(2), {call: double(77), hidden: true}]}
  - {name: score, points: 6, cases: [call: score(1)]}
"""
PLUGIN = """
from pathlib import Path
from grader import Check, Finding, hookimpl

WORDS = Path(__file__).parent / "data" / "words.txt"

def run(attempt, options):
    return [Finding("banned", word) for word in WORDS.read_text().split() if word in attempt.source]

@hookimpl
def grader_checks():
    return [Check("banned", run)]

@hookimpl
def grader_data_files():
    return ["data/words.txt"]
"""
ACCEPT = "def same(args, got, expected):\n    return expected / got == 1 or 'No.'\n"
FILE = Path("bank/task.yaml")


def public_page(graded):
    return decode(graded.public.page, decode(graded.page))


def request(code):
    return GradingRequest(Submission("a.py", code.encode()))


@pytest.fixture(autouse=True)
def task(plain_surroundings):
    files = {"task.yaml": TASK, "ref.py": REFERENCE, "accept.py": ACCEPT, "tools/banned.py": PLUGIN}
    write_class(files | {"tools/data/words.txt": "goto"}, "bank")


def test_each_question_has_its_columns_and_staff_hear_of_a_broken_accept():
    write_class({"ana.py": REFERENCE, "bo.py": WRONG, "cy.pdf": ""})
    assert main(["batch", "class", "-a", str(FILE), "--out", "out", "-j1"]) == 1
    columns = ("score", "double", "question score", "double_cause", "score_cause")
    assert [[row[name] for name in columns] for row in grades().values()] == [
        ["10", "4", "6", "", ""],
        ["2", "2", "0", "wrong-answer", "function-missing"],
        ["", "", "", "", ""],
    ]
    findings = json.loads(Path("out/grades.json").read_text())["students"][1]["findings"]
    assert [finding["question"] for finding in findings] == ["double", "score"]
    assert "ZeroDivisionError" in grades()["bo"]["note"]
    assert "ZeroDivisionError" not in Path("out/feedback/bo.html").read_text()


def test_the_public_result_is_the_same_whatever_the_hidden_cases_gave():
    worker = Worker(job_for(Exercise(FILE), public_too=True))
    right, wrong = (worker.grade(request(WRONG.replace("50", n))) for n in ("90", "50"))
    assert (right.verdict.score, wrong.verdict.score) == (4, 2) and right.public.verdict == wrong.public.verdict
    assert draw(public_page(right)).replace(">90<", ">50<") == draw(public_page(wrong))


def test_with_no_public_case_there_is_still_a_public_result():
    FILE.write_text("format: 1\ntitle: T\nkind: function\nreference: ref.py\ncases: [{call: double(7), hidden: true}]")
    graded = Worker(job_for(Exercise(FILE), public_too=True)).grade(request(WRONG))
    assert (graded.verdict.score, graded.public.verdict.score, graded.public.verdict.findings) == (100, 0, ())


@pytest.mark.parametrize(("name", "part"), [("tools/data/words.txt", "plugins"), ("accept.py", "assignment")])
def test_a_change_to_a_plugins_data_or_a_named_file_regrades(name, part):
    before = fingerprint(Exercise(FILE))
    Path("bank", name).write_text(Path("bank", name).read_text() + "\n#")
    assert [each for each, now in fingerprint(Exercise(FILE)).items() if now != before[each]] == [part]


def test_a_missing_data_file_is_named():
    Path("bank/tools/data/words.txt").unlink()
    with pytest.raises(GraderFault, match=r"words\.txt, which does not exist"):
        Exercise(FILE)


def test_a_plugins_data_goes_into_a_student_copy():
    assert main(["bank", "export", str(FILE), "--for", "students", "--out", "copy"]) == 0
    Path("bank").rename("gone")
    Path("work.py").write_text(REFERENCE + "# goto\n")
    assert {finding.code for finding in grade("work.py", "copy/task.yaml").findings} == {"banned"}


def test_a_parcel_for_a_cluster_needs_none_of_the_coordinators_files(tmp_path):
    FILE.write_text(TASK.replace("tools/banned.py", json.dumps(str(tmp_path / "bank/tools/banned.py"))))
    exercise = Exercise(FILE)
    job = _unpacked(job_for(exercise), pack(exercise), tmp_path / "worker")
    Path("bank").rename("gone")
    verdict = Worker(job).grade(request(REFERENCE + "# goto\n")).verdict
    assert {finding.code for finding in verdict.findings} == {"banned"}


def test_staff_get_the_whole_fix_and_the_student_none_of_it(monkeypatch):
    fix = Fix((2,), "MENDED SOURCE", "`n` in place of `0`")

    def with_fix(exercise, submission, report, classmates):
        return replace(report, findings=(replace(report.findings[0], fix=fix), *report.findings[1:]))

    monkeypatch.setattr(work, "explain", with_fix)
    graded = Worker(job_for(Exercise(FILE))).grade(request(WRONG.replace("50", "0")))
    assert [finding.fix for finding in graded.verdict.findings] == [fix, None]
    assert b"MENDED" not in zlib.decompress(graded.page)
