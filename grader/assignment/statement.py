"""What students are asked to do: text in the YAML, or Markdown files with their pictures.

A statement plays no part in a verdict. So a file that is missing stops only those who publish it, in `require_whole`.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote, unquote

from grader.assignment.cache import cached
from grader.assignment.folder import AssignmentFolder
from grader.assignment.questions import Heading
from grader.errors import AssignmentError, Key, UsageError
from grader.files import read_text
from grader.i18n import Text, _, current_language, localised

if TYPE_CHECKING:
    from markupsafe import Markup

PICTURES_MB = 2
"""For one Markdown file."""
CODE = r"(?P<code>```(?s:.*?)```|`[^`\n]+`)"
PICTURE = re.compile(
    rf"""{CODE}|(?P<start>!\[[^\]]*\]\(\s*<?|<img\b[^>]*\bsrc=["']?|^\ {{0,3}}\[[^\]]+\]:\s*)
    (?P<path>(?!\w+:)[^\n()<>"']+?\.(?:png|jpe?g|gif|webp|svg))(?=[\s)>"']|$)""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


class StatementPart(NamedTuple):
    """The statement of the assignment or of one question, in one language."""

    text: str
    file: Path | None = None
    """Where the text is Markdown: the file that it is from."""

    @property
    def picture_paths(self) -> dict[str, Path]:
        """The path of each picture, by the name that the text gives it."""
        names = [found["path"] for found in PICTURE.finditer(self.text) if found["path"]]
        return {name: self.file.parent / unquote(name) for name in names} if self.file else {}

    def pictures(self) -> dict[str, bytes]:
        """Those that can be read, and fit."""
        found, room = {}, PICTURES_MB << 20
        for name, path in self.picture_paths.items():
            with suppress(OSError, ValueError):
                if path.is_file() and path.stat().st_size <= room:
                    found[name] = path.read_bytes()
                    room -= len(found[name])
        return found

    def plain(self) -> str:
        """The text less its Markdown fences and pictures, for a comment in a starting file."""
        marks = r"(?m)^ *```.*\n|^ *!\[[^\]]*\]\([^)]*\) *\n+|(?s:<!--.*?-->)"
        return re.sub(marks, "", self.text).strip() if self.file else self.text.rstrip("\n")

    def html(self) -> "Markup":
        from markupsafe import Markup

        from grader.feedback.plain_text import reflowed

        if not self.file:
            return reflowed(self.text)
        pictures = {unquote(name): content for name, content in self.pictures().items()}

        def draw() -> bytes:
            from grader.feedback.markdown import to_html

            return to_html(self.text, pictures.get).encode(errors="replace")

        return Markup(
            cached("statement", (self.text, pictures), ["feedback/markdown.py", "feedback/pictures.py"], draw).decode()
        )


class TaskStatement:
    def __init__(self, folder: AssignmentFolder, text: Text, headings: Sequence[Heading]) -> None:
        self._folder, self._headings = folder, headings
        self._texts: dict[str, tuple[Key, Text]] = {"": (("statement",), text)}
        for index, heading in enumerate(headings):
            self._texts[heading.name] = (("questions", index, "statement"), heading.statement)
        self._html: dict[str, Markup] = {}

    def part(self, question: str = "") -> StatementPart:
        written = localised(self._texts[question][1])
        return self._parts.get(written) or StatementPart(written)

    @property
    def text(self) -> str:
        """The assignment's statement, followed by that of each question."""
        questions = (f"{heading.shown_title}: {self.part(heading.name).plain()}" for heading in self._with_statements)
        return "\n\n".join(filter(None, [self.part().plain(), *questions]))

    @property
    def sources(self) -> str:
        """All that is written, in every language."""
        return "\n".join(self._parts.get(written, StatementPart(written)).text for _key, written in self._entries())

    def html(self) -> "Markup":
        from markupsafe import Markup

        if (language := current_language()) not in self._html:
            parts = [self.part().html()]
            for heading in self._with_statements:
                parts += [Markup("<h3>{}</h3>").format(heading.shown_title), self.part(heading.name).html()]
            self._html[language] = Markup("\n").join(parts).strip()
        return self._html[language]

    @property
    def paths(self) -> list[Path]:
        """The files that it names, whether or not they exist."""
        pictures = [path for part in self._parts.values() for path in part.picture_paths.values()]
        return [*(self._folder.place(written) for _key, written in self._entries() if _is_name(written)), *pictures]

    def require_whole(self) -> None:
        if self._folder.recording:  # a student may have tidied the files away
            return
        for key, written in self._entries():
            if _is_name(written) and written not in self._parts and (" " not in written or "/" in written):
                try:
                    read_text(self._folder.place(written))
                except UsageError as error:
                    raise AssignmentError(str(error), *key) from None
            if part := self._parts.get(written):
                _require_pictures(part)

    def handed_out(self, *, every_language: bool = True) -> tuple[dict[Key, str], dict[str, bytes]]:
        """The name of each Markdown file by its key, and all the files, as they lie together in one folder."""
        names: dict[Key, str] = {}
        files: dict[str, bytes] = {}

        def keep(name: str, content: bytes) -> str:
            path = PurePosixPath(name)
            choices = (
                str(path.with_stem(path.stem + (f"-{number}" if number > 1 else "")))
                for number in range(1, len(files) + 2)
            )
            return next(choice for choice in choices if files.setdefault(choice, content) == content)

        spoken = {localised(text) for _key, text in self._texts.values()}
        for key, written in self._entries():
            if (part := self._parts.get(written)) and part.file and (every_language or written in spoken):
                new = {name: keep(_inside(unquote(name)), content) for name, content in part.pictures().items()}
                moved = {name: quote(path) for name, path in new.items() if path != unquote(name)}
                names[key] = keep(part.file.name, with_pictures_at(part.text, moved).encode())
        return names, files

    @property
    def _with_statements(self) -> list[Heading]:
        return [heading for heading in self._headings if heading.statement]

    def _entries(self) -> Iterator[tuple[Key, str]]:
        for key, text in self._texts.values():
            yield from [(key, text)] if isinstance(text, str) else (((*key, name), text[name]) for name in text)

    @cached_property
    def _parts(self) -> dict[str, StatementPart]:
        """The text of each Markdown file that can be read, by its name in the YAML."""
        parts = {}
        for _key, written in self._entries():
            if _is_name(written):
                with suppress(UsageError, OSError, ValueError):
                    file = self._folder.place(written)
                    text = re.sub(r"\r\n?", "\n", read_text(file))
                    parts[written] = StatementPart(PICTURE.sub(_without_spaces, text), file)
        return parts


def with_pictures_at(text: str, places: dict[str, str]) -> str:
    """Markdown with new addresses for some of its pictures."""
    return PICTURE.sub(lambda found: found["code"] or found["start"] + places.get(found["path"], found["path"]), text)


def _without_spaces(found: re.Match[str]) -> str:
    """People paste the name of a screenshot as it is, which Markdown would not take for a picture."""
    return found["code"] or found["start"] + found["path"].replace("\\", "/").replace(" ", "%20")


def _is_name(written: str) -> bool:
    return "\n" not in written and written.lower().endswith((".md", ".markdown"))


def _inside(name: str) -> str:
    path = PurePosixPath(name)
    return path.name if path.is_absolute() or ".." in path.parts else str(path)


def _require_pictures(part: StatementPart) -> None:
    assert part.file
    read = part.pictures()
    for name, path in part.picture_paths.items():
        if name not in read:
            problem = (
                _("With {file}, the pictures take more than {size} MB. Make them smaller.")
                if path.is_file()
                else _("There is no file {file}. Create it, or give its path relative to this file.")
            )
            line = part.text.count("\n", 0, part.text.index(name)) + 1
            raise AssignmentError(problem.format(file=path, size=PICTURES_MB)).at(part.file, line)
