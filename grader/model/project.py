"""A student's files, and one numbering for the lines of them all.

Line n of the k-th file after the main one has the number k * FILE_LINES + n. So one integer says where something
happened, in a trace or a stop, and a change in one file moves no line of another.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import PurePath

from msgspec import Struct
from msgspec.structs import replace

FILE_LINES = 1_000_000
"""More than a source file has room for."""


class Submission(Struct, frozen=True):
    """A student's work: `Submission("gcd.py", b"def gcd(m, n): ...")`."""

    name: str
    """The main file as the student would type it. Its suffix picks the language."""
    source: bytes
    files: dict[str, bytes] = {}
    """The other files by their paths inside the project, with `/`."""
    path: str = ""
    """The main file's path inside the project, if that is not its own name."""
    documents: dict[str, bytes] = {}
    """Written answers by their paths. They are for the marker, and no part of what is graded."""
    set_aside: dict[str, bytes] = {}
    """The student's edited copies of given files. They are not run, but an edit may yet make one part of the work."""

    @property
    def main(self) -> str:
        """The main file's path inside the project."""
        path = self.path or PurePath(self.name).name
        return path.encode(errors="surrogateescape").decode(errors="replace")  # UTF-8, whatever the locale says

    @property
    def project(self) -> dict[str, bytes]:
        """All the files by path: the main one, and then the others in order."""
        return {self.main: self.source} | {path: data for path, data in sorted(self.files.items()) if path != self.main}

    def with_file(self, path: str, data: bytes) -> "Submission":
        """The same work with one file changed or added."""
        return replace(self, source=data) if path == self.main else replace(self, files=self.files | {path: data})


class Listing(Struct, frozen=True, dict=True):
    """The student's source files, with their lines numbered through: `Listing({"gcd.py": text}).text(3)`."""

    files: dict[str, str] = {}
    """The text of each by its path, the main one first."""

    @cached_property
    def offsets(self) -> dict[str, int]:
        """What to add to a line of each file to get its number."""
        return {path: index * FILE_LINES for index, path in enumerate(self.files)}

    @property
    def end(self) -> int:
        """The first offset that is free for code that is not the student's."""
        return len(self.files) * FILE_LINES

    @property
    def main(self) -> str:
        return next(iter(self.files), "")

    @cached_property
    def _lines(self) -> list[tuple[str, list[str]]]:
        return [(path, source_lines(text)) for path, text in self.files.items()]

    def place(self, number: int | None) -> tuple[str, int] | None:
        """The file and the line in it, or None for a number that is in none of the student's files."""
        index, line = divmod(number or 0, FILE_LINES)
        if not 0 <= index < len(self._lines):
            return None
        path, lines = self._lines[index]
        return (path, line) if 1 <= line <= len(lines) else None

    def number(self, path: str, line: int) -> int:
        """The reverse of `place`. An empty path is the main file."""
        return self.offsets.get(path, self.end if path else 0) + line

    def text(self, number: int | None) -> str:
        """The line with this number. Empty if there is none."""
        return self._lines[number // FILE_LINES][1][number % FILE_LINES - 1] if number and number in self else ""

    def files_of(self, numbers: Iterable[int | None]) -> set[str]:
        """The paths of the student's files that these lines are in."""
        return {place[0] for number in numbers if (place := self.place(number))}

    def numbered(self) -> Iterator[tuple[int, str]]:
        """Every line with its number."""
        for path, lines in self._lines:
            yield from enumerate(lines, self.offsets[path] + 1)

    def __contains__(self, number: int | None) -> bool:
        return self.place(number) is not None


def source_lines(source: str) -> list[str]:
    """Splits as compilers do; str.splitlines would also break at form feeds."""
    return re.split(r"\r\n|\r|\n", source.rstrip("\r\n"))
