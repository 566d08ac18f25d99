"""Rewrites a file, line for line, so that it reports its calls, loops, variables and array accesses to the runtime."""

import json
import re
from collections.abc import Collection

from tree_sitter import Node

from grader.languages.c.syntax import LOOPS, Declaration, FunctionDefinition, Unit, declared, line_of, one_line, size_of
from grader.languages.common.parsing import TextEdits, children, field, text, walk

READS, WRITES = 1, 2
NOT_EVALUATED = (
    "sizeof_expression",
    "alignof_expression",
    "offsetof_expression",
    "generic_expression",
    "type_descriptor",
)
LIBRARY_MACROS = {"assert", "va_start", "va_arg", "va_end", "va_copy", "__typeof__", "typeof"}
FIRST_TARGET = {"scanf": 1, "fscanf": 2, "sscanf": 2}
"""How many arguments come before the addresses."""


def instrumented(unit: Unit, offset: int, macros: Collection[str], valued: Collection[str]) -> str:
    """Returns the file with its hooks added.

    `macros` take arguments, which are left as they are. The results of the `valued` functions are used.
    """
    edits = TextEdits(unit.source)
    unsized = {variable.name for variable in unit.globals if not _has_size(variable)}
    for function in unit.definitions:
        if not function.head.node.has_error:
            _Body(edits, offset, {*macros, *LIBRARY_MACROS}, unsized, function).rewrite(function.name in valued)
    return edits.apply()


def declaring_globals(unit: Unit) -> str:
    """Code for the end of a file, which shows its variables to the runtime."""
    sure = (variable for variable in unit.globals if variable.node.parent and variable.node.parent.parent == unit.root)
    shown = {variable.name: variable for variable in sure if variable.storage != "extern" and _has_size(variable)}
    return "".join(f"{_declaring(-1, variable, is_unset=False)};" for variable in shown.values())


def _has_size(variable: Declaration) -> bool:
    return not variable.sizes or bool(size_of(variable.sizes[0]) or variable.value)


def _declaring(slot: int, variable: Declaration, *, is_unset: bool, is_parameter: bool = False) -> str:
    name, rank = variable.name, 0 if is_parameter else min(len(variable.sizes), 2)
    return f"_GRADE_DECLARE({slot}, {name}, {name}{'[0]' * rank}, {f'sizeof {name}[0]' if rank else 0}, {is_unset:d})"


class _Body:
    def __init__(
        self, edits: TextEdits, offset: int, macros: set[str], unsized: set[str], function: FunctionDefinition
    ) -> None:
        self._edits, self._offset, self._macros, self._unsized, self._function = (
            edits,
            offset,
            macros,
            unsized,
            function,
        )
        self._scope = [(parameter.name, False) for parameter in function.parameters]
        """The variables by slot, each with whether it may have no value."""
        self._slots, self._loops, self._line = len(self._scope), 0, 0

    def _number(self, node: Node, *, last: bool = False) -> int:
        return self._offset + line_of(node, last=last)

    def rewrite(self, is_valued: bool) -> None:
        function, body = self._function, self._function.body
        for node in walk(function.node) if b"register" in (function.node.text or b"") else ():
            if node.type == "storage_class_specifier" and text(node) == "register":  # it would have no address
                self._edits.replace(node.start_byte, node.end_byte, "")
        self._block(body)
        name, parameters, last = function.name, function.parameters, self._number(body, last=True)
        start = self._number(function.head.node)
        opening = f'{{ _GRADE_ENTER("{name}", {start}, {len(parameters)}, {self._slots});'
        for slot, parameter in enumerate(parameters):
            opening += _declaring(slot, parameter, is_unset=False, is_parameter=True) + ";"
        if function.is_void:
            opening += "if (_grade_is_skipped(0, 0)) return;"
            closing = f"_grade_return({last}, 0, 0); }}"
        else:
            result = f"__typeof__({name}({', '.join(parameter.name for parameter in parameters)}))"
            if any(parameter.name == name for parameter in parameters):
                result = function.head.base + "*" * function.head.stars
            opening += f"{result} _grade_value = {{0}};"
            opening += "if (_grade_is_skipped(&_grade_value, _GRADE_TYPE(_grade_value))) return _grade_value;"
            ending = f"_grade_return({last}, 0, 0)" if name == "main" else f"_grade_fall_off({last}, {is_valued:d})"
            closing = f"{ending}; return _grade_value; }}"
        self._edits.wrap(body, opening, closing)

    def _block(self, block: Node) -> None:
        outer, is_new = len(self._scope), True
        for child in children(block):
            if is_new and not child.has_error:
                self._statement(child)
            else:
                self._unparsed(child, is_new=is_new)
            is_new = not child.has_error or text(child).endswith((";", "}"))
        del self._scope[outer:]

    def _unparsed(self, node: Node, *, is_new: bool) -> None:
        """Does what is safe where the parser is lost, as at a macro for a loop. `is_new` if a statement begins here."""
        if node.type == "compound_statement":
            return self._block(node)
        if is_new and node.type not in ("case_statement", "labeled_statement") and not node.type.startswith("preproc"):
            self._mark(node)
        if node.type == "return_statement" and not node.has_error:
            return self._return(node, children(node))
        for child in children(node):
            self._unparsed(child, is_new=False)
        return None

    def _branch(self, node: Node) -> None:
        """A statement that stands alone, as after an `if`."""
        if node.type != "compound_statement":
            self._edits.wrap(node, "{", "}")
        self._statement(node)

    def _statement(self, node: Node) -> None:
        kind = node.type
        if kind == "compound_statement":
            self._block(node)
        elif kind in ("case_statement", "labeled_statement") or kind.startswith(("preproc_if", "preproc_el")):
            for child in children(node):
                self._statement(child)
        elif kind in LOOPS:
            self._loop(node)
        elif kind == "declaration":
            self._declaration(node)
        elif kind.endswith("_statement") and kind != "attributed_statement":
            self._mark(node)
            self._simple(node)

    def _mark(self, node: Node) -> None:
        self._line = self._number(node)
        self._edits.before(node, f"_GRADE_LINE({self._line}, {len(self._scope)}, 0); ")

    def _simple(self, node: Node) -> None:
        kind, parts = node.type, children(node)
        if kind in ("if_statement", "switch_statement"):
            self._expression(parts[0])
            for part in parts[1:]:
                self._branch(children(part)[0] if part.type == "else_clause" else part)
        elif kind == "goto_statement":
            self._edits.before(node, "_grade_jump(); ")
        elif kind == "return_statement":
            self._return(node, parts)
        elif parts:
            self._check_scan(parts[0])
            self._expression(parts[0])

    def _check_scan(self, node: Node) -> None:
        """Checks a `scanf` whose result is dropped. Code that asks `feof` expects a read to fail."""
        if node.type == "call_expression" and text(field(node, "function")) == "scanf":
            wanted = len(children(field(node, "arguments"))) - 1
            if "%n" not in text(node) and b"feof" not in (self._function.node.text or b""):
                self._edits.wrap(node, "_grade_scanned(", f", {wanted}, {self._number(node)})")

    def _return(self, node: Node, parts: list[Node]) -> None:
        word, end, line = node.children[0], node.children[-1], self._line
        if self._function.is_void:
            opening, closing = "{", f"; _grade_return({line}, 0, 0); return; }}"
        elif parts:
            opening = "{ _grade_value = ("
            closing = f"); _grade_return({line}, &_grade_value, _GRADE_TYPE(_grade_value)); return _grade_value; }}"
        else:
            opening, closing = "{", f"_grade_return({line}, 0, 0); return _grade_value; }}"
        self._edits.replace(word.start_byte, word.end_byte, opening)
        self._edits.replace(end.start_byte, end.end_byte, closing)
        for part in parts:
            self._expression(part)

    def _declaration(self, node: Node) -> None:
        variables = [variable for variable in declared(node) if not variable.parameters]
        if variables:
            self._mark(node)
        self._edits.after(node, "".join(f"{code};" for code in self._declare(node, variables)))

    def _declare(self, node: Node, variables: list[Declaration]) -> list[str]:
        codes = []
        for variable in variables:
            if variable.value and not variable.storage:
                self._expression(variable.value)
            for size in filter(None, (brackets.child_by_field_name("size") for brackets in variable.sizes)):
                self._expression(size)
            later = (node.text or b"")[variable.node.end_byte - node.start_byte :].decode(errors="replace")
            is_unset = not (variable.value or variable.storage or re.search(rf"\b{re.escape(variable.name)}\b", later))
            if _has_size(variable):
                codes.append(_declaring(len(self._scope), variable, is_unset=is_unset))
                self._scope.append((variable.name, is_unset and not variable.sizes))
        self._slots = max(self._slots, len(self._scope))
        return codes

    def _loop(self, node: Node) -> None:
        self._loops += 1
        loop, outer, edits = self._loops, len(self._scope), self._edits
        test, start, update = map(node.child_by_field_name, ("condition", "initializer", "update"))
        is_do = node.type == "do_statement"
        self._line = line = self._number(test if test and is_do else node)
        edits.before(node, f"_grade_begin({loop}, {line}); ")
        codes = []
        if start and start.type == "declaration":
            codes = self._declare(start, [variable for variable in declared(start) if not variable.parameters])
            codes = [code.removesuffix("1)") + "0)" if code.endswith("1)") else code for code in codes]  # on each turn
        elif start:
            self._expression(start)
        head = f"_GRADE_LINE({line}, {len(self._scope)}, {self._number(node, last=True)})"
        opening = f"({', '.join([*codes, head])}, _grade_turn({loop}, {line}, !!("
        if test:
            edits.wrap(test, opening, ")))")
            self._expression(test)
        else:
            semicolon = [child for child in node.children if child.type == ";"][-1]
            edits.before(semicolon, opening + "1)))")
        if update:
            edits.wrap(update, f"(_grade_on({line}), ", ")")
            self._expression(update)
        self._branch(field(node, "body"))
        del self._scope[outer:]

    def _may_be_unset(self, name: str) -> bool:
        return next((is_unset for other, is_unset in reversed(self._scope) if other == name), False)

    def _expression(self, node: Node, mode: int = READS) -> None:
        """Adds the hooks to an expression.

        `mode` says what is done with the object that it names. With 0, only its address is taken.
        """
        kind = node.type
        if kind == "identifier":
            if mode & READS and self._may_be_unset(text(node)):
                self._edits.wrap(node, "_GRADE_USE(", f", {self._number(node)})")
        elif kind == "assignment_expression":
            is_plain = field(node, "operator").type == "="
            self._expression(field(node, "left"), WRITES if is_plain else READS | WRITES)
            self._expression(field(node, "right"))
        elif kind == "update_expression":
            self._expression(field(node, "argument"), READS | WRITES)
        elif kind == "parenthesized_expression":
            for child in children(node):
                self._expression(child, mode)
        elif kind == "subscript_expression":
            self._subscript(node, mode)
        elif kind == "pointer_expression":
            self._pointer(node, mode)
        elif kind == "call_expression":
            self._call(node)
        elif kind == "compound_statement":
            self._block(node)
        elif kind not in NOT_EVALUATED and not (kind == "cast_expression" and text(field(node, "type")) == "void"):
            for child in children(node):
                self._expression(child)

    def _access(self, node: Node, base: str, indexes: list[str], mode: int) -> str:
        row, column = ["0", "0", *indexes][-2:]
        name = json.dumps(one_line(node)[:60])
        return f"_GRADE_ACCESS({base}, {row}, {column}, {mode}, {name}, {self._number(node)}); _grade_at; }}))"

    def _pointer(self, node: Node, mode: int) -> None:
        target = field(node, "argument")
        if node.children[0].type == "&":
            return self._expression(target, 0)
        if mode and not (target.type == "identifier" and text(target) in ("stdin", "stdout")):
            self._edits.replace(node.start_byte, node.children[0].end_byte, "(*({ __auto_type _grade_at = (")
            self._edits.after(node, "); " + self._access(node, "0", [], mode))
        return self._expression(target)

    def _subscript(self, node: Node, mode: int) -> None:
        chain = [node]
        while (array := field(chain[0], "argument")).type == "subscript_expression":
            chain.insert(0, array)
        if array.type == "identifier" and mode:
            name, line = text(array), self._number(node)
            indexes = [f"_grade_{axis}" for axis in range(len(chain))]
            checks = f"_GRADE_USE({name}, {line});" if self._may_be_unset(name) else ""
            start, rows, shown = array.start_byte, name, name
            for axis, part in enumerate(chain):
                index = field(part, "index")
                opening = "), " if axis else "(*({ long "
                self._edits.replace(start, index.start_byte, f"{opening}{indexes[axis]} = (")
                if axis or name not in self._unsized:
                    checks += f"_GRADE_BOUND({rows}, {indexes[axis]}, {json.dumps(shown)}, {line});"
                start, rows, shown = index.end_byte, f"{rows}[{indexes[axis]}]", one_line(part)[:60]
            access = self._access(node, name, indexes, mode)
            self._edits.replace(start, node.end_byte, f"); {checks} __auto_type _grade_at = &{rows}; {access}")
        else:
            self._expression(array)
        for part in chain:
            self._expression(field(part, "index"))

    def _call(self, node: Node) -> None:
        callee, arguments, line = field(node, "function"), children(field(node, "arguments")), self._number(node)
        if text(callee) in self._macros:
            return
        targets = arguments[FIRST_TARGET.get(text(callee), len(arguments)) :]
        first = [
            f"_GRADE_TARGET({one_line(target)}, {line})" for target in targets if target.type != "pointer_expression"
        ]
        if first or line != self._line:
            self._edits.wrap(node, f"({', '.join([f'_grade_on({line})', *first])}, ", ")")
        self._expression(callee, 0)
        for argument in arguments:
            self._expression(argument)
