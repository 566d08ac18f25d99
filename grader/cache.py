"""Where work that can be redone is kept between runs."""

import os
from pathlib import Path


def cache_folder(name: str) -> Path | None:
    """None where the user has no writable home: callers then do the work each time."""
    try:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "recursion-grader", name)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        return None
    return folder if os.access(folder, os.W_OK) else None
