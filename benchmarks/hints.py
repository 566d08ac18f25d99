"""How often the hint is right, and what it costs. docs/about/measurements.md has the method.

python benchmarks/hints.py bank | algorithms | first-course | second-term | misconceptions
python benchmarks/hints.py refactory FOLDER | introclass FOLDER | humaneval FILE
"""

import argparse
import ast
import json
import os
import random
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from difflib import ndiff
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from grader.assignment.catalogue import open_exercise
from grader.errors import AssignmentError
from grader.explain.changes import changed_lines, hunks
from grader.explain.lessons import WRONG_METHOD
from grader.grading import repair
from grader.grading.grade import grade_submission
from grader.grading.hints import with_hints
from grader.model.project import Submission

MISTAKE = re.compile("«(.*?)¦(.*?)(?:¦(.*?))?»", re.DOTALL)
MISTAKES = Path(__file__).parent / "mistakes"
CLASSMATES = 50
exercise_of = cache(open_exercise)


class Sample(NamedTuple):
    label: str
    assignment: str
    source: str
    lines: set[int] = set()
    """Any of these is the right line."""
    cause: str = ""
    path: str = ""
    """In a project: the file that `source` is."""
    others: dict[str, str] = {}
    classmates: tuple[Submission, ...] = ()

    def submission(self, source: str) -> Submission:
        files = {path: text.encode() for path, text in (self.others | {self.path or file_name(source): source}).items()}
        main = next(iter(files))
        return Submission(main, files.pop(main), files)


def file_name(source: str, stem: str = "work") -> str:
    java = re.search(r"public class (\w+)", source)
    return f"{java[1]}.java" if java else f"{stem}.py"


def written(folder: Path, name: str, reference: str | dict[str, str], calls: list[str], **keys: Any) -> str:
    home = folder / name
    (home / "solution").mkdir(parents=True)
    files = {file_name(reference, name): reference} if isinstance(reference, str) else reference
    for path, text in files.items():
        (home / "solution" / path).write_text(text, "utf-8")
    solution = f"solution/{next(iter(files))}" if isinstance(reference, str) else "solution"
    cases = [{"call": call} for call in calls]
    data = {"format": 1, "kind": "function", "title": name, "reference": solution, "cases": cases, **keys}
    (home / f"{name}.yaml").write_text(yaml.safe_dump({key: it for key, it in data.items() if it is not None}), "utf-8")
    return str(home / f"{name}.yaml")


def differing(wrong: str, right: str) -> set[int]:
    """For a missing statement, the lines on both sides of the gap."""
    found = hunks(wrong.split("\n"), right.split("\n"))
    return {line for _tag, start, end, *_new in found for line in range(start + 1, end + 1) or (start, start + 1)}


def planted(name: str, folder: Path) -> Iterator[Sample]:
    entries = yaml.safe_load((MISTAKES / f"{name}.yaml").read_text("utf-8"))
    for number, entry in enumerate(entries):
        keys = entry.get("task", {}) | ({"forbid": entry["forbid"]} if "forbid" in entry else {})
        assignment = entry.get("assignment") or written(
            folder, f"task{number}", entry["reference"], entry.get("calls", []), **keys
        )
        for program in entry["programs"]:
            files = program if isinstance(program, dict) else {"": program}
            sound = {path: MISTAKE.sub(r"\1", text) for path, text in files.items()}
            for path, mistake in ((path, found) for path, text in files.items() for found in MISTAKE.finditer(text)):
                before, after = files[path][: mistake.start()], files[path][mistake.end() :]
                wrong = MISTAKE.sub(
                    r"\1", before + mistake[2] + after if mistake[2] else before.rstrip(" ") + after[1:]
                )
                label = f"{Path(assignment).stem} {' '.join(mistake[0].split())}"
                lines = differing(wrong, sound[path])
                yield Sample(label, assignment, wrong, lines, mistake[3], path, sound if path else {})


def refactory(data: Path, folder: Path) -> Iterator[Sample]:
    for name in ("question_1", "question_3"):
        code = data / name / "code"
        calls = [file.read_text().strip() for file in sorted((data / name / "ans").glob("input_*"))]
        assignment = written(
            folder, name, (code / "reference" / "reference.py").read_text(), list(dict.fromkeys(calls))
        )
        correct = random.Random(1).sample(sorted((code / "correct").glob("*.py")), CLASSMATES)
        classmates = tuple(Submission("work.py", file.read_bytes()) for file in correct)
        for file in sorted((code / "wrong").glob("*.py")):
            yield Sample(file.name, assignment, file.read_text("utf-8"), classmates=classmates)


def introclass(data: Path, folder: Path) -> Iterator[Sample]:
    """Each program is run whole, on the inputs of the reference's two test suites."""
    for name in ("median", "digits"):
        [reference] = (data / name).glob("ref/*/src/main/java/*/*.java")
        tests = "".join(file.read_text() for file in sorted((data / name).glob("ref/*/src/test/java/*/*.java")))
        cases = [{"stdin": text} for text in dict.fromkeys(re.findall(r'Scanner ?\("(.*?)"', tests))]
        assignment = written(folder, name, reference.read_text(), [], kind="program", whitespace="any", cases=cases)
        for file in sorted((data / name).glob("*/0*/src/main/java/*/*.java")):
            yield Sample(file.stem, assignment, file.read_text())


def humaneval(file: Path, folder: Path) -> Iterator[Sample]:
    for task in map(json.loads, file.read_text("utf-8").splitlines()):
        name, calls = task["entry_point"], []
        for node in ast.walk(ast.parse(task["test"])):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == name:
                with suppress(ValueError):
                    calls.append(f"{name}({', '.join(repr(ast.literal_eval(each)) for each in node.args)})")
        right, wrong = (task["declaration"] + task[key] for key in ("canonical_solution", "buggy_solution"))
        label = task["task_id"].replace("/", "")
        yield Sample(label, written(folder, label, right, list(dict.fromkeys(calls))), wrong, differing(wrong, right))


def cpu_seconds(process: str = "self") -> float:
    """Of a process and all that it started, as Linux counts them."""
    with suppress(OSError):
        ticks = sum(map(int, Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11:15]))
        children = " ".join(file.read_text() for file in Path(f"/proc/{process}/task").glob("*/children"))
        return ticks / os.sysconf("SC_CLK_TCK") + sum(map(cpu_seconds, children.split()))
    return 0


def measure(sample: Sample, counts: Counter[str], verbose: bool) -> None:
    exercise = exercise_of(sample.assignment)
    submission = sample.submission(sample.source)
    started = cpu_seconds()
    report = grade_submission(exercise, submission)
    if all(result.passed for result in report.results):
        counts["left out: passes every case"] += 1
        return
    root = with_hints(exercise, submission, report, sample.classmates).findings[0]
    counts["milliseconds"] += round(1000 * (cpu_seconds() - started))
    fixed = root.fix and root.fix.source
    right = root.line in sample.lines and sample.path in ("", root.file)
    outcome = {
        "wrong programs": True,
        "fixed in at most four lines": fixed
        and changed_lines(sample.source.rstrip() + "\n", fixed.rstrip() + "\n") <= 4,
        "fix fails afresh": fixed and not grade_submission(exercise, sample.submission(fixed)).passed,
        "told that the method is wrong": root.title == WRONG_METHOD.title,
        "right line": right,
        "wrong line": sample.lines and root.line and not right,
        "right cause": root.code == sample.cause,
    }
    counts.update({name: int(bool(holds)) for name, holds in outcome.items()})
    if verbose:
        marks = [name for name, holds in list(outcome.items())[1:] if holds]
        print(sample.label, "|", root.code, root.line, root.fix and root.fix.summary, marks)
        rows = ndiff(sample.source.rstrip().splitlines(), (fixed or sample.source).rstrip().splitlines())
        print(*(row for row in rows if row[2:].strip() and row[0] != "?"), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    own = sorted(file.stem for file in MISTAKES.glob("*.yaml"))
    parser.add_argument("set", choices=[*own, "refactory", "introclass", "humaneval"])
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--half", choices=["tuning", "held-out"], help="the even or the odd programs")
    parser.add_argument("--sample", type=int, help="a seeded sample of this many")
    parser.add_argument("--general", action="store_true", help="use no text of the reference, as a student copy must")
    parser.add_argument("--in-a-class", action="store_true", help=f"with {CLASSMATES} correct programs to learn from")
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    os.environ["GRADE_DEBUG"] = "1"
    if options.general:
        vars(repair).update(references=lambda *_: {}, correct_files=lambda *_: [], held_out_inputs=lambda *_: [])
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as temporary:
        outside = {"refactory": refactory, "introclass": introclass, "humaneval": humaneval}.get(options.set)
        samples = list(outside(options.data, Path(temporary)) if outside else planted(options.set, Path(temporary)))
        samples = samples[options.half == "held-out" :: 2] if options.half else samples
        for sample in random.Random(1).sample(samples, options.sample) if options.sample else samples:
            try:
                measure(sample if options.in_a_class else sample._replace(classmates=()), counts, options.verbose)
            except AssignmentError:
                counts["left out: no literal calls"] += 1
    total = counts.pop("wrong programs")
    print(f"{total} wrong programs, {counts.pop('milliseconds') / total / 1000:.2f} CPU seconds each")
    for name, count in counts.items():
        if count or name not in ("right line", "wrong line", "right cause"):  # not every set has these labels
            print(f"{name}: {count}" + ("" if name.startswith("left out") else f" ({count / total:.0%})"))
    if shown := counts["right line"] + counts["wrong line"]:
        print(f"of {shown} lines shown, wrong: {counts['wrong line'] / shown:.1%} (target: at most 3%)")
        print(f"of all mistakes, with the right line: {counts['right line'] / total:.1%} (target: at least 85%)")


if __name__ == "__main__":
    main()
