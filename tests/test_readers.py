"""Whatever a reader is given, the outcome is a result or a clear error."""

import json
from pathlib import Path

import pytest
import yaml
from helpers import ROOT, bundled
from hypothesis import given, settings
from hypothesis import strategies as st

from grader import AssignmentError, Attempt, CaseResult, Listing, Run, Submission
from grader.assignment.exercise import Exercise
from grader.model import wire
from grader.sandbox.session import read_reply

SCALARS = (
    st.none() | st.booleans() | st.integers(-3, 9) | st.integers() | st.floats(allow_nan=False) | st.text(max_size=6)
)
TAGS = st.sampled_from(["tuple", "set", "dict", "int", "float", "bytes", "opaque", "complex", "maze"])
JSON = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TAGS, inner, max_size=2), max_leaves=8
)
VALUES = st.recursive(
    SCALARS | st.binary(max_size=4) | st.frozensets(SCALARS, max_size=3),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(SCALARS, inner),
    max_leaves=8,
)
SMALL = st.integers(-2, 4)
EVENTS = st.one_of(
    st.tuples(st.just("call"), SMALL, st.sampled_from("fg"), st.lists(SMALL | JSON, max_size=3), st.just(1)),
    st.tuples(st.just("call"), SMALL, st.just("f"), st.tuples(SMALL, SMALL), st.just(1)),
    st.tuples(st.just("return"), SMALL, st.booleans() | JSON, st.booleans()),
    st.tuples(st.just("read"), SMALL, st.lists(SMALL, max_size=3)),
    st.tuples(st.just("write"), SMALL, st.lists(SMALL, max_size=3), SMALL | JSON),
)
STOPS = st.none() | st.fixed_dictionaries(
    {
        "reason": st.sampled_from(["depth", "steps", "exception", "missing"]),
        "error": st.just("IndexError"),
        "line": SMALL,
    }
)


@given(VALUES)
def test_values_survive_the_trip(value):
    back = wire.decode(json.loads(json.dumps(wire.encode(value))))
    assert (back, type(back)) == (value, type(value))


@given(st.binary() | st.builds(lambda value: json.dumps({"run": {"value": value, "args": value}}).encode(), JSON))
@settings(max_examples=200)
def test_any_reply_is_read_as_a_run(line):
    assert isinstance(read_reply(line).run, Run)


@given(st.lists(EVENTS, min_size=3, max_size=25), STOPS, st.booleans() | JSON, JSON)
@settings(max_examples=120)
def test_any_trace_gets_a_diagnosis(trace, stop, value, grid):
    forged = {"trace": trace, "stop": stop, "value": value, "steps": 9, "globals": {"maze": grid}}
    run = read_reply(json.dumps({"run": forged}).encode()).run
    maze = bundled("maze")
    kind, assignment = maze.kind, maze.assignment
    pairs = list(zip(maze.cases, maze.expected, strict=True))[6:10]
    results = tuple(
        CaseResult(case, run, expected, kind.judge(assignment, case, run, expected)) for case, expected in pairs
    )
    python = maze.registry.languages["python"]
    attempt = Attempt(
        assignment, Submission("a.py", b""), python, Listing({"a.py": ""}), results, lambda calls: [run] * len(calls)
    )
    assert kind.diagnose(attempt).findings
    assert sum(criterion.score for criterion in kind.score(attempt)) < 100


def places(data):
    keys = data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ()
    return [place for key in keys for place in [(data, key), *places(data[key])]]


@pytest.mark.parametrize("file", sorted((ROOT / "assignments").glob("*.yaml")), ids=lambda file: file.stem)
@given(st.data())
@settings(max_examples=15)
def test_a_damaged_assignment_loads_or_names_a_line(file, draws):
    data = yaml.load(file.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    data["reference"] = str(ROOT / "reference" / (file.stem if "work" in data else f"{file.stem}.py"))
    holder, key = draws.draw(st.sampled_from(places(data)))
    holder[key] = draws.draw(JSON)
    text = json.dumps(data, indent=1, ensure_ascii=False).encode()
    cut = draws.draw(st.none() | st.integers(0, len(text)))
    Path("a.yaml").write_bytes(text if cut is None else text[:cut] + draws.draw(st.binary(max_size=3)) + text[cut:])
    try:
        assert Exercise(Path("a.yaml")).cases
    except AssignmentError as error:
        assert error.line >= 1 and str(error).startswith("a.yaml:")
