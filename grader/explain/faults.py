"""A fault in an explanation must never lose a grade."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from grader.sandbox.machine import MachineFault


@contextmanager
def passed_over() -> Iterator[None]:
    """Suppresses an error, unless it is the machine's or GRADE_DEBUG is set."""
    try:
        yield
    except Exception as error:
        if isinstance(error, MachineFault) or os.environ.get("GRADE_DEBUG"):
            raise
