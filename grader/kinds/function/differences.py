"""Says how two values differ, where that is hard to see from the values alone."""

from os.path import commonprefix
from typing import Any

from grader.i18n import _
from grader.kinds.function.cases import Wanted
from grader.kinds.function.equality import COLLECTIONS, as_arrays, first_difference, holds_objects, same, unmatched
from grader.model.objects import ITEMS, Items, Opaque, Record, kind_of
from grader.model.values import clipped, show_value
from grader.model.wire import NESTING

WIDTH = 120
SHORT = 40
LEAD_IN, LONGEST = 20, 10_000


def difference(rules: Wanted, ours: Any, theirs: Any, type_name: str, message: str, **parts: str) -> str:
    """Empty if they are the same. Otherwise `message`, with `wanted` and `got` filled in, and a detail."""
    ours, theirs = as_arrays(ours, type_name), as_arrays(theirs, type_name)
    if same(ours, theirs, rules["order"], rules["tolerance"]):
        return ""
    if not same(ours, ours):
        problem = _("The expected value `{wanted}` cannot be compared: it must be data, at most {levels} levels deep.")
        return problem.format(wanted=show_value(ours, WIDTH), levels=NESTING)
    wanted, got = show_both(ours, theirs, WIDTH)
    message = message.format(wanted=wanted, got=got, **parts)
    return f"{message} {_detail(rules, ours, theirs)}".rstrip()


def show_both(ours: Any, theirs: Any, width: int) -> tuple[str, str]:
    """If cutting their ends would leave the same text, their beginnings are cut, up to where they differ."""
    wanted, got = show_value(ours, width), show_value(theirs, width)
    if wanted != got:
        return wanted, got
    try:
        whole = [show_value(each, LONGEST) if holds_objects(each) else repr(each) for each in (ours, theirs)]
    except (ValueError, RecursionError):  # too many digits, or levels, to write
        return wanted, got
    start = len(commonprefix(whole)) - LEAD_IN
    if whole[0] == whole[1] or start <= 0:
        return wanted, got
    return clipped("…" + whole[0][start:], width), clipped("…" + whole[1][start:], width)


def odd_item(ours: Any, theirs: Any, order: str) -> str:
    if missing := unmatched(ours, theirs, order):
        return _("`{item}` is missing.").format(item=show_value(missing[0], 60))
    extra = unmatched(theirs, ours, order)
    return _("`{item}` is one too many.").format(item=show_value(extra[0], 60)) if extra else ""


def _detail(rules: Wanted, ours: Any, theirs: Any) -> str:
    if isinstance(theirs, Opaque):
        return _("Only data can be compared: numbers, text, lists, tuples, sets, dicts and objects.")
    if isinstance(theirs, Items) and theirs.cut and not getattr(ours, "cut", False):
        return _("Your generator does not end: it was still going after {count} items.").format(count=f"{ITEMS:,}")
    both_collections = isinstance(ours, COLLECTIONS) and isinstance(theirs, COLLECTIONS)
    unordered = rules["order"] != "exact" or type(ours) is type(theirs) is set
    if both_collections and unordered and isinstance(ours, Items) == isinstance(theirs, Items):
        return "" if rules["tolerance"] else odd_item(ours, theirs, rules["order"])
    telling = both_collections or any(isinstance(each, str | Record | Items) for each in (ours, theirs))
    if kind_of(ours) != kind_of(theirs) and telling:
        message = _("The type should be {wanted}, not {got}.")
        return "" if theirs is None or ours is None else message.format(wanted=kind_of(ours), got=kind_of(theirs))
    if both_collections and len(ours) == len(theirs) > 1 and same(ours, theirs, "any"):
        return _("The items are right, but their order is not.")
    if isinstance(ours, dict) or holds_objects(ours) or len(show_value(ours)) > SHORT:
        return _first_place(rules, ours, theirs)
    return ""


def _first_place(rules: Wanted, wanted: Any, got: Any) -> str:
    found = first_difference(wanted, got, rules["order"], rules["tolerance"])
    assert found
    place, ours, theirs = found.place, found.wanted, found.got
    if isinstance(ours, Record) and isinstance(theirs, Record) and ours.class_name == theirs.class_name:
        name = min(ours.attributes.keys() ^ theirs.attributes.keys())
        lacking = name in ours.attributes
        message = _("`{place}` is missing.") if lacking else _("`{place}` should not be there.")
        return message.format(place=f"{place}.{name}")
    if type(ours) is type(theirs) and isinstance(ours, str | list | tuple) and len(show_value(ours)) > SHORT:
        if isinstance(ours, str):
            at = len(commonprefix([ours, theirs]))
            place, ours, theirs = f"{place}[{at}:]", ours[at:][: SHORT // 2], theirs[at:][: SHORT // 2]
        elif inner := _first_place_in_common(rules, ours, theirs):
            place, ours, theirs = place + inner[0], inner[1], inner[2]
        else:
            message = _("There should be {wanted} items, not {got}.").format(wanted=len(ours), got=len(theirs))
            return f"`{place}`: {message}" if place else message
    if not place:
        return ""
    message = _("At `{place}` it should be `{wanted}`, not `{got}`.")
    return message.format(place=place, wanted=show_value(ours, SHORT), got=show_value(theirs, SHORT))


def _first_place_in_common(rules: Wanted, ours: Any, theirs: Any) -> tuple[str, Any, Any] | None:
    """For sequences of different lengths."""
    shared = min(len(ours), len(theirs))
    found = first_difference(ours[:shared], theirs[:shared], tolerance=rules["tolerance"])
    return (found.place, found.wanted, found.got) if found else None
