"""Times the grading of a correct Java maze against a plain `javac` and `java` on the same file.

    python benchmarks/java.py

Each figure is wall time of whole processes. The single runs take turns, so that drift hits both alike.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from grader.languages.java.jdk import find_jdk

SOURCE = (Path(__file__).parents[1] / "tests" / "java_samples" / "Classic.java").read_text()
GRADE = Path(sys.executable).with_name("grade")
ROUNDS, CLASS, WORKERS = 9, 100, 2


def seconds(folder: Path, *commands: list[object]) -> float:
    start = time.perf_counter()
    for command in commands:
        subprocess.run(list(map(str, command)), cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> int:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or a checkout would be compiled for each run
    jdk = find_jdk()
    plain = [jdk.tool("javac"), "-d", ".", "Maze.java"], [jdk.tool("java"), "course.week2.Maze"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "Maze.java").write_text(SOURCE)
        (folder / "class").mkdir()
        for n in range(CLASS):
            (folder / "class" / f"s{n}.java").write_text(SOURCE.replace("OPEN", f"OPEN_{n}"))
        submit = [GRADE, "submit", "Maze.java"]
        seconds(folder, submit)  # fills the cache
        pairs = [(seconds(folder, *plain), seconds(folder, submit)) for _ in range(ROUNDS)]
        batch = seconds(folder, [GRADE, "batch", "class", "-a", "maze", "--out", "out", "-j", WORKERS])
    base, single = map(statistics.median, zip(*pairs, strict=True))
    rows = [("grade submit", single, 1.0), ("grade batch, each, per worker", batch * WORKERS / CLASS, 0.5)]
    print(f"{'javac + java, JDK ' + jdk.version:32} {base:.2f} s")
    for title, taken, target in rows:
        print(f"{title:32} {taken:.2f} s  {taken / base:.2f} of that (target {target})")
    return int(any(taken / base > target for _title, taken, target in rows))


if __name__ == "__main__":
    sys.exit(main())
