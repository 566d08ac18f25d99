"""Lets tests start the student's program as they would in a terminal, and learns where that program crashed."""

import json
import os
import re
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from grader.languages.python.harness.project import Project

PYTHONS = ("python", "python3", "python{}.{}".format(*sys.version_info))
SLOWER, STARTING_SECONDS = 3, 1
"""A test's `timeout` was chosen for an idle machine. Here many students may be graded at once."""
BASH = "/bin/bash"
PLAIN_SHELL = r"(?:/usr)?/bin/(?:da)?sh|dash"
STARTS_PLAIN_SHELL = rf"(?m)((?:^|[;|&(`]|\b(?:exec|do|then|else) )\s*)(?:{PLAIN_SHELL})(?=\s)"
CRASH_BYTES = 20_000
SEARCH_LINES = 20_000
STARTING_STEPS = 50_000
"""What the search for a fix is charged for a test that starts a program."""
SITE = """\
import os, sys

def _note_crash(kind, error, entry, show=sys.excepthook):
    import json, traceback
    frames = [(os.path.abspath(f.f_code.co_filename), line) for f, line in traceback.walk_tb(entry)]
    if isinstance(error, SyntaxError) and error.filename:
        frames.append((os.path.abspath(error.filename), error.lineno))
    with open({crash!r}, "w") as file:
        json.dump([kind.__name__, str(error)[:300], frames[-50:]], file)
    show(kind, error, entry)

class _Packages:
    def find_spec(name, *_):
        if path := {packages!r}.get(name):
            import importlib.util
            return importlib.util.spec_from_file_location(name, path + "/__init__.py" if os.path.isdir(path) else path)

def _follow(frame, event, _arg, seen=set(), count=iter(range({most_lines}))):
    place = os.path.abspath(frame.f_code.co_filename), frame.f_lineno
    if place[0] in {own!r}:
        if place[1] and place not in seen:
            seen.add(place)
            print(*place, file=_lines, flush=True)
        if next(count, None) is None:
            os._exit(1)
        return _follow

if os.path.exists({lines!r}):
    _lines = open({lines!r}, "a")
    sys.settrace(_follow)
sys.excepthook = _note_crash
sys.path[:] = [path for path in sys.path if not path.endswith("-packages")]
sys.meta_path.append(_Packages)
"""
"""Each Python that a test starts runs this first."""

_open = open


class Children:
    def __init__(self, project: Project, setup: dict[str, Any], files: list[str]) -> None:
        """`files` are the paths of all that is in the working folder."""
        self._project, self._own = project, {project.filename(path): path for path in setup["sources"]}
        tools = Path(project.folder).with_name("tools")
        tools.mkdir()
        self._crash, self._lines = tools / "crash.json", tools / "lines.txt"
        places = {"crash": str(self._crash), "lines": str(self._lines), "own": list(self._own)}
        site = SITE.format(packages=setup["packages"], most_lines=SEARCH_LINES, **places)
        (tools / "sitecustomize.py").write_text(site, "utf-8")
        sys.executable = setup["python"]
        os.environ.update(PYTHONPATH=str(tools), PYTHONDONTWRITEBYTECODE="1", PYTHONUTF8="1")
        if os.name == "posix":
            os.environ["PATH"] = f"{tools}:/usr/bin:/bin"
            for name in PYTHONS:
                _write_executable(tools / name, f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n'.encode())
            _write_executable(tools / "chmod", b"#!/bin/sh\n")  # no mode can be changed, and each script has its own
            if os.access(BASH, os.X_OK):
                _prefer_bash(tools)
            for file in filter(Path.is_file, map(Path, files)):
                if (content := file.read_bytes()).startswith(b"#!") or file.suffix == ".sh":
                    _write_executable(file, _with_own_shell(content))
        _be_patient()

    def before_test(self, *, searching: bool) -> None:
        """Clears what the last test's programs left.

        In the search for a fix, a program notes its lines, and is ended early if it goes on and on.
        """
        with suppress(OSError):
            self._crash.unlink()
        if searching:
            self._lines.write_bytes(b"")

    def lines(self) -> list[int]:
        with suppress(OSError, ValueError, KeyError):
            places = (row.rpartition(" ") for row in self._lines.read_text("utf-8").splitlines())
            return [self._project.offsets[self._own[name]] + int(line) for name, _space, line in places]
        return []

    def stop(self, message: str) -> dict[str, Any] | None:
        """Why the program let down a test that failed with this message, if it hung or crashed."""
        if message.startswith("TimeoutExpired:"):
            return {"reason": "time"}
        with suppress(OSError, ValueError, TypeError, IndexError), _open(self._crash, "rb") as file:
            error, text, frames = json.loads(file.read(CRASH_BYTES))
            offsets = self._project.offsets
            line = [offsets[self._own[name]] + int(number) for name, number in frames if name in self._own][-1]
            reason = {"NotImplementedError": "unimplemented", "EOFError": "input"}.get(error, "exception")
            text = str(text).replace(self._project.folder + os.sep, "")
            return {"reason": reason, "line": line, "error": str(error), "message": text}
        return None


def _write_executable(file: Path, content: bytes) -> None:
    file.unlink(missing_ok=True)
    with _open(os.open(file, os.O_WRONLY | os.O_CREAT, 0o755), "wb") as stream:
        stream.write(content)


def _with_own_shell(script: bytes) -> bytes:
    """Makes a script use our shell. `sh` is found through PATH, where `_prefer_bash` puts it."""
    script = re.sub(rf"\A#! *(?:{PLAIN_SHELL})(?=\s*\n)".encode(), b"#!/usr/bin/env sh", script)
    # `env` would take an option for a part of the name.
    script = re.sub(rf"\A#! *(?:{PLAIN_SHELL}) +(-\w+)".encode(), rb"#!/usr/bin/env -S sh \1", script)
    is_shell = re.match(rb"#!.*sh\b|(?!#!)", script)
    return re.sub(STARTS_PLAIN_SHELL.encode(), rb"\1sh", script) if is_shell else script


def _prefer_bash(tools: Path) -> None:
    """A fork waits for the sandbox's consent, and dash gives up on one that a signal interrupts meanwhile."""
    start, shell = subprocess.Popen.__init__, str(tools / "sh")

    def with_bash(process: Any, args: Any, *rest: Any, **options: Any) -> None:
        first = args[0] if isinstance(args, list | tuple) and args else args
        program = str(options.get("executable") or ("sh" if options.get("shell") else first))
        if re.fullmatch(f"sh|{PLAIN_SHELL}", program):
            options["executable"] = shell
        if re.search(r"\b(ba|da)?sh$", program):
            args = list(map(redirected, args)) if isinstance(args, list | tuple) else redirected(args)
        start(process, args, *rest, **options)

    def redirected(command: Any) -> Any:
        return re.sub(STARTS_PLAIN_SHELL, rf"\1{shell}", command) if isinstance(command, str) else command

    def system(command: str) -> int:
        status = subprocess.call(command, shell=True)
        return status << 8 if status >= 0 else -status

    for name, options in {"sh": "--norc --posix -O xpg_echo", "bash": "--norc"}.items():
        _write_executable(tools / name, f'#!/bin/sh\nexec {BASH} {options} "$@"\n'.encode())
    subprocess.Popen.__init__ = with_bash  # type: ignore[method-assign,assignment]
    vars(os).update(system=system)


def _be_patient() -> None:
    """Lengthens the `timeout` of `communicate`, and so of `run` and `check_output`."""
    communicate = subprocess.Popen.communicate

    def patiently(process: Any, input: Any = None, timeout: float | None = None) -> Any:
        return communicate(process, input, timeout and SLOWER * timeout + STARTING_SECONDS)

    subprocess.Popen.communicate = patiently  # type: ignore[method-assign,assignment]
