"""Loads the student's modules afresh for one call, and finds in them what the call needs."""

from collections.abc import Mapping
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any

from grader.languages.python.harness.driver_code import TopLevelStatement
from grader.languages.python.harness.imports import module_name
from grader.languages.python.harness.lines import first_line, is_students
from grader.languages.python.harness.monitor import LOADING_STEPS, Monitor
from grader.languages.python.harness.preparation import Preparation
from grader.languages.python.harness.project import Project
from grader.languages.python.harness.sizes import sides, size_names
from grader.languages.python.harness.source import Unloadable
from grader.languages.python.harness.streams import Input

PRINTING = {"print", "pprint", "stdout"}


def code_of(function: Any) -> Any:
    """The code of a function, or of the one that it wraps. None for anything else."""
    try:
        code = getattr(getattr(function, "__wrapped__", function), "__code__", None) if callable(function) else None
    except Exception:  # from the student's `__getattr__`
        return None
    return code if type(code) is CodeType else None


def homes_of(request: dict[str, Any], main: str) -> dict[str, str]:
    """The file to look in for each name that the call takes from the work."""
    homes = {name: path for name, path in request["homes"].items() if path.endswith(".py")}
    first = homes.get(request["function"][0], main)
    return dict.fromkeys(request["function"], first) | {name: homes.get(name, main) for name in request["needs"]}


def _types(stop: dict[str, Any]) -> list[str]:
    return [stop.get("error", ""), *stop.get("names", ())]


class Loader:
    def __init__(self, project: Project, request: dict[str, Any], monitor: Monitor, stdin: Input) -> None:
        self._project, self._request, self._monitor, self._stdin = project, request, monitor, stdin
        self._homes = homes_of(request, project.main)
        self.starts = tuple(dict.fromkeys(self._homes.values()))
        self._modules: dict[str, ModuleType] = {}
        self._left_out: set[TopLevelStatement] = set()
        self.forgave: set[str] = set()
        self._preparation = self._prepare(request["globals"])

    @property
    def given(self) -> dict[str, Any]:
        return self._preparation.given

    @property
    def supplied(self) -> dict[str, Any]:
        return self._preparation.supplied

    def _prepare(self, values: dict[str, Any]) -> Preparation:
        return Preparation(
            self._project, self._monitor, self._request, self._stdin, self.starts, values, self._left_out
        )

    def load(self) -> None:
        for path in self.starts:
            if path not in self._project.offsets:
                self._monitor.halt({"reason": "no-file", "message": path})
        values = self._request["globals"]
        if lengths := sides(self.given.get(grid := self._request["watch"])):
            values = {name: lengths[axis] for name, axis in self._size_names(grid).items()} | values
        known = -1
        while known < len(self._left_out):
            known = len(self._left_out)
            self._load_once(values)

    def _size_names(self, grid: str) -> dict[str, int]:
        """Loads the files once with their own values, to see which of them are the size of their own grid."""
        if grid not in self._project.sizes:
            self._load_once({})
            own = {name: value for holder in self._holders() for name, value in holder.items()}
            others = {name: value for name, value in own.items() if name not in self._request["globals"]}
            sources = self._project.reached(self.starts)[0].values()
            self._project.sizes[grid] = size_names(others, own.get(grid), lambda: [source.tree() for source in sources])
        return self._project.sizes[grid]

    def _load_once(self, values: dict[str, Any]) -> None:
        project, monitor = self._project, self._monitor
        if not self._preparation.loading or values != self._request["globals"]:
            self._preparation = self._prepare(values)
        preparation = self._preparation
        monitor.loading, monitor.on_assignment = True, preparation.after_assignment if values else None
        project.forget()
        try:
            preparation.install()
            script = self.starts[0] if self._request["loading"] == "script" else None
            self._modules = {path: project.load(path, as_script=path == script) for path in self.starts}
            if project.source(self.starts[0]).names_main:
                self.forgave.add("driver")
            self._load_late_imports()
        finally:
            monitor.loading = preparation.loading = False
            monitor.off_limits, monitor.on_assignment = (), None
            monitor.restart(LOADING_STEPS, traced=False)
            self.forgave |= preparation.forgave

    def _load_late_imports(self) -> None:
        """Loads the modules that the graded functions import, so that their driver code is left out like any other."""
        others = [path for path in self._project.reached(self.starts)[0] if path not in self.starts]
        names = self._project.dependencies(self.starts).reach(self._homes) if others else set()
        last_parts = {name.rpartition(".")[2] for name in names}
        for path in others:
            if module_name(path).rpartition(".")[2] in last_parts:
                with suppress(Unloadable, ImportError):  # it is reported if the import is reached
                    self._project.load(path)

    def explained(self, error: BaseException) -> dict[str, Any] | None:
        """Returns the stop of the statement that failed during loading, if that is why a name is missing."""
        if not isinstance(error, NameError):
            return None
        is_global = error.name in self._project.dependencies(self.starts).declared_global
        return self._preparation.failures.get(error.name) or (self._preparation.skipped_input if is_global else None)

    def can_print(self, names: set[str]) -> bool:
        """Whether code that uses these names can reach a function that prints."""
        dependencies = self._project.dependencies(self.starts)
        classes = {owner.__name__ for module in self._modules.values() for owner in self._classes(module)}
        special = {name for name in dependencies.reach(names & classes) if name.startswith("__")}
        return not PRINTING.isdisjoint(dependencies.reach((names - classes) | special))

    def _classes(self, module: ModuleType) -> list[type]:
        held = vars(module).values()
        return [value for value in held if isinstance(value, type) and value.__module__ == module.__name__]

    def need(self, name: str) -> Any:
        """What a case's code takes from the submission under this name. Stops the run if there is nothing."""
        accepted = self._request["function"] if name in self._request["function"] else [name]
        namespace = vars(self._modules[self._homes[name]])
        if name in namespace:
            return namespace[name]
        return self.find(accepted) or self._monitor.halt(self._preparation.failures.get(name) or self.missing(name))

    def missing(self, name: str) -> dict[str, Any]:
        """The stop for a name that is not there. Its definition, or an import of it, may have failed."""
        if failure := self._preparation.failed_bindings.get(name):
            return failure
        failure = self._preparation.failures.get(name)
        if failure and (failure["reason"] in ("syntax", "encoding", "no-file") or "ImportError" in _types(failure)):
            return failure
        module = self._modules[self._homes[name]]
        functions = [key for key, value in vars(module).items() if (code := code_of(value)) and is_students(code)]
        defined = [*functions, *(owner.__name__ for owner in self._classes(module))]
        return {"reason": "missing", "message": name, "names": defined}

    def require_written(self, function: Any) -> None:
        code = code_of(function)
        if code and is_students(code) and self._project.is_empty(first_line(code)):
            self._monitor.halt({"reason": "unimplemented", "line": first_line(code)})

    def find(self, names: list[str]) -> Any:
        """The graded function, at the top level or in a class. Code that was ported from Java has it in a class."""
        module = self._modules[self._homes[names[0]]]
        for name in names:
            if callable(function := vars(module).get(name)):
                return function
        for name in names:
            for owner in self._classes(module):
                if isinstance(method := vars(owner).get(name), FunctionType):
                    wants_self = method.__code__.co_varnames[:1] == ("self",)
                    return getattr(self._instance(owner), name) if wants_self else method
                if method:
                    return getattr(owner, name)
        return None

    def _instance(self, owner: type) -> Any:
        """Makes an object.

        The case's globals go to the constructor's parameters, by name or in order, and to its attributes.
        """
        constructor = vars(owner).get("__init__")
        code = getattr(constructor, "__code__", None)
        defaults = getattr(constructor, "__defaults__", None) or ()
        required = code.co_varnames[1 : code.co_argcount - len(defaults)] if code else ()
        by_name = {name.lower(): self.given[name] for name in self._request["globals"]}
        unnamed = iter([value for name, value in by_name.items() if name not in map(str.lower, required)])
        instance = owner(
            *(by_name[name.lower()] if name.lower() in by_name else next(unnamed, None) for name in required)
        )
        self._preparation.restore_given(getattr(instance, "__dict__", {}))
        return instance

    def _holders(self) -> list[Mapping[str, Any]]:
        classes = (owner for module in self._modules.values() for owner in self._classes(module))
        own = [vars(module) for module in self._modules.values()]
        return [*own, *self._preparation.namespaces.values(), *map(vars, classes)]

    def globals_now(self) -> dict[str, Any]:
        """The case's globals, following the student's code if it bound a name to a new object."""
        holders = self._holders() if self.given else []
        return {
            name: next((held[name] for held in holders if held.get(name, value) is not value), value)
            for name, value in self.given.items()
            if name in self._request["globals"]
        }
