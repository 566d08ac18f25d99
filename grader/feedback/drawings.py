"""Draws results with their kind's template."""

from collections.abc import Callable
from typing import Any

from grader import Assignment, CaseResult, Kind
from grader.feedback.templating import HERE, environment


class Drawings:
    def __init__(self, kind: Kind[Any], assignment_for: Callable[[CaseResult], Assignment]) -> None:
        template = kind.template or HERE / "templates" / "plain_case.html"
        self._macros = environment(template.parent).get_template(template.name).module
        self.kind, self.assignment_for = kind, assignment_for

    def html(self, macro: str, *arguments: object) -> str:
        """What a macro gives, if the template has it. A lone surrogate could not be stored."""
        draw = getattr(self._macros, macro, None)
        return str(draw(*arguments)).encode(errors="replace").decode() if draw else ""

    def of(self, macro: str, result: CaseResult) -> str:
        return self.html(macro, self.kind, self.assignment_for(result), result)
