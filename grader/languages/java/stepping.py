"""Rewrites a file so that it reports each statement that runs, with its variables, to harness/Snapshots.java.

javac lets code read only the variables that are definitely assigned, so the walk follows that rule. Where it cannot
tell, it leaves the variable out.
"""

from collections.abc import Iterable, Iterator

from tree_sitter import Node

from grader.languages.common.parsing import children, field, text, walk
from grader.languages.java.masking import DELEGATIONS
from grader.languages.java.syntax import (
    HOOKS,
    LOOPS,
    MEMBERS,
    SEQUENCES,
    JavaEdits,
    Unit,
    modifiers,
    name_of,
    parameters,
)

Scope = dict[str, bool]
"""For each local, whether it is definitely assigned."""
JUMPS = ("return_statement", "throw_statement", "break_statement", "continue_statement", "yield_statement")
MAY_NOT_RUN = ("lambda_expression", "class_body", "switch_expression", "ternary_expression")
VARIABLES = 30


def report_steps(edits: JavaEdits, unit: Unit) -> None:
    for node in unit.find(*MEMBERS, "lambda_expression"):
        body = field(node, "body")
        # Java 25 allows statements before `super(...)`, where there is no object yet, and no frame of ours.
        is_late = any(text(statement).startswith(DELEGATIONS) for statement in children(body))
        if body.type in SEQUENCES and not is_late:
            _Stepper(edits, unit, node).walk()
    for body in unit.find("class_body", "enum_body_declarations"):
        owner = _owner(body)
        if owner and any(node.type == "field_declaration" and "static" in modifiers(node) for node in children(body)):
            # To read a static field any earlier would run its class's initialisers.
            edits.after(children(body)[-1], f" static {{ {HOOKS}.initialised({owner}.class); }}")


def _owner(node: Node | None) -> str:
    """The name of the class that has this body. It is empty for an anonymous one."""
    while node and node.type.endswith(("_body", "_body_declarations")):
        node = node.parent
    return name_of(node) if node and node.type.endswith("_declaration") else ""


class _Stepper:
    """Walks one function. The method that is named after a statement's type returns the scope that it leaves."""

    def __init__(self, edits: JavaEdits, unit: Unit, function: Node) -> None:
        self._edits, self._unit, self._function = edits, unit, function
        self._has_this = function.type in MEMBERS and "static" not in modifiers(function)
        owner = _owner(function.parent) if self._has_this else ""
        self._name = f"{owner}.{name_of(function) or 'lambda'}".lstrip(".")
        if function.type.endswith("constructor_declaration"):
            self._name = f"new {name_of(function)}"
        self._jumps: dict[tuple[str, Node], list[Scope]] = {}
        """The scopes at each `break` or `continue`, by the statement that it aims at."""
        self._heads: dict[Node, str] = {}

    def walk(self) -> None:
        names = ["this"] * self._has_this + parameters(self._function)
        self._block(field(self._function, "body"), dict.fromkeys(names, True))

    def _variables(self, scope: Scope) -> str:
        names = [name for name, is_assigned in scope.items() if is_assigned and name != "_"][:VARIABLES]
        return f'"{" ".join(names)}", new java.lang.Object[] {{{", ".join(names)}}}'

    def _moment(self, node: Node, scope: Scope) -> str:
        end = self._unit.line(node, last=True) if node.type in LOOPS else 0
        return f'{HOOKS}.moment({self._unit.line(node)}, {end}, "{self._name}", {self._variables(scope)})'

    def _statement(self, node: Node, scope: Scope) -> Scope:
        if node.type == "block":
            return self._block(node, scope)
        if node.type.endswith("_declaration") and node.type != "local_variable_declaration":
            return scope
        if not node.is_named or node.type == "explicit_constructor_invocation":
            return scope
        is_alone = not node.parent or node.parent.type not in SEQUENCES
        if is_alone:
            self._edits.wrap(node, "{ ", " }")
        inner = node
        while inner.type == "labeled_statement":  # nothing may come between a loop and its label
            inner = children(inner)[-1]
        if inner.type != "while_statement":
            self._edits.before(node, f" {self._moment(inner, scope)}; ")
        after: Scope = getattr(self, "_jump" if inner.type in JUMPS else f"_{inner.type}", self._simple)(inner, scope)
        is_simple = node.type in ("expression_statement", "local_variable_declaration")
        if is_simple and (is_alone or node == children(node.parent)[-1]):  # the frame may end before another moment
            self._edits.after(node, f" {HOOKS}.variables({self._variables(after)});")
        return _meet(after, [after, *self._jumps.get(("break", node), ())])

    def _block(self, node: Node, scope: Scope) -> Scope:
        inner = scope
        for statement in children(node):
            inner = self._statement(statement, inner)
        return _meet(scope, [inner])

    def _simple(self, node: Node, scope: Scope) -> Scope:
        return scope if node.type == "assert_statement" else _after(node, scope)

    def _jump(self, node: Node, scope: Scope) -> Scope:
        kind = node.type.removesuffix("_statement")
        if kind in ("break", "continue") and (target := _target(node)):
            self._jumps.setdefault((kind, target), []).append(scope)
            if kind == "continue" and target in self._heads:
                self._edits.before(node, self._heads[target])
        return _meet(scope, [])

    def _if_statement(self, node: Node, scope: Scope) -> Scope:
        condition, other = field(node, "condition"), node.child_by_field_name("alternative")
        scope = _after(condition, scope)
        taken = self._statement(field(node, "consequence"), _when_true(condition, scope))
        return _meet(scope, [taken, self._statement(other, scope) if other else scope])

    def _while_statement(self, node: Node, scope: Scope) -> Scope:
        condition, body = field(node, "condition"), field(node, "body")
        if _is_constant(condition):  # it must stay one, for javac to see that the loop never ends by itself
            self._edits.wrap(body, f"{{ {self._moment(node, scope)}; ", " }")
        else:
            self._before_test(condition, self._moment(node, scope))
        scope = _after(condition, scope)
        self._statement(body, _when_true(condition, scope))
        return self._leaving(node, scope, condition)

    def _do_statement(self, node: Node, scope: Scope) -> Scope:
        condition, body = field(node, "condition"), field(node, "body")
        if _is_constant(condition):
            self._close_turns(node, scope)
        ends = [self._statement(body, scope), *self._jumps.get(("continue", node), ())]
        scope = _meet(scope, ends)
        if not _is_constant(condition):
            self._before_test(condition, f"{self._moment(condition, scope)} & {self._moment(node, scope)}")
        return self._leaving(node, _after(condition, scope), condition)

    def _before_test(self, condition: Node, report: str) -> None:
        """Adds a report before a condition.

        With `|| true`, javac knows that the test always runs, and so what it assigns.
        """
        self._edits.wrap(condition, f"(({report} || true) && ", ")")

    def _for_statement(self, node: Node, scope: Scope) -> Scope:
        """The head's moment comes before the update, so that the counter is seen to change on the loop's own line."""
        condition, updates = node.child_by_field_name("condition"), node.children_by_field_name("update")
        inner = scope
        for part in [*node.children_by_field_name("init"), *filter(None, [condition])]:
            inner = _after(part, inner)
        ends = [self._statement(field(node, "body"), inner), *self._jumps.get(("continue", node), ())]
        ending, closing = _meet(inner, ends), next(child for child in node.children if child.type == ")")
        self._edits.before(updates[0] if updates else closing, f" {self._moment(node, ending)}{', ' * bool(updates)}")
        self._edits.before(closing, f", {HOOKS}.variables({self._variables(ending)})")
        return _meet(scope, [self._leaving(node, inner, condition)])

    def _enhanced_for_statement(self, node: Node, scope: Scope) -> Scope:
        inner = scope | {name_of(node): True}
        self._close_turns(node, inner)
        self._statement(field(node, "body"), inner)
        return scope

    def _close_turns(self, loop: Node, scope: Scope) -> None:
        """Reports the head as each turn ends, for a loop that has no test to put it in."""
        self._heads[loop] = f" {self._moment(loop, scope)}; "
        # After `if (true)`, javac takes the next statement for reachable, however the body ends.
        self._edits.wrap(field(loop, "body"), "{ if (true) { ", f" }}{self._heads[loop]}}}")

    def _leaving(self, loop: Node, scope: Scope, condition: Node | None) -> Scope:
        is_endless = not condition or text(condition).strip("() ") == "true"
        return _meet(scope, [*([] if is_endless else [scope]), *self._jumps.get(("break", loop), ())])

    def _switch_expression(self, node: Node, scope: Scope) -> Scope:
        scope = _after(field(node, "condition"), scope)
        cases = children(field(node, "body"))
        labels = [part for case in cases for part in children(case) if part.type == "switch_label"]
        ends = [] if any(text(label) == "default" for label in labels) else [scope]
        inner = scope
        for case in cases:
            inner = (dict.fromkeys(inner, False) | scope) if case.type in SEQUENCES else scope
            for statement in children(case):
                inner = inner if statement.type == "switch_label" else self._statement(statement, inner)
            ends += [inner] if case.type not in SEQUENCES or case == cases[-1] else []
        return _meet(scope, [*ends, *self._jumps.get(("break", node), ())])

    def _try_statement(self, node: Node, scope: Scope) -> Scope:
        resources = [name for part in children(node.child_by_field_name("resources")) if (name := name_of(part))]
        ends = [self._block(field(node, "body"), scope | dict.fromkeys(resources, True))]
        for part in children(node):
            if part.type == "catch_clause":
                ends.append(self._block(field(part, "body"), scope | {name_of(children(part)[0]): True}))
            elif part.type == "finally_clause":
                self._block(children(part)[-1], scope)
        return _meet(scope, ends)

    _try_with_resources_statement = _try_statement

    def _synchronized_statement(self, node: Node, scope: Scope) -> Scope:
        return self._block(field(node, "body"), scope)


def _meet(scope: Scope, paths: Iterable[Scope]) -> Scope:
    """The variables of `scope` where these paths join. With no path, javac counts all of them as assigned."""
    paths = list(paths)
    return {name: all(path.get(name) for path in paths) for name in scope}


def _after(node: Node, scope: Scope) -> Scope:
    """The scope after an expression or a simple statement."""
    declarators = node.children_by_field_name("declarator")
    scope = scope | {name_of(declarator): bool(declarator.child_by_field_name("value")) for declarator in declarators}
    return scope if all(scope.values()) else scope | {name: True for name in _assigned(node) if name in scope}


def _assigned(node: Node) -> Iterator[str]:
    """The variables that an expression assigns whichever way it goes."""
    if node.type == "assignment_expression":
        yield text(field(node, "left"))
    is_lazy = node.type == "binary_expression" and text(field(node, "operator")) in ("&&", "||")
    if node.type not in MAY_NOT_RUN:
        for child in children(node)[: 1 if is_lazy else None]:
            yield from _assigned(child)


def _when_true(condition: Node, scope: Scope) -> Scope:
    """Adds what a true condition has assigned, as in `other instanceof Point point`."""
    if condition.type == "parenthesized_expression" or text(condition.child_by_field_name("operator")) == "&&":
        for part in children(condition):
            scope = _when_true(part, _after(part, scope))
    name = name_of(condition) if condition.type == "instanceof_expression" else ""
    return scope | {name: True} if name else scope


def _is_constant(condition: Node) -> bool:
    return not any(node.type == "identifier" for node in walk(condition))


def _target(jump: Node) -> Node | None:
    """The loop or `switch` that a jump aims at. For `break` with a label, it is the labelled statement."""
    label, is_break = "".join(map(text, children(jump))), jump.type == "break_statement"
    node = jump.parent
    while node:
        if label and node.type == "labeled_statement" and text(children(node)[0]) == label:
            return node if is_break else children(node)[-1]
        if not label and (node.type in LOOPS or (is_break and node.type == "switch_expression")):
            return node
        node = node.parent
    return None
