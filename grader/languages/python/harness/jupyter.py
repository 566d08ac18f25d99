"""Imitates what Jupyter gives a notebook. There is no screen, so `display` prints."""

import builtins
import sys
from types import ModuleType

RICH_OUTPUT = ("HTML", "Markdown", "Latex", "Math", "Pretty", "Image", "SVG", "JSON")


def display(*values: object, **options: object) -> None:
    for value in values:
        print(repr(value))


def _nothing(*args: object, **options: object) -> None:
    pass


class _Shell:
    """Stands in for IPython's shell in a notebook that was saved as a script."""

    system = run_line_magic = run_cell_magic = _nothing


def install() -> None:
    package, shown = ModuleType("IPython"), ModuleType("IPython.display")
    vars(shown).update(dict.fromkeys(RICH_OUTPUT, lambda data="", *args, **options: data))
    vars(shown).update(display=display, clear_output=_nothing)
    vars(package).update(display=shown, get_ipython=_Shell)
    sys.modules.update({"IPython": package, "IPython.display": shown})
    vars(builtins).update(display=display, get_ipython=_Shell)
