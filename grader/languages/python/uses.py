"""Finds the calls, imports and loops in Python source. Naming a function counts as calling it."""

import ast
import builtins
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache

from grader import Listing, Use
from grader.languages.python.companions import names_imported_by, reached
from grader.languages.python.harness.imports import module_name
from grader.languages.python.names import COMPREHENSIONS, IMPORTERS, Names, member, text_of
from grader.languages.python.owners import Owners
from grader.languages.python.parsing import parse
from grader.languages.python.reach import ParsedModule, live_statements


@lru_cache(maxsize=2)  # a check runs once for the points, and once for what the student reads
def reachable_uses(files: tuple[tuple[str, str], ...], functions: frozenset[str]) -> tuple[Use, ...]:
    """The uses in the main file and in the files that it imports. `files` has the path and text of each."""
    listing = Listing(dict(files))
    paths = [listing.main, *reached(listing.main, listing.files[listing.main], listing.files.get)]
    paths += _on_added_paths(paths, listing)
    modules = {path: ParsedModule(listing.files[path]) for path in paths}
    main = modules[listing.main]
    main.forget_results_of(functions)
    others = {name: modules[path] for path in paths[1:] for name in _spellings(path)}
    helpers = {*others, *(folder for path in paths for folder in path.split("/")[:-1])}
    live = live_statements(list(modules.values()), helpers, functions)
    owners = Owners(live, functions)
    found = [use for use in _imported_answers(main, functions) if use.name.split(".")[0] not in helpers]
    mentioned = {*functions, *(name for module in modules.values() for name in _mentioned(module, live, helpers))}
    for path, module in modules.items():
        starred = {name for path in module.names.starred if path in others for name in others[path].names.top.bound}
        for statement in module.statements:
            uses: Iterable[Use] = _uses(module, statement, owners, mentioned) if statement in live else ()
            if statement not in live and statement in module.tree.body:
                uses = _imports(statement, mentioned=())
            found += [
                Use(use.what, use.name, use.line and listing.number(path, use.line), use.unused)
                for use in uses
                if use.name.split(".")[0] not in helpers and use.name not in starred
            ]
    return tuple(found)


def _on_added_paths(paths: Collection[str], listing: Listing) -> list[str]:
    """The other files that imports may lead to, where the code adds a folder to `sys.path`."""
    found = list(paths)
    if any("sys.path" in listing.files[path] for path in paths):
        for importer in found:
            names = names_imported_by(listing.files[importer]).difference(map(module_name, found))
            found += [path for path in listing.files if path not in found and names.intersection(_spellings(path))]
    return found[len(paths) :]


def _spellings(path: str) -> list[str]:
    """The names by which a file may be imported, from the root or from a folder nearer to it."""
    parts = module_name(path).split(".")
    return [".".join(parts[start:]) for start in range(len(parts))]


def _mentioned(module: ParsedModule, live: Collection[ast.stmt], helpers: Collection[str]) -> Iterator[str]:
    """Every name by which the code may use an import. `*` stands for a name that can only come from a star import."""
    for statement in module.statements:
        if statement not in live:
            continue
        for node in module.walk(statement):
            if isinstance(node, ast.Name):
                yield node.id
                if not module.names.home(node) and not hasattr(builtins, node.id):
                    yield "*"
            elif isinstance(node, ast.ImportFrom) and node.module in helpers:
                yield from (alias.name for alias in node.names)
            elif (attribute := member(node)) and set(module.names.meanings(attribute[0])) & set(helpers):
                yield attribute[1]
            elif isinstance(node, ast.Subscript):  # globals()["name"] or sys.modules["name"]
                yield text_of(node.slice)


def _imported_answers(module: ParsedModule, functions: Collection[str]) -> Iterator[Use]:
    """The uses for a graded function that is itself imported, since nothing in the file calls it."""
    for node in module.statements:
        if isinstance(node, ast.ImportFrom):
            for alias in node.names:
                for name in functions:
                    is_imported = isinstance(module.names.top.bound.get(name, [""])[-1], str)
                    if is_imported and (alias.asname or alias.name) in (name, "*"):
                        yield Use("import", node.module or "", node.lineno)
                        yield Use("call", f"{node.module}.{alias.name.replace('*', name)}", node.lineno)


def discarded_calls(source: str) -> set[tuple[int, str]]:
    pending = [node.value for node in ast.walk(parse(source)) if isinstance(node, ast.Expr)]
    found = set()
    for node in pending:
        match node:
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
                found.add((node.lineno, name))
            case ast.BinOp(left, _, right) | ast.IfExp(_, left, right):
                pending += [left, right]
            case ast.BoolOp(_, values):
                pending.append(values[-1])
    return found


def _uses(module: ParsedModule, statement: ast.stmt, owners: Owners, mentioned: Collection[str]) -> Iterator[Use]:
    hints = {part for node in ast.walk(statement) for part in _annotation(node)}
    for node in module.walk(statement):
        line = getattr(node, "lineno", 0)
        if isinstance(node, (ast.For, ast.AsyncFor, ast.While, *COMPREHENSIONS)):
            yield Use("loop", "while" if isinstance(node, ast.While) else "for", line)
        yield from _imports(node, mentioned)
        if isinstance(node, ast.Call) and set(module.names.meanings(node.func)) & set(IMPORTERS):
            yield from (Use("import", name, line) for name in module.names.meanings(node))
        if node not in hints:
            yield from (Use("call", name, line) for name in _named(module.names, node, owners))


def _imports(node: ast.AST, mentioned: Collection[str]) -> Iterator[Use]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        for alias in node.names:
            module = alias.name if isinstance(node, ast.Import) else node.module or ""
            yield Use("import", module, node.lineno, (alias.asname or alias.name.split(".")[0]) not in mentioned)


def _named(names: Names, node: ast.AST, owners: Owners) -> list[str]:
    assigns = ["="] if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.NamedExpr) else []
    if isinstance(node, ast.BinOp | ast.AugAssign) and isinstance(node.op, ast.Pow):
        return ["**", *assigns]
    if assigns:
        return assigns
    if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
        return []
    attribute = member(node)
    meanings = names.meanings(node) if attribute or isinstance(node, ast.Name) else []
    if meanings or not attribute:
        return meanings
    owner, name = attribute
    return [] if owners.is_own(names, owner, name) else [f".{name}"]


def _annotation(node: ast.AST) -> list[ast.AST]:
    hint = getattr(node, "annotation", None) or getattr(node, "returns", None)
    return list(ast.walk(hint)) if hint else []
