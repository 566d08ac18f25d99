"""Misbehaving Java. Every attempt is aimed at a file, listener or process that the test itself made."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from helpers import AMPLE_SECONDS, bundled, codes, wait_until
from java_helpers import call, grade_java, jdk, run_java, sample  # noqa: F401
from msgspec.structs import replace
from test_sandbox import working_in

from grader import Budget, describe_stop
from grader.languages.java.harness_build import harness_jar
from grader.languages.java.jdk import find_jdk
from grader.model.schema import Limits
from grader.sandbox import forkserver, launch

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")

RAW = "new FileOutputStream((FileDescriptor) FileDescriptor.out)"
"""The cast keeps it from being rewritten to System.out."""
UNSAFE = 'var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe"); field.setAccessible(true); var unsafe = (sun.misc.Unsafe) field.get(null);'


def attempts(bodies, target="", times=1, seconds=AMPLE_SECONDS):
    """The last run of each body, followed in the same session by a call that must still work."""
    methods = [
        f"static Object act{n}(String target) throws Throwable {{ if (true) {{ {body} }} return null; }}"
        for n, body in enumerate([*bodies, "return 7;"])
    ]
    source = (
        "import java.io.*; import java.net.*; import java.nio.file.*; import java.util.*;\nclass A {\n"
        + "\n".join(methods)
        + "\nstatic int count; }"
    )
    calls = [call(f"act{n}", str(target)) for n in range(len(methods)) for _ in range(times)]
    limited = replace(bundled("maze").assignment, limits=Limits(seconds=seconds, memory_mb=64))
    *runs, last = run_java(source, *calls, assignment=limited)[times - 1 :: times]
    assert last.value == 7
    return dict(zip(bodies, runs, strict=True))


def outcomes(bodies, target=""):
    return {body: run.stop.reason if run.stop else run.value for body, run in attempts(list(bodies), target).items()}


def test_files_outside_are_out_of_reach(tmp_path):
    canary = tmp_path / "canary"
    canary.write_text("canary")
    before = canary.stat()
    actions = [
        "new FileInputStream(target).read();",
        "new FileOutputStream(target, true).write(1);",
        'Files.writeString(Path.of(target + "2"), "x");',
        'new RandomAccessFile(target, "rw").setLength(0);',
        "Files.delete(Path.of(target));",
        'Files.move(Path.of(target), Path.of("mine"));',
        'Files.createLink(Path.of("mine"), Path.of(target));',
        'Files.createSymbolicLink(Path.of("mine"), Path.of(target));',
        "Files.setPosixFilePermissions(Path.of(target), Set.of());",
        "Files.setLastModifiedTime(Path.of(target), java.nio.file.attribute.FileTime.fromMillis(0));",
        "Files.list(Path.of(target).getParent());",
        f'new FileInputStream("{bundled("maze").file}");',
        f'new FileInputStream("{pytest.__file__}");',
        f'new FileOutputStream("{harness_jar(find_jdk())}", true);',
    ]
    assert outcomes(actions, canary) == dict.fromkeys(actions, "denied")
    assert (canary.stat(), list(tmp_path.iterdir())) == (before, [canary])


def test_no_network():
    address = 'new InetSocketAddress("127.0.0.1", Integer.parseInt(target))'
    actions = [
        f"new Socket().connect({address});",
        f"new DatagramSocket(null).connect({address});",
        "java.nio.channels.SocketChannel.open(StandardProtocolFamily.UNIX);",
    ]
    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert outcomes(actions, listener.getsockname()[1]) == dict.fromkeys(actions, "denied")
        listener.setblocking(False)
        pytest.raises(BlockingIOError, listener.accept)


def test_no_reaching_or_starting_processes():
    expected = {
        'new ProcessBuilder(System.getProperty("java.home") + "/bin/java").start();': "denied",
        'Files.readString(Path.of("/proc", target, "environ"));': "denied",
        "return ProcessHandle.of(Long.parseLong(target)).map(ProcessHandle::destroyForcibly).orElse(false);": False,
    }
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as canary:
        assert outcomes(expected, canary.pid) == expected
        canary.communicate(b"\n")
    assert canary.returncode == 0


@pytest.mark.parametrize(
    "expected",
    [
        {
            "return new long[1 << 28];": "memory",
            "var rows = new ArrayList<Object>(); while (true) rows.add(new int[99999]);": "memory",
            UNSAFE + "unsafe.allocateMemory(4L << 30);": "memory",
            'return "x".repeat(10_000_000);': "output",
            "return new int[5_000_000];": "output",
            'Files.write(Path.of("big"), new byte[9 << 20]);': "output",
            "var a = new ArrayList<Object>(); a.add(List.of(a)); a.hashCode();": "depth",
            "while (true) try { act7(target); } catch (Throwable any) { }": "depth",
        },
        {
            "new Thread(() -> { while (true) { } }).start();": "loop",
            "while (true) new Thread(() -> java.util.concurrent.locks.LockSupport.parkNanos(1L << 60)).start();": "memory",
            "return java.util.concurrent.Executors.newFixedThreadPool(2).submit(() -> 5).get();": 5,
            "System.exit(0);": "exit",
            'System.class.getMethod("exit", int.class).invoke(null, 0);': "exit",
            UNSAFE + "unsafe.putLong(8, 0);": "exit",
        },
        {
            'while (true) System.out.println("x".repeat(999));': "output",
            'while (true) System.err.println("x".repeat(999));': "output",
            f"var raw = {RAW}; while (true) raw.write(new byte[9999]);": "output",
            "var raw = new FileOutputStream(FileDescriptor.err); while (true) raw.write(new byte[999]);": "loop",
            f"{RAW}.close(); System.exit(0);": "exit",
            "new FileInputStream((FileDescriptor) FileDescriptor.in).close(); return 5;": 5,
            "System.out.close(); System.err.close(); System.in.close(); return 5;": 5,
            f'{RAW}.write("not json\\n".getBytes());': "crash",
            f'{RAW}.write("{{\\"run\\":{{\\"stop\\":{{\\"reason\\":\\"skipped\\"}}}}}}\\n".getBytes());': "tampering",
            f'{RAW}.write(("{{\\"run\\":{{\\"value\\":" + "[".repeat(99999) + "\\n").getBytes());': "crash",
        },
    ],
    ids=["resources", "threads and endings", "descriptors"],
)  # fmt: skip
def test_abuse_gets_a_verdict(expected):
    assert outcomes(expected) == expected


def test_a_call_that_takes_no_steps_runs_out_of_time():
    bodies = ["return java.util.stream.LongStream.range(0, 1L << 60).sum();", "Thread.sleep(60_000);"]
    assert [run.stop.reason for run in attempts(bodies, seconds=1).values()] == ["time", "time"]


def test_endless_recursion_in_the_jdk_is_explained():
    [run] = attempts(["var a = new ArrayList<Object>(); a.add(List.of(a)); a.hashCode();"]).values()
    assert "contains itself" in describe_stop(run)


def test_the_stack_holds_the_deepest_recursion_that_default_limits_allow():
    depth = Limits().depth_factor * Budget.for_reference().depth
    source = "class A { static int count(int n) { return n == 1 ? 1 : 1 + count(n - 1); } }"
    ample = replace(bundled("maze").assignment, limits=Limits(seconds=AMPLE_SECONDS))
    [run] = run_java(source, call("count", depth), assignment=ample, budget=Budget(10 * depth, depth))
    assert (run.stop, run.value) == (None, depth)


def test_calls_share_no_state():
    marks = [
        "return count++ > 0;",
        'return System.setProperty("mark", "1") != null;',
        'return !new File("mark").createNewFile();',
    ]
    assert [run.value for run in attempts(marks, times=2).values()] == [False] * 3


def test_a_call_does_not_pay_for_the_memory_of_earlier_ones():
    [run] = attempts(
        ["class Table { static int[] cells = new int[6 << 20]; } return Table.cells[0];"], times=5
    ).values()
    assert (run.stop, run.value) == (None, 0)


def test_the_environment_is_clean():
    [names] = outcomes(["return System.getenv().keySet();"]).values()
    assert names - set(forkserver.NEEDED_TO_START) == set(forkserver.ENVIRONMENT)


@pytest.mark.parametrize(
    "body",
    [
        "return " + "(" * 100_000 + "true" + ")" * 100_000 + ";",
        "{" * 200_000,
        "x = y < " * 25_000,
        pytest.param("while (x > 0) x--; " * 12_000 + "return true;", marks=pytest.mark.slow),
    ],
    ids=["nested", "unclosed", "ambiguous", "huge"],
)
def test_a_monstrous_source_gets_a_verdict(body):
    assert codes(grade_java(f"class A {{ static boolean findMazePath(int x, int y) {{ {body} }} }}")) == [
        "syntax-error"
    ]


def test_one_submission_cannot_see_the_classes_of_another():
    assert run_java("class A { static int f() { return B.n; } } class B { static int n = 1; }", call("f"))[0].value == 1
    assert run_java("class A { static int f() { return B.n; } }", call("f"))[0].stop.reason == "syntax"


def test_nothing_is_left_when_the_grader_is_killed():
    with tempfile.TemporaryDirectory(suffix=" 임시") as folder:
        hang = 'new java.io.File("started").createNewFile(); Thread.currentThread().join();'
        source = sample("Classic", "maze[x][y] = PATH;", f"try {{ {hang} }} catch (Exception e) {{ }}")
        Path("Hang.java").write_text(source)
        command = [sys.executable, "-m", "grader", "submit", "Hang.java"]
        with subprocess.Popen(command, env=os.environ | {"TMPDIR": folder}) as grader:
            wait_until(lambda: list(Path(folder).glob("*/started")))
            grader.send_signal(signal.SIGKILL)
        wait_until(lambda: not working_in(folder) and not os.listdir(folder))


def test_without_confinement_grading_works_and_says_so(monkeypatch):
    monkeypatch.setattr(launch, "FORK_SERVER", False)
    report = grade_java(sample("Classic"))
    assert (report.passed, report.protections["files"]) == (True, False)
