"""Finders for sys.meta_path, for modules that the import path alone would not lead to."""

import os
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location


class PackageFinder:
    """Finds the allowed packages by their paths, because the folder around them cannot be read."""

    def __init__(self, paths: dict[str, str]) -> None:
        self._paths = paths

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        path = self._paths.get(name)
        if not path:
            return None
        file = os.path.join(path, "__init__.py") if os.path.isdir(path) else path
        if os.path.exists(file):
            return spec_from_file_location(name, file)
        namespace = ModuleSpec(name, None, is_package=True)
        namespace.submodule_search_locations = [path]
        return namespace


class LibraryFinder:
    """Finds the standard library's modules of these `names`, though the project has files that would hide them."""

    def __init__(self, path: list[str]) -> None:
        self._path = path
        self.names: set[str] = set()

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return PathFinder.find_spec(name, self._path) if name in self.names else None
