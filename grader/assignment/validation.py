"""Plain data into typed records, with msgspec's complaints turned into a place and a fix."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import reduce
from typing import Any

import msgspec

from grader.assignment.document import Key, members, types_below
from grader.errors import AssignmentError

PLAIN_WORDS = {
    "str": "text", "int": "a whole number", "float": "a number", "bool": "true or false",
    "array": "a list", "object": "keys and values", "null": "nothing",
}  # fmt: skip


def validate(data: Any, record: Any, *at: str | int) -> Any:
    try:
        return msgspec.convert(data, record)
    except msgspec.ValidationError as error:
        complaint, _, path = str(error).replace("`key` in ", "").partition(" - at `$")
        key: Key = tuple(name or int(index) for name, index in re.findall(r"\.(\w+)|\[(\d+)\]", path.split("[...]")[0]))
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", complaint, re.DOTALL):
        known = [field.encode_name for each in _types_at(record, key) for field in getattr(each, "fields", ())]
        raise AssignmentError(not_one_of("key", unknown[1], known), *at, *key, unknown[1])
    if missing := re.fullmatch(r"Object missing required field `(.*)`", complaint):
        raise AssignmentError(f"The key `{missing[1]}` is missing. Add it.", *at, *key)
    name = next((part for part in reversed((*at, *key)) if isinstance(part, str)), None)
    if not name:
        raise AssignmentError("The file must hold keys and values. Begin it with `format: 1`.")
    if allowed := [str(value) for each in _types_at(record, key) for value in getattr(each, "values", ())]:
        raise AssignmentError(f"`{name}` must be {' or '.join(allowed)}, written just so.", *at, *key)
    plain = re.sub(r"`([a-z |]+)`", lambda types: " or ".join(map(_plain_word, types[1].split(" | "))), complaint)
    advice = " If it is meant as text, put quotes around it." if re.match(r"Expected .*\btext\b.*, got", plain) else ""
    raise AssignmentError(f"Bad value for `{name}`. {plain}.{advice}", *at, *key)


def not_one_of(what: str, given: object, known: Iterable[str]) -> str:
    choices = sorted(known)
    close = get_close_matches(str(given).lower(), choices, 1)
    fix = f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(choices)}." if choices else "Remove it."
    return f"Unknown {what} `{given}`. {fix}"


def _plain_word(type_name: str) -> str:
    return PLAIN_WORDS.get(type_name, type_name)


def _types_at(record: Any, key: Key) -> list[Any]:
    return reduce(types_below, key, members(msgspec.inspect.type_info(record)))
