"""The plain side of parity.py for Java: `javac`, and then JUnit under `java -ea`."""

import os
import re
import subprocess
from collections import Counter
from pathlib import Path

from grader.languages.java.jdk import find_jdk

SECONDS = 30
"""For the whole run. A program that takes longer is left out."""
OUTCOMES = {"SUCCESSFUL": True, "FAILED": False, "ABORTED": None}


def plain_junit(folder: Path, tests: list[str], jars: list[Path]) -> dict[str, bool | None]:
    """Whether each test passed. A class of tests that does not compile with the files that it needs is not run."""
    files = [file for name in tests for file in (folder / name, *sorted((folder / name).rglob("*.java")))]
    texts = {file: file.read_text(errors="replace") for file in files if file.suffix == ".java"}
    paths = {_class_name(file, text): file.relative_to(folder).as_posix() for file, text in texts.items()}
    runner = "Plain5" if any("org.junit.jupiter" in text for text in texts.values()) else "Plain4"
    listener = Path(__file__).with_name("plain_junit") / f"{runner}.java"
    jdk, class_path = find_jdk(), os.pathsep.join(["classes", ".", *map(str, jars)])
    quick = ["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"]
    javac = [jdk.tool("javac"), *quick, "-encoding", "UTF-8", "-cp", class_path, "-d", "classes", str(listener)]
    if subprocess.run([*javac, *map(str, folder.rglob("*.java"))], cwd=folder, capture_output=True).returncode:
        roots = ["-sourcepath", os.pathsep.join([".", *tests])]
        for file, text in texts.items():
            if subprocess.run([*javac, *roots, str(file)], cwd=folder, capture_output=True).returncode:
                del paths[_class_name(file, text)]
        if not paths:
            return {}
    java = [jdk.tool("java"), "-ea", "-Xmx512m", "-XX:+UseSerialGC", "-Dfile.encoding=UTF-8", "-cp", class_path]
    nowhere = subprocess.DEVNULL
    subprocess.run([*java, runner, *paths], cwd=folder, stdin=nowhere, stdout=nowhere, stderr=nowhere, timeout=SECONDS)
    seen: Counter[str] = Counter()
    outcomes = {}
    for line in (folder / "parity-reports.tsv").read_text("utf-8").splitlines():
        owner, method, outcome = line.split("\t")
        name = f"{paths.get(owner.partition('$')[0])}::{owner.rpartition('.')[2].replace('$', '::')}::{method}"
        seen[name] += 1
        outcomes[name if seen[name] == 1 else f"{name} #{seen[name]}"] = OUTCOMES[outcome]
    return outcomes


def _class_name(file: Path, text: str) -> str:
    package = re.search(r"(?m)^\s*package\s+([\w.]+)", text)
    return f"{package[1]}.{file.stem}" if package else file.stem
