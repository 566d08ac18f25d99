"""Rewrites a file so that it reports to harness/Hooks.java. Line numbers are kept."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

from tree_sitter import Node

from grader.languages.common.parsing import children, field, text
from grader.languages.java import scope as scopes
from grader.languages.java.guards import guard
from grader.languages.java.loading import Field, Reachability, fields
from grader.languages.java.main_setup import fit_to_case
from grader.languages.java.masking import DELEGATIONS
from grader.languages.java.replacements import Replacements, redirect_descriptors
from grader.languages.java.scope import Scope
from grader.languages.java.syntax import (
    HOOKS,
    LOOPS,
    MEMBERS,
    PRIMITIVES,
    SEQUENCES,
    JavaEdits,
    Unit,
    is_statement,
    modifiers,
    name_of,
    one_line,
    parameters,
    words,
)

LAMBDA = "->"
"""Stands for a lambda's return type, which the source does not show."""
MAYBE_VOID = ("method_invocation", "assignment_expression", "update_expression", "object_creation_expression")
ARRAY_WRITERS = {"Arrays.fill": 0, "Arrays.setAll": 0, "Arrays.sort": 0, "System.arraycopy": 2}
"""The library methods that write to an array, each with the position of that argument."""


class NodeContext(NamedTuple):
    node: Node
    scope: Scope
    returns: str
    """The type that a `return` here gives. It is empty where returns are not traced."""


def without_unused_imports(unit: Unit, missing_packages: set[str]) -> JavaEdits:
    """The edits that remove unused imports. An editor may have added one for a library that is not installed."""
    edits = JavaEdits(unit.source)
    names = map(text, unit.find("identifier", "type_identifier"))
    # Parts of a misread file are missing from the tree, so its words are counted in the text.
    used = Counter(re.findall(r"[\w$]+", unit.source.decode()) if unit.misread else names)
    for node in unit.find("import_declaration"):
        parts = children(node)
        if not parts or node.has_error or node.text != unit.source[node.start_byte : node.end_byte]:  # masked
            continue
        path = text(parts[0])
        # The path of a static import ends in a class, so its package is one part shorter.
        missing = missing_packages & {path, path.rpartition(".")[0]}
        if missing if parts[-1].type == "asterisk" else used[name_of(parts[0])] == 1:
            edits.replace(node.start_byte, node.end_byte, "")
    return edits


class Rewriting(NamedTuple):
    """What to add to a file."""

    given: Mapping[str, Field]
    """The fields that take the case's values."""
    constants: Mapping[str, str]
    """The case's values that must be compiled in as constants."""
    watch: bool
    """Whether to report the accesses of arrays."""
    set_up: Collection[str]
    """The methods and constructors that may run during loading."""
    driver: Reachability | None
    """Present if `main` has to prepare the call."""
    coverage: bool
    """Whether to report the lines that run."""
    steps: bool = False
    """Whether to report each statement with its variables, for the replay."""
    cautious: bool = False
    """Whether to leave out the changes that could break type inference or definite assignment in unusual code."""
    spared: Collection[int] = ()
    """Where the methods start that are left as they are."""


def rewrite(unit: Unit, edits: JavaEdits, how: Rewriting) -> None:
    _Instrumenter(unit, edits, how).rewrite()


class _Instrumenter:
    """Walks the tree, and calls the method that is named after each node's type, such as `_return_statement`."""

    def __init__(self, unit: Unit, edits: JavaEdits, how: Rewriting) -> None:
        self._unit, self._constants, self._watch, self._cautious = unit, how.constants, how.watch, how.cautious
        self._given = {member.declarator: (name, member) for name, member in how.given.items()}
        self._given_names = {member.name: name for name, member in how.given.items()}
        self._set_up = () if how.cautious else how.set_up
        self._finals = {member.name for member in fields([unit]) if "final" in modifiers(member.declaration)}
        self._targets: dict[Node, bool] = {}
        """The array elements that are assigned to, and whether they are also read."""
        self._edits, self._spared = edits, how.spared
        self._error, self._value = unit.unused_name("$error"), unit.unused_name("$value")
        self._replacements = Replacements(unit, self._edits)
        if how.coverage and not how.cautious:
            report_lines(self._edits, unit)
        if not how.cautious:
            redirect_descriptors(unit, edits)
        if how.driver and not how.cautious:
            fit_to_case(self._edits, unit, how.driver, self._given_names)

    def rewrite(self) -> None:
        pending = [NodeContext(self._unit.root, {}, "")]
        while pending:
            place = pending.pop()
            if place.node.start_byte in self._spared and place.node != self._unit.root:
                continue
            visit = self._loop if place.node.type in LOOPS else getattr(self, f"_{place.node.type}", None)
            node, scope, returns = (visit and visit(place)) or place
            pending += reversed([NodeContext(child, inner, returns) for child, inner in scopes.in_turn(node, scope)])

    def _class_body(self, place: NodeContext) -> NodeContext:
        return NodeContext(place.node, {}, "")

    def _static_initializer(self, place: NodeContext) -> None:
        if not self._cautious:
            guard(self._edits, self._error, children(place.node)[-1], {}, self._finals, void=True)

    def _guard(self, place: NodeContext) -> NodeContext:
        if name_of(place.node) in self._set_up and (body := place.node.child_by_field_name("body")):
            guard(self._edits, self._error, body, place.scope, self._finals, void=place.returns == "void")
        return place

    def _tracing(self, node: Node, name: str, start: int, hook: str = "enter(") -> tuple[str, str]:
        """The code that reports entering a function, and the code that closes the `try` around its body."""
        values = f"new java.lang.Object[] {{{', '.join(parameters(node))}}}"
        enter = f'{HOOKS}.{hook}"{name}", {start}, {values})'
        raised = f'{HOOKS}.raised({start}, {self._error}, "{" ".join(parameters(node))}", {values})'
        leave = f"finally {{ {HOOKS}.leave({self._unit.line(node, last=True)}); }}"
        return enter, f" catch (java.lang.Throwable {self._error}) {{ {raised}; throw {self._error}; }} {leave}"

    def _method_declaration(self, place: NodeContext) -> NodeContext:
        node, kind = place.node, field(place.node, "type")
        returns = one_line(kind) + one_line(node.child_by_field_name("dimensions"))
        this = [] if "static" in modifiers(node) else ["this"]
        if body := node.child_by_field_name("body"):
            hook = f"mayEnter({'this' if this else 'null'}, "
            enter, leave = self._tracing(node, name_of(node), self._unit.line(field(node, "name")), hook)
            erased = returns if kind.type in PRIMITIVES else "java.lang.Object"
            instead = "" if returns == "void" else f"({returns}) {HOOKS}.skipped({erased}.class)"
            self._edits.wrap(body, f"{{ if (!{enter}) return {instead}; try ", leave + " }")
        return self._guard(NodeContext(node, dict.fromkeys([*this, *parameters(node)], True), returns))

    def _constructor_declaration(self, place: NodeContext) -> NodeContext:
        node, body = place.node, field(place.node, "body")
        late = [child for child in children(body) if text(child).startswith(DELEGATIONS)]
        delegation = late or [child for child in children(body) if child.type == "explicit_constructor_invocation"]
        # The body is masked. It may start with `super(...)`, before which nothing can be inserted.
        if self._unit.misread and not children(body):
            return place
        enter, leave = self._tracing(node, name_of(node), self._unit.line(field(node, "name")), "construct(")
        self._edits.after((delegation or body.children)[0], f" {enter}; try {{")
        self._edits.after(body, leave + " }")
        inside = NodeContext(node, dict.fromkeys(parameters(node), True), "void")
        return inside if late else self._guard(inside)

    def _lambda_expression(self, place: NodeContext) -> NodeContext:
        node, body, line = place.node, field(place.node, "body"), self._unit.line(place.node)
        traced = not self._cautious and body.type not in MAYBE_VOID
        enter, leave = self._tracing(node, "lambda", line)
        if traced and body.type == "block":
            self._edits.wrap(body, f"{{ {enter}; try ", leave + " }")
        elif traced:
            self._edits.wrap(body, f"{{ {enter}; try {{ return {HOOKS}.lambdaResult({line}, ", f"); }}{leave} }}")
        return NodeContext(node, dict.fromkeys(parameters(node), True), LAMBDA if traced else "")

    def _return_statement(self, place: NodeContext) -> None:
        node, line, value = place.node, self._unit.line(place.node), children(place.node)
        if place.returns and not value:
            self._edits.wrap(node, f"{{ {HOOKS}.noResult({line}); ", " }")
        elif place.returns == LAMBDA:
            self._edits.wrap(value[0], f" {HOOKS}.lambdaResult({line}, ", ")")
        elif place.returns:
            # A variable of the declared type converts the value exactly as `return` would.
            self._edits.after(node, f" {HOOKS}.result({line}, {self._value}); return {self._value}; }}")
            self._edits.replace(node.start_byte, node.children[0].end_byte, f"{{ {place.returns} {self._value} = ")

    def _loop(self, place: NodeContext) -> None:
        node = whole = place.node
        while whole.parent and whole.parent.type == "labeled_statement":
            whole = whole.parent
        which = f"{node.start_byte}, {self._unit.line(node)}"
        in_block = whole.parent and whole.parent.type == "block"
        self._edits.wrap(whole, f"{'' if in_block else '{ '}{HOOKS}.loop({which}); ", "" if in_block else " }")
        state = None if self._cautious else scopes.loop_state(node, place.scope)
        watched = "null, null, null"
        if state is not None:
            tested = [word for word in words(node.child_by_field_name("condition")) if word != "true"]
            watched = f'"{" ".join(state)}", "{" ".join(tested)}", new java.lang.Object[] {{{", ".join(state)}}}'
        each_round = f"if ({HOOKS}.step()) {HOOKS}.round({which}, {watched});"
        if self._watch and not self._cautious and node.type == "enhanced_for_statement":
            self._edits.wrap(field(node, "value"), f" {HOOKS}.visited(", f", {node.start_byte})")
            each_round += f" {HOOKS}.visit({which});"
        self._edits.wrap(field(node, "body"), f"{{ {each_round} ", " }")

    def _expression_statement(self, place: NodeContext) -> None:
        """Traces a library call that writes to an array."""
        node = place.node
        for call in children(node) if self._watch and not self._cautious else ():
            position = ARRAY_WRITERS.get(f"{text(field(field(call, 'object'), 'field'))}.{name_of(call)}")
            arguments = children(call.child_by_field_name("arguments"))
            if position is not None and position < len(arguments):
                self._edits.wrap(node, "{ ", f" {HOOKS}.afterLibraryCall({self._unit.line(node)}); }}")
                self._edits.wrap(arguments[position], f" {HOOKS}.beforeLibraryCall(", ")")

    def _array_access(self, place: NodeContext) -> None:
        node = place.node
        brackets = [child for child in node.children if child.type in ("[", "]")]
        if not self._watch or len(brackets) != 2:
            return
        how = f"{self._unit.line(node)}, {self._targets.get(node, True)}, {node in self._targets}".lower()
        self._edits.before(node, f" {HOOKS}.at(")
        self._edits.replace(brackets[0].start_byte, brackets[0].end_byte, ", ")
        self._edits.before(brackets[1], f", {how})[{HOOKS}.index()")

    def _write(self, node: Node, target: Node, *, also_read: bool) -> None:
        if self._watch and target.type == "array_access":
            self._targets[target] = also_read
            self._edits.wrap(node, f" {HOOKS}.wrote(", ")")

    def _update_expression(self, place: NodeContext) -> None:
        for target in children(place.node):
            self._write(place.node, target, also_read=True)

    def _assignment_expression(self, place: NodeContext) -> None:
        node, target = place.node, field(place.node, "left")
        plain = text(field(node, "operator")) == "="
        self._write(node, target, also_read=not plain)
        name = text(field(target, "field")) if target.type in ("identifier", "field_access") else ""
        if plain and name in self._given_names and (name not in place.scope or target.type == "field_access"):
            self._edits.wrap(field(node, "right"), f'{HOOKS}.givenWhileLoading("{self._given_names[name]}", ', ")")

    def _variable_declarator(self, place: NodeContext) -> None:
        if place.node not in self._given:
            return
        node, (name, declared) = place.node, self._given[place.node]
        kind = one_line(field(declared.declaration, "type")) + one_line(node.child_by_field_name("dimensions"))
        value = f'({kind}) {HOOKS}.given("{name}", {re.sub("<.*>", "", kind)}.class)'
        initial = node.child_by_field_name("value")
        if initial and name in self._constants:
            self._edits.wrap(initial, f"true ? {self._constants[name]} : (", ")")
        elif initial:
            opening, closing = (f"new {kind} ", "") if initial.type == "array_initializer" else (f"({kind}) (", ")")
            self._edits.wrap(initial, f"{HOOKS}.always() ? {value} : {opening}", closing)
        elif "final" not in modifiers(declared.declaration):
            self._edits.after(node, f" = {value}")

    def _method_invocation(self, place: NodeContext) -> None:
        if not self._cautious:
            self._replacements.call(place.node)


def report_lines(edits: JavaEdits, unit: Unit) -> None:
    for node in filter(is_statement, unit.nodes):
        holder = node.parent or node
        inner = node.child_by_field_name("consequence") or node.child_by_field_name("body")
        last = unit.line(inner.prev_sibling or inner, last=True) if inner else unit.line(node, last=True)
        # A method's heading is reported together with its first statement.
        opens = holder.parent and holder.parent.type in MEMBERS and node == children(holder)[0]
        report = f"{HOOKS}.ran({unit.line(holder.parent if opens and holder.parent else node)}, {last}); "
        if holder.type in SEQUENCES:
            edits.before(node, report)
        elif holder.type == "if_statement" or (holder.type in LOOPS and node == field(holder, "body")):
            edits.wrap(node, "{ " + report, " }")
