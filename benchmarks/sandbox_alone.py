"""Runs an assignment's cases on some files, with no trace, no judging and no page: the sandbox's share of a class run.

python benchmarks/sandbox_alone.py CORE ASSIGNMENT FILE...
"""

import os
import sys
from pathlib import Path

from grader import Submission
from grader.assignment.exercise import Exercise


def main(core: str, assignment: str, *files: str) -> None:
    os.sched_setaffinity(0, {int(core)})  # as a worker of `grade batch` does
    exercise = Exercise(Path(assignment))
    calls = [(case.call, exercise.kind.budget(exercise.assignment, case, run)) for case, run in exercise.solved_cases]
    for file in files:
        with exercise.session(Submission(file, Path(file).read_bytes())) as session:
            for call, budget in calls:
                if stop := session.run(call, budget, traced=False).stop:
                    sys.exit(f"{file} stopped: {stop}")


if __name__ == "__main__":
    main(*sys.argv[1:])
