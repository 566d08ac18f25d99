"""How to add an optional part to this installation, wherever it came from."""

import re
import sys
from importlib.util import find_spec

DISTRIBUTION = "recursion-grader"


def install_command(extra: str) -> str:
    """Names the extra's own requirements: this package is on no index, and its wheel or clone may be gone."""
    from importlib import metadata  # slow to load

    try:
        listed = metadata.requires(DISTRIBUTION) or []
    except metadata.PackageNotFoundError:  # it runs from a clone that was never installed
        listed = []
    needed = [
        requirement.partition(";")[0].strip()
        for requirement in listed
        if re.search(rf"extra == ['\"]{extra}['\"]", requirement)
    ]
    return " ".join([installer(), *(f'"{requirement}"' for requirement in needed or [f".[{extra}]"])])


def installer() -> str:
    """The start of a command that installs packages for this Python."""
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f"{python} -m pip install" if find_spec("pip") else f"uv pip install --python {python}"
