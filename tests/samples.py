"""Prints the score and cause of each sample, for .ci/platforms to compare: `python tests/samples.py .py .java`."""

import sys
from pathlib import Path

from grader.assignment.catalogue import open_exercise
from grader.grading.causes import with_causes
from grader.grading.grade import grade_submission
from grader.model.project import Submission

ROOT = Path(__file__).parents[1]


def samples(suffix):
    """Each file with its assignment."""
    for folder, pattern in (("submissions", "*/*"), ("reference", "*"), ("tests/java_samples", "*")):
        for file in sorted((ROOT / folder).glob(pattern + suffix), key=Path.as_posix):
            name = {"submissions": file.parent.name, "reference": file.stem}.get(folder, "maze")
            if (ROOT / "assignments" / f"{name}.yaml").exists():
                yield file, name


if __name__ == "__main__":
    exercises = {}
    for suffix in sys.argv[1:]:
        for file, name in samples(suffix):
            exercise = exercises[name] = exercises.get(name) or open_exercise(name)
            submission = Submission(file.name, file.read_bytes())
            report = with_causes(exercise, submission, grade_submission(exercise, submission))
            cause = f"{report.findings[0].code} {report.findings[0].line}" if report.findings else "passes"
            print(file.relative_to(ROOT).as_posix(), f"{report.score:g}", cause, flush=True)
