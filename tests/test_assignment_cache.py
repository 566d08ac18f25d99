"""What is kept of an assignment between commands."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from exercises import calls, exercise
from helpers import ROOT

from grader.assignment import cache
from grader.assignment.document import Document
from grader.errors import AssignmentError
from grader.sandbox import launch

guarded = pytest.mark.skipif(
    not launch.guards_files(), reason="the sandbox cannot guard files here, so nothing is cached"
)


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def entries():
    return list(Path("cache").glob("*/yaml/*"))


def document(text):
    Path("a.yaml").write_text(text)
    os.utime("a.yaml", (0, 0))
    return Document(Path("a.yaml"))


@guarded
def test_a_cached_file_has_the_same_values_and_lines():
    text = f"a: [1.50, yes, ~, 0010, .inf, {10**30}]\nb:\n  c: x\n"
    first, second = document(text), document(text)
    assert len(entries()) == 1
    assert repr(first.data) == repr(second.data) == repr({"a": [1.5, True, None, "0010", float("inf"), 10**30], "b": {"c": "x"}})  # fmt: skip
    assert second.line_of(("b", "c")) == 3


@guarded
def test_an_edit_of_the_same_size_and_date_is_seen():
    assert [document(f"a: {n}").data for n in (1, 2, 1)] == [{"a": 1}, {"a": 2}, {"a": 1}]


@guarded
def test_a_damaged_entry_is_made_again():
    document("a: right")
    [entry] = entries()
    entry.write_bytes(entry.read_bytes().replace(b"right", b"wrong"))
    assert document("a: right").data == {"a": "right"}


@guarded
def test_a_change_to_the_grader_outdates_an_entry(monkeypatch, tmp_path):
    monkeypatch.setattr(cache, "PACKAGE", tmp_path)
    Path("code.py").write_text("old")
    assert cache.cached("topic", 1, ["code.py"], lambda: b"first") == b"first"
    assert cache.cached("topic", 1, ["code.py"], lambda: b"second") == b"first"
    Path("code.py").write_text("newer")
    assert cache.cached("topic", 1, ["code.py"], lambda: b"third") == b"third"


@guarded
@pytest.mark.parametrize("missing", ["landlock.version", "seccomp.libseccomp"])
def test_nothing_is_read_or_written_where_student_code_could_reach_it(monkeypatch, missing):
    cache.cached("yaml", 1, [], lambda: b"planted")
    monkeypatch.setattr(f"grader.sandbox.jail.{missing}", lambda: None)
    assert cache.cached("yaml", 1, [], lambda: b"true") == b"true"
    document("hidden: 42")
    assert len(entries()) == 1


@guarded
def test_a_second_submit_loads_no_parser_and_no_other_kind():
    code = "import sys; from grader.cli import main; main(); print(*sys.modules)"
    command = [sys.executable, "-c", code, "submit", ROOT / "reference/maze.py", "-a", "maze"]
    first, second = (set(subprocess.check_output(command, text=True).split()) for _ in range(2))
    assert {"yaml", "grader.kinds.maze"} <= first and "charset_normalizer" not in first
    assert not {"yaml", "charset_normalizer", "grader.kinds.function"} & second


@guarded
def test_the_reference_runs_once_and_its_values_keep_their_types(monkeypatch):
    reference = "def f(n):\n    print(n)\n    return (n, {n: [2**70, 0.5]}, {n}, b'x')"
    first = exercise(reference, calls("f(1)")).expected
    monkeypatch.setattr(launch, "server", None)
    assert repr(exercise(reference, calls("f(1)")).expected) == repr(first)


def test_a_change_to_the_reference_a_case_or_a_given_file_is_seen():
    def answer(body, call, given):
        return exercise(f"def f(n): return {body}", "given: k.py\n" + calls(call), k_py=given).expected[0].value

    assert answer("n + K", "f(1)", "K = 10") == 11
    assert answer("n - K", "f(1)", "K = 10") == -9
    assert answer("n + K", "f(2)", "K = 10") == 12
    assert answer("n + K", "f(1)", "K = 20") == 21


@pytest.mark.parametrize(
    ("reference", "given"), [("from time import time_ns as now\ndef f(): return now()", ""), ("def f(): return now()", "from time import time_ns as now")]
)  # fmt: skip
def test_a_reference_that_may_read_the_clock_runs_each_time(reference, given):
    first, second = (exercise(reference, "given: k.py\n" + calls("f()"), k_py=given).expected for _ in range(2))
    assert first[0].value < second[0].value


def test_a_reference_that_fails_is_refused_each_time():
    for _ in range(2):
        with pytest.raises(AssignmentError, match="The reference fails"):
            exercise("def f(): return 1 / 0", calls("f()")).expected  # noqa: B018
