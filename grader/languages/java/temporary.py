"""A folder for the harness and for jars when the user's cache cannot be written."""

import shutil
import tempfile
from pathlib import Path


def temporary_folder() -> Path:
    """A new folder that is removed when this process ends."""
    # Unlike atexit, Finalize also runs when a worker process ends. It is slow to import, and seldom needed.
    from multiprocessing.util import Finalize

    folder = tempfile.mkdtemp(prefix="grade-")
    Finalize(None, shutil.rmtree, (folder, True), exitpriority=0)
    return Path(folder)
