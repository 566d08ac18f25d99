"""Prints the score and cause of each sample, for .ci/platforms to compare: `python tests/samples.py .py .java`."""

import sys
from pathlib import Path

from grader.assignment.catalogue import open_exercise
from grader.grading.causes import with_causes
from grader.grading.grade import grade_submission
from grader.intake.local import chosen
from grader.model.project import Submission

ROOT = Path(__file__).parents[1]


def samples(suffix):
    """Each file, or folder of a project, with its assignment."""
    for folder, pattern in (("submissions", "*/*"), ("reference", "*"), ("tests/java_samples", "*")):
        for place in sorted((ROOT / folder).glob(pattern), key=Path.as_posix):
            name = {"submissions": place.parent.name, "reference": place.stem}.get(folder, "maze")
            is_project = (ROOT / "reference" / name).is_dir() and not (ROOT / "reference" / f"{name}.py").exists()
            has_suffix = place.suffix == suffix or (is_project and any(place.glob("*" + suffix)))
            if has_suffix and (ROOT / "assignments" / f"{name}.yaml").exists():
                yield place, name


def needs_packages(exercise):
    """The other platforms have only the grader installed. The main suite grades these exercises."""
    checks = (check for question in exercise.questions for _use, check, _options in question.checks)
    return bool(exercise.assignment.imports) or any(check.packages for check in checks)


if __name__ == "__main__":
    exercises = {}
    for suffix in sys.argv[1:]:
        for file, name in samples(suffix):
            exercise = exercises[name] = exercises.get(name) or open_exercise(name)
            if needs_packages(exercise):
                continue
            submission = chosen(exercise, [file])[0] if file.is_dir() else Submission(file.name, file.read_bytes())
            report = with_causes(exercise, submission, grade_submission(exercise, submission))
            cause = f"{report.findings[0].code} {report.findings[0].line}" if report.findings else "passes"
            shown = file / f"*{suffix}" if file.is_dir() else file  # .ci/platforms picks lines by their suffix
            print(shown.relative_to(ROOT).as_posix(), f"{report.score:g}", cause, flush=True)
