"""The core names no built-in kind or language. What it needs to know about one, it asks the part."""

import ast
import re

from helpers import ROOT

from grader.plugins.registry import Registry

PACKAGE = ROOT / "grader"
REGISTRY = Registry()
NAMES = {*REGISTRY.kinds, *REGISTRY.languages}
"""Some are ordinary words, so these count only as a whole string."""
WORDS = {"java", "jdk", "junit", "maze", "mazes"}
"""These count anywhere in code, messages, templates and scripts."""
SUSPECT = re.compile("|".join([*WORDS, *(f'{name}"' for name in (*NAMES, *REGISTRY.suffixes))]), re.IGNORECASE)

ALLOWED = {
    # Released flags and their defaults.
    "cli/bank_export.py": {"java"},
    "cli/bank_new.py": {"function", "program", "tests"},
    "cli/trace.py": {"maze"},
    # The grader's own language: that of its code, of `valid`, of the sandbox's probes and of `grader.check`.
    "records/earlier.py": {".py"},
    "records/fingerprint.py": {".py"},
    "inputs/precondition.py": {"python"},
    "grading/doctor.py": {"python"},
    "grading/kernel.py": {"python"},
    "bank/handout/starter.py": {"python", ".py"},
    "cli/start.py": {"python"},
    "assignment/notebooks.py": {".py"},
    # A guess at which harness to boot, before any plugin is loaded. It changes only the speed.
    "cli/warming.py": {"tests"},
    # A guess at which files serve the tests, which the author is shown.
    "bank/sorting.py": {"junit"},
    # The other graders' formats, and ruff, are for Python.
    "bank/porting/ports.py": {".py", "junit", "python", "tests"},
    "bank/porting/notebooks.py": {"python"},
    "bank/porting/rendering.py": {".py", "tests"},
    "checks/style.py": {".py"},
    # The forms of a call, two of which share a kind's name.
    "model/calls.py": {"function", "program"},
    # The class of a drawing's frame, which stored feedback holds.
    "feedback/static/drawings.css": {"mazes"},
    # Examples: in a lesson, and a bundled assignment in the demonstration course.
    "explain/lessons.py": {"java"},
    "server/demo.py": {"maze", ".py"},
    "server/demo.yaml": {"maze", "function"},
}


def code_of(file):
    """Its strings, and its other text, without comments and docstrings."""
    if file.suffix != ".py":
        return [], [file.read_text("utf-8")]
    nodes = list(ast.walk(ast.parse(file.read_bytes())))
    ignored = {node.value for node in nodes if isinstance(node, ast.Expr)}
    ignored.update(key for node in nodes for key in data_keys(node))
    constants = [node.value for node in nodes if isinstance(node, ast.Constant) and node not in ignored]
    strings = [each.decode("latin-1") if isinstance(each, bytes) else each for each in constants]
    names = [getattr(node, field, None) for node in nodes for field in ("id", "attr", "name", "arg")]
    return [each for each in strings if isinstance(each, str)], [each for each in names if each]


def data_keys(node):
    """A key of some JSON, such as Gradescope's "tests", is not a kind's name, nor is a call's form. A key of the registry is."""
    match node:
        case ast.Compare(ast.Attribute(attr="form"), _, forms):
            return [part for form in forms for part in ast.walk(form)]
        case ast.Dict(keys):
            return keys
        case ast.Subscript(holder, key) | ast.Call(ast.Attribute(holder, "get"), [key, *_]):
            return [] if ast.unparse(holder).endswith(("kinds", "languages")) else [key]
    return []


def named_in(file):
    if not SUSPECT.search(file.read_text("utf-8")):  # most files need not be parsed
        return set()
    strings, others = code_of(file)
    text = " ".join([*strings, *others]).replace("JavaScript", "")
    words = WORDS.intersection(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()))
    suffixes = {suffix for suffix in REGISTRY.suffixes if suffix in strings}
    return words | suffixes | NAMES.intersection([*strings, *re.findall(r"kind: (\w+)", text)])


def test_the_core_names_only_what_it_must():
    found = {}
    for file in PACKAGE.rglob("*"):
        path = file.relative_to(PACKAGE)
        is_core = path.parts[0] not in ("kinds", "languages", "locale", "bundled") and "__pycache__" not in path.parts
        if is_core and file.is_file() and (names := named_in(file)):
            found[path.as_posix()] = names
    assert found == ALLOWED
