"""`grade bank export --course`: the autograder's results for metadata in the form that Gradescope documents."""

import json
from pathlib import Path

import pytest
from courses import ANSWERS, write_course, write_double

from grader.bank.handout import hosted
from grader.cli import main

pytestmark = pytest.mark.usefixtures("workers_in_threads")

ROSTER = "id,email\nana,ana@example.edu\nben,Ben@example.edu\n"


@pytest.fixture
def autograder(monkeypatch, capsys):
    monkeypatch.setattr(hosted, "_leave_root", lambda: True)  # this process has more tests to run
    monkeypatch.setattr("grader.bank.handout.package._tree", lambda top: {})

    def export(course=None, **entry):
        write_course(write_double() | entry, roster=ROSTER, extended="ben,double,2027-04-03 16:00", **course or {})
        command = ["bank", "export", "double", "--for", "gradescope", "--course", "course.yaml", "--out", "source"]
        assert main(command) == 0
        Path("submission").mkdir()
        return hand_in

    def hand_in(score, day, previous=(), user=None):
        metadata = {
            "id": 1,
            "created_at": f"2027-04-{day:02}T12:00:00.120000-07:00",
            "assignment": {"due_date": "2027-04-01T23:00:00.000000-07:00", "late_due_date": None, "total_points": "100.0"},
            "users": [{"email": "ana@example.edu", "id": 7, "name": "Ana"} | (user or {})],
            "previous_submissions": [
                {"submission_time": f"2027-03-{at:02}T12:00:00.000000-07:00", "autograder_error": False} | each
                for at, each in enumerate(previous, 1)
            ],
        }  # fmt: skip
        Path("submission_metadata.json").write_text(json.dumps(metadata))
        Path("submission/double.py").write_text(ANSWERS[score])
        capsys.readouterr()
        assert hosted.main("source", "submission", "gradescope") == 0
        return json.loads(capsys.readouterr().out)

    return export


def test_lateness_follows_the_metadata_and_the_extensions(autograder):
    hand_in = autograder()
    late = hand_in(100, 3)
    assert late["score"] == 80 and late["output"].startswith(
        "The work was due at 2027-04-01 23:00-07:00. Days late: 2."
    )
    assert hand_in(100, 3, user={"email": "ben@example.edu"})["score"] == 90
    assert hand_in(100, 3, user={"assignment": {"due_date": "2027-04-05T00:00:00.000000-07:00"}})["score"] == 100
    assert hand_in(100, 9)["score"] == 0
    too_late = hand_in(100, 9, [{"score": 80, "results": late}])
    assert (too_late["score"], too_late["tests"]) == (80, late["tests"]) and "still counts" in too_late["output"]


def test_past_the_limit_the_last_result_stands_and_an_error_uses_no_attempt(autograder):
    hand_in, error = autograder(attempts=2), {"score": 0, "autograder_error": True}
    second = hand_in(75, 1, [{"score": 25}, error])
    assert second["score"] == 75 and second["output"].startswith("Attempt 2 of 2.")
    third = hand_in(100, 1, [{"score": 25}, {"score": 75, "results": second}])
    fourth = hand_in(100, 1, [{"score": 25}, {"score": 75}, {"score": 75, "results": third}])
    assert third == fourth and third["score"] == 75 and third["output"].endswith(second["output"])
    assert hand_in(100, 1, [{"score": 25}, {"score": 75}, error])["score"] == 75


@pytest.mark.parametrize(("show_hidden", "visibility"), [("after-due", "after_due_date"), ("on-release", "after_published")])  # fmt: skip
def test_what_is_visible_is_the_same_whatever_the_hidden_case_says(autograder, show_hidden, visibility):
    def visible(results):
        """Gradescope hides the total while any test is hidden."""
        assert visibility in [test.get("visibility") for test in results["tests"]]
        return results | {"score": None, "tests": [test for test in results["tests"] if "visibility" not in test]}

    hand_in = autograder(show_hidden=show_hidden, attempts=1)
    wrong, right = hand_in(75, 1), hand_in(100, 1)
    assert (wrong["score"], right["score"]) == (75, 100) and visible(wrong) == visible(right)
    assert len(visible(wrong)["tests"]) == 3
    assert visible(hand_in(100, 1, [{"score": 75}])) == visible(hand_in(100, 1, [{"score": 100}]))


def test_with_keep_best_a_worse_attempt_does_not_lower_the_score(autograder):
    hand_in, earlier = autograder(keep="best", show_hidden="after-due"), [{"score": 75}, {"score": 25}]
    worse, better = hand_in(25, 1, earlier), hand_in(100, 1, earlier)
    assert (worse["score"], better["score"], hand_in(100, 4, earlier)["score"]) == (75, 100, 75)
    assert hand_in(100, 9, earlier)["score"] == 75
    (told,) = [test for test in worse["tests"] if "Your best score, 75" in test.get("output", "")]
    assert told["visibility"] == "after_due_date" and "best" not in worse["output"]


def test_minutes_of_grace_and_the_opening_time(autograder):
    hand_in = autograder({"grace_minutes": 14 * 60}, opens="2027-04-02 09:00", due="2027-04-02 15:00", attempts=1)
    early = hand_in(100, 1)
    assert early["score"] == 0 and "not open yet" in early["output"] and "tests" not in early
    assert [hand_in(100, day, [{"score": 0}])["score"] for day in (2, 3)] == [100, 80]
