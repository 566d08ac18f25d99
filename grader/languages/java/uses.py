"""Finds what a file uses: its calls, imports and loops, for `forbid`."""

from collections.abc import Collection, Iterator, Sequence

from tree_sitter import Node

from grader import Listing, Use
from grader.languages.common.parsing import children, field, text, walk
from grader.languages.java.callees import Callees
from grader.languages.java.loading import Reachability, fields, names_in
from grader.languages.java.names import spellings
from grader.languages.java.project import own_sources, reachable
from grader.languages.java.syntax import LOOPS, MEMBERS, TYPES, Unit, name_of, one_line

STREAM_LOOPS = ("forEach", "forEachOrdered", "range", "rangeClosed", "iterate")
JAVA_LANG = ("Math", "System", "String", "StringBuilder", "Integer", "Long", "Double", "Character", "Boolean", "Object")
CHANGES = ("fill", "setAll", "add", "addAll", "put", "set")


def _last_name(node: Node) -> str:
    return text(node) if node.type == "identifier" else text(node.child_by_field_name("field"))


def discarded_calls(source: str) -> set[tuple[int, str]]:
    unit = Unit(source)
    statements = [node for node in unit.find("expression_statement") if not _is_switch_value(node)]
    calls = [call for node in statements for call in children(node) if call.type == "method_invocation"]
    return {(unit.line(field(call, "name")), name_of(call)) for call in calls}


def _is_switch_value(statement: Node) -> bool:
    """Whether it is the value in `case 1 -> f(n);`, which the grammar parses as a statement."""
    before = statement.prev_sibling
    return bool(before and before.type == "->")


def graded_units(listing: Listing, functions: Collection[str]) -> list[Unit]:
    """The student's files that these functions can depend on; with none, those of the program."""
    units = [source.parse() for source in reachable(own_sources(listing), (), (), spellings(*functions))]
    return [unit for unit in units if not unit.too_deep]  # such a file does not compile, so it fails anyway


def reachable_uses(listing: Listing, functions: Collection[str]) -> list[Use]:
    units = graded_units(listing, functions)
    live = _live(units, spellings(*functions)) if functions else {unit.root for unit in units}
    callees = Callees(units)
    return [use for unit in units for use in _Uses(unit, callees).below(live)]


def _live(units: Sequence[Unit], functions: list[str]) -> set[Node]:
    """The code that the graded methods can reach, and the statements elsewhere that fill the fields they use."""
    reach = Reachability(units, functions)
    members = [node for unit in units for node in unit.find(*MEMBERS)]
    blocks = [field(node, "body") for node in members if name_of(node) in reach.driver]
    blocks += [children(node)[-1] for unit in units for node in unit.find("static_initializer")]
    used_fields = [member for member in fields(units) if member.name in reach.graded]
    names = {member.name for member in used_fields}
    filling = [
        statement for block in blocks for statement in children(block) if _fills(statement, names, reach.off_limits)
    ]
    needed = reach.graded | reach.starting_from(name for filler in filling for name in names_in(filler))
    # A class that is used may be called through an interface, by a name that the source never writes.
    classes = [node for unit in units for node in unit.find(*TYPES) if name_of(node) in needed]
    return {
        *filling,
        *(node for node in members if name_of(node) in needed),
        *(member.declarator for member in used_fields),
        *(node for node in classes if node.child_by_field_name("interfaces")),
    }


def _fills(statement: Node, names: set[str], off_limits: set[str]) -> bool:
    changed = [field(node, "left") for node in walk(statement) if node.type == "assignment_expression"]
    changed += [node for node in walk(statement) if node.type == "method_invocation" and name_of(node) in CHANGES]
    return not names_in(statement) & off_limits and any(names_in(node) & names for node in changed)


class _Uses:
    def __init__(self, unit: Unit, callees: Callees) -> None:
        self._unit, self._callees, self._own_types = unit, callees, callees.classes
        self._imports = [children(node) for node in unit.find("import_declaration") if children(node)]

    def _use(self, what: str, name: str, node: Node, *, unused: bool = False) -> Use:
        return Use(what, name, self._unit.line(node), unused)  # type: ignore[arg-type]

    def below(self, live: set[Node]) -> Iterator[Use]:
        code = [node for node in self._unit.root.named_children if node.type != "import_declaration"]
        mentioned = {name for node in (code if self._unit.root in live else live) for name in names_in(node)}
        # A star import counts as unused here. Whatever is used from it is reported where it is named.
        for parts in self._imports:
            unused = parts[-1].type == "asterisk" or name_of(parts[0]) not in mentioned
            yield self._use("import", one_line(parts[0]), parts[0], unused=unused)
        end = 0
        for node in self._unit.nodes:
            end = max(end, node.end_byte) if node in live else end
            if node.start_byte < end:
                yield from self._at(node)

    def _at(self, node: Node) -> Iterator[Use]:
        if node.type in LOOPS:
            yield self._use("loop", "for" if "for" in node.type else "while", node)
        elif node.type in ("assignment_expression", "update_expression", "local_variable_declaration"):
            yield self._use("call", "=", node)
        elif node.type in ("method_invocation", "method_reference") and self._callees.own(node):
            return
        elif node.type == "method_invocation":
            yield from self._call(node.child_by_field_name("object"), field(node, "name"))
        elif node.type == "method_reference":
            yield from self._call(node.children[0], node.children[-1])
        elif node.type == "object_creation_expression":
            name = one_line(field(node, "type")).partition("<")[0]
            if name not in self._own_types:
                yield from self._named(name, node)

    def _call(self, owner: Node | None, method: Node) -> Iterator[Use]:
        name, holder = text(method), _last_name(owner) if owner else ""
        of_a_library = holder[:1].isupper() and not holder.isupper() and holder not in self._own_types
        if name in STREAM_LOOPS:
            yield self._use("loop", "for", method)
        yield from self._named(f"{one_line(owner)}.{name}" if of_a_library else name, method)
        if (name, holder) == ("pow", "Math"):
            yield self._use("call", "**", method)

    def _named(self, name: str, node: Node) -> Iterator[Use]:
        """The name as written, and as each import may complete it."""
        yield self._use("call", name, node)
        if name.startswith(("java.", "javax.")):
            yield self._use("import", name, node)
        for parts in self._imports[:50]:
            imported = one_line(parts[0])
            if parts[-1].type == "asterisk" or name_of(parts[0]) == name.partition(".")[0]:
                whole = f"{imported if parts[-1].type == 'asterisk' else imported.rpartition('.')[0]}.{name}"
                if parts[-1].type != "asterisk" or self._may_come_from(imported, name):
                    yield from (self._use("call", whole, node), self._use("import", whole, node))

    def _may_come_from(self, starred: str, name: str) -> bool:
        """Whether a star import may supply the name. A package supplies classes, and a class supplies methods."""
        from_class, first = starred.rpartition(".")[2][:1].isupper(), name.partition(".")[0]
        return first[:1].isupper() != from_class and first not in JAVA_LANG
