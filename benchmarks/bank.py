"""Times `grade bank check` beside another version's, on the bundled exercises that both have.

    git worktree add ../old 22b9860 && python -m venv ../old/.venv && ../old/.venv/bin/pip install ../old pytest
    python benchmarks/bank.py ../old ../old/.venv

Each version checks its own copy of those exercises, with its own samples. Figures are medians of wall time.
"""

import argparse
import os
import shutil
import tempfile
from functools import partial
from pathlib import Path

from peers import GRADE, ROOT, medians, run, show


def exercises(clone: Path) -> set[str]:
    return {file.name for file in clone.glob("assignments/*.yaml")}


def copy_bank(clone: Path, wanted: set[str], place: Path) -> Path:
    for folder in ("assignments", "reference", "submissions"):
        shutil.copytree(clone / folder, place / folder)
    for name in exercises(clone) - wanted:
        (place / "assignments" / name).unlink()
    return place


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clone", type=Path, help="the other version's source")
    parser.add_argument("venv", type=Path, help="a virtual environment in which it is installed")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or a checkout would be compiled for each run
    shared = exercises(ROOT) & exercises(options.clone)
    versions = {"this version": (GRADE, ROOT), "the other": (options.venv.resolve() / "bin/grade", options.clone)}
    with tempfile.TemporaryDirectory() as temporary:
        jobs = {
            name: partial(run, [grade, "bank", "check"], copy_bank(clone, shared, Path(temporary, name)))
            for name, (grade, clone) in versions.items()
        }
        show(f"bank check of {len(shared)} exercises", medians(jobs, options.rounds), "the other")


if __name__ == "__main__":
    main()
