"""Says how two values differ, where that is hard to see from the values alone."""

from collections.abc import Iterable
from os.path import commonprefix
from typing import TYPE_CHECKING, Any

from grader import IteratorItems, Opaque, Record, _, clipped, show_error, show_value
from grader.kinds.function.cases import FunctionExpectation
from grader.kinds.function.equality import (
    COLLECTIONS,
    as_arrays,
    first_difference,
    holds_objects,
    same_value,
    unmatched,
)

if TYPE_CHECKING:
    from grader.kinds.pictures.tables import TableDifference

WIDTH = 120
SHORT = 40
LEAD_IN, LONGEST = 20, 10_000


def difference(
    expectation: FunctionExpectation, reference: Any, student: Any, type_name: str, message: str, **parts: str
) -> str:
    """Returns "" if the values are the same.

    Otherwise returns `message` with `wanted` and `got` filled in, and a detail.
    """
    reference, student = as_arrays(reference, type_name), as_arrays(student, type_name)
    if same_value(reference, student, expectation.order, expectation.tolerance):
        return ""
    if not same_value(reference, reference):
        problem = _("The expected value `{wanted}` cannot be compared: it must be data, at most {levels} levels deep.")
        return problem.format(wanted=show_value(reference, WIDTH), levels=Opaque.NESTING)
    if tables := of_tables(expectation, reference, student):
        what = parts.get("what")
        opening = (
            _("After `{call}`, the table in {what} is wrong.") if what else _("`{call}` returned the wrong table.")
        )
        return f"{opening.format(**parts)} {tables.message}" if "call" in parts else tables.message
    wanted, got = show_both(reference, student, WIDTH)
    message = message.format(wanted=wanted, got=got, **parts)
    return f"{message} {_detail(expectation, reference, student)}".rstrip()


def of_tables(expectation: FunctionExpectation, reference: Any, student: Any) -> "TableDifference | None":
    """Where two pandas tables differ. None for any other values."""
    if not isinstance(reference, Record) or not isinstance(student, Record):
        return None
    from grader.kinds.pictures.tables import table_difference

    return table_difference(
        reference, student, lambda one, other: same_value(one, other, tolerance=expectation.tolerance)
    )


def show_both(reference: Any, student: Any, width: int) -> tuple[str, str]:
    """Both values as text. If they differ only beyond `width`, their beginnings are cut and not their ends."""
    wanted, got = show_value(reference, width), show_value(student, width)
    if wanted != got:
        return wanted, got
    try:
        whole = [show_value(value, LONGEST) if holds_objects(value) else repr(value) for value in (reference, student)]
    except (ValueError, RecursionError):
        # The value has too many digits, or too many levels, to be written out.
        return wanted, got
    start = len(commonprefix(whole)) - LEAD_IN
    if whole[0] == whole[1] or start <= 0:
        return wanted, got
    return clipped("…" + whole[0][start:], width), clipped("…" + whole[1][start:], width)


def missing_or_extra_item(reference: Any, student: Any, order: str) -> str:
    if missing := unmatched(reference, student, order):
        return _("`{item}` is missing.").format(item=show_value(missing[0], 60))
    extra = unmatched(student, reference, order)
    return _("`{item}` is extra.").format(item=show_value(extra[0], 60)) if extra else ""


def _detail(expectation: FunctionExpectation, reference: Any, student: Any) -> str:
    if isinstance(student, Opaque):
        return _("Only data can be compared: numbers, text, lists, tuples, sets, dicts and objects.")
    if isinstance(student, IteratorItems) and student.cut and not getattr(reference, "cut", False):
        return _("Your generator does not end: it was still going after {count} items.").format(
            count=f"{IteratorItems.LIMIT:,}"
        )
    both_collections = isinstance(reference, COLLECTIONS) and isinstance(student, COLLECTIONS)
    unordered = expectation.order != "exact" or type(reference) is type(student) in (set, frozenset)
    if both_collections and unordered and isinstance(reference, IteratorItems) == isinstance(student, IteratorItems):
        return "" if expectation.tolerance else missing_or_extra_item(reference, student, expectation.order)
    worth_saying = both_collections or any(
        isinstance(value, str | Record | IteratorItems) for value in (reference, student)
    )
    if _type_name(reference) != _type_name(student) and worth_saying:
        message = _("The type should be {wanted}, not {got}.")
        return (
            ""
            if student is None or reference is None
            else message.format(wanted=_type_name(reference), got=_type_name(student))
        )
    if both_collections and len(reference) == len(student) > 1 and same_value(reference, student, "any"):
        return _("The items are right, but their order is not.")
    if isinstance(reference, dict) or holds_objects(reference) or len(show_value(reference)) > SHORT:
        return _first_place(expectation, reference, student)
    return ""


def _first_place(expectation: FunctionExpectation, wanted: Any, got: Any) -> str:
    """Says where in two large values the first difference is."""
    found = first_difference(wanted, got, expectation.order, expectation.tolerance)
    assert found
    place, reference, student = found.place, found.wanted, found.got
    if isinstance(reference, Record) and isinstance(student, Record) and reference.class_name == student.class_name:
        name = min(reference.attributes.keys() ^ student.attributes.keys())
        lacking = name in reference.attributes
        message = _("`{place}` is missing.") if lacking else _("`{place}` should not be there.")
        return message.format(place=f"{place}.{name}")
    if message := _other_members(expectation, reference, student):
        return f"`{place}`: {message}" if place else message
    if (
        type(reference) is type(student)
        and isinstance(reference, str | list | tuple)
        and len(show_value(reference)) > SHORT
    ):
        if isinstance(reference, str):
            at = len(commonprefix([reference, student]))
            place, reference, student = f"{place}[{at}:]", reference[at:][: SHORT // 2], student[at:][: SHORT // 2]
        elif inner := _first_place_in_common(expectation, reference, student):
            place, reference, student = place + inner[0], inner[1], inner[2]
        else:
            message = _("There should be {wanted} items, not {got}.").format(wanted=len(reference), got=len(student))
            return f"`{place}`: {message}" if place else message
    if not place:
        return ""
    message = _("At `{place}` it should be `{wanted}`, not `{got}`.")
    return message.format(place=place, wanted=show_value(reference, SHORT), got=show_value(student, SHORT))


def _other_members(expectation: FunctionExpectation, reference: Any, student: Any) -> str:
    """Names the keys that only one of two dicts has, or an item that only one of two sets has."""
    if isinstance(reference, set | frozenset) and type(reference) is type(student) and not expectation.tolerance:
        return missing_or_extra_item(reference, student, "any")
    if not isinstance(reference, dict) or not isinstance(student, dict):
        return ""
    sentences = (
        (_("Missing keys: `{keys}`."), unmatched(reference, student, "any")),
        (_("Extra keys: `{keys}`."), unmatched(student, reference, "any")),
    )
    if same_value(dict(reference), dict(student), expectation.order, expectation.tolerance):  # two OrderedDicts
        return _("The items are right, but their order is not.")
    return " ".join(text.format(keys=show_value(keys, 60)) for text, keys in sentences if keys)


def _first_place_in_common(
    expectation: FunctionExpectation, reference: Any, student: Any
) -> tuple[str, Any, Any] | None:
    """The first difference in the part that two sequences of different lengths both have."""
    shared = min(len(reference), len(student))
    found = first_difference(reference[:shared], student[:shared], tolerance=expectation.tolerance)
    return (found.place, found.wanted, found.got) if found else None


def _type_name(value: Any) -> str:
    """The name of its type, as the student knows it."""
    if isinstance(value, Record):
        return value.class_name
    return "generator" if isinstance(value, IteratorItems) else type(value).__name__


def not_raised(call: str, errors: Iterable[str], got: Any) -> str:
    """The fault of a call that should have raised one of these errors."""
    error = " / ".join(dict.fromkeys(map(show_error, errors)))
    if got is None:  # which may stand for no value at all
        return _("`{call}` should raise {error}, but it did not.").format(call=call, error=error)
    message = _("`{call}` should raise {error}, but it returned `{got}`.")
    return message.format(call=call, error=error, got=show_value(got, WIDTH))
