"""Has a call's `player` answer a program as it runs. The player is trusted, and stays outside the sandbox."""

from pathlib import Path

from msgspec.structs import replace

from grader.errors import UsageError
from grader.i18n import _
from grader.model.runs import Run
from grader.trusted import blamed_on, load_module

TURNS = 500
SCREEN_LENGTH = 2 << 20
"""After so many lines, or so much printed text, the input ends."""


class Dialogue:
    """A player's side of one call, for a Session with no harness: `Dialogue(call.player).answer("Guess: ")`.

    The player's file is loaded afresh, so that it remembers nothing of another call.
    """

    def __init__(self, player: str) -> None:
        file, _colon, name = player.rpartition(":")
        self._part = f"The player {name}"
        with blamed_on(self._part):
            self._play = getattr(load_module(Path(file)), name)
        self._printed = self._error = ""
        self._lines: list[str] = []
        self._is_over = False

    def answer(self, printed: str) -> str:
        """The next line with its line break, or "" at the end of the input. `printed` is what is new on the screen."""
        line = None
        if not self._is_over and len(self._lines) < TURNS and len(self._printed) < SCREEN_LENGTH:
            self._printed += printed
            with blamed_on(self._part):
                try:
                    line = self._play(self._printed)
                except (Exception, SystemExit) as error:  # it met text that it cannot read
                    self._error = f"{type(error).__name__}: {error}"
        if line is None:
            self._is_over = True
            return ""
        self._lines.append(str(line).removesuffix("\n") + "\n")
        return self._lines[-1]

    def completed(self, run: Run) -> Run:
        """The run with the player's side of it."""
        if run.reads is None and not run.stop:
            raise UsageError(_("This assignment has a `player`, and work in this language cannot talk to one."))
        return replace(run, typed="".join(self._lines), player_error=self._error)
