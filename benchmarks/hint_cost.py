"""The time that hints add to one wrong file which has no small fix, so that the search spends all that it may.

    python benchmarks/hint_cost.py [NAME ...]

It covers all that follows the score: the small input, the search and the replay. Nothing is warm but what scoring
started. Each figure is of a new process, in CPU seconds with its sandboxes and in wall seconds. It needs Linux.
"""

import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from hints import cpu_seconds, exercise_of, file_name, written

from grader.grading.grade import score_submission
from grader.grading.hints import explain
from grader.model.project import Submission

RIGHT = "def once(xs):\n    return [x for i, x in enumerate(xs) if x not in xs[:i]]\n"
WRONG = """\
def once(xs):
    out = []
    best = 3
    for i in range(len(xs)):
        for j in range(i):
            if xs[i] * 7 % 5 > xs[j] + best:
                best = best * 2 + j
        if best % 3 != 1:
            out.append(xs[i] * best + 11)
    return out[::2]
"""
JAVA = """\
import java.util.*;
public class Work {
    public static int[] once(int[] xs) {
        int[] out = new int[xs.length / 2];
        int best = 3;
        for (int i = 0; i < out.length; i++) {
            for (int j = 0; j < i; j++) {
                if (xs[i] * 7 % 5 > xs[j] + best) best = best * 2 + j;
            }
            out[i] = xs[i] * best + 11;
        }
        return out;
    }
}
"""
INPUTS = [[3, 1, 3, 2], [5, 4, 4, 9, 1], [], [7, 7, 7], [1, 2, 3, 4, 5, 6, 1]]
CALLS = [f"once({xs})" for xs in INPUTS]
FRAME = "    xs = pandas.Series(xs, dtype=int).to_frame('x').sort_index().x.tolist()\n"
HELPER = "\ndef step{0}(x):\n    y = x * {0} + 1\n    if y % 3 > {0}:\n        y -= x\n    return y + step{1}(x) % 2\n"
CHAIN = "".join(HELPER.format(n, n + 1) for n in range(200)) + "\ndef step200(x):\n    return x\n"
SUITE = "from work import once\n" + "".join(
    f"def test_{n}():\n    assert once({xs}) == {list(dict.fromkeys(xs))}\n" for n, xs in enumerate(INPUTS)
)


class Work(NamedTuple):
    source: str
    reference: str = RIGHT
    keys: dict[str, Any] = {}


def with_pandas(source: str) -> str:
    return "import pandas\n" + source.replace("\n", "\n" + FRAME, 1)


def eight(source: str) -> str:
    return "".join(source.replace("once", f"once{n}") for n in range(8))


QUESTIONS = [{"name": f"q{n}", "cases": [{"call": f"once{n}({xs})"} for xs in INPUTS]} for n in range(8)]
WORK = {
    "plain": Work(WRONG),
    "standard-modules": Work("import os, csv, subprocess\n" + WRONG),
    "pandas": Work(with_pandas(WRONG), with_pandas(RIGHT), {"imports": ["pandas"]}),
    "endless": Work(WRONG.replace("for j in range(i):", "j = 0\n        while best != 1:")),
    "blank-lines": Work(WRONG + "\n" * 10_000 + "pass\n"),
    "blank-lines-inside": Work(WRONG.replace("    best = 3\n", "    best = 3\n" + "\n" * 10_000)),
    "hangs": Work(WRONG.replace("best = 3", "best = sum(range(10**12))"), keys={"limits": {"seconds": 1}}),
    "1200-lines": Work(WRONG.replace("best = 3", "best = step0(3)") + CHAIN),
    "eight-questions": Work(eight(WRONG), eight(RIGHT), {"cases": None, "questions": QUESTIONS}),
    "pytest": Work(WRONG, keys={"cases": None, "kind": "tests", "module": "work", "tests": ["../test_once.py"]}),
    "java": Work(JAVA, keys={"types": {"once": {"parameters": {"xs": "int[]"}, "returns": "int[]"}}}),
}


def measure(name: str) -> str:
    work = WORK[name]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "test_once.py").write_text(SUITE)
        exercise = exercise_of(written(Path(folder), "work", work.reference, CALLS, **work.keys))
        submission = Submission(file_name(work.source), work.source.encode())
        report = score_submission(exercise, submission)
        cpu, wall = cpu_seconds(), time.perf_counter()
        explain(exercise, submission, report)
        return f"{name}: {cpu_seconds() - cpu:.2f} CPU seconds, {time.perf_counter() - wall:.2f} wall"


if __name__ == "__main__":
    for chosen in sys.argv[1:] or WORK:
        with ProcessPoolExecutor(1) as fresh:
            print(fresh.submit(measure, chosen).result(), flush=True)
