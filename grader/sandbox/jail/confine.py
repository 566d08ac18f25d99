"""Applies every Linux protection that this machine has."""

import os
import resource  # noqa: F401 - loaded here once, not by limits.py in every child
from contextlib import suppress
from functools import cache
from typing import Any

from grader.sandbox.jail import family, kernel, landlock, limits, seccomp


@cache
def _shared_rules(read: tuple[str, ...], execute: tuple[str, ...], secret: tuple[str, ...]) -> landlock.Rules:
    return (
        *landlock.rules_around(read, landlock.READ, secret),
        *landlock.rules_around(execute, landlock.READ | landlock.EXECUTE, secret),
        (os.devnull, landlock.READ_FILE | landlock.WRITE_FILE),
    )


def prepare(policy: dict[str, Any]) -> tuple[landlock.Rules, bytes | None]:
    """The slow half. The server calls it before forking, so that children find it cached."""
    rules = _shared_rules(tuple(policy["read"]), tuple(policy["execute"]), tuple(policy["secret"]))
    if policy["children"]:
        seccomp.referring_filter()
    return rules, seccomp.compile_filter(tuple(policy["system_calls"]), policy["folders"], bool(policy["children"]))


def confine(policy: dict[str, Any], ruleset: int | None) -> list[str]:
    """Returns the protections that now hold."""
    program = prepare(policy)[1]
    is_bounded = not policy["children"] or family.found_family(policy["children"])
    if policy["fixed_addresses"]:
        with suppress(OSError):  # Docker refuses the first, and only root can do the second
            kernel.fix_addresses()
            kernel.renounce_root()
    kernel.drop_privileges()
    active = limits.restrict(policy["memory_mb"], policy["cpu_seconds"])
    if ruleset is not None:
        landlock.restrict(ruleset)
    os.closerange(3, 1024)
    if program:
        with suppress(OSError):  # a kernel built without seccomp filters
            seccomp.restrict(program)
            # Alone, Landlock leaves chmod open, and seccomp leaves /proc/PID/mem open.
            active += ["network", "files", "processes"] if landlock.version() else ["network"]
    return [name for name in active if is_bounded or name != "processes"]
