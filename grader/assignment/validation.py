"""Plain data into typed records, with msgspec's complaints turned into a place and a fix."""

import re
from collections.abc import Iterable
from functools import reduce
from operator import getitem
from typing import Any

import msgspec

from grader.assignment.document import members, types_below
from grader.errors import AssignmentError, Key, suggestion
from grader.i18n import N_, _

PLAIN_WORDS = {
    "str": N_("text"), "int": N_("a whole number"), "float": N_("a number"), "bool": N_("true or false"),
    "array": N_("a list"), "object": N_("keys and values"), "null": N_("nothing"),
}  # fmt: skip
BOUNDS = {
    r"length >= (.+)": N_("`{name}` is too short: its least length is {bound}."),
    r"length <= (.+)": N_("`{name}` is too long: its greatest length is {bound}."),
    r" >= (.+)": N_("`{name}` must be at least {bound}."),
    r" <= (.+)": N_("`{name}` must be at most {bound}."),
    r" > (.+)": N_("`{name}` must be more than {bound}."),
    r" < (.+)": N_("`{name}` must be less than {bound}."),
}
UNKNOWN = {
    "assignment": N_("Unknown assignment `{given}`."), "check": N_("Unknown check `{given}`."),
    "format": N_("Unknown format `{given}`."),
    "key": N_("Unknown key `{given}`."), "kind": N_("Unknown kind `{given}`."),
    "language": N_("Unknown language `{given}`."),
}  # fmt: skip


def validate(data: Any, record: Any, *at: str | int) -> Any:
    try:
        return msgspec.convert(data, record)
    except msgspec.ValidationError as error:
        complaint, _at, path = str(error).replace("`key` in ", "").partition(" - at `$")
        key: Key = tuple(name or int(index) for name, index in re.findall(r"\.(\w+)|\[(\d+)\]", path.split("[...]")[0]))
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", complaint, re.DOTALL):
        known = [
            field.encode_name for candidate in _types_at(record, key) for field in getattr(candidate, "fields", ())
        ]
        raise AssignmentError(not_one_of("key", unknown[1], known), *at, *key, unknown[1])
    if missing := re.fullmatch(r"Object missing required field `(.*)`", complaint):
        raise AssignmentError(_("The key `{name}` is missing. Add it.").format(name=missing[1]), *at, *key)
    name = next((part for part in reversed((*at, *key)) if isinstance(part, str)), None)
    if not name:
        raise AssignmentError(_("The file must hold keys and values. Begin it with `format: 1`."))
    if allowed := [str(value) for candidate in _types_at(record, key) for value in getattr(candidate, "values", ())]:
        problem = _("`{name}` must be {allowed}, written exactly so.")
        raise AssignmentError(problem.format(name=name, allowed=_either(allowed)), *at, *key)
    raise AssignmentError(_in_plain_words(complaint, name, _value_at(data, key)), *at, *key)


def not_one_of(what: str, given: object, known: Iterable[str]) -> str:
    problem = _(UNKNOWN[what]).format(given=given) + " " + suggestion(given, known)
    if what in ("kind", "check"):
        problem += " " + _("If it comes from a plugin, install that, or list its file under `plugins`.")
    return problem


def _in_plain_words(complaint: str, name: str, value: Any) -> str:
    if types := re.fullmatch(r"Expected `([a-z |]+)`, got `(\w+)`", complaint):
        wanted, got = ([_(PLAIN_WORDS.get(word, word)) for word in part.split(" | ")] for part in types.groups())
        problem = _("`{name}` must be {wanted}, not {got}.").format(name=name, wanted=_either(wanted), got=got[0])
        return problem + " " + _("If it is meant as text, put quotes around it.") if "str" in types[1] else problem
    if "matching regex" in complaint:
        problem = _("`{value}` is not written as `{name}` needs it. See the manual for an example.")
        return problem.format(name=name, value=", ".join(value) if isinstance(value, dict) else value)
    for pattern, problem in BOUNDS.items():
        if bound := re.search(pattern, complaint):
            return _(problem).format(name=name, bound=bound[1].removesuffix(".0"))
    return _("Bad value for `{name}`. {reason}.").format(name=name, reason=complaint.rstrip("."))


def _either(words: Iterable[str]) -> str:
    return (" " + _("or") + " ").join(words)


def _value_at(data: Any, key: Key) -> Any:
    return reduce(getitem, key, data)


def _types_at(record: Any, key: Key) -> list[Any]:
    return reduce(types_below, key, members(msgspec.inspect.type_info(record)))
