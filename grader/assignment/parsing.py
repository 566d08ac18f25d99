"""Parses YAML within limits, and notes the line of every value."""

from pathlib import Path
from typing import Any

import yaml

from grader.decoding import decode_text
from grader.errors import AssignmentError, Key
from grader.i18n import _

NESTING = 40
VALUES = 200_000
"""The most values that a file may hold after its aliases are expanded."""
TAG = "tag:yaml.org,2002:"
PLAIN_TAGS = {TAG + name for name in ("null", "bool", "int", "float", "str", "seq", "map", "timestamp", "value")}


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    def construct_number(self, node: yaml.ScalarNode) -> Any:
        """YAML 1.1 would read a row of cells such as 0010 as octal, and 1:30 as ninety."""
        if (node.value.startswith("0") and node.value != "0") or ":" in node.value:
            return node.value
        return self.construct_yaml_int(node)


_Loader.add_constructor(TAG + "int", _Loader.construct_number)
_Loader.add_constructor(TAG + "timestamp", _Loader.construct_yaml_str)
_Loader.add_constructor(TAG + "value", _Loader.construct_yaml_str)


class ParsedYaml:
    def __init__(self, file: Path, raw: bytes) -> None:
        self.file = file
        self._nodes: dict[Key, yaml.Node] = {}
        self._lines: dict[Key, int] = {(): 1}
        text = decode_text(raw)
        if text is None:
            raise self._error(_("This file cannot be read as text. Save it as UTF-8."), 1)
        try:
            self.tree = self._parse(text)
            """The data. A scalar that is not text is a pair of its value and its text, so a schema can choose."""
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark or error.context_mark
            reason = ", ".join(filter(None, (error.context, error.problem)))
            fix = _("Indent with spaces, and put quotes around text that holds ': ' or starts with a symbol.")
            problem = _("Not valid YAML: {reason}. {fix}")
            raise self._error(problem.format(reason=reason, fix=fix), mark.line + 1 if mark else 1) from None
        except yaml.reader.ReaderError as error:
            line = text.partition(chr(error.character))[0].count("\n") + 1
            problem = _("YAML does not allow the character U+{character}. Remove it.")
            raise self._error(problem.format(character=f"{error.character:04X}"), line) from None

    def line_of(self, key: Key) -> int:
        """The line of the nearest value that exists. After a block of text, a number in the key is a line in it."""
        known = next(key[:length] for length in range(len(key), -1, -1) if key[:length] in self._lines)
        node, rest = self._nodes.get(known), key[len(known) :]
        if isinstance(node, yaml.ScalarNode) and node.style == "|" and rest and isinstance(rest[0], int):
            return node.start_mark.line + 2 + rest[0]
        return self._lines[known]

    def _error(self, problem: str, line: int) -> AssignmentError:
        return AssignmentError(problem).at(self.file, line)

    def _parse(self, text: str) -> Any:
        depth = 0
        for event in yaml.parse(text, _Loader):  # libyaml's composer would overflow the C stack
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > NESTING and event.start_mark:
                problem = _("Values are nested more than {nesting} deep.")
                raise self._error(problem.format(nesting=NESTING), event.start_mark.line + 1)
        self._loader = _Loader(text)
        self._count = 0
        root = self._loader.get_single_node()
        return root and self._value(root, ())

    def _value(self, node: yaml.Node, key: Key) -> Any:
        line = node.start_mark.line + 1
        self._nodes[key] = node
        self._lines.setdefault(key, line)
        self._count += 1
        if self._count > VALUES or len(key) > NESTING:
            problem = _("Aliases expand past the limit of {values} values or {nesting} levels.")
            raise self._error(problem.format(values=f"{VALUES:,}", nesting=NESTING), line)
        if node.tag not in PLAIN_TAGS:
            problem = _("The tag {tag} is not allowed: an assignment is plain data. Remove it.")
            raise self._error(problem.format(tag=node.tag), line)
        if isinstance(node, yaml.SequenceNode):
            return [self._value(item, (*key, index)) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, key)
        try:
            value = self._loader.construct_object(node, deep=True)
        except (ValueError, LookupError):
            problem = _("Cannot read {value} as a value. Put quotes around it.")
            raise self._error(problem.format(value=f"{node.value[:40]!r}"), line) from None
        return value if isinstance(value, str) else (value, node.value)

    def _mapping(self, node: yaml.MappingNode, key: Key) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for name_node, value_node in node.value:
            name, line = name_node.value, name_node.start_mark.line + 1
            if not isinstance(name, str):
                raise self._error(_("A key must be plain text."), line)
            if name in own:
                first = self._lines[(*key, name)]
                problem = _("The key `{name}` is already set on line {first}. Keep one of the two.")
                raise self._error(problem.format(name=name, first=first), line)
            self._lines[(*key, name)] = line
            value = self._value(value_node, (*key, name))
            if name != "<<":
                own[name] = value
                continue
            for other in value if isinstance(value, list) else [value]:
                if not isinstance(other, dict):
                    raise self._error(_("`<<` takes the alias of a mapping."), line)
                merged = other | merged
        return merged | own
