"""Finds work that reaches into the harness, or that brings its own copy of the test runner's classes."""

import re
from collections.abc import Collection, Iterable

from grader import Stop
from grader.languages.java.harness_build import SOURCES
from grader.languages.java.project import Source
from grader.languages.java.syntax import without_comments

OUR_PACKAGES = ("grader_harness", "grader_suites")
OUR_CLASSES = "|".join([*(file.stem for file in SOURCES), r"JUnit\d"])
OUR_NAMES = rf"\b({'|'.join(OUR_PACKAGES)})\s*\.\s*(\*|({OUR_CLASSES})\b)"
RUNNERS = r"(org\.(junit|opentest4j|hamcrest|assertj)|junit|jh61b|com\.(gradescope|google\.common\.truth))\."


def tampering(sources: Iterable[Source], libraries: Collection[str] = ()) -> Stop | None:
    """The stop for the first file that does so. `libraries` has the full names of the classes in the suite's jars."""
    for source in sources:
        if "\\u" in source.text or any(package in source.text for package in OUR_PACKAGES):
            code = without_comments(_unescaped(source.text))
            if found := re.search(rf"{OUR_NAMES}|\bpackage\s+({'|'.join(OUR_PACKAGES)})\s*;", code):
                return Stop("tampering", source.offset + 1 + code.count("\n", 0, found.start()))
        names = [f"{package}.{name}" for package, name in source.full_names] if libraries else []
        if any(name in libraries and re.match(RUNNERS, name) for name in names):
            return Stop("tampering", source.offset + 1)
    return None


def _unescaped(text: str) -> str:
    """Returns the text as javac reads it: any letter may be written as `\\u0041`."""
    return re.sub(r"\\\\|\\u+([0-9a-fA-F]{4})", lambda match: chr(int(match[1], 16)) if match[1] else match[0], text)
