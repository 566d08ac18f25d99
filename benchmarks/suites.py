"""Times `grade submit` on a pytest suite of 20 small tests, beside pytest itself with no plugins.

python benchmarks/suites.py [ROUNDS]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FILES = {
    "calc.py": "def add(a, b):\n    return a + b\n",
    "test_calc.py": "from calc import add\n"
    + "".join(f"def test_{n}():\n    assert add({n}, 1) == {n + 1}\n" for n in range(20)),
    "calc.yaml": "format: 1\ntitle: Add\nkind: tests\nreference: calc.py\ntests: [test_calc.py]\n",
}
COMMANDS = {
    "pytest": ["pytest", "-q"],
    "grade submit": ["grader", "submit", "calc.py", "-a", "calc.yaml", "--html", "calc.html"],
}


def main(rounds: int = 15) -> None:
    seconds: dict[str, list[float]] = {name: [] for name in COMMANDS}
    with tempfile.TemporaryDirectory() as folder:
        for name, text in FILES.items():
            Path(folder, name).write_text(text)
        environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "XDG_CACHE_HOME": f"{folder}/.cache"}
        for _ in range(rounds + 1):
            for name, command in COMMANDS.items():
                start = time.perf_counter()
                subprocess.run(
                    [sys.executable, "-m", *command], cwd=folder, env=environment, check=True, capture_output=True
                )
                seconds[name].append(time.perf_counter() - start)
    medians = {name: statistics.median(times[1:]) for name, times in seconds.items()}
    for name, times in seconds.items():
        print(f"{name}: median {medians[name] * 1000:.0f} ms; first run, with no cache, {times[0] * 1000:.0f} ms")
    print(f"ratio: {medians['grade submit'] / medians['pytest']:.2f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
