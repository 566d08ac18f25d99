"""The `grade` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import gc
import io
import json
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from importlib import import_module
from typing import NoReturn

from grader.cli.warming import warm_up
from grader.errors import AssignmentError, GraderError, GraderFault, UsageError, suggestion
from grader.i18n import LANGUAGES, N_, _, locale_language, speaking

COMMANDS = {
    "list": N_("show the assignments"),
    "start": N_("write an assignment's starting file"),
    "submit": N_("grade a file on this machine"),
    "login": N_("save your sign-in to a course's site"),
    "trace": N_("show the calls of one run"),
    "batch": N_("grade a whole class"),
    "course": N_("run a whole term: deadlines, marks and one gradebook"),
    "serve": N_("serve a course as a web site"),
    "bank": N_("write, check and hand out assignments"),
    "doctor": N_("test the sandbox on this machine"),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}\n{self.format_usage().strip()}")


def main(argv: Sequence[str] | None = None) -> int:
    arguments = [*(sys.argv[1:] if argv is None else argv)]  # here `list` may be the subcommand
    # To a pipe or a file, Windows would write in its old code page, which may lack Korean and `→`.
    encoding = "utf-8" if sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING") else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="replace")
    common = _Parser(prog="grade", add_help=False, allow_abbrev=False)
    common.add_argument("--lang", choices=LANGUAGES, help="English / 한국어")
    language = ExitStack()  # it stays open while an error is reported
    try:
        warm_up(arguments)
        chosen, rest = common.parse_known_args(arguments)
        language.enter_context(speaking(chosen.lang or locale_language()))
        return _run(rest, common)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except GraderError as error:
        return _report(error, arguments)
    except Exception as error:
        if os.environ.get("GRADE_DEBUG"):
            raise
        return _report(GraderFault(f"{type(error).__name__}: {error}. GRADE_DEBUG=1 shows where."), arguments)
    finally:
        language.close()
        gc.freeze()  # spares the interpreter a last collection on its way out


def _run(arguments: list[str], common: _Parser) -> int:
    if arguments and arguments[0] not in COMMANDS and not arguments[0].startswith("-"):
        unknown = _("Unknown command `{given}`.").format(given=arguments[0])
        raise UsageError(f"{unknown} {suggestion(arguments[0], COMMANDS)}")
    parser = _Parser(prog="grade", description=_("An autograder that teaches."), parents=[common])
    parser.add_argument("--version", action="store_true", help=_("print the version"))
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name in [arguments[0]] if arguments and arguments[0] in COMMANDS else COMMANDS:
        summary = _(COMMANDS[name])
        subparser = subparsers.add_parser(name, help=summary, description=summary, parents=[common], allow_abbrev=False)
        if arguments[:1] == [name]:  # only the chosen command is imported
            command = import_module(f"grader.cli.{name}")
            command.add_arguments(subparser)
    options = parser.parse_args(arguments)
    if options.version:
        from importlib.metadata import version

        print("grade", version("recursion-grader"))
        return 0
    if not options.command:
        parser.print_help()
        return UsageError.exit_status
    gc.freeze()  # no collection need look through the modules
    status: int = command.run(options)
    sys.stdout.flush()
    return status


def _report(error: GraderError, arguments: list[str]) -> int:
    from grader.cli.output import complain

    complain(error)
    if "--json" in arguments:
        details = {"message": str(error), "file": None, "line": None}
        if isinstance(error, AssignmentError) and error.file:
            details |= {"file": str(error.file), "line": error.line}  # type: ignore[dict-item]
        print(json.dumps({"format": 1, "error": details}, indent=2))
    return error.exit_status
