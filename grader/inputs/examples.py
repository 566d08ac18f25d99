"""The public cases of each function, as models for inputs of our own."""

from collections import defaultdict
from functools import cached_property

from msgspec.structs import replace

from grader.assignment.exercise import Exercise
from grader.assignment.questions import Question
from grader.inputs.calls import with_input
from grader.inputs.domain import Domain
from grader.inputs.guessing import SMALL, guesses, spread, with_other_cells
from grader.inputs.precondition import Precondition
from grader.model.calls import Call
from grader.model.values import size_of
from grader.model.verdicts import Case

DRAWS, DRAWS_IF_LARGE = 40, 4
"""How many more cases are made from the recipes."""
CELL_VALUES = 4
"""A table with more different values than this is not taken for a grid."""
LIKELY, DOUBTFUL = 120, 40
"""How many guesses of each sort are kept."""


class ExampleCases:
    """Public cases that differ only in their arguments or their input, and more from the same recipes."""

    def __init__(self, cases: list[Case], drawn: list[Call], stated: list[int], *, repeatable: bool) -> None:
        self.cases, self._stated = cases, stated
        self.has_table = any(isinstance(value, list | dict | set) for value in cases[0].call.globals.values())
        """Other arguments need not suit a grid or table that the cases set."""
        self.repeatable = repeatable and not self.has_table
        """Whether `grade trace --input` can run such an input."""
        self._calls = [*(case.call for case in cases), *drawn]

    @cached_property
    def domain(self) -> Domain:
        return Domain(self._calls, self._stated)

    def guesses(self, source: str) -> tuple[list[Call], list[Call]]:
        """New inputs that are like the examples, and then some that the task may not allow."""
        if self.has_table:
            redrawn = [call for case in self.cases[:2] for call in with_other_cells(case.call) if call != case.call]
            return (redrawn, []) if self._is_grid() else ([], redrawn)
        new = [call for call in guesses(self._calls, source) if all(call != case.call for case in self.cases)]
        likely = {repr(call): call for call in new if self.domain.is_alike(call)}
        doubtful = [call for call in new if repr(call) not in likely and self.domain.keeps_the_form(call)]
        return spread(list(likely.values()), LIKELY), spread(doubtful, DOUBTFUL)

    def _is_grid(self) -> bool:
        """A grid has a few different values, which may stand anywhere. Another table may need its order."""
        tables = [value for value in self.cases[0].call.globals.values() if isinstance(value, list)]
        rows = [row for table in tables for row in table]
        if not all(isinstance(row, list) for row in rows):
            return False
        return len({repr(cell) for row in rows for cell in row}) <= CELL_VALUES


def public_examples(exercise: Exercise, question: Question, precondition: Precondition) -> list[ExampleCases]:
    """A question's public cases, grouped by their form. Empty for a kind that takes no inputs of our own."""
    public = [case for case in question.public_cases if with_input(exercise.kind, case, case.call)]
    groups: dict[object, list[Case]] = defaultdict(list)
    for case in public:
        groups[_form(case.call)].append(case)
    drawn = _drawn(exercise, question, public) if public else []
    # `grade trace --input` takes the globals, files and arguments from a function's first case.
    firsts = {case.call.function: _setting(case.call) for case in reversed(public)}
    return [
        ExampleCases(
            cases,
            [call for call in drawn if _form(call) == form],
            precondition.stated(cases[0]),
            repeatable=firsts[cases[0].call.function] == _setting(cases[0].call),
        )
        for form, cases in groups.items()
    ]


def public_draws(exercise: Exercise, question: Question, count: int) -> list[Case]:
    """More cases from the public recipes. None of a kind whose hidden entries cannot be told from the others."""
    entries = getattr(question.assignment, "cases", None)
    if not isinstance(entries, list | tuple) or not all(hasattr(entry, "hidden") for entry in entries):
        return []
    public = replace(question.assignment, cases=tuple(entry for entry in entries if not entry.hidden))
    return [exercise.adopted(case, question) for case in exercise.kind.more_cases(public, count)]


def _drawn(exercise: Exercise, question: Question, public: list[Case]) -> list[Call]:
    large = any(size_of([case.call.args, case.call.stdin, case.call.script]) > 5 * SMALL for case in public)
    return [case.call for case in public_draws(exercise, question, DRAWS_IF_LARGE if large else DRAWS)]


def _form(call: Call) -> object:
    """Equal for calls that differ only in the values of their arguments or input."""
    return call.function, len(call.args), tuple(call.kwargs), bool(call.script), call.stepwise, _setting(call)


def _setting(call: Call) -> str:
    return repr((call.globals, call.files, call.argv))
