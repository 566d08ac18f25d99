"""Finds the files that a single file needs, where javac would look: beside it, and in the folders of its packages."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from tree_sitter import Node

from grader import Language
from grader.languages.common.parsing import children, text, walk
from grader.languages.java.syntax import QUALIFIED, TYPES, Unit, name_of, one_line

MOST_FILES = 200
HEADINGS = ("package_declaration", "import_declaration")


def companions(file: Path, source: str, language: Language) -> dict[str, bytes]:
    """The files by their paths from the folder of `file`. `source` may be the text of several files in a row."""
    home = Path(os.path.abspath(file)).parent
    found: dict[Path, bytes] = {}
    texts = _files_in(source)
    roots = [home, *(_root(home, nodes) for nodes in texts[:1])]
    pending = [(home, nodes) for nodes in texts]
    while pending:
        folder, nodes = pending.pop()
        for place in _places(nodes, folder, roots):
            is_new = place not in found and place != home / file.name and len(found) < MOST_FILES
            if is_new and os.path.isfile(place):
                found[place] = language.read_source(place)
                pending += [(place.parent, inner) for inner in _files_in(language.text(found[place]))]
    return {Path(os.path.relpath(place, home)).as_posix(): content for place, content in found.items()}


def _files_in(source: str) -> list[list[Node]]:
    """The top-level nodes of each file. A heading after a class starts the next file."""
    files: list[list[Node]] = []
    for node in children(Unit(source).root):
        if not files or (node.type in HEADINGS and files[-1][-1].type not in HEADINGS):
            files.append([])
        files[-1].append(node)
    return files


def _root(home: Path, nodes: Sequence[Node]) -> Path:
    """The folder that a file's packages start in."""
    packages = [one_line(children(node)[-1]) for node in nodes if node.type == "package_declaration" and children(node)]
    parts = tuple(packages[0].split(".")) if packages else ()
    return home.parents[len(parts) - 1] if parts and home.parts[-len(parts) :] == parts else home


def _places(tops: Sequence[Node], folder: Path, roots: Sequence[Path]) -> Iterator[Path]:
    """Where each class may be that a file names and does not declare."""
    nodes = [node for top in tops for node in walk(top)]
    imports = [one_line(part) for top in tops if top.type == "import_declaration" for part in children(top)[:1]]
    known = {name_of(node) for node in nodes if node.type in TYPES}
    known |= {path.rpartition(".")[2] for path in imports if path.startswith(("java.", "javax."))}
    names = {text(node) for node in nodes if node.type in ("identifier", "type_identifier")} - known
    short = (node for node in nodes if node.type in QUALIFIED and node.end_byte - node.start_byte < 200)
    paths = {re.split(r"\.[A-Z]", one_line(node))[0] for node in short}.union(imports)
    packages = [path.split(".") for path in sorted(paths) if re.fullmatch(r"[a-z]\w*(\.[a-z]\w*)*", path)]
    folders = [folder, *(root.joinpath(*package) for package in packages for root in roots)]
    for place in filter(os.path.isdir, dict.fromkeys(folders)):
        yield from (place / f"{name[:60]}.java" for name in sorted(names) if name[:1].isupper())
