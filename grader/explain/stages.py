"""Works out which of a student's functions each case depends on, so that callees can be repaired first."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from msgspec.structs import replace

from grader.explain.alignment import OutlinedFunction, inner_calls
from grader.explain.changes import WORD
from grader.model.edits import Edit
from grader.model.project import Listing
from grader.model.trace import Enter
from grader.model.verdicts import CaseResult

EVENTS = 500
"""How much of a trace is read."""
Reach = frozenset[str]


class CallGraph:
    def __init__(self, listing: Listing, functions: Mapping[str, Sequence[OutlinedFunction]]) -> None:
        """`functions` has those of each file."""
        self._listing, self._functions = listing, functions
        self._named = [function for found in functions.values() for function in found if function.definition.name]
        self._calls: dict[str, set[str]] = {}
        for function in self._named:
            self._calls.setdefault(function.definition.name, set()).update(function.definition.calls)

    def entered(self, result: CaseResult) -> list[Enter]:
        return [event for event in result.run.trace[:EVENTS] if type(event) is Enter and event.start in self._listing]

    def reach(self, result: CaseResult) -> Reach:
        """The functions that the case ran, and all that they may call. All of them, if that is not known."""
        names = [event.function for event in self.entered(result) if event.function in self._calls]
        if not names or result.case.call.form == "program":
            return frozenset(self._calls)
        return frozenset(_closure(names, self._calls))

    def at(self, path: str, line: int) -> OutlinedFunction | None:
        """The innermost function around a line."""
        around = [
            function
            for function in self._functions.get(path, ())
            if function.definition.first <= line <= function.definition.last
        ]
        return max(
            (function for function in around if function.definition.name),
            key=lambda function: function.definition.first,
            default=None,
        )

    def unwritten(self, result: CaseResult, written: Collection[str]) -> Enter | None:
        """The first call of a function with no code, if the case names it or a correct solution has `written` it."""
        call = result.case.call
        empty = {function.definition.name for function in self._named if not function.definition.is_written}
        for event in self.entered(result):
            if event.function in empty and (event.function in written or event.function in call.function):
                place = self._listing.place(event.start)
                if place and (function := self.at(*place)) and not function.definition.is_written:
                    return event
        return None

    def unused(self, path: str, used: Iterable[str]) -> list[OutlinedFunction]:
        """The top-level functions of a file that neither these nor any other code can lead to."""
        own = self._functions[path]
        free = [function for function in own if function.definition.name and not function.text[:1].isspace()]
        words = {function.definition.name: set(WORD.findall(function.text)) for function in free}
        outside = Counter(WORD.findall("\n".join(self._listing.files.values())))
        outside.subtract(word for function in free for word in WORD.findall(function.text))
        needed = _closure([*used, *+outside], words)
        return [function for function in free if function.definition.name not in needed]

    def with_part(self, edit: Edit, path: str, result: CaseResult) -> Edit:
        """An edit in a helper is about combining, if the recursive function hands it the inner answers."""
        helper, entered = self.at(path, edit.line), {event.function for event in self.entered(result)}
        name = helper.definition.name if helper else ""
        for caller in (
            function for function in self._named if function.definition.name in entered - {name} and not edit.part
        ):
            own, text = caller.definition.name, "\n".join(row.text for row in caller.rows)
            if own in caller.definition.calls and name in caller.definition.calls and name not in self._calls[name]:
                before = text[: text.find(own + "(")].rpartition("\n")[0]
                if not inner_calls(before, name) and not any(name in call for call in inner_calls(text, own)):
                    return replace(edit, part="combination")
        return edit


def _closure(names: Iterable[str], leads_to: Mapping[str, Collection[str]]) -> set[str]:
    found = [name for name in dict.fromkeys(names) if name in leads_to]
    for name in found:  # the list grows as it is read
        found += (other for other in leads_to[name] if other in leads_to and other not in found)
    return set(found)
