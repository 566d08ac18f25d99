"""Collects the parts that built-in, installed and per-assignment plugins offer."""

import inspect
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.machinery import PathFinder
from pathlib import Path, PurePath
from typing import Any

import pluggy

from grader.errors import GraderFault, UsageError
from grader.i18n import LANGUAGES, _, add_catalogue
from grader.plugins import hookspecs
from grader.plugins.language import Language
from grader.plugins.parts import Check, Exporter, Kind
from grader.trusted import blamed_on, load_module

PACKAGE = Path(__file__).parents[1]
BUILT_IN = ("languages/*/plugin.py", "checks/plugin.py", "feedback/plugin.py")


class Registry:
    def __init__(self, plugin_files: Iterable[Path] = ()) -> None:
        manager = _manager()
        for name, plugin in _shared_plugins():
            with blamed_on(f"The plugin {name}"):
                manager.register(plugin, name)
        for file in plugin_files:
            with blamed_on(f"The plugin {file}"):
                manager.register(load_module(file), str(file))
        with blamed_on("A plugin"):
            manager.check_pending()
            self.kinds = _Kinds(_by_name(manager.hook.grader_kinds()))
            self.checks: dict[str, Check] = _by_name(manager.hook.grader_checks())
            self.languages: dict[str, Language] = _by_name(manager.hook.grader_languages())
            self.exporters: dict[str, Exporter] = _by_name(manager.hook.grader_exporters())
            self.data_files = dict(map(_data_files, manager.hook.grader_data_files.get_hookimpls()))
            """By the absolute path of the plugin that declares them."""

    @property
    def suffixes(self) -> list[str]:
        return sorted(suffix for language in self.languages.values() for suffix in language.suffixes)

    def language_of(self, file_name: str) -> Language:
        for language in self.languages.values():
            if PurePath(file_name).suffix.lower() in language.suffixes:
                return language
        known = ", ".join(self.suffixes)
        raise UsageError(
            _("{file} is not a source file: its name must end in {known}.").format(file=file_name, known=known)
        )


class _Kinds(Mapping[str, Kind[Any]]):
    """A built-in kind has the name of its folder, and is imported when it is first asked for."""

    def __init__(self, offered: dict[str, Kind[Any]]) -> None:
        self._kinds = offered
        for name in offered.keys() & _built_in_kinds():
            raise _offered_twice(name)

    def __getitem__(self, name: str) -> Kind[Any]:
        if name not in self._kinds and name in _built_in_kinds():
            manager = _manager()
            manager.register(import_module(f"grader.kinds.{name.replace('-', '_')}.plugin"))
            self._kinds |= _by_name(manager.hook.grader_kinds())
        return self._kinds[name]

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._kinds.keys() | _built_in_kinds()))

    def __len__(self) -> int:
        return len(self._kinds.keys() | _built_in_kinds())


def _manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager("grader")
    manager.add_hookspecs(hookspecs)
    return manager


@cache
def _built_in_kinds() -> set[str]:
    return {file.parent.name.replace("_", "-") for file in PACKAGE.glob("kinds/*/plugin.py")}


def may_have_installed_plugins() -> bool:
    """A quick look that errs towards yes. The real search takes a tenth of the time of `grade submit`."""
    if any(hasattr(finder, "find_distributions") and finder is not PathFinder for finder in sys.meta_path):
        return True
    for folder in sys.path:
        try:
            names = os.listdir(folder or ".")
        except NotADirectoryError:  # a zip file
            return True
        except OSError:
            continue
        for name in names:
            if name.lower().endswith(("dist-info", "egg-info")):
                with suppress(OSError), open(os.path.join(folder, name, "entry_points.txt"), "rb") as points:
                    if b"[grader]" in points.read():
                        return True
    return False


@cache
def _shared_plugins() -> list[tuple[str, object]]:
    installed = pluggy.PluginManager("grader")
    if may_have_installed_plugins():
        with blamed_on("An installed plugin"):
            installed.load_setuptools_entrypoints("grader")
    files = [file.relative_to(PACKAGE.parent) for pattern in BUILT_IN for file in sorted(PACKAGE.glob(pattern))]
    names = [".".join(file.with_suffix("").parts) for file in files]
    return [(name, import_module(name)) for name in names] + installed.list_name_plugin()


def _data_files(hook: pluggy.HookImpl) -> tuple[Path, list[Path]]:
    plugin = Path(getattr(hook.plugin, "__file__", None) or inspect.getfile(hook.function))
    names: Any = hook.function()
    files = [plugin.parent / name for name in names]
    for file in files:
        if not file.is_file():
            raise GraderFault(f"The plugin {plugin} declares the data file {file}, which does not exist.")
        if file.suffix == ".po" and file.stem in LANGUAGES:
            add_catalogue(file)
    return plugin, files


def _by_name(offers: Iterable[Iterable[Any]]) -> dict[str, Any]:
    parts: dict[str, Any] = {}
    for offer in offers:
        for part in offer:
            if parts.setdefault(part.name, part) is not part:
                raise _offered_twice(part.name)
    return dict(sorted(parts.items()))


def _offered_twice(name: str) -> GraderFault:
    return GraderFault(f"Two plugins both offer {name!r}. Remove or rename one.")
