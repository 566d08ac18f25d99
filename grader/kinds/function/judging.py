"""The verdict on one call."""

from collections import deque
from typing import Any

from grader.diagnosis.stops import describe_stop
from grader.i18n import _
from grader.kinds.function.cases import Wanted, written
from grader.kinds.function.equality import as_arrays, same, unmatched
from grader.kinds.printed import Style
from grader.model.objects import Opaque
from grader.model.runs import LOAD_FAILURES, Run, Stop
from grader.model.values import show_value
from grader.model.verdicts import Case
from grader.model.wire import NESTING

WIDTH = 120
COLLECTIONS = (list, tuple, set, frozenset, deque)


def judge(case: Case, run: Run, expected: Run) -> dict[str, str]:
    wanted: Wanted = case.data
    call, raises = written(case.call, WIDTH), expected_errors(case, expected)
    if wanted["own"] and expected.stop and not raises:
        return {"result": _("The reference has no answer for this input, so there is nothing to compare with.")}
    if run.stop and not _is_one_of(run.stop, raises):
        return {"result": describe_stop(run)}
    faults = {}
    if raises and not run.stop:
        message = _("`{call}` should raise {error}, but it returned `{got}`.")
        faults["result"] = message.format(call=call, error=" / ".join(raises), got=show_value(run.value, WIDTH))
    elif "result" in wanted["compare"] and not raises:
        returns = case.call.signature.returns if case.call.signature else ""
        message = _("`{call}` should return `{wanted}`, but it returned `{got}`.")
        faults["result"] = _difference(wanted, expected_value(case, expected), run.value, returns, message, call=call)
    message = _("After `{call}`, {what} should be `{wanted}`, but it is `{got}`.")
    for aspect, what, type_name, ours, theirs in left_behind(case, run, expected):
        difference = _difference(wanted, ours, theirs, type_name, message, call=call, what=what)
        faults[aspect] = faults.get(aspect) or difference
    if "printed" in wanted["compare"]:
        ours, theirs = printed_texts(case, run, expected)
        if not Style().same(ours, theirs):
            faults["printed"] = f"`{call}`: " + (
                _unordered_lines(wanted, ours, theirs) or Style().explain(ours, theirs)
            )
    return {aspect: fault for aspect, fault in faults.items() if fault}


def expected_value(case: Case, expected: Run) -> Any:
    return case.data["returns"][0] if case.data["returns"] else expected.value


def expected_errors(case: Case, expected: Run) -> tuple[str, ...]:
    if case.data["own"] and expected.stop and expected.stop.reason == "exception":
        return (expected.stop.error,)
    return tuple(case.data["raises"])


def left_behind(case: Case, run: Run, expected: Run) -> list[tuple[str, str, str, Any, Any]]:
    """For each argument and global that is compared: its aspect, name and type, and both values after the call."""
    call, found = case.call, []
    if "arguments" in case.data["compare"]:
        types = list(call.signature.parameters.values()) if call.signature else []
        labels = [*map(str, range(1, len(call.args) + 1)), *call.kwargs]
        for position, label in enumerate(labels):
            what, type_name = _("argument {name}").format(name=label), types[position] if types else ""
            found.append(("arguments", what, type_name, _argument(expected, position), _argument(run, position)))
    if "globals" in case.data["compare"]:
        found += [
            ("globals", f"`{name}`", "", expected.globals.get(name), run.globals.get(name)) for name in call.globals
        ]
    return found


def printed_texts(case: Case, run: Run, expected: Run) -> tuple[str, str]:
    """The expected text and the student's, both sorted if the order is free."""
    order, texts = case.data["order"], []
    for text in (expected.output if case.data["prints"] is None else case.data["prints"], run.output):
        if order != "exact":  # an empty line may be an item, such as the empty set
            lines = [" ".join(sorted(line.split())) if order == "any-nested" else line for line in text.splitlines()]
            text = "".join(f"{line}\n" for line in sorted(line.rstrip() for line in lines))
        texts.append(text)
    return texts[0], texts[1]


def _argument(run: Run, position: int) -> Any:
    return run.args[position] if isinstance(run.args, tuple | list) and position < len(run.args) else Opaque("lost")


def _is_one_of(stop: Stop, errors: tuple[str, ...]) -> bool:
    inherited = stop.names if stop.reason == "exception" else ()
    return stop.reason not in LOAD_FAILURES and any(name in errors for name in (stop.error, *inherited))


def _unordered_lines(wanted: Wanted, ours: str, theirs: str) -> str:
    return "" if wanted["order"] == "exact" else _odd_item(ours.splitlines(), theirs.splitlines(), "any")


def _difference(wanted: Wanted, ours: Any, theirs: Any, type_name: str, message: str, **parts: str) -> str:
    ours, theirs = as_arrays(ours, type_name), as_arrays(theirs, type_name)
    if same(ours, theirs, wanted["order"], wanted["tolerance"]):
        return ""
    if not same(ours, ours):
        problem = _(
            "The expected value `{wanted}` cannot be compared: it must be plain data, at most {levels} levels deep."
        )
        return problem.format(wanted=show_value(ours, WIDTH), levels=NESTING)
    message = message.format(wanted=show_value(ours, WIDTH), got=show_value(theirs, WIDTH), **parts)
    return f"{message} {_detail(wanted, ours, theirs)}".rstrip()


def _detail(wanted: Wanted, ours: Any, theirs: Any) -> str:
    """What is hard to see from the two values alone."""
    if isinstance(theirs, Opaque):
        return _("Only plain data can be compared: numbers, text, lists, tuples, sets and dicts.")
    both_collections = isinstance(ours, COLLECTIONS) and isinstance(theirs, COLLECTIONS)
    if both_collections and (wanted["order"] != "exact" or type(ours) is type(theirs) is set):
        return "" if wanted["tolerance"] else _odd_item(ours, theirs, wanted["order"])
    if type(ours) is not type(theirs) and (both_collections or isinstance(ours, str) != isinstance(theirs, str)):
        message = _("The type should be {wanted}, not {got}.")
        return "" if theirs is None else message.format(wanted=type(ours).__name__, got=type(theirs).__name__)
    if both_collections and len(ours) == len(theirs) > 1 and same(ours, theirs, "any"):
        return _("The items are right, but their order is not.")
    place, ours, theirs = _first_difference(ours, theirs, wanted["tolerance"])
    if not place:
        return ""
    message = _("At `{place}` it should be `{wanted}`, not `{got}`.")
    return message.format(place=place, wanted=show_value(ours, 40), got=show_value(theirs, 40))


def _odd_item(ours: Any, theirs: Any, order: str) -> str:
    if missing := unmatched(ours, theirs, order):
        return _("`{item}` is missing.").format(item=show_value(missing[0], 60))
    extra = unmatched(theirs, ours, order)
    return _("`{item}` is one too many.").format(item=show_value(extra[0], 60)) if extra else ""


def _first_difference(ours: Any, theirs: Any, tolerance: float) -> tuple[str, Any, Any]:
    keys: Any = ()
    if type(ours) is type(theirs) is dict:
        keys = [key for key in ours if key in theirs]
    elif type(ours) is type(theirs) and isinstance(ours, list | tuple | str) and len(show_value(ours)) > 40:
        keys = range(min(len(ours), len(theirs)))
    for key in keys:
        if not same(ours[key], theirs[key], tolerance=tolerance):
            place, one, other = _first_difference(ours[key], theirs[key], tolerance)
            return f"[{show_value(key, 20)}]{place}", one, other
    return "", ours, theirs
