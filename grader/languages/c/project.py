"""The files of a submission, and which of them are compiled together."""

import os
import posixpath
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from grader import Assignment, Language, Submission, UsageError
from grader.languages.c import chance, names

MOST_COMPANIONS = 100


class Source(Struct, frozen=True):
    path: str
    text: str
    offset: int
    """What to add to a line to get its number in the listing. Given files are past the listing's end."""


class Project(Struct, frozen=True):
    sources: tuple[Source, ...]
    """The main file first. An instructor's file takes the place of the student's copy."""
    given_offset: int
    start: str = ""
    """The file with the program's `main`, if the assignment names it."""

    @staticmethod
    def of(language: Language, submission: Submission, assignment: Assignment) -> "Project":
        listing, helpers = language.listing(submission), assignment.helper_files()
        given = {path: language.text(data) for path, data in helpers.items() if path.endswith(language.suffixes)}
        own = {path: text for path, text in listing.files.items() if path == listing.main or path not in given}
        sources = [Source(path, _plain(text), listing.offsets[path]) for path, text in own.items()]
        sources += [Source(path, _plain(text), listing.end) for path, text in given.items() if path not in own]
        return Project(tuple(sources), listing.end, assignment.main)

    @property
    def draws(self) -> bool:
        return any(chance.is_used(source.text) for source in self.sources)

    def find(self, path: str) -> Source | None:
        return next((source for source in self.sources if source.path == posixpath.normpath(path)), None)

    def included_by(self, first: Source) -> list[Source]:
        """The file itself, and all of ours that it leads to."""
        found = [first]
        for source in found:
            for name in names.includes(source.text):
                folders = (posixpath.dirname(source.path), *self.header_folders)
                header = next(filter(None, (self.find(posixpath.join(folder, name)) for folder in folders)), None)
                found += [header] if header and header not in found else []
        return found

    @property
    def header_folders(self) -> list[str]:
        headers = (source.path for source in self.sources if source.path.endswith(".h"))
        return list(dict.fromkeys(["", *map(posixpath.dirname, headers)]))

    def units(self, wanted: Collection[str]) -> list[Source]:
        """The files to compile: first the one that defines a wanted function, then those that it needs.

        So an old draft or a test program in the same folder clashes with nothing.
        """
        if len(self.sources) == 1:
            return list(self.sources)
        reached = {source: self.included_by(source) for source in self.sources}
        inner = {other for others in reached.values() for other in others[1:]}
        units = [source for source in self.sources if source not in inner and not source.path.endswith(".h")]
        units = sorted(units, key=lambda unit: self.start not in (unit.path, unit.path[:-2])) or [self.sources[0]]
        text = {unit: "\n".join(source.text for source in reached[unit]) for unit in units}
        defined = {unit: _exported(text[unit]) for unit in units}
        chosen = [next((unit for unit in units if names.functions(text[unit]) & set(wanted)), units[0])]
        while True:
            known = set().union(*(defined[unit] for unit in chosen))
            lacking = set().union(*(names.words(text[unit]) for unit in chosen)) - known
            fitting = (unit for unit in units if defined[unit] & lacking and not defined[unit] & known)
            if not (unit := next(fitting, None)):
                return chosen
            chosen.append(unit)


def _plain(text: str) -> str:
    text = re.sub(r"\r\n?", "\n", text).removeprefix("\ufeff").removesuffix("\n") + "\n"
    if not chance.is_used(text):
        return text
    from grader.languages.c.ranges import with_ranges  # it needs the parser, which is slow to load

    return with_ranges(text)


def _exported(text: str) -> set[str]:
    """The functions and variables that other files can link with."""
    from grader.languages.c.syntax import parse

    unit = parse(text)
    found = {name for name, function in unit.functions.items() if not function.is_static}
    found |= {variable.name for variable in unit.globals if not variable.storage}
    return found | names.functions(text) - set(unit.functions)


def companions(file: Path, source: str, language: Language) -> dict[str, bytes]:
    """The headers that a file leads to, and the sources beside them or it that define what it uses."""
    found: dict[str, bytes] = {}
    texts = {file.name: source}

    def take(path: str, needed: set[str] | None = None) -> bool:
        place = file.parent / path
        if path in texts or len(found) >= MOST_COMPANIONS or place.is_symlink() or not os.path.isfile(place):
            return False
        with suppress(UsageError):
            data = language.read_source(place)
            defined = names.functions(text := language.text(data))
            if needed is None or (defined & needed and "main" not in defined):
                found[path], texts[path] = data, text
        return path in found

    done: set[str] = set()
    while pending := [path for path in texts if path not in done]:
        for path in pending:
            done.add(path)
            for name in names.includes(texts[path]):
                header = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
                is_near = not header.startswith(("/", "../../")) and header.endswith(language.suffixes)
                if is_near and take(header):
                    take(header[:-1] + "c")
        code = names.bare("\n".join(texts.values()))
        declared = set(re.findall(r"\w[\s*]+(\w+)\s*\([^(){};]*\)\s*;", re.sub(r"\b(return|else)\b", "", code)))
        if lacking := declared - names.functions(code):
            any(take(other.name, lacking) for other in sorted(file.parent.glob("*.c"))[:MOST_COMPANIONS])
    return found
