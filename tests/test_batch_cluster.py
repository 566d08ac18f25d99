"""A real scheduler and two workers, on loopback only."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from classes import CASES, RIGHT, WRONG, batch, grades, write_class
from helpers import small_maze_assignment, wait_until

from grader.cli import main

pytest.importorskip("distributed")

# The first worker to meet the marked submission is killed while it grades.
PLUGIN = """
import os, signal
from grader import Check, hookimpl

def run(attempt, options):
    mark = os.environ.get("KILL_MARK")
    if mark:
        assert __file__.startswith(os.getcwd()), "read from the coordinator's disk"
        if "# kill" in attempt.source and not os.path.exists(mark):
            open(mark, "w").close()
            os.kill(os.getppid(), signal.SIGKILL)
    return []

@hookimpl
def grader_checks():
    return [Check("fatal", run)]
"""


@pytest.mark.slow
def test_a_cluster_grades_as_this_machine_does_though_a_worker_is_killed(tmp_path):
    plugin = write_class({"plugin.py": PLUGIN}, "elsewhere").absolute() / "plugin.py"
    extra = f"plugins: [{json.dumps(str(plugin))}]\nchecks: [{{name: fatal}}]\n"
    files = {f"{n}.py": (RIGHT, WRONG)[n % 2] for n in range(6)}
    folder = write_class(
        files | {"3b.py": RIGHT + "# kill", "forks.py": (RIGHT + "import os\nfindMazePath = lambda x, y: os.fork()")}
    )
    assert batch(folder, extra=extra) == 0

    with ExitStack() as stack:

        def dask(name, *arguments):
            Path(name).mkdir()
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
                cwd=name,
                env=os.environ | {"KILL_MARK": str(tmp_path / "killed"), "DASK_TEMPORARY_DIRECTORY": str(tmp_path / name)},
            )  # fmt: skip
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        info = tmp_path / "scheduler.json"
        dask("scheduler", "scheduler", "--port", "0", "--scheduler-file", info)
        workers = [dask(name, "worker", "--scheduler-file", info, "--nthreads", "2", "--no-nanny") for name in "ab"]
        wait_until(lambda: info.exists() and info.read_text().endswith("}"))
        address = json.loads(info.read_text())["address"]
        assignment = str(small_maze_assignment(extra, CASES))
        assert main(["batch", str(folder), "-a", assignment, "--out", "remote", "--scheduler", address]) == 0
        assert sorted(worker.poll() or 0 for worker in workers) == [-9, 0]
    assert grades("remote") == grades()
    assert Path("remote/feedback/forks.html").read_text() == Path("out/feedback/forks.html").read_text()
