"""Works out from the source which fields take the case's values, and whether `main` must run before the call."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from tree_sitter import Node

from grader.languages.common.parsing import field, text, walk
from grader.languages.java.names import spellings
from grader.languages.java.syntax import FIELDS, MEMBERS, PRIMITIVES, TYPES, Unit, modifiers, name_of


class Field(NamedTuple):
    owner: str
    declaration: Node
    declarator: Node

    @property
    def name(self) -> str:
        return name_of(self.declarator)

    @property
    def constant(self) -> bool:
        is_scalar = field(self.declaration, "type").type in PRIMITIVES
        is_array = self.declarator.child_by_field_name("dimensions")
        return "final" in modifiers(self.declaration) and is_scalar and not is_array


def fields(units: Sequence[Unit]) -> list[Field]:
    return [
        Field(_owner(declaration) or unit.file_name.removesuffix(".java"), declaration, declarator)
        for unit in units
        for declaration in unit.find(*FIELDS, "local_variable_declaration")
        # A file with no class, as Java 25 allows, has its fields at the top.
        if declaration.type in FIELDS or declaration.parent == unit.root
        for declarator in declaration.children_by_field_name("declarator")
    ]


def _owner(node: Node | None) -> str:
    while node and not node.type.endswith("_body"):
        node = node.parent
    while node and node.type.endswith("_body"):
        node = node.parent
    return name_of(node) if node else ""


def given_fields(units: Sequence[Unit], names: Collection[str]) -> dict[str, Field]:
    """The field for each name. Of several, a static one is preferred, in the class that declares most of the names."""
    found = [(name, member) for member in fields(units) for name in names if member.name in spellings(name)]
    absent = set(names) - {name for name, _member in found}
    found += [(name, member) for member in fields(units) for name in absent if _is_other_case(member.name, name, names)]
    declared = Counter(member.owner for _name, member in found)
    found.sort(key=lambda pair: ("static" not in modifiers(pair[1].declaration), -declared[pair[1].owner]))
    return dict(reversed(found))


def _is_other_case(declared_name: str, name: str, names: Collection[str]) -> bool:
    """Whether the field differs from the name only in letter case.

    Java fields are often lower case, as in `n` for `N`.
    """
    return declared_name.lower() == name.lower() and declared_name not in names


class Reachability:
    """Which methods and fields the graded methods can reach, and which `main` can reach without them.

    It follows names only, and knows nothing of types or scopes.
    """

    def __init__(self, units: Sequence[Unit], function: Collection[str]) -> None:
        self.functions = function
        self._mentions: dict[str, set[str]] = {}
        for unit in units:
            for node in unit.find(*MEMBERS):
                self._mentions.setdefault(name_of(node), set()).update(names_in(field(node, "body")))
        for node in (node for unit in units for node in unit.find(*TYPES) if name_of(node) in function):
            # When a class is graded, a case may call any of its members.
            members = {name_of(inner) for inner in walk(node) if inner.type in MEMBERS}
            self._mentions.setdefault(name_of(node), set()).update(members - {"main"})
        recursive = {name for name, names in self._mentions.items() if name in names}
        declared = fields(units)
        for member in declared:
            self._mentions.setdefault(member.name, set()).update(names_in(member.declarator))
        self.graded = self.starting_from(function)
        self.off_limits = {*function, *(self.graded & recursive)}
        """The methods that do the graded work, and so must not run during loading."""
        self.driver = self.starting_from(["main"], self.off_limits)
        self.shared = {member.name for member in declared if not member.constant} & self.graded & self.driver
        """The fields that `main` may set up for the graded methods, as in `Arrays.fill(memo, -1)`."""

    def starting_from(self, names: Iterable[str], avoiding: Collection[str] = ()) -> set[str]:
        found, pending = set(), list(names)
        while pending:
            if (name := pending.pop()) not in found and name not in avoiding:
                found.add(name)
                pending += self._mentions.get(name, ())
        return found


def names_in(root: Node) -> set[str]:
    return {text(node) for node in walk(root) if node.type in ("identifier", "type_identifier")}
