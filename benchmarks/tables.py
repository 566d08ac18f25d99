"""Times the grading of five pandas cases against one plain run of the same file.

    python benchmarks/tables.py

Each figure is wall time of whole processes. The runs take turns, so that drift hits both alike.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SOURCE = """\
import pandas as pd


def totals(rows):
    return pd.DataFrame(rows, columns=["city", "mm"]).groupby("city").sum().reset_index()


if __name__ == "__main__":
    print(totals([["Seoul", 47], ["Busan", 87]]))
"""
ASSIGNMENT = "format: 1\ntitle: Totals\nkind: function\nreference: reference.py\nimports: [pandas]\ncases:\n"
CASE = '  - call: totals([["Seoul", {}], ["Busan", 87], ["Seoul", 65]])\n'
GRADE = Path(sys.executable).with_name("grade")
ROUNDS = 15


def seconds(folder: Path, *command: object) -> float:
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> int:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or a checkout would be compiled for each run
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "reference.py").write_text(SOURCE)
        (folder / "work.py").write_text(SOURCE)
        (folder / "totals.yaml").write_text(ASSIGNMENT + "".join(map(CASE.format, range(5))))
        commands = [sys.executable, "work.py"], [GRADE, "submit", "work.py", "-a", "totals.yaml"]
        rounds = [[seconds(folder, *command) for command in commands] for _round in range(ROUNDS + 1)]
    plain, graded = map(statistics.median, zip(*rounds[1:], strict=True))
    print(f"python work.py  {plain:.2f} s")
    print(f"grade submit    {graded:.2f} s, {graded / plain:.2f} times; the first time {rounds[0][1]:.2f} s")
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
