"""The bar that shows how far a long job is."""

import shutil
from typing import NoReturn

from tqdm import tqdm


def progress_bar(label: str, total: int, unit: str) -> "tqdm[NoReturn]":
    """A bar that is drawn on standard error if that is a terminal, and wiped when it is closed."""
    width = (shutil.get_terminal_size().columns or 80) - 1  # tqdm draws nothing where a terminal claims no size
    return tqdm(desc=label, total=total, unit=f" {unit}", disable=None, leave=False, ncols=width, nrows=24)
