"""Runs a trusted Python file, such as a plugin, outside the sandbox."""

import sys
from pathlib import Path
from types import ModuleType

from grader.decoding import decode_text


def load_module(file: Path) -> ModuleType:
    module = ModuleType(f"grader_plugin_{file.stem}")
    module.__file__ = str(file.absolute())
    sys.modules[module.__name__] = module  # dataclasses and msgspec look their classes' modules up here
    source = file.read_bytes()
    exec(compile(decode_text(source, coding_line=True) or source, file, "exec"), vars(module))
    return module
