"""Shows that a long job is under way. It is drawn on standard error if that is a terminal, and wiped at the end."""

import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm

TICK_SECONDS = 1


def progress_bar(label: str, total: int, unit: str) -> "tqdm[NoReturn]":
    return _line(desc=label, total=total, unit=f" {unit}")


@contextmanager
def waiting(label: str) -> Iterator[None]:
    """Counts the seconds of a job of unknown length, once it has taken one. The job itself should print nothing."""
    if not sys.stderr.isatty():
        yield
        return
    done = threading.Event()

    def count() -> None:
        if not done.wait(TICK_SECONDS):
            with _line(desc=label, bar_format="{desc}... {n} s", initial=1, miniters=1) as line:
                while not done.wait(TICK_SECONDS):
                    line.update()

    thread = threading.Thread(target=count, daemon=True)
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
