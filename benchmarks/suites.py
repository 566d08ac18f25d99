"""Times a pytest suite of 20 small tests through `grade`, beside pytest itself with no plugins.

    python benchmarks/suites.py [--rounds 15] [--class-size 200]

For a class, pytest is started once for each student, and both use two workers.
"""

import argparse
import os
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from peers import GRADE, WORKERS, medians, run, show

CLASS_ROUNDS = 3
SOURCE = "def add(a, b):\n    return a + b\n"
TESTS = "from calc import add\n" + "".join(f"def test_{n}():\n    assert add({n}, 1) == {n + 1}\n" for n in range(20))
ASSIGNMENT = "format: 1\ntitle: Add\nkind: tests\nreference: calc.py\ntests: [test_calc.py]\n"


def write(folder: Path, files: dict[str, str]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--class-size", type=int, default=200)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or a checkout would be compiled for each run
        os.environ.update(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", XDG_CACHE_HOME=f"{folder}/cache")
        one = write(folder / "one", {"calc.py": SOURCE, "test_calc.py": TESTS, "calc.yaml": ASSIGNMENT})
        flags = ["-a", one / "calc.yaml", "--require-sandbox"]
        pytest = partial(run, [sys.executable, "-m", "pytest", "-q"])
        jobs = {"grade": partial(run, [GRADE, "submit", "calc.py", *flags], one), "pytest": partial(pytest, one)}

        def first_time() -> None:
            shutil.rmtree(folder / "cache", ignore_errors=True)
            jobs["grade"]()

        show("One file, with an empty cache", medians(jobs | {"grade": first_time}, options.rounds), "pytest")
        show("One file", medians(jobs, options.rounds), "pytest")

        sources = {f"student{n}": f"{SOURCE}STUDENT = {n}\n" for n in range(options.class_size)}
        write(folder / "class", {f"{name}.py": source for name, source in sources.items()})

        def our_class() -> None:
            shutil.rmtree(folder / "out", ignore_errors=True)
            run([GRADE, "batch", "class", *flags, "--out", "out", "-j", str(WORKERS)], folder)

        def their_student(source: str) -> None:
            with tempfile.TemporaryDirectory() as own:
                pytest(write(Path(own), {"calc.py": source, "test_calc.py": TESTS}))

        def their_class() -> None:
            with ThreadPoolExecutor(WORKERS) as pool:
                list(pool.map(their_student, sources.values()))

        if sources:
            times = medians({"grade": our_class, "pytest": their_class}, CLASS_ROUNDS)
            show(f"{len(sources)} correct files, {WORKERS} workers", times, "pytest")


if __name__ == "__main__":
    main()
