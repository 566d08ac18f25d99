"""Fits the student's files to a suite: into the packages where its tests look, and clear of its own classes."""

import re
from collections.abc import Collection

from grader.languages.common.parsing import text
from grader.languages.java.given import arrangements
from grader.languages.java.packages import moved
from grader.languages.java.project import Project, Source, sees
from grader.languages.java.syntax import JavaEdits


def fittings(project: Project, module: str, libraries: Collection[str]) -> list[Project]:
    """The ways to put the files together, in the order to try them."""
    required = {project.own[0], *map(project.find, project.work)}
    # A copy of one of the suite's files or of a library's class gives way to the real one.
    own = [source for source in project.own if source in required or not _is_copy(source, project, libraries)]
    project = project._replace(own=tuple(own)).in_use()
    moves = _moves(project, module)
    fitted = project._replace(own=tuple(moved(source, moves) for source in project.own))
    return [*_side_by_side(fitted), *(_side_by_side(project) if moves else ())]


def _side_by_side(project: Project) -> list[Project]:
    taken = {name for test in project.tests for name in test.full_names}
    shared = {name for source in project.own for _package, name in source.full_names & taken}
    if not shared:
        return arrangements(project)
    # The student's class of the same name is either another class, or an edited copy that the tests must replace.
    apart = project._replace(own=tuple(_renamed(source, shared) for source in project.own))
    replaced = [source for source in project.own[1:] if not source.full_names & taken]
    return [*arrangements(apart), *arrangements(project._replace(own=(project.own[0], *replaced)))]


def _is_copy(source: Source, project: Project, libraries: Collection[str]) -> bool:
    if any(f"{package}.{name}".lstrip(".") in libraries for package, name in source.full_names):
        return True
    namesakes = [test for test in project.tests if set(test.outline.classes) & set(source.outline.classes)]
    return any("junit" in source.outline.words or test.text.split() == source.text.split() for test in namesakes)


def _moves(project: Project, module: str) -> dict[str, str]:
    """Maps each package of the student's that the suite does not look in to the one in which it does."""
    users = (*project.tests, *project.given)
    wanted: dict[str, str] = {}
    for source in project.own:
        for name in source.outline.classes:
            package = _expected_package(name, source.outline.package, module, users)
            if package == source.outline.package:
                wanted[package] = package
            elif package is not None:
                wanted.setdefault(source.outline.package, package)
    if "" in wanted.values():  # a class without a package cannot be imported, so its users must join it
        joining = [package for package, target in wanted.items() if package and not target]
        wanted = {source.outline.package: "" for source in project.own if joining} | wanted
    return {old: new for old, new in wanted.items() if old != new}


def _expected_package(name: str, present: str, module: str, users: Collection[Source]) -> str | None:
    """The package in which the suite looks for a class. None if it never names the class."""
    naming = [user for user in users if name in user.outline.words and name not in user.outline.classes]
    imported = [
        path
        for user in naming
        for path in re.findall(rf"\bimport\s+(?:static\s+)?([\w.]+)\.{re.escape(name)}\b", user.text)
    ]
    if present in imported or (not imported and any(sees(user, present) for user in naming)):
        return present
    package, _dot, stem = module.rpartition(".")
    if package and stem == name:
        return package
    ours = [path for path in imported if not re.match(r"(javax?|org\.junit|org\.assertj|org\.hamcrest)\.?\b", path)]
    if imported:
        return ours[0] if ours else None
    return naming[0].outline.package if naming else None


def _renamed(source: Source, names: Collection[str]) -> Source:
    unit = source.parse()
    edits = JavaEdits(unit.source)
    for node in unit.find("identifier", "type_identifier"):
        if text(node) in names:
            edits.after(node, "_")
    return source._replace(text=edits.apply())
