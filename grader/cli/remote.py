"""`grade submit --to`: hands in, or checks, on a course's server and waits for the result."""

import json
import math
import secrets
import sys
import time
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec

from grader.assignment.beside import ExpectedFiles, read_with_its_project
from grader.assignment.notebooks import NOTEBOOK_BYTES, read_notebook
from grader.cli.client import Refused, Server, Unreachable, signed_in
from grader.cli.output import complain, say, write_file
from grader.errors import GraderError, GraderFault, UsageError
from grader.feedback import terminal
from grader.files import read_source
from grader.grading.opening import is_one_file, named_paths
from grader.i18n import _
from grader.intake.local import read_paths
from grader.model.cells import is_notebook
from grader.plugins.registry import Registry
from grader.progress import waiting

HINT_SECONDS = 10
"""Once the score is in, hints are awaited for this long. A busy server has them later, on its page."""
LONGEST_PAUSE = 2


def submit(options: Namespace, write_page: Callable[[str], Path]) -> int:
    server = signed_in(options.to)
    with waiting(_("Sending your work")):
        request = _request(server, options)
        check = server.ask("checks", msgspec.json.encode(request)) if options.check else None
    if check:
        return _show(options, _result(server, f"checks/{check['id']}", options), {}, write_page)
    taken = _hand_in(server, request, ask=sys.stdin.isatty() and sys.stdout.isatty() and not options.json)
    options.check = True  # while watching, a save must not use up an attempt
    receipt = {"receipt": taken["id"], "hand_in": taken["hand_in"]}
    handed_in = _("Handed in. Receipt #{id}.").format(id=taken["id"])
    if not options.json:
        arrived = datetime.fromisoformat(taken["hand_in"]["time"])
        say(f"{handed_in} {taken['hand_in']['assignment']}, {arrived:%Y-%m-%d %H:%M:%S} ({arrived:%Z})")
        sys.stdout.flush()
    try:
        answer = _result(server, f"attempts/{taken['id']}", options)
        return _show(options, answer, receipt | {"hand_in": answer["hand_in"]}, write_page)
    except GraderError as error:  # whatever went wrong now, the student must learn that the work was received
        complain(UsageError(f"{error} {handed_in} {taken['hand_in']['url']}"))
        if options.json:
            details = {"message": str(error), "file": None, "line": None}
            print(json.dumps({"format": 1, "error": details} | receipt, indent=2))
        return error.exit_status


def _request(server: Server, options: Namespace) -> dict[str, Any]:
    paths, assignment = named_paths(options.files), Path(options.assignment).name if options.assignment else ""
    request = _work(paths, ExpectedFiles()) | {"assignment": assignment}
    with suppress(Refused, Unreachable):  # sending the work meets the same refusal, and says what it means
        wanted = msgspec.convert(server.ask("files", msgspec.json.encode(request)), ExpectedFiles)
        request |= _work(paths, wanted, whole=True)
    formats = [name for name, _path in options.export]
    return request | {"formats": formats, "question": options.question or "", "key": secrets.token_hex(16)}


def _work(paths: list[Path], wanted: ExpectedFiles, *, whole: bool = False) -> dict[str, Any]:
    """Notebooks go with only their code, or `whole` for the server to keep."""
    registry = Registry()
    # What is not plainly code here may be to the server, which reads it as it would an upload.
    if not (is_one_file(paths) and (paths[0].suffix.lower() in registry.suffixes or is_notebook(paths[0].name))):
        root, files = read_paths(paths, registry, wanted)
        for path in filter(is_notebook, files) if whole else ():
            if sum(map(len, files.values())) + (root / path).stat().st_size <= NOTEBOOK_BYTES:
                files[path] = read_source(root / path, NOTEBOOK_BYTES)
        name = next(iter(files), "")
        return {"name": name, "source": files.pop(name, b""), "files": files, "names_main": False}
    [file] = paths
    work = read_with_its_project(file, registry, wanted)
    # Only the server knows the assignment, and so which cells are needed.
    if is_notebook(file.name):
        source = read_source(file, NOTEBOOK_BYTES) if whole else read_notebook(file)
    else:
        source = read_source(file)
    return {"name": str(PurePosixPath(work.main).with_name(file.name)), "source": source, "files": work.files}


def _hand_in(server: Server, request: dict[str, Any], *, ask: bool) -> dict[str, Any]:
    accepted = {"days_late": 0, "sure": False} if ask else {}
    while True:
        try:
            with waiting(_("Sending your work")):
                return server.ask("attempts", msgspec.json.encode(request | accepted))
        except Unreachable as error:
            advice = _("You have no receipt. Look at the course's site before you try again.")
            raise UsageError(f"{error} {advice}") from None
        except Refused as refusal:
            if ask and "days_late" in refusal.details:
                for line in str(refusal).split("\n"):
                    say(line)
                print(_("Do you still want to hand in? [y/N]"), end=" ", flush=True)
                if sys.stdin.readline().strip().lower() in ("y", "yes", "ㅛ", "네", "예"):
                    accepted = {"days_late": refusal.details["days_late"], "sure": True}
                    continue
                raise UsageError(_("Nothing was handed in.")) from None
            raise UsageError(_("Nothing was handed in.") + f" {refusal}") from None


def _result(server: Server, path: str, options: Namespace) -> dict[str, Any]:
    """Prints the verdict as soon as there is one, and then waits for the hints."""
    with waiting(_("Grading")):
        answer = _awaited(server, path, ("scored", "done"), math.inf)
    if not options.json:
        exports = answer["exports"]
        tone = terminal.GREEN if json.loads(exports["json"])["passed"] else terminal.RED
        verdict = exports["text"].partition("\n")[0]
        print(terminal.styled([(verdict, tone)], terminal.wants_colour()), end="", flush=True)
    if answer["state"] == "done":
        return answer
    with waiting(_("Looking for hints")):
        return _awaited(server, path, ("done",), time.monotonic() + HINT_SECONDS)


def _awaited(server: Server, path: str, states: tuple[str, ...], give_up: float) -> dict[str, Any]:
    pause = 0.1
    while True:
        time.sleep(pause)
        answer, pause = server.ask(path), min(pause * 1.5, LONGEST_PAUSE)
        if answer["state"] == "failed":
            raise (GraderFault if answer["fault"] else UsageError)(answer["problem"])
        if answer["state"] in states or (answer["exports"] and time.monotonic() > give_up):
            return answer


def _show(
    options: Namespace, answer: dict[str, Any], receipt: dict[str, Any], write_page: Callable[[str], Path]
) -> int:
    exports = answer["exports"]
    data, page = json.loads(exports["json"]), write_page(exports["html"])
    for name, path in options.export:
        if name not in exports:
            raise UsageError(_("The server has no `{name}` report for this attempt.").format(name=name))
        write_file(Path(path), exports[name])
    if receipt and options.question:
        data = _one_question(data, options.question)
    if options.json:
        print(json.dumps(data | {"html": str(page)} | receipt, indent=2))
    else:
        print(terminal.styled([(line, "") for line in exports["text"].split("\n")[1:]], colour=False), end="")
        say(_("Feedback page: {page}").format(page=page))
        for line in _closing_lines(receipt.get("hand_in")):
            say(line)
        if receipt and options.question:
            say(_("The whole file was handed in, with every question."))
        if receipt and options.watch:
            say(_("From now on, each save is only checked. To hand in again, run the command again."))
    return 0 if data["passed"] else 1


def _one_question(data: dict[str, Any], name: str) -> dict[str, Any]:
    """A hand-in is graded whole, so what -q asks for is picked out of its result."""
    chosen = next(
        (criterion for criterion in data.get("criteria", ()) if criterion["name"].lower() == name.lower()), None
    )
    if not chosen:
        return data
    score, most = chosen["score"], chosen["max_score"]
    own = {
        key: [entry for entry in data[key] if entry.get("question") == chosen["name"]] for key in ("findings", "cases")
    }
    return data | own | {"passed": score >= most, "score": score, "max_score": most, "criteria": [chosen]}


def _closing_lines(hand_in: dict[str, Any] | None) -> list[str]:
    if not hand_in:
        return [_("This is only a check. Nothing was handed in.")]
    lines = list(hand_in["notes"])
    if hand_in["attempts_left"] is not None:
        lines.append(_("Attempts left: {count}").format(count=hand_in["attempts_left"]))
    return [*lines, hand_in["url"]]
