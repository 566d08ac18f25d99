"""The JSON Schema of assignment files, made from the types that validate them."""

import json

import msgspec

from grader.plugins.registry import Registry

FILE = "assignment.schema.json"


def schema_text() -> str:
    """Draft 7, which editors support best."""
    kinds = Registry().kinds
    references, definitions = msgspec.json.schema_components(
        [kind.schema for kind in kinds.values()], ref_template="#/definitions/{name}"
    )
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
