"""Finds the jars that tests need, and merges those under `classpath` into one jar that a confined JVM may read."""

import hashlib
import io
import re
import tempfile
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from grader import UsageError, _, cache_folder
from grader.languages.java.paths import temporary_folder
from grader.languages.java.seeding import seeded

LEFT_OUT = re.compile(r"META-INF/(?!services/).*|.*module-info\.class|.*/")
"""The entries that are not copied. A manifest would send the JVM to jars outside the sandbox."""

SYSTEM = Path("/usr/share/java")
USUAL = ("junit-platform-console-standalone.jar", "junit4.jar", "assertj-core.jar", "hamcrest.jar", "truth.jar")
IMPORT = re.compile(r"(?m)^\s*import\s+(?:static\s+)?([a-z][\w.]*?)\.(?:[A-Z*])")


def with_dependencies(jar: Path) -> list[Path]:
    """The jar, and those that its manifest names under Class-Path, as Debian's jars do."""
    found = [jar]
    for listed_jar in found:
        try:
            with zipfile.ZipFile(listed_jar) as archive, suppress(KeyError):
                manifest = re.sub(r"\r?\n ", "", archive.read("META-INF/MANIFEST.MF").decode(errors="replace"))
                names = " ".join(re.findall(r"(?m)^Class-Path: (.*)", manifest)).split()
                needed = [listed_jar.parent / unquote(name) for name in names]
                found += [path for path in dict.fromkeys(needed) if path.is_file() and path not in found]
        except zipfile.BadZipFile:
            raise UsageError(_("{file} is not a jar. Download it again.").format(file=listed_jar)) from None
    return found


def merged(jars: tuple[bytes, ...]) -> Path:
    jar = _place(jars, cache_folder("jars"))
    if not jar.is_file():
        with tempfile.TemporaryDirectory(dir=jar.parent) as work:
            _write(jars, Path(work, jar.name)).replace(jar)  # atomic, so graders may race
    return jar


@cache
def _place(jars: tuple[bytes, ...], folder: Path | None) -> Path:
    name = hashlib.sha256(b"".join(jars)).hexdigest()[:20] + "-seeded.jar"
    return (folder.absolute() if folder else temporary_folder()) / name


def _write(jars: tuple[bytes, ...], target: Path) -> Path:
    entries: dict[str, bytes] = {}
    for jar in jars:
        with zipfile.ZipFile(io.BytesIO(jar)) as archive:
            for name in archive.namelist():
                if LEFT_OUT.fullmatch(name):
                    continue
                if name.startswith("META-INF/services/"):
                    entries[name] = entries.get(name, b"") + archive.read(name) + b"\n"
                elif name not in entries:  # as on a class path, the first one counts
                    entries[name] = archive.read(name)
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in entries.items():
            archive.writestr(name, seeded(content) if name.endswith(".class") else content)
    return target


@cache
def class_names(jar: str) -> frozenset[str]:
    with zipfile.ZipFile(jar) as archive:
        return frozenset(
            name[: -len(".class")].replace("/", ".") for name in archive.namelist() if name.endswith(".class")
        )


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
        return {name.rpartition(".")[0] for dependency in jars for name in class_names(str(dependency))}
    return set()
