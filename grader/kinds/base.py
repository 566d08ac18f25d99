"""The base classes of the function, program and tests kinds: they make cases, share out points and set budgets."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import cycle, islice, zip_longest
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from grader import (
    AssignmentError,
    Attempt,
    Budget,
    Call,
    Case,
    CaseResult,
    CheckUse,
    Criterion,
    Folder,
    Kind,
    Limits,
    Run,
    _,
    clipped,
    show_value,
    size_of,
)
from grader.i18n import Text
from grader.kinds.recipes import BadValue, Literals, Recipes, parse
from grader.kinds.schema import CaseAssignment, CaseEntry, RuledAssignment

NAME_WIDTH = 60
REDRAWS = 20
MORE_SIZE = 20_000
"""One recipe gives further cases until their inputs hold this many items, since large ones are slow to draw."""
PLOTS_SHOWN = 6
RECURSION_SHARE = 0.15
STEPS_FLOOR = 6_000
"""The reference counts as taking at least this many steps.

With the default factor, a plain recursive Fibonacci reaches 30.
"""
EFFICIENT_FACTOR, EFFICIENT_FLOOR = 20, 1_000
DEPTH_FLOOR, DEPTH_CEILING = 1_000, 10_000

R = TypeVar("R", bound=RuledAssignment)
A = TypeVar("A", bound=CaseAssignment)


@contextmanager
def reading(*key: str | int) -> Iterator[None]:
    """Turns a value that cannot be read into an error that points at this key of the YAML file."""
    try:
        yield
    except BadValue as error:
        raise AssignmentError(str(error), *key) from None


class RuledKind(Kind[R]):
    """A kind with the keys `recursion` and `forbid`. It shares the points between the cases and the recursion rule."""

    def checks(self, assignment: R) -> Sequence[CheckUse]:
        forbid = CheckUse(name="forbid", points=0, required=True, options={"names": assignment.forbid})
        recursion = CheckUse(name="recursion", points=_recursion_points(assignment))
        uses = [forbid] if assignment.forbid else []
        return [*uses, recursion] if assignment.recursion else uses

    def score(self, attempt: Attempt[R]) -> Sequence[Criterion]:
        points = attempt.assignment.points - _recursion_points(attempt.assignment)
        return [Criterion("cases", _("Cases"), points * self.share(attempt), points)]

    def share(self, attempt: Attempt) -> float:
        """The fraction of the cases' points that was earned."""
        return attempt.share_passed


class Expectation(Struct, frozen=True, kw_only=True):
    """How a case that is listed under `cases` is judged. Each kind adds its own rules."""

    efficient: bool
    accept: str | None
    tolerance: float
    drawing_ignores: tuple[str, ...]
    own: bool = False
    """Whether it is a student's own input, for which the reference may have no answer."""

    def for_input(self, call: Call) -> "Expectation":
        """The rules for another input. What the author wrote down no longer holds, so the reference decides."""
        raise NotImplementedError


class CaseKind(RuledKind[A]):
    """A kind whose cases are listed under `cases`, and each pass or fail as a whole."""

    template = Path(__file__).with_name("case.html")

    @abstractmethod
    def case(self, assignment: A, index: int, values: Literals) -> Case:
        """Makes one case from an entry under `cases`, and names it after its input."""

    def paths(self, assignment: A) -> dict[str, bool]:
        owners = (assignment, *assignment.cases)
        trusted = (getattr(owner, key, None) or "" for owner in owners for key in ("accept", "player"))
        named = {function.rpartition(":")[0]: True for function in trusted if function}
        for entry in assignment.cases:
            named |= dict.fromkeys(entry.files if isinstance(entry.files, tuple) else (), entry.hidden)
        return named

    def prepare(self, assignment: A, folder: Folder) -> A:
        entries = enumerate(assignment.cases)
        cases = tuple(
            replace(entry, files=folder.texts(entry.files, "cases", index, "files")) for index, entry in entries
        )
        return replace(assignment, cases=cases)

    def cases(self, assignment: A) -> list[Case]:
        for condition in assignment.valid.values() if isinstance(assignment.valid, dict) else [assignment.valid]:
            with reading("valid"):
                parse(condition or "True")
        counts = [entry.generate.count if entry.generate else 1 for entry in assignment.cases]
        self.require_case_count(sum(counts))
        made: dict[int, list[Case]] = {}
        # Public cases are drawn first, so that a student copy gets the same ones and no hidden case repeats one.
        entries = sorted(enumerate(assignment.cases), key=lambda pair: (pair[1].hidden, bool(pair[1].generate)))
        for index, entry in entries:
            known = [case for earlier in made.values() for case in earlier] if entry.generate else []
            made[index] = self._distinct_cases(assignment, index, counts[index], known)
        named: dict[int, list[Case]] = {index: [] for index in range(len(entries))}
        taken = {entry.name for entry in assignment.cases if not entry.generate}
        # They are named first too, since a number after a name would tell of a hidden case like it.
        for index, entry in sorted(enumerate(assignment.cases), key=lambda pair: pair[1].hidden):
            for number, case in enumerate(made[index], 1):
                if entry.name and not entry.generate:
                    name = entry.name
                else:
                    name = _unique_name(f"{entry.name}-{number}" if entry.name else case.name, taken)
                title = _numbered(entry.title, number) if entry.generate else entry.title
                title = title or ("" if entry.name else case.title)
                named[index].append(replace(case, name=name, hidden=entry.hidden, weight=entry.weight, title=title))
        return [case for cases in named.values() for case in cases]

    def with_input(self, case: Case[Expectation], call: Call) -> Case[Expectation]:
        """The case with another input."""
        name = _("{input} (made by the grader)").format(input=clipped(" ".join(_input_of(call).split()), NAME_WIDTH))
        return Case(name, call, data=case.data.for_input(call), question=case.question)

    def more_cases(self, assignment: A, count: int) -> list[Case]:
        generated = [index for index, entry in enumerate(assignment.cases) if entry.generate]
        cases: list[Case] = []
        taken: set[str] = set()
        room = dict.fromkeys(generated, MORE_SIZE)
        for number, index in enumerate(islice(cycle(generated), count)):
            if room[index] <= 0:
                continue
            case = self._draw(assignment, index, f"more {number}")
            room[index] -= size_of([case.call.args, case.call.kwargs, case.call.globals])
            if all(case.call != other.call for other in cases):
                cases.append(replace(case, name=_unique_name(case.name, taken)))
        return cases

    def _distinct_cases(self, assignment: A, index: int, count: int, known: list[Case]) -> list[Case]:
        """Draws up to `count` cases that are not among `known`. A recipe with few outcomes gives fewer."""
        cases: list[Case] = []
        for number in range(count + REDRAWS):
            case = self._draw(assignment, index, str(number))
            if all(case.call != other.call for other in (*known, *cases)):
                cases.append(case)
            if len(cases) == count:
                break
        return cases

    def _draw(self, assignment: A, index: int, draw: str) -> Case:
        entry = assignment.cases[index]
        generate = entry.generate
        values = Recipes(f"{generate.seed} {draw}") if generate else Literals()
        for name, recipe in generate.values.items() if generate else ():
            with reading("cases", index, "generate", "values", name):
                values.names[name] = values.value(parse(str(recipe)))
        case = self.case(assignment, index, values)
        texts = entry.files.items() if isinstance(entry.files, dict) else ()
        files = {name: filled(text, entry, values) for name, text in texts}
        writes = assignment.writes if entry.writes is None else entry.writes
        if case.call.plots and not {"matplotlib", "seaborn"} & set(assignment.imports):
            raise AssignmentError(_("To compare a `figure`, add matplotlib to `imports`."), "cases", index)
        call = replace(case.call, files=files, writes=writes, draws=entry.draws)
        return replace(case, call=call, key=("cases", index))

    def caption(self, assignment: A, result: CaseResult) -> str:
        """The text of a case on a page, above its `pictures`."""
        return self.describe(assignment, result)

    def pictures(self, result: CaseResult[Expectation]) -> list[tuple[str, str]]:
        """The drawings and plots of a case as HTML, each with its caption."""
        run, expected, found = result.run, result.expected, list[tuple[str, str]]()
        if expected.drawing or run.drawing:
            from grader.kinds.pictures import drawings, screens

            comparison = drawings.compare_drawings(run, expected, result.case.data.drawing_ignores)
            found += screens.side_by_side(comparison, differs=bool(expected.drawing and comparison.fault()))
        if expected.plots or run.plots:
            from grader.kinds.pictures.charts import chart

            for wanted, got in islice(zip_longest(() if result.passed else expected.plots, run.plots), PLOTS_SHOWN):
                found += [(name, chart(plot)) for name, plot in ((_("Expected"), wanted), (_("Yours"), got)) if plot]
        return [("", picture) for _caption, picture in found] if result.is_example else found

    def board(self, result: CaseResult[Expectation]) -> str:
        """The picture that the replay moves on, as HTML."""
        if not result.run.drawing:
            return ""
        from grader.kinds.pictures import drawings, screens

        return screens.board(drawings.compare_drawings(result.run, result.expected, result.case.data.drawing_ignores))

    def budget(self, assignment: A, case: Case[Expectation], expected: Run) -> Budget:
        # A reference that calls a built-in takes one step, so the input's size counts too.
        limits, call = assignment.limits, case.call
        given: list[Any] = [call.args, call.kwargs, call.globals, call.stdin, call.files, expected.args_before]
        steps = steps_allowed(limits, expected.steps, size_of(given), efficient=case.data.efficient)
        words = re.findall(r"\w+", " ".join([call.stdin[:2000], *call.argv, *call.script[-50:]]))
        numbers = [int(word[:9]) for word in words[:100] if word.isdecimal()]
        linear = DEPTH_FLOOR + 2 * size_of([given, numbers], numbers_count=True)
        depth = max(limits.depth_factor * expected.depth, min(linear, DEPTH_CEILING))
        usual = Limits()
        is_lowered = limits.step_factor < usual.step_factor or limits.depth_factor < usual.depth_factor
        return Budget(steps, depth, is_lenient=not (case.data.efficient or is_lowered))


def steps_allowed(limits: Limits, reference_steps: int, input_size: int = 0, *, efficient: bool) -> int:
    if efficient:
        return max(EFFICIENT_FACTOR * reference_steps, EFFICIENT_FLOOR)
    return limits.step_factor * max(reference_steps, STEPS_FLOOR, input_size**2 // 100)


def filled(text: str, entry: CaseEntry, values: Literals) -> str:
    """The text with each `{name}` replaced by the value that was drawn for it."""
    drawn = entry.generate.values if entry.generate else {}
    return re.sub(r"\{(\w+)\}", lambda slot: _as_stdin(values.names[slot[1]]) if slot[1] in drawn else slot[0], text)


def _as_stdin(value: Any) -> str:
    if not isinstance(value, list | tuple):
        return str(value)
    return ("\n" if value and isinstance(value[0], list | tuple) else " ").join(map(_as_stdin, value))


def tolerance_of(assignment: CaseAssignment, index: int) -> float:
    """A case's tolerance as a number. YAML reads 1e-9 as text, so it has to be converted."""
    own = assignment.cases[index].tolerance
    with suppress(ValueError):
        if 0 <= (tolerance := float(assignment.tolerance if own is None else own)) < 1:
            return tolerance
    key = ("tolerance",) if own is None else ("cases", index, "tolerance")
    raise AssignmentError(_("`tolerance` must be a number from 0 to below 1, such as 1e-9."), *key)


def _input_of(call: Call) -> str:
    arguments = [*map(show_value, call.args), *(f"{name}={show_value(value)}" for name, value in call.kwargs.items())]
    return "; ".join(call.script) or (f"{call.function[0]}({', '.join(arguments)})" if call.function else call.stdin)


def _recursion_points(assignment: RuledAssignment) -> float:
    return round(assignment.points * RECURSION_SHARE, 2) if assignment.recursion else 0


def _numbered(title: Text, number: int) -> Text:
    if isinstance(title, dict):
        return {language: f"{text} {number}" for language, text in title.items()}
    return title and f"{title} {number}"


def _unique_name(name: str, taken: set[str]) -> str:
    numbered = (f"{name} #{number}" if number > 1 else name for number in range(1, len(taken) + 2))
    free = next(candidate for candidate in numbered if candidate not in taken)
    taken.add(free)
    return free
