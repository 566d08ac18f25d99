"""Imports run one way."""

import ast
import re
import sys
from graphlib import TopologicalSorter

from helpers import ROOT

import grader

# A part may import from the rows above its own, never from its own row or one below.
LAYERS = (
    {"cache", "decoding", "disk", "extras", "progress"},
    {"i18n"},
    {"errors"},
    {"model", "files", "trusted"},
    {"sandbox"},
    {"plugins"},
    {"feedback", "languages"},
    {"assignment"},
    {"inputs"},
    {"explain"},
    {"checks"},
    {"kinds"},
    {"intake"},
    {"grading"},
    {"records"},
    {"course"},
    {"publish"},
    {"bank", "server"},
    {"cli"},
    {"__main__", "__init__"},
)
LAYER_OF = {part: number for number, parts in enumerate(LAYERS) for part in parts}
# A harness in Python may use the encoding of docs/reference/plugins.md as it is written here.
ENCODING = {"grader.model.wire", "grader.model.objects"}
FILES = {".".join(file.relative_to(ROOT).with_suffix("").parts): file for file in (ROOT / "grader").rglob("*.py")}


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module == "grader":
            yield from (grader._HOME_OF.get(alias.name, f"grader.{alias.name}") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in FILES else node.module for name in names)


IMPORTS = {name: set(imported_by(file)) for name, file in FILES.items()}
OURS = [(name, other) for name, others in IMPORTS.items() for other in others if other.startswith("grader.")]


def part(name):
    return name.split(".")[1]


def test_parts_import_only_from_earlier_layers():
    assert [(a, b) for a, b in OURS if part(a) != part(b) and LAYER_OF[part(a)] <= LAYER_OF[part(b)]] == []


def test_no_modules_import_each_other():
    assert set(TopologicalSorter(IMPORTS).static_order()) >= set(FILES)


def test_kinds_and_languages_are_reached_only_through_hooks():
    reaching = [(a, b) for a, b in OURS if part(b) in ("kinds", "languages") and part(a) not in (part(b), "__init__")]
    assert reaching == []


def test_code_in_the_sandbox_needs_only_the_standard_library():
    inside = {name for name in FILES if ".jail." in name or ".harness." in name} | ENCODING
    outside = {
        other.split(".")[0]
        for name in inside
        for other in IMPORTS[name] - inside - ({"pytest"} if ".suites." in name else set())
    }
    assert outside - sys.stdlib_module_names == set()


def test_c_is_written_as_an_outside_plugin_could_be():
    public = {f"grader.{name}" for name in grader.__all__}
    imported = {
        f"{node.module}.{alias.name}"
        for name, file in FILES.items()
        if name.startswith("grader.languages.c.")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("grader")
        for alias in node.names
    }
    assert {path for path in imported - public if not re.match(r"grader\.languages\.(c|common)\.", path)} == set()
