"""A set of edit rules, each for some kinds of node."""

from collections.abc import Callable, Iterable, Iterator

from grader import Edit
from grader.languages.common.scope import Scope
from grader.languages.common.tree import Node

Change = tuple[str, Edit.Kind, float]
"""New text for the node that a rule was given, with the edit's kind and cost."""
Changes = Iterator[Change | Edit]
Rule = Callable[[Scope, Node], Iterable[Change | Edit]]


class Rules:
    def __init__(self, *others: "Rules") -> None:
        self.by_kind: dict[str, list[tuple[Rule, float]]] = {}
        for kind, rules in (item for other in others for item in other.by_kind.items()):
            self.by_kind.setdefault(kind, []).extend(rules)

    def on(self, *kinds: str, mutants: float = 0) -> Callable[[Rule], Rule]:
        """Adds a rule. Its edits that cost at most `mutants` also plant the mistakes that test an assignment."""

        def add(rule: Rule) -> Rule:
            for kind in kinds:
                self.by_kind.setdefault(kind, []).append((rule, mutants))
            return rule

        return add
