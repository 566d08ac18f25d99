"""Puts a project's files into the working folder, and has Python's own loader count the steps of its modules."""

import os
import posixpath
import sys
from binascii import a2b_base64
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from types import CodeType, ModuleType
from typing import Any

from grader.languages.python.harness import harmless, jupyter, lines, screen
from grader.languages.python.harness.driver_code import Dependencies
from grader.languages.python.harness.finders import LibraryFinder, PackageFinder
from grader.languages.python.harness.imports import candidates, module_name
from grader.languages.python.harness.source import Source, Unloadable, VariantCache

_plain_code, _open, _unlink = SourceFileLoader.get_code, open, os.unlink


class Project:
    """The files of the work in this process. Steps are counted in those that the setup's `offsets` names."""

    def __init__(self, setup: dict[str, Any]) -> None:
        self.folder, self.seconds = os.getcwd(), setup["seconds"]
        self.main: str = setup["main"]
        self.given: list[str] = setup["given"]
        """The instructor's modules, whose names every other file sees."""
        self.is_notebook: bool = setup["notebook"]
        self.watching = False
        """Whether modules are to report their indexing too."""
        self.stepping = False
        """Whether the student's modules are to report each line too."""
        self.offsets: dict[str, int] = setup["offsets"]
        self.files = {path: a2b_base64(data) for path, data in (setup["files"] | setup["sources"]).items()}
        self._encoded: dict[str, str] = setup["sources"]
        self._paths = {self.filename(path): path for path in self.offsets}
        self._sources: dict[str, Source] = {}
        self._known: dict[str, VariantCache] = defaultdict(VariantCache)
        self._unwritten: set[str] = set()
        self._specs: dict[tuple[str, str], Any] = {}
        self._modules = _module_names(self.files)
        self.slow: set[tuple[int, str]] = set()
        """The line and text of each top-level statement that was not worth waiting for."""
        self._forget_what_was_read()
        lines.offsets.update({filename: self.offsets[path] for filename, path in self._paths.items()})
        lines.offsets[lines.CASE_FILE] = setup["end"]
        lines.students_files.update(map(self.filename, setup["sources"]))
        lines.absent_files += setup["absent"]
        self.write(self.files)
        if self.is_notebook:
            jupyter.install()
        harmless.install(self.folder, setup["packages"])
        sys.dont_write_bytecode = True
        code = b"\n".join(data for path, data in self.files.items() if path.endswith(".py"))
        if b"turtle" in code:
            screen.install()
            if b"tkinter" in code:
                screen.join_main_loops()
        self._hiding, self._library = self._modules & sys.stdlib_module_names, LibraryFinder(list(sys.path))
        if self._hiding:
            sys.meta_path.insert(0, self._library)
        sys.path.insert(0, self.folder)
        sys.meta_path.append(PackageFinder(setup["packages"]))
        SourceFileLoader.get_code = lambda loader, name: self._code(loader, name)  # type: ignore[method-assign,assignment,arg-type]
        self.forget()

    def _forget_what_was_read(self) -> None:
        self.sizes: dict[str, dict[str, int]] = {}
        """For each grid that a call has watched, what sizes.py found."""
        self._reached: dict[tuple[str, ...], tuple[dict[str, Source], set[str]]] = {}
        self._dependencies: dict[tuple[str, ...], Dependencies] = {}

    def filename(self, path: str) -> str:
        return self.folder + os.sep + path.replace("/", os.sep)

    def write(self, paths: Iterable[str]) -> None:
        """Makes these files on disk what they are in the project."""
        for path in paths:
            filename = self.filename(path)
            if "/" in path:
                os.makedirs(os.path.dirname(filename), exist_ok=True)
            with suppress(FileNotFoundError):  # some file systems wait for the disk when a file is overwritten
                _unlink(filename)
            with _open(filename, "wb", buffering=0) as file:
                file.write(self.files[path])

    def check(self) -> None:
        """Raises Unloadable if the main file does not compile."""
        self.source(self.main)

    def update(self, sources: dict[str, str], *, on_disk: bool = True) -> None:
        """Takes a variant of the student's files. Raises Unloadable if one that changed does not compile.

        Writing takes longer than running most variants. Without `on_disk`, it waits for `catch_up`.
        """
        changed = [path for path, data in sources.items() if data != self._encoded[path]]
        self._encoded = sources
        self._forget_what_was_read()
        for path in changed:
            self.files[path] = a2b_base64(sources[path])
            self._sources.pop(path, None)
        self._unwritten.update(changed)
        if on_disk:
            self.catch_up()
        for path in changed:
            self.source(path)

    def catch_up(self) -> None:
        self.write(self._unwritten)
        self._unwritten.clear()

    def source(self, path: str) -> Source:
        if path not in self._sources:
            notebook = self.is_notebook and path == self.main
            data, offset = self.files[path], self.offsets[path]
            self._sources[path] = Source(data, self.filename(path), offset, self._known[path], notebook=notebook)
        return self._sources[path]

    def source_of(self, code: CodeType) -> Source:
        path = self._paths[code.co_filename]
        return self._sources.get(path) or self.source(path)

    def is_empty(self, line: int) -> bool:
        """Whether one of the student's functions that holds no code starts on this line."""
        return any(line in source.empty for path, source in self._sources.items() if path in self._encoded)

    def _code(self, loader: SourceFileLoader, name: str) -> CodeType | None:
        path = self._paths.get(loader.path) or self._paths.get(os.path.abspath(loader.path))
        if path is None:
            return _plain_code(loader, name)
        self._modules.add(name)
        return self.runnable(path)

    def runnable(self, path: str) -> CodeType:
        return self.source(path).runnable(self.watching, self.stepping and path in self._encoded)

    def load(self, path: str, *, as_script: bool = False) -> ModuleType:
        """Imports a file. A script's module is `__main__`, and so is a notebook's, as in Jupyter."""
        name = "__main__" if as_script or (self.is_notebook and path == self.main) else module_name(path)
        if "/" in path and (folder := os.path.dirname(self.filename(path))) not in sys.path:
            sys.path.append(folder)  # for a student who ran the file from its own folder
        if "/" in path and name != "__main__":
            return import_module(name)
        if name in sys.modules and name != "__main__":
            return sys.modules[name]
        # This is what `import` does, less the search, which would take longer than most cases.
        if (name, path) not in self._specs:
            self._specs[name, path] = spec_from_file_location(name, self.filename(path))
        spec = self._specs[name, path]
        module = sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    def forget(self) -> None:
        """Makes the next import of each of the project's modules load it afresh."""
        for name in self._modules:
            sys.modules.pop(name, None)
        sys.modules["__main__"] = ModuleType("__main__")

    def reached(self, starts: tuple[str, ...]) -> tuple[dict[str, Source], set[str]]:
        """The files that these and the given ones can import, and the top-level modules that they take from outside."""
        if starts not in self._reached:
            sources: dict[str, Source] = {}
            outside: set[str] = set()
            pending = [*starts, *(name.replace(".", "/") + ".py" for name in self.given)]
            for path in pending:
                if path in sources or path not in self.offsets:
                    continue
                try:
                    sources[path] = self.source(path)
                except Unloadable:  # it is reported if the import is reached
                    continue
                pending += candidates("." + module_name(path).rpartition(".")[2], path, path) if "/" in path else ()
                own = set()
                for name in sources[path].imports:
                    found = [candidate for candidate in candidates(name, path, starts[0]) if candidate in self.offsets]
                    own |= {name.partition(".")[0]} if found else set()
                    pending += found
                outside |= {name.partition(".")[0] for name in sources[path].imports} - own - {""}
            self._reached[starts] = sources, outside
        return self._reached[starts]

    def hides_library(self, starts: tuple[str, ...]) -> bool:
        """Whether the work imports a file that is named like a standard module. One that it does not, hides nothing."""
        if not self._hiding:
            return False
        self._library.names = self._hiding.difference(map(module_name, self.reached(starts)[0]))
        return self._library.names != self._hiding

    def dependencies(self, starts: tuple[str, ...]) -> Dependencies:
        if starts not in self._dependencies:
            sources = self.reached(starts)[0].values()
            self._dependencies[starts] = Dependencies(
                [source.code for source in sources],
                [statement for source in sources for statement in source.statements],
                {name for source in sources for name in source.declared_global},
            )
        return self._dependencies[starts]


def _module_names(paths: Iterable[str]) -> set[str]:
    """The project's modules and packages. A mere folder does not hide a module of the standard library."""
    names = {module_name(path) for path in paths if path.endswith(".py")}
    folders = {posixpath.dirname(path) for path in paths if path.endswith(".py") and "/" in path}
    packages = {".".join(folder.split("/")[: n + 1]) for folder in folders for n in range(folder.count("/") + 1)}
    return (names | (packages - sys.stdlib_module_names)).difference(sys.builtin_module_names)
