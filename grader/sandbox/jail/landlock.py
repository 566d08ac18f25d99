"""Limits which files a process can open, with Landlock (Linux 5.13 and later)."""

import os
import struct
from collections.abc import Iterable
from functools import cache

from grader.sandbox.jail.kernel import call

# The same numbers on every architecture but Alpha.
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
ASK_VERSION = RULE_PATH_BENEATH = 1

EXECUTE, WRITE_FILE, READ_FILE, READ_DIR, REMOVE_FILE, MAKE_FILE, TRUNCATE = 1, 2, 4, 8, 1 << 5, 1 << 8, 1 << 14
FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE
READ = READ_FILE | READ_DIR
# Without links, a scratch folder is safe to measure and to delete.
SCRATCH = READ | EXECUTE | WRITE_FILE | REMOVE_FILE | MAKE_FILE | TRUNCATE
REMOVE_DIR, MAKE_DIR, MOVE_BETWEEN_DIRS = 1 << 4, 1 << 7, 1 << 13
FOLDERS = REMOVE_DIR | MAKE_DIR | MOVE_BETWEEN_DIRS

Rules = tuple[tuple[str, int], ...]


@cache
def version() -> int:
    try:
        return call("syscall", CREATE_RULESET, None, 0, ASK_VERSION)
    except OSError:
        return 0


def rules_around(roots: Iterable[str], rights: int, secret: Iterable[str]) -> Rules:
    """Grant `rights` below `roots`, except below `secret`. Landlock has no deny rule, so we go around those."""
    secrets = {os.path.realpath(path) for path in secret if os.path.exists(path)}
    rules = []
    pending = list({os.path.realpath(root) for root in roots})
    while pending:
        path = pending.pop()
        if path in secrets or not os.path.exists(path):
            continue
        if any(other.startswith(path + os.sep) for other in secrets):
            rules.append((path, READ_DIR))  # imports list the folder
            pending += [entry.path for entry in os.scandir(path) if not entry.is_symlink()]
        else:
            rules.append((path, rights if os.path.isdir(path) else rights & FILE_RIGHTS))
    return tuple(rules)


def ruleset(rules: Rules) -> int:
    """A descriptor for `restrict`."""
    known = (1 << {1: 13, 2: 14}.get(version(), 15)) - 1
    made = call("syscall", CREATE_RULESET, struct.pack("=Q", known), 8, 0)
    for path, rights in rules:
        descriptor = os.open(path, os.O_PATH)
        call("syscall", ADD_RULE, made, RULE_PATH_BENEATH, struct.pack("=Qi", rights & known, descriptor), 0)
        os.close(descriptor)
    return made


def restrict(descriptor: int) -> None:
    call("syscall", RESTRICT_SELF, descriptor, 0)
