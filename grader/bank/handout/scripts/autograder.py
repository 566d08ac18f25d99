"""Classroom 50 runs this in a student's checkout. Any exit status but 0 is an error, not a score."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

BUNDLE = Path(__file__).resolve().parent
RESULT, FEEDBACK = Path("result.json"), Path("release-body.md")


def main() -> int:
    for file in (RESULT, FEEDBACK):
        file.unlink(missing_ok=True)
    # Python starts in the bundle: in the checkout, a student's pip.py or yaml.py would be imported unconfined.
    with tempfile.TemporaryDirectory() as libraries:
        os.chmod(libraries, 0o755)
        install = ["install", "-q", "--no-compile", "--target", libraries, "-r", "requirements.txt"]
        subprocess.run([sys.executable, "-m", "pip", *install], cwd=BUNDLE, check=True)
        graded = subprocess.run(
            [sys.executable, "-X", "utf8", "-m", "grader.bank.handout.hosted", BUNDLE, Path.cwd(), "classroom50"],
            cwd=BUNDLE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join([str(BUNDLE / "packages"), libraries])},
            stdout=subprocess.PIPE,
        )
    if graded.returncode == 0:
        RESULT.write_bytes(graded.stdout)
        # Indented, it is a block of code in Markdown, whatever the student's text holds.
        lines = json.loads(graded.stdout)["tests"][0]["output"].splitlines()
        FEEDBACK.write_text("".join(f"    {line}\n" for line in lines), encoding="utf-8")
    return graded.returncode


if __name__ == "__main__":
    sys.exit(main())
