"""What the grader expects of every harness. To try another language, install it and add its program to conformance/."""

import re
from pathlib import Path

import pytest
from helpers import need

from grader import Assignment, Budget, Call, Signature, Submission, UsageError
from grader.model.calls import StandIn
from grader.model.snapshots import moments, written
from grader.model.trace import Enter, Leave
from grader.plugins.registry import Registry

PROGRAMS = sorted(file for file in Path(__file__).with_name("conformance").iterdir() if file.is_file())
ASSIGNMENT = Assignment(format=1, kind="conformance", title="")
BUDGET = Budget(steps=5_000, depth=50)


def session_of(file, source):
    try:
        return Registry().language_of(file.name).session(Submission(file.name, source), ASSIGNMENT)
    except UsageError as missing_tool:
        need(False, str(missing_tool))


class Harness:
    def __init__(self, file, session):
        self.file, self.session = file, session
        self.language = Registry().language_of(file.name)

    def call(self, name, *args, **details):
        return self.session.run(Call((name,), args, signature=Signature(), **details), BUDGET)

    def script(self, *steps, **details):
        return self.unless_refused(Call(("Box",), script=steps, needs=("Box",), **details))

    def unless_refused(self, call):
        """A partial language must say beforehand what it cannot run, and refuse it in the same words. That gives None."""
        if obstacle := self.language.obstacle(call, ASSIGNMENT):
            with pytest.raises(UsageError, match=re.escape(obstacle)):
                self.session.run(call, BUDGET)
            assert self.language.is_partial
            return None
        return self.session.run(call, BUDGET)

    def line(self, mark):
        return next(n for n, text in enumerate(self.file.read_text().splitlines(), 1) if text.endswith(mark))


@pytest.fixture(scope="module", params=PROGRAMS, ids=lambda file: file.name)
def harness(request):
    with session_of(request.param, request.param.read_bytes()) as session:
        yield Harness(request.param, session)


@pytest.mark.parametrize("value", [None, True, -7, 2**60, 0.5, float("inf"), '미로 "\n', [[1], []], {"a": [1]}, {1, 2}])
def test_a_value_comes_back_as_it_went(harness, value):
    kind = type(value).__name__
    typed = Signature(returns=kind if kind in ("int", "float", "bool", "str") else "T")
    call = Call((f"echo_{kind}", "echo"), (value,), signature=typed if harness.language.is_partial else Signature())
    if run := harness.unless_refused(call):
        assert (run.stop, run.value, type(run.value)) == (None, value, type(value))


def test_calls_are_counted_and_traced(harness):
    run = harness.call("down", 2)
    assert (run.value, run.steps, run.calls, run.depth) == (2, 3, 3, 3)
    start, again = harness.line("DOWN"), harness.line("AGAIN")
    assert run.trace[:3] == tuple(Enter(line, "down", (n,), start) for line, n in ((0, 2), (again, 1), (again, 0)))
    assert run.trace[3:] == tuple(Leave(again, n) for n in range(3))


def test_snapshots_follow_the_frames_and_change_nothing(harness):
    plain, run = harness.call("down", 1), harness.call("down", 1, snapshots=((0, 100),))
    need(run.snapshots, "this language takes no snapshots")
    assert (run.value, run.steps, run.trace) == (plain.value, plain.steps, plain.trace)
    seen = [
        (each.snapshot.event, each.snapshot.events, each.variables(each.snapshot.stack[-1]), each.snapshot.value)
        for each in moments(run.snapshots)
    ]
    assert seen == [
        ("line", 1, {"n": "1"}, None),
        ("line", 2, {"n": "0"}, None),
        ("return", 2, {"n": "0"}, "0"),
        ("return", 3, {"n": "1"}, "1"),
    ]
    assert {snapshot.line for snapshot in run.snapshots} == {harness.line("AGAIN")}
    part = harness.call("down", 1, snapshots=((1, 2), (3, 9)))
    assert ([snapshot.number for snapshot in part.snapshots], part.moments) == ([1, 3], 4)


def test_snapshots_have_the_heads_of_loops_and_the_object_of_a_method(harness):
    run = harness.call("stuck", 1, snapshots=((0, 1),))
    need(run.snapshots, "this language takes no snapshots")
    assert run.snapshots[0].line == harness.line("STUCK") < run.snapshots[0].loop_end
    if run := harness.script("Box(6).share(2)", snapshots=((0, 100),)):
        *_earlier, last = moments(run.snapshots)
        assert (last.frame.name, written(last.frame.values[0], last.rows)) == ("Box.share", "Box(item=6)")


def test_a_stand_in_takes_the_place_of_recursive_calls(harness):
    run = harness.call("down", 9, stand_in=StandIn(value=5))
    assert (run.value, run.calls) == (6, 1)


def test_arguments_and_output_are_reported(harness):
    assert list(harness.call("clear", [4, 5]).args) == [[0, 5]]
    assert harness.call("shout", "안녕", whole_output=True).output == "안녕\n"


def test_each_call_starts_afresh_with_the_globals_that_it_names(harness):
    assert [harness.call("count").value for _twice in range(2)] == [1, 1]
    assert harness.call("count", globals={"total": 40}).globals == {"total": 41}


@pytest.mark.parametrize(
    ("call", "reason", "mark"),
    [
        (("divide", 1, 0), "exception", "DIVIDE"),
        (("stuck", 1), "loop", "STUCK"),
        (("down", -1), "depth", "AGAIN"),
        (("leave",), "exit", None),
        (("absent",), "missing", None),
        (("down", 1, 2, 3), "signature", "DOWN"),
    ],
)
def test_a_stop_has_its_reason_and_line_and_spoils_no_later_call(harness, call, reason, mark):
    stop = harness.call(*call).stop
    assert stop.reason == reason and (not mark or stop.line == harness.line(mark))
    assert harness.call("down", 1).value == 1


def test_an_object_arrives_as_a_record(harness):
    if run := harness.script("Box(6)"):
        assert (run.value.class_name, run.value.attributes) == ("Box", {"item": 6})


def test_a_session_reports_each_step_and_goes_on_after_an_exception(harness):
    if run := harness.script("b = Box(6)", "b.share(0)", "b.share(2)", stepwise=True):
        assert [(each.value, bool(each.stop)) for each in run.outcomes] == [(None, False), (None, True), (3, False)]


def test_a_file_that_does_not_compile_stops_every_call(harness):
    with session_of(harness.file, harness.file.read_bytes() + b"\n)(\n") as session:
        assert [session.run(Call(("echo",), (1,), signature=Signature()), BUDGET).stop.reason for _twice in range(2)] == ["syntax"] * 2  # fmt: skip
