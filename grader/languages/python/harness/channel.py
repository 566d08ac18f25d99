"""The harness's connection to the grader: one JSON object on each line, in both directions."""

import json
import os
from typing import Any

# These are looked up now, because the student's code or a test may replace them with something else.
_to_json = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode
_from_json = json.JSONDecoder().raw_decode


class Channel:
    """Takes over standard input and output, so that nothing which the student's code prints can reach the grader."""

    def __init__(self) -> None:
        self._requests, self._replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        self._seal = os.urandom(8).hex()
        """In every reply, so that the grader knows a line that the student's code wrote."""
        nowhere = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(nowhere, descriptor)

    def request(self) -> Any:
        """Waits for the next request. The process ends when the grader has closed the connection."""
        line = self._requests.readline()
        if not line:
            os._exit(0)
        return _from_json(line.decode())[0]

    def reply(self, run: dict[str, Any], reusable: bool = True) -> None:
        self._send({"run": run, "reusable": reusable})

    def ask(self, printed: str) -> str:
        """The line that the call's player types next, or "" at the end of the input."""
        self._send({"asks": printed})
        line: str = self.request()["line"]
        return line

    def _send(self, reply: dict[str, Any]) -> None:
        self._replies.write(_to_json(reply | {"seal": self._seal}).encode(errors="replace") + b"\n")
        self._replies.flush()
