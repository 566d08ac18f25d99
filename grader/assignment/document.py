"""A YAML file as plain data that remembers the line of every value."""

import marshal
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import inspect

from grader.assignment.cache import cached
from grader.errors import AssignmentError, Key, UsageError
from grader.i18n import _

if TYPE_CHECKING:
    from grader.assignment.parsing import ParsedYaml

FILE_BYTES = 1 << 20


class Document:
    def __init__(self, file: Path, *, cache: bool = True) -> None:
        """Reads the file. Its data is cached, since importing the parser takes longer than grading does."""
        self.file = file
        try:
            with file.open("rb") as stream:
                self.raw = stream.read(FILE_BYTES + 1)
        except OSError as error:
            raise UsageError(_("Cannot read {file}: {reason}.").format(file=file, reason=error.strerror)) from None
        if len(self.raw) > FILE_BYTES:
            problem = _("The file is larger than the limit of {size} MB.")
            raise AssignmentError(problem.format(size=FILE_BYTES >> 20)).at(file, 1)
        if cache:
            code = ("assignment/parsing.py", "decoding.py")
            self._tree = marshal.loads(cached("yaml", self.raw, code, lambda: marshal.dumps(self._parsed.tree)))
        else:
            self._tree = self._parsed.tree
        self.data = _plain(self._tree, [])

    @cached_property
    def _parsed(self) -> "ParsedYaml":
        from grader.assignment.parsing import ParsedYaml

        return ParsedYaml(self.file, self.raw)

    def read_as(self, schema: type) -> Any:
        """The data again, with `+5`, `1.50` or `yes` left as written wherever the schema asks for text."""
        self.data = _plain(self._tree, members(inspect.type_info(schema)))
        return self.data

    def line_of(self, key: Key) -> int:
        return self._parsed.line_of(key)


def members(info: Any) -> list[Any]:
    """The alternatives of one of msgspec's types."""
    inner = getattr(info, "types", None) or ([info.type] if isinstance(info, inspect.Metadata) else [])
    return [member for inner_type in inner for member in members(inner_type)] or [info]


def types_below(types: list[Any], part: str | int) -> list[Any]:
    """What may stand at a key, or a position, in a value of one of these types."""
    found = [
        field.type for candidate in types for field in getattr(candidate, "fields", ()) if field.encode_name == part
    ]
    slot = "item_type" if isinstance(part, int) else "value_type"
    found += [getattr(candidate, slot) for candidate in types if hasattr(candidate, slot)]
    return [member for found_type in found for member in members(found_type)]


def _plain(tree: Any, types: list[Any]) -> Any:
    if isinstance(tree, list):
        below = types_below(types, 0)
        return [_plain(item, below) for item in tree]
    if isinstance(tree, dict):
        data = {name: _plain(item, types_below(types, name)) for name, item in tree.items()}
        if isinstance(tree.get("questions"), list) and types_below(types, "kind"):
            data["questions"] = [_question(question, types) for question in tree["questions"]]
        return data
    if not isinstance(tree, tuple):
        return tree
    value, text = tree
    return text if _means_text(value, text, [type(candidate) for candidate in types]) else value


def _question(tree: Any, types: list[Any]) -> Any:
    """A question has the same keys as the assignment, and a name that is text."""
    data = _plain(tree, types)
    if isinstance(tree, dict) and "name" in tree:
        data["name"] = _plain(tree["name"], [inspect.StrType()])
    return data


def _means_text(value: Any, text: str, allowed: list[type]) -> bool:
    """A type that lists `str` first is text. It may list numbers too, so that an editor lets them go unquoted."""
    if allowed[:1] != [inspect.StrType]:
        return False
    if value is None:
        return bool(text) and inspect.NoneType not in allowed
    return not isinstance(value, bool) or inspect.BoolType not in allowed
