"""Shows that a long job is under way. It is drawn on standard error if that is a terminal, and wiped at the end."""

import shutil
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm

TICK_SECONDS = 1


@contextmanager
def progress_bar(label: str, total: int, unit: str) -> Iterator["tqdm[NoReturn]"]:
    """Gives a bar to update. Its clock runs on while one item takes long."""
    with _line(desc=label, total=total, unit=f" {unit}") as bar, _each_tick(bar.refresh):
        yield bar


@contextmanager
def waiting(label: str) -> Iterator[None]:
    """Counts the seconds of a job of unknown length, once it has taken one. The job itself should print nothing."""
    line: tqdm[NoReturn] | None = None

    def count() -> None:
        nonlocal line
        if line is None:
            line = shown.enter_context(_line(desc=label, bar_format="{desc}... {n} s", initial=1, miniters=1))
        else:
            line.update()

    with ExitStack() as shown, _each_tick(count):
        yield


@contextmanager
def _each_tick(draw: Callable[[], object]) -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    done = threading.Event()

    def tick() -> None:
        while not done.wait(TICK_SECONDS):
            draw()

    thread = threading.Thread(target=tick, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def _line(**options: Any) -> "tqdm[NoReturn]":
    from tqdm import tqdm  # a quick command must not pay for the import

    width = (shutil.get_terminal_size().columns or 80) - 1  # tqdm draws nothing where a terminal claims no size
    return tqdm(disable=None, leave=False, ncols=width, nrows=24, **options)
