"""Reads and changes the package of a Java file. Students' editors choose one that the assignment does not know."""

from grader.languages.java.syntax import Edits, Unit, children, one_line


def package_of(unit: Unit) -> str:
    return next((one_line(children(node)[-1]) for node in unit.find("package_declaration") if children(node)), "")


def in_package(source: str, package: str) -> str:
    """The file moved to this package, or to none. Every line keeps its number."""
    unit = Unit(source)
    edits = Edits(unit.source)
    for node in unit.find("package_declaration"):
        edits.replace(node.start_byte, node.end_byte, "")
    return (f"package {package}; " if package else "") + edits.apply()
