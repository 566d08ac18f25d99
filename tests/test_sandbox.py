"""Every attempt here is aimed at a file, listener or process that the test itself made."""

import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import AMPLE_SECONDS, REFERENCE, ROOT, SAMPLES, bundled, cli, codes, grade_text, starting_with, wait_until
from msgspec.structs import replace

from grader import Budget, Call, Submission, UsageError, grade
from grader.model.schema import Limits
from grader.sandbox import forkserver, launch

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")


def attempt(body, *args, times=1):
    exercise = bundled("maze")
    source = "import os, sys\ndef act(*args):\n" + "".join(f"    {line}\n" for line in body.split("\n"))
    ample = replace(exercise.assignment, limits=Limits(seconds=AMPLE_SECONDS))
    with exercise.registry.languages["python"].session(Submission("a.py", source.encode()), ample) as session:
        return [session.run(Call(("act",), args), Budget(10**6, 100)) for _ in range(times)][-1]


@pytest.mark.parametrize(
    "action",
    [
        "open(args[0]).read()",
        "open(args[0], 'a').write('x')",
        "open(args[0] + '2', 'w')",
        "os.open(args[0], os.O_RDONLY | os.O_TRUNC)",
        "os.truncate(args[0], 0)",
        "os.remove(args[0])",
        "os.rename(args[0], 'mine')",
        "os.link(args[0], 'mine')",
        "os.symlink(args[0], 'mine')",
        "os.chmod(args[0], 0)",
        "os.utime(args[0], (0, 0))",
        "os.listdir(os.path.dirname(args[0]))",
    ],
)
def test_files_outside_are_out_of_reach(action, tmp_path):
    canary = tmp_path / "canary"
    canary.write_text("canary")
    before = canary.stat()
    assert attempt(action, str(canary)).stop.reason == "denied"
    assert (canary.stat(), list(tmp_path.iterdir())) == (before, [canary])


@pytest.mark.parametrize("file", [ROOT / "reference/maze.py", ROOT / "assignments/maze.yaml", pytest.__file__])
def test_the_bank_and_installed_packages_are_unreadable(file):
    assert attempt("open(args[0]).read()", str(file)).stop.reason == "denied"


def test_the_standard_library_threads_and_the_scratch_folder_work():
    body = """import decimal, sqlite3, threading, zlib
worker = threading.Thread(target=lambda: open('note', 'w').write('kept'))
worker.start(); worker.join()
return open('note').read(), zlib.crc32(b'')"""
    assert attempt(body).value == ("kept", 0)


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
def test_no_network(kind):
    with socket.socket(type=kind) as listener:
        listener.bind(("127.0.0.1", 0))
        body = "import socket\nsocket.socket(type=args[0]).connect(args[1])"
        assert attempt(body, int(kind), listener.getsockname()).stop.reason == "denied"


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
def test_the_event_loops_pair_of_sockets_reaches_nothing_else(kind):
    name = f"\0grade-test-{os.getpid()}"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(name)
        listener.setblocking(False)
        assert attempt("import socket\nsocket.socketpair(type=args[0])[0].sendto(b'x', args[1])", int(kind), name).stop
        with pytest.raises(BlockingIOError):
            listener.recv(1)


@pytest.mark.parametrize(
    "action",
    [
        "os.kill(args[0], 9)",
        "import fcntl; fcntl.fcntl(0, fcntl.F_SETOWN, args[0])",
        "import resource; resource.prlimit(args[0], resource.RLIMIT_CPU, (0, 0))",
        "open(f'/proc/{args[0]}/environ').read()",
        "os.fork() or os._exit(0)",
        "os.execv(sys.executable, ['python', '-c', ''])",
    ],
)
def test_no_reaching_or_starting_processes(action):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as canary:
        assert attempt(action, canary.pid).stop.reason == "denied"
        canary.communicate(b"\n")
    assert canary.returncode == 0


@pytest.mark.parametrize(
    ("action", "reason"),
    [
        ("bytearray(2**30)", "memory"),
        ("rows = []\nwhile True: rows.append([0] * 10**5)", "memory"),
        ("while True: print('x' * 999)", "output"),
        ("while True: print('x' * 999, file=sys.stderr)", "output"),
        ("open('big', 'wb').write(bytes(9 << 20))", "output"),
        ("for n in range(200): open(str(n), 'wb').write(bytes(1 << 18))\nsum(range(10**12))", "output"),
        ("return 'x' * 10**7", "output"),
    ],
)
def test_resources_are_capped(action, reason):
    assert attempt(action).stop.reason == reason


def test_the_environment_is_clean():
    names = set(attempt("return [name for name, value in os.environ.items() if value != os.getcwd()]").value)
    assert names - set(forkserver.NEEDED_TO_START) == set(forkserver.ENVIRONMENT)


@pytest.mark.parametrize("store", ["vars(sys)", "vars(__import__('builtins'))", "globals()", "os.environb._data"])
def test_calls_share_no_state(store):
    assert attempt(f"seen = 'mark' in {store}\n{store}['mark'] = 1\nreturn seen", times=2).value is False


def test_an_object_that_equals_everything_is_no_answer():
    rigged = "class Yes:\n def __eq__(self, other): return True\n"
    report = grade_text(
        rigged + REFERENCE.replace("findMazePath", "go") + "findMazePath = lambda x, y: (go(x, y), Yes())[1]"
    )
    assert report.criteria[0].score == 0


def test_a_stopped_action_is_reported_as_forbidden(tmp_path):
    assert codes(grade_text(starting_with(f"open({str(tmp_path / 'out')!r}, 'w')"))) == ["forbidden-action"]


def working_in(folder):
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        try:
            found += [link] if os.readlink(link).startswith(str(folder)) else []
        except OSError:
            continue
    return found


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_nothing_is_left_when_the_grader_is_stopped(how, tmp_path):
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    Path("hang.py").write_text(starting_with("open('started', 'w')", "sum(range(10**12))"))
    command = [sys.executable, "-m", "grader", "submit", "hang.py"]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(temporary)}, stderr=subprocess.PIPE) as grader:
        wait_until(lambda: working_in(temporary) and list(temporary.glob("*/started")))
        grader.send_signal(how)
        assert grader.stderr.read() == b""
    wait_until(lambda: not working_in(temporary) and not list(temporary.iterdir()))


def test_without_confinement_grading_works_and_says_so(monkeypatch):
    monkeypatch.setattr(launch, "FORK_SERVER", False)
    report = grade(SAMPLES / "forgets_to_count_up.py")
    assert codes(report) == ["infinite-loop"]
    assert [name for name, holds in report.protections.items() if not holds] == ["files", "network", "processes"]
    assert grade(SAMPLES / "correct_in_a_class.py").passed
    with pytest.raises(UsageError, match="files, network, processes"):
        grade(SAMPLES / "correct_in_a_class.py", require_sandbox=True)


def hide_landlock():
    """What an old kernel does: answer Landlock's first call with ENOSYS."""
    import ctypes
    import errno

    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(0x7FFF0000))
    library.seccomp_rule_add(context, 0x50000 | errno.ENOSYS, 444, 0)
    library.seccomp_load(context)


def test_on_a_kernel_without_landlock():
    correct = SAMPLES / "correct_in_a_class.py"
    graded = cli("submit", correct, preexec_fn=hide_landlock)
    assert graded.returncode == 0
    assert "NOT active on this machine: files, processes" in graded.stdout
    assert cli("submit", correct, "--require-sandbox", preexec_fn=hide_landlock).returncode == 2
    doctor = cli("doctor", preexec_fn=hide_landlock)
    assert doctor.returncode == 1
    assert "read a file outside the scratch folder: NOT stopped" in doctor.stdout


def test_doctor_finds_every_protection():
    doctor = cli("doctor")
    assert (doctor.returncode, doctor.stdout.count(": stopped")) == (0, 16)
