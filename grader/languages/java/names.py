"""An assignment's names, types and values, as Java writes them."""

import json
import re

SCALARS = {"int": "int", "long": "long", "float": "double", "bool": "boolean", "str": "String", "void": "void"}


def camel_case(name: str) -> str:
    return name if name.isupper() else re.sub(r"(?<=[^_])_([^_])", lambda match: match[1].upper(), name)


def snake_case(name: str) -> str:
    return re.sub(r"(?<=.)[A-Z]", r"_\g<0>", name).lower()


def spellings(*names: str) -> list[str]:
    return list(dict.fromkeys(each for name in names for each in (camel_case(name), name)))


def class_name(assignment_id: str) -> str:
    name = "".join(word[0].upper() + word[1:] for word in re.findall(r"[^\W_]+", assignment_id))
    return name if name[:1].isalpha() else f"Task{name}"


def java_type(declared: str) -> str:
    scalar, bracket, rest = declared.partition("[")
    return SCALARS[scalar] + bracket + rest


def literal(value: int | str) -> str:
    return json.dumps(value) + ("L" if isinstance(value, int) and abs(value) >= 2**31 else "")
