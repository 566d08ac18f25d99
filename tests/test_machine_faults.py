"""A fault of the machine is never a score. Every signal here goes to a process that the test's own session started."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from helpers import bundled, cli, need, small_maze_assignment, wait_until

from grader import Budget, Call, GraderFault, Submission, trusted
from grader.cli import main
from grader.feedback import templating
from grader.grading.grade import score_submission
from grader.intake import tree
from grader.sandbox import forkserver, launch, session, watchdog

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and limits")
CALL, BUDGET = Call(("act",)), Budget(10**6, 100)


@pytest.fixture(autouse=True)
def launched(monkeypatch):
    """The processes that sessions start."""
    processes = []

    def noted(program):
        processes.append(launch.launch(program))
        return processes[-1]

    monkeypatch.setattr(session, "launch", noted)
    monkeypatch.setattr("grader.sandbox.machine.RETRY_PAUSES", (0, 0))
    return processes


def session_for(*lines):
    source = "import os, select, signal\ndef act():\n" + "".join(f"    {line}\n" for line in lines)
    return bundled("maze").session(Submission("a.py", source.encode()))


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT, "fork server"])
def test_a_run_that_is_ended_from_outside_is_tried_again(how, launched):
    def interfere():
        wait_until(lambda: launched and (launched[0].scratch / "started").exists())
        if how == "fork server":
            forkserver.server()._process.kill()
        else:
            os.kill(launched[0].pid, how)
        wait_until(lambda: launched[1:])
        (launched[1].scratch / "go").touch()

    waiting = "while not os.path.exists('go'): select.select([], [], [], 0.01)"
    other = threading.Thread(target=interfere)
    other.start()
    with session_for("open('started', 'w')", waiting, "return 7") as running:
        run = running.run(CALL, BUDGET)
    other.join()
    assert (run.stop, run.value, len(launched)) == (None, 7, 2)
    assert not launched[0].scratch.exists()


def test_a_suspended_run_is_no_timeout(launched):
    with session_for("return 7") as running:
        running._seconds = 0.1
        running.start()
        os.kill(launched[0].pid, signal.SIGSTOP)
        assert running.run(CALL, BUDGET).value == 7


def test_a_machine_that_keeps_failing_gives_a_fault(monkeypatch):
    tries = []

    def no_descriptors():
        tries.append(1)
        raise OSError(errno.EMFILE, "Too many open files")

    running = session_for("return 7")
    forkserver.server()
    monkeypatch.setattr(os, "pipe", no_descriptors)
    with pytest.raises(GraderFault, match="Too many open files"):
        running.run(CALL, BUDGET)
    assert len(tries) == 3


def test_a_file_that_the_machine_cannot_open_is_not_called_unreadable(monkeypatch):
    def no_descriptors(*_):
        raise OSError(errno.EMFILE, "Too many open files")

    monkeypatch.setattr(tree, "open", no_descriptors, raising=False)
    with pytest.raises(tree.Unusable) as raised:
        tree.OnDisk(__file__, is_folder=False).read(10)
    assert raised.value.cause == "grader-fault"


@pytest.mark.parametrize(
    ("action", "reason"),
    [
        ("raise OSError(28, 'No space left on device')", "exception"),
        ("raise MemoryError", "memory"),
        ("os._exit(137)", "exit"),
        ("os.kill(os.getpid(), 9)", "denied"),
        ("signal.setitimer(signal.ITIMER_REAL, 0.001); select.select([], [], [], 1)", "crash"),
        ("os.closerange(3, 64)", "exit"),
    ],
)
def test_code_cannot_pass_its_own_failure_off_as_the_machines(action, reason, launched):
    with session_for(action) as running:
        assert (running.run(CALL, BUDGET).stop.reason, len(launched)) == (reason, 1)


def write_task(reference, extra=""):
    Path("ref.py").write_text(reference)
    Path("task.yaml").write_text(f"format: 1\ntitle: T\nkind: function\nreference: ref.py\ncases: [call: f()]\n{extra}")


def test_a_fault_while_explaining_leaves_the_score(monkeypatch, capsys):
    def score_and_then_fail(*args, **options):
        report = score_submission(*args, **options)
        monkeypatch.setattr(session, "launch", no_process)
        return report

    def no_process(program):
        refused.append(program)
        raise OSError(errno.EAGAIN, "Resource temporarily unavailable")

    refused = []
    monkeypatch.setattr("grader.cli.submit.score_submission", score_and_then_fail)
    Path("work.py").write_text("def factorial(n):\n    return n * factorial(n - 1) if n else 0\n")
    assert main(["submit", "work.py", "-a", "factorial", "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["score"] == 15 and refused


def test_a_full_temporary_disk_is_a_fault_though_the_code_swallows_the_error():
    need(shutil.which("unshare") and not subprocess.run(["unshare", "-rm", "true"]).returncode, "no user namespaces")
    write_task("def f():\n    return 5\n")
    Path("work.py").write_text(
        "def f():\n    try:\n        with open('notes', 'wb') as file:\n            file.write(bytes(900_000))\n"
        "        return 5\n    except OSError:\n        return 0\n"
    )
    Path("small").mkdir()
    script = 'mount -t tmpfs -o size=500k tmpfs small && TMPDIR=$PWD/small "$0" -m grader submit work.py -a task.yaml'
    full = subprocess.run(["unshare", "-rm", "sh", "-c", script, sys.executable], capture_output=True, text=True)
    assert (full.returncode, "No space left" in full.stderr) == (3, True)
    assert main(["submit", "work.py", "-a", "task.yaml"]) == 0


def test_less_memory_than_the_assignment_promises_is_a_fault():
    import resource

    write_task("def f():\n    return 5\n", "limits: {memory_mb: 4096}")
    Path("work.py").write_text("def f():\n    return len(bytes(1500 << 20)) and 5\n")
    short = cli(
        "submit",
        "work.py",
        "-a",
        "task.yaml",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30,) * 2),
    )
    assert (short.returncode, "4096 MB" in short.stderr) == (3, True)


def test_the_time_limit_needs_no_proc(monkeypatch):
    """The clock on the wall stands still here, so only CPU time can end the run."""
    monkeypatch.setattr(watchdog, "Path", lambda path: Path("no", "proc"))
    monkeypatch.setattr(watchdog, "LONGEST_GAP_SECONDS", 0)
    with session_for("sum(range(10**9))") as running:
        running._seconds = 0.1
        assert running.run(CALL, BUDGET).stop.reason == "time"


def test_without_a_cpu_clock_the_limit_is_on_the_wall_and_not_doubled(monkeypatch):
    polls = iter([0, 0.5, 1, 1.25])
    monkeypatch.setattr(watchdog, "time", type("Clock", (), {"monotonic": lambda: next(polls)}))
    allowance = watchdog._Allowance(SimpleNamespace(pid=os.getpid(), cpu_seconds=lambda: None), 1)
    assert [allowance.spent([]) for _ in range(4)] == [False, False, False, True]


STUCK = """
import time
from grader import Check, hookimpl

def hang(*_):
    while True:
        try:
            time.sleep(900)
        except Exception:
            pass

@hookimpl
def grader_checks():
    return [Check("stuck", hang)]
"""


@pytest.mark.parametrize(
    ("command", "at_import"),
    [
        (["submit", "solution.py", "-a", "small.yaml"], False),
        (["submit", "solution.py", "-a", "small.yaml"], True),
        (["batch", "class", "-a", "small.yaml"], False),
    ],
)
def test_a_plugin_that_hangs_is_stopped_and_named(command, at_import, monkeypatch, capsys):
    Path("stuck.py").write_text(STUCK + ("hang()" if at_import else ""))
    small_maze_assignment("plugins: [stuck.py]\nchecks: [{name: stuck}]")
    Path("class").mkdir()
    shutil.copy("solution.py", "class/ana.py")
    sleep = time.sleep

    def long_sleep(seconds):
        """Two minutes pass at once, but only in the plugin."""
        for _tick in range(trusted.PLUGIN_SECONDS + 1) if seconds == 900 else ():
            signal.raise_signal(signal.SIGALRM)
        sleep(min(seconds, 1))

    monkeypatch.setattr(time, "sleep", long_sleep)
    assert main(command) == 3
    said = capsys.readouterr().err
    assert ("stuck.py" if at_import else "The check stuck") in said and "was stuck for 120 seconds" in said


def test_the_alarm_rings_by_itself_and_is_put_away(monkeypatch):
    monkeypatch.setattr(trusted, "PLUGIN_SECONDS", 0.05)
    monkeypatch.setattr(trusted, "TICK_SECONDS", 0.02)
    with pytest.raises(GraderFault, match="Slow was stuck"), trusted.blamed_on("Slow"):
        time.sleep(60)
    assert (signal.getsignal(signal.SIGALRM), signal.getitimer(signal.ITIMER_REAL)) == (signal.SIG_DFL, (0, 0))


@pytest.mark.parametrize("damage", [lambda data: data[:20], lambda data: data.replace(b"doctype", b"damaged")])
def test_a_damaged_cache_of_templates_is_rebuilt(damage, monkeypatch, tmp_path):
    def page():
        return templating.environment.__wrapped__().get_template("base.html").render()

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    sound = page()
    (file,) = tmp_path.glob("*/jinja*/*")
    file.write_bytes(damaged := damage(file.read_bytes()))
    assert page() == sound and file.read_bytes() != damaged
