"""Small function and program assignments, written into the working folder."""

import textwrap
from pathlib import Path

from grader.assignment.exercise import Exercise


def exercise(reference, keys, kind="function", **files):
    """A further file is named with `_` for its dot, as in tree_py."""
    for name, text in files.items():
        Path(".".join(name.rsplit("_", 1))).write_text(textwrap.dedent(text), "utf-8")
    Path("solution.py").write_text(textwrap.dedent(reference), "utf-8")
    head = f"format: 1\ntitle: Task\nkind: {kind}\nreference: solution.py\n"
    Path("task.yaml").write_text(head + textwrap.dedent(keys).lstrip("\n"), "utf-8")
    return Exercise(Path("task.yaml").absolute())


def calls(*texts):
    return "cases:\n" + "".join(f"  - call: >-\n      {text}\n" for text in texts)
