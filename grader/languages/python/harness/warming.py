"""Imports libraries in the fork server, so that each process finds them loaded and untouched."""

import gc
import io
import os
import sys
from contextlib import suppress
from importlib import import_module

from grader.languages.python.harness import screen
from grader.languages.python.harness.finders import PackageFinder

ONE_THREAD = {"OMP_NUM_THREADS": "1", "LOKY_MAX_CPU_COUNT": "1"}
_tried: set[str] = set()


def warm(modules: list[str], packages: dict[str, str]) -> None:
    """Imports the modules.

    `packages` says where each allowed package is. No other can be found, here as in the sandbox.
    """
    finder = PackageFinder(packages)
    sys.meta_path.append(finder)
    gc.disable()  # importing makes many objects and little garbage
    for name in modules:
        if name not in _tried:
            _tried.add(name)
            with suppress(Exception):  # the submission's own import will fail too, and say why
                if name == "turtle":
                    screen.install()
                elif name.partition(".")[0] in packages:
                    _import(name)
                else:
                    import_module(name)
    gc.enable()
    sys.meta_path.remove(finder)


def _import(name: str) -> None:
    import tempfile

    os.environ.update(ONE_THREAD, MPLBACKEND="agg", MPL_IGNORE_SYSTEM_FONTS="1")
    try:
        with tempfile.TemporaryDirectory(prefix="grade-") as folder:  # in place of the user's settings for matplotlib
            os.environ["MPLCONFIGDIR"] = folder
            import_module(name)
            _rehearse(name)
    finally:
        tempfile.tempdir = None  # a child has a temporary folder of its own
        os.environ.pop("MPLCONFIGDIR", None)
    if fonts := sys.modules.get("matplotlib.font_manager"):  # a child cannot read those of the system
        own = sys.modules["matplotlib"].get_data_path()
        fonts.fontManager.ttflist = [font for font in fonts.fontManager.ttflist if font.fname.startswith(own)]
        fonts.fontManager._findfont_cached.cache_clear()


def _rehearse(name: str) -> None:
    """Uses a library once, since much of it is loaded only on first use."""
    library = sys.modules[name]
    if name == "pandas":
        table = library.read_csv(io.StringIO("a,b\nx,1\ny,2\n"))
        repr(table.groupby("a").mean().sort_values("b"))
    elif name == "matplotlib":  # a backend with windows could not be loaded
        vars(library).update(use=lambda *args, **options: None)
    elif name == "matplotlib.pyplot":
        library.plot([0, 1])
        library.close("all")
        vars(library).update(switch_backend=lambda name: None)
