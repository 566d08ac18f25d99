"""The JSON Schema of assignment files, made from the types that validate them."""

import json
from typing import Any

import msgspec

from grader.assignment.questions import FILE_KEYS, Heading
from grader.plugins.registry import Registry

FILE = "assignment.schema.json"


def schema_text() -> str:
    """The schema follows draft 7, which editors support best."""
    kinds = Registry().kinds
    (_heading, *references), definitions = msgspec.json.schema_components(
        [Heading, *(kind.schema for kind in kinds.values())], ref_template="#/definitions/{name}"
    )
    for definition in definitions.values():
        definition.pop("description", None)  # a class's docstring is for those who write plugins
    heading = definitions.pop(Heading.__name__)
    for kind in kinds.values():
        _add_questions(definitions[kind.schema.__name__], heading)
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "An assignment for grade",
        "type": "object",
        "required": ["format", "kind"],
        "properties": {"format": {"enum": [1]}, "kind": {"type": "string", "examples": list(kinds)}},
        # An assignment's own plugin may add a kind.
        "if": {"required": ["plugins"]},
        "else": {"properties": {"kind": {"enum": list(kinds)}}},
        "allOf": [
            {"if": {"properties": {"kind": {"const": name}}, "required": ["kind"]}, "then": reference}
            for name, reference in zip(kinds, references, strict=True)
        ],
        "definitions": definitions,
    }
    return json.dumps(msgspec.to_builtins(schema), indent=2) + "\n"


def _add_questions(assignment: dict[str, Any], heading: dict[str, Any]) -> None:
    """A question takes the kind's keys, and those that a kind requires may then stand in the questions instead."""
    properties = assignment["properties"]
    own = {key: value for key, value in properties.items() if key not in FILE_KEYS}
    name = {"anyOf": [heading["properties"]["name"], {"type": "number"}]}
    question = {"properties": own | heading["properties"] | {"name": name}, "required": ["name"]}
    properties["questions"] = properties["questions"] | {"items": question | {"additionalProperties": False}}
    common = [key for key in assignment["required"] if key in (*FILE_KEYS, "title")]
    assignment |= {"required": common, "if": {"required": ["questions"]}, "else": {"required": assignment["required"]}}
