"""The first cases of a new assignment: from the solution's doctests and calls, or else from guesses."""

from collections.abc import Sequence
from doctest import Example
from itertools import islice
from typing import Any

from grader import AssignmentError, Case, Definition, Draft, Outcome, Record, Run, encode_value, nested_values

CALLS = 10
"""How many of the solution's own calls of a function become cases."""
TRIES = 12
"""How many guesses are tried for each use of a method."""
USES = 2
"""How often a guessed session uses each method."""


def fill(draft: Draft) -> None:
    solution = draft.solution
    if not solution.definitions:
        draft.skipped.append("It has no class, and no function that takes arguments.")
    for name, content in solution.given.items():
        draft.add_file(f"../reference/{name}", content)
    draft.keys["given"] = [f"../reference/{name}" for name in solution.given]
    draft.notes += solution.notes
    for definition in solution.definitions:
        _add_question(draft, definition)


def _add_question(draft: Draft, definition: Definition) -> None:
    name = definition.name
    sessions, calls = _from_doctests(draft, definition)
    entries: list[dict[str, Any]] = [{"session": session} for session in dict.fromkeys(sessions)]
    solved = []
    if definition.is_class:
        entries = entries or _guessed_sessions(draft, definition)
    else:
        solved = draft.answered([*calls, *definition.calls][:CALLS], like=f"{name}()")
        if not solved and not entries:
            tries = (draft.answered([call], like=f"{name}()") for call in definition.guesses(0))
            solved = next(filter(None, tries), [])
    if entries or solved:
        statement = f"Write {definition.heading}.\n\n{definition.description}".strip()
        draft.add_question(name, statement, solved, cases=entries, **_comparison(solved))
    else:
        or_call = "" if definition.is_class else f", or a call such as print({name}(...)) at the end of the file"
        draft.skipped.append(f"Left out `{name}`: found no way to call it that gives data. Add a doctest{or_call}.")


def _from_doctests(draft: Draft, definition: Definition) -> tuple[list[str], list[str]]:
    """Sessions, and calls. A doctest whose steps do not depend on each other becomes calls, which can be varied."""
    name, sessions, calls = definition.name, [], []
    for doctest in definition.doctests:
        steps = _working_steps(draft, name, doctest)
        if not _run(draft, steps):
            continue
        if not definition.is_class and all(_is_call_of(name, step) and _run(draft, [step]) for step in steps):
            calls += [step.source.strip() for step in steps]
        else:
            sessions.append(_text(steps))
    return sessions, calls


def _working_steps(draft: Draft, name: str, steps: Sequence[Example]) -> Sequence[Example]:
    """The steps for which the solution does what is written under them."""
    if _last_outcome(draft, name, steps):
        return steps
    kept: list[Example] = []
    for step in steps:
        if _last_outcome(draft, name, [*kept, step]):
            kept.append(step)
        else:
            code = " ".join(step.source.split())
            draft.skipped.append(f"Left out the step `{code}` of `{name}`: it fails, or gives no data.")
    return kept


def _is_call_of(name: str, step: Example) -> bool:
    return step.source.startswith(f"{name}(") and not step.exc_msg and step.want.count("\n") == 1


def _guessed_sessions(draft: Draft, definition: Definition) -> list[dict[str, Any]]:
    """A public session and a hidden one, as far as different ones can be found."""
    texts = (_guessed_session(draft, definition, seed) for seed in (0, 1))
    entries: list[dict[str, Any]] = [{"session": text} for text in dict.fromkeys(texts) if text]
    return entries[:1] + [entry | {"hidden": True} for entry in entries[1:]]


def _guessed_session(draft: Draft, definition: Definition, seed: int) -> str:
    """Makes an object and calls each public method in turn. Empty if no method could be called."""
    starts = ([Example(f"it = {call}", "")] for call in definition.guesses(seed))
    steps = next((start for start in starts if _last_outcome(draft, definition.name, start)), None)
    if not steps:
        return ""
    for turn, uses in enumerate(list(definition.methods) * USES):
        for code in islice(uses(seed + turn), TRIES):
            if outcome := _last_outcome(draft, definition.name, [*steps, Example(code, "")]):
                # An object shows how the solution is built inside, which is each student's own choice.
                steps.append(Example(f"_ = {code}" if isinstance(outcome.value, Record) else code, ""))
                break
    return _text(steps) if len(steps) > 1 else ""


def _last_outcome(draft: Draft, name: str, steps: Sequence[Example]) -> Outcome | None:
    """The outcome of the last step, or None unless every step works."""
    run = _run(draft, [Example(f"assert {name}", ""), *steps])  # a case must use something that the student writes
    if not run or any(
        outcome.stop and not step.exc_msg for step, outcome in zip(steps, run.outcomes[1:], strict=False)
    ):
        return None
    return run.outcomes[-1]


def _run(draft: Draft, steps: Sequence[Example]) -> Run | None:
    """The reference's run, if the steps make a sound case."""
    try:
        return draft.runs(cases=[{"session": _text(steps)}])[0]
    except AssignmentError:
        return None


def _text(steps: Sequence[Example]) -> str:
    return "".join(">>> " + step.source.rstrip("\n").replace("\n", "\n... ") + "\n" + step.want for step in steps)


def _comparison(solved: Sequence[tuple[Case, Run]]) -> dict[str, Any]:
    """The keys that say what to compare. A function that returns nothing is judged by what else it does."""
    silent = [(case, run) for case, run in solved if run.value is None]
    aspects = {
        "result": len(silent) < len(solved),
        "printed": any(run.output for _case, run in silent),
        "arguments": any(_changes_arguments(case, run) for case, run in silent),
    }
    keys: dict[str, Any] = {}
    if aspects["printed"] or aspects["arguments"]:
        keys["compare"] = [name for name, needed in aspects.items() if needed]
    if any(isinstance(part, float) for _case, run in solved for part in nested_values(run.value)):
        keys["tolerance"] = 1e-9
    return keys


def _changes_arguments(case: Case, run: Run) -> bool:
    before = run.args_before if case.call.script else (*case.call.args, *case.call.kwargs.values())
    return bool(encode_value(list(before)) != encode_value(list(run.args)))
