"""Compiles the classes that talk to JUnit. They need the assignment's own jars, so they are cached beside those."""

import hashlib
import re
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec

from grader import GraderFault, Stop
from grader.languages.java.compiler import warm_compiler
from grader.languages.java.jdk import Jdk

DRIVERS = {"JUnit4": r"\borg\.junit\.(?!jupiter|platform)|\bjunit\.framework\b", "JUnit5": r"\borg\.junit\.jupiter\b"}
ClassFiles = list[tuple[str, str, str]]


def drivers_for(tests: str) -> list[str]:
    return [name for name, pattern in DRIVERS.items() if re.search(pattern, tests)]


@cache
def driver_classes(jdk: Jdk, name: str) -> ClassFiles | Stop:
    """Each class's name, bytes and file, or a stop if the jars lack that version of JUnit."""
    source, jar = Path(__file__).with_name(f"{name}.java").read_text("utf-8"), Path(jdk.libraries[0])
    interface = Path(__file__).parents[1].joinpath("harness", "Driver.java").read_text("utf-8")
    key = hashlib.sha256(f"{jdk.version}{source}{interface}".encode()).hexdigest()[:20]
    place = jar.with_name(f"{jar.stem}-{key}.json")
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(place.read_bytes(), type=ClassFiles)
    run = warm_compiler(jdk).compile({f"{name}.java": source})
    if run.stop:
        raise GraderFault(f"The Java compiler could not build the driver for {name}. Try again.")
    classes, errors = run.value
    if errors:
        return Stop("exception", error="CompileError", message=" ".join(errors[0][2].split())[:300])
    with suppress(OSError), tempfile.TemporaryDirectory(dir=jar.parent) as work:
        Path(work, place.name).write_bytes(msgspec.json.encode(classes))
        Path(work, place.name).replace(place)  # atomic, so graders may race
    return msgspec.convert(classes, ClassFiles)
