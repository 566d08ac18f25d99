"""Sessions for a new assignment: from doctests, or else from trying a class's methods. And notes on written ones."""

import ast
import doctest
from collections.abc import Iterator, Sequence
from itertools import islice

from grader.bank.draft import Draft
from grader.bank.guesses import guesses
from grader.model.objects import Record
from grader.model.runs import Outcome, Run
from grader.model.values import show_value
from grader.model.verdicts import Case

TRIES = 12
ROUNDS = 2
OPERATORS = {"__len__": "len", "__str__": "str", "__iter__": "list", "__bool__": "bool"}


def from_doctest(draft: Draft, name: str, steps: Sequence[doctest.Example]) -> tuple[str, list[str]]:
    """The session, and the steps that it leaves out because the solution does not do what they say."""
    kept, dropped = list(steps), []
    if not _last_outcome(draft, name, steps):
        kept = []
        for step in steps:
            if _last_outcome(draft, name, [*kept, step]):
                kept.append(step)
            else:
                dropped.append(step.source.strip())
    session = _text(kept)
    return session if draft.run("session", session) else "", dropped


def guessed(draft: Draft, definition: ast.ClassDef, separator: str, shift: int) -> str:
    """Makes an object and calls each public method in turn. Empty if no method could be called."""
    methods = {node.name: node for node in definition.body if isinstance(node, ast.FunctionDef)}
    arguments = guesses(methods["__init__"], separator, shift) if "__init__" in methods else [""]
    starts = ([doctest.Example(f"it = {definition.name}({each})", "")] for each in arguments)
    steps = next((start for start in starts if _last_outcome(draft, definition.name, start)), [])
    public = [node for name, node in methods.items() if not name.startswith("_") or name in OPERATORS]
    for turn, method in enumerate(public * ROUNDS if steps else ()):
        for code in islice(_uses(method, separator, shift + turn), TRIES):
            if outcome := _last_outcome(draft, definition.name, [*steps, doctest.Example(code, "")]):
                # An object shows how the solution is built inside, which is each student's own choice.
                steps.append(doctest.Example(f"_ = {code}" if isinstance(outcome.value, Record) else code, ""))
                break
    return _text(steps) if steps[1:] else ""


def unwritten_demands(case: Case, run: Run) -> Iterator[str]:
    """What a session asks of students only because the reference happens to do it."""
    written = case.data.get("written", ()) if case.call.stepwise and isinstance(case.data, dict) else ()
    states_results = any(example.want for example in written)
    for example, outcome in zip(written, run.outcomes, strict=False):
        step = example.source.strip().splitlines()[0]
        if example.want:
            continue
        if outcome.stop:
            yield (
                f"The reference raises {outcome.stop.error} at `{step}`, so students must too. "
                "Correct the step, or write its traceback under it."
            )
        elif states_results and outcome.value is not None:
            yield (
                f"The reference returns `{show_value(outcome.value, 60)}` at `{step}`, so students must too. "
                f"Write that under the step or, if the task does not ask for it, write `_ = {step}`."
            )


def _uses(method: ast.FunctionDef, separator: str, shift: int) -> Iterator[str]:
    if method.name in OPERATORS:
        yield f"{OPERATORS[method.name]}(it)"
    elif any(ast.unparse(each).endswith(("property", ".setter")) for each in method.decorator_list):
        yield f"it.{method.name}"
    else:
        yield from (f"it.{method.name}({each})" for each in guesses(method, separator, shift))


def _last_outcome(draft: Draft, name: str, steps: Sequence[doctest.Example]) -> Outcome | None:
    """None unless every step works. The first step that is tried makes the session one about the student's code."""
    run = draft.run("session", f">>> assert {name}\n{_text(steps)}")
    if not run or any(each.stop and not step.exc_msg for step, each in zip(steps, run.outcomes[1:], strict=False)):
        return None
    return run.outcomes[-1]


def _text(steps: Sequence[doctest.Example]) -> str:
    return "".join(">>> " + step.source.rstrip("\n").replace("\n", "\n... ") + "\n" + step.want for step in steps)
