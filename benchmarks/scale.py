"""Time and the coordinator's peak memory for classes of distinct correct submissions, each from an empty store.

    python benchmarks/scale.py [-j WORKERS] [--rounds 3] [SIZE ...]

Each time is a median. The sizes take turns, so that drift hits all alike.
"""

import argparse
import csv
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

REFERENCE = (Path(__file__).parents[1] / "reference" / "maze.py").read_text()
# The peak is asked for inside the process, because a parent's figure would include the workers'.
MEASURED = """
import resource, sys
from grader.__main__ import start
status = start()
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10)))
sys.exit(status)
"""


def measure(size: int, workers: int) -> tuple[float, float]:
    """Seconds and megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        download, out = Path(folder, "submissions.zip"), Path(folder, "out")
        with zipfile.ZipFile(download, "w", zipfile.ZIP_DEFLATED) as archive:
            for n in range(1, size + 1):
                archive.writestr(f"student_{n}_{900_000 + n}_maze.py", f"{REFERENCE}\nSTUDENT = {n}\n")
        command = [sys.executable, "-c", MEASURED, "batch", download, "-a", "maze", "--out", out, "-j", str(workers)]
        started = time.perf_counter()
        said = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
        seconds = time.perf_counter() - started
        with (out / "grades.csv").open(encoding="utf-8-sig") as stream:
            assert [row["score"] for row in csv.DictReader(stream)] == ["100"] * size
        assert f"Graded now: {size}." in said
    return seconds, float(said.splitlines()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[1_000, 10_000], metavar="SIZE")
    parser.add_argument("-j", "--workers", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    rounds = [[measure(size, options.workers) for size in options.sizes] for _ in range(options.rounds)]
    print("submissions   seconds   against the first   coordinator MB   each run")
    first = None
    for size, runs in zip(options.sizes, zip(*rounds, strict=True), strict=True):
        times, peaks = zip(*runs, strict=True)
        seconds = statistics.median(times)
        first = first or seconds
        each = " ".join(f"{one:.1f}" for one in times)
        print(f"{size:>11,} {seconds:>9.1f} {seconds / first:>18.1f}x {max(peaks):>16.0f}   {each}")


if __name__ == "__main__":
    main()
