"""Tells a change that mends the student's code from one that only gets round it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, product, takewhile

from msgspec.structs import replace

from grader.explain.alignment import LOOPS, OutlinedFunction, OutlinedStatement, renamed
from grader.explain.candidates import CandidateRunner, Test
from grader.explain.changes import TOKEN, WORD, added_tokens
from grader.explain.differences import dropped
from grader.explain.fix_ranking import outcome
from grader.explain.patches import OriginalFile, applied, without
from grader.model.edits import Repair

CALL = re.compile(r"(\w+)\(")
UPDATE = re.compile(r"\w+ *(?:[-+*/%]*=(?!=)|\+\+|--|\.(?:append|add)\()")
IDLE = re.compile(
    r"(?:\+ (\w+) - \1|- (\w+) \+ \2|[-+] 0|[*/]+ 1)\b(?! [*/%(\[.])|\bnot not\b|(?:\[ : : - 1 \] ?){2}"
    r"|>=? [a-z]\w* <=? |<=? [a-z]\w* >=? "
    r"|\bfor (\w+) in range \( (?:0 , )?len \( (\w+) \) \+ 1 \)(?=.* \4 \[ \3 \])"
)
"""Code that undoes itself, a chain of comparisons that turns round, or a loop whose last turn would be out of range.
It is matched with a space between tokens."""
MOST_TRIED = 4
SMALL = 8
"""More tokens than this may do what a loop did."""


class Adviser:
    """Judges whether a fix is sound advice. `ran` has the numbers of the lines that `tests` ran before any edit."""

    def __init__(
        self,
        runner: CandidateRunner,
        functions: Callable[[str], list[OutlinedFunction]],
        tests: Sequence[Test],
        ran: set[int],
    ) -> None:
        self._runner, self._functions, self._tests, self._ran = runner, functions, tests, ran

    def is_poor(self, file: OriginalFile, repair: Repair) -> bool:
        if all(edit.why for edit in repair.edits):
            return False
        # A file that does not parse has no functions to compare, so its syntax is mended first.
        if typos := len(list(takewhile(lambda edit: edit.kind == "syntax", repair.edits))):
            file = replace(file, source=applied(repair.edits[:typos], file.source))
            repair = replace(repair, edits=repair.edits[typos:])
        before, after = self._functions(file.source), self._functions(repair.source)
        changed = [(old, new) for old, new in zip(before, after, strict=False) if _code(old) != _code(new)]
        return self._bypasses_a_line(file, repair) or any(
            self._replaces_the_method(file, repair, old, new) or self._cancels(file, repair, old, new)
            for old, new in changed
        )

    def _bypasses_a_line(self, file: OriginalFile, repair: Repair) -> bool:
        """Whether an added case stops an old line from running. Then no case was missing, and that line is wrong.

        An added `return` may end a run sooner, but must leave most of it.
        """
        kinds = {edit.kind for edit in repair.edits}
        if not self._ran or ("guard" not in kinds and repair.source.count("return") <= file.source.count("return")):
            return False
        ran = _lines(file.source, file.own(self._ran))
        guard = next((index for index, edit in enumerate(repair.edits) if edit.kind == "guard"), None)
        # The other edits may let the work get further than it did.
        if guard is not None and (others := without(repair.edits, guard)):
            ran = self._running(file, applied(others, file.source))
        bypassed = (ran & Counter(repair.source.split("\n"))) - self._running(file, repair.source)
        return bypassed.total() > (0 if "guard" in kinds else ran.total() / 3)

    def _replaces_the_method(
        self, file: OriginalFile, repair: Repair, old: OutlinedFunction, new: OutlinedFunction
    ) -> bool:
        """Whether a built-in, or text of a correct solution, does the work that the student's code was to do."""
        name, added = old.definition.name, len(added_tokens(_code(old), _code(new)))
        calls_more = bool(set(CALL.findall(_code(new))) - set(CALL.findall(_code(old))) - {name, "range"})
        is_copied = any(edit.from_reference for edit in repair.edits) and added > 1
        if not calls_more and not is_copied:
            return False
        unread = _unread(new) - _unread(old)
        idle = sum(len(row.tokens) for row in new.rows if unread.intersection(row.tokens[:2]) and not row.is_head)
        kept = _size(new) - added - idle
        if (is_copied and kept + 2 * len(old.definition.parameters) < added) or (idle and kept < _size(old) / 3):
            return True
        if is_copied and calls_more and len(new.rows) < len(old.rows):
            return True
        loops = [index for index, row in enumerate(new.rows) if row.kind in LOOPS]
        own = {function.definition.name for function in self._functions(file.source)}
        calls_less = len(own.intersection(new.definition.calls)) < len(own.intersection(old.definition.calls))
        if calls_more and (_calls(new, own) < _calls(old, own) or _wasted(new) - _wasted(old)):
            return True
        if calls_less or (is_copied and unread and (added > SMALL or unread.intersection(old.definition.parameters))):
            return True
        if (calls_more or added > SMALL) and len(loops) < sum(row.kind in LOOPS for row in old.rows):
            return True
        ran = {row.text for row in old.rows if not self._ran or file.offset + row.line in self._ran}
        tried = [index for index in loops if new.rows[index].text in ran][:MOST_TRIED]
        shorter = [dropped(new, index).apply(new.source) for index in tried]
        shortcuts = list(_shortcuts(old, new))[:MOST_TRIED] if calls_more and tried else []
        return any(self._runner.passes(file, source, self._tests) for source in (*shorter, *shortcuts))

    def _cancels(self, file: OriginalFile, repair: Repair, old: OutlinedFunction, new: OutlinedFunction) -> bool:
        """Whether added code undoes or overwrites a statement of the student's. That statement is the one to change."""
        spaced = [" ".join(TOKEN.findall(_code(function))) for function in (old, new)]
        if len(IDLE.findall(spaced[1])) > len(IDLE.findall(spaced[0])) or _stranded(new) > _stranded(old):
            return True
        places = {row.text: index for index, row in enumerate(new.rows)}
        for index in _retested(repair, old)[:MOST_TRIED]:
            place = places.get(old.rows[index].text)
            is_dropped = any(edit.kind == "drop" and edit.line == old.rows[index].line for edit in repair.edits)
            if is_dropped or (
                place is not None and self._runner.passes(file, dropped(new, place).apply(new.source), self._tests)
            ):
                return True
        for before, after in list(_overlaid(repair, old, new))[:MOST_TRIED]:
            shorter = dropped(old, before).apply(old.source)
            if self._runner.passes(file, shorter, self._tests):
                return True
            is_needless = self._runner.passes(file, dropped(new, after).apply(new.source), self._tests)
            if is_needless and self._outcomes(file, shorter) != self._outcomes(file, old.source):
                return True
        return False

    def _running(self, file: OriginalFile, source: str) -> Counter[str]:
        runs = (self._runner.run(file, source, test, coverage=True).run for test in self._tests)
        return _lines(source, file.own(line for run in runs for line in run.lines))

    def _outcomes(self, file: OriginalFile, source: str) -> list[str]:
        """Returns how each test ends.

        Spaces in the output are dropped, since a statement that prints only those may never have been needed.
        """
        runs = (self._runner.run(file, source, test).run for test in self._tests)
        return [outcome(replace(run, output="".join(run.output.split()))) for run in runs]


def _shortcuts(old: OutlinedFunction, new: OutlinedFunction) -> Iterator[str]:
    """The file with a parameter in place of what the loops made, from the first new call after them on.

    If that passes too, as `sorted(items)` does for `sorted(result)`, the loops only hand the items on.
    """
    known, last = set(CALL.findall(_code(old))), max(row.start for row in new.rows if row.kind in LOOPS)
    after = (row for row in new.rows if row.start > last and not row.depth and set(CALL.findall(row.text)) - known)
    if first := next(after, None):
        start, end = first.start, new.rows[-1].end
        made = [name for name in new.definition.variables if name in first.tokens]
        for name, parameter in product(made, new.definition.parameters):
            yield new.source[:start] + renamed(new.source[start:end], {name: parameter}) + new.source[end:]


def _retested(repair: Repair, old: OutlinedFunction) -> list[int]:
    """The indexes of the `if` statements whose every name is tested again by a condition that is copied elsewhere."""
    copied = [edit for edit in repair.edits if edit.from_reference and edit.kind == "condition"]
    return [
        index
        for index, row in enumerate(old.rows)
        for edit in copied
        if row.kind == "if"
        and row.line != edit.line
        and {token for token in row.tokens if token.isidentifier()} <= set(TOKEN.findall(edit.text))
    ]


def _overlaid(repair: Repair, old: OutlinedFunction, new: OutlinedFunction) -> Iterator[tuple[int, int]]:
    """The statements that begin with the same variable as an added one, by their indexes before and after."""
    starts = {token for edit in repair.edits if edit.kind == "insert" for token in TOKEN.findall(edit.text)[:1]}
    indexes = {row.text: index for index, row in enumerate(old.rows) if not row.is_head}
    for after, row in enumerate(new.rows):
        if row.text in indexes and starts.intersection(row.tokens[:1], old.variables):
            yield indexes[row.text], after


def _unread(function: OutlinedFunction) -> set[str]:
    counts = Counter(WORD.findall(_code(function)))
    outline = function.definition
    return {name for name in function.variables if counts[name] == (name not in outline.parameters)}


def _stranded(function: OutlinedFunction) -> int:
    """How many statements stand right after a `return`, and so never run. What a starting file left there is none."""
    pairs = pairwise(row for row in function.rows if len(row.tokens) > 1 and row.tokens[0][0] != '"')
    return sum(one.kind == "return" and one.depth == other.depth and not other.is_head for one, other in pairs)


def _wasted(function: OutlinedFunction) -> set[str]:
    """The variables that are updated, and read by nothing but their own updates."""
    updated = {row.tokens[0] for row in function.rows if row.depth and UPDATE.match(row.text)}
    read = {word for row in function.rows for word in row.tokens if not _sets(row, word)}
    return updated.intersection(function.definition.variables) - read


def _sets(row: OutlinedStatement, name: str) -> bool:
    return (
        row.tokens[0] == name and bool(UPDATE.match(row.text)) or (row.kind == "declaration" and name in row.tokens[:2])
    )


def _calls(function: OutlinedFunction, names: set[str]) -> int:
    return sum(name in names for name in CALL.findall(_code(function)))


def _size(function: OutlinedFunction) -> int:
    return len(TOKEN.findall(_code(function)))


def _code(function: OutlinedFunction) -> str:
    return "\n".join(row.text for row in function.rows)


def _lines(source: str, numbers: set[int]) -> Counter[str]:
    return Counter(row for number, row in enumerate(source.split("\n"), 1) if number in numbers)
