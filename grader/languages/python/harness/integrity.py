"""Notices code that has replaced a part of the harness. Only what no honest program does may count."""

import builtins
import sys
from collections.abc import Mapping
from typing import Any

from grader.languages.python.harness.monitor import HOOK

GUARDED = ("channel", "main", "monitor", "script", "wire")
"""The modules that count, record and reply."""


class Integrity:
    def __init__(self) -> None:
        ours = {name: module for name, module in sys.modules.items() if name.startswith("grader.")}
        modules = [module for name, module in ours.items() if name.rpartition(".")[2] in GUARDED]
        classes = [
            value
            for module in modules
            for value in vars(module).values()
            if isinstance(value, type) and value.__module__ == module.__name__
        ]
        self._held: list[tuple[Mapping[str, Any], dict[str, Any]]] = [
            (vars(holder), dict(vars(holder))) for holder in (*modules, *classes)
        ]
        hooks = {name: value for name, value in vars(builtins).items() if name.startswith(HOOK)}
        self._held.append((vars(builtins), hooks))

    def is_broken(self) -> bool:
        """Names may be added: Python does that itself, for warnings and for pickling."""
        for now, before in self._held:  # noqa: SIM110 - the code may have replaced `any`
            if not before.items() <= now.items():
                return True
        return False
