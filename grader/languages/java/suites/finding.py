"""Finds the jars that some code imports from, for `grade bank new`."""

import re
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from grader.languages.java.suites.jars import class_names, with_dependencies

SYSTEM = Path("/usr/share/java")
USUAL = ("junit-platform-console-standalone.jar", "junit4.jar", "assertj-core.jar", "hamcrest.jar", "truth.jar")
IMPORT = re.compile(r"(?m)^\s*import\s+(?:static\s+)?([a-z][\w.]*?)\.(?:[A-Z*])")


def find_jars(code: str, near: Sequence[Path]) -> tuple[list[Path], list[str]]:
    """The jars among `near`, and the system's for the packages that those lack. Then the packages that none has."""
    own = set(re.findall(r"(?m)^\s*package\s+([\w.]+)", code))
    wanted = {package for package in IMPORT.findall(code) if not re.match(r"(javax?|jdk|sun)\.", package)} - own
    jars = [jar for jar in near if _packages(jar)]
    wanted = wanted.difference(*map(_packages, jars))
    is_jupiter = any(package.startswith("org.junit.jupiter") for package in wanted)
    for jar in (SYSTEM / name for name in USUAL[not is_jupiter :]):
        if wanted & (packages := _packages(jar)):
            jars.append(jar)
            wanted -= packages
    return jars, sorted(wanted)


def _packages(jar: Path) -> set[str]:
    with suppress(OSError, zipfile.BadZipFile):
        jars = with_dependencies(jar) if zipfile.is_zipfile(jar) else ()
        return {name.rpartition(".")[0] for each in jars for name in class_names(str(each))}
    return set()
