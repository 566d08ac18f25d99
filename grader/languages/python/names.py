"""Says what a name in a module stands for: something of the student's own, a built-in, or an import."""

import ast
from collections import defaultdict

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
BUILTINS = ("builtins", "__builtins__")
IMPORTERS = ("__import__", "importlib.import_module", "importlib.__import__")

DEPTH, BREADTH = 30, 8
"""How far aliases are followed. The limits keep a tangle of aliases from taking long."""


class NameScope:
    def __init__(self, node: ast.AST, parent: "NameScope | None") -> None:
        self.node, self.parent = node, parent
        self.bound: dict[str, list[str | ast.AST]] = defaultdict(list)
        """For each name, what binds it: an imported dotted name, the expression that is assigned, or the defining node.
        """
        self.outer: dict[str, type] = {}
        """Names declared `global` or `nonlocal`."""


class Names:
    def __init__(self, tree: ast.Module) -> None:
        self.top = NameScope(tree, None)
        self.starred: list[str] = []
        self._scopes: dict[ast.AST, NameScope] = {}
        self._values: dict[ast.AST, ast.expr] = {}
        self._meanings: dict[ast.AST, list[str]] = {}
        pending: list[tuple[ast.AST, NameScope]] = [(tree, self.top)]
        while pending:
            node, scope = pending.pop()
            self._scopes[node] = scope
            self._bind(node, scope)
            pending += reversed(_children(node, scope))

    def adopt(self, tree: ast.AST, place: ast.AST) -> None:
        """Treats code that was in a string as if it stood at `place`."""
        self._scopes.update(dict.fromkeys(ast.walk(tree), self._scopes[place]))

    def home(self, node: ast.Name) -> NameScope | None:
        """The scope that binds a name, if any does."""
        scope: NameScope | None = self._scopes[node]
        start = scope
        while scope:
            if scope.outer.get(node.id) is ast.Global:
                return self.top if node.id in self.top.bound else None
            if node.id in scope.bound and (scope is start or not isinstance(scope.node, ast.ClassDef)):
                return scope
            scope = scope.parent
        return None

    def meanings(self, node: ast.AST, depth: int = 0) -> list[str]:
        """The dotted names that an expression may stand for. Empty if it is the student's own."""
        if node not in self._meanings and depth < DEPTH:
            # If aliases form a cycle, the inner look-up finds this empty list and stops.
            self._meanings[node] = []
            self._meanings[node] = list(dict.fromkeys(self._work_out(node, depth + 1)))[:BREADTH]
        return self._meanings.get(node, [])

    def _work_out(self, node: ast.AST, depth: int) -> list[str]:
        if isinstance(node, ast.Name):
            bindings = self._bindings(node)
            if not bindings:
                return [node.id, *(f"{module}.{node.id}" for module in self.starred[:BREADTH])]
            return [
                name
                for binding in bindings
                for name in ([binding] if isinstance(binding, str) else self.meanings(binding, depth))
            ]
        if isinstance(node, ast.Call) and set(self.meanings(node.func, depth)) & set(IMPORTERS):
            return [name] if node.args and (name := text_of(node.args[0])) else []
        if found := member(node):
            owner, name = found
            return [name if meaning in BUILTINS else f"{meaning}.{name}" for meaning in self.meanings(owner, depth)]
        return []

    def _bindings(self, node: ast.Name) -> list[str | ast.AST]:
        home = self.home(node)
        bindings = home.bound[node.id][:BREADTH] if home else []
        if home is self._scopes[node] and not isinstance(home.node, FUNCTIONS):
            # Outside a function, the name in `sorted = sorted`, or above `def sorted`, still means the built-in.
            bindings = [binding for binding in bindings if binding is not node and not _is_defined_after(binding, node)]
        # A definition replaces what the name meant before it.
        return bindings[max((n for n, binding in enumerate(bindings) if isinstance(binding, DEFINITIONS)), default=0) :]

    def _bind(self, node: ast.AST, scope: NameScope) -> None:
        def bind(name: str, what: str | ast.AST) -> None:
            if scope.outer.get(name) is not ast.Nonlocal:
                (self.top if name in scope.outer else scope).bound[name].append(what)

        match node:
            case ast.Global(names) | ast.Nonlocal(names):
                scope.outer.update(dict.fromkeys(names, type(node)))
            case ast.Assign(targets, value):
                self._values.update(dict.fromkeys(targets, value))
            case ast.Name(name, ast.Store()):
                bind(name, self._values.get(node, ast.Pass()))
            case ast.Import(aliases):
                for alias in aliases:
                    first = alias.name.split(".")[0]
                    bind(alias.asname or first, alias.name if alias.asname else first)
            case ast.ImportFrom(module, aliases):
                for alias in aliases:
                    if alias.name == "*":
                        self.starred.append(module or "")
                    else:
                        is_bare = not module or module in BUILTINS
                        bind(alias.asname or alias.name, alias.name if is_bare else f"{module}.{alias.name}")
            case ast.arg(name):
                bind(name, node)
            case (
                ast.FunctionDef()
                | ast.AsyncFunctionDef()
                | ast.ClassDef()
                | ast.ExceptHandler()
                | ast.MatchAs()
                | ast.MatchStar()
            ):
                bind(node.name or "", node)


def _is_defined_after(binding: str | ast.AST, node: ast.Name) -> bool:
    return isinstance(binding, DEFINITIONS) and binding.lineno > node.lineno


def _children(node: ast.AST, scope: NameScope) -> list[tuple[ast.AST, NameScope]]:
    """Each child with its scope.

    Defaults, decorators and a comprehension's first iterable belong to the outer scope.
    """
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, COMPREHENSIONS):
        inner, first = NameScope(node, scope), node.generators[0]
        inside = [first.target, *first.ifs, *(child for child in children if child is not first)]
        return [(first.iter, scope), *((child, inner) for child in inside)]
    if not isinstance(node, (*FUNCTIONS, ast.ClassDef)):
        return [(child, scope) for child in children]
    inner = NameScope(node, scope)
    body = set(node.body) if isinstance(node.body, list) else {node.body}
    if not isinstance(node, ast.ClassDef):
        children = [*ast.iter_child_nodes(node.args), *(child for child in children if child is not node.args)]
    return [(child, inner if child in body or isinstance(child, ast.arg) else scope) for child in children]


def text_of(node: ast.AST) -> str:
    """The value of a string, even one that is joined from parts."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        parts = [part for part in ast.walk(node) if isinstance(part, ast.expr) and not isinstance(part, ast.BinOp)]
        if all(isinstance(part, ast.Constant) for part in parts):
            return "".join(map(text_of, sorted(parts, key=lambda part: (part.lineno, part.col_offset))))
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def member(node: ast.AST) -> tuple[ast.expr, str] | None:
    """The owner and the name in `owner.name`, also when it is written with `getattr`, `__dict__` or the like."""
    match node:
        case ast.Attribute(owner, name):
            return owner, name
        case ast.Call(ast.Attribute(owner, "__getattribute__"), [key]) | (
            ast.Call(
                ast.Name("methodcaller" | "attrgetter") | ast.Attribute(attr="methodcaller" | "attrgetter") as owner,
                [key, *_],
            )
        ) if text_of(key):
            return owner, text_of(key)
        case ast.Call(ast.Name("getattr"), [owner, key, *_]) | ast.Subscript(
            ast.Attribute(owner, "__dict__")
            | ast.Call(ast.Name("vars"), [owner])
            | (ast.Name("__builtins__") as owner),
            key,
        ):
            return (owner, text_of(key)) if text_of(key) else None
    return None
