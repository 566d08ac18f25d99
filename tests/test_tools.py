"""Commands that run once in the sandbox, and sandboxes with children."""

import os
import signal
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace

from grader import Budget, Call, Policy, Program, Session, run_tool

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="children are confined on Linux only")


def shell(script, **policy):
    allowed = Policy(256, 20, execute=("/usr/bin", "/bin", *Policy.shared_libraries()), **{"children": 4} | policy)
    return Program(allowed, command=("/bin/sh", "-c", script), variables={"PATH": "/usr/bin:/bin"})


def test_a_tool_gets_its_files_and_input_and_gives_all_that_it_made():
    script = "cat in/a - | tr a-z A-Z > out; echo done; echo oh >&2; exit 3"
    finished = run_tool(shell(script), 5, files={"in/a": b"a"}, stdin=b"b" * 200_000, collect=["out", "absent"])
    assert (finished.status, finished.output, finished.errors, finished.limit) == (3, b"done\n", b"oh\n", None)
    assert finished.files == {"out": b"A" + b"B" * 200_000}


def test_a_file_can_be_the_command_and_need_not_read_its_input():
    program = Program(shell("").policy, command=("./tool",))
    assert run_tool(program, 5, files={"tool": b"#!/bin/sh\necho hello"}, stdin=bytes(200_000)).output == b"hello\n"


def test_endless_output_ends_a_tool():
    finished = run_tool(shell("yes"), 5, output_bytes=1000)
    assert (finished.limit, len(finished.output)) == ("output", 1000)


def test_a_child_can_be_signalled_but_not_the_first_process():
    finished = run_tool(shell("sleep 9 & kill $!; wait $!; echo $?; kill -9 $$ || echo refused"), 5)
    assert finished.output.split() == [b"%d" % (128 + signal.SIGTERM), b"refused"]


def test_the_number_of_children_counts_those_alive_at_once():
    assert run_tool(shell("for n in $(seq 20); do /bin/true; done; echo all"), 10).output == b"all\n"
    assert run_tool(shell("for n in 1 2 3 4 5 6; do sleep 9 & echo $n; done"), 5).output.split()[-1] == b"4"


def test_children_end_with_the_run():
    finished = run_tool(shell("setsid sleep 9 & echo $!; sleep 9"), 0.1)
    assert finished.limit == "time" and not Path("/proc", finished.output.decode().strip()).exists()


def test_resident_memory_is_limited_where_address_space_is_not():
    policy = Policy(1 << 20, 20, execute=("/usr/bin", *Policy.shared_libraries()), system_calls=("execve", "arch_prctl"), resident_mb=32)  # fmt: skip
    hoarder = Program(policy, command=(os.path.realpath("/bin/dd"), "if=/dev/null", "bs=900M"))
    assert run_tool(hoarder, 5).limit is None  # it reserves the memory, and never touches it
    assert run_tool(shell("x=$(yes | head -c 90000000); sleep 9", resident_mb=32), 5).limit == "memory"


def test_a_harness_that_dies_leaves_its_last_words():
    script = """read -r setup; echo '{"run": {}, "reusable": true}'; read -r call; echo out of cheese >&2; exit 1"""
    with Session(replace(shell(script), keeps_errors=True), {}, 5) as session:
        stop = session.run(Call(("f",)), Budget(10, 10)).stop
    assert (stop.reason, stop.message) == ("exit", "out of cheese")
