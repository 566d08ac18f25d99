"""The source files of one piece of work, and which of them it really uses."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from grader import Assignment, Language, Listing, Submission
from grader.languages.common.parsing import children
from grader.languages.java.syntax import MEMBERS, TYPES, Unit, name_of, one_line, without_comments

FILE_LINES = 1_000_000
DESCRIPTORS = ("module-info.java", "package-info.java")
"""They declare no class, and everything runs on the class path."""
LOADS_ANY_CLASS = r"""\b(Class\s*\.\s*forName|loadClass)\s*\((?!\s*"[\w.$]*"\s*[,)])|Class::forName|\bServiceLoader\b"""
"""Code that loads a class whose name it does not spell out."""


class FileOutline(NamedTuple):
    package: str
    classes: tuple[str, ...]
    """The top-level ones."""
    declared: frozenset[str]
    """Classes and methods, at any depth."""
    words: frozenset[str]
    """Those in strings too, since a class may be loaded by its name."""


@lru_cache(maxsize=500)
def outline(text: str) -> FileOutline:
    unit, code = Unit(text), without_comments(text)
    package = next((one_line(children(node)[-1]) for node in unit.find("package_declaration") if children(node)), "")
    classes = [name_of(node) for node in children(unit.root) if node.type in TYPES]
    if unit.misread and not classes:
        classes = re.findall(r"\b(?:class|interface|enum|record)\s+([\w$]+)", code)[:1]
    declared = frozenset([*classes, *map(name_of, unit.find(*TYPES, *MEMBERS))])
    return FileOutline(package, tuple(classes), declared, frozenset(re.findall(r"[\w$]+", code)))


class Source(NamedTuple):
    path: str
    text: str
    offset: int
    """What is added to its line numbers. No two files have the same."""

    @property
    def outline(self) -> FileOutline:
        return outline(self.text)

    @property
    def stem(self) -> str:
        return PurePosixPath(self.path).stem

    @property
    def full_names(self) -> set[tuple[str, str]]:
        return {(self.outline.package, name) for name in self.outline.classes}

    def parse(self) -> Unit:
        return Unit(self.text, self.path, self.offset)


Sources = tuple[Source, ...]


class Project(NamedTuple):
    own: Sources
    """The student's files, the main one first."""
    given: Sources
    end: int
    """The offset from which files are not the student's."""
    work: tuple[str, ...] = ()
    """The paths of the files that the student has to write."""
    tests: Sources = ()
    group: int = 0
    """For a variant, a number that it shares with the other variants of the same work."""

    @classmethod
    def of(
        cls, language: Language, submission: Submission, assignment: Assignment, suite: Mapping[str, bytes] = {}
    ) -> "Project":
        listing = language.listing(submission)
        given, tests = (
            {path: language.text(data) for path, data in files.items() if path.endswith(".java")}
            for files in (assignment.helper_files(), suite)
        )
        theirs = _numbered([*given.items(), *(test for test in tests.items() if test[0] not in given)], listing.end)
        return cls(
            own_sources(listing),
            tuple(source for source in theirs if source.path in given),
            listing.end,
            tuple(path for path in assignment.work if path.endswith(".java") and not path.endswith(DESCRIPTORS)),
            tuple(source for source in theirs if source.path not in given),
        )

    def find(self, path: str) -> Source | None:
        """The file that stands for a path of the reference: the one there, or else one that has its class."""
        sources = (*self.own, *self.given)
        name = PurePosixPath(path).stem
        holders = (source for source in sources if name in source.outline.classes)
        return next((source for source in sources if source.path == path), None) or next(holders, None)

    @property
    def absent(self) -> list[str]:
        return [path for path in self.work if not self.find(path)]

    def in_use(self, wanted: Collection[str] = ()) -> "Project":
        """Drops the student's files that nothing needs, such as old drafts. `wanted` names methods and classes."""
        required = [source for source in map(self.find, self.work) if source in self.own]
        users = (*self.given, *self.tests)
        own = reachable(self.own, filter(None, required), users, wanted)
        if len(own) < len(self.own) and any(re.search(LOADS_ANY_CLASS, source.text) for source in (*own, *users)):
            rest = sorted(self.own, key=lambda source: _oddness(source, self.own[0]))
            theirs = {name for source in users for name in source.full_names}
            own = reachable(
                self.own, [*own, *(source for source in rest if not source.full_names & theirs)], users, wanted
            )
        return self._replace(own=own)


def _numbered(files: Iterable[tuple[str, str]], first: int) -> Sources:
    sources = (Source(path, text, first + index * FILE_LINES) for index, (path, text) in enumerate(files))
    return tuple(source for source in sources if not (source.offset and source.path.endswith(DESCRIPTORS)))


def own_sources(listing: Listing) -> Sources:
    return _numbered(listing.files.items(), 0)


def reachable(own: Sources, roots: Iterable[Source], users: Sequence[Source], wanted: Collection[str]) -> Sources:
    """The first file and the roots, with the files whose classes they or the `users` name, as javac would find them.

    A file is also taken if it is the first to declare one of the `wanted` names.
    """
    if len(own) == 1:
        return own
    found: list[Source] = []

    def take(source: Source) -> None:
        if source not in found and not any(source.full_names & other.full_names for other in found):
            found.append(source)

    for source in (own[0], *roots):
        take(source)
    ranked = sorted(own, key=lambda source: _oddness(source, own[0]))
    pending, followed = list(users), 0
    while True:
        pending, followed = pending + found[followed:], len(found)
        if pending:
            for source in _named_by(pending.pop(), ranked):
                take(source)
            continue
        lacking = set(wanted).difference(*(source.outline.declared for source in (*found, *users)))
        for source in ranked:
            if lacking & source.outline.declared and len(found) == followed:
                take(source)
        if len(found) == followed:
            return tuple(source for source in own if source in found)


def _oddness(source: Source, main: Source) -> tuple[bool, bool, bool, int]:
    """Ranks a file by how unlikely it is to be the real one.

    Of two files with one class, the real one is likelier to have its name, and to lie where its package says.
    """
    folder = PurePosixPath(source.path).parent
    is_in_place = folder.as_posix().endswith(source.outline.package.replace(".", "/"))
    is_beside = folder == PurePosixPath(main.path).parent
    return source.stem not in source.outline.classes, not is_in_place, not is_beside, len(folder.parts)


def _named_by(user: Source, sources: Sequence[Source]) -> Iterable[Source]:
    holders: dict[str, list[Source]] = {}
    for source in sources:
        for name in user.outline.words.intersection(source.outline.classes).difference(user.outline.classes):
            holders.setdefault(name, []).append(source)
    for _name, candidates in sorted(holders.items()):
        # With none in sight, the student's editor may have chosen another package than the user expects.
        yield from [source for source in candidates if sees(user, source.outline.package)] or candidates[:1]


def sees(user: Source, package: str) -> bool:
    """Whether a file is in this package, or names it."""
    named = rf"(?<![\w.]){re.escape(package)}\.[A-Z*]"
    return user.outline.package == package or bool(package and re.search(named, user.text))
