"""Our wheel and the example plugin's. Each is built once for all the tests, because pip is slow."""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from helpers import ROOT


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Wheels:
    def __init__(self, folder):
        self._folder = folder

    def ours(self):
        """From a git URL, as `pip install` builds it."""
        return self._built("ours", _git_url)

    def example(self):
        return self._built("example", lambda _work: ROOT / "examples" / "depth-plugin")

    def _built(self, name, source):
        kept = self._folder / f"wheel-{name}"
        if not any(kept.glob("*.whl")):
            kept.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._folder) as work:
                run(sys.executable, "-m", "pip", "wheel", "--no-deps", source(Path(work)), "-w", work)
                [wheel] = Path(work).glob("*.whl")
                os.replace(wheel, kept / wheel.name)  # another process sees all of it or none
        return next(kept.glob("*.whl"))


def _git_url(folder):
    repository = shutil.copytree(ROOT, folder / "repository", ignore=shutil.ignore_patterns(".*", "__pycache__"))
    for step in (["init"], ["add", "."], ["-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-m", "t"]):
        run("git", *step, cwd=repository)
    return f"git+{repository.as_uri()}"


def unpack(site, *wheels):
    """All that `pip install --target` does for a wheel of plain Python."""
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(site)
