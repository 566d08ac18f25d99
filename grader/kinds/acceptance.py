"""The `accept` key: an instructor's trusted function that judges a problem with many right answers."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from msgspec import Meta

from grader import AssignmentError, Case, Folder, Kind, Run, _, decode_value, encode_value, show_value

Accept = Annotated[
    str, Meta(pattern=r"^.+\.py:\w+$", description="A trusted function that judges an answer: accept.py:is_route.")
]


class Decision(NamedTuple):
    """What the `accept` function decided about one answer."""

    fault: str = ""
    """Why the answer is refused, for the student. Empty if it is accepted."""
    error: str = ""
    """The exception that the function raised, if any. It is shown to staff only."""


def resolve(accept: str, folder: Folder, *key: str | int) -> str:
    """Checks that `file.py:function` can be loaded, and returns it with an absolute path."""
    file, _colon, name = accept.rpartition(":")
    whole = f"{folder.path(file, *key).absolute()}:{name}"
    try:
        function = _function(whole)
    except (Exception, SystemExit) as error:
        problem = _("{file} cannot be loaded: {error}. Fix that file.")
        raise AssignmentError(problem.format(file=file, error=_error_text(error)), *key) from None
    if not callable(function):
        raise AssignmentError(_("{file} has no function named `{name}`.").format(file=file, name=name), *key)
    return whole


def judge_call(case: Case, run: Run, expected: Run, wanted: Any, shown: str) -> Decision:
    """Judges what a call returned. `wanted` is the expected value, and `shown` is the call as a student reads it."""
    call = case.call
    # The arguments come from the reference's run, since a student's could forge them.
    args = expected.args_before if call.script else (*call.args, *call.kwargs.values())
    opening = _("`{call}` returned `{got}`.").format(call=shown, got=show_value(run.value, 120))
    return ask(case.data.accept, (tuple(args), run.value, wanted), opening)


def ask(accept: str, values: tuple[Any, Any, Any], opening: str) -> Decision:
    """Calls the function on copies of `values`.

    `opening` is the sentence that comes before the reason for a refusal.
    """
    copies = [decode_value(encode_value(value)) for value in values]
    try:
        verdict = _function(accept)(*copies)
    except (Exception, SystemExit) as error:
        return Decision(opening + " " + _("That does not have the form that the task asks for."), _error_text(error))
    if verdict is True:
        return Decision()
    reason = verdict if verdict and isinstance(verdict, str) else _("That is not a right answer.")
    return Decision(f"{opening} {reason}")


def error_note(case: Case, error: str) -> str:
    """The note that tells staff that the function raised an exception."""
    return _("`accept` broke on the answer to `{case}`, so that case failed: {error}.").format(
        case=case.name, error=error
    )


def _error_text(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def _function(accept: str) -> Callable[..., Any]:
    file, _colon, name = accept.rpartition(":")
    function: Any = _module_variables(file, Path(file).read_bytes()).get(name)
    return function  # type: ignore[no-any-return]


@lru_cache(maxsize=16)
def _module_variables(file: str, source: bytes) -> dict[str, Any]:
    """Loads a file and gives its variables.

    `source` is only part of the cache's key, so that an edited file is loaded again.
    """
    return vars(Kind.load_module(Path(file)))
