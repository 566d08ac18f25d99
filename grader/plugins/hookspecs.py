"""The hooks. Each only registers parts, so installing a plugin changes no grade until an assignment names one."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pluggy

from grader.plugins.language import Language
from grader.plugins.parts import Check, Exporter, Kind

hookspec = pluggy.HookspecMarker("grader")
hookimpl = pluggy.HookimplMarker("grader")


@hookspec
def grader_kinds() -> Iterable[Kind[Any]]:
    """Add families of exercises, which assignments name under `kind`."""
    return ()


@hookspec
def grader_checks() -> Iterable[Check]:
    """Add rules, which assignments name under `checks`."""
    return ()


@hookspec
def grader_languages() -> Iterable[Language]:
    """Add programming languages, chosen by a file's suffix."""
    return ()


@hookspec
def grader_exporters() -> Iterable[Exporter]:
    """Add report formats, chosen with `grade submit --export`."""
    return ()


@hookspec
def grader_data_files() -> Iterable[str | Path]:
    """Name the files that the plugin reads, relative to its own, so that they travel with it and a change regrades.

    A gettext catalogue among them, such as `ko.po`, translates the plugin's messages.
    """
    return ()
