"""Shows that a mutant is wrong, by finding a use of it that the reference answers in another way."""

import ast
import random
import re
import string
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from msgspec.structs import asdict, replace

from grader import Assignment, Budget, Call, Definition, Language, Opaque, Record, Run, encode_value, nested_values
from grader.kinds.student_tests.schema import PreparedFaults
from grader.kinds.tests.verdicts import budget_for

USES, USES_OF_EACH = 400, 40
GUESSES = 12
SESSION_STEPS = 8
CHEAP = Budget(steps=5_000, depth=200)
"""Inputs that cost the reference more are left out, so that a mutant is not taken to be wrong for being slower."""

Script = tuple[str, ...]


class Differences:
    def __init__(self, language: Language, assignment: PreparedFaults) -> None:
        common = {key: value for key, value in asdict(assignment).items() if key in Assignment.__struct_fields__}
        self._language, self._assignment, self._correct = language, Assignment(**common), assignment.correct
        self._source = language.text(assignment.correct.source)
        self._names = language.defines(self._source)
        self._session = language.session(self._correct, self._assignment)
        self._values = _Values(self._source)
        self._known: dict[Script, Run] = {}

    def __enter__(self) -> "Differences":
        # With chance in it, a program that draws in another order is as right.
        is_repeatable = not re.search(r"\b([Rr]andom|secrets)\b", self._source)
        definitions = self._language.suite_runner().definitions(self._correct) if is_repeatable else ()
        for definition in definitions:
            for script in islice(self._scripts(definition), max(USES // len(definitions), USES_OF_EACH)):
                if script not in self._known and self._is_answered(run := self._run(script, CHEAP)):
                    self._known[script] = run
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()

    def shows(self, source: bytes) -> bool:
        mutant = replace(self._correct, source=source)
        self._session = self._language.reload(self._session, mutant, self._assignment)
        for script, expected in self._known.items():
            run = self._run(script, budget_for(self._assignment.limits, expected))
            if run.stop or _observed(run) != _observed(expected):
                return not (run.stop and run.stop.is_load_failure)
        return False

    def _run(self, script: Script, budget: Budget) -> Run:
        needs = tuple(name for name in Call((), script=script).free_names() if name in self._names)
        call = Call(needs[:1], script=script, needs=needs, stepwise=True, whole_output=True)
        return self._session.run(call, budget, traced=False)

    def _is_answered(self, run: Run) -> bool:
        """An error is an answer only if the reference names it."""
        errors = (outcome.stop.error for outcome in run.outcomes if outcome.stop)
        return not run.stop and all(
            re.search(rf"\b(raise|throw)\b.*\b{re.escape(error)}", self._source) for error in errors
        )

    def _working(self, before: Script, guesses: Iterable[str]) -> list[str]:
        """The first guess that fits, and so has the right types."""
        runs = ((guess, self._run((*before, guess), CHEAP)) for guess in islice(guesses, GUESSES))
        return list(islice((guess for guess, run in runs if self._is_answered(run) and not run.outcomes[0].stop), 1))

    def _scripts(self, definition: Definition) -> Iterator[Script]:
        examples = [tuple(step.source.strip() for step in steps) for steps in definition.doctests]
        yield from examples
        if definition.is_class:
            starts = self._working((), (f"it = {call}" for call in definition.guesses(0)))
            uses = [use for method in definition.methods for use in self._working(tuple(starts), method(0))]
            while starts and uses:
                steps = self._values.choices(uses, k=self._values.randint(1, SESSION_STEPS))
                yield tuple(map(self._values.varied, (starts[0], *steps)))
            return
        written = [*definition.calls, *(step for steps in examples for step in steps)]
        calls = [call for call in written if call.startswith(f"{definition.name}(") and self._working((), [call])]
        calls = calls or self._working((), definition.guesses(0))
        yield from ((call,) for call in calls)
        while calls:
            # The argument is looked at afterwards, in case the function changes it.
            name, _bracket, rest = self._values.varied(self._values.choice(calls)).partition("(")
            with suppress(SyntaxError, ValueError):
                if isinstance(only := ast.literal_eval(f"({rest}"), list):
                    yield f"it = {only!r}", f"{name}(it)", "it"
                    continue
            yield (f"{name}({rest}",)


def _observed(run: Run) -> list[object]:
    """What a test may rely on. That is neither the inside of an object nor the words of an error."""

    def plain(value: Any) -> object:
        return any(isinstance(part, Record | Opaque) for part in nested_values(value)) or encode_value(value)

    return [(plain(outcome.value), outcome.output, outcome.stop and outcome.stop.error) for outcome in run.outcomes]


class _Values(random.Random):
    """Draws values of the same types as those in a call. It favours those near the constants in the source."""

    def __new__(cls, source: str) -> "_Values":
        return super().__new__(cls)

    def __init__(self, source: str) -> None:
        super().__init__(0)
        constants = {int(number) + step for number in re.findall(r"\b\d{1,9}\b", source) for step in (-1, 0, 1)}
        lowest = -9 if re.search(r"< *0\b(?!\.)|\babs\(", source) else 0
        self._numbers = sorted(number for number in {*constants, *range(lowest // 3, 13)} if number >= lowest)
        self._texts: list[str] = [text for _quote, text in re.findall(r"""(["'])([^"'\\\n]{1,12})\1""", source)]
        self._marks: list[str] = re.findall(r"""(?<=["'\\])[-/.:,]|[/:](?=[(\\])""", source)

    def varied(self, code: str) -> str:
        tree = ast.parse(code)
        for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
            for place, argument in enumerate(call.args):
                with suppress(ValueError, TypeError):
                    call.args[place] = ast.parse(repr(self._like(ast.literal_eval(argument))), mode="eval").body
        return ast.unparse(tree)

    def _like(self, value: Any) -> Any:
        match value:
            case bool():
                return self.random() < 0.5
            case int():
                return self.choice(self._numbers)
            case float():
                return self.choice(self._numbers) + self.choice((0.0, 0.0, 0.5))
            case str():
                return self._text(value)
            case [first, *_] if isinstance(value, list) and not isinstance(first, list):
                items = [self._like(first) for _ in range(self.randint(0, 5))]
                return sorted(items) if isinstance(first, int) and value[1:] and value == sorted(value) else items
            case list() | tuple():
                return type(value)(map(self._like, value))
        return value

    def _text(self, example: str) -> str:
        if len(example) == 1:  # in Java it may be a char
            return self.choice([*"aeXz07 ", *(text[0] for text in self._texts)])
        if self._marks and self.random() < 0.4:  # as in a date or a fraction
            return self.choice(self._marks).join(map(str, self.choices(self._numbers, k=self.randint(2, 4))))
        if self._texts and self.random() < 0.3:
            return self.choice(self._texts) + self.choice(("", "", " ", "a"))
        pools = [string.ascii_lowercase, string.ascii_uppercase, "0123", example or " ", self._texts or ". "]
        runs = (self.choices(self.choice(pools), k=self.randint(1, 3)) for _ in range(self.randint(1, 3)))
        return "".join(part for run in runs for part in run)
