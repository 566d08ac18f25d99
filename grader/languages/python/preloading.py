"""Says what a fork server should import before any work runs. The command line asks before it has loaded much else.

The server is not confined. So a submission only chooses among the modules that are listed here.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from grader.languages.python.packages import allowed_packages

STANDARD = """
    argparse array asyncio calendar copy csv dataclasses datetime decimal doctest fractions glob hashlib heapq logging
    pathlib pickle pprint queue secrets shutil sqlite3 statistics string subprocess tempfile textwrap threading unittest
    turtle
""".split()  # noqa: SIM905
HEAVY = """
    numpy numpy.random pandas matplotlib matplotlib.pyplot seaborn scipy scipy.linalg scipy.optimize scipy.stats
    sklearn sklearn.cluster sklearn.datasets sklearn.decomposition sklearn.ensemble sklearn.feature_extraction
    sklearn.linear_model sklearn.metrics sklearn.model_selection sklearn.naive_bayes sklearn.neighbors
    sklearn.pipeline sklearn.preprocessing sklearn.svm sklearn.tree
""".split()  # noqa: SIM905


def worth_warming(code: bytes, packages: Collection[str]) -> list[str]:
    """The listed modules that the code seems to import, and may. A wrong guess only costs time."""
    statements = b" ".join(re.findall(rb"(?m)^[ \t]*(?:from|import)\b.*", code))
    words = set(re.findall(r"\w+", statements.decode(errors="replace")))
    words |= {"pyplot"} if b".plot" in code else set()  # pandas imports it by itself
    words |= {"random"} if b".random" in code else set()  # and so does numpy
    words |= {"matplotlib"} if "pyplot" in words else set()
    allowed = (name for name in HEAVY if name.partition(".")[0] in packages)
    return [name for name in (*STANDARD, *allowed) if words.issuperset(name.split("."))]


def warmth(code: bytes, packages: Mapping[str, str]) -> tuple[str, dict[str, Any]]:
    """A Program's `server` and `warm` for this code."""
    modules = worth_warming(code, packages)
    # A loaded package needs no file, so only assignments that allow the same ones may share a server.
    server = " ".join(sorted(packages)) if set(modules) & set(HEAVY) else ""
    return server, {"modules": modules, "packages": packages} if modules else {}


def guessed(assignment: bytes, sources: Sequence[bytes]) -> tuple[str, dict[str, Any]]:
    """The same, from a glance at the text of a YAML file."""
    listed = re.search(rb"(?m)^imports:(.*(\n\s*-.*)*)", assignment)
    names = re.findall(r"\w+", re.sub(r"#.*", "", listed[1].decode(errors="replace"))) if listed else []
    return warmth(b"\n".join(sources), allowed_packages(names, b""))
